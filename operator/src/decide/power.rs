//! Keeping a server on or off.

use pyrite_api_spec::PowerTarget;
use pyrite_api_spec::wire::Node;
use pyrite_provisioner::ops::{self, Power};
use pyrite_provisioner::{Call, Next};

use super::Wake;
use super::draft::{Draft, Flow, Halt};
use super::reboot::removal_of;
use crate::crd::{ErrorType, HostState};

const ERROR: ErrorType = ErrorType::PowerManagement;

/// Off, and with nothing under way that would change it.
pub(super) fn is_off(node: &Node) -> bool {
    ops::power(node, Power::Wanted(PowerTarget::Off)) == Next::Done
}

impl Draft<'_> {
    /// The last thing to do for a host in a stable state.
    pub(super) fn keep_power(&mut self, node: &Node) -> Flow {
        if self.status.error_type != Some(ERROR) {
            self.clear_error();
        }
        let reboots = self.reboots();
        if self.spec.disable_power_off {
            self.reboot_in_place(node, &reboots)?;
        }
        let target = match self.wants_power() {
            true => PowerTarget::On,
            false if self.may_shut_down(node, PowerTarget::SoftOff) => PowerTarget::SoftOff,
            false => PowerTarget::Off,
        };
        self.follow_power(ops::power(node, self.power_wish(target)))?;
        if self.spec.online && target != PowerTarget::On {
            self.note(format!("Waiting for {}.", removal_of(&reboots)));
        }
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

    /// A server that may not be off is rebooted instead of being held.
    pub(super) fn wants_power(&self) -> bool {
        self.spec.online && (self.spec.disable_power_off || self.reboots().is_empty())
    }

    /// Whether a running server is off, and nothing but the request is missing for it to be on.
    pub(super) fn is_due_to_come_on(&self, node: &Node) -> bool {
        self.wants_power() && is_off(node)
    }

    /// Whether the operating system is to be asked, with this `soft` target.
    pub(super) fn may_shut_down(&self, node: &Node, soft: PowerTarget) -> bool {
        self.status.error_count == 0
            && self.refusal(&Call::Power(node.status.uuid, soft)).is_none()
            && !self.reboots().iter().any(|reboot| reboot.hard)
    }

    pub(super) fn power_wish(&self, target: PowerTarget) -> Power {
        match self.memory.power_requested {
            Some(on) if on == (target == PowerTarget::On) => Power::Requested(target),
            _ => Power::Wanted(target),
        }
    }

    /// Unlike others, a power error stays through its retries, until the server obeys.
    pub(super) fn follow_power(&mut self, next: Next) -> Flow<()> {
        match next {
            Next::Failed { reason, .. } => return self.record(ERROR, &reason),
            Next::Done => self.memory.power_requested = None,
            Next::Call(_) | Next::Wait(_) => {}
        }
        self.follow(next, ERROR)
    }
}
