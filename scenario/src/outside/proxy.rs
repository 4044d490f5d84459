//! What the program takes for its API server and its Ironic.
//!
//! Writes and reads of one object wait for the runner. Lists, discovery and leases pass.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::Router;
use axum::body::{Body, to_bytes};
use axum::extract::{Request, State};
use axum::response::Response;
use bytes::{Bytes, BytesMut};
use futures::channel::oneshot;
use futures::{StreamExt, stream};
use http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use parking_lot::{Condvar, Mutex, MutexGuard};
use tokio::sync::mpsc;

use super::route::{Route, parameter, status};
use super::watches::{Frame, Watch};
use crate::sent::{HttpReply, Sent};

const CACHE_FILLS_WITHIN: Duration = Duration::from_secs(5);
const ASK_AGAIN_AFTER: Duration = Duration::from_millis(20);

/// More than an API server takes, and than Metal3 sends to Ironic.
const LARGEST_BODY: usize = 16 << 20;

/// What a program's requests give away about it.
#[derive(Clone, Copy, Default)]
pub struct Make {
    pub is_go: bool,
    pub is_pyrite: bool,
}

/// What has come in.
pub struct Traffic {
    pub sent: Vec<Sent>,
    pub watches: BTreeMap<u64, Watch>,
    /// How many requests are being passed on.
    pub passing: usize,
    /// When the program last sent or was sent something, and last looked around or began a watch.
    pub stirred: Instant,
    pub subscribed: Option<Instant>,
    pub make: Make,
    watches_begun: u64,
}

pub struct Proxy {
    pub traffic: Mutex<Traffic>,
    pub news: Condvar,
    upstream: kube::Client,
    authorization: String,
}

impl Proxy {
    pub fn new(upstream: kube::Client, token: &str) -> Arc<Self> {
        let (sent, watches, passing, subscribed, make, watches_begun) = Default::default();
        let stirred = Instant::now();
        let traffic = Traffic { sent, watches, passing, stirred, subscribed, make, watches_begun };
        let authorization = format!("Bearer {token}");
        Arc::new(Self { traffic: traffic.into(), news: Condvar::new(), upstream, authorization })
    }

    pub fn kubernetes(self: &Arc<Self>) -> Router {
        Router::new().fallback(kubernetes).with_state(Arc::clone(self))
    }

    pub fn ironic(self: &Arc<Self>) -> Router {
        Router::new().fallback(ironic).with_state(Arc::clone(self))
    }

    /// The runner looks again once the guard is dropped.
    pub fn stir(&self) -> MutexGuard<'_, Traffic> {
        let mut traffic = self.traffic.lock();
        traffic.stirred = Instant::now();
        self.news.notify_all();
        traffic
    }

    async fn ask_runner(&self, sent: impl FnOnce(oneshot::Sender<HttpReply>) -> Sent) -> Response {
        let (reply, answer) = oneshot::channel();
        self.stir().sent.push(sent(reply));
        let answer = answer.await;
        drop(self.stir());
        answer.ok().and_then(Result::ok).map_or_else(hang_up, |it| reframed(it.map(Body::from)))
    }

    async fn pass(&self, request: http::Request<Bytes>) -> Response {
        struct Passing<'a>(&'a Proxy);
        impl Drop for Passing<'_> {
            fn drop(&mut self) {
                self.0.stir().passing -= 1;
            }
        }
        self.stir().passing += 1;
        let _passing = Passing(self);
        // A new API server turns watches away while its cache fills. The program would sit out a
        // second in silence, which looks like rest.
        let given_up = Instant::now() + CACHE_FILLS_WITHIN;
        loop {
            let sent = self.upstream.send(request.clone().map(|body| body.to_vec().into()));
            let Ok(reply) = sent.await else { return hang_up() };
            if reply.status() != 429 || request.method() != "GET" || given_up < Instant::now() {
                return reframed(reply.map(Body::new));
            }
            tokio::time::sleep(ASK_AGAIN_AFTER).await;
        }
    }

    async fn follow(self: Arc<Self>, route: Route, request: http::Request<Bytes>) -> Response {
        let (uri, headers) = (request.uri(), request.headers());
        let is_whole = ["labelSelector", "fieldSelector"].map(|it| parameter(uri, it).is_none())
            == [true; 2]
            && !text(headers, header::ACCEPT).contains(";as=");
        let since = parameter(uri, "resourceVersion").and_then(|it| it.parse().ok()).unwrap_or(0);
        // Only client-go names its platform so.
        let is_go = ["(linux/", "(darwin/"].iter().any(|it| agent(headers).contains(it));
        let (head, body) = self.pass(request).await.into_parts();
        if !head.status.is_success() {
            return Response::from_parts(head, body);
        }
        let (out, mut frames) = mpsc::unbounded_channel();
        let (ended, mut end) = oneshot::channel::<()>();
        let id = {
            let mut traffic = self.stir();
            let id = traffic.watches_begun;
            let watch = Watch::new((route.kind, route.key.namespace), is_whole, since, out);
            traffic.watches.insert(id, watch);
            (traffic.watches_begun, traffic.subscribed) = (id + 1, Some(Instant::now()));
            traffic.make.is_go |= is_go;
            id
        };
        tokio::spawn(async move {
            tokio::select! {
                () = self.take_frames(id, body) => {}
                _ = &mut end => {}
            }
            self.stir().watches.entry(id).and_modify(|it| it.is_over = true);
        });
        let frames = stream::poll_fn(move |context| {
            let _ends_with_the_reply = &ended;
            frames.poll_recv(context)
        });
        Response::from_parts(head, Body::from_stream(frames.map(Ok::<_, std::io::Error>)))
    }

    async fn take_frames(&self, id: u64, body: Body) {
        let (mut chunks, mut unread) = (body.into_data_stream(), BytesMut::new());
        while let Some(Ok(chunk)) = chunks.next().await {
            unread.extend_from_slice(&chunk);
            while let Some(end) = unread.iter().position(|byte| *byte == b'\n') {
                let frame = Frame::new(unread.split_to(end + 1).freeze());
                self.stir().watches.entry(id).and_modify(|it| it.hold(frame));
            }
        }
    }
}

fn text(headers: &HeaderMap, name: header::HeaderName) -> &str {
    headers.get(name).and_then(|it| it.to_str().ok()).unwrap_or_default()
}

fn agent(headers: &HeaderMap) -> &str {
    text(headers, header::USER_AGENT)
}

/// A body that fails closes the connection with no answer.
fn hang_up() -> Response {
    let failure = stream::iter([Err::<Bytes, _>(std::io::Error::other("no answer"))]);
    let mut response = Response::new(Body::from_stream(failure));
    *response.status_mut() = StatusCode::BAD_GATEWAY;
    response
}

/// How a body was cut up concerns only the connection that it came on.
fn reframed(mut response: Response) -> Response {
    response.headers_mut().remove(header::TRANSFER_ENCODING);
    response
}

async fn whole(request: Request) -> Result<http::Request<Bytes>, Response> {
    let (mut head, body) = request.into_parts();
    head.extensions.clear();
    let body = to_bytes(body, LARGEST_BODY).await.map_err(|error| {
        status(StatusCode::PAYLOAD_TOO_LARGE, &error.to_string()).map(Body::from)
    })?;
    head.headers.remove(header::TRANSFER_ENCODING);
    Ok(http::Request::from_parts(head, body))
}

/// Requests may be in protobuf. Replies are asked for in JSON, which every client reads too.
fn ask_for_json(headers: &mut HeaderMap) {
    let offers = text(headers, header::ACCEPT).split(',').map(str::trim);
    let json = offers.filter(|it| it.starts_with("application/json")).chain(["application/json"]);
    if let Ok(accept) = HeaderValue::try_from(json.collect::<Vec<_>>().join(",")) {
        headers.insert(header::ACCEPT, accept);
    }
}

async fn kubernetes(
    State(proxy): State<Arc<Proxy>>,
    request: Request,
) -> Result<Response, Response> {
    let given = text(request.headers(), header::AUTHORIZATION).as_bytes();
    if aws_lc_rs::constant_time::verify_slices_are_equal(given, proxy.authorization.as_bytes())
        .is_err()
    {
        return Err(status(StatusCode::UNAUTHORIZED, "Unauthorized").map(Body::from));
    }
    let mut request = whole(request).await?;
    for name in [header::AUTHORIZATION, header::HOST, header::ACCEPT_ENCODING, header::CONNECTION] {
        request.headers_mut().remove(name);
    }
    let Some(route) = Route::of(request.uri()) else {
        proxy.stir().subscribed = Some(Instant::now());
        return Ok(proxy.pass(request).await);
    };
    ask_for_json(request.headers_mut());
    let is_list = request.method() == Method::GET && route.key.name.is_empty();
    let watch = parameter(request.uri(), "watch").map(|it| it.to_ascii_lowercase());
    Ok(if is_list && watch.is_some_and(|it| it != "false" && it != "0") {
        proxy.follow(route, request).await
    } else if is_list || route.plural == "leases" {
        proxy.pass(request).await
    } else {
        proxy.ask_runner(|reply| Sent::Api(request.into(), reply)).await
    })
}

async fn ironic(State(proxy): State<Arc<Proxy>>, request: Request) -> Result<Response, Response> {
    let request = whole(request).await?;
    proxy.stir().make.is_pyrite |= agent(request.headers()).starts_with("pyrite/");
    Ok(proxy.ask_runner(|reply| Sent::Ironic(request.into(), reply)).await)
}
