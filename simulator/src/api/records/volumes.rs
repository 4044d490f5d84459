//! Volume connectors and targets, which differ only in their fields.

use pyrite_api_spec::ProvisionState::{AdoptFailed, Enroll, Manageable};
use pyrite_api_spec::admin::Power;
use pyrite_api_spec::fields::{ConnectorField, TargetField};

use super::attached::Attached;
use super::{Call, Changed, Served};
use crate::refusal::{Refusable, Refusal};
use crate::resource::{Id, Listing, Patch, Record, parse_uuid, spelled};
use crate::world::{Node, World};

pub trait Volume: Attached {
    /// No two records agree in both.
    const DISTINCT: [Self; 2];
}

impl Attached for ConnectorField {
    const NODE: Self = Self::NodeUuid;
}

impl Volume for ConnectorField {
    const DISTINCT: [Self; 2] = [Self::ConnectorId, Self::Type];
}

impl Attached for TargetField {
    const NODE: Self = Self::NodeUuid;
}

impl Volume for TargetField {
    const DISTINCT: [Self; 2] = [Self::NodeUuid, Self::BootIndex];
}

impl<F: Volume> Served for F {
    const FINDS_FIRST: bool = true;

    fn narrow<'a>(
        world: &'a World,
        call: &'a Call,
        listing: &mut Listing<'a, F::Row>,
    ) -> Refusable {
        let asked = || call.args.text("node").map(|ident| call.node_called(world, ident));
        if let Some(node) = F::parent(world, call)?.map(Ok).or_else(asked) {
            F::keep_of_node(world, listing, node?);
        }
        listing.next.params.retain(|(name, value)| *name != "detail" || *value == spelled(true));
        Ok(())
    }

    fn create(world: &mut World, _: &Call, record: Record<F>) -> Refusable<Id> {
        F::node(world, &record)?;
        F::table(world).check_distinct(&record, None, &F::DISTINCT)?;
        F::insert(world, record)
    }

    fn review(world: &World, call: &Call, id: Id, patch: &mut Patch<F>) -> Refusable {
        if patch.values(F::NODE).any(|node| node.as_str().and_then(parse_uuid).is_none()) {
            return Err(Refusal::invalid("Expected a UUID for node_uuid."));
        }
        F::relink(world, call, id, patch)
    }

    fn change(world: &mut World, _: &Call, id: Id, new: Changed<F>) -> Refusable {
        let node = F::node(world, &new.record)?;
        world.lock_briefly(node)?;
        check_off::<F>(&world.nodes[node], "update")?;
        F::table(world).check_distinct(&new.record, Some(id), &F::DISTINCT)?;
        F::replace(world, id, new.record)
    }

    fn delete(world: &mut World, id: Id) -> Refusable {
        let node = F::node_of(world, id)?;
        world.lock_briefly(node)?;
        if !matches!(world.nodes[node].state(), Enroll | Manageable | AdoptFailed) {
            check_off::<F>(&world.nodes[node], "deletion")?;
        }
        F::remove(world, id);
        Ok(())
    }
}

fn check_off<F: Volume>(node: &Node, change: &str) -> Refusable {
    let (noun, uuid) = (F::HABITS.noun.to_lowercase(), node.uuid);
    let matched = "can not be performed on node";
    let sentence =
        || format!("The requested action \"{noun} {change}\" {matched} {uuid} unless it is off.");
    (node.power() == Some(Power::Off)).then_some(()).ok_or_else(|| Refusal::invalid(sentence()))
}
