//! Drivers and their interfaces, and the routes that fake hardware answers.

use serde_json::{Value, json};

use crate::lab::{IMAGE, Lab, NODE, assert_has};

fn fake() -> Lab {
    let lab = Lab::new("profile: fake");
    lab.call("POST", "/v1/nodes", json!({"name": "a", "driver": "fake-hardware"})).expect(201);
    lab
}

fn keys(object: &Value) -> Vec<&str> {
    object.as_object().unwrap().keys().map(String::as_str).collect()
}

#[test]
fn a_driver_shows_the_fields_asked_for_and_the_keys_that_it_reads() {
    let lab = Lab::new("");
    let chosen = lab.get("/v1/drivers/idrac?fields=default_raid_interface").expect(200);
    assert_eq!(keys(&chosen), ["default_raid_interface", "links"]);
    lab.get("/v1/drivers?fields=default_raid_interface").refused(400, "hosts");
    lab.get("/v1/drivers?fields=name&detail=true").refused(400, "not both");
    let properties = lab.get("/v1/drivers/ipmi/properties").expect(200);
    assert!(properties["ipmi_address"].as_str().unwrap().ends_with("Required."));
    assert!(properties["deploy_kernel"].is_string() && properties["redfish_address"].is_null());
    let disks = lab.get("/v1/drivers/redfish/raid/logical_disk_properties").expect(200);
    assert_eq!(keys(&disks).len(), 10);
    lab.get("/v1/drivers/ilo/properties").refused(404, "ilo");
}

#[test]
fn fake_hardware_takes_any_enabled_interface() {
    let lab = Lab::new("");
    let create = |driver| {
        lab.call("POST", "/v1/nodes", json!({"driver": driver, "power_interface": "ipmitool"}))
    };
    create("fake-hardware").expect(201);
    create("redfish").refused(400, "It has: redfish");
}

#[test]
fn instance_info_overrides_an_interface() {
    let lab = fake();
    let console = || lab.call("PUT", "/v1/nodes/a/states/console", json!({"enabled": true}));
    lab.set("/instance_info/console_interface", json!("no-console")).expect(200);
    console().refused(400, "does not support console");
    lab.set("/instance_info/console_interface", json!("nonsense")).expect(200);
    lab.verb("manage").refused(400, "nonsense");
    lab.set("/instance_info", json!({})).expect(200);
    console().expect(202);
    let shown = lab.get("/v1/nodes/a/states/console").expect(200);
    assert_eq!(shown, json!({"console_enabled": true, "console_info": {}}));
}

#[test]
fn fake_hardware_accepts_what_it_cannot_do_and_fails_afterwards() {
    let medium = json!({"device_type": "cdrom", "image_url": IMAGE});
    for (method, path, body, status) in [
        ("PUT", "states/boot_mode", json!({"target": "uefi"}), 202),
        ("PUT", "states/secure_boot", json!({"target": true}), 202),
        ("POST", "vmedia", medium, 204),
    ] {
        let lab = fake();
        lab.call(method, &format!("{NODE}/{path}"), body).expect(status);
        assert!(lab.sim.node("a").unwrap().last_error.unwrap().contains("does not support"));
        assert_has(&lab.node(), json!({"boot_mode": null, "secure_boot": null}));
    }
}

#[test]
fn fake_hardware_has_fixed_answers() {
    let lab = fake();
    let device = "/v1/nodes/a/management/boot_device";
    lab.call("PUT", device, json!({"boot_device": "pxe", "persistent": true})).expect(204);
    assert_eq!(lab.get(device).body, json!({"boot_device": "pxe", "persistent": false}));
    lab.call("PUT", device, json!({"boot_device": "disk"})).refused(400, "pxe");
    assert_eq!(lab.get("/v1/nodes/a/management/indicators/led@system").body["state"], "on");
    lab.call("PUT", "/v1/nodes/a/management/inject_nmi", json!({})).refused(400, "inject_nmi");
    lab.call("POST", "/v1/nodes/a/vifs", json!({"id": "vif"})).expect(204);
    assert_eq!(lab.get("/v1/nodes/a/vifs").body, json!({"vifs": []}));
    let vendor = |name, body| lab.call("POST", &format!("{NODE}/vendor_passthru/{name}"), body);
    assert_eq!(vendor("third_method_sync", json!({"bar": "meow"})).expect(200), true);
    vendor("second_method", json!({})).refused(400, "bar");
    vendor("absent", json!({})).refused(400, "second_method");
}

#[test]
fn the_first_vendor_methods_listed_stand_for_the_driver_until_a_restart() {
    let lab = fake();
    let count = || keys(&lab.get("/v1/nodes/a/vendor_passthru/methods").expect(200)).len();
    assert_eq!(count(), 4);
    lab.set("/vendor_interface", json!("no-vendor")).expect(200);
    assert_eq!(count(), 4);
    lab.call("POST", "/admin/restart", json!({})).expect(200);
    assert_eq!(count(), 0);
}

#[test]
fn a_locked_node_answers_only_what_needs_no_lock() {
    let lab = fake();
    lab.power("power on").expect(202);
    let bar = json!({"bar": 1});
    for (method, path, body, status) in [
        ("GET", "validate", Value::Null, 200),
        ("GET", "vifs", Value::Null, 200),
        ("GET", "management/boot_device/supported", Value::Null, 200),
        ("GET", "management/indicators", Value::Null, 200),
        ("PUT", "states/console", json!({"enabled": false}), 202),
        ("POST", "vendor_passthru/fourth_method_shared_lock", bar.clone(), 202),
        ("POST", "vendor_passthru/second_method", bar, 409),
        ("GET", "management/boot_device", Value::Null, 409),
        ("GET", "management/indicators/led@system", Value::Null, 409),
        ("PUT", "states/console", json!({"enabled": true}), 409),
        ("PUT", "states/boot_mode", json!({"target": "uefi"}), 409),
        ("PUT", "states/raid", json!({}), 409),
        ("DELETE", "vifs/a", Value::Null, 409),
        ("DELETE", "vmedia", Value::Null, 409),
    ] {
        assert_eq!(lab.call(method, &format!("{NODE}/{path}"), body).status, status, "{path}");
    }
}

#[test]
fn validation_names_what_each_interface_lacks() {
    for (path, value, interface, reason) in [
        ("/driver_info/redfish_auth_type", json!("x"), "power", "redfish_auth_type"),
        ("/driver_info/redfish_address", json!(""), "management", "redfish_address"),
        ("/properties/capabilities", json!("boot_mode:x"), "boot", "uefi"),
        ("/properties/root_device", json!({"colour": "red"}), "deploy", "colour"),
        ("/instance_info/image_checksum", json!(""), "deploy", "image_checksum"),
        ("/instance_info/boot_iso", json!(IMAGE), "boot", "both"),
        ("/instance_info/traits", json!(["CUSTOM_A"]), "deploy", "CUSTOM_A"),
    ] {
        let lab = Lab::after(&[]);
        let verdict = || lab.get("/v1/nodes/a/validate").expect(200)[interface].take();
        assert_eq!(verdict(), json!({"result": true}));
        lab.set(path, value).expect(200);
        assert!(verdict()["reason"].as_str().unwrap().contains(reason), "{}", verdict());
    }
}

#[test]
fn a_raid_target_must_suit_the_interface() {
    let lab = Lab::after(&[]);
    let disk = json!({"raid_level": "1", "size_gb": 1, "is_root_volume": true});
    let scsi = json!({"raid_level": "1", "size_gb": 1, "interface_type": "scsi"});
    let put = |disks| lab.call("PUT", "/v1/nodes/a/states/raid", json!({"logical_disks": disks}));
    put(json!([disk, disk])).refused(400, "is_root_volume");
    put(json!([scsi])).refused(400, "scsi");
    lab.set("/raid_interface", json!("agent")).expect(200);
    put(json!([disk, scsi])).expect(204);
    assert_eq!(lab.node()["target_raid_config"]["logical_disks"][1], scsi);
    lab.set("/raid_interface", json!("no-raid")).expect(200);
    put(json!([disk])).refused(404, "raid");
}

#[test]
fn bios_and_firmware_show_more_at_newer_versions() {
    let mut lab = Lab::after(&["manage"]);
    let setting = lab.get("/v1/nodes/a/bios?fields=allowable_values").expect(200)["bios"][0].take();
    assert_eq!(keys(&setting), ["allowable_values", "created_at", "links", "updated_at"]);
    assert_eq!(setting["allowable_values"], json!(["Uefi", "Bios"]));
    lab.get("/v1/nodes/a/firmware?fields=model").refused(400, "model");
    lab.version = "1.114";
    let bmc = lab.get("/v1/nodes/a/firmware").expect(200)["firmware"][1].take();
    assert_has(&bmc, json!({"component": "bmc", "model": "Pyrite BMC", "vendor": null}));
}

#[test]
fn the_registry_of_fake_hardware_is_what_its_step_was_given() {
    let lab = fake();
    lab.run("manage");
    let settings = json!([{"name": "a", "value": "On", "max_length": 2}]);
    let step =
        json!({"interface": "bios", "step": "apply_configuration", "args": {"settings": settings}});
    lab.provision(json!({"target": "clean", "clean_steps": [step]})).expect(202);
    lab.idle();
    let expected = json!({"max_length": 2, "attribute_type": null, "allowable_values": []});
    assert_has(&lab.get("/v1/nodes/a/bios/a").expect(200)["a"], expected);
}
