//! Changes of power.

use pyrite_api_spec::PowerTarget;
use pyrite_api_spec::admin::{BootSource, Power};
use pyrite_api_spec::fields::NodeField as F;
use serde::{Deserialize, Serialize};

use super::Visit;
use super::plan::{Op, Plan, Spending};
use crate::refusal::{Refusable, Refusal};
use crate::resource::{Id, is_given};
use crate::world::World;
use crate::world::agenda::{Job, Lane};
use crate::world::node::{Node, power_state};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PowerAction {
    On(BootSource),
    Off,
    /// Unlike [`Self::Off`], this leaves child nodes alone.
    SoftOff,
    Reboot(BootSource),
}

impl PowerAction {
    /// What the server boots, if it ends with its power on.
    fn source(self) -> Option<BootSource> {
        match self {
            Self::On(source) | Self::Reboot(source) => Some(source),
            Self::Off | Self::SoftOff => None,
        }
    }

    fn power(self) -> Power {
        power_of(self.source())
    }

    fn is_reboot(self) -> bool {
        matches!(self, Self::Reboot(_))
    }
}

fn power_of(source: Option<BootSource>) -> Power {
    if source.is_some() { Power::On } else { Power::Off }
}

impl Node {
    /// Powers the server off, if it is one that may be.
    pub(super) fn power_off(&self) -> Plan {
        let allowed = !self.record.flag(F::DisablePowerOff);
        allowed.then_some(Op::Power(PowerAction::Off)).into_iter().collect()
    }

    /// Boots a server after [`Self::power_off`].
    pub(super) fn power_on(&self, source: BootSource) -> Op {
        let stayed_on = self.record.flag(F::DisablePowerOff);
        Op::Power(if stayed_on { PowerAction::Reboot(source) } else { PowerAction::On(source) })
    }

    pub(super) fn show_power(&mut self, power: Power) {
        self.record.set(F::PowerState, power_state(power));
        self.record.clear(F::TargetPowerState);
    }

    fn shares_power_with_parent(&self) -> bool {
        !is_given(&self.record[F::DriverInfo]["has_dedicated_power_supply"])
    }
}

impl World {
    /// Accepts a client's power request.
    pub fn order_power(&mut self, id: Id, target: PowerTarget) -> Refusable {
        self.lock_briefly(id)?;
        self.load_driver(id)?;
        self.validate(id, F::PowerInterface).map_err(Refusal::invalid)?;
        let node = &self.nodes[id];
        let soft = matches!(target, PowerTarget::SoftOff | PowerTarget::SoftReboot);
        if soft && !self.servers[node.server].shown.bmc.soft_power {
            let sentence = format!("The driver does not support the power state {target}.");
            return Err(Refusal::invalid(sentence));
        }
        let waits = node.state().awaits_server() && !node.is_fake();
        let source = if waits { BootSource::Agent } else { self.own_boot_source(node.server) };
        self.nodes[id].record.clear(F::LastError);
        self.begin_power(
            id,
            match target {
                PowerTarget::On => PowerAction::On(source),
                PowerTarget::Reboot | PowerTarget::SoftReboot => PowerAction::Reboot(source),
                PowerTarget::SoftOff => PowerAction::SoftOff,
                _ => PowerAction::Off,
            },
        );
        Ok(())
    }

    /// Changes the power beside whatever operation the node waits in.
    pub(super) fn begin_power(&mut self, id: Id, action: PowerAction) {
        self.nodes[id].record.set(F::TargetPowerState, power_state(action.power()));
        self.begin(Job { node: id, lane: Lane::Power }, vec![Op::Power(action)]);
    }

    /// What the power interface reports. That of fake hardware repeats the node's own record.
    pub(super) fn read_power(&self, id: Id) -> Result<Option<Power>, String> {
        self.reach_bmc(id)?;
        let node = &self.nodes[id];
        let is_fake = node.interface(F::PowerInterface) == "fake";
        Ok(if is_fake { node.power() } else { Some(self.servers[node.server].shown.power) })
    }

    pub(super) fn change_power(&mut self, job: Job, action: PowerAction) -> Result<(), String> {
        let changes = self.announce_power(job.node, action)?;
        let (power, source) = (action.power(), action.source());
        let mut plan = Vec::new();
        if action.is_reboot() {
            plan.push(Op::Switch(None));
        }
        if job.lane == Lane::Power && !action.is_reboot() {
            // A client's request takes its time and meets its rules, even if it changes nothing.
            plan.extend([Op::Spend(Spending::Switching(power)), Op::Switched(source)]);
        } else if changes {
            plan.push(Op::Switch(source));
        }
        plan.push(Op::Powered(power));
        self.work(job).first(plan);
        Ok(())
    }

    /// Changes the power of a node for the sake of another.
    pub(super) fn change_power_at_once(
        &mut self,
        id: Id,
        action: PowerAction,
    ) -> Result<(), String> {
        self.nodes[id].check_unlocked().map_err(|refusal| refusal.sentence)?;
        // The lock also ends the recursion, should nodes be each other's parents.
        self.work(Job { node: id, lane: Lane::Power });
        self.show_lock(id);
        let changed = self.announce_power(id, action).and_then(|_| {
            if action.is_reboot() {
                self.switched(id, None)?;
            }
            self.switched(id, action.source())
        });
        if changed.is_ok() {
            self.nodes[id].show_power(action.power());
        }
        self.end(Job { node: id, lane: Lane::Power });
        self.show_lock(id);
        changed
    }

    /// All that precedes a change of power. False if the server already is as asked.
    fn announce_power(&mut self, id: Id, action: PowerAction) -> Result<bool, String> {
        let found = self.read_power(id);
        let node = &mut self.nodes[id];
        if action.power() == Power::Off && node.record.flag(F::DisablePowerOff) {
            return Err("the node has disable_power_off set".into());
        }
        let changes = action.is_reboot() || found != Ok(Some(action.power()));
        if !matches!(action, PowerAction::On(_)) && found.is_ok() {
            node.forget_boot();
        }
        if !changes || !node.state().is_failure() {
            node.record.clear(F::LastError);
        }
        if changes {
            node.record.set(F::TargetPowerState, power_state(action.power()));
        }
        if changes && found.is_ok() {
            self.note_time(id, "last_power_state_change");
            self.power_relatives(id, action)?;
        }
        Ok(changes)
    }

    pub(super) fn children(&self, id: Id) -> Vec<Id> {
        self.nodes.all_with(F::ParentNode, self.nodes[id].record.uuid()).to_vec()
    }

    /// A child needs its parent's power, unless it has a supply of its own.
    fn power_relatives(&mut self, id: Id, action: PowerAction) -> Result<(), String> {
        let node = &self.nodes[id];
        let mut relatives = match action {
            PowerAction::On(_) if node.shares_power_with_parent() => Vec::from_iter(
                node.record.text(F::ParentNode).and_then(|uuid| self.find_node(uuid)),
            ),
            PowerAction::Off => self.children(id),
            _ => Vec::new(),
        };
        if action == PowerAction::Off {
            relatives.retain(|&child| self.nodes[child].shares_power_with_parent());
        }
        for relative in relatives {
            if self.read_power(relative)? != Some(action.power()) {
                let on = PowerAction::On(self.own_boot_source(self.nodes[relative].server));
                self.change_power_at_once(relative, action.source().map_or(action, |_| on))?;
            }
        }
        Ok(())
    }

    /// Has the server boot from `source`, or go off without one. Only a real change takes time.
    pub(super) fn switch(&mut self, job: Job, source: Option<BootSource>) {
        let changes = self.servers[self.nodes[job.node].server].shown.power != power_of(source);
        let work = self.work(job);
        work.plan.push_front(Op::Switched(source));
        if changes {
            work.leave(Visit::Switch);
            work.plan.push_front(Op::Spend(Spending::Switching(power_of(source))));
        }
    }

    pub(super) fn switched(&mut self, id: Id, source: Option<BootSource>) -> Result<(), String> {
        self.reach_bmc(id)?;
        match source {
            Some(source) => self.power_on(self.nodes[id].server, source),
            None => self.power_off(self.nodes[id].server),
        }
        Ok(())
    }
}
