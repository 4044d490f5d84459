//! A relay in front of real Ironic, which keeps no journal, that notes each write and its answer.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use axum::body::{Body, Bytes};
use axum::http::{HeaderMap, Method, Response, StatusCode, Uri};
use serde_json::Value;
use tokio::net::TcpListener;
use tokio::sync::oneshot;

use super::process::show_end;
use super::{Host, http_client, text};

pub struct Tap {
    pub url: String,
    record: Arc<Mutex<Record>>,
}

#[derive(Default)]
struct Record {
    names_by_uuid: BTreeMap<String, String>,
    writes: Vec<Write>,
    /// The next request for this verb is held until the sender is told to let it go.
    hold: Option<(&'static str, oneshot::Receiver<()>)>,
}

#[derive(Clone)]
pub struct Write {
    pub method: Method,
    /// With the node's name in place of its UUID.
    pub path: String,
    pub body: Value,
    pub status: StatusCode,
}

impl Tap {
    pub async fn start(ironic: &str) -> Self {
        let record = Arc::new(Mutex::new(Record::default()));
        let (http, ironic, noted) = (http_client(), ironic.to_owned(), Arc::clone(&record));
        let forward = async move |method: Method, uri: Uri, headers: HeaderMap, body: Bytes| {
            let url = format!("{ironic}{}", uri.path_and_query().unwrap());
            let request = http.request(method.clone(), url).headers(headers).body(body.clone());
            let sent: Value = serde_json::from_slice(&body).unwrap_or_default();
            let hold = noted.lock().unwrap().hold.take_if(|(verb, _)| sent["target"] == *verb);
            let is_held = hold.is_some();
            // A task of its own, so that a write is noted even if its sender dies meanwhile.
            let exchange = tokio::spawn(async move {
                if let Some((_, release)) = hold {
                    release.await.ok()?;
                }
                let reply = request.send().await.ok()?;
                let (status, headers) = (reply.status(), reply.headers().clone());
                let answer = reply.bytes().await.ok()?;
                if method != Method::GET {
                    let write = Write { method, path: uri.path().into(), body: sent, status };
                    noted.lock().unwrap().add(write, &answer);
                }
                Some((status, headers, answer))
            });
            let away = (StatusCode::SERVICE_UNAVAILABLE, HeaderMap::new(), Bytes::new());
            let (status, headers, answer) = match is_held {
                true => (StatusCode::GATEWAY_TIMEOUT, HeaderMap::new(), Bytes::new()),
                false => exchange.await.unwrap().unwrap_or(away),
            };
            let mut reply = Response::new(Body::from(answer));
            (*reply.status_mut(), *reply.headers_mut()) = (status, headers);
            reply
        };
        let tcp = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", tcp.local_addr().unwrap());
        tokio::spawn(axum::serve(tcp, axum::Router::new().fallback(forward)).into_future());
        Self { url, record }
    }

    /// Answers the next request for this verb with 504, and passes it on only when told to.
    pub fn hold(&self, verb: &'static str) -> oneshot::Sender<()> {
        let (release, released) = oneshot::channel();
        self.record.lock().unwrap().hold = Some((verb, released));
        release
    }

    /// What was sent to `route` of any node that the host has had, accepted or not.
    pub fn writes(&self, host: &Host, route: &str) -> Vec<Write> {
        let path = format!("/v1/nodes/{}/{route}", host.node);
        let record = self.record.lock().unwrap();
        record
            .writes
            .iter()
            .filter(|write| write.path == path.trim_end_matches('/'))
            .cloned()
            .collect()
    }

    /// The verbs that were accepted, in order.
    pub fn verbs(&self, host: &Host) -> Vec<String> {
        let writes = self.writes(host, "states/provision");
        let accepted = writes.iter().filter(|write| write.status.is_success());
        accepted.map(|write| text(&write.body["target"]).to_owned()).collect()
    }
}

impl Record {
    fn add(&mut self, mut write: Write, answer: &[u8]) {
        if write.path == "/v1/nodes" && write.status == StatusCode::CREATED {
            let node: Value = serde_json::from_slice(answer).unwrap();
            self.names_by_uuid.insert(text(&node["uuid"]).into(), text(&node["name"]).into());
        }
        for (uuid, name) in &self.names_by_uuid {
            write.path = write.path.replace(uuid, name);
        }
        self.writes.push(write);
    }
}

impl Drop for Tap {
    fn drop(&mut self) {
        if let (true, Ok(record)) = (std::thread::panicking(), self.record.lock()) {
            let line = |write: &Write| {
                let target = write.body["target"].as_str().unwrap_or_default();
                format!("{} {} {target} {}", write.method, write.path, write.status)
            };
            show_end("the writes to Ironic", &record.writes.iter().map(line).collect::<Vec<_>>());
        }
    }
}
