//! Replacing a node that may still get a stale request, which will then be answered 404.
//!
//! This only deletes it. Registration makes the new one, as it does after a lost database.

use pyrite_api_spec::wire::Node;
use pyrite_provisioner::ops::{self, Contents, Interrupt};
use pyrite_provisioner::{Next, Waiting};

use crate::host::draft::Draft;
use crate::host::progress::{Fenced, Replacement};
use crate::host::step::{Flow, Halt};
use crate::host::{errors, fence, operation};
use crate::object::Event;

/// Goes on if no stale request `spoils` what comes next. The node must be at rest.
pub fn require_trusted(
    draft: &mut Draft,
    node: &Node,
    replacement: Replacement,
    spoils: impl Fn(Fenced) -> bool,
) -> Flow<()> {
    let Some(request) = fence::stale(draft).into_iter().find(|request| spoils(*request)) else {
        return Ok(());
    };
    let kind = errors::registration_kind(draft);
    if ops::is_held_by_another(node) {
        return operation::follow(draft, Next::Wait(Waiting::Maintenance), kind);
    }
    draft.note("Replacing the node, which may still get a request that was never answered.");
    draft.progress.replacing = Some(replacement);
    if draft.recorded.replacing != Some(replacement) {
        let request: &str = request.into();
        let message = format!("The request `{request}` may yet land, so the node is made anew");
        draft.events.push(Event::new("NodeReplaced", message));
        return Err(Halt::Store);
    }
    operation::follow(draft, ops::remove(node, Interrupt::Never), kind)
}

/// A late request can put an image on the server before its node is gone.
pub fn review(draft: &mut Draft, node: &Node) {
    if Contents::of(node).is_deployed() {
        draft.progress.replacing.take_if(|it| *it == Replacement::AfterErasing);
    }
}

/// A server that is to be left alone must not meet a request that was sent earlier.
/// The doubt is stored first, and outlasts the node.
pub fn drop_if_exposed(draft: &mut Draft, node: &Node) -> Flow<()> {
    match ops::remove(node, Interrupt::Never) {
        Next::Call(call) if fence::is_exposed(draft, node) && draft.refusal(&call).is_none() => {
            Err(Halt::Call(call))
        }
        _ => Ok(()),
    }
}
