//! The table of routes.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use http::{Method, StatusCode};
use pyrite_api_spec::Microversion;

use super::{Call, Reply, discovery, hardware, nodes, ports, raid, states};
use crate::refusal::{Refusable, Refusal};
use crate::resource::Param;
use crate::world::World;

type Handler = fn(&mut World, &Call) -> Refusable<Reply>;

pub struct Route {
    pub method: Method,
    path: &'static str,
    pub handler: Handler,
    pub since: Microversion,
    too_early: StatusCode,
    /// What the query may hold. A list checks its own.
    pub params: Option<&'static [Param]>,
}

fn route(method: Method, path: &'static str, handler: Handler) -> Route {
    let (since, too_early) = (Microversion::OLDEST, StatusCode::NOT_FOUND);
    Route { method, path, handler, since, too_early, params: Some(&[]) }
}

impl Route {
    fn since(self, minor: u16, too_early: StatusCode) -> Self {
        Self { since: Microversion::new(minor), too_early, ..self }
    }

    fn params(self, params: &'static [Param]) -> Self {
        Self { params: Some(params), ..self }
    }

    fn list(self) -> Self {
        Self { params: None, ..self }
    }

    pub fn too_early(&self) -> Refusal {
        Refusal::new(self.too_early, format!("This route needs API version {}.", self.since))
    }
}

/// What a client gets that has put an empty name into the path.
fn lacks_ident(_: &mut World, call: &Call) -> Refusable<Reply> {
    Err(Refusal::invalid(format!("Missing mandatory parameter: which of the {}.", call.path)))
}

fn served() -> Vec<Route> {
    use Microversion as V;
    const GET: Method = Method::GET;
    const PUT: Method = Method::PUT;
    const ABSENT: StatusCode = StatusCode::NOT_FOUND;
    const REFUSED: StatusCode = StatusCode::NOT_ACCEPTABLE;
    const FIELDS: &[Param] = &[("fields", V::FIELD_SELECTION)];
    const DRIVER_FIELDS: Param = ("fields", V::DRIVER_FIELD_SELECTION);
    vec![
        route(GET, "/", discovery::versions),
        route(GET, "drivers", discovery::drivers).params(&[
            ("type", V::DYNAMIC_DRIVERS),
            ("detail", V::DYNAMIC_DRIVERS),
            DRIVER_FIELDS,
        ]),
        route(GET, "drivers/{ident}", discovery::driver).params(&[DRIVER_FIELDS]),
        route(GET, "drivers/{ident}/properties", discovery::driver_properties),
        route(GET, "nodes", nodes::list).list(),
        route(Method::POST, "nodes", nodes::create),
        route(Method::PATCH, "nodes", lacks_ident),
        route(Method::DELETE, "nodes", lacks_ident),
        route(GET, "nodes/detail", nodes::list).list(),
        route(GET, "nodes/{ident}", nodes::show).params(FIELDS),
        route(Method::PATCH, "nodes/{ident}", nodes::patch)
            .params(&[("reset_interfaces", V::RESET_INTERFACES)]),
        route(Method::DELETE, "nodes/{ident}", nodes::delete),
        route(PUT, "nodes/{ident}/maintenance", nodes::begin_maintenance),
        route(Method::DELETE, "nodes/{ident}/maintenance", nodes::end_maintenance),
        route(GET, "nodes/{ident}/states", states::show),
        route(PUT, "nodes/{ident}/states/provision", states::provision),
        route(PUT, "nodes/{ident}/states/power", states::power),
        route(PUT, "nodes/{ident}/states/raid", raid::set_target).since(12, REFUSED),
        route(GET, "nodes/{ident}/validate", hardware::validate),
        route(GET, "nodes/{ident}/inventory", hardware::inventory).since(81, ABSENT),
        route(GET, "nodes/{ident}/bios", hardware::bios)
            .since(40, ABSENT)
            .params(&[("detail", V::BIOS_REGISTRY), ("fields", V::BIOS_REGISTRY)]),
        route(GET, "nodes/{ident}/bios/{item}", hardware::bios_setting).since(40, ABSENT),
        route(GET, "nodes/{ident}/firmware", hardware::firmware)
            .since(86, ABSENT)
            .params(&[("detail", V::OLDEST), ("fields", V::OLDEST)]),
        route(GET, "nodes/{ident}/ports", ports::list).list(),
        route(GET, "nodes/{ident}/ports/detail", ports::list).list(),
        route(GET, "ports", ports::list).list(),
        route(Method::POST, "ports", ports::create),
        route(Method::PATCH, "ports", lacks_ident),
        route(Method::DELETE, "ports", lacks_ident),
        route(GET, "ports/detail", ports::list).list(),
        route(GET, "ports/{ident}", ports::show).params(FIELDS),
        route(Method::PATCH, "ports/{ident}", ports::patch),
        route(Method::DELETE, "ports/{ident}", ports::delete),
    ]
}

/// The parts of a node or a driver that Ironic has and the simulator does not.
const UNSERVED_PARTS: &[&str] = &[
    "allocation",
    "children",
    "history",
    "management",
    "portgroups",
    "raid",
    "states",
    "traits",
    "vendor_passthru",
    "vifs",
    "vmedia",
    "volume",
];

static ROUTER: LazyLock<matchit::Router<Vec<Route>>> = LazyLock::new(|| {
    let mut by_path = BTreeMap::<_, Vec<_>>::new();
    served().into_iter().for_each(|route| by_path.entry(route.path).or_default().push(route));
    let mut router = matchit::Router::new();
    for (path, routes) in by_path {
        let inserted = router.insert(path, routes);
        debug_assert!(inserted.is_ok(), "{path} clashes with another route");
    }
    router
});

pub struct Found<'a> {
    pub routes: &'static [Route],
    pub ident: &'a str,
    pub item: &'a str,
}

/// The routes for a path below `/v1`.
pub fn find(path: &str) -> Refusable<Found<'_>> {
    // The router cannot hold an empty path.
    let path = if path.is_empty() { "/" } else { path };
    if let Ok(matchit::Match { value, params }) = ROUTER.at(path) {
        let param = |name| params.get(name).unwrap_or_default();
        return Ok(Found { routes: value, ident: param("ident"), item: param("item") });
    }
    let mut segments = path.split('/');
    let ironic_has_it = match (segments.next().unwrap_or_default(), segments.nth(1)) {
        ("nodes" | "drivers", part) => part.is_some_and(|part| UNSERVED_PARTS.contains(&part)),
        ("ports", _) => false,
        (collection, _) => discovery::COLLECTIONS.iter().any(|(name, _)| *name == collection),
    };
    Err(if ironic_has_it {
        let sentence = format!("Ironic has /v1/{path}, but pyrite does not simulate it.");
        Refusal::new(StatusCode::NOT_IMPLEMENTED, sentence)
    } else {
        Refusal::unrouted(StatusCode::NOT_FOUND, "")
    })
}
