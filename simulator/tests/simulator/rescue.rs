//! Rescue with the agent.

use pyrite_api_spec::admin::{BootSource, Power};
use serde_json::{Value, json};

use crate::lab::{IMAGE, Lab, Reply, assert_has};

fn deployed() -> Lab {
    let lab = Lab::new("agent_rescue: true");
    lab.enroll("a", json!({"rescue_interface": "agent"}));
    ["manage", "provide", "active"].iter().for_each(|verb| lab.run(verb));
    lab
}

fn rescue(lab: &Lab) -> Reply {
    lab.provision(json!({"target": "rescue", "rescue_password": "sesame"}))
}

#[test]
fn metal3_has_no_rescue_unless_it_is_enabled() {
    let lab = Lab::after(&["manage", "adopt"]);
    rescue(&lab).refused(400, "does not support rescue");
    assert_eq!(lab.node()["instance_info"]["rescue_password"], Value::Null);
    lab.maintain().expect(202);
    lab.set("/rescue_interface", json!("agent")).refused(400, "no-rescue");
    let driver = deployed().get("/v1/drivers/redfish").expect(200);
    assert_eq!(driver["enabled_rescue_interfaces"], json!(["no-rescue", "agent"]));
}

#[test]
fn the_server_goes_into_the_agent_and_back_with_its_disk_untouched() {
    let lab = deployed();
    rescue(&lab).expect(202);
    assert_eq!(lab.sights(), ["rescuing L", "rescue wait", "rescuing L", "rescue"]);
    assert_eq!(lab.server().booted_from, Some(BootSource::Agent));
    assert_eq!(lab.node()["instance_info"]["rescue_password"], Value::Null);
    lab.run("unrescue");
    let server = lab.server();
    assert_eq!(
        (server.booted_from, server.image.as_deref()),
        (Some(BootSource::Disk), Some(IMAGE))
    );
    assert_eq!(lab.state(), "active");
}

#[test]
fn an_abort_leaves_no_error_and_a_time_out_powers_off() {
    for (aborts, power) in [(true, Power::On), (false, Power::Off)] {
        let lab = deployed();
        lab.rule(json!({"state": "rescue wait"}), json!({"delay": "1h"}));
        rescue(&lab).expect(202);
        lab.advance("1m");
        if aborts {
            lab.verb("abort").expect(202);
        }
        lab.idle();
        let node = lab.node();
        assert_has(&node, json!({"provision_state": "rescue failed", "maintenance": false}));
        assert_eq!((node["last_error"].is_null(), lab.server().power), (aborts, power));
        assert_eq!(node["instance_info"]["rescue_password"], Value::Null);
    }
}
