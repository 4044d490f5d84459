//! P2: a detach in mid-operation waits, or with force aborts; a forced deletion starts nothing.

use pyrite_api_spec::admin::{ServerEvent, Timing};
use pyrite_api_spec::{Microversion, ProvisionState as State};
use pyrite_operator::seam::Key;
use pyrite_simulator::Simulator;

use super::Excuse;
use super::Promise::P2;
use super::records::{Label, Records, World, is_busy};
use super::terms::{Detach, Terms};
use crate::file::RequestKind as Is;

pub fn host_changed(records: &Records, terms: Terms) {
    if terms.abandoned || matches!(terms.detach, Some(Detach::Patient | Detach::Forced)) {
        records.verdict.test(P2);
    }
}

pub fn write_arrives(records: &mut Records, write: &Label, terms: Terms, simulator: &Simulator) {
    use Is::{Abort, Active, Clean, DeleteNode, Deleted, Inspect, Power, Provide, Service};
    let Some(host) = &write.host else { return };
    let can_abort = records.ironic.max_version >= Microversion::ABORT_DEPLOYMENT;
    let node = || simulator.node(&write.node?.to_string());
    let record = records.host_mut(host);
    let (excuse, although) = match (write.kind, terms.detach) {
        (Inspect | Provide | Clean | Active | Deleted | Service | Power, _) if terms.abandoned => {
            (None, "the deletion is forced")
        }
        (Abort | Deleted, Some(Detach::Patient)) => (None, "the detach is not forced"),
        (Deleted, Some(Detach::Forced)) if !can_abort && record.has_waited => {
            record.fell_back = true;
            if record.events.iter().any(|reason| reason == "DetachFallback") {
                return;
            }
            (records.meddling(host), "no event has warned that the disk may be erased")
        }
        // An earlier copy of the fallback has landed meanwhile, and Ironic refuses this one.
        (Deleted, Some(Detach::Forced))
            if record.fell_back && node().is_some_and(|it| it.state == State::Available) =>
        {
            (records.hindrance(), "the node has been undeployed already")
        }
        (Provide | Clean | Deleted, Some(Detach::Forced)) => (None, "the detach is forced"),
        (Abort, _) if !can_abort && node().is_some_and(|it| it.state == State::DeployWait) => {
            (records.hindrance(), "this Ironic cannot abort a deployment")
        }
        (DeleteNode, Some(Detach::Patient))
            if node().is_some_and(|it| it.maintenance && is_busy(it.state)) =>
        {
            (records.hindrance().or(records.meddling(host)), "the operation has not ended")
        }
        _ => return,
    };
    records.sent(P2, write, excuse, although);
}

pub fn server_acts(records: &Records, host: &Key, event: &ServerEvent) {
    if *event == ServerEvent::EraseStarted && records.hosts.get(host).is_some_and(|it| it.fell_back)
    {
        // With shorter timing, a wait state can be over before any poll could see it.
        let is_fast =
            records.ironic.timing != Timing::Realistic || !records.ironic.durations.is_empty();
        let what = "the cleaning after a forced detach was not aborted at its first wait state";
        records.verdict.fail_unless(
            Excuse::TooFast.when(is_fast).or(records.hindrance()),
            P2,
            host,
            what,
        );
    }
}

/// A forced detach has had every chance to abort.
pub fn went_quiet(records: &Records, world: World) {
    for (host, record) in &records.hosts {
        let is_forced = record.terms.detach == Some(Detach::Forced) && !record.terms.paused;
        if is_forced
            && !record.interrupted
            && world.node(host).is_some_and(|it| !it.locked && is_busy(it.state))
        {
            let excuse = records.hindrance().or(records.meddling(host));
            records.verdict.fail_unless(
                excuse,
                P2,
                host,
                "the detach is forced, but nothing was aborted",
            );
        }
    }
}
