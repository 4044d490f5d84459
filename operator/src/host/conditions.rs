//! The conditions of a host, which follow from the rest of its status and from its node.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use pyrite_api_spec::wire::{Node, NodeStatus};
use pyrite_provisioner::ops::Contents;

use crate::crd::{BareMetalHostStatus, HostState as State, OperationalStatus};
use crate::object::Event;
use crate::object::conditions::{Verdict, find, no, set, yes};

const PROGRESSING: &str = "Progressing";
const MANAGEABLE: &str = "Manageable";
const HEALTHY: &str = "Healthy";

/// What a server's BMC can have to say: the condition, its reason, the event, and the message.
const TROUBLES: [(&str, &str, &str, &str); 3] = [
    (MANAGEABLE, "PowerFailure", "BMCUnreachable", "Ironic gets no answer from the server's BMC."),
    (
        HEALTHY,
        "Warning",
        "HealthWarning",
        "The BMC warns of the server's health; see its event log.",
    ),
    (
        HEALTHY,
        "CriticalError",
        "HealthCritical",
        "The BMC reports the server's health as critical; its event log names the part.",
    ),
];

/// An event for each trouble that is new.
pub fn warnings(old: &BareMetalHostStatus, new: &BareMetalHostStatus) -> Vec<Event> {
    let shows = |status: &BareMetalHostStatus, name, reason| {
        find(&status.conditions, name).is_some_and(|it| it.reason == reason)
    };
    let news = TROUBLES.iter().filter(|it| shows(new, it.0, it.1) && !shows(old, it.0, it.1));
    news.map(|&(_, _, reason, message)| Event::warning(reason, message)).collect()
}

/// The message of the `Progressing` condition.
pub fn note(status: &BareMetalHostStatus) -> &str {
    find(&status.conditions, PROGRESSING).map_or("", |condition| &condition.message)
}

pub fn note_mut(status: &mut BareMetalHostStatus) -> Option<&mut String> {
    let condition = status.conditions.iter_mut().find(|condition| condition.type_ == PROGRESSING);
    condition.map(|condition| &mut condition.message)
}

/// Sets our conditions and leaves those of others alone.
pub fn update(
    status: &mut BareMetalHostStatus,
    node: Option<&Node>,
    note: String,
    generation: Option<i64>,
    now: &Time,
) {
    let state = status.provisioning.state;
    let available = matches!(state, State::Available | State::Ready);
    let lacks_image =
        matches!(node.map(Contents::of), Some(Contents::Nothing | Contents::PartOfImage));
    let node = node.map(|node| &node.status);
    let provisioned = match state {
        State::Provisioned | State::ExternallyProvisioned => yes("Provisioned"),
        _ => no("NotProvisioned"),
    };
    let ready = match status.operational_status {
        OperationalStatus::Error => no("Error"),
        OperationalStatus::Servicing => no("Servicing"),
        OperationalStatus::Detached => no("Detached"),
        _ if state == State::Provisioned && lacks_image => no("NotProvisioned"),
        _ => provisioned,
    };
    let explained = |name, verdict: Verdict| {
        let trouble = TROUBLES.iter().find(|it| (it.0, it.1) == (name, verdict.1));
        (name, verdict, trouble.map_or("", |it| it.3).to_owned())
    };
    let verdicts = [
        explained(MANAGEABLE, manageable(status, node)),
        (
            "AvailableForProvisioning",
            if available { yes("Available") } else { no("NotAvailable") },
            String::new(),
        ),
        ("Provisioned", provisioned, String::new()),
        ("Ready", ready, String::new()),
        (PROGRESSING, progressing(status), note),
        explained(HEALTHY, healthy(status, node)),
    ];
    for (name, verdict, message) in verdicts {
        set(&mut status.conditions, (name, verdict, message), generation, now);
    }
}

fn manageable(status: &BareMetalHostStatus, node: Option<&NodeStatus>) -> Verdict {
    let power_failure = node.is_some_and(|node| node.fault.as_deref() == Some("power failure"));
    match status.provisioning.state {
        State::None | State::Unmanaged => no("NotManaged"),
        State::Registering if status.error_type.is_some() => no("RegistrationFailed"),
        State::Registering => no("Registering"),
        _ if power_failure => no("PowerFailure"),
        _ => yes("Manageable"),
    }
}

fn progressing(status: &BareMetalHostStatus) -> Verdict {
    match status.provisioning.state {
        _ if status.operational_status == OperationalStatus::Detached => no("Detached"),
        State::Registering => yes("Registering"),
        State::Inspecting | State::MatchProfile => yes("Inspecting"),
        State::Preparing => yes("Preparing"),
        State::Provisioning => yes("Provisioning"),
        State::Deprovisioning => yes("Deprovisioning"),
        State::PoweringOffBeforeDelete => yes("PoweringOffBeforeDelete"),
        State::Deleting => yes("Deleting"),
        _ => no("NotProgressing"),
    }
}

/// With no reading, the last one stands.
fn healthy(status: &BareMetalHostStatus, node: Option<&NodeStatus>) -> Verdict {
    const READINGS: [(&str, Verdict); 3] =
        [("OK", yes("Healthy")), ("Warning", no("Warning")), ("Critical", no("CriticalError"))];
    let last = find(&status.conditions, HEALTHY).map(|condition| condition.reason.as_str());
    let row = match node.and_then(|node| node.health.as_deref()).filter(|it| !it.is_empty()) {
        Some(health) => READINGS.into_iter().find(|(reading, _)| *reading == health),
        None => READINGS.into_iter().find(|(_, (_, reason))| Some(*reason) == last),
    };
    row.map_or(("Unknown", "Unknown"), |(_, verdict)| verdict)
}
