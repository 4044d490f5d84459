//! What is known of Ironic's nodes, from the watcher and from the reconciles.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use jiff::Timestamp;
use pyrite_api_spec::wire::{Node, NodeStatus};
use pyrite_provisioner::Server;
use pyrite_provisioner::ops::{self, Activity};
use tokio::sync::Notify;
use uuid::Uuid;

use crate::host::host_of_node;
use crate::runtime::servers::Servers;
use crate::seam::Key;

/// A point in the order of reads and writes. A clock could not tell apart those of one instant.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment(u64);

/// Why a node must be looked at again, whether or not it seems busy.
#[derive(Clone, Copy, Debug, Default)]
pub struct Recheck {
    /// Its host is to be woken by that look, even if nothing has changed.
    pub wake: bool,
    /// A request may have made it busy.
    pub busy: bool,
}

struct Entry {
    status: NodeStatus,
    /// The rest of the node, as a reconcile last read it.
    settings: Option<Arc<Node>>,
    host: Option<Key>,
    /// An observation that began before this is out of date.
    as_of: Moment,
    recheck: Option<Recheck>,
}

#[derive(Default)]
pub struct Nodes {
    entries: BTreeMap<Uuid, Entry>,
    by_host: BTreeMap<Key, Uuid>,
    /// The nodes that must be checked again, or that Ironic is working on.
    unsettled: BTreeSet<Uuid>,
    servers: Servers,
    clock: Moment,
    /// Set by a write whose effect is awaited, so that the watcher looks soon.
    pub hurry: bool,
    pub swept: bool,
    /// Since when the watcher has had no answer.
    pub outage: Option<Timestamp>,
    signal: Arc<Notify>,
}

impl Nodes {
    /// Notified when the watcher has something new to look at.
    pub fn signal(&self) -> Arc<Notify> {
        Arc::clone(&self.signal)
    }

    pub fn moment(&mut self) -> Moment {
        self.clock.0 += 1;
        self.clock
    }

    pub fn count(&self) -> usize {
        self.entries.len()
    }

    pub fn unsettled(&self) -> &BTreeSet<Uuid> {
        &self.unsettled
    }

    pub fn any_to_recheck(&self) -> bool {
        self.unsettled_entries().any(|entry| entry.recheck.is_some())
    }

    pub fn status_of(&self, host: &Key) -> Option<&NodeStatus> {
        Some(&self.entries.get(self.by_host.get(host)?)?.status)
    }

    /// The host's node as last read, with the watcher's latest status.
    pub fn node_of(&self, host: &Key) -> Option<Arc<Node>> {
        self.entries.get(self.by_host.get(host)?)?.settings.clone()
    }

    /// Whether [`Self::others_at`] can miss a node, until [`Self::learn_servers`] is called.
    pub fn lacks_servers(&self) -> bool {
        !self.swept || !self.servers.are_known()
    }

    pub fn learn_servers(&mut self, nodes: &[Node]) {
        for node in nodes.iter().filter(|it| self.entries.contains_key(&it.status.uuid)) {
            self.servers.learn(node.status.uuid, Server::of(node));
        }
    }

    /// The nodes that may lead to this server, but for the host's own.
    pub fn others_at<'a>(
        &'a self,
        server: &'a Server,
        host: &'a Key,
    ) -> impl Iterator<Item = &'a NodeStatus> {
        let entries = self.servers.nodes_at(server).filter_map(|uuid| self.entries.get(&uuid));
        entries.filter(move |entry| entry.host.as_ref() != Some(host)).map(|entry| &entry.status)
    }

    /// The host of each node that takes up a provisioning slot, if it has one.
    pub fn busy_hosts(&self) -> impl Iterator<Item = Option<&Key>> {
        let busy = |entry: &&Entry| {
            ops::takes_capacity(&entry.status) || entry.recheck.is_some_and(|it| it.busy)
        };
        self.unsettled_entries().filter(busy).map(|entry| entry.host.as_ref())
    }

    /// Has the hosts of busy nodes read them afresh, and names those hosts.
    pub fn distrust_unsettled(&mut self) -> Vec<Key> {
        let entries = self.entries.iter_mut().filter(|(uuid, _)| self.unsettled.contains(uuid));
        let forget = |(_, entry): (_, &mut Entry)| {
            entry.settings = None;
            entry.host.clone()
        };
        entries.filter_map(forget).collect()
    }

    /// Takes in a node that a reconcile has just read or written.
    pub fn record(&mut self, host: &Key, node: &Arc<Node>) {
        let (status, as_of) = (node.status.clone(), self.moment());
        self.servers.learn(status.uuid, Server::of(node));
        // A request whose reply was lost may land yet.
        let recheck = self.entries.get(&status.uuid).and_then(|entry| entry.recheck);
        self.put(Entry {
            status,
            settings: Some(Arc::clone(node)),
            host: Some(host.clone()),
            as_of,
            recheck,
        });
    }

    pub fn recheck(&mut self, uuid: Uuid, new: Recheck) {
        let as_of = self.moment();
        if let Some(mut entry) = self.take(uuid) {
            let old = entry.recheck.unwrap_or_default();
            entry.recheck =
                Some(Recheck { wake: old.wake || new.wake, busy: old.busy || new.busy });
            self.put(Entry { as_of, ..entry });
            self.signal.notify_one();
        }
    }

    /// Takes in the watcher's view of a node, and gives the host to wake.
    pub fn observe(&mut self, status: NodeStatus, began: Moment) -> Option<Key> {
        let uuid = status.uuid;
        if let Some(entry) = self.entries.get(&uuid) {
            let same = entry.status == status;
            if entry.as_of > began && !same {
                // Either reading may be the later one.
                self.recheck(uuid, Recheck::default());
                return None;
            }
            if entry.as_of > began || (same && entry.recheck.is_none()) {
                return None;
            }
        }
        let old = self.take(uuid);
        let wake = old
            .as_ref()
            .is_none_or(|old| old.status != status || old.recheck.is_some_and(|it| it.wake));
        let (mut settings, known_host) = old.map_or((None, None), |old| (old.settings, old.host));
        // Work that has ended may have been another client's, and have changed the rest of the node.
        // A new fault may be due to settings that a restore has put back.
        // Only the whole node says which place a new step has in its list.
        settings.take_if(|node| {
            node.status.provision_updated_at != status.provision_updated_at
                && Activity::of(&status).is_none()
                || status.fault.is_some() && node.status.fault.is_none()
                || ops::running_step(&status)
                    .is_some_and(|it| Some(it) != ops::running_step(&node.status))
        });
        if let Some(node) = &mut settings {
            Arc::make_mut(node).status = status.clone();
        }
        let host = status.name.as_deref().and_then(host_of_node).or(known_host);
        self.put(Entry { status, settings, host: host.clone(), as_of: began, recheck: None });
        host.filter(|_| wake)
    }

    /// The known nodes that a sweep did not list. Only a read of each can prove it gone.
    pub fn missing_from(&self, listed: &BTreeSet<Uuid>, began: Moment) -> Vec<Uuid> {
        let missing = self
            .entries
            .iter()
            .filter(|(uuid, entry)| entry.as_of < began && !listed.contains(uuid));
        missing.map(|(uuid, _)| *uuid).collect()
    }

    /// Drops a node that Ironic no longer has, and gives its host.
    pub fn remove(&mut self, uuid: Uuid) -> Option<Key> {
        self.servers.forget(uuid);
        self.take(uuid)?.host
    }

    fn take(&mut self, uuid: Uuid) -> Option<Entry> {
        let entry = self.entries.remove(&uuid)?;
        self.unsettled.remove(&uuid);
        if let Some(host) = entry.host.as_ref().filter(|host| self.by_host.get(host) == Some(&uuid))
        {
            self.by_host.remove(host);
        }
        Some(entry)
    }

    fn put(&mut self, entry: Entry) {
        let (uuid, status) = (entry.status.uuid, &entry.status);
        let was_unsettled = self.unsettled.contains(&uuid);
        self.take(uuid);
        if entry.recheck.is_some() || status.reservation.is_some() || Activity::of(status).is_some()
        {
            self.unsettled.insert(uuid);
            if !was_unsettled {
                self.signal.notify_one();
            }
        }
        // The reconcile that makes a node tells its server, but the watcher may be first.
        if ops::is_verified(status) {
            self.servers.note_occupant(uuid);
        }
        if let Some(host) = &entry.host {
            self.by_host.insert(host.clone(), uuid);
        }
        self.entries.insert(uuid, entry);
    }

    fn unsettled_entries(&self) -> impl Iterator<Item = &Entry> {
        self.unsettled.iter().filter_map(|uuid| self.entries.get(uuid))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn status(state: &str) -> NodeStatus {
        serde_json::from_value(
            json!({"name": "lab~a", "provision_state": state, "boot_interface": "ipxe"}),
        )
        .unwrap()
    }

    #[test]
    fn only_an_observation_begun_after_a_write_answers_it() {
        let (mut nodes, host) = (Nodes::default(), Some(Key::new("lab", "a")));
        let before = nodes.moment();
        assert_eq!(nodes.observe(status("manageable"), before), host);
        nodes.recheck(Uuid::nil(), Recheck { wake: true, busy: true });

        assert_eq!(nodes.observe(status("manageable"), before), None);
        assert_eq!(nodes.busy_hosts().count(), 1);

        let after = nodes.moment();
        assert_eq!(nodes.observe(status("manageable"), after), host, "woken although unchanged");
        assert_eq!(nodes.busy_hosts().count(), 0);
        let later = nodes.moment();
        assert_eq!(nodes.observe(status("manageable"), later), None);
    }
}
