//! Which steps run on real hardware, and the reboots that go with them.

use pyrite_api_spec::admin::BootSource;
use serde_json::{Value, json};

use crate::lab::{ACTIVE, Lab, assert_has, step};

fn with(mut step: Value, key: &str, value: Value) -> Value {
    step[key] = value;
    step
}

fn bios(value: &str) -> Value {
    let settings = json!([{"name": "ProcTurboMode", "value": value}]);
    with(step("bios.apply_configuration"), "args", json!({"settings": settings}))
}

fn steps_run(lab: &Lab) -> Vec<Value> {
    lab.journal("", "step").into_iter().map(|mut entry| entry["step"].take()).collect()
}

#[test]
fn a_bios_step_reboots_without_the_agent_and_only_for_a_change() {
    let lab = Lab::after(&["manage"]);
    let apply = "bios.apply_configuration";
    lab.provision(json!({"target": "clean", "clean_steps": [bios("Enabled")]})).expect(202);
    assert_eq!(lab.sights().join(", "), format!("cleaning L, cleaning L {apply}, manageable"));
    assert_eq!(lab.server().counters.power_ons, 0);

    lab.provision(json!({"target": "clean", "clean_steps": [bios("Disabled")]})).expect(202);
    assert!(lab.sights().contains(&format!("clean wait {apply}")));
    let server = lab.server();
    assert_eq!((server.counters.power_ons, server.booted_from), (1, Some(BootSource::Disk)));
}

#[test]
fn a_bios_step_among_the_agents_reboots_into_the_agent() {
    let lab = Lab::after(&["manage"]);
    let steps = [bios("Disabled"), step("deploy.erase_devices")];
    lab.provision(json!({"target": "clean", "clean_steps": steps})).expect(202);
    lab.idle();
    let counters = lab.server().counters;
    assert_eq!((lab.state().as_str(), counters.power_ons, counters.wipes), ("manageable", 2, 1));
}

#[test]
fn a_value_that_the_registry_does_not_allow_fails_the_step_and_changes_nothing() {
    let lab = Lab::after(&["manage"]);
    lab.provision(json!({"target": "clean", "clean_steps": [bios("Sometimes")]})).expect(202);
    lab.idle();
    assert_has(&lab.node(), json!({"provision_state": "clean failed", "fault": "clean failure"}));
    let server = lab.server();
    assert_eq!(
        (server.bios["ProcTurboMode"].as_deref(), server.counters.power_ons),
        (Some("Enabled"), 0)
    );
}

#[test]
fn a_cleaning_waits_for_the_agent_after_a_firmware_update_only_if_a_step_follows() {
    let settings = json!([{"component": "bios", "url": "http://x.test/9.bin"}]);
    let update = with(step("firmware.update"), "args", json!({"settings": settings}));
    let erase = step("deploy.erase_devices");
    for (steps, left_in) in
        [(json!([update]), None), (json!([update, erase]), Some(BootSource::Agent))]
    {
        let lab = Lab::after(&["manage"]);
        lab.provision(json!({"target": "clean", "clean_steps": steps})).expect(202);
        lab.idle();
        assert_eq!((lab.state().as_str(), lab.server().booted_from), ("manageable", left_in));
    }
}

#[test]
fn servicing_the_bmcs_firmware_leaves_the_instance_running() {
    for (component, reboots) in [("bmc", 0), ("bios", 1)] {
        let lab = Lab::after(ACTIVE);
        let before = lab.server().counters.power_ons;
        let settings = json!([{"component": component, "url": "http://x.test/9.bin"}]);
        let update = with(step("firmware.update"), "args", json!({"settings": settings}));
        lab.provision(json!({"target": "service", "service_steps": [update]})).expect(202);
        lab.idle();
        let server = lab.server();
        assert_eq!((lab.state().as_str(), &*server.firmware[component]), ("active", "9"));
        assert_eq!(server.counters.power_ons - before, reboots);
        assert_eq!(server.booted_from, Some(BootSource::Disk));
    }
}

#[test]
fn a_failure_at_the_bmc_puts_a_serviced_node_into_maintenance() {
    let lab = Lab::after(ACTIVE);
    lab.rule(json!({"step": "bios.apply_configuration"}), json!({"fail": "job lost"}));
    lab.provision(json!({"target": "service", "service_steps": [bios("Disabled")]})).expect(202);
    lab.idle();
    let failed = json!({"provision_state": "service failed", "fault": "service failure"});
    assert_has(&lab.node(), failed);
    assert_eq!(lab.node()["service_step"], json!({}));
}

#[test]
fn software_raid_shows_in_the_properties() {
    let lab = Lab::after(&["manage"]);
    lab.set("/raid_interface", json!("agent")).expect(200);
    let disks = json!([{"size_gb": 100, "raid_level": "1", "is_root_volume": true}]);
    lab.call("PUT", "/v1/nodes/a/states/raid", json!({"logical_disks": disks})).expect(204);
    let clean = |name| {
        lab.provision(json!({"target": "clean", "clean_steps": [step(name)]})).expect(202);
        lab.idle();
        lab.node()
    };
    let node = clean("raid.create_configuration");
    assert_eq!(node["raid_config"]["logical_disks"], disks);
    assert_has(&node["properties"], json!({"local_gb": 100, "capabilities": "raid_level:1"}));
    assert_eq!(clean("raid.delete_configuration")["raid_config"], json!({}));
}

#[test]
fn deploy_steps_run_by_priority_and_holds_are_dropped() {
    let lab = Lab::after(&["manage", "provide"]);
    let at = |name, priority: u8| with(step(name), "priority", priority.into());
    let steps = [
        at("deploy.inject_files", 70),
        at("deploy.hold", 90),
        at("deploy.switch_to_tenant_network", 0),
    ];
    lab.provision(json!({"target": "active", "deploy_steps": steps})).expect(202);
    lab.idle();
    let expected = "erase_devices_metadata deploy write_image inject_files prepare_instance_boot \
        tear_down_agent boot_instance";
    let expected: Vec<_> = expected.split(' ').map(|name| format!("deploy.{name}")).collect();
    assert_eq!(steps_run(&lab), expected);
}

#[test]
fn a_bad_deploy_step_is_refused_at_once_unless_only_the_agent_could_know() {
    let lab = Lab::after(&["manage", "provide"]);
    let deploy = |names: &[&str]| {
        let steps: Vec<_> =
            names.iter().map(|name| with(step(name), "priority", 50.into())).collect();
        lab.provision(json!({"target": "active", "deploy_steps": steps}))
    };
    deploy(&["deploy.deploy"]).refused(400, "core step");
    deploy(&["bios.apply_configuration"]).refused(400, "settings");
    deploy(&["bios.factory_reset", "bios.factory_reset"]).refused(400, "twice");
    deploy(&["deploy.polish"]).expect(202);
    lab.idle();
    assert_eq!((lab.state().as_str(), lab.server().counters.deploys), ("deploy failed", 0));
}

#[test]
fn a_node_shows_its_steps_and_its_agent_while_it_waits() {
    let lab = Lab::after(&["manage"]);
    lab.hold("provide", json!({"step": "erase_devices_metadata"}));
    let erase = json!({
        "step": "erase_devices_metadata",
        "interface": "deploy",
        "priority": 10,
        "reboot_requested": false,
        "abortable": true,
        "requires_ramdisk": true,
    });
    let node = lab.node();
    assert_has(&node, json!({"clean_step": erase, "deploy_interface": "direct"}));
    let notes =
        json!({"clean_steps": [erase], "clean_step_index": 0, "agent_secret_token": "******"});
    assert_has(&node["driver_internal_info"], notes);
    lab.run("abort");
    let notes = json!({"clean_steps": null, "agent_url": null, "agent_secret_token": null});
    assert_has(&lab.node()["driver_internal_info"], notes);
}

#[test]
fn rebuilding_writes_again_without_cleaning() {
    let lab = Lab::after(ACTIVE);
    lab.run("rebuild");
    let counters = lab.server().counters;
    assert_eq!((lab.state().as_str(), counters.wipes, counters.deploys), ("active", 1, 2));
}
