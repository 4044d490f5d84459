//! The provisioning limit: how many network-booted hosts may be busy at once.
//!
//! A host counts from the moment it is granted a slot, which is before Ironic shows it as busy.

use std::collections::{BTreeSet, VecDeque};

use super::nodes::Nodes;
use crate::host::Slot;
use crate::seam::Key;

#[derive(Default)]
pub struct Slots {
    granted: BTreeSet<Key>,
    /// Hosts that the last operator was working on. They count until the grace ends: our own work
    /// on one may be over by the time that a late verb lands.
    inherited: BTreeSet<Key>,
    waiting: VecDeque<Key>,
}

impl Slots {
    pub fn inherit(&mut self, hosts: impl IntoIterator<Item = Key>) {
        self.inherited.extend(hosts);
    }

    /// Names the hosts whose wait was [`Slot::Unsettled`].
    pub fn end_grace(&mut self) -> Vec<Key> {
        let inherited = std::mem::take(&mut self.inherited);
        inherited.into_iter().filter(|host| self.waiting.contains(host)).collect()
    }

    /// Grants a slot, or puts the host in line for one. `None` until Ironic's nodes are known.
    pub fn request(&mut self, host: &Key, nodes: &Nodes, limit: usize) -> Option<Slot> {
        let granted =
            self.granted.contains(host) || (nodes.swept && self.has_room(host, nodes, limit));
        if granted {
            self.waiting.retain(|waiting| waiting != host);
            self.granted.insert(host.clone());
        } else if !self.waiting.contains(host) {
            self.waiting.push_back(host.clone());
        }
        nodes.swept.then_some(match granted {
            true => Slot::Granted,
            false if self.inherited.contains(host) => Slot::Unsettled,
            false => Slot::Denied,
        })
    }

    pub fn release(&mut self, host: &Key) {
        self.granted.remove(host);
    }

    /// Hands free slots to the hosts that have waited longest, and names them.
    pub fn hand_out(&mut self, nodes: &Nodes, limit: usize) -> Vec<Key> {
        let mut served = Vec::new();
        while nodes.swept
            && self.waiting.front().is_some_and(|host| self.has_room(host, nodes, limit))
            && let Some(host) = self.waiting.pop_front()
        {
            self.granted.insert(host.clone());
            served.push(host);
        }
        served
    }

    pub fn waiting(&self) -> impl Iterator<Item = &Key> {
        self.waiting.iter()
    }

    pub fn in_use(&self, nodes: &Nodes) -> usize {
        let unclaimed = nodes.busy_hosts().filter(|host| !host.is_some_and(|it| self.claims(it)));
        self.granted.union(&self.inherited).count() + unclaimed.count()
    }

    fn claims(&self, host: &Key) -> bool {
        self.granted.contains(host) || self.inherited.contains(host)
    }

    fn has_room(&self, host: &Key, nodes: &Nodes, limit: usize) -> bool {
        nodes.busy_hosts().any(|busy| busy == Some(host))
            || self.in_use(nodes) - usize::from(self.claims(host)) < limit
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn swept() -> Nodes {
        let mut nodes = Nodes::default();
        nodes.swept = true;
        nodes
    }

    #[test]
    fn slots_go_to_the_hosts_that_waited_longest() {
        let (mut slots, nodes) = (Slots::default(), swept());
        let [a, b, c] = ["a", "b", "c"].map(|name| Key::new("lab", name));
        let answers = [&a, &c, &b].map(|host| slots.request(host, &nodes, 1));
        assert_eq!(answers, [Slot::Granted, Slot::Denied, Slot::Denied].map(Some));
        slots.release(&a);
        assert_eq!(slots.hand_out(&nodes, 1), [c]);
    }

    #[test]
    fn an_inherited_host_is_not_told_that_it_is_delayed_until_the_grace_ends() {
        let (mut slots, nodes) = (Slots::default(), swept());
        let [a, b] = ["a", "b"].map(|name| Key::new("lab", name));
        slots.inherit([a.clone(), b]);
        assert_eq!(slots.request(&a, &nodes, 1), Some(Slot::Unsettled));
        assert_eq!(slots.end_grace(), [a]);
    }

    #[test]
    fn the_last_operators_hosts_count_until_the_grace_ends() {
        let (mut slots, nodes) = (Slots::default(), swept());
        let [old, new] = ["old", "new"].map(|name| Key::new("lab", name));
        slots.inherit([old]);
        assert_eq!(slots.request(&new, &nodes, 1), Some(Slot::Denied));
        slots.end_grace();
        assert_eq!(slots.hand_out(&nodes, 1), [new]);
    }
}
