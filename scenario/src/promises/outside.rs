//! The promises that can be judged without knowing how the cluster's writes and Ironic's interleave.
//!
//! A host is *guarded* from when it is seen to be covered by a promise until the user's write that
//! ends this. The journal is read after the one and before the other, so whatever lies between
//! happened under the promise for certain.

use std::collections::BTreeMap;

use pyrite_api_spec::admin::{Entry, Event};
use pyrite_operator::seam::{Key, Kind};
use serde_json::Value;

use super::terms::{INSPECT, REBOOT, Terms, deployment, state};
use super::{Promise, detached, provisioned};
use crate::actions::Action;
use crate::cluster::is_terminating;
use crate::file::{RequestKind, Step};
use crate::kinds::{NAMESPACE, POOL_KINDS};
use crate::names::accepted_verb;

/// How much a scenario leaves to be judged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// Machines write to its hosts, so the journal cannot be read just before each write.
    Pools,
    /// It does the operator's work itself, so an effect cannot be pinned on the operator.
    Nothing,
    /// The operator may owe a power request that the host does not show.
    AllButPower,
    All,
}

impl Reach {
    pub fn of<'a>(steps: &[Step], actions: impl Iterator<Item = &'a Action>) -> Self {
        let of_step = |step: &Step| match step {
            Step::Request(_) => Self::Nothing,
            Step::Server(_) | Step::Restart(_) => Self::AllButPower,
            _ => Self::All,
        };
        let of_action = |action: &Action| {
            let sets = |at| action.manifest().is_some_and(|it| it.pointer(at).is_some());
            let is_host = action.target().0 == Kind::HOST;
            match action {
                Action::Delete(NAMESPACE, _) => Self::Nothing,
                Action::Apply(kind, _) if POOL_KINDS.contains(kind) => Self::Pools,
                _ if !is_host => Self::All,
                _ if ["/status", "/metadata/finalizers", "/metadata/ownerReferences"]
                    .into_iter()
                    .any(sets) =>
                {
                    Self::Nothing
                }
                _ => Self::All,
            }
        };
        steps.iter().map(of_step).chain(actions.map(of_action)).min().unwrap_or(Self::All)
    }

    pub fn unchecked(self) -> Vec<(Promise, String)> {
        let order =
            "it turns on what the operator had confirmed, which cannot be seen from outside";
        let long = "it takes 24 hours";
        let meddled = "the scenario itself does what the operator is judged by";
        let (p1, p3, p4) = match self {
            Self::Pools => (order, order, order),
            Self::Nothing => (meddled, meddled, meddled),
            _ => (
                "except for a host that was at rest when it was detached",
                "except that a provisioned host is not erased or deployed",
                "except that a host's own node is gone when the host is",
            ),
        };
        let reasons = [
            (Promise::P1, p1),
            (Promise::P2, order),
            (Promise::P3, p3),
            (Promise::P4, p4),
            (Promise::P5, order),
            (Promise::P6, "the operator's limit is not known"),
            (Promise::P7, long),
        ];
        let of_pools = [
            (Promise::P8, order),
            (Promise::P9, order),
            (Promise::P10, order),
            (Promise::P11, long),
        ];
        let of_pools = of_pools.into_iter().filter(|_| self == Self::Pools);
        let of_harm = [
            (Promise::P12, order),
            (Promise::P13, order),
            (Promise::P14, order),
            (Promise::P15, long),
            (Promise::P16, long),
        ];
        reasons
            .into_iter()
            .chain(of_pools)
            .chain(of_harm)
            .map(|(promise, why)| (promise, why.into()))
            .collect()
    }
}

/// The promises that are in force for each host.
pub struct Guards {
    reach: Reach,
    hosts: BTreeMap<Key, Guarded>,
}

#[derive(Default)]
struct Guarded {
    /// Each with whether the journal has been read since it came into force.
    promises: BTreeMap<Promise, bool>,
    terms: Terms,
    power_may_be_owed: bool,
}

impl Guards {
    pub fn new(reach: Reach) -> Self {
        Self { reach, hosts: BTreeMap::new() }
    }

    /// Takes in the next version of a host. One that is gone stays guarded.
    pub fn see(&mut self, old: Option<&Value>, new: &Value) {
        let guarded = self.hosts.entry(Key::of(new)).or_default();
        if old.is_none() {
            *guarded = Guarded::default();
        }
        let toggled = old.is_some_and(|old| old["spec"]["online"] != new["spec"]["online"]);
        guarded.power_may_be_owed |= toggled || has_orders(new);
        guarded.terms = guarded.terms.next(old, new);

        let (detached, deployed) =
            (detached::covers(guarded.terms), provisioned::covers(guarded.terms));
        let nothing_on_its_way = new["status"]["operationalStatus"] == "detached" || is_idle(new);
        for (promise, starts, lasts) in [
            (Promise::P1, detached && nothing_on_its_way, detached),
            (Promise::P3, deployed, deployed),
        ] {
            if starts && self.reach > Reach::Nothing {
                guarded.promises.entry(promise).or_default();
            } else if !lasts {
                guarded.promises.remove(&promise);
            }
        }
    }

    /// The promise that this entry about the host's node breaks, and how.
    pub fn judge(&self, host: &Key, entry: &Entry) -> Option<(Promise, String)> {
        let guarded = self.hosts.get(host)?;
        let mut in_force = guarded.promises.iter().filter(|(_, armed)| **armed).map(|(it, _)| *it);
        if let Some(verb) = accepted_verb(entry) {
            let request = RequestKind::of_verb(Some(verb));
            let is_broken = |promise: &Promise| match promise {
                Promise::P1 => detached::forbids(request),
                _ => provisioned::forbids(request),
            };
            return Some((
                in_force.find(is_broken)?,
                format!("Ironic accepted `{verb}` for {}", host.name),
            ));
        }
        let Event::Request(request) = &entry.event else { return None };
        let is_power = request.applied && request.path.ends_with("/states/power");
        let unasked = is_power && self.reach == Reach::All && !guarded.power_may_be_owed;
        let promise = in_force.find(|promise| unasked && *promise == Promise::P1)?;
        Some((promise, format!("Ironic accepted `{}` for {}", request.target.as_ref()?, host.name)))
    }

    /// The journal has been read to its end, so all later entries come after what was seen so far.
    pub fn arm(&mut self) {
        let all = self.hosts.values_mut().flat_map(|guarded| guarded.promises.values_mut());
        all.for_each(|armed| *armed = true);
    }
}

/// Whether an annotation asks for a reboot or an inspection.
fn has_orders(host: &Value) -> bool {
    let mut names = host["metadata"]["annotations"].as_object().into_iter().flatten();
    names.any(|(name, _)| name.starts_with(REBOOT) || name == INSPECT)
}

/// Whether the host is as its spec asks, so that the operator has no reason to touch its server.
fn is_idle(host: &Value) -> bool {
    let (spec, status) = (&host["spec"], &host["status"]);
    let external = spec["externallyProvisioned"] == true;
    external == (state(host) == "externally provisioned")
        && (external || deployment(spec) == deployment(&status["provisioning"]))
        && (spec["online"] == true) == (status["poweredOn"] == true)
        && status["operationalStatus"] == "OK"
        && !is_terminating(host)
        && !has_orders(host)
}

#[cfg(test)]
mod tests {
    use pyrite_api_spec::admin::Request;
    use serde_json::json;

    use super::*;
    use crate::promises::terms::DETACHED;

    fn request(route: &str, target: &str) -> Entry {
        let (path, target) = (format!("/v1/nodes/n/states/{route}"), Some(target.into()));
        let event = Event::Request(Request { path, target, applied: true, ..Request::default() });
        Entry { seq: 1, at: jiff::Timestamp::UNIX_EPOCH, node: None, uuid: None, event }
    }

    /// The guards of a provisioned host that has gone through these changes.
    fn guards_after(changes: &[&Value]) -> (Guards, Key) {
        let image = json!({"url": "a"});
        let mut host = json!({
            "metadata": {"name": "h", "generation": 1},
            "spec": {"online": true, "image": image},
            "status": {"operationalStatus": "OK", "poweredOn": true, "provisioning": {"state": "provisioned", "image": image}},
        });
        let mut guards = Guards::new(Reach::All);
        guards.see(None, &host);
        for change in changes {
            let old = host.clone();
            json_patch::merge(&mut host, change);
            guards.see(Some(&old), &host);
        }
        (guards, Key::of(&host))
    }

    #[test]
    fn only_what_the_user_cannot_have_asked_for_is_a_breach() {
        let detach = json!({"metadata": {"annotations": {DETACHED: ""}}});
        let attach = json!({"metadata": {"annotations": null}});
        let delete = json!({"metadata": {"deletionTimestamp": "now", "generation": 2}});
        let reimage = json!({"metadata": {"generation": 2}, "spec": {"image": {"url": "b"}}});
        let turn_off = json!({"metadata": {"generation": 2}, "spec": {"online": false}});
        let turn_on = json!({"metadata": {"generation": 3}, "spec": {"online": true}});
        let strays = json!({"status": {"provisioning": {"state": "deprovisioning"}}});
        let (erase, power) = (request("provision", "deleted"), request("power", "power off"));
        for (changes, entry, breach) in [
            (&[&strays][..], &erase, Some(Promise::P3)),
            (&[], &request("provision", "adopt"), None),
            (&[], &power, None),
            (&[&delete], &erase, None),
            (&[&reimage], &erase, None),
            (&[&detach, &delete, &strays], &erase, Some(Promise::P1)),
            (&[&detach, &delete], &power, Some(Promise::P1)),
            (&[&reimage, &detach], &erase, None),
            (&[&detach, &attach, &delete], &erase, None),
            (&[&turn_off, &turn_on, &detach], &power, None),
        ] {
            let (mut guards, host) = guards_after(changes);
            assert_eq!(guards.judge(&host, entry), None, "the entry may be older than the guard");
            guards.arm();
            assert_eq!(guards.judge(&host, entry).map(|(it, _)| it), breach, "{changes:?}");
        }
    }
}
