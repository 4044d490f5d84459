//! A running `pyrite sim`, over HTTP. Errors are sentences for the user.

use std::time::Duration;

use pyrite_api_spec::Microversion;
use pyrite_api_spec::admin::{
    Clock, Entry, Journal, Restart, Rule, SEQ_HEADER, Server, ServerSpec, Settings, SettingsPatch,
    Span, Wait,
};
use reqwest::{Method, RequestBuilder, Response, StatusCode, Url, header};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::LiveOptions;

const REQUEST_TIMEOUT: Duration = Duration::from_secs(30);

pub struct Simulator {
    base: Url,
    http: reqwest::Client,
    login: Option<(String, String)>,
}

impl Simulator {
    /// The URL may end in `/v1`, as the operator's endpoint does.
    pub fn new(options: &LiveOptions) -> Result<Self, String> {
        let root = options.sim.trim_end_matches('/').trim_end_matches("/v1");
        let base = Url::parse(root).ok().filter(|base| matches!(base.scheme(), "http" | "https"));
        let base = base.ok_or("--sim takes a URL, such as http://127.0.0.1:6385")?;
        Ok(Self { base, http: options.http.clone(), login: options.login.clone() })
    }

    pub async fn settings(&self) -> Result<Settings, String> {
        let hint = "give --sim the URL of the `pyrite sim` that the operator uses";
        let with_hint = |error| format!("{error}; {hint}");
        let request = self.admin(Method::GET, &["config"]);
        match send_or(StatusCode::UNAUTHORIZED, request).await.map_err(with_hint)? {
            reply if reply.status().is_success() => body(reply).await.map_err(with_hint),
            _ => Err("the simulator needs its admin token; see --token-file".into()),
        }
    }

    /// The clean-up needs Ironic's API, so a missing login must show before anything is changed.
    pub async fn check_login(&self) -> Result<(), String> {
        let reply = self.ironic(Method::GET, "/v1/conductors").send().await;
        // The admin token in place of a login gets 400.
        match reply.is_ok_and(|it| matches!(it.status().as_u16(), 400 | 401)) {
            true => Err("the simulator needs a login for Ironic's API; see --login-file".into()),
            false => Ok(()),
        }
    }

    pub async fn configure(&self, patch: &SettingsPatch) -> Result<(), String> {
        send(self.admin(Method::PATCH, &["config"]).json(patch)).await.map(drop)
    }

    pub async fn clock(&self) -> Result<Clock, String> {
        read(self.admin(Method::GET, &["clock"])).await
    }

    pub async fn add_rule(&self, rule: &Rule) -> Result<(), String> {
        send(self.admin(Method::POST, &["rules"]).json(rule)).await.map(drop)
    }

    /// A rule that does not exist is no mistake.
    pub async fn remove_rule(&self, name: &str) -> Result<(), String> {
        send_or(StatusCode::NOT_FOUND, self.admin(Method::DELETE, &["rules", name])).await.map(drop)
    }

    pub async fn restart(&self, restart: Restart) -> Result<(), String> {
        send(self.admin(Method::POST, &["restart"]).json(&restart)).await.map(drop)
    }

    pub async fn server(&self, node: &str) -> Result<Option<Server>, String> {
        let request = self.admin(Method::GET, &["servers"]).query(&[("node", node)]);
        let mut reply: Value = read(request).await?;
        let first = reply.pointer_mut("/servers/0").map(Value::take).unwrap_or_default();
        serde_json::from_value(first).map_err(|error| error.to_string())
    }

    pub async fn declare_server(&self, server: &ServerSpec) -> Result<(), String> {
        send(self.admin(Method::POST, &["servers"]).json(server)).await.map(drop)
    }

    pub async fn change_server(&self, id: &str, change: &ServerSpec) -> Result<(), String> {
        send(self.admin(Method::PATCH, &["servers", id]).json(change)).await.map(drop)
    }

    pub async fn node(&self, ident: &str) -> Result<Option<Value>, String> {
        let request = self.admin(Method::GET, &["nodes", ident]);
        match send_or(StatusCode::NOT_FOUND, request).await? {
            reply if reply.status().is_success() => body(reply).await,
            _ => Ok(None),
        }
    }

    /// The name of each node, or its UUID if it has none.
    pub async fn node_names(&self) -> Result<Vec<String>, String> {
        let (mut names, mut marker) = (Vec::new(), None);
        loop {
            let request = self.ironic(Method::GET, "/v1/nodes").query(&[("marker", marker)]);
            let page: Value = read(request).await?;
            marker = None;
            for node in page["nodes"].as_array().into_iter().flatten() {
                marker = node["uuid"].as_str().map(str::to_owned);
                names.extend(node["name"].as_str().map(str::to_owned).or(marker.clone()));
            }
            if marker.is_none() || page["next"].is_null() {
                return Ok(names);
            }
        }
    }

    /// Sends Ironic a request that must succeed.
    pub async fn call(
        &self,
        method: Method,
        path: &str,
        body: Option<&Value>,
    ) -> Result<(), String> {
        let request = self.ironic(method, path);
        send(if let Some(body) = body { request.json(body) } else { request }).await.map(drop)
    }

    /// Removes a node in whatever state it is, as soon as it is not locked.
    pub async fn remove_node(&self, uuid: &str, patience: Duration) -> Result<(), String> {
        let path = format!("/v1/nodes/{uuid}");
        self.call(Method::PUT, &format!("{path}/maintenance"), Some(&json!({}))).await?;
        let unlocked = Wait { node: Some(uuid.into()), unlocked: Some(true), ..Wait::default() };
        self.wait(&unlocked, patience).await?;
        self.call(Method::DELETE, &path, None).await
    }

    /// `None` as soon as the conditions hold, and after `timeout` what is seen instead.
    pub async fn wait(&self, wait: &Wait, timeout: Duration) -> Result<Option<String>, String> {
        let wait = Wait { timeout: Some(Span(timeout)), ..wait.clone() };
        let request = self.admin(Method::GET, &["wait"]).query(&wait);
        let request = request.timeout(timeout.saturating_add(REQUEST_TIMEOUT));
        match send_or(StatusCode::REQUEST_TIMEOUT, request).await? {
            reply if reply.status().is_success() => Ok(None),
            reply => Ok(Some(complaint(reply).await.trim_start_matches("timed out; ").into())),
        }
    }

    /// The number of the journal's newest entry.
    pub async fn newest(&self) -> Result<u64, String> {
        let reply = send(self.admin(Method::GET, &["clock"])).await?;
        let seq = reply.headers().get(SEQ_HEADER).and_then(|seq| seq.to_str().ok()?.parse().ok());
        seq.ok_or_else(|| format!("the simulator's reply has no {SEQ_HEADER}"))
    }

    pub async fn journal_after(&self, seq: u64) -> Result<Vec<Entry>, String> {
        let request = self.admin(Method::GET, &["journal"]).query(&[("after", seq)]);
        read(request).await.map(|journal: Journal| journal.entries)
    }

    /// A reply that never ends, and gets another chunk whenever the journal grows past `seq`.
    pub async fn journal_stream(&self, seq: u64) -> Result<Response, String> {
        let request = self.http.get(self.url(["admin", "journal"])).query(&[("after", seq)]);
        let sent = send(request.header(header::ACCEPT, "text/event-stream"));
        let reply = tokio::time::timeout(REQUEST_TIMEOUT, sent).await;
        reply.map_err(|_| "the simulator does not stream its journal")?
    }

    fn admin(&self, method: Method, route: &[&str]) -> RequestBuilder {
        let url = self.url(["admin"].iter().chain(route).copied());
        self.http.request(method, url).timeout(REQUEST_TIMEOUT)
    }

    fn ironic(&self, method: Method, path: &str) -> RequestBuilder {
        let (path, query) = path.split_once('?').map_or((path, None), |(a, b)| (a, Some(b)));
        let mut url = self.url(path.split('/').skip(1));
        url.set_query(query);
        let mut request = self.http.request(method, url).timeout(REQUEST_TIMEOUT);
        if let Some((name, password)) = &self.login {
            request = request.basic_auth(name, Some(password));
        }
        request.header(Microversion::HEADER, "latest")
    }

    fn url<'a>(&self, segments: impl IntoIterator<Item = &'a str>) -> Url {
        let mut url = self.base.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty().extend(segments);
        }
        url
    }
}

async fn send(request: RequestBuilder) -> Result<Response, String> {
    send_or(StatusCode::OK, request).await
}

/// Like [`send`], but the status `expected` is no error either.
async fn send_or(expected: StatusCode, request: RequestBuilder) -> Result<Response, String> {
    let reply = request.send().await.map_err(|error| {
        let causes =
            std::iter::successors(Some(&error as &dyn std::error::Error), |it| it.source());
        format!("no answer from the simulator: {}", causes.last().unwrap_or(&error))
    })?;
    match reply.status() {
        status if status.is_success() || status == expected => Ok(reply),
        status => Err(format!("the simulator answered {status}: {}", complaint(reply).await)),
    }
}

async fn complaint(reply: Response) -> String {
    let reply: Value = reply.json().await.unwrap_or_default();
    let text = reply["error"].as_str().or(reply["error_message"].as_str());
    text.unwrap_or("no reason given").into()
}

async fn read<T: DeserializeOwned>(request: RequestBuilder) -> Result<T, String> {
    body(send(request).await?).await
}

async fn body<T: DeserializeOwned>(reply: Response) -> Result<T, String> {
    reply.json().await.map_err(|_| "the reply is not one that the simulator gives".into())
}
