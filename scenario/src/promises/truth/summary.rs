//! The parts of a status that only sum up the rest, and that tools wait on.

use pyrite_operator::seam::Key;
use serde_json::Value;

use crate::promises::Promise::P15;
use crate::promises::records::Records;
use crate::promises::terms::{STATUS, condition, is_annotated, state};

/// Each state of work, its reason in `Progressing`, and its entry in `operationHistory`.
const WORK: [(&str, &str, Option<&str>); 7] = [
    ("registering", "Registering", Some("register")),
    ("inspecting", "Inspecting", Some("inspect")),
    ("preparing", "Preparing", None),
    ("provisioning", "Provisioning", Some("provision")),
    ("deprovisioning", "Deprovisioning", Some("deprovision")),
    ("powering off before delete", "PoweringOffBeforeDelete", None),
    ("deleting", "Deleting", None),
];

/// They must keep up with each change of the state or the operational status.
pub fn host_stored(records: &Records, key: &Key, old: &Value, new: &Value) {
    let standing = |host: &Value| host["status"]["operationalStatus"].clone();
    let has_moved = state(old) != state(new);
    // What a new host brings along, such as a status or hardware details, is stored as it was given.
    let is_taken_in = state(new).is_empty() || is_annotated(old, STATUS);
    if !has_moved && standing(old) == standing(new) || is_taken_in {
        return;
    }
    let history = has_moved.then(|| history_fault(old, new)).flatten();
    if let Some(fault) = standing_fault(new).or_else(|| condition_fault(new)).or(history) {
        records.verdict.fail(P15, key, format_args!("it is `{}`, and {fault}", state(new)));
    }
}

fn standing_fault(host: &Value) -> Option<String> {
    let status = &host["status"];
    let has_error = status["errorType"].is_string();
    let fits = match status["operationalStatus"].as_str().unwrap_or_default() {
        "detached" => true,
        "error" => has_error,
        "discovered" => !has_error && state(host) == "unmanaged",
        _ => !has_error && state(host) != "unmanaged",
    };
    (!fits || has_error == (status["errorMessage"] == "")).then(|| {
        let [standing, kind, message] =
            ["operationalStatus", "errorType", "errorMessage"].map(|field| &status[field]);
        format!("its status is {standing} with the error type {kind} and the message {message}")
    })
}

fn condition_fault(host: &Value) -> Option<String> {
    let (state, standing) = (state(host), host["status"]["operationalStatus"].as_str()?);
    let either = |holds, yes, no| Some(if holds { ("True", yes) } else { ("False", no) });
    let provisioned = either(state.ends_with("provisioned"), "Provisioned", "NotProvisioned");
    let ready = match standing {
        "error" => Some(("False", "Error")),
        "servicing" => Some(("False", "Servicing")),
        "detached" => Some(("False", "Detached")),
        // The node has a say too, so this is judged at rest.
        _ if state == "provisioned" => None,
        _ => provisioned,
    };
    let progressing = match WORK.iter().find(|(work, ..)| *work == state) {
        _ if standing == "detached" => ("False", "Detached"),
        Some((_, reason, _)) => ("True", *reason),
        None => ("False", "NotProgressing"),
    };
    let manageable = match state {
        "unmanaged" => Some(("False", "NotManaged")),
        "registering" if host["status"]["errorType"].is_string() => {
            Some(("False", "RegistrationFailed"))
        }
        "registering" => Some(("False", "Registering")),
        _ => None,
    };
    let expected = [
        ("Provisioned", provisioned),
        (
            "AvailableForProvisioning",
            either(matches!(state, "available" | "ready"), "Available", "NotAvailable"),
        ),
        ("Ready", ready),
        ("Progressing", Some(progressing)),
        ("Manageable", manageable),
    ];
    expected.into_iter().find_map(|(name, verdict)| {
        let ((truth, reason), stored) = (verdict?, condition(host, name));
        (stored["status"] != truth || stored["reason"] != reason)
            .then(|| format!("its condition {name} is not {truth} with the reason {reason}"))
    })
}

fn history_fault(old: &Value, new: &Value) -> Option<String> {
    let times = |state: &str| {
        let entry = WORK.iter().find(|(work, ..)| *work == state)?.2?;
        let times = &new["status"]["operationHistory"][entry];
        Some((entry, times["start"].is_string(), times["end"].is_string()))
    };
    match (times(state(old)), times(state(new))) {
        (Some((entry, true, false)), _) => Some(format!("operationHistory.{entry} has no end")),
        (_, Some((entry, false, _) | (entry, _, true))) => {
            Some(format!("operationHistory.{entry} does not show it as begun"))
        }
        _ => None,
    }
}
