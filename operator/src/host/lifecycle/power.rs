//! Keeping a server on or off.

use jiff::SignedDuration;
use pyrite_api_spec::wire::Node;
use pyrite_api_spec::{PowerTarget, ProvisionState};
use pyrite_provisioner::ops::{self, Power};
use pyrite_provisioner::{Call, Next};

use crate::backoff::after;
use crate::crd::{ErrorType, HostState};
use crate::host::draft::{Draft, Flow, Halt};
use crate::host::lifecycle::reboot::removal_of;
use crate::host::resources::Freshness;
use crate::seam::{Kind, Timer, Wake};

const ERROR: ErrorType = ErrorType::PowerManagement;
/// Ironic reads the power state every minute or two, unless its power sync is turned off.
const LONGEST_WAIT_FOR_READING: SignedDuration = SignedDuration::from_mins(5);

/// Off, and with nothing under way that would change it.
pub fn is_off(node: &Node) -> bool {
    ops::power(node, Power::Wanted(PowerTarget::Off)) == Next::Done
}

impl Draft<'_> {
    /// The last thing to do for a host in a stable state.
    pub fn keep_power(&mut self, node: &Node) -> Flow {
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
        self.follow_power(ops::power(node, self.power_request(target)))?;
        if self.spec.online && target != PowerTarget::On {
            self.note(format!("Waiting for {}.", removal_of(&reboots)));
        }
        self.forget_errors();
        Err(Halt::Rest(Wake::OnChange))
    }

    pub fn power_off_before_delete(&mut self) -> Flow {
        if !self.spec.disable_power_off {
            self.give_up_after_errors(HostState::Deleting, "its server may still be on")?;
            let node = self.registered_node()?;
            let off = self.power_request(PowerTarget::Off);
            self.follow_power(ops::power_off_for_removal(node, off, self.cleaning()))?;
        }
        self.enter(HostState::Deleting)
    }

    /// A server that may not be off is rebooted instead of being held.
    pub fn wants_power(&self) -> bool {
        self.spec.online && (self.spec.disable_power_off || self.reboots().is_empty())
    }

    /// Whether a running server is off, and nothing but the request is missing for it to be on.
    pub fn is_due_to_come_on(&self, node: &Node) -> bool {
        self.wants_power() && is_off(node)
    }

    /// A failed adoption makes Ironic forget the power state. A server that was last seen off may
    /// be owed a disc or servicing before it comes on, and only one known to be off may get them.
    pub fn require_power_reading(&mut self, node: &Node) -> Flow<()> {
        let is_unread = node.status.power_state.is_none()
            && node.status.provision_state == Some(ProvisionState::Active)
            && !node.status.maintenance;
        if !is_unread || self.status.powered_on || !self.wants_power() {
            self.memory.power_unknown_since = None;
            return Ok(());
        }
        let may_be_owed = self.resource(Kind::DATA_IMAGE, Freshness::Live)?.is_some()
            || self.resource(Kind::UPDATE_POLICY, Freshness::Live)?.is_some();
        let since = *self.memory.power_unknown_since.get_or_insert(self.seen.now);
        let until = after(since, LONGEST_WAIT_FOR_READING);
        if !may_be_owed || self.seen.now >= until {
            return Ok(());
        }
        self.note("Waiting for Ironic to read the server's power state.".into());
        Err(Halt::Rest(Wake::At(until, Timer::Work)))
    }

    /// Whether the operating system is to be asked, with this `soft` target.
    pub fn may_shut_down(&self, node: &Node, soft: PowerTarget) -> bool {
        self.status.error_count == 0
            && self.refusal(&Call::Power(node.status.uuid, soft)).is_none()
            && !self.reboots().iter().any(|reboot| reboot.hard)
    }

    pub fn power_request(&self, target: PowerTarget) -> Power {
        match self.memory.power_requested {
            Some(on) if on == (target == PowerTarget::On) => Power::Requested(target),
            _ => Power::Wanted(target),
        }
    }

    /// Unlike others, a power error stays through its retries, until the server obeys.
    pub fn follow_power(&mut self, next: Next) -> Flow<()> {
        match next {
            Next::Failed { reason, .. } => return self.record(ERROR, &reason),
            Next::Done => self.memory.power_requested = None,
            Next::Call(_) | Next::Wait(_) => {}
        }
        self.follow(next, ERROR)
    }
}
