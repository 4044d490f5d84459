//! Requests recorded between Metal3's Go operator and real Ironic 39.
//!
//! A line of a trace has a request, its status, the keys of its reply and, under `before`, the
//! node as the operator last saw it. Repeated polls are left out.

use serde_json::{Value, json};

use crate::lab::Lab;

/// Lets time pass until the node looks as the real one did.
fn reach(lab: &Lab, uuid: &str, expected: &Value) {
    loop {
        let mut node = lab.get(&format!("/admin/nodes/{uuid}")).expect(200);
        let steps = ["deploy_step", "clean_step"].map(|field| node[field]["step"].clone());
        node["step"] = steps.into_iter().find(|step| !step.is_null()).into();
        let mut fields = expected.as_object().unwrap().iter();
        if node["reservation"].is_null() && fields.all(|(key, value)| node[key] == *value) {
            return;
        }
        let Some(next) = lab.sim.next_deadline() else { panic!("{node} is not {expected}") };
        lab.sim.advance_to(next);
    }
}

fn replay(trace: &'static str, version: &'static str) {
    let mut lab = Lab::new("");
    let mut uuid = String::new();
    for line in trace.lines() {
        let line: Value = serde_json::from_str(&line.replace("NODE", &uuid)).unwrap();
        let (method, path) = (line["method"].as_str().unwrap(), line["path"].as_str().unwrap());
        if line["before"].is_object() {
            reach(&lab, &uuid, &line["before"]);
        }
        lab.version = if line["version"].is_null() { "1.1" } else { version };
        let reply = lab.call(method, path, line["request"].clone());
        assert_eq!(line["status"], reply.status, "{line}: {}", reply.body);
        if line["keys"].is_array() {
            let keys: Vec<_> = reply.body.as_object().unwrap().keys().collect();
            assert_eq!(json!(keys), line["keys"], "{method} {path}");
        }
        if (method, path) == ("POST", "/v1/nodes") {
            uuid = reply.body["uuid"].as_str().unwrap().to_owned();
        }
    }
}

#[test]
fn a_whole_life() {
    replay(include_str!("traces/lifecycle.jsonl"), "1.110");
}

#[test]
fn a_forced_detach_by_abort() {
    replay(include_str!("traces/forced-detach-1.110.jsonl"), "1.110");
}

#[test]
fn a_forced_detach_by_undeploying() {
    replay(include_str!("traces/forced-detach-1.109.jsonl"), "1.109");
}
