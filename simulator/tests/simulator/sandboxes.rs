//! Independent worlds in one simulator.

use serde_json::{Value, json};

use crate::lab::{Lab, assert_has};

const BASE: &str = "http://ironic.test/sandboxes/one";

fn with_sandbox(config: &str, sandbox: Value) -> Lab {
    let lab = Lab::new(config);
    let created = lab.call("PUT", "/admin/sandboxes/one", sandbox).expect(201);
    assert_eq!(created, json!({"name": "one", "url": BASE}));
    lab
}

fn count(lab: &Lab, prefix: &str) -> usize {
    lab.get(&format!("{prefix}/v1/nodes")).expect(200)["nodes"].as_array().unwrap().len()
}

#[test]
fn a_sandbox_shares_no_nodes_rules_clock_or_journal() {
    let lab = with_sandbox("nodes: 1", json!({"nodes": 2}));
    lab.call("PUT", "/admin/sandboxes/two", Value::Null).expect(201);
    assert_eq!(["", "/sandboxes/one", "/sandboxes/two"].map(|it| count(&lab, it)), [1, 2, 0]);

    let before = ["/admin/snapshot", "/sandboxes/two/admin/snapshot"].map(|it| lab.get(it).body);
    let rule = json!({"when": {"path": "/v1/ports"}, "then": {"status": 503}});
    lab.call("POST", "/sandboxes/one/admin/rules", rule).expect(201);
    lab.get("/sandboxes/one/v1/ports").expect(503);
    lab.delete("/sandboxes/one/v1/nodes/node-0").expect(204);
    let clock = lab.call("POST", "/sandboxes/one/admin/clock/advance", json!({"by": "1h"}));
    assert_eq!(clock.expect(200)["now"], "2030-01-01T01:00:00Z");
    lab.call("POST", "/sandboxes/one/admin/reset", Value::Null).expect(200);
    assert_eq!(count(&lab, "/sandboxes/one"), 2);
    assert_eq!(
        ["/admin/snapshot", "/sandboxes/two/admin/snapshot"].map(|it| lab.get(it).body),
        before
    );

    lab.call("POST", "/admin/reset", Value::Null).expect(200);
    assert_eq!(lab.get("/admin/sandboxes").body["sandboxes"].as_array().unwrap().len(), 2);
}

#[test]
fn it_takes_over_the_settings_that_its_own_lab_leaves_out() {
    let own = json!({"max_version": "1.110", "timing": null});
    let lab = with_sandbox("{timing: instant, max_version: 1.112}", own);
    let settings = lab.get("/sandboxes/one/admin/config").expect(200);
    assert_has(&settings, json!({"timing": "instant", "max_version": "1.110"}));
    // Asking again changes nothing.
    lab.call("PUT", "/admin/sandboxes/one", json!({"nodes": 5})).expect(200);
    assert_eq!(count(&lab, "/sandboxes/one"), 0);
}

fn urls(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) if text.contains("ironic.test") || text.starts_with("/v1") => {
            vec![text]
        }
        Value::Array(items) => items.iter().flat_map(urls).collect(),
        Value::Object(entries) => entries.values().flat_map(urls).collect(),
        _ => Vec::new(),
    }
}

#[test]
fn every_link_stays_inside() {
    let lab = with_sandbox("", json!({"nodes": 3, "keystone": true}));
    let paths = [
        "",
        "/",
        "/v1",
        "/v1/nodes/detail?limit=1",
        "/v1/ports",
        "/v1/drivers",
        "/identity/v3/auth/catalog",
    ];
    for path in paths {
        let body = lab.get(&format!("/sandboxes/one{path}")).expect(200);
        assert!(
            !urls(&body).is_empty() && urls(&body).iter().all(|url| url.starts_with(BASE)),
            "{body}"
        );
    }
    let record = lab.get("/sandboxes/one/admin/nodes/node-0").expect(200);
    assert!(record["links"][0]["href"].as_str().unwrap().starts_with("/sandboxes/one/v1/"));

    let created = lab.call("POST", "/sandboxes/one/v1/chassis", json!({}));
    assert!(
        created.headers["location"].to_str().unwrap().starts_with(&format!("{BASE}/v1/chassis/"))
    );
    let page = lab.get("/sandboxes/one/v1/nodes?limit=2").expect(200);
    let page = lab.get(page["next"].as_str().unwrap()).expect(200);
    assert_eq!(page["nodes"][0]["name"], "node-2");
    lab.get("/identity/v3/auth/catalog").expect(404);
}

#[tokio::test]
async fn deleting_one_ends_its_waits_streams_and_held_requests() {
    let lab =
        with_sandbox("", json!({"rules": [{"when": {"path": "/v1*"}, "then": {"pause": true}}]}));
    let held = lab.held("GET", "/sandboxes/one/v1/nodes", Value::Null);
    let wait = lab.held("GET", "/sandboxes/one/admin/wait?node=x&timeout=1h", Value::Null);
    let follow =
        http::Request::get("/sandboxes/one/admin/journal").header("accept", "text/event-stream");
    let follow = follow.body(axum::body::Body::empty()).unwrap();
    let stream = tower::ServiceExt::oneshot(lab.sim.router(), follow).await.unwrap().into_body();

    lab.delete("/admin/sandboxes/one").expect(204);
    assert_eq!(held.await, None);
    wait.await.unwrap().refused(409, "the sandbox was deleted");
    axum::body::to_bytes(stream, usize::MAX).await.unwrap();
    lab.get("/sandboxes/one/v1/nodes").refused(404, "no sandbox");
    lab.delete("/admin/sandboxes/one").refused(404, "no sandbox");
}

#[test]
fn mistakes_are_named_and_make_no_sandbox() {
    let lab = with_sandbox("", Value::Null);
    for name in ["..", "-a", "a%2Fb", "a b", "caf%C3%A9", &"a".repeat(64)] {
        lab.call("PUT", &format!("/admin/sandboxes/{name}"), Value::Null).refused(400, "name: use");
    }
    for (body, cause) in [
        (json!({"timming": null}), "timming"),
        (json!({"clock": "sundial"}), "manual"),
        (json!({"fleet": [{"name": "a", "server": "x"}]}), "fleet[0].server"),
    ] {
        lab.call("PUT", "/admin/sandboxes/two", body).refused(400, cause);
    }
    lab.call("PUT", "/sandboxes/one/admin/sandboxes/two", Value::Null)
        .refused(404, "has no sandboxes");
    assert_eq!(
        lab.get("/admin/sandboxes").body,
        json!({"sandboxes": [{"name": "one", "url": BASE}]})
    );
}

#[test]
fn there_is_room_for_a_thousand() {
    let lab = Lab::new("");
    let create = |number| lab.call("PUT", &format!("/admin/sandboxes/{number}"), Value::Null);
    (0..1000).for_each(|number| drop(create(number).expect(201)));
    create(1000).refused(409, "1000 sandboxes");
    create(7).expect(200);
    lab.delete("/admin/sandboxes/7").expect(204);
    create(1000).expect(201);
}
