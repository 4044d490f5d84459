//! A simulator on the manual clock, driven in process.

use std::pin::Pin;

use axum::Router;
use axum::body::Body;
use futures::FutureExt;
use http::HeaderMap;
use pyrite_api_spec::ErrorEnvelope;
use pyrite_api_spec::admin::{ClockMode, Config, Server};
use pyrite_simulator::{Simulator, parse_config};
use serde_json::{Value, json};
use tower::ServiceExt;

pub const IMAGE: &str = "http://images.test/os.raw";
pub const NODE: &str = "/v1/nodes/a";

// The verbs that take a new node to each state.
pub const MANAGEABLE: &[&str] = &["manage"];
pub const AVAILABLE: &[&str] = &["manage", "provide"];
pub const ACTIVE: &[&str] = &["manage", "provide", "active"];

pub struct Lab {
    pub sim: Simulator,
    pub version: &'static str,
    router: Router,
}

#[derive(Debug, PartialEq)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Value,
}

/// A request in flight, which ends in `None` if its connection is dropped.
pub type Pending = Pin<Box<dyn Future<Output = Option<Reply>>>>;

impl Reply {
    #[track_caller]
    pub fn expect(self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.body);
        self.body
    }

    /// Checks the status, and a fragment of the error in Ironic's or the admin API's envelope.
    #[track_caller]
    pub fn refused(self, status: u16, fragment: &str) {
        let body = self.expect(status);
        let sentence = match body["error"].as_str() {
            Some(sentence) => sentence.to_owned(),
            None => serde_json::from_value::<ErrorEnvelope>(body).unwrap().into_sentence(),
        };
        assert!(sentence.contains(fragment), "{sentence:?} lacks {fragment:?}");
    }
}

#[track_caller]
pub fn assert_has(actual: &Value, expected: Value) {
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(&actual[key], value, "{key} in {actual}");
    }
}

pub fn step(full_name: &str) -> Value {
    let (interface, step) = full_name.split_once('.').unwrap();
    json!({"interface": interface, "step": step, "args": {}})
}

impl Lab {
    pub fn new(config: &str) -> Self {
        let config = Config { clock: ClockMode::Manual, ..parse_config(config).unwrap() };
        let sim = Simulator::new(config).unwrap();
        Self { router: sim.router(), sim, version: "1.110" }
    }

    /// A lab whose node `a` has been through `verbs`.
    pub fn after(verbs: &[&str]) -> Self {
        let lab = Self::new("");
        lab.enroll("a", json!({}));
        verbs.iter().for_each(|verb| lab.run(verb));
        lab
    }

    pub fn send(&self, method: &str, path: &str, body: impl Into<Body>) -> Pending {
        let request = http::Request::builder().method(method).uri(path.replace(' ', "%20"));
        let request =
            request.header("host", "ironic.test").header("content-type", "application/json");
        let request = request.header("x-openstack-ironic-api-version", self.version);
        let response = self.router.clone().oneshot(request.body(body.into()).unwrap());
        Box::pin(async {
            let (head, body) = response.await.unwrap().into_parts();
            let bytes = axum::body::to_bytes(body, usize::MAX).await.ok()?;
            let body = if bytes.is_empty() { b"null" } else { &bytes[..] };
            let body = serde_json::from_slice(body).unwrap();
            Some(Reply { status: head.status.as_u16(), headers: head.headers, body })
        })
    }

    /// Sends a request that a rule is expected to hold.
    #[track_caller]
    pub fn held(&self, method: &str, path: &str, body: Value) -> Pending {
        let mut pending = self.send(method, path, body.to_string());
        assert_eq!(pending.as_mut().now_or_never(), None);
        pending
    }

    #[track_caller]
    pub fn call(&self, method: &str, path: &str, body: Value) -> Reply {
        let body = if body.is_null() { String::new() } else { body.to_string() };
        self.call_raw(method, path, body)
    }

    /// With a body that need not be JSON.
    #[track_caller]
    pub fn call_raw(&self, method: &str, path: &str, body: impl Into<Body>) -> Reply {
        self.send(method, path, body).now_or_never().unwrap().unwrap()
    }

    pub fn get(&self, path: &str) -> Reply {
        self.call("GET", path, Value::Null)
    }

    pub fn delete(&self, path: &str) -> Reply {
        self.call("DELETE", path, Value::Null)
    }

    /// Creates a Redfish node with a port and an image, and with `fields` on top.
    pub fn enroll(&self, name: &str, fields: Value) -> String {
        let mut node = json!({
            "name": name,
            "driver": "redfish",
            "driver_info": {
                "redfish_address": "https://bmc.test",
                "redfish_system_id": format!("/redfish/v1/Systems/{name}"),
                "redfish_username": "admin",
                "redfish_password": "hunter2",
            },
            "instance_info": {"image_source": IMAGE, "image_checksum": "abc"},
        });
        node.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        let uuid = self.call("POST", "/v1/nodes", node).expect(201)["uuid"].take();
        let address = format!("02:00:00:00:00:{:02x}", name.as_bytes()[0]);
        self.call("POST", "/v1/ports", json!({"node_uuid": uuid, "address": address})).expect(201);
        uuid.as_str().unwrap().to_owned()
    }

    pub fn node(&self) -> Value {
        self.get("/admin/nodes/a").expect(200)
    }

    pub fn state(&self) -> String {
        self.sim.node("a").unwrap().state.to_string()
    }

    pub fn server(&self) -> Server {
        self.sim.server("a").unwrap()
    }

    /// Changes the server of node `a` behind Ironic's back.
    pub fn tamper(&self, change: Value) {
        self.call("PATCH", &format!("/admin/servers/{}", self.server().id), change).expect(200);
    }

    pub fn set(&self, path: &str, value: Value) -> Reply {
        self.call("PATCH", NODE, json!([{"op": "add", "path": path, "value": value}]))
    }

    pub fn provision(&self, body: Value) -> Reply {
        self.call("PUT", "/v1/nodes/a/states/provision", body)
    }

    /// Sends a verb, with a step if it needs one.
    pub fn verb(&self, target: &str) -> Reply {
        self.provision(match target {
            "clean" => json!({"target": target, "clean_steps": [step("deploy.erase_devices")]}),
            "service" => json!({"target": target, "service_steps": [step("deploy.burnin_cpu")]}),
            _ => json!({"target": target}),
        })
    }

    #[track_caller]
    pub fn run(&self, target: &str) {
        self.verb(target).expect(202);
        self.idle();
    }

    pub fn power(&self, target: &str) -> Reply {
        self.call("PUT", "/v1/nodes/a/states/power", json!({"target": target}))
    }

    pub fn maintain(&self) -> Reply {
        self.call("PUT", "/v1/nodes/a/maintenance", Value::Null)
    }

    pub fn idle(&self) {
        self.call("POST", "/admin/clock/advance", json!({"until": "idle"})).expect(200);
    }

    pub fn advance(&self, by: &str) {
        self.call("POST", "/admin/clock/advance", json!({"by": by})).expect(200);
    }

    /// Adds a rule, and returns its path.
    #[track_caller]
    pub fn rule(&self, when: Value, then: Value) -> String {
        let rule = self.call("POST", "/admin/rules", json!({"when": when, "then": then}));
        format!("/admin/rules/{}", rule.expect(201)["id"])
    }

    /// Sends a verb, and lets the node run until it is held at `when`.
    #[track_caller]
    pub fn hold(&self, verb: &str, when: Value) -> String {
        let rule = self.rule(when, json!({"pause": true}));
        self.run(verb);
        assert_eq!(self.get(&rule).body["hits"], 1);
        rule
    }

    /// The journal's entries of one kind.
    pub fn journal(&self, query: &str, kind: &str) -> Vec<Value> {
        let journal = self.get(&format!("/admin/journal?{query}")).expect(200);
        let entries = journal["entries"].as_array().unwrap().iter();
        entries.filter(|entry| entry["kind"] == kind).cloned().collect()
    }

    /// Each state, lock and step that a client sees from now until nothing moves.
    pub fn sights(&self) -> Vec<String> {
        let mut sights = Vec::new();
        loop {
            let node = self.sim.node("a").unwrap();
            let step = node.step.map(|step| format!(" {step}")).unwrap_or_default();
            sights.push(format!("{}{}{step}", node.state, if node.locked { " L" } else { "" }));
            let Some(next) = self.sim.next_deadline() else { break };
            self.sim.advance_to(next);
        }
        sights.dedup();
        sights
    }
}
