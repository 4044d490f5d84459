//! A Machine's status.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::READY;
use crate::controllers::status::Status;
use crate::controllers::{Flow, View, rest};
use crate::crd::{MachineReason as Reason, Phase};
use crate::object::conditions::{no, yes};
use crate::object::member::Standing;
use crate::object::{Event, links, meta};
use crate::seam::{Key, Kind};

pub type Finding = (Reason, String);

/// Why the host must be left as it is for now.
pub fn hands_off(host: &Value) -> Option<Finding> {
    let name = Key::of(host).name;
    if meta::annotation(host, meta::PAUSED).is_some() {
        return Some((
            Reason::HostPaused,
            format!("Waiting for the pause of the host {name} to end"),
        ));
    }
    links::is_detached(host)
        .then(|| (Reason::HostDetached, format!("Waiting for the host {name} to be attached")))
}

/// What the host is doing, unless it has an error. `busy` is the reason for ordinary work.
pub fn work_of(host: &Value, busy: Reason) -> Finding {
    let name = Key::of(host).name;
    match (links::error_of(host), busy) {
        (Some(error), _) => (Reason::HostError, format!("The host {name} has an error: {error}")),
        (_, Reason::HostDeprovisioning) => {
            (busy, format!("Waiting for the host {name} to be deprovisioned"))
        }
        _ => (busy, format!("Waiting for the host {name} to be provisioned")),
    }
}

/// Goes on once the status says this. Without a `host`, the one that it names stays.
pub fn store(view: &View, machine: &Value, host: Option<&Value>, finding: &Finding) -> Flow<()> {
    let (reason, message) = finding;
    let phase = match Standing::of(*reason) {
        _ if meta::is_terminating(machine) => Phase::Deleting,
        Standing::Failed => Phase::Failed,
        Standing::Running => Phase::Running,
        _ if host.is_some() => Phase::Provisioning,
        _ => Phase::Pending,
    };
    let mut status = Status::of(machine, view)
        .observed()
        .with("phase", json!(phase))
        .with("addresses", host.map(addresses).unwrap_or_default());
    if let Some(host) = host {
        status = status.with("host", Key::of(host).name.into());
    }
    let verdict = if phase == Phase::Running { yes } else { no };
    let status = status.condition(READY, verdict(reason.into()), message);
    match Standing::of(*reason) {
        // The events of the host tell of its work.
        Standing::Busy => status,
        Standing::Running => status.announcing(READY, Event::new(reason.into(), message)),
        _ => status.announcing(READY, Event::warning(reason.into(), message)),
    }
    .store(Kind::MACHINE)
}

pub fn rest_with(view: &View, machine: &Value, host: Option<&Value>, finding: &Finding) -> Flow {
    store(view, machine, host, finding)?;
    rest()
}

fn addresses(host: &Value) -> Value {
    let hardware = &host["status"]["hardware"];
    let nics = hardware["nics"].as_array().into_iter().flatten();
    let all =
        nics.map(|nic| ("InternalIP", &nic["ip"])).chain([("Hostname", &hardware["hostname"])]);
    let mut seen = BTreeSet::new();
    let listed: Vec<_> = all
        .filter(|(_, address)| address.as_str().is_some_and(|it| !it.is_empty() && seen.insert(it)))
        .map(|(kind, address)| json!({"type": kind, "address": address}))
        .collect();
    if listed.is_empty() { Value::Null } else { listed.into() }
}
