//! Which hosts a claim may have, and which of them it gets.

use std::collections::BTreeSet;

use kube::core::SelectorExt;
use regex::Regex;

use crate::controllers::{Flow, View};
use crate::crd::{HostClaim, HostClaimNamespaces, HostDeployPolicy, NameValuePair};
use crate::object::links::{claim_of, is_unclaimed, label};
use crate::object::meta::labels;
use crate::object::stored::Stored;
use crate::seam::{Key, Kind, Object};
use crate::validate;

const FAILURE_DOMAIN: &str = "infrastructure.cluster.x-k8s.io/failure-domain";

pub struct Offer<'a> {
    claim: Key,
    failure_domain: String,
    /// Those that a policy opens to the claim.
    namespaces: BTreeSet<&'a str>,
    /// The matching hosts there that are free, or name the claim already.
    hosts: Vec<&'a Object>,
    unreadable_policy: Option<&'a Key>,
    pub depends_on_namespace_labels: bool,
}

impl<'a> Offer<'a> {
    pub fn to(view: &View<'a>, claim: &Stored<HostClaim>) -> Flow<Self> {
        let spec = claim.spec();
        let mut offer = Self {
            claim: claim.key(),
            failure_domain: spec.failure_domain.clone(),
            namespaces: BTreeSet::new(),
            hosts: Vec::new(),
            unreadable_policy: None,
            depends_on_namespace_labels: false,
        };
        let only = &spec.host_selector.in_namespace;
        for (key, policy) in view.cache.list(Kind::DEPLOY_POLICY, None) {
            if (only.is_empty() || key.namespace == *only) && offer.admits(view, key, policy)? {
                offer.namespaces.insert(&key.namespace);
            }
        }
        let Ok(selector) = validate::label_selector(&spec.host_selector) else { return Ok(offer) };
        let listed = offer.namespaces.iter().flat_map(|it| view.cache.list(Kind::HOST, Some(it)));
        offer.hosts = listed
            .filter_map(|(key, _)| view.get(Kind::HOST, key))
            .filter(|host| is_unclaimed(host) || claim_of(host).as_ref() == Some(&offer.claim))
            .filter(|host| selector.matches(&labels(host)))
            .collect();
        Ok(offer)
    }

    fn admits(&mut self, view: &View, key: &'a Key, policy: &Object) -> Flow<bool> {
        let policy = Stored::<HostDeployPolicy>::of(policy);
        let tests = match policy.whole_spec().map(|spec| &spec.host_claim_namespaces) {
            Some(None) => return Ok(false),
            tests => tests.and_then(Option::as_ref),
        };
        let readable = tests.and_then(|it| Some((Regex::new(&it.name_matches).ok()?, it)));
        let Some((pattern, HostClaimNamespaces { names, has_labels, .. })) = readable else {
            self.unreadable_policy.get_or_insert(key);
            return Ok(false);
        };
        let name = &self.claim.namespace;
        let is_named =
            names.as_ref().is_none_or(|names| names.contains(name)) && pattern.is_match(name);
        if !is_named || has_labels.is_empty() {
            return Ok(is_named);
        }
        self.depends_on_namespace_labels = true;
        let namespace = view.read(Kind::NAMESPACE, &Key::new("", name))?;
        let labels = namespace.map(|it| labels(it)).unwrap_or_default();
        Ok(has_labels.iter().all(|NameValuePair { name, value }| {
            labels.get(name).is_some_and(|present| value.is_empty() || present == value)
        }))
    }

    /// A host that names the claim, else the one `chosen` earlier, else one in its failure domain,
    /// else any.
    pub fn pick(&self, chosen: Option<&Key>) -> Option<&'a Object> {
        let hosts = || self.hosts.iter().copied();
        let in_domain = |host: &&Object| label(host, FAILURE_DOMAIN) == Some(&self.failure_domain);
        let near: Vec<_> = hosts().filter(in_domain).collect();
        let pool = if near.is_empty() { &self.hosts } else { &near };
        // The claim's name spreads claims over the pool, so that few of them contend for one host.
        let mix = |hash: u32, byte: u8| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
        let hash = self.claim.to_string().bytes().fold(0, mix);
        (hosts().find(|host| !is_unclaimed(host)))
            .or_else(|| hosts().find(|host| Some(&Key::of(host)) == chosen))
            .or_else(|| pool.get((hash as usize).checked_rem(pool.len())?).copied())
    }

    pub fn why_none(&self) -> String {
        let why = if self.namespaces.is_empty() {
            "No HostDeployPolicy opens hosts to this claim"
        } else {
            "No host that matches spec.hostSelector is free and available"
        };
        self.unreadable_policy.map_or(why.into(), |policy| {
            format!("{why}. The policy {policy} is passed over: its nameMatches is not valid")
        })
    }
}
