//! Removing a node while leaving its server as it is: both a detach and the end of a deletion.

use pyrite_api_spec::wire::Node;
use pyrite_api_spec::{Microversion, ProvisionState as State, Verb};

use super::{Next, REMOVING, Waiting, abort, let_finish, resting, when_unlocked};
use crate::Call;
use crate::deployment::forget_instance;

/// What may be done to work in progress.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interrupt {
    /// Let it end.
    Never,
    /// Abort it. If this version of Ironic cannot abort a deployment, undeploy instead. That starts
    /// cleaning, which is aborted in turn, but may have erased the disk by then.
    Force(Microversion),
    /// Drop the node in the midst of it, which needs no word with the BMC.
    Abandon,
}

/// Never `Done`: the node is gone when a look-up no longer finds it.
pub fn remove(node: &Node, interrupt: Interrupt) -> Next {
    let uuid = node.status.uuid;
    let waiting = match resting(node) {
        Ok(State::Enroll | State::Manageable | State::Available) => {
            return when_unlocked(node, forget_instance(node).unwrap_or(Call::Delete(uuid)));
        }
        Err(waiting) if interrupt != Interrupt::Abandon => waiting,
        _ if node.status.maintenance => return when_unlocked(node, Call::Delete(uuid)),
        _ => return when_unlocked(node, Call::StartMaintenance(uuid, REMOVING)),
    };
    let Interrupt::Force(version) = interrupt else { return let_finish(node, waiting) };
    match node.status.provision_state {
        Some(State::DeployWait) if version < Microversion::ABORT_DEPLOYMENT => {
            when_unlocked(node, Call::Provision(uuid, Box::new(Verb::Deleted.into())))
        }
        Some(
            State::InspectWait
            | State::CleanWait
            | State::CleanHold
            | State::DeployWait
            | State::DeployHold
            | State::ServiceWait
            | State::ServiceHold
            | State::RescueWait,
        ) => abort(node),
        Some(_) => Next::Wait(Waiting::Lock),
        None => Next::Wait(waiting),
    }
}
