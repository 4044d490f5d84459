//! Waits that grow, and that no count of tries can overflow.

use jiff::{SignedDuration, Timestamp};

pub fn after(time: Timestamp, wait: SignedDuration) -> Timestamp {
    time.saturating_add(wait).unwrap_or(time)
}

/// `first`, then twice as long for each earlier try, up to `longest`.
pub fn doubling(first: SignedDuration, tries: u32, longest: SignedDuration) -> SignedDuration {
    first.saturating_mul(1 << tries.min(20)).min(longest)
}
