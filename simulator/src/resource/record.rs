//! The values of one resource's fields.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};
use std::str::FromStr;
use std::sync::LazyLock;

use jiff::Timestamp;
use jiff::tz::Offset;
use pyrite_api_spec::fields::{Field, Kind, Preset, Spec};
use serde_json::{Map, Value};

use crate::Error;

/// One value for each field, always of the field's kind. It has no `Debug`: it holds passwords.
#[derive(Clone)]
pub struct Record<F> {
    /// A bit for each field that has a place in `values`. Most are empty, and need none.
    filled: u128,
    values: Vec<Value>,
    fields: PhantomData<F>,
}

/// A time as Ironic writes it.
pub fn timestamp(at: Timestamp) -> Value {
    format!("{:.6}", at.display_with_offset(Offset::UTC)).into()
}

fn empty(kind: Kind) -> &'static Value {
    static EMPTY: LazyLock<[Value; 3]> =
        LazyLock::new(|| [Map::new().into(), Value::Array(Vec::new()), Value::Null]);
    match kind {
        Kind::Object => &EMPTY[0],
        Kind::List => &EMPTY[1],
        _ => &EMPTY[2],
    }
}

pub(super) fn unset(spec: &Spec) -> Value {
    match spec.preset {
        Preset::Flag(flag) => flag.into(),
        Preset::Integer(number) => number.into(),
        Preset::Text(text) => text.into(),
        Preset::Null => empty(spec.kind).clone(),
    }
}

impl<F: Field> Record<F> {
    pub fn blank() -> Self {
        const { assert!(F::ALL.len() <= u128::BITS as usize) };
        let preset = F::ALL.iter().filter(|field| field.spec().preset != Preset::Null);
        let filled = preset.clone().fold(0_u128, |bits, field| bits | (1 << field.index()));
        let mut values = Vec::with_capacity(filled.count_ones() as usize);
        values.extend(preset.map(|field| unset(field.spec())));
        Self { filled, values, fields: PhantomData }
    }

    /// Where in `values` the field is, or else where it would go.
    fn place(&self, field: F) -> Result<usize, usize> {
        let bit = 1 << field.index();
        let place = (self.filled & (bit - 1)).count_ones() as usize;
        if self.filled & bit == 0 { Err(place) } else { Ok(place) }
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
        let value = value.into();
        if self.place(field).is_ok() || value != *empty(field.spec().kind) {
            self[field] = value;
        }
    }

    pub fn clear(&mut self, field: F) {
        self.set(field, unset(field.spec()));
    }

    pub fn touch(&mut self, now: Timestamp) {
        self[F::UPDATED_AT] = timestamp(now);
    }
}

impl<F: Field> Index<F> for Record<F> {
    type Output = Value;

    fn index(&self, field: F) -> &Value {
        self.place(field).map_or_else(|_| empty(field.spec().kind), |place| &self.values[place])
    }
}

impl<F: Field> IndexMut<F> for Record<F> {
    fn index_mut(&mut self, field: F) -> &mut Value {
        let place = self.place(field).unwrap_or_else(|place| {
            self.filled |= 1 << field.index();
            // Doubling would waste much, and a new node gets a dozen values one by one.
            if self.values.len() == self.values.capacity() {
                self.values.reserve_exact(4);
            }
            self.values.insert(place, empty(field.spec().kind).clone());
            place
        });
        &mut self.values[place]
    }
}

impl<F: Field> PartialEq for Record<F> {
    fn eq(&self, other: &Self) -> bool {
        F::ALL.iter().all(|&field| self[field] == other[field])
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
            assert_eq!(record[field], unset(NodeField::spec(field)));
            record.set(field, field.index());
        }
        for &field in NodeField::ALL {
            assert_eq!(record[field], json!(field.index()));
            record.clear(field);
        }
        assert!(record == blank);
    }
}
