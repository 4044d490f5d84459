//! The first line of the file.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;

use super::*;
use crate::controllers::Step;
use crate::object::meta::SECRET_LABEL;
use crate::seam::{Object, Selection, WatchEvent};

const BMO: &str = "# This file is managed by the Baremetal Operator\n\n";
const FIRST_RELEASE: &str = "# This file is managed by pyrite, which undoes any edit\n\n";
const LEAF: &str = "[switch:leaf]\naddress=leaf.test\nmac_address=02:00:00:00:00:01\n\
    driver_type=generic-switch\ndevice_type=netmiko_linux\nusername=admin\npassword=secret\n\n";

fn secret(name: &str, data: &[(&str, &str)]) -> (Kind, Value) {
    let (label, value) = SECRET_LABEL;
    let secret = json!({"metadata": {"namespace": "lab", "name": name, "labels": {label: value}}});
    let data = data.iter().map(|(key, text)| (key.to_string(), text.as_bytes().to_vec()));
    (Kind::SECRET, secret::with_data(&secret, &data.collect()))
}

/// The file that is written over `stored`, if one is.
fn written(stored: &str, has_switch: bool) -> Option<String> {
    let spec = json!({
        "address": "leaf.test",
        "macAddress": "02:00:00:00:00:01",
        "deviceType": "netmiko_linux",
        "credentials": {"name": "login"},
    });
    let switch = json!({"metadata": {"namespace": "lab", "name": "leaf"}, "spec": spec});
    let secrets = [
        secret("configs", &[(FILE_NAME, stored)]),
        secret("keys", &[]),
        secret("login", &[("username", "admin"), ("password", "secret")]),
    ];
    let mut cache = Cache::default();
    for (kind, object) in secrets.into_iter().chain(has_switch.then_some((Kind::SWITCH, switch))) {
        cache.apply(&Selection::all(kind), WatchEvent::Applied(Object::new(object)));
    }
    let outputs = SwitchSecrets {
        configs: "configs".into(),
        credentials: "keys".into(),
        credentials_path: "/keys".into(),
    };
    let view = View {
        settings: &Settings { switches: Some(outputs), ..Settings::default() },
        now: jiff::Timestamp::UNIX_EPOCH,
        late_machines_until: jiff::Timestamp::UNIX_EPOCH,
        cache: &cache,
        live: &BTreeMap::new(),
        written: &BTreeSet::new(),
    };
    let request = match write_file(&view, &Key::new("lab", "configs")) {
        Err(Step::Rest(_)) => return None,
        Err(Step::Write(request, _)) => *request,
        Err(Step::Read(..)) => panic!("every Secret is cached"),
    };
    let Request::Update(_, configs) = request else { panic!("only updates are expected") };
    Some(file_in(&configs))
}

#[test]
fn the_file_starts_as_bmos_does_and_is_only_that_line_without_switches() {
    assert_eq!(written("", true), Some(format!("{BMO}{LEAF}")));
    assert_eq!(written(&format!("{BMO}{LEAF}"), true), None);
    assert_eq!(written(&format!("{BMO}{LEAF}"), false).as_deref(), Some(BMO));
}

#[test]
fn a_file_of_the_first_release_gets_the_line_with_its_next_change() {
    let stored = format!("{FIRST_RELEASE}{LEAF}");
    assert_eq!(written(&stored, true), None);
    assert_eq!(written(&stored, false).as_deref(), Some(BMO));
    assert_eq!(written(FIRST_RELEASE, true), Some(format!("{BMO}{LEAF}")));
}
