//! P6: no verb takes the number of busy network-booted hosts above the limit.

use pyrite_operator::seam::Key;
use pyrite_simulator::{NodeSummary, Simulator};
use serde_json::Value;
use uuid::Uuid;

use super::Excuse;
use super::Promise::P6;
use super::records::{Actor, Records, is_busy};

pub fn work_starts(records: &Records, host: &Key, started: Uuid, simulator: &Simulator) {
    let limit = records.provisioning_limit;
    if records.busy_nodes.len() < limit {
        return;
    }
    let nodes = records.busy_nodes.keys().filter_map(|uuid| simulator.node(&uuid.to_string()));
    let counts = |node: &NodeSummary| {
        node.boot_interface.ends_with("pxe") && (node.uuid == started || is_busy(node.state))
    };
    let busy: Vec<_> = nodes.filter(counts).map(|node| node.uuid).collect();
    if busy.len() >= limit && records.hosts.len() > limit {
        records.verdict.test(P6);
    }
    if busy.len() > limit && busy.contains(&started) {
        let what = format!("its verb made {} hosts busy, and the limit is {limit}", busy.len());
        let is_anothers =
            |it: &Uuid| records.hosts.values().any(|host| host.meddled && host.nodes.contains(it));
        let is_overdue = |it: &Uuid| {
            matches!(records.busy_nodes.get(it), Some(Actor::Overdue | Actor::Forgotten))
        };
        let excuse = Excuse::LateRequest.when(busy.iter().any(is_overdue));
        let excuse = excuse.or(Excuse::Meddling.when(busy.iter().any(is_anothers)));
        records.verdict.fail_unless(excuse, P6, host, what);
    }
}

pub fn host_stored(records: &Records, key: &Key, host: &Value) {
    let boots_an_iso =
        || host["spec"]["bmc"]["address"].as_str().is_some_and(|it| it.contains("virtualmedia"));
    if host["status"]["operationalStatus"] == "delayed" && boots_an_iso() {
        records.verdict.fail_unless(
            records.meddling(key),
            P6,
            key,
            "it is delayed although it boots an ISO",
        );
    }
}
