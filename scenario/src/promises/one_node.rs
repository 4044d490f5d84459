//! P4: a host has at most one node, which goes before the host does. No other node is removed.

use pyrite_api_spec::ProvisionState as State;
use pyrite_operator::seam::{Key, Kind};
use pyrite_simulator::Simulator;
use serde_json::Value;
use uuid::Uuid;

use super::Excuse;
use super::Promise::P4;
use super::records::{Actor, Label, MARK, Records, World};
use super::verdict::Breach;
use crate::file::RequestKind as Is;
use crate::names::host_of_node;

pub fn write_arrives(records: &Records, write: &Label, actor: Actor, simulator: &Simulator) {
    let node = write.node.filter(|_| write.kind == Is::DeleteNode && actor == Actor::Operator);
    let Some(node) = node.and_then(|it| simulator.node(&it.to_string())) else { return };
    let host = write.host.clone().or_else(|| host_of_node(node.name.as_deref()?));
    match host.map(|host| records.hosts.get(&host).is_some_and(|it| it.latest.is_some())) {
        None => records
            .verdict
            .note(Err(Breach(P4, format!("the node {} of no host was deleted", node.uuid)))),
        Some(false) if !records.is_operators(&node) => {
            records.sent(P4, write, None, "the node is not one that the operator made");
        }
        Some(_) => {}
    }
}

pub fn node_created(records: &Records, host: &Key, created: Uuid, simulator: &Simulator) {
    records.verdict.test(P4);
    let mark_of = |node: &Uuid| Some(simulator.node(&node.to_string())?.extra[MARK].take());
    let Some(mark) = mark_of(&created).filter(|mark| !mark.is_null()) else { return };
    let nodes = records.hosts.get(host).into_iter().flat_map(|it| &it.nodes);
    let count = nodes.filter(|node| mark_of(node).as_ref() == Some(&mark)).count();
    if count > 1 {
        records.verdict.fail_unless(
            records.meddling(host),
            P4,
            host,
            format_args!("it has {count} nodes"),
        );
    }
}

pub fn host_released(records: &Records, released: &Value, world: World) {
    let (key, id) = (Key::of(released), &released["status"]["provisioning"]["ID"]);
    let by_id = id.as_str().and_then(|id| world.simulator.node(id));
    let by_id = by_id.filter(|node| node.name.as_deref().and_then(host_of_node).is_none());
    let Some(node) = world.node(&key).or(by_id) else { return };
    // The node in use that an earlier host has left is not this one's to remove.
    let is_its_own = *id == node.uuid.to_string()
        || records.verdict.is_foreign() && records.is_operators(&node)
        || node.extra[MARK] == released["metadata"]["uid"]
        || matches!(node.state, State::Enroll | State::Manageable | State::Available);
    if is_its_own {
        let excuse = records.latecomers.get(&node.uuid).copied();
        let excuse = excuse.or(Excuse::Meddling.when(records.foreign_nodes.contains(&node.uuid)));
        records.verdict.fail_unless(
            excuse,
            P4,
            &key,
            "the finalizer went although the node is still there",
        );
    }
}

pub fn ended(records: &Records, world: World) {
    for node in world.simulator.nodes() {
        let Some(host) = node.name.as_deref().and_then(host_of_node) else { continue };
        let is_ours = records.is_operators(&node) && node.state == State::Enroll;
        if is_ours && world.cluster.get(Kind::HOST, &host).is_none() {
            records.verdict.fail(P4, &host, "the host is gone, but the node made for it is not");
        }
    }
}
