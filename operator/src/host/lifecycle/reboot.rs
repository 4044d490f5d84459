//! The reboot annotations. The plain one switches a server off and is then removed; one with a key
//! holds it off until its owner removes it.

use std::collections::BTreeSet;

use pyrite_api_spec::wire::Node;
use pyrite_api_spec::{Gather, PowerTarget, ProvisionState};
use pyrite_provisioner::ops::{self, Activity, Power};
use pyrite_provisioner::{Next, marks};

use crate::crd::ErrorType;
use crate::host::draft::Draft;
use crate::host::lifecycle::power;
use crate::host::memory::{Hint, Scope};
use crate::host::progress::Fenced;
use crate::host::step::{Flow, Halt, edit};
use crate::host::{errors, fence, operation};
use crate::object::annotations::{REBOOT, Reboot};
use crate::object::meta;

/// The plain annotation was removed. One that is there now is new, whatever the record says.
#[derive(Clone, Default)]
struct Dropped(bool);

impl Hint for Dropped {
    const SCOPE: Scope = Scope::Host;
}

pub fn removal_of(reboots: &[Reboot]) -> String {
    let names: Vec<_> = reboots.iter().map(|reboot| reboot.annotation).collect();
    format!("the removal of {}, which holds the server off", names.join(" and "))
}

pub fn drop_plain(draft: &mut Draft) -> Flow<()> {
    if draft.desired.annotation(REBOOT).is_none() {
        return Ok(());
    }
    *draft.memory.edit() = Dropped(true);
    edit(meta::without_annotation(&draft.seen.raw, REBOOT))
}

/// Ends the first half of a reboot, once the server is off.
pub fn finish(draft: &mut Draft, node: &Node) -> Flow<()> {
    if !ops::is_off(node) {
        return Ok(());
    }
    // Whoever asked for the reboot watches for this, so it is stored before power returns.
    if draft.stored.powered_on && draft.desired.spec.online {
        if draft.status.error_type == Some(ErrorType::PowerManagement) {
            draft.forget_errors();
        }
        draft.note("Waiting for the server to be switched on.");
        return Err(Halt::Store);
    }
    drop_plain(draft)
}

/// With `disablePowerOff`, each annotation gets one reboot.
pub fn in_place(draft: &mut Draft, node: &Node) -> Flow<()> {
    let mut reboots = draft.reboots();
    reboots.retain(|_| draft.desired.spec.disable_power_off);
    let asked: BTreeSet<_> = reboots.iter().map(|reboot| marks::digest(reboot.annotation)).gather();
    let plain = marks::digest(REBOOT);
    let was_dropped = std::mem::take(&mut draft.memory.edit::<Dropped>().0);
    draft.progress.rebooted.retain(|it| asked.contains(it) && !(was_dropped && *it == plain));
    if asked == draft.progress.rebooted || ops::is_off(node) {
        draft.progress.reboot_after = None;
    } else if draft.progress.rebooted == draft.recorded.rebooted {
        reboot_once(draft, node)?;
        draft.progress.rebooted = asked;
    }
    for Reboot { annotation, .. } in reboots.iter().filter(|it| it.annotation != REBOOT) {
        if draft.progress.rebooted.contains(&marks::digest(annotation)) {
            draft.note(format!("The server was rebooted for {annotation}, as it may not be off."));
        }
    }
    if draft.progress.rebooted != draft.recorded.rebooted {
        return Err(Halt::Store);
    }
    if draft.progress.rebooted.contains(&plain) { drop_plain(draft) } else { Ok(()) }
}

/// Ironic dates each change of power, which tells after a crash or a lost reply whether ours began.
pub fn last_power_change(node: &Node) -> String {
    marks::digest(node.driver_internal_info.last_power_state_change.as_deref().unwrap_or_default())
}

fn reboot_once(draft: &mut Draft, node: &Node) -> Flow<()> {
    let last_change = last_power_change(node);
    let soft = PowerTarget::SoftReboot;
    let target = if power::may_shut_down(draft, node, soft) { soft } else { PowerTarget::Reboot };
    let request = match &draft.progress.reboot_after {
        Some(before) if *before != last_change => Power::Requested(target),
        _ => power::request(draft, target),
    };
    let next = ops::reboot(node, request);
    match &next {
        Next::Call(_) if draft.progress.reboot_after.is_none() => {
            errors::hold_back(draft, ErrorType::PowerManagement)?;
            draft.progress.reboot_after = Some(last_change);
            fence::expect(draft, Fenced::Reboot);
            draft.note("About to reboot the server.");
            return Err(Halt::Store);
        }
        Next::Done | Next::Failed { .. } => draft.progress.reboot_after = None,
        Next::Call(_) | Next::Wait(_) => {}
    }
    power::follow(draft, next)
}

/// Obeys a forced reboot during inspection or provisioning, which then starts over.
pub fn interrupt_work(draft: &mut Draft, node: &Node, kind: ErrorType) -> Flow<()> {
    let (mut forced, desired) = (draft.reboots(), draft.desired);
    forced.retain(|it| {
        desired.detach().is_none() && (it.annotation == REBOOT || !desired.spec.disable_power_off)
    });
    if !forced.is_empty() {
        operation::follow(draft, ops::interrupt_for_reboot(node), kind)?;
    }
    match Activity::of(&node.status) {
        // Under its lock, the work can be interrupted only when it next waits.
        Some(Activity::Inspection | Activity::Deployment) if !forced.is_empty() => return Ok(()),
        _ => drop_plain(draft)?,
    }
    if forced.is_empty() || node.status.provision_state == Some(ProvisionState::Active) {
        return Ok(());
    }
    power::stop_everything(draft, node)?;
    draft.stall_for(removal_of(&forced))
}
