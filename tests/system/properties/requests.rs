//! Patches, queries, rules and version headers, as the simulator gets them.

use axum::body::Body;
use axum::http::Request;
use futures::FutureExt;
use proptest::prelude::*;
use pyrite_simulator::{Simulator, parse_config};
use serde_json::Value;
use tower::ServiceExt;

use super::{config, edited};

const PATCHES: [&str; 3] = [
    r#"[{"op": "add", "path": "/extra/a", "value": [1]}, {"op": "add", "path": "/extra/a/-", "value": {}}, {"op": "remove", "path": "/extra/a/0"}]"#,
    r#"[{"op": "replace", "path": "/name", "value": "b"}, {"op": "add", "path": "/properties/local_gb", "value": 10}]"#,
    r#"[{"op": "remove", "path": "/driver_info/redfish_address"}, {"op": "replace", "path": "/maintenance", "value": true}]"#,
];
const QUERIES: [&str; 4] = [
    "v1/nodes?limit=1&sort_key=name&sort_dir=desc&fields=uuid,name",
    "v1/nodes/detail?maintenance=false&description_contains=a_b&shard=a,b&provision_state=available",
    "v1/ports?node=node-0&detail=true&limit=5",
    "admin/journal?node=node-0&after=0",
];
const RULES: [&str; 3] = [
    r#"{"name": "a", "when": {"node": "node-*", "state": "wait call-back"}, "then": {"pause": true}}"#,
    r#"{"when": {"step": "deploy.write_image"}, "then": {"delay": "1m 30s"}, "times": 1}"#,
    r#"{"when": {"method": "PUT", "path": "/v1/nodes*", "target": "deleted"}, "then": {"status": 503, "applied": true}, "probability": 0.2}"#,
];

pub fn lab() -> Simulator {
    Simulator::new(parse_config("{nodes: 2, clock: manual}").unwrap()).unwrap()
}

/// The status and the body, unless HTTP itself cannot carry the request.
pub fn send(sim: &Simulator, head: [&str; 3], body: &str) -> Option<(u16, Value)> {
    let [method, path, version] = head;
    let request = Request::builder().method(method).uri(format!("/{path}"));
    let request = request.header("x-openstack-ironic-api-version", version);
    let request = request.header("content-type", "application/json");
    let response = sim.router().oneshot(request.body(Body::from(body.to_owned())).ok()?);
    let (head, body) = response.now_or_never().unwrap().unwrap().into_parts();
    let body = axum::body::to_bytes(body, usize::MAX).now_or_never().unwrap().unwrap();
    Some((head.status.as_u16(), serde_json::from_slice(&body).unwrap_or_default()))
}

/// All that is stored. A node's lock counts as an update, even for a patch that is then refused.
fn contents(sim: &Simulator) -> Vec<Value> {
    let paths = ["v1/nodes/detail", "v1/ports/detail", "admin/servers", "admin/rules"];
    let mut contents = paths.map(|path| send(sim, ["GET", path, "latest"], "").unwrap().1);
    for node in contents[0]["nodes"].as_array_mut().unwrap() {
        node["updated_at"].take();
    }
    contents.into()
}

/// It is served, or refused with nothing changed. Either way the world can still be saved.
fn check(head: [&str; 3], body: &str) {
    let sim = lab();
    let before = contents(&sim);
    let Some((status, reply)) = send(&sim, head, body) else { return };
    assert!(status < 500, "{reply}");
    if status >= 400 {
        assert_eq!(contents(&sim), before);
    }
    sim.restore(&sim.snapshot().unwrap()).unwrap();
}

proptest! {
    #![proptest_config(config(150))]

    #[test]
    fn patches(patch in edited(PATCHES)) {
        check(["PATCH", "v1/nodes/node-0", "latest"], &patch);
    }

    #[test]
    fn queries(query in edited(QUERIES)) {
        check(["GET", &query, "latest"], "");
    }

    #[test]
    fn rules(rule in edited(RULES)) {
        check(["POST", "admin/rules", "latest"], &rule);
    }

    #[test]
    fn version_headers(version in edited(["1.110", "1.4, 1.90", "latest"])) {
        check(["POST", "v1/nodes", &version], r#"{"driver": "ipmi", "name": "c"}"#);
    }
}
