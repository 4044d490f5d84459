//! The sequences that real Ironic goes through.

use pyrite_api_spec::admin::{BootSource, Counters, Power};
use serde_json::json;

use crate::lab::{IMAGE, Lab, NODE, assert_has, step};

#[track_caller]
fn assert_sequence(lab: &Lab, verb: &str, target: &str, expected: &str) {
    lab.verb(verb).expect(202);
    assert_eq!(lab.node()["target_provision_state"], target);
    assert_eq!(lab.sights().join(", ").replace("deploy.", ""), expected);
    let done = json!({"target_provision_state": null, "clean_step": {}, "deploy_step": {}});
    assert_has(&lab.node(), done);
}

const ERASE: &str = "clean wait erase_devices_metadata, cleaning L erase_devices_metadata";
const WRITE: &str = "wait call-back write_image, deploying L write_image, \
    deploying L prepare_instance_boot, deploying L tear_down_agent, \
    deploying L switch_to_tenant_network, deploying L boot_instance, active";

#[test]
fn a_whole_life_with_fast_track() {
    let lab = Lab::after(&[]);
    assert_eq!(lab.node()["power_state"], json!(null));
    assert_sequence(&lab, "manage", "manageable", "verifying L, manageable");
    assert_eq!(lab.node()["power_state"], "power off");

    lab.get("/v1/nodes/a/inventory").refused(404, "could not be found");
    let inspection = "inspecting L, inspect wait, inspecting L, manageable";
    assert_sequence(&lab, "inspect", "manageable", inspection);
    let inventory = lab.get("/v1/nodes/a/inventory").expect(200);
    assert_eq!(inventory["inventory"]["interfaces"][0]["mac_address"], "02:00:00:00:00:61");
    assert_eq!(lab.server().booted_from, Some(BootSource::Agent));

    let cleaning = format!("cleaning L, clean wait, cleaning L, {ERASE}, available");
    assert_sequence(&lab, "provide", "available", &cleaning);
    assert_sequence(&lab, "active", "active", &format!("deploying L, deploying L deploy, {WRITE}"));
    let server = lab.server();
    assert_eq!(
        (server.image.as_deref(), server.booted_from),
        (Some(IMAGE), Some(BootSource::Disk))
    );
    assert_eq!(server.counters, Counters { wipes: 1, deploys: 1, power_ons: 2, power_offs: 1 });

    let undeploy = format!("deleting L, cleaning L, clean wait, cleaning L, {ERASE}, available");
    assert_sequence(&lab, "deleted", "available", &undeploy);
    assert_has(&lab.node(), json!({"instance_info": {}, "deploy_interface": "autodetect"}));
    let server = lab.server();
    assert_eq!((server.image, server.power, server.counters.wipes), (None, Power::On, 2));
}

#[test]
fn only_the_cleaning_after_an_inspection_waits_for_a_live_agent() {
    let lab = Lab::after(&["manage", "inspect"]);
    let rule = lab.hold("provide", json!({"state": "clean wait"}));
    assert_eq!(lab.node()["clean_step"], json!({}));
    assert_eq!(lab.server().counters, Counters { power_ons: 1, ..Counters::default() });
    lab.delete(&rule).expect(204);
    lab.idle();
    lab.run("manage");
    assert_sequence(&lab, "provide", "available", &format!("cleaning L, {ERASE}, available"));
}

#[test]
fn a_packed_config_drive_reaches_the_server_as_it_was_sent() {
    for drive in ["H4sI AAAA\n", "http://images.test/drive.gz"] {
        let lab = Lab::after(&["manage", "provide"]);
        lab.provision(json!({"target": "active", "configdrive": drive})).expect(202);
        lab.idle();
        assert_eq!(lab.server().config_drive, Some(json!(drive)));
    }
}

#[test]
fn without_an_agent_deployment_first_waits_for_one() {
    let lab = Lab::after(&["manage"]);
    lab.set("/automated_clean", json!(false)).expect(200);
    assert_sequence(&lab, "provide", "available", "cleaning L, available");
    assert_eq!(lab.server().counters, Counters::default());
    let boot = "deploying L, deploying L deploy, wait call-back deploy, deploying L deploy";
    assert_sequence(&lab, "active", "active", &format!("{boot}, {WRITE}"));
}

#[test]
fn without_fast_track_the_server_is_left_off() {
    let lab = Lab::new("fast_track: false");
    lab.enroll("a", json!({}));
    for verb in ["manage", "inspect", "provide"] {
        lab.run(verb);
        assert_eq!(lab.server().power, Power::Off, "after {verb}");
    }
}

#[test]
fn a_live_image_is_booted_with_no_wait_and_no_write() {
    let lab = Lab::after(&["manage", "provide"]);
    let live = json!({"boot_iso": "http://images.test/live.iso", "ironic_ramdisk_deploy": true});
    lab.set("/instance_info", live).expect(200);
    assert_sequence(&lab, "active", "active", "deploying L, deploying L deploy, active");
    let server = lab.server();
    assert_eq!((server.booted_from, server.counters.deploys), (Some(BootSource::Iso), 1));
    assert_eq!(server.image, None);
}

#[test]
fn a_custom_agent_runs_the_callers_step() {
    let lab = Lab::after(&["manage", "provide"]);
    lab.set("/deploy_interface", json!("custom-agent")).expect(200);
    let install = json!({"interface": "deploy", "step": "install", "priority": 80, "args": {}});
    let drive = json!({"user_data": "#cloud-config"});
    lab.provision(json!({"target": "active", "deploy_steps": [install], "configdrive": drive}))
        .expect(202);
    let waits: Vec<_> =
        lab.sights().into_iter().filter(|sight| sight.starts_with("wait")).collect();
    assert_eq!(waits, ["wait call-back deploy.install"]);
    assert_eq!(lab.server().config_drive, Some(drive));
}

#[test]
fn adoption_leaves_the_server_alone_and_needs_a_bmc() {
    let lab = Lab::after(&["manage"]);
    let address = json!([{"op": "remove", "path": "/driver_info/redfish_address"}]);
    lab.call("PATCH", NODE, address).expect(200);
    lab.run("adopt");
    assert_has(&lab.node(), json!({"provision_state": "adopt failed", "power_state": null}));

    lab.set("/driver_info/redfish_address", json!("https://bmc.test")).expect(200);
    assert_sequence(&lab, "adopt", "active", "adopting L, active");
    assert_eq!(lab.server().counters, Counters::default());
}

#[test]
fn servicing_reboots_into_the_agent_and_back() {
    let lab = Lab::after(&["manage", "provide", "active"]);
    let before = lab.server().counters.power_ons;
    let expected = "servicing L, service wait, servicing L, service wait burnin_cpu, \
        servicing L burnin_cpu, servicing L, active";
    assert_sequence(&lab, "service", "active", expected);
    let server = lab.server();
    assert_eq!((server.counters.power_ons - before, server.image.as_deref()), (2, Some(IMAGE)));
}

#[test]
fn manual_cleaning_changes_bios_raid_and_firmware() {
    let lab = Lab::after(&["manage"]);
    let disks = json!([{"size_gb": "MAX", "raid_level": "1"}]);
    lab.call("PUT", "/v1/nodes/a/states/raid", json!({"logical_disks": disks})).expect(204);
    let (mut bios, mut firmware) = (step("bios.apply_configuration"), step("firmware.update"));
    bios["args"]["settings"] = json!([{"name": "ProcTurboMode", "value": "Disabled"}]);
    firmware["args"]["settings"] = json!([{"component": "bmc", "url": "http://x.test/2.1.bin"}]);
    let steps = json!([step("raid.create_configuration"), step("deploy.hold"), bios, firmware]);
    lab.provision(json!({"target": "clean", "clean_steps": steps})).expect(202);
    assert_eq!(lab.node()["target_provision_state"], "manageable");
    lab.idle();

    assert_eq!(lab.state(), "manageable");
    assert_eq!(json!(lab.server().raid), disks);
    let volume = &lab.node()["raid_config"]["logical_disks"][0];
    assert_has(volume, json!({"size_gb": 480, "raid_level": "1"}));
    let setting = lab.get("/v1/nodes/a/bios/ProcTurboMode").expect(200);
    assert_eq!(setting["ProcTurboMode"]["value"], "Disabled");
    let bmc = &lab.get("/v1/nodes/a/firmware").expect(200)["firmware"][1];
    assert_has(bmc, json!({"initial_version": "1.00", "current_version": "2.1"}));
    assert_eq!(lab.server().counters.wipes, 0);
}

#[test]
fn cleaning_stalls_in_maintenance_until_that_ends() {
    let lab = Lab::after(&["manage"]);
    lab.maintain().expect(202);
    lab.run("provide");
    assert_eq!(lab.state(), "clean wait");
    lab.delete("/v1/nodes/a/maintenance").expect(202);
    lab.idle();
    assert_eq!(lab.state(), "available");
}

#[test]
fn a_power_change_shows_as_a_target_and_a_lock() {
    let lab = Lab::after(&["manage"]);
    for (asked, target) in
        [("power on", "power on"), ("rebooting", "power on"), ("soft power off", "power off")]
    {
        lab.power(asked).expect(202);
        assert_eq!(lab.node()["target_power_state"], target);
        lab.power(asked).refused(409, "is locked by host");
        lab.idle();
        let done = json!({"power_state": target, "target_power_state": null, "reservation": null});
        assert_has(&lab.node(), done);
    }
    assert_eq!(
        lab.server().counters,
        Counters { power_ons: 2, power_offs: 2, ..Counters::default() }
    );
}

#[test]
fn in_realistic_timing_the_lock_outlives_the_state_change() {
    let lab = Lab::new("timing: realistic");
    lab.enroll("a", json!({}));
    assert_sequence(&lab, "manage", "manageable", "verifying L, manageable L, manageable");
}

#[test]
fn fake_hardware_never_waits() {
    for profile in ["metal3", "fake"] {
        let lab = Lab::new(&format!("profile: {profile}"));
        lab.enroll("a", json!({"driver": "fake-hardware"}));
        ["manage", "inspect", "provide", "active", "deleted"].iter().for_each(|verb| lab.run(verb));
        let states: Vec<_> =
            lab.journal("", "transition").iter().map(|t| t["to"].clone()).collect();
        let expected = "verifying manageable inspecting manageable cleaning available deploying \
            active deleting cleaning available";
        assert_eq!(states, expected.split(' ').collect::<Vec<_>>());
    }
}
