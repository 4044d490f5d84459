//! A BareMetalHost, and what its owner asks of it.

use k8s_openapi::api::core::v1::{ObjectReference, Taint};
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::schema::{CONTAINS_MAC, IS_MAC};
use super::{
    BareMetalHostStatus, BootMode, ChecksumType, CleaningMode, ImageFormat, InspectionMode,
    RaidConfig, RootDeviceHints, is_default, none_if_empty,
};

/// How to reach a machine, and what should run on it.
#[derive(CustomResource, Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[kube(group = "metal3.io", version = "v1alpha1", kind = "BareMetalHost", namespaced)]
#[kube(shortname = "bmh", shortname = "bmhost", status = "BareMetalHostStatus")]
#[kube(schema = "disabled", derive = "Default", derive = "PartialEq")]
#[kube(
    printcolumn(
        name = "Status",
        type_ = "string",
        json_path = ".status.operationalStatus",
        priority = 1
    ),
    printcolumn(name = "State", type_ = "string", json_path = ".status.provisioning.state"),
    printcolumn(name = "Consumer", type_ = "string", json_path = ".spec.consumerRef.name"),
    printcolumn(name = "BMC", type_ = "string", json_path = ".spec.bmc.address", priority = 1),
    printcolumn(name = "Online", type_ = "string", json_path = ".spec.online"),
    printcolumn(name = "Error", type_ = "string", json_path = ".status.errorType"),
    printcolumn(name = "Age", type_ = "date", json_path = ".metadata.creationTimestamp")
)]
#[expect(clippy::duplicated_attributes, reason = "several columns have the same type")]
pub struct BareMetalHostSpec {
    /// The CPU family, such as `x86_64`. Inspection fills it in when it is empty.
    #[serde(skip_serializing_if = "is_default")]
    pub architecture: String,
    /// Whether partition tables are erased before the first deployment and after each one.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(extend("x-verbatim" = {"default": "metadata"}))]
    pub automated_cleaning_mode: Option<CleaningMode>,
    /// The management controller. A host without one stays `unmanaged`.
    #[serde(skip_serializing_if = "is_default", deserialize_with = "none_if_empty")]
    pub bmc: Option<BmcDetails>,
    /// The MAC of the NIC that boots from the network.
    #[serde(rename = "bootMACAddress", skip_serializing_if = "is_default")]
    #[schemars(regex(pattern = CONTAINS_MAC))]
    pub boot_mac_address: String,
    /// How the firmware boots; `UEFI` when unset.
    #[serde(skip_serializing_if = "is_default")]
    pub boot_mode: Option<BootMode>,
    /// Who has claimed the host. HostClaims and Machines set it, and take no host that has one.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(extend("x-verbatim" = {"x-kubernetes-map-type": "atomic"}))]
    pub consumer_ref: Option<ObjectReference>,
    /// Provisions with a step of the agent's own, with or without an image.
    #[serde(skip_serializing_if = "is_default")]
    pub custom_deploy: Option<CustomDeploy>,
    /// Free text for people.
    #[serde(skip_serializing_if = "is_default")]
    pub description: String,
    /// Never power the machine off; reboot it where that would be needed.
    #[serde(skip_serializing_if = "is_default")]
    pub disable_power_off: bool,
    /// Something else installed the machine: manage its power and leave its disks alone.
    #[serde(skip_serializing_if = "is_default")]
    pub externally_provisioned: bool,
    /// Obsolete, and without effect. HostFirmwareSettings replaces it.
    #[serde(skip_serializing_if = "is_default")]
    pub firmware: Option<FirmwareConfig>,
    /// Obsolete: a named set of root device hints.
    #[serde(skip_serializing_if = "is_default")]
    pub hardware_profile: String,
    /// What to install. Setting it provisions; removing it or changing its URL deprovisions.
    #[serde(skip_serializing_if = "is_default")]
    pub image: Option<Image>,
    /// How hardware is discovered: by booting the agent (as when unset), by asking the BMC
    /// (`fast`), or not at all.
    #[serde(skip_serializing_if = "is_default")]
    pub inspection_mode: Option<InspectionMode>,
    /// A Secret with keys to add to the config drive's metadata.
    #[serde(skip_serializing_if = "is_default")]
    pub meta_data: Option<SecretReference>,
    /// A Secret with the config drive's network settings.
    #[serde(skip_serializing_if = "is_default")]
    pub network_data: Option<SecretReference>,
    /// How NICs are cabled to switches. It has no effect on provisioning.
    #[serde(skip_serializing_if = "is_default")]
    pub network_interfaces: Vec<NetworkInterface>,
    /// Whether the machine should be powered on. Provisioning waits for `true`.
    pub online: bool,
    /// A Secret with network settings for the agent, and for the config drive if it has none.
    #[serde(skip_serializing_if = "is_default")]
    pub preprovisioning_network_data_name: String,
    /// The RAID volumes to build while the host is `preparing`.
    #[serde(skip_serializing_if = "is_default")]
    pub raid: Option<RaidConfig>,
    /// Which disk receives the image.
    #[serde(skip_serializing_if = "is_default")]
    pub root_device_hints: Option<RootDeviceHints>,
    /// Taints for the Kubernetes node that the machine may become. The operator ignores them.
    #[serde(skip_serializing_if = "is_default")]
    pub taints: Vec<Taint>,
    /// A Secret with the config drive's first-boot script or cloud-config.
    #[serde(skip_serializing_if = "is_default")]
    pub user_data: Option<SecretReference>,
}

/// The way to a machine's management controller.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct BmcDetails {
    /// A URL whose scheme picks the driver, such as `redfish://10.0.0.5/redfish/v1/Systems/1`.
    pub address: String,
    /// A Secret in the host's namespace with the keys `username` and `password`.
    pub credentials_name: String,
    /// Accept any TLS certificate from the controller.
    #[serde(skip_serializing_if = "is_default")]
    pub disable_certificate_verification: bool,
}

/// An operating system to write to disk, or an ISO to boot.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Image {
    /// Where the image is downloaded from.
    pub url: String,
    /// The image's digest, or the URL of a file that holds it.
    #[serde(skip_serializing_if = "is_default")]
    pub checksum: String,
    /// The digest's algorithm. When unset or `auto`, Ironic works it out.
    #[serde(skip_serializing_if = "is_default")]
    pub checksum_type: Option<ChecksumType>,
    /// The file's layout. A `live-iso` is booted and never written to disk.
    #[serde(skip_serializing_if = "is_default")]
    pub format: Option<ImageFormat>,
    /// A pull Secret for an `oci://` URL.
    #[serde(skip_serializing_if = "is_default")]
    pub oci_auth_secret_name: String,
}

/// A deployment that a customised agent performs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct CustomDeploy {
    /// The name of the agent's deploy step.
    pub method: String,
}

/// Names a Secret.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-map-type" = "atomic"))]
pub struct SecretReference {
    /// The Secret's name.
    #[serde(skip_serializing_if = "is_default")]
    pub name: String,
    /// Empty, or the host's own namespace.
    #[serde(skip_serializing_if = "is_default")]
    pub namespace: String,
}

/// Names an object.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct NamespacedName {
    /// Its name.
    pub name: String,
    /// Its namespace.
    pub namespace: String,
}

/// Three BIOS switches. Each is left as it is when unset.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct FirmwareConfig {
    /// Several threads on each core.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(extend("x-verbatim" = {"enum": [true, false]}))]
    pub simultaneous_multithreading_enabled: Option<bool>,
    /// Virtual functions on PCI devices.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(extend("x-verbatim" = {"enum": [true, false]}))]
    pub sriov_enabled: Option<bool>,
    /// The CPU's support for hypervisors.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(extend("x-verbatim" = {"enum": [true, false]}))]
    pub virtualization_enabled: Option<bool>,
}

/// One NIC, given by either its name or its MAC.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct NetworkInterface {
    /// The name that inspection reported.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(regex(pattern = "^[a-zA-Z0-9._-]+$"))]
    pub name: String,
    /// The NIC's MAC.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(regex(pattern = IS_MAC))]
    pub mac_address: String,
    /// The settings wanted on the switch's side.
    #[serde(skip_serializing_if = "is_default", deserialize_with = "none_if_empty")]
    pub host_network_attachment: Option<AttachmentReference>,
    /// Where the cable ends, for switches that do not announce it.
    #[serde(skip_serializing_if = "is_default")]
    pub switch_port: Option<SwitchPort>,
}

/// Names a HostNetworkAttachment.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct AttachmentReference {
    /// The attachment's name.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(length(max = 253))]
    pub name: String,
    /// The host's own namespace when empty.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(length(max = 63))]
    pub namespace: String,
}

/// A socket on a switch.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct SwitchPort {
    /// The MAC of the switch's chassis.
    #[serde(rename = "switchID")]
    #[schemars(regex(pattern = IS_MAC))]
    pub switch_id: String,
    /// The switch's name for the socket.
    #[serde(rename = "portID")]
    pub port_id: String,
}
