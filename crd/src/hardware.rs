//! The results of inspection.

use std::sync::Arc;

use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::schema::CONTAINS_MAC;
use super::{DiskType, is_default};

/// Inspection results, kept in a spec so that they survive a move between clusters.
#[derive(CustomResource, Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[kube(group = "metal3.io", version = "v1alpha1", kind = "HardwareData", namespaced)]
#[kube(plural = "hardwaredata", shortname = "hd")]
#[kube(schema = "disabled", derive = "Default", derive = "PartialEq")]
#[kube(printcolumn(name = "Age", type_ = "date", json_path = ".metadata.creationTimestamp"))]
pub struct HardwareDataSpec {
    /// What inspection found.
    #[serde(skip_serializing_if = "is_default")]
    pub hardware: Option<Arc<HardwareDetails>>,
}

/// The parts of one machine.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct HardwareDetails {
    /// Its processors.
    #[serde(skip_serializing_if = "is_default")]
    pub cpu: Cpu,
    /// Its firmware.
    #[serde(skip_serializing_if = "is_default")]
    pub firmware: Firmware,
    /// The name that the agent had on the network.
    #[serde(skip_serializing_if = "is_default")]
    pub hostname: String,
    /// Its network interfaces, with one entry for each address family in use.
    #[serde(skip_serializing_if = "is_default")]
    pub nics: Vec<Nic>,
    /// Its memory.
    #[serde(skip_serializing_if = "is_default")]
    pub ram_mebibytes: u32,
    /// Its disks.
    #[serde(skip_serializing_if = "is_default")]
    pub storage: Vec<Disk>,
    /// Who made it.
    #[serde(skip_serializing_if = "is_default")]
    pub system_vendor: SystemVendor,
}

/// JSON has no NaN. With this, two `Arc`s of one copy are equal without a look inside.
impl Eq for HardwareDetails {}

/// A machine's processors, taken together.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Cpu {
    /// The family, such as `aarch64`.
    #[serde(skip_serializing_if = "is_default")]
    pub arch: String,
    /// The clock rate.
    #[serde(skip_serializing_if = "is_default")]
    pub clock_megahertz: f64,
    /// How many logical processors there are.
    #[serde(skip_serializing_if = "is_default")]
    pub count: u32,
    /// The features that the kernel lists.
    #[serde(skip_serializing_if = "is_default")]
    pub flags: Vec<String>,
    /// The maker's name for them.
    #[serde(skip_serializing_if = "is_default")]
    pub model: String,
}

/// A machine's firmware.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Firmware {
    /// The system firmware.
    #[serde(skip_serializing_if = "is_default")]
    pub bios: Bios,
}

/// One release of the system firmware.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Bios {
    /// When it was released.
    #[serde(skip_serializing_if = "is_default")]
    pub date: String,
    /// Who wrote it.
    #[serde(skip_serializing_if = "is_default")]
    pub vendor: String,
    /// Its version.
    #[serde(skip_serializing_if = "is_default")]
    pub version: String,
}

/// A network interface.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Nic {
    /// Its IPv4 or IPv6 address during inspection.
    #[serde(skip_serializing_if = "is_default")]
    pub ip: String,
    /// What its switch announced.
    #[serde(skip_serializing_if = "is_default")]
    pub lldp: Option<Lldp>,
    /// Its MAC.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(regex(pattern = CONTAINS_MAC))]
    pub mac: String,
    /// Its PCI vendor and product IDs.
    #[serde(skip_serializing_if = "is_default")]
    pub model: String,
    /// The kernel's name for it.
    #[serde(skip_serializing_if = "is_default")]
    pub name: String,
    /// Its place on the PCI bus.
    #[serde(skip_serializing_if = "is_default")]
    pub pci_address: String,
    /// Whether it boots from the network.
    #[serde(skip_serializing_if = "is_default")]
    pub pxe: bool,
    /// Its link speed.
    #[serde(skip_serializing_if = "is_default")]
    pub speed_gbps: u32,
    /// The VLAN of untagged frames.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(range(min = 0, max = 4094))]
    pub vlan_id: i32,
    /// The VLANs that reach it.
    #[serde(skip_serializing_if = "is_default")]
    pub vlans: Vec<Vlan>,
}

/// A switch's announcement of itself.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Lldp {
    /// The socket that the cable is in.
    #[serde(rename = "portID", skip_serializing_if = "is_default")]
    pub port_id: String,
    /// The switch's chassis ID.
    #[serde(rename = "switchID", skip_serializing_if = "is_default")]
    pub switch_id: String,
    /// The switch's name.
    #[serde(skip_serializing_if = "is_default")]
    pub switch_system_name: String,
}

/// A VLAN that a switch announced.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Vlan {
    /// Its tag.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(range(min = 0, max = 4094))]
    pub id: i32,
    /// Its name on the switch.
    #[serde(skip_serializing_if = "is_default")]
    pub name: String,
}

/// A disk, or a volume that looks like one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Disk {
    /// Every path that leads to it.
    #[serde(skip_serializing_if = "is_default")]
    pub alternate_names: Vec<String>,
    /// Its SCSI address.
    #[serde(skip_serializing_if = "is_default")]
    pub hctl: String,
    /// Its model name.
    #[serde(skip_serializing_if = "is_default")]
    pub model: String,
    /// Its path; the one in `/dev/disk/by-path/` if there is one.
    #[serde(skip_serializing_if = "is_default")]
    pub name: String,
    /// Whether it spins. `type` says more.
    #[serde(skip_serializing_if = "is_default")]
    pub rotational: bool,
    /// Its serial number.
    #[serde(skip_serializing_if = "is_default")]
    pub serial_number: String,
    /// Its capacity.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(extend("x-verbatim" = {"format": "int64"}))]
    pub size_bytes: u64,
    /// Its technology.
    #[serde(rename = "type", skip_serializing_if = "is_default")]
    pub disk_type: Option<DiskType>,
    /// Its maker.
    #[serde(skip_serializing_if = "is_default")]
    pub vendor: String,
    /// Its World Wide Name.
    #[serde(skip_serializing_if = "is_default")]
    pub wwn: String,
    /// The suffix that its maker adds to the World Wide Name.
    #[serde(skip_serializing_if = "is_default")]
    pub wwn_vendor_extension: String,
    /// Its World Wide Name, suffix included.
    #[serde(skip_serializing_if = "is_default")]
    pub wwn_with_extension: String,
}

/// A machine's nameplate.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct SystemVendor {
    /// Its maker.
    #[serde(skip_serializing_if = "is_default")]
    pub manufacturer: String,
    /// Its model.
    #[serde(skip_serializing_if = "is_default")]
    pub product_name: String,
    /// Its serial number.
    #[serde(skip_serializing_if = "is_default")]
    pub serial_number: String,
}
