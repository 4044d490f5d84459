//! From the RAID volumes that a host asks for, and those last built, to the next change.

use pyrite_provisioner::ops::Raid;
use serde_json::{Value, json};

use crate::crd::{HardwareRaidVolume, RaidConfig, SoftwareRaidLevel, SoftwareRaidVolume, Volumes};
use crate::host::draft::Draft;
use crate::host::incident::BadInput;
use crate::host::inputs::image;
use crate::host::progress::Change;
use crate::validate::Blocks;

fn software(raid: Option<&RaidConfig>) -> &[SoftwareRaidVolume] {
    raid.and_then(|raid| raid.software_volumes.listed()).unwrap_or_default()
}

fn hardware(raid: Option<&RaidConfig>) -> Option<&[HardwareRaidVolume]> {
    raid?.hardware_volumes.listed()
}

#[derive(Clone, Copy)]
struct Site {
    has_controller: bool,
    software_is_unknown: bool,
}

/// The change, and what the status is to say once it is under way. Software volumes go first.
fn next_change(
    wanted: Option<&RaidConfig>,
    built: Option<&RaidConfig>,
    site: Site,
) -> Option<(Raid, RaidConfig)> {
    if site.software_is_unknown || software(wanted) != software(built) {
        let record = match wanted.filter(|_| !software(wanted).is_empty()) {
            Some(wanted) => wanted.clone(),
            None => RaidConfig {
                software_volumes: Volumes::Listed(Vec::new()),
                ..built.cloned().unwrap_or_default()
            },
        };
        return Some((
            Raid::Software(software(wanted).iter().map(software_disk).collect()),
            record,
        ));
    }
    let volumes = hardware(wanted).filter(|volumes| Some(*volumes) != hardware(built))?;
    // To baremetal-operator any list of software volumes hides the other list, so manifests that
    // have both empty have never cost anyone a controller's volumes.
    if volumes.is_empty() && wanted?.software_volumes.listed().is_some() {
        return None;
    }
    // Without a controller there is nothing to remove; volumes for one are refused as input.
    if !software(wanted).is_empty() || volumes.is_empty() && !site.has_controller {
        return None;
    }
    Some((Raid::Hardware(volumes.iter().map(hardware_disk).collect()), wanted?.clone()))
}

fn logical_disk(size: Option<u32>, mut disk: Value) -> Value {
    disk["size_gb"] = size.filter(|size| *size > 0).map_or(json!("MAX"), Value::from);
    if let Some(fields) = disk.as_object_mut() {
        fields.retain(|_, value| !value.is_null() && *value != "" && *value != json!([]));
    }
    disk
}

fn hardware_disk(volume: &HardwareRaidVolume) -> Value {
    let disk = json!({
        "raid_level": volume.level,
        "volume_name": volume.name,
        "controller": volume.controller,
        "physical_disks": volume.physical_disks,
        "number_of_physical_disks": volume.number_of_physical_disks,
        "disk_type": volume.rotational.map(|rotational| if rotational { "hdd" } else { "ssd" }),
    });
    logical_disk(volume.size_gibibytes, disk)
}

fn software_disk(volume: &SoftwareRaidVolume) -> Value {
    let disks: Vec<_> = volume.physical_disks.iter().map(image::root_device).collect();
    let disk = json!({
        "raid_level": volume.level, "controller": "software", "is_root_volume": volume.root_volume, "physical_disks": disks,
    });
    logical_disk(volume.size_gibibytes, disk)
}

pub fn change(draft: &Draft) -> Option<(Raid, RaidConfig)> {
    let (wanted, built) =
        (draft.desired.spec.raid.as_ref(), draft.status.provisioning.raid.as_ref());
    let has_controller =
        wanted.is_some() && draft.desired.bmc().is_some_and(|bmc| bmc.speaks_redfish());
    next_change(
        wanted,
        built,
        Site {
            has_controller,
            software_is_unknown: draft.progress.change == Some(Change::SoftwareRaid),
        },
    )
}

pub fn check(draft: &Draft) -> Result<(), BadInput> {
    draft.desired.fault_blocking(Blocks::Preparation)?;
    let wanted = draft.desired.spec.raid.as_ref();
    if software(wanted).first().is_some_and(|first| first.level != SoftwareRaidLevel::Raid1) {
        return Err(BadInput::new("spec.raid.softwareRAIDVolumes[0].level must be 1"));
    }
    let volumes = hardware(wanted).unwrap_or_default();
    let repeats = |(index, volume): &(usize, &HardwareRaidVolume)| {
        !volume.name.is_empty()
            && volumes.iter().take(*index).any(|earlier| earlier.name == volume.name)
    };
    match volumes.iter().enumerate().find(repeats) {
        Some((index, _)) => Err(BadInput::new(format!(
            "spec.raid.hardwareRAIDVolumes[{index}].name is already in use"
        ))),
        None => Ok(()),
    }
}

/// What ran on the server may have changed the software volumes, so they are built anew.
pub fn distrust_software(draft: &mut Draft) {
    let is_wanted = !software(draft.desired.spec.raid.as_ref()).is_empty();
    if let Some(built) = draft.status.provisioning.raid.as_mut().filter(|_| is_wanted) {
        built.software_volumes = Volumes::Null;
    }
}

/// After a change that may be half done, so that it is made again.
pub fn distrust(draft: &mut Draft) {
    let wanted = draft.desired.spec.raid.as_ref();
    if hardware(wanted).is_some() || !software(wanted).is_empty() {
        draft.status.provisioning.raid = None;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn change(wanted: Value, built: Value) -> Option<Raid> {
        let [wanted, built] =
            [wanted, built].map(|it| serde_json::from_value::<Option<RaidConfig>>(it).unwrap());
        next_change(
            wanted.as_ref(),
            built.as_ref(),
            Site { has_controller: true, software_is_unknown: false },
        )
        .map(|(change, _)| change)
    }

    #[test]
    fn null_keeps_hardware_volumes_and_removes_software_ones() {
        let hard = json!({"hardwareRAIDVolumes": [{"level": "1", "rotational": false, "sizeGibibytes": 0}]});
        let soft = json!({"softwareRAIDVolumes": [{"level": "1"}], "hardwareRAIDVolumes": null});
        let disk = json!({"raid_level": "1", "size_gb": "MAX", "disk_type": "ssd"});
        assert_eq!(change(hard.clone(), Value::Null), Some(Raid::Hardware(vec![disk])));
        assert_eq!(change(hard.clone(), hard.clone()), None);
        assert_eq!(change(Value::Null, hard.clone()), None);
        assert_eq!(
            change(json!({"hardwareRAIDVolumes": []}), hard.clone()),
            Some(Raid::Hardware(Vec::new()))
        );
        let both_empty = json!({"hardwareRAIDVolumes": [], "softwareRAIDVolumes": []});
        assert_eq!(change(both_empty, hard.clone()), None);
        assert_eq!(change(Value::Null, soft.clone()), Some(Raid::Software(Vec::new())));
        assert_eq!(
            change(hard, soft),
            Some(Raid::Software(Vec::new())),
            "hardware volumes come afterwards"
        );
    }
}
