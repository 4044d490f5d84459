//! Which patches a node's state allows, and what else they change.

use pyrite_api_spec::Microversion;
use pyrite_api_spec::ProvisionState::*;
use pyrite_api_spec::fields::{AllocationField, NodeField as F};

use super::Call;
use super::attached::check_not_inspecting;
use super::nodes::{check_name, check_values, linked_node};
use crate::refusal::{Refusable, Refusal};
use crate::resource::{Id, Patch, Record, is_given};
use crate::world::{Node, Stored, World, drivers};

pub fn review(world: &World, call: &Call, id: Id, patch: &mut Patch<F>) -> Refusable {
    let node = &world.nodes[id];
    if call.args.flag("reset_interfaces") == Some(true) && !patch.sets(F::Driver) {
        return Err(Refusal::invalid("reset_interfaces goes only with a change of driver."));
    }
    for field in [F::Description, F::NetworkData] {
        let emptied =
            |value: &serde_json::Value| value.is_null() || value.is_object() && !is_given(value);
        if patch.values(field).any(emptied) {
            return Err(Refusal::invalid(format!("To unset {field}, remove it.")));
        }
    }
    if patch.removes(F::AutomatedClean) {
        return Err(Refusal::crash("removing automated_clean; set it to null"));
    }
    let parent = patch.values(F::ParentNode).next();
    if let Some(ident) = parent {
        let parent = linked_node(world, call, &node.record, ident)?;
        if parent != id {
            patch.correct(F::ParentNode, world.nodes[parent].record.uuid());
        }
    }
    if !(node.in_maintenance() && patch.only_removes(F::InstanceUuid)) {
        if node.is_in_transition() {
            let sentence =
                format!("Node {} is busy: a state transition is in progress.", node.uuid);
            return Err(Refusal::conflict(sentence));
        }
        check_not_inspecting(call, node)?;
    }
    let allocation = world.allocation_of(id).map(|id| &world.tables.allocations[id]);
    if patch.sets(F::Owner) && allocation.is_some_and(|own| !own[AllocationField::Owner].is_null())
    {
        let sentence = format!("Node {} keeps its owner while its allocation has one.", node.uuid);
        return Err(Refusal::conflict(sentence));
    }
    patch.values(F::Name).try_for_each(|name| check_name(call, name))
}

pub fn change(world: &mut World, call: &Call, id: Id, mut new: Record<F>) -> Refusable {
    let node = &world.nodes[id];
    let old = node.record.clone();
    let changed = |new: &Record<F>, field| old[field] != new[field];
    if changed(&new, F::ChassisUuid) && new[F::ChassisUuid].is_null() {
        call.require(Microversion::LEAVING_CHASSIS, "taking a node out of its chassis")?;
    }
    check_values(world, &new)?;
    if changed(&new, F::InstanceInfo) && new[F::InstanceName].is_null() {
        let shown = new.entry(F::InstanceInfo, "display_name").map(str::to_owned);
        new.set(F::InstanceName, shown);
    }
    if changed(&new, F::Driver) && new.flag(F::ConsoleEnabled) {
        let sentence = format!("Node {} keeps its driver while its console is open.", node.uuid);
        return Err(Refusal::conflict(sentence));
    }
    settle_flags(node, &mut new)?;
    settle_interfaces(world, call, node, &mut new)?;

    // It goes to a conductor of the patched group, which is how a stranded node is rescued.
    world.lock_on_any_conductor(id)?;
    let node = &world.nodes[id];
    if changed(&new, F::InstanceUuid) && !new[F::InstanceUuid].is_null() {
        node.check_no_instance()?;
    }
    if changed(&new, F::ResourceClass) && is_given(&old[F::ResourceClass]) && !is_unused(node) {
        return Err(frozen(node, F::ResourceClass));
    }
    let freed = world.allocation_of(id).filter(|_| changed(&new, F::InstanceUuid));
    if freed.is_some() {
        if !is_unused(node) && !node.in_maintenance() {
            return Err(frozen(node, F::InstanceUuid));
        }
        new.clear(F::AllocationUuid);
    }
    new.touch(world.now());
    F::replace(world, id, new)?;
    freed.into_iter().for_each(|allocation| AllocationField::remove(world, allocation));
    Ok(())
}

fn is_unused(node: &Node) -> bool {
    matches!(node.state(), Enroll | Inspecting | InspectWait | Manageable | Available)
}

fn frozen(node: &Node, field: F) -> Refusal {
    let (uuid, state) = (node.uuid, node.state());
    Refusal::conflict(format!("The {field} of node {uuid} cannot be set in state {state}."))
}

/// Keeps each flag and its reason together.
fn settle_flags(node: &Node, new: &mut Record<F>) -> Refusable {
    let (old, state) = (&node.record, node.state());
    for (flag, reason, allowed) in [
        (F::Maintenance, F::MaintenanceReason, true),
        (F::Protected, F::ProtectedReason, matches!(state, Active | Rescue)),
        (F::Retired, F::RetiredReason, state != Available),
    ] {
        match (old[flag] != new[flag], new.flag(flag)) {
            (true, true) if !allowed => return Err(frozen(node, flag)),
            (true, false) => new.clear(reason),
            (false, false) if old[reason] != new[reason] && is_given(&new[reason]) => {
                return Err(Refusal::invalid(format!("{reason} goes only with {flag}.")));
            }
            _ => {}
        }
    }
    if node.in_maintenance() && !new.flag(F::Maintenance) {
        new.clear(F::Fault);
    }
    Ok(())
}

fn settle_interfaces(world: &World, call: &Call, node: &Node, new: &mut Record<F>) -> Refusable {
    let new_driver = node.record[F::Driver] != new[F::Driver];
    let reset = new_driver && call.args.flag("reset_interfaces") == Some(true);
    let (changed, kept): (Vec<F>, Vec<F>) =
        drivers::interface_fields().partition(|&field| node.record[field] != new[field]);
    if let Some(&field) = changed.first().filter(|_| !is_unused(node) && !new.flag(F::Maintenance))
    {
        return Err(frozen(node, field));
    }
    if reset {
        kept.into_iter().for_each(|field| new.clear(field));
    }
    if reset || changed.contains(&F::DeployInterface) {
        new.remove_entry(F::DriverInternalInfo, "original_deploy_interface");
    }
    if new_driver || !changed.is_empty() {
        drivers::settle_interfaces(world.profile, &world.settings, new)?;
    }
    Ok(())
}
