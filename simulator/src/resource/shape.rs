//! Checks values against the JSON Schemas in `api-spec`.

use std::collections::BTreeMap;
use std::sync::{LazyLock, OnceLock};

use jsonschema::Validator;
use pyrite_api_spec::shapes::{self, SHAPES};
use serde_json::Value;

use crate::refusal::{Refusable, Refusal};

/// Each is compiled at its first use, which keeps the start quick.
static VALIDATORS: LazyLock<BTreeMap<&str, OnceLock<Option<Validator>>>> =
    LazyLock::new(|| SHAPES.keys().map(|name| (name.as_str(), OnceLock::new())).collect());

fn validator(shape: &str) -> Option<&'static Validator> {
    let compile = || {
        let mut schema = shapes::reference(shape);
        schema["components"]["schemas"] = SHAPES.clone().into();
        jsonschema::draft202012::new(&schema).ok()
    };
    VALIDATORS.get(shape)?.get_or_init(compile).as_ref()
}

/// Refuses a `value`, which the client calls `name`, unless it has that shape.
pub fn check_shape(name: &str, shape: &str, value: &Value) -> Refusable {
    let broken = || Refusal::coded(500, format!("The schema {shape} is missing or malformed."));
    validator(shape).ok_or_else(broken)?.validate(value).map_err(|error| {
        // The value may be a password.
        let (place, problem) = (error.instance_path(), error.masked());
        let hint = SHAPES.get(shape).and_then(|schema| schema["description"].as_str());
        let sentence = format!("Invalid {name}{place}: {problem}. {}", hint.unwrap_or_default());
        Refusal::invalid(sentence.trim_end())
    })
}

#[test]
fn every_shape_compiles() {
    assert!(SHAPES.contains_key("NetworkData") && SHAPES.contains_key("Patch"));
    assert!(SHAPES.contains_key("Error"));
    assert_eq!(SHAPES.keys().find(|shape| validator(shape).is_none()), None);
}
