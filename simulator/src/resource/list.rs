//! Lists: filters, sorting, pages and the choice of fields.

use std::collections::BTreeSet;
use std::ops::Bound::{Excluded, Unbounded};

use pyrite_api_spec::Microversion;
use pyrite_api_spec::fields::{Field, Kind};
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use serde_json::Value;

use super::{Audience, Id, Param, Query, Resource, Table, View, edit, require};
use crate::refusal::{Refusable, Refusal, listed};

const PAGING: &[Param] = &[
    ("limit", Microversion::OLDEST),
    ("marker", Microversion::OLDEST),
    ("sort_key", Microversion::OLDEST),
    ("sort_dir", Microversion::OLDEST),
];

/// A query parameter that narrows a list.
pub struct Filter<F> {
    pub param: &'static str,
    /// The minor number of the microversion that introduced it.
    pub since: u16,
    pub field: F,
    pub test: Test,
}

#[derive(Clone, Copy)]
pub enum Test {
    Equals,
    /// The field equals one of a comma-separated list.
    AnyOf,
    Contains,
    /// Whether the field is set matches a boolean.
    IsSet,
}

/// One request for a list.
pub struct Listing<'a, R: Resource> {
    table: &'a Table<R>,
    query: &'a Query<'a>,
    audience: Audience<'a>,
    fields: Vec<R::Field>,
    conditions: Vec<(R::Field, Test, Value)>,
    /// The only rows that can match, where an index tells.
    candidates: Option<Vec<Id>>,
    sort_key: Option<R::Field>,
    descending: bool,
    marker: Option<Id>,
    limit: usize,
    /// The path below `/v1` that was asked for.
    path: &'a str,
}

impl<'a, R: Resource> Listing<'a, R> {
    /// Reads the query, which may also hold the parameters `extra` for the caller to deal with.
    pub fn new(
        table: &'a Table<R>,
        (path, query, audience): (&'a str, &'a Query<'a>, Audience<'a>),
        filters: &[Filter<R::Field>],
        extra: &[Param],
        max_limit: u32,
    ) -> Refusable<Self> {
        let detailed_path = path.ends_with("/detail");
        let selection =
            [("fields", Microversion::FIELD_SELECTION), ("detail", Microversion::DETAIL_QUERY)];
        let known = filters.iter().map(|filter| (filter.param, Microversion::new(filter.since)));
        let known = known.chain(PAGING.iter().chain(extra).copied());
        query.allow(
            known.chain(selection.into_iter().filter(|_| !detailed_path)),
            audience.version,
        )?;

        let positive = |text: &str| text.parse::<u64>().ok().filter(|&limit| limit > 0);
        let limit = query.parsed("limit", "a positive integer", positive)?.unwrap_or(u64::MAX);
        let direction = |text: &str| ["asc", "desc"].contains(&text).then(|| text == "desc");
        let marker = query.uuid("marker")?.map(|uuid| {
            table.find_uuid(uuid).ok_or_else(|| Refusal::not_found(R::Field::RESOURCE, uuid))
        });
        let mut listing = Self {
            fields: selected(query, audience.version, detailed_path)?,
            conditions: Vec::new(),
            candidates: None,
            sort_key: sort_key(query, audience.version)?,
            descending: query.parsed("sort_dir", "asc or desc", direction)?.unwrap_or(false),
            marker: marker.transpose()?,
            limit: limit.min(max_limit.into()) as usize,
            table,
            query,
            audience,
            path,
        };
        filters.iter().try_for_each(|filter| listing.filter(filter))?;
        Ok(listing)
    }

    fn filter(&mut self, filter: &Filter<R::Field>) -> Refusable {
        let Filter { param, field, test, .. } = *filter;
        let Some(text) = self.query.text(param) else { return Ok(()) };
        let wanted = match test {
            Test::Equals => edit::accept(field, text.into())?,
            Test::AnyOf => self.query.list(param).into_iter().flatten().collect(),
            Test::Contains => text.to_lowercase().into(),
            Test::IsSet => self.query.flag(param)?.into(),
        };
        if let (Test::Equals, true, Some(value)) = (test, field.spec().unique, wanted.as_str()) {
            self.among(&self.table.find(field, value).into_iter().collect());
        }
        self.keep(field, test, wanted);
        Ok(())
    }

    /// Lists only rows that pass this test.
    pub fn keep(&mut self, field: R::Field, test: Test, wanted: Value) {
        self.conditions.push((field, test, wanted));
    }

    /// Lists only rows among `ids`.
    pub fn among(&mut self, ids: &BTreeSet<Id>) {
        self.candidates
            .get_or_insert_with(|| ids.iter().copied().collect())
            .retain(|id| ids.contains(id));
    }

    fn matches(&self, row: &R) -> bool {
        self.conditions.iter().all(|(field, test, wanted)| {
            let value = &row.record()[*field];
            match test {
                Test::Equals => value == wanted,
                Test::AnyOf => wanted.as_array().is_some_and(|list| list.contains(value)),
                Test::IsSet => *wanted == !value.is_null(),
                Test::Contains => (value.as_str().zip(wanted.as_str()))
                    .is_some_and(|(text, part)| text.to_lowercase().contains(part)),
            }
        })
    }

    fn rows(&self) -> Vec<&'a R> {
        let table = self.table;
        let rows: Box<dyn Iterator<Item = (Id, &'a R)>> = match &self.candidates {
            Some(ids) => Box::new(ids.iter().map(|&id| (id, &table[id]))),
            None if self.sort_key.is_none() => return self.rows_in_order_of_creation(),
            None => Box::new(table.rows().iter().map(|(&id, row)| (id, &**row))),
        };
        // Nulls come first, and ties fall in order of creation, as in Ironic on SQLite.
        let key = |id: Id, row: &'a R| {
            let value = self.sort_key.map_or(&Value::Null, |field| &row.record()[field]);
            (value.as_bool(), value.as_str(), id)
        };
        let order =
            |a: &(_, _, Id), b: &(_, _, Id)| if self.descending { b.cmp(a) } else { a.cmp(b) };
        let marker = self.marker.map(|id| key(id, &table[id]));
        let mut keys: Vec<_> = rows
            .filter(|(_, row)| self.matches(row))
            .map(|(id, row)| key(id, row))
            .filter(|key| marker.is_none_or(|marker| order(key, &marker).is_gt()))
            .collect();
        if keys.len() > self.limit {
            keys.select_nth_unstable_by(self.limit, order);
            keys.truncate(self.limit);
        }
        keys.sort_unstable_by(order);
        keys.into_iter().map(|(.., id)| &table[id]).collect()
    }

    /// The usual case, which reads no row before the marker or after the page.
    fn rows_in_order_of_creation(&self) -> Vec<&'a R> {
        let marker = self.marker.map_or(Unbounded, Excluded);
        let rows: Box<dyn Iterator<Item = _>> = if self.descending {
            Box::new(self.table.rows().range((Unbounded, marker)).rev())
        } else {
            Box::new(self.table.rows().range((marker, Unbounded)))
        };
        rows.map(|(_, row)| &**row).filter(|row| self.matches(row)).take(self.limit).collect()
    }

    /// Like Ironic's, the link to the next page forgets all filters but these.
    fn next(&self, last: &R) -> String {
        let mut params = vec![
            format!("sort_key={}", self.sort_key.map_or("id", Into::into)),
            format!("sort_dir={}", if self.descending { "desc" } else { "asc" }),
        ];
        let kept = ["associated", "maintenance", "retired", "detail"].into_iter();
        let kept = kept.filter(|name| self.query.flag(name) == Ok(Some(true)));
        params.extend(kept.map(|name| format!("{name}=True")));
        if self.query.text("fields").is_some() {
            params.push(format!("fields={}", listed(&self.fields).replace(' ', "")));
        }
        let (base, path, params) = (self.audience.base, self.path, params.join("&"));
        format!("{base}/v1/{path}?{params}&limit={}&marker={}", self.limit, last.record().uuid())
    }
}

impl<R: Resource> Serialize for Listing<'_, R> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let view = |resource| View { resource, fields: &self.fields, audience: self.audience };
        let page: Vec<_> = self.rows().into_iter().map(view).collect();
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry(R::Field::COLLECTION, &page)?;
        if let Some(last) = page.last().filter(|_| page.len() == self.limit) {
            map.serialize_entry("next", &self.next(last.resource))?;
        }
        map.end()
    }
}

fn selected<F: Field>(query: &Query, version: Microversion, detailed: bool) -> Refusable<Vec<F>> {
    match (query.fields(version)?, detailed || query.flag("detail")? == Some(true)) {
        (Some(_), true) => Err(Refusal::invalid("Ask for detail or for fields, not for both.")),
        (Some(fields), false) => Ok(fields),
        (None, all) => Ok(F::ALL.iter().copied().filter(|f| all || f.spec().brief).collect()),
    }
}

/// `None` is the order of creation.
fn sort_key<F: Field>(query: &Query, version: Microversion) -> Refusable<Option<F>> {
    let Some(name) = query.text("sort_key").filter(|&name| name != "id") else { return Ok(None) };
    let sortable = |field: &F| {
        !matches!(field.spec().kind, Kind::Object | Kind::Secrets | Kind::List | Kind::Links)
    };
    let field = name.parse().ok().filter(sortable).ok_or_else(|| {
        Refusal::invalid(format!("The sort_key {name} is an invalid field for sorting."))
    })?;
    require(version, field.spec().since, name).map(|()| Some(field))
}
