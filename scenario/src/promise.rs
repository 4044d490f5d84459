//! The names of the promises. `play/promises/` judges them.

use serde::Serialize;

/// One of the things that the operator promises.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    serde::Deserialize,
    schemars::JsonSchema,
    strum::Display,
)]
#[non_exhaustive]
pub enum Promise {
    P1,
    P2,
    P3,
    P4,
    P5,
    P6,
    P7,
    P8,
    P9,
    P10,
    P11,
}

impl Promise {
    pub(crate) fn summary(self) -> &'static str {
        match self {
            Self::P1 => "the server of a detached host is left alone",
            Self::P2 => "a detach in mid-operation waits, or with force aborts, and does not clean",
            Self::P3 => "a provisioned host is not erased or deployed unasked",
            Self::P4 => "a host has at most one node, and leaves none behind",
            Self::P5 => "a paused host causes no write",
            Self::P6 => "the provisioning limit holds",
            Self::P7 => "once faults end, every host reaches its spec and rests",
            Self::P8 => "a Machine has one host, and a host one Machine",
            Self::P9 => "a pool keeps to its bounds of surge and availability",
            Self::P10 => "a Machine takes only a free host, and leaves a running one as it is",
            Self::P11 => "with enough hosts, every rollout ends",
        }
    }
}
