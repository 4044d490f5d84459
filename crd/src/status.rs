//! What the operator records about a host.

use std::sync::Arc;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, Time};
use schemars::JsonSchema;
use serde::de::IntoDeserializer;
use serde::{Deserialize, Deserializer, Serialize};

use super::{
    BootMode, CustomDeploy, ErrorType, FirmwareConfig, HardwareDetails, HostState, Image,
    OperationalStatus, RaidConfig, RootDeviceHints, SecretReference, is_default, none_if_empty,
    schema,
};

/// What the operator has seen and done.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct BareMetalHostStatus {
    /// The status again, in the form that generic tools wait on.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(schema_with = "schema::conditions", extend("maxItems" = 32))]
    pub conditions: Vec<Condition>,
    /// Failures since the last success. It sets the back-off.
    #[schemars(extend("x-verbatim" = {"default": 0}))]
    pub error_count: u32,
    /// Why the last step failed, or empty.
    pub error_message: String,
    /// Which step failed.
    #[serde(skip_serializing_if = "is_default", deserialize_with = "storable_error_type")]
    pub error_type: Option<ErrorType>,
    /// The credentials that the BMC last accepted.
    #[serde(skip_serializing_if = "is_default")]
    pub good_credentials: CredentialsStatus,
    /// What inspection found. HardwareData holds the same.
    #[serde(skip_serializing_if = "is_default")]
    pub hardware: Option<Arc<HardwareDetails>>,
    /// Obsolete: the profile that supplied the root device hints.
    #[serde(skip_serializing_if = "is_default")]
    pub hardware_profile: String,
    /// The image that `provisioningFailCount` refers to.
    #[serde(skip_serializing_if = "is_default")]
    pub last_attempted_image: Option<Image>,
    /// When this status was written.
    #[serde(skip_serializing_if = "is_default")]
    pub last_updated: Option<Time>,
    /// When each long operation last ran.
    #[serde(skip_serializing_if = "is_default")]
    pub operation_history: OperationHistory,
    /// How the host is doing, whatever its state.
    pub operational_status: OperationalStatus,
    /// Whether the machine was on when last seen.
    pub powered_on: bool,
    /// The host's state, and the settings that were applied to it.
    pub provisioning: ProvisioningStatus,
    /// Failed deployments of one image, in a row.
    #[schemars(extend("x-verbatim" = {"default": 0}))]
    pub provisioning_fail_count: u32,
    /// The credentials that were last sent to Ironic.
    #[serde(skip_serializing_if = "is_default")]
    pub tried_credentials: CredentialsStatus,
}

/// A host's state, and the parts of its spec that were acted on.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ProvisioningStatus {
    /// The UUID of the host's node in Ironic.
    #[serde(rename = "ID")]
    pub id: String,
    /// Where the host is in its life, from `registering` to `deleting`.
    #[schemars(with = "String")]
    pub state: HostState,
    /// The boot mode in force.
    #[serde(skip_serializing_if = "is_default")]
    pub boot_mode: Option<BootMode>,
    /// The custom deployment that ran.
    #[serde(skip_serializing_if = "is_default")]
    pub custom_deploy: Option<CustomDeploy>,
    /// The BIOS switches that were applied.
    #[serde(skip_serializing_if = "is_default")]
    pub firmware: Option<FirmwareConfig>,
    /// The image that was deployed.
    #[serde(skip_serializing_if = "is_default", deserialize_with = "none_if_empty")]
    pub image: Option<Image>,
    /// The RAID volumes that were built.
    #[serde(skip_serializing_if = "is_default")]
    pub raid: Option<RaidConfig>,
    /// The hints in force.
    #[serde(skip_serializing_if = "is_default")]
    pub root_device_hints: Option<RootDeviceHints>,
}

/// One version of a BMC Secret.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct CredentialsStatus {
    /// Which Secret.
    #[serde(skip_serializing_if = "is_default")]
    pub credentials: Option<SecretReference>,
    /// Its `resourceVersion`.
    #[serde(skip_serializing_if = "is_default")]
    pub credentials_version: String,
}

/// The latest run of each long operation.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct OperationHistory {
    /// Enrolling the host and checking its BMC.
    #[serde(skip_serializing_if = "is_default")]
    pub register: OperationTimes,
    /// Discovering its hardware.
    #[serde(skip_serializing_if = "is_default")]
    pub inspect: OperationTimes,
    /// Deploying an image.
    #[serde(skip_serializing_if = "is_default")]
    pub provision: OperationTimes,
    /// Tearing a deployment down.
    #[serde(skip_serializing_if = "is_default")]
    pub deprovision: OperationTimes,
}

/// The two ends of one operation.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct OperationTimes {
    /// When it began.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(extend("x-verbatim" = {"nullable": true}))]
    pub start: Option<Time>,
    /// When it finished; unset while it runs.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(extend("x-verbatim" = {"nullable": true}))]
    pub end: Option<Time>,
}

/// A status from the Go operator can have two values that the schema refuses. They count as none.
fn storable_error_type<'de, D: Deserializer<'de>>(from: D) -> Result<Option<ErrorType>, D::Error> {
    let text = Option::<String>::deserialize(from)?;
    let text = text.filter(|text| !text.is_empty() && text != "detach error");
    text.map(|text| ErrorType::deserialize(text.into_deserializer())).transpose()
}
