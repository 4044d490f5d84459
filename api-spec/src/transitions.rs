//! Ironic's state machine, as data.

use serde::{Deserialize, Serialize};

use ProvisionState::*;
use Trigger::*;

use crate::{Microversion, ProvisionState, Verb};

/// What moves a node from one state to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Trigger {
    /// A verb, from a client or from Ironic itself.
    Ask(Verb),
    Wait,
    Hold,
    Resume,
    Done,
    Fail,
}

/// Every transition: from, on, to.
pub const TRANSITIONS: &[(ProvisionState, Trigger, ProvisionState)] = &[
    // Verification
    (Enroll, Ask(Verb::Manage), Verifying),
    (Verifying, Done, Manageable),
    (Verifying, Fail, Enroll),
    // Inspection
    (Manageable, Ask(Verb::Inspect), Inspecting),
    (Inspecting, Wait, InspectWait),
    (Inspecting, Done, Manageable),
    (Inspecting, Fail, InspectFailed),
    (InspectWait, Resume, Inspecting),
    (InspectWait, Done, Manageable),
    (InspectWait, Fail, InspectFailed),
    (InspectWait, Ask(Verb::Abort), InspectFailed),
    (InspectFailed, Ask(Verb::Manage), Manageable),
    (InspectFailed, Ask(Verb::Inspect), Inspecting),
    // Cleaning
    (Manageable, Ask(Verb::Provide), Cleaning),
    (Manageable, Ask(Verb::Clean), Cleaning),
    (Cleaning, Wait, CleanWait),
    (Cleaning, Hold, CleanHold),
    (Cleaning, Done, Available),
    (Cleaning, Ask(Verb::Manage), Manageable),
    (Cleaning, Fail, CleanFailed),
    (CleanWait, Resume, Cleaning),
    (CleanWait, Hold, CleanHold),
    (CleanWait, Fail, CleanFailed),
    (CleanWait, Ask(Verb::Abort), CleanFailed),
    (CleanHold, Ask(Verb::Unhold), CleanWait),
    (CleanHold, Ask(Verb::Abort), CleanFailed),
    (CleanFailed, Ask(Verb::Manage), Manageable),
    (Available, Ask(Verb::Manage), Manageable),
    // Deployment
    (Available, Ask(Verb::Active), Deploying),
    (Deploying, Wait, DeployWait),
    (Deploying, Hold, DeployHold),
    (Deploying, Done, Active),
    (Deploying, Fail, DeployFailed),
    (DeployWait, Resume, Deploying),
    (DeployWait, Hold, DeployHold),
    (DeployWait, Fail, DeployFailed),
    (DeployWait, Ask(Verb::Abort), DeployFailed),
    (DeployHold, Ask(Verb::Unhold), DeployWait),
    (DeployHold, Ask(Verb::Abort), DeployFailed),
    (DeployFailed, Ask(Verb::Active), Deploying),
    (DeployFailed, Ask(Verb::Rebuild), Deploying),
    (Active, Ask(Verb::Rebuild), Deploying),
    (Error, Ask(Verb::Rebuild), Deploying),
    // Undeployment
    (Active, Ask(Verb::Deleted), Deleting),
    (DeployWait, Ask(Verb::Deleted), Deleting),
    (DeployFailed, Ask(Verb::Deleted), Deleting),
    (Error, Ask(Verb::Deleted), Deleting),
    (Rescue, Ask(Verb::Deleted), Deleting),
    (RescueWait, Ask(Verb::Deleted), Deleting),
    (RescueFailed, Ask(Verb::Deleted), Deleting),
    (UnrescueFailed, Ask(Verb::Deleted), Deleting),
    (ServiceWait, Ask(Verb::Deleted), Deleting),
    (ServiceFailed, Ask(Verb::Deleted), Deleting),
    (Deleting, Ask(Verb::Clean), Cleaning),
    (Deleting, Fail, Error),
    // Adoption
    (Manageable, Ask(Verb::Adopt), Adopting),
    (Adopting, Done, Active),
    (Adopting, Fail, AdoptFailed),
    (AdoptFailed, Ask(Verb::Adopt), Adopting),
    (AdoptFailed, Ask(Verb::Manage), Manageable),
    // Rescue
    (Active, Ask(Verb::Rescue), Rescuing),
    (Rescue, Ask(Verb::Rescue), Rescuing),
    (RescueFailed, Ask(Verb::Rescue), Rescuing),
    (UnrescueFailed, Ask(Verb::Rescue), Rescuing),
    (ServiceFailed, Ask(Verb::Rescue), Rescuing),
    (Rescuing, Wait, RescueWait),
    (Rescuing, Done, Rescue),
    (Rescuing, Fail, RescueFailed),
    (RescueWait, Resume, Rescuing),
    (RescueWait, Fail, RescueFailed),
    (RescueWait, Ask(Verb::Abort), RescueFailed),
    (Rescue, Ask(Verb::Unrescue), Unrescuing),
    (RescueFailed, Ask(Verb::Unrescue), Unrescuing),
    (UnrescueFailed, Ask(Verb::Unrescue), Unrescuing),
    (Unrescuing, Done, Active),
    (Unrescuing, Fail, UnrescueFailed),
    // Servicing
    (Active, Ask(Verb::Service), Servicing),
    (Servicing, Wait, ServiceWait),
    (Servicing, Hold, ServiceHold),
    (Servicing, Done, Active),
    (Servicing, Fail, ServiceFailed),
    (ServiceWait, Resume, Servicing),
    (ServiceWait, Hold, ServiceHold),
    (ServiceWait, Fail, ServiceFailed),
    (ServiceWait, Ask(Verb::Abort), ServiceFailed),
    (ServiceHold, Ask(Verb::Service), Servicing),
    (ServiceHold, Ask(Verb::Unhold), ServiceWait),
    (ServiceHold, Fail, ServiceFailed),
    (ServiceHold, Ask(Verb::Abort), ServiceFailed),
    (ServiceFailed, Ask(Verb::Service), Servicing),
    (ServiceFailed, Wait, ServiceWait),
    (ServiceFailed, Hold, ServiceHold),
    (ServiceFailed, Ask(Verb::Abort), Active),
];

impl ProvisionState {
    /// Where `trigger` leads from here, if anywhere.
    pub fn after(self, trigger: Trigger) -> Option<Self> {
        TRANSITIONS.iter().find(|row| (row.0, row.1) == (self, trigger)).map(|row| row.2)
    }

    /// The usual `target_provision_state` in this state; `None` in a stable one.
    pub fn goal(self) -> Option<Self> {
        match self {
            Enroll | Manageable | Available | Active | Error | Rescue => None,
            Verifying | Inspecting | InspectWait | InspectFailed => Some(Manageable),
            Cleaning | CleanWait | CleanHold | CleanFailed | Deleting => Some(Available),
            Rescuing | RescueWait | RescueFailed => Some(Rescue),
            Deploying | DeployWait | DeployHold | DeployFailed | Adopting | AdoptFailed
            | Unrescuing | UnrescueFailed | Servicing | ServiceWait | ServiceHold
            | ServiceFailed => Some(Active),
        }
    }

    /// Whether Ironic has unlocked the node to wait for the server.
    pub fn awaits_server(self) -> bool {
        self.after(Resume).is_some()
    }

    /// Whether an operation has ended here without reaching its goal.
    pub fn is_failure(self) -> bool {
        matches!(
            self,
            InspectFailed
                | CleanFailed
                | DeployFailed
                | AdoptFailed
                | RescueFailed
                | UnrescueFailed
                | ServiceFailed
        )
    }

    /// Whether the node leaves this state without being asked.
    pub fn is_transient(self) -> bool {
        self != ServiceHold && self.after(Fail).is_some()
    }
}

impl Verb {
    /// The microversion that introduced the verb.
    pub fn since(self) -> Microversion {
        match self {
            Self::Active | Self::Rebuild | Self::Deleted => Microversion::OLDEST,
            Self::Manage | Self::Provide => Microversion::MANAGEABLE_STATE,
            Self::Inspect => Microversion::INSPECTION,
            Self::Abort => Microversion::ABORT,
            Self::Clean => Microversion::MANUAL_CLEANING,
            Self::Adopt => Microversion::ADOPTION,
            Self::Rescue | Self::Unrescue => Microversion::RESCUE,
            Self::Deploy | Self::Undeploy => Microversion::DEPLOY_VERBS,
            Self::Unhold => Microversion::UNHOLD,
            Self::Service => Microversion::SERVICING,
        }
    }

    /// The older spelling of `deploy` and `undeploy`, which [`TRANSITIONS`] uses.
    pub fn canonical(self) -> Self {
        match self {
            Self::Deploy => Self::Active,
            Self::Undeploy => Self::Deleted,
            other => other,
        }
    }
}

#[cfg(test)]
mod tests {
    use strum::VariantArray;

    use super::*;

    #[test]
    fn no_trigger_is_ambiguous() {
        for &(from, on, to) in TRANSITIONS {
            assert_eq!(from.after(on), Some(to), "{from} on {on:?}");
        }
    }

    #[test]
    fn every_state_can_be_entered_and_left() {
        for &state in ProvisionState::VARIANTS {
            assert!(TRANSITIONS.iter().any(|row| row.0 == state), "{state} has no way out");
            assert!(TRANSITIONS.iter().any(|row| row.2 == state), "{state} has no way in");
        }
    }
}
