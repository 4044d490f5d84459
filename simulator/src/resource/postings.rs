//! The index of one field.

use smallvec::SmallVec;

use super::{Id, Lookup};

/// The rows with each value, in order. Most values have one.
#[derive(Clone, Default)]
pub struct Postings(Lookup<Box<str>, SmallVec<[Id; 1]>>);

impl Postings {
    pub fn get(&self, value: &str) -> &[Id] {
        self.0.get(value).map_or(&[], SmallVec::as_slice)
    }

    pub fn add(&mut self, value: &str, id: Id) {
        let ids = self.0.entry(value.into()).or_default();
        ids.insert(ids.partition_point(|&other| other < id), id);
    }

    pub fn remove(&mut self, value: &str, id: Id) {
        let Some(ids) = self.0.get_mut(value) else { return };
        ids.binary_search(&id).into_iter().for_each(|place| _ = ids.remove(place));
        if ids.is_empty() {
            self.0.remove(value);
        }
    }
}
