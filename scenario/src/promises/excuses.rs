//! The reasons for which something that would break a promise does not.

use serde::Serialize;

/// Each covers what follows from one event, and docs/reference/promises.md says when it ends.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    strum::Display,
    strum::VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Excuse {
    Hindered,
    TooFast,
    LateRequest,
    Meddling,
    ChangedUnseen,
    NoEvidence,
    SharedServer,
    BadInput,
    BmcUnusable,
    RetryLimit,
    GaveUp,
}

impl Excuse {
    pub fn when(self, holds: bool) -> Option<Self> {
        holds.then_some(self)
    }
}
