//! What a client can set and read at a server's BMC.

use pyrite_api_spec::admin::{BootDevice, BootSource, Drive, Light};
use serde_json::{Value, json};

use crate::lab::{IMAGE, Lab, NODE, Reply, assert_has};

const ISO: &str = "http://images.test/live.iso";

impl Lab {
    fn below(&self, method: &str, path: &str, body: Value) -> Reply {
        self.call(method, &format!("{NODE}/{path}"), body)
    }

    fn attach_iso(&self) -> Reply {
        self.below("POST", "vmedia", json!({"device_type": "cdrom", "image_url": ISO}))
    }

    fn reboot(&self) -> Option<BootSource> {
        self.power("rebooting").expect(202);
        self.idle();
        self.server().booted_from
    }
}

#[test]
fn a_server_boots_an_attached_image_once_or_until_it_is_ejected() {
    let lab = Lab::after(&["manage"]);
    let choose = |persistent| {
        let choice = json!({"boot_device": "cdrom", "persistent": persistent});
        lab.below("PUT", "management/boot_device", choice.clone()).expect(204);
        assert_eq!(lab.below("GET", "management/boot_device", Value::Null).body, choice);
    };
    lab.attach_iso().expect(204);
    assert_has(&lab.get("/v1/nodes/a/vmedia").body[0], json!({"inserted": true, "image": ISO}));
    choose(false);
    assert_eq!([lab.reboot(), lab.reboot()], [Some(BootSource::Iso), Some(BootSource::Disk)]);
    choose(true);
    assert_eq!([lab.reboot(), lab.reboot()], [Some(BootSource::Iso); 2]);
    lab.delete("/v1/nodes/a/vmedia?device_types=floppy").expect(204);
    assert_eq!(lab.server().controls.media[&Drive::Cdrom], ISO);
    lab.below("POST", "vendor_passthru?method=eject_vmedia", json!({})).expect(202);
    assert_eq!(lab.reboot(), Some(BootSource::Disk));
}

#[test]
fn a_live_image_is_in_the_drive_until_it_is_undeployed() {
    let lab = Lab::new("");
    let interfaces = [("boot", "redfish-virtual-media"), ("deploy", "ramdisk")];
    let mut node: Value =
        interfaces.map(|(kind, name)| (format!("{kind}_interface"), name)).into_iter().collect();
    node["instance_info"] = json!({"boot_iso": ISO});
    lab.enroll("a", node);
    ["manage", "provide", "active"].iter().for_each(|verb| lab.run(verb));
    assert_eq!(lab.get("/v1/nodes/a/vmedia").body[0]["image"], ISO);
    assert_eq!(lab.server().controls.boot_device, BootDevice::Cdrom);
    lab.run("deleted");
    assert_eq!(lab.get("/v1/nodes/a/vmedia").body[0]["inserted"], false);
}

#[test]
fn secure_boot_needs_uefi() {
    let lab = Lab::after(&["manage"]);
    let change = |what, target: Value| {
        lab.below("PUT", &format!("states/{what}"), json!({"target": target})).expect(202);
    };
    change("boot_mode", json!("bios"));
    assert_eq!(lab.server().bios["BootMode"].as_deref(), Some("Bios"));
    change("secure_boot", json!(true));
    assert_has(&lab.node(), json!({"boot_mode": "bios", "secure_boot": false}));
    assert!(lab.sim.node("a").unwrap().last_error.unwrap().contains("uefi"));
    change("boot_mode", json!("uefi"));
    change("secure_boot", json!(true));
    assert_has(&lab.node(), json!({"boot_mode": "uefi", "secure_boot": true, "last_error": null}));
    assert!(lab.server().controls.secure_boot);
}

#[test]
fn the_boot_mode_stays_while_a_node_waits_for_its_agent() {
    let lab = Lab::after(&["manage"]);
    lab.hold("provide", json!({"state": "clean wait"}));
    lab.below("PUT", "states/boot_mode", json!({"target": "bios"})).refused(409, "clean wait");
}

#[test]
fn a_deployment_brings_the_boot_mode_and_secure_boot_that_it_asks_for() {
    let lab = Lab::after(&["manage", "provide"]);
    let deploy = |capabilities| {
        let info =
            json!({"image_source": IMAGE, "image_checksum": "a", "capabilities": capabilities});
        lab.set("/instance_info", info).expect(200);
        lab.run("active");
    };
    deploy(json!({"boot_mode": "bios"}));
    assert_has(&lab.node(), json!({"provision_state": "active", "boot_mode": "bios"}));
    lab.run("deleted");
    deploy(json!({"secure_boot": "true"}));
    assert_has(&lab.node(), json!({"boot_mode": "uefi", "secure_boot": true}));
    lab.run("deleted");
    assert!(!lab.server().controls.secure_boot);
}

#[test]
fn ironic_learns_of_health_and_secure_boot_at_its_next_look() {
    let lab = Lab::after(&["manage"]);
    lab.tamper(json!({"health": "Critical", "secure_boot": true}));
    assert_has(&lab.node(), json!({"health": null, "secure_boot": false}));
    lab.advance("1m");
    assert_has(&lab.node(), json!({"health": "Critical", "secure_boot": true}));
    assert_eq!(lab.sim.next_deadline(), None);
}

#[test]
fn the_indicator_and_the_nmi_reach_the_server() {
    let lab = Lab::after(&[]);
    lab.tamper(json!({"indicator": "off"}));
    let listed = lab.get("/v1/nodes/a/management/indicators").expect(200);
    assert_eq!(listed["indicators"][0]["name"], "a@system");
    let light = "management/indicators/a@system";
    assert_eq!(lab.below("GET", light, Value::Null).body["state"], "off");
    lab.below("PUT", light, json!({"state": "blinking"})).expect(204);
    lab.below("PUT", light, json!({"state": "red"})).refused(400, "blinking");
    lab.below("PUT", "management/inject_nmi", json!({})).expect(204);
    let controls = lab.server().controls;
    assert_eq!((controls.indicator, controls.nmis), (Light::Blinking, 1));
}

#[test]
fn a_bmc_keeps_subscriptions_but_not_their_headers() {
    let lab = Lab::after(&[]);
    let vendor = |method, name, args| lab.below(method, &format!("vendor_passthru/{name}"), args);
    let asked =
        json!({"Destination": "https://events.test", "HttpHeaders": [{"X-Sign": "hidden"}]});
    let made = vendor("POST", "create_subscription", asked).expect(200);
    assert_has(&made, json!({"Protocol": "Redfish", "Context": "", "EventTypes": ["Alert"]}));
    let id = json!({"id": made["Id"]});
    assert_eq!(vendor("GET", "get_subscription", id.clone()).expect(200), made);
    assert_eq!(vendor("GET", "get_all_subscriptions", Value::Null).body["Members@odata.count"], 1);
    assert_eq!(lab.server().controls.subscriptions[0].destination, "https://events.test");
    for path in ["/admin/servers", "/admin/journal"] {
        assert!(!lab.get(path).expect(200).to_string().contains("hidden"));
    }
    vendor("POST", "create_subscription", json!({"Destination": "a"})).refused(400, "Destination");
    vendor("DELETE", "delete_subscription", id.clone()).expect(200);
    vendor("DELETE", "delete_subscription", id).refused(404, "Subscription");
}

#[test]
fn a_dead_bmc_or_a_wrong_password_fails_at_once_or_in_last_error() {
    for (bmc, cause) in
        [(json!({"reachable": false}), "not answer"), (json!({"password": "new"}), "credentials")]
    {
        let lab = Lab::after(&["manage"]);
        lab.tamper(json!({"bmc": bmc}));
        for path in ["management/boot_device", "management/indicators", "vmedia"] {
            lab.below("GET", path, Value::Null).refused(500, cause);
        }
        lab.attach_iso().expect(204);
        assert!(lab.sim.node("a").unwrap().last_error.unwrap().contains(cause));
        assert!(lab.server().controls.media.is_empty());
        lab.advance("10m");
        lab.attach_iso().refused(503, "power failure");
    }
}

#[test]
fn ipmi_can_do_less_than_redfish() {
    let lab = Lab::new("");
    lab.enroll("a", json!({"driver": "ipmi", "driver_info": {"ipmi_address": "192.0.2.1"}}));
    lab.below("PUT", "management/boot_device", json!({"boot_device": "safe"})).expect(204);
    assert_eq!(lab.server().controls.boot_once, Some(BootDevice::Safe));
    lab.get("/v1/nodes/a/vmedia").refused(400, "virtual media");
    lab.get("/v1/nodes/a/management/indicators").refused(400, "indicators");
    lab.below("POST", "vendor_passthru/send_raw", json!({})).refused(400, "raw_bytes");
    lab.below("POST", "vendor_passthru/bmc_reset", json!({})).expect(202);
}
