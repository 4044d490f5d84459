//! Choosing disks, and combining them into RAID volumes.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{HardwareRaidLevel, SoftwareRaidLevel, is_default};

/// Picks a disk. It must meet every hint that is given.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct RootDeviceHints {
    /// Its exact path, directly in `/dev/` or in `/dev/disk/by-path/`.
    #[serde(skip_serializing_if = "is_default")]
    pub device_name: String,
    /// Its exact SCSI address, such as `0:2:0:0`.
    #[serde(skip_serializing_if = "is_default")]
    pub hctl: String,
    /// The least size that will do.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(extend("x-verbatim" = {"minimum": 0}))]
    pub min_size_gigabytes: u32,
    /// A part of its model name.
    #[serde(skip_serializing_if = "is_default")]
    pub model: String,
    /// `true` for a spinning disk, `false` for flash.
    #[serde(skip_serializing_if = "is_default")]
    pub rotational: Option<bool>,
    /// Its exact serial number.
    #[serde(skip_serializing_if = "is_default")]
    pub serial_number: String,
    /// A part of its maker's name.
    #[serde(skip_serializing_if = "is_default")]
    pub vendor: String,
    /// Its exact World Wide Name.
    #[serde(skip_serializing_if = "is_default")]
    pub wwn: String,
    /// The exact suffix that its maker adds to the World Wide Name.
    #[serde(skip_serializing_if = "is_default")]
    pub wwn_vendor_extension: String,
    /// Its exact World Wide Name, suffix included.
    #[serde(skip_serializing_if = "is_default")]
    pub wwn_with_extension: String,
}

/// RAID volumes, built either by a controller or in software.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct RaidConfig {
    /// Volumes on a controller. Null keeps the present ones, and `[]` removes them.
    #[serde(rename = "hardwareRAIDVolumes", skip_serializing_if = "is_default")]
    #[schemars(with = "Vec<HardwareRaidVolume>", extend("x-verbatim" = {"nullable": true}))]
    pub hardware_volumes: Volumes<HardwareRaidVolume>,
    /// Volumes in software, the first of them a mirror.
    #[serde(rename = "softwareRAIDVolumes", skip_serializing_if = "is_default")]
    #[schemars(with = "Vec<SoftwareRaidVolume>", extend("x-verbatim" = {"nullable": true, "maxItems": 2}))]
    pub software_volumes: Volumes<SoftwareRaidVolume>,
}

/// A list that may also be null or missing, and is written back as it was read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Volumes<T> {
    Null,
    Listed(Vec<T>),
    #[default]
    #[serde(skip_deserializing)]
    Absent,
}

impl<T> Volumes<T> {
    /// What is asked for. Compare this, because the Go operator rewrites a missing list as null.
    pub fn listed(&self) -> Option<&[T]> {
        match self {
            Self::Listed(volumes) => Some(volumes),
            Self::Null | Self::Absent => None,
        }
    }
}

/// A volume that a RAID controller builds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct HardwareRaidVolume {
    /// How data is spread over the disks.
    pub level: HardwareRaidLevel,
    /// Which controller builds it.
    #[serde(skip_serializing_if = "is_default")]
    pub controller: String,
    /// A label, unique within the host.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(length(max = 64))]
    pub name: String,
    /// How many disks to use; the fewest that the level allows when unset.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(extend("x-verbatim" = {"minimum": 1}))]
    pub number_of_physical_disks: Option<u32>,
    /// Which disks to use, as the controller names them.
    #[serde(skip_serializing_if = "is_default")]
    pub physical_disks: Vec<String>,
    /// Use only spinning disks (`true`) or only flash (`false`).
    #[serde(skip_serializing_if = "is_default")]
    pub rotational: Option<bool>,
    /// Its size; as large as possible when unset or zero.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(extend("x-verbatim" = {"minimum": 0}))]
    pub size_gibibytes: Option<u32>,
}

/// A volume that the agent builds in software.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct SoftwareRaidVolume {
    /// How data is spread over the disks.
    pub level: SoftwareRaidLevel,
    /// Which disks to use; all of them when unset.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(length(min = 2))]
    pub physical_disks: Vec<RootDeviceHints>,
    /// The image goes on this volume.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(extend("x-verbatim" = {"default": false}))]
    pub root_volume: bool,
    /// Its size; as large as possible when unset or zero.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(extend("x-verbatim" = {"minimum": 0}))]
    pub size_gibibytes: Option<u32>,
}
