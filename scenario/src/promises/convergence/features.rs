//! What P7 demands beyond image and power: orders are carried out, and the hardware is set up.

use pyrite_api_spec::admin::{Drive, Power, Server};
use pyrite_operator::seam::{Key, Kind};
use serde_json::Value;

use super::causes;
use crate::cluster::{is_terminating, items};
use crate::names::{host_of_subscription, node_name};
use crate::promises::Excuse;
use crate::promises::Promise::P7;
use crate::promises::records::{Part, Records, World};
use crate::promises::terms::{
    INSPECT, REBOOT, RETRY, condition, detach_options, inspects, is_annotated, state,
};
use crate::promises::truth::{built_levels, is_installed, raid_levels};

/// For a host that rests in a stable state, without an error.
pub fn check_host(records: &Records, world: World, host: &Value, server: &Server) {
    let key = Key::of(host);
    let resource = |kind| world.resource(kind, &key);
    let available = !state(host).ends_with("provisioned");
    let rebooted =
        records.hosts.get(&key).and_then(|it| it.rebooted).filter(|_| server.power == Power::On);
    let is_due = |field| {
        let policy = resource(Kind::UPDATE_POLICY);
        available
            || (rebooted.is_some() && policy.is_some_and(|it| it["spec"][field] == "onReboot"))
    };
    let faults = [
        (None, open_order(host, available)),
        (Some(Part::Raid), raid(host, server).filter(|_| available)),
        (
            Some(Part::Bios),
            resource(Kind::FIRMWARE_SETTINGS)
                .and_then(|it| settings(it, server, is_due("firmwareSettings"))),
        ),
        (
            Some(Part::Firmware),
            resource(Kind::FIRMWARE_COMPONENTS)
                .and_then(|it| updates(it, server, is_due("firmwareUpdates"))),
        ),
        (
            Some(Part::Drive),
            rebooted.and(resource(Kind::DATA_IMAGE)).and_then(|it| data_image(it, server)),
        ),
    ];
    for (part, what) in faults.into_iter().filter_map(|(part, what)| Some((part, what?))) {
        let excuse = part.and_then(|part| records.unseen(&key, part).or(rebooted.flatten()));
        records.verdict.fail_unless(excuse, P7, &key, what);
    }
}

fn open_order(host: &Value, available: bool) -> Option<String> {
    let orders = [(REBOOT, !available), (INSPECT, available && inspects(host)), (RETRY, true)];
    let (name, _) = orders.into_iter().find(|(name, due)| *due && is_annotated(host, name))?;
    Some(format!("it still has the annotation {name}"))
}

fn raid(host: &Value, server: &Server) -> Option<String> {
    let (wanted, built) = (raid_levels(&host["spec"]["raid"])?, built_levels(server));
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
    let open =
        wanted.iter().find(|(name, value)| server.bios.get(*name) != Some(&Some(text(value))));
    match open {
        Some((name, _)) if is_due && is_valid(resource) => {
            Some(format!("its server's {name} is not set"))
        }
        _ => conditions(resource, open.is_some()),
    }
}

fn updates(resource: &Value, server: &Server, is_due: bool) -> Option<String> {
    let wanted = &resource["spec"]["updates"];
    items(wanted).first()?;
    match items(wanted).iter().find(|update| !is_installed(update, server)) {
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
pub fn check_subscriptions(records: &Records, world: World) {
    for subscription in world.cluster.list(Kind::SUBSCRIPTION) {
        let key = host_of_subscription(subscription);
        let host = world.cluster.get(Kind::HOST, &key);
        let server = world.simulator.server(&node_name(&key));
        let asked =
            world.cluster.list(Kind::SUBSCRIPTION).filter(|it| is_alike(it, subscription)).count();
        let on_bmc = server.iter().flat_map(|server| &server.controls.subscriptions);
        let made: Vec<_> =
            on_bmc.filter(|it| subscription["spec"]["destination"] == it.destination).collect();
        let is_healthy = host.is_some_and(|host| {
            host["status"]["operationalStatus"] == "OK"
                && detach_options(host).is_none()
                && records.is_managed(host)
                && !is_terminating(host)
                && server.as_ref().is_some_and(|server| server.bmc.reachable)
        });
        let (id, error) =
            (&subscription["status"]["subscriptionID"], &subscription["status"]["error"]);
        let spec = &subscription["spec"];
        let is_plain = spec["destination"].as_str().is_some_and(|it| it.starts_with("https://"))
            && spec["httpHeadersRef"].is_null()
            && host.is_some_and(|it| it["spec"]["bmc"]["address"].to_string().contains("redfish"));
        let what = match is_terminating(subscription) {
            _ if made.len() > asked => format!("is on its BMC {} times", made.len()),
            true if is_healthy || host.is_none() => "is stuck in its deletion".into(),
            false if is_healthy && !made.iter().any(|it| *id == it.id) => {
                format!("is not on its BMC (error: {error})")
            }
            _ => continue,
        };
        let name = Key::of(subscription).name;
        let is_refused = !is_plain && !error.is_null() && !is_terminating(subscription);
        let excuse = Excuse::BadInput
            .when(is_refused)
            .or(records.unseen(&key, Part::Drive))
            .or_else(|| causes::of_bmc(world, host?));
        records.verdict.fail_unless(
            excuse,
            P7,
            &key,
            format_args!("the subscription {name} {what}"),
        );
    }
}

fn is_alike(one: &Value, other: &Value) -> bool {
    host_of_subscription(one) == host_of_subscription(other)
        && one["spec"]["destination"] == other["spec"]["destination"]
}
