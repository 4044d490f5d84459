//! Ports.

use http::StatusCode;
use pyrite_api_spec::fields::{NodeField, PortField as F};
use pyrite_api_spec::{Microversion, ProvisionState as State};

use super::{Call, Reply};
use crate::refusal::{Refusable, Refusal, listed};
use crate::resource::{Filter, Id, Listing, Record, Test};
use crate::world::World;

const FILTERS: &[Filter<F>] = &[
    Filter { param: "address", since: 1, field: F::Address, test: Test::Equals },
    Filter {
        param: "description_contains",
        since: 97,
        field: F::Description,
        test: Test::Contains,
    },
];

const LINK_KEYS: [&str; 7] = [
    "port_id",
    "switch_id",
    "switch_info",
    "hostname",
    "network_type",
    "vtep-logical-switch",
    "vtep-physical-switch",
];

pub fn list(world: &mut World, call: &Call) -> Refusable<Reply> {
    let Call { path, query, audience, .. } = call;
    let extra = [("node", Microversion::NODE_NAMES), ("node_uuid", Microversion::OLDEST)];
    let max_limit = world.settings.max_limit;
    let mut listing =
        Listing::new(&world.ports, (path, query, *audience), FILTERS, &extra, max_limit)?;
    query.uuid("node_uuid")?;
    let in_path = Some(call.ident).filter(|ident| !ident.is_empty());
    if let Some(ident) = in_path.or_else(|| query.text("node_uuid")).or_else(|| query.text("node"))
    {
        listing.among(&world.nodes[call.node_called(world, ident)?].ports);
    }
    Reply::ok(&listing)
}

fn find(world: &World, call: &Call) -> Refusable<Id> {
    let by = if call.version() >= Microversion::PORT_NAMES { F::Name } else { F::Uuid };
    world.ports.find_ident(call.ident, by).ok_or_else(|| Refusal::not_found("Port", call.ident))
}

pub fn show(world: &mut World, call: &Call) -> Refusable<Reply> {
    call.show(&world.ports[find(world, call)?])
}

/// A node that a body names; its absence is the body's fault.
fn named_node(world: &World, call: &Call, ident: &str) -> Refusable<Id> {
    call.node_called(world, ident).map_err(|refusal| refusal.with_status(StatusCode::BAD_REQUEST))
}

/// The node that a port belongs to, once its references are known to hold.
fn check_references(world: &World, call: &Call, record: &Record<F>) -> Refusable<Id> {
    if let Some(group) = record.text(F::PortgroupUuid) {
        return Err(Refusal::not_found("Portgroup", group).with_status(StatusCode::BAD_REQUEST));
    }
    named_node(world, call, record.text(F::NodeUuid).unwrap_or_default())
}

/// What the kinds in the table of fields cannot say.
fn check_values(record: &Record<F>) -> Refusable {
    if record.text(F::PhysicalNetwork) == Some("") {
        return Err(Refusal::invalid("physical_network cannot be empty."));
    }
    let link = &record[F::LocalLinkConnection];
    let entries = || link.as_object().into_iter().flatten();
    let has = |key| link.get(key).is_some();
    let known =
        entries().all(|(key, value)| LINK_KEYS.contains(&key.as_str()) && value.is_string());
    let peer = has("switch_id")
        || has("hostname")
        || (has("vtep-logical-switch") && has("vtep-physical-switch"));
    let complete = entries().next().is_none()
        || link["network_type"] == "unmanaged"
        || (has("port_id") && peer);
    if known && complete {
        return Ok(());
    }
    Err(Refusal::invalid(format!(
        "A managed local_link_connection needs port_id and what it leads to. Its strings are: {}.",
        listed(LINK_KEYS)
    )))
}

pub fn create(world: &mut World, call: &Call) -> Refusable<Reply> {
    let mut body = call.request.body()?.clone();
    if let Some(ident) = call.request.given("node_ident")
        && let Some(fields) = body.as_object_mut()
    {
        call.require(Microversion::PORT_NODE_IDENT, "node_ident")?;
        fields.remove("node_ident");
        let uuid = world.nodes[named_node(world, call, ident)?].record.uuid();
        fields.entry("node_uuid").or_insert(uuid.into());
    }
    let record = Record::described(&body, call.version())?;
    check_values(&record)?;
    let id = world.add_port(check_references(world, call, &record)?, record)?;
    call.created(&world.ports[id])
}

pub fn patch(world: &mut World, call: &Call) -> Refusable<Reply> {
    let id = find(world, call)?;
    let old = &world.ports[id].record;
    let new = old.patched(call.request.body()?, call.version())?;
    check_values(&new)?;
    let node_id = check_references(world, call, &new)?;
    let node = &world.nodes[node_id];
    node.check_unlocked()?;
    let state = node.state();
    let in_use = state == State::Active || !node.record[NodeField::InstanceUuid].is_null();
    let wired = !matches!(state, State::Enroll | State::InspectWait | State::Manageable);
    let frozen = [
        (F::Address, in_use),
        (F::PxeEnabled, wired),
        (F::LocalLinkConnection, wired),
        (F::PhysicalNetwork, wired),
    ];
    let refused = frozen.into_iter().find(|&(field, frozen)| frozen && old[field] != new[field]);
    if let Some((field, _)) = refused.filter(|_| !node.in_maintenance()) {
        let sentence =
            format!("A port's {field} cannot change while its node is {state} or in use.");
        return Err(Refusal::conflict(sentence));
    }
    world.update_port(id, node_id, new)?;
    call.show(&world.ports[id])
}

pub fn delete(world: &mut World, call: &Call) -> Refusable<Reply> {
    let id = find(world, call)?;
    world.nodes[world.ports[id].node].check_unlocked()?;
    world.remove_port(id);
    Ok(Reply::empty(StatusCode::NO_CONTENT))
}
