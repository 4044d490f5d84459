//! All that the operator holds in memory, and who is woken when some of it changes.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Timestamp;
use pyrite_api_spec::ProvisionState;
use pyrite_api_spec::wire::NodeStatus;
use pyrite_provisioner::{Server, ops};
use serde_json::Value;
use uuid::Uuid;

use super::dry_run::Plan;
use super::nodes::{Moment, Nodes};
use super::queue::{Outcome, Queue, Target};
use super::slots::Slots;
use crate::cache::{Cache, Change, server_of};
use crate::crd::{HostState, OperationalStatus};
use crate::host::{Memory, Parsed, Slot, carried_state_of, host_of_node, is_running, is_working};
use crate::metrics::Metrics;
use crate::object::meta::{self, operational_status, state_of};
use crate::seam::{Key, Kind, Object, Selection, Timer, WatchEvent};
use crate::shard::Ownership;
use crate::{Settings, controllers};

pub struct State {
    settings: Arc<Settings>,
    metrics: Option<Arc<Metrics>>,
    pub cache: Cache,
    pub queue: Queue,
    pub nodes: Nodes,
    pub slots: Slots,
    pub grace_ends: Timestamp,
    pub late_machines_until: Timestamp,
    pub notes: BTreeMap<Key, Notes>,
    /// What a dry run last said that it would do.
    pub plans: BTreeMap<Target, Plan>,
}

/// What the last reconcile over a host left for the next.
pub struct Notes {
    /// Of the host as that reconcile last saw it.
    pub uid: String,
    pub version: String,
    /// Kept because most reconciles find the host unchanged, and parsing is much of their cost.
    pub parsed: Result<Parsed, String>,
    pub memory: Memory,
}

impl Notes {
    pub fn new(host: &Value, parsed: Result<Parsed, String>, memory: Memory) -> Self {
        Self { uid: meta::uid(host).into(), version: meta::version(host).into(), parsed, memory }
    }
}

impl State {
    pub fn new(settings: Arc<Settings>, metrics: Option<Arc<Metrics>>) -> Self {
        let (cache, nodes, slots, grace_ends, late_machines_until, notes, plans) =
            Default::default();
        let queue = Queue::new(metrics.clone());
        Self {
            settings,
            metrics,
            cache,
            queue,
            nodes,
            slots,
            grace_ends,
            late_machines_until,
            notes,
            plans,
        }
    }

    pub fn apply(&mut self, selection: &Selection, event: WatchEvent) {
        for change in self.cache.apply(selection, event) {
            self.changed(selection.kind, change, None);
            self.cache.pack_idle();
        }
    }

    /// Takes in an object that a reconcile, perhaps over a `host`, has read or written.
    pub fn refresh(&mut self, kind: Kind, object: &Object, host: Option<&Key>) {
        if let Some(change) = self.cache.refresh(kind, object) {
            self.changed(kind, change, host);
        }
    }

    pub fn observe_node(&mut self, status: NodeStatus, began: Moment) {
        let host = self.nodes.observe(status, began);
        self.node_changed(host);
    }

    pub fn node_is_gone(&mut self, uuid: Uuid) {
        let host = self.nodes.remove(uuid);
        self.node_changed(host);
    }

    pub fn first_sweep_done(&mut self) {
        self.nodes.swept = true;
        for host in self.slots.waiting() {
            self.queue.wake(Target::Host(host.clone()));
        }
    }

    /// A host that waits for the watcher asks Ironic nothing, and so would never learn of an outage.
    pub fn wake_for_outage(&mut self) {
        for host in self.nodes.distrust_unsettled() {
            self.node_changed(Some(host));
        }
        self.queue.wake_failed();
    }

    pub fn begin_grace(&mut self, ends: Timestamp) {
        self.grace_ends = ends;
        if self.cache.list(Kind::MACHINE_SET, None).next().is_some() {
            self.late_machines_until = ends;
        }
        let may_have_sent_a_verb = |host: &Value| {
            let idle = [OperationalStatus::Delayed, OperationalStatus::Detached];
            let bmc = host["spec"]["bmc"]["address"].as_str().and_then(|it| it.parse().ok());
            is_working(state_of(host))
                && !idle.contains(&operational_status(host))
                && bmc.is_none_or(|bmc: pyrite_provisioner::Bmc| bmc.boots_from_network())
        };
        let hosts = (self.cache.list(Kind::HOST, None)).filter(|(_, host)| {
            let host = host.peek();
            may_have_sent_a_verb(&host)
                && Ownership::of(&host, self.settings.shard.as_ref()).is_held()
        });
        self.slots.inherit(hosts.map(|(key, _)| key.clone()));
    }

    pub fn end_grace(&mut self) {
        for host in self.slots.end_grace() {
            self.queue.wake(Target::Host(host));
        }
        self.hand_out_slots();
    }

    pub fn request_slot(&mut self, host: &Key) -> Option<Slot> {
        let slot = self.slots.request(host, &self.nodes, self.settings.provisioning_limit.get());
        self.show_slots();
        slot
    }

    pub fn hand_out_slots(&mut self) {
        for host in self.slots.hand_out(&self.nodes, self.settings.provisioning_limit.get()) {
            self.queue.wake(Target::Host(host));
        }
        self.show_slots();
    }

    fn show_slots(&self) {
        if let Some(metrics) = &self.metrics {
            let limit = self.settings.provisioning_limit.get();
            metrics.show_slots(self.slots.in_use(&self.nodes), limit);
        }
    }

    pub fn finish(
        &mut self,
        target: &Target,
        outcome: Outcome,
        began: Timestamp,
        now: Timestamp,
    ) -> Vec<(Timestamp, Timer)> {
        self.cache.pack_idle();
        let Target::Host(key) = target else {
            return self.queue.finish(target, outcome, began, now);
        };
        let host = self.cache.get(Kind::HOST, key);
        let host = host
            .filter(|it| Ownership::of(it, self.settings.shard.as_ref()) != Ownership::Foreign)
            .cloned();
        let unseen = match (&host, self.notes.get(key)) {
            (Some(host), Some(notes)) => {
                let version = meta::version(host);
                version != notes.version && !meta::precedes(version, &notes.version)
            }
            (None, None) => false,
            _ => true,
        };
        if unseen {
            self.queue.wake(target.clone());
        }
        let timers = self.queue.finish(target, outcome, began, now);

        let stalled = self.notes.get(key).is_some_and(|notes| notes.memory.stall.is_some());
        if !self.queue.is_queued(target) && (stalled || !host.is_some_and(|host| keeps_slot(&host)))
        {
            self.slots.release(key);
            self.hand_out_slots();
        }
        timers
    }

    fn changed(&mut self, kind: Kind, change: Change, seen_by: Option<&Key>) {
        if let Some(metrics) = &self.metrics {
            let new = self.cache.get(kind, &change.key).map(Object::as_ref);
            metrics.object_changed(kind, &change.key, [change.old.as_deref(), new]);
            if kind == Kind::HOST {
                let is_ours =
                    |host: &&Value| Ownership::of(host, self.settings.shard.as_ref()).is_held();
                metrics.host_changed(&change.key, new.filter(is_ours));
            }
        }
        self.wake_controllers(kind, &change);
        if kind != Kind::HOST {
            for version in change.old.iter().chain(self.cache.get(kind, &change.key)) {
                let hosts = self.cache.dependents(kind, version).map(|host| Key::of(host));
                for host in hosts.filter(|host| Some(host) != seen_by) {
                    self.queue.wake(Target::Host(host));
                }
            }
            return self.check_still_held(kind, change.key);
        }
        let respecified = |old: &&Value| {
            self.cache.get(kind, &change.key).is_none_or(|new| new["spec"] != old["spec"])
        };
        for (kind, key) in
            change.old.as_deref().filter(respecified).map(meta::held_objects).unwrap_or_default()
        {
            self.check_still_held(kind, key);
        }
        for key in self.cache.subscriptions_of(&change.key).cloned().collect::<Vec<_>>() {
            self.check_still_held(Kind::SUBSCRIPTION, key);
        }
        let new = self.cache.get(kind, &change.key);
        let made_way = |old: &&Value| {
            new.is_none_or(|new| new["spec"] != old["spec"] || state_of(new) != state_of(old))
        };
        if let Some(old) = change.old.as_deref().filter(made_way) {
            for rival in self
                .cache
                .hosts_with_mac_of(old)
                .chain(self.cache.hosts_with_bmc_of(old))
                .map(|it| Key::of(it))
                .filter(|it| *it != change.key)
            {
                self.queue.wake(Target::Host(rival));
            }
        }
        let is_foreign = new.is_some_and(|it| {
            Ownership::of(it, self.settings.shard.as_ref()) == Ownership::Foreign
        });
        // Most changes during a reconcile are its own writes. `finish` finds those that were not.
        let target = Target::Host(change.key);
        if !self.queue.is_running(&target) || is_foreign {
            self.queue.wake(target);
        }
    }

    fn wake_controllers(&mut self, kind: Kind, change: &Change) {
        for (index, controller) in controllers::ALL.iter().enumerate() {
            if !controller.watches.contains(&kind) || !(controller.is_enabled)(&self.settings) {
                continue;
            }
            for version in change.old.iter().chain(self.cache.get(kind, &change.key)) {
                for key in (controller.woken_by)(&self.cache, &self.settings, kind, version) {
                    self.queue.wake(Target::Controller(index, key));
                }
            }
        }
    }

    fn check_still_held(&mut self, kind: Kind, key: Key) {
        if self.cache.get(kind, &key).is_some_and(|it| self.cache.is_left_over(kind, it)) {
            self.queue.wake(Target::Held(kind, key));
        }
    }

    /// Whether a host other than this one still needs the Secret.
    pub fn is_shared(&self, secret: &Key, host: &Key) -> bool {
        let secret = self.cache.get(Kind::SECRET, secret).into_iter();
        let mut holders = secret.flat_map(|secret| self.cache.holders(Kind::SECRET, secret));
        holders.any(|other| Key::of(other) != *host && state_of(other) != HostState::Deleting)
    }

    /// A host that is past registration with the same boot MAC as this one.
    pub fn mac_rival_of(&self, host: &Value) -> Option<Key> {
        use HostState::{Deleting, Registering, Unmanaged};
        let registered = |other: &&Object| {
            !matches!(carried_state_of(other), HostState::None | Unmanaged | Registering | Deleting)
        };
        let mut rivals =
            self.cache.hosts_with_mac_of(host).filter(registered).map(|other| Key::of(other));
        rivals.find(|other| *other != Key::of(host))
    }

    /// The other hosts that may name this one's server, and have not let go of it.
    pub fn bmc_rivals_of(&self, host: &Value) -> Vec<Object> {
        let is_rival = |other: &&Object| {
            Key::of(other) != Key::of(host) && state_of(other) != HostState::Deleting
        };
        self.cache.hosts_with_bmc_of(host).filter(is_rival).cloned().collect()
    }

    /// The nodes that keep this host from one of these servers.
    pub fn occupants(&self, servers: &[Server], host: &Key) -> Vec<Uuid> {
        let of_server = |server| {
            self.nodes.others_at(server, host).filter(move |node| self.occupies(node, server))
        };
        servers.iter().flat_map(of_server).map(|node| node.uuid).collect()
    }

    /// For a node that leads to this server: whether it is deployed or busy, or is kept there by a
    /// host that no longer names the server and is therefore nobody's rival.
    pub fn occupies(&self, node: &NodeStatus, server: &Server) -> bool {
        let owner = node.name.as_deref().and_then(host_of_node);
        let owner = owner.and_then(|owner| self.cache.get(Kind::HOST, &owner));
        // The node of any other host follows its new address, so that two can swap theirs.
        let keeps_it = |host: &Object| {
            server_of(host).is_none_or(|named| !named.may_be(server) && is_running(state_of(host)))
        };
        ops::holds_its_server(node) || ops::is_verified(node) && owner.is_some_and(keeps_it)
    }

    fn node_changed(&mut self, host: Option<Key>) {
        let Some(host) = host.filter(|host| self.settings.manages(&host.namespace)) else { return };
        let state = self.nodes.status_of(&host).and_then(|status| status.provision_state);
        if state == Some(ProvisionState::Enroll) || self.cache.get(Kind::HOST, &host).is_some() {
            self.queue.wake(Target::Host(host));
        }
    }
}

/// A host keeps its slot between the verbs of one operation, but not while it is stuck.
fn keeps_slot(host: &Value) -> bool {
    is_working(state_of(host))
        && operational_status(host) == OperationalStatus::Ok
        && meta::annotation(host, meta::PAUSED).is_none()
}
