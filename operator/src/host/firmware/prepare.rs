//! `preparing`: RAID, BIOS settings and firmware, for a server that runs nothing.

use pyrite_api_spec::ProvisionState;
use pyrite_api_spec::wire::Node;
use pyrite_provisioner::ops::{self, Activity};
use pyrite_provisioner::{Bmc, Next};

use crate::crd::{ErrorType, HostState};
use crate::host::draft::{Draft, Flow, Halt};
use crate::host::inputs::secrets::BadInput;
use crate::host::resources::Freshness;

const ERROR: ErrorType = ErrorType::Preparation;

impl Draft<'_> {
    pub fn bmc(&self) -> Option<Bmc> {
        self.spec.bmc.as_ref()?.address.parse().ok()
    }

    pub fn needs_preparation(&mut self, node: &Node, freshness: Freshness) -> Flow<bool> {
        Ok(!self.firmware_changes(node, freshness)?.is_empty() || self.raid_change().is_some())
    }

    pub fn prepare(&mut self) -> Flow {
        let node = self.registered_node()?;
        let Some(bmc) = self.bmc() else { return self.wait_for("a BMC address") };
        if self.was_deployed_late(node)? {
            return self.enter(HostState::Available);
        }
        let is_busy = Activity::of(&node.status).is_some();
        let has_failed = node.status.provision_state == Some(ProvisionState::CleanFailed);
        if !has_failed {
            self.record_changes(node)?;
        }
        let mut changes = self.firmware_changes(node, Freshness::Cached)?;
        // baremetal-operator keeps its record after a failure, and goes by the error instead.
        let is_inherited =
            self.memory.sent.is_none() && !is_busy && node.status.last_error.is_some();
        let is_reported = self.status.error_type == Some(ERROR);
        if is_reported && is_inherited || !is_reported && has_failed {
            self.forget_changes()?;
            if self.status.provisioning.raid != self.stored.provisioning.raid && is_reported {
                return Err(Halt::Store);
            }
        }
        let (raid, record) = self.raid_change().unzip();
        changes.raid = raid;
        if !is_busy && !has_failed {
            self.await_late_changes()?;
            // Deploying to disks that are not laid out as asked would be worse than not deploying.
            if let Some(Err(BadInput(why))) = changes.raid.as_ref().map(|_| self.check_raid()) {
                return self.reject(ERROR, &why);
            }
            self.require_agent()?;
        }
        self.expect_to_send(node, &changes, record);
        let next = ops::prepare(node, &changes, &bmc);
        let next = match self.had_no_effect(&changes).filter(|_| !is_busy && !has_failed) {
            Some(reason) => Next::Failed { reason, retry: Some(Box::new(next)) },
            None => next,
        };
        self.follow(next, ERROR)?;
        self.end_announcement();
        if self.status.provisioning.raid.is_none() {
            self.status.provisioning.raid.clone_from(&self.spec.raid);
        }
        self.enter(HostState::Available)
    }
}
