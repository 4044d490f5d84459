//! Power sync, and power that nodes share.

use pyrite_api_spec::admin::Power;
use serde_json::{Value, json};

use crate::lab::{ACTIVE, Lab, assert_has};

/// A running node whose plug has been pulled, under an Ironic that restores power.
fn unplugged() -> Lab {
    let lab = Lab::new("force_power_state_during_sync: true");
    lab.enroll("a", json!({}));
    ACTIVE.iter().for_each(|verb| lab.run(verb));
    lab.tamper(json!({"power": "off"}));
    lab
}

#[test]
fn stock_ironic_restores_the_recorded_power() {
    let lab = unplugged();
    lab.advance("2s");
    assert_eq!((lab.server().power, &lab.node()["power_state"]), (Power::On, &json!("power on")));
    assert_eq!(lab.sim.next_deadline(), None);
}

#[test]
fn it_gives_up_on_a_server_that_stays_off() {
    let lab = unplugged();
    let rule = lab.rule(json!({"power": "on"}), json!({"fail": "no supply"}));
    lab.advance("4500ms");
    assert_has(&lab.node(), json!({"fault": "power failure", "power_state": "power off"}));
    assert_eq!(lab.get(&rule).body["hits"], 3);
    lab.advance("1s");
    assert_has(&lab.node(), json!({"maintenance": false, "power_state": "power off"}));
}

#[test]
fn a_child_needs_its_parents_power() {
    let mut lab = Lab::new("profile: fake");
    lab.version = "1.115";
    let parent = lab.enroll("b", json!({"driver": "fake-hardware"}));
    lab.enroll("a", json!({"driver": "fake-hardware", "parent_node": parent}));
    let power_of = |node| lab.get(&format!("/v1/nodes/{node}")).body["power_state"].take();
    assert_eq!(power_of("b"), Value::Null);
    lab.power("power on").expect(202);
    lab.idle();
    assert_eq!([power_of("a"), power_of("b")], ["power on"; 2]);

    for (target, child) in
        [("soft power off", "power on"), ("power on", "power on"), ("power off", "power off")]
    {
        lab.call("PUT", "/v1/nodes/b/states/power", json!({"target": target})).expect(202);
        lab.idle();
        assert_eq!(power_of("a"), child, "after {target}");
    }
}
