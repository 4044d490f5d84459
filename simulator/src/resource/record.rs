//! The values of one resource's fields.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};
use std::str::FromStr;

use jiff::Timestamp;
use jiff::fmt::temporal::DateTimePrinter;
use jiff::tz::Offset;
use pyrite_api_spec::Gather;
use pyrite_api_spec::fields::{Collection, Field, Kind, Preset};
use serde_json::{Map, Value};

use crate::Error;

/// One value for each field, always of the field's kind. It has no `Debug`: it holds passwords.
#[derive(Clone)]
pub struct Record<F> {
    values: Values,
    fields: PhantomData<F>,
}

/// Not generic, since there are a dozen kinds of record.
#[derive(Clone)]
struct Values {
    /// A bit for each field that has a place in `own`. Most are as usual, and need none.
    filled: u128,
    own: Vec<Value>,
    /// What each of the others has.
    usual: &'static [Value],
}

/// A time as Ironic writes it.
pub fn timestamp(at: Timestamp) -> Value {
    const PRINTER: DateTimePrinter = DateTimePrinter::new().precision(Some(6));
    PRINTER.timestamp_with_offset_to_string(&at, Offset::UTC).into()
}

fn unknown(collection: Collection, name: &str) -> Error {
    Error::unknown("field", name, collection.fields().into_iter().map(|(name, _)| name))
}

fn check_kind(name: &str, kind: Kind, value: &Value) -> Result<(), Error> {
    match kind {
        _ if value.is_null() => Ok(()),
        Kind::Object if !value.is_object() => Err(Error::field(name, "must be an object")),
        Kind::List if !value.is_array() => Err(Error::field(name, "must be a list")),
        _ => Ok(()),
    }
}

impl Values {
    /// Where in `own` the field is, or else where it would go.
    fn place(&self, field: usize) -> Result<usize, usize> {
        let bit = 1 << field;
        let place = || (self.filled & (bit - 1)).count_ones() as usize;
        if self.filled & bit == 0 { Err(place()) } else { Ok(place()) }
    }

    fn get(&self, field: usize) -> &Value {
        self.place(field).map_or(&self.usual[field], |place| &self.own[place])
    }

    fn set(&mut self, field: usize, value: Value) {
        match self.place(field) {
            Ok(place) => self.own[place] = value,
            Err(_) if value == self.usual[field] => {}
            Err(place) => self.insert(field, place, value),
        }
    }

    fn get_mut(&mut self, field: usize) -> &mut Value {
        let place = self.place(field).unwrap_or_else(|place| {
            self.insert(field, place, self.usual[field].clone());
            place
        });
        &mut self.own[place]
    }

    fn insert(&mut self, field: usize, place: usize, value: Value) {
        // Doubling would waste much. A new node has this many.
        if self.own.len() == self.own.capacity() {
            self.own.reserve_exact(6);
        }
        self.filled |= 1 << field;
        self.own.insert(place, value);
    }
}

impl PartialEq for Values {
    fn eq(&self, other: &Self) -> bool {
        (0..self.usual.len()).all(|field| self.get(field) == other.get(field))
    }
}

impl<F: Field> Record<F> {
    pub fn blank() -> Self {
        const { assert!(F::ALL.len() <= u128::BITS as usize) };
        let values = Values { filled: 0, own: Vec::new(), usual: F::unset() };
        Self { values, fields: PhantomData }
    }

    /// Has the fields that were never set share the values of a template, which has one for each.
    /// A record that has a template keeps it.
    pub fn fall_back_on(&mut self, template: &'static [Value]) {
        if std::ptr::eq(self.values.usual, F::unset()) {
            self.values.usual = template;
        }
    }

    /// Its values by the names of their fields, less those that are empty and always were.
    pub fn saved(&self) -> Map<String, Value> {
        let is_blank = |f: F| f.spec().preset == Preset::Null && self[f] == F::unset()[f.index()];
        let filled = F::ALL.iter().filter(|&&field| !is_blank(field));
        filled.map(|&field| (field.into().to_owned(), self[field].clone())).gather()
    }

    pub fn from_saved(values: Map<String, Value>) -> Result<Self, Error> {
        let mut record = Self::blank();
        for (name, value) in values {
            let field: F = name.parse().map_err(|_| unknown(F::COLLECTION, &name))?;
            check_kind(&name, field.spec().kind, &value)?;
            record.set(field, value);
        }
        Ok(record)
    }

    /// Its UUID or, for a conductor, its host name.
    pub fn uuid(&self) -> &str {
        self.text(F::KEY).unwrap_or_default()
    }

    pub fn text(&self, field: F) -> Option<&str> {
        self[field].as_str()
    }

    pub fn flag(&self, field: F) -> bool {
        self[field] == true
    }

    pub fn parsed<T: FromStr>(&self, field: F) -> Option<T> {
        self.text(field)?.parse().ok()
    }

    /// The non-empty string under `key` in an object field.
    pub fn entry(&self, field: F, key: &str) -> Option<&str> {
        self[field].get(key)?.as_str().filter(|text| !text.is_empty())
    }

    /// The strings in a list field.
    pub fn words(&self, field: F) -> impl Iterator<Item = &str> + Clone {
        self[field].as_array().into_iter().flatten().filter_map(Value::as_str)
    }

    pub fn remove_entry(&mut self, field: F, key: &str) -> Option<Value> {
        self[field].as_object_mut()?.remove(key)
    }

    /// A stored record changes its indexed fields through its table, not here.
    pub fn set(&mut self, field: F, value: impl Into<Value>) {
        self.values.set(field.index(), value.into());
    }

    pub fn clear(&mut self, field: F) {
        self.set(field, field.spec().unset());
    }

    pub fn touch(&mut self, now: Timestamp) {
        self[F::UPDATED_AT] = timestamp(now);
    }
}

impl<F: Field> Index<F> for Record<F> {
    type Output = Value;

    fn index(&self, field: F) -> &Value {
        self.values.get(field.index())
    }
}

impl<F: Field> IndexMut<F> for Record<F> {
    fn index_mut(&mut self, field: F) -> &mut Value {
        self.values.get_mut(field.index())
    }
}

impl<F: Field> PartialEq for Record<F> {
    fn eq(&self, other: &Self) -> bool {
        self.values == other.values
    }
}

#[cfg(test)]
mod tests {
    use pyrite_api_spec::fields::NodeField;
    use serde_json::json;

    use super::*;

    #[test]
    fn fields_keep_their_own_values_in_whatever_order_they_are_filled() {
        let (blank, mut record) = (Record::<NodeField>::blank(), Record::blank());
        let (even, odd): (Vec<_>, Vec<_>) =
            NodeField::ALL.iter().partition(|it| it.index() % 2 == 0);
        for &field in even.iter().chain(odd.iter().rev()) {
            assert_eq!(record[field], NodeField::spec(field).unset());
            record.set(field, field.index());
        }
        for &field in NodeField::ALL {
            assert_eq!(record[field], json!(field.index()));
            record.clear(field);
        }
        assert!(record == blank);
    }

    #[test]
    fn a_template_shows_only_where_nothing_was_set() {
        let template = |word| &*vec![json!(word); NodeField::ALL.len()].leak();
        let mut record = Record::blank();
        record.set(NodeField::Name, "own");
        record.fall_back_on(template("first"));
        record.fall_back_on(template("second"));
        record.clear(NodeField::Owner);
        let fields = [NodeField::Name, NodeField::Driver, NodeField::Owner];
        assert_eq!(fields.map(|it| record.text(it)), [Some("own"), Some("first"), None]);
    }
}
