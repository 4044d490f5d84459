//! How a rule edits a node, a port or the plugin data. The API's checks do not apply to it.

use pyrite_api_spec::fields::{Field, Kind, uses};
use serde_json::{Value, json};

use super::budget::Budget;
use super::python;
use crate::resource::{Record, is_given, mac, parse_uuid};

/// As deep as a request's body may be.
const MOST_LEVELS: usize = 25;
/// The API makes these up; Ironic's own objects lack them.
const DERIVED: &[&str] = &["allocation_uuid", "chassis_uuid", "conductor", "portgroup_uuid"];
/// Clients cannot patch these, but the conductor does not mind what they hold.
const HARMLESS: &[&str] = &["driver_internal_info", "internal_info", "maintenance_reason"];

pub enum Edit<'a> {
    Set(&'a Value),
    Extend { value: &'a Value, unique: bool },
    Delete,
}

pub fn column<F: Field>(name: &str) -> Option<F> {
    name.parse()
        .ok()
        .filter(|field: &F| field.spec().kind != Kind::Links && !DERIVED.contains(&name))
}

impl Edit<'_> {
    /// `path` is `/a/b` or `a.b`. Returns the field that it has edited.
    pub fn on_record<F: Field>(
        &self,
        record: &mut Record<F>,
        path: &Value,
        budget: &mut Budget,
    ) -> Result<Option<F>, String> {
        let path = path.as_str().ok_or("path is not a string")?;
        let parts: Vec<_> = match path.contains('/') {
            true => path.trim_matches('/').split('/').collect(),
            false => path.split('.').collect(),
        };
        let (name, keys) = parts.split_first().ok_or("path is empty")?;
        let field = match (column::<F>(name), self, keys) {
            (Some(field), ..) if !keys.is_empty() => field,
            (Some(field), Self::Set(_), _) => field,
            (Some(_), Self::Extend { .. }, _) => return Err(format!("{name} is not a list")),
            // Ironic accepts these, and stores nothing.
            (Some(_), Self::Delete, _) | (None, Self::Set(_) | Self::Extend { .. }, []) => {
                return Ok(None);
            }
            (None, ..) => return Err(format!("there is no field {name:.80}")),
        };
        let is_link = ["node_uuid", "uuid"].contains(name);
        if is_link || !(field.spec().allows(uses::PATCH) || HARMLESS.contains(name)) {
            return Err(format!("pyrite does not let a rule change {name}"));
        }
        match self {
            Self::Set(value) if keys.is_empty() => record[field] = coerced(field, value)?,
            _ => self.within(&mut record[field], keys, budget)?,
        }
        Ok(Some(field))
    }

    /// Edits what `keys` lead to, making the objects on the way.
    pub fn within(
        &self,
        root: &mut Value,
        keys: &[&str],
        budget: &mut Budget,
    ) -> Result<(), String> {
        let (last, parents) = keys.split_last().ok_or("path is empty")?;
        if keys.len() > MOST_LEVELS {
            return Err(format!("pyrite follows a path for at most {MOST_LEVELS} levels"));
        }
        let astray = "path leads through something that is not an object";
        let mut entries = root.as_object_mut().ok_or(astray)?;
        for &key in parents {
            let inner = match self {
                Self::Delete => entries.get_mut(key),
                _ => Some(entries.entry(key).or_insert_with(|| json!({}))),
            };
            entries = inner.and_then(Value::as_object_mut).ok_or(astray)?;
        }
        match *self {
            Self::Set(value) => drop(entries.insert((*last).to_owned(), value.clone())),
            Self::Delete => drop(entries.remove(*last).ok_or("there is nothing at path")?),
            Self::Extend { value, unique } => {
                let list = entries.entry(*last).or_insert_with(|| json!([]));
                if unique {
                    budget.spend_on(list)?;
                }
                let items = list.as_array_mut().ok_or("what is at path is not a list")?;
                if !(unique && items.iter().any(|item| python::equal(item, value))) {
                    items.push(value.clone());
                }
            }
        }
        Ok(())
    }
}

/// What Ironic's objects make of a scalar where they keep a string.
pub fn as_word(value: &Value) -> Option<String> {
    let is_scalar = value.is_string() || value.is_number() || value.is_boolean();
    is_scalar.then(|| python::text(value).into_owned())
}

fn coerced<F: Field>(field: F, value: &Value) -> Result<Value, String> {
    let (name, spec): (&str, _) = (field.into(), field.spec());
    let coerced = match (spec.kind, value) {
        (Kind::Object, Value::Null) => Some(json!({})),
        (Kind::Object, _) => Some(value.clone()).filter(Value::is_object),
        (Kind::Mac, _) => value.as_str().and_then(mac).map(Value::from),
        (_, Value::Null) => Some(Value::Null).filter(|_| !spec.required),
        (Kind::Boolean | Kind::Flag, _) => Some(is_given(value).into()),
        (Kind::Uuid, _) => value.as_str().and_then(parse_uuid).map(|_| value.clone()),
        _ => as_word(value).map(Value::from),
    };
    coerced.ok_or_else(|| format!("value does not fit the field {name}"))
}
