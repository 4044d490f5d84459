//! `pyrite proxy`, in front of a secured Ironic.

use std::path::Path;
use std::process::Stdio;

use reqwest::Method;
use serde_json::{Value, json};
use tokio::process::Command;

use super::security::{PASSWORD, TLS, furnish, trusting};
use super::{Sim, refusal};
use crate::common::status;

fn proxy(folder: &Path, flags: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_pyrite"));
    command.arg("proxy").args(flags).current_dir(folder).env_clear().kill_on_drop(true);
    command.env("IRONIC_CACERT_FILE", "ca.crt").env("METAL3_AUTH_ROOT_DIR", folder);
    command.stdout(Stdio::piped());
    command
}

async fn read(sim: &Sim, path: &str) -> Value {
    serde_json::from_str(&sim.get(path).await).unwrap()
}

#[tokio::test]
async fn rules_waits_and_the_journal_work_on_the_ironic_behind_it() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, ca) = (folder.path(), furnish(folder.path()));
    let mut ironic =
        Sim::start(folder, &[TLS, &["--htpasswd", "htpasswd", "--nodes", "2"]].concat()).await;
    ironic.client = trusting(&ca).build().unwrap();
    let flags = [&*ironic.url, "--listen", "127.0.0.1:0"];

    let bare = Sim::spawn(proxy(folder, &flags)).await;
    let nodes = || bare.request(Method::GET, "/v1/nodes");
    assert_eq!(status(nodes()).await, 401);
    assert_eq!(status(nodes().basic_auth("zoë", Some(PASSWORD))).await, 200);

    std::fs::create_dir(folder.join("ironic")).unwrap();
    std::fs::write(folder.join("ironic/username"), "zoë").unwrap();
    std::fs::write(folder.join("ironic/password"), PASSWORD).unwrap();
    let front = Sim::spawn(proxy(folder, &flags)).await;
    let page = read(&front, "/v1/nodes?limit=1").await;
    assert!(page["next"].as_str().unwrap().starts_with(&format!("{}/v1/nodes?", front.url)));
    assert_eq!(
        status(front.request(Method::GET, "/v1/nodes").header("host", "evil.test")).await,
        403
    );

    // The rule has the node's name, and the request only its UUID.
    let node = format!("/v1/nodes/{}", page["nodes"][0]["uuid"].as_str().unwrap());
    let when = json!({"node": "node-0", "method": "PATCH"});
    let rule = json!({"name": "hold", "when": when, "then": {"pause": true}});
    front.send(Method::POST, "/admin/rules", rule).await;
    let patch = |value| {
        let patch = json!([{"op": "add", "path": "/extra/n", "value": value}]);
        front.request(Method::PATCH, &node).json(&patch).send()
    };
    let held = tokio::spawn(patch(1));
    front.get("/admin/wait?rule=hold&timeout=1m").await;
    assert_eq!(read(&front, &node).await["extra"], json!({}));
    held.abort();
    front.send(Method::DELETE, "/admin/rules/hold", Value::Null).await;
    front.get("/admin/wait?node=node-0&method=PATCH&timeout=1m").await;
    assert_eq!(read(&front, &node).await["extra"]["n"], 1);

    for (value, applied, stored) in [(2, false, 1), (3, true, 3)] {
        let rule = json!({"when": when, "then": {"status": 503, "applied": applied}, "times": 1});
        front.send(Method::POST, "/admin/rules", rule).await;
        assert_eq!(patch(value).await.unwrap().status(), 503);
        assert_eq!(read(&front, &node).await["extra"]["n"], stored);
    }
    let journal = read(&front, "/admin/journal?node=node-0").await;
    let entries = journal["entries"].as_array().unwrap().iter();
    let patches =
        entries.filter(|it| it["method"] == "PATCH").map(|it| json!([it["status"], it["applied"]]));
    assert_eq!(patches.collect::<Value>(), json!([[200, true], [503, false], [503, true]]));

    let on_work = json!({"when": {"state": "deploying"}, "then": {"pause": true}});
    assert_eq!(status(front.request(Method::POST, "/admin/rules").json(&on_work)).await, 400);
    assert_eq!(
        status(front.request(Method::GET, "/admin/wait?node=node-0&state=active")).await,
        400
    );
    assert_eq!(status(front.request(Method::POST, "/admin/reset")).await, 404);
    assert_eq!(ironic.terminate().await, Some(0));
    assert_eq!(status(front.request(Method::GET, &node)).await, 502);
}

#[tokio::test]
async fn it_listens_only_on_loopback_and_quotes_no_password() {
    let open = proxy(Path::new("."), &["http://127.0.0.1:1", "--listen", "0.0.0.0:0"]);
    assert!(refusal(open, 2).await.contains("loopback"));
    let login = proxy(Path::new("."), &["http://admin:hunter2@127.0.0.1:1"]);
    assert!(!refusal(login, 2).await.contains("hunter2"));
}
