//! The routes of the admin API.

use std::time::Duration;

use axum::response::sse::{self, KeepAlive, Sse};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{MethodFilter, MethodRouter, any, on};
use axum::{Router, middleware};
use futures::{StreamExt, stream};
use http::{HeaderMap, StatusCode, Uri, header};
use pyrite_api_spec::admin::routes::*;
use pyrite_api_spec::admin::{
    Advance, Journal, Nodes, Restart, Rule, SEQ_HEADER, Sandbox, Sandboxes, ServerSpec,
    SettingsPatch, Wait,
};
use pyrite_api_spec::routes::Method;
use pyrite_api_spec::{Gather, Microversion, openapi};
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::Hosted;
use super::extract::{Body, Outside, Path, Query};
use crate::Error;
use crate::message::Reply;
use crate::refusal::listed;
use crate::world::{Ticket, no_such_node, snapshot};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);
/// How many entries are copied for a stream at a time, and so kept for a reader that has stalled.
const BATCH: usize = 256;

type Outcome = Result<Response, Error>;

fn handler(route: &Route) -> MethodRouter {
    let method = match route.method {
        Method::Delete => MethodFilter::DELETE,
        Method::Get => MethodFilter::GET,
        Method::Patch => MethodFilter::PATCH,
        Method::Post => MethodFilter::POST,
        Method::Put => MethodFilter::PUT,
    };
    match route.operation {
        Operation::Config => on(method, config),
        Operation::Configure => on(method, configure),
        Operation::Clock => on(method, clock),
        Operation::SetClock => on(method, set_clock),
        Operation::Advance => on(method, advance),
        Operation::Rules => on(method, rules),
        Operation::AddRule => on(method, add_rule),
        Operation::Rule => on(method, rule),
        Operation::RemoveRule => on(method, remove_rule),
        Operation::Steps => on(method, steps),
        Operation::Requests => on(method, requests),
        Operation::ReleaseRequest => on(method, release_request),
        Operation::Wait => on(method, wait),
        Operation::Nodes => on(method, nodes),
        Operation::Node => on(method, node),
        Operation::Resume => on(method, resume),
        Operation::Servers => on(method, servers),
        Operation::DeclareServer => on(method, declare_server),
        Operation::Server => on(method, server),
        Operation::ChangeServer => on(method, change_server),
        Operation::ResetServer => on(method, reset_server),
        Operation::Journal => on(method, journal),
        Operation::Restart => on(method, restart),
        Operation::Reset => on(method, reset),
        Operation::Snapshot => on(method, save),
        Operation::Restore => on(method, restore),
        Operation::Sandboxes => on(method, sandboxes),
        Operation::CreateSandbox => on(method, create_sandbox),
        Operation::DeleteSandbox => on(method, delete_sandbox),
        Operation::AdminDocument => on(method, admin_document),
        Operation::IronicDocument => on(method, ironic_document),
    }
}

pub(super) fn routes() -> Router {
    ROUTES
        .iter()
        .fold(Router::new(), |router, route| router.route(route.path, handler(route)))
        .nest("/admin", crate::page::routes())
        .route("/admin/ui/", any(async || Redirect::permanent("../ui")))
        .route("/admin", any(unknown))
        .route("/admin/", any(unknown))
        .route("/admin/{*rest}", any(unknown))
        .method_not_allowed_fallback(wrong_method)
        .route_layer(middleware::map_response(add_seq))
}

async fn add_seq(world: Hosted, mut response: Response) -> Response {
    response.headers_mut().insert(SEQ_HEADER, world.with(|world| world.journal.seq()).into());
    response
}

fn reply(status: StatusCode, body: impl Serialize) -> Response {
    // Not axum's `Json`, whose writer would be a second copy of every type's code.
    let Reply { status, headers, body, .. } = Reply::json(status, &body);
    (status, headers, body).into_response()
}

fn ok(body: impl Serialize) -> Response {
    reply(StatusCode::OK, body)
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let status = match self {
            Self::Invalid(_) => StatusCode::BAD_REQUEST,
            Self::NotFound(_) => StatusCode::NOT_FOUND,
            Self::Conflict(_) => StatusCode::CONFLICT,
            Self::Unauthorized(_) => StatusCode::UNAUTHORIZED,
            Self::Forbidden(_) => StatusCode::FORBIDDEN,
        };
        let challenge = [(header::WWW_AUTHENTICATE, "Bearer")];
        let challenge = (status == StatusCode::UNAUTHORIZED).then_some(challenge);
        (challenge, reply(status, Mistake { error: self.to_string() })).into_response()
    }
}

async fn unknown(uri: Uri) -> Error {
    let names = ROUTES.iter().filter_map(|route| route.path.split('/').nth(2));
    let routes = listed(names.gather::<std::collections::BTreeSet<_>>());
    Error::NotFound(format!("{} is not served; below /admin are {routes}", uri.path()))
}

async fn wrong_method(method: http::Method, uri: Uri) -> Response {
    let error = format!("{} does not take {method}", uri.path());
    reply(StatusCode::METHOD_NOT_ALLOWED, Mistake { error })
}

async fn config(world: Hosted) -> Response {
    world.with(|world| ok(&world.settings))
}

async fn configure(world: Hosted, Body(patch): Body<SettingsPatch>) -> Outcome {
    world.with(|world| world.configure(patch).map(ok))
}

async fn clock(world: Hosted) -> Response {
    ok(world.with(|world| world.clock_reading()))
}

async fn set_clock(world: Hosted, Body(change): Body<ClockChange>) -> Response {
    world.set_clock(change.mode);
    clock(world).await
}

async fn advance(world: Hosted, how: Result<Body<Advance>, Error>) -> Outcome {
    let hint = |error| Error::Invalid(format!("{error}; give either `by` or `until`"));
    let Body(how) = how.map_err(hint)?;
    world.with(|world| world.advance(how).map(|()| ok(world.clock_reading())))
}

async fn rules(world: Hosted) -> Response {
    world.with(|world| ok(Rules { rules: world.rules.list().collect() }))
}

async fn rule(world: Hosted, Path(key): Path) -> Outcome {
    world.with(|world| world.rules.find(&key).map(ok))
}

async fn add_rule(world: Hosted, Body(rule): Body<Rule>) -> Outcome {
    Ok(reply(StatusCode::CREATED, world.with(|world| world.add_rule(rule))?))
}

async fn remove_rule(world: Hosted, Path(key): Path) -> Result<StatusCode, Error> {
    world.with(|world| world.remove_rule(&key)).map(|()| StatusCode::NO_CONTENT)
}

async fn steps(world: Hosted) -> Response {
    ok(Steps { steps: world.with(|world| world.step_names()) })
}

async fn requests(world: Hosted) -> Response {
    ok(Requests { requests: world.with(|world| world.held_request_rows()) })
}

async fn release_request(world: Hosted, Path(id): Path) -> Outcome {
    world.with(|world| world.release_request(&id)).map(|()| ok(Nothing {}))
}

async fn nodes(world: Hosted) -> Response {
    ok(Nodes { nodes: world.with(|world| world.node_rows()) })
}

async fn node(world: Hosted, Path(ident): Path) -> Outcome {
    world.with(|world| world.node_record(&ident)).map(ok).ok_or_else(|| no_such_node(&ident))
}

async fn resume(world: Hosted, Path(ident): Path) -> Outcome {
    world.with(|world| {
        world.resume(&ident).map(|()| ok(world.node_record(&ident).unwrap_or_else(|| json!({}))))
    })
}

/// Ends a wait whose client has hung up.
struct Waiting<'a>(&'a Hosted, Ticket);

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        self.0.give_up(self.1);
    }
}

async fn wait(world: Hosted, Query(wait): Query<Wait>) -> Outcome {
    let timeout = wait.timeout.map_or(DEFAULT_TIMEOUT, |span| span.0);
    let (ticket, mut met) = world.watch(wait)?;
    let _waiting = Waiting(&world, ticket);
    let met = match tokio::time::timeout(timeout, &mut met).await {
        Ok(met) => met,
        Err(_) => match world.give_up(ticket) {
            Some(seen) => return Ok(reply(StatusCode::REQUEST_TIMEOUT, seen)),
            None => met.await,
        },
    };
    met.map(ok).map_err(|_| Error::Conflict(format!("{} during the wait", world.interruption())))
}

async fn servers(world: Hosted, Query(filter): Query<ServerFilter>) -> Response {
    world.with(|world| {
        let servers: Vec<_> = match &filter.node {
            Some(node) => {
                world.server_of(node).iter().map(|&id| &world.servers[id].shown).collect()
            }
            None => world.servers.all().map(|machine| &machine.shown).collect(),
        };
        ok(Servers { servers })
    })
}

async fn server(world: Hosted, Path(id): Path) -> Outcome {
    world.with(|world| world.server(&id).map(ok))
}

async fn declare_server(world: Hosted, Body(spec): Body<ServerSpec>) -> Outcome {
    world.with(|world| Ok(reply(StatusCode::CREATED, world.declare_server(spec)?)))
}

async fn change_server(world: Hosted, Path(id): Path, spec: Body<ServerSpec>) -> Outcome {
    world.with(|world| world.change_server(&id, spec.0).map(ok))
}

async fn reset_server(world: Hosted, Path(id): Path) -> Outcome {
    world.with(|world| world.reset_server(&id).map(ok))
}

async fn journal(
    world: Hosted,
    headers: HeaderMap,
    Query(filter): Query<JournalFilter>,
) -> Response {
    let header = |name: &str| headers.get(name).and_then(|value| value.to_str().ok());
    let JournalFilter { node, after } = filter;
    if header(header::ACCEPT.as_str()).is_some_and(|accept| accept.contains("text/event-stream")) {
        let resumed = header("last-event-id").and_then(|id| id.parse().ok());
        return follow(world, node, resumed.or(after).unwrap_or(0));
    }
    ok(world.with(|world| Journal {
        entries: world.entries(node.as_deref(), after.unwrap_or(0)).collect(),
        dropped: world.journal.dropped(),
    }))
}

/// Each reader keeps its own place in the journal, so a slow one holds nothing up.
fn follow(world: Hosted, node: Option<String>, after: u64) -> Response {
    let mut news = world.news();
    news.mark_changed();
    let resets = news.borrow().resets;
    let batches = stream::unfold((news, resets, after), move |(mut news, resets, after)| {
        let (world, node) = (world.clone(), node.clone());
        async move {
            news.changed().await.ok()?;
            let latest = Some(*news.borrow_and_update()).filter(|it| it.closed.is_none())?.resets;
            let after = if latest == resets { after } else { 0 };
            let (entries, mut seq): (Vec<_>, _) = world.with(|world| {
                (world.entries(node.as_deref(), after).take(BATCH).collect(), world.journal.seq())
            });
            if let Some(last) = entries.get(BATCH - 1) {
                seq = last.seq;
                news.mark_changed();
            }
            Some((stream::iter(entries), (news, latest, seq.max(after))))
        }
    });
    let event = |entry: pyrite_api_spec::admin::Entry| {
        serde_json::to_string(&entry)
            .map(|json| sse::Event::default().id(entry.seq.to_string()).data(json))
    };
    Sse::new(batches.flatten().map(event)).keep_alive(KeepAlive::default()).into_response()
}

async fn restart(world: Hosted, Body(restart): Body<Restart>) -> Outcome {
    world.with(|world| world.restart(restart.clone())).map(|()| ok(restart))
}

async fn reset(world: Hosted, _: Body<Nothing>) -> Outcome {
    world.reset().map(|()| ok(Nothing {}))
}

async fn save(world: Hosted) -> Outcome {
    let json = snapshot::write(world.saved())?;
    let headers = [(header::CONTENT_TYPE, "application/json"), (header::CACHE_CONTROL, "no-store")];
    Ok((headers, json).into_response())
}

async fn restore(world: Hosted, body: axum::body::Body) -> Outcome {
    let json = axum::body::to_bytes(body, LARGEST_SNAPSHOT_GIB << 30).await;
    let json = json.map_err(|_| {
        Error::field("body", format!("is cut short, or larger than {LARGEST_SNAPSHOT_GIB} GiB"))
    })?;
    world.restore(snapshot::read(&json)?).map(|()| ok(Nothing {}))
}

fn shown(name: String, world: &Hosted, origin: &str) -> Sandbox {
    Sandbox { name, url: world.with(|world| world.address.base(origin)) }
}

async fn sandboxes(Outside { site, origin }: Outside) -> Response {
    let all = site.sandboxes().into_iter().map(|(name, world)| shown(name, &world, &origin));
    ok(Sandboxes { sandboxes: all.collect() })
}

async fn create_sandbox(
    Outside { site, origin }: Outside,
    Path(name): Path,
    Body(lab): Body<Map<String, Value>>,
) -> Outcome {
    let (world, is_new) = site.open(&name, site.lab(lab)?)?;
    let status = if is_new { StatusCode::CREATED } else { StatusCode::OK };
    Ok(reply(status, shown(name, &world, &origin)))
}

async fn delete_sandbox(outside: Outside, Path(name): Path) -> Result<StatusCode, Error> {
    outside.site.delete(&name).map(|()| StatusCode::NO_CONTENT)
}

async fn admin_document() -> Response {
    ok(openapi::admin())
}

async fn ironic_document(world: Hosted, Query(choice): Query<VersionChoice>) -> Outcome {
    let (oldest, newest) = (Microversion::OLDEST, world.with(|world| world.settings.max_version));
    let version = choice.version.unwrap_or(newest);
    if !(oldest..=newest).contains(&version) {
        return Err(Error::field("version", format!("{version} is not from {oldest} to {newest}")));
    }
    Ok(ok(openapi::ironic(version)))
}
