//! Objects by kind and key. Those that nobody has asked for lately are packed.

use std::cell::Cell;
use std::collections::BTreeMap;

use crate::seam::{Key, Kind, Object};

/// A round ends once so many objects have been used. About 400 hosts have as many.
const ROUND: usize = 2048;

struct Entry {
    object: Object,
    /// In this round.
    used: Cell<bool>,
}

#[derive(Default)]
pub struct Store {
    kinds: BTreeMap<Kind, BTreeMap<Key, Entry>>,
    used: Cell<usize>,
}

impl Store {
    pub fn get(&self, kind: Kind, key: &Key) -> Option<&Object> {
        self.kinds.get(&kind)?.get(key).map(|entry| self.hand_out(entry))
    }

    pub fn list<'a>(
        &'a self,
        kind: Kind,
        namespace: Option<&'a str>,
    ) -> impl Iterator<Item = (&'a Key, &'a Object)> {
        let first = Key::new(namespace.unwrap_or_default(), "");
        let from_first = self.kinds.get(&kind).map(|entries| entries.range(first..));
        (from_first.into_iter().flatten())
            .take_while(move |(key, _)| namespace.is_none_or(|it| it == key.namespace))
            .map(|(key, entry)| (key, self.hand_out(entry)))
    }

    /// Gives the object that it replaces.
    pub fn insert(&mut self, kind: Kind, key: Key, object: Object) -> Option<Object> {
        let entry = Entry { object, used: Cell::new(true) };
        let old = self.kinds.entry(kind).or_default().insert(key, entry);
        if !old.as_ref().is_some_and(|old| old.used.get()) {
            self.used.update(|used| used + 1);
        }
        old.map(|old| old.object)
    }

    pub fn remove(&mut self, kind: Kind, key: &Key) -> Option<Object> {
        Some(self.kinds.get_mut(&kind)?.remove(key)?.object)
    }

    /// Ends the round if it is full. What is used in every round stays parsed, however much it is.
    pub fn pack_idle(&mut self) {
        if self.used.get() < ROUND {
            return;
        }
        self.used.set(0);
        for entry in self.kinds.values_mut().flat_map(BTreeMap::values_mut) {
            if !entry.used.replace(false) {
                entry.object.pack();
            }
        }
    }

    fn hand_out<'a>(&self, entry: &'a Entry) -> &'a Object {
        if !entry.used.replace(true) {
            self.used.update(|used| used + 1);
        }
        &entry.object
    }
}

#[cfg(test)]
mod tests {
    use std::borrow::Cow;

    use serde_json::json;

    use super::*;

    fn key(number: usize) -> Key {
        Key::new("lab", number.to_string())
    }

    #[test]
    fn only_objects_in_use_stay_parsed_and_all_read_as_before() {
        let (mut store, count) = (Store::default(), 3 * ROUND);
        for number in 0..count {
            store.insert(Kind::HOST, key(number), Object::new(json!({"number": number})));
            assert_eq!(store.get(Kind::HOST, &key(0)).unwrap()["number"], 0);
            store.pack_idle();
        }
        let is_parsed = |number| {
            matches!(store.get(Kind::HOST, &key(number)).unwrap().peek(), Cow::Borrowed(_))
        };
        assert_eq!([0, 1, ROUND, count - 1].map(is_parsed), [true, false, false, true]);
        for number in 0..count {
            assert_eq!(**store.get(Kind::HOST, &key(number)).unwrap(), json!({"number": number}));
        }
    }
}
