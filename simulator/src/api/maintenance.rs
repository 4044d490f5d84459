//! A node's maintenance.

use pyrite_api_spec::fields::NodeField as F;

use super::{Call, Reply};
use crate::refusal::Refusable;
use crate::world::{Node, World};

const LONGEST_REASON: usize = 4096;

pub fn begin(world: &mut World, call: &Call) -> Refusable<Reply> {
    let reason = call.args.text("reason").map(|reason| format!("{reason:.LONGEST_REASON$}"));
    change(world, call, |node| {
        node.record.set(F::Maintenance, true);
        node.record.set(F::MaintenanceReason, reason);
    })
}

pub fn end(world: &mut World, call: &Call) -> Refusable<Reply> {
    change(world, call, Node::end_maintenance)
}

fn change(world: &mut World, call: &Call, change: impl FnOnce(&mut Node)) -> Refusable<Reply> {
    let id = call.node(world)?;
    world.require_conductor(&world.nodes[id].record, http::StatusCode::BAD_REQUEST)?;
    world.lock_briefly(id)?;
    change(&mut world.nodes[id]);
    world.reconsider(id);
    call.done()
}
