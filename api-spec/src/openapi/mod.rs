//! OpenAPI 3.1 documents, made from the same tables that the simulator serves from.

mod admin;
mod ironic;
mod values;

use serde_json::{Map, Value, json};

pub use admin::admin;
pub use ironic::ironic;

use crate::routes::Method;

fn in_json(schema: Value) -> Value {
    json!({"application/json": {"schema": schema}})
}

fn parameter(name: &str, place: &str, required: bool, schema: Value) -> Value {
    json!({"name": name, "in": place, "required": required, "schema": schema})
}

/// The names in braces.
fn path_parameters(path: &str) -> impl Iterator<Item = &str> {
    path.split('/').filter_map(|segment| segment.strip_prefix('{')?.strip_suffix('}'))
}

#[derive(Default)]
struct Paths(Map<String, Value>);

impl Paths {
    fn add(&mut self, method: Method, path: &str, mut operation: Value) {
        let method = method.to_string().to_lowercase();
        let words = path.split('/').skip(2).map(|segment| match segment.strip_prefix('{') {
            Some(name) => format!("_by_{}", name.trim_end_matches('}')),
            None => format!("_{}", segment.replace('.', "_")),
        });
        operation["operationId"] = format!("{method}{}", words.collect::<String>()).into();
        self.0.entry(path).or_insert_with(|| json!({}))[method] = operation;
    }

    /// The document, with those of `schemas` that it refers to.
    fn document(self, info: Value, mut schemas: Map<String, Value>) -> Value {
        let paths = Value::Object(self.0);
        let (mut used, mut wanted) = (Map::new(), references(&paths));
        while let Some(name) = wanted.pop() {
            if let Some(schema) = schemas.remove(&name) {
                wanted.extend(references(&schema));
                used.insert(name, schema);
            }
        }
        json!({"openapi": "3.1.0", "info": info, "paths": paths, "components": {"schemas": used}})
    }
}

fn references(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) => {
            text.strip_prefix(crate::shapes::PREFIX).map(Into::into).into_iter().collect()
        }
        Value::Array(items) => items.iter().flat_map(references).collect(),
        Value::Object(entries) => entries.values().flat_map(references).collect(),
        _ => Vec::new(),
    }
}
