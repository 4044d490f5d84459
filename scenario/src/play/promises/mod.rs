//! The operator's promises, judged from the journal, the servers and the cluster's history.

pub mod ending;
mod features;
pub mod pools;
pub mod terms;
mod writes;

use std::collections::{BTreeMap, BTreeSet};

use pyrite_api_spec::admin::{
    self, Entry, Event, NodeEvent, Power, ServerEvent, ServerSpec, Timing,
};
use pyrite_api_spec::{ProvisionState as State, Verb};
use pyrite_operator::Settings;
use pyrite_operator::seam::{Key, Kind, Object};
use pyrite_simulator::{NodeSummary, Simulator};
use serde_json::Value;
use uuid::Uuid;

pub use self::terms::Terms;
use self::terms::{Detach, REBOOT, STATUS, has_our_finalizer, is_annotated, is_in_doubt};
use super::requests::{is_about_pool, subject_of};
use crate::actions::PER_HOST;
use crate::check::{accepted_verb, host_of_node, node_name};
use crate::cluster::{Change, is_terminating};
use crate::file::HostName;
use crate::promise::Promise::{self, P1, P2, P4, P6, P7};
use crate::timeline::describe_effect;

/// The key in `extra` with which the operator marks the nodes that it creates.
const MARK: &str = "pyrite_host_uid";

pub struct Breach(pub Promise, pub String);

/// Who caused a change.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Actor {
    Operator,
    /// A request of an operator that has crashed since it sent it.
    CrashedOperator,
    /// A request that has outlived its sender's time-out.
    Overdue,
    Other,
}

/// What has happened to the hosts of one name.
#[derive(Default)]
pub struct Record {
    pub verbs: Vec<Verb>,
    pub events: Vec<String>,
    exists: bool,
    terms: Terms,
    /// The terms of the operator's last write to Ironic that has arrived.
    arriving: Terms,
    /// The terms of the request that the server is acting on.
    acting_on: Terms,
    /// The present deployment has been in `wait call-back`.
    has_waited: bool,
    /// Ironic has accepted an abort of the present work.
    interrupted: bool,
    /// The forced detach has fallen back to undeploying.
    fell_back: bool,
    /// The scenario has changed the server or node behind the operator's back, or swapped them.
    tampered: bool,
    /// Someone has rewritten its status, or given it the flag in the midst of its work.
    was_rewritten: bool,
    /// The BMC address of its latest version.
    bmc: Option<String>,
    /// It reached `provisioned` through `provisioning`.
    deployed_by_operator: bool,
    /// An update policy has at some time allowed its servicing.
    had_policy: bool,
    /// The user has rebooted it since last changing its resources, so the operator has had its chance.
    rebooted: bool,
    writes: u64,
}

pub struct Monitor {
    pub breach: Option<Breach>,
    pub pools: pools::Pools,
    /// Nothing has kept the operator from reacting in time.
    pub prompt: bool,
    /// A change to one object reaches the operator before a server that is then told to is off.
    pub caches_keep_up: bool,
    /// With shorter timing, a wait state can be over before any poll could see it.
    waits_are_long: bool,
    ironic: admin::Settings,
    provisioning_limit: usize,
    max_provisioning_retries: u32,
    records: BTreeMap<Key, Record>,
    hosts_of_nodes: BTreeMap<Uuid, Key>,
    /// The nodes that the journal last showed as busy. Some may be gone.
    busy_nodes: BTreeSet<Uuid>,
    /// Nodes that a crashed operator's request made, which no look-up could have been sure to find.
    latecomers: BTreeSet<Uuid>,
    /// Another client has made nodes, which a host may meet under any name.
    has_foreign_nodes: bool,
}

fn breach(promise: Promise, host: &Key, what: impl std::fmt::Display) -> Breach {
    Breach(promise, format!("{}: {what}", HostName::of(host).0))
}

fn is_busy(state: State) -> bool {
    use State::{CleanWait, Cleaning, Deleting, DeployWait, Deploying, InspectWait, Inspecting};
    matches!(
        state,
        Inspecting | InspectWait | Cleaning | CleanWait | Deploying | DeployWait | Deleting
    )
}

fn boots_from_network(node: &NodeSummary) -> bool {
    node.boot_interface.ends_with("pxe")
}

impl Monitor {
    pub fn new(ironic: &admin::Settings, operator: &Settings) -> Self {
        Self {
            breach: None,
            pools: pools::Pools::default(),
            prompt: true,
            caches_keep_up: ironic.timing != Timing::Instant && ironic.durations.is_empty(),
            waits_are_long: ironic.timing == Timing::Realistic && ironic.durations.is_empty(),
            ironic: ironic.clone(),
            provisioning_limit: operator.provisioning_limit.get(),
            max_provisioning_retries: operator.max_provisioning_retries,
            records: BTreeMap::new(),
            hosts_of_nodes: BTreeMap::new(),
            busy_nodes: BTreeSet::new(),
            latecomers: BTreeSet::new(),
            has_foreign_nodes: false,
        }
    }

    pub fn record(&self, host: &Key) -> Option<&Record> {
        self.records.get(host)
    }

    pub fn terms(&self, host: Option<&Key>) -> Terms {
        host.and_then(|host| self.record(host)).map(|record| record.terms).unwrap_or_default()
    }

    pub fn host_of(&self, node: Uuid) -> Option<Key> {
        self.hosts_of_nodes.get(&node).cloned()
    }

    /// What a BMC can do is plain to see at the end, so only other changes excuse anything.
    pub fn server_changed(&mut self, host: &Key, change: &ServerSpec) {
        let mut rest = change.clone();
        (rest.bmc.reachable, rest.bmc.soft_power) = (None, None);
        self.record_mut(host).tampered |= rest != ServerSpec::default();
    }

    fn resource_changed(&mut self, Change { kind, key, old, new }: &Change) {
        let asks = [old, new].map(|it| it.as_ref().map(|it| (&it["spec"], is_terminating(it))));
        let allows = |it: &Object| {
            it["spec"].as_object().into_iter().flatten().any(|(_, when)| when == "onReboot")
        };
        let record = self.record_mut(key);
        record.had_policy |= *kind == Kind::UPDATE_POLICY && new.as_ref().is_some_and(allows);
        record.rebooted = record.rebooted && asks[0] == asks[1];
    }

    fn note_reboot(&mut self, Change { key, old, new, .. }: &Change, simulator: &Simulator) {
        let in_service = |host: &&Object| {
            terms::state(host).ends_with("provisioned") && terms::detach_options(host).is_none()
        };
        let host = new.as_ref().filter(in_service);
        let asks = |host: &Object| is_annotated(host, REBOOT);
        let runs = || {
            let name = node_name(key);
            simulator.node(&name).is_some_and(|node| !node.locked && node.state == State::Active)
                && simulator.server(&name).is_some_and(|server| server.power == Power::On)
        };
        let starts = host.is_some_and(|host| asks(host) && host["status"]["poweredOn"] == true)
            && !old.as_ref().is_some_and(asks)
            && runs();
        let record = self.record_mut(key);
        record.rebooted = host.is_some() && (record.rebooted || starts);
    }

    pub fn cluster_changed(&mut self, change: &Change, actor: Actor, simulator: &Simulator) {
        let (old, new) = (change.old.as_deref(), change.new.as_deref());
        let found = self.pools.changed(change, actor);
        self.note(found.err());
        if let (Kind::EVENT, None, Some(event)) = (change.kind, old, new)
            && !is_about_pool(event)
        {
            self.record_mut(&subject_of(event))
                .events
                .extend(event["reason"].as_str().map(str::to_owned));
        }
        if PER_HOST.contains(&change.kind) {
            self.resource_changed(change);
        }
        if change.kind != Kind::HOST {
            return;
        }
        self.note_reboot(change, simulator);
        let record = self.record_mut(&change.key);
        record.exists = new.is_some();
        record.deployed_by_operator = match new.map(terms::state) {
            Some("provisioned") => record.deployed_by_operator,
            state => state == Some("provisioning"),
        };
        record.terms = new.map(|new| record.terms.next(old, new)).unwrap_or_default();
        record.fell_back &= record.terms.detach == Some(Detach::Forced) && !record.terms.paused;

        let released =
            old.filter(|old| has_our_finalizer(old) && !new.is_some_and(has_our_finalizer));
        let [old_bmc, new_bmc] = [old, new].map(|host| host?["spec"]["bmc"]["address"].as_str());
        let moved = old_bmc.zip(new_bmc).is_some_and(|(old, new)| old != new);
        record.tampered |= moved || (released.is_some() && actor == Actor::Other);
        // A host that is torn away leaves its node behind.
        record.bmc = new_bmc.or(old_bmc.filter(|_| record.tampered)).map(String::from);
        if let Some(new) = new.filter(|_| actor == Actor::Other) {
            let is_working = matches!(terms::state(new), "provisioning" | "deprovisioning");
            record.was_rewritten |= old.is_some_and(|old| old["status"] != new["status"])
                || is_annotated(new, STATUS)
                || is_working && new["spec"]["externallyProvisioned"] == true;
        }
        if actor == Actor::Operator && new.is_some_and(is_in_doubt) && !old.is_some_and(is_in_doubt)
        {
            self.note(self.check_doubt(&change.key, simulator));
        }
        let record = self.record_mut(&change.key);
        let delayed = new.is_some_and(|host| host["status"]["operationalStatus"] == "delayed");
        if delayed && !record.tampered && new_bmc.is_some_and(|it| it.contains("virtualmedia")) {
            return self.note(Some(breach(
                P6,
                &change.key,
                "it is delayed although it boots an ISO",
            )));
        }
        if let Some(released) = released.filter(|_| actor == Actor::Operator) {
            self.note(self.check_release(released, simulator));
        }
    }

    /// The operator's own work, its crashes and a lost database are no cause for doubt.
    fn check_doubt(&self, host: &Key, simulator: &Simulator) -> Option<Breach> {
        let record = self.record(host)?;
        let server = |record: &Record| Some(simulator.server_at(record.bmc.as_ref()?)?.bmc.address);
        let is_shared =
            self.records.iter().any(|(key, other)| key != host && server(other) == server(record));
        let is_meddled_with = record.tampered || record.was_rewritten || self.has_foreign_nodes;
        (!is_meddled_with && !is_shared).then(|| breach(P7, host, "it is in doubt for no reason"))
    }

    fn check_release(&self, released: &Value, simulator: &Simulator) -> Option<Breach> {
        let key = Key::of(released);
        let name = node_name(&key);
        let by_id =
            released["status"]["provisioning"]["ID"].as_str().and_then(|id| simulator.node(id));
        let by_id = by_id.filter(|node| node.name.as_deref().and_then(host_of_node).is_none());
        let node =
            simulator.node(&name).or(by_id).filter(|node| !self.latecomers.contains(&node.uuid))?;
        // The node in use that an earlier host has left is not this one's to remove.
        let is_its_own = released["status"]["provisioning"]["ID"] == node.uuid.to_string()
            || node.extra[MARK] == released["metadata"]["uid"]
            || matches!(node.state, State::Enroll | State::Manageable | State::Available);
        is_its_own.then(|| breach(P4, &key, "the finalizer went although the node is still there"))
    }

    pub fn world_changed(&mut self, entry: &Entry, actor: Actor, simulator: &Simulator) {
        if matches!(&entry.event, Event::Request(request) if request.method == "GET") {
            return;
        }
        if let (Event::Transition { to, .. }, Some(uuid)) = (&entry.event, entry.uuid) {
            self.busy_nodes.remove(&uuid);
            self.busy_nodes.extend(is_busy(*to).then_some(uuid));
        }
        self.has_foreign_nodes |=
            actor == Actor::Other && entry.event == Event::Node { event: NodeEvent::Created };
        let (Some(uuid), Some(host)) = (entry.uuid, entry.node.as_deref().and_then(host_of_node))
        else {
            return;
        };
        self.hosts_of_nodes.entry(uuid).or_insert_with(|| host.clone());
        let (prompt, calm) = (self.prompt, self.prompt && self.waits_are_long);
        let record = self.record_mut(&host);
        let found = match &entry.event {
            Event::Request(request) if request.applied => {
                let verb = accepted_verb(entry);
                record.verbs.extend(verb);
                record.interrupted |= verb == Some(Verb::Abort);
                record.tampered |= actor == Actor::Other;
                if request.target.is_some() {
                    record.acting_on =
                        if actor == Actor::Other { Terms::default() } else { record.arriving };
                }
                None
            }
            Event::Server { event, .. } if record.acting_on.detach == Some(Detach::AtRest) => {
                Some(breach(
                    P1,
                    &host,
                    format_args!("the host is detached, yet its server {}", describe_effect(event)),
                ))
            }
            Event::Server { event: ServerEvent::EraseStarted, .. } if record.fell_back && calm => {
                Some(breach(
                    P2,
                    &host,
                    "the cleaning after a forced detach was not aborted at its first wait state",
                ))
            }
            Event::Transition { from, to } => {
                // Only a request that was held up can meet a deployment that has finished.
                let over = *to == State::Available || (*to == State::Active && prompt);
                record.has_waited = *to == State::DeployWait || (record.has_waited && !over);
                record.interrupted &= !is_busy(*to) || is_busy(*from);
                let starts = is_busy(*to)
                    && !is_busy(*from)
                    && !matches!(actor, Actor::Other | Actor::Overdue);
                starts.then(|| self.check_limit(&host, uuid, simulator)).flatten()
            }
            Event::Node { event: NodeEvent::Created } => {
                if matches!(actor, Actor::CrashedOperator | Actor::Overdue) {
                    self.latecomers.insert(uuid);
                }
                self.check_single_node(&host, uuid, simulator)
            }
            _ => None,
        };
        self.note(found);
    }

    /// The system has gone quiet, so a forced detach has had every chance to abort.
    pub fn went_quiet(&mut self, simulator: &Simulator) {
        let forced = |(_, record): &(&Key, &Record)| {
            record.terms.detach == Some(Detach::Forced)
                && !record.terms.paused
                && !record.interrupted
        };
        let waits = |node: NodeSummary| !node.locked && is_busy(node.state);
        let mut hosts = self.records.iter().filter(forced).map(|(host, _)| host);
        let stuck =
            hosts.find(|host| self.prompt && simulator.node(&node_name(host)).is_some_and(waits));
        self.note(
            stuck.map(|host| breach(P2, host, "the detach is forced, but nothing was aborted")),
        );
    }

    fn check_limit(&self, host: &Key, started: Uuid, simulator: &Simulator) -> Option<Breach> {
        let nodes = self.busy_nodes.iter().filter_map(|uuid| simulator.node(&uuid.to_string()));
        let counts = |node: &NodeSummary| {
            boots_from_network(node) && (node.uuid == started || is_busy(node.state))
        };
        let busy: Vec<_> = nodes.filter(counts).collect();
        let (count, limit) = (busy.len(), self.provisioning_limit);
        (count > limit && busy.iter().any(|node| node.uuid == started)).then(|| {
            breach(
                P6,
                host,
                format_args!("its verb made {count} hosts busy, and the limit is {limit}"),
            )
        })
    }

    fn check_single_node(
        &self,
        host: &Key,
        created: Uuid,
        simulator: &Simulator,
    ) -> Option<Breach> {
        let nodes = simulator.nodes();
        let mark = &nodes.iter().find(|node| node.uuid == created)?.extra[MARK];
        let count =
            nodes.iter().filter(|node| !mark.is_null() && node.extra[MARK] == *mark).count();
        (count > 1).then(|| breach(P4, host, format_args!("it has {count} nodes")))
    }

    fn record_mut(&mut self, host: &Key) -> &mut Record {
        self.records.entry(host.clone()).or_default()
    }

    /// The first breach is the one to explain.
    fn note(&mut self, found: Option<Breach>) {
        self.breach = self.breach.take().or(found);
    }
}
