//! The simulated hardware behind nodes.

use std::collections::BTreeMap;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{BootDevice, Controls, Document, Health, Light};

spelled! {
    /// Whether a server runs.
    Power {
        On = "on",
        Off = "off",
    }
}

spelled! {
    /// What a server runs.
    BootSource {
        Disk = "disk",
        Agent = "agent",
        Iso = "iso",
    }
}

/// A server. It outlives its node.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Server {
    pub id: String,
    /// The name of its present or last node.
    pub node: Option<String>,
    pub bmc: Bmc,
    pub power: Power,
    pub booted_from: Option<BootSource>,
    /// The URL of the image on its disk.
    pub image: Option<String>,
    /// The name of the disk that the agent wrote that image to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub root_disk: Option<String>,
    pub config_drive: Option<Value>,
    /// The URL of the live image that it boots in place of its disk.
    pub iso: Option<String>,
    pub counters: Counters,
    #[serde(flatten)]
    pub controls: Controls,
    pub vendor: String,
    pub serial: String,
    pub cpu_arch: String,
    pub cpus: u32,
    pub memory_mb: u32,
    pub disks: Vec<Disk>,
    pub nics: Vec<Nic>,
    /// A BMC may report a setting as null.
    pub bios: BTreeMap<String, Option<String>>,
    /// The version of each component.
    pub firmware: BTreeMap<String, String>,
    /// Its logical disks, in the form of Ironic's `target_raid_config`.
    pub raid: Vec<Value>,
}

/// A BMC, as the admin API shows it: without its password.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Bmc {
    /// Host, port and system ID.
    pub address: Option<String>,
    pub username: Option<String>,
    pub reachable: bool,
    pub soft_power: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Counters {
    /// Erase steps started.
    pub wipes: u64,
    /// Image writes and ramdisk boots started.
    pub deploys: u64,
    pub power_ons: u64,
    pub power_offs: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Disk {
    pub name: String,
    pub size_gb: u32,
    #[serde(default)]
    pub rotational: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub serial: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wwn: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Nic {
    /// Six bytes; eight for Fibre Channel, and twenty for InfiniBand.
    pub mac: String,
    /// `eth0` onward unless given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ipv4: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ipv6: Option<String>,
}

/// Declares a server, or changes one. What is left out is generated, or stays as it is.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ServerSpec {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// One of the lab's `models`, or a bundled one, which the other keys then change.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// What the agent reports, as it sends it or as `GET /v1/nodes/NODE/inventory` shows it. A lab
    /// file may give the path of a file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inventory: Option<Document>,
    pub bmc: BmcSpec,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub power: Option<Power>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vendor: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub serial: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cpu_arch: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cpus: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memory_mb: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub disks: Option<Vec<Disk>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nics: Option<Vec<Nic>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bios: Option<BTreeMap<String, Option<String>>>,
    /// The BIOS settings with their choices and bounds, as `GET /v1/nodes/NODE/bios?detail=true`
    /// shows them. A lab file may give the path of a file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bios_registry: Option<Document>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub firmware: Option<BTreeMap<String, String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub raid: Option<Vec<Value>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub boot_device: Option<BootDevice>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub secure_boot: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub indicator: Option<Light>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub health: Option<Health>,
}

#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct BmcSpec {
    /// As in a BareMetalHost: `redfish://host/redfish/v1/Systems/1`, `ipmi://host:623`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub address: Option<String>,
    /// Any is accepted unless one is given, and likewise the password.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub username: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub password: Option<String>,
    /// `false` breaks the BMC.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reachable: Option<bool>,
    /// `false` makes Ironic refuse soft power requests.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub soft_power: Option<bool>,
}

impl fmt::Debug for BmcSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BmcSpec").field("address", &self.address).finish_non_exhaustive()
    }
}
