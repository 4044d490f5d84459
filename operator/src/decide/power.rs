//! Keeping a server on or off.

use pyrite_api_spec::PowerTarget;
use pyrite_api_spec::wire::Node;
use pyrite_provisioner::ops::{self, Power};
use pyrite_provisioner::{Call, Next};

use super::Wake;
use super::draft::{Draft, Flow, Halt};
use crate::crd::{ErrorType, HostState};

const ERROR: ErrorType = ErrorType::PowerManagement;

impl Draft<'_> {
    /// The last thing to do for a host in a stable state.
    pub(super) fn keep_power(&mut self, node: &Node) -> Flow {
        if self.status.error_type != Some(ERROR) {
            self.clear_error();
        }
        let soft = Call::Power(node.status.uuid, PowerTarget::SoftOff);
        let target = match self.spec.online {
            true => PowerTarget::On,
            false if self.status.error_count > 0 || self.refusal(&soft).is_some() => {
                PowerTarget::Off
            }
            false => PowerTarget::SoftOff,
        };
        self.follow_power(ops::power(node, self.power_wish(target)))?;
        self.forget_errors();
        Err(Halt::Rest(Wake::OnChange))
    }

    pub(super) fn power_off_before_delete(&mut self) -> Flow {
        if !self.spec.disable_power_off {
            self.give_up_after_errors(HostState::Deleting, "its server may still be on")?;
            let node = self.registered_node()?;
            let off = self.power_wish(PowerTarget::Off);
            self.follow_power(ops::power_off_for_removal(node, off, self.cleaning()))?;
        }
        self.enter(HostState::Deleting)
    }

    fn power_wish(&self, target: PowerTarget) -> Power {
        match self.memory.power_requested {
            Some(on) if on == (target == PowerTarget::On) => Power::Requested(target),
            _ => Power::Wanted(target),
        }
    }

    /// Unlike others, a power error stays through its retries, until the server obeys.
    fn follow_power(&mut self, next: Next) -> Flow<()> {
        match next {
            Next::Failed { reason, .. } => return self.record(ERROR, &reason),
            Next::Done => self.memory.power_requested = None,
            Next::Call(_) | Next::Wait(_) => {}
        }
        self.follow(next, ERROR)
    }
}
