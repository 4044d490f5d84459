//! Changes of power, and Ironic's periodic look at the BMC.

use pyrite_api_spec::admin::{BootSource, Power};
use pyrite_api_spec::fields::NodeField as F;
use pyrite_api_spec::{PowerTarget, ProvisionState};

use super::plans::reboot;
use super::{Op, Spending, Visit};
use crate::refusal::{Refusable, Refusal};
use crate::resource::Id;
use crate::world::World;
use crate::world::agenda::{Job, Lane, Owner};
use crate::world::node::power_state;
use crate::world::settings::Phase;

const POWER_FAILURE: &str = "power failure";
/// How many looks in a row must fail before a node is put into maintenance.
const SYNC_ATTEMPTS: u32 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Switch {
    On(BootSource),
    Off,
    /// The server goes off while `power_state` stays on, as in a reboot.
    OffUnnoticed,
}

impl Switch {
    fn power(self) -> Power {
        if let Self::On(_) = self { Power::On } else { Power::Off }
    }
}

/// How a node's record differs from what a look at its BMC would find.
enum Drift {
    Unreachable(String),
    Recovered,
    Power,
}

impl World {
    /// Accepts a client's power request.
    pub fn order_power(&mut self, id: Id, target: PowerTarget) -> Refusable {
        let node = &self.nodes[id];
        node.check_unlocked()?;
        self.validate(id, F::PowerInterface).map_err(Refusal::invalid)?;
        let soft = matches!(target, PowerTarget::SoftOff | PowerTarget::SoftReboot);
        if soft && !self.servers[node.server].shown.bmc.soft_power {
            let sentence = format!("The driver does not support the power state {target}.");
            return Err(Refusal::invalid(sentence));
        }
        let waits = node.state().awaits_server();
        let source = if waits { BootSource::Agent } else { self.own_boot_source(node.server) };
        let (power, plan) = match target {
            PowerTarget::On => (Power::On, vec![Op::Switch(Switch::On(source))]),
            PowerTarget::Reboot | PowerTarget::SoftReboot => (Power::On, reboot(source)),
            _ => (Power::Off, vec![Op::Switch(Switch::Off)]),
        };
        self.nodes[id].record.set(F::TargetPowerState, power_state(power));
        self.nodes[id].record.clear(F::LastError);
        self.begin(Job { node: id, lane: Lane::Power }, plan);
        Ok(())
    }

    pub(super) fn switch(&mut self, job: Job, switch: Switch) -> Result<(), String> {
        let node = &mut self.nodes[job.node];
        let noticed = switch != Switch::OffUnnoticed;
        let asked_for = job.lane == Lane::Power && noticed;
        if self.servers[node.server].shown.power == switch.power() && !asked_for {
            return self.switched(job, switch);
        }
        if noticed {
            node.record.set(F::TargetPowerState, power_state(switch.power()));
        }
        let work = self.work(job);
        work.leave(Visit::Switch);
        work.first(vec![Op::Spend(Spending::Switching(switch.power())), Op::Switched(switch)]);
        Ok(())
    }

    pub(super) fn switched(&mut self, job: Job, switch: Switch) -> Result<(), String> {
        self.reach_bmc(job.node)?;
        let node = &mut self.nodes[job.node];
        if switch != Switch::OffUnnoticed {
            node.record.set(F::PowerState, power_state(switch.power()));
            node.record.clear(F::TargetPowerState);
        }
        let server = node.server;
        match switch {
            Switch::On(source) => self.power_on(server, source),
            Switch::Off | Switch::OffUnnoticed => self.power_off(server),
        }
        Ok(())
    }

    fn drift(&self, id: Id) -> Option<Drift> {
        let node = &self.nodes[id];
        let busy = node.work(Lane::Provision).or(node.work(Lane::Power)).is_some();
        let unwatched =
            matches!(node.state(), ProvisionState::Enroll | ProvisionState::AdoptFailed);
        if busy || unwatched || node.is_fake() || self.validate(id, F::PowerInterface).is_err() {
            return None;
        }
        match (self.reach_bmc(id), node.in_maintenance()) {
            (Err(reason), false) => Some(Drift::Unreachable(reason)),
            (Ok(()), true) if node.record[F::Fault] == POWER_FAILURE => Some(Drift::Recovered),
            (Ok(()), false) if node.power() != Some(self.servers[node.server].shown.power) => {
                Some(Drift::Power)
            }
            _ => None,
        }
    }

    /// Sets a timer for the next look at a BMC only if that would find something, so that a
    /// world at rest has no timers.
    pub(in crate::world) fn watch_power(&mut self, id: Id) {
        let owner = Owner::PowerSync(id);
        match self.drift(id) {
            None => self.agenda.cancel(owner),
            Some(_) if self.agenda.has(owner) => {}
            Some(drift) => {
                let chance = &mut self.servers[self.nodes[id].server].chance;
                let interval = Phase::PowerSync.duration(&self.settings, chance);
                let looks = if let Drift::Unreachable(_) = drift { SYNC_ATTEMPTS } else { 1 };
                self.agenda.start(owner, interval.saturating_mul(looks));
            }
        }
    }

    pub(in crate::world) fn sync_power(&mut self, id: Id) {
        let Some(drift) = self.drift(id).filter(|_| !self.is_down()) else { return };
        let now = self.now();
        let node = &mut self.nodes[id];
        node.record.set(F::PowerState, power_state(self.servers[node.server].shown.power));
        node.record.touch(now);
        match drift {
            Drift::Unreachable(reason) => {
                let error = format!("The power state could not be synchronised: {reason}");
                node.set_fault(POWER_FAILURE, &error);
                node.record.set(F::LastError, error);
                node.record.clear(F::PowerState);
            }
            Drift::Recovered => node.end_maintenance(),
            Drift::Power => {}
        }
    }
}
