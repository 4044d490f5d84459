//! From the way in which a decision ended to the one step that the runtime takes.

use pyrite_provisioner::ops::Activity;

use crate::crd::{BareMetalHostStatus, HostState, OperationalStatus};
use crate::host::draft::Draft;
use crate::host::firmware::service;
use crate::host::gate::{self, Cleared};
use crate::host::incident::Incident;
use crate::host::memory::Memory;
use crate::host::observed::Fact;
use crate::host::step::Halt;
use crate::host::{conditions, errors, faults, outlook, progress, resources};
use crate::object::{Event, meta};
use crate::seam::{Request, Wake};

pub struct Decision {
    pub step: Step,
    /// What to remember, to publish and to count once the step has succeeded.
    pub memory: Memory,
    pub events: Vec<Event>,
    pub incidents: Vec<Incident>,
}

pub enum Step {
    /// Learn this, then decide again.
    Read(Fact),
    Write(Box<Request>),
    /// Publish an event that must not be lost, because no status says the same.
    Report(Event),
    Ironic(Cleared),
    Rest(Wake),
}

impl Decision {
    pub fn only(step: Step, memory: Memory) -> Self {
        Self { step, memory, events: Vec::new(), incidents: Vec::new() }
    }
}

pub fn conclude(mut draft: Draft, halt: Halt) -> Decision {
    let is_waiting = matches!(halt, Halt::Rest(_));
    let halt = match complete(&mut draft, halt) {
        // The host's own life comes first, and never waits for a BMC's failing extras.
        Halt::Rest(wake) => resources::sync(&mut draft).err().unwrap_or(Halt::Rest(wake)),
        halt => halt,
    };
    let needs_live_node = draft.rests_on_cached_node
        && match &halt {
            Halt::Rest(_) | Halt::Ignore | Halt::Read(Fact::Object(..)) => false,
            Halt::Store => !(is_waiting && only_reports_work(&draft)),
            _ => true,
        };
    let (step, events) = match halt {
        _ if needs_live_node => (Step::Read(Fact::Node), Vec::new()),
        Halt::Call(call) => {
            let events = Vec::from_iter(Event::of_call(&call));
            match gate::clear(&mut draft, call) {
                Ok(cleared) if !draft.rests_on_cached_node => (Step::Ironic(cleared), events),
                Ok(_) => (Step::Read(Fact::Node), Vec::new()),
                Err(halt) => match complete(&mut draft, halt) {
                    Halt::Rest(wake) => (Step::Rest(wake), Vec::new()),
                    halt => return conclude(draft, halt),
                },
            }
        }
        Halt::Store => {
            let step = Step::Write(draft.status_write().into());
            let Draft { memory, events, incidents, .. } = draft;
            return Decision { step, memory, events, incidents };
        }
        Halt::Read(fact) => (Step::Read(fact), Vec::new()),
        Halt::Write(request, event) => (Step::Write(request), Vec::from_iter(event)),
        Halt::Report(event) => (Step::Report(event), Vec::new()),
        Halt::Rest(wake) => (Step::Rest(wake.or_sooner(draft.wake)), Vec::new()),
        Halt::Ignore | Halt::Detach => (Step::Rest(Wake::OnChange), Vec::new()),
    };
    Decision { events, ..Decision::only(step, draft.memory) }
}

/// Fills in the parts of the status that follow from the rest, if it may be stored.
fn complete(draft: &mut Draft, halt: Halt) -> Halt {
    if !matches!(halt, Halt::Store | Halt::Rest(_)) {
        return halt;
    }
    draft
        .standing
        .take_if(|it| *it == OperationalStatus::Delayed && draft.status.error_type.is_some());
    draft.status.operational_status = draft.standing.unwrap_or(match draft.state() {
        _ if draft.status.error_type.is_some() => OperationalStatus::Error,
        _ if draft.progress.servicing => OperationalStatus::Servicing,
        HostState::None => OperationalStatus::None,
        HostState::Unmanaged => OperationalStatus::Discovered,
        _ => OperationalStatus::Ok,
    });
    faults::note(draft);
    draft.progress.interrupted.take_if(|_| draft.desired.detach().is_none());
    draft.progress.servicing_owed = service::is_owed(draft);

    let (now, generation) = (draft.time(), meta::generation(&draft.seen.raw));
    let (node, note) = (draft.node_as_seen(), outlook::tell(draft, errors::retry_time(draft)));
    conditions::update(&mut draft.status, node, note, generation, &now);
    draft.progress.write(&mut draft.status, generation, &now);
    let is_changed = draft.status != *draft.stored;
    // A back-off runs from the last write of the status, which is about to be this one.
    if is_changed && errors::is_backing_off(draft) {
        let note = outlook::tell(draft, Some(errors::retry_time_after_write(draft)));
        conditions::note_mut(&mut draft.status).into_iter().for_each(|it| it.clone_from(&note));
    }
    for warning in conditions::warnings(draft.stored, &draft.status) {
        if !draft.events.contains(&warning) {
            draft.events.push(warning);
        }
    }

    errors::note_stored(&mut draft.memory);
    draft.memory.forget_report();
    draft.memory.outage = None;
    if is_changed { Halt::Store } else { halt }
}

/// For Ironic's work in progress, the watcher's view of the node is good enough to report.
fn only_reports_work(draft: &Draft) -> bool {
    let is_busy = draft.node_as_seen().is_some_and(|it| Activity::of(&it.status).is_some());
    let rest_of = |status: &BareMetalHostStatus| {
        let mut rest = status.clone();
        rest.conditions.retain(|condition| condition.type_ != progress::UNANSWERED);
        conditions::note_mut(&mut rest).map(std::mem::take);
        rest
    };
    is_busy && draft.events.is_empty() && rest_of(&draft.status) == rest_of(draft.stored)
}
