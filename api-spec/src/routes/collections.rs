//! The routes of the collections of records, which all work alike.

use super::Early::*;
use super::Method::*;
use super::{Action, Change, Content, Mount, Operation, Param, Route};
use crate::Microversion as V;
use crate::fields::Collection;
use crate::fields::spec::{FLAG, Kind, Spec, TEXT, UUID, a};
use crate::fields::uses::ALL;

pub(super) const IDENT: Spec = a(Kind::Ident).about("A UUID or a name.");
pub(super) const WORDS: Spec = a(Kind::Words);
pub(super) const FIELDS: Param = ("fields", WORDS.about("The only fields to show."));
pub(super) const DETAIL: Param = ("detail", FLAG.about("Whether to show every field."));
const LATER_FIELDS: Param = ("fields", FIELDS.1.since(V::FIELD_SELECTION));
const SELECTION: &[Param] = &[LATER_FIELDS, ("detail", DETAIL.1.unknown_before(V::DETAIL_QUERY))];
const MARKER: Spec = UUID.about("The last item of the page before.");
const ORDER: &[Param] = &[
    ("limit", a(Kind::Numeral).about("The most items on the page.")),
    ("sort_key", TEXT.about("The field to sort by; the order of creation unless given.")),
    ("sort_dir", TEXT.about("`asc` or `desc`.")),
];
const OF_NODE: Param = ("node", IDENT.about("Only those of this node."));
const ADDRESS: Param = ("address", a(Kind::Mac).about("Only the one with this address."));
const CONTAINS: Param = ("description_contains", TEXT.about("A part of the description."));
const GROUPS: Param = (
    "conductor_groups",
    WORDS.since(V::PORT_GROUP_FILTER).unguarded(ALL).about("Only those of nodes in these groups."),
);
const SHARDS: Spec = WORDS.about("Only those in these shards.");
const EQUAL: Spec = TEXT.about("Only those with this value.");
const SET: Spec = FLAG.about("Only those with this value.");

const NODE_FILTERS: &[Param] = &[
    ("chassis_uuid", UUID.about("Only those in this chassis.")),
    ("instance_uuid", UUID.about("Only the one with this instance.")),
    ("associated", FLAG.about("Only those with, or without, an instance.")),
    ("maintenance", SET),
    ("retired", SET),
    ("provision_state", EQUAL.since(V::STATE_FILTER)),
    ("driver", EQUAL.since(V::DRIVER_FILTER)),
    ("resource_class", EQUAL.since(V::RESOURCE_CLASS)),
    ("fault", EQUAL.since(V::FAULT)),
    ("conductor_group", EQUAL.since(V::CONDUCTOR_GROUP)),
    ("conductor", EQUAL.since(V::CONDUCTORS)),
    ("owner", EQUAL.since(V::OWNER)),
    CONTAINS,
    ("lessee", EQUAL.since(V::LESSEE)),
    ("project", TEXT.about("Only those with this owner or lessee.")),
    ("shard", SHARDS.since(V::SHARDS)),
    ("sharded", FLAG.since(V::SHARDS).about("Only those with, or without, a shard.")),
    ("instance_name", EQUAL.since(V::INSTANCE_NAME)),
];
const FAMILY: [Param; 2] = [
    ("include_children", FLAG.about("Whether to list nodes that have a parent.")),
    ("parent_node", TEXT.about("Only the children of this node.")),
];

/// The routes of one collection.
struct Records {
    of: Collection,
    /// The tail of a path to one record, such as `{node_ident}`.
    tail: &'static str,
    ident: Spec,
}

impl Records {
    fn route(&self, method: super::Method, action: Action, summary: &'static str) -> Route {
        Route::new(method, Operation::Records(self.of, action), summary)
    }

    fn one(&self, method: super::Method, action: Action, summary: &'static str) -> Route {
        let route = self.route(method, action, summary).at(self.tail);
        let name = route.path_param().unwrap_or_default();
        route.takes(&[(name, self.ident.required())])
    }

    fn list_after(&self, marker: Spec, filters: &[Param]) -> Route {
        let route = self.route(Get, Action::List, "List them").takes(filters);
        let route = route.takes(&[("marker", marker.about(MARKER.about))]).takes(ORDER);
        Route { reply: Some(Content::Page(self.of)), ..route }
    }

    fn list(&self, filters: &[Param]) -> Route {
        self.list_after(MARKER, filters)
    }

    fn detail(&self, filters: &[Param]) -> Route {
        Route { summary: "List them with every field", ..self.list(filters).at("detail") }
    }

    fn show(&self) -> Route {
        Route { reply: Some(Content::One(self.of)), ..self.one(Get, Action::Show, "Read one") }
    }

    fn create(&self) -> Route {
        let route = self.route(Post, Action::Create, "Create one").status(201);
        Route { body: Some(Content::New(self.of)), reply: Some(Content::One(self.of)), ..route }
    }

    fn patch(&self) -> Route {
        let route = self.one(Patch, Action::Patch, "Change one").body("Patch").status(200);
        Route { reply: Some(Content::One(self.of)), ..route }
    }

    fn delete(&self) -> Route {
        self.one(Delete, Action::Delete, "Delete one")
    }

    /// Everything but the lists, in its usual form.
    fn rest(&self) -> [Route; 4] {
        let show = self.show().takes(&[LATER_FIELDS]).finds_first();
        [show, self.create(), self.patch(), self.delete()]
    }
}

/// Below another resource, all but the lists refuse.
fn nested(routes: &[Route]) -> Vec<Route> {
    let lists = |route: &Route| matches!(route.operation, Operation::Records(_, Action::List));
    routes.iter().map(|route| Route { documented: lists(route), ..route.clone() }).collect()
}

fn all_since(since: V, routes: impl IntoIterator<Item = Route>) -> Vec<Route> {
    routes
        .into_iter()
        .map(|route| Route { finds_first: false, ..route.since(since, 404) })
        .collect()
}

/// Like `all_since`, but only reads are 404 before that.
fn closed_before(since: V, routes: impl IntoIterator<Item = Route>) -> Vec<Route> {
    let status = |route: &Route| if route.method == Get { 404 } else { 405 };
    let closed = |route: Route| Route { too_early: status(&route), ..route };
    all_since(since, routes).into_iter().map(closed).collect()
}

fn nodes() -> Vec<Mount> {
    let nodes = Records { of: Collection::Nodes, tail: "{node_ident}", ident: IDENT };
    let [show, create, patch, delete] = nodes.rest();
    let family = FAMILY.map(|(name, spec)| (name, spec.since(V::CHILD_NODES)));
    let reset = FLAG.since(V::RESET_INTERFACES).about("With a new driver, take its defaults.");
    let validate = Route::new(Get, Operation::Validate, "Ask each interface whether it could work")
        .takes(&[("node", IDENT), ("node_uuid", UUID.about("In place of `node`."))])
        .gives("Validation");
    let routes = [
        nodes.list(NODE_FILTERS).takes(&family).takes(SELECTION),
        nodes.detail(NODE_FILTERS).takes(&FAMILY),
        show,
        create,
        patch.takes(&[("reset_interfaces", reset)]),
        delete.surplus(404),
        validate.at("{node}/validate"),
    ];
    let chassis = Records { of: Collection::Chassis, tail: "{chassis_uuid}", ident: UUID };
    let of_chassis = [
        chassis.list(&[]).takes(SELECTION),
        chassis.detail(&[]),
        chassis.show().takes(&[LATER_FIELDS]),
        chassis.create(),
        chassis.patch(),
        chassis.delete(),
    ];
    vec![
        Mount::at("chassis", of_chassis),
        Mount::at("chassis/{chassis_uuid}/nodes", nested(&routes)),
        Mount::at("nodes", routes).screened(),
    ]
}

fn ports() -> Vec<Mount> {
    let filters = [
        OF_NODE,
        ("node_uuid", UUID.about(OF_NODE.1.about)),
        ADDRESS,
        ("portgroup", IDENT.since(V::NESTED_PORTGROUPS).about("Only those in this group.")),
        ("shard", SHARDS.since(V::SHARDS)),
        (CONTAINS.0, CONTAINS.1.since(V::PORT_DESCRIPTION).unguarded(ALL)),
        GROUPS,
    ];
    let ports = Records { of: Collection::Ports, tail: "{port_ident}", ident: IDENT };
    let [show, create, patch, _] = ports.rest();
    let (list, detail) = (ports.list(&filters).takes(SELECTION), ports.detail(&filters));
    let delete = Records { ident: UUID, ..ports }.delete();
    let ports = [list.finds_first(), detail.finds_first(), show, create, patch, delete];

    let address =
        ("address", TEXT.shaped("Mac").about("Only the one with this lower-case address."));
    let filters = [OF_NODE, address, ("shard", SHARDS.since(V::PORTGROUP_SHARD_FILTER)), GROUPS];
    let groups = Records { of: Collection::Portgroups, tail: "{portgroup_ident}", ident: IDENT };
    let lists = [groups.list(&filters).takes(SELECTION), groups.detail(&filters)];
    let groups = all_since(V::PORTGROUPS, lists.into_iter().chain(groups.rest()));
    let later = |mount: Mount| mount.since(V::NESTED_PORTGROUPS, Absent).screened();
    vec![
        Mount::at("nodes/{node_ident}/ports", nested(&ports)).screened(),
        later(Mount::at("nodes/{node_ident}/portgroups", nested(&groups))),
        later(Mount::at("portgroups/{portgroup_ident}/ports", nested(&ports))),
        Mount::at("portgroups", groups).screened(),
        Mount::at("ports", ports),
    ]
}

fn volumes() -> Vec<Mount> {
    let routes = |of, tail| {
        let records = Records { of, tail, ident: UUID };
        let list = records.list(&[OF_NODE]).takes(&[FIELDS, DETAIL]);
        [vec![list], records.rest().to_vec()].concat()
    };
    let connectors = routes(Collection::Connectors, "{connector_uuid}");
    let targets = routes(Collection::Targets, "{target_uuid}");
    let root = Route::new(Get, Operation::Volume, "Find the connectors and targets");
    let root = root.since(V::VOLUMES, 404).gives("VolumeLinks");
    let later = |mount: Mount| mount.since(V::VOLUMES, Absent);
    vec![
        Mount::at("nodes/{node_ident}/volume", [root.clone()]).screened(),
        later(Mount::at("nodes/{node_ident}/volume/connectors", nested(&connectors))).screened(),
        later(Mount::at("nodes/{node_ident}/volume/targets", nested(&targets))).screened(),
        Mount::at("volume", [root]),
        later(Mount::at("volume/connectors", connectors)),
        later(Mount::at("volume/targets", targets)),
    ]
}

fn allocations() -> Mount {
    let records = Records { of: Collection::Allocations, tail: "{allocation_ident}", ident: TEXT };
    let filters = [
        OF_NODE,
        ("resource_class", EQUAL),
        ("state", EQUAL),
        ("owner", EQUAL.since(V::ALLOCATION_OWNER)),
        FIELDS,
    ];
    let [show, create, patch, delete] = records.rest();
    let routes = closed_before(V::ALLOCATIONS, [records.list(&filters), show, create, delete]);
    let patch = patch.body("AllocationPatch").since(V::ALLOCATION_PATCH, 405);
    Mount::at("allocations", routes.into_iter().chain([patch]))
}

pub(super) fn traits(of: Collection) -> [Route; 5] {
    let route =
        |method, change, summary| Route::new(method, Operation::Traits(of, change), summary);
    let name = TEXT.about("A standard trait, or one that begins with `CUSTOM_`.");
    let (known, any) = ([("trait", name.shaped("Trait"))], [("trait", name)]);
    [
        route(Get, Change::None, "List the traits").gives("TraitList").surplus(405),
        route(Put, Change::Put, "Replace the traits").body("TraitList"),
        route(Put, Change::Put, "Add a trait").at("{trait}").takes(&known).body("TraitList"),
        route(Delete, Change::Remove, "Remove every trait"),
        route(Delete, Change::Remove, "Remove a trait").at("{trait}").takes(&any),
    ]
}

fn recipes() -> Vec<Mount> {
    let routes = |of, tail, filters: &[Param]| {
        let records = Records { of, tail, ident: IDENT };
        let list = records.list_after(a(Kind::Name), filters).takes(SELECTION);
        [vec![list], records.rest().to_vec()].concat()
    };
    let project = ("project", FLAG.about("Without logins, true lists only public runbooks."));
    let templates = routes(Collection::Templates, "{template_ident}", &[]);
    let runbooks = routes(Collection::Runbooks, "{runbook_ident}", &[project]);

    let rules = Records { of: Collection::Rules, tail: "{inspection_rule_uuid}", ident: UUID };
    let list = rules.list_after(TEXT, &[("phase", TEXT.about("Accepted, and has no effect."))]);
    let rules = [list.takes(SELECTION)].into_iter().chain(rules.rest());
    vec![
        Mount::at("deploy_templates", templates).since(V::DEPLOY_TEMPLATES, Closed),
        Mount::at("runbooks", runbooks).since(V::RUNBOOKS, Closed),
        Mount::at("runbooks/{runbook_ident}/traits", traits(Collection::Runbooks))
            .since(V::RUNBOOK_TRAITS, Absent),
        Mount::at("inspection_rules", closed_before(V::INSPECTION_RULES, rules)),
    ]
}

fn reports() -> Vec<Mount> {
    let host = TEXT.shaped("Host");
    let conductors = Records { of: Collection::Conductors, tail: "{hostname}", ident: host };
    let conductors =
        [conductors.list_after(host, &[]).takes(SELECTION), conductors.show().takes(&[FIELDS])];
    let history = Records { of: Collection::History, tail: "{event}", ident: IDENT };
    let history = [history.list(&[]).takes(&[DETAIL]), history.show()];
    vec![
        Mount::at("conductors", all_since(V::CONDUCTORS, conductors)),
        Mount::at("nodes/{node_ident}/history", history).since(V::HISTORY, Absent).screened(),
    ]
}

pub fn mounts() -> Vec<Mount> {
    [nodes(), ports(), volumes(), vec![allocations()], recipes(), reports()].concat()
}
