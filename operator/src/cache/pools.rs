//! Indexes that spare the pool controllers a walk through every host and Machine.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::{Index, reindex};
use crate::object::links;
use crate::object::member::Member;
use crate::seam::{Key, Kind};

/// A namespace and a host selector. The Machines that have it take hosts in the order of their names.
type Line = (String, String);

#[derive(Default)]
pub struct Pools {
    free: BTreeSet<Key>,
    /// Hosts, by the Machine that they name.
    claimed: Index<Key>,
    /// The Machines that are looking for a host.
    lines: Index<Line>,
    /// By the UID of their set.
    members: BTreeMap<String, BTreeMap<Key, Member>>,
}

impl Pools {
    pub fn free_hosts<'a>(&'a self, namespace: &'a str) -> impl Iterator<Item = &'a Key> {
        let from_first = self.free.range(Key::new(namespace, "")..);
        from_first.take_while(move |host| host.namespace == namespace)
    }

    pub fn hosts_of(&self, machine: &Key) -> impl Iterator<Item = &Key> + use<'_> {
        self.claimed.get(machine).into_iter().flatten()
    }

    /// How many Machines that want the same hosts as this one get theirs first.
    pub fn place_in_line(&self, machine: &Value) -> usize {
        let Some(line) = self.lines.get(&line_of(machine)) else { return 0 };
        line.range(..Key::of(machine)).filter(|other| !self.claimed.contains_key(other)).count()
    }

    /// The first `count` Machines of each line.
    pub fn heads_of_lines(&self, namespace: &str, count: usize) -> Vec<Key> {
        let from_first = self.lines.range((namespace.to_owned(), String::new())..);
        let lines = from_first.take_while(|((of, _), _)| of == namespace);
        lines.flat_map(|(_, line)| line.iter().take(count).cloned()).collect()
    }

    pub fn members(&self, set_uid: &str) -> impl Iterator<Item = (&Key, &Member)> + use<'_> {
        self.members.get(set_uid).into_iter().flatten()
    }

    pub(super) fn host_changed(&mut self, key: &Key, versions @ [_, new]: [Option<&Value>; 2]) {
        reindex(&mut self.claimed, key, versions, |host| Vec::from_iter(links::machine_of(host)));
        if new.is_some_and(links::is_free) {
            self.free.insert(key.clone());
        } else {
            self.free.remove(key);
        }
    }

    pub(super) fn machine_changed(&mut self, key: &Key, versions: [Option<&Value>; 2]) {
        let lines = |it: &Value| Vec::from_iter(Member::of(it).wants_host().then(|| line_of(it)));
        reindex(&mut self.lines, key, versions, lines);

        let [old, new] = versions
            .map(|machine| Some((links::controller_uid(machine?, Kind::MACHINE_SET)?, machine?)));
        if let Some((set, _)) = old
            && let Some(members) = self.members.get_mut(set)
            && members.remove(key).is_some()
            && members.is_empty()
        {
            self.members.remove(set);
        }
        if let Some((set, machine)) = new {
            self.members.entry(set.into()).or_default().insert(key.clone(), Member::of(machine));
        }
    }
}

fn line_of(machine: &Value) -> Line {
    (Key::of(machine).namespace, links::selector_text(machine))
}
