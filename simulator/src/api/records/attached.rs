//! What the resources that belong to a node have in common.

use pyrite_api_spec::fields::NodeField;
use pyrite_api_spec::{Microversion, ProvisionState as State};

use super::Call;
use super::nodes::linked_node;
use crate::refusal::{Refusable, Refusal};
use crate::resource::{Id, Listing, Patch, Record, Resource, Shown};
use crate::world::{Node, Stored, World};

pub trait Attached: Stored + Shown {
    /// The field with the node's UUID.
    const NODE: Self;

    /// The node that a record names. Its absence is the fault of the body that named it.
    fn node(world: &World, record: &Record<Self>) -> Refusable<Id> {
        world.nodes.get(record.text(Self::NODE).unwrap_or_default()).map_err(Refusal::in_body)
    }

    fn node_of(world: &World, id: Id) -> Refusable<Id> {
        Self::node(world, Self::table(world)[id].record())
    }

    /// Lets a patch move the record to another node of the same owner, but never leave it without.
    fn relink(world: &World, call: &Call, id: Id, patch: &mut Patch<Self>) -> Refusable {
        let mut node = Self::node_of(world, id)?;
        if let Some(ident) = patch.values(Self::NODE).next() {
            node = linked_node(world, call, &world.nodes[node].record, ident)?;
        }
        patch.correct(Self::NODE, world.nodes[node].record.uuid());
        Ok(())
    }

    /// The node that a list is below. Ironic 39 finds that one only by its UUID.
    fn parent(world: &World, call: &Call) -> Refusable<Option<Id>> {
        call.below("nodes").map(|ident| world.nodes.get(ident)).transpose()
    }

    fn keep_of_node(world: &World, listing: &mut Listing<Self::Row>, node: Id) {
        listing.keep_equal(Self::NODE, world.nodes[node].record.uuid());
    }

    /// Lists only the records whose node has one of these values in a field.
    fn keep_by_node<'a>(
        world: &'a World,
        listing: &mut Listing<'a, Self::Row>,
        field: NodeField,
        values: Vec<&'a str>,
    ) {
        listing.keep(move |record| {
            let value =
                Self::node(world, record).ok().and_then(|id| world.nodes[id].record.text(field));
            value.is_some_and(|value| values.contains(&value))
        });
    }
}

/// The list under `name`, unless it is empty.
pub fn some_words<'a>(call: &'a Call, name: &str) -> Option<Vec<&'a str>> {
    call.args.words(name).filter(|words| !words.is_empty())
}

/// Inspection may be changing the same things. Old clients cannot tell when it only waits.
pub fn check_not_inspecting(call: &Call, node: &Node) -> Refusable {
    if node.state() == State::Inspecting && call.version() >= Microversion::INSPECT_WAIT_STATE {
        return Err(Refusal::conflict(format!("Node {} is being inspected.", node.uuid)));
    }
    Ok(())
}

pub fn check_rewirable(node: &Node, what: impl std::fmt::Display) -> Refusable {
    use State::*;
    let state = node.state();
    if node.in_maintenance() || matches!(state, Enroll | Inspecting | InspectWait | Manageable) {
        return Ok(());
    }
    let uuid = node.uuid;
    Err(Refusal::conflict(format!("{what} cannot change while node {uuid} is {state}.")))
}
