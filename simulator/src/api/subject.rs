//! Which node a request concerns, for rules and the journal.

use pyrite_api_spec::fields::{
    AllocationField, ConnectorField, NodeField, PortField, PortgroupField, TargetField,
};

use super::{Request, agent};
use crate::message::Subject;
use crate::resource::{Resource, parse_uuid};
use crate::world::{Stored, World};

/// The node, however the request addresses it and whether or not it exists.
pub fn subject(world: &World, request: &Request) -> Subject {
    let path = request.resource();
    let mut segments = path.strip_prefix("volume/").unwrap_or(path).split('/');
    let (collection, ident) = (segments.next(), segments.next().filter(|&s| s != "detail"));
    let node = match (collection.unwrap_or_default(), ident) {
        ("nodes", None) => {
            let uuid = request.given("uuid").and_then(parse_uuid);
            return Subject { name: request.given("name").map(str::to_owned), uuid };
        }
        ("nodes" | "heartbeat", ident) => ident,
        ("continue_inspection", None) if let Some(id) = agent::reporter(world, request) => {
            return world.nodes[id].subject();
        }
        ("ports", Some(ident)) => owner(world, ident, PortField::Name, PortField::NodeUuid),
        ("portgroups", Some(ident)) => {
            owner(world, ident, PortgroupField::Name, PortgroupField::NodeUuid)
        }
        ("allocations", Some(ident)) => {
            owner(world, ident, AllocationField::Name, AllocationField::NodeUuid)
        }
        ("connectors", Some(uuid)) => {
            owner(world, uuid, ConnectorField::Uuid, ConnectorField::NodeUuid)
        }
        ("targets", Some(uuid)) => owner(world, uuid, TargetField::Uuid, TargetField::NodeUuid),
        _ => return named_in_arguments(world, request).unwrap_or_default(),
    };
    node.map(|ident| subject_called(world, ident)).unwrap_or_default()
}

/// The UUID of the node that a record belongs to.
fn owner<'a, F: Stored>(world: &'a World, ident: &str, name: F, node: F) -> Option<&'a str> {
    let table = F::table(world);
    table[table.find_ident(ident, name)?].record().text(node)
}

fn named_in_arguments(world: &World, request: &Request) -> Option<Subject> {
    let query = request.query.as_deref().unwrap_or_default().as_bytes();
    let asked = |name| form_urlencoded::parse(query).find(|(key, _)| key == name).map(|(_, v)| v);
    let named = |name| request.given(name).map(Into::into).or_else(|| asked(name));
    let node = ["node_uuid", "node_ident", "node"].into_iter().find_map(named);
    let node = node.or_else(|| {
        let address = asked("address")?.to_ascii_lowercase();
        owner(world, &address, PortField::Address, PortField::NodeUuid).map(Into::into)
    });
    Some(subject_called(world, &node?))
}

fn subject_called(world: &World, ident: &str) -> Subject {
    if let Some(id) = world.nodes.find_ident(ident, NodeField::Name) {
        return world.nodes[id].subject();
    }
    match parse_uuid(ident) {
        Some(uuid) => Subject { name: world.last_name(uuid).map(str::to_owned), uuid: Some(uuid) },
        None => Subject { name: Some(ident.to_owned()), uuid: None },
    }
}

/// The node that an accepted `POST` has just created, if it was one for a node.
pub fn created(world: &World, request: &Request) -> Option<Subject> {
    let newest = world.nodes.rows().values().next_back();
    newest.filter(|_| request.resource() == "nodes").map(|node| node.subject())
}
