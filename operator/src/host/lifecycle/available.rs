//! `available`: waiting for something to be asked of a free server.

use crate::crd::ErrorType;
use crate::host::draft::Draft;
use crate::host::firmware::raid;
use crate::host::inputs::deployment;
use crate::host::lifecycle::{online, prepare, provision, reboot, register, retry};
use crate::host::objects::Freshness;
use crate::host::progress::Fenced;
use crate::host::step::Flow;
use crate::host::transitions::Why;
use crate::host::{errors, fence, operation};
use crate::object::Event;
use crate::object::annotations::RETRY;
use crate::seam::Wake;

const ERROR: ErrorType = ErrorType::Provisioning;

pub fn run(draft: &mut Draft) -> Flow {
    let (node, desired) = (register::node(draft)?, draft.desired);
    if desired.is_external() {
        raid::distrust_software(draft);
        return draft.enter(Why::FlagSet);
    }
    if desired.inspection_is_requested() {
        operation::take_slot(draft, node)?;
        fence::expect(draft, Fenced::Inspect);
        return draft.enter(Why::InspectionRequested);
    }
    if !desired.wants_deployment() || desired.attempt() != draft.progress.attempt.as_ref() {
        (draft.progress.failures, draft.progress.attempt) = (0, None);
        draft.status.last_attempted_image = None;
    }
    if prepare::is_needed(draft, node, Freshness::Cached)? {
        return draft.enter(Why::ChangesWanted);
    }
    if !desired.wants_deployment() || !draft.wants_power() {
        if desired.wants_deployment() && !desired.spec.online {
            draft.note("Provisioning waits for spec.online to be true.");
        }
        reboot::finish(draft, node)?;
        return online::keep(draft, node);
    }

    if retry::is_at_limit(draft) {
        let failures = draft.progress.failures;
        let advice = format!("change spec.image or annotate the host with {RETRY} to try again");
        let message =
            format!("Provisioning has failed {failures} times, which is the limit; {advice}");
        online::serve(draft, node)?;
        return errors::block(draft, ERROR, Event::of_error(ERROR, &message), Wake::OnChange);
    }
    // Bad input is found here, before anything has been erased for its sake.
    if let Err(bad) = deployment::check(draft)? {
        online::serve(draft, node)?;
        return errors::reject(draft, ERROR, bad);
    }
    draft.clear_error();
    operation::take_slot(draft, node)?;
    // The watch of a resource may lag behind that of the host, and this is the last chance.
    if prepare::is_needed(draft, node, Freshness::Live)? {
        return draft.enter(Why::ChangesWanted);
    }
    provision::begin(draft, node)
}
