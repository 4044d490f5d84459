//! What comes before the lifecycle: a status carried over from elsewhere, and our finalizer.

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::crd::{self, BareMetalHostStatus, HardwareData, HardwareDetails, HostState};
use crate::host::Step;
use crate::host::draft::{Draft, Flow, Halt, edit};
use crate::host::inputs::inventory;
use crate::host::inputs::secrets::BadInput;
use crate::object::annotations::{HARDWARE_DETAILS, STATUS};
use crate::object::meta::{self, HOST_FINALIZER};
use crate::object::{Event, links};
use crate::seam::{Kind, Wake};
use crate::validate::{self, Blocks};

impl Draft<'_> {
    pub fn take_in(&mut self) -> Flow<()> {
        let raw = &self.seen.raw;
        if !meta::has_finalizer(raw, HOST_FINALIZER) && self.is_terminating() {
            return Err(Halt::Step(Step::Rest(Wake::OnChange)));
        }
        if let Some(text) = self.annotation(STATUS) {
            if self.stored.last_updated.is_none() && !text.trim().is_empty() {
                return self.restore_status(text);
            }
            return edit(meta::without_annotation(raw, STATUS));
        }
        if !meta::has_finalizer(raw, HOST_FINALIZER) {
            return edit(meta::with_finalizer(raw, HOST_FINALIZER));
        }
        if self.is_terminating() { Ok(()) } else { self.take_in_hardware() }
    }

    /// A host with no BMC details is only on record.
    pub fn discover(&mut self) -> Flow {
        if self.spec.bmc.is_some() {
            self.spare_a_machines_server()?;
            return self.enter(HostState::Registering);
        }
        if self.state() == HostState::None {
            self.events.push(Event::new("Discovered", "The host has no BMC details yet"));
            return self.enter(HostState::Unmanaged);
        }
        self.wait_for("spec.bmc to be set")
    }

    /// A Machine counts its unmanaged host as running, so registering must not inspect or wipe it.
    /// Nobody has acted on `online` so far, so a `false` there is no request to switch it off.
    fn spare_a_machines_server(&mut self) -> Flow<()> {
        let is_spared = self.spec.externally_provisioned && self.spec.online;
        let machine = links::machine_of(&self.seen.raw);
        let Some(machine) = machine.filter(|_| self.state() == HostState::Unmanaged && !is_spared)
        else {
            return Ok(());
        };
        let mut host = Value::clone(&self.seen.raw);
        for field in ["externallyProvisioned", "online"] {
            meta::set_in_spec(&mut host, field, true.into());
        }
        let why =
            format!("The server runs for the Machine {}, and is adopted as it is", machine.name);
        self.side_event = Some(Event::new("ExternallyProvisioned", why));
        edit(host)
    }

    /// Shows what a webhook would have refused, even while it holds nothing up.
    pub fn note_faults(&mut self) {
        let raw = &self.seen.raw;
        for fault in validate::host_faults(raw, self.spec) {
            if fault.blocks != Blocks::Registration
                && self.status.error_message != fault.to_string()
            {
                self.note(format!("{fault}."));
            }
        }
        // While these two are there, what becomes of them is reported already.
        if self.annotation(STATUS).or(self.annotation(HARDWARE_DETAILS)).is_none() {
            for fault in validate::annotation_faults(raw) {
                self.note_bad_annotation(format!("{fault}."));
            }
        }
    }

    /// Why the host cannot begin this phase.
    pub fn fault_blocking(&self, phase: Blocks) -> Result<(), BadInput> {
        let faults = validate::host_faults(&self.seen.raw, self.spec);
        let found = faults.iter().find(|fault| fault.blocks == phase);
        found.map_or(Ok(()), |fault| Err(BadInput(fault.to_string())))
    }

    fn restore_status(&mut self, text: &str) -> Flow<()> {
        // Taken for a new host, a server that is in use would be rebooted and wiped.
        let restored = parse_status(text).map_err(|why| {
            let message =
                format!("The host is left alone until {STATUS} is corrected or removed: {why}");
            let event = Event::warning("InvalidAnnotationValue", message);
            Halt::Step(self.memory.report_once(event).unwrap_or(Step::Rest(Wake::OnChange)))
        })?;
        let resource = self.live_object(Kind::HARDWARE_DATA, &self.key().name)?;
        let hardware = resource.and_then(hardware_in).or(restored.hardware);
        let status = BareMetalHostStatus { hardware, last_updated: Some(self.time()), ..restored };
        let mut host = Value::clone(&self.seen.raw);
        host["status"] = json!(status);
        Err(Halt::Step(Step::Store(host)))
    }

    fn take_in_hardware(&mut self) -> Flow<()> {
        let open = self.status.hardware.is_none() || self.inspection_is_disabled();
        let annotated = self.annotation(HARDWARE_DETAILS);
        let resource = self.object(Kind::HARDWARE_DATA, &self.key().name)?;
        let offered = match (resource.filter(|_| open).and_then(hardware_in), annotated) {
            (None, Some(text)) if open => match parse_hardware(text) {
                Ok(hardware) => Some(hardware),
                Err(why) => {
                    self.note_bad_annotation(format!("{HARDWARE_DETAILS} is ignored: {why}."));
                    return Ok(());
                }
            },
            (from_resource, _) => from_resource,
        };
        // Inspection stores its own result, together with its next state.
        let inspecting = self.state() == HostState::Inspecting && annotated.is_none();
        if offered.is_some() && offered != self.status.hardware && !inspecting {
            self.status.hardware = offered;
            let host = self.host_with_status();
            self.events.push(Event::new("UpdateHardwareDetails", "Took over the hardware details"));
            return Err(Halt::Step(Step::Store(host)));
        }
        if annotated.is_some() {
            let ignored = "The hardware details annotation has no further use, and was removed";
            self.side_event = (!open).then(|| Event::new("RemoveAnnotation", ignored));
            return edit(meta::without_annotation(&self.seen.raw, HARDWARE_DETAILS));
        }
        let found =
            resource.and_then(|resource| resource["spec"]["hardware"]["cpu"]["arch"].as_str());
        match found.filter(|found| !found.is_empty()) {
            Some(architecture) if self.spec.architecture.is_empty() && !inspecting => {
                let mut host = Value::clone(&self.seen.raw);
                host["spec"]["architecture"] = architecture.into();
                edit(host)
            }
            _ => Ok(()),
        }
    }
}

fn parse<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    const LONGEST_REASON: usize = 200;
    let mut json = serde_json::Deserializer::from_str(text);
    serde_path_to_error::deserialize(&mut json)
        .map_err(|error| error.to_string().chars().take(LONGEST_REASON).collect())
}

fn parse_status(text: &str) -> Result<BareMetalHostStatus, String> {
    let status: BareMetalHostStatus = parse(text)?;
    status.hardware.iter().try_for_each(check_storable)?;
    // Unknown keys may come from a newer operator, but with no state they are a misspelt one.
    let mut unknown = None;
    if status.provisioning.state == HostState::None {
        let mut json = serde_json::Deserializer::from_str(text);
        let note = |path: serde_ignored::Path| unknown = Some(path.to_string());
        drop(serde_ignored::deserialize::<_, _, BareMetalHostStatus>(&mut json, note));
    }
    unknown.map_or(Ok(status), |key| {
        Err(format!("it has no provisioning.state, and the unknown key {key}"))
    })
}

fn parse_hardware(text: &str) -> Result<HardwareDetails, String> {
    let hardware = parse(text)?;
    check_storable(&hardware).map(|()| hardware)
}

/// Refuses what the API server would, because a refused write would stop the host.
fn check_storable(hardware: &HardwareDetails) -> Result<(), String> {
    let bad = hardware.nics.iter().position(|nic| !inventory::is_storable(nic));
    bad.map_or(Ok(()), |index| Err(format!("nics[{index}] has a bad MAC address or VLAN ID")))
}

pub fn hardware_in(resource: &Value) -> Option<HardwareDetails> {
    crd::parse::<HardwareData>(resource).ok()?.spec.hardware
}
