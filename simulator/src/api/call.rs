//! A request that has found its route.

use http::StatusCode;
use pyrite_api_spec::Microversion;
use pyrite_api_spec::fields::NodeField;
use pyrite_api_spec::routes::Route;

use super::records::Served;
use super::{Reply, Request};
use crate::refusal::{Refusable, Refusal};
use crate::resource::{Args, Audience, Id, require};
use crate::world::World;

pub struct Call<'a> {
    pub request: &'a Request,
    pub route: &'static Route,
    /// The collection and the identifier that the route is below, as in `nodes/{ident}/ports`.
    pub parent: Option<(&'a str, &'a str)>,
    pub args: Args,
    pub audience: Audience<'a>,
}

pub fn check_route(route: &Route, version: Microversion) -> Refusable {
    require(version, route.since, "this route")
        .map_err(|refusal| Refusal::coded(route.too_early, refusal.sentence))
}

impl Call<'_> {
    pub fn version(&self) -> Microversion {
        self.audience.version
    }

    pub fn require(&self, since: Microversion, what: &str) -> Refusable {
        require(self.version(), since, what)
    }

    /// What a route that `finds_first` calls once it has found its resource.
    pub fn check_versions(&self) -> Refusable {
        check_route(self.route, self.version())?;
        self.args.guard(self.version())
    }

    pub fn url(&self, path: std::fmt::Arguments) -> String {
        format!("{}/v1/{path}", self.audience.base)
    }

    /// The identifier of the parent, if the route is below that collection.
    pub fn below(&self, collection: &str) -> Option<&str> {
        self.parent.filter(|(own, _)| *own == collection).map(|(_, ident)| ident)
    }

    /// The identifier in the route's own part of the path.
    pub fn item(&self) -> &str {
        self.route.path_param().and_then(|name| self.args.text(name)).unwrap_or_default()
    }

    /// The first identifier in the path.
    pub fn ident(&self) -> &str {
        self.parent.map_or_else(|| self.item(), |(_, ident)| ident)
    }

    /// The node that the path names.
    pub fn node(&self, world: &World) -> Refusable<Id> {
        self.node_called(world, self.ident())
    }

    pub fn node_called(&self, world: &World, ident: &str) -> Refusable<Id> {
        NodeField::find(world, self, ident)
    }

    /// The route's usual reply, if that has no body.
    pub fn done(&self) -> Refusable<Reply> {
        Ok(Reply::empty(StatusCode::from_u16(self.route.status).unwrap_or_default()))
    }
}
