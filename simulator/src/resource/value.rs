//! Values as clients write them, and new records made of them.
//!
//! No message here repeats a value of free text, since it may be a password.

use pyrite_api_spec::Microversion;
use pyrite_api_spec::fields::{Collection, Field, Kind, Null, Preset, Spec, uses};
use serde_json::{Map, Value};
use uuid::Uuid;

use super::{Record, check_shape, guard};
use crate::refusal::{Refusable, Refusal, listed};

impl<F: Field> Record<F> {
    /// The record that a `POST` describes.
    pub fn described(body: &Value, version: Microversion) -> Refusable<Self> {
        let noun = F::HABITS.noun;
        let Value::Object(body) = body else {
            return Err(Refusal::invalid(format!("{noun}: the body must be a JSON object.")));
        };
        let mut record = Self::blank();
        let mut given = Vec::new();
        for (name, value) in body {
            let field = usable::<F>(name, uses::CREATE)?;
            if value.is_null() && field.spec().null == Null::OnlyRemoval {
                return Err(missing(noun, field.into()));
            }
            if !value.is_null() {
                record.set(field, accept(name, field.spec(), value.clone())?);
            }
            given.push((field, value));
        }
        if let Some(&field) = F::ALL.iter().find(|&&f| f.spec().required && !is_set(body, f)) {
            return Err(missing(noun, field.into()));
        }
        for &(field, value) in &given {
            let empty = if field.spec().preset == Preset::Text("") {
                *value == ""
            } else {
                value.is_null()
            };
            if !(empty && F::HABITS.null_is_absent) {
                guard(version, field.into(), field.spec(), uses::CREATE)?;
            }
        }
        let never_null = |field: F| field.spec().null == Null::Refused;
        if let Some(&(field, _)) = given.iter().find(|(f, value)| value.is_null() && never_null(*f))
        {
            return Err(missing(noun, field.into()));
        }
        Ok(record)
    }
}

fn is_set(body: &Map<String, Value>, field: impl Field) -> bool {
    body.get(field.into()).is_some_and(|value| !value.is_null())
}

pub(super) fn usable<F: Field>(name: &str, usage: u8) -> Refusable<F> {
    let field = name.parse().ok().filter(|field: &F| field.spec().allows(usage));
    field.ok_or_else(|| unusable(F::COLLECTION, name, usage))
}

fn unusable(collection: Collection, name: &str, usage: u8) -> Refusal {
    let allowed = collection.fields().into_iter().filter(|(_, spec)| spec.allows(usage));
    let choices = listed(allowed.map(|(name, _)| name));
    Refusal::invalid(format!("The field {name:?} cannot be set. These can: {choices}."))
}

pub(super) fn missing(noun: &str, field: &str) -> Refusal {
    Refusal::invalid(format!("{noun}: '{field}' is a required property."))
}

/// A client's value, which is not null, in the form in which it is kept.
pub(super) fn accept(name: &str, spec: &Spec, value: Value) -> Refusable<Value> {
    let text = value.as_str();
    let is_uuid = || text.and_then(parse_uuid).is_some();
    let is_name = || text.is_some_and(is_logical_name);
    let as_it_is = |fits: bool| fits.then_some(None);
    let (accepted, expected) = match spec.kind {
        Kind::Text => (as_it_is(text.is_some()), "a string"),
        Kind::Name => (as_it_is(is_name()), "a name of letters, digits and -._~"),
        Kind::Ident => (as_it_is(is_name() || is_uuid()), "UUID or name"),
        Kind::Uuid => (as_it_is(is_uuid()), "UUID"),
        Kind::Mac => (text.and_then(mac).map(|mac| Some(mac.into())), "valid MAC address"),
        Kind::Boolean => (as_it_is(value.is_boolean()), "true or false"),
        Kind::Flag => {
            (value.as_bool().or_else(|| truth(text?)).map(|b| Some(b.into())), "a boolean")
        }
        Kind::Integer => {
            let whole = value.as_f64().is_some_and(|number| number.fract() == 0.0);
            (parse_integer(&value).filter(|_| whole).map(|n| Some(n.into())), "an integer")
        }
        Kind::Numeral => (parse_integer(&value).map(|n| Some(n.into())), "an integer"),
        Kind::Words => (words(&value).map(Some), "a list of strings"),
        Kind::Object => (as_it_is(value.is_object()), "an object"),
        Kind::List => (as_it_is(value.is_array()), "a list"),
        Kind::Any => (as_it_is(true), "anything"),
        Kind::Time | Kind::Links => (None, "no value"),
    };
    let Some(converted) = accepted else {
        let harmless = matches!(spec.kind, Kind::Ident | Kind::Uuid | Kind::Mac | Kind::Numeral);
        let shown = text.filter(|_| harmless).map_or(String::new(), |text| format!(": {text:.80}"));
        return Err(Refusal::invalid(format!("Expected {expected} for {name}{shown}.")));
    };
    if let Some(most) = spec.longest.filter(|&most| text.is_some_and(|t| t.chars().count() > most))
    {
        return Err(Refusal::invalid(format!("{name} is too long: at most {most} characters.")));
    }
    if let Some(shape) = spec.shape {
        check_shape(name, shape, &value)?;
    }
    Ok(converted.unwrap_or(value))
}

fn words(value: &Value) -> Option<Value> {
    if let Value::Array(items) = value {
        return items.iter().all(Value::is_string).then(|| value.clone());
    }
    let (text, mut seen) = (value.as_str()?.to_lowercase(), std::collections::BTreeSet::new());
    let words = text.split(',').map(str::trim);
    Some(words.filter(|word| !word.is_empty() && seen.insert(*word)).collect())
}

/// The many ways in which Ironic lets a boolean be spelled.
pub fn truth(text: &str) -> Option<bool> {
    match text.trim().to_ascii_lowercase().as_str() {
        "1" | "t" | "true" | "on" | "y" | "yes" => Some(true),
        "0" | "f" | "false" | "off" | "n" | "no" => Some(false),
        _ => None,
    }
}

/// Ironic takes an empty or zero value for none.
pub fn is_given(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::Bool(flag) => *flag,
        Value::Number(number) => number.as_f64() != Some(0.0),
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => !items.is_empty(),
        Value::Object(entries) => !entries.is_empty(),
    }
}

/// What Python's `int` makes of a value, held to 64 bits.
pub fn parse_integer(value: &Value) -> Option<i64> {
    match value {
        Value::Bool(flag) => Some(i64::from(*flag)),
        Value::Number(number) => number.as_i64().or_else(|| Some(number.as_f64()? as i64)),
        Value::String(text) => parse_numeral(text),
        _ => None,
    }
}

/// [`parse_integer`] for a string.
pub fn parse_numeral(text: &str) -> Option<i64> {
    use std::num::IntErrorKind::{NegOverflow, PosOverflow};
    match text.trim().parse::<i64>().map_err(|error| *error.kind()) {
        Err(PosOverflow) => Some(i64::MAX),
        Err(NegOverflow) => Some(i64::MIN),
        parsed => parsed.ok(),
    }
}

/// Ironic takes hyphens anywhere, and keeps and compares a UUID as it was spelled.
pub fn parse_uuid(text: &str) -> Option<Uuid> {
    let loosely = || {
        let digits = text.replace("urn:", "").replace("uuid:", "").replace('-', "");
        Uuid::try_parse(digits.trim_matches(['{', '}'])).ok()
    };
    Uuid::try_parse(text).ok().or_else(|| (text.len() > 32).then(loosely)?)
}

/// A MAC address in lower case, if `text` is one.
pub fn mac(text: &str) -> Option<String> {
    let is_octet = |part: &str| part.len() == 2 && part.bytes().all(|b| b.is_ascii_hexdigit());
    (text.len() == 17 && text.split(':').all(is_octet)).then(|| text.to_ascii_lowercase())
}

/// Whether `text` can stand in a path as a resource's name.
pub fn is_logical_name(text: &str) -> bool {
    (1..=255).contains(&text.len())
        && text.bytes().all(|b| b.is_ascii_alphanumeric() || b"-._~".contains(&b))
}

/// Whether `text` can be a node's name at that version. The first ones had to be host names.
pub fn is_name_at(version: Microversion, text: &str) -> bool {
    let is_host_name = || {
        let plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
        let label = |label: &str| label.len() <= 63 && label.ends_with(plain);
        let mut labels = text.strip_suffix('.').unwrap_or(text).split('.');
        let host = labels.next().unwrap_or_default();
        !text.contains(|c: char| c == '~' || c.is_ascii_uppercase())
            && (label(host) && host.starts_with(plain) && !host.contains('_'))
            && labels.all(label)
    };
    is_logical_name(text) && (version >= Microversion::FREE_NODE_NAMES || is_host_name())
}
