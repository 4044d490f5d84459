//! Switching a server on and off.

use pyrite_api_spec::wire::Node;
use pyrite_api_spec::{PowerState, PowerTarget, ProvisionState as State, Verb};

use super::{
    Cleaning, Next, Waiting, abort, failed, is_held_by_another, occupation, resting, start,
    when_unlocked,
};
use crate::Call;

/// A wanted power state, and whether Ironic has already accepted a request for it.
///
/// `last_error` may be left from anything, so it only counts after a request of the caller's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Power {
    Wanted(PowerTarget),
    Requested(PowerTarget),
}

pub fn power(node: &Node, power: Power) -> Next {
    let (Power::Wanted(target) | Power::Requested(target)) = power;
    let wanted = match target {
        PowerTarget::Off | PowerTarget::SoftOff => PowerState::Off,
        _ => PowerState::On,
    };
    if let Err(waiting) = resting(node) {
        return Next::Wait(waiting);
    }
    if node.status.target_power_state.is_some() && node.status.reservation.is_some() {
        return Next::Wait(Waiting::PowerChange);
    }
    if node.status.power_state == Some(wanted) {
        return Next::Done;
    }
    // Someone may have their hands in the server. Switching it off endangers nobody.
    if wanted == PowerState::On && is_held_by_another(node) {
        return Next::Wait(Waiting::Maintenance);
    }
    let request = when_unlocked(node, Call::Power(node.status.uuid, target));
    match power {
        Power::Requested(_) if node.status.last_error.is_some() => {
            failed(node, "The power change", request)
        }
        _ => request,
    }
}

/// Off, and with nothing under way that would change it.
pub fn is_off(node: &Node) -> bool {
    power(node, Power::Wanted(PowerTarget::Off)) == Next::Done
}

/// Restarts a server without ever leaving it off. Done once a requested reboot has ended well.
pub fn reboot(node: &Node, reboot: Power) -> Next {
    let request = |target| Next::Call(Call::Power(node.status.uuid, target));
    match (occupation(node), reboot) {
        (Some(waiting), _) => Next::Wait(waiting),
        (None, Power::Wanted(_)) if is_held_by_another(node) => Next::Wait(Waiting::Maintenance),
        (None, Power::Wanted(target)) => request(target),
        (None, Power::Requested(target)) if node.status.last_error.is_some() => {
            failed(node, "The reboot", request(target))
        }
        (None, Power::Requested(_)) => Next::Done,
    }
}

/// Ends an inspection or a deployment that waits for its agent, so that it can start over.
pub fn interrupt_for_reboot(node: &Node) -> Next {
    match node.status.provision_state {
        Some(State::InspectWait) => abort(node),
        // Or the abort would count as a failure once the reboot is no longer asked for.
        Some(State::InspectFailed) => start(node, Verb::Manage),
        Some(State::DeployWait) => start(node, Verb::Deleted),
        _ => Next::Done,
    }
}

/// Like [`power`], but first stops work that nobody needs any more.
pub fn power_off_for_removal(node: &Node, off: Power, cleaning: Cleaning) -> Next {
    let manual_cleaning = node.status.target_provision_state == Some(State::Manageable);
    match node.status.provision_state {
        Some(State::InspectWait) => abort(node),
        Some(State::CleanWait) if manual_cleaning || cleaning == Cleaning::Disabled => abort(node),
        Some(State::InspectFailed) if !node.status.maintenance => start(node, Verb::Manage),
        _ => power(node, off),
    }
}
