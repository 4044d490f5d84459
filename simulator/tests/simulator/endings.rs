//! Aborts, failures, deletions and restarts, as observed on real Ironic.

use pyrite_api_spec::admin::Power::{Off, On};
use serde_json::{Value, json};

use crate::lab::{ACTIVE, AVAILABLE, IMAGE, Lab, MANAGEABLE, NODE, assert_has, step};

#[track_caller]
fn assert_error(lab: &Lab, fragment: &str) {
    let error = lab.sim.node("a").unwrap().last_error.unwrap_or_default();
    assert!(error.contains(fragment), "{error:?} lacks {fragment:?}");
}

#[test]
fn abort_is_refused_at_rest_and_while_locked() {
    for verbs in [&[], MANAGEABLE, AVAILABLE, ACTIVE] {
        Lab::after(verbs).verb("abort").refused(400, "can not be performed on node");
    }
    for (verbs, verb, state) in [
        (&[][..], "manage", "verifying"),
        (MANAGEABLE, "inspect", "inspecting"),
        (MANAGEABLE, "provide", "cleaning"),
        (AVAILABLE, "active", "deploying"),
    ] {
        let lab = Lab::after(verbs);
        lab.hold(verb, json!({"state": state}));
        lab.verb("abort").refused(409, "is locked by host");
        lab.maintain().refused(409, "is locked by host");
        lab.delete(NODE).refused(409, "is locked by host");
    }
}

#[test]
fn abort_in_each_wait_state() {
    let (erase, write) = ("erase_devices_metadata", "write_image");
    for (verbs, verb, key, at, state, power, error) in [
        (
            MANAGEABLE,
            "inspect",
            "state",
            "inspect wait",
            "inspect failed",
            On,
            "aborted by request",
        ),
        (MANAGEABLE, "provide", "state", "clean wait", "clean failed", Off, "clean operation was"),
        (MANAGEABLE, "provide", "step", erase, "clean failed", Off, erase),
        (AVAILABLE, "active", "step", write, "deploy failed", On, "deploy operation was aborted"),
        (ACTIVE, "service", "state", "service wait", "active", On, "service operation was aborted"),
        (ACTIVE, "service", "step", "burnin_cpu", "active", On, "burnin_cpu"),
    ] {
        let lab = Lab::after(verbs);
        lab.hold(verb, json!({key: at}));
        lab.run("abort");
        let steps = json!({"clean_step": {}, "deploy_step": {}, "service_step": {}});
        assert_has(&lab.node(), steps);
        assert_has(&lab.node(), json!({"provision_state": state, "maintenance": false}));
        assert_eq!(lab.server().power, power, "{at}");
        assert_error(&lab, error);
        lab.verb("abort").expect(400);
    }
}

#[test]
fn aborting_a_deployment_needs_1_110_and_the_write_goes_on() {
    let mut lab = Lab::after(AVAILABLE);
    let rule = lab.hold("active", json!({"state": "wait call-back"}));
    lab.version = "1.109";
    lab.verb("abort").refused(406, "not acceptable");
    lab.version = "1.110";
    lab.verb("abort").expect(202);
    let node = lab.node();
    assert_has(&node, json!({"provision_state": "deploy failed", "last_error": null}));
    assert_has(&node, json!({"reservation": "conductor.test", "target_provision_state": "active"}));
    assert_eq!(node["deploy_step"]["step"], "write_image");

    lab.idle();
    lab.maintain().expect(202);
    lab.delete(NODE).expect(204);
    lab.idle();
    assert_eq!(lab.server().image, None);
    lab.delete(&rule).expect(204);
    lab.idle();
    assert_eq!(lab.server().image.as_deref(), Some(IMAGE));
}

#[test]
fn with_virtual_media_an_abort_or_failure_powers_off() {
    for then in [json!({"pause": true}), json!({"fail": "disk full"})] {
        let lab = Lab::after(AVAILABLE);
        lab.set("/boot_interface", json!("redfish-virtual-media")).expect(200);
        let rule = lab.rule(json!({"step": "write_image"}), then.clone());
        lab.run("active");
        if then["pause"] == true {
            lab.run("abort");
        }
        lab.delete(&rule).expect(204);
        lab.idle();
        let server = lab.server();
        assert_eq!(
            (lab.state().as_str(), server.power, server.image),
            ("deploy failed", Off, None)
        );
        assert_eq!(lab.node()["last_error"].is_null(), then["pause"] != true);
    }
}

#[test]
fn an_abort_waits_for_a_step_that_is_not_abortable() {
    let lab = Lab::after(AVAILABLE);
    let rule = lab.rule(json!({"step": "deploy.inject_files"}), json!({"pause": true}));
    let mut inject = step("deploy.inject_files");
    inject["priority"] = 70.into();
    lab.provision(json!({"target": "active", "deploy_steps": [inject]})).expect(202);
    lab.idle();
    lab.run("abort");
    lab.run("abort");
    assert_eq!(lab.state(), "wait call-back");
    assert_eq!(lab.node()["deploy_step"]["abort_after"], true);
    lab.delete(&rule).expect(204);
    lab.idle();
    assert_eq!((lab.state().as_str(), lab.server().power), ("deploy failed", On));
    assert_error(&lab, "inject_files");
}

#[test]
fn undeploying_from_wait_call_back_cuts_the_write_short() {
    let lab = Lab::after(AVAILABLE);
    lab.hold("active", json!({"state": "wait call-back"}));
    lab.set("/automated_clean", json!(false)).refused(409, "state transition is in progress");
    lab.hold("deleted", json!({"state": "clean wait"}));
    lab.verb("deleted").expect(400);
    lab.power("power off").refused(400, "can not be performed on node");
    lab.run("abort");
    let server = lab.server();
    assert_eq!((server.power, server.image, server.counters.wipes), (Off, None, 1));
    assert_eq!(lab.node()["deploy_step"]["step"], "write_image");
}

#[test]
fn a_node_that_loses_its_agent_times_out() {
    let lab = Lab::after(AVAILABLE);
    let rule = lab.hold("active", json!({"state": "wait call-back"}));
    lab.power("power off").expect(202);
    lab.advance("2h");
    assert_eq!(lab.state(), "wait call-back");
    lab.delete(&rule).expect(204);
    lab.advance("79m");
    assert_eq!(lab.state(), "wait call-back");
    lab.advance("2m");
    assert_eq!((lab.state().as_str(), lab.server().image), ("deploy failed", None));
    assert_error(&lab, "timeout");
}

#[test]
fn failures_end_as_in_ironic() {
    for (verbs, verb, key, at, state, fault) in [
        (&[][..], "manage", "state", "verifying", "enroll", Value::Null),
        (MANAGEABLE, "inspect", "state", "inspect wait", "inspect failed", Value::Null),
        (MANAGEABLE, "adopt", "state", "adopting", "adopt failed", Value::Null),
        (MANAGEABLE, "clean", "step", "erase_devices", "clean failed", json!("clean failure")),
        (AVAILABLE, "active", "step", "write_image", "deploy failed", Value::Null),
        (ACTIVE, "service", "step", "burnin_cpu", "service failed", Value::Null),
        (ACTIVE, "deleted", "power", "off", "error", Value::Null),
    ] {
        let lab = Lab::after(verbs);
        lab.rule(json!({key: at}), json!({"fail": "it broke"}));
        lab.run(verb);
        let expected = json!({"provision_state": state, "fault": fault, "reservation": null});
        assert_has(&lab.node(), expected);
        assert_eq!(lab.node()["maintenance"], !fault.is_null());
        assert_error(&lab, "it broke");
        if key == "step" {
            assert_error(&lab, at);
            assert_eq!(lab.server().power, On);
        }
    }
}

#[test]
fn manage_keeps_the_last_error_and_an_unknown_step_fails_cleaning() {
    let lab = Lab::after(MANAGEABLE);
    lab.provision(json!({"target": "clean", "clean_steps": [step("deploy.polish")]})).expect(202);
    lab.idle();
    let failed = json!({"provision_state": "clean failed", "target_provision_state": "manageable"});
    assert_has(&lab.node(), failed);
    lab.verb("manage").expect(202);
    assert_has(&lab.node(), json!({"provision_state": "manageable", "reservation": null}));
    assert_error(&lab, "deploy.polish");
}

#[test]
fn deletion_depends_on_state_and_never_touches_the_server() {
    for verbs in [&[], MANAGEABLE, AVAILABLE] {
        Lab::after(verbs).delete(NODE).expect(204);
    }
    let (active, waiting, associated) =
        (Lab::after(ACTIVE), Lab::after(MANAGEABLE), Lab::after(&[]));
    waiting.hold("inspect", json!({"state": "inspect wait"}));
    associated.set("/instance_uuid", json!("00000000-0000-4000-8000-000000000001")).expect(200);
    for (lab, fragment) in [
        (active, "Can not delete node"),
        (waiting, "Can not delete node"),
        (associated, "is associated with instance"),
    ] {
        let before = lab.server();
        lab.delete(NODE).refused(409, fragment);
        lab.maintain().expect(202);
        lab.delete(NODE).expect(204);
        lab.idle();
        lab.get(NODE).refused(404, "could not be found");
        assert_eq!(lab.get("/v1/ports").body["ports"], json!([]));
        assert_eq!(lab.server(), before);
    }
}

#[test]
fn a_restart_fails_locked_work_and_lets_waiting_work_go_on() {
    for (at, state) in [("deploying", "deploy failed"), ("wait call-back", "active")] {
        let lab = Lab::after(AVAILABLE);
        let rule = lab.hold("active", json!({"state": at}));
        lab.call("POST", "/admin/restart", json!({"database": "keep", "down_for": "5s"}))
            .expect(200);
        lab.delete(&rule).expect(204);
        lab.advance("4s");
        lab.get(NODE).expect(503);
        assert_ne!(lab.state(), "active");
        lab.idle();
        assert_has(
            &lab.get(NODE).expect(200),
            json!({"provision_state": state, "reservation": null}),
        );
    }
}

#[test]
fn a_lost_database_leaves_the_server_to_be_adopted() {
    let lab = Lab::after(ACTIVE);
    let before = lab.server();
    lab.call("POST", "/admin/restart", json!({"database": "lose"})).expect(200);
    lab.get(NODE).expect(404);
    lab.enroll("a", json!({}));
    lab.run("manage");
    lab.run("adopt");
    assert_has(&lab.node(), json!({"provision_state": "active", "power_state": "power on"}));
    assert_eq!(lab.server(), before);
}
