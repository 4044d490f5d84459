//! Switches, and the settings of their ports.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::schema::{self, IS_MAC};
use super::{EmptyStatus, SecretReference, SwitchDriver, SwitchPortMode, is_default};

/// How Ironic logs in to a switch.
#[derive(CustomResource, Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[kube(group = "metal3.io", version = "v1alpha1", kind = "BareMetalSwitch", namespaced)]
#[kube(schema = "disabled", derive = "Default", derive = "PartialEq")]
#[kube(plural = "baremetalswitches", shortname = "bms", status = "BareMetalSwitchStatus")]
#[kube(
    printcolumn(name = "Driver", type_ = "string", json_path = ".spec.driver"),
    printcolumn(name = "Device Type", type_ = "string", json_path = ".spec.deviceType"),
    printcolumn(name = "Address", type_ = "string", json_path = ".spec.address"),
    printcolumn(
        name = "Valid",
        type_ = "string",
        json_path = r#".status.conditions[?(@.type=="Valid")].status"#
    )
)]
#[expect(clippy::duplicated_attributes, reason = "several columns have the same type")]
pub struct BareMetalSwitchSpec {
    /// Its management address or host name.
    pub address: String,
    /// A Secret with `username`, either `password` or `ssh-privatekey`, and perhaps
    /// `admin-password`.
    #[serde(skip_serializing_if = "is_default")]
    pub credentials: Option<SecretReference>,
    /// The driver's name for the model, such as `netmiko_cisco_ios`.
    pub device_type: String,
    /// Accept any TLS certificate from the switch.
    #[serde(skip_serializing_if = "is_default")]
    pub disable_certificate_verification: bool,
    /// What Ironic drives it with.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(extend("x-verbatim" = {"default": "generic-switch"}))]
    pub driver: Option<SwitchDriver>,
    /// The MAC of its chassis, by which ports refer to it.
    #[schemars(regex(pattern = IS_MAC))]
    pub mac_address: String,
    /// The TCP port to log in at; the driver's usual one when unset.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(range(min = 1, max = 65535))]
    pub port: Option<i32>,
}

/// Whether the switch was handed to Ironic.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct BareMetalSwitchStatus {
    /// `Valid`: the switch is in the configuration file.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(schema_with = "schema::conditions")]
    pub conditions: Vec<Condition>,
}

/// The VLANs and frame size of a switch port.
#[derive(CustomResource, Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[kube(group = "metal3.io", version = "v1alpha1", kind = "HostNetworkAttachment", namespaced)]
#[kube(schema = "disabled", derive = "Default", derive = "PartialEq")]
#[kube(status = "EmptyStatus")]
#[kube(
    printcolumn(name = "Mode", type_ = "string", json_path = ".spec.mode"),
    printcolumn(name = "Native VLAN", type_ = "integer", json_path = ".spec.nativeVLAN"),
    printcolumn(name = "Age", type_ = "date", json_path = ".metadata.creationTimestamp")
)]
pub struct HostNetworkAttachmentSpec {
    /// The tagged VLANs, each a number or a range such as `100-199`. Not for `access` ports.
    #[serde(rename = "allowedVLANs", skip_serializing_if = "is_default")]
    #[schemars(inner(regex(pattern = r"^\d+(-\d+)?$")))]
    pub allowed_vlans: Vec<String>,
    /// Whether the port carries one VLAN, or tagged ones as well.
    #[schemars(extend("x-verbatim" = {"default": "access"}))]
    pub mode: SwitchPortMode,
    /// The largest packet, in bytes.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(extend("x-verbatim" = {"minimum": 68, "maximum": 9216}))]
    pub mtu: Option<u32>,
    /// The VLAN of untagged frames.
    #[serde(rename = "nativeVLAN")]
    #[schemars(extend("x-verbatim" = {"minimum": 1, "maximum": 4094}))]
    pub native_vlan: u32,
}
