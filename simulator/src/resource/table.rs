//! All resources of one kind, in order of creation and indexed by their unique fields.

use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};

use pyrite_api_spec::fields::Field;
use uuid::Uuid;

use super::{Record, Resource};
use crate::refusal::{Refusable, Refusal};

/// A row's place in its table. It is never used again, and never shown to a client.
pub type Id = u64;

pub struct Table<R: Resource> {
    // Boxed, so that growing the tree moves little.
    rows: BTreeMap<Id, Box<R>>,
    indexes: Vec<(R::Field, BTreeMap<String, Id>)>,
    last_id: Id,
}

impl<R: Resource> Table<R> {
    pub fn new() -> Self {
        let unique = R::Field::ALL.iter().filter(|field| field.spec().unique);
        let indexes = unique.map(|&field| (field, BTreeMap::new())).collect();
        Self { rows: BTreeMap::new(), indexes, last_id: 0 }
    }

    pub fn rows(&self) -> &BTreeMap<Id, Box<R>> {
        &self.rows
    }

    pub fn ids(&self) -> Vec<Id> {
        self.rows.keys().copied().collect()
    }

    /// The row that has `value` in a unique field.
    pub fn find(&self, field: R::Field, value: &str) -> Option<Id> {
        self.indexes.iter().find(|(indexed, _)| *indexed == field)?.1.get(value).copied()
    }

    pub fn find_uuid(&self, uuid: Uuid) -> Option<Id> {
        self.find(R::Field::UUID, uuid.hyphenated().encode_lower(&mut Uuid::encode_buffer()))
    }

    /// The row with this UUID or, if `ident` is no UUID, with this value of `name`.
    pub fn find_ident(&self, ident: &str, name: R::Field) -> Option<Id> {
        match Uuid::try_parse(ident) {
            Ok(uuid) => self.find_uuid(uuid),
            Err(_) => self.find(name, ident),
        }
    }

    /// Refuses a record that shares a unique value with any row but `own`.
    pub fn check_unique(&self, record: &Record<R::Field>, own: Option<Id>) -> Refusable {
        for (field, index) in &self.indexes {
            if let Some(value) = record.text(*field)
                && index.get(value).is_some_and(|&id| Some(id) != own)
            {
                let kind = R::Field::RESOURCE.to_lowercase();
                let sentence = format!("A {kind} with {field} {value} already exists.");
                return Err(Refusal::conflict(sentence));
            }
        }
        Ok(())
    }

    /// Adds a row that has passed [`Self::check_unique`].
    pub fn insert(&mut self, row: R) -> Id {
        self.last_id += 1;
        self.put(self.last_id, Box::new(row));
        self.last_id
    }

    /// Changes a record, unique fields included, in a way that passes [`Self::check_unique`].
    pub fn update(&mut self, id: Id, change: impl FnOnce(&mut Record<R::Field>)) {
        if let Some(mut row) = self.remove(id) {
            change(row.record_mut());
            self.put(id, row);
        }
    }

    pub fn remove(&mut self, id: Id) -> Option<Box<R>> {
        let row = self.rows.remove(&id)?;
        for (field, index) in &mut self.indexes {
            if let Some(value) = row.record().text(*field) {
                index.remove(value);
            }
        }
        Some(row)
    }

    fn put(&mut self, id: Id, row: Box<R>) {
        for (field, index) in &mut self.indexes {
            if let Some(value) = row.record().text(*field) {
                index.insert(value.to_owned(), id);
            }
        }
        self.rows.insert(id, row);
    }
}

impl<R: Resource> Index<Id> for Table<R> {
    type Output = R;

    fn index(&self, id: Id) -> &R {
        &self.rows[&id]
    }
}

impl<R: Resource> IndexMut<Id> for Table<R> {
    #[expect(clippy::expect_used, reason = "as with any index, the caller knows the row exists")]
    fn index_mut(&mut self, id: Id) -> &mut R {
        self.rows.get_mut(&id).expect("timers and links are removed with their row")
    }
}
