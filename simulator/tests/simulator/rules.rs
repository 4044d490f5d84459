//! Every `when` and `then`.

use futures::FutureExt;
use serde_json::{Value, json};

use crate::lab::{Lab, NODE, assert_has};

#[test]
fn a_pause_catches_a_node_already_there_and_resume_keeps_the_rule() {
    let lab = Lab::after(&[]);
    lab.verb("manage").expect(202);
    let rule = lab.rule(json!({"state": "verifying"}), json!({"pause": true}));
    lab.advance("10h");
    assert_eq!(lab.state(), "verifying");
    lab.call("POST", "/admin/nodes/a/resume", Value::Null).expect(200);
    lab.idle();
    assert_eq!(lab.state(), "manageable");
    assert_eq!(lab.get(&rule).body["hits"], 1);
}

#[test]
fn a_spent_pause_keeps_what_it_holds_and_only_matching_nodes() {
    let lab = Lab::new("");
    let rule =
        json!({"name": "hold", "when": {"node": "*-1"}, "then": {"pause": true}, "times": 1});
    lab.call("POST", "/admin/rules", rule).expect(201);
    for name in ["x-0", "y-1", "z-1"] {
        lab.enroll(name, json!({}));
        let path = format!("/v1/nodes/{name}/states/provision");
        lab.call("PUT", &path, json!({"target": "manage"})).expect(202);
    }
    let locked = || {
        lab.idle();
        lab.sim.nodes().iter().map(|node| node.locked).collect::<Vec<_>>()
    };
    assert_eq!(locked(), [false, true, false]);
    lab.delete("/admin/rules/hold").expect(204);
    assert_eq!(locked(), [false; 3]);
}

#[test]
fn delays_add_up_and_end_with_their_rule() {
    let lab = Lab::new("durations: {verify: 1s}");
    lab.enroll("a", json!({}));
    let delay = |by| lab.rule(json!({"state": "verifying"}), json!({"delay": by}));
    let (_, _, long) = (delay("10s"), delay("20s"), delay("1h"));
    lab.verb("manage").expect(202);
    lab.advance("5s");
    lab.delete(&long).expect(204);
    lab.advance("25999ms");
    assert_eq!(lab.state(), "verifying");
    lab.advance("1ms");
    assert_eq!(lab.state(), "manageable");
}

#[test]
fn the_oldest_rule_wins_until_it_is_spent() {
    let lab = Lab::after(&[]);
    let first = json!({"when": {"state": "verifying"}, "then": {"fail": "first"}, "times": 1});
    lab.call("POST", "/admin/rules", first).expect(201);
    lab.rule(json!({"state": "verifying"}), json!({"fail": "second"}));
    for expected in ["first", "second"] {
        lab.run("manage");
        assert!(lab.sim.node("a").unwrap().last_error.unwrap().ends_with(expected));
    }
}

#[test]
fn a_failing_power_change_is_accepted_and_changes_nothing() {
    let lab = Lab::after(&["manage", "inspect"]);
    lab.rule(json!({"power": "off"}), json!({"fail": "BMC timed out"}));
    lab.power("soft power off").expect(202);
    lab.idle();
    assert_has(&lab.node(), json!({"power_state": "power on", "target_power_state": null}));
    assert!(lab.sim.node("a").unwrap().last_error.unwrap().contains("BMC timed out"));
    assert_eq!(lab.server().counters.power_offs, 0);
}

#[test]
fn a_delayed_request_is_applied_when_its_delay_ends() {
    let lab = Lab::after(&[]);
    lab.rule(json!({"method": "put", "path": "/v1/nodes*"}), json!({"delay": "2s"}));
    let mut request = lab.held("PUT", "/v1/nodes/a/states/provision", json!({"target": "manage"}));
    lab.advance("1999ms");
    assert_eq!((request.as_mut().now_or_never(), lab.state().as_str()), (None, "enroll"));
    lab.advance("1ms");
    request.now_or_never().unwrap().unwrap().expect(202);
    assert_eq!(lab.state(), "verifying");
}

#[test]
fn a_paused_request_lands_on_release_even_if_its_client_has_gone() {
    let lab = Lab::after(&[]);
    let rule = lab.rule(json!({"method": "DELETE"}), json!({"pause": true}));
    drop(lab.held("DELETE", NODE, Value::Null));
    lab.advance("1h");
    lab.get(NODE).expect(200);
    lab.delete(&rule).expect(204);
    lab.get(NODE).expect(404);
}

#[test]
fn status_and_drop_apply_the_request_only_if_told_to() {
    for applied in [false, true] {
        for (action, value, status) in
            [("status", json!(409), Some(409)), ("drop", json!(true), None)]
        {
            let lab = Lab::after(&[]);
            lab.rule(json!({"target": "manage"}), json!({action: value, "applied": applied}));
            let path = "/v1/nodes/a/states/provision";
            let reply = lab.send("PUT", path, r#"{"target": "manage"}"#).now_or_never().unwrap();
            assert_eq!(reply.map(|reply| reply.status), status);
            assert_eq!(lab.state() == "verifying", applied);
            let noted = json!({"status": status, "applied": applied, "target": "manage"});
            assert_has(lab.journal("node=a", "request").last().unwrap(), noted);
        }
    }
}

#[test]
fn a_node_is_matched_however_a_request_addresses_it() {
    let lab = Lab::new("");
    let (a, b) = (lab.enroll("a", json!({})), lab.enroll("b", json!({})));
    lab.rule(json!({"node": "a"}), json!({"status": 503}));
    lab.rule(json!({"node": b, "method": "GET"}), json!({"status": 500}));
    lab.get(&format!("/v1/nodes/{a}")).refused(503, "rule");
    lab.get(&format!("/v1/ports?node_uuid={a}")).expect(503);
    lab.get("/v1/nodes/b/states").expect(500);
    lab.get("/v1/nodes").expect(200);
    lab.get("/admin/nodes/a").expect(200);
}

#[test]
fn probability_follows_the_seed() {
    let failures = |seed: u64| {
        let rule = "{when: {method: GET}, then: {status: 503}, probability: 0.2}";
        let lab = Lab::new(&format!("{{seed: {seed}, rules: [{rule}]}}"));
        (0..300).filter(|_| lab.get("/v1/nodes").status == 503).collect::<Vec<_>>()
    };
    assert!((30..90).contains(&failures(1).len()));
    assert_eq!(failures(1), failures(1));
    assert_ne!(failures(1), failures(2));
}
