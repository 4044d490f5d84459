//! The thin asynchronous shell around worlds: the wall clock, the lock, and HTTP.

mod access;
mod admin;
mod bodies;
mod extract;
mod hosted;
mod ironic;
mod keystone;
mod logins;
mod metrics;
mod owner;
mod redfish;
pub mod relay;
mod site;

use std::convert::Infallible;
use std::sync::{Arc, LazyLock};

use axum::Router;
use axum::extract::{Request, State};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use futures::FutureExt;
use http::Uri;
use tower::ServiceExt;
use tower::util::BoxCloneSyncService;

pub use access::{Access, Token};
pub use hosted::Hosted;
pub use logins::Logins;
pub use owner::Stored;
pub use site::Site;

use crate::Error;
use crate::message::Secured;
use crate::refusal::Refusal;

const HEALTH: &str = "/healthz";
const METRICS: &str = "/metrics";
const NOT_STORED: http::StatusCode = http::StatusCode::SERVICE_UNAVAILABLE;

/// What a listener serves, and to whom.
#[derive(Clone)]
struct Front {
    site: Arc<Site>,
    access: Arc<Access>,
}

/// The part of the simulator that a path leads to.
#[derive(Clone, Copy, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
enum Api {
    Admin,
    Identity,
    Ironic,
    Redfish,
}

impl Api {
    fn of(path: &str, world: &Hosted) -> Self {
        match path.split('/').nth(1) {
            Some("admin") => Self::Admin,
            Some("identity") if world.config().keystone => Self::Identity,
            Some("redfish") => Self::Redfish,
            _ => Self::Ironic,
        }
    }
}

// They find their world among a request's extensions, so all worlds share them.
static ADMIN: LazyLock<Router> = LazyLock::new(admin::routes);
static IDENTITY: LazyLock<Router> = LazyLock::new(keystone::routes);

/// What a listener serves. With one type for all, the HTTP server is compiled once.
pub type Service = BoxCloneSyncService<Request, Response, Infallible>;

/// No `Router` stands before Ironic's API, where it would take a tenth of a request's time.
pub fn service(site: Arc<Site>, access: Access) -> Service {
    let front = Front { site, access: Arc::new(access) };
    let own = Router::new().route(HEALTH, get("ok\n")).route(METRICS, get(metrics::serve));
    let own: Router = own.with_state(front.clone());
    Service::new(tower::service_fn(move |request: Request| match request.uri().path() {
        HEALTH | METRICS => own.clone().oneshot(request).left_future(),
        _ => enter(front.clone(), request).map(Ok).right_future(),
    }))
}

/// Only what a test suite asks of a BMC itself, with no login.
pub fn bmc_service(site: Arc<Site>) -> Service {
    let serve = async |State(Front { site, access }): State<Front>, mut request: Request| {
        let world = find_world(&site, &mut request)?;
        access.screen(Api::Redfish, &request)?;
        Ok::<_, Error>(redfish::serve(&world, &request))
    };
    let front = Front { site, access: Arc::new(Access::local(&[])) };
    Service::new(Router::new().fallback(serve).with_state(front))
}

async fn enter(front: Front, mut request: Request) -> Response {
    let world = match find_world(&front.site, &mut request) {
        Ok(world) => world,
        Err(error) => return error.into_response(),
    };
    let (api, method) = (Api::of(request.uri().path(), &world), request.method().clone());
    let rest = (api != Api::Ironic).then(|| bodies::Rest::of(&mut request)).flatten();
    let mut response = match front.access.screen(api, &request) {
        Ok(()) => serve(api, &front, world, request).await,
        Err(error) => error.into_response(),
    };
    if let Some(rest) = rest {
        rest.discard().await;
    }
    if !method.is_safe()
        && response.status().is_success()
        && let Err(why) = front.site.owner.store().await
    {
        let sentence = format!("The change is made, but not stored: {why}");
        response = match api {
            Api::Ironic => ironic::respond(Some(Refusal::new(NOT_STORED, sentence).into())),
            _ => (NOT_STORED, axum::Json(serde_json::json!({"error": sentence}))).into_response(),
        };
    }
    front.site.metrics.count(api, &method, &response);
    front.site.owner.give_way().await;
    response
}

async fn serve(api: Api, front: &Front, world: Hosted, mut request: Request) -> Response {
    if front.access.is_secured {
        request.extensions_mut().insert(Secured);
    }
    world.until_free().await;
    let routes = match api {
        Api::Admin => &ADMIN,
        Api::Identity => &IDENTITY,
        Api::Ironic | Api::Redfish => {
            let denial = match &front.access.logins {
                Some(logins) => logins.check(request.uri(), request.headers()).await.err(),
                None => None,
            };
            if api == Api::Redfish && denial.is_none() {
                return redfish::serve(&world, &request);
            }
            return ironic::serve(world, &front.site.bodies, request, denial).await;
        }
    };
    request.extensions_mut().insert(world);
    request.extensions_mut().insert(front.site.clone());
    // Boxed, or every request for Ironic would carry room for it.
    Box::pin(front.site.owner.poll_aside(Router::clone(routes).oneshot(request)))
        .await
        .into_response()
}

/// The world that a request is for. A sandbox's prefix is taken off the path.
fn find_world(site: &Site, request: &mut Request) -> Result<Hosted, Error> {
    let Some(below) = request.uri().path().strip_prefix(site::PREFIX) else {
        return Ok(site.main.clone());
    };
    let (name, path) = below.split_once('/').unwrap_or((below, ""));
    let world = site.sandbox(name)?;
    let query = request.uri().query().map(|query| format!("?{query}")).unwrap_or_default();
    let mut parts = request.uri().clone().into_parts();
    let path = format!("/{path}{query}").parse().map_err(|error| Error::field("path", error))?;
    parts.path_and_query = Some(path);
    *request.uri_mut() = Uri::from_parts(parts).map_err(|error| Error::field("path", error))?;
    Ok(world)
}
