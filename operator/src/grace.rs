//! The one wait for late requests, for those that a new node cannot fence off.
//!
//! After a start, a request of the last operator may still create a Machine, make a host busy beyond
//! the provisioning limit, eject a disc or subscribe to a BMC. So may one of our own to a BMC that
//! got no answer. What would clash with these waits as long as a client would have for its reply.

use jiff::{SignedDuration, Timestamp};

use crate::Settings;
use crate::backoff::after;

/// The time-out of a request to the API server.
const SHORTEST: SignedDuration = SignedDuration::from_secs(30);

/// When the wait ends for a request that was sent by `sent`.
pub fn ends(sent: Timestamp, settings: &Settings) -> Timestamp {
    let timeout = settings.ironic_timeout.try_into().unwrap_or(SignedDuration::MAX);
    after(sent, SHORTEST.max(timeout))
}
