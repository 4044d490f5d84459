//! Putting an image on a server, taking it off, and taking over one that already runs.

use pyrite_api_spec::wire::Node;
use pyrite_api_spec::{ProvisionState as State, Verb};
use serde_json::Value;

use super::{
    Activity, Next, Waiting, failed, is_being_removed, resting, start, stranded, when_unlocked,
};
use crate::deployment::{declare_live_iso, forget_instance, forget_live_iso};
use crate::patch::Patch;
use crate::{Call, Deployment, marks};

/// Whether Ironic erases the disks between deployments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cleaning {
    Automated,
    Disabled,
}

/// Cleans the node if it is new, then deploys. The way out of a failure is [`deprovision`].
///
/// The caller adds any config drive to the `active` request.
pub fn provision(node: &Node, deployment: &Deployment) -> Next {
    let gave_up = |what| match failed(node, what, Next::Done) {
        Next::Failed { reason, .. } => Next::Failed { reason, retry: None },
        waiting => waiting,
    };
    match resting(node) {
        Err(waiting) => Next::Wait(waiting),
        Ok(State::Manageable) => start(node, Verb::Provide),
        Ok(State::InspectFailed | State::AdoptFailed) => start(node, Verb::Manage),
        Ok(State::Available) => match deployment.patch(node) {
            Some(patch) => when_unlocked(node, patch),
            None => start(node, deployment.request()),
        },
        Ok(State::Active) if deployment.is_on(node) => Next::Done,
        Ok(State::CleanFailed) => gave_up("Cleaning"),
        Ok(State::DeployFailed) => gave_up("Deployment"),
        Ok(state) => stranded(state, "Deployment"),
    }
}

/// Done once the node is available, which with automated cleaning means that it has been cleaned.
pub fn deprovision(node: &Node, cleaning: Cleaning) -> Next {
    // The setting must be right before anything that could start cleaning.
    let mut setting = Patch::default();
    setting.field("automated_clean", node.automated_clean, cleaning == Cleaning::Automated);
    let setting = setting.into_call(node);
    if node.status.provision_state == Some(State::DeployWait) {
        return match setting {
            None => start(node, Verb::Deleted),
            Some(_) => Next::Wait(Waiting::Activity(Activity::Deployment)),
        };
    }
    let send = |verb| setting.map_or_else(|| start(node, verb), |call| when_unlocked(node, call));
    match resting(node) {
        Err(waiting) => Next::Wait(waiting),
        Ok(State::Available) => {
            forget_instance(node).map_or(Next::Done, |call| when_unlocked(node, call))
        }
        Ok(State::Manageable) => send(Verb::Provide),
        Ok(State::InspectFailed | State::AdoptFailed) => start(node, Verb::Manage),
        Ok(State::CleanFailed) => failed(node, "Cleaning", start(node, Verb::Manage)),
        Ok(State::Error) => failed(node, "Teardown", send(Verb::Deleted)),
        Ok(State::Enroll) => stranded(State::Enroll, "Deprovisioning"),
        Ok(_) => send(Verb::Deleted),
    }
}

/// What is known of a server that is to be adopted.
#[derive(Clone, Debug, Default)]
pub struct Running {
    pub live_iso: Option<String>,
    /// The [`Deployment::mark`] of what it runs.
    pub mark: Option<String>,
}

/// Makes the node active without touching the server. It never sends a verb that erases or boots.
pub fn adopt(node: &Node, running: &Running) -> Next {
    let mut patch = Patch::default();
    match &running.live_iso {
        Some(url) => declare_live_iso(&mut patch, node, url),
        None => forget_live_iso(&mut patch, node),
    }
    if let Some(mark) = &running.mark {
        patch.keys(
            "instance_info",
            &node.instance_info,
            [(marks::DEPLOYMENT, mark.clone().into())],
        );
    }
    let declaration = patch.into_call(node);
    match resting(node) {
        Err(waiting) => Next::Wait(waiting),
        Ok(State::Manageable) => {
            declaration.map_or_else(|| start(node, Verb::Adopt), |call| when_unlocked(node, call))
        }
        Ok(State::Available | State::InspectFailed | State::CleanFailed) => {
            start(node, Verb::Manage)
        }
        // Ironic changes no interface in this state.
        Ok(State::AdoptFailed) if declaration.is_some() => start(node, Verb::Manage),
        Ok(State::AdoptFailed) => failed(node, "Adoption", start(node, Verb::Adopt)),
        // Left over from a removal that was called off.
        Ok(State::Active) if is_being_removed(node) => {
            when_unlocked(node, Call::EndMaintenance(node.status.uuid))
        }
        Ok(_) => Next::Done,
    }
}

/// Takes the mark of a deployment off the node, once nobody answers for what it stood for.
pub fn unmark(node: &Node) -> Next {
    let mut patch = Patch::default();
    patch.keys("instance_info", &node.instance_info, [(marks::DEPLOYMENT, Value::Null)]);
    match (patch.into_call(node), resting(node)) {
        (None, _) => Next::Done,
        (Some(_), Err(waiting)) => Next::Wait(waiting),
        (Some(call), Ok(_)) => when_unlocked(node, call),
    }
}
