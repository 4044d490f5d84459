//! What P7 demands beyond image and power: orders are carried out, and the hardware is set up.

use pyrite_api_spec::admin::{Drive, Power, Server};
use pyrite_operator::seam::{Key, Kind};
use serde_json::Value;

use super::ending::condition;
use super::terms::{INSPECT, REBOOT, detach_options, is_annotated, state};
use super::{Breach, breach};
use crate::check::node_name;
use crate::cluster::{is_terminating, items};
use crate::play::System;
use crate::play::requests::host_of_subscription;
use crate::promise::Promise::P7;

/// What is amiss with a host that rests in a stable state, without an error.
pub fn mismatch(system: &System, host: &Value, server: &Server) -> Option<String> {
    let key = Key::of(host);
    let record = system.monitor.record(&key).filter(|record| !record.tampered)?;
    let resource = |kind| system.cluster.get(kind, &key).map(|it| &**it);
    let available = !state(host).ends_with("provisioned");
    let rebooted = record.rebooted && system.monitor.caches_keep_up && server.power == Power::On;
    let is_due = |field| {
        let policy = resource(Kind::UPDATE_POLICY);
        available || (rebooted && policy.is_some_and(|it| it["spec"][field] == "onReboot"))
    };
    (open_order(host, available))
        .or_else(|| raid(host, server).filter(|_| available))
        .or_else(|| {
            settings(resource(Kind::FIRMWARE_SETTINGS)?, server, is_due("firmwareSettings"))
        })
        .or_else(|| {
            updates(resource(Kind::FIRMWARE_COMPONENTS)?, server, is_due("firmwareUpdates"))
        })
        .or_else(|| data_image(resource(Kind::DATA_IMAGE)?, server).filter(|_| rebooted))
}

fn open_order(host: &Value, available: bool) -> Option<String> {
    let inspects = host["spec"]["inspectionMode"] != "disabled"
        && host["metadata"]["annotations"][INSPECT] != "disabled";
    let orders = [(REBOOT, !available), (INSPECT, available && inspects)];
    let (name, _) = orders.into_iter().find(|(name, due)| *due && is_annotated(host, name))?;
    Some(format!("it still has the annotation {name}"))
}

fn raid(host: &Value, server: &Server) -> Option<String> {
    let raid = &host["spec"]["raid"];
    // Without a list of hardware volumes, the operator leaves alone what it did not build. Beside
    // a list of software volumes, an empty one is none.
    let is_listed = |it: &&Value| {
        !items(it).is_empty() || it.is_array() && !raid["softwareRAIDVolumes"].is_array()
    };
    let software = Some(&raid["softwareRAIDVolumes"]).filter(|it| !items(it).is_empty());
    let volumes = software.or(Some(&raid["hardwareRAIDVolumes"]).filter(is_listed))?;
    let wanted: Vec<_> = items(volumes).iter().map(|volume| &volume["level"]).collect();
    let built: Vec<_> = server.raid.iter().map(|disk| &disk["raid_level"]).collect();
    (wanted != built)
        .then(|| format!("its server has the RAID levels {}", serde_json::json!(built)))
}

/// The conditions must speak of the present spec, and be right about it.
fn conditions(resource: &Value, pending: bool) -> Option<String> {
    let changed = condition(resource, "ChangeDetected");
    let kind = &resource["kind"];
    if changed["observedGeneration"] != resource["metadata"]["generation"] {
        return Some(format!("the conditions of its {kind} are out of date"));
    }
    ((changed["status"] == "True") != pending)
        .then(|| format!("ChangeDetected of its {kind} is {}", changed["status"]))
}

fn is_valid(resource: &Value) -> bool {
    condition(resource, "Valid")["status"] != "False"
}

fn settings(resource: &Value, server: &Server, is_due: bool) -> Option<String> {
    let wanted = resource["spec"]["settings"].as_object().filter(|it| !it.is_empty())?;
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let open = wanted.iter().find(|(name, value)| server.bios.get(*name) != Some(&text(value)));
    match open {
        Some((name, _)) if is_due && is_valid(resource) => {
            Some(format!("its server's {name} is not set"))
        }
        _ => conditions(resource, open.is_some()),
    }
}

/// The simulator takes a firmware's version from its URL.
fn updates(resource: &Value, server: &Server, is_due: bool) -> Option<String> {
    let is_installed = |update: &&Value| {
        let version = update["component"].as_str().and_then(|it| server.firmware.get(it));
        version.zip(update["url"].as_str()).is_some_and(|(version, url)| url.contains(version))
    };
    let wanted = &resource["spec"]["updates"];
    items(wanted).first()?;
    match items(wanted).iter().find(|update| !is_installed(update)) {
        Some(update) if is_due && is_valid(resource) => {
            Some(format!("its server's {} is not updated", update["component"]))
        }
        _ if is_due && is_valid(resource) => conditions(resource, false),
        _ => None,
    }
}

fn data_image(resource: &Value, server: &Server) -> Option<String> {
    if resource["status"]["error"]["count"].as_u64() > Some(0) {
        return None;
    }
    let attached = server.controls.media.get(&Drive::Cdrom).map(String::as_str);
    match is_terminating(resource) {
        true => Some("the deletion of its DataImage is stuck".into()),
        false => (attached != resource["spec"]["url"].as_str())
            .then(|| format!("its server's drive holds {attached:?}, and not its DataImage")),
    }
}

/// Each subscription of a healthy host is made once, and none is kept from being deleted.
pub fn check_subscriptions(system: &System) -> Result<(), Breach> {
    for subscription in system.cluster.list(Kind::SUBSCRIPTION) {
        let key = host_of_subscription(subscription);
        let host = system.cluster.get(Kind::HOST, &key);
        let server = system.simulator.server(&node_name(&key));
        let asked =
            system.cluster.list(Kind::SUBSCRIPTION).filter(|it| is_alike(it, subscription)).count();
        let on_bmc = server.iter().flat_map(|server| &server.controls.subscriptions);
        let made: Vec<_> =
            on_bmc.filter(|it| subscription["spec"]["destination"] == it.destination).collect();
        let is_healthy = host.is_some_and(|host| {
            host["status"]["operationalStatus"] == "OK"
                && detach_options(host).is_none()
                && !system.monitor.terms(Some(&key)).paused
                && !is_terminating(host)
                && server.as_ref().is_some_and(|server| server.bmc.reachable)
        });
        let (id, error) =
            (&subscription["status"]["subscriptionID"], &subscription["status"]["error"]);
        let names_a_field = error.as_str().is_some_and(|it| it.starts_with("spec."));
        let what = match is_terminating(subscription) {
            _ if made.len() > asked => format!("is on its BMC {} times", made.len()),
            true if is_healthy || host.is_none() => "is stuck in its deletion".into(),
            false if is_healthy && !names_a_field && !made.iter().any(|it| *id == it.id) => {
                format!("is not on its BMC (error: {error})")
            }
            _ => continue,
        };
        let name = Key::of(subscription).name;
        return Err(breach(P7, &key, format_args!("the subscription {name} {what}")));
    }
    Ok(())
}

fn is_alike(one: &Value, other: &Value) -> bool {
    host_of_subscription(one) == host_of_subscription(other)
        && one["spec"]["destination"] == other["spec"]["destination"]
}
