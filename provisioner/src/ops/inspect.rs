//! Hardware inspection.

use pyrite_api_spec::wire::Node;
use pyrite_api_spec::{ProvisionState as State, Verb};

use super::{Next, failed, resting, start, stranded};

/// Whether the result of an earlier inspection will do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inventory {
    Any,
    New,
}

/// Done once the node has an inventory to read.
pub fn inspect(node: &Node, inventory: Inventory) -> Next {
    match resting(node) {
        Err(waiting) => Next::Wait(waiting),
        Ok(State::Manageable | State::Available)
            if inventory == Inventory::Any && node.inspection_finished_at.is_some() =>
        {
            Next::Done
        }
        Ok(State::InspectFailed) if inventory == Inventory::Any => {
            failed(node, "Inspection", start_inspection(node))
        }
        Ok(_) => start_inspection(node),
    }
}

/// Starts an inspection, whatever earlier ones found.
pub fn start_inspection(node: &Node) -> Next {
    match resting(node) {
        Err(waiting) => Next::Wait(waiting),
        Ok(State::Manageable | State::InspectFailed) => start(node, Verb::Inspect),
        Ok(State::Available | State::CleanFailed | State::AdoptFailed) => start(node, Verb::Manage),
        Ok(state) => stranded(state, "Inspection"),
    }
}
