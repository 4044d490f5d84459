//! Standing in front of another Ironic. A world with no nodes keeps the rules, waits and journal.

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use http::request::Parts;
use http::{HeaderValue, Method, StatusCode, header};
use parking_lot::Mutex;
use pyrite_api_spec::Microversion;
use serde::Deserialize;
use tower::util::BoxCloneSyncService;
use tower::{BoxError, ServiceExt};
use uuid::Uuid;

use super::{Access, Api, Front, Site, bodies, ironic};
use crate::Error;
use crate::api;
use crate::message::{Reply, Request, Subject};
use crate::refusal::Refusal;

/// What the admin API has that needs no simulated node.
const SERVED: [&str; 4] = ["requests", "rules", "wait", "journal"];

pub struct Upstream {
    /// It takes requests whose URI is only a path, and must never retry.
    pub service: BoxCloneSyncService<http::Request<Bytes>, http::Response<Bytes>, BoxError>,
    /// How its links begin.
    pub root: String,
}

struct Relay {
    front: Front,
    upstream: Upstream,
    /// A rule names a node, and a request often has only its UUID.
    names: Mutex<BTreeMap<Uuid, Option<String>>>,
}

#[derive(Deserialize)]
struct Named {
    uuid: Uuid,
    // A reply without the field says nothing of the name.
    #[serde(deserialize_with = "Option::deserialize")]
    name: Option<String>,
}

pub fn router(site: Arc<Site>, access: Access, upstream: Upstream) -> Router {
    site.main.with(|world| world.is_relay = true);
    let front = Front { site, access: Arc::new(access) };
    let relay = Relay { front, upstream, names: Mutex::default() };
    Router::new().fallback(enter).with_state(Arc::new(relay))
}

async fn enter(State(relay): State<Arc<Relay>>, request: axum::extract::Request) -> Response {
    // The proxy may add a login, so a web page must not reach Ironic through it either.
    if let Err(error) = relay.front.access.screen(Api::Admin, &request) {
        return error.into_response();
    }
    let mut segments = request.uri().path().split('/').skip(1);
    if segments.next() != Some("admin") {
        // A request that a rule holds lands even if its client has gone.
        let passed = tokio::spawn(async move { relay.pass_on(request).await });
        return passed.await.unwrap_or_else(|_| ironic::respond(None));
    }
    let route = segments.next().unwrap_or_default();
    if !SERVED.contains(&route) && (route != "clock" || request.method() != Method::GET) {
        let sentence = "a proxy's admin API has only rules, waits and the journal";
        return Error::NotFound(sentence.into()).into_response();
    }
    super::serve(Api::Admin, &relay.front, relay.front.site.main.clone(), request).await
}

impl Relay {
    async fn pass_on(&self, request: axum::extract::Request) -> Response {
        let (site, (head, body)) = (&self.front.site, request.into_parts());
        let received = match site.bodies.read(body, bodies::LARGEST).await {
            Ok(received) => received,
            Err(refusal) => return ironic::respond(Some(refusal.into())),
        };
        let mut request = Request::new(&head, Ok(&received.bytes));
        let subject = site.main.with(|world| api::subject(world, &request));
        request.relayed = Some(self.with_name(subject, &head).await);
        let answer = site.main.answer(request.clone()).await;
        let Some(passage) = answer.as_ref().and_then(|reply| reply.passage) else {
            return ironic::respond(answer);
        };

        let reply = self.ask(&head, Bytes::copy_from_slice(&received.bytes)).await;
        if request.resource().split('/').next() == Some("nodes")
            && let Some(Named { uuid, name }) = self.learn(&reply)
        {
            request.relayed = Some(Subject { name, uuid: Some(uuid) });
        }
        let status = reply.as_ref().map_or(StatusCode::BAD_GATEWAY, http::Response::status);
        match (site.main.with(|world| world.passed_on(&request, passage, status)), reply) {
            (Some(spoilt), _) => ironic::respond(spoilt),
            (None, Ok(reply)) => self.with_own_links(reply, &request.origin),
            (None, Err(error)) => {
                let causes = std::iter::successors(Some(&*error as &dyn std::error::Error), |it| {
                    it.source()
                });
                let cause = causes.last().map(ToString::to_string).unwrap_or_default();
                let refusal =
                    Refusal::new(status, format!("Ironic does not answer the proxy: {cause}"));
                ironic::respond(Some(Reply::from(refusal)))
            }
        }
    }

    async fn ask(&self, head: &Parts, body: Bytes) -> Result<http::Response<Bytes>, BoxError> {
        let path = head.uri.path_and_query().map_or("/", |it| it.as_str());
        let mut request = http::Request::builder().method(&head.method).uri(path).body(body)?;
        request.headers_mut().clone_from(&head.headers);
        use header::{
            ACCEPT_ENCODING, CONNECTION, CONTENT_LENGTH, EXPECT, HOST, TRANSFER_ENCODING,
        };
        for name in [ACCEPT_ENCODING, CONNECTION, CONTENT_LENGTH, EXPECT, HOST, TRANSFER_ENCODING] {
            request.headers_mut().remove(name);
        }
        self.upstream.service.clone().oneshot(request).await
    }

    fn learn(&self, reply: &Result<http::Response<Bytes>, BoxError>) -> Option<Named> {
        let named: Named = serde_json::from_slice(reply.as_ref().ok()?.body()).ok()?;
        self.names.lock().insert(named.uuid, named.name.clone());
        Some(named)
    }

    /// A node that no reply has shown yet is looked up, with the client's own login.
    async fn with_name(&self, subject: Subject, head: &Parts) -> Subject {
        let Some(uuid) = subject.uuid.filter(|_| subject.name.is_none()) else { return subject };
        if !self.names.lock().contains_key(&uuid)
            && let Ok(uri) = format!("/v1/nodes/{uuid}?fields=uuid,name").parse()
        {
            let mut look_up = head.clone();
            (look_up.method, look_up.uri) = (Method::GET, uri);
            look_up.headers.remove("openstack-api-version");
            look_up.headers.insert(Microversion::HEADER, HeaderValue::from_static("latest"));
            self.learn(&self.ask(&look_up, Bytes::new()).await);
        }
        Subject { name: self.names.lock().get(&uuid).cloned().flatten(), ..subject }
    }

    /// Or a client would follow them past the proxy.
    fn with_own_links(&self, reply: http::Response<Bytes>, origin: &str) -> Response {
        let (mut head, body) = reply.into_parts();
        let (theirs, ours) = (format!("{}/", self.upstream.root), format!("{origin}/"));
        for name in [header::CONNECTION, header::CONTENT_LENGTH, header::TRANSFER_ENCODING] {
            head.headers.remove(name);
        }
        let location = head.headers.get(header::LOCATION).and_then(|it| it.to_str().ok());
        if let Some(own) = location.and_then(|it| it.replace(&theirs, &ours).parse().ok()) {
            head.headers.insert(header::LOCATION, own);
        }
        let body = match std::str::from_utf8(&body) {
            Ok(text) => Body::from(relink(text, &theirs, &ours)),
            Err(_) => Body::from(body),
        };
        Response::from_parts(head, body)
    }
}

/// Only links change. The same URL in a user's field stays as it is.
fn relink(text: &str, theirs: &str, ours: &str) -> String {
    let keys = ["\"href\":\"", "\"href\": \"", "\"next\":\"", "\"next\": \""];
    keys.iter().fold(text.to_owned(), |text, key| {
        text.replace(&format!("{key}{theirs}"), &format!("{key}{ours}"))
    })
}
