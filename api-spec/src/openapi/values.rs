//! The schemas of fields, parameters and whole resources.

use serde_json::{Map, Value, json};

use crate::Microversion;
use crate::fields::{Collection, Kind, Null, Preset, Spec, uses};
use crate::shapes::reference;

/// The schema of a value that is not null. Clients may spell more than Ironic replies with.
pub fn value(spec: &Spec, usage: u8) -> Value {
    let spelled = |kind| if usage == uses::CREATE { json!([kind, "string"]) } else { json!(kind) };
    let mut schema = match spec.kind {
        Kind::Text | Kind::Ident => json!({"type": "string"}),
        Kind::Name => reference("Name"),
        Kind::Uuid => reference("Uuid"),
        Kind::Mac => reference("Mac"),
        Kind::Time => json!({"type": "string", "format": "date-time"}),
        Kind::Boolean => json!({"type": "boolean"}),
        Kind::Flag => json!({"type": spelled("boolean")}),
        Kind::Integer => json!({"type": "integer"}),
        Kind::Numeral => json!({"type": spelled("integer")}),
        Kind::Words => json!({"type": "array", "items": {"type": "string"}}),
        Kind::Object => json!({"type": "object"}),
        Kind::List => json!({"type": "array"}),
        Kind::Links => reference(spec.shape.unwrap_or("Links")),
        Kind::Any => json!({}),
    };
    if let Some(shape) = spec.shape.filter(|_| spec.kind != Kind::Links) {
        schema["allOf"] = json!([reference(shape)]);
    }
    if let Some(longest) = spec.longest {
        schema["maxLength"] = longest.into();
    }
    schema
}

pub fn property(spec: &Spec, usage: u8, nullable: bool) -> Value {
    let mut schema = value(spec, usage);
    if nullable {
        schema = json!({"anyOf": [schema, {"type": "null"}]});
    }
    if !spec.about.is_empty() {
        schema["description"] = spec.about.into();
    }
    schema
}

pub fn object(properties: Map<String, Value>, required: Vec<&str>) -> Value {
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

/// Such as `VolumeTarget`.
pub fn name(of: Collection) -> String {
    let capitalised = |word: &str| word[..1].to_uppercase() + &word[1..];
    of.habits().noun.split(' ').map(capitalised).collect()
}

fn may_show_null(spec: &Spec) -> bool {
    let container = matches!(spec.kind, Kind::Object | Kind::List | Kind::Links);
    let always_set = spec.null != Null::Stays && (spec.required || spec.preset != Preset::Null);
    spec.withheld || !(container || always_set)
}

/// Only the links are certain, since a client may select fields.
pub fn shown(of: Collection, version: Microversion) -> Value {
    let fields = of.fields().into_iter();
    let fields = fields.filter(|(_, spec)| spec.allows(uses::SHOW) && spec.since <= version);
    let fields = fields
        .map(|(name, spec)| (name.to_owned(), property(spec, uses::SHOW, may_show_null(spec))));
    object(fields.chain([("links".to_owned(), reference("Links"))]).collect(), vec!["links"])
}

pub fn new(of: Collection, version: Microversion) -> Value {
    let mut fields = of.fields();
    fields.retain(|(_, spec)| spec.allows(uses::CREATE) && spec.since <= version);
    let nullable = |spec: &Spec| matches!(spec.null, Null::Stays | Null::Resets);
    let properties = fields
        .iter()
        .map(|&(name, spec)| (name.to_owned(), property(spec, uses::CREATE, nullable(spec))));
    let required = fields.iter().filter(|(_, spec)| spec.required).map(|&(name, _)| name);
    object(properties.collect(), required.collect())
}

pub fn page(of: Collection) -> Value {
    let habits = of.habits();
    let item = if habits.lists_every_version {
        shown(of, Microversion::NEWEST)
    } else {
        reference(&name(of))
    };
    let next = json!({"type": "string", "description": "The next page, if this one is full."});
    let properties = [(habits.plural(), json!({"type": "array", "items": item})), ("next", next)];
    object(
        properties.into_iter().map(|(key, schema)| (key.to_owned(), schema)).collect(),
        vec![habits.plural()],
    )
}

/// The names of the fields that clients of this version can use in that way.
pub fn field_names(of: Collection, usage: u8, version: Microversion) -> Vec<&'static str> {
    let usable = |(_, spec): &(_, &Spec)| {
        spec.allows(usage) && spec.allows(uses::SHOW) && spec.since <= version
    };
    of.fields().into_iter().filter(usable).map(|(name, _)| name).collect()
}

/// Takes the properties that came after `version` out of a schema.
pub fn leave_out_newer(schema: &mut Value, version: Microversion) {
    let newer = |property: &Value| property["x-since"].as_u64() > Some(version.minor().into());
    if let Some(properties) = schema.get_mut("properties").and_then(Value::as_object_mut) {
        let gone = properties.iter().filter(|(_, property)| newer(property));
        let gone: Vec<Value> = gone.map(|(name, _)| name.as_str().into()).collect();
        properties.retain(|_, property| !newer(property));
        if let Some(required) = schema.get_mut("required").and_then(Value::as_array_mut) {
            required.retain(|name| !gone.contains(name));
        }
    }
    match schema {
        Value::Array(items) => items.iter_mut().for_each(|item| leave_out_newer(item, version)),
        Value::Object(entries) => {
            entries.values_mut().for_each(|inner| leave_out_newer(inner, version))
        }
        _ => {}
    }
}
