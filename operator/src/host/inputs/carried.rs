//! A status or hardware details that come from elsewhere, in an annotation.

use serde::de::DeserializeOwned;

use crate::crd::{BareMetalHostStatus, HardwareDetails, HostState};
use crate::host::inputs::inventory;

fn parse<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    const LONGEST_REASON: usize = 200;
    let mut json = serde_json::Deserializer::from_str(text);
    serde_path_to_error::deserialize(&mut json)
        .map_err(|error| error.to_string().chars().take(LONGEST_REASON).collect())
}

pub fn status(text: &str) -> Result<BareMetalHostStatus, String> {
    let status: BareMetalHostStatus = parse(text)?;
    status.hardware.iter().try_for_each(check_storable)?;
    // Unknown keys may come from a newer operator, but with no state they are a misspelt one.
    let mut unknown = None;
    if status.provisioning.state == HostState::None {
        let mut json = serde_json::Deserializer::from_str(text);
        let note = |path: serde_ignored::Path| unknown = Some(path.to_string());
        drop(serde_ignored::deserialize::<_, _, BareMetalHostStatus>(&mut json, note));
    }
    match unknown {
        Some(key) => Err(format!("it has no provisioning.state, and the unknown key {key}")),
        None if status.provisioning.state == HostState::None && status.hardware.is_none() => {
            Err("it has neither provisioning.state nor hardware".into())
        }
        None => Ok(status),
    }
}

pub fn hardware(text: &str) -> Result<HardwareDetails, String> {
    let hardware = parse(text)?;
    check_storable(&hardware).map(|()| hardware)
}

/// Refuses what the API server would, because a refused write would stop the host.
fn check_storable(hardware: &HardwareDetails) -> Result<(), String> {
    let bad = hardware.nics.iter().position(|nic| !inventory::is_storable(nic));
    bad.map_or(Ok(()), |index| Err(format!("nics[{index}] has a bad MAC address or VLAN ID")))
}
