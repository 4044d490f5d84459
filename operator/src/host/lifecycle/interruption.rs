//! Telling what a forced detach interrupted, and how it left the server.

use pyrite_api_spec::wire::Node;
use pyrite_api_spec::{PowerState, ProvisionState, Verb};
use pyrite_provisioner::Call;
use pyrite_provisioner::ops::Activity;

use crate::host::draft::Draft;
use crate::host::progress::Interruption::{
    self, CleaningAborted, DeploymentAborted, DeploymentUndone, InspectionAborted,
};
use crate::host::progress::Told;
use crate::host::step::{Flow, Halt};
use crate::object::Event;

/// The work, and what became of the server's contents.
fn words(interruption: Interruption) -> (&'static str, &'static str) {
    match interruption {
        DeploymentAborted => ("the deployment", "its disk may hold part of an image"),
        DeploymentUndone => ("the deployment", "its disk may be erased, or hold part of an image"),
        InspectionAborted => ("the inspection", "its disks are untouched"),
        CleaningAborted => ("the cleaning", "its disks, RAID or firmware may be half changed"),
    }
}

/// Goes on once the status says all that is known before `call`, a step in removing the node.
pub fn record(draft: &mut Draft, node: &Node, call: &Call) -> Flow<()> {
    let so_far = draft.recorded.interrupted.as_ref().map(|it| it.what);
    let interruption = match (call.verb(), Activity::of(&node.status)) {
        (None, _) => so_far,
        _ if so_far == Some(DeploymentUndone) => so_far,
        (Some(Verb::Deleted), _) => Some(DeploymentUndone),
        (_, Some(Activity::Deployment)) => Some(DeploymentAborted),
        (_, Some(Activity::Inspection)) => Some(InspectionAborted),
        (_, Some(Activity::Cleaning)) => Some(CleaningAborted),
        _ => None,
    };
    let Some(what) = interruption.filter(|_| draft.desired.detach().is_some()) else {
        return Ok(());
    };
    let (work, contents) = words(what);
    let was_cut_short = match node.status.provision_state {
        Some(
            ProvisionState::DeployFailed
            | ProvisionState::InspectFailed
            | ProvisionState::CleanFailed,
        ) => true,
        state => what == DeploymentUndone && state != Some(ProvisionState::Active),
    };
    let left = match node.status.power_state {
        Some(PowerState::Off) => "was left off",
        _ if what == DeploymentAborted => "was left on and may still be writing its disk",
        _ => "was left on and may still be running the agent",
    };
    let message = match call.verb() {
        Some(_) => Some(format!("A forced detach is interrupting {work}.")),
        None => was_cut_short
            .then(|| format!("A forced detach interrupted {work}. The server {left}; {contents}.")),
    };
    draft.progress.interrupted = message.clone().map(|message| Told { what, message });
    if draft.progress.interrupted == draft.recorded.interrupted {
        return Ok(());
    }
    let outcome = message.filter(|_| call.verb().is_none());
    draft.events.extend(outcome.map(|message| Event::warning("OperationInterrupted", message)));
    draft.note("Waiting for the node to go.");
    Err(Halt::Store)
}
