//! What Ironic does with `fake-hardware`, as observed.

use serde_json::{Value, json};

use crate::lab::{Lab, NODE, assert_has, step};

fn fake_after(verbs: &[&str]) -> Lab {
    let lab = Lab::new("profile: fake");
    lab.enroll("a", json!({"driver": "fake-hardware"}));
    verbs.iter().for_each(|verb| lab.run(verb));
    lab
}

fn service(lab: &Lab, steps: &[&str]) {
    let steps: Vec<_> = steps.iter().map(|name| step(name)).collect();
    lab.provision(json!({"target": "service", "service_steps": steps})).expect(202);
    lab.advance("1s");
}

#[test]
fn a_deployment_leaves_its_marks_and_undeploying_removes_them() {
    let lab = fake_after(&["manage", "provide"]);
    lab.set("/instance_info/project_id", json!("tenant")).expect(200);
    lab.run("active");
    let marks = json!({
        "automatic_lessee": true,
        "clean_steps": null,
        "deploy_steps": null,
        "is_whole_disk_image": true,
    });
    assert_has(&lab.node(), json!({"driver_internal_info": marks, "lessee": "tenant"}));
    assert_eq!(lab.node()["instance_info"]["image_type"], "whole-disk");

    lab.run("deleted");
    let marks = json!({"clean_steps": null, "deploy_steps": null});
    let bare = json!({"driver_internal_info": marks, "lessee": null, "instance_info": {}});
    assert_has(&lab.node(), bare);
    assert_eq!(lab.node()["power_state"], Value::Null);
}

#[test]
fn rescue_keeps_its_password_until_the_instance_goes() {
    let lab = fake_after(&["manage", "adopt"]);
    lab.provision(json!({"target": "rescue", "rescue_password": " "})).expect(400);
    lab.provision(json!({"target": "rescue", "rescue_password": "sesame"})).expect(202);
    assert_eq!(lab.sights(), ["rescuing L", "rescue"]);
    lab.verb("unrescue").expect(202);
    assert_eq!(lab.sights(), ["unrescuing L", "active"]);
    let masked = json!({"rescue_password": "******", "hashed_rescue_password": "******"});
    assert_has(&lab.get(NODE).body["instance_info"], masked);
}

#[test]
fn maintenance_protection_and_retirement_rule_out_verbs() {
    let lab = fake_after(&["manage"]);
    lab.set("/retired", json!(true)).expect(200);
    lab.verb("provide").refused(400, "is retired");
    lab.run("adopt");
    lab.set("/protected", json!(true)).expect(200);
    lab.verb("deleted").refused(403, "is protected");
    lab.verb("rebuild").refused(403, "is protected");
    lab.set("/protected", json!(false)).expect(200);
    lab.maintain().expect(202);
    lab.verb("service").refused(400, "maintenance");
    lab.run("deleted");
    assert_eq!(lab.state(), "manageable");
    lab.verb("clean").refused(400, "maintenance");
}

#[test]
fn an_image_that_ironic_cannot_place_is_refused() {
    let lab = fake_after(&["manage", "provide"]);
    lab.set("/instance_info", json!({"image_source": "os.raw"})).expect(200);
    lab.verb("active").refused(400, "image_source");
    lab.set("/instance_info", json!({})).expect(200);
    lab.run("active");
    lab.verb("rebuild").refused(400, "image_source");
}

#[test]
fn bios_settings_are_those_last_applied() {
    let lab = fake_after(&["manage"]);
    let names = |steps: Value| {
        lab.provision(json!({"target": "clean", "clean_steps": steps})).expect(202);
        lab.idle();
        let settings = lab.get("/v1/nodes/a/bios").expect(200)["bios"].take();
        settings.as_array().unwrap().iter().map(|s| s["name"].clone()).collect::<Vec<_>>()
    };
    for name in ["first", "second"] {
        let mut apply = step("bios.apply_configuration");
        apply["args"]["settings"] = json!([{"name": name, "value": 1}]);
        assert_eq!(names(json!([apply])), [name]);
    }
    assert_eq!(names(json!([step("bios.factory_reset")])), [""; 0]);
}

#[test]
fn steps_that_validation_refuses_fail_without_maintenance() {
    let mut extra = step("bios.factory_reset");
    extra["args"]["force"] = true.into();
    for (asked, disable_ramdisk, fragment) in [
        (step("raid.create_configuration"), false, "does not support"),
        (step("bios.apply_configuration"), false, "lacks the argument settings"),
        (extra, false, "takes no argument force"),
        (step("bios.factory_reset"), true, "ramdisk"),
    ] {
        let lab = fake_after(&["manage"]);
        let body =
            json!({"target": "clean", "clean_steps": [asked], "disable_ramdisk": disable_ramdisk});
        lab.provision(body).expect(202);
        lab.idle();
        let node = lab.node();
        assert_has(&node, json!({"provision_state": "clean failed", "maintenance": false}));
        assert_eq!(node["driver_internal_info"]["clean_steps"], json!([asked]));
        assert!(node["last_error"].as_str().unwrap().contains(fragment), "{node}");
    }
}

#[test]
fn a_hold_counts_only_among_service_steps_that_fail_validation() {
    let lab = fake_after(&["manage", "adopt"]);
    service(&lab, &["deploy.hold", "vendor.log_passthrough"]);
    assert_eq!(lab.state(), "active");

    service(&lab, &["power.power_on", "deploy.hold", "deploy.polish"]);
    let held = json!({"provision_state": "service hold", "power_state": "power on"});
    assert_has(&lab.node(), held);
    assert_has(&lab.node(), json!({"service_step": step("deploy.hold"), "reservation": null}));
    lab.run("unhold");
    assert_has(
        &lab.node(),
        json!({"provision_state": "service failed", "fault": "service failure"}),
    );

    lab.verb("abort").refused(409, "maintenance");
    lab.delete("/v1/nodes/a/maintenance").expect(202);
    lab.run("abort");
    assert_has(&lab.node(), json!({"provision_state": "active", "target_provision_state": null}));
}

#[test]
fn a_step_that_waits_for_nobody_defers_an_abort_and_times_out() {
    let lab = fake_after(&["manage", "adopt"]);
    service(&lab, &["vendor.trigger_servicewait"]);
    lab.verb("abort").expect(202);
    assert_eq!(lab.state(), "service wait");
    assert_eq!(lab.node()["service_step"]["abort_after"], true);
    lab.advance("30m");
    assert_has(&lab.node(), json!({"provision_state": "service failed", "maintenance": true}));
}

#[test]
fn invalid_service_steps_without_a_ramdisk_leave_the_node_stuck_until_a_restart() {
    let lab = fake_after(&["manage", "adopt"]);
    let steps = [step("deploy.polish")];
    lab.provision(json!({"target": "service", "service_steps": steps, "disable_ramdisk": true}))
        .expect(202);
    lab.idle();
    assert_has(&lab.node(), json!({"provision_state": "servicing", "reservation": null}));
    lab.call("POST", "/admin/restart", json!({})).expect(200);
    assert_eq!(lab.state(), "service failed");
}

#[test]
fn power_sync_clears_an_old_error_only_where_there_is_a_history() {
    for (history, is_cleared) in [(true, true), (false, false)] {
        let lab = fake_after(&["manage"]);
        lab.call("PATCH", "/admin/config", json!({"node_history": history})).expect(200);
        lab.run("clean");
        lab.advance("1m");
        assert!(lab.node()["last_error"].is_string());
        lab.advance("2m");
        assert_eq!(lab.node()["last_error"].is_null(), is_cleared);
    }
}

#[test]
fn too_many_deployments_at_once_get_503() {
    let lab = Lab::new("{profile: fake, nodes: 2, max_concurrent_deploy: 1}");
    let deploy = |node| {
        lab.call("PUT", &format!("/v1/nodes/{node}/states/provision"), json!({"target": "active"}))
    };
    deploy("node-0").expect(202);
    deploy("node-1").expect(503);
    lab.idle();
    deploy("node-1").expect(202);
}
