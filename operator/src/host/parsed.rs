//! One version of a host, in types, with what follows from it alone.
//!
//! Several decisions are taken on each version, and most versions differ only in a small part of
//! the status. So all this is worked out once, and handed on where it has not changed.

use std::sync::Arc;

use pyrite_provisioner::Bmc;
use serde::Deserialize;
use serde::de::value::MapDeserializer;
use serde_json::Value;

use crate::crd::{self, BareMetalHost, BareMetalHostSpec, BareMetalHostStatus};
use crate::host::progress::{Attempt, Progress};
use crate::validate::{self, Fault};

#[derive(Clone)]
pub struct Parsed {
    pub(super) asked: Arc<Asked>,
    pub(super) status: BareMetalHostStatus,
    /// The record in `status`.
    pub(super) progress: Progress,
}

/// The spec, and what follows from it and the annotations.
pub struct Asked {
    pub spec: BareMetalHostSpec,
    pub bmc: Option<Bmc>,
    /// At the spec's image.
    pub attempt: Option<Attempt>,
    pub faults: Vec<Fault>,
}

impl Parsed {
    pub fn of(raw: &Value) -> Result<Self, String> {
        let BareMetalHost { spec, status, .. } = crd::parse(raw).map_err(|it| it.to_string())?;
        let asked = Asked {
            bmc: spec.bmc.as_ref().and_then(|bmc| bmc.address.parse().ok()),
            attempt: spec.image.as_ref().map(Attempt::of),
            faults: validate::host_faults(raw, &spec),
            spec,
        };
        Ok(Self::new(raw, Arc::new(asked), status.unwrap_or_default()))
    }

    /// As [`Self::of`] would read `new`, if only its status differs from `old`, which this was
    /// read from.
    pub fn with_status_of(&self, new: &Value, old: &Value) -> Option<Self> {
        fn asks(raw: &Value) -> [&Value; 2] {
            [&raw["spec"], &raw["metadata"]["annotations"]]
        }
        let status = new["status"].as_object().filter(|_| asks(new) == asks(old))?;
        let keeps_hardware = status.get("hardware") == old["status"].get("hardware");
        let fields = status.iter().map(|(name, value)| (name.as_str(), value));
        let fields = fields.filter(|(name, _)| !(keeps_hardware && *name == "hardware"));
        let mut status = BareMetalHostStatus::deserialize(MapDeserializer::new(fields)).ok()?;
        if keeps_hardware {
            status.hardware.clone_from(&self.status.hardware);
        }
        Some(Self::new(new, Arc::clone(&self.asked), status))
    }

    fn new(raw: &Value, asked: Arc<Asked>, mut status: BareMetalHostStatus) -> Self {
        let progress = Progress::read(raw, &status);
        status.provisioning_fail_count = progress.failures;
        Self { asked, status, progress }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_what_has_not_changed_is_handed_on() {
        let old = json!({
            "metadata": {"name": "a"},
            "spec": {"bmc": {"address": "ipmi://bmc.test"}},
            "status": {"errorCount": 1, "hardware": {"ramMebibytes": 8}},
        });
        let after = |patch: Value| {
            let mut new = old.clone();
            json_patch::merge(&mut new, &patch);
            let handed_on = Parsed::of(&old).unwrap().with_status_of(&new, &old)?;
            assert_eq!(handed_on.status, Parsed::of(&new).unwrap().status, "{patch}");
            Some(handed_on.status.hardware.map(|it| it.ram_mebibytes))
        };
        assert_eq!(after(json!({"status": {"errorCount": 2}})), Some(Some(8)));
        assert_eq!(after(json!({"status": {"hardware": {"ramMebibytes": 4}}})), Some(Some(4)));
        assert_eq!(after(json!({"status": {"hardware": null}})), Some(None));
        for patch in [
            json!({"status": {"errorCount": "many"}}),
            json!({"spec": {"online": true}}),
            json!({"metadata": {"annotations": {"inspect.metal3.io": "disabled"}}}),
        ] {
            assert_eq!(after(patch), None);
        }
    }
}
