//! `pyrite clone`, with a simulator as the original.

use std::path::Path;
use std::process::Output;

use reqwest::Method;
use serde_json::{Value, json};
use tokio::process::Command;

use super::{Sim, client};
use crate::common::HTPASSWD;

pub async fn clone(url: &str, flags: &[&str]) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_pyrite"));
    command.args(["clone", url]).args(flags).env_clear().kill_on_drop(true).output().await.unwrap()
}

/// Leaves out what tells where and when a thing was read.
fn comparable(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(comparable),
        Value::Object(fields) => {
            fields.retain(|key, it| {
                key != "next" && !key.ends_with("ated_at") && it[0]["href"].is_null()
            });
            fields.values_mut().for_each(comparable);
        }
        _ => {}
    }
}

/// All that Ironic answers about one node.
pub async fn reads(url: &str, uuid: &str) -> Vec<Value> {
    let below = ["", "/bios?detail=true", "/firmware", "/inventory", "/traits", "/states"];
    let parts = ["ports", "portgroups"].map(|it| format!("{it}/detail?node={uuid}"));
    let mut replies = Vec::new();
    for path in below.map(|it| format!("nodes/{uuid}{it}")).into_iter().chain(parts) {
        let request = client().build().unwrap().get(format!("{url}/v1/{path}"));
        let reply =
            request.header("openstack-api-version", "baremetal latest").send().await.unwrap();
        let mut reply = match reply.status().as_u16() {
            200 => reply.json().await.unwrap(),
            status => json!(status),
        };
        comparable(&mut reply);
        replies.push(reply);
    }
    replies
}

const LAB: &str = r#"
max_limit: 2
max_version: "1.109"
conductors: [{hostname: east}, {hostname: west}, {hostname: far, conductor_group: edge}]
fleet:
  - {name: arm, inspected: true, hardware: {model: arm}, count: 2}
  - {name: store, inspected: true, state: active, protected: true, hardware: {model: raid-fc}}
  - {name: broken, state: deploy failed, error: disk full, maintenance: new disk, traits: [CUSTOM_A]}
  - {name: odd, state: enroll, fields: {conductor_group: edge, description: "a\u2028b\U000E0001: #'"}}
  - name: bonded
    portgroups: [{uuid: 7d1c5b1e-0000-4000-8000-000000000001, name: bond0}]
    ports: [{address: "02:00:00:00:00:07", portgroup_uuid: 7d1c5b1e-0000-4000-8000-000000000001}]
"#;

async fn start(folder: &Path, lab: &[u8], flags: &[&str]) -> Sim {
    std::fs::write(folder.join("lab.yaml"), lab).unwrap();
    Sim::start(folder, &[&["--config", "lab.yaml", "--clock", "manual"], flags].concat()).await
}

#[tokio::test]
async fn a_clone_answers_as_its_original_does_and_its_nodes_can_be_worked_on() {
    let folder = tempfile::tempdir().unwrap();
    let original = start(folder.path(), LAB.as_bytes(), &[]).await;
    original.send(Method::POST, "/v1/nodes", json!({"driver": "ipmi"})).await;
    let writes = async || {
        let journal = original.get("/admin/journal").await;
        journal.matches(r#""method":"#).count() - journal.matches(r#""method":"GET""#).count()
    };
    let before = writes().await;
    let output = clone(&original.url, &[]).await;
    assert_eq!(String::from_utf8(output.stderr).unwrap(), "");
    assert_eq!(writes().await, before);

    let copy = start(folder.path(), &[&output.stdout[..], b"max_limit: 2"].concat(), &[]).await;
    let listed: Value = serde_json::from_str(&original.get("/admin/nodes").await).unwrap();
    assert_eq!(listed["nodes"].as_array().unwrap().len(), 7);
    for uuid in listed["nodes"].as_array().unwrap().iter().map(|it| it["uuid"].as_str().unwrap()) {
        assert_eq!(reads(&copy.url, uuid).await, reads(&original.url, uuid).await);
    }
    assert!(copy.get("/v1").await.contains("\"1.109\""));

    copy.send(Method::PUT, "/v1/nodes/arm-0/states/provision", json!({"target": "manage"})).await;
    copy.send(Method::POST, "/admin/clock/advance", json!({"until": "idle"})).await;
    copy.send(Method::PUT, "/v1/nodes/arm-0/states/provision", json!({"target": "inspect"})).await;
    copy.send(Method::POST, "/admin/clock/advance", json!({"until": "idle"})).await;
    copy.get("/admin/wait?node=arm-0&state=manageable&timeout=0s").await;
    assert!(copy.get("/v1/nodes/arm-0/inventory").await.contains("aarch64"));
    assert!(copy.get("/admin/servers?node=store").await.contains("os.qcow2"));
}

#[tokio::test]
async fn it_logs_in_and_copies_no_secret() {
    let folder = tempfile::tempdir().unwrap();
    let lab = "fleet: [{name: a, image: 'https://me:hunter2@images.test/os?sig=hunter2',
        fields: {extra: {api_token: hunter2}, driver_info: {redfish_password: hunter2}},
        hardware: {bios: {SetupPassword: hunter2, PasswordStatus: Enabled}}}]";
    let login = folder.path().join("ironic");
    std::fs::create_dir(&login).unwrap();
    for (name, text) in [("username", "zoë"), ("password", "pässword"), ("../htpasswd", HTPASSWD)]
    {
        std::fs::write(login.join(name), text).unwrap();
    }
    let original = start(folder.path(), lab.as_bytes(), &["--htpasswd", "htpasswd"]).await;
    let refused = clone(&original.url, &[]).await;
    assert!(String::from_utf8(refused.stderr).unwrap().contains("login is missing"));

    let output = clone(&original.url, &["--auth-root-dir", folder.path().to_str().unwrap()]).await;
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(text.contains("\"value\":\"Enabled\"") && !text.contains("hunter2"), "{text}");
}

#[tokio::test]
async fn a_clone_that_is_refused_or_cut_short_prints_no_lab() {
    for then in [json!({"status": 403}), json!({"drop": true})] {
        let folder = tempfile::tempdir().unwrap();
        let original = start(folder.path(), LAB.as_bytes(), &[]).await;
        let when = json!({"node": "broken", "path": "/v1/nodes/*/firmware"});
        original.send(Method::POST, "/admin/rules", json!({"when": when, "then": then})).await;
        let output = clone(&original.url, &[]).await;
        assert_eq!((output.status.code(), &*output.stdout), (Some(1), &b""[..]));
        assert!(String::from_utf8(output.stderr).unwrap().contains("nothing was copied: node "));
    }
}
