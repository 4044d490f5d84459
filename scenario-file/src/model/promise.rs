//! The numbers and names of the promises.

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
    strum::VariantArray,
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
    P12,
    P13,
    P14,
    P15,
    P16,
}

impl Promise {
    /// Those that forbid harm, and so hold for an operator that has never made any.
    pub const OF_ANY_OPERATOR: [Self; 7] = {
        use Promise::{P4, P7, P12, P13, P14, P15, P16};
        [P4, P7, P12, P13, P14, P15, P16]
    };

    pub fn name(self) -> &'static str {
        self.words().0
    }

    pub fn summary(self) -> &'static str {
        self.words().1
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::P1 => ("Detached", "the server of a detached host is left alone"),
            Self::P2 => (
                "Interruption",
                "a detach in mid-operation waits, or with force aborts, and does not clean",
            ),
            Self::P3 => ("Provisioned", "a provisioned host is not erased or deployed unasked"),
            Self::P4 => ("One node", "a host has at most one node, and leaves none behind"),
            Self::P5 => ("Paused", "a paused host causes no write"),
            Self::P6 => ("Limit", "the provisioning limit holds"),
            Self::P7 => ("Convergence", "once faults end, every host reaches its spec and rests"),
            Self::P8 => ("One link", "a Machine has one host, and a host one consumer"),
            Self::P9 => ("Bounds", "a pool keeps to its bounds of surge and availability"),
            Self::P10 => (
                "Free hosts",
                "a Machine takes only a free host, and leaves a running one as it is",
            ),
            Self::P11 => ("Rollout", "with enough hosts, every rollout ends"),
            Self::P12 => ("Nothing unasked", "all harm to a server has been asked for"),
            Self::P13 => (
                "Nothing left undone",
                "a used disk is erased, a deleted host's server is off, and a held deletion stays held",
            ),
            Self::P14 => ("As asked", "a server and its node have all that the spec names"),
            Self::P15 => ("The truth", "a host at rest describes its hardware"),
            Self::P16 => (
                "Nothing left or lost",
                "nothing outlives its host, and no Secret goes while a host needs it",
            ),
        }
    }
}
