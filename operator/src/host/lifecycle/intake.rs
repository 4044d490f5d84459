//! What comes before the lifecycle: a status carried over from elsewhere, and our finalizer.

use serde_json::{Value, json};

use crate::crd::{BareMetalHostStatus, HostState};
use crate::host::draft::Draft;
use crate::host::inputs::carried;
use crate::host::objects::{self, Freshness};
use crate::host::resources::hardware_data;
use crate::host::step::{Flow, Halt, edit, edit_and_tell, write};
use crate::host::transitions::Why;
use crate::object::annotations::{self, HARDWARE_DETAILS, STATUS};
use crate::object::meta::{self, HOST_FINALIZER};
use crate::object::{Event, links};
use crate::seam::{Kind, Request};

pub fn take_in(draft: &mut Draft) -> Flow<()> {
    let (raw, is_terminating) = (&draft.seen.raw, draft.desired.is_terminating());
    if !meta::has_finalizer(raw, HOST_FINALIZER) && is_terminating {
        return Err(Halt::Ignore);
    }
    if let Some(text) = draft.desired.annotation(STATUS) {
        if draft.stored.last_updated.is_none() {
            return restore_status(draft, text);
        }
        return edit(meta::without_annotation(raw, STATUS));
    }
    if !meta::has_finalizer(raw, HOST_FINALIZER) {
        return edit(meta::with_finalizer(raw, HOST_FINALIZER));
    }
    if is_terminating { Ok(()) } else { take_in_hardware(draft) }
}

/// A host with no BMC details is only on record.
pub fn discover(draft: &mut Draft) -> Flow {
    if draft.desired.spec.bmc.is_some() {
        spare_a_machines_server(draft)?;
        return draft.enter(Why::BmcGiven);
    }
    if draft.state() == HostState::None {
        draft.events.push(Event::new("Discovered", "The host has no BMC details yet"));
        return draft.enter(Why::NoBmc);
    }
    draft.wait_for("spec.bmc to be set")
}

/// A Machine takes only available hosts, so one that has a host before it is registered counts its
/// server as running. Nobody has acted on `online` so far, so a `false` there is no request.
fn spare_a_machines_server(draft: &Draft) -> Flow<()> {
    let is_spared = draft.desired.is_external() && draft.desired.spec.online;
    let Some(machine) = links::machine_of(&draft.seen.raw).filter(|_| !is_spared) else {
        return Ok(());
    };
    let mut host = Value::clone(&draft.seen.raw);
    for field in ["externallyProvisioned", "online"] {
        meta::set_in_spec(&mut host, field, true.into());
    }
    let why = format!("The server runs for the Machine {}, and is adopted as it is", machine.name);
    edit_and_tell(host, Event::new("ExternallyProvisioned", why))
}

fn restore_status(draft: &mut Draft, text: &str) -> Flow<()> {
    // Taken for a new host, a server that is in use would be rebooted and wiped.
    let restored = carried::status(text).map_err(|why| {
        let message =
            format!("The host is left alone until {STATUS} is corrected or removed: {why}");
        let event = Event::warning("InvalidAnnotationValue", message);
        if draft.memory.is_news(&event) { Halt::Report(event) } else { Halt::Ignore }
    })?;
    let resource = objects::resource(draft, Kind::HARDWARE_DATA, Freshness::Live)?;
    let hardware = resource.and_then(hardware_data::hardware_in).or(restored.hardware);
    let status = BareMetalHostStatus { hardware, last_updated: Some(draft.time()), ..restored };
    let mut host = Value::clone(&draft.seen.raw);
    host["status"] = json!(status);
    write(Request::UpdateStatus(Kind::HOST, host))
}

fn take_in_hardware(draft: &mut Draft) -> Flow<()> {
    let open =
        draft.status.hardware.is_none() || annotations::inspection_is_disabled(&draft.seen.raw);
    let annotated = draft.desired.annotation(HARDWARE_DETAILS);
    let resource = objects::resource(draft, Kind::HARDWARE_DATA, Freshness::Cached)?;
    let offered = match (resource.filter(|_| open).and_then(hardware_data::hardware_in), annotated)
    {
        (None, Some(text)) if open => match carried::hardware(text) {
            Ok(hardware) => Some(hardware),
            Err(_) => return Ok(()),
        },
        (from_resource, _) => from_resource,
    };
    // Inspection stores its own result, together with its next state.
    let inspecting = draft.state() == HostState::Inspecting && annotated.is_none();
    if offered.is_some() && offered != draft.status.hardware && !inspecting {
        draft.status.hardware = offered;
        let event = Event::new("UpdateHardwareDetails", "Took over the hardware details");
        return Err(Halt::Write(draft.status_write().into(), Some(event)));
    }
    if let Some(text) = annotated {
        let host = meta::without_annotation(&draft.seen.raw, HARDWARE_DETAILS);
        let ignored = "The hardware details annotation has no further use, and was removed";
        return if open || carried::hardware(text).ok() == draft.status.hardware {
            edit(host)
        } else {
            edit_and_tell(host, Event::new("RemoveAnnotation", ignored))
        };
    }
    let found = resource.and_then(|resource| resource["spec"]["hardware"]["cpu"]["arch"].as_str());
    match found.filter(|found| !found.is_empty()) {
        Some(architecture) if draft.desired.spec.architecture.is_empty() && !inspecting => {
            let mut host = Value::clone(&draft.seen.raw);
            host["spec"]["architecture"] = architecture.into();
            edit(host)
        }
        _ => Ok(()),
    }
}
