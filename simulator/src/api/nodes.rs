//! Nodes: listing, creating, patching and deleting them, and their maintenance.

use http::StatusCode;
use pyrite_api_spec::admin::NodeEvent;
use pyrite_api_spec::fields::NodeField as F;
use pyrite_api_spec::{Microversion, ProvisionState as State};
use serde_json::{Value, json};
use uuid::Uuid;

use super::{Call, Reply};
use crate::refusal::{Refusable, Refusal};
use crate::resource::{Filter, Listing, Record, Test, is_logical_name};
use crate::world::{Node, World, drivers};

const fn filter(param: &'static str, since: u16, field: F, test: Test) -> Filter<F> {
    Filter { param, since, field, test }
}

const FILTERS: &[Filter<F>] = &[
    filter("associated", 1, F::InstanceUuid, Test::IsSet),
    filter("conductor", 49, F::Conductor, Test::Equals),
    filter("conductor_group", 46, F::ConductorGroup, Test::Equals),
    filter("description_contains", 51, F::Description, Test::Contains),
    filter("driver", 16, F::Driver, Test::Equals),
    filter("fault", 42, F::Fault, Test::Equals),
    filter("instance_name", 104, F::InstanceName, Test::Equals),
    filter("instance_uuid", 1, F::InstanceUuid, Test::Equals),
    filter("lessee", 65, F::Lessee, Test::Equals),
    filter("maintenance", 1, F::Maintenance, Test::Equals),
    filter("owner", 50, F::Owner, Test::Equals),
    filter("parent_node", 83, F::ParentNode, Test::Equals),
    filter("provision_state", 9, F::ProvisionState, Test::Equals),
    filter("resource_class", 21, F::ResourceClass, Test::Equals),
    filter("retired", 61, F::Retired, Test::Equals),
    filter("shard", 82, F::Shard, Test::AnyOf),
    filter("sharded", 82, F::Shard, Test::IsSet),
];

const FAULTS: [&str; 4] =
    ["power failure", "clean failure", "rescue abort failure", "service failure"];

/// Names that would be taken for a route.
const RESERVED_NAMES: &[&str] =
    &["detail", "maintenance", "management", "states", "validate", "vendor_passthru"];

pub fn list(world: &mut World, call: &Call) -> Refusable<Reply> {
    let Call { path, query, audience, .. } = call;
    let extra =
        [("chassis_uuid", Microversion::OLDEST), ("include_children", Microversion::new(83))];
    let max_limit = world.settings.max_limit;
    let mut listing =
        Listing::new(&world.nodes, (path, query, *audience), FILTERS, &extra, max_limit)?;
    query.parsed("provision_state", "a provision state", |text| text.parse::<State>().ok())?;
    query.parsed("fault", "a kind of fault", |text| FAULTS.contains(&text).then_some(()))?;
    if let Some(chassis) = query.uuid("chassis_uuid")? {
        return Err(Refusal::not_found("Chassis", chassis));
    }
    if query.flag("include_children")? != Some(true) && query.text("parent_node").is_none() {
        listing.keep(F::ParentNode, Test::IsSet, false.into());
    }
    Reply::ok(&listing)
}

pub fn show(world: &mut World, call: &Call) -> Refusable<Reply> {
    call.show(&world.nodes[call.node(world)?])
}

pub fn create(world: &mut World, call: &Call) -> Refusable<Reply> {
    let mut record = Record::described(call.request.body()?, call.version())?;
    check_values(world, call, &Record::blank(), &mut record)?;
    let enrolled = call.version() >= Microversion::ENROLL_STATE;
    let id = world.add_node(record, if enrolled { State::Enroll } else { State::Available })?;
    call.created(&world.nodes[id])
}

/// What the kinds in the table of fields cannot say about the values that have changed.
fn check_values(world: &World, call: &Call, old: &Record<F>, new: &mut Record<F>) -> Refusable {
    if let Some(name) = new.text(F::Name).filter(|_| old[F::Name] != new[F::Name]) {
        let free = call.version() >= Microversion::FREE_NODE_NAMES;
        let legal = is_logical_name(name) && (free || !name.contains(['_', '~']));
        if !legal || Uuid::try_parse(name).is_ok() || RESERVED_NAMES.contains(&name) {
            return Err(Refusal::invalid(format!("A node cannot have the invalid name {name:?}.")));
        }
    }
    if let Some(chassis) = new.text(F::ChassisUuid) {
        return Err(Refusal::not_found("Chassis", chassis).with_status(StatusCode::BAD_REQUEST));
    }
    if let Some(parent) =
        new.text(F::ParentNode).filter(|_| old[F::ParentNode] != new[F::ParentNode])
    {
        let parent = call.node_called(world, parent);
        let parent = parent.map_err(|refusal| refusal.with_status(StatusCode::BAD_REQUEST))?;
        new.set(F::ParentNode, world.nodes[parent].record.uuid());
    }
    let network = &new[F::NetworkData];
    let complete = ["links", "networks", "services"].iter().all(|&key| network[key].is_array());
    if !complete && *network != json!({}) {
        return Err(Refusal::invalid("network_data needs the lists links, networks and services."));
    }
    Ok(())
}

pub fn patch(world: &mut World, call: &Call) -> Refusable<Reply> {
    let (id, patch) = (call.node(world)?, call.request.body()?);
    let node = &world.nodes[id];
    let mut record = node.record.patched(patch, call.version())?;
    check_patchable(node, patch, call.version())?;
    check_values(world, call, &node.record, &mut record)?;
    if call.query.flag("reset_interfaces")? == Some(true) {
        if record[F::Driver] == node.record[F::Driver] {
            return Err(Refusal::invalid("reset_interfaces goes only with a change of driver."));
        }
        for field in drivers::interface_fields() {
            if record[field] == node.record[field] {
                record.clear(field);
            }
        }
    }
    check_changes(node, &mut record)?;
    drivers::settle_interfaces(world.profile, &mut record)?;
    node.check_unlocked()?;
    world.update_node(id, record)?;
    call.show(&world.nodes[id])
}

fn check_patchable(node: &Node, patch: &Value, version: Microversion) -> Refusable {
    use State::*;
    let allowed = match node.state() {
        Inspecting => version < Microversion::INSPECT_WAIT_STATE,
        Verifying | InspectWait | InspectFailed | CleanFailed | DeployFailed | AdoptFailed
        | RescueFailed | UnrescueFailed | ServiceHold | ServiceFailed => true,
        other => other.goal().is_none(),
    };
    let frees_instance = || *patch == json!([{"op": "remove", "path": "/instance_uuid"}]);
    if allowed || (node.in_maintenance() && frees_instance()) {
        return Ok(());
    }
    let uuid = node.uuid;
    Err(Refusal::conflict(format!("Node {uuid} is busy: a state transition is in progress.")))
}

/// Refuses the changes that the node's state rules out, and completes the others.
fn check_changes(node: &Node, new: &mut Record<F>) -> Refusable {
    use State::*;
    let (old, state) = (&node.record, node.state());
    let changed = |new: &Record<F>, field| old[field] != new[field];
    let refuse = |field| {
        let sentence = format!("The {field} of node {} cannot be set in state {state}.", node.uuid);
        Err(Refusal::conflict(sentence))
    };
    let unused = matches!(state, Enroll | Inspecting | InspectWait | Manageable | Available);
    if let Some(field) = drivers::interface_fields().find(|&field| changed(new, field))
        && !(unused || new.flag(F::Maintenance))
    {
        return refuse(field);
    }
    if changed(new, F::ResourceClass) && !old[F::ResourceClass].is_null() && !unused {
        return refuse(F::ResourceClass);
    }
    if changed(new, F::InstanceUuid) && !new[F::InstanceUuid].is_null() {
        check_no_instance(node)?;
    }
    for (flag, reason, allowed) in [
        (F::Protected, F::ProtectedReason, matches!(state, Active | Rescue)),
        (F::Retired, F::RetiredReason, state != Available),
        (F::Maintenance, F::MaintenanceReason, true),
    ] {
        match (changed(new, flag), new.flag(flag)) {
            (true, true) if !allowed => return refuse(flag),
            (true, false) => new.clear(reason),
            (false, false) if changed(new, reason) && !new[reason].is_null() => {
                return Err(Refusal::invalid(format!("{reason} goes only with {flag}.")));
            }
            _ => {}
        }
    }
    if !new.flag(F::Maintenance) {
        new.clear(F::Fault);
    }
    if changed(new, F::DeployInterface) {
        new.remove_entry(F::DriverInternalInfo, "original_deploy_interface");
    }
    Ok(())
}

fn check_no_instance(node: &Node) -> Refusable {
    let Some(instance) = node.record.text(F::InstanceUuid) else { return Ok(()) };
    Err(Refusal::conflict(format!("Node {} is associated with instance {instance}.", node.uuid)))
}

pub fn delete(world: &mut World, call: &Call) -> Refusable<Reply> {
    use State::*;
    let id = call.node(world)?;
    let node = &world.nodes[id];
    let (uuid, state) = (node.uuid, node.state());
    node.check_unlocked()?;
    if !node.in_maintenance() {
        check_no_instance(node)?;
    }
    if node.record.flag(F::Protected) {
        return Err(Refusal::new(StatusCode::FORBIDDEN, format!("Node {uuid} is protected.")));
    }
    if !node.in_maintenance() && !matches!(state, Enroll | Manageable | Available | AdoptFailed) {
        let sentence = format!("Can not delete node {uuid} in state {state} without maintenance.");
        return Err(Refusal::conflict(sentence));
    }
    world.remove_node(id, NodeEvent::Deleted);
    Ok(Reply::empty(StatusCode::NO_CONTENT))
}

pub fn begin_maintenance(world: &mut World, call: &Call) -> Refusable<Reply> {
    let reason = &call.arguments(&["reason"])?["reason"];
    if !reason.is_null() && !reason.is_string() {
        return Err(Refusal::invalid("Expected a string for reason."));
    }
    change_maintenance(world, call, |node| {
        node.record.set(F::Maintenance, true);
        node.record.set(F::MaintenanceReason, reason.clone());
    })
}

pub fn end_maintenance(world: &mut World, call: &Call) -> Refusable<Reply> {
    change_maintenance(world, call, Node::end_maintenance)
}

fn change_maintenance(
    world: &mut World,
    call: &Call,
    change: impl FnOnce(&mut Node),
) -> Refusable<Reply> {
    let (id, now) = (call.node(world)?, world.now());
    let node = &mut world.nodes[id];
    node.check_unlocked()?;
    change(node);
    node.record.touch(now);
    world.reconsider(id);
    Ok(Reply::empty(StatusCode::ACCEPTED))
}
