//! `--state-file`

use std::fs;
use std::os::unix::fs::PermissionsExt;

use futures::{StreamExt, stream};
use reqwest::Method;
use serde_json::json;

use super::{Sim, on_a_free_port, refusal};

const FLAGS: &[&str] = &["--state-file", "state.json", "--clock", "manual"];
const WRITES: &str = r#"pyrite_sim_state_writes_total{result="ok"}"#;

#[tokio::test]
async fn after_sigterm_it_goes_on_exactly_where_it_was_with_its_sandboxes() {
    let folder = tempfile::tempdir().unwrap();
    let mut sim = Sim::start(folder.path(), &[FLAGS, &["--config", "mixed-fleet"]].concat()).await;
    sim.send(Method::PUT, "/admin/sandboxes/side", json!({"nodes": 1})).await;
    sim.send(Method::POST, "/sandboxes/side/v1/nodes", json!({"driver": "ipmi"})).await;
    sim.send(Method::PUT, "/v1/nodes/spare-0/states/provision", json!({"target": "active"})).await;
    sim.get("/v1/nodes").await;
    let worlds = async |sim: &Sim| {
        (sim.get("/admin/snapshot").await, sim.get("/sandboxes/side/admin/snapshot").await)
    };
    let before = worlds(&sim).await;
    assert_eq!(sim.terminate().await, Some(0));
    let mode = fs::metadata(folder.path().join("state.json")).unwrap().permissions().mode();
    assert_eq!(mode & 0o777, 0o600);

    let sim = Sim::start(folder.path(), FLAGS).await;
    assert!(worlds(&sim).await == before);
    sim.send(Method::POST, "/admin/clock/advance", json!({"until": "idle"})).await;
    sim.get("/admin/wait?node=spare-0&state=active&timeout=0s").await;
    sim.send(Method::POST, "/sandboxes/side/admin/reset", json!({})).await;
    sim.get("/sandboxes/side/v1/nodes/node-0").await;
}

#[tokio::test]
async fn sigkill_in_the_midst_of_writes_loses_none_that_was_answered() {
    let folder = tempfile::tempdir().unwrap();
    let mut answered = Vec::new();
    for round in 1..=8 {
        let mut sim = Sim::start(folder.path(), &[FLAGS, &["--nodes", "50"]].concat()).await;
        let listed = sim.get("/v1/nodes?fields=name").await;
        assert!(answered.iter().all(|name| listed.contains(&format!("\"{name}\""))), "{listed}");
        let create = |number| {
            let name = format!("new-{round}-{number}");
            let request = sim.request(Method::POST, "/v1/nodes");
            let reply = request.json(&json!({"name": name, "driver": "ipmi"})).send();
            async move { reply.await.unwrap().error_for_status().map(|_| name).unwrap() }
        };
        let mut replies = stream::iter(0..40).map(create).buffer_unordered(6);
        answered.extend(replies.by_ref().take(3 * round).collect::<Vec<_>>().await);
        drop(replies);
        sim.child.kill().await.unwrap();
    }
}

#[tokio::test]
async fn nothing_is_written_at_rest_however_much_is_read() {
    let folder = tempfile::tempdir().unwrap();
    let sim = Sim::start(folder.path(), &["--state-file", "state.json", "--nodes", "1"]).await;
    sim.send(Method::PATCH, "/admin/config", json!({"timing": "instant"})).await;
    sim.wait_for_metric(&format!("{WRITES} 2")).await;
    // A write that never comes leaves no condition to wait for. So the reads are spread over
    // 750 ms, well beyond the 200 ms for which the writer rests after a small write.
    for _ in 0..5 {
        sim.get("/v1/nodes").await;
        let wait = sim.request(Method::GET, "/admin/wait?node=x&timeout=150ms").send().await;
        assert_eq!(wait.unwrap().status(), 408);
    }
    assert!(sim.get("/metrics").await.contains(&format!("{WRITES} 2\n")));
}

#[tokio::test]
async fn a_write_that_cannot_be_stored_gets_an_error_and_fails_the_exit() {
    let folder = tempfile::tempdir().unwrap();
    let mut sim = Sim::start(folder.path(), FLAGS).await;
    let before = fs::read(folder.path().join("state.json")).unwrap();
    fs::create_dir(folder.path().join("state.json.tmp")).unwrap();
    let reply = sim.request(Method::POST, "/v1/chassis").json(&json!({})).send().await.unwrap();
    assert!(reply.status().is_server_error());
    assert!(
        !sim.get("/metrics").await.contains(r#"pyrite_sim_state_writes_total{result="error"} 0"#)
    );
    assert_eq!(sim.terminate().await, Some(1));
    assert_eq!(fs::read(folder.path().join("state.json")).unwrap(), before);
}

#[tokio::test]
async fn a_file_that_is_damaged_newer_or_in_use_is_refused_and_left_untouched() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("state.json");
    let mut first = Sim::start(folder.path(), &[FLAGS, &["--nodes", "1"]].concat()).await;
    let error = refusal(on_a_free_port(folder.path(), FLAGS), 2).await;
    assert!(error.contains("another simulator"), "{error}");
    first.terminate().await;

    let good = fs::read_to_string(&file).unwrap();
    for (contents, cause) in [
        (String::new(), "not a snapshot"),
        (good[..good.len() - 9].to_owned(), "damaged"),
        (good.replace("\"cpus\":16", "\"cpus\":17"), "sha256"),
        (good.replace("\"format\":1", "\"format\":2"), "newer pyrite"),
    ] {
        fs::write(&file, &contents).unwrap();
        let error = refusal(on_a_free_port(folder.path(), FLAGS), 2).await;
        assert!(error.contains("state.json") && error.contains(cause), "{error}");
        assert_eq!(fs::read_to_string(&file).unwrap(), contents);
    }
}
