//! Allocations.

use pyrite_api_spec::ProvisionState;
use pyrite_api_spec::fields::{AllocationField as F, NodeField};

use super::{Call, Reply, Served, check_new_name, selected};
use crate::refusal::{Refusable, Refusal};
use crate::resource::{Id, Listing, Patch, Record, is_given};
use crate::world::{Stored, World};

impl Served for F {
    const NAME: Self = F::Name;
    const FINDS_FIRST: bool = true;

    fn narrow<'a>(
        world: &'a World,
        call: &'a Call,
        listing: &mut Listing<'a, Record<F>>,
    ) -> Refusable {
        if let Some(ident) = call.args.text("node") {
            let node = call.node_called(world, ident).map_err(Refusal::in_body)?;
            listing.keep_equal(F::NodeUuid, world.nodes[node].record.uuid());
        }
        listing.keep_as_asked(&[F::Owner, F::ResourceClass, F::State]);
        Ok(())
    }

    fn create(world: &mut World, call: &Call, mut record: Record<F>) -> Refusable<Id> {
        check_new_name::<F>(&record[F::Name])?;
        let node_called = |ident| {
            let id = call.node_called(world, ident).map_err(Refusal::in_body)?;
            Ok(&world.nodes[id].record)
        };
        let deployed = record.text(F::Node).filter(|ident| !ident.is_empty()).map(node_called);
        let candidates =
            record.words(F::CandidateNodes).map(|ident| Ok(node_called(ident)?.uuid()));
        let candidates = candidates.collect::<Refusable<Vec<_>>>()?;
        let deployed = deployed.transpose()?;
        if !is_given(&record[F::Owner]) {
            record.clear(F::Owner);
        }
        record.set(F::CandidateNodes, candidates);
        record.set(F::Node, deployed.map(Record::uuid));
        for (own, inherited) in
            [(F::ResourceClass, NodeField::ResourceClass), (F::Uuid, NodeField::InstanceUuid)]
        {
            if let Some(node) = deployed.filter(|_| !is_given(&record[own])) {
                record.set(own, node[inherited].clone());
            }
        }
        if deployed.is_none() && !is_given(&record[F::ResourceClass]) {
            return Err(Refusal::invalid("An allocation needs a resource_class or a node."));
        }
        F::insert(world, record)
    }

    fn review(_: &World, _: &Call, _: Id, patch: &mut Patch<F>) -> Refusable {
        patch.values(F::Name).try_for_each(check_new_name::<F>)
    }

    fn delete(world: &mut World, id: Id) -> Refusable {
        let node = world.tables.allocations[id].text(F::NodeUuid);
        if let Some(node) = node.and_then(|uuid| world.find_node(uuid)) {
            world.lock_briefly(node)?;
            let node = &world.nodes[node];
            let (uuid, state) = (node.uuid, node.state());
            if !node.in_maintenance()
                && (node.is_in_transition() || state == ProvisionState::Active)
            {
                let sentence = format!("Node {uuid} is {state}, so its allocation stays.");
                return Err(Refusal::conflict(sentence));
            }
        }
        F::remove(world, id);
        Ok(())
    }
}

fn held(world: &World, call: &Call, node: Id) -> Refusable<Id> {
    let missing = || Refusal::not_found("The allocation of node", call.ident());
    world.allocation_of(node).ok_or_else(missing)
}

pub fn of_node(world: &mut World, call: &Call) -> Refusable<Reply> {
    let node = call.node(world).map_err(Refusal::in_body)?;
    selected(call, &world.tables.allocations[held(world, call, node)?])
}

pub fn release_node(world: &mut World, call: &Call) -> Refusable<Reply> {
    F::delete(world, held(world, call, call.node(world)?)?)?;
    call.done()
}
