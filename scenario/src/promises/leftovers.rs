//! P16: no node, finalizer or resource outlives its host, and no Secret goes while a host needs it.

use std::collections::BTreeSet;

use pyrite_operator::seam::{Key, Kind};
use serde_json::Value;

use super::Excuse;
use super::Promise::P16;
use super::records::{Actor, Records, World};
use super::terms::{FINALIZER, has_our_finalizer, state};
use crate::cluster::{Change, finalizers, is_terminating};
use crate::kinds::PER_HOST;
use crate::names::host_of_node;

/// The kinds of which the operator makes one for each host.
const MADE_FOR_HOSTS: [Kind; 4] =
    [Kind::HARDWARE_DATA, Kind::FIRMWARE_SETTINGS, Kind::FIRMWARE_COMPONENTS, Kind::AGENT_IMAGE];

fn is_held(object: &Value) -> bool {
    finalizers(object)
        .iter()
        .filter_map(Value::as_str)
        .any(|it| it.starts_with(FINALIZER) || it == "dataimage.metal3.io")
}

/// The Secrets without which a server cannot be erased.
fn needed_secrets(host: &Value) -> impl Iterator<Item = Key> {
    let (spec, namespace) = (&host["spec"], Key::of(host).namespace);
    let names = [&spec["bmc"]["credentialsName"], &spec["preprovisioningNetworkDataName"]];
    names.into_iter().filter_map(Value::as_str).map(move |name| Key::new(&namespace, name))
}

pub fn secret_changed(records: &Records, change: &Change, actor: Actor, world: World) {
    let is_let_go =
        change.old.as_deref().is_some_and(is_held) && !change.new.as_deref().is_some_and(is_held);
    if !is_let_go
        || !actor.is_operator()
        || records.verdict.is_foreign()
        || change.new.as_deref().is_some_and(|it| !is_terminating(it))
    {
        return;
    }
    records.verdict.test(P16);
    for host in records.readers.get(&change.key).into_iter().flatten() {
        let has_used =
            |it: &&Value| it["status"]["goodCredentials"]["credentials"]["name"] == change.key.name;
        let host_now = world.resource(Kind::HOST, host).filter(has_used);
        if host_now.is_some_and(|it| {
            has_our_finalizer(it)
                && state(it) != "deleting"
                && needed_secrets(it).any(|it| it == change.key)
        }) {
            let what = format_args!("the Secret {} was let go while it needs it", change.key.name);
            records.verdict.fail_unless(
                records.meddling(host).or(records.hindrance()),
                P16,
                host,
                what,
            );
        }
    }
}

pub fn host_changed(records: &mut Records, key: &Key, host: &Value) {
    for secret in needed_secrets(host) {
        records.readers.entry(secret).or_default().insert(key.clone());
    }
}

pub fn check_nodes(records: &Records, world: World) {
    let (cluster, verdict) = (world.cluster, &records.verdict);
    let is_gone = |host: &Key| cluster.get(Kind::HOST, host).is_none();
    if records.hosts.iter().any(|(_, it)| it.latest.is_none() && !it.asked.is_empty()) {
        verdict.test(P16);
    }
    for node in world.simulator.nodes().iter().filter(|node| records.is_operators(node)) {
        if let Some(host) = node.name.as_deref().and_then(host_of_node).filter(is_gone) {
            let excuse = records.meddling(&host).or(records.latecomers.get(&node.uuid).copied());
            verdict.fail_unless(
                excuse,
                P16,
                &host,
                format_args!("it is gone, and its node is `{}`", node.state),
            );
        }
    }
}

pub fn check_objects(records: &Records, world: World) {
    let (cluster, verdict) = (world.cluster, &records.verdict);
    let is_gone = |host: &Key| cluster.get(Kind::HOST, host).is_none();
    for (kind, object) in
        PER_HOST.into_iter().flat_map(|kind| cluster.list(kind).map(move |it| (kind, it)))
    {
        let key = Key::of(object);
        let is_ours = MADE_FOR_HOSTS.contains(&kind) && records.made.contains(&(kind, key.clone()));
        if is_gone(&key) && (is_held(object) || is_ours) {
            verdict.fail(P16, &key, format_args!("it is gone, and its {} is not", kind.name));
        }
    }
    let mut needed = BTreeSet::new();
    for host in cluster.list(Kind::HOST) {
        needed.extend(needed_secrets(host));
        let is_healthy = records.is_managed(host)
            && host["status"]["operationalStatus"] == "OK"
            && !is_terminating(host);
        let loose = needed_secrets(host).find(|it| {
            world.resource(Kind::SECRET, it).is_some_and(|it| !is_held(it) && !is_terminating(it))
        });
        if let Some(secret) = loose.filter(|_| is_healthy) {
            verdict.fail(
                P16,
                &Key::of(host),
                format_args!("nothing keeps the Secret {}", secret.name),
            );
        }
        if is_healthy && !has_our_finalizer(host) {
            verdict.fail(
                P16,
                &Key::of(host),
                "it has no finalizer, so its server would not be erased",
            );
        }
    }
    for secret in
        cluster.list(Kind::SECRET).filter(|it| is_held(it) && !needed.contains(&Key::of(it)))
    {
        // The operator labels what it holds, and watches only what is labelled.
        let was_hidden = secret["metadata"]["labels"]["environment.metal3.io"].is_null();
        verdict.fail_unless(
            Excuse::Meddling.when(was_hidden),
            P16,
            &Key::of(secret),
            "no host needs this Secret, and it keeps our finalizer",
        );
    }
}
