//! The reboot annotations. The plain one switches a server off and is then removed; one with a key
//! holds it off until its owner removes it.

use pyrite_api_spec::wire::Node;
use pyrite_api_spec::{PowerTarget, ProvisionState};
use pyrite_provisioner::ops::{self, Activity, Power};

use crate::crd::{ErrorType, HostState};
use crate::host::conditions;
use crate::host::draft::{Draft, Flow, Halt, edit};
use crate::host::lifecycle::power::is_off;
use crate::object::annotations::{REBOOT, Reboot};
use crate::object::meta;

pub fn removal_of(reboots: &[Reboot]) -> String {
    let names: Vec<_> = reboots.iter().map(|reboot| reboot.annotation).collect();
    format!("the removal of {}, which holds the server off", names.join(" and "))
}

impl<'a> Draft<'a> {
    pub fn is_running(&self) -> bool {
        matches!(self.state(), HostState::Provisioned | HostState::ExternallyProvisioned)
    }

    /// Those that count in this state.
    pub fn reboots(&self) -> Vec<Reboot<'a>> {
        Reboot::all_of(&self.seen.raw).filter(|reboot| reboot.force || self.is_running()).collect()
    }

    pub fn drop_reboot(&mut self) -> Flow<()> {
        if self.annotation(REBOOT).is_none() {
            return Ok(());
        }
        self.memory.rebooted.remove(REBOOT);
        edit(meta::without_annotation(&self.seen.raw, REBOOT))
    }

    /// Ends the first half of a reboot, once the server is off.
    pub fn finish_reboot(&mut self, node: &Node) -> Flow<()> {
        if !is_off(node) {
            return Ok(());
        }
        // Whoever asked for the reboot watches for this, so it is stored before power returns.
        if self.stored.powered_on && self.spec.online {
            if self.status.error_type == Some(ErrorType::PowerManagement) {
                self.forget_errors();
            }
            self.note("Waiting for the server to be switched on.".into());
            return Err(Halt::Store);
        }
        self.drop_reboot()
    }

    /// With `disablePowerOff`, each annotation gets one reboot.
    pub fn reboot_in_place(&mut self, node: &Node, reboots: &[Reboot]) -> Flow<()> {
        // The condition remembers across a restart.
        let sentence =
            |name| format!("The server was rebooted for {name}, since it may not be off.");
        let said = conditions::note(&self.stored);
        let names = || reboots.iter().map(|reboot| reboot.annotation);
        let is_served = |name: &&'_ str| {
            self.memory.rebooted.contains(*name) || said.contains(&sentence((*name).to_owned()))
        };
        let (served, owed): (Vec<_>, Vec<_>) = names().partition(is_served);
        for name in served.iter().filter(|name| **name != REBOOT) {
            self.note(sentence((*name).to_owned()));
        }
        self.memory.rebooted = served.into_iter().map(String::from).collect();
        if !owed.is_empty() && !is_off(node) {
            let soft = PowerTarget::SoftReboot;
            let target = if self.may_shut_down(node, soft) { soft } else { PowerTarget::Reboot };
            let desired = match self.memory.power_requested {
                Some(false) => Power::Requested(target),
                _ => Power::Wanted(target),
            };
            self.follow_power(ops::reboot(node, desired))?;
            self.memory.rebooted.extend(owed.iter().map(|name| (*name).to_owned()));
            for name in owed.into_iter().filter(|name| *name != REBOOT) {
                self.note(sentence(name.to_owned()));
            }
        }
        if self.memory.rebooted.contains(REBOOT) { self.drop_reboot() } else { Ok(()) }
    }

    /// Obeys a forced reboot during inspection or provisioning, which then starts over.
    pub fn reboot_work(&mut self, node: &Node, kind: ErrorType) -> Flow<()> {
        let mut forced = self.reboots();
        forced.retain(|it| {
            !self.detach_pending && (it.annotation == REBOOT || !self.spec.disable_power_off)
        });
        if !forced.is_empty() {
            self.follow(ops::interrupt_for_reboot(node), kind)?;
        }
        match Activity::of(&node.status) {
            // Under its lock, the work can be interrupted only when it next waits.
            Some(Activity::Inspection | Activity::Deployment) if !forced.is_empty() => {
                return Ok(());
            }
            _ => self.drop_reboot()?,
        }
        if forced.is_empty() || node.status.provision_state == Some(ProvisionState::Active) {
            return Ok(());
        }
        let off = self.power_request(PowerTarget::Off);
        self.follow_power(ops::power_off_for_removal(node, off, self.cleaning()))?;
        self.stall_for(removal_of(&forced))
    }
}
