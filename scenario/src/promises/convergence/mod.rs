//! P7: once the faults have ended, every host matches its spec or has a reason not to, and rests.

mod causes;
mod features;
mod rest;

use pyrite_api_spec::ProvisionState;
use pyrite_api_spec::admin::{Power, Server};
use pyrite_operator::seam::{Key, Kind};
use serde_json::Value;

pub use self::causes::{can_register, host_stored, shares_its_mac};
pub use self::features::check_subscriptions;
pub use self::rest::{Errors, Rest};
use super::Excuse;
use super::Promise::{P2, P7, P13};
use super::records::{Part, Records, World, is_busy};
use super::terms::{
    FORCE_DELETE, STATUS, condition, deployment, detach_options, has_our_finalizer, is_annotated,
    is_external, is_held_off, is_in_doubt, state,
};
use crate::cluster::is_terminating;

fn says_what_it_waits_for(host: &Value) -> bool {
    condition(host, "Progressing")["message"].as_str().is_some_and(|it| !it.is_empty())
}

/// Whenever the system is quiet, each host says what it waits for, and whether its server is on.
pub fn check_reports(records: &Records, world: World) {
    for host in world.cluster.list(Kind::HOST).filter(|it| records.is_managed(it)) {
        let (key, status) = (Key::of(host), &host["status"]);
        // After a fault, a retry that was taken for hopeless may still get through.
        let fail = |what: String| {
            records.verdict.fail_unless(
                records.hindrance().filter(|_| records.is_retrying),
                P7,
                &key,
                what,
            )
        };
        let stable =
            ["", "unmanaged", "available", "ready", "provisioned", "externally provisioned"];
        let waits = match status["operationalStatus"].as_str() {
            Some("detached") => continue,
            Some("error") => false,
            Some("delayed" | "servicing") => true,
            _ => !stable.contains(&state(host)),
        };
        if waits && !says_what_it_waits_for(host) {
            fail(format!("it waits in `{}`, and does not say for what", state(host)));
        }
        let node =
            world.node(&key).filter(|node| status["provisioning"]["ID"] == node.uuid.to_string());
        if let Some(power) = node.and_then(|node| node.power)
            && status["poweredOn"] != (power == Power::On)
            && can_register(world, host)
        {
            fail(format!("poweredOn is {}, but its node is {power}", status["poweredOn"]));
        }
    }
}

/// Gives the server of a host that has got where it should be.
pub fn check_host(records: &Records, world: World, host: &Value) -> Option<Server> {
    let key = Key::of(host);
    let fail = |excuse, what: String| records.verdict.fail_unless(excuse, P7, &key, what);
    records.verdict.test(P7);
    let detach = detach_options(host);
    let is_delayed = detach.as_ref().is_some_and(|options| options["deleteaction"] == "delay");
    if is_terminating(host) && !has_our_finalizer(host) {
        return None;
    }
    if is_terminating(host) && !is_delayed {
        let what = format!("its deletion is stuck in state `{}`", state(host));
        fail(reason_to_wait(records, world, host), what);
        return None;
    }
    if is_terminating(host) {
        records.verdict.test(P13);
    }
    if detach.is_some() {
        if let Some(node) = world.node(&key) {
            let excuse = records.meddling(&key).or(records.latecomers.get(&node.uuid).copied());
            let what =
                format_args!("it is detached in state `{}`, but keeps its node", state(host));
            records.verdict.fail_unless(excuse, P2, &key, what);
        }
        return None;
    }
    if let Some(message) = host["status"]["errorMessage"].as_str().filter(|it| !it.is_empty()) {
        // An error that is reported does no harm.
        if records.verdict.is_foreign() {
            return None;
        }
        fail(
            causes::of_error(records, world, host),
            format!("it keeps an error whose cause is gone: {message}"),
        );
        return None;
    }
    let what = match mismatch(records, world, host) {
        Ok(server) => return server.filter(|_| maintenance(records, world, host).is_none()),
        Err(what) => what,
    };
    // An unreadable status annotation keeps a host from being taken in, and an event says so.
    let is_told = records
        .hosts
        .get(&key)
        .is_some_and(|it| it.events.iter().any(|it| it == "InvalidAnnotationValue"));
    let excuse = Excuse::BadInput.when(is_annotated(host, STATUS) && is_told);
    // A retry clears the error, and the day can end before that is back.
    let is_at_work = world.node(&key).is_some_and(|node| is_busy(node.state) && !node.maintenance);
    let is_retrying = is_at_work && host["status"]["errorCount"].as_u64() > Some(0);
    let excuse = excuse.or_else(|| causes::of_error(records, world, host).filter(|_| is_retrying));
    fail(excuse.or(maintenance(records, world, host)), what);
    None
}

/// A deletion waits for the erase that a dead BMC or someone's maintenance holds up, and for the
/// end of a doubt, unless it is forced. A detach comes before force.
fn reason_to_wait(records: &Records, world: World, host: &Value) -> Option<Excuse> {
    let is_failing = host["status"]["operationalStatus"] == "error";
    match () {
        () if is_annotated(host, FORCE_DELETE) && detach_options(host).is_none() => None,
        () if is_in_doubt(host) => causes::of_doubt(records, &Key::of(host)),
        () if state(host) != "deprovisioning" => maintenance(records, world, host),
        () => {
            causes::of_bmc(world, host).filter(|_| is_failing).or(maintenance(records, world, host))
        }
    }
}

/// The host says that it waits, and another client has set a maintenance: on its node, or on one
/// whose work stalls in a provisioning slot.
fn maintenance(records: &Records, world: World, host: &Value) -> Option<Excuse> {
    let (key, is_delayed) = (Key::of(host), host["status"]["operationalStatus"] == "delayed");
    let holds_it_up = |other: &&Key| {
        let renamed = || world.simulator.node(&records.hosts.get(other)?.nodes.last()?.to_string());
        let node = world.node(other).or_else(renamed).filter(|node| node.maintenance);
        node.is_some_and(|node| **other == key || is_busy(node.state))
    };
    let hosts = [&key].into_iter().chain(records.hosts.keys().take_while(|_| is_delayed));
    let excuse = hosts.filter(holds_it_up).find_map(|other| records.meddling(other));
    excuse.filter(|_| records.verdict.is_foreign() || says_what_it_waits_for(host))
}

fn mismatch(records: &Records, world: World, host: &Value) -> Result<Option<Server>, String> {
    let (spec, status, state) = (&host["spec"], &host["status"], state(host));
    let online = spec["online"] == true;
    let has_no_address = spec["bmc"]["address"].as_str().is_none_or(str::is_empty);
    let fitting: &[&str] = match () {
        () if spec["bmc"].is_null() || (has_no_address && state == "unmanaged") => &["unmanaged"],
        () if is_external(host) => &["externally provisioned", "provisioned"],
        () if deployment(spec) == [None, None] => &["available", "ready"],
        () if online => &["provisioned"],
        () => &["available", "ready", "provisioned"],
    };
    // Work that needs the server on waits for as long as a forced reboot holds it off.
    let is_next = state == "available" && !fitting.contains(&state);
    if is_held_off(host) && (is_next || matches!(state, "inspecting" | "provisioning")) {
        return Ok(None);
    }
    if !fitting.contains(&state) {
        return Err(format!("it is `{state}`, and should be `{}`", fitting[0]));
    }
    if state == "unmanaged" {
        return Ok(None);
    }
    let key = Key::of(host);
    let (node, server) = world.node(&key).zip(world.server(host)).ok_or("it has no node")?;
    let on = online && !is_held_off(host);
    // Every way out of a failed servicing would switch the server on.
    let is_parked =
        !on && node.state == ProvisionState::ServiceFailed && says_what_it_waits_for(host);
    let id = &status["provisioning"]["ID"];
    if *id != node.uuid.to_string() {
        return Err(format!("its status names the node {id}, and not its own"));
    }
    if status["operationalStatus"] != "OK" {
        return Err(format!("its status is {}", status["operationalStatus"]));
    }
    if state.ends_with("provisioned") != (node.state == ProvisionState::Active || is_parked) {
        return Err(format!("it is `{state}`, but its node is `{}`", node.state));
    }
    if status["poweredOn"] != on {
        return Err(format!("poweredOn is {}", !on));
    }
    if (server.power == Power::On) != on {
        let excuse = records
            .unseen(&key, Part::Power)
            .or(causes::of_bmc(world, host))
            .or(records.sharing(&key));
        records.verdict.fail_unless(
            excuse,
            P7,
            &key,
            format_args!("its server is {}", server.power),
        );
    }
    if maintenance(records, world, host).is_none() && !records.verdict.is_foreign() {
        features::check_host(records, world, host, &server);
    }
    Ok(Some(server))
}
