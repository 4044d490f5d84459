//! A Machine's status.

use std::collections::BTreeSet;

use crate::controllers::host_view::Host;
use crate::controllers::status::Status;
use crate::controllers::{Flow, View, rest};
use crate::crd::ConditionType::Ready;
use crate::crd::{Machine, MachineAddress, MachineReason as Reason, Phase};
use crate::object::member::Standing;
use crate::object::stored::Stored;
use crate::object::{Event, links, meta};

pub type Finding = (Reason, String);

/// Why the host must be left as it is for now.
pub fn hands_off(host: &Host) -> Option<Finding> {
    let name = host.key().name;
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
pub fn work_of(host: &Host, busy: Reason) -> Finding {
    let name = host.key().name;
    match (links::error_of(host), busy) {
        (Some(error), _) => (Reason::HostError, format!("The host {name} has an error: {error}")),
        (_, Reason::HostDeprovisioning) => {
            (busy, format!("Waiting for the host {name} to be deprovisioned"))
        }
        _ => (busy, format!("Waiting for the host {name} to be provisioned")),
    }
}

/// Goes on once the status says this. Without a `host`, the one that it names stays.
pub fn store(
    view: &View,
    machine: &Stored<Machine>,
    host: Option<&Host>,
    finding: &Finding,
) -> Flow<()> {
    let (reason, message) = finding;
    let phase = match Standing::of(*reason) {
        _ if meta::is_terminating(machine) => Phase::Deleting,
        Standing::Failed => Phase::Failed,
        Standing::Running => Phase::Running,
        _ if host.is_some() => Phase::Provisioning,
        _ => Phase::Pending,
    };
    let status = Status::of(machine, view).edit(|status| {
        status.observed_generation = meta::generation(machine);
        status.phase = Some(phase);
        status.addresses = host.map(addresses).unwrap_or_default();
        if let Some(host) = host {
            status.host = host.key().name;
        }
    });
    let status = status.condition(Ready, phase == Phase::Running, *reason, message);
    match Standing::of(*reason) {
        // The events of the host tell of its work.
        Standing::Busy => status,
        Standing::Running => status.announcing(Ready, Event::new(reason.into(), message)),
        _ => status.announcing(Ready, Event::warning(reason.into(), message)),
    }
    .store()
}

pub fn rest_with(
    view: &View,
    machine: &Stored<Machine>,
    host: Option<&Host>,
    finding: &Finding,
) -> Flow {
    store(view, machine, host, finding)?;
    rest()
}

fn addresses(host: &Host) -> Vec<MachineAddress> {
    let hardware = &host.status().hardware;
    let ips = hardware.nics.iter().map(|nic| ("InternalIP", &nic.ip));
    let mut seen = BTreeSet::new();
    ips.chain([("Hostname", &hardware.hostname)])
        .filter(|(_, address)| !address.is_empty() && seen.insert(*address))
        .map(|(kind, address)| MachineAddress { address: address.clone(), r#type: kind.into() })
        .collect()
}
