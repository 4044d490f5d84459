//! A node: its record, and what Ironic knows of it besides.

use std::collections::BTreeMap;

use jiff::Timestamp;
use pyrite_api_spec::admin::Power;
use pyrite_api_spec::fields::NodeField as F;
use pyrite_api_spec::{PowerState, ProvisionState};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;
use uuid::Uuid;

use super::agenda::Lane;
use super::conductor::{PowerWatch, Work};
use super::servers::ServerId;
use crate::message::Subject;
use crate::refusal::{Refusable, Refusal};
use crate::resource::{Record, Resource, parse_integer};

pub const MOST_TRAITS: usize = 50;

#[derive(Clone)]
pub struct Node {
    pub record: Record<F>,
    pub uuid: Uuid,
    pub server: ServerId,
    /// Which of the server's boots brought up the agent that Ironic talks to.
    pub agent: Option<u64>,
    /// An agent that has only inspected has sent no heartbeat, so Ironic cannot call it yet.
    pub awaits_heartbeat: bool,
    pub power_watch: PowerWatch,
    pub agent_certificate: Option<Box<str>>,
    pub inventory: Option<Box<RawValue>>,
    pub bios: Readings,
    pub firmware: Readings,
    /// Whether the journal last showed it in maintenance.
    pub(super) is_noted_in_maintenance: bool,
    pub(super) work: [Option<Box<Work>>; 2],
}

/// Boxed, because a tree makes room for eleven at a time.
pub type Readings = BTreeMap<String, Box<Reading>>;

/// What Ironic last read of a BIOS setting or a firmware version.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Reading {
    pub first: Option<String>,
    pub value: Option<String>,
    pub created_at: Timestamp,
    pub updated_at: Option<Timestamp>,
    /// What a step said of a setting of fake hardware, or another Ironic of a component.
    pub given: Option<Box<Value>>,
}

pub fn power_state(power: Power) -> &'static str {
    if power == Power::On { PowerState::On } else { PowerState::Off }.into()
}

/// Ironic checks these two properties whenever it saves a node.
pub fn check_sizes(record: &Record<F>) -> Refusable {
    for size in ["local_gb", "memory_mb"] {
        let value = &record[F::Properties][size];
        if !value.is_null() && parse_integer(value).is_none_or(|number| number < 0) {
            return Err(Refusal::invalid(format!("properties/{size} is no non-negative integer.")));
        }
    }
    Ok(())
}

impl Node {
    pub fn new(record: Record<F>, uuid: Uuid, server: ServerId) -> Self {
        let (bios, firmware) = Default::default();
        let (agent, awaits_heartbeat, inventory, work) = Default::default();
        let power_watch = PowerWatch::default();
        Self {
            is_noted_in_maintenance: record.flag(F::Maintenance),
            record,
            uuid,
            server,
            agent,
            awaits_heartbeat,
            agent_certificate: None,
            power_watch,
            inventory,
            bios,
            firmware,
            work,
        }
    }

    pub fn name(&self) -> Option<&str> {
        self.record.text(F::Name)
    }

    pub fn subject(&self) -> Subject {
        Subject { name: self.name().map(str::to_owned), uuid: Some(self.uuid) }
    }

    pub fn state(&self) -> ProvisionState {
        self.record.parsed(F::ProvisionState).unwrap_or(ProvisionState::Enroll)
    }

    pub fn power(&self) -> Option<Power> {
        let known = self.record.text(F::PowerState)?;
        [Power::On, Power::Off].into_iter().find(|&power| power_state(power) == known)
    }

    /// Sets one key of an object field.
    pub(super) fn put(&mut self, field: F, key: &str, value: impl Into<Value>) {
        if !self.record[field].is_object() {
            self.record.set(field, serde_json::Map::new());
        }
        if let Some(entries) = self.record[field].as_object_mut() {
            entries.insert(key.to_owned(), value.into());
        }
    }

    pub fn in_maintenance(&self) -> bool {
        self.record.flag(F::Maintenance)
    }

    /// Enters maintenance because something is wrong.
    pub fn set_fault(&mut self, fault: &str, reason: &str) {
        self.record.set(F::Maintenance, true);
        self.record.set(F::MaintenanceReason, reason);
        self.record.set(F::Fault, fault);
    }

    pub fn end_maintenance(&mut self) {
        for field in [F::Maintenance, F::MaintenanceReason, F::Fault] {
            self.record.clear(field);
        }
    }

    pub fn is_locked(&self) -> bool {
        !self.record[F::Reservation].is_null()
    }

    pub fn check_unlocked(&self) -> Refusable {
        if !self.is_locked() {
            return Ok(());
        }
        let (uuid, host) = (self.uuid, self.record.text(F::Reservation).unwrap_or_default());
        Err(Refusal::conflict(format!("Node {uuid} is locked by host {host}; try again.")))
    }

    /// Whether an operation is under way that clients must not change the node in.
    pub fn is_in_transition(&self) -> bool {
        use ProvisionState::*;
        let open = matches!(
            self.state(),
            Verifying
                | Inspecting
                | InspectWait
                | InspectFailed
                | CleanFailed
                | DeployFailed
                | Error
                | AdoptFailed
                | RescueFailed
                | UnrescueFailed
                | ServiceHold
                | ServiceFailed
        );
        !open && !self.record[F::TargetProvisionState].is_null()
    }

    pub fn has_trait(&self, name: &str) -> bool {
        self.record.words(F::Traits).any(|own| own == name)
    }

    pub fn check_no_instance(&self) -> Refusable {
        let Some(instance) = self.record.text(F::InstanceUuid) else { return Ok(()) };
        Err(Refusal::conflict(format!(
            "Node {} is associated with instance {instance}.",
            self.uuid
        )))
    }

    pub fn interface(&self, field: F) -> &str {
        super::drivers::in_use(&self.record, field)
    }

    /// Whether an interface does anything, unlike `no-raid` and its kind.
    pub fn supports(&self, field: F) -> bool {
        !self.interface(field).starts_with("no-")
    }

    /// Such a node has no agent and no BMC to wait for.
    pub fn is_fake(&self) -> bool {
        self.interface(F::Driver) == "fake-hardware"
    }

    pub fn uses_virtual_media(&self) -> bool {
        self.interface(F::BootInterface).contains("virtual-media")
    }

    pub fn work(&self, lane: Lane) -> Option<&Work> {
        self.work[lane as usize].as_deref()
    }

    /// The step that its operation is in, as `interface.name`.
    pub fn step_name(&self) -> Option<String> {
        Some(self.work(Lane::Provision)?.step.as_ref()?.full_name())
    }

    pub fn work_mut(&mut self, lane: Lane) -> &mut Option<Box<Work>> {
        &mut self.work[lane as usize]
    }
}

impl Resource for Node {
    type Field = F;

    fn record(&self) -> &Record<F> {
        &self.record
    }

    fn record_mut(&mut self) -> &mut Record<F> {
        &mut self.record
    }
}
