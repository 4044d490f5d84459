//! BIOS settings and firmware images, and when they may be applied.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, Time};
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{AttributeType, NamespacedName, UpdatePolicy, is_default, schema};

/// The BIOS settings to change.
#[derive(CustomResource, Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[kube(group = "metal3.io", version = "v1alpha1", kind = "HostFirmwareSettings", namespaced)]
#[kube(schema = "disabled", derive = "Default", derive = "PartialEq")]
#[kube(plural = "hostfirmwaresettings", shortname = "hfs", status = "HostFirmwareSettingsStatus")]
pub struct HostFirmwareSettingsSpec {
    /// Wanted values by name. A setting that is not listed stays as it is.
    #[schemars(schema_with = "schema::numbers_or_strings")]
    pub settings: BTreeMap<String, IntOrString>,
}

/// The BIOS settings that the machine has.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct HostFirmwareSettingsStatus {
    /// `ChangeDetected`: the spec differs from these values. `Valid`: the schema allows the spec.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(schema_with = "schema::conditions")]
    pub conditions: Vec<Condition>,
    /// When this status was written.
    #[serde(skip_serializing_if = "is_default")]
    pub last_updated: Option<Time>,
    /// The FirmwareSchema that says which values are allowed.
    #[serde(skip_serializing_if = "is_default")]
    pub schema: Option<NamespacedName>,
    /// Present values by name, without passwords.
    pub settings: BTreeMap<String, String>,
}

/// The BIOS settings that one model of machine offers.
#[derive(CustomResource, Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[kube(group = "metal3.io", version = "v1alpha1", kind = "FirmwareSchema", namespaced)]
#[kube(schema = "disabled", derive = "Default", derive = "PartialEq")]
pub struct FirmwareSchemaSpec {
    /// The model.
    #[serde(skip_serializing_if = "is_default")]
    pub hardware_model: String,
    /// Its maker.
    #[serde(skip_serializing_if = "is_default")]
    pub hardware_vendor: String,
    /// The limits of each setting, by name.
    pub schema: BTreeMap<String, SettingSchema>,
}

/// The values that one setting accepts.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SettingSchema {
    /// The choices of an `Enumeration`.
    #[serde(skip_serializing_if = "is_default")]
    pub allowable_values: Vec<String>,
    /// The kind of value. When unset, any value passes.
    #[serde(skip_serializing_if = "is_default")]
    pub attribute_type: Option<AttributeType>,
    /// The smallest `Integer`.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(with = "Option<u64>")]
    pub lower_bound: Option<i64>,
    /// The length of the longest `String`.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(with = "Option<u64>")]
    pub max_length: Option<i64>,
    /// The length of the shortest `String`.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(with = "Option<u64>")]
    pub min_length: Option<i64>,
    /// Whether the setting only reports.
    #[serde(skip_serializing_if = "is_default")]
    pub read_only: Option<bool>,
    /// Whether the value belongs to one machine, as a serial number does.
    #[serde(skip_serializing_if = "is_default")]
    pub unique: Option<bool>,
    /// The largest `Integer`.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(with = "Option<u64>")]
    pub upper_bound: Option<i64>,
}

/// The firmware images to flash.
#[derive(CustomResource, Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[kube(group = "metal3.io", version = "v1alpha1", kind = "HostFirmwareComponents", namespaced)]
#[kube(schema = "disabled", derive = "Default", derive = "PartialEq")]
#[kube(plural = "hostfirmwarecomponents", status = "HostFirmwareComponentsStatus")]
pub struct HostFirmwareComponentsSpec {
    /// One image for each component to update.
    pub updates: Vec<FirmwareUpdate>,
}

/// An image for one component.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct FirmwareUpdate {
    /// `bios`, `bmc`, or `nic:` and the ID of an adapter.
    pub component: String,
    /// Where the image is downloaded from.
    pub url: String,
}

/// The firmware that the machine runs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct HostFirmwareComponentsStatus {
    /// The versions of each component.
    #[serde(skip_serializing_if = "is_default")]
    pub components: Vec<FirmwareComponentStatus>,
    /// `ChangeDetected`: the spec has images not yet flashed. `Valid`: its components exist.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(schema_with = "schema::conditions")]
    pub conditions: Vec<Condition>,
    /// When this status was written.
    #[serde(skip_serializing_if = "is_default")]
    pub last_updated: Option<Time>,
    /// The images that were last flashed.
    #[serde(skip_serializing_if = "is_default")]
    pub updates: Vec<FirmwareUpdate>,
}

/// The versions that one component has had.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct FirmwareComponentStatus {
    /// Its name.
    pub component: String,
    /// The version that it runs.
    #[serde(skip_serializing_if = "is_default")]
    pub current_version: String,
    /// The version that Ironic first saw.
    pub initial_version: String,
    /// The version that Ironic last wrote.
    #[serde(skip_serializing_if = "is_default")]
    pub last_version_flashed: String,
    /// When Ironic last saw it change.
    #[serde(skip_serializing_if = "is_default")]
    pub updated_at: Option<Time>,
}

/// When firmware changes are applied. With `onReboot`, a provisioned host gets them too.
#[derive(CustomResource, Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[kube(group = "metal3.io", version = "v1alpha1", kind = "HostUpdatePolicy", namespaced)]
#[kube(schema = "disabled", derive = "Default", derive = "PartialEq")]
#[kube(plural = "hostupdatepolicies")]
pub struct HostUpdatePolicySpec {
    /// For HostFirmwareSettings.
    #[serde(skip_serializing_if = "is_default")]
    pub firmware_settings: Option<UpdatePolicy>,
    /// For HostFirmwareComponents.
    #[serde(skip_serializing_if = "is_default")]
    pub firmware_updates: Option<UpdatePolicy>,
}
