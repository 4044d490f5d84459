//! One simulated Ironic with its servers.
//!
//! A world never sleeps, and has no sockets, wall clock or chance of its own. Its owner hands it
//! requests ([`World::receive`]) and times ([`World::advance_to`]), asks for its next deadline,
//! and after each call collects what has finished from [`World::answers`] and [`World::met`].

mod address;
mod agenda;
mod allocations;
mod bay;
mod bios;
mod bmc;
mod chance;
mod conductor;
mod conductors;
mod controls;
pub mod drivers;
mod effects;
mod fleet;
mod hardware;
mod history;
mod hosts;
mod images;
mod inspection;
mod inventory;
mod journal;
mod machine;
mod models;
mod names;
mod node;
mod placing;
mod raid;
mod registry;
mod requests;
mod root_disk;
mod rules;
mod servers;
mod settings;
pub mod snapshot;
mod steps;
mod tables;
mod waits;

use std::collections::BTreeMap;

use jiff::Timestamp;
use pyrite_api_spec::Microversion;
use pyrite_api_spec::admin::{
    self, Advance, ClockMode, Config, Event, NodeRow, Profile, RuleId, Settings, Until,
};
use pyrite_api_spec::fields::NodeField;
use serde_json::Value;
use uuid::Uuid;

pub use address::Address;
pub use agenda::{Lane, later};
pub use bios::Attribute;
pub use conductor::{Heartbeat, Order};
pub use controls::Protocol;
pub use history::Severity;
pub use images::locate_image;
pub use inspection::{Findings, settle_arguments};
pub use machine::Machine;
pub use models::MODELS;
pub use node::{MOST_TRAITS, Node, Reading, check_sizes};
pub use requests::{Answer, Api, Receipt, Ticket};
pub use tables::Stored;

use self::agenda::{Agenda, Job, Owner};
use self::chance::Chance;
use self::journal::{Journal, Shelf};
use crate::Error;
use crate::resource::{Audience, Id, Table, View};
use crate::secrets::redact_url;

/// Where the manual and auto clocks start: 2030-01-01T00:00:00Z.
pub const EPOCH: Timestamp = Timestamp::constant(1_893_456_000, 0);

const UUIDS: &str = "uuids";
const REQUEST_IDS: &str = "request ids";

pub struct World {
    pub profile: Profile,
    pub settings: Settings,
    pub address: Address,
    pub clock: ClockMode,
    /// Whether clients log in. Each then counts as an administrator of the whole system.
    pub has_logins: bool,
    /// It stands in front of another Ironic, and has no nodes.
    pub is_relay: bool,
    pub nodes: Table<Node>,
    pub tables: tables::Tables,
    pub servers: servers::Servers,
    pub rules: rules::Rules,
    pub journal: Journal,
    /// Grows with every change that a client of Ironic or of the admin API could notice.
    pub revision: u64,
    /// The answers to held requests, for the owner to take.
    pub answers: Vec<(Ticket, Answer)>,
    /// The waits that are over, each with its node as it then was, for the owner to take.
    pub met: Vec<(Ticket, Value)>,
    /// The vendor interface whose methods Ironic lists for each driver: the first it was asked for.
    pub listed_vendors: BTreeMap<String, String>,
    api: Api,
    models: models::Models,
    former_names: names::FormerNames,
    seed: u64,
    agenda: Agenda,
    uuids: Chance,
    request_ids: Chance,
    held: BTreeMap<Ticket, requests::Held>,
    watchers: waits::Watchers,
    last_ticket: Ticket,
}

pub fn no_such_node(ident: &str) -> Error {
    Error::NotFound(format!("there is no node {ident}"))
}

impl World {
    pub fn new(api: Api, config: &Config, address: Address, now: Timestamp) -> Result<Self, Error> {
        let profile = config.profile.unwrap_or(Profile::Metal3);
        let mut world = Self::empty(api, profile, config.seed, address, now);
        (world.clock, world.has_logins) = (config.clock, config.keystone);
        world.configure(config.settings())?;
        world.add_conductors(config)?;
        world.add_models(&config.models)?;
        for (index, server) in config.servers.iter().enumerate() {
            let declared = world.declare_server(server.clone());
            declared.map_err(|error| error.within(format_args!("servers[{index}]")))?;
        }
        world.populate(config)?;
        for (index, rule) in config.rules.iter().enumerate() {
            let added = world.add_rule(rule.clone());
            added.map_err(|error| error.within(format_args!("rules[{index}]")))?;
        }
        // The starting fleet is not something that happened.
        world.journal.forget_entries();
        world.watchers = Default::default();
        Ok(world)
    }

    fn empty(api: Api, profile: Profile, seed: u64, address: Address, now: Timestamp) -> Self {
        Self {
            api,
            profile,
            settings: settings::defaults(profile),
            address,
            clock: ClockMode::Manual,
            has_logins: false,
            is_relay: false,
            nodes: Table::default(),
            tables: Default::default(),
            servers: Default::default(),
            rules: Default::default(),
            journal: Journal::default(),
            revision: 0,
            answers: Vec::new(),
            met: Vec::new(),
            listed_vendors: BTreeMap::new(),
            seed,
            agenda: Agenda::new(now),
            uuids: Chance::new(seed, UUIDS),
            request_ids: Chance::new(seed, REQUEST_IDS),
            held: BTreeMap::new(),
            watchers: Default::default(),
            models: BTreeMap::new(),
            former_names: Default::default(),
            last_ticket: 0,
        }
    }

    /// Becomes `fresh`, leaving held requests and waits without an answer.
    pub fn start_over(&mut self, fresh: Self) {
        // Counters that the owner compares must not come round again.
        let last_ticket = self.last_ticket.max(fresh.last_ticket);
        *self = Self { revision: self.revision + 1, last_ticket, ..fresh };
    }

    pub fn held_requests(&self) -> usize {
        self.held.len()
    }

    pub fn waits(&self) -> usize {
        self.watchers.len()
    }

    pub fn now(&self) -> Timestamp {
        self.agenda.now()
    }

    /// When work in progress next moves. Paused work has no deadline.
    pub fn next_deadline(&self) -> Option<Timestamp> {
        self.agenda.next_deadline()
    }

    /// Does all work that is due by `limit`, each piece at its own time. Time never goes back.
    pub fn advance_to(&mut self, limit: Timestamp) {
        self.advance_and_tell(limit, |_| {});
    }

    /// The same, with a look at each node before work on it is done.
    pub fn advance_and_tell(&mut self, limit: Timestamp, mut tell: impl FnMut(&Node)) {
        while let Some(owner) = self.agenda.pop(limit.max(self.now())) {
            let node = match owner {
                Owner::Work(job) | Owner::Overdue(job) => Some(job.node),
                Owner::PowerSync(node) | Owner::StaleError(node) => Some(node),
                _ => None,
            };
            node.iter().for_each(|&node| tell(&self.nodes[node]));
            match owner {
                Owner::Work(job) => self.run(job),
                Owner::Overdue(job) => self.run_overdue(job),
                Owner::Write(server) => self.finish_write(server),
                Owner::PowerSync(node) | Owner::StaleError(node) => self.sync_power(node),
                Owner::Allocation(id) => self.allocate(id),
                Owner::Request(ticket) => self.let_through(ticket),
                Owner::Return(conductor) => self.start_conductor(conductor),
                Owner::Startup => self.nodes.ids().into_iter().for_each(|id| self.reconsider(id)),
            }
            node.into_iter().for_each(|node| self.note_changes(node));
            self.revision += 1;
            self.judge_waits();
        }
    }

    fn advance_to_next(&mut self) {
        if let Some(deadline) = self.next_deadline() {
            self.advance_to(deadline);
        }
    }

    pub fn advance(&mut self, how: Advance) -> Result<(), Error> {
        if self.clock.speed().is_some() {
            let sentence = "the clock runs by itself; set its mode to manual or auto first";
            return Err(Error::Conflict(sentence.to_owned()));
        }
        match how {
            Advance::By(span) => self.advance_to(later(self.now(), span.0)),
            Advance::Until(Until::Idle) => {
                while self.agenda.has_work_in_progress() {
                    self.advance_to_next();
                }
            }
            Advance::Until(_) => self.advance_to_next(),
        }
        Ok(())
    }

    pub fn set_clock(&mut self, mode: ClockMode) {
        self.clock = mode;
        self.settle();
    }

    pub fn clock_reading(&self) -> admin::Clock {
        admin::Clock { mode: self.clock, now: self.now(), next: self.next_deadline() }
    }

    /// Does what has become due without time passing.
    fn settle(&mut self) {
        self.judge_waits();
        self.advance_to(self.now());
        while self.clock == ClockMode::Auto && self.agenda.delays_a_request() {
            self.advance_to_next();
        }
    }

    fn changed(&mut self) {
        self.revision += 1;
        self.settle();
    }

    /// Takes in what may have happened to a node without an entry in the journal.
    fn note_changes(&mut self, id: Id) {
        let node = &self.nodes[id];
        self.watchers.touch(node);
        let on = node.in_maintenance();
        if on != node.is_noted_in_maintenance {
            let reason = node.record.text(NodeField::MaintenanceReason).map(redact_url);
            self.nodes[id].is_noted_in_maintenance = on;
            self.note(id, Event::Maintenance { on, reason });
        }
    }

    /// A copy for saving, which shares all that is large. It has no waits.
    pub fn frozen(&self) -> Self {
        Self {
            settings: self.settings.clone(),
            address: self.address.clone(),
            nodes: self.nodes.clone(),
            tables: self.tables.clone(),
            servers: self.servers.clone(),
            rules: self.rules.clone(),
            journal: self.journal.clone(),
            listed_vendors: self.listed_vendors.clone(),
            models: self.models.clone(),
            former_names: self.former_names.clone(),
            agenda: self.agenda.clone(),
            uuids: self.uuids.clone(),
            request_ids: self.request_ids.clone(),
            held: self.held.clone(),
            answers: Vec::new(),
            met: Vec::new(),
            watchers: Default::default(),
            ..*self
        }
    }

    fn is_down(&self) -> bool {
        self.agenda.has(Owner::Startup)
    }

    pub fn find_node(&self, ident: &str) -> Option<Id> {
        self.nodes.find_ident(ident, NodeField::Name)
    }

    /// A node with every field, whatever `max_version` is.
    pub fn node_record(&self, ident: &str) -> Option<Value> {
        let base = &self.address.base("");
        let audience = Audience { version: Microversion::NEWEST, base };
        Some(View::full(&self.nodes[self.find_node(ident)?].record, audience).value())
    }

    pub fn node_rows(&self) -> Vec<NodeRow> {
        let row = |id: Id, node: &Node| {
            let held_by = self.held_by(id);
            NodeRow {
                uuid: node.uuid,
                name: node.name().map(str::to_owned),
                provision_state: node.state(),
                target_provision_state: node.record.parsed(NodeField::TargetProvisionState),
                power_state: node.record.parsed(NodeField::PowerState),
                step: node.step_name(),
                locked: node.is_locked(),
                held: !held_by.is_empty(),
                held_by,
                delayed_by: [Lane::Provision, Lane::Power]
                    .map(|lane| self.agenda.delays(Owner::Work(Job { node: id, lane })))
                    .concat(),
                maintenance: node.in_maintenance(),
                last_error: node.record.text(NodeField::LastError).map(str::to_owned),
            }
        };
        self.nodes.rows().iter().map(|(&id, node)| row(id, node)).collect()
    }

    /// The rules that pause a node.
    fn held_by(&self, node: Id) -> Vec<RuleId> {
        let pauses = |lane| self.agenda.pauses(Owner::Work(Job { node, lane }));
        [pauses(Lane::Provision), pauses(Lane::Power)].concat()
    }

    fn note(&mut self, node: Id, event: Event) {
        self.journal.push(Shelf::Changes, self.now(), self.nodes[node].subject(), event);
    }

    pub fn new_uuid(&mut self) -> Uuid {
        self.uuids.uuid()
    }

    fn new_ticket(&mut self) -> Ticket {
        self.last_ticket += 1;
        self.last_ticket
    }
}
