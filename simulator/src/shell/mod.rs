//! The thin asynchronous shell around worlds: the wall clock, the lock, and HTTP.

mod admin;
mod extract;
mod hosted;
mod ironic;
mod keystone;

use std::sync::Arc;

use axum::Router;
use axum::extract::FromRequestParts;
use dashmap::DashMap;
use http::StatusCode;

pub use hosted::Hosted;

/// The name of the world that is served at the root.
const MAIN: &str = "";

/// The independent worlds of one process, by name.
#[derive(Clone)]
struct Worlds(Arc<DashMap<String, Hosted>>);

impl FromRequestParts<Worlds> for Hosted {
    type Rejection = StatusCode;

    async fn from_request_parts(
        _: &mut http::request::Parts,
        worlds: &Worlds,
    ) -> Result<Self, StatusCode> {
        worlds.0.get(MAIN).map(|world| world.clone()).ok_or(StatusCode::NOT_FOUND)
    }
}

pub fn router(main: Hosted) -> Router {
    let identity = if main.config().keystone { keystone::routes() } else { Router::new() };
    let worlds = DashMap::with_shard_amount(4);
    worlds.insert(MAIN.to_owned(), main);
    let worlds = Worlds(Arc::new(worlds));
    admin::routes(&worlds).merge(identity).fallback(ironic::serve).with_state(worlds)
}
