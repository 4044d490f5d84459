//! A status or hardware details that come from elsewhere, in an annotation.

use std::sync::Arc;

use serde_json::Value;

use crate::crd::Readable;
use crate::crd::{BareMetalHostStatus, HardwareDetails, HostState, read_text};
use crate::host::inputs::inventory;
use crate::object::annotations::STATUS;
use crate::object::meta;

/// With the first key that is not known.
fn parse<T: Readable>(text: &str) -> Result<(T, Option<String>), String> {
    const LONGEST_REASON: usize = 200;
    read_text(text).map_err(|error| error.chars().take(LONGEST_REASON).collect())
}

pub fn status(text: &str) -> Result<BareMetalHostStatus, String> {
    let (status, unknown) = parse::<BareMetalHostStatus>(text)?;
    status.hardware.as_deref().map_or(Ok(()), check_storable)?;
    // Unknown keys may come from a newer operator, but with no state they are a misspelt one.
    match unknown.filter(|_| status.provisioning.state == HostState::None) {
        Some(key) => Err(format!("it has no provisioning.state, and the unknown key {key}")),
        None if status.provisioning.state == HostState::None && status.hardware.is_none() => {
            Err("it has neither provisioning.state nor hardware".into())
        }
        None => Ok(status),
    }
}

/// The state that a host has, or will have once its status has been taken in.
pub fn state_of(host: &Value) -> HostState {
    let text = meta::annotation(host, STATUS).filter(|_| host["status"]["lastUpdated"].is_null());
    let carried = text.and_then(|text| status(text).ok());
    carried.map_or_else(|| meta::state_of(host), |status| status.provisioning.state)
}

pub fn hardware(text: &str) -> Result<Arc<HardwareDetails>, String> {
    let (hardware, _) = parse(text)?;
    check_storable(&hardware).map(|()| Arc::new(hardware))
}

/// Refuses what the API server would, because a refused write would stop the host.
fn check_storable(hardware: &HardwareDetails) -> Result<(), String> {
    let bad = hardware.nics.iter().position(|nic| !inventory::is_storable(nic));
    bad.map_or(Ok(()), |index| Err(format!("nics[{index}] has a bad MAC address or VLAN ID")))
}
