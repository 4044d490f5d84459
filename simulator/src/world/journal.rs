//! The journal's storage.

use std::collections::VecDeque;
use std::sync::Arc;

use jiff::Timestamp;
use pyrite_api_spec::admin::{Entry, Event};
use serde_json::Value;

use super::World;
use crate::message::Subject;

/// Reads are kept apart, so that polling never pushes a verb out.
#[derive(Clone, Copy)]
pub enum Shelf {
    Reads,
    Changes,
}

impl Shelf {
    /// How many entries it keeps, and how many bytes of what clients have sent.
    fn capacity(self) -> (usize, usize) {
        match self {
            Self::Reads => (10_000, 16 << 20),
            Self::Changes => (100_000, 256 << 20),
        }
    }
}

/// About how much memory the client's part of an entry takes. It is the same on every computer.
fn weight(entry: &Entry) -> usize {
    fn of_value(value: &Value) -> usize {
        match value {
            Value::String(text) => 32 + text.len(),
            Value::Array(items) => 32 + items.iter().map(of_value).sum::<usize>(),
            Value::Object(map) => {
                640 + map.iter().map(|(key, it)| key.len() + of_value(it)).sum::<usize>()
            }
            _ => 32,
        }
    }
    match &entry.event {
        Event::Request(sent) => {
            let query = sent.query.as_ref().map_or(0, String::len);
            // The path may be there again, as the node's name.
            2 * sent.path.len() + query + sent.body.as_ref().map_or(0, of_value)
        }
        Event::Rule { then, .. } => then.fail.as_ref().map_or(0, String::len),
        _ => 0,
    }
}

#[derive(Clone, Default)]
pub struct Entries {
    pub(super) kept: VecDeque<Arc<Entry>>,
    weight: usize,
}

impl From<VecDeque<Entry>> for Entries {
    fn from(kept: VecDeque<Entry>) -> Self {
        Self {
            weight: kept.iter().map(weight).sum(),
            kept: kept.into_iter().map(Arc::new).collect(),
        }
    }
}

#[derive(Clone, Default)]
pub struct Journal {
    pub(super) shelves: [Entries; 2],
    pub(super) seq: u64,
    pub(super) dropped: u64,
}

impl Journal {
    pub fn seq(&self) -> u64 {
        self.seq
    }

    /// The newest entry that is no read.
    pub fn last_change(&self) -> u64 {
        self.shelves[Shelf::Changes as usize].kept.back().map_or(0, |entry| entry.seq)
    }

    pub fn dropped(&self) -> u64 {
        self.dropped
    }

    pub fn push(&mut self, shelf: Shelf, at: Timestamp, subject: Subject, event: Event) -> u64 {
        self.seq += 1;
        let entry = Entry { seq: self.seq, at, node: subject.name, uuid: subject.uuid, event };
        let (entries, (most, heaviest)) = (&mut self.shelves[shelf as usize], shelf.capacity());
        entries.weight += weight(&entry);
        while (entries.kept.len() >= most || entries.weight > heaviest)
            && let Some(oldest) = entries.kept.pop_front()
        {
            entries.weight -= weight(&oldest);
            self.dropped += 1;
        }
        entries.kept.push_back(Arc::new(entry));
        self.seq
    }

    /// A recent entry, to be completed. A request is entered before what it causes.
    pub fn amend(&mut self, shelf: Shelf, seq: u64) -> Option<&mut Entry> {
        self.shelves[shelf as usize]
            .kept
            .iter_mut()
            .rfind(|entry| entry.seq == seq)
            .map(Arc::make_mut)
    }

    /// The entries after `seq`, oldest first.
    pub fn after(&self, seq: u64) -> impl Iterator<Item = &Entry> {
        let [mut reads, mut changes] =
            self.shelves.each_ref().map(|Entries { kept: entries, .. }| {
                entries.range(entries.partition_point(|entry| entry.seq <= seq)..).peekable()
            });
        std::iter::from_fn(move || match (reads.peek(), changes.peek()) {
            (Some(read), Some(change)) if read.seq < change.seq => reads.next(),
            (_, Some(_)) => changes.next(),
            (_, None) => reads.next(),
        })
        .map(|entry| &**entry)
    }

    pub fn forget_entries(&mut self) {
        (self.shelves, self.seq, self.dropped) = Default::default();
    }
}

impl World {
    /// What `/admin/journal` shows: the entries after `seq`, about one node if given.
    pub fn entries(&self, node: Option<&str>, seq: u64) -> impl Iterator<Item = Entry> {
        let about = node.map(|node| self.about(node));
        let entries = self.journal.after(seq);
        entries.filter(move |it| about.as_ref().is_none_or(|about| about(it))).cloned()
    }

    /// Tells the entries about the node with this UUID, or about any that has had this name.
    pub(super) fn about(&self, ident: &str) -> impl Fn(&Entry) -> bool {
        let (present, former) = self.bearers(ident);
        move |entry| {
            let bears = |uuid| Some(uuid) == present || former.contains(&uuid);
            entry.node.as_deref() == Some(ident) || entry.uuid.is_some_and(bears)
        }
    }
}
