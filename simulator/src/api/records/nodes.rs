//! Nodes.

use http::StatusCode;
use pyrite_api_spec::fields::NodeField as F;
use pyrite_api_spec::routes::RESERVED_NODE_NAMES;
use pyrite_api_spec::{Microversion, ProvisionState as State};
use serde_json::{Value, json};

use super::{Call, Changed, Reply, Served, by_ident, node_patch, settle_owner};
use crate::refusal::{Refusable, Refusal};
use crate::resource::{Id, Listing, Patch, Record, is_name_at, parse_uuid, spelled};
use crate::world::{Node, Stored, World, check_sizes};

const FAULTS: [&str; 4] =
    ["power failure", "clean failure", "rescue abort failure", "service failure"];

impl Served for F {
    fn find(world: &World, call: &Call, ident: &str) -> Refusable<Id> {
        if parse_uuid(ident).is_none() {
            if call.version() < Microversion::NODE_NAMES {
                return Err(Refusal::not_found("Node", ident));
            }
            if !is_name_at(call.version(), ident) {
                return Err(Refusal::invalid(format!("Expected UUID or name for node: {ident}")));
            }
        }
        by_ident(world, call, ident, F::Name)
    }

    fn narrow<'a>(world: &'a World, call: &'a Call, listing: &mut Listing<'a, Node>) -> Refusable {
        let args = &call.args;
        let derived = |name: &&str| ["allocation_uuid", "chassis_uuid", "conductor"].contains(name);
        if let Some(name) = args.words("fields").into_iter().flatten().find(derived) {
            return Err(Refusal::crash(format_args!(
                "{name} among a list's fields; ask for detail"
            )));
        }
        if let Some(state) = args.text("provision_state").filter(|s| s.parse::<State>().is_err()) {
            return Err(Refusal::invalid(format!("There is no provision_state {state:?}.")));
        }
        if let Some(fault) = args.text("fault").filter(|fault| !FAULTS.contains(fault)) {
            return Err(Refusal::invalid(format!("There is no fault {fault:?}.")));
        }
        if let Some(chassis) = call.below("chassis").or(args.text("chassis_uuid")) {
            let malformed = || Refusal::invalid(format!("Expected UUID for a chassis: {chassis}"));
            parse_uuid(chassis).ok_or_else(malformed)?;
            world.tables.chassis.get(chassis)?;
            listing.keep_equal(F::ChassisUuid, chassis);
        }
        listing.keep_as_asked(&[
            F::ConductorGroup,
            F::Driver,
            F::Fault,
            F::InstanceName,
            F::InstanceUuid,
            F::Lessee,
            F::Maintenance,
            F::Owner,
            F::ProvisionState,
            F::ResourceClass,
            F::Retired,
        ]);
        if let Some(host) = args.text("conductor").filter(|host| !host.is_empty()) {
            listing.keep_equal(F::Conductor, host);
        }
        listing.keep_described(F::Description);
        for (name, field) in [("associated", F::InstanceUuid), ("sharded", F::Shard)] {
            if let Some(set) = args.flag(name) {
                listing.keep(move |node| node[field].is_null() != set);
            }
        }
        if let Some(shards) = args.words("shard") {
            listing.keep(move |node| node.text(F::Shard).is_some_and(|own| shards.contains(&own)));
        }
        if let Some(project) = args.text("project") {
            listing.keep(move |node| node[F::Owner] == project || node[F::Lessee] == project);
        }
        if args.flag("include_children") != Some(true) {
            listing.keep_equal(F::ParentNode, args.text("parent_node"));
        }
        let kept = ["associated", "maintenance", "retired"].into_iter();
        let kept = kept.filter(|name| args.flag(name) == Some(true));
        listing.next.params.splice(2..2, kept.map(|name| (name, spelled(true))));
        listing.next.path.take_if(|_| args.text("instance_uuid").is_some());
        Ok(())
    }

    fn create(world: &mut World, call: &Call, mut record: Record<F>) -> Refusable<Id> {
        if !record[F::Name].is_null() {
            check_name(call, &record[F::Name])?;
        }
        if call.request.body()?.get("properties").is_some_and(Value::is_null) {
            return Err(Refusal::crash("null properties; leave them out"));
        }
        settle_owner(world, &mut record, F::Owner)?;
        if record[F::ResourceClass] == "" {
            record.clear(F::ResourceClass);
        }
        if record.text(F::ParentNode).is_some_and(|parent| !parent.is_empty()) {
            let parent = linked_node(world, call, &record, &record[F::ParentNode])?;
            record.set(F::ParentNode, world.nodes[parent].record.uuid());
        }
        check_values(world, &record)?;
        let enrolled = call.version() >= Microversion::ENROLL_STATE;
        let state = if enrolled { State::Enroll } else { State::Available };
        record.set(F::ProvisionState, <&str>::from(state));
        F::insert(world, record)
    }

    fn review(world: &World, call: &Call, id: Id, patch: &mut Patch<F>) -> Refusable {
        node_patch::review(world, call, id, patch)
    }

    fn change(world: &mut World, call: &Call, id: Id, new: Changed<F>) -> Refusable {
        node_patch::change(world, call, id, new.record)
    }

    /// Ironic answers with the node as it was while still locked.
    fn after_patch(record: &mut Record<F>) {
        record.set(F::Reservation, record[F::Conductor].clone());
    }

    fn delete(world: &mut World, id: Id) -> Refusable {
        use State::*;
        world.require_conductor(&world.nodes[id].record, StatusCode::BAD_REQUEST)?;
        world.lock_briefly(id)?;
        let node = &world.nodes[id];
        let (uuid, state) = (node.uuid, node.state());
        if !node.in_maintenance() {
            node.check_no_instance()?;
        }
        if node.record.flag(F::Protected) {
            return Err(Refusal::new(StatusCode::FORBIDDEN, format!("Node {uuid} is protected.")));
        }
        if !node.in_maintenance() && !matches!(state, Enroll | Manageable | Available | AdoptFailed)
        {
            let sentence =
                format!("Can not delete node {uuid} in state {state} without maintenance.");
            return Err(Refusal::conflict(sentence));
        }
        F::remove(world, id);
        Ok(())
    }
}

pub(super) fn check_name(call: &Call, name: &Value) -> Refusable {
    let legal = |name: &&str| {
        is_name_at(call.version(), name)
            && parse_uuid(name).is_none()
            && !RESERVED_NODE_NAMES.contains(name)
    };
    let illegal = || Refusal::invalid(format!("A node cannot have the invalid name {name}."));
    name.as_str().filter(legal).map(drop).ok_or_else(illegal)
}

/// A node that a body names, which must have the same owner as `from`.
pub(super) fn linked_node(
    world: &World,
    call: &Call,
    from: &Record<F>,
    ident: &Value,
) -> Refusable<Id> {
    let found = ident.as_str().and_then(|ident| call.node_called(world, ident).ok());
    found.filter(|&id| world.nodes[id].record[F::Owner] == from[F::Owner]).ok_or_else(|| {
        Refusal::invalid(format!("Node {ident} could not be found, or has another owner."))
    })
}

/// What the table of fields cannot say, for new and patched nodes alike.
pub(super) fn check_values(world: &World, record: &Record<F>) -> Refusable {
    if let Some(chassis) = record.text(F::ChassisUuid) {
        world.tables.chassis.get(chassis).map_err(Refusal::in_body)?;
    }
    if record[F::ConductorGroup].is_null() {
        return Err(Refusal::invalid("conductor_group may be empty, but not null."));
    }
    world.require_conductor(record, StatusCode::BAD_REQUEST)?;
    check_sizes(record)
}

pub fn children(world: &mut World, call: &Call) -> Refusable<Reply> {
    let uuid = world.nodes[call.node(world)?].record.uuid();
    let children = world.nodes.all_with(F::ParentNode, uuid).iter();
    let children: Vec<_> = children.map(|&id| world.nodes[id].record.uuid()).collect();
    let link =
        json!({"href": call.url(format_args!("nodes?parent_node={uuid}")), "rel": "children"});
    Reply::ok(&json!({"children": children, "links": link}))
}
