//! The Keystone below `/identity`.

use axum::body::Body;
use futures::FutureExt;
use serde_json::{Value, json};
use tower::ServiceExt;

use crate::lab::{Lab, Reply, assert_has};

const TOKENS: &str = "/identity/v3/auth/tokens";

fn login(scope: Value) -> Value {
    let user = json!({"name": "ada", "domain": {"name": "Default"}, "password": "hunter2"});
    json!({"auth": {"identity": {"methods": ["password"], "password": {"user": user}}, "scope": scope}})
}

fn token_of(reply: &Reply) -> &str {
    reply.headers["x-subject-token"].to_str().unwrap()
}

fn check(lab: &Lab, token: &str) -> Value {
    let request = http::Request::get(TOKENS).header("host", "ironic.test");
    let request = request.header("x-subject-token", token).body(Body::empty()).unwrap();
    let response = lab.sim.router().oneshot(request).now_or_never().unwrap().unwrap();
    assert_eq!(response.status(), 200);
    assert_eq!(response.headers()["x-subject-token"], token);
    let body = axum::body::to_bytes(response.into_body(), usize::MAX).now_or_never();
    serde_json::from_slice(&body.unwrap().unwrap()).unwrap()
}

#[track_caller]
fn assert_refused(reply: Reply, status: u16, fragment: &str) {
    let error = reply.expect(status)["error"].take();
    assert_eq!(error["code"], status);
    let message = error["message"].as_str().unwrap();
    assert!(message.contains(fragment) && !message.contains("hunter2"), "{message}");
}

#[test]
fn nothing_is_there_unless_asked_for() {
    let lab = Lab::new("");
    lab.get("/identity/v3").expect(404);
    lab.call("POST", TOKENS, login(Value::Null)).expect(404);
    let journal = lab.get("/admin/journal").expect(200).to_string();
    assert!(journal.contains(TOKENS) && !journal.contains("hunter2"), "{journal}");
}

#[test]
fn discovery_and_the_catalog_follow_the_host_or_the_public_url() {
    for (config, base) in
        [("", "http://ironic.test"), ("public_url: https://x.test/bm/", "https://x.test/bm")]
    {
        let lab = Lab::new(&format!("keystone: true\n{config}"));
        let version = lab.get("/identity/v3/").expect(200)["version"].take();
        assert_eq!(version["links"][0]["href"], format!("{base}/identity/v3/"));
        assert_eq!(lab.get("/identity").expect(300)["versions"]["values"], json!([version]));

        let catalog = &lab.call("POST", TOKENS, login(Value::Null)).expect(201)["token"]["catalog"];
        assert_eq!(&lab.get("/identity/v3/auth/catalog").expect(200)["catalog"], catalog);
        for (index, kind, path) in [(0, "baremetal", ""), (1, "identity", "/identity")] {
            assert_eq!(catalog[index]["type"], kind);
            let endpoint = json!({"interface": "public", "url": format!("{base}{path}")});
            assert_has(&catalog[index]["endpoints"][0], endpoint);
        }
    }
}

#[test]
fn a_token_has_the_scope_asked_for_and_is_checked_as_it_was_issued() {
    let lab = Lab::new("keystone: true");
    for (scope, granted, expected) in [
        (json!({"project": {"name": "lab"}}), "/project/name", json!("lab")),
        (json!({"project": {"id": "1234"}}), "/project/id", json!("1234")),
        (json!({"domain": {"id": "default"}}), "/domain/id", json!("default")),
        (json!({"system": {"all": true}}), "/system/all", json!(true)),
        (json!("unscoped"), "/project/name", json!("admin")),
        (Value::Null, "/project/name", json!("admin")),
    ] {
        let reply = lab.call("POST", TOKENS, login(scope));
        assert_eq!(check(&lab, token_of(&reply)), reply.body);
        let token = reply.expect(201)["token"].take();
        assert_eq!(token.pointer(granted), Some(&expected));
        assert_eq!(token["user"]["name"], "ada");
        let scopes = ["project", "domain", "system"].into_iter().filter_map(|key| token.get(key));
        assert_eq!(scopes.count(), 1);
    }
}

#[test]
fn any_method_and_any_token_will_do() {
    let lab = Lab::new("keystone: true");
    let user = |method: &str, proof: Value| {
        let login = json!({"auth": {"identity": {"methods": [method], method: proof}}});
        let reply = lab.call("POST", &format!("{TOKENS}?nocatalog"), login).expect(201);
        assert_eq!(reply["token"].get("catalog"), None);
        reply["token"]["user"]["name"].clone()
    };
    let first = lab.call("POST", TOKENS, login(Value::Null));
    assert_eq!(user("token", json!({"id": token_of(&first)})), "ada");
    assert_eq!(user("token", json!({"id": "foreign"})), "admin");
    assert_eq!(user("application_credential", json!({"id": "1", "secret": "s"})), "admin");
    assert_eq!(check(&lab, "foreign")["token"]["user"]["name"], "admin");
}

#[test]
fn a_login_depends_on_neither_time_nor_password_and_leaves_no_trace() {
    let lab = Lab::new("keystone: true");
    let first = lab.call("POST", TOKENS, login(Value::Null));
    lab.advance("50years");
    let other_password = login(Value::Null).to_string().replace("hunter2", "other");
    assert_eq!(lab.call_raw("POST", TOKENS, other_password), first);
    assert_eq!(lab.sim.journal_after(0), []);
}

#[test]
fn a_bad_login_is_refused_by_its_field_and_without_its_password() {
    let lab = Lab::new("keystone: true");
    let identity = |identity: Value| json!({"auth": {"identity": identity}});
    let password = |proof: Value| identity(json!({"methods": ["password"], "password": proof}));
    for (body, field) in [
        (Value::Null, "JSON"),
        (json!(["hunter2"]), "auth must"),
        (identity(json!("hunter2")), "auth.identity must"),
        (identity(json!({"methods": []})), "auth.identity.methods"),
        (identity(json!({"methods": [1]})), "auth.identity.methods"),
        (identity(json!({"methods": ["token"]})), "auth.identity.token"),
        (password(json!("hunter2")), "auth.identity.password must"),
        (password(json!({})), "auth.identity.password.user"),
        (password(json!({"user": {"password": "hunter2"}})), "an id or a name"),
        (password(json!({"user": {"name": "x".repeat(256)}})), "255"),
        (login(json!(7)), "auth.scope"),
        (login(json!({"project": {}})), "auth.scope.project"),
        (login(json!({"project": {"id": "1"}, "system": {}})), "one of project"),
    ] {
        assert_refused(lab.call("POST", TOKENS, body), 400, field);
    }
}

#[test]
fn the_rest_of_keystone_says_that_it_is_not_simulated() {
    let lab = Lab::new("keystone: true");
    assert_refused(lab.get("/identity/v3/users"), 404, "not simulated");
    assert_refused(lab.delete(TOKENS), 405, "not simulated");
    assert_refused(lab.get(TOKENS), 400, "X-Subject-Token");
    lab.get("/v1/nodes").expect(200);
}
