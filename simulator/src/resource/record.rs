//! The values of one resource's fields.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};
use std::str::FromStr;

use jiff::Timestamp;
use jiff::tz::Offset;
use pyrite_api_spec::fields::{Field, Kind, Preset, Spec};
use serde_json::{Map, Value};

use crate::Error;

/// One value for each field, always of the field's kind. It has no `Debug`: it holds passwords.
#[derive(Clone, PartialEq)]
pub struct Record<F> {
    values: Box<[Value]>,
    fields: PhantomData<F>,
}

/// A time as Ironic writes it.
pub fn timestamp(at: Timestamp) -> Value {
    format!("{:.6}", at.display_with_offset(Offset::UTC)).into()
}

pub(super) fn unset(spec: &Spec) -> Value {
    match (spec.preset, spec.kind) {
        (Preset::Flag(flag), _) => flag.into(),
        (Preset::Integer(number), _) => number.into(),
        (Preset::Text(text), _) => text.into(),
        (Preset::Null, Kind::Object) => Map::new().into(),
        (Preset::Null, Kind::List) => Value::Array(Vec::new()),
        (Preset::Null, _) => Value::Null,
    }
}

impl<F: Field> Record<F> {
    pub fn blank() -> Self {
        let values = F::ALL.iter().map(|field| unset(field.spec())).collect();
        Self { values, fields: PhantomData }
    }

    /// Its values by the names of their fields, less those that are empty and always were.
    pub fn saved(&self) -> Map<String, Value> {
        let is_blank = |f: F| f.spec().preset == Preset::Null && self[f] == unset(f.spec());
        let filled = F::ALL.iter().filter(|&&field| !is_blank(field));
        filled.map(|&field| (field.to_string(), self[field].clone())).collect()
    }

    pub fn from_saved(values: Map<String, Value>) -> Result<Self, Error> {
        let mut record = Self::blank();
        for (name, value) in values {
            let field: F = name.parse().map_err(|_| Error::unknown("field", &name, F::ALL))?;
            record[field] = match (field.spec().kind, value) {
                (Kind::Object, value) if !value.is_object() && !value.is_null() => {
                    return Err(Error::field(&name, "must be an object"));
                }
                (Kind::List, value) if !value.is_array() && !value.is_null() => {
                    return Err(Error::field(&name, "must be a list"));
                }
                (_, value) => value,
            };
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
        self[field] = value.into();
    }

    pub fn clear(&mut self, field: F) {
        self[field] = unset(field.spec());
    }

    pub fn touch(&mut self, now: Timestamp) {
        self[F::UPDATED_AT] = timestamp(now);
    }
}

impl<F: Field> Index<F> for Record<F> {
    type Output = Value;

    fn index(&self, field: F) -> &Value {
        &self.values[field.index()]
    }
}

impl<F: Field> IndexMut<F> for Record<F> {
    fn index_mut(&mut self, field: F) -> &mut Value {
        &mut self.values[field.index()]
    }
}
