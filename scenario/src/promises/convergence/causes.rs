//! Whether an error or a doubt has a cause. No message is read: the cause must be there to see.

use pyrite_operator::seam::{Key, Kind};
use serde_json::Value;

use crate::cluster::items;
use crate::names::node_name;
use crate::promises::Promise::P7;
use crate::promises::records::{Part, Records, World};
use crate::promises::terms::{is_in_doubt, secret_text};
use crate::promises::{Excuse, as_asked};

/// The operator's own work, its crashes and a lost database are no cause for doubt.
pub fn host_stored(records: &Records, key: &Key, old: &Value, new: &Value) {
    if is_in_doubt(new) && !is_in_doubt(old) {
        records.verdict.fail_unless(
            of_doubt(records, key),
            P7,
            key,
            "it is in doubt for no reason",
        );
    }
}

pub fn of_doubt(records: &Records, host: &Key) -> Option<Excuse> {
    (records.meddling(host))
        .or(records.sharing(host))
        .or(records.unseen(host, Part::Disk))
        .or(Excuse::Meddling.when(!records.foreign_nodes.is_empty()))
}

pub fn of_error(records: &Records, world: World, host: &Value) -> Option<Excuse> {
    let key = Key::of(host);
    if is_in_doubt(host) {
        return of_doubt(records, &key);
    }
    let limit = records.max_provisioning_retries;
    let has_tried = records.hosts.get(&key).is_some_and(|it| limit > 0 && it.deployments >= limit);
    let has_stopped = host["status"]["provisioning"]["state"] == "available"
        && host["status"]["errorType"] == "provisioning error";
    (Excuse::BadInput.when(!is_plain(records, world, host)))
        .or(of_bmc(world, host))
        .or(Excuse::RetryLimit.when(has_tried && has_stopped))
        .or(of_doubt(records, &key))
}

/// The BMC is dead, or refuses the credentials that the user has given.
pub fn of_bmc(world: World, host: &Value) -> Option<Excuse> {
    let name = node_name(&Key::of(host));
    let is_refused = || {
        login(world, host).is_some_and(|[username, password]| {
            world.simulator.node_has_login(&name, &username, &password)
        }) && !world.simulator.node_reaches_bmc(&name)
    };
    Excuse::BmcUnusable.when(world.server(host).is_some_and(|it| !it.bmc.reachable) || is_refused())
}

fn secret<'a>(world: &'a World, host: &Value, name: &Value) -> Option<&'a Value> {
    world.resource(Kind::SECRET, &Key::new(Key::of(host).namespace, name.as_str()?))
}

fn login(world: World, host: &Value) -> Option<[String; 2]> {
    let secret = secret(&world, host, &host["spec"]["bmc"]["credentialsName"])?;
    let part = |key| Some(secret_text(secret, key)?.trim().to_owned()).filter(|it| !it.is_empty());
    Some([part("username")?, part("password")?])
}

/// Whether the host has all that a node needs, beyond any doubt.
pub fn can_register(world: World, host: &Value) -> bool {
    let (spec, schemes) = (&host["spec"], ["redfish://", "redfish-virtualmedia://", "ipmi://"]);
    spec["bmc"]["address"]
        .as_str()
        .is_some_and(|address| schemes.iter().any(|it| address.starts_with(it)))
        && login(world, host).is_some()
        && (spec["disablePowerOff"] != true || spec["online"] == true)
}

pub fn shares_its_mac(records: &Records, host: &Value) -> bool {
    let mac = &host["spec"]["bootMACAddress"];
    let names_it = |other: &Value| !mac.is_null() && other["spec"]["bootMACAddress"] == *mac;
    records.hosts.values().filter(|it| it.has_asked(names_it)).count() > 1
}

/// Whether every field of the spec is known to work. Any other may be the cause of an error.
fn is_plain(records: &Records, world: World, host: &Value) -> bool {
    let spec = &host["spec"];
    let is_redfish = spec["bmc"]["address"].as_str().is_some_and(|it| it.starts_with("redfish"));
    let is_url = |it: &Value| it.as_str().is_some_and(|it| it.starts_with("http://images.test/"));
    let is_sound = |(field, value): (&String, &Value)| match field.as_str() {
        "bmc"
        | "online"
        | "externallyProvisioned"
        | "automatedCleaningMode"
        | "consumerRef"
        | "customDeploy"
        | "description"
        | "architecture"
        | "rootDeviceHints"
        | "taints" => true,
        // Ironic switches a server off to boot its agent from a disc.
        "disablePowerOff" => {
            *value != true || !spec["bmc"]["address"].to_string().contains("virtualmedia")
        }
        "bootMode" | "inspectionMode" => is_redfish,
        "bootMACAddress" => {
            value.as_str().is_some_and(|it| it.len() == 17) && !shares_its_mac(records, host)
        }
        "image" => {
            is_url(&value["url"]) && (is_url(&value["checksum"]) || value["format"] == "live-iso")
        }
        "userData" => {
            (value["namespace"].is_null() || value["namespace"] == host["metadata"]["namespace"])
                && secret(&world, host, &value["name"])
                    .is_some_and(|it| secret_text(it, "userData").is_some())
        }
        "raid" => {
            let lists = ["softwareRAIDVolumes", "hardwareRAIDVolumes"].map(|it| items(&value[it]));
            let mut used = lists.iter().filter_map(|list| list.first());
            let lacks_disks = world.simulator.lacks_disks_for_raid(&node_name(&Key::of(host)));
            is_redfish
                && used.next().is_none_or(|first| first["level"] == "1" && !lacks_disks)
                && used.next().is_none()
        }
        _ => false,
    };
    let has_root_disk = || {
        world.server(host).is_none_or(|it| it.disks.iter().any(|disk| as_asked::admits(spec, disk)))
    };
    can_register(world, host)
        && !spec["bootMACAddress"].is_null()
        && spec.as_object().into_iter().flatten().all(is_sound)
        && has_root_disk()
}
