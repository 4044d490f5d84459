//! What an API server does to an object between receiving it and storing it.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use pyrite_api_spec::Gather;
use pyrite_operator::seam::{Failure, Key, Kind};
use serde_json::{Map, Value, json};

use super::schema::{Invalid, Schema, require};
use super::{finalizers, is_terminating, next_generation};
use crate::kinds::{CONFIG_MAP, NAMESPACE, has_status_subresource, own_kinds};

/// The fields of the metadata that a client cannot set.
const SERVER_OWNED: [&str; 6] = [
    "uid",
    "resourceVersion",
    "generation",
    "creationTimestamp",
    "deletionTimestamp",
    "deletionGracePeriodSeconds",
];
const MAX_ANNOTATION_BYTES: usize = 256 * 1024;
const DNS_LABEL: &str = "[a-z0-9]([-a-z0-9]*[a-z0-9])?";

/// Which part of an object an update replaces.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Main,
    Status,
}

/// How the objects of one kind are treated.
pub struct Rules {
    kind: Kind,
    schema: Schema,
    is_custom: bool,
    /// Whether the status is a subresource.
    has_status: bool,
}

static RULES: LazyLock<BTreeMap<Kind, Rules>> = LazyLock::new(|| {
    let custom = own_kinds().iter().map(|(kind, version)| {
        let schema = version["schema"]["openAPIV3Schema"].clone();
        Rules::new(*kind, schema, has_status_subresource(*kind))
    });
    let built_in = built_in_schemas().map(|(kind, it)| Rules::new(kind, it, kind == NAMESPACE));
    custom.chain(built_in).map(|rules| (rules.kind, rules)).gather()
});

impl Rules {
    #[expect(clippy::expect_used, reason = "the input is fixed, and every test compiles it")]
    fn new(kind: Kind, mut schema: Value, has_status: bool) -> Self {
        schema["properties"]["apiVersion"] = json!({"enum": [kind.api_version]});
        schema["properties"]["kind"] = json!({"enum": [kind.name]});
        schema["properties"]["metadata"] = metadata_schema(kind);
        let schema = serde_json::from_value(schema).expect("the CRDs use only known keywords");
        Self { kind, schema, is_custom: kind.api_version != "v1", has_status }
    }

    pub fn of(kind: Kind) -> Result<&'static Self, Failure> {
        RULES.get(&kind).ok_or(Failure::NotFound)
    }

    /// Prepares an object for being stored at `key`. If it passes, it has a map for metadata.
    pub fn admit_new(&self, object: &mut Value, key: &Key) -> Result<(), Failure> {
        let metadata = metadata_of(object)?;
        if metadata.get("resourceVersion").is_some_and(|version| *version != "") {
            return Err(Failure::Refused("a new object cannot have a resourceVersion".into()));
        }
        metadata.retain(|name, _| !SERVER_OWNED.contains(&name.as_str()));
        metadata.insert("name".into(), key.name.as_str().into());
        if self.is_custom {
            metadata.insert("generation".into(), 1.into());
        }
        if self.kind == NAMESPACE {
            metadata.remove("namespace");
            object["status"] = json!({"phase": "Active"});
        } else if self.has_status {
            copy_field(object, &Value::Null, "status");
        }
        self.admit(object, None).map_err(|invalid| self.refusal(&key.name, &invalid))
    }

    /// Turns `object` into the successor of `old`, and says whether they differ.
    pub fn admit_update(
        &self,
        object: &mut Value,
        old: &Value,
        part: Part,
    ) -> Result<bool, Failure> {
        if part == Part::Status && !self.has_status {
            return Err(Failure::NotFound);
        }
        metadata_of(object)?;
        self.check_preconditions(&object["metadata"], &old["metadata"])?;
        let name = old["metadata"]["name"].as_str().unwrap_or_default();
        let admitted = match part {
            Part::Main => self.admit_main(object, old),
            Part::Status => self.admit_status(object, old),
        };
        admitted.map_err(|invalid| self.refusal(name, &invalid))
    }

    fn check_preconditions(&self, new: &Value, old: &Value) -> Result<(), Failure> {
        let given = |field| new.get(field).filter(|it| !it.is_null() && **it != "");
        if ["uid", "resourceVersion"].iter().any(|it| given(it).is_some_and(|new| *new != old[it]))
        {
            return Err(Failure::Conflict);
        }
        if self.is_custom && given(&"resourceVersion").is_none() {
            return Err(Failure::Refused("an update needs a resourceVersion".into()));
        }
        Ok(())
    }

    fn admit_main(&self, object: &mut Value, old: &Value) -> Result<bool, Invalid> {
        let (metadata, stored) = (&mut object["metadata"], &old["metadata"]);
        for field in SERVER_OWNED {
            copy_field(metadata, stored, field);
        }
        if self.has_status {
            copy_field(object, old, "status");
        }
        self.admit(object, Some(old))?;
        if is_terminating(old) {
            let none_is_new = finalizers(object).iter().all(|it| finalizers(old).contains(it));
            require(none_is_new, || "cannot grow while the object is being deleted".into())
                .map_err(|invalid| invalid.in_field("metadata.finalizers"))?;
        }
        let is_content = |name: &str| name != "metadata" && !(self.has_status && name == "status");
        let differs = |name: &String| is_content(name) && object.get(name) != old.get(name);
        if self.schema.properties.keys().any(differs) {
            self.check_immutable(object, old)?;
            next_generation(object);
            return Ok(true);
        }
        Ok(object["metadata"] != old["metadata"])
    }

    fn check_immutable(&self, object: &Value, old: &Value) -> Result<(), Invalid> {
        let frozen: &[&str] = match (self.kind, old["immutable"] == true) {
            (Kind::SECRET | CONFIG_MAP, true) => &["type", "immutable", "data", "binaryData"],
            (Kind::SECRET, false) => &["type"],
            _ => &[],
        };
        frozen.iter().try_for_each(|field| {
            require(object[field] == old[field], || "cannot be changed".into())
                .map_err(|invalid| invalid.in_field(field))
        })
    }

    fn admit_status(&self, object: &mut Value, old: &Value) -> Result<bool, Invalid> {
        if let Some(fields) = object.as_object_mut() {
            fields.retain(|name, value| {
                !value.is_null() && self.schema.properties.contains_key(name)
            });
        }
        for (name, schema) in &self.schema.properties {
            if name != "status" {
                copy_field(object, old, name);
            } else if let Some(status) = object.get_mut(name) {
                schema.admit(status, old.get(name)).map_err(|invalid| invalid.in_field(name))?;
            }
        }
        Ok(object.get("status") != old.get("status"))
    }

    fn admit(&self, object: &mut Value, old: Option<&Value>) -> Result<(), Invalid> {
        for (field, value) in [("apiVersion", self.kind.api_version), ("kind", self.kind.name)] {
            if object.get(field).is_none() {
                object[field] = value.into();
            }
        }
        self.schema.admit(object, old)?;
        if self.kind == Kind::SECRET {
            encode_string_data(object);
        }
        // These parts pass through Go structs, which cannot tell empty from absent.
        if !self.is_custom {
            drop_empty_fields(object);
        }
        drop_empty_fields(&mut object["metadata"]);
        let annotations = object["metadata"]["annotations"].as_object().into_iter().flatten();
        let size: usize =
            annotations.map(|(key, it)| key.len() + it.as_str().map_or(0, str::len)).sum();
        require(size <= MAX_ANNOTATION_BYTES, || {
            format!("may not exceed {MAX_ANNOTATION_BYTES} bytes")
        })
        .map_err(|invalid| invalid.in_field("metadata.annotations"))
    }

    fn refusal(&self, name: &str, invalid: &Invalid) -> Failure {
        Failure::Refused(format!("{} {name:?} is invalid: {invalid}", self.kind.name))
    }
}

fn metadata_of(object: &mut Value) -> Result<&mut Map<String, Value>, Failure> {
    let metadata = object.get_mut("metadata").and_then(Value::as_object_mut);
    metadata.ok_or_else(|| Failure::Refused("the object has no metadata".into()))
}

/// Clients mostly send back what they read, and comparing is much cheaper than cloning.
fn copy_field(to: &mut Value, from: &Value, name: &str) {
    let Some(to) = to.as_object_mut() else { return };
    match from.get(name) {
        Some(value) if to.get(name) == Some(value) => {}
        Some(value) => drop(to.insert(name.into(), value.clone())),
        None => drop(to.remove(name)),
    }
}

fn drop_empty_fields(object: &mut Value) {
    let Some(fields) = object.as_object_mut() else { return };
    fields.retain(|_, value| match value {
        Value::Object(fields) => !fields.is_empty(),
        Value::Array(items) => !items.is_empty(),
        Value::String(text) => !text.is_empty(),
        _ => true,
    });
}

fn encode_string_data(secret: &mut Value) {
    let plain = secret.as_object_mut().and_then(|fields| fields.remove("stringData"));
    let Some(Value::Object(plain)) = plain else { return };
    for (key, text) in plain {
        secret["data"][key] = BASE64_STANDARD.encode(text.as_str().unwrap_or_default()).into();
    }
}

fn map_of(names: &Value, values: Value) -> Value {
    json!({"type": "object", "propertyNames": names, "additionalProperties": values})
}

fn metadata_schema(kind: Kind) -> Value {
    let subdomain = format!(r"{DNS_LABEL}(\.{DNS_LABEL})*");
    let word = "[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?";
    let qualified = json!({"type": "string", "pattern": format!("^({subdomain}/)?{word}$")});
    let annotation = json!({"pattern": format!("(?i-u)^({subdomain}/)?{word}$")});
    let name = match kind {
        NAMESPACE => json!({"pattern": format!("^{DNS_LABEL}$"), "maxLength": 63}),
        Kind::EVENT => json!({"pattern": "^[^/%]+$"}),
        _ => json!({"pattern": format!("^{subdomain}$"), "maxLength": 253}),
    };
    let (text, flag) = (json!({"type": "string"}), json!({"type": "boolean"}));
    let owner = json!({
        "type": "object",
        "required": ["apiVersion", "kind", "name", "uid"],
        "properties": {
            "apiVersion": text, "kind": text, "name": text, "uid": text,
            "controller": flag, "blockOwnerDeletion": flag,
        },
    });
    let mut properties = json!({
        "name": name,
        "generateName": text,
        "namespace": text,
        "labels": map_of(&qualified, json!({"type": "string", "pattern": format!("^({word})?$")})),
        "annotations": map_of(&annotation, text.clone()),
        "finalizers": {"type": "array", "items": qualified},
        "ownerReferences": {"type": "array", "items": owner},
    });
    for field in SERVER_OWNED {
        properties[field] = json!({});
    }
    json!({"type": "object", "properties": properties})
}

fn built_in_schemas() -> [(Kind, Value); 4] {
    let key = json!({"pattern": "^[-._a-zA-Z0-9]+$", "maxLength": 253});
    let texts = map_of(&key, json!({"type": "string"}));
    let bytes = map_of(&key, json!({"type": "string", "format": "byte"}));
    let (flag, any) =
        (json!({"type": "boolean"}), json!({"x-kubernetes-preserve-unknown-fields": true}));
    let secret_type = json!({"type": "string", "default": "Opaque"});
    let event_fields = [
        "action",
        "count",
        "eventTime",
        "firstTimestamp",
        "involvedObject",
        "lastTimestamp",
        "message",
        "reason",
        "related",
        "reportingComponent",
        "reportingInstance",
        "series",
        "source",
        "type",
    ];
    [
        (
            NAMESPACE,
            json!({"status": {"type": "object", "properties": {"phase": any, "conditions": any}}}),
        ),
        (
            Kind::SECRET,
            json!({"data": bytes, "stringData": texts, "type": secret_type, "immutable": flag}),
        ),
        (CONFIG_MAP, json!({"data": texts, "binaryData": bytes, "immutable": flag})),
        (Kind::EVENT, event_fields.into_iter().map(|field| (field, any.clone())).collect()),
    ]
    .map(|(kind, properties)| (kind, json!({"type": "object", "properties": properties})))
}
