//! A running `pyrite sim`, and its admin API.

use std::process::Stdio;

use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};
use tokio::io::BufReader;
use tokio::process::Child;

use super::process::{Log, pyrite, show_end};
use super::{Host, http_client, items, json_if_found, patience, text};
use crate::common::listening_url;

pub struct Simulator {
    pub url: String,
    http: reqwest::Client,
    log: Log,
    _child: Child,
}

impl Simulator {
    pub async fn start(flags: &[&str]) -> Self {
        let mut command = pyrite("sim");
        command.args(["--listen", "127.0.0.1:0"]).args(flags).stdout(Stdio::piped());
        let log = Log::capture("the simulator's log", &mut command);
        let mut child = command.spawn().unwrap();

        let url = listening_url(BufReader::new(child.stdout.as_mut().unwrap())).await;
        Self { url, http: http_client(), log, _child: child }
    }

    pub fn log(&self) -> String {
        self.log.read()
    }

    fn request(&self, method: Method, route: &str) -> RequestBuilder {
        self.http.request(method, format!("{}/admin/{route}", self.url))
    }

    pub async fn send(&self, method: Method, route: &str, body: Value) -> Value {
        answer(self.request(method, route).json(&body)).await
    }

    pub async fn get(&self, route: &str) -> Value {
        answer(self.request(Method::GET, route)).await
    }

    /// Sends a request below `/v1`, as another client would.
    pub async fn ironic(&self, method: Method, route: &str, body: Option<Value>) -> Value {
        let request = self.http.request(method, format!("{}/v1/{route}", self.url));
        let request = request.header("x-openstack-ironic-api-version", "latest");
        answer(if let Some(body) = body { request.json(&body) } else { request }).await
    }

    /// All that a client can leave behind, but for servers and the journal.
    pub async fn traces(&self) -> Value {
        let listed = self.ironic(Method::GET, "nodes", None).await;
        let nodes: Vec<_> = items(&listed["nodes"]).iter().map(|node| &node["name"]).collect();
        json!({"nodes": nodes, "rules": self.get("rules").await, "config": self.get("config").await})
    }

    /// Adds a rule, and returns its ID.
    pub async fn rule(&self, rule: Value) -> String {
        self.send(Method::POST, "rules", rule).await["id"].to_string()
    }

    /// Holds any node that is in, or enters, the state or step of `when`.
    pub async fn hold(&self, when: Value) -> String {
        self.rule(json!({"when": when, "then": {"pause": true}})).await
    }

    pub async fn release(&self, rule: &str) {
        answer(self.request(Method::DELETE, &format!("rules/{rule}"))).await;
    }

    pub async fn wait(&self, conditions: &[(&str, &str)]) -> Value {
        let timeout = [("timeout", format!("{}s", patience().as_secs()))];
        answer(self.request(Method::GET, "wait").query(conditions).query(&timeout)).await
    }

    /// Returns once `rule` has caught the host's node in `state`.
    pub async fn wait_until_held(&self, rule: &str, host: &Host, state: &str) {
        self.wait(&[("rule", rule), ("hits", "1"), ("node", &host.node), ("state", state)]).await;
    }

    pub async fn node(&self, host: &Host) -> Option<Value> {
        json_if_found(self.request(Method::GET, &format!("nodes/{}", host.node))).await
    }

    pub async fn server(&self, host: &Host) -> Value {
        let reply =
            answer(self.request(Method::GET, "servers").query(&[("node", &host.node)])).await;
        match items(&reply["servers"]) {
            [server] => server.clone(),
            _ => panic!("{} should have one server: {reply:#}", host.node),
        }
    }

    pub async fn change_server(&self, host: &Host, changes: Value) {
        let route = format!("servers/{}", text(&self.server(host).await["id"]));
        self.send(Method::PATCH, &route, changes).await;
    }

    /// Every request, about any node or none.
    pub async fn requests(&self) -> Vec<Value> {
        let journal = self.get("journal").await;
        items(&journal["entries"]).iter().filter(|it| it["kind"] == "request").cloned().collect()
    }

    /// The steps of each cleaning or servicing that was asked for and accepted.
    pub async fn asked_steps(&self, host: &Host) -> Vec<Vec<String>> {
        let name = |step: &Value| format!("{}.{}", text(&step["interface"]), text(&step["step"]));
        let steps = |write: &Value| {
            let list = write["body"].get("clean_steps").or(write["body"].get("service_steps"))?;
            (write["applied"] == true).then(|| items(list).iter().map(name).collect())
        };
        self.writes(host).await.iter().filter_map(steps).collect()
    }

    /// Every request but reads, accepted or not, for all the nodes that the host has had.
    pub async fn writes(&self, host: &Host) -> Vec<Value> {
        let reply =
            answer(self.request(Method::GET, "journal").query(&[("node", &host.node)])).await;
        let is_write = |entry: &&Value| entry["kind"] == "request" && entry["method"] != "GET";
        items(&reply["entries"]).iter().filter(is_write).cloned().collect()
    }

    /// The verbs that were accepted, in order.
    pub async fn verbs(&self, host: &Host) -> Vec<String> {
        let mut writes = self.writes(host).await;
        writes.retain(|write| write["applied"] == true);
        targets(&writes, "/states/provision")
    }

    /// The verbs that were sent, even those that Ironic refused.
    pub async fn attempted_verbs(&self, host: &Host) -> Vec<String> {
        targets(&self.writes(host).await, "/states/provision")
    }

    pub async fn power_requests(&self, host: &Host) -> Vec<String> {
        targets(&self.writes(host).await, "/states/power")
    }
}

fn targets(writes: &[Value], path: &str) -> Vec<String> {
    let matching = writes.iter().filter(|write| text(&write["path"]).ends_with(path));
    matching.map(|write| text(&write["target"]).to_owned()).collect()
}

async fn answer(request: RequestBuilder) -> Value {
    let reply = request.send().await.unwrap();
    let (status, url) = (reply.status(), reply.url().clone());
    let body = reply.text().await.unwrap();
    assert!(status.is_success(), "{url} answered {status}: {body}");
    if body.is_empty() { Value::Null } else { serde_json::from_str(&body).unwrap() }
}

impl Drop for Simulator {
    /// Shows the journal of a failed test.
    fn drop(&mut self) {
        if !std::thread::panicking() {
            return;
        }
        // The test's own runtime cannot be entered from here.
        let request = http_client().get(format!("{}/admin/journal", self.url)).timeout(patience());
        let fetch = std::thread::spawn(|| {
            tokio::runtime::Runtime::new().unwrap().block_on(answer(request))
        });
        if let Ok(journal) = fetch.join() {
            let entries =
                items(&journal["entries"]).iter().filter(|entry| entry["method"] != "GET");
            show_end("the journal, without reads", &entries.map(summary).collect::<Vec<_>>());
        }
    }
}

fn summary(entry: &Value) -> String {
    let keys = ["seq", "node", "method", "path", "target", "status", "to", "step", "event", "then"];
    let shown = keys.iter().filter_map(|key| entry.get(key)).map(Value::to_string);
    shown.collect::<Vec<_>>().join(" ").replace('"', "")
}
