//! The per-host resources and the subscriptions. They are written in the host's own reconcile, so
//! a pause or a detach stops them too.

pub mod data_image;
pub mod hardware_data;
pub mod subscriptions;

use pyrite_provisioner::{Call, Reply};

use crate::crd::HostState;
use crate::host::draft::Draft;
use crate::host::firmware::mirror;
use crate::host::memory::Memory;
use crate::host::objects::{self, Freshness};
use crate::host::step::Flow;

/// Runs while the host itself has nothing to do.
pub fn sync(draft: &mut Draft) -> Flow<()> {
    if draft.state() == HostState::Deleting {
        return Ok(());
    }
    data_image::sync(draft)?;
    if let Some(node) = objects::usable_node(draft)?.filter(|_| !draft.desired.is_terminating()) {
        mirror::sync(draft, node, Freshness::Cached)?;
    }
    subscriptions::sync(draft)
}

pub fn note_accepted(memory: &mut Memory, call: &Call, reply: &Reply) {
    data_image::note_accepted(memory, call);
    subscriptions::note_accepted(memory, reply);
}
