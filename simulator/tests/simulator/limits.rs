//! Each limit lets its largest input through, and refuses the next with a sentence that names it.

use futures::FutureExt;
use pyrite_simulator::parse_config;
use serde_json::{Value, json};

use crate::lab::{Lab, NODE, Reply};

const VERB: &str = "/v1/nodes/a/states/provision";

#[track_caller]
fn assert_too_large(reply: Reply, fragment: &str) {
    let body = reply.expect(413).to_string();
    assert!(body.contains(fragment), "{body}");
}

#[test]
fn a_config_drive_may_run_to_megabytes_and_other_bodies_may_not() {
    let (lab, text) = (Lab::after(&["manage", "provide"]), "x".repeat(2 << 20));
    assert_too_large(lab.set("/extra/large", json!(text)), "1 MiB");
    lab.provision(json!({"target": "active", "configdrive": {"user_data": text}})).expect(202);
    assert_too_large(lab.call_raw("PUT", VERB, " ".repeat((64 << 20) + 1)), "64 MiB");
}

#[test]
fn a_body_of_very_many_values_is_not_parsed() {
    let lab = Lab::after(&[]);
    lab.set("/extra/many", json!(vec![0; 190_000])).expect(200);
    assert_too_large(lab.set("/extra/many", json!(vec![0; 200_000])), "200000 values");
    lab.set("/extra/many", json!(",".repeat(200_001))).expect(200);
}

#[test]
fn a_patch_is_limited_in_length() {
    let lab = Lab::after(&[]);
    let patch = |length| json!(vec![json!({"op": "add", "path": "/extra/a", "value": 1}); length]);
    lab.call("PATCH", NODE, patch(10_001)).refused(400, "10000 items");
    assert_eq!(lab.node()["extra"], json!({}));
    lab.call("PATCH", NODE, patch(10_000)).expect(200);
}

#[test]
fn no_series_of_patches_nests_a_node_too_deeply_to_save() {
    let (lab, nested) = (Lab::after(&[]), (0..22).fold(json!({}), |inner, _| json!({"a": inner})));
    let path = |levels: usize| format!("/extra{}", "/a".repeat(levels - 1));
    for levels in [2, 24, 32] {
        lab.set(&path(levels), nested.clone()).expect(200);
    }
    lab.set(&path(33), json!(1)).refused(400, "{1,32}");
    lab.sim.restore(&lab.sim.snapshot().unwrap()).unwrap();
}

#[test]
fn a_rule_has_no_long_text() {
    let lab = Lab::new("");
    let add = |length| {
        let rule = json!({"when": {"power": "on"}, "then": {"fail": "x".repeat(length)}});
        lab.call("POST", "/admin/rules", rule)
    };
    add(4096).expect(201);
    add(4097).refused(400, "then.fail: is longer than 4096");
}

#[test]
fn rules_hold_only_so_many_requests() {
    let lab = Lab::new("rules: [{when: {method: GET}, then: {pause: true}}]");
    for _ in 0..10_000 {
        assert_eq!(lab.send("GET", "/v1", "").now_or_never(), None);
    }
    lab.get("/v1").refused(503, "10000 requests");
    lab.delete("/admin/rules/1").expect(204);
    lab.get("/v1").expect(200);
}

#[test]
fn long_requests_push_old_reads_out_of_the_journal_sooner_and_no_verb() {
    let lab = Lab::after(&["manage"]);
    let path = format!("/v1/nodes/{}", "x".repeat(60_000));
    let kept = |lab: &Lab| {
        let journal = lab.get("/admin/journal").expect(200);
        let count = |key: &str, value: &str| {
            journal["entries"].as_array().unwrap().iter().filter(|it| it[key] == value).count()
        };
        (count("method", "GET"), count("target", "manage"))
    };
    for _ in 0..150 {
        lab.call("GET", &path, Value::Null);
    }
    assert_eq!(kept(&lab), ((16 << 20) / (2 * path.len()), 1));

    let copy = Lab::new("");
    copy.sim.restore(&lab.sim.snapshot().unwrap()).unwrap();
    copy.get(&path);
    assert_eq!(kept(&copy), kept(&lab));
}

#[test]
fn a_lab_may_use_an_anchor_for_every_server_and_an_alias_bomb_is_refused() {
    let node = |number| format!("  - {{name: n{number}, fields: *usual}}\n");
    let lab = format!(
        "fleet:\n  - {{name: a, fields: &usual {{resource_class: small}}}}\n{}",
        (0..20_000).map(node).collect::<String>()
    );
    assert_eq!(parse_config(&lab).unwrap().fleet.len(), 20_001);

    let level = |n: usize| format!("l{n}: &l{n} [{}], ", format!("*l{}, ", n - 1).repeat(9));
    let bomb = (1..12).map(level).collect::<String>();
    let lab = format!("fleet: [{{name: a, fields: {{extra: {{l0: &l0 [x], {bomb}}}}}}}]");
    assert!(parse_config(&lab).unwrap_err().to_string().contains("alias"));
}

#[test]
fn no_key_keeps_a_world_from_being_saved() {
    let lab = Lab::after(&[]);
    let key = "$serde_json::private::RawValue";
    for extra in [json!({key: "{"}), json!({"a": 1, key: "1"})] {
        let patch = json!([{"op": "add", "path": "/extra", "value": extra}]);
        lab.call_raw("PATCH", NODE, patch.to_string()).expect(400);
    }
    lab.set(&format!("/extra/{key}"), json!("{")).expect(400);
    lab.sim.restore(&lab.sim.snapshot().unwrap()).unwrap();
}
