//! P13: a used disk is erased before it is handed on, a deleted host's server is off, and a held
//! deletion stays held.

use pyrite_api_spec::admin::{Power, ServerEvent};
use pyrite_operator::seam::Key;
use serde_json::Value;

use super::Promise::P13;
use super::records::{HostRecord, Part, Records, World};
use super::terms::{
    FORCE_DELETE, RESOLVE, STATUS, cleans, detach_options, is_annotated, is_external, state,
};
use super::{Excuse, convergence, unasked};

/// After so many failures in a row, a deletion may go on without that step.
const FAILURES_TO_GIVE_UP: u64 = 4;

fn is_let_go(host: &Value) -> bool {
    detach_options(host).is_some()
        || is_annotated(host, FORCE_DELETE)
        || host["metadata"]["annotations"][RESOLVE] == "keep"
}

/// Another host that names the server has taken it since, and answers for its disk.
fn is_anothers(records: &Records, host: &Key) -> bool {
    records.server_of(host).is_some_and(|server| {
        let is_there = |user: &&Key| records.hosts.get(user).is_some_and(|it| it.latest.is_some());
        let user = server.tenancy.as_ref().map(|it| &it.host);
        user.or(server.used_by.as_ref().filter(is_there)).is_some_and(|user| user != host)
    })
}

/// The disk is handed on, erased or not, so this is the last time that it is judged.
fn hand_on(records: &mut Records, host: &Key, excuse: Option<Excuse>, how: &str) {
    let Some((record, server)) = records.hosts.get(host).zip(records.server_of(host)) else {
        return;
    };
    if is_anothers(records, host) {
        return;
    }
    if server.is_used && !record.has_asked(|it| !cleans(it) || is_external(it)) {
        let is_forgotten = server.is_disowned && server.lost_its_node;
        let excuse =
            excuse.or(Excuse::NoEvidence.when(is_forgotten || unasked::lack_of_evidence(server)));
        let excuse = excuse.or(records.unseen(host, Part::Disk));
        records.verdict.fail_unless(
            excuse,
            P13,
            host,
            format_args!("{how}, and its disk was not erased"),
        );
    }
    records.verdict.test(P13);
    if let Some(server) = records.server_of_mut(host) {
        server.is_used = false;
    }
}

pub fn server_acts(records: &mut Records, address: &str, host: Option<&Key>, event: &ServerEvent) {
    let Some(server) = records.servers.get_mut(address) else { return };
    match event {
        ServerEvent::EraseStarted => server.is_being_erased = true,
        ServerEvent::WriteStarted { .. } | ServerEvent::RamdiskDeployed { .. } => {
            (server.is_used, server.is_being_erased) = (true, false);
            (server.is_disowned, server.lost_its_node) = (false, false);
            server.used_by = host.cloned();
        }
        _ => {}
    }
}

/// Someone else has given the host its status, or has made it anew.
pub fn host_rewritten(records: &mut Records, key: &Key, host: &Value) {
    let knows = is_annotated(host, STATUS) || state(host).contains("provision");
    if let Some(server) = records.server_of_mut(key) {
        server.is_disowned |= !knows;
    }
}

pub fn host_stored(records: &mut Records, key: &Key, old: &Value, new: &Value) {
    if state(old) == "deprovisioning" && state(new) == "available" {
        hand_on(records, key, None, "it is available again");
    }
}

pub fn host_released(records: &mut Records, host: &Value, world: World) {
    let key = Key::of(host);
    let Some(record) = records.hosts.get(&key) else { return };
    records.verdict.test(P13);
    if is_held(record) {
        records.verdict.fail(P13, &key, "it is gone, although its deletion was held");
    }
    if record.has_asked(is_let_go) || !record.was_registered {
        return records.server_of_mut(&key).into_iter().for_each(|it| it.is_used = false);
    }
    let excuse = Excuse::GaveUp.when(record.failures_in_deletion >= FAILURES_TO_GIVE_UP);
    // A second host can take the MAC while Ironic has no node for the first.
    let lost_its_mac =
        world.node(&key).is_none() && record.meddled && convergence::shares_its_mac(records, host);
    let excuse =
        excuse.or(Excuse::BadInput.when(lost_its_mac || !convergence::can_register(world, host)));
    let may_stay_on = record.has_asked(|it| it["spec"]["disablePowerOff"] == true);
    if !may_stay_on && world.server(host).is_some_and(|it| it.power == Power::On) {
        let excuse = excuse
            .or(records.unseen(&key, Part::Power))
            .or(Excuse::LateRequest.when(record.met_late_request));
        records.verdict.fail_unless(
            excuse.or(records.sharing(&key)),
            P13,
            &key,
            "it is gone, and its server is still on",
        );
    }
    hand_on(records, &key, excuse, "it is gone");
}

/// In every version since the deletion was asked for.
fn is_held(record: &HostRecord) -> bool {
    let mut deleted =
        record.asked.iter().filter(|it| crate::cluster::is_terminating(it)).peekable();
    deleted.peek().is_some()
        && deleted
            .all(|it| detach_options(it).is_some_and(|options| options["deleteaction"] == "delay"))
}
