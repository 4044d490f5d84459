//! What happens when something fails: errors, back-off and retries.

use jiff::{SignedDuration, Timestamp};
use pyrite_provisioner::Call;

use crate::backoff::after;
use crate::crd::ErrorType;
use crate::host::draft::Draft;
use crate::host::incident::{BadInput, Incident, Input};
use crate::host::memory::{Hint, Memory, Scope};
use crate::host::step::{Flow, Halt};
use crate::host::transitions::Why;
use crate::object::{Event, meta};
use crate::seam::{Timer, Wake};

#[derive(Clone, Default)]
struct Retry {
    /// The stored error is waiting out its back-off. A new spec or Secret ends that early.
    is_backing_off: bool,
    generation: Option<i64>,
    /// Ironic accepted a verb since the stored error, which is therefore history.
    has_begun: bool,
    /// A person has asked for the attempt that is due.
    is_asked: bool,
}

/// A deletion goes on without a step that has failed so often.
pub const FAILURES_TO_GIVE_UP: u32 = 4;

impl Hint for Retry {
    const SCOPE: Scope = Scope::Host;
}

/// 2^count minutes, at most 512, times a factor in (0.5, 1] that differs from host to host.
fn backoff(error_count: u32, host_uid: &str) -> SignedDuration {
    let mix = |hash: u32, byte: u8| hash.wrapping_mul(31).wrapping_add(byte.into());
    let spread = i64::from(host_uid.bytes().fold(error_count, mix) % 30);
    SignedDuration::from_secs((60 - spread) << error_count.clamp(1, 9))
}

/// Works out whether the stored error still holds the host back.
pub fn review(draft: &mut Draft) {
    let generation = meta::generation(&draft.seen.raw);
    let is_due = retry_time(draft).is_none_or(|time| draft.seen.now >= time);
    let retry = draft.memory.edit::<Retry>();
    if std::mem::replace(&mut retry.generation, generation) != generation || is_due {
        retry.is_backing_off = false;
    }
    if retry.has_begun {
        draft.clear_error();
    }
}

pub fn note_accepted(memory: &mut Memory, call: &Call) {
    memory.edit::<Retry>().has_begun |= call.verb().is_some();
}

/// The status now shows whether a retry has begun.
pub fn note_stored(memory: &mut Memory) {
    memory.edit::<Retry>().has_begun = false;
}

pub fn end_backoff(draft: &mut Draft) {
    draft.memory.edit::<Retry>().is_backing_off = false;
}

/// Ends the back-off, and lets one more attempt be made whatever the limit says.
pub fn ask_for_retry(draft: &mut Draft) {
    let has_error = draft.status.error_type.is_some();
    let retry = draft.memory.edit::<Retry>();
    (retry.is_backing_off, retry.is_asked) = (false, has_error);
}

pub fn take_request_for_retry(draft: &mut Draft) -> bool {
    std::mem::take(&mut draft.memory.edit::<Retry>().is_asked)
}

pub fn is_backing_off(draft: &Draft) -> bool {
    draft.status.error_type.is_some() && draft.memory.get::<Retry>().is_backing_off
}

/// Whether an error of this kind is stored and has waited long enough.
pub fn may_retry(draft: &Draft, kind: ErrorType) -> bool {
    draft.status.error_type == Some(kind) && !draft.memory.get::<Retry>().is_backing_off
}

/// Goes on unless an error of this kind is waiting out its back-off.
pub fn hold_back(draft: &Draft, kind: ErrorType) -> Flow<()> {
    if draft.status.error_type != Some(kind) || may_retry(draft, kind) {
        return Ok(());
    }
    let timer = Timer::Backoff { failures: draft.status.error_count };
    Err(Halt::Rest(Wake::At(retry_time(draft).unwrap_or(Timestamp::MIN), timer)))
}

/// Records a failure, unless it is already recorded and waiting out its back-off.
pub fn fail<T>(draft: &mut Draft, kind: ErrorType, message: &str) -> Flow<T> {
    hold_back(draft, kind)?;
    record(draft, kind, message)
}

pub fn record<T>(draft: &mut Draft, kind: ErrorType, message: &str) -> Flow<T> {
    let event = Event::of_error(kind, &draft.redact(message));
    set(draft, kind, event);
    draft.incidents.push(Incident::Failure(kind));
    let retry = draft.memory.edit::<Retry>();
    (retry.is_backing_off, retry.is_asked) = (true, false);
    draft.memory.end_attempt();
    Err(Halt::Store)
}

/// Reports what trying again cannot mend. There is no back-off: the error is written once, and the
/// host goes on as soon as its cause has gone. False if it is stored already.
pub fn report(draft: &mut Draft, kind: ErrorType, event: Event) -> bool {
    end_backoff(draft);
    let is_new =
        draft.stored.error_type != Some(kind) || draft.stored.error_message != event.message;
    if is_new {
        set(draft, kind, event);
    } else {
        (draft.status.error_type, draft.status.error_message) = (Some(kind), event.message);
        draft.status.error_count = draft.stored.error_count;
    }
    is_new
}

/// Reports a state of affairs that only waiting or a person can end. It is no failure that could
/// count towards giving up.
pub fn block<T>(draft: &mut Draft, kind: ErrorType, event: Event, wake: Wake) -> Flow<T> {
    if report(draft, kind, event) {
        draft.status.error_count = 1;
    }
    Err(Halt::Rest(wake))
}

/// Reports input that cannot work. No watch covers a Secret that does not exist yet.
pub fn reject<T>(draft: &mut Draft, kind: ErrorType, bad: BadInput) -> Flow<T> {
    let message = draft.redact(&bad.message);
    let event = match bad.input {
        Input::Credentials => Event::warning(Event::BAD_CREDENTIALS, &message),
        _ => Event::of_error(kind, &message),
    };
    if report(draft, kind, event) {
        draft.incidents.push(Incident::BadInput(bad.input));
        if let Input::PullSecret(reason) = bad.input {
            draft.events.push(Event::warning(reason, message));
        }
    }
    Err(Halt::Rest(Wake::Soon))
}

/// The type of an error about the node itself. The CRD has none that comes closer.
pub fn registration_kind(draft: &Draft) -> ErrorType {
    if draft.is_running() { ErrorType::ProvisionedRegistration } else { ErrorType::Registration }
}

/// Lets a deletion go on without the rest of this state's work.
pub fn give_up<T>(draft: &mut Draft, why: Why, consequence: &str) -> Flow<T> {
    let state = draft.state();
    let message = format!("The deletion goes on without finishing `{state}`: {consequence}");
    draft.events.push(Event::warning(Event::CLEANUP_ABANDONED, message));
    draft.enter(why)
}

/// Goes on unless the host is deleted, and has failed too often in this state.
pub fn give_up_after_failures(draft: &mut Draft, why: Why, consequence: &str) -> Flow<()> {
    let failures = draft.status.error_count;
    if !draft.desired.is_terminating()
        || draft.status.error_type.is_none()
        || failures < FAILURES_TO_GIVE_UP
    {
        return Ok(());
    }
    give_up(draft, why, &format!("{consequence}, after {failures} failures"))
}

fn set(draft: &mut Draft, kind: ErrorType, event: Event) {
    draft.status.error_type = Some(kind);
    draft.status.error_message.clone_from(&event.message);
    draft.status.error_count = draft.status.error_count.saturating_add(1);
    draft.events.push(event);
}

/// When the stored error's back-off ends.
pub fn retry_time(draft: &Draft) -> Option<Timestamp> {
    // Otherwise another operator's clock was ahead of ours, by nobody knows how much.
    let written = draft.stored.last_updated.as_ref().filter(|it| it.0 <= draft.seen.now)?;
    Some(after(written.0, backoff(draft.stored.error_count, meta::uid(&draft.seen.raw))))
}

pub fn retry_time_after_write(draft: &Draft) -> Timestamp {
    after(draft.time().0, backoff(draft.status.error_count, meta::uid(&draft.seen.raw)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_backoff_doubles_up_to_512_minutes_less_up_to_half() {
        for (count, minutes) in [(1, 2), (2, 4), (9, 512), (u32::MAX, 512)] {
            for uid in ["a", "b", "0c5d1a2e"] {
                let seconds = backoff(count, uid).as_secs();
                assert!(minutes * 30 < seconds && seconds <= minutes * 60, "{count}: {seconds}");
            }
        }
    }
}
