//! Each mistake is named by its field, costs no disk, and holds no deletion.

use futures::future::join_all;
use serde_json::{Value, json};

use crate::support::*;

/// Returns once the host's error names `field`.
async fn wait_for_complaint(host: &Host, field: &str) {
    let names_it =
        |host: &Value| host["status"]["errorMessage"].as_str().is_some_and(|it| it.contains(field));
    host.wait_until(&format!("an error that names {field}"), names_it).await;
}

#[tokio::test]
async fn a_bad_image_secret_or_raid_is_an_error_that_names_its_field() {
    let (lab, other) = (Lab::start().await, Namespace::create().await);
    let foreign = other.secret("data", json!({"userData": "not yours"})).await;
    let version = foreign.read().await["metadata"]["resourceVersion"].take();
    lab.namespace.secret("data", json!({"userData": "yours", "metaData": "[: not YAML"})).await;
    let levels = |kind: &str, level| json!({"raid": {kind: [{"level": level}]}});
    let twice = json!({"level": "1", "name": "same"});
    let mistakes = [
        ("spec.image.checksum", json!({"image": {"checksum": null}})),
        ("spec.image.checksum", json!({"image": {"url": "oci://registry.test/os:1"}})),
        ("spec.image.url", json!({"image": {"url": "not a URL"}})),
        ("spec.image.url", json!({"image": {"url": "file:///os.qcow2"}})),
        (
            "spec.image.ociAuthSecretName",
            json!({"image": {"url": "oci://registry.test/os:1", "checksum": null, "ociAuthSecretName": "../absent"}}),
        ),
        ("spec.userData", json!({"userData": {"name": "absent"}})),
        ("spec.userData", json!({"userData": {"name": "data", "namespace": other.name}})),
        ("spec.metaData", json!({"metaData": {"name": "data"}})),
        (
            "spec.preprovisioningNetworkDataName",
            json!({"preprovisioningNetworkDataName": "absent"}),
        ),
        (
            "spec.bmc.credentialsName",
            json!({"bmc": {"credentialsName": format!("../../{}/secrets/data", other.name)}}),
        ),
        ("spec.hardwareProfile", json!({"hardwareProfile": "mainframe"})),
        ("spec.rootDeviceHints", json!({"rootDeviceHints": {"deviceName": "/dev/disk/by-id/a"}})),
        ("spec.raid", levels("softwareRAIDVolumes", "0")),
        ("spec.raid", json!({"raid": {"hardwareRAIDVolumes": [twice, twice]}})),
    ];
    let make = async |(index, (field, spec)): (usize, (&str, Value))| {
        let mut changes = with_image();
        json_patch::merge(&mut changes["spec"], &spec);
        let host = lab.host(&format!("bad-{index}"), changes).await;
        wait_for_complaint(&host, field).await;
        host.delete().await;
        assert_eq!(lab.simulator.node(&host).await, None);
        let verbs = lab.simulator.attempted_verbs(&host).await;
        assert!(
            verbs.iter().all(|verb| verb == "manage" || verb == "inspect"),
            "{spec}: {verbs:?}"
        );
    };
    join_all(mistakes.into_iter().enumerate().map(make)).await;
    assert_eq!(foreign.read().await["metadata"]["resourceVersion"], version);
}

#[tokio::test]
async fn an_unreadable_reboot_annotation_is_reported_by_name() {
    let lab = Lab::start().await;
    let host = lab.provisioned_host("worker").await;
    let key = format!("{REBOOT}/fence");
    host.annotate(&key, "{not JSON").await;
    let event =
        lab.namespace.wait_for_event(&host, json!({"reason": "InvalidAnnotationValue"})).await;
    assert!(text(&event["message"]).contains(&key), "{event:#}");
    host.delete().await;
}

#[tokio::test]
async fn names_and_text_reach_ironic_as_they_were_written() {
    let lab = Lab::start().await;
    let (odd, setting) = ("a/b~0 c?d#e%2F&\"f\"", "Boot/Order~1 #2");
    let disks = json!([{"name": "/dev/sda", "size_gb": 9}, {"name": "/dev/sdb", "size_gb": 9, "serial": odd}]);
    let server = json!({"bmc": {"address": bmc_address("worker.json")}, "bios": {setting: "x"}, "disks": disks});
    lab.simulator.send(reqwest::Method::POST, "servers", server).await;
    let settings =
        json!({"metadata": {"name": "worker.json"}, "spec": {"settings": {setting: odd}}});
    lab.namespace.add(&SETTINGS, settings).await;
    lab.namespace.secret("meta", json!({"metaData": json!({odd: odd}).to_string()})).await;
    let mut changes = with_image();
    changes["spec"]["metaData"] = json!({"name": "meta"});
    changes["spec"]["rootDeviceHints"] = json!({"serialNumber": odd});
    let host = lab.host("worker.json", changes).await;
    host.wait_until_on_and("provisioned").await;

    let listed = lab.simulator.ironic(reqwest::Method::GET, "nodes?detail=true", None).await;
    let hints = json!({"root_device": {"serial": format!("s== {odd}")}});
    assert_contains(&listed["nodes"], json!([{"name": host.node, "instance_info": hints}]));
    let server = json!({"bios": {setting: odd}, "config_drive": {"meta_data": {odd: odd}}, "root_disk": "/dev/sdb"});
    assert_contains(&lab.simulator.server(&host).await, server);
    host.delete().await;
    assert_eq!(lab.simulator.traces().await["nodes"], json!([]));
}
