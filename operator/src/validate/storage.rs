//! The rules for a host's RAID volumes and root disk.

use pyrite_provisioner::Bmc;

use super::{Fault, those_that_hold};
use crate::crd::{BareMetalHostSpec, RaidConfig, SoftwareRaidLevel};

const HARDWARE: &str = "spec.raid.hardwareRAIDVolumes";
const SOFTWARE: &str = "spec.raid.softwareRAIDVolumes";

pub fn faults(spec: &BareMetalHostSpec, bmc: Option<&Bmc>) -> Vec<Fault> {
    let device = spec.root_device_hints.as_ref().map_or("", |hints| &hints.device_name);
    let leaf = device.strip_prefix("/dev/disk/by-path/").or_else(|| device.strip_prefix("/dev/"));
    let mut faults = those_that_hold([(
        !device.is_empty() && leaf.is_none_or(|leaf| leaf.contains('/')),
        "spec.rootDeviceHints.deviceName",
        "must be directly in /dev/ or /dev/disk/by-path/",
    )]);
    faults.extend(spec.raid.iter().flat_map(|raid| raid_faults(raid, spec, bmc)));
    faults
}

fn raid_faults(raid: &RaidConfig, spec: &BareMetalHostSpec, bmc: Option<&Bmc>) -> Vec<Fault> {
    let hardware = raid.hardware_volumes.listed().unwrap_or_default();
    let software = raid.software_volumes.listed().unwrap_or_default();
    let roots: Vec<_> = software.iter().filter(|volume| volume.root_volume).collect();
    let ipmi = bmc.is_some_and(|bmc| !bmc.speaks_redfish());
    let has_hints = spec.root_device_hints.is_some();
    let unmirrored = roots.iter().any(|root| root.level != SoftwareRaidLevel::Raid1);
    let mut faults = those_that_hold([
        (!hardware.is_empty() && ipmi, HARDWARE, "needs a Redfish BMC"),
        (!hardware.is_empty() && !software.is_empty(), HARDWARE, "excludes softwareRAIDVolumes"),
        (roots.len() > 1, SOFTWARE, "can have only one rootVolume"),
        (
            !roots.is_empty() && has_hints,
            SOFTWARE,
            "has a rootVolume, which excludes rootDeviceHints",
        ),
        (unmirrored, SOFTWARE, "has a rootVolume that is not of level 1"),
    ]);
    for (index, volume) in hardware.iter().enumerate() {
        let (field, listed) =
            (format!("{HARDWARE}[{index}].physicalDisks"), volume.physical_disks.len());
        let miscounted = volume.number_of_physical_disks.is_some_and(|it| it as usize != listed);
        faults.extend(those_that_hold([
            (listed > 0 && volume.controller.is_empty(), &field, "needs a controller"),
            (listed > 0 && miscounted, &field, "disagrees with numberOfPhysicalDisks"),
        ]));
    }
    faults
}
