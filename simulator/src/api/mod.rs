//! Ironic's API: a request goes in, the world changes, a reply comes out.

mod discovery;
mod hardware;
mod message;
mod nodes;
mod ports;
mod raid;
mod routes;
mod states;

use http::{Method, StatusCode};
use pyrite_api_spec::Microversion;
use pyrite_api_spec::fields::{NodeField, PortField};
use serde_json::Value;
use uuid::Uuid;

pub use message::{Reply, Request};

use crate::refusal::{Refusable, Refusal, listed};
use crate::resource::{Audience, Id, Query, Resource, View, is_logical_name, require};
use crate::world::{Subject, World};

/// A request that has found its route.
struct Call<'a> {
    request: &'a Request,
    query: Query<'a>,
    audience: Audience<'a>,
    /// The path below `/v1`.
    path: &'a str,
    /// The UUID or name in the path.
    ident: &'a str,
    /// The second name in the path, such as that of a BIOS setting.
    item: &'a str,
}

impl<'a> Call<'a> {
    fn version(&self) -> Microversion {
        self.audience.version
    }

    fn require(&self, since: Microversion, what: &str) -> Refusable {
        require(self.version(), since, what)
    }

    fn url(&self, path: std::fmt::Arguments) -> String {
        format!("{}/v1/{path}", self.audience.base)
    }

    /// The node that the path names.
    fn node(&self, world: &World) -> Refusable<Id> {
        self.node_called(world, self.ident)
    }

    fn node_called(&self, world: &World, ident: &str) -> Refusable<Id> {
        let is_uuid = Uuid::try_parse(ident).is_ok();
        if !is_uuid && !is_logical_name(ident) {
            let sentence = format!("Expected UUID or name for node: {ident}");
            return Err(Refusal::unrouted(StatusCode::BAD_REQUEST, sentence));
        }
        let found = world.find_node(ident);
        let found = found.filter(|_| is_uuid || self.version() >= Microversion::NODE_NAMES);
        found.ok_or_else(|| Refusal::not_found("Node", ident))
    }

    /// A body of named arguments, all of them `known`. It is null if there was none.
    fn arguments(&self, known: &[&str]) -> Refusable<&'a Value> {
        let body = self.request.body()?;
        if !body.is_null() && !body.is_object() {
            return Err(Refusal::invalid("The body must be a JSON object."));
        }
        let mut keys = body.as_object().into_iter().flat_map(|body| body.keys());
        match keys.find(|key| !known.contains(&key.as_str())) {
            Some(key) => Err(Refusal::invalid(format!("Unexpected arguments: {key}"))),
            None => Ok(body),
        }
    }

    /// One resource, with the fields that the query selects.
    fn show<R: Resource>(&self, resource: &R) -> Refusable<Reply> {
        let (view, fields) =
            (View::full(resource, self.audience), self.query.fields(self.version())?);
        Reply::ok(&View { fields: fields.as_deref().unwrap_or(view.fields), ..view })
    }

    fn created<R: Resource>(&self, resource: &R) -> Refusable<Reply> {
        let reply = Reply::json(StatusCode::CREATED, &View::full(resource, self.audience));
        Ok(reply.located(self.url(format_args!("{}/{}", self.path, resource.record().uuid()))))
    }
}

pub fn serve(world: &mut World, request: &Request) -> Reply {
    dispatch(world, request).unwrap_or_else(Reply::from)
}

fn dispatch(world: &mut World, request: &Request) -> Refusable<Reply> {
    let version = request.version(world.settings.max_version);
    let mut path = request.resource();
    if version.as_ref().is_ok_and(|&version| version < Microversion::JSON_SUFFIX_IS_NAME) {
        path = path.strip_suffix(".json").unwrap_or(path);
    }
    let found = routes::find(path)?;
    let probes_root = request.method == Method::HEAD && path.is_empty();
    let method = if probes_root { &Method::GET } else { &request.method };
    let Some(route) = found.routes.iter().find(|route| route.method == method) else {
        let reply = Reply::from(Refusal::unrouted(StatusCode::METHOD_NOT_ALLOWED, ""));
        return Ok(reply.allowing(listed(found.routes.iter().map(|route| &route.method))));
    };
    let version = version?;
    if version < route.since {
        return Err(route.too_early());
    }
    let query = Query::parse(request.query.as_deref().unwrap_or_default());
    if let Some(params) = route.params {
        query.allow(params.iter().copied(), version)?;
    }
    let public_url = world.public_url.clone();
    let audience = Audience { version, base: public_url.as_deref().unwrap_or(&request.origin) };
    let call = Call { request, query, audience, path, ident: found.ident, item: found.item };
    (route.handler)(world, &call)
}

/// The node that a request concerns, however it addresses it and whether or not that exists.
pub fn subject(world: &World, request: &Request) -> Subject {
    let query = || Query::parse(request.query.as_deref().unwrap_or_default());
    let of_port = |port: Id| world.nodes[world.ports[port].node].subject();
    let mut segments = request.resource().split('/');
    let found = match (segments.next(), segments.next().filter(|&second| second != "detail")) {
        (Some("nodes"), Some(ident)) => Some(subject_called(world, ident)),
        (Some("nodes"), None) => Some(Subject {
            name: request.given("name").map(str::to_owned),
            uuid: request.given("uuid").and_then(|uuid| uuid.parse().ok()),
        }),
        (Some("ports"), Some(ident)) => world.ports.find_ident(ident, PortField::Name).map(of_port),
        (Some("ports"), None) => {
            let query = query();
            let in_body = request.given("node_uuid").or_else(|| request.given("node_ident"));
            let ident = in_body.or_else(|| query.text("node")).or_else(|| query.text("node_uuid"));
            ident.map(|ident| subject_called(world, ident)).or_else(|| {
                let address = query.text("address")?.to_ascii_lowercase();
                world.ports.find(PortField::Address, &address).map(of_port)
            })
        }
        _ => None,
    };
    found.unwrap_or_default()
}

fn subject_called(world: &World, ident: &str) -> Subject {
    match (world.nodes.find_ident(ident, NodeField::Name), Uuid::try_parse(ident)) {
        (Some(id), _) => world.nodes[id].subject(),
        (None, Ok(uuid)) => {
            Subject { name: world.journal.last_name(uuid).map(str::to_owned), uuid: Some(uuid) }
        }
        (None, Err(_)) => Subject { name: Some(ident.to_owned()), uuid: None },
    }
}

/// The node that an accepted `POST` has just created, if it was one for a node.
pub fn created(world: &World, request: &Request) -> Option<Subject> {
    let newest = world.nodes.rows().values().next_back();
    newest.filter(|_| request.resource() == "nodes").map(|node| node.subject())
}
