//! P15: a host at rest with no error describes its hardware, and no status contradicts itself.

mod summary;

use std::collections::BTreeSet;

use pyrite_api_spec::Gather;
use pyrite_api_spec::admin::Server;
use pyrite_operator::seam::{Key, Kind};
use serde_json::{Value, json};

pub use self::summary::host_stored;
use super::Excuse;
use super::Promise::P15;
use super::as_asked::runs;
use super::records::{Part, Records, World};
use super::terms::{condition, deployment, state};
use crate::cluster::items;
use crate::subset::difference;

pub fn check_host(records: &Records, world: World, host: &Value, server: &Server) {
    let (key, status) = (Key::of(host), &host["status"]);
    let Some(record) = records.hosts.get(&key) else { return };
    let fail = |part, what: String| {
        records.verdict.fail_unless(records.unseen(&key, part), P15, &key, what)
    };
    records.verdict.test(P15);

    if record.inspected {
        let data = world.resource(Kind::HARDWARE_DATA, &key).map(|it| &it["spec"]["hardware"]);
        for (place, details) in
            [("status.hardware", Some(&status["hardware"])), ("its HardwareData", data)]
        {
            if let Some((path, seen)) =
                details.and_then(|it| difference(&inventory(host, server), it))
            {
                fail(Part::Inventory, format!("{place}{path} is {seen}"));
            }
            if let Some(disks) =
                details.map(|it| &it["storage"]).filter(|it| !has_disks(it, server))
            {
                fail(Part::Inventory, format!("{place}.storage is {disks}"));
            }
        }
    }
    let is_running = state(host).ends_with("provisioned");
    match deployment(&status["provisioning"]) {
        [image, None]
            if state(host) == "provisioned"
                && record.deployed_by_operator
                && !runs(records, server, image) =>
        {
            fail(Part::Disk, format!("its status names the image {image:?}, which is not there"));
        }
        [None, None] => {}
        _ if is_running => {}
        _ => fail(Part::Disk, "it is available, and its status names an image".into()),
    }
    if let Some(shown) =
        raid_levels(&status["provisioning"]["raid"]).filter(|it| *it != built_levels(server))
    {
        fail(
            Part::Raid,
            format!(
                "its status has the RAID levels {}, and its server {}",
                json!(shown),
                json!(built_levels(server))
            ),
        );
    }
    // The rest is only as fresh as an operator chooses to keep it.
    if !records.verdict.is_foreign() {
        check_firmware(records, world, &key, server);
        check_conditions(records, host);
    }
}

fn check_firmware(records: &Records, world: World, key: &Key, server: &Server) {
    let mirror = |kind| world.resource(kind, key).map_or(&Value::Null, |it| &it["status"]);
    let settings = mirror(Kind::FIRMWARE_SETTINGS)["settings"].as_object().into_iter().flatten();
    for (name, value) in settings.filter(|(name, value)| {
        server.bios.get(*name).is_none_or(|it| *value != it.as_deref().unwrap_or_default())
    }) {
        // Ironic sets this one for a deployment, and does not read it back.
        let excuse =
            records.unseen(key, Part::Bios).or(Excuse::ChangedUnseen.when(name == "BootMode"));
        records.verdict.fail_unless(
            excuse,
            P15,
            key,
            format_args!("its HostFirmwareSettings give {name} as {value}"),
        );
    }
    for component in items(&mirror(Kind::FIRMWARE_COMPONENTS)["components"]) {
        let (name, version) = (&component["component"], &component["currentVersion"]);
        if name.as_str().and_then(|it| server.firmware.get(it)).is_none_or(|it| version != it) {
            let what = format_args!("its HostFirmwareComponents give {name} as {version}");
            records.verdict.fail_unless(records.unseen(key, Part::Firmware), P15, key, what);
        }
    }
    // What is on this record is never flashed again. Of two images for one component, one stays.
    let flashed = items(&mirror(Kind::FIRMWARE_COMPONENTS)["updates"]);
    for name in flashed.iter().map(|update| &update["component"]) {
        if !flashed.iter().any(|it| it["component"] == *name && is_installed(it, server)) {
            let what = format_args!("its HostFirmwareComponents give {name} as updated");
            records.verdict.fail_unless(records.unseen(key, Part::Firmware), P15, key, what);
        }
    }
}

/// The simulator takes a firmware's version from its URL.
pub fn is_installed(update: &Value, server: &Server) -> bool {
    let version = update["component"].as_str().and_then(|it| server.firmware.get(it));
    version.zip(update["url"].as_str()).is_some_and(|(version, url)| url.contains(version))
}

fn check_conditions(records: &Records, host: &Value) {
    let (key, is_running) = (Key::of(host), state(host).ends_with("provisioned"));
    for (name, holds) in [
        ("Ready", is_running),
        ("Provisioned", is_running),
        ("AvailableForProvisioning", !is_running),
        ("Progressing", false),
        ("Manageable", true),
    ] {
        if (condition(host, name)["status"] == "True") != holds {
            records.verdict.fail(
                P15,
                &key,
                format_args!("it is `{}`, and {name} is not {holds}", state(host)),
            );
        }
    }
}

fn has_disks(storage: &Value, server: &Server) -> bool {
    let gibibytes = |disk: &Value| json!(disk["sizeBytes"].as_u64().unwrap_or(0) >> 30);
    let sizes: Value = server.disks.iter().map(|it| it.size_gb).collect();
    difference(&sizes, &items(storage).iter().map(gibibytes).collect()).is_none()
}

/// What any inspection finds. One through the BMC finds no names.
fn inventory(host: &Value, server: &Server) -> Value {
    let macs: BTreeSet<_> = server.nics.iter().map(|nic| &nic.mac).gather();
    let mut details = json!({
        "cpu": {"arch": server.cpu_arch, "count": server.cpus},
        "ramMebibytes": server.memory_mb,
        "systemVendor": {"serialNumber": server.serial},
    });
    // A generated server takes its NICs from its node's ports, so only the first is certain.
    let boot_mac = host["spec"]["bootMACAddress"].as_str().map(str::to_ascii_lowercase);
    if let Some(mac) = boot_mac.filter(|mac| macs.contains(mac)) {
        details["nics"] = json!([{"mac": mac}]);
    }
    details
}

pub fn built_levels(server: &Server) -> Vec<&Value> {
    server.raid.iter().map(|disk| &disk["raid_level"]).collect()
}

/// `None` if this says nothing of the server. Beside a list of software volumes, an empty list of
/// hardware volumes is none.
pub fn raid_levels(raid: &Value) -> Option<Vec<&Value>> {
    let (software, hardware) = (&raid["softwareRAIDVolumes"], &raid["hardwareRAIDVolumes"]);
    let volumes = match items(software) {
        [] if !items(hardware).is_empty() || hardware.is_array() && !software.is_array() => {
            items(hardware)
        }
        [] => return None,
        volumes => volumes,
    };
    Some(volumes.iter().map(|volume| &volume["level"]).collect())
}
