//! What a host's history forbids at one version of it.
//!
//! This reads raw objects and shares no code with the operator, so they cannot share a mistake.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::Value;

pub use crate::cluster::{OWNER, STATUS};
use crate::cluster::{finalizers, is_terminating, items};

pub const FINALIZER: &str = "baremetalhost.metal3.io";
pub const DETACHED: &str = "baremetalhost.metal3.io/detached";
pub const PAUSED: &str = "baremetalhost.metal3.io/paused";
pub const FORCE_DELETE: &str = "pyrite.dev/force-delete";
pub const RETRY: &str = "pyrite.dev/retry";
pub const RESOLVE: &str = "pyrite.dev/resolve";
pub const INSPECT: &str = "inspect.metal3.io";
pub const HARDWARE_DETAILS: &str = "inspect.metal3.io/hardwaredetails";
/// The label by which a scenario's shard selects its hosts.
pub const SHARD: &str = "shard";
pub const REBOOT: &str = "reboot.metal3.io";
/// On a Machine, the host that it has chosen.
pub const LINK: &str = "metal3.io/BareMetalHost";
pub const DELETE_MACHINE: &str = "cluster.x-k8s.io/delete-machine";
pub const DISABLE_CREATE: &str = "cluster.x-k8s.io/disable-machine-create";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Terms {
    pub detach: Option<Detach>,
    /// It was stored as provisioned, and nothing since has asked for another image or a deletion.
    pub deployed: bool,
    pub paused: bool,
    /// It is being deleted, and the user has asked for that to be forced. A detach overrides it.
    pub abandoned: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detach {
    /// The annotation met the host in a stable state. That lasts as long as the annotation does.
    AtRest,
    Patient,
    Forced,
}

pub fn state(host: &Value) -> &str {
    host["status"]["provisioning"]["state"].as_str().unwrap_or_default()
}

pub fn condition<'a>(object: &'a Value, name: &str) -> &'a Value {
    let mut conditions = items(&object["status"]["conditions"]).iter();
    conditions.find(|it| it["type"] == name).unwrap_or(&Value::Null)
}

pub fn is_in_doubt(host: &Value) -> bool {
    host["status"]["errorType"].is_string() && !condition(host, "InDoubt").is_null()
}

pub fn is_external(host: &Value) -> bool {
    host["spec"]["externallyProvisioned"] == true
}

pub fn cleans(host: &Value) -> bool {
    host["spec"]["automatedCleaningMode"] != "disabled"
}

pub fn inspects(host: &Value) -> bool {
    host["spec"]["inspectionMode"] != "disabled"
        && host["metadata"]["annotations"][INSPECT] != "disabled"
        && !is_external(host)
}

pub fn asks_for_reboot(host: &Value) -> bool {
    let mut annotations = host["metadata"]["annotations"].as_object().into_iter().flatten();
    annotations.any(|(name, _)| name.starts_with(REBOOT))
}

pub fn secret_text(secret: &Value, key: &str) -> Option<String> {
    String::from_utf8(BASE64_STANDARD.decode(secret["data"][key].as_str()?).ok()?).ok()
}

pub fn has_our_finalizer(host: &Value) -> bool {
    finalizers(host).iter().any(|it| it == FINALIZER)
}

pub fn is_annotated(object: &Value, name: &str) -> bool {
    !object["metadata"]["annotations"][name].is_null()
}

/// Whether a reboot annotation with a key keeps the server off. Unless the host is provisioned,
/// only a forced one counts.
pub fn is_held_off(host: &Value) -> bool {
    let is_forced = |value: &Value| {
        let options = serde_json::from_str::<Value>(value.as_str().unwrap_or_default());
        options.is_ok_and(|options| options["force"] == true)
    };
    let mut annotations = host["metadata"]["annotations"].as_object().into_iter().flatten();
    host["spec"]["disablePowerOff"] != true
        && annotations.any(|(name, value)| {
            name.strip_prefix(REBOOT).is_some_and(|key| key.starts_with('/'))
                && (state(host).ends_with("provisioned") || is_forced(value))
        })
}

/// The value of the detached annotation as JSON in lower case, or null if it is something else.
/// A host that leaves its shard is detached plainly.
pub fn detach_options(host: &Value) -> Option<Value> {
    let metadata = &host["metadata"];
    let Some(text) = metadata["annotations"][DETACHED].as_str() else {
        let labels = metadata.get("labels")?;
        return (labels.get(SHARD)? != labels.get(OWNER)? && !is_terminating(host))
            .then_some(Value::Null);
    };
    Some(serde_json::from_str(&text.to_ascii_lowercase()).unwrap_or_default())
}

/// The image's URL and the custom method, in a spec or in `status.provisioning`.
pub fn deployment(within: &Value) -> [Option<&str>; 2] {
    [&within["image"]["url"], &within["customDeploy"]["method"]]
        .map(|it| it.as_str().filter(|it| !it.is_empty()))
}

impl Terms {
    /// The terms of `new`, given those of the version before it.
    pub fn next(self, old: Option<&Value>, new: &Value) -> Self {
        let (spec, state) = (&new["spec"], state(new));
        let stable =
            matches!(state, "available" | "ready" | "provisioned" | "externally provisioned");
        let detach = detach_options(new).map(|options| match options["force"] == true {
            _ if stable || self.detach == Some(Detach::AtRest) => Detach::AtRest,
            true => Detach::Forced,
            false => Detach::Patient,
        });
        let (wanted, external) = (deployment(spec), spec["externallyProvisioned"] == true);
        let asks_the_same = |old: &Value| {
            deployment(&old["spec"]) == wanted
                && old["spec"]["externallyProvisioned"] == spec["externallyProvisioned"]
        };
        let deployed = match state {
            _ if is_terminating(new) => false,
            // The user has said that the spec is right, and the server is not.
            _ if new["metadata"]["annotations"][RESOLVE] == "erase" && !external => false,
            "provisioned" => {
                external
                    || wanted != [None, None]
                        && wanted == deployment(&new["status"]["provisioning"])
            }
            "externally provisioned" => external || wanted != [None, None],
            _ => self.deployed && old.is_some_and(asks_the_same),
        };
        let abandoned = is_terminating(new) && is_annotated(new, FORCE_DELETE) && detach.is_none();
        Self { detach, deployed, paused: is_annotated(new, PAUSED), abandoned }
    }

    /// What held both when a write was decided and when it arrived.
    pub fn and(self, other: Self) -> Self {
        Self {
            detach: self.detach.filter(|_| self.detach == other.detach),
            deployed: self.deployed && other.deployed,
            paused: self.paused && other.paused,
            abandoned: self.abandoned && other.abandoned,
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn host(state: &str, url: &str, annotations: Value) -> Value {
        json!({
            "metadata": {"annotations": annotations},
            "spec": {"image": {"url": url}},
            "status": {"provisioning": {"state": state, "image": {"url": "a"}}},
        })
    }

    #[test]
    fn the_operator_cannot_escape_a_promise_by_storing_another_state() {
        let provisioned = host("provisioned", "a", json!({DETACHED: ""}));
        let terms = Terms::default().next(None, &provisioned);
        let after =
            terms.next(Some(&provisioned), &host("deprovisioning", "a", json!({DETACHED: ""})));
        assert_eq!(
            after,
            Terms { detach: Some(Detach::AtRest), deployed: true, ..Terms::default() }
        );
    }

    #[test]
    fn the_user_can_lift_a_promise() {
        let provisioned = host("provisioned", "a", json!({DETACHED: ""}));
        let terms = Terms::default().next(None, &provisioned);
        assert_eq!(
            terms.next(Some(&provisioned), &host("provisioned", "b", json!({}))),
            Terms::default()
        );
    }
}
