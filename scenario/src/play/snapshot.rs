//! What a check gets to see of the system.

use std::collections::BTreeSet;

use pyrite_api_spec::admin::{Server, Wait};
use pyrite_api_spec::{Gather, Verb};
use pyrite_operator::seam::{Key, Kind, Object};
use serde_json::Value;

use super::System;
use crate::check::{Answered, View};
use crate::file::{HostName, Requests, Selection};
use crate::names::node_name;
use crate::subset::difference;

/// The objects that match a selection, kept up to date from the history: a count is asked for after
/// every event.
#[derive(Clone)]
pub struct Tally {
    selection: Selection,
    matching: BTreeSet<Key>,
    read: usize,
}

impl System {
    pub fn set_mark(&mut self) {
        (self.marked, self.answered) = (self.cluster.history().len(), Answered::default());
    }

    /// For `wait` and `never`, to which a state counts even if it came and went within one event.
    pub fn lately(&self) -> Snapshot<'_> {
        Snapshot { system: self, since: Some(self.journal_before) }
    }

    pub fn presently(&self) -> Snapshot<'_> {
        Snapshot { system: self, since: None }
    }
}

pub struct Snapshot<'a> {
    system: &'a System,
    since: Option<u64>,
}

impl View for Snapshot<'_> {
    fn host(&self, host: &HostName) -> Option<Object> {
        self.system.cluster.get(Kind::HOST, &host.key()).cloned()
    }

    fn object(&self, kind: Kind, key: &Key) -> Option<Object> {
        self.system.cluster.get(kind, key).cloned()
    }

    fn count(&self, selection: &Selection) -> u64 {
        let (cluster, mut tallies) = (&self.system.cluster, self.system.tallies.borrow_mut());
        let matches = |object: &Object| {
            Key::of(object).namespace == selection.namespace
                && difference(&selection.has, object).is_none()
        };
        let place = tallies.iter().position(|it| it.selection == *selection).unwrap_or_else(|| {
            let matching = cluster
                .list(selection.kind)
                .filter(|it| matches(it))
                .map(|it| Key::of(it))
                .gather();
            tallies.push(Tally {
                selection: selection.clone(),
                matching,
                read: cluster.history().len(),
            });
            tallies.len() - 1
        });
        let Tally { matching, read, .. } = &mut tallies[place];
        let unread = &cluster.history()[std::mem::replace(read, cluster.history().len())..];
        for change in unread.iter().filter(|change| change.kind == selection.kind) {
            match change.new.as_ref().is_some_and(matches) {
                true => matching.insert(change.key.clone()),
                false => matching.remove(&change.key),
            };
        }
        matching.len() as u64
    }

    fn has_changed(&self, kind: Kind, object: &Value) -> bool {
        let key = Key::of(object);
        let mut changes = self.system.cluster.history().iter().skip(self.system.marked);
        changes.any(|change| change.kind == kind && change.key == key)
    }

    fn node(&self, host: &HostName) -> Option<Value> {
        self.system.simulator.node_record(&node_name(&host.key()))
    }

    fn answered(&self, requests: &Requests) -> u64 {
        self.system.answered.count(requests.node.as_ref().map(HostName::key), &requests.pattern)
    }

    fn events(&self, host: &HostName) -> Vec<String> {
        self.system
            .judge
            .record(&host.key())
            .map(|record| record.events.clone())
            .unwrap_or_default()
    }

    fn server(&self, host: &HostName) -> Option<Server> {
        // A node of the host's name can be left from another host, and lead to another server.
        let (simulator, stored) = (&self.system.simulator, self.host(host));
        let address = stored.as_ref().and_then(|host| host["spec"]["bmc"]["address"].as_str());
        address
            .and_then(|it| simulator.server_at(it))
            .or_else(|| simulator.server(&node_name(&host.key())))
    }

    fn verbs(&self, host: &HostName) -> Vec<Verb> {
        self.system.judge.record(&host.key()).map(|record| record.verbs.clone()).unwrap_or_default()
    }

    fn unmet(&self, node: Option<&HostName>, wait: &Wait) -> Option<String> {
        let mut wait = Wait { node: node.map(|host| node_name(&host.key())), ..wait.clone() };
        let unmet = |wait: &_| {
            self.system.simulator.unmet(wait).unwrap_or_else(|error| Some(error.to_string()))
        };
        let seen = unmet(&wait)?;
        wait.after = self.since.filter(|since| {
            *since < self.system.journal_read && (wait.state.is_some() || wait.step.is_some())
        });
        (wait.after.is_none() || unmet(&wait).is_some()).then_some(seen)
    }

    fn trapped(&self) -> bool {
        self.system.traps.last_has_sprung()
    }
}
