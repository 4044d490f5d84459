//! The annotations that steer a host.

use serde_json::{Map, Value};

use crate::object::meta;

pub const DETACHED: &str = "baremetalhost.metal3.io/detached";
pub const STATUS: &str = "baremetalhost.metal3.io/status";
pub const INSPECT: &str = "inspect.metal3.io";
pub const HARDWARE_DETAILS: &str = "inspect.metal3.io/hardwaredetails";
/// Alone, or followed by `/` and the name of whoever set it.
pub const REBOOT: &str = "reboot.metal3.io";
/// On a deleted host: let it go without a word to its BMC.
pub const FORCE_DELETE: &str = "pyrite.dev/force-delete";

/// Ends a back-off or a reached limit of attempts, and is removed.
pub const RETRY: &str = "pyrite.dev/retry";
/// On a host that is in doubt: a [`Resolution`].
pub const RESOLVE: &str = "pyrite.dev/resolve";

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Resolution {
    /// What the server holds is right.
    Keep,
    /// The spec is right.
    Erase,
}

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

/// One reboot annotation. What is not understood of its value has no effect.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reboot<'a> {
    pub annotation: &'a str,
    pub hard: bool,
    pub force: bool,
    /// The first thing that was not understood.
    pub flaw: Option<RebootFlaw>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RebootFlaw {
    /// With the parser's message.
    Syntax(String),
    Mode,
    Force,
}

impl<'a> Reboot<'a> {
    pub fn all_of(object: &'a Value) -> impl Iterator<Item = Self> {
        let annotations = object["metadata"]["annotations"].as_object().into_iter().flatten();
        let reboots = annotations.filter(|(name, _)| name.split('/').next() == Some(REBOOT));
        reboots.map(|(name, value)| Self::parse(name, value.as_str().unwrap_or_default()))
    }

    /// Like Go, it takes keys in any case and passes over those that it does not know.
    fn parse(annotation: &'a str, value: &str) -> Self {
        let mut reboot = Self { annotation, hard: false, force: false, flaw: None };
        if value.is_empty() {
            return reboot;
        }
        let fields = match serde_json::from_str::<Option<Map<String, Value>>>(value) {
            Ok(fields) => fields.unwrap_or_default(),
            Err(why) => return Self { flaw: Some(RebootFlaw::Syntax(why.to_string())), ..reboot },
        };
        for (key, value) in fields {
            match (key.to_ascii_lowercase().as_str(), value) {
                (_, Value::Null) => {}
                ("mode", Value::String(mode)) if ["hard", "soft", ""].contains(&&*mode) => {
                    reboot.hard |= mode == "hard";
                }
                ("force", Value::Bool(force)) => reboot.force |= force,
                ("mode", _) => reboot.flaw = reboot.flaw.or(Some(RebootFlaw::Mode)),
                ("force", _) => reboot.flaw = reboot.flaw.or(Some(RebootFlaw::Force)),
                _ => {}
            }
        }
        reboot
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reboots_are_found_by_their_prefix_and_are_soft_unless_they_say_otherwise() {
        let host = serde_json::json!({"metadata": {"annotations": {
            "reboot.metal3.io": "{",
            "reboot.metal3.io.example/other": "",
            "reboot.metal3.io/a": r#"{"Mode": "hard", "force": true}"#,
        }}});
        let found: Vec<_> =
            Reboot::all_of(&host).map(|it| (it.annotation, it.hard, it.force)).collect();
        assert_eq!(found, [(REBOOT, false, false), ("reboot.metal3.io/a", true, true)]);
    }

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
