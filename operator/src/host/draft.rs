//! A decision in the making: the status as it should become, and the ways to end.

use std::borrow::Cow;
use std::convert::Infallible;

use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use pyrite_api_spec::PowerState;
use pyrite_api_spec::wire::Node;
use pyrite_provisioner::ops::Activity;
use pyrite_provisioner::{Bmc, Call};
use serde_json::{Value, json};

use crate::crd::{
    BareMetalHost, BareMetalHostSpec, BareMetalHostStatus, BootMode, HostState, OperationHistory,
    OperationTimes, OperationalStatus,
};
use crate::host::firmware::changes::Sent;
use crate::host::{Decision, Fact, Memory, Observed, Slot, Step, conditions};
use crate::object::{Event, meta};
use crate::seam::{Key, Kind, Request, Timer, Wake};

/// How a decision ends.
pub enum Halt {
    Step(Step),
    /// Store the draft before anything else happens.
    Store,
    /// Store the draft if it has changed; there is nothing else to do for now.
    Rest(Wake),
}

/// `Flow<T>` yields a `T` or ends the decision. Plain `Flow` always ends it.
pub type Flow<T = Infallible> = Result<T, Halt>;

pub struct Draft<'a> {
    pub seen: &'a Observed,
    pub host: &'a BareMetalHost,
    pub spec: &'a BareMetalHostSpec,
    pub stored: Cow<'a, BareMetalHostStatus>,
    pub status: BareMetalHostStatus,
    pub memory: Memory,
    /// Published if the draft is stored.
    pub events: Vec<Event>,
    /// Sentences for the `Progressing` condition.
    pub notes: Vec<String>,
    /// Set for a host that is delayed or detached. Otherwise the status follows from the rest.
    pub standing: Option<OperationalStatus>,
    /// A detach is waiting, so work may go on but nothing may be interrupted or torn down.
    pub detach_pending: bool,
    /// Kept out of every message.
    pub password: Option<String>,
    /// The host is being serviced, or has failed to be.
    pub servicing: bool,
    /// The agent's image is not ready, so no work that boots it may start.
    pub lacks_agent: bool,
    /// Ironic does not show the BIOS settings or the firmware just now.
    pub lacks_firmware: bool,
    /// Remembered if the decision ends in the verb that carries it.
    pub sending: Option<Sent>,
    /// Published if the decision ends in a write of another object.
    pub side_event: Option<Event>,
    /// When another object needs the next look.
    pub side_wake: Wake,
    rests_on_cached_node: bool,
}

pub fn read<T>(fact: Fact) -> Flow<T> {
    Err(Halt::Step(Step::Read(fact)))
}

/// The fact, if it has been read already.
pub fn known<T>(value: Option<T>, fact: impl FnOnce() -> Fact) -> Flow<T> {
    value.map_or_else(|| read(fact()), Ok)
}

pub fn write<T>(request: Request) -> Flow<T> {
    Err(Halt::Step(Step::Write(request)))
}

pub fn edit<T>(host: Value) -> Flow<T> {
    Err(Halt::Step(Step::Edit(host)))
}

impl<'a> Draft<'a> {
    pub fn new(seen: &'a Observed, host: &'a BareMetalHost) -> Self {
        let stored = host.status.as_ref().map_or_else(Cow::default, Cow::Borrowed);
        let mut draft = Self {
            seen,
            host,
            spec: &host.spec,
            status: stored.clone().into_owned(),
            stored,
            memory: seen.memory.clone(),
            events: Vec::new(),
            notes: Vec::new(),
            standing: None,
            detach_pending: false,
            password: None,
            servicing: false,
            lacks_agent: false,
            lacks_firmware: false,
            sending: None,
            side_event: None,
            side_wake: Wake::OnChange,
            rests_on_cached_node: false,
        };
        draft.servicing = draft.was_servicing();
        draft.memory.stalled = false;
        draft.review_error();
        draft.reckon_with_late_undeploy();
        draft
    }

    pub fn key(&self) -> Key {
        Key::of(&self.seen.raw)
    }

    pub fn state(&self) -> HostState {
        self.status.provisioning.state
    }

    pub fn is_terminating(&self) -> bool {
        self.host.metadata.deletion_timestamp.is_some()
    }

    pub fn annotation(&self, name: &str) -> Option<&'a str> {
        meta::annotation(&self.seen.raw, name)
    }

    /// The time as Kubernetes stores it, in whole seconds.
    pub fn time(&self) -> Time {
        Time(Timestamp::from_second(self.seen.now.as_second()).unwrap_or(self.seen.now))
    }

    /// The host's node. One from the watcher will do to decide on waiting, but not on a write.
    pub fn node(&mut self) -> Flow<Option<&'a Node>> {
        let lookup = known(self.seen.facts.node.as_ref(), || Fact::Node)?;
        self.rests_on_cached_node = !lookup.live;
        let node = lookup.found.as_deref();
        if let Some(power @ (PowerState::On | PowerState::Off)) =
            node.and_then(|it| it.status.power_state)
        {
            self.status.powered_on = power == PowerState::On;
            self.memory.seen_on |= self.status.powered_on;
        }
        Ok(node)
    }

    /// The node, if it is known without asking.
    pub fn node_as_seen(&self) -> Option<&'a Node> {
        self.seen.facts.node.as_ref()?.found.as_deref()
    }

    /// Says once that an annotation has no effect. The condition remembers that it was said.
    pub fn note_bad_annotation(&mut self, sentence: String) {
        if !conditions::note(&self.stored).contains(&sentence) {
            self.events.push(Event::warning("InvalidAnnotationValue", &sentence));
        }
        self.note(sentence);
    }

    pub fn note(&mut self, sentence: String) {
        if !self.notes.iter().any(|note| note.contains(&sentence)) {
            self.notes.push(sentence);
        }
    }

    /// An object in the host's namespace, from the cache if it is there.
    pub fn object(&self, kind: Kind, name: &str) -> Flow<Option<&'a Value>> {
        let lookup = self.seen.facts.objects.get(&(kind, name.to_owned()));
        Ok(known(lookup, || Fact::Object(kind, name.into()))?.found.as_deref())
    }

    pub fn live_object(&self, kind: Kind, name: &str) -> Flow<Option<&'a Value>> {
        let lookup = self.seen.facts.objects.get(&(kind, name.to_owned())).filter(|it| it.live);
        Ok(known(lookup, || Fact::Object(kind, name.into()))?.found.as_deref())
    }

    /// Goes on only if the host may be busy, and is no longer stored as delayed.
    pub fn take_slot(&mut self, node: &Node) -> Flow<()> {
        let limited = node.status.boot_interface.as_deref().is_none_or(Bmc::is_network_boot);
        let slot =
            if limited { known(self.seen.facts.slot, || Fact::Slot)? } else { Slot::Granted };
        if slot == Slot::Granted {
            return Ok(());
        }
        let delayed = slot == Slot::Denied && self.status.error_type.is_none();
        self.standing = delayed.then_some(OperationalStatus::Delayed);
        let limit = self.seen.settings.provisioning_limit;
        self.wait_for(format!("one of the {limit} provisioning slots"))
    }

    /// Stores a new state, which begins with no error.
    pub fn enter<T>(&mut self, state: HostState) -> Flow<T> {
        self.forget_errors();
        self.enter_keeping_error(state)
    }

    pub fn enter_keeping_error<T>(&mut self, state: HostState) -> Flow<T> {
        let (now, left) = (self.time(), self.state());
        let history = &mut self.status.operation_history;
        if let Some(times) = times_of(history, left).filter(|times| times.start.is_some()) {
            times.end.get_or_insert(now.clone());
        }
        if let Some(times) = times_of(history, state) {
            *times = OperationTimes { start: Some(now), end: None };
        }
        if matches!(state, HostState::Registering | HostState::Inspecting | HostState::Provisioning)
        {
            self.status.provisioning.boot_mode =
                Some(self.spec.boot_mode.unwrap_or(BootMode::Uefi));
        }
        self.status.provisioning.state = state;
        self.memory.inspection_started = false;
        self.memory.power_requested = None;
        (self.memory.sent, self.servicing) = (None, false);
        Err(Halt::Store)
    }

    pub fn wait_for<T>(&mut self, what: impl std::fmt::Display) -> Flow<T> {
        self.notes.push(format!("Waiting for {what}."));
        Err(Halt::Rest(Wake::OnChange))
    }

    /// Like [`Self::wait_for`], for something that Ironic has no part in.
    pub fn stall_for<T>(&mut self, what: impl std::fmt::Display) -> Flow<T> {
        self.memory.stalled = true;
        self.wait_for(what)
    }

    /// Goes on once `until` has come.
    pub fn await_last_operator(&mut self, until: Timestamp) -> Flow<()> {
        if self.seen.now >= until {
            return Ok(());
        }
        self.note("Waiting for a request of the last operator, which may be on its way.".into());
        Err(Halt::Rest(Wake::At(until, Timer::Work)))
    }

    /// Why Ironic refused this very call a moment ago, if it did.
    pub fn refusal(&self, call: &Call) -> Option<&'a str> {
        let refusals = self.seen.facts.refusals.iter();
        refusals.filter(|(refused, _)| refused == call).map(|(_, why)| why.as_str()).next()
    }

    pub fn conclude(mut self, mut halt: Halt) -> Decision {
        let is_waiting = matches!(halt, Halt::Rest(_));
        if !matches!(halt, Halt::Step(_)) {
            self.complete_status();
            self.memory.retried = false;
            self.memory.reported = None;
            self.memory.outage = None;
            halt = match halt {
                // The host's own life comes first, and never waits for a BMC's failing extras.
                Halt::Rest(wake) if self.status == *self.stored => match self.sync_resources() {
                    Ok(()) => Halt::Rest(wake.or_sooner(self.side_wake)),
                    Err(halt) => halt,
                },
                _ => Halt::Store,
            };
        }
        let is_harmless = || match halt {
            Halt::Rest(_) | Halt::Step(Step::Read(Fact::Object(..)) | Step::Rest(_)) => true,
            Halt::Store => is_waiting && self.only_rewords_the_note(),
            Halt::Step(_) => false,
        };
        let needs_live_node = self.rests_on_cached_node && !is_harmless();
        let step = match halt {
            _ if needs_live_node => Step::Read(Fact::Node),
            Halt::Step(step) => step,
            Halt::Store => Step::Store(self.host_with_status()),
            Halt::Rest(wake) => Step::Rest(wake),
        };
        let events = match &step {
            Step::Ironic(call) => Vec::from_iter(Event::of_call(call)),
            Step::Store(_) => self.events,
            Step::Write(_) | Step::Edit(_) => Vec::from_iter(self.side_event),
            _ => Vec::new(),
        };
        Decision { step, memory: self.memory, events }
    }

    /// For Ironic's work in progress, the watcher's view of the node is good enough to report.
    fn only_rewords_the_note(&self) -> bool {
        let is_busy = self.node_as_seen().is_some_and(|it| Activity::of(&it.status).is_some());
        is_busy && self.events.is_empty() && {
            let mut before = self.status.clone();
            if let Some(note) = conditions::note_mut(&mut before) {
                conditions::note(&self.stored).clone_into(note);
            }
            before == *self.stored
        }
    }

    fn complete_status(&mut self) {
        self.status.operational_status = self.standing.unwrap_or(match self.state() {
            _ if self.status.error_type.is_some() => OperationalStatus::Error,
            _ if self.servicing => OperationalStatus::Servicing,
            HostState::None => OperationalStatus::None,
            HostState::Unmanaged => OperationalStatus::Discovered,
            _ => OperationalStatus::Ok,
        });
        if let Some(kind) = self.status.error_type.filter(|_| self.notes.is_empty()) {
            self.notes.push(format!("Waiting to get past the {kind}."));
        }
        self.note_faults();
        self.drop_interruption_if_attached();
        self.record_owed_servicing();
        let node = self.node_as_seen();
        let (now, generation) = (self.time(), self.host.metadata.generation);
        let note = self.redact(&self.notes.join(" "));
        conditions::update(&mut self.status, node.map(|node| &node.status), note, generation, &now);
    }

    /// The host to write. The draft is spent afterwards.
    pub fn host_with_status(&mut self) -> Value {
        self.status.last_updated = Some(self.time());
        let mut host = Value::clone(&self.seen.raw);
        let mut old = BareMetalHostStatus::clone(&self.stored);
        // The largest part by far, and it seldom changes.
        if old.hardware == self.status.hardware {
            (old.hardware, self.status.hardware) = (None, None);
        }
        meta::apply_changes(&mut host["status"], &json!(old), json!(self.status));
        host
    }
}

fn times_of(history: &mut OperationHistory, state: HostState) -> Option<&mut OperationTimes> {
    match state {
        HostState::Registering => Some(&mut history.register),
        HostState::Inspecting => Some(&mut history.inspect),
        HostState::Provisioning => Some(&mut history.provision),
        HostState::Deprovisioning => Some(&mut history.deprovision),
        _ => None,
    }
}
