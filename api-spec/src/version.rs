//! Ironic's API microversions.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// A microversion of API v1. `1.9` is older than `1.10`, so it is never a float.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, schemars::JsonSchema)]
pub struct Microversion(#[schemars(with = "String")] u16);

impl Microversion {
    pub const OLDEST: Self = Self(1);
    pub const NEWEST: Self = Self(115);
    /// `available` has a name; before, it was null.
    pub const AVAILABLE_STATE: Self = Self(2);
    /// Nodes have names.
    pub const NODE_NAMES: Self = Self(5);
    /// `?fields=` is accepted.
    pub const FIELD_SELECTION: Self = Self(8);
    /// A name need not be a host name.
    pub const FREE_NODE_NAMES: Self = Self(10);
    /// New nodes start in `enroll`, not `available`.
    pub const ENROLL_STATE: Self = Self(11);
    /// Drivers link to their properties.
    pub const DRIVER_PROPERTY_LINKS: Self = Self(14);
    /// Power requests may be soft and have a time-out.
    pub const SOFT_POWER: Self = Self(27);
    /// Drivers have a type and list their interfaces.
    pub const DYNAMIC_DRIVERS: Self = Self(30);
    /// `rebuild` takes a config drive.
    pub const REBUILD_CONFIG_DRIVE: Self = Self(35);
    /// `inspect wait` is told apart from `inspecting`.
    pub const INSPECT_WAIT_STATE: Self = Self(39);
    /// `abort` is accepted in `inspect wait`.
    pub const ABORT_INSPECTION: Self = Self(41);
    /// Lists take `?detail=`.
    pub const DETAIL_QUERY: Self = Self(43);
    /// A change of driver may reset the interfaces.
    pub const RESET_INTERFACES: Self = Self(45);
    /// A config drive may be a JSON object.
    pub const JSON_CONFIG_DRIVE: Self = Self(56);
    /// A config drive may hold `vendor_data`.
    pub const VENDOR_DATA: Self = Self(59);
    /// A deployment takes `deploy_steps`.
    pub const DEPLOY_STEPS: Self = Self(69);
    /// `clean` takes `disable_ramdisk`.
    pub const CLEAN_WITHOUT_RAMDISK: Self = Self(70);
    /// BIOS settings have details.
    pub const BIOS_REGISTRY: Self = Self(74);
    /// Drivers take `?fields=`.
    pub const DRIVER_FIELD_SELECTION: Self = Self(77);
    /// Ports have names.
    pub const PORT_NAMES: Self = Self(88);
    /// A trailing `.json` is no longer cut from a path.
    pub const JSON_SUFFIX_IS_NAME: Self = Self(91);
    /// A port may name its node with `node_ident`.
    pub const PORT_NODE_IDENT: Self = Self(94);
    /// Nodes have `disable_power_off`.
    pub const DISABLE_POWER_OFF: Self = Self(95);
    /// `service` takes `disable_ramdisk`.
    pub const SERVICE_WITHOUT_RAMDISK: Self = Self(108);
    /// Nodes have `health`.
    pub const NODE_HEALTH: Self = Self(109);
    /// `abort` is accepted in `wait call-back`.
    pub const ABORT_DEPLOYMENT: Self = Self(110);

    /// The header that names the version of a request or reply.
    pub const HEADER: &str = "x-openstack-ironic-api-version";
    pub const MINIMUM_HEADER: &str = "x-openstack-ironic-api-minimum-version";
    pub const MAXIMUM_HEADER: &str = "x-openstack-ironic-api-maximum-version";

    /// The version `1.<minor>`.
    pub const fn new(minor: u16) -> Self {
        Self(minor)
    }

    pub const fn minor(self) -> u16 {
        self.0
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is not a microversion; write it like 1.110")]
pub struct InvalidMicroversion(String);

impl FromStr for Microversion {
    type Err = InvalidMicroversion;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.strip_prefix("1.")
            .filter(|minor| minor.bytes().all(|byte| byte.is_ascii_digit()))
            .and_then(|minor| minor.parse().ok())
            .map(Self)
            .ok_or_else(|| InvalidMicroversion(text.to_owned()))
    }
}

impl fmt::Display for Microversion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "1.{}", self.0)
    }
}

impl Serialize for Microversion {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Microversion {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn trailing_zeros_count() {
        assert_eq!("1.110".parse(), Ok(Microversion::new(110)));
        assert_eq!("1.11".parse(), Ok(Microversion::new(11)));
        assert_eq!(Microversion::new(110).to_string(), "1.110");
    }

    #[test]
    fn other_forms_are_refused() {
        for text in ["", "1", "1.", "2.1", "1.+5", "1.x", "1.1.1", "1.99999"] {
            assert!(text.parse::<Microversion>().is_err(), "{text}");
        }
    }
}
