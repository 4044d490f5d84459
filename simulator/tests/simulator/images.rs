//! Image URLs that redirect, are spelt oddly or lead nowhere.

use pyrite_api_spec::admin::Counters;
use serde_json::{Value, json};

use crate::lab::{ACTIVE, IMAGE, Lab, NODE};

const LAB: &str = "
automated_clean: false
image_redirects:
  - {from: 'http://images.test/latest', to: 'http://images.test/stable'}
  - {from: 'http://images.test/stable', to: 'https://mirror.test/9.raw'}
  - {from: 'http://images.test/stale', to: 'http://images.test/gone.raw'}
  - {from: 'http://images.test/loop', to: 'http://images.test/loop'}
missing_images: ['http://images.test/gone.raw', 'file:///gone.raw']
";
const LATEST: &str = "http://images.test/latest";
const MIRROR: &str = "https://mirror.test/9.raw";
const GONE: &str = "http://images.test/gone.raw";

fn after(verbs: &[&str], fields: Value) -> Lab {
    let lab = Lab::new(LAB);
    lab.enroll("a", fields);
    verbs.iter().for_each(|verb| lab.run(verb));
    lab
}

fn image(url: &str) -> Value {
    json!({"instance_info": {"image_source": url, "image_checksum": "abc"}})
}

fn source(lab: &Lab) -> Value {
    lab.node()["instance_info"]["image_source"].take()
}

fn last_error(lab: &Lab) -> String {
    lab.node()["last_error"].as_str().unwrap().to_owned()
}

#[test]
fn a_deployment_overwrites_the_source_with_the_end_of_its_redirects() {
    let lab = after(ACTIVE, image(LATEST));
    assert_eq!((lab.state(), source(&lab)), ("active".into(), json!(MIRROR)));
    assert_eq!(lab.server().image.as_deref(), Some(MIRROR));
    assert_eq!(source(&after(ACTIVE, image(&format!("{LATEST}#a")))), format!("{MIRROR}#a"));
}

#[test]
fn a_deployment_respells_the_source_as_ironic_does() {
    for (given, stored) in [
        ("http://i.test/image%2Eraw", "http://i.test/image.raw"),
        ("HTTP://I.Test:080", "http://i.test:80/"),
        ("http://i.test:/a/../b/./c/..?#", "http://i.test/b/"),
        ("http://u%2d:p@@[FD00::1]/%2e%2E/a%2fb", "http://u-:p%40@[fd00::1]/../a%2Fb"),
        ("http://bücher.test/é [1]?a='/?'", "http://xn--bcher-kva.test/%C3%A9%20%5B1%5D?a='/?'"),
        ("http://i.test/%2e100%?%2e", "http://i.test/%252E100%25?."),
        ("http://i.test/..//a", "http://i.test/a"),
        ("file:///image%2Eraw", "file:///image%2Eraw"),
    ] {
        assert_eq!(source(&after(ACTIVE, image(given))), stored);
    }
}

#[test]
fn the_source_stays_if_the_conductor_downloads_it_or_the_node_is_adopted() {
    let mut local = image(LATEST);
    local["instance_info"]["image_download_source"] = "local".into();
    let adopt = &["manage", "adopt"][..];
    for (verbs, fields) in [(ACTIVE, local), (adopt, image(LATEST)), (adopt, image(GONE))] {
        let lab = after(verbs, fields.clone());
        assert_eq!(lab.state(), "active");
        assert_eq!(source(&lab), fields["instance_info"]["image_source"]);
    }
}

#[test]
fn a_missing_image_fails_the_deployment_before_the_server_is_booted() {
    for (url, cause) in [
        (GONE, "404"),
        ("http://images.test/gone%2Eraw", "404"),
        ("http://images.test/stale", "404"),
        ("file:///gone.raw", "404"),
        ("http://images.test/loop", "redirects"),
    ] {
        let lab = after(ACTIVE, image(url));
        assert_eq!((lab.state(), source(&lab)), ("deploy failed".into(), json!(url)));
        assert!(last_error(&lab).contains(url) && last_error(&lab).contains(cause));
        assert_eq!(lab.server().counters, Counters::default());
    }
}

#[test]
fn a_missing_live_image_is_never_booted() {
    for boot in ["ipxe", "redfish-virtual-media"] {
        for info in [json!({"boot_iso": GONE}), json!({"kernel": GONE, "ramdisk": IMAGE})] {
            let fields = json!({"deploy_interface": "ramdisk", "boot_interface": boot, "instance_info": info});
            let lab = after(ACTIVE, fields);
            assert_eq!(lab.state(), "deploy failed");
            assert_eq!((lab.server().iso, lab.server().counters), (None, Counters::default()));
        }
    }
}

#[test]
fn a_missing_medium_is_not_inserted() {
    let lab = after(&["manage"], json!({}));
    let medium = json!({"device_type": "cdrom", "image_url": GONE});
    lab.call("POST", &format!("{NODE}/vmedia"), medium).expect(204);
    assert!(last_error(&lab).contains(GONE));
    assert!(lab.server().controls.media.is_empty());
}

#[test]
fn an_image_that_comes_back_deploys() {
    let lab = after(ACTIVE, image(GONE));
    assert_eq!(lab.state(), "deploy failed");
    lab.call("PATCH", "/admin/config", json!({"missing_images": []})).expect(200);
    lab.run("active");
    assert_eq!(lab.server().image.as_deref(), Some(GONE));
}

#[test]
fn a_lab_can_start_with_a_node_whose_image_has_gone() {
    let lab = Lab::new(&format!("{LAB}fleet: [{{name: a, state: active, image: '{GONE}'}}]"));
    lab.run("rebuild");
    assert_eq!(lab.state(), "deploy failed");
}

#[test]
fn an_entry_that_is_no_url_is_refused() {
    let lab = Lab::new("");
    for (patch, place) in [
        (json!({"missing_images": [GONE, "os.raw"]}), "missing_images[1]"),
        (json!({"image_redirects": [{"from": GONE, "to": "/a"}]}), "image_redirects[0].to"),
        (json!({"image_redirects": [{"from": "file:///a", "to": GONE}]}), "[0].from"),
    ] {
        lab.call("PATCH", "/admin/config", patch).refused(400, place);
    }
}
