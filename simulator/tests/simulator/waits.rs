//! Waits, and the journal that they read.

use futures::FutureExt;
use serde_json::{Value, json};

use crate::lab::{Lab, NODE, assert_has};

async fn wait(lab: &Lab, query: &str) -> crate::lab::Reply {
    lab.send("GET", &format!("/admin/wait?{query}&timeout=0s"), "").await.unwrap()
}

fn seq(lab: &Lab) -> String {
    lab.get("/admin/config").headers["pyrite-seq"].to_str().unwrap().to_owned()
}

#[tokio::test]
async fn each_condition_is_judged() {
    let lab = Lab::after(&["manage", "provide"]);
    lab.hold("active", json!({"step": "write_image"}));
    for (holds, fails) in [
        ("node=a", "node=b"),
        ("node=a&state=wait call-back", "node=a&state=available"),
        ("node=a&step=deploy.write_image", "node=a&step=deploy"),
        ("node=a&unlocked=true", "node=a&unlocked=true&state=active"),
        ("node=a&power=on", "node=a&power=off"),
        ("node=b&gone=true", "node=a&gone=true"),
        ("rule=1&hits=1", "rule=1&hits=2"),
        ("method=PUT&path=/v1/nodes/*/provision&count=3", "method=PUT&count=4"),
        ("node=a&target=provide", "node=b&target=provide"),
    ] {
        assert_eq!(wait(&lab, holds).await.status, 200, "{holds}");
        assert_eq!(wait(&lab, fails).await.status, 408, "{fails}");
    }
    wait(&lab, "node=a&state=active").await.refused(408, "wait call-back at deploy.write_image");
}

#[tokio::test]
async fn a_time_out_names_the_rule_or_the_clock_that_is_in_the_way() {
    let lab = Lab::new("fleet: [{name: a, state: wait call-back}]");
    wait(&lab, "node=a&state=active").await.refused(408, "; rule hold-a holds it");
    lab.delete("/admin/rules/1").expect(204);
    wait(&lab, "node=a&state=active").await.refused(408, "; the clock is manual, so advance it");
    lab.idle();
    let error = wait(&lab, "node=a&gone=true").await.expect(408)["error"].take();
    assert!(error.as_str().unwrap().ends_with("with its power on"), "{error}");
}

#[tokio::test]
async fn a_wait_sees_a_state_that_takes_no_time() {
    let lab = Lab::new("timing: instant");
    let waiting = lab.held("GET", "/admin/wait?node=a&state=clean wait&unlocked=true", Value::Null);
    lab.enroll("a", json!({}));
    lab.verb("manage").expect(202);
    lab.verb("provide").expect(202);
    assert_eq!(lab.state(), "available");
    assert_eq!(waiting.await.unwrap().expect(200)["provision_state"], "clean wait");
}

#[tokio::test]
async fn after_counts_what_has_happened_since() {
    let lab = Lab::after(&["manage"]);
    let after = seq(&lab);
    let conditions = ["state=manageable", "state=clean wait", "step=erase_devices", "power=on"];
    for expected in [408, 200] {
        for condition in conditions {
            let reply = wait(&lab, &format!("node=a&after={after}&{condition}")).await;
            assert_eq!(reply.status, expected, "{condition}");
        }
        lab.run("clean");
    }
    wait(&lab, &format!("node=b&gone=true&after={after}")).await.expect(408);
    lab.delete(NODE).expect(204);
    lab.enroll("a", json!({}));
    wait(&lab, &format!("node=a&gone=true&after={after}")).await.expect(200);
}

#[tokio::test]
async fn a_reset_starts_over_and_ends_what_waits() {
    let lab = Lab::new("nodes: 1");
    let before = lab.get("/v1/nodes/node-0");
    lab.delete("/v1/nodes/node-0").expect(204);
    lab.rule(json!({"method": "GET"}), json!({"pause": true}));
    let request = lab.held("GET", "/v1/nodes", Value::Null);
    let waiting = lab.held("GET", "/admin/wait?node=a", Value::Null);
    lab.call("POST", "/admin/reset", Value::Null).expect(200);
    assert_eq!(request.now_or_never(), Some(None));
    waiting.await.unwrap().refused(409, "reset");
    assert_eq!(lab.get("/v1/nodes/node-0"), before);
}

#[test]
fn the_journal_follows_a_name_across_nodes_and_renames() {
    let lab = Lab::new("");
    let first = lab.enroll("a", json!({}));
    lab.set("/name", json!("renamed")).expect(200);
    lab.delete("/v1/nodes/renamed").expect(204);
    lab.get(&format!("/v1/nodes/{first}")).expect(404);
    lab.enroll("b", json!({}));
    let second = lab.enroll("a", json!({}));
    let requests = lab.journal("node=a", "request");
    let methods: Vec<_> = requests.iter().map(|request| request["method"].clone()).collect();
    assert_eq!(methods, ["POST", "POST", "PATCH", "DELETE", "GET", "POST", "POST"]);
    assert_has(&requests[0], json!({"uuid": first, "version": "1.110", "status": 201}));
    assert_eq!(requests[6]["uuid"], second);
}

#[test]
fn polling_neither_pushes_a_verb_out_nor_counts_as_a_change() {
    let lab = Lab::after(&["manage"]);
    let revision = lab.sim.revision();
    (0..10_005).for_each(|_| drop(lab.get("/nowhere")));
    assert_eq!(lab.sim.revision(), revision);
    let journal = lab.get("/admin/journal?node=a").expect(200);
    assert_eq!(journal["dropped"], 5);
    assert!(journal["entries"].as_array().unwrap().iter().any(|e| e["target"] == "manage"));
}

#[test]
fn secrets_reach_neither_the_journal_nor_a_node() {
    let lab = Lab::after(&["manage", "provide"]);
    lab.set("/driver_info/redfish_password", json!("hunter2")).expect(200);
    lab.set("/instance_info/image_pull_secret", json!("me:hunter2")).expect(200);
    lab.set("/driver_info/nested", json!({"IPMI_Password": "hunter2"})).expect(200);
    lab.provision(json!({"target": "active", "configdrive": {"user_data": "hunter2"}})).expect(202);
    lab.idle();
    assert!(!lab.node().to_string().contains("hunter2"));

    lab.set("/instance_info/image_source", json!("http://me:hunter2@x.test/os")).expect(200);
    lab.run("rebuild");
    lab.send("POST", "/v1/nodes", r#"{"password": "hunter2""#).now_or_never();
    let journal = lab.get("/admin/journal").expect(200);
    assert!(!journal.to_string().contains("hunter2"));
    assert!(journal.to_string().contains("redfish_username"));
    let typed: pyrite_api_spec::admin::Journal = serde_json::from_value(journal).unwrap();
    assert_eq!(typed.entries, lab.sim.journal_after(0));
}
