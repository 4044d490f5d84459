//! Lists: filters, sorting and pages.

use std::cmp::Ordering;
use std::ops::Bound::{Excluded, Unbounded};

use bytes::Bytes;
use http::StatusCode;
use pyrite_api_spec::Microversion;
use pyrite_api_spec::admin::Settings;
use pyrite_api_spec::fields::{Field, Index, uses};
use serde_json::Value;
use wildmatch::WildMatchPattern;

use super::view::{append, write_value};
use super::{Args, Audience, Id, Record, Resource, Selection, Shown, Table, View, guard};
use crate::refusal::{Refusable, Refusal};

type Condition<'a, F> = Box<dyn Fn(&Record<F>) -> bool + 'a>;

/// One request for a list.
pub struct Listing<'a, R: Resource> {
    table: &'a Table<R>,
    args: &'a Args,
    audience: Audience<'a>,
    selection: Selection<R::Field>,
    conditions: Vec<Condition<'a, R::Field>>,
    /// The only rows that can match, where an index tells.
    candidates: Option<&'a [Id]>,
    /// `None` is the order of creation.
    sort_key: Option<R::Field>,
    descending: bool,
    marker: Option<Id>,
    limit: usize,
    pub next: NextLink,
}

/// The link to the next page. Like Ironic's, it forgets every filter that is not put here.
pub struct NextLink {
    /// Below `/v1`. `None` leaves the link out.
    pub path: Option<String>,
    pub params: Vec<(&'static str, String)>,
}

/// A boolean in a link.
pub fn spelled(flag: bool) -> String {
    if flag { "True" } else { "False" }.to_owned()
}

impl<'a, R: Resource<Field: Shown>> Listing<'a, R> {
    /// `action` is the last segment of a path like `nodes/detail`.
    pub fn new(
        table: &'a Table<R>,
        (args, action): (&'a Args, Option<&str>),
        mut audience: Audience<'a>,
        settings: &Settings,
    ) -> Refusable<Self> {
        let (detail, brief) = (args.flag("detail"), R::Field::BRIEF);
        let everything = action.is_some() || detail == Some(true) || brief.is_empty();
        let usual = if everything { R::Field::ALL } else { brief };
        let selection = Selection::new(args, audience.version, usual)?;
        let sort_key = sort_key(args, audience.version);
        if let Err(early) = &sort_key
            && (early.status != StatusCode::BAD_REQUEST || R::Field::SORT_KEY_FIRST)
        {
            return Err(early.clone());
        }
        let (limit, descending) = extent(args, action)?;
        let marker = args.text("marker").filter(|marker| !marker.is_empty());
        let marker = marker.map(|marker| table.get(marker)).transpose()?;

        let sort_key = sort_key?;

        let brief = (!everything).then(|| brief.iter().map(|&field| field.into()).collect());
        let next = NextLink::new(R::Field::LINK_PATH, args, action, brief);
        if R::Field::HABITS.lists_every_version {
            audience.version = settings.max_version;
        }
        Ok(Self {
            table,
            args,
            audience,
            selection,
            conditions: Vec::new(),
            candidates: None,
            sort_key,
            descending,
            marker,
            limit: limit.min(settings.max_limit.into()) as usize,
            next,
        })
    }

    /// Lists only the rows that meet the condition.
    pub fn keep(&mut self, condition: impl Fn(&Record<R::Field>) -> bool + 'a) {
        self.conditions.push(Box::new(condition));
    }

    pub fn keep_equal(&mut self, field: R::Field, wanted: impl Into<Value>) {
        let wanted = wanted.into();
        if let Some(text) = wanted.as_str().filter(|_| field.spec().index != Index::None) {
            self.candidates = Some(self.table.all_with(field, text));
        }
        self.keep(move |record| record[field] == wanted);
    }

    /// Applies each argument that is named after one of these fields.
    pub fn keep_as_asked(&mut self, fields: &[R::Field]) {
        for &field in fields {
            match self.args.value(field.into()) {
                Value::Null => {}
                wanted => self.keep_equal(field, wanted.clone()),
            }
        }
    }

    /// Applies `description_contains`, in which `%` and `_` are wildcards as in SQL.
    pub fn keep_described(&mut self, field: R::Field) {
        if let Some(part) = self.args.text("description_contains") {
            let pattern = WildMatchPattern::<'%', '_'>::new_case_insensitive(&format!("%{part}%"));
            self.keep(move |record| record.text(field).is_some_and(|text| pattern.matches(text)));
        }
    }

    fn rows(&self) -> Vec<&'a Record<R::Field>> {
        let table = self.table;
        let matches = |record: &Record<R::Field>| self.conditions.iter().all(|met| met(record));
        // In order of creation, no row before the marker or after the page is read.
        let marker = self.marker.filter(|_| self.sort_key.is_none()).map_or(Unbounded, Excluded);
        let range = if self.descending { (Unbounded, marker) } else { (marker, Unbounded) };
        let ids: Box<dyn DoubleEndedIterator<Item = (Id, &'a R)>> = match self.candidates {
            Some(ids) => {
                let ids = ids.iter().filter(|id| std::ops::RangeBounds::contains(&range, *id));
                Box::new(ids.map(|&id| (id, &table[id])))
            }
            None => Box::new(table.rows().range(range).map(|(&id, row)| (id, &**row))),
        };
        let ids: Box<dyn Iterator<Item = _>> =
            if self.descending { Box::new(ids.rev()) } else { ids };
        let rows = ids.map(|(id, row)| (id, row.record())).filter(|(_, record)| matches(record));
        let Some(field) = self.sort_key else {
            return rows.take(self.limit).map(|(_, record)| record).collect();
        };
        let rows = rows.filter(|&row| self.follows_marker(field, row));
        let keys = rows.map(|(id, record)| (&record[field], id)).collect();
        let first = first_in_order(keys, self.limit, self.descending);
        first.into_iter().map(|(_, id)| table[id].record()).collect()
    }

    fn directed(&self, order: Ordering) -> Ordering {
        if self.descending { order.reverse() } else { order }
    }

    /// As in SQL, null compares with nothing, so pages can lose or repeat rows that have it.
    fn follows_marker(&self, field: R::Field, (id, record): (Id, &Record<R::Field>)) -> bool {
        let Some(marker) = self.marker else { return true };
        let order = match (&record[field], &self.table[marker].record()[field]) {
            (_, Value::Null) => Ordering::Equal,
            (Value::Null, _) => return false,
            (own, marked) => rank(own).cmp(&rank(marked)),
        };
        self.directed(order.then(id.cmp(&marker))).is_gt()
    }

    pub fn page(&self) -> Refusable<Bytes> {
        let (rows, fields, audience) = (self.rows(), &self.selection.fields, self.audience);
        rows.first().map_or(Ok(()), |_| self.selection.check())?;
        let mut json = Vec::with_capacity(1024);
        append(&mut json, ["{\"", R::Field::HABITS.plural(), "\":["]);
        for &record in &rows {
            View { record, fields, audience }.write(&mut json);
            json.push(b',');
        }
        json.pop_if(|last| *last == b',');
        json.push(b']');
        let last = rows.last().filter(|_| rows.len() == self.limit);
        if let Some(url) = last.and_then(|it| self.next.url(audience.base, self.limit, it.uuid())) {
            append(&mut json, [r#","next":"#]);
            write_value(&mut json, &url.into());
        }
        json.push(b'}');
        Ok(json.into())
    }
}

fn sort_dir(args: &Args) -> &str {
    args.text("sort_dir").unwrap_or("asc")
}

/// The limit, and whether the order is reversed.
fn extent(args: &Args, action: Option<&str>) -> Refusable<(i64, bool)> {
    if action.is_none() && !args.value("fields").is_null() && args.flag("detail") == Some(true) {
        return Err(Refusal::invalid("Ask for detail or for fields, not for both."));
    }
    match (args.integer("limit").unwrap_or(i64::MAX), sort_dir(args)) {
        (..=0, _) => Err(Refusal::invalid("The limit must be positive.")),
        (limit, direction @ ("asc" | "desc")) => Ok((limit, direction == "desc")),
        (_, other) => Err(Refusal::invalid(format!("sort_dir is asc or desc, not {other}."))),
    }
}

impl NextLink {
    /// `brief` has the fields that the list shows, unless that is all.
    fn new(collection: &str, args: &Args, action: Option<&str>, brief: Option<Vec<&str>>) -> Self {
        let mut params = vec![
            ("sort_key", args.text("sort_key").unwrap_or("id").to_owned()),
            ("sort_dir", sort_dir(args).to_owned()),
        ];
        let detail = args.flag("detail").filter(|_| action.is_none());
        params.extend(detail.map(|flag| ("detail", spelled(flag))));
        let names = args.words("fields").filter(|_| action.is_none()).or(brief);
        params.extend(names.filter(|names| !names.is_empty()).map(|n| ("fields", n.join(","))));
        let path = [collection].into_iter().chain(action).collect::<Vec<_>>().join("/");
        Self { path: Some(path), params }
    }

    fn url(&self, base: &str, limit: usize, marker: &str) -> Option<String> {
        let params = self.params.iter().map(|(name, value)| format!("{name}={value}&"));
        let (path, params) = (self.path.as_ref()?, params.collect::<String>());
        Some(format!("{base}/v1/{path}?{params}limit={limit}&marker={marker}"))
    }
}

/// Not generic, since each copy of a sort is much code.
fn first_in_order(
    mut keys: Vec<(&Value, Id)>,
    limit: usize,
    descending: bool,
) -> Vec<(&Value, Id)> {
    let order = |a: &(&Value, Id), b: &(&Value, Id)| {
        let order = rank(a.0).cmp(&rank(b.0)).then(a.1.cmp(&b.1));
        if descending { order.reverse() } else { order }
    };
    if keys.len() > limit {
        keys.select_nth_unstable_by(limit, order);
        keys.truncate(limit);
    }
    keys.sort_unstable_by(order);
    keys
}

/// Nulls come first, as in Ironic on SQLite and MySQL.
fn rank(value: &Value) -> (Option<bool>, Option<i64>, Option<&str>) {
    (value.as_bool(), value.as_i64(), value.as_str())
}

fn sort_key<F: Field>(args: &Args, version: Microversion) -> Refusable<Option<F>> {
    let Some(name) = args.text("sort_key").filter(|name| !["id", ""].contains(name)) else {
        return Ok(None);
    };
    let field = name.parse::<F>().ok();
    field.map_or(Ok(()), |field| guard(version, name, field.spec(), uses::SORT))?;
    let invalid =
        || Refusal::invalid(format!("The sort_key {name} is an invalid field for sorting."));
    field.filter(|field| field.spec().allows(uses::SORT)).map(Some).ok_or_else(invalid)
}
