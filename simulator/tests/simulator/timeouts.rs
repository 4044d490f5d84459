//! Ironic gives up on an agent that does not call back.

use pyrite_api_spec::admin::Power::{Off, On};
use serde_json::json;

use crate::lab::{Lab, MANAGEABLE, assert_has};

#[test]
fn each_wait_state_has_its_own_time_out() {
    for (verbs, verb, setting, waiting, failed, power) in [
        (MANAGEABLE, "inspect", "inspect_wait_timeout", "inspect wait", "inspect failed", On),
        (MANAGEABLE, "provide", "clean_callback_timeout", "clean wait", "clean failed", Off),
        (
            &["manage", "adopt"],
            "rebuild",
            "deploy_callback_timeout",
            "wait call-back",
            "deploy failed",
            On,
        ),
        (
            &["manage", "adopt"],
            "service",
            "service_callback_timeout",
            "service wait",
            "service failed",
            Off,
        ),
    ] {
        let lab = Lab::after(verbs);
        let settings = json!({setting: "1m", "durations": {"agent_boot": "5m"}});
        lab.call("PATCH", "/admin/config", settings).expect(200);
        lab.verb(verb).expect(202);
        lab.advance("59s");
        assert_eq!(lab.state(), waiting);
        lab.advance("3s");
        let node = lab.node();
        assert_has(&node, json!({"provision_state": failed, "maintenance": false}));
        assert!(node["last_error"].as_str().unwrap().contains("timeout"), "{node}");
        assert_eq!(lab.server().power, power, "{verb}");
    }
}

#[test]
fn a_delay_can_make_the_agent_late_but_a_long_step_cannot() {
    for (when, state) in [
        (json!({"state": "clean wait"}), "clean failed"),
        (json!({"step": "erase_devices_metadata"}), "available"),
    ] {
        let lab = Lab::after(MANAGEABLE);
        lab.rule(when, json!({"delay": "1h"}));
        lab.run("provide");
        assert_eq!(lab.state(), state);
    }
}

#[test]
fn nothing_times_out_in_maintenance_or_without_a_limit() {
    for in_maintenance in [true, false] {
        let lab = Lab::after(&["manage", "provide"]);
        let rule = lab.hold("active", json!({"step": "write_image"}));
        lab.power("power off").expect(202);
        lab.idle();
        if in_maintenance {
            lab.maintain().expect(202);
        } else {
            lab.call("PATCH", "/admin/config", json!({"deploy_callback_timeout": "0s"}))
                .expect(200);
        }
        lab.delete(&rule).expect(204);
        lab.advance("24h");
        assert_eq!(lab.state(), "wait call-back");
    }
}

#[test]
fn an_agent_that_is_booted_again_ends_the_wait_but_not_its_write() {
    for (when, state) in [("deploy", "active"), ("write_image", "deploy failed")] {
        let lab = Lab::after(&["manage", "adopt"]);
        let rule = lab.hold("rebuild", json!({"step": when, "state": "wait call-back"}));
        lab.power("power off").expect(202);
        lab.idle();
        lab.delete(&rule).expect(204);
        lab.advance("10m");
        lab.power("power on").expect(202);
        lab.advance("1m");
        assert_eq!(lab.state(), state);
    }
}
