//! Ironic's resources as a client reads and writes them.
//!
//! Fields that a client does not need are left out, and ignored when they arrive.

use serde::de::{DeserializeOwned, IntoDeserializer};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};
use uuid::Uuid;

use crate::{PowerState, PowerTarget, ProvisionState, Verb};

/// A JSON object whose keys Ironic does not fix, such as `driver_info`.
pub type Properties = Map<String, Value>;

/// The fields of a node that change while Ironic works on it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct NodeStatus {
    pub uuid: Uuid,
    pub name: Option<String>,
    /// `None` for a state that this release does not know.
    #[serde(deserialize_with = "known")]
    pub provision_state: Option<ProvisionState>,
    #[serde(deserialize_with = "known")]
    pub target_provision_state: Option<ProvisionState>,
    pub provision_updated_at: Option<String>,
    #[serde(deserialize_with = "known")]
    pub power_state: Option<PowerState>,
    #[serde(deserialize_with = "known")]
    pub target_power_state: Option<PowerTarget>,
    pub reservation: Option<String>,
    pub last_error: Option<String>,
    pub maintenance: bool,
    pub maintenance_reason: Option<String>,
    pub fault: Option<String>,
    pub health: Option<String>,
    pub boot_interface: Option<String>,
    pub clean_step: Option<Step>,
    pub deploy_step: Option<Step>,
    pub service_step: Option<Step>,
}

/// A step of cleaning, deployment or servicing. Where none runs, Ironic shows an empty one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Step {
    pub interface: String,
    pub step: String,
    /// It cannot be interrupted, and an abort waits for its end.
    pub abort_after: bool,
}

/// A node, with its settings.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Node {
    #[serde(flatten)]
    pub status: NodeStatus,
    pub driver: String,
    pub driver_info: Properties,
    pub driver_internal_info: InternalInfo,
    pub properties: Properties,
    pub instance_info: Properties,
    pub instance_uuid: Option<String>,
    pub extra: Properties,
    pub network_data: Properties,
    pub automated_clean: Option<bool>,
    pub disable_power_off: Option<bool>,
    pub bios_interface: Option<String>,
    pub deploy_interface: Option<String>,
    pub firmware_interface: Option<String>,
    pub inspect_interface: Option<String>,
    pub management_interface: Option<String>,
    pub power_interface: Option<String>,
    pub raid_interface: Option<String>,
    pub vendor_interface: Option<String>,
    pub target_raid_config: Option<Properties>,
    pub inspection_finished_at: Option<String>,
}

/// Ironic's own notes on a node.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct InternalInfo {
    /// Renewed as each change of power begins, a reboot included.
    pub last_power_state_change: Option<String>,
    /// Each list grows when the agent has said which steps it has.
    pub clean_steps: Option<Vec<Step>>,
    pub clean_step_index: Option<usize>,
    pub deploy_steps: Option<Vec<Step>>,
    pub deploy_step_index: Option<usize>,
    pub service_steps: Option<Vec<Step>>,
    pub service_step_index: Option<usize>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Port {
    pub uuid: Uuid,
    pub address: String,
    pub node_uuid: Uuid,
    pub pxe_enabled: bool,
}

/// A BIOS setting, and what the BMC's registry says of it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct BiosSetting {
    pub name: String,
    pub value: Option<String>,
    pub attribute_type: Option<String>,
    pub allowable_values: Option<Vec<Value>>,
    pub lower_bound: Option<i64>,
    pub upper_bound: Option<i64>,
    pub min_length: Option<i64>,
    pub max_length: Option<i64>,
    pub read_only: Option<bool>,
    pub unique: Option<bool>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct FirmwareComponent {
    pub component: String,
    pub initial_version: Option<String>,
    pub current_version: Option<String>,
    pub last_version_flashed: Option<String>,
    pub updated_at: Option<String>,
}

/// One of a BMC's virtual drives.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct VirtualMedia {
    pub image: Option<String>,
    pub inserted: Option<bool>,
}

/// A BMC's event subscription.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
#[non_exhaustive]
pub struct Subscription {
    pub id: String,
    pub destination: Option<String>,
    pub context: Option<String>,
}

/// One interface's verdict in the reply of `validate`.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub struct Verdict {
    pub result: Option<bool>,
    pub reason: Option<String>,
}

/// The body of a provision-state request. It has no `Debug`: config drives hold secrets.
#[derive(Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ProvisionRequest {
    pub target: Verb,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub configdrive: Option<Properties>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub deploy_steps: Vec<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub clean_steps: Vec<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub service_steps: Vec<Value>,
}

impl From<Verb> for ProvisionRequest {
    fn from(target: Verb) -> Self {
        let (deploy_steps, clean_steps, service_steps) = Default::default();
        Self { target, configdrive: None, deploy_steps, clean_steps, service_steps }
    }
}

/// One node in a state from a newer Ironic must not make a whole page unreadable.
fn known<'de, D: Deserializer<'de>, T: DeserializeOwned>(input: D) -> Result<Option<T>, D::Error> {
    let text = Option::<String>::deserialize(input)?;
    Ok(text.and_then(|text| {
        T::deserialize(text.into_deserializer()).map_err(|_: serde::de::value::Error| ()).ok()
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unknown_state_leaves_the_rest_readable() {
        let text = r#"{"name": "a", "provision_state": "levitating", "power_state": "power on"}"#;
        let node: NodeStatus = serde_json::from_str(text).unwrap();
        assert_eq!(node.provision_state, None);
        assert_eq!(node.power_state, Some(PowerState::On));
    }
}
