//! Simulated time.

use std::time::Duration;

use jiff::Timestamp;

pub fn later(time: Timestamp, by: Duration) -> Timestamp {
    time.saturating_add(by).unwrap_or(Timestamp::MAX)
}
