//! The annotations that steer a host.

use serde_json::{Map, Value};

use crate::meta;

pub const DETACHED: &str = "baremetalhost.metal3.io/detached";
pub const STATUS: &str = "baremetalhost.metal3.io/status";
pub const INSPECT: &str = "inspect.metal3.io";
pub const HARDWARE_DETAILS: &str = "inspect.metal3.io/hardwaredetails";
/// Alone, or followed by `/` and the name of whoever set it.
pub const REBOOT: &str = "reboot.metal3.io";

/// By the annotation or by the spec.
pub fn inspection_is_disabled(host: &Value) -> bool {
    host["spec"]["inspectionMode"] == "disabled"
        || meta::annotation(host, INSPECT) == Some("disabled")
}

/// The value of [`DETACHED`]. Whatever it holds, the host counts as detached.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Detach {
    pub force: bool,
    pub delay_deletion: bool,
    /// Some or all of the value was not understood, and so has no effect.
    pub garbled: bool,
}

impl Detach {
    pub fn parse(value: &str) -> Self {
        let mut detach = Self::default();
        if value.trim().is_empty() {
            return detach;
        }
        let Ok(fields) = serde_json::from_str::<Map<String, Value>>(value) else {
            return Self { garbled: true, ..detach };
        };
        for (key, value) in fields {
            // Go matches keys in any case, so manifests that work today may spell them so.
            match (key.to_ascii_lowercase().as_str(), value) {
                ("force", Value::Bool(force)) => detach.force = force,
                ("deleteaction", Value::String(action))
                    if ["delay", "delete", ""].contains(&&*action) =>
                {
                    detach.delay_deletion = action == "delay";
                }
                _ => detach.garbled = true,
            }
        }
        detach
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_understood_takes_effect() {
        for (value, force, delay_deletion, garbled) in [
            ("", false, false, false),
            ("{}", false, false, false),
            (r#"{"Force": true, "deleteAction": "delay"}"#, true, true, false),
            (r#"{"force": true, "deleteAction": "later"}"#, true, false, true),
            (r#"{"force": "true"}"#, false, false, true),
            ("true", false, false, true),
            ("{", false, false, true),
        ] {
            assert_eq!(Detach::parse(value), Detach { force, delay_deletion, garbled }, "{value}");
        }
    }
}
