//! Records as clients write them: whole, or by JSON Patch.
//!
//! No message here repeats a value from an object field, since it may be a password.

use pyrite_api_spec::Microversion;
use pyrite_api_spec::fields::{Access, Field, Kind};
use serde::Deserialize;
use serde_json::{Map, Value};
use uuid::Uuid;

use super::record::unset;
use super::{Record, require};
use crate::refusal::{Refusable, Refusal, listed};

const MAX_OPERATIONS: usize = 10_000;
/// Without this, patch upon patch could nest a value deeply enough to overflow the stack.
const MAX_PATH_DEPTH: usize = 32;

impl<F: Field> Record<F> {
    /// The record that a `POST` describes.
    pub fn described(body: &Value, version: Microversion) -> Refusable<Self> {
        let Value::Object(body) = body else {
            return Err(Refusal::invalid(format!("A {} must be a JSON object.", F::RESOURCE)));
        };
        let mut record = Self::blank();
        for (name, value) in body {
            let field = settable::<F>(name, Access::AtCreation)?;
            record[field] = accept(field, value.clone())?;
            if !value.is_null() {
                require(version, field.spec().since, name)?;
            }
        }
        match F::ALL.iter().find(|&&field| field.spec().required && record[field].is_null()) {
            Some(field) => Err(missing(*field)),
            None => Ok(record),
        }
    }

    /// A copy of this record after a JSON Patch.
    pub fn patched(&self, patch: &Value, version: Microversion) -> Refusable<Self> {
        let operations = patch.as_array().filter(|list| list.len() <= MAX_OPERATIONS);
        let operations = operations.ok_or_else(|| {
            Refusal::invalid(format!("A patch is a list of at most {MAX_OPERATIONS} operations."))
        })?;
        let mut touched = Vec::new();
        let mut document = Value::Object(Map::new());
        for operation in operations {
            let (field, path) = destination::<F>(operation, version)?;
            if !touched.contains(&field) {
                touched.push(field);
                document[field.into()] = self[field].clone();
            }
            let failed = |why: &str| Refusal::invalid(format!("Cannot patch {path}: {why}."));
            let operation = json_patch::PatchOperation::deserialize(operation)
                .map_err(|_| failed("the operation needs a well-formed path and a value"))?;
            json_patch::patch_unsafe(&mut document, &[operation])
                .map_err(|_| failed("there is nothing at that path, or at its parent"))?;
        }
        let mut record = self.clone();
        for field in touched {
            record[field] = accept(field, document[field.into()].take())?;
        }
        Ok(record)
    }
}

/// The field that one operation changes, and its path.
fn destination<F: Field>(operation: &Value, version: Microversion) -> Refusable<(F, &str)> {
    let known_keys = operation.as_object().is_some_and(|operation| {
        operation.keys().all(|key| matches!(key.as_str(), "op" | "path" | "value"))
    });
    let known_op = matches!(operation["op"].as_str(), Some("add" | "replace" | "remove"));
    let path = operation["path"].as_str().filter(|_| known_keys && known_op);
    let path = path.filter(|path| path.starts_with('/')).ok_or_else(|| {
        Refusal::invalid("An operation has an op (add, replace or remove), a path and a value.")
    })?;
    let is_word = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-');
    if !path.split('/').skip(1).all(|key| !key.is_empty() && key.chars().all(is_word)) {
        return Err(Refusal::invalid(format!(
            "Cannot patch {path}: keys are letters, digits, _ and -."
        )));
    }
    let mut segments = path.split('/').skip(1);
    let name = segments.next().unwrap_or_default();
    if segments.count() > MAX_PATH_DEPTH {
        return Err(Refusal::invalid(format!("A path is at most {MAX_PATH_DEPTH} levels deep.")));
    }
    let field = settable::<F>(name, Access::Always)?;
    require(version, field.spec().since, name)?;
    Ok((field, path))
}

fn settable<F: Field>(name: &str, access: Access) -> Refusable<F> {
    let allowed = |field: &F| field.spec().access >= access;
    name.parse().ok().filter(allowed).ok_or_else(|| {
        let choices = listed(F::ALL.iter().copied().filter(allowed));
        Refusal::invalid(format!("The field {name:?} cannot be set. These can: {choices}."))
    })
}

fn missing<F: Field>(field: F) -> Refusal {
    Refusal::invalid(format!("'{field}' is a required property of a {}.", F::RESOURCE))
}

/// A client's value in the form in which it is stored.
pub(super) fn accept<F: Field>(field: F, value: Value) -> Refusable<Value> {
    let spec = field.spec();
    if value.is_null() {
        return if spec.required { Err(missing(field)) } else { Ok(unset(spec.kind)) };
    }
    let text = value.as_str();
    let (accepted, expected) = match spec.kind {
        Kind::Text(limit) => {
            let fits = text.is_some_and(|text| text.chars().count() <= limit);
            (fits.then_some(value), format!("a string of at most {limit} characters"))
        }
        Kind::Group => (text.and_then(group).map(Value::from), "a conductor group".into()),
        Kind::Uuid => {
            let uuid = text.and_then(|text| Uuid::try_parse(text).ok());
            (uuid.map(|uuid| uuid.to_string().into()), "a UUID".into())
        }
        Kind::Mac => (text.and_then(mac).map(Value::from), "a MAC address".into()),
        Kind::Flag(_) => {
            (value.as_bool().or_else(|| truth(text?)).map(Value::from), "a boolean".into())
        }
        Kind::Object | Kind::Secrets => (value.is_object().then_some(value), "an object".into()),
        Kind::List | Kind::Time | Kind::Links => (None, "no value".into()),
    };
    accepted.ok_or_else(|| Refusal::invalid(format!("Expected {expected} for {field}.")))
}

/// The many ways in which Ironic lets a boolean be spelled.
pub(super) fn truth(text: &str) -> Option<bool> {
    match text.trim().to_ascii_lowercase().as_str() {
        "1" | "t" | "true" | "on" | "y" | "yes" => Some(true),
        "0" | "f" | "false" | "off" | "n" | "no" => Some(false),
        _ => None,
    }
}

/// A MAC address in lower case, if `text` is one.
pub fn mac(text: &str) -> Option<String> {
    let is_octet = |part: &str| part.len() == 2 && part.bytes().all(|b| b.is_ascii_hexdigit());
    (text.len() == 17 && text.split(':').all(is_octet)).then(|| text.to_ascii_lowercase())
}

fn group(text: &str) -> Option<String> {
    let valid = text.bytes().all(|b| b.is_ascii_alphanumeric() || b"-._".contains(&b));
    (valid && text.len() <= 255).then(|| text.to_ascii_lowercase())
}

/// Whether `text` can stand in a path as a resource's name.
pub fn is_logical_name(text: &str) -> bool {
    (1..=255).contains(&text.len())
        && text.bytes().all(|b| b.is_ascii_alphanumeric() || b"-._~".contains(&b))
}
