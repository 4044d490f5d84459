//! Versions, lists, patches and ports.

use serde_json::{Value, json};

use crate::lab::{Lab, NODE, assert_has};

fn names(lab: &Lab, query: &str) -> Vec<String> {
    let (mut names, mut next) = (Vec::new(), json!(format!("/v1/nodes?{query}")));
    while let Some(path) = next.as_str() {
        let mut page = lab.get(path).expect(200);
        let nodes = page["nodes"].as_array().unwrap().iter();
        names.extend(nodes.map(|node| node["name"].as_str().unwrap().replace("node-", "")));
        next = page["next"].take();
    }
    names
}

#[test]
fn versions_are_negotiated() {
    let mut lab = Lab::new("{max_version: 1.100, nodes: 1}");
    let refused = lab.get("/v1/nodes");
    assert_eq!(refused.headers["x-openstack-ironic-api-maximum-version"], "1.100");
    assert!(!refused.headers.contains_key("x-openstack-ironic-api-version"));
    refused.refused(406, "[1.1, 1.100]");

    lab.version = "latest";
    assert_eq!(lab.get("/v1/").body["version"]["version"], "1.100");
    assert!(lab.get("/v1/nodes/node-0").body.get("health").is_none());
    lab.get("/v1/nodes?fields=health").refused(400, "came with 1.109");
    lab.call("PATCH", "/admin/config", json!({"max_version": "1.109"})).expect(200);
    assert!(lab.get("/v1/nodes/node-0").body.get("health").is_some());

    lab.version = "1.1";
    assert_eq!(lab.get("/v1/nodes").body["nodes"][0]["provision_state"], Value::Null);
    lab.get("/v1/nodes/node-0").expect(404);
}

#[test]
fn lists_are_paged_sorted_and_filtered() {
    let lab = Lab::new("{nodes: 11, max_limit: 4}");
    assert_eq!(names(&lab, "fields=name&limit=100").join(" "), "0 1 2 3 4 5 6 7 8 9 10");
    assert_eq!(names(&lab, "sort_dir=desc").join(" "), "10 9 8 7 6 5 4 3 2 1 0");
    assert_eq!(names(&lab, "sort_key=name&sort_dir=desc").join(" "), "9 8 7 6 5 4 3 2 10 1 0");
    assert_eq!(lab.get("/v1/nodes/detail?limit=100").body["nodes"].as_array().unwrap().len(), 4);

    let instance = "00000000-0000-4000-8000-000000000001";
    let patch = json!([{"op": "add", "path": "/instance_uuid", "value": instance}]);
    lab.call("PATCH", "/v1/nodes/node-7", patch.clone()).expect(200);
    lab.call("PATCH", "/v1/nodes/node-8", patch).refused(409, "already exists");
    lab.call("PUT", "/v1/nodes/node-9/states/provision", json!({"target": "manage"})).expect(202);
    assert_eq!(names(&lab, &format!("instance_uuid={instance}")), ["7"]);
    assert_eq!(names(&lab, "associated=True"), ["7"]);
    assert_eq!(names(&lab, "provision_state=manageable"), ["9"]);

    let page = lab.get("/v1/nodes?limit=1").body;
    lab.delete("/v1/nodes/node-0").expect(204);
    lab.get(page["next"].as_str().unwrap()).expect(404);
}

#[test]
fn links_follow_the_host_or_the_public_url() {
    for (config, base) in
        [("", "http://ironic.test"), ("public_url: https://x.test/bm/", "https://x.test/bm")]
    {
        let reply = Lab::new(config).call("POST", "/v1/nodes", json!({"driver": "ipmi"}));
        let url = format!("{base}/v1/nodes/{}", reply.body["uuid"].as_str().unwrap());
        assert_eq!(reply.headers["location"], url);
        assert_eq!(reply.body["links"][0]["href"], url);
    }
}

#[test]
fn a_patch_adds_replaces_and_removes() {
    let lab = Lab::after(&[]);
    let patch = json!([
        {"op": "add", "path": "/extra/a-b", "value": [1]},
        {"op": "add", "path": "/extra/a-b/-", "value": 2},
        {"op": "replace", "path": "/automated_clean", "value": "False"},
        {"op": "remove", "path": "/instance_info"},
        {"op": "replace", "path": "/driver", "value": "idrac"},
    ]);
    lab.call("PATCH", NODE, patch.clone()).refused(400, "idrac");
    let node = lab.call("PATCH", "/v1/nodes/a?reset_interfaces=true", patch).expect(200);
    assert_has(&node, json!({"extra": {"a-b": [1, 2]}, "automated_clean": false}));
    assert_has(&node, json!({"instance_info": {}, "power_interface": "idrac-redfish"}));
}

#[test]
fn an_active_node_keeps_its_interfaces_and_may_be_protected() {
    let lab = Lab::after(&["manage", "provide", "active"]);
    lab.set("/deploy_interface", json!("ramdisk")).expect(409);
    lab.set("/protected", json!(true)).expect(200);
    lab.verb("deleted").expect(403);
}

#[test]
fn ports_have_unique_addresses() {
    let lab = Lab::after(&[]);
    let port = json!({"node_ident": "a", "address": "02:00:00:00:00:AB"});
    let created = lab.call("POST", "/v1/ports", port.clone()).expect(201);
    lab.call("POST", "/v1/ports", port).refused(409, "already exists");
    let found = lab.get("/v1/ports?address=02:00:00:00:00:Ab&fields=node_uuid").body;
    assert_eq!(found["ports"][0]["node_uuid"], lab.node()["uuid"]);

    let path = format!("/v1/ports/{}", created["uuid"].as_str().unwrap());
    let patch = json!([{"op": "replace", "path": "/address", "value": "02:00:00:00:00:ac"}]);
    lab.call("PATCH", &path, patch).expect(200);
    assert_eq!(lab.get("/v1/ports?address=02:00:00:00:00:ab").body["ports"], json!([]));
    lab.delete(&path).expect(204);
    assert_eq!(lab.get("/v1/ports?node=a").body["ports"].as_array().unwrap().len(), 1);
}

#[test]
fn a_route_that_is_not_served_says_so() {
    let lab = Lab::after(&[]);
    lab.get("/v1/nonsense").expect(404);
    lab.call("PUT", "/v1/nodes", json!({})).expect(405);
    lab.get("/admin/nonsense").refused(404, "rules");
    let wrong_method = lab.delete("/admin/clock");
    assert!(wrong_method.headers.contains_key("pyrite-seq"));
    wrong_method.refused(405, "DELETE");
}
