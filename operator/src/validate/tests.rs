use serde_json::{Value, json};

use super::*;
use crate::object::annotations::{DETACHED, HARDWARE_DETAILS, INSPECT, REBOOT, STATUS};

fn changed(mut host: Value, changes: &Value) -> Value {
    json_patch::merge(&mut host, changes);
    host
}

fn host(changes: &Value) -> Value {
    let bmc = json!({"address": "redfish://bmc.test", "credentialsName": "bmc"});
    let spec = json!({"online": true, "bootMACAddress": "02:00:00:00:00:0a", "bmc": bmc});
    changed(json!({"metadata": {"namespace": "lab", "name": "worker-0"}, "spec": spec}), changes)
}

fn spec(fields: Value) -> Value {
    json!({"spec": fields})
}

fn annotated(name: &str, value: &str) -> Value {
    json!({"metadata": {"annotations": {name: value}}})
}

fn uninspected(changes: Value) -> Value {
    changed(changes, &spec(json!({"inspectionMode": "disabled"})))
}

fn ipmi(fields: Value) -> Value {
    spec(changed(fields, &json!({"bmc": {"address": "ipmi://bmc.test"}})))
}

fn raid(kind: &str, volumes: Value) -> Value {
    json!({"raid": {format!("{kind}RAIDVolumes"): volumes}})
}

#[track_caller]
fn assert_verdict(new: &Value, old: Option<&Value>, refusal: Option<&str>) {
    assert_verdict_of(&HOST, new, old, refusal);
}

#[track_caller]
fn assert_verdict_of(rules: &Rules, new: &Value, old: Option<&Value>, refusal: Option<&str>) {
    let said: Vec<_> = rules.admit(new, old).refusals.iter().map(ToString::to_string).collect();
    match (refusal, &said[..]) {
        (None, []) => {}
        (Some(part), [only]) if only.contains(part) && !only.contains("hunter2") => {}
        _ => panic!("expected {refusal:?} for {new}, and got {said:?}"),
    }
}

#[test]
fn each_fault_of_a_spec_is_refused_by_name() {
    let root = |level| json!({"level": level, "rootVolume": true});
    let disks = json!({"level": "1", "physicalDisks": ["a", "b"]});
    let miscounted =
        changed(disks.clone(), &json!({"controller": "c", "numberOfPhysicalDisks": 3}));
    let hardware = raid("hardware", json!([{"level": "1"}]));
    let hinted = json!({"rootDeviceHints": {"model": "x"}});
    let mac = "02:00:00:00:00:01";
    for (changes, refusal) in [
        (json!({"metadata": {"name": "a~b"}}), "metadata.name can have only"),
        (json!({"metadata": {"name": "0c5d1a2e-0000-4000-8000-000000000000"}}), "UUID"),
        (spec(json!({"online": "yes"})), "spec.online is unreadable"),
        (spec(json!({"bmc": {"address": "pigeon://bmc.test"}})), "spec.bmc.address is invalid"),
        (spec(json!({"bmc": {"address": "ipmi://a:hunter2@b"}})), "spec.bmc.address is invalid"),
        (spec(json!({"bootMACAddress": "x02:00:00:00:00:01"})), "not a MAC"),
        (spec(json!({"bootMACAddress": null, "bmc": {"address": "libvirt://h"}})), "libvirt"),
        (uninspected(spec(json!({"bootMACAddress": null}))), "required when inspection"),
        (spec(json!({"firmware": {}})), "spec.firmware"),
        (spec(json!({"metaData": {"name": "a", "namespace": "other"}})), "spec.metaData"),
        (spec(json!({"image": {"url": "file:///hunter2", "checksum": "c"}})), "spec.image.url"),
        (spec(json!({"image": {"url": " http://i.test", "checksum": "c"}})), "spec.image.url"),
        (spec(json!({"image": {"url": "", "checksum": "c"}})), "spec.image.url"),
        (spec(json!({"image": {"url": "http://i.test/a"}})), "checksum is required"),
        (spec(json!({"image": {"url": "oci://i.test/a", "checksum": "c"}})), "must be empty"),
        (spec(json!({"disablePowerOff": true, "online": false})), "spec.disablePowerOff"),
        (ipmi(json!({"bootMode": "UEFISecureBoot"})), "spec.bootMode"),
        (ipmi(json!({"inspectionMode": "fast"})), "spec.inspectionMode"),
        (ipmi(hardware.clone()), "hardwareRAIDVolumes needs a Redfish"),
        (spec(changed(hardware, &raid("software", json!([{"level": "1"}])))), "excludes software"),
        (spec(raid("hardware", json!([disks]))), "[0].physicalDisks needs a controller"),
        (spec(raid("hardware", json!([miscounted]))), "numberOfPhysicalDisks"),
        (spec(raid("software", json!([root("1"), root("1")]))), "only one rootVolume"),
        (spec(raid("software", json!([root("0")]))), "level 1"),
        (spec(changed(hinted, &raid("software", json!([root("1")])))), "excludes rootDeviceHints"),
        (spec(json!({"rootDeviceHints": {"deviceName": "sda"}})), "deviceName"),
        (spec(json!({"rootDeviceHints": {"deviceName": "/dev/disk/by-id/x"}})), "deviceName"),
        (spec(json!({"networkInterfaces": [{}]})), "[0] needs either"),
        (spec(json!({"networkInterfaces": [{"name": "a", "macAddress": mac}]})), "needs either"),
        (spec(json!({"networkInterfaces": [{"name": "eth0"}, {"name": "ETH0"}]})), "[1] repeats"),
    ] {
        assert_verdict(&host(&changes), None, Some(refusal));
    }
}

#[test]
fn each_fault_of_an_annotation_is_refused_by_name() {
    let with_agent = spec(json!({"inspectionMode": "agent"}));
    for (changes, refusal) in [
        (annotated(STATUS, "{"), STATUS),
        (annotated(STATUS, r#"{"hardware": {"colour": 1}}"#), "hardware.colour is not a known"),
        (annotated(STATUS, r#"{"operationalStatus": "fine"}"#), "operationalStatus"),
        (annotated(STATUS, r#"{"errorType": "bad luck"}"#), "errorType"),
        (annotated(HARDWARE_DETAILS, "{}"), "needs inspection to be disabled"),
        (uninspected(annotated(HARDWARE_DETAILS, r#"{"ram": 1}"#)), "ram is not a known"),
        (annotated(INSPECT, "again"), "empty or disabled"),
        (changed(with_agent, &annotated(INSPECT, "disabled")), "contradicts"),
        (annotated(REBOOT, "now"), REBOOT),
        (annotated("reboot.metal3.io/mine", r#"{"Mode": "firm"}"#), "hard nor soft"),
        (annotated(REBOOT, r#"{"force": "yes"}"#), "true nor false"),
    ] {
        assert_verdict(&host(&changes), None, Some(refusal));
    }
}

#[test]
fn what_is_sound_is_accepted() {
    let from_go = r#"{"operationalStatus": "OK", "errorType": "", "lastUpdated": null,
        "provisioning": {"state": "provisioned", "ID": "", "image": {"url": ""},
            "raid": {"hardwareRAIDVolumes": null, "softwareRAIDVolumes": []}},
        "goodCredentials": {}, "operationHistory": {"register": {"start": null, "end": null}}}"#;
    for changes in [
        json!({}),
        json!({"spec": null}),
        uninspected(spec(json!({"bmc": null, "bootMACAddress": null}))),
        spec(json!({"userData": {"name": "a", "namespace": "lab"}, "metaData": {"name": "b"}})),
        spec(json!({"image": {"url": "https://i.test/a.iso", "format": "live-iso"}})),
        spec(json!({"image": {"url": "oci://i.test:5000/os@sha256:00"}})),
        spec(json!({"rootDeviceHints": {"deviceName": "/dev/disk/by-path/pci-0"}})),
        ipmi(raid("software", json!([{"level": "1", "rootVolume": true}, {"level": "0"}]))),
        annotated(DETACHED, "whatever"),
        annotated(INSPECT, ""),
        annotated(REBOOT, r#"{"mode": "hard", "force": true, "note": 1}"#),
        annotated("reboot.metal3.io.example/x", "not ours"),
        uninspected(annotated(HARDWARE_DETAILS, r#"{"ramMebibytes": 4096}"#)),
        annotated(STATUS, from_go),
        // baremetal-operator refuses these three, although it writes them.
        annotated(STATUS, r#"{"operationalStatus": "servicing"}"#),
        annotated(STATUS, r#"{"errorType": "servicing error"}"#),
        annotated(STATUS, r#"{"errorType": "detach error"}"#),
    ] {
        assert_verdict(&host(&changes), None, None);
    }
}

#[test]
fn some_changes_depend_on_the_stored_state() {
    let moved = spec(json!({"bmc": {"address": "redfish://other.test"}}));
    let external = spec(json!({"externallyProvisioned": true}));
    let mac = |mac: Value| spec(json!({"bootMACAddress": mac}));
    for (state, standing, changes, refusal) in [
        ("provisioned", "OK", &moved, Some("spec.bmc.address")),
        ("provisioned", "OK", &spec(json!({"bmc": null})), Some("spec.bmc.address")),
        ("provisioned", "detached", &moved, None),
        ("registering", "error", &moved, None),
        ("registering", "OK", &mac("02:00:00:00:00:0b".into()), Some("cannot change")),
        ("available", "OK", &mac(Value::Null), Some("cannot change")),
        ("available", "OK", &mac("02:00:00:00:00:0A".into()), None),
        ("inspecting", "OK", &external, Some("spec.externallyProvisioned")),
        ("available", "OK", &external, None),
        ("unmanaged", "discovered", &external, None),
    ] {
        let status = json!({"provisioning": {"state": state}, "operationalStatus": standing});
        let old = host(&json!({"status": status}));
        assert_verdict(&changed(old.clone(), changes), Some(&old), refusal);
    }
}

#[test]
fn a_stored_fault_blocks_only_an_edit_of_its_own_part() {
    let bad_image = spec(json!({"image": {"url": "nowhere", "checksum": "c"}}));
    let old = host(&changed(bad_image, &annotated(INSPECT, "again")));
    for (changes, refusal) in [
        (json!({"metadata": {"finalizers": []}, "spec": {"online": false}}), None),
        (spec(json!({"image": null})), None),
        (spec(json!({"image": {"url": "elsewhere"}})), Some("spec.image.url")),
        (annotated(INSPECT, "once more"), Some(INSPECT)),
        (spec(json!({"firmware": {}})), Some("spec.firmware")),
    ] {
        assert_verdict(&changed(old.clone(), &changes), Some(&old), refusal);
    }
    assert_eq!(HOST.admit(&old, Some(&old)).inherited.len(), 2);
}

#[test]
fn a_fault_blocks_only_the_phase_that_needs_its_field() {
    for (changes, blocks) in [
        (spec(json!({"bmc": {"address": "pigeon://bmc.test"}})), Blocks::Registration),
        (ipmi(json!({"bootMode": "UEFISecureBoot"})), Blocks::Agent),
        (ipmi(raid("hardware", json!([{"level": "1"}]))), Blocks::Preparation),
        (spec(json!({"image": {"url": "http://i.test/a"}})), Blocks::Provisioning),
        (spec(json!({"userData": {"name": "a", "namespace": "b"}})), Blocks::Provisioning),
        (spec(json!({"rootDeviceHints": {"deviceName": "sda"}})), Blocks::Provisioning),
        (spec(json!({"firmware": {}})), Blocks::Nothing),
        (spec(json!({"networkInterfaces": [{}]})), Blocks::Nothing),
    ] {
        let host = host(&changes);
        let faults = host_faults(&host, &spec_of(&host).unwrap());
        assert_eq!(Vec::from_iter(faults.iter().map(|it| it.blocks)), [blocks], "{changes}");
    }
}

#[test]
fn the_other_kinds_are_refused_by_field() {
    let events = |changes: Value| {
        changed(json!({"hostName": "w", "destination": "https://a.test/in"}), &changes)
    };
    let test = |key: &str, operator: &str, values: &[&str]| {
        let test = json!({"key": key, "operator": operator, "values": values});
        json!({"hostSelector": {"matchExpressions": [test]}})
    };
    let vlans = |mode, entry| json!({"mode": mode, "allowedVLANs": ["1", entry]});
    for (rules, fields, refusal) in [
        (&SUBSCRIPTION, events(json!({"httpHeadersRef": {"namespace": "lab"}})), None),
        (&SUBSCRIPTION, events(json!({"httpHeadersRef": {"name": "h"}})), Some("httpHeadersRef")),
        (&SUBSCRIPTION, events(json!({"hostName": null})), Some("spec.hostName")),
        (&SUBSCRIPTION, events(json!({"destination": null})), Some("must be a URL")),
        (&SUBSCRIPTION, events(json!({"destination": "http://a.test?/hunter2"})), Some("a path")),
        (&DATA_IMAGE, json!({"url": "http://i.test/a%20b?c=%"}), None),
        (&DATA_IMAGE, json!({"url": "http://i.test/%hunter2"}), Some("spec.url")),
        (&DATA_IMAGE, Value::Null, Some("spec.url")),
        (&FIRMWARE_COMPONENTS, json!({"updates": []}), None),
        (&FIRMWARE_COMPONENTS, json!({"updates": [{"url": "nfs://a/b"}]}), Some("[0].url")),
        (&CLAIM, test("a.test/B_1", "in", &["", "c.d"]), None),
        (&CLAIM, test("a", "!", &[]), None),
        (&CLAIM, test("A.test/b", "exists", &[]), Some("has a key")),
        (&CLAIM, test("a/b/c", "exists", &[]), Some("has a key")),
        (&CLAIM, test("a", "=", &[&"x".repeat(64)]), Some("has a value")),
        (&CLAIM, test("a", "!=", &["b", "c"]), Some("exactly one")),
        (&CLAIM, test("a", "notin", &[]), Some("at least one")),
        (&CLAIM, test("a", "exists", &["b"]), Some("no values")),
        (&CLAIM, test("a", "gt", &["1"]), Some("one of the operators")),
        (&CLAIM, json!({"image": {"url": "http://i.test/a"}}), Some("spec.image.checksum")),
        (&ATTACHMENT, vlans("hybrid", "2-4094"), None),
        (&ATTACHMENT, vlans("access", "2"), Some("trunk or hybrid")),
        (&ATTACHMENT, vlans("trunk", "0"), Some("[1] must be a VLAN")),
        (&ATTACHMENT, vlans("trunk", "2-4095"), Some("[1] must be a VLAN")),
        (&ATTACHMENT, vlans("trunk", "5-5"), Some("[1] must ascend")),
    ] {
        let object = json!({"metadata": {"namespace": "lab"}, "spec": fields});
        assert_verdict_of(rules, &object, None, refusal);
    }
    assert_verdict_of(&CLAIM, &annotated(REBOOT, "now"), None, Some(REBOOT));
}
