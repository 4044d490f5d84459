//! One simulated Ironic with its servers.
//!
//! A world never sleeps, and has no sockets, wall clock or chance of its own. Its owner hands it
//! requests ([`World::receive`]) and times ([`World::advance_to`]), asks for its next deadline,
//! and after each call collects what has finished from [`World::answers`] and [`World::met`].

mod agenda;
mod allocations;
mod bios;
mod bmc;
mod chance;
mod conductor;
mod controls;
pub mod drivers;
mod effects;
mod hardware;
mod history;
mod inspection;
mod journal;
mod node;
mod registry;
mod requests;
mod rules;
mod servers;
mod settings;
mod steps;
mod tables;
mod waits;

use std::collections::BTreeMap;

use jiff::Timestamp;
use pyrite_api_spec::Microversion;
use pyrite_api_spec::admin::{
    self, Advance, ClockMode, Config, Database, Event, NodeRow, Profile, Restart, Settings, Until,
};
use pyrite_api_spec::fields::NodeField;
use serde_json::Value;

pub use agenda::{Lane, later};
pub use bios::SettingKind;
pub use conductor::{Heartbeat, Order};
pub use controls::Protocol;
pub use history::Severity;
pub use inspection::{Findings, settle_arguments};
pub use journal::Subject;
pub use node::{CONDUCTOR, MOST_TRAITS, Node, Reading, check_sizes};
pub use requests::{Answer, Receipt, Ticket};
pub use servers::Machine;
pub use tables::Stored;

use self::agenda::{Agenda, Job, Owner};
use self::chance::Chance;
use self::journal::{Journal, Shelf};
use crate::Error;
use crate::resource::{Audience, Id, Table, View};

/// Where the manual and auto clocks start: 2030-01-01T00:00:00Z.
pub const EPOCH: Timestamp = Timestamp::constant(1_893_456_000, 0);

const MAX_READY_NODES: u32 = 1_000_000;

pub struct World {
    pub profile: Profile,
    pub settings: Settings,
    pub public_url: Option<String>,
    pub clock: ClockMode,
    /// Whether clients log in. Each then counts as an administrator of the whole system.
    pub has_logins: bool,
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
    seed: u64,
    agenda: Agenda,
    uuids: Chance,
    request_ids: Chance,
    held: BTreeMap<Ticket, requests::Held>,
    watchers: BTreeMap<Ticket, waits::Watcher>,
    last_ticket: Ticket,
}

pub fn no_such_node(ident: &str) -> Error {
    Error::NotFound(format!("there is no node {ident}"))
}

fn public_url(text: &str) -> Result<String, Error> {
    let plain = |url: &url::Url| url.query().is_none() && url.fragment().is_none();
    let url = url::Url::parse(text).ok().filter(|url| ["http", "https"].contains(&url.scheme()));
    let url = url.filter(plain).ok_or_else(|| {
        Error::field(
            "public_url",
            format_args!("{text:?} is not a URL like http://ironic.test:6385"),
        )
    })?;
    Ok(url.as_str().trim_end_matches('/').trim_end_matches("/v1").to_owned())
}

impl World {
    pub fn new(config: &Config, now: Timestamp) -> Result<Self, Error> {
        let (profile, seed) = (config.profile.unwrap_or(Profile::Metal3), config.seed);
        if config.nodes > MAX_READY_NODES {
            return Err(Error::field("nodes", format_args!("must be at most {MAX_READY_NODES}")));
        }
        let mut world = Self {
            profile,
            settings: settings::defaults(profile),
            public_url: config.public_url.as_deref().map(public_url).transpose()?,
            clock: config.clock,
            has_logins: config.keystone,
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
            uuids: Chance::new(seed, "uuids"),
            request_ids: Chance::new(seed, "request ids"),
            held: BTreeMap::new(),
            watchers: BTreeMap::new(),
            last_ticket: 0,
        };
        world.configure(config.settings())?;
        world.register_conductor();
        for (index, server) in config.servers.iter().enumerate() {
            let declared = world.declare_server(server.clone());
            declared.map_err(|error| error.within(format_args!("servers[{index}]")))?;
        }
        for (index, rule) in config.rules.iter().enumerate() {
            let added = world.add_rule(rule.clone());
            added.map_err(|error| error.within(format_args!("rules[{index}]")))?;
        }
        for number in 0..config.nodes {
            world.add_ready_node(number).map_err(|why| Error::field("nodes", why.sentence))?;
        }
        // The starting fleet is not something that happened.
        world.journal.forget_entries();
        Ok(world)
    }

    /// Becomes `fresh`, leaving held requests and waits without an answer.
    pub fn start_over(&mut self, fresh: Self) {
        // Counters that the owner compares must not come round again.
        *self = Self { revision: self.revision + 1, last_ticket: self.last_ticket, ..fresh };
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
        while let Some(owner) = self.agenda.pop(limit.max(self.now())) {
            match owner {
                Owner::Work(job) => self.run(job),
                Owner::Overdue(job) => self.run_overdue(job),
                Owner::Write(server) => self.finish_write(server),
                Owner::PowerSync(node) | Owner::StaleError(node) => self.sync_power(node),
                Owner::Allocation(id) => self.allocate(id),
                Owner::Request(ticket) => self.let_through(ticket),
                Owner::Startup => self.nodes.ids().into_iter().for_each(|id| self.reconsider(id)),
            }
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

    pub fn restart(&mut self, Restart { database, down_for }: Restart) {
        self.journal.push(
            Shelf::Changes,
            self.now(),
            Subject::default(),
            Event::Restart { database },
        );
        self.agenda.start(Owner::Startup, down_for.0);
        self.listed_vendors.clear();
        if database == Database::Lose {
            self.lose_database();
        } else {
            self.nodes.ids().into_iter().for_each(|id| self.fail_by_restart(id));
        }
        self.changed();
    }

    fn is_down(&self) -> bool {
        self.agenda.has(Owner::Startup)
    }

    pub fn find_node(&self, ident: &str) -> Option<Id> {
        self.nodes.find_ident(ident, NodeField::Name)
    }

    /// A node with every field, whatever `max_version` is.
    pub fn node_record(&self, ident: &str) -> Option<Value> {
        let base = self.public_url.as_deref().unwrap_or_default();
        let audience = Audience { version: Microversion::NEWEST, base };
        serde_json::to_value(View::full(&self.nodes[self.find_node(ident)?].record, audience)).ok()
    }

    pub fn node_rows(&self) -> Vec<NodeRow> {
        let row = |id: Id, node: &Node| {
            let paused = |lane| self.agenda.is_paused(Owner::Work(Job { node: id, lane }));
            NodeRow {
                uuid: node.uuid,
                name: node.name().map(str::to_owned),
                provision_state: node.state(),
                target_provision_state: node.record.parsed(NodeField::TargetProvisionState),
                power_state: node.record.parsed(NodeField::PowerState),
                step: node.step_name(),
                locked: node.is_locked(),
                held: paused(Lane::Provision) || paused(Lane::Power),
                maintenance: node.in_maintenance(),
                last_error: node.record.text(NodeField::LastError).map(str::to_owned),
            }
        };
        self.nodes.rows().iter().map(|(&id, node)| row(id, node)).collect()
    }

    fn note(&mut self, node: Id, event: Event) {
        self.journal.push(Shelf::Changes, self.now(), self.nodes[node].subject(), event);
    }

    fn new_ticket(&mut self) -> Ticket {
        self.last_ticket += 1;
        self.last_ticket
    }
}
