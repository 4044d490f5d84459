//! The HardwareData, which holds the result of inspection and moves with a host between clusters.

use std::sync::Arc;

use serde_json::{Value, json};

use crate::crd::{HardwareDataSpec, HardwareDetails};
use crate::host::draft::Draft;
use crate::host::objects::{self, Freshness};
use crate::host::step::{Flow, write};
use crate::object::meta;
use crate::seam::{Kind, Request};

const KIND: Kind = Kind::HARDWARE_DATA;

pub fn hardware_in(resource: &Value) -> Option<Arc<HardwareDetails>> {
    objects::section::<HardwareDataSpec>(resource, "spec").ok()?.hardware
}

/// Makes it hold this result. An outdated one is replaced, not edited.
pub fn publish(draft: &mut Draft, hardware: &HardwareDetails) -> Flow<()> {
    let finalizer = meta::finalizer_of(KIND);
    let Some(resource) = objects::resource(draft, KIND, Freshness::Live)? else {
        let resource = objects::new_held_resource(draft, KIND, json!({"hardware": hardware}));
        return write(Request::Create(KIND, resource));
    };
    let terminating = meta::is_terminating(resource);
    if !terminating
        && meta::is_owned_by(resource, &draft.seen.raw)
        && *hardware_in(resource).unwrap_or_default() == *hardware
    {
        Ok(())
    } else if meta::has_finalizer(resource, finalizer) {
        write(Request::Update(KIND, meta::without_finalizer(resource, finalizer)))
    } else if terminating {
        draft.wait_for("the old HardwareData to be deleted")
    } else {
        write(Request::Delete(KIND, draft.key(), meta::uid(resource).into()))
    }
}
