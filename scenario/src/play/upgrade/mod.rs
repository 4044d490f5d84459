//! Hosts that the first release stored are taken up where it left them.
//!
//! The two JSON files hold its cluster and its Ironic at the end of `before.yaml`, less the rules.
//! They are stored data, and never change.

use serde_json::Value;

use super::Player;
use crate::file::Scenario;
use crate::kinds::kind_named;
use crate::promises::Actor;

#[test]
fn hosts_of_version_1_go_on_from_every_state_and_condition() {
    // A file is refused for naming hosts that it has not made, so this one is read unchecked.
    let after = Scenario::unchecked(include_str!("after.yaml"));
    let mut player = Player::new(&after).unwrap();
    let system = player.system_mut();
    system.simulator.restore(include_str!("ironic-1.json")).unwrap();
    system.now = system.simulator.now();
    system.journal_read = system.simulator.journal_after(0).last().map_or(0, |entry| entry.seq);
    system.judge.know_nodes(&system.simulator);
    for object in serde_json::from_str::<Vec<Value>>(include_str!("objects-1.json")).unwrap() {
        system.cluster.take_in(kind_named(object["kind"].as_str().unwrap()).unwrap(), object);
    }
    system.review_cluster(Actor::Restore);
    system.disturbed();
    system.crash();
    if let Err(stop) = player.play(&after) {
        panic!("{:?}", stop.into_failure(&after));
    }
}
