//! Binding each HostClaim to one host.

mod offer;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use pyrite_api_spec::Gather;
use serde_json::Value;

use self::offer::Offer;
use super::consumer::{self, Life};
use super::host_view::{Host, HostSpec};
use super::status::{self, Status, Truth};
use super::{Controller, Flow, View, rest, soon, write};
use crate::Settings;
use crate::cache::Cache;
use crate::crd::ConditionType::{Associated, Ready};
use crate::crd::{ClaimReason as Reason, HostClaim, NamespacedName};
use crate::object::links::{self, claim_of, claimed_host};
use crate::object::meta;
use crate::object::stored::Stored;
use crate::seam::{Key, Kind, Object, Request};
use crate::validate::{self, Fault};

pub const CONTROLLER: Controller = Controller {
    name: "hostclaim",
    kind: Kind::CLAIM,
    is_enabled: |settings| settings.host_claims,
    // Not Namespaces: an operator that is kept to a few of them may not be allowed to list them.
    watches: &[Kind::CLAIM, Kind::DEPLOY_POLICY, Kind::HOST],
    woken_by,
    decide,
};

const FINALIZER: &str = "metal3.io/hostclaim";
/// `namespace/name`. It is not in the status, where the Go operator would take it for a binding.
const CHOICE: &str = "pyrite.dev/chosen-host";

fn woken_by(cache: &Cache, _: &Settings, kind: Kind, object: &Value) -> Vec<Key> {
    match kind {
        Kind::CLAIM => vec![Key::of(object)],
        Kind::HOST if !links::is_unclaimed(object) => Vec::from_iter(claim_of(object)),
        _ => {
            let unbound =
                cache.list(Kind::CLAIM, None).filter(|(_, it)| claimed_host(it).is_none());
            unbound.map(|(key, _)| key.clone()).collect()
        }
    }
}

fn decide(view: &View, key: &Key) -> Flow {
    let Some(claim) = &view.stored::<HostClaim>(key) else { return rest() };
    if let Life::Ending = consumer::hold(claim, FINALIZER)? {
        return release(view, claim);
    }
    let faults = validate::claim_faults(claim);
    let Some(host) = claimed_host(claim).or_else(|| chosen_host(claim)) else {
        return bind(view, claim, &faults);
    };
    let cached = view.get(Kind::HOST, &host).filter(|host| claim_of(host).as_ref() == Some(key));
    if cached.is_some() || held(view, key, &host)?.is_some() {
        associated(view, claim, &host, &validate::sentence(&faults))?;
    } else if claimed_host(claim).is_some() {
        let why = format!("The host {host} is gone, or no longer names this claim as its consumer");
        unassociated(view, claim, Reason::MissingBareMetalHost, &why)?;
    } else {
        return bind(view, claim, &faults);
    }
    rest()
}

fn bind(view: &View, claim: &Stored<HostClaim>, faults: &[Fault]) -> Flow {
    let key = claim.key();
    if !faults.is_empty() {
        unassociated(view, claim, Reason::NoBareMetalHost, &validate::sentence(faults))?;
        return rest();
    }
    let offer = Offer::to(view, claim)?;
    let chosen = chosen_host(claim);
    let Some(host) = offer.pick(chosen.as_ref()) else {
        unassociated(view, claim, Reason::NoBareMetalHost, &offer.why_none())?;
        return if offer.depends_on_namespace_labels { soon() } else { rest() };
    };
    if chosen != Some(Key::of(host)) {
        decline(view, claim)?;
        let decided = meta::with_annotation(claim, CHOICE, &Key::of(host).to_string());
        return write(Request::Update(Kind::CLAIM, decided));
    }
    view.read(Kind::CLAIM, &key)?;
    let host = Host::of(host);
    write(consumer::take(&host, host.spec().clone(), claim))
}

fn decline(view: &View, claim: &Stored<HostClaim>) -> Flow<()> {
    let chosen = chosen_host(claim).filter(|host| is_within_reach(view, host));
    let Some(chosen) = chosen else { return Ok(()) };
    view.read(Kind::CLAIM, &claim.key())?;
    consumer::decline(view, claim, &chosen)
}

/// Frees every host that names the claim, and then lets the claim go.
fn release(view: &View, claim: &Stored<HostClaim>) -> Flow {
    let key = claim.key();
    let cached = view.cache.list(Kind::HOST, None);
    let cached = cached.filter(|(_, host)| claim_of(host).as_ref() == Some(&key));
    let hosts = cached.map(|(host, _)| host.clone());
    let hosts: BTreeSet<_> = hosts.chain(claimed_host(claim)).chain(chosen_host(claim)).gather();
    for name in hosts {
        let Some(host) = held(view, &key, &name)? else { continue };
        if meta::annotation(host, meta::PAUSED).is_some() {
            let why = format!("The host {name} is released once it is no longer paused");
            unassociated(view, claim, Reason::HostPaused, &why)?;
            return rest();
        }
        view.read(Kind::CLAIM, &key)?;
        let host = Host::of(host);
        let freed = host.with_spec(&HostSpec { consumer_ref: None, ..host.spec().clone() });
        return write(Request::Update(Kind::HOST, freed));
    }
    if claimed_host(claim).is_none()
        && !status::has_reason(claim, Associated, Reason::HostClaimDeleting)
    {
        decline(view, claim)?;
    }
    let unbound = Status::of(claim, view).edit(|status| status.bare_metal_host = None);
    not_ready(unbound, Reason::HostClaimDeleting, "").store()?;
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
fn associated(view: &View, claim: &Stored<HostClaim>, host: &Key, faults: &str) -> Flow<()> {
    let Key { namespace, name } = host.clone();
    let unknown = "A claim does not provision its host";
    Status::of(claim, view)
        .edit(|status| status.bare_metal_host = Some(NamespacedName { name, namespace }))
        .condition(Associated, true, Reason::BareMetalHostAssociated, faults)
        .condition(Ready, Truth::Unknown, Reason::UnknownReported, unknown)
        .store()
}

fn unassociated(view: &View, claim: &Stored<HostClaim>, reason: Reason, why: &str) -> Flow<()> {
    not_ready(Status::of(claim, view), reason, why).store()
}

fn not_ready<'a>(
    status: Status<'a, HostClaim>,
    reason: Reason,
    why: &str,
) -> Status<'a, HostClaim> {
    let status = status.condition(Associated, false, reason, why);
    status.condition(Ready, false, Reason::IssuesReported, why)
}

fn is_within_reach(view: &View, host: &Key) -> bool {
    view.settings.manages(&host.namespace)
        && meta::is_object_name(&host.namespace)
        && meta::is_object_name(&host.name)
}

fn chosen_host(claim: &Value) -> Option<Key> {
    let (namespace, name) = meta::annotation(claim, CHOICE)?.split_once('/')?;
    Some(Key::new(namespace, name))
}
