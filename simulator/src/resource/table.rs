//! All resources of one kind, in order of creation, with indexes.

use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

use bytes::Bytes;
use pyrite_api_spec::fields::{self, Field};
use serde_json::{Map, Value};

use super::postings::Postings;
use super::rendered::{Rendered, Shared};
use super::{Audience, Record, Resource, parse_uuid};
use crate::Error;
use crate::refusal::{Refusable, Refusal};

/// A row's place in its table. It is never used again, and never shown to a client.
pub type Id = u64;

#[derive(Clone)]
pub struct Table<R: Resource> {
    // Shared with a copy that is being saved, until they change.
    rows: BTreeMap<Id, Arc<R>>,
    indexes: Vec<(R::Field, Postings)>,
    last_id: Id,
    rendered: Rendered,
}

impl<R: Resource> Default for Table<R> {
    fn default() -> Self {
        let indexed = R::Field::ALL.iter().filter(|f| f.spec().index != fields::Index::None);
        let indexes = indexed.map(|&field| (field, Postings::default())).collect();
        Self { rows: BTreeMap::new(), indexes, last_id: 0, rendered: Rendered::default() }
    }
}

impl<R: Resource> Table<R> {
    pub fn rows(&self) -> &BTreeMap<Id, Arc<R>> {
        &self.rows
    }

    pub fn ids(&self) -> Vec<Id> {
        self.rows.keys().copied().collect()
    }

    /// What `render` makes of a row for this audience, which may depend on nothing else.
    pub fn rendered(
        &mut self,
        id: Id,
        audience: Audience,
        render: impl FnOnce(&R) -> Bytes,
    ) -> Bytes {
        let row = &self.rows[&id];
        let shared: Shared = row.clone();
        self.rendered.get(id, &shared, audience).unwrap_or_else(|| {
            let body = render(row);
            self.rendered.keep(id, &shared, audience, body.clone());
            body
        })
    }

    /// The rows that have `value` in an indexed field.
    pub fn all_with(&self, field: R::Field, value: &str) -> &[Id] {
        let index = self.indexes.iter().find(|(indexed, _)| *indexed == field);
        index.map_or(&[], |(_, postings)| postings.get(value, &has(&self.rows, field, value)))
    }

    pub fn find(&self, field: R::Field, value: &str) -> Option<Id> {
        self.all_with(field, value).first().copied()
    }

    /// The row with this UUID, or a refusal that says that there is none.
    pub fn get(&self, uuid: &str) -> Refusable<Id> {
        self.find(R::Field::KEY, uuid)
            .ok_or_else(|| Refusal::not_found(R::Field::HABITS.noun, uuid))
    }

    /// The row with this UUID or, if `ident` is no UUID, with this value of `name`.
    pub fn find_ident(&self, ident: &str, name: R::Field) -> Option<Id> {
        self.find(if parse_uuid(ident).is_some() { R::Field::KEY } else { name }, ident)
    }

    /// Refuses a record that shares a unique value with any row but `own`.
    pub fn check_unique(&self, record: &Record<R::Field>, own: Option<Id>) -> Refusable {
        let mut unique =
            self.indexes.iter().filter(|(f, _)| f.spec().index == fields::Index::Unique);
        unique.try_for_each(|&(field, _)| self.check_distinct(record, own, &[field]))
    }

    /// Refuses a record that equals another in all of `fields`, of which the first is indexed.
    pub fn check_distinct(
        &self,
        record: &Record<R::Field>,
        own: Option<Id>,
        fields: &[R::Field],
    ) -> Refusable {
        let Some((&first, value)) = fields.first().and_then(|f| Some((f, record.text(*f)?))) else {
            return Ok(());
        };
        let alike = |id: Id| fields.iter().all(|&field| self[id].record()[field] == record[field]);
        if !self.all_with(first, value).iter().any(|&id| Some(id) != own && alike(id)) {
            return Ok(());
        }
        let values: Vec<_> = fields.iter().map(|&field| (field.into(), &record[field])).collect();
        Err(duplicate(R::Field::HABITS.noun, &values))
    }

    /// The record that a snapshot has saved, if it may be added.
    pub fn admit(&self, saved: Map<String, Value>) -> Result<Record<R::Field>, Error> {
        let (record, key) = (Record::from_saved(saved)?, R::Field::KEY);
        if record.uuid().is_empty() || self.find(key, record.uuid()).is_some() {
            return Err(Error::field(key.into(), "is missing or not unique"));
        }
        Ok(record)
    }

    /// Adds a row that has passed [`Self::check_unique`].
    pub fn insert(&mut self, row: R) -> Id {
        self.last_id += 1;
        self.put(self.last_id, Arc::new(row));
        self.last_id
    }

    /// Changes a record, indexed fields included, in a way that passes [`Self::check_unique`].
    pub fn update(&mut self, id: Id, change: impl FnOnce(&mut Record<R::Field>)) {
        if let Some(mut row) = self.remove(id) {
            change(Arc::make_mut(&mut row).record_mut());
            self.put(id, row);
        }
    }

    pub fn remove(&mut self, id: Id) -> Option<Arc<R>> {
        let row = self.rows.remove(&id)?;
        for (field, postings) in &mut self.indexes {
            row.record().text(*field).into_iter().for_each(|value| postings.remove(value, id));
        }
        Some(row)
    }

    pub fn remove_all_with(&mut self, field: R::Field, value: &str) {
        while let Some(id) = self.find(field, value) {
            self.remove(id);
        }
    }

    fn put(&mut self, id: Id, row: Arc<R>) {
        for (field, postings) in &mut self.indexes {
            if let Some(value) = row.record().text(*field) {
                postings.add(value, &has(&self.rows, *field, value), id);
            }
        }
        self.rows.insert(id, row);
    }
}

fn has<R: Resource>(
    rows: &BTreeMap<Id, Arc<R>>,
    field: R::Field,
    value: &str,
) -> impl Fn(Id) -> bool {
    move |id| rows.get(&id).is_some_and(|row| row.record().text(field) == Some(value))
}

fn duplicate(noun: &str, values: &[(&str, &Value)]) -> Refusal {
    let noun = noun.to_lowercase();
    let values = values.iter().map(|(field, value)| format!("{field} {value}"));
    let values = values.collect::<Vec<_>>().join(" and ");
    // Ironic's test suite matches the article too.
    let article = if noun.starts_with(['a', 'e', 'i', 'o', 'u']) { "An" } else { "A" };
    Refusal::conflict(format!("{article} {noun} with {values} already exists."))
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
        Arc::make_mut(self.rows.get_mut(&id).expect("timers and links are removed with their row"))
    }
}
