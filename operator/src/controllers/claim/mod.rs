//! Binding each HostClaim to one host.

mod offer;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use serde_json::{Value, json};

use self::offer::Offer;
use super::consumer::{self, Life};
use super::status::{self, Status};
use super::{Controller, Flow, View, rest, soon, write};
use crate::cache::Cache;
use crate::object::conditions::{no, yes};
use crate::object::{links, meta};
use crate::seam::{Key, Kind, Object, Request};
use crate::{Settings, validate};

pub const CONTROLLER: Controller = Controller {
    name: "hostclaim",
    is_enabled: |settings| settings.host_claims,
    // Not Namespaces: an operator that is kept to a few of them may not be allowed to list them.
    watches: &[Kind::CLAIM, Kind::DEPLOY_POLICY, Kind::HOST],
    woken_by,
    decide,
};

const FINALIZER: &str = "metal3.io/hostclaim";
/// `namespace/name`. It is not in the status, where the Go operator would take it for a binding.
const CHOICE: &str = "pyrite.dev/chosen-host";
const NO_HOST: &str = "NoBareMetalHost";
const DELETING: &str = "HostClaimDeleting";

fn woken_by(cache: &Cache, _: &Settings, kind: Kind, object: &Value) -> Vec<Key> {
    match kind {
        Kind::CLAIM => vec![Key::of(object)],
        Kind::HOST if !links::is_unclaimed(object) => Vec::from_iter(claim_of(object)),
        _ => {
            let unbound = cache.list(Kind::CLAIM, None).filter(|(_, it)| bound_host(it).is_none());
            unbound.map(|(key, _)| key.clone()).collect()
        }
    }
}

fn decide(view: &View, key: &Key) -> Flow {
    let Some(claim) = view.get(Kind::CLAIM, key) else { return rest() };
    if let Life::Ending = consumer::hold(Kind::CLAIM, claim, FINALIZER)? {
        return release(view, claim);
    }
    let faults = validate::sentence(&validate::claim_faults(claim));
    let Some(host) = bound_host(claim).or_else(|| chosen_host(claim)) else {
        return bind(view, claim, &faults);
    };
    let cached = view.get(Kind::HOST, &host).filter(|host| claim_of(host).as_ref() == Some(key));
    if cached.is_some() || held(view, key, &host)?.is_some() {
        associated(view, claim, &host, &faults)?;
    } else if bound_host(claim).is_some() {
        let why = format!("The host {host} is gone, or no longer names this claim as its consumer");
        unassociated(view, claim, "MissingBareMetalHost", &why)?;
    } else {
        return bind(view, claim, &faults);
    }
    rest()
}

fn bind(view: &View, claim: &Value, faults: &str) -> Flow {
    let key = Key::of(claim);
    if !faults.is_empty() {
        unassociated(view, claim, NO_HOST, faults)?;
        return rest();
    }
    let offer = Offer::to(view, claim)?;
    let chosen = chosen_host(claim);
    let Some(host) = offer.pick(chosen.as_ref()) else {
        unassociated(view, claim, NO_HOST, &offer.why_none())?;
        return if offer.depends_on_namespace_labels { soon() } else { rest() };
    };
    if chosen != Some(Key::of(host)) {
        decline(view, claim)?;
        let decided = meta::with_annotation(claim, CHOICE, &Key::of(host).to_string());
        return write(Request::Update(Kind::CLAIM, decided));
    }
    view.read(Kind::CLAIM, &key)?;
    write(Request::Update(Kind::HOST, consumer::taken(host, Kind::CLAIM, &key)))
}

fn decline(view: &View, claim: &Value) -> Flow<()> {
    let chosen = chosen_host(claim).filter(|host| is_within_reach(view, host));
    let Some(chosen) = chosen else { return Ok(()) };
    view.read(Kind::CLAIM, &Key::of(claim))?;
    consumer::decline(view, claim, &chosen)
}

/// Frees every host that names the claim, and then lets the claim go.
fn release(view: &View, claim: &Value) -> Flow {
    let key = Key::of(claim);
    let cached = view.cache.list(Kind::HOST, None);
    let cached = cached.filter(|(_, host)| claim_of(host).as_ref() == Some(&key));
    let hosts = cached.map(|(host, _)| host.clone());
    let hosts: BTreeSet<_> = hosts.chain(bound_host(claim)).chain(chosen_host(claim)).collect();
    for name in hosts {
        let Some(host) = held(view, &key, &name)? else { continue };
        if meta::annotation(host, meta::PAUSED).is_some() {
            let why = format!("The host {name} is released once it is no longer paused");
            unassociated(view, claim, "HostPaused", &why)?;
            return rest();
        }
        view.read(Kind::CLAIM, &key)?;
        let mut freed = Value::clone(host);
        meta::set_in_spec(&mut freed, "consumerRef", Value::Null);
        return write(Request::Update(Kind::HOST, freed));
    }
    if bound_host(claim).is_none() && status::condition(claim, "Associated")["reason"] != DELETING {
        decline(view, claim)?;
    }
    let unbound = Status::of(claim, view).with("bareMetalHost", Value::Null);
    not_ready(unbound, DELETING, "").store(Kind::CLAIM)?;
    write(Request::Update(Kind::CLAIM, meta::without_finalizer(claim, FINALIZER)))
}

/// The host as it is now, if it names the claim.
fn held<'a>(view: &View<'a>, claim: &Key, host: &Key) -> Flow<Option<&'a Object>> {
    if !is_within_reach(view, host) {
        return Ok(None);
    }
    Ok(view.read(Kind::HOST, host)?.filter(|host| claim_of(host).as_ref() == Some(claim)))
}

/// `Ready` also sums up `Synchronized` and `Provisioned`, which Metal3 defines and never sets.
fn associated(view: &View, claim: &Value, host: &Key, faults: &str) -> Flow<()> {
    Status::of(claim, view)
        .with("bareMetalHost", json!({"namespace": host.namespace, "name": host.name}))
        .condition("Associated", yes("BareMetalHostAssociated"), faults)
        .condition("Ready", ("Unknown", "UnknownReported"), "A claim does not provision its host")
        .store(Kind::CLAIM)
}

fn unassociated(view: &View, claim: &Value, reason: &'static str, why: &str) -> Flow<()> {
    not_ready(Status::of(claim, view), reason, why).store(Kind::CLAIM)
}

fn not_ready<'a>(status: Status<'a>, reason: &'static str, why: &str) -> Status<'a> {
    let status = status.condition("Associated", no(reason), why);
    status.condition("Ready", no("IssuesReported"), why)
}

fn is_within_reach(view: &View, host: &Key) -> bool {
    view.settings.manages(&host.namespace)
        && meta::is_object_name(&host.namespace)
        && meta::is_object_name(&host.name)
}

fn key_in(reference: &Value) -> Option<Key> {
    Some(Key::new(reference["namespace"].as_str()?, reference["name"].as_str()?))
}

fn bound_host(claim: &Value) -> Option<Key> {
    key_in(&claim["status"]["bareMetalHost"])
}

fn chosen_host(claim: &Value) -> Option<Key> {
    let (namespace, name) = meta::annotation(claim, CHOICE)?.split_once('/')?;
    Some(Key::new(namespace, name))
}

/// The claim that is the host's consumer. No UID is compared, since a move between clusters
/// changes it.
fn claim_of(host: &Value) -> Option<Key> {
    let consumer = &host["spec"]["consumerRef"];
    let is_metal3 = consumer["apiVersion"].as_str()?.starts_with("metal3.io/");
    key_in(consumer).filter(|_| is_metal3 && consumer["kind"] == Kind::CLAIM.name)
}
