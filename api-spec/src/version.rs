//! Ironic's API microversions.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// A microversion of API v1. `1.9` is older than `1.10`, so it is never a float.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, schemars::JsonSchema)]
pub struct Microversion(#[schemars(with = "String")] u16);

impl Microversion {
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
