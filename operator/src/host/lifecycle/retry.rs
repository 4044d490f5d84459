//! Trying again now, because a person says so.

use crate::host::draft::Draft;
use crate::host::step::{Flow, Halt, edit_and_tell};
use crate::host::{errors, objects};
use crate::object::annotations::RETRY;
use crate::object::{Event, meta};

/// The annotation goes last, so a crash in between only leads here again.
pub fn if_asked(draft: &mut Draft) -> Flow<()> {
    if draft.desired.annotation(RETRY).is_none() {
        return Ok(());
    }
    if is_at_limit(draft) {
        draft.progress.failures = 0;
        draft.keeps_note = true;
        // The status of a detached host must not change with this.
        draft.standing = draft.was_detached().then_some(draft.stored.operational_status);
        return Err(Halt::Store);
    }
    errors::ask_for_retry(draft);
    objects::end_backoffs(draft);
    let event = Event::new("RetryRequested", format!("{RETRY} has ended any back-off"));
    edit_and_tell(meta::without_annotation(&draft.seen.raw, RETRY), event)
}

pub fn is_at_limit(draft: &Draft) -> bool {
    (1..=draft.progress.failures).contains(&draft.seen.settings.max_provisioning_retries)
}

/// A failed deployment is about to be undone.
pub fn count_failure(draft: &mut Draft) {
    draft.progress.failures = draft.progress.failures.saturating_add(1);
    if errors::take_request_for_retry(draft) && is_at_limit(draft) {
        draft.progress.failures = 0;
    }
}
