//! Ironic cannot fence off a stale request, and a live ISO deploys in seconds. So no deployment
//! starts while a `deleted` of an earlier operator may still land on it, and no server is erased
//! while an `adopt` may, which would have Ironic take the empty server for a deployed one.

use jiff::{SignedDuration, Timestamp};
use pyrite_api_spec::ProvisionState::{AdoptFailed, Manageable};
use pyrite_api_spec::wire::Node;

use crate::backoff::after;
use crate::crd::HostState;
use crate::host::GRACE;
use crate::host::draft::{Draft, Flow};

/// Kubernetes cuts the fraction off a time.
const ROUNDING: SignedDuration = SignedDuration::from_secs(1);

impl Draft<'_> {
    /// Only the status that a host is first seen with tells of other operators' work.
    pub fn reckon_with_late_undeploy(&mut self) {
        if self.memory.late_undeploy_until.is_some() {
            return;
        }
        let is_under_way =
            self.state() == HostState::Deprovisioning || self.was_undeploying_to_detach();
        let until = match &self.stored.operation_history.deprovision.end {
            _ if is_under_way => Timestamp::MAX,
            Some(ended) => after(ended.0, GRACE + ROUNDING),
            None => Timestamp::MIN,
        };
        self.memory.late_undeploy_until = Some(until.min(self.seen.grace_ends));
    }

    pub fn await_late_undeploy(&mut self) -> Flow<()> {
        self.await_last_operator(self.memory.late_undeploy_until.unwrap_or(Timestamp::MIN))
    }

    /// Only the node that a host is first seen with tells of other operators' work.
    pub fn reckon_with_late_adoption(&mut self, node: Option<&Node>) {
        let state = node.and_then(|node| node.status.provision_state);
        let was_due = self.is_running() && matches!(state, Some(Manageable | AdoptFailed));
        let until = if was_due { self.seen.grace_ends } else { Timestamp::MIN };
        self.memory.late_adoption_until.get_or_insert(until);
    }

    pub fn await_late_adoption(&mut self) -> Flow<()> {
        self.await_last_operator(self.memory.late_adoption_until.unwrap_or(Timestamp::MIN))
    }
}
