//! What adoption checks, and what it does to a server that is in use.

use pyrite_api_spec::admin::{BootSource, Drive, Server};
use serde_json::{Value, json};

use crate::lab::{ACTIVE, IMAGE, Lab, NODE, assert_has};

const ISO: &str = "http://images.test/live.iso";
const VIRTUAL_MEDIA: &str = "redfish-virtual-media";

fn live(deploy: &str, boot: &str) -> Value {
    json!({"deploy_interface": deploy, "boot_interface": boot, "instance_info": {"boot_iso": ISO}})
}

fn manageable(fields: Value) -> Lab {
    let lab = Lab::new("");
    lab.enroll("a", fields);
    lab.run("manage");
    lab
}

/// A server that runs the ISO, before a new node with `fields` adopts it, and the lab after that.
fn adopt_live_server(booted_by: &str, fields: Value) -> (Server, Lab) {
    let lab = Lab::new("");
    lab.enroll("a", live("ramdisk", booted_by));
    ACTIVE.iter().for_each(|verb| lab.run(verb));
    let before = lab.server();
    assert_eq!(before.iso.as_deref(), Some(ISO));
    lab.call("POST", "/admin/restart", json!({"database": "lose"})).expect(200);
    lab.enroll("a", fields);
    lab.run("manage");
    lab.run("adopt");
    assert_eq!(lab.state(), "active");
    (before, lab)
}

#[test]
fn a_node_that_deploys_to_disk_takes_a_live_iso_away_and_changes_nothing_else() {
    for boot in [VIRTUAL_MEDIA, "ipxe"] {
        for deploy in ["direct", "autodetect", "custom-agent"] {
            let (mut expected, lab) = adopt_live_server(boot, live(deploy, boot));
            expected.iso = None;
            expected.controls.media.clear();
            assert_eq!(lab.server(), expected, "{deploy} with {boot}");
            lab.power("rebooting").expect(202);
            lab.idle();
            assert_eq!(lab.server().booted_from, Some(BootSource::Disk));
        }
    }
}

#[test]
fn a_ramdisk_node_leaves_the_server_alone() {
    for boot in [VIRTUAL_MEDIA, "ipxe"] {
        let mut detected = live("autodetect", boot);
        detected["instance_info"]["ironic_ramdisk_deploy"] = true.into();
        for fields in [live("ramdisk", boot), detected] {
            let (before, lab) = adopt_live_server(boot, fields);
            assert_eq!(lab.server(), before);
        }
    }
}

#[test]
fn a_node_that_boots_from_the_network_leaves_the_drive_alone() {
    let (before, lab) = adopt_live_server(VIRTUAL_MEDIA, live("direct", "ipxe"));
    assert_eq!(lab.server(), before);
}

#[test]
fn the_floppy_is_ejected_only_if_the_node_is_configured_by_it() {
    for (removable, left) in [(false, &[Drive::Floppy][..]), (true, &[])] {
        let lab = manageable(live("direct", VIRTUAL_MEDIA));
        lab.set("/driver_info/config_via_removable", json!(removable)).expect(200);
        for drive in ["cdrom", "floppy"] {
            let medium = json!({"device_type": drive, "image_url": ISO});
            lab.call("POST", &format!("{NODE}/vmedia"), medium).expect(204);
        }
        lab.run("adopt");
        assert_eq!(lab.server().controls.media.into_keys().collect::<Vec<_>>(), left);
    }
}

#[test]
fn a_ramdisk_node_needs_one_image_to_boot() {
    let both = json!({"boot_iso": ISO, "image_source": IMAGE});
    for info in [json!({}), json!({"boot_iso": "name"}), json!({"kernel": ISO}), both] {
        let lab = manageable(live("ramdisk", VIRTUAL_MEDIA));
        lab.set("/instance_info", info).expect(200);
        lab.run("adopt");
        assert_has(&lab.node(), json!({"provision_state": "adopt failed", "power_state": null}));
    }
}

#[test]
fn adoption_turns_secure_boot_on_but_keeps_the_boot_mode() {
    let adopted = |capabilities: Value| {
        let lab = manageable(json!({"instance_info": {"capabilities": capabilities}}));
        lab.run("adopt");
        assert_eq!(lab.state(), "active");
        lab.server()
    };
    assert_eq!(adopted(json!({"boot_mode": "bios"})).bios["BootMode"].as_deref(), Some("Uefi"));
    assert!(adopted(json!({"secure_boot": "true"})).controls.secure_boot);
}
