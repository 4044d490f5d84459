//! The index of one field.

use ahash::RandomState;
use hashbrown::HashTable;
use smallvec::{SmallVec, smallvec};

use super::Id;

/// Tells whether a row has the value that is sought. The rows have the texts, so none is copied.
pub type HasIt<'a> = &'a dyn Fn(Id) -> bool;

/// The rows with each value, in order, by the value's hash. Most values have one row.
#[derive(Clone, Default)]
pub struct Postings {
    lists: HashTable<(u64, SmallVec<[Id; 1]>)>,
    hasher: RandomState,
}

impl Postings {
    pub fn get(&self, value: &str, has_it: HasIt) -> &[Id] {
        let hash = self.hasher.hash_one(value);
        let found = self.lists.find(hash, |(own, ids)| *own == hash && has_it(ids[0]));
        found.map_or(&[], |(_, ids)| ids)
    }

    pub fn add(&mut self, value: &str, has_it: HasIt, id: Id) {
        let hash = self.hasher.hash_one(value);
        self.lists
            .entry(hash, |(own, ids)| *own == hash && has_it(ids[0]), |(own, _)| *own)
            .and_modify(|(_, ids)| ids.insert(ids.partition_point(|&other| other < id), id))
            .or_insert_with(|| (hash, smallvec![id]));
    }

    pub fn remove(&mut self, value: &str, id: Id) {
        let hash = self.hasher.hash_one(value);
        let found = self.lists.find_entry(hash, |(_, ids)| ids.binary_search(&id).is_ok());
        let Ok(mut list) = found else { return };
        let (_, ids) = list.get_mut();
        ids.binary_search(&id).into_iter().for_each(|place| _ = ids.remove(place));
        if ids.is_empty() {
            list.remove();
        }
    }
}

#[test]
fn values_with_one_hash_keep_their_own_rows() {
    let (mut postings, is_odd, is_even) = (Postings::default(), |id| id % 2 == 1, |id| id % 2 == 0);
    postings.add("a", &is_odd, 3);
    postings.add("a", &is_even, 2);
    postings.add("a", &is_odd, 1);
    assert_eq!([postings.get("a", &is_odd), postings.get("a", &is_even)], [&[1, 3][..], &[2]]);
    postings.remove("a", 2);
    assert_eq!([postings.get("a", &is_odd), postings.get("a", &is_even)], [&[1, 3][..], &[]]);
}
