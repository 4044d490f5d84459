//! A decision in the making: what was observed, and what will be stored.

use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use pyrite_api_spec::PowerState;
use pyrite_api_spec::wire::Node;
use pyrite_provisioner::ops::Cleaning;
use pyrite_provisioner::{Call, quote};
use serde_json::{Value, json};
use uuid::Uuid;

use crate::crd::{
    BareMetalHostStatus, BootMode, CleaningMode, HostState, OperationHistory, OperationTimes,
    OperationalStatus,
};
use crate::host::desired::Desired;
use crate::host::incident::Incident;
use crate::host::memory::{Memory, Stall};
use crate::host::observed::{Fact, Observed};
use crate::host::parsed::Parsed;
use crate::host::progress::{Progress, Replacement};
use crate::host::step::{Flow, Halt, known};
use crate::host::transitions::{self, Why};
use crate::object::annotations::Reboot;
use crate::object::{Event, conditions, meta, secret};
use crate::seam::{Key, Kind, Request, Wake};

/// Error messages and conditions have a size limit, and Ironic's can hold whole tracebacks.
const LONGEST_MESSAGE: usize = 4000;
/// Shorter passwords occur by chance in any text, and hiding them would give them away.
const SHORTEST_HIDDEN_PASSWORD: usize = 4;

pub struct Draft<'a> {
    pub seen: &'a Observed,
    pub desired: Desired<'a>,
    pub stored: &'a BareMetalHostStatus,
    /// The record in `stored`.
    pub recorded: &'a Progress,
    /// Whether the decision has gone by the watcher's view of the node.
    pub rests_on_cached_node: bool,

    pub status: BareMetalHostStatus,
    pub progress: Progress,
    /// Set for a host that is delayed or detached. Otherwise the status follows from the rest.
    pub standing: Option<OperationalStatus>,
    /// Sentences for the `Progressing` condition.
    pub notes: Vec<String>,
    /// What that condition says already is left as it is.
    pub keeps_note: bool,
    /// Published and counted if the draft is stored.
    pub events: Vec<Event>,
    pub incidents: Vec<Incident>,
    pub memory: Memory,
    /// When to look again at the latest, if the decision rests.
    pub wake: Wake,
}

impl<'a> Draft<'a> {
    pub fn new(seen: &'a Observed, host: &'a Parsed) -> Self {
        let Parsed { asked, status: stored, progress: recorded } = host;
        let mut memory = seen.memory.clone();
        memory.stall = None;
        Self {
            seen,
            desired: Desired::new(asked, &seen.raw, &seen.settings),
            status: stored.clone(),
            stored,
            progress: recorded.clone(),
            recorded,
            rests_on_cached_node: false,
            standing: None,
            notes: Vec::new(),
            keeps_note: false,
            events: Vec::new(),
            incidents: Vec::new(),
            memory,
            wake: Wake::OnChange,
        }
    }

    pub fn key(&self) -> Key {
        Key::of(&self.seen.raw)
    }

    pub fn state(&self) -> HostState {
        self.status.provisioning.state
    }

    pub fn is_running(&self) -> bool {
        transitions::is_running(self.state())
    }

    pub fn is_stable(&self) -> bool {
        transitions::is_stable(self.state())
    }

    pub fn was_detached(&self) -> bool {
        self.stored.operational_status == OperationalStatus::Detached
    }

    /// The reboot annotations that count in this state.
    pub fn reboots(&self) -> Vec<Reboot<'a>> {
        Reboot::all_of(&self.seen.raw).filter(|reboot| reboot.force || self.is_running()).collect()
    }

    /// A server that may not be off is rebooted instead of being held.
    pub fn wants_power(&self) -> bool {
        let spec = self.desired.spec;
        spec.online && (spec.disable_power_off || self.reboots().is_empty())
    }

    /// The node that replaces one whose server was just erased does not erase it again.
    pub fn cleaning(&self) -> Cleaning {
        match self.desired.spec.automated_cleaning_mode {
            _ if self.progress.replacing == Some(Replacement::AfterErasing) => Cleaning::Disabled,
            Some(CleaningMode::Disabled) => Cleaning::Disabled,
            Some(CleaningMode::Metadata) | None => Cleaning::Automated,
        }
    }

    pub fn architecture(&self) -> &str {
        let inspected = self.status.hardware.as_ref().map_or("", |hardware| &hardware.cpu.arch);
        let known =
            [&*self.desired.spec.architecture, inspected].into_iter().find(|it| !it.is_empty());
        known.unwrap_or(std::env::consts::ARCH)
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
        }
        Ok(node)
    }

    /// The node, if it is known without asking.
    pub fn node_as_seen(&self) -> Option<&'a Node> {
        self.seen.facts.node.as_ref()?.found.as_deref()
    }

    /// Whether the status names this node.
    pub fn names(&self, node: &Node) -> bool {
        *node.status.uuid.hyphenated().encode_lower(&mut Uuid::encode_buffer())
            == *self.status.provisioning.id
    }

    /// Why Ironic refused this very call a moment ago, if it did.
    pub fn refusal(&self, call: &Call) -> Option<&'a str> {
        let mut refusals = self.seen.facts.refusals.iter();
        refusals.find(|(refused, _)| refused == call).map(|(_, why)| why.as_str())
    }

    pub fn note(&mut self, sentence: impl Into<String>) {
        let sentence = sentence.into();
        if !self.notes.iter().any(|note| note.contains(&sentence)) {
            self.notes.push(sentence);
        }
    }

    pub fn wait_for<T>(&mut self, what: impl std::fmt::Display) -> Flow<T> {
        self.note(format!("Waiting for {what}."));
        Err(Halt::Rest(Wake::OnChange))
    }

    /// Like [`Self::wait_for`], for something that Ironic has no part in.
    pub fn stall_for<T>(&mut self, what: impl std::fmt::Display) -> Flow<T> {
        self.memory.stall.get_or_insert(Stall::Other);
        self.wait_for(what)
    }

    /// Makes text from elsewhere fit for a message.
    pub fn redact(&self, text: &str) -> String {
        if text.is_empty() {
            return String::new();
        }
        let name = self.desired.spec.bmc.as_ref().map(|bmc| bmc.credentials_name.clone());
        let login = name.and_then(|name| self.seen.facts.objects.get(&(Kind::SECRET, name)));
        let password = login.and_then(|it| secret::bytes(it.found.as_ref()?, "password"));
        let password = String::from_utf8_lossy(password.as_deref().unwrap_or_default());
        let text = match password.trim_start_matches('\u{feff}').trim() {
            short if short.len() < SHORTEST_HIDDEN_PASSWORD => text.to_owned(),
            password => text.replace(password, "***"),
        };
        quote(&text, LONGEST_MESSAGE)
    }

    /// The count stays, so that the back-off grows if the next try fails too.
    pub fn clear_error(&mut self) {
        self.status.error_type = None;
        self.status.error_message.clear();
    }

    pub fn forget_errors(&mut self) {
        self.clear_error();
        self.status.error_count = 0;
    }

    /// Stores the state that this leads to, which begins with no error.
    pub fn enter<T>(&mut self, why: Why) -> Flow<T> {
        self.forget_errors();
        self.enter_keeping_error(why)
    }

    pub fn enter_keeping_error<T>(&mut self, why: Why) -> Flow<T> {
        let (now, left) = (self.time(), self.state());
        let Some(state) = transitions::after(left, why) else {
            tracing::error!(kind = Kind::HOST.name, object = %self.key(), "a bug: no transition from `{left}` for {why:?}");
            return Err(Halt::Ignore);
        };
        let history = &mut self.status.operation_history;
        if let Some(times) = times_of(history, left).filter(|times| times.start.is_some()) {
            times.end.get_or_insert(now.clone());
        }
        if let Some(times) = times_of(history, state) {
            *times = OperationTimes { start: Some(now), end: None };
        }
        if matches!(state, HostState::Registering | HostState::Inspecting | HostState::Provisioning)
        {
            let mode = self.desired.spec.boot_mode.unwrap_or(BootMode::Uefi);
            self.status.provisioning.boot_mode = Some(mode);
        }
        self.status.provisioning.state = state;
        let Progress { servicing, servicing_open, replacing, .. } = &mut self.progress;
        (*servicing, *servicing_open, *replacing) = Default::default();
        self.memory.end_state();
        Err(Halt::Store)
    }

    /// The write of `status` as it stands. The draft is spent afterwards.
    pub fn status_write(&mut self) -> Request {
        self.status.last_updated = Some(self.time());
        let mut host = Value::clone(&self.seen.raw);
        let (mut old, new) = (self.stored.clone(), &mut self.status);
        // These are large, and seldom change.
        omit_if_same(&mut old.hardware, &mut new.hardware);
        omit_if_same(&mut old.operation_history, &mut new.operation_history);
        omit_if_same(&mut old.good_credentials, &mut new.good_credentials);
        omit_if_same(&mut old.tried_credentials, &mut new.tried_credentials);
        let conditions = [&mut old, &mut *new].map(|it| std::mem::take(&mut it.conditions));
        meta::apply_changes(&mut host["status"], &json!(old), json!(new));
        conditions::apply_changes(&mut host["status"], &conditions[0], &conditions[1]);
        Request::UpdateStatus(Kind::HOST, host)
    }
}

fn omit_if_same<T: Default + PartialEq>(old: &mut T, new: &mut T) {
    if old == new {
        (*old, *new) = Default::default();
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
