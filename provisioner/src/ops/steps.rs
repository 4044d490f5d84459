//! Which step Ironic is at.

use pyrite_api_spec::wire::{Node, NodeStatus, Step};

use super::Activity;

pub fn running_step(status: &NodeStatus) -> Option<&Step> {
    let step = match Activity::of(status)? {
        Activity::Cleaning => &status.clean_step,
        Activity::Deployment => &status.deploy_step,
        Activity::Servicing => &status.service_step,
        _ => return None,
    };
    step.as_ref().filter(|it| !it.step.is_empty())
}

/// The running step's number, counted from 1, and how many there are.
pub fn place_of_step(node: &Node) -> Option<(usize, usize)> {
    let notes = &node.driver_internal_info;
    let (steps, index) = match Activity::of(&node.status)? {
        Activity::Cleaning => (&notes.clean_steps, notes.clean_step_index),
        Activity::Deployment => (&notes.deploy_steps, notes.deploy_step_index),
        _ => (&notes.service_steps, notes.service_step_index),
    };
    let (steps, index, running) = (steps.as_ref()?, index?, running_step(&node.status)?);
    (steps.get(index)?.step == running.step).then_some((index + 1, steps.len()))
}
