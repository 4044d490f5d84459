//! Reading and editing objects as raw JSON, which keeps the fields that we do not know.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::crd::{HostState, OperationalStatus};
use crate::seam::{Key, Kind};

pub const HOST_FINALIZER: &str = "baremetalhost.metal3.io";
/// Only Secrets with this label are watched.
pub const SECRET_LABEL: (&str, &str) = ("environment.metal3.io", "baremetal");
pub const PAUSED: &str = "baremetalhost.metal3.io/paused";

/// The kinds whose objects belong to the host of the same name.
pub const PER_HOST: [Kind; 6] = [
    Kind::HARDWARE_DATA,
    Kind::FIRMWARE_SETTINGS,
    Kind::FIRMWARE_COMPONENTS,
    Kind::UPDATE_POLICY,
    Kind::DATA_IMAGE,
    Kind::AGENT_IMAGE,
];

/// The host that a resource or a subscription belongs to.
pub fn host_of(kind: Kind, object: &Value) -> Option<Key> {
    let key = Key::of(object);
    match kind {
        Kind::SUBSCRIPTION => {
            Some(Key::new(key.namespace, object["spec"]["hostName"].as_str().unwrap_or_default()))
        }
        _ => PER_HOST.contains(&kind).then_some(key),
    }
}

/// The finalizer that keeps an object of this kind while a host needs it.
pub fn finalizer_of(kind: Kind) -> &'static str {
    match kind {
        Kind::SECRET => "baremetalhost.metal3.io/secret",
        Kind::HARDWARE_DATA => "baremetalhost.metal3.io/hardwareData",
        Kind::AGENT_IMAGE => "baremetalhost.metal3.io/preprovisioningImage",
        Kind::DATA_IMAGE => "dataimage.metal3.io",
        Kind::SUBSCRIPTION => "bmceventsubscription.metal3.io",
        _ => HOST_FINALIZER,
    }
}

/// The name ends up in a URL, where `/` or `..` would reach another object.
pub fn is_object_name(name: &str) -> bool {
    let allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-' || c == '.';
    name.len() <= 253
        && name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.chars().all(allowed)
}

pub fn uid(object: &Value) -> &str {
    object["metadata"]["uid"].as_str().unwrap_or_default()
}

pub fn version(object: &Value) -> &str {
    object["metadata"]["resourceVersion"].as_str().unwrap_or_default()
}

pub fn generation(object: &Value) -> Option<i64> {
    object["metadata"]["generation"].as_i64()
}

pub fn is_older(object: &Value, than: &Value) -> bool {
    precedes(version(object), version(than))
}

/// Versions of one kind are numbers that only grow. If they are not, nothing counts as older.
pub fn precedes(version: &str, other: &str) -> bool {
    matches!((version.parse::<u128>(), other.parse()), (Ok(a), Ok(b)) if a < b)
}

pub fn is_terminating(object: &Value) -> bool {
    !object["metadata"]["deletionTimestamp"].is_null()
}

/// Deleted, and held by no finalizer: the API server drops it.
pub fn is_released(object: &Value) -> bool {
    is_terminating(object) && list(object, "finalizers").is_empty()
}

/// Whether the reply to a write shows the object as it now is. That to a deletion does not.
pub fn is_final(reply: &Value) -> bool {
    !reply.is_null() && !is_terminating(reply)
}

pub fn annotation<'a>(object: &'a Value, name: &str) -> Option<&'a str> {
    object["metadata"]["annotations"][name].as_str()
}

pub fn labels(object: &Value) -> BTreeMap<String, String> {
    BTreeMap::deserialize(&object["metadata"]["labels"]).unwrap_or_default()
}

pub fn state_of(host: &Value) -> HostState {
    host["status"]["provisioning"]["state"]
        .as_str()
        .and_then(|it| it.parse().ok())
        .unwrap_or_default()
}

pub fn operational_status(host: &Value) -> OperationalStatus {
    host["status"]["operationalStatus"].as_str().and_then(|it| it.parse().ok()).unwrap_or_default()
}

pub fn has_finalizer(object: &Value, finalizer: &str) -> bool {
    list(object, "finalizers").iter().any(|present| present == finalizer)
}

pub fn is_owned_by(object: &Value, owner: &Value) -> bool {
    list(object, "ownerReferences").iter().any(|reference| reference["uid"] == uid(owner))
}

/// The fields that name an object, in an owner reference or an event.
pub fn reference_to(object: &Value) -> Value {
    let (api_version, name) = (&object["apiVersion"], &object["metadata"]["name"]);
    json!({"apiVersion": api_version, "kind": object["kind"], "name": name, "uid": uid(object)})
}

/// Appends to a list in the metadata.
pub fn push(object: &mut Value, field: &str, item: Value) {
    let mut items = list(object, field).to_vec();
    items.push(item);
    object["metadata"][field] = items.into();
}

pub fn with_finalizer(object: &Value, finalizer: &str) -> Value {
    let mut edited = object.clone();
    push(&mut edited, "finalizers", finalizer.into());
    edited
}

pub fn without_finalizer(object: &Value, finalizer: &str) -> Value {
    let kept = list(object, "finalizers").iter().filter(|present| *present != finalizer);
    let mut edited = object.clone();
    edited["metadata"]["finalizers"] = kept.cloned().collect();
    edited
}

pub fn with_annotation(object: &Value, name: &str, value: &str) -> Value {
    let mut edited = object.clone();
    edited["metadata"]["annotations"][name] = value.into();
    edited
}

/// Null removes the field.
pub fn set_in_spec(object: &mut Value, field: &str, value: Value) {
    if !value.is_null() {
        object["spec"][field] = value;
    } else if let Some(spec) = object.get_mut("spec").and_then(Value::as_object_mut) {
        spec.remove(field);
    }
}

pub fn without_annotation(object: &Value, name: &str) -> Value {
    let mut edited = object.clone();
    if let Some(Value::Object(annotations)) = edited.pointer_mut("/metadata/annotations") {
        annotations.remove(name);
    }
    edited
}

/// The objects that carry a finalizer for this host's sake, even if the host does not parse.
pub fn held_objects(host: &Value) -> Vec<(Kind, Key)> {
    let spec = &host["spec"];
    let mut held =
        secrets(host, [&spec["bmc"]["credentialsName"], &spec["preprovisioningNetworkDataName"]]);
    held.extend(
        [Kind::HARDWARE_DATA, Kind::AGENT_IMAGE, Kind::DATA_IMAGE]
            .map(|kind| (kind, Key::of(host))),
    );
    held
}

/// The Secrets that the host holds or only reads.
pub fn secrets_of(host: &Value) -> Vec<Key> {
    let data = ["userData", "networkData", "metaData"].map(|field| &host["spec"][field]["name"]);
    let pull = [&host["spec"]["image"]["ociAuthSecretName"]];
    let all = [held_objects(host), secrets(host, data), secrets(host, pull)].concat();
    all.into_iter().filter(|(kind, _)| *kind == Kind::SECRET).map(|(_, key)| key).collect()
}

fn secrets<const N: usize>(host: &Value, names: [&Value; N]) -> Vec<(Kind, Key)> {
    let namespace = host["metadata"]["namespace"].as_str().unwrap_or_default();
    let names = names.into_iter().filter_map(Value::as_str);
    names.map(|name| (Kind::SECRET, Key::new(namespace, name))).collect()
}

/// Makes in `stored` the changes that lead from `old` to `new`, which are our view of it.
pub fn apply_changes(stored: &mut Value, old: &Value, new: Value) {
    match (stored, old, new) {
        (Value::Object(stored), Value::Object(old), Value::Object(new)) => {
            stored.retain(|key, _| new.contains_key(key) || !old.contains_key(key));
            apply_fields(stored, old, new);
        }
        (stored, old, new) if stored.is_null() || *old != new => *stored = new,
        _ => {}
    }
}

fn apply_fields(
    stored: &mut Map<String, Value>,
    old: &Map<String, Value>,
    new: Map<String, Value>,
) {
    for (key, value) in new {
        let before = old.get(&key).unwrap_or(&Value::Null);
        apply_changes(stored.entry(key).or_insert(Value::Null), before, value);
    }
}

fn list<'a>(object: &'a Value, field: &str) -> &'a [Value] {
    object["metadata"][field].as_array().map_or(&[], Vec::as_slice)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_reach_outside_the_namespace() {
        assert!(is_object_name("worker-0.bmc"));
        for name in ["", "..", "../../other/secrets/bmc", "a/b", "a?watch=1", "Upper"] {
            assert!(!is_object_name(name), "{name}");
        }
    }

    #[test]
    fn a_write_keeps_the_fields_that_we_do_not_know() {
        let mut stored =
            json!({"a": {"ours": 1, "newer": 2}, "gone": 3, "list": [{"x": 1, "newer": 4}]});
        let old = json!({"a": {"ours": 1}, "gone": 3, "list": [{"x": 1}], "required": 0});
        let new = json!({"a": {"ours": 5}, "list": [{"x": 1}], "required": 0});
        apply_changes(&mut stored, &old, new);
        let expected =
            json!({"a": {"ours": 5, "newer": 2}, "list": [{"x": 1, "newer": 4}], "required": 0});
        assert_eq!(stored, expected);
    }
}
