//! The fields of Ironic's resources.
//!
//! These tables drive replies, creation, patches, lists and the OpenAPI document. Where Ironic
//! treats two fields unequally for no visible reason, so do they.

use std::fmt::{Debug, Display};
use std::str::FromStr;

use serde_json::Value;

/// The fields of one kind of resource.
pub trait Field:
    Copy + Eq + Debug + Display + FromStr + Into<&'static str> + Send + Sync + 'static
{
    const COLLECTION: Collection;
    const HABITS: Habits;
    /// The first names the resource in links and markers.
    const ALL: &[Self];
    const KEY: Self = Self::ALL[0];
    /// What a list shows unless asked for more, in the order of its `next` link. Empty for all.
    const BRIEF: &[Self];
    const CREATED_AT: Self;
    const UPDATED_AT: Self;

    fn spec(self) -> &'static Spec;
    /// The position in [`Self::ALL`].
    fn index(self) -> usize;
    /// The value that each has until it is set, in the same order.
    fn unset() -> &'static [Value];
}

/// What a kind of resource is called, and where Ironic handles it unlike the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Habits {
    /// Such as `Volume target`.
    pub noun: &'static str,
    /// The collection's path below `/v1`.
    pub path: &'static str,
    /// Whether a field that is too new for a client may be null in a new resource.
    pub null_is_absent: bool,
    pub patch_guard: PatchGuard,
    /// Whether a list shows fields that are too new for the client.
    pub lists_every_version: bool,
}

/// Which operations on a field that is too new for the client are refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PatchGuard {
    /// Those that set the whole field.
    Setting,
    SettingOrRemoving,
    All,
}

impl Habits {
    const fn of(noun: &'static str, path: &'static str) -> Self {
        Self {
            noun,
            path,
            null_is_absent: false,
            patch_guard: PatchGuard::All,
            lists_every_version: false,
        }
    }

    /// The key of the list in a page.
    pub fn plural(&self) -> &'static str {
        self.path.rsplit('/').next().unwrap_or(self.path)
    }
}

macro_rules! fields {
    ($name:ident: $collection:ident, $habits:expr, brief [$($brief:ident),*] {
        $($field:ident = $spec:expr => $about:literal,)*
    }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        #[derive(strum::Display, strum::EnumString, strum::IntoStaticStr)]
        #[strum(serialize_all = "snake_case")]
        pub enum $name {
            $(#[doc = $about] $field,)*
        }

        impl super::Field for $name {
            const COLLECTION: super::Collection = super::Collection::$collection;
            const HABITS: super::Habits = $habits;
            const ALL: &[Self] = &[$(Self::$field,)*];
            const BRIEF: &[Self] = &[$(Self::$brief),*];
            const CREATED_AT: Self = Self::CreatedAt;
            const UPDATED_AT: Self = Self::UpdatedAt;

            #[inline]
            fn spec(self) -> &'static Spec {
                static SPECS: &[Spec] = &[$($spec.about($about),)*];
                &SPECS[self as usize]
            }

            #[inline]
            fn index(self) -> usize {
                self as usize
            }

            fn unset() -> &'static [serde_json::Value] {
                static UNSET: std::sync::LazyLock<Vec<serde_json::Value>> =
                    std::sync::LazyLock::new(|| vec![$($name::$field.spec().unset(),)*]);
                &UNSET
            }
        }
    };
}

mod attached;
mod node;
pub(crate) mod spec;
mod standalone;

pub use attached::{ConnectorField, HistoryField, PortField, PortgroupField, TargetField};
pub use node::NodeField;
pub use spec::{Index, Kind, Null, Preset, Spec, uses};
pub use standalone::{
    AllocationField, ChassisField, ConductorField, RuleField, RunbookField, TemplateField,
};

/// Evaluates `$body` with `$F` standing for the type of the fields of a [`Collection`].
#[macro_export]
#[doc(hidden)]
macro_rules! for_collection {
    ($collection:expr, $F:ident => $body:expr) => {{
        use $crate::fields::*;
        match $collection {
            Collection::Allocations => {
                type $F = AllocationField;
                $body
            }
            Collection::Chassis => {
                type $F = ChassisField;
                $body
            }
            Collection::Conductors => {
                type $F = ConductorField;
                $body
            }
            Collection::Connectors => {
                type $F = ConnectorField;
                $body
            }
            Collection::History => {
                type $F = HistoryField;
                $body
            }
            Collection::Nodes => {
                type $F = NodeField;
                $body
            }
            Collection::Portgroups => {
                type $F = PortgroupField;
                $body
            }
            Collection::Ports => {
                type $F = PortField;
                $body
            }
            Collection::Rules => {
                type $F = RuleField;
                $body
            }
            Collection::Runbooks => {
                type $F = RunbookField;
                $body
            }
            Collection::Targets => {
                type $F = TargetField;
                $body
            }
            Collection::Templates => {
                type $F = TemplateField;
                $body
            }
        }
    }};
}

/// A kind of resource, as a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
pub enum Collection {
    Allocations,
    Chassis,
    Conductors,
    Connectors,
    History,
    Nodes,
    Portgroups,
    Ports,
    Rules,
    Runbooks,
    Targets,
    Templates,
}

impl Collection {
    pub fn habits(self) -> Habits {
        for_collection!(self, F => F::HABITS)
    }

    pub fn fields(self) -> Vec<(&'static str, &'static Spec)> {
        for_collection!(self, F => F::ALL.iter().map(|&field| (field.into(), field.spec())).collect())
    }
}
