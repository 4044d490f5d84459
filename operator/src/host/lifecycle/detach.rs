//! Detaching: removing a host's node while its server stays as it is.

use jiff::SignedDuration;
use pyrite_api_spec::Verb;
use pyrite_provisioner::Next;
use pyrite_provisioner::ops::{self, Activity, Contents, Interrupt};

use crate::backoff::after;
use crate::crd::{HostState, OperationalStatus};
use crate::host::draft::Draft;
use crate::host::firmware::service;
use crate::host::lifecycle::{interruption, provision};
use crate::host::progress::Fenced;
use crate::host::step::{Flow, Halt, edit_and_tell};
use crate::host::{errors, evidence, gate};
use crate::object::Event;
use crate::seam::{Timer, Wake};
use crate::shard;

const FALLBACK: &str = "Ironic before API 1.110 cannot abort a deployment, so the forced detach \
    undeploys the node and aborts the cleaning that follows. The disk may be erased.";
const AFTER_REFUSAL: SignedDuration = SignedDuration::from_mins(1);

/// Goes on only if the host is not detached, or must finish an operation first.
pub fn if_asked(draft: &mut Draft) -> Flow<()> {
    match draft.desired.detach() {
        _ if draft.state() == HostState::Deleting => Ok(()),
        None if draft.was_detached() => Err(Halt::Store),
        None => Ok(()),
        Some(detach)
            if detach.force || draft.was_detached() || !has_operation_to_finish(draft)? =>
        {
            now(draft)
        }
        Some(_) => {
            draft.note("The host will detach when this operation has ended.");
            Ok(())
        }
    }
}

pub fn now<T>(draft: &mut Draft) -> Flow<T> {
    let was_detached = draft.was_detached();
    draft.standing = was_detached.then_some(OperationalStatus::Detached);
    let node = draft.node()?;
    if let Some(node) = node.filter(|_| !was_detached) {
        // Otherwise the image would be deployed again when the host is attached.
        provision::detect_end(draft, node)?;
    }
    if !was_detached && node.is_none_or(|node| Activity::of(&node.status).is_none()) {
        service::conclude(draft, node)?;
    }
    // Once the host is detached, another operator may make a node of that name.
    if !was_detached || node.is_some_and(|node| evidence::is_ours(draft, node)) {
        remove_node(draft)?;
    }
    draft.standing = Some(OperationalStatus::Detached);
    // All this was about the node, and nobody knows what becomes of the server now.
    let progress = &mut draft.progress;
    (progress.out, progress.replacing, progress.running, progress.ran_on) = Default::default();
    if draft.status.error_type == Some(errors::registration_kind(draft))
        && draft.progress.doubt.is_none()
    {
        draft.forget_errors();
    }
    if !was_detached {
        draft.events.push(Event::new("Detached", "Ironic no longer manages the server"));
    }
    if was_detached && draft.desired.is_leaving() {
        let why = "The host no longer matches this shard's selector, and is free for another";
        return edit_and_tell(
            shard::with_owner(&draft.seen.raw, None),
            Event::new("ShardReleased", why),
        );
    }
    if draft.desired.is_terminating() {
        draft.note("The deletion is held by deleteAction: delay.");
    }
    Err(Halt::Rest(Wake::OnChange))
}

/// Goes on only once a look-up by ID and by name finds no node, or one that must be left to another.
pub fn remove_node(draft: &mut Draft) -> Flow<()> {
    let node = draft.node()?;
    let Some(node) =
        node.filter(|it| evidence::is_ours(draft, it) || !Contents::of(it).is_deployed())
    else {
        return Ok(());
    };
    // The doubt must outlast the node that gave cause for it.
    let doubt = evidence::find(draft, Some(node))?;
    if let Some(doubt) = doubt.as_ref().filter(|_| draft.recorded.doubt.is_none()) {
        return evidence::raise(draft, doubt);
    }
    let detach = draft.desired.detach();
    // While the host is in doubt, a node that merely has its name may be another's.
    if detach.is_some() && doubt.is_some() && !gate::may_lose_record(draft, Some(node)) {
        return Ok(());
    }
    let purpose = if detach.is_some() { "detach" } else { "delete" };
    // An abort can switch the server off, which a host in a stable state is promised it won't.
    let interrupt = match detach.is_some_and(|it| it.force) && !draft.is_stable() && doubt.is_none()
    {
        true => Interrupt::Force(draft.seen.ironic_version),
        false if draft.desired.is_abandoned() => Interrupt::Abandon,
        false => Interrupt::Never,
    };
    let call = match ops::remove(node, interrupt) {
        Next::Call(call) => call,
        Next::Wait(waiting) => return draft.wait_for(format!("{waiting}, to {purpose} the host")),
        Next::Done | Next::Failed { .. } => return draft.wait_for("the node to go"),
    };
    if let Some(why) = draft.refusal(&call) {
        let message =
            draft.redact(&format!("The node cannot be removed: Ironic refused to {call}: {why}"));
        errors::report(
            draft,
            errors::registration_kind(draft),
            Event::warning(Event::DETACH_ERROR, message),
        );
        let retry = after(draft.seen.now, AFTER_REFUSAL);
        return Err(Halt::Rest(Wake::At(retry, Timer::Backoff { failures: u32::MAX })));
    }
    interruption::record(draft, node, &call)?;
    let warning = Event::warning("DetachFallback", FALLBACK);
    let is_recorded = draft.recorded.out.contains(&Fenced::Undeploy);
    if call.verb() == Some(Verb::Deleted) && is_recorded && draft.memory.is_news(&warning) {
        return Err(Halt::Report(warning));
    }
    Err(Halt::Call(call))
}

/// Once this is false it stays false while the node is removed, so the two never alternate.
fn has_operation_to_finish(draft: &mut Draft) -> Flow<bool> {
    let is_over = draft.is_stable()
        || draft.desired.is_terminating()
        || draft.stored.error_type.is_some()
        || (draft.state() == HostState::Provisioning && provision::is_cancelled(draft));
    if is_over || matches!(draft.state(), HostState::None | HostState::Unmanaged) {
        return Ok(!is_over);
    }
    Ok(match draft.node()? {
        Some(node) => !node.status.maintenance,
        None => draft.state() == HostState::Registering && draft.status.provisioning.id.is_empty(),
    })
}
