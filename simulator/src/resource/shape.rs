//! Checks values against the JSON Schemas in `api-spec`.

use std::collections::BTreeMap;
use std::sync::{LazyLock, OnceLock};

use boon::{Compiler, ErrorKind, SchemaIndex, Schemas, ValidationError};
use pyrite_api_spec::Gather;
use pyrite_api_spec::shapes::{self, SHAPES};
use serde_json::Value;

use crate::refusal::{Refusable, Refusal};

type Validator = (Schemas, SchemaIndex);

/// Each is compiled at its first use, which keeps the start quick.
static VALIDATORS: LazyLock<BTreeMap<&str, OnceLock<Option<Validator>>>> =
    LazyLock::new(|| SHAPES.keys().map(|name| (name.as_str(), OnceLock::new())).gather());

fn validator(shape: &str) -> Option<&'static Validator> {
    let compile = || {
        let mut schema = shapes::reference(shape);
        schema["components"]["schemas"] = SHAPES.clone().into();
        let (mut compiler, mut schemas) = (Compiler::new(), Schemas::new());
        compiler.add_resource("urn:shape", schema).ok()?;
        let index = compiler.compile("urn:shape", &mut schemas).ok()?;
        Some((schemas, index))
    };
    VALIDATORS.get(shape)?.get_or_init(compile).as_ref()
}

/// Refuses a `value`, which the client calls `name`, unless it has that shape.
pub fn check_shape(name: &str, shape: &str, value: &Value) -> Refusable {
    let broken = || Refusal::coded(500, format!("The schema {shape} is missing or malformed."));
    let (schemas, index) = validator(shape).ok_or_else(broken)?;
    schemas.validate(value, *index).map_err(|error| {
        let error = first_cause(&error);
        let (place, problem) = (&error.instance_location, masked(&error.kind));
        let hint = SHAPES.get(shape).and_then(|schema| schema["description"].as_str());
        let sentence = format!("Invalid {name}{place}: {problem}. {}", hint.unwrap_or_default());
        Refusal::invalid(sentence.trim_end())
    })
}

/// Of several forms that a value may have, none is the one that was meant.
fn first_cause<'e, 's, 'v>(error: &'e ValidationError<'s, 'v>) -> &'e ValidationError<'s, 'v> {
    match (&error.kind, error.causes.first()) {
        (ErrorKind::AnyOf | ErrorKind::OneOf(_), _) | (_, None) => error,
        (_, Some(cause)) => first_cause(cause),
    }
}

/// The value may be a password.
fn masked(problem: &ErrorKind) -> String {
    match problem {
        ErrorKind::Pattern { want, .. } => format!("the value does not match {want}"),
        ErrorKind::Format { want, .. } => format!("the value is no {want}"),
        ErrorKind::Minimum { want, .. } => format!("the value is less than the minimum of {want}"),
        ErrorKind::Maximum { want, .. } => format!("the value is more than the maximum of {want}"),
        ErrorKind::AnyOf | ErrorKind::OneOf(_) => "the value has none of the allowed forms".into(),
        other => other.to_string(),
    }
}

#[test]
fn a_refusal_names_the_place_and_hides_the_value() {
    let patch = serde_json::json!([{"op": "add", "path": "hunter2"}]);
    let sentence = check_shape("body", "Patch", &patch).unwrap_err().sentence;
    assert!(sentence.starts_with("Invalid body/0/path: the value does not match"), "{sentence}");
    assert!(!sentence.contains("hunter2"));
}

#[test]
fn every_shape_compiles() {
    assert!(SHAPES.contains_key("NetworkData") && SHAPES.contains_key("Patch"));
    assert!(SHAPES.contains_key("Error"));
    assert_eq!(SHAPES.keys().find(|shape| validator(shape).is_none()), None);
}
