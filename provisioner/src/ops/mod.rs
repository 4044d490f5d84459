//! Idempotent host operations: each looks at a node and says what to do next.

mod change;
mod deploy;
mod inspect;
mod power;
mod register;
mod remove;
mod steps;

use std::fmt;

use pyrite_api_spec::wire::{Node, NodeStatus, ProvisionRequest};
use pyrite_api_spec::{ProvisionState as State, Verb};

pub use change::{Changes, Raid, prepare, service, stop_servicing};
pub use deploy::{Cleaning, Running, adopt, deprovision, provision, unmark};
pub use inspect::{Inventory, inspect, start_inspection};
pub use power::{Power, interrupt_for_reboot, is_off, power, power_off_for_removal, reboot};
pub use register::{BootMode, Enrollment, Login, Ramdisk, configure, enroll, has_agent, verify};
pub use remove::{Interrupt, remove};
pub use steps::{place_of_step, running_step};

use crate::Call;

/// Our reason for maintenance.
const REMOVING: &str = "pyrite is removing this node";
/// baremetal-operator's, for a removal that we may have taken over.
const REMOVING_FOR_BMO: &str = "forcing deletion in baremetal-operator";

/// What an operation needs next.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Next {
    Done,
    /// Ask again when the node has changed.
    Wait(Waiting),
    Call(Call),
    /// The operation cannot go on by itself. `retry` is the way out, for when the caller has
    /// reported the failure and chooses to try again. Without one, a person must step in.
    Failed {
        reason: String,
        retry: Option<Box<Next>>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Waiting {
    /// Ironic is doing this to the node.
    Activity(Activity),
    Lock,
    PowerChange,
    /// The running step cannot be interrupted; Ironic aborts when it ends.
    DeferredAbort,
    Fault(String),
    /// Someone else has put the node in maintenance, which is theirs to end.
    Maintenance,
    UnknownState,
}

/// Work that Ironic does on a node, whether it holds the lock or waits for the agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Activity {
    Verification,
    Inspection,
    Cleaning,
    Deployment,
    Teardown,
    Adoption,
    Rescue,
    Servicing,
}

impl Activity {
    /// `None` if the node is in a state that lasts until the next verb.
    pub fn of(status: &NodeStatus) -> Option<Self> {
        Some(match status.provision_state? {
            State::Verifying => Self::Verification,
            State::Inspecting | State::InspectWait => Self::Inspection,
            State::Cleaning | State::CleanWait | State::CleanHold => Self::Cleaning,
            State::Deploying | State::DeployWait | State::DeployHold => Self::Deployment,
            State::Deleting => Self::Teardown,
            State::Adopting => Self::Adoption,
            State::Rescuing | State::RescueWait | State::Unrescuing => Self::Rescue,
            State::Servicing | State::ServiceWait | State::ServiceHold => Self::Servicing,
            _ => return None,
        })
    }
}

impl fmt::Display for Waiting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Activity(activity) => {
                write!(f, "Ironic to finish {}", format!("{activity:?}").to_lowercase())
            }
            Self::Lock => f.write_str("Ironic to release the node, which is locked"),
            Self::PowerChange => f.write_str("a power change to finish"),
            Self::DeferredAbort => f.write_str("a step that cannot be interrupted to end"),
            Self::Fault(fault) => write!(f, "Ironic to clear the node's fault ({fault})"),
            Self::Maintenance => {
                f.write_str("the end of the node's maintenance, which someone else has set")
            }
            Self::UnknownState => {
                f.write_str("the node to leave a state that pyrite does not know")
            }
        }
    }
}

/// Whether the node's server is in use or under work, whose end or time-out may switch it off.
pub fn holds_its_server(status: &NodeStatus) -> bool {
    Contents::shown_by(status).is_deployed()
        || Activity::of(status).is_some_and(|it| it != Activity::Verification)
}

/// Whether Ironic has reached the node's BMC, without which no work can start on it.
pub fn is_verified(status: &NodeStatus) -> bool {
    !matches!(status.provision_state, Some(State::Enroll | State::Verifying))
}

/// The node's state if it is at rest, or else what to wait for.
fn resting(node: &Node) -> Result<State, Waiting> {
    match Activity::of(&node.status) {
        Some(activity) => Err(Waiting::Activity(activity)),
        None => node.status.provision_state.ok_or(Waiting::UnknownState),
    }
}

/// What must end before the node's BMC can be asked for anything else.
pub fn occupation(node: &Node) -> Option<Waiting> {
    resting(node).err().or_else(|| lock(node))
}

/// Whether the node uses the provisioning network, and so counts against a limit on busy hosts.
pub fn takes_capacity(status: &NodeStatus) -> bool {
    use Activity::{Cleaning, Deployment, Inspection, Teardown};
    matches!(Activity::of(status), Some(Inspection | Cleaning | Deployment | Teardown))
        && status.boot_interface.as_deref().is_none_or(crate::Bmc::is_network_boot)
}

/// What a node's state says of its server's disks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contents {
    /// Ironic has not touched them, or not lately.
    Unknown,
    /// Ironic takes the server for a free one.
    Nothing,
    /// An image is on its way on or off, or has failed to be.
    PartOfImage,
    Image,
}

impl Contents {
    pub fn of(node: &Node) -> Self {
        Self::shown_by(&node.status)
    }

    pub fn shown_by(status: &NodeStatus) -> Self {
        use State::*;
        match status.provision_state {
            None | Some(Enroll | Verifying | Manageable | Adopting | AdoptFailed) => Self::Unknown,
            Some(
                Inspecting | InspectWait | InspectFailed | Cleaning | CleanWait | CleanHold
                | CleanFailed | Available,
            ) => Self::Nothing,
            Some(Deploying | DeployWait | DeployHold | DeployFailed | Deleting | Error) => {
                Self::PartOfImage
            }
            Some(
                Active | Rescuing | RescueWait | RescueFailed | Rescue | Unrescuing
                | UnrescueFailed | Servicing | ServiceWait | ServiceHold | ServiceFailed,
            ) => Self::Image,
        }
    }

    /// Whether the node is past `available`, so that its server may be in someone's use.
    pub fn is_deployed(self) -> bool {
        matches!(self, Self::PartOfImage | Self::Image)
    }
}

/// The fault of a node whose BMC does not answer. Ironic ends it by itself when the BMC is back.
pub fn power_fault(node: &Node) -> Option<Waiting> {
    node.status.fault.clone().filter(|fault| fault == "power failure").map(Waiting::Fault)
}

/// Whether the node is in a maintenance that neither Ironic nor a removal has set.
pub fn is_held_by_another(node: &Node) -> bool {
    node.status.maintenance && node.status.fault.is_none() && !is_being_removed(node)
}

fn is_being_removed(node: &Node) -> bool {
    node.status.maintenance
        && matches!(node.status.maintenance_reason.as_deref(), Some(REMOVING | REMOVING_FOR_BMO))
}

/// Work stalls in maintenance. A late request can start some on a node that we were removing.
fn let_finish(node: &Node, waiting: Waiting) -> Next {
    match is_being_removed(node) && node.status.reservation.is_none() {
        true => Next::Call(Call::EndMaintenance(node.status.uuid)),
        false => Next::Wait(waiting),
    }
}

fn lock(node: &Node) -> Option<Waiting> {
    node.status.reservation.as_ref()?;
    Some(node.status.target_power_state.map_or(Waiting::Lock, |_| Waiting::PowerChange))
}

/// A locked node would only answer 409.
fn when_unlocked(node: &Node, call: Call) -> Next {
    lock(node).map_or(Next::Call(call), Next::Wait)
}

/// Sends a verb that starts work. In maintenance Ironic would accept it and then stall.
fn start(node: &Node, request: impl Into<ProvisionRequest>) -> Next {
    let uuid = node.status.uuid;
    match power_fault(node) {
        Some(fault) => Next::Wait(fault),
        _ if is_held_by_another(node) => Next::Wait(Waiting::Maintenance),
        _ if node.status.maintenance => when_unlocked(node, Call::EndMaintenance(uuid)),
        _ => when_unlocked(node, Call::Provision(uuid, Box::new(request.into()))),
    }
}

fn abort(node: &Node) -> Next {
    if running_step(&node.status).is_some_and(|step| step.abort_after) {
        return Next::Wait(Waiting::DeferredAbort);
    }
    when_unlocked(node, Call::Provision(node.status.uuid, Box::new(Verb::Abort.into())))
}

/// Ironic enters a failed state first and stores the reason before it unlocks, or loses it.
fn failed(node: &Node, what: &str, retry: Next) -> Next {
    let reason = match (&node.status.last_error, &node.status.reservation) {
        (Some(reason), _) => reason,
        (None, Some(_)) => return Next::Wait(Waiting::Lock),
        (None, None) => "Ironic gave no reason; see its log",
    };
    Next::Failed { reason: format!("{what} failed: {reason}"), retry: Some(Box::new(retry)) }
}

/// The node is in a state that this operation has no safe way out of.
fn stranded(state: State, what: &str) -> Next {
    let reason = format!("{what} cannot start while the node is in state `{state}`");
    Next::Failed { reason, retry: None }
}
