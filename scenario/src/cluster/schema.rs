//! Pruning, defaulting and validation by a structural schema, in one walk.

use std::collections::BTreeMap;
use std::fmt;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use regex::Regex;
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};

/// A keyword that is not known here fails the compilation, rather than going unenforced.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Schema {
    #[serde(rename = "type")]
    shape: Option<Shape>,
    nullable: bool,
    default: Option<Value>,
    #[serde(rename = "enum")]
    choices: Vec<Value>,
    format: Option<Format>,
    /// In a structural schema these only spell out `x-kubernetes-int-or-string`.
    any_of: Vec<Schema>,

    pub properties: BTreeMap<String, Schema>,
    required: Vec<String>,
    additional_properties: Option<Box<Schema>>,
    property_names: Option<Box<Schema>>,
    #[serde(rename = "x-kubernetes-preserve-unknown-fields")]
    keeps_unknown: bool,

    items: Option<Box<Schema>>,
    #[serde(rename = "x-kubernetes-list-map-keys")]
    unique_by: Vec<String>,
    #[serde(alias = "minLength", alias = "minItems")]
    min_size: usize,
    #[serde(alias = "maxLength", alias = "maxItems")]
    max_size: Option<usize>,
    #[serde(deserialize_with = "regex")]
    pattern: Option<Regex>,
    minimum: Option<f64>,
    maximum: Option<f64>,

    #[serde(rename = "description")]
    _description: serde::de::IgnoredAny,
    #[serde(rename = "x-kubernetes-int-or-string")]
    _int_or_string: serde::de::IgnoredAny,
    /// These two steer server-side apply, which is not offered.
    #[serde(rename = "x-kubernetes-list-type", alias = "x-kubernetes-map-type")]
    _merging: serde::de::IgnoredAny,
}

fn regex<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Regex>, D::Error> {
    Regex::new(&String::deserialize(deserializer)?).map(Some).map_err(serde::de::Error::custom)
}

#[derive(Clone, Copy, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
enum Shape {
    Object,
    Array,
    String,
    Integer,
    Number,
    Boolean,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Format {
    Byte,
    DateTime,
    Int32,
    /// The API server ignores formats that it does not know, too.
    #[serde(other)]
    Other,
}

/// What is wrong, and where. It never quotes the value, which may be a password.
pub struct Invalid {
    path: String,
    problem: String,
}

impl Invalid {
    fn within(mut self, place: impl fmt::Display) -> Self {
        self.path = format!("{place}{}", self.path);
        self
    }

    pub fn in_field(self, name: &str) -> Self {
        self.within(format_args!(".{name}"))
    }
}

impl fmt::Display for Invalid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.path.trim_start_matches('.'), self.problem)
    }
}

pub fn require(holds: bool, problem: impl FnOnce() -> String) -> Result<(), Invalid> {
    if holds { Ok(()) } else { Err(Invalid { path: String::new(), problem: problem() }) }
}

impl Schema {
    /// Makes `value` fit to be stored. Whatever equals `stored` has passed before, and is skipped.
    pub fn admit(&self, value: &mut Value, stored: Option<&Value>) -> Result<(), Invalid> {
        if stored == Some(value) || (value.is_null() && self.nullable) {
            return Ok(());
        }
        if let Some(shape) = self.shape {
            require(shape.fits(value), || format!("must be of type {shape}"))?;
        }
        let shapes = || self.any_of.iter().filter_map(|other| other.shape);
        require(self.any_of.is_empty() || shapes().any(|shape| shape.fits(value)), || {
            let names: Vec<_> = shapes().map(|shape| shape.to_string()).collect();
            format!("must be of type {}", names.join(" or "))
        })?;
        let is_choice = self.choices.is_empty() || self.choices.contains(value);
        require(is_choice, || format!("must be one of {}", Value::from(self.choices.clone())))?;
        match value {
            Value::Object(fields) => self.admit_fields(fields, stored),
            Value::Array(items) => self.admit_items(items, stored),
            Value::String(text) => self.check_text(text),
            Value::Number(number) => self.check_number(number.as_f64().unwrap_or_default()),
            Value::Bool(_) | Value::Null => Ok(()),
        }
    }

    fn field(&self, name: &str) -> Option<&Self> {
        self.properties.get(name).or(self.additional_properties.as_deref())
    }

    fn admit_fields(
        &self,
        fields: &mut Map<String, Value>,
        stored: Option<&Value>,
    ) -> Result<(), Invalid> {
        let mut outcome = Ok(());
        fields.retain(|name, value| {
            let Some(schema) = self.field(name) else { return self.keeps_unknown };
            if value.is_null() && !schema.nullable {
                return false;
            }
            if outcome.is_ok() {
                let stored = stored.and_then(|stored| stored.get(name));
                let names = self.property_names.as_ref().filter(|_| stored.is_none());
                outcome = (names.map_or(Ok(()), |names| names.check_text(name)))
                    .and_then(|()| schema.admit(value, stored))
                    .map_err(|invalid| invalid.in_field(name));
            }
            true
        });
        outcome?;
        for (name, schema) in &self.properties {
            if let Some(default) = &schema.default
                && !fields.contains_key(name)
            {
                let value = fields.entry(name).or_insert(default.clone());
                schema.admit(value, None).map_err(|invalid| invalid.in_field(name))?;
            }
        }
        self.required.iter().try_for_each(|name| {
            require(fields.contains_key(name), || "is required".into())
                .map_err(|invalid| invalid.in_field(name))
        })
    }

    fn admit_items(&self, items: &mut [Value], stored: Option<&Value>) -> Result<(), Invalid> {
        self.check_size(items.len(), "items")?;
        let Some(schema) = &self.items else { return Ok(()) };
        for index in 0..items.len() {
            let place = |invalid: Invalid| invalid.within(format_args!("[{index}]"));
            let stored = stored.and_then(|stored| stored.get(index));
            schema.admit(&mut items[index], stored).map_err(place)?;
            let same = |it: &Value| self.unique_by.iter().all(|key| it[key] == items[index][key]);
            let is_unique = self.unique_by.is_empty() || !items[..index].iter().any(same);
            require(is_unique, || "is a duplicate".into()).map_err(place)?;
        }
        Ok(())
    }

    fn check_text(&self, text: &str) -> Result<(), Invalid> {
        self.check_size(text.chars().count(), "characters")?;
        if let Some(pattern) = &self.pattern {
            require(pattern.is_match(text), || format!("must match {pattern}"))?;
        }
        match self.format {
            Some(Format::Byte) => {
                require(BASE64_STANDARD.decode(text).is_ok(), || "must be base64".into())
            }
            Some(Format::DateTime) => {
                require(text.parse::<jiff::Timestamp>().is_ok(), || "must be a date-time".into())
            }
            _ => Ok(()),
        }
    }

    fn check_size(&self, size: usize, unit: &str) -> Result<(), Invalid> {
        let (min, max) = (self.min_size, self.max_size.unwrap_or(usize::MAX));
        require(size >= min, || format!("must have at least {min} {unit}"))?;
        require(size <= max, || format!("must have at most {max} {unit}"))
    }

    fn check_number(&self, number: f64) -> Result<(), Invalid> {
        let (lowest, highest) = match self.format {
            Some(Format::Int32) => (i32::MIN.into(), i32::MAX.into()),
            _ => (f64::MIN, f64::MAX),
        };
        let (min, max) = (self.minimum.unwrap_or(lowest), self.maximum.unwrap_or(highest));
        require(number >= min, || format!("must be at least {min}"))?;
        require(number <= max, || format!("must be at most {max}"))
    }
}

impl Shape {
    fn fits(self, value: &Value) -> bool {
        match self {
            Self::Object => value.is_object(),
            Self::Array => value.is_array(),
            Self::String => value.is_string(),
            Self::Integer => value.is_i64(),
            Self::Number => value.is_number(),
            Self::Boolean => value.is_boolean(),
        }
    }
}
