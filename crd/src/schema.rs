//! Turns the schemas that schemars derives into the ones that Metal3 publishes.
//!
//! A field is required exactly when it is always serialised. Schemars also infers defaults,
//! nullability and integer bounds from the Rust types; those are dropped, and a field states the
//! ones it really has with `#[schemars(extend("x-verbatim" = {...}))]`.

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceDefinition, CustomResourceValidation, JSONSchemaProps,
};
use kube::CustomResourceExt;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::{Value, json};

/// Matches a MAC address anywhere in a string, as Metal3's older fields do.
pub const CONTAINS_MAC: &str = "[0-9a-fA-F]{2}(:[0-9a-fA-F]{2}){5}";
pub const IS_MAC: &str = "^[0-9a-fA-F]{2}(:[0-9a-fA-F]{2}){5}$";

pub fn spec_only<K: CustomResourceExt, Spec: JsonSchema>(
    description: &str,
) -> CustomResourceDefinition {
    definition::<K>(description, [("spec", of::<Spec>())])
}

pub fn with_status<K: CustomResourceExt, Spec: JsonSchema, Status: JsonSchema>(
    description: &str,
) -> CustomResourceDefinition {
    definition::<K>(description, [("spec", of::<Spec>()), ("status", of::<Status>())])
}

/// The CRD of `K`, whose objects have these `sections` beside the usual header.
#[expect(clippy::expect_used, reason = "the input is fixed, and a test builds every CRD")]
fn definition<K: CustomResourceExt>(
    description: &str,
    sections: impl IntoIterator<Item = (&'static str, Schema)>,
) -> CustomResourceDefinition {
    let mut root = json!({
        "description": description,
        "type": "object",
        "properties": {
            "apiVersion": {"type": "string"},
            "kind": {"type": "string"},
            "metadata": {"type": "object"},
        },
    });
    for (name, schema) in sections {
        root["properties"][name] = schema.to_value();
    }
    let root: JSONSchemaProps =
        serde_json::from_value(root).expect("a derived schema is a valid one");

    let mut crd = K::crd();
    let names = &mut crd.spec.names;
    names.list_kind = Some(format!("{}List", names.kind));
    names.categories.take_if(|categories| categories.is_empty());
    names.short_names.take_if(|short_names| short_names.is_empty());
    for version in &mut crd.spec.versions {
        version.schema = Some(CustomResourceValidation { open_api_v3_schema: Some(root.clone()) });
        version.additional_printer_columns.take_if(|columns| columns.is_empty());
        // Metal3's generator writes an empty `subresources` exactly where there are columns.
        version.subresources.take_if(|subresources| subresources.status.is_none());
        if version.additional_printer_columns.is_some() {
            version.subresources.get_or_insert_default();
        }
    }
    crd
}

fn of<T: JsonSchema>() -> Schema {
    SchemaSettings::draft2020_12()
        .for_serialize()
        .with(|settings| {
            settings.inline_subschemas = true;
            settings.meta_schema = None;
        })
        .with_transform(RecursiveTransform(keep_only_what_is_stated))
        .into_generator()
        .into_root_schema_for::<T>()
}

fn keep_only_what_is_stated(schema: &mut Schema) {
    let Some(keywords) = schema.as_object_mut() else { return };
    keywords.remove("title");
    keywords.remove("default");
    if let Some(Value::Array(types)) = keywords.get("type")
        && let Some(single) = types.iter().find(|name| *name != "null").cloned()
    {
        keywords.insert("type".into(), single);
    }
    if let Some(Value::Array(choices)) = keywords.get_mut("enum") {
        choices.retain(|choice| !choice.is_null());
    }
    if keywords.get("format").and_then(Value::as_str).is_some_and(|name| name.starts_with("uint")) {
        for implied in ["format", "minimum", "maximum"] {
            keywords.remove(implied);
        }
    }
    if let Some(Value::Array(required)) = keywords.get_mut("required") {
        required.sort_by(|a, b| a.as_str().cmp(&b.as_str()));
    }
    if let Some(Value::Object(stated)) = keywords.remove("x-verbatim") {
        keywords.extend(stated);
    }
}

/// A map whose values are integers or strings.
pub fn numbers_or_strings(_: &mut SchemaGenerator) -> Schema {
    json_schema!({
        "type": "object",
        "additionalProperties": {
            "anyOf": [{"type": "integer"}, {"type": "string"}],
            "x-kubernetes-int-or-string": true,
        },
    })
}

pub fn count_or_percentage(_: &mut SchemaGenerator) -> Schema {
    json_schema!({
        "anyOf": [{"type": "integer"}, {"type": "string"}],
        "x-kubernetes-int-or-string": true,
        "minimum": 0,
        "pattern": "^[0-9]+%$",
    })
}

/// A list of standard conditions, at most one of each type.
pub fn conditions(generator: &mut SchemaGenerator) -> Schema {
    let mut list = unkeyed_conditions(generator);
    list.insert("x-kubernetes-list-type".into(), json!("map"));
    list.insert("x-kubernetes-list-map-keys".into(), json!(["type"]));
    list
}

/// A list of standard conditions, with the limits that k8s-openapi's own schema leaves out.
pub fn unkeyed_conditions(_: &mut SchemaGenerator) -> Schema {
    let label = "[a-z0-9]([-a-z0-9]*[a-z0-9])?";
    let name = "(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])";
    json_schema!({
        "type": "array",
        "items": {
            "type": "object",
            "required": ["lastTransitionTime", "message", "reason", "status", "type"],
            "properties": {
                "lastTransitionTime": {"type": "string", "format": "date-time"},
                "message": {"type": "string", "maxLength": 32768},
                "observedGeneration": {"type": "integer", "format": "int64", "minimum": 0},
                "reason": {
                    "type": "string",
                    "minLength": 1,
                    "maxLength": 1024,
                    "pattern": "^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$",
                },
                "status": {"type": "string", "enum": ["True", "False", "Unknown"]},
                "type": {
                    "type": "string",
                    "maxLength": 316,
                    "pattern": format!(r"^({label}(\.{label})*/)?{name}$"),
                },
            },
        },
    })
}
