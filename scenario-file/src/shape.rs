//! The keys, types and choices that parts of Kubernetes objects may have.
//!
//! Scenarios give subsets and merge patches, so nothing is required and anything may be null.
//! Patterns and bounds are left to the cluster, whose refusal fails the step.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use k8s_openapi::api::core::v1::{ConfigMap, Event, Namespace, Secret};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use pyrite_api_spec::admin::Server;
use pyrite_operator::crd::HostState;
use pyrite_operator::seam::Kind;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};
use strum::VariantArray;

use crate::kinds::custom_kinds;
use crate::mistake::{Checked, Mistake, Within, one_of};
use crate::vocabulary::{CONDITION_REASONS, CONDITION_TYPES};
use crate::yaml::File;

/// A structural schema, as in a CRD. Null admits everything.
#[derive(Clone, Copy)]
pub struct Shape(&'static Value);

static OF_KIND: LazyLock<BTreeMap<String, Value>> = LazyLock::new(|| {
    let custom = custom_kinds().rev().map(|(kind, version)| {
        (kind.name.to_owned(), version["schema"]["openAPIV3Schema"].clone())
    });
    let built_in = [
        ("ConfigMap".into(), inlined::<ConfigMap>()),
        ("Event".into(), inlined::<Event>()),
        ("Secret".into(), inlined::<Secret>()),
        ("Namespace".into(), inlined::<Namespace>()),
    ];
    let mut schemas: BTreeMap<_, _> = custom.chain(built_in).collect();
    for schema in schemas.values_mut() {
        let fields = &mut schema["properties"];
        fields["metadata"] = inlined::<ObjectMeta>();
        // A CRD need not list these.
        (fields["apiVersion"], fields["kind"]) = (inlined::<String>(), inlined::<String>());
    }
    schemas
});

/// Stricter than the CRD, which leaves these fields as free text.
static HOST_STATUS: LazyLock<Value> = LazyLock::new(|| {
    let mut status = Shape::of_kind(Kind::HOST).0["properties"]["status"].clone();
    let fields = &mut status["properties"];
    fields["provisioning"]["properties"]["state"]["enum"] = json!(HostState::VARIANTS);
    let condition = &mut fields["conditions"]["items"]["properties"];
    condition["type"]["enum"] = json!(CONDITION_TYPES);
    condition["reason"]["enum"] = json!(CONDITION_REASONS);
    status
});

static SERVER: LazyLock<Value> = LazyLock::new(inlined::<Server>);

static FILE: LazyLock<Value> = LazyLock::new(inlined::<File>);

fn inlined<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft2020_12().with(|it| it.inline_subschemas = true);
    settings.into_generator().into_root_schema_for::<T>().to_value()
}

impl Shape {
    pub fn of_kind(kind: Kind) -> Self {
        Self(OF_KIND.get(kind.name).unwrap_or(&Value::Null))
    }

    pub fn host_spec() -> Self {
        Self(&Self::of_kind(Kind::HOST).0["properties"]["spec"])
    }

    pub fn host_status() -> Self {
        Self(&HOST_STATUS)
    }

    pub fn server() -> Self {
        Self(&SERVER)
    }

    pub fn file() -> Self {
        Self(&FILE)
    }

    /// Its fields, those of each of its alternatives, and those of its items.
    fn fields(self) -> Vec<(&'static str, Self)> {
        let own = self.0["properties"].as_object().into_iter().flatten();
        let own = own.map(|(name, schema)| match (name.as_str(), schema.get("type")) {
            // A file's schema leaves these open.
            ("status", None) => ("status", Self::host_status()),
            ("spec", _) if schema["additionalProperties"] == true => ("spec", Self::host_spec()),
            (name, _) => (name, Self(schema)),
        });
        let inner = ["anyOf", "oneOf"].into_iter().filter_map(|it| self.0[it].as_array()).flatten();
        own.chain(inner.chain(self.0.get("items")).flat_map(|it| Self(it).fields())).collect()
    }

    fn inner(self, key: &str) -> Option<Self> {
        self.fields().into_iter().find(|(name, _)| *name == key).map(|(_, shape)| shape)
    }

    /// Where a key should be that is written below `parents`: a little further in, or further out.
    pub fn home_of(self, key: &str, parents: &[String]) -> Option<String> {
        let parents: Vec<_> = parents.iter().filter(|it| it.parse::<usize>().is_err()).collect();
        let mut way = vec![self];
        for parent in &parents {
            way.push(way.last()?.inner(parent)?);
        }
        let near = way.pop()?.fields().into_iter().map(|(name, shape)| (name.to_owned(), shape));
        let far = near.clone().flat_map(|(outer, shape)| {
            shape.fields().into_iter().map(move |(name, shape)| (format!("{outer}.{name}"), shape))
        });
        if let Some((path, _)) = near.chain(far).find(|(_, shape)| shape.inner(key).is_some()) {
            return Some(format!("under `{path}`"));
        }
        // The kinds of step are no keys to be put side by side.
        let is_home = |(depth, shape): &(usize, &Self)| {
            shape.inner(key).is_some() && (*depth != 1 || parents[0] != "steps")
        };
        let (depth, _) = way.iter().enumerate().rfind(is_home)?;
        Some(format!("further out, beside `{}`", parents.get(depth)?))
    }

    /// Whether a field is there at the end of this path.
    pub fn has(self, path: &str) -> Checked {
        path.split('.').try_fold(self, Self::field).map(drop)
    }

    pub fn check(self, value: &Value) -> Checked {
        // schemars writes an optional field as a choice, with null last.
        if self.0["anyOf"][1]["type"] == "null" {
            return Self(&self.0["anyOf"][0]).check(value);
        }
        let name = &self.0["type"];
        let (fits, wanted) = match name.as_str().or(name[0].as_str().filter(|_| name[1] == "null"))
        {
            Some("object") => (value.is_object(), "a mapping"),
            Some("array") => (value.is_array(), "a list"),
            Some("string") => (value.is_string(), "text; put it in quotes"),
            Some("boolean") => (value.is_boolean(), "true or false"),
            Some("integer") => (value.is_i64() || value.is_u64(), "a whole number"),
            Some("number") => (value.is_number(), "a number"),
            _ => return Ok(()),
        };
        match value {
            Value::Null => Ok(()),
            _ if !fits => Err(Mistake::wrong(format!("must be {wanted}"))),
            Value::Object(fields) => fields.iter().try_for_each(|(key, value)| {
                self.field(key).and_then(|it| it.check(value)).within(key)
            }),
            Value::Array(items) => {
                let shape = Self(&self.0["items"]);
                items
                    .iter()
                    .enumerate()
                    .try_for_each(|(index, item)| shape.check(item).within(index))
            }
            // An empty text stands for an absent one, as it does in Go.
            Value::String(text) if !text.is_empty() => match self.0["enum"].as_array() {
                Some(choices) => one_of(
                    "value",
                    text,
                    &choices.iter().filter_map(Value::as_str).collect::<Vec<_>>(),
                ),
                None => Ok(()),
            },
            _ => Ok(()),
        }
    }

    fn field(self, key: &str) -> Checked<Self> {
        let Some(fields) = self.0["properties"].as_object() else {
            return Ok(Self(&self.0["additionalProperties"]));
        };
        fields.get(key).map(Self).ok_or_else(|| Mistake::unknown_key(key, fields.keys()))
    }

    /// What [`Self::check`] admits, as JSON Schema.
    pub fn json_schema(self) -> Value {
        let Some(name) = self.0["type"].as_str() else { return json!({}) };
        let mut schema = json!({"type": [name, "null"]});
        if let Some(description) = self.0.get("description") {
            schema["description"] = description.clone();
        }
        if let Some(choices) = self.0["enum"].as_array() {
            let choices = choices.iter().filter(|choice| *choice != "").cloned();
            schema["enum"] = choices.chain([json!(""), Value::Null]).collect();
        }
        for keyword in ["items", "additionalProperties"] {
            if let Some(inner) = self.0.get(keyword) {
                schema[keyword] = Self(inner).json_schema();
            }
        }
        if let Some(fields) = self.0["properties"].as_object() {
            schema["properties"] = fields
                .iter()
                .map(|(key, field)| (key.clone(), Self(field).json_schema()))
                .collect();
            schema["additionalProperties"] = false.into();
        }
        schema
    }
}

/// The names of the fields of a host's spec.
pub fn spec_fields() -> impl Iterator<Item = &'static str> {
    Shape::host_spec().fields().into_iter().map(|(name, _)| name)
}
