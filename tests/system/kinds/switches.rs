//! BareMetalSwitches, and the two Secrets that Ironic's networking service mounts.

use std::collections::BTreeMap;

use k8s_openapi::ByteString;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::{add, start, wait_for_reason};
use crate::support::*;

const SWITCH: Kind = metal3("BareMetalSwitch", "baremetalswitches");
const FILE: &str = "switch-configs.conf";
const VARIABLES: [(&str, &str); 4] = [
    ("IRONIC_NETWORKING_ENABLED", "true"),
    ("IRONIC_SWITCH_CONFIGS_SECRET", "configs"),
    ("IRONIC_SWITCH_CREDENTIALS_SECRET", "keys"),
    ("IRONIC_SWITCH_CREDENTIALS_PATH", "/keys/"),
];
const LEAF: &str = "[switch:leaf]
address=leaf.test
mac_address=02:00:00:00:00:01
driver_type=generic-switch
device_type=netmiko_linux
username=admin
password=hunter2

";

async fn lab() -> (Lab, TempDir) {
    start(Lab::parts().await, &[], &VARIABLES).await
}

async fn outputs(namespace: &Namespace) -> (Object, Object) {
    (namespace.secret("configs", json!({})).await, namespace.secret("keys", json!({})).await)
}

fn login() -> Value {
    json!({"username": "admin", "password": "hunter2\n"})
}

/// Its credentials are in the Secret of the same name.
async fn switch(namespace: &Namespace, name: &str, changes: Value) -> Object {
    let mut spec = json!({
        "address": format!("{name}.test"),
        "macAddress": "02:00:00:00:00:01",
        "deviceType": "netmiko_linux",
        "credentials": {"name": name},
    });
    json_patch::merge(&mut spec, &changes);
    add(namespace, &SWITCH, name, spec).await
}

async fn wait_until_valid(switch: &Object) {
    wait_for_reason(switch, "Valid", "Reconciled", "").await;
}

fn files(secret: &Value) -> BTreeMap<String, String> {
    let data: Option<BTreeMap<String, ByteString>> =
        serde_json::from_value(secret["data"].clone()).unwrap();
    let decoded = |(name, bytes): (String, ByteString)| (name, String::from_utf8(bytes.0).unwrap());
    data.into_iter().flatten().map(decoded).collect()
}

/// All of the file but its opening comment.
fn sections(configs: &Value) -> Option<String> {
    Some(files(configs).get(FILE)?.split_once("\n\n")?.1.to_owned())
}

async fn wait_for_sections(configs: &Object, wanted: &str) {
    configs.wait_until(wanted, |configs| sections(configs).as_deref() == Some(wanted)).await;
}

#[tokio::test]
async fn the_file_and_the_keys_follow_the_switches_and_their_secrets() {
    let (lab, _folder) = lab().await;
    let namespace = &lab.namespace;
    let leaf = switch(namespace, "leaf", json!({})).await;
    wait_for_reason(&leaf, "Valid", "CredentialError", "leaf does not exist").await;
    let secret = namespace.secret("leaf", login()).await;
    wait_for_reason(&leaf, "Valid", "ConfigurationError", "configs does not exist").await;
    let (configs, keys) = outputs(namespace).await;
    wait_until_valid(&leaf).await;
    assert_eq!(sections(&configs.read().await).unwrap(), LEAF);

    let by_key = json!({"username": "root", "ssh-privatekey": "KEY\n", "admin-password": "'en'"});
    namespace.secret("core", by_key).await;
    let changes = json!({"port": 2222, "disableCertificateVerification": true});
    let core = switch(namespace, "core", changes).await;
    wait_until_valid(&core).await;
    let first = "[switch:core]\naddress=core.test\nmac_address=02:00:00:00:00:01\nport=2222\n\
        driver_type=generic-switch\ndevice_type=netmiko_linux\ninsecure=true\nusername=root\n\
        key_file=/keys/02-00-00-00-00-01.key\nenable_secret=\"'en'\"\n\n";
    assert_eq!(sections(&configs.read().await).unwrap(), format!("{first}{LEAF}"));
    assert_eq!(json!(files(&keys.read().await)), json!({"02-00-00-00-00-01.key": "KEY\n"}));

    secret.patch(json!({"stringData": {"ssh-privatekey": "OTHER"}})).await;
    let both = keys.wait_until("two keys", |keys| files(keys).len() == 2).await;
    assert_eq!(files(&both)["02-00-00-00-00-01.key"], "KEY\n", "the switches share a MAC");

    core.delete().await;
    leaf.delete().await;
    wait_for_sections(&configs, "").await;
    let header = "# This file is managed by the Baremetal Operator\n\n";
    assert_eq!(files(&configs.read().await)[FILE], header);
    keys.wait_for(json!({"data": null})).await;
    secret.wait_until_gone().await;
    let log = lab.operator.log();
    assert!(!log.contains("hunter2") && !log.contains("forbidden"));
}

#[tokio::test]
async fn a_bad_switch_says_what_is_wrong_and_adds_nothing_to_the_file() {
    const LOGIN: &str = "CredentialError";
    const SPEC: &str = "ConfigurationError";
    let (lab, _folder) = lab().await;
    let namespace = &lab.namespace;
    let (configs, keys) = outputs(namespace).await;
    let blank = add(namespace, &SWITCH, "blank", Value::Null).await;
    wait_for_reason(&blank, "Valid", LOGIN, "spec.credentials.name").await;

    let password = |text| json!({"username": "admin", "password": text});
    let cases = [
        (json!({"address": "a\n[switch:more]"}), login(), SPEC, "spec.address has a line break"),
        (json!({"deviceType": ""}), login(), SPEC, "spec.deviceType is empty"),
        (json!({"credentials": {"namespace": "default"}}), login(), LOGIN, "switch's namespace"),
        (json!({"credentials": {"name": "../leaf"}}), login(), LOGIN, "spec.credentials.name"),
        (json!({"credentials": {"name": "keys"}}), login(), LOGIN, "the operator writes"),
        (json!({}), json!({"password": "hunter2"}), LOGIN, "has no username"),
        (json!({}), json!({"username": "admin"}), LOGIN, "neither password"),
        (json!({}), password("hunter2\rkey_file=/x"), LOGIN, "password that has a line break"),
        (json!({}), password("hunter2%"), LOGIN, "percent sign"),
    ];
    for (index, (changes, data, reason, words)) in cases.into_iter().enumerate() {
        let name = format!("bad-{index}");
        namespace.secret(&name, data).await;
        let bad = switch(namespace, &name, changes).await;
        let refused = wait_for_reason(&bad, "Valid", reason, words).await;
        assert!(!refused["status"].to_string().contains("hunter2"));
    }
    namespace.secret("leaf", login()).await;
    wait_until_valid(&switch(namespace, "leaf", json!({})).await).await;
    assert_eq!(sections(&configs.read().await).unwrap(), LEAF);
    assert!(files(&keys.read().await).is_empty());
}

#[tokio::test]
async fn the_go_operators_file_is_kept_while_it_is_right() {
    let parts = Lab::parts().await;
    let file = format!("# This file is managed by another operator\n\n{LEAF}");
    let configs = parts.0.secret("configs", json!({FILE: file})).await;
    parts.0.secret("keys", json!({})).await;
    let secret = parts.0.secret("leaf", login()).await;
    secret.patch(json!({"metadata": {"labels": {"environment.metal3.io": "baremetal"}}})).await;
    let leaf = switch(&parts.0, "leaf", json!({})).await;
    let (_lab, _folder) = start(parts, &[], &VARIABLES).await;

    wait_until_valid(&leaf).await;
    assert_eq!(files(&configs.read().await)[FILE], file);
    configs.patch(json!({"stringData": {FILE: "[switch:by-hand]"}})).await;
    wait_for_sections(&configs, LEAF).await;
}
