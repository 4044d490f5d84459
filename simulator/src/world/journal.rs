//! The journal's storage.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use jiff::Timestamp;
use pyrite_api_spec::admin::{Entry, Event};
use uuid::Uuid;

/// The node that a request or an entry concerns, as far as it is known.
#[derive(Clone, Default)]
pub struct Subject {
    pub name: Option<String>,
    pub uuid: Option<Uuid>,
}

/// Reads are kept apart, so that polling never pushes a verb out.
#[derive(Clone, Copy)]
pub enum Shelf {
    Reads,
    Changes,
}

impl Shelf {
    fn capacity(self) -> usize {
        match self {
            Self::Reads => 10_000,
            Self::Changes => 100_000,
        }
    }
}

#[derive(Default)]
pub struct Journal {
    pub(super) shelves: [VecDeque<Entry>; 2],
    pub(super) seq: u64,
    pub(super) dropped: u64,
    /// Every node that has had each name.
    pub(super) bearers: BTreeMap<String, BTreeSet<Uuid>>,
    /// The last name of each node, which a request for a deleted node's UUID is filed under.
    pub(super) last_names: BTreeMap<Uuid, String>,
}

impl Journal {
    pub fn seq(&self) -> u64 {
        self.seq
    }

    /// The newest entry that is no read.
    pub fn last_change(&self) -> u64 {
        self.shelves[Shelf::Changes as usize].back().map_or(0, |entry| entry.seq)
    }

    pub fn dropped(&self) -> u64 {
        self.dropped
    }

    pub fn push(&mut self, shelf: Shelf, at: Timestamp, subject: Subject, event: Event) -> u64 {
        let entries = &mut self.shelves[shelf as usize];
        if entries.len() >= shelf.capacity() {
            entries.pop_front();
            self.dropped += 1;
        }
        self.seq += 1;
        entries.push_back(Entry {
            seq: self.seq,
            at,
            node: subject.name,
            uuid: subject.uuid,
            event,
        });
        self.seq
    }

    /// A recent entry, to be completed. A request is entered before what it causes.
    pub fn amend(&mut self, shelf: Shelf, seq: u64) -> Option<&mut Entry> {
        self.shelves[shelf as usize].iter_mut().rfind(|entry| entry.seq == seq)
    }

    /// The entries after `seq`, oldest first.
    pub fn after(&self, seq: u64) -> impl Iterator<Item = &Entry> {
        let [mut reads, mut changes] = self.shelves.each_ref().map(|entries| {
            entries.range(entries.partition_point(|entry| entry.seq <= seq)..).peekable()
        });
        std::iter::from_fn(move || match (reads.peek(), changes.peek()) {
            (Some(read), Some(change)) if read.seq < change.seq => reads.next(),
            (_, Some(_)) => changes.next(),
            (_, None) => reads.next(),
        })
    }

    pub fn forget_entries(&mut self) {
        (self.shelves, self.seq, self.dropped) = Default::default();
    }

    /// What `/admin/journal` shows: the entries after `seq`, about one node if given.
    pub fn select(&self, node: Option<&str>, seq: u64) -> Vec<Entry> {
        let about = node.map(|node| self.about(node));
        let chosen =
            self.after(seq).filter(|entry| about.as_ref().is_none_or(|about| about(entry)));
        chosen.cloned().collect()
    }

    pub fn note_name(&mut self, uuid: Uuid, name: &str) {
        self.bearers.entry(name.to_owned()).or_default().insert(uuid);
        self.last_names.insert(uuid, name.to_owned());
    }

    pub fn last_name(&self, uuid: Uuid) -> Option<&str> {
        self.last_names.get(&uuid).map(String::as_str)
    }

    /// Tells the entries about the node with this UUID, or about any that has had this name.
    pub fn about(&self, ident: &str) -> impl Fn(&Entry) -> bool {
        let (own, bearers) = (Uuid::try_parse(ident).ok(), self.bearers.get(ident));
        move |entry| {
            let bears = |uuid| Some(uuid) == own || bearers.is_some_and(|all| all.contains(&uuid));
            entry.node.as_deref() == Some(ident) || entry.uuid.is_some_and(bears)
        }
    }
}
