//! What must hold once the faults have ended: every host matches its spec, and then rests.

use std::collections::BTreeMap;

use pyrite_api_spec::ProvisionState;
use pyrite_api_spec::admin::{Power, Server};
use pyrite_operator::seam::{Key, Kind};
use pyrite_simulator::locate_image;
use serde_json::Value;

use super::terms::{
    FINALIZER, FORCE_DELETE, STATUS, deployment, detach_options, has_our_finalizer, is_annotated,
    is_held_off, is_in_doubt, state,
};
use super::{Breach, MARK, breach, features, pools};
use crate::actions::PER_HOST;
use crate::check::{host_of_node, node_name};
use crate::cluster::is_terminating;
use crate::play::System;
use crate::promise::Promise::{P2, P4, P7};

/// One retry, with its calls, events and status writes, stays well below this.
const MOST_WRITES_OF_A_RETRY: u64 = 20;

pub fn check_converged(system: &System) -> Result<(), Breach> {
    system.cluster.list(Kind::HOST).try_for_each(|host| check_host(system, host))?;
    for node in system.simulator.nodes() {
        let Some(host) = node.name.as_deref().and_then(host_of_node) else { continue };
        let ours = !node.extra[MARK].is_null() && node.state == ProvisionState::Enroll;
        if ours && system.cluster.get(Kind::HOST, &host).is_none() {
            return Err(breach(P4, &host, "the host is gone, but the node made for it is not"));
        }
    }
    check_reports(system)?;
    pools::check_converged(&system.cluster)?;
    features::check_subscriptions(system)?;
    if system.cluster.list(Kind::HOST).next().is_some() {
        return Ok(());
    }
    let held =
        PER_HOST.into_iter().chain([Kind::SECRET]).flat_map(|kind| system.cluster.list(kind));
    let mut stuck = held.filter(|object| {
        let finalizers = object["metadata"]["finalizers"].to_string();
        finalizers.contains(FINALIZER)
            || (is_terminating(object) && finalizers.contains("metal3.io"))
    });
    stuck.next().map_or(Ok(()), |object| {
        Err(breach(P7, &Key::of(object), format_args!("a {} keeps our finalizer", object["kind"])))
    })
}

/// Whenever the system is quiet, each host says what it waits for, and whether its server is on.
pub fn check_reports(system: &System) -> Result<(), Breach> {
    for host in system.cluster.list(Kind::HOST).filter(|_| !system.stalled) {
        let (key, status) = (Key::of(host), &host["status"]);
        if system.monitor.terms(Some(&key)).paused || status["operationalStatus"] == "detached" {
            continue;
        }
        let stable =
            ["", "unmanaged", "available", "ready", "provisioned", "externally provisioned"];
        let waits = match status["operationalStatus"].as_str() {
            Some("error") => false,
            Some("delayed" | "servicing") => true,
            _ => !stable.contains(&state(host)),
        };
        let says =
            condition(host, "Progressing")["message"].as_str().is_some_and(|it| !it.is_empty());
        if waits && !says {
            let what = format_args!("it waits in `{}`, and does not say for what", state(host));
            return Err(breach(P7, &key, what));
        }
        let node = system.simulator.node(&node_name(&key));
        let node = node.filter(|node| status["provisioning"]["ID"] == node.uuid.to_string());
        if let Some(power) = node.and_then(|node| node.power)
            && status["poweredOn"] != (power == Power::On)
        {
            let what =
                format_args!("poweredOn is {}, but its node is {power}", status["poweredOn"]);
            return Err(breach(P7, &key, what));
        }
    }
    Ok(())
}

pub fn condition<'a>(object: &'a Value, name: &str) -> &'a Value {
    let mut conditions = object["status"]["conditions"].as_array().into_iter().flatten();
    conditions.find(|it| it["type"] == name).unwrap_or(&Value::Null)
}

fn check_host(system: &System, host: &Value) -> Result<(), Breach> {
    let key = Key::of(host);
    let (status, name) = (&host["status"], node_name(&key));
    if system.monitor.terms(Some(&key)).paused {
        return Ok(());
    }
    let detach = detach_options(host);
    let ours_to_release = has_our_finalizer(host);
    let delayed = detach.as_ref().is_some_and(|options| options["deleteaction"] == "delay");
    if is_terminating(host) && !(delayed && ours_to_release) {
        let stuck =
            || breach(P7, &key, format_args!("its deletion is stuck in state `{}`", state(host)));
        return if ours_to_release && !has_to_wait(system, host) { Err(stuck()) } else { Ok(()) };
    }
    if detach.is_some() {
        let stays = || {
            breach(
                P2,
                &key,
                format_args!("it is detached in state `{}`, but keeps its node", state(host)),
            )
        };
        return if system.simulator.node(&name).is_some()
            && !system.monitor.record(&key).is_some_and(|it| it.tampered)
        {
            Err(stays())
        } else {
            Ok(())
        };
    }
    let server = system.simulator.server(&name);
    let mismatch = match status["errorMessage"].as_str().filter(|message| !message.is_empty()) {
        Some(message) if has_cause(system, host, message) => None,
        Some(message) => Some(format!("it keeps an error whose cause is gone: {message}")),
        None if is_held_by_its_annotation(system, host) || is_in_maintenance(system, host) => None,
        None => mismatch(system, host, server.as_ref()),
    };
    mismatch.map_or(Ok(()), |what| Err(breach(P7, &key, what)))
}

/// A deletion waits for the erase that a dead BMC or someone's maintenance holds up, and for the
/// end of a doubt, unless it is forced.
fn has_to_wait(system: &System, host: &Value) -> bool {
    let name = node_name(&Key::of(host));
    let is_dead = system.simulator.server(&name).is_some_and(|server| !server.bmc.reachable);
    let is_held = is_dead && host["status"]["operationalStatus"] == "error"
        || is_in_maintenance(system, host);
    !is_annotated(host, FORCE_DELETE)
        && (is_in_doubt(host) || state(host) == "deprovisioning" && is_held)
}

/// Whether the host says that it waits for a maintenance that another client has set.
fn is_in_maintenance(system: &System, host: &Value) -> bool {
    let key = Key::of(host);
    system.monitor.record(&key).is_some_and(|record| record.tampered)
        && system.simulator.node(&node_name(&key)).is_some_and(|node| node.maintenance)
        && condition(host, "Progressing")["message"].as_str().is_some_and(|it| !it.is_empty())
}

/// An unreadable status annotation keeps a host from being taken in, and an event says so.
fn is_held_by_its_annotation(system: &System, host: &Value) -> bool {
    let record = system.monitor.record(&Key::of(host));
    is_annotated(host, STATUS)
        && record
            .is_some_and(|record| record.events.iter().any(|reason| reason.starts_with("Invalid")))
}

/// Whether the error can have a cause. [`Errors`] then shows that it really has.
fn has_cause(system: &System, host: &Value, message: &str) -> bool {
    let limit = u64::from(system.monitor.max_provisioning_retries);
    let at_limit = limit > 0 && host["status"]["provisioningFailCount"].as_u64() >= Some(limit);
    let key = Key::of(host);
    let broken = system.monitor.record(&key).is_some_and(|record| record.tampered)
        || system.simulator.server(&node_name(&key)).is_some_and(|server| !server.bmc.reachable);
    // A doubt was judged when it arose. Input that cannot work is reported by the name of its field.
    is_in_doubt(host)
        || at_limit
        || broken
        || ["spec.", "metadata."].iter().any(|field| message.starts_with(field))
}

fn mismatch(system: &System, host: &Value, server: Option<&Server>) -> Option<String> {
    let (spec, state) = (&host["spec"], state(host));
    let [image, method] = deployment(spec);
    let online = spec["online"] == true;
    let fitting: &[&str] = match () {
        () if spec["bmc"].is_null() => {
            return (state != "unmanaged").then(|| format!("it has no BMC, but is `{state}`"));
        }
        () if spec["externallyProvisioned"] == true => &["externally provisioned", "provisioned"],
        () if image.or(method).is_none() => &["available", "ready"],
        () if online => &["provisioned"],
        () => &["available", "ready", "provisioned"],
    };
    // Work that needs the server on waits for as long as a forced reboot holds it off.
    let is_next = state == "available" && !fitting.contains(&state);
    if is_held_off(host) && (is_next || matches!(state, "inspecting" | "provisioning")) {
        return None;
    }
    if !fitting.contains(&state) {
        return Some(format!("it is `{state}`, and should be `{}`", fitting[0]));
    }
    let key = Key::of(host);
    let (Some(node), Some(server)) = (system.simulator.node(&node_name(&key)), server) else {
        return Some("it has no node".into());
    };
    let record = system.monitor.record(&key)?;
    let id = &host["status"]["provisioning"]["ID"];
    if *id != node.uuid.to_string() {
        return Some(format!("its status names the node {id}, and not its own"));
    }
    // The operator takes a user's word for what is on a server that it did not deploy.
    let deployed_by_us = record.deployed_by_operator;
    let runs = server.iso.as_deref().or(server.image.as_deref());
    // A server shows the URL that its disk image came from in the end.
    let located = image
        .filter(|_| server.iso.is_none())
        .and_then(|url| locate_image(&system.monitor.ironic, url).ok());
    let image = located.as_deref().or(image);
    let provisioned = state.ends_with("provisioned");
    let on = online && !is_held_off(host);
    // Every way out of a failed servicing would switch the server on.
    let says = condition(host, "Progressing")["message"].as_str().unwrap_or_default();
    let is_parked =
        !on && node.state == ProvisionState::ServiceFailed && says.contains("Servicing");
    [
        (
            host["status"]["operationalStatus"] != "OK",
            format!("its status is {}", host["status"]["operationalStatus"]),
        ),
        (
            provisioned != (node.state == ProvisionState::Active || is_parked),
            format!("it is `{state}`, but its node is `{}`", node.state),
        ),
        (
            state == "provisioned"
                && deployed_by_us
                && method.is_none()
                && runs != image
                && !record.tampered,
            format!("its server runs {runs:?}"),
        ),
        (
            (server.power == Power::On) != on && !record.tampered,
            format!("its server is {}", server.power),
        ),
        (host["status"]["poweredOn"] != on && !record.tampered, format!("poweredOn is {}", !on)),
    ]
    .into_iter()
    .find_map(|(wrong, what)| wrong.then_some(what))
    .or_else(|| features::mismatch(system, host, server))
}

/// The writes and errors of each host at the start of a time in which nothing should happen.
pub struct Rest(BTreeMap<Key, (u64, u64)>);

impl Rest {
    pub fn begin(system: &System) -> Self {
        let tally = |(key, record): (&Key, &super::Record)| {
            (key.clone(), (record.writes, error_count(system, key)))
        };
        Self(system.monitor.records.iter().map(tally).collect())
    }

    pub fn check(&self, system: &System) -> Result<(), Breach> {
        for (key, (writes, errors)) in Self::begin(system).0 {
            let (writes_before, errors_before) = self.0.get(&key).copied().unwrap_or_default();
            let allowed = if errors_before > 0 { MOST_WRITES_OF_A_RETRY } else { 0 };
            if writes - writes_before > allowed || errors > errors_before + 1 {
                let count = writes - writes_before;
                return Err(breach(
                    P7,
                    &key,
                    format_args!("it caused {count} writes in an hour of rest"),
                ));
            }
        }
        Ok(())
    }
}

/// The hosts that rest with an error. If a restart of the operator cures one, its cause was gone.
pub struct Errors(Vec<Key>);

impl Errors {
    pub fn of(system: &System) -> Option<Self> {
        let failing = system
            .cluster
            .list(Kind::HOST)
            .filter(|host| host["status"]["operationalStatus"] == "error");
        let hosts: Vec<_> = failing.map(|host| Key::of(host)).collect();
        (!hosts.is_empty()).then_some(Self(hosts))
    }

    pub fn check_remain(&self, system: &System) -> Result<(), Breach> {
        match self.0.iter().find(|host| error_count(system, host) == 0) {
            Some(host) => {
                Err(breach(P7, host, "it kept an error until the operator was restarted"))
            }
            None => Ok(()),
        }
    }
}

fn error_count(system: &System, host: &Key) -> u64 {
    system
        .cluster
        .get(Kind::HOST, host)
        .and_then(|host| host["status"]["errorCount"].as_u64())
        .unwrap_or(0)
}
