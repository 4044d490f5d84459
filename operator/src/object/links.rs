//! How objects refer to each other, and the few other fields that are read of many objects at once.
//!
//! These read the raw object, since an index or a walk through a fleet cannot afford to parse.

use serde_json::Value;

use crate::crd::{ConditionType, HostState, MachineReason, OperationalStatus, Phase};
use crate::object::annotations::DETACHED;
use crate::object::meta;
use crate::seam::{Key, Kind};

/// On a Machine: the host that it has chosen, as `namespace/name`.
pub const CHOSEN_HOST: &str = "metal3.io/BareMetalHost";

/// Whether a HostClaim may take the host.
pub fn is_unclaimed(host: &Value) -> bool {
    host["spec"]["consumerRef"].is_null()
        && matches!(meta::state_of(host), HostState::Available | HostState::Ready)
        && error_of(host).is_none()
        && meta::annotation(host, meta::PAUSED).is_none()
        && !meta::is_terminating(host)
}

/// Whether a Machine may take the host.
pub fn is_free(host: &Value) -> bool {
    is_unclaimed(host)
        && !is_detached(host)
        && !is_external(host)
        && meta::operational_status(host) != OperationalStatus::Error
}

pub fn is_detached(host: &Value) -> bool {
    meta::annotation(host, DETACHED).is_some()
        || meta::operational_status(host) == OperationalStatus::Detached
}

pub fn is_external(host: &Value) -> bool {
    host["spec"]["externallyProvisioned"] == true
}

pub fn error_of(host: &Value) -> Option<&str> {
    host["status"]["errorMessage"].as_str().filter(|message| !message.is_empty())
}

pub fn deployed_image(host: &Value) -> Option<&str> {
    host["status"]["provisioning"]["image"]["url"].as_str().filter(|url| !url.is_empty())
}

/// The Machine that is the host's consumer. No UID is compared, since a move between clusters
/// changes it.
pub fn machine_of(host: &Value) -> Option<Key> {
    let consumer = host["spec"].get("consumerRef")?;
    let given = |field: &str| consumer[field].as_str().filter(|text| !text.is_empty());
    let namespace = host["metadata"]["namespace"].as_str()?;
    let is_ours = consumer["kind"] == Kind::MACHINE.name
        && given("apiVersion").is_none_or(|version| version.starts_with("pyrite.dev/"))
        && given("namespace").is_none_or(|named| named == namespace);
    given("name").filter(|_| is_ours).map(|name| Key::new(namespace, name))
}

/// The HostClaim that is the host's consumer. No UID is compared here either.
pub fn claim_of(host: &Value) -> Option<Key> {
    let consumer = &host["spec"]["consumerRef"];
    let is_metal3 = consumer["apiVersion"].as_str()?.starts_with("metal3.io/");
    key_in(consumer).filter(|_| is_metal3 && consumer["kind"] == Kind::CLAIM.name)
}

/// The host that the HostClaim has once seen to be its own.
pub fn claimed_host(claim: &Value) -> Option<Key> {
    key_in(&claim["status"]["bareMetalHost"])
}

fn key_in(reference: &Value) -> Option<Key> {
    Some(Key::new(reference["namespace"].as_str()?, reference["name"].as_str()?))
}

/// The name of the Secret that a switch logs in with.
pub fn login_of(switch: &Value) -> Option<&str> {
    switch["spec"]["credentials"]["name"].as_str()
}

/// The name of the Secret that an agent image is built with.
pub fn network_data_of(image: &Value) -> Option<&str> {
    image["spec"]["networkDataName"].as_str()
}

pub fn label<'a>(object: &'a Value, name: &str) -> Option<&'a str> {
    object["metadata"]["labels"][name].as_str()
}

/// The Machine's host selector as it is written, to tell which Machines have the same.
pub fn selector_text(machine: &Value) -> String {
    machine["spec"]["hostSelector"].to_string()
}

/// The host in the Machine's annotation, which need not be its own yet.
pub fn chosen_host(machine: &Value) -> Option<Key> {
    let (namespace, name) = meta::annotation(machine, CHOSEN_HOST)?.split_once('/')?;
    host_beside(machine, name).filter(|host| host.namespace == namespace)
}

/// The host that the Machine has once seen to be its own.
pub fn bound_host(machine: &Value) -> Option<Key> {
    host_beside(machine, machine["status"]["host"].as_str()?)
}

fn host_beside(machine: &Value, name: &str) -> Option<Key> {
    meta::is_object_name(name).then(|| Key::new(Key::of(machine).namespace, name))
}

pub fn phase_of(machine: &Value) -> Option<Phase> {
    machine["status"]["phase"].as_str()?.parse().ok()
}

/// The reason of the Machine's `Ready` condition.
pub fn reason_of(machine: &Value) -> Option<MachineReason> {
    let mut conditions = machine["status"]["conditions"].as_array()?.iter();
    let ready = conditions.find(|it| it["type"] == <&str>::from(ConditionType::Ready))?;
    ready["reason"].as_str()?.parse().ok()
}

/// The reference to the object of this kind that controls `object`.
fn controller_of(object: &Value, kind: Kind) -> Option<&Value> {
    let mut owners = object["metadata"]["ownerReferences"].as_array()?.iter();
    owners.find(|owner| {
        owner["controller"] == true
            && owner["kind"] == kind.name
            && owner["apiVersion"] == kind.api_version
    })
}

pub fn controller_uid(object: &Value, kind: Kind) -> Option<&str> {
    controller_of(object, kind)?["uid"].as_str()
}

pub fn controller_key(object: &Value, kind: Kind) -> Option<Key> {
    Some(Key::new(Key::of(object).namespace, controller_of(object, kind)?["name"].as_str()?))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn host(changes: &Value) -> Value {
        let status = json!({"provisioning": {"state": "available"}});
        let mut host = json!({"metadata": {"namespace": "lab", "name": "a"}, "status": status});
        json_patch::merge(&mut host, changes);
        host
    }

    #[test]
    fn only_an_idle_and_sound_host_is_free() {
        let state = |state| json!({"status": {"provisioning": {"state": state}}});
        let annotated = |name: &str| json!({"metadata": {"annotations": {name: ""}}});
        assert!(is_free(&host(&json!({}))) && is_free(&host(&state("ready"))));
        for changes in [
            state("unmanaged"),
            state("registering"),
            state("provisioned"),
            annotated(DETACHED),
            annotated(meta::PAUSED),
            json!({"metadata": {"deletionTimestamp": "2030-01-01T00:00:00Z"}}),
            json!({"spec": {"consumerRef": {"name": "other"}}}),
            json!({"spec": {"externallyProvisioned": true}}),
            json!({"status": {"errorMessage": "no power"}}),
            json!({"status": {"operationalStatus": "error"}}),
            json!({"status": {"operationalStatus": "detached"}}),
        ] {
            assert!(!is_free(&host(&changes)), "{changes}");
        }
    }

    #[test]
    fn a_machine_of_another_project_or_namespace_is_not_ours() {
        for (consumer, is_ours) in [
            (json!({"apiVersion": "pyrite.dev/v1alpha1", "namespace": "lab"}), true),
            (json!({}), true),
            (json!({"apiVersion": "machine.openshift.io/v1beta1"}), false),
            (json!({"namespace": "other"}), false),
            (json!({"kind": "Metal3Machine"}), false),
        ] {
            let mut named = json!({"kind": "Machine", "name": "m"});
            json_patch::merge(&mut named, &consumer);
            let found = machine_of(&host(&json!({"spec": {"consumerRef": named}})));
            assert_eq!(found, is_ours.then(|| Key::new("lab", "m")), "{consumer}");
        }
    }
}
