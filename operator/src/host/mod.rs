//! The next step for a host, as a pure function of what was observed.
//!
//! A decision runs through the lifecycle from the top each time, editing a draft of the status,
//! until it reaches something to read, write or wait for. There is at most one write in a decision,
//! so every crash falls between two decisions.

mod conclusion;
mod conditions;
mod desired;
mod draft;
mod errors;
mod events;
mod evidence;
mod faults;
mod fence;
mod firmware;
mod gate;
mod incident;
mod inputs;
mod lifecycle;
mod memory;
mod objects;
mod observed;
mod operation;
mod progress;
mod resources;
mod step;
mod transitions;

use jiff::{SignedDuration, Timestamp};
use pyrite_provisioner::{Call, Reply};

pub use self::conclusion::{Decision, Step};
use self::draft::Draft;
pub use self::gate::Cleared;
pub use self::incident::{Incident, Input};
pub use self::inputs::enrollment::{host_of_node, node_name};
pub use self::memory::Memory;
pub use self::observed::{Fact, Facts, Lookup, Observed, Slot};
pub use self::transitions::{host_transitions, is_working};
use crate::object::{Event, meta};
use crate::seam::{Kind, Request, Wake};
use crate::shard::{self, Ownership};

pub fn decide(seen: &Observed) -> Decision {
    let rest = || Decision::only(Step::Rest(Wake::OnChange), seen.memory.clone());
    if meta::annotation(&seen.raw, meta::PAUSED).is_some() {
        return rest();
    }
    let shard = seen.settings.shard.as_ref();
    match Ownership::of(&seen.raw, shard) {
        Ownership::Foreign => return rest(),
        Ownership::Claimable => {
            let claim = Request::Update(Kind::HOST, shard::with_owner(&seen.raw, shard));
            return Decision::only(Step::Write(claim.into()), Memory::default());
        }
        Ownership::Ours | Ownership::Leaving => {}
    }
    match &seen.host {
        Ok(host) => {
            let mut draft = Draft::new(seen, host);
            errors::review(&mut draft);
            fence::review(&mut draft);
            let Err(halt) = lifecycle::run(&mut draft);
            conclusion::conclude(draft, halt)
        }
        Err(why) => {
            let event = Event::warning("InvalidHost", format!("The host is left alone: {why}"));
            let mut memory = seen.memory.clone();
            if memory.is_news(&event) {
                Decision::only(Step::Report(event), memory)
            } else {
                rest()
            }
        }
    }
}

/// Tells each feature that Ironic has accepted a call.
pub fn note_accepted(memory: &mut Memory, call: &Call, reply: &Reply) {
    errors::note_accepted(memory, call);
    firmware::changes::note_accepted(memory, call);
    firmware::mirror::note_sent(memory, call);
    lifecycle::note_accepted(memory, call, reply);
    resources::note_accepted(memory, call, reply);
}

/// Ironic has been seen to answer 409 to a request that took effect.
pub fn note_busy(memory: &mut Memory, call: &Call) {
    firmware::mirror::note_sent(memory, call);
}

/// Tells them that a call may have landed, or may yet.
pub fn note_unanswered(memory: &mut Memory, call: &Call, grace_ends: Timestamp) {
    fence::note_unanswered(memory, call, grace_ends);
    firmware::mirror::note_sent(memory, call);
}

/// Says what the host waits for, once Ironic has been out of reach for longer than a restart takes.
/// That is no error of the host's, so the rest of its status stays.
pub fn tell_of_outage(seen: &Observed) -> Option<Decision> {
    const PATIENCE: SignedDuration = SignedDuration::from_mins(1);
    let since = seen.memory.outage?;
    let mut draft = Draft::new(seen, seen.host.as_ref().ok()?);
    // What an earlier format kept in the message must be on the record before that is replaced.
    let (now, generation) = (draft.time(), meta::generation(&seen.raw));
    draft.recorded.write(&mut draft.status, generation, &now);
    let note = conditions::note_mut(&mut draft.status)?;
    "Waiting for Ironic, which does not answer; see the operator's log.".clone_into(note);
    let is_due = since.duration_until(seen.now) >= PATIENCE && draft.status != *draft.stored;
    is_due.then(|| Decision::only(Step::Write(draft.status_write().into()), seen.memory.clone()))
}
