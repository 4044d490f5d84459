//! From the saved form to a world, checking all that the world takes for granted.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use http::StatusCode;
use jiff::SignedDuration;
use pyrite_api_spec::admin::{ActiveRule, Counters, Database, Entry, Event, NodeEvent, Restart};
use pyrite_api_spec::fields::{AllocationField, ConductorField, Field, NodeField};
use pyrite_api_spec::{Gather, ProvisionState};
use serde_json::Value;
use serde_json::value::to_raw_value;

use super::format::*;
use crate::Error;
use crate::message::Spoil;
use crate::refusal::Refusal;
use crate::resource::parse_uuid;
use crate::world::agenda::{Job, Lane, Owner, Timer};
use crate::world::bios::Registry;
use crate::world::chance::Chance;
use crate::world::journal::Journal;
use crate::world::names::FormerNames;
use crate::world::requests::Held;
use crate::world::rules::Armed;
use crate::world::servers::ServerId;
use crate::world::tables::Tables;
use crate::world::{Machine, Node, REQUEST_IDS, UUIDS, World, settings};

type Loaded<T = ()> = Result<T, Error>;

/// Loads each item of a list, and says which one is at fault.
fn each<T>(list: &str, items: Vec<T>, mut load: impl FnMut(T) -> Loaded) -> Loaded {
    let mut numbered = items.into_iter().enumerate();
    numbered.try_for_each(|(n, item)| load(item).map_err(|it| it.within(format!("{list}[{n}]"))))
}

fn require(holds: bool, field: &str, problem: &str) -> Loaded {
    if holds { Ok(()) } else { Err(Error::field(field, problem)) }
}

impl World {
    /// A world as it was saved, which is served where this one is.
    pub fn restored(&self, saved: SavedWorld) -> Loaded<Self> {
        let mut world =
            Self::empty(self.api, saved.profile, saved.seed, self.address.clone(), saved.now);
        (world.clock, world.has_logins) = (saved.clock, self.has_logins);
        let damaged = |error| Error::Invalid(format!("the snapshot is damaged: world.{error}"));
        world.load(saved).map_err(damaged)?;
        Ok(world)
    }

    fn load(&mut self, saved: SavedWorld) -> Loaded {
        self.load_settings(saved.settings).map_err(|error| error.within("settings"))?;
        self.uuids = Chance::resumed(self.seed, UUIDS, saved.uuids_drawn.0);
        self.request_ids = Chance::resumed(self.seed, REQUEST_IDS, saved.request_ids_drawn.0);
        self.listed_vendors = saved.listed_vendors;
        self.add_models(&saved.models)?;
        each("servers", saved.servers, |server| self.load_server(server, &saved.registries))?;
        self.servers.departed = saved.departed;
        require(self.servers.last_id <= saved.servers_made.0, "servers_made", "is too small")?;
        self.servers.last_id = saved.servers_made.0;
        for (node, server) in saved.servers_by_node {
            let server = self.saved_server("servers_by_node", &server)?;
            self.servers.by_node.insert(node, server);
        }
        each("nodes", saved.nodes, |node| self.load_node(node))?;
        self.load_records(saved.records)?;
        each("rules", saved.rules, |rule| self.load_rule(rule))?;
        require(self.rules.last_id <= saved.rules_made.0, "rules_made", "is too small")?;
        self.rules.last_id = saved.rules_made.0;
        each("held_requests", saved.held_requests, |held| self.load_request(held))?;
        each("timers", saved.timers, |timer| self.load_timer(timer))?;
        let timed = self.held.keys().all(|&ticket| self.agenda.has(Owner::Request(ticket)));
        require(timed, "held_requests", "one has no timer")?;
        (self.journal, self.former_names) = load_journal(saved.journal)?;
        Ok(())
    }

    /// Takes Ironic's database back to what it was. The servers, the rules and the time stay.
    pub fn restore_database(&mut self, backup: SavedWorld) -> Loaded {
        backup.nodes.iter().try_for_each(|it| self.saved_server("server", &it.server).map(drop))?;
        self.restart(Restart { database: Database::Lose, ..Restart::default() })?;
        each("nodes", backup.nodes, |node| {
            self.load_node(SavedNode {
                operation: None,
                power_change: None,
                agent_boot: None,
                ..node
            })
        })?;
        // The conductors that run are those that ran a moment ago.
        let records =
            backup.records.into_iter().filter(|(path, _)| path != ConductorField::HABITS.path);
        self.load_records(records.gather())?;
        for id in self.nodes.ids() {
            let mut record = self.nodes[id].record.clone();
            self.assign_conductor(&mut record);
            self.nodes.update(id, |stored| *stored = record);
            self.note(id, Event::Node { event: NodeEvent::Created });
            self.claim_server(id);
            self.fail_after_restore(id);
            self.reconsider(id);
        }
        self.changed();
        Ok(())
    }

    fn load_records(&mut self, records: BTreeMap<String, Vec<Fields>>) -> Loaded {
        for (path, rows) in records {
            let known = Tables::PATHS;
            let table =
                self.tables.at(&path).ok_or_else(|| Error::unknown("records", &path, known))?;
            each(&format!("records.{path}"), rows, |fields| table.load(fields))?;
        }
        Ok(())
    }

    fn load_settings(&mut self, saved: Value) -> Loaded {
        let patch = crate::json::from_value(&saved)?;
        self.settings = self.settings.clone().patched(patch);
        settings::check_ranges(&self.settings)
    }

    fn load_server(&mut self, saved: SavedServer, registries: &[Arc<Registry>]) -> Loaded {
        let SavedServer { shown, password, node_uuid, write, follows_ports, declaration, .. } =
            saved;
        require(self.servers.find(&shown.id).is_err(), "shown.id", "is not unique")?;
        let Counters { wipes, deploys, power_ons, power_offs } = shown.counters;
        let counts = [wipes, deploys, power_ons, power_offs].map(Count::try_from);
        let fit = counts.iter().all(Result::is_ok) && shown.controls.nmis < u32::MAX / 2;
        require(fit, "shown", "a counter is too large")?;
        require(
            saved.registry.is_none_or(|it| it < registries.len()),
            "registry",
            "is not listed",
        )?;
        let chance = Chance::resumed(self.seed, &saved.stream, saved.drawn.0);
        let (boots, label) = (saved.boots.0, saved.stream);
        let machine = Machine {
            shown,
            password,
            node_uuid,
            boots,
            write,
            follows_ports,
            has_own_disks: saved.has_own_disks,
            boots_legacy: saved.boots_legacy,
            inventory: saved.inventory,
            registry: saved.registry.and_then(|it| registries.get(it)).cloned(),
            chance,
            phases: saved.phases,
            declaration,
            label,
        };
        self.servers.last_id += 1;
        self.servers.put(self.servers.last_id, machine);
        Ok(())
    }

    fn saved_server(&self, field: &str, id: &str) -> Loaded<ServerId> {
        self.servers.find(id).map_err(|error| Error::field(field, error))
    }

    fn load_node(&mut self, saved: SavedNode) -> Loaded {
        let record = self.nodes.admit(saved.fields).map_err(|it| it.within("fields"))?;
        let uuid = parse_uuid(record.uuid());
        let uuid = uuid.ok_or_else(|| Error::field("fields.uuid", "is no UUID"))?;
        let state = record.parsed::<ProvisionState>(NodeField::ProvisionState);
        require(state.is_some(), "fields.provision_state", "is no state")?;
        // Whatever a client has made of its spaces and its order of keys, it gets ours again.
        let inventory = saved.inventory.map(|raw| {
            let value: Value = serde_json::from_str(raw.get())?;
            to_raw_value(&value)
        });
        let node = Node {
            is_noted_in_maintenance: record.flag(NodeField::Maintenance),
            record,
            uuid,
            server: self.saved_server("server", &saved.server)?,
            agent: saved.agent_boot,
            awaits_heartbeat: saved.awaits_heartbeat,
            power_watch: saved.power_watch,
            agent_certificate: saved.agent_certificate,
            inventory: inventory.transpose().map_err(|error| Error::field("inventory", error))?,
            bios: saved.bios,
            firmware: saved.firmware,
            work: [saved.operation, saved.power_change],
        };
        self.servers.bay(node.server).nodes += 1;
        self.nodes.insert(node);
        Ok(())
    }

    fn load_rule(&mut self, SavedRule { id, rule, hits, drawn }: SavedRule) -> Loaded {
        require(id > self.rules.last_id, "id", "must be above that of the rule before")?;
        let armed = Armed::new(ActiveRule { id, rule, hits: hits.0 }, self.seed, drawn.0);
        self.rules.insert(armed.map_err(|error| error.within("rule"))?);
        Ok(())
    }

    fn load_request(&mut self, HeldRequest { request, fault }: HeldRequest) -> Loaded {
        let spoil = fault.map(|Fault { status, applied }| {
            status.map(StatusCode::from_u16).transpose().map(|status| Spoil { status, applied })
        });
        let spoil = spoil.transpose().map_err(|error| Error::field("fault.status", error))?;
        let ticket = self.new_ticket();
        self.held.insert(ticket, Held { request, spoil });
        Ok(())
    }

    fn load_timer(&mut self, saved: SavedTimer) -> Loaded {
        let owner = self.owner(saved.purpose).map_err(|why| Error::field("for", why.sentence))?;
        require(!self.agenda.has(owner), "for", "has another timer")?;
        require(saved.since <= self.now(), "since", "is in the future")?;
        let known = |id: &_| self.rules.armed.contains_key(id);
        require(saved.paused_by.iter().all(known), "paused_by", "there is no such rule")?;
        let span = |time: SignedDuration| {
            Duration::try_from(time).map_err(|_| Error::field("left", "a time is negative"))
        };
        let left = saved.left.into_iter().map(|part| Ok((part.rule, span(part.time)?)));
        let (left, limit) = (left.collect::<Loaded<_>>()?, saved.time_out.map(span).transpose()?);
        let timer = Timer { left, limit, since: saved.since, pauses: saved.paused_by, slot: None };
        self.agenda.put(owner, timer);
        Ok(())
    }

    fn owner(&self, purpose: Purpose) -> Result<Owner, Refusal> {
        let work = |uuid: &str, lane| Ok(Owner::Work(Job { node: self.nodes.get(uuid)?, lane }));
        match purpose {
            Purpose::Operation(uuid) => work(&uuid, Lane::Provision),
            Purpose::PowerChange(uuid) => work(&uuid, Lane::Power),
            Purpose::PowerSync(uuid) => self.nodes.get(&uuid).map(Owner::PowerSync),
            Purpose::StaleError(uuid) => self.nodes.get(&uuid).map(Owner::StaleError),
            Purpose::Allocation(uuid) => {
                let id = self.tables.allocations.get(&uuid)?;
                // It would outlive the allocation, which goes with its node.
                match self.tables.allocations[id][AllocationField::NodeUuid].is_null() {
                    true => Ok(Owner::Allocation(id)),
                    false => Err(Refusal::invalid("The allocation has its node already.")),
                }
            }
            Purpose::Write(id) => self
                .servers
                .find(&id)
                .map(Owner::Write)
                .map_err(|_| Refusal::not_found("Server", id)),
            Purpose::HeldRequest(place) => {
                let ticket = self.held.keys().nth(place).copied();
                ticket.map(Owner::Request).ok_or_else(|| Refusal::not_found("Request", place))
            }
            Purpose::ConductorReturn(name) => self.tables.conductors.get(&name).map(Owner::Return),
            Purpose::Startup => Ok(Owner::Startup),
        }
    }
}

fn load_journal(saved: SavedJournal) -> Loaded<(Journal, FormerNames)> {
    let SavedJournal { seq, dropped, reads, changes, nodes_by_name, last_names } = saved;
    let in_order = |entries: &VecDeque<Entry>| {
        entries.iter().map(|entry| entry.seq).chain([seq.0 + 1]).is_sorted_by(|a, b| a < b)
    };
    require(in_order(&reads) && in_order(&changes), "journal", "its entries are out of order")?;
    let (shelves, bearers) = ([reads.into(), changes.into()], nodes_by_name.into_iter().collect());
    let names = FormerNames { bearers, last: last_names.into_iter().collect() };
    Ok((Journal { shelves, seq: seq.0, dropped: dropped.0 }, names))
}
