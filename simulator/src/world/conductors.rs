//! The conductors, which of them each node falls to, and what happens when one goes or comes.

use http::StatusCode;
use pyrite_api_spec::admin::{ConductorSpec, Config, Database, Event, Restart};
use pyrite_api_spec::fields::{ConductorField as F, NodeField};
use serde_json::Value;

use super::agenda::Owner;
use super::chance::Chance;
use super::journal::Shelf;
use super::{World, drivers};
use crate::Error;
use crate::message::Subject;
use crate::refusal::{Refusable, Refusal};
use crate::resource::{Id, Record, is_logical_name, timestamp};

const USUAL: &str = "conductor.test";
const MOST_CONDUCTORS: usize = 1000;

fn group_of(node: &Record<NodeField>) -> String {
    node.text(NodeField::ConductorGroup).unwrap_or_default().to_lowercase()
}

impl World {
    pub(super) fn add_conductors(&mut self, config: &Config) -> Result<(), Error> {
        if config.conductors.len() > MOST_CONDUCTORS {
            return Err(Error::field("conductors", format!("can be at most {MOST_CONDUCTORS}")));
        }
        for (index, spec) in config.conductors.iter().enumerate() {
            let added = self.add_conductor(spec);
            added.map_err(|error| error.within(format_args!("conductors[{index}]")))?;
        }
        let groups =
            config.fleet.iter().filter_map(|it| it.fields.get("conductor_group")?.as_str());
        for group in config.conductors.is_empty().then_some("").into_iter().chain(groups) {
            let mut known = self.tables.conductors.rows().values();
            if !known.any(|it| it[F::ConductorGroup] == group.to_lowercase()) {
                let hostname =
                    if group.is_empty() { USUAL.into() } else { format!("{group}.{USUAL}") };
                let spec = ConductorSpec { hostname, conductor_group: group.into(), alive: None };
                self.add_conductor(&spec).map_err(|_| {
                    Error::field("fleet", format!("{group:?} cannot name a conductor_group"))
                })?;
            }
        }
        Ok(())
    }

    fn add_conductor(&mut self, spec: &ConductorSpec) -> Result<(), Error> {
        // Metal3 names a conductor by its address, which may be of IPv6.
        if !is_logical_name(&spec.hostname.replace(':', "-")) {
            return Err(Error::field("hostname", "must be a host name or an IP address"));
        }
        let mut record = Record::blank();
        let drivers = drivers::enabled(self.profile).iter().map(|driver| driver.name);
        record.set(F::Hostname, spec.hostname.as_str());
        record.set(F::ConductorGroup, spec.conductor_group.to_lowercase());
        record.set(F::Alive, spec.alive != Some(false));
        record.set(F::Drivers, drivers.collect::<Vec<_>>());
        record.set(F::CreatedAt, timestamp(self.now()));
        record.touch(self.now());
        let unique = self.tables.conductors.check_unique(&record, None);
        unique.map_err(|_| Error::field("hostname", "is that of another conductor"))?;
        self.tables.conductors.insert(record);
        Ok(())
    }

    pub fn live_conductors(&self) -> impl Iterator<Item = &Record<F>> {
        self.tables.conductors.rows().values().map(|it| &**it).filter(|it| it.flag(F::Alive))
    }

    /// The host names of those that could serve this node.
    fn serving(&self, node: &Record<NodeField>) -> impl Iterator<Item = &str> {
        let group = group_of(node);
        self.live_conductors().filter(move |it| it[F::ConductorGroup] == group).map(Record::uuid)
    }

    /// As on Ironic's hash ring, a node moves only if its own conductor goes or a closer one comes.
    fn closest(&self, node: &Record<NodeField>) -> Option<&str> {
        let distance = |host: &&str| Chance::new(0, &[node.uuid(), host].concat()).bytes::<8>();
        let serving: Vec<_> = self.serving(node).collect();
        match serving[..] {
            [only] => Some(only),
            _ => serving.into_iter().min_by_key(distance),
        }
    }

    /// Gives a node a conductor, unless the one that it has may keep it.
    pub(super) fn assign_conductor(&self, node: &mut Record<NodeField>) {
        let kept = self.serving(node).find(|host| node[NodeField::Conductor] == *host);
        let conductor = Value::from(kept.or_else(|| self.closest(node)));
        node.set(NodeField::ConductorGroup, group_of(node));
        node.set(NodeField::Conductor, conductor);
    }

    /// Refuses work for a node that no conductor serves. Most routes answer 404, and some 400.
    pub fn require_conductor(&self, node: &Record<NodeField>, status: StatusCode) -> Refusable {
        if self.serving(node).next().is_some() {
            return Ok(());
        }
        Err(match self.live_conductors().next() {
            None => Refusal::new(StatusCode::SERVICE_UNAVAILABLE, "No conductor is running."),
            Some(_) => {
                let sentence = format!(
                    "No valid host was found: no conductor is in the group {:?}.",
                    group_of(node)
                );
                Refusal::new(status, sentence)
            }
        })
    }

    pub fn restart(&mut self, restart: Restart) -> Result<(), Error> {
        let Restart { database, down_for, conductor, for_good } = restart;
        let one = conductor.as_deref().map(|name| self.conductor_named(name)).transpose()?;
        if for_good && (one.is_none() || !down_for.0.is_zero()) {
            return Err(Error::field("for_good", "goes with conductor, and not with down_for"));
        }
        if one.is_some() && database == Database::Lose {
            return Err(Error::field("database", "is not lost with one conductor"));
        }
        let event = Event::Restart { database, conductor, for_good };
        self.journal.push(Shelf::Changes, self.now(), Subject::default(), event);
        match one {
            Some(id) if for_good => self.stop_conductor(id),
            Some(id) => {
                self.stop_conductor(id);
                self.agenda.start(Owner::Return(id), down_for.0);
            }
            None => {
                self.agenda.start(Owner::Startup, down_for.0);
                self.listed_vendors.clear();
                match database {
                    Database::Lose => self.lose_database(),
                    _ => self.nodes.ids().into_iter().for_each(|id| self.fail_by_restart(id)),
                }
            }
        }
        self.watchers.touch_all();
        self.changed();
        Ok(())
    }

    pub(super) fn conductor_named(&self, name: &str) -> Result<Id, Error> {
        let all = || self.tables.conductors.rows().values().map(|it| it.uuid());
        self.tables
            .conductors
            .find(F::Hostname, name)
            .ok_or_else(|| Error::unknown("conductor", name, all()))
    }

    fn stop_conductor(&mut self, id: Id) {
        self.agenda.cancel(Owner::Return(id));
        self.tables.conductors[id].set(F::Alive, false);
        let name = self.tables.conductors[id][F::Hostname].clone();
        for node in self.nodes.ids() {
            if self.nodes[node].record[NodeField::Conductor] == name {
                self.fail_by_restart(node);
                self.move_node(node);
            }
        }
    }

    pub(super) fn start_conductor(&mut self, id: Id) {
        let now = self.now();
        self.tables.conductors[id].set(F::Alive, true);
        self.tables.conductors[id].touch(now);
        for node in self.nodes.ids() {
            if self.closest(&self.nodes[node].record) == Some(self.tables.conductors[id].uuid()) {
                self.move_node(node);
            }
        }
    }

    fn move_node(&mut self, id: Id) {
        let conductor = Value::from(self.closest(&self.nodes[id].record));
        self.nodes.update(id, |record| record.set(NodeField::Conductor, conductor));
        self.reconsider(id);
    }
}
