//! Ironic's API: a request goes in, the world changes, a reply comes out.
//!
//! Handlers make their checks in Ironic's order, since that decides the status.

mod agent;
mod call;
mod discovery;
mod driver;
mod handlers;
mod maintenance;
mod records;
mod release;
mod router;
mod service;
mod states;
mod subject;
mod traits;

use http::Method;
use pyrite_api_spec::routes::Content;

pub use subject::subject;

use self::call::Call;
use crate::message::{Reply, Request};
use crate::refusal::Refusable;
use crate::resource::{Args, Audience, check_shape};
use crate::world::{Api, World};

pub const IRONIC: Api = Api { serve, subject, created: subject::created };

fn serve(world: &mut World, request: &Request) -> Reply {
    dispatch(world, request).unwrap_or_else(Reply::from)
}

fn dispatch(world: &mut World, request: &Request) -> Refusable<Reply> {
    if request.method == Method::OPTIONS && !request.is_for_root() {
        return Ok(Reply::preflight());
    }
    if let Some(denial) = &request.denial {
        return Err(denial.clone());
    }
    let newest = world.settings.max_version;
    request.check_form(newest)?;
    let version = request.version(newest)?;
    let found = match router::find(request, version, newest) {
        Ok(found) => found,
        Err(miss) => return Ok(miss.into()),
    };
    request.check_types()?;
    let route = found.route;
    if !route.finds_first {
        call::check_route(route, version)?;
    }
    let args = Args::new(route, &found.positional, request.named_arguments(route.body.is_some()))?;
    if let Some(Content::Shape(shape)) = route.body {
        check_shape("body", shape, request.body()?)?;
    }
    let audience = Audience { version, base: &world.address.base(&request.origin) };
    let call = Call { request, route, parent: found.parent, args, audience };
    release::check(&call, newest)?;
    if !route.finds_first {
        call.args.guard(version)?;
    }
    handlers::handle(world, &call)
}
