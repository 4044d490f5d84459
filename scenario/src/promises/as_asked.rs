//! P14: a provisioned server has all that its spec names, on the disk that its hints name, and its
//! node has the host's present settings.

use pyrite_api_spec::admin::{Disk, Drive, Server, ServerEvent};
use pyrite_operator::seam::{Key, Kind};
use pyrite_simulator::locate_image;
use serde_json::Value;

use super::Excuse;
use super::Promise::P14;
use super::records::{Part, Records, World};
use super::terms::{cleans, deployment, secret_text, state};
use crate::cluster::items;

/// Whether the hints of this spec admit the disk. Without any, the hardware profile gives them.
pub fn admits(spec: &Value, disk: &Disk) -> bool {
    let Some(hints) = spec["rootDeviceHints"].as_object() else {
        let is_libvirt =
            spec["bmc"]["address"].as_str().is_some_and(|it| it.starts_with("libvirt"));
        return !spec["hardwareProfile"].is_null()
            || disk.name == if is_libvirt { "/dev/vda" } else { "/dev/sda" };
    };
    let is = |own: &Option<String>, hint: &Value| {
        own.as_deref().zip(hint.as_str()).is_some_and(|(own, hint)| own.eq_ignore_ascii_case(hint))
    };
    hints.iter().all(|(name, hint)| match name.as_str() {
        // The judge does not know the links to a disk.
        "deviceName" => {
            *hint == disk.name || hint.as_str().is_some_and(|it| it.starts_with("/dev/disk/"))
        }
        "minSizeGigabytes" => hint.as_u64() <= Some(disk.size_gb.into()),
        "rotational" => *hint == disk.rotational,
        "serialNumber" => is(&disk.serial, hint),
        "wwn" => is(&disk.wwn, hint),
        "model" => disk
            .model
            .as_deref()
            .zip(hint.as_str())
            .is_some_and(|(own, hint)| own.to_lowercase().contains(&hint.to_lowercase())),
        _ => true,
    })
}

fn is_on_its_disk(spec: &Value, server: &Server) -> bool {
    let volumes = items(&spec["raid"]["softwareRAIDVolumes"]);
    let root_volume = volumes.iter().position(|volume| volume["rootVolume"] == true);
    match (root_volume, server.root_disk.as_deref()) {
        (_, None) => true,
        (Some(number), Some(name)) => name == format!("/dev/md{number}"),
        (None, Some(name)) => {
            server.disks.iter().find(|it| it.name == name).is_none_or(|it| admits(spec, it))
        }
    }
}

/// A server shows the URL that its disk image came from in the end, unless a custom step fetched it.
pub fn runs(records: &Records, server: &Server, url: Option<&str>) -> bool {
    match &server.iso {
        Some(iso) => Some(iso.as_str()) == url,
        None => {
            let located = url.and_then(|url| locate_image(&records.ironic, url).ok());
            server.image.as_deref() == url || located.is_some() && server.image == located
        }
    }
}

fn has_its_data(records: &Records, world: World, host: &Value, server: &Server) -> bool {
    let (key, drive) = (Key::of(host), server.config_drive.as_ref().unwrap_or(&Value::Null));
    let versions = |field: &str| -> Option<Vec<Option<String>>> {
        let name = Key::new(&key.namespace, host["spec"][field]["name"].as_str()?);
        let earlier = records.secrets.get(&name).into_iter().flatten();
        let all = earlier.chain(world.cluster.get(Kind::SECRET, &name));
        Some(all.map(|it| secret_text(it, field).or(secret_text(it, "value"))).collect())
    };
    let given = drive["user_data"].as_str().unwrap_or_default();
    let is_given = |text: &Option<String>| {
        text.as_deref().is_some_and(|it| it == given || it.trim_start_matches('\u{feff}') == given)
    };
    let has_keys = |field, part: &str| {
        versions(field).is_none_or(|all| {
            all.iter().any(|text| {
                let parsed = text.as_deref().and_then(pyrite_scenario_file::yaml::plain);
                let mut keys = parsed.iter().filter_map(Value::as_object).flat_map(|it| it.keys());
                keys.all(|key| drive[part].get(key).is_some())
            })
        })
    };
    versions("userData").map_or(given.is_empty(), |all| all.iter().any(is_given))
        && has_keys("networkData", "network_data")
        && has_keys("metaData", "meta_data")
        && (drive["meta_data"]["name"] == key.name
            || !host["spec"]["metaData"].is_null()
            || records.verdict.is_foreign())
}

type Test<'a> = &'a dyn Fn(&Value) -> bool;

/// What was written must be what one version of a host has asked for.
pub fn server_acts(records: &Records, address: &str, event: &ServerEvent, world: World) {
    let is_written = matches!(event, ServerEvent::WriteFinished { .. });
    let Some(server) = is_written.then(|| world.simulator.server_at(address)).flatten() else {
        return;
    };
    let Some(hosts) = records.servers.get(address).map(|it| &it.hosts) else { return };
    let asked = hosts.iter().filter_map(|it| records.hosts.get(it)).flat_map(|it| &it.asked);
    let mut asked: Vec<&Value> = asked.map(|it| &**it).collect();
    let disk = Server { iso: None, ..server };
    let tests: [(Test, String); 3] = [
        (
            &|host| runs(records, &disk, deployment(&host["spec"])[0]),
            format!("the image {:?}", disk.image),
        ),
        (
            &|host| is_on_its_disk(&host["spec"], &disk),
            format!("its image on {:?}", disk.root_disk),
        ),
        (&|host| has_its_data(records, world, host, &disk), "another config drive".into()),
    ];
    records.verdict.test(P14);
    for (holds, what) in tests {
        asked.retain(|host| holds(host));
        if let Some(host) = hosts.first().filter(|_| asked.is_empty()) {
            return records.verdict.fail(
                P14,
                host,
                format_args!("its server got {what}, which the spec does not name"),
            );
        }
    }
}

/// For a host that rests without an error.
pub fn check_host(records: &Records, world: World, host: &Value, server: &Server) {
    let (key, spec) = (Key::of(host), &host["spec"]);
    let fail = |excuse, what: &str| records.verdict.fail_unless(excuse, P14, &key, what);
    records.verdict.test(P14);
    // The operator takes a user's word for what is on a server that it did not deploy.
    let is_ours = records.hosts.get(&key).is_some_and(|it| it.deployed_by_operator);
    if let [image, None] = deployment(spec)
        && is_ours
        && state(host) == "provisioned"
    {
        let is_out = server.iso.is_some()
            && is_virtual_media(spec)
            && server.controls.media.get(&Drive::Cdrom) != server.iso.as_ref();
        if !runs(records, server, image) {
            let what = server.iso.as_deref().or(server.image.as_deref()).unwrap_or("no image");
            let what = format!(
                "it is `provisioned`, and its server runs {what}, which the spec does not name"
            );
            fail(records.unseen(&key, Part::Disk), &what);
        } else if is_out && world.resource(Kind::DATA_IMAGE, &key).is_none() {
            fail(records.unseen(&key, Part::Disk), "its live image is not in the drive");
        }
    }

    // A node's settings do no harm until they are used.
    if records.verdict.is_foreign() {
        return;
    }
    let name = crate::names::node_name(&key);
    let node = world.simulator.node_record(&name).unwrap_or_default();
    let secret = spec["bmc"]["credentialsName"].as_str().map(|it| Key::new(&key.namespace, it));
    let secret = secret.and_then(|it| world.resource(Kind::SECRET, &it));
    let [username, password] = ["username", "password"]
        .map(|it| secret.and_then(|secret| secret_text(secret, it)).unwrap_or_default());
    let [username, password] =
        [&username, &password].map(|it| it.trim_start_matches('\u{feff}').trim());
    let mode = match host["status"]["provisioning"]["bootMode"].as_str() {
        Some("legacy") => "boot_mode:bios",
        Some("UEFISecureBoot") => "boot_mode:uefi,secure_boot:true",
        _ => "boot_mode:uefi",
    };
    let verifies = node["driver_info"]["redfish_verify_ca"] != false;
    let settings = [
        (world.simulator.node_has_login(&name, username, password), "credentials"),
        (world.simulator.server(&name).is_some_and(|it| it.id == server.id), "BMC address"),
        (node["automated_clean"] == cleans(host), "cleaning mode"),
        (
            (node["disable_power_off"] == true) == (spec["disablePowerOff"] == true),
            "disablePowerOff",
        ),
        (
            node["properties"]["capabilities"].as_str().is_some_and(|it| it.contains(mode)),
            "boot mode",
        ),
        (
            node["driver"] != "redfish"
                || verifies != (spec["bmc"]["disableCertificateVerification"] == true),
            "certificate setting",
        ),
    ];
    // Nothing shows that a restore has put back older settings, until they fail or are used.
    let is_unseen =
        records.hosts.get(&key).is_some_and(|it| it.node_is_restored) && node["fault"].is_null();
    for (_, what) in settings.into_iter().filter(|(holds, _)| !holds) {
        fail(
            Excuse::ChangedUnseen.when(is_unseen),
            &format!("its node does not have the host's {what}"),
        );
    }
}

fn is_virtual_media(spec: &Value) -> bool {
    spec["bmc"]["address"].as_str().is_some_and(|it| it.contains("virtualmedia"))
}
