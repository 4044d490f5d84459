//! Port groups.

use pyrite_api_spec::fields::{Field, NodeField, PortField, PortgroupField as F};

use super::attached::{Attached, check_not_inspecting, check_rewirable, some_words};
use super::{Call, Changed, Served, check_new_name};
use crate::refusal::{Refusable, Refusal};
use crate::resource::{Id, Listing, Patch, Record};
use crate::world::{Stored, World};

impl Attached for F {
    const NODE: Self = F::NodeUuid;
}

impl Served for F {
    const NAME: Self = F::Name;
    const FINDS_FIRST: bool = true;

    fn narrow<'a>(
        world: &'a World,
        call: &'a Call,
        listing: &mut Listing<'a, Record<F>>,
    ) -> Refusable {
        let parent = F::parent(world, call)?.map(|id| world.nodes[id].record.uuid());
        let (node, address) = (parent.or(call.args.text("node")), call.args.text("address"));
        match (node, address, some_words(call, "shard"), some_words(call, "conductor_groups")) {
            (None, None, None, None) => {}
            (Some(node), None, None, None) => {
                F::keep_of_node(world, listing, call.node_called(world, node)?);
            }
            (None, Some(address), None, None) => listing.keep_equal(F::Address, address),
            (None, None, Some(shards), None) => {
                F::keep_by_node(world, listing, NodeField::Shard, shards)
            }
            (None, None, None, Some(groups)) => {
                F::keep_by_node(world, listing, NodeField::ConductorGroup, groups);
            }
            _ => {
                return Err(Refusal::invalid(
                    "Filter by only one of node, address, shard and conductor_groups.",
                ));
            }
        }
        Ok(())
    }

    fn create(world: &mut World, _: &Call, mut group: Record<F>) -> Refusable<Id> {
        F::node(world, &group)?;
        check_new_name::<F>(&group[F::Name])?;
        if group[F::Mode] == "" {
            group.clear(F::Mode);
        }
        F::insert(world, group)
    }

    fn review(world: &World, call: &Call, id: Id, patch: &mut Patch<F>) -> Refusable {
        patch.values(F::Name).try_for_each(check_new_name::<F>)?;
        if patch.removes(F::Mode) {
            return Err(Refusal::invalid("A port group's mode cannot be removed."));
        }
        F::relink(world, call, id, patch)
    }

    fn change(world: &mut World, call: &Call, id: Id, new: Changed<F>) -> Refusable {
        let Changed { record: group, patch } = new;
        let node = F::node(world, &group)?;
        check_not_inspecting(call, &world.nodes[node])?;
        world.lock_briefly(node)?;
        if node != F::node_of(world, id)? {
            check_rewirable(&world.nodes[node], "A port group's node")?;
            check_empty(world, id)?;
            return Err(Refusal::crash("moving a port group to another node; create it anew"));
        }
        let network = group[F::PhysicalNetwork].clone();
        F::replace(world, id, group)?;
        if patch.begins_with(F::PhysicalNetwork) {
            if !patch.sets(F::PhysicalNetwork) {
                let what =
                    "removing physical_network, after doing so to the group but not its ports";
                return Err(Refusal::crash(what));
            }
            for member in members(world, id).to_vec() {
                let mut port = world.tables.ports[member].clone();
                port.set(PortField::PhysicalNetwork, network.clone());
                PortField::replace(world, member, port)?;
            }
        }
        Ok(())
    }

    fn delete(world: &mut World, id: Id) -> Refusable {
        world.lock_briefly(F::node_of(world, id)?)?;
        check_empty(world, id)?;
        F::remove(world, id);
        Ok(())
    }
}

fn members(world: &World, id: Id) -> &[Id] {
    world.tables.ports.all_with(PortField::PortgroupUuid, world.tables.portgroups[id].uuid())
}

fn check_empty(world: &World, id: Id) -> Refusable {
    let (noun, uuid) = (F::HABITS.noun, world.tables.portgroups[id].uuid());
    let refusal = || Refusal::invalid(format!("{noun} {uuid} still has ports."));
    members(world, id).is_empty().then_some(()).ok_or_else(refusal)
}
