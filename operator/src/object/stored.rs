//! Objects that are read and edited through types, and keep the fields that the types lack.

use std::cell::OnceCell;
use std::ops::Deref;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::crd;
use crate::object::meta;
use crate::seam::{Key, Kind};

/// A kind, and the types of its two sections. They may be views that have only some of the fields.
pub trait Typed {
    const KIND: Kind;
    type Spec: Section;
    type Status: Section;
}

/// A spec or a status. Each of its fields must have a default.
pub trait Section: DeserializeOwned + Serialize + Default + Clone + PartialEq {}

impl<T: DeserializeOwned + Serialize + Default + Clone + PartialEq> Section for T {}

/// An object as the server stores it. Each section is parsed when it is first asked for.
///
/// A field that does not parse reads as absent and spoils no other, so the object can still be
/// reported on and deleted. It dereferences to the raw object, for the functions of [`meta`].
pub struct Stored<'a, K: Typed> {
    raw: &'a Value,
    spec: OnceCell<Parsed<K::Spec>>,
    status: OnceCell<Parsed<K::Status>>,
}

impl<'a, K: Typed> Stored<'a, K> {
    pub fn of(raw: &'a Value) -> Self {
        Self { raw, spec: OnceCell::new(), status: OnceCell::new() }
    }

    pub fn key(&self) -> Key {
        Key::of(self.raw)
    }

    pub fn spec(&self) -> &K::Spec {
        &self.parsed_spec().value
    }

    /// For a decision that must not take an unreadable field for an absent one.
    pub fn whole_spec(&self) -> Option<&K::Spec> {
        let Parsed { value, is_whole } = self.parsed_spec();
        is_whole.then_some(value)
    }

    /// The spec as another type. It is not kept, and a small one is cheap in a walk through many.
    pub fn spec_as<T: Deserialize<'a> + Default>(&self) -> T {
        T::deserialize(&self.raw["spec"]).unwrap_or_default()
    }

    pub fn status(&self) -> &K::Status {
        &self.status.get_or_init(|| Parsed::of(&self.raw["status"])).value
    }

    /// The raw object, changed only where `spec` differs from [`Self::spec`].
    pub fn with_spec(&self, spec: &K::Spec) -> Value {
        self.edited("spec", self.spec(), spec)
    }

    /// The raw object, changed only where `status` differs from [`Self::status`].
    pub fn with_status(&self, status: &K::Status) -> Value {
        self.edited("status", self.status(), status)
    }

    fn parsed_spec(&self) -> &Parsed<K::Spec> {
        self.spec.get_or_init(|| Parsed::of(&self.raw["spec"]))
    }

    fn edited<T: Section>(&self, section: &str, old: &T, new: &T) -> Value {
        let mut edited = self.raw.clone();
        meta::apply_changes(&mut edited[section], &json!(old), json!(new));
        edited
    }
}

impl<K: Typed> Deref for Stored<'_, K> {
    type Target = Value;

    fn deref(&self) -> &Value {
        self.raw
    }
}

struct Parsed<T> {
    value: T,
    is_whole: bool,
}

impl<T: Section> Parsed<T> {
    fn of(section: &Value) -> Self {
        if let Ok(value) = Option::<T>::deserialize(section) {
            return Self { value: value.unwrap_or_default(), is_whole: true };
        }
        let mut fields = section.as_object().cloned().unwrap_or_default();
        fields.retain(|name, field| T::deserialize(&json!({name: field})).is_ok());
        Self { value: T::deserialize(&Value::Object(fields)).unwrap_or_default(), is_whole: false }
    }
}

macro_rules! typed {
    ($($name:ident: $kind:ident, $spec:ident, $status:ident;)*) => {$(
        impl Typed for crd::$name {
            const KIND: Kind = Kind::$kind;
            type Spec = crd::$spec;
            type Status = crd::$status;
        }
    )*};
}

typed! {
    BareMetalSwitch: SWITCH, BareMetalSwitchSpec, BareMetalSwitchStatus;
    HostClaim: CLAIM, HostClaimSpec, HostClaimStatus;
    HostDeployPolicy: DEPLOY_POLICY, HostDeployPolicySpec, EmptyStatus;
    Machine: MACHINE, MachineSpec, MachineStatus;
    MachineDeployment: MACHINE_DEPLOYMENT, MachineDeploymentSpec, MachineDeploymentStatus;
    MachineSet: MACHINE_SET, MachineSetSpec, MachineSetStatus;
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::crd::{Machine, MachineSet, MachineSetSpec, MachineStatus, Phase};

    #[test]
    fn an_edit_leaves_unknown_and_unreadable_fields_as_they_are() {
        for (format, is_whole) in [("raw", true), ("newer", false)] {
            let image = json!({"url": "http://images.test/a", "format": format, "newer": 1});
            let template = json!({"metadata": {"labels": {}}, "spec": {"image": image}});
            let set = |replicas| json!({"spec": {"replicas": replicas, "template": template}});
            let raw = set(2);
            let stored = Stored::<MachineSet>::of(&raw);
            assert_eq!(stored.whole_spec().is_some(), is_whole);
            assert_eq!(stored.spec().replicas, Some(2));
            let spec = MachineSetSpec { replicas: Some(0), ..stored.spec().clone() };
            assert_eq!(stored.with_spec(&spec), set(0));
        }
    }

    #[test]
    fn an_unreadable_field_hides_no_other_and_can_be_replaced() {
        let raw = json!({"status": {"phase": "Dancing", "host": "a", "newer": true}});
        let stored = Stored::<Machine>::of(&raw);
        assert_eq!((stored.status().phase, &*stored.status().host), (None, "a"));
        let status = MachineStatus { phase: Some(Phase::Failed), ..MachineStatus::default() };
        let expected = json!({"status": {"phase": "Failed", "newer": true}});
        assert_eq!(stored.with_status(&status), expected);
    }
}
