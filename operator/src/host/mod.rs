//! The next step for a host, as a pure function of what was observed.
//!
//! A decision runs through the lifecycle from the top each time, editing a draft of the status,
//! until it reaches something to read, write or wait for. `?` carries that out as a [`Halt`].
//! There is at most one write in a decision, so every crash falls between two decisions.

mod conditions;
mod draft;
mod errors;
mod events;
mod firmware;
mod inputs;
mod late_verbs;
mod lifecycle;
mod observed;
mod resources;

use jiff::SignedDuration;
use pyrite_provisioner::Call;
use serde_json::Value;

use self::draft::{Draft, Flow};
pub use self::lifecycle::register::{host_of_node, node_name};
pub use self::observed::{Fact, Facts, GRACE, Lookup, Memory, Observed, Slot};
pub use self::resources::AGENT_IMAGE_WAIT;
use crate::crd::HostState;
use crate::object::{Event, meta};
use crate::seam::{Request, Wake};
use crate::shard::{self, Ownership};

pub struct Decision {
    pub step: Step,
    /// What to remember, and what to report, once the step has succeeded.
    pub memory: Memory,
    pub events: Vec<Event>,
}

pub enum Step {
    /// Learn this, then decide again.
    Read(Fact),
    /// Write the host's status.
    Store(Value),
    /// Write the rest of the host.
    Edit(Value),
    /// Write another object on the host's behalf.
    Write(Request),
    /// Publish an event that must not be lost, because no status says the same.
    Report(Event),
    Ironic(Call),
    Rest(Wake),
}

pub fn decide(seen: &Observed) -> Decision {
    let only = |step, memory| Decision { step, memory, events: Vec::new() };
    let mut memory = seen.memory.clone();
    if meta::annotation(&seen.raw, meta::PAUSED).is_some() {
        return only(Step::Rest(Wake::OnChange), memory);
    }
    match Ownership::of(&seen.raw, &seen.settings) {
        Ownership::Foreign => return only(Step::Rest(Wake::OnChange), memory),
        Ownership::Claimable => {
            let claimed = shard::with_owner(&seen.raw, seen.settings.shard.as_ref());
            return only(Step::Edit(claimed), Memory::default());
        }
        Ownership::Ours | Ownership::Leaving => {}
    }
    match &seen.host {
        Ok(host) => {
            let mut draft = Draft::new(seen, host);
            let Err(halt) = draft.lifecycle();
            draft.conclude(halt)
        }
        Err(why) => {
            let event = Event::warning("InvalidHost", format!("The host is left alone: {why}"));
            only(memory.report_once(event).unwrap_or(Step::Rest(Wake::OnChange)), memory)
        }
    }
}

/// Says what the host waits for, once Ironic has been out of reach for longer than a restart takes.
/// That is no error of the host's, so the rest of its status stays.
pub fn tell_of_outage(seen: &Observed) -> Option<Decision> {
    const PATIENCE: SignedDuration = SignedDuration::from_mins(1);
    let since = seen.memory.outage?;
    let mut draft = Draft::new(seen, seen.host.as_ref().ok()?);
    draft.status = draft.stored.clone().into_owned();
    let note = conditions::note_mut(&mut draft.status)?;
    "Waiting for Ironic, which does not answer; see the operator's log.".clone_into(note);
    let is_due = since.duration_until(seen.now) >= PATIENCE && draft.status != *draft.stored;
    let step = Step::Store(draft.host_with_status());
    is_due.then(|| Decision { step, memory: seen.memory.clone(), events: Vec::new() })
}

impl Draft<'_> {
    fn lifecycle(&mut self) -> Flow {
        self.take_in()?;
        self.begin_deletion()?;
        self.detach_if_asked()?;
        match self.state() {
            HostState::None | HostState::Unmanaged => self.discover(),
            HostState::Registering => self.finish_registration(),
            HostState::Inspecting => self.inspect(),
            HostState::MatchProfile => self.enter(HostState::Preparing),
            HostState::Preparing => self.prepare(),
            HostState::Available | HostState::Ready => self.stand_by(),
            HostState::Provisioning => self.provision(),
            HostState::Provisioned => self.keep_provisioned(),
            HostState::ExternallyProvisioned => self.keep_external(),
            HostState::Deprovisioning => self.deprovision(),
            HostState::PoweringOffBeforeDelete => self.power_off_before_delete(),
            HostState::Deleting => self.delete(),
        }
    }
}

/// Whether a host in this state may have work started on it, or under way.
pub fn is_working_state(state: HostState) -> bool {
    use HostState::{Deprovisioning, Inspecting, Preparing, Provisioning};
    matches!(state, Inspecting | Preparing | Provisioning | Deprovisioning)
}
