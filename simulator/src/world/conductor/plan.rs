//! The small operations that plans are made of.

use pyrite_api_spec::admin::{BootSource, Power};
use pyrite_api_spec::{ProvisionState, Trigger};
use serde::{Deserialize, Serialize};

use super::power::PowerAction;
use super::tasks::Task;
use crate::world::settings::Phase;

pub type Plan = Vec<Op>;
/// `Err` fails the operation, with that reason.
pub type Planned = Result<Plan, String>;

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Op {
    Spend(Spending),
    /// Make a transition, which fails if the state has none.
    Fire(Trigger),
    Unlock,
    /// Leave a wait state, as soon as Ironic may.
    Resume,
    /// Give up waiting, as soon as Ironic may.
    TimeOut,
    /// Keep the books, or decide how to go on.
    Do(Task),
    /// Set `last_error`, and add an event of this type to the history.
    Report {
        event_type: String,
        error: String,
    },
    SetError(String),
    Power(PowerAction),
    /// The parts of a change of power: at the server, and then in the node.
    Switch(Option<BootSource>),
    Switched(Option<BootSource>),
    Powered(Power),
}

impl Op {
    pub fn report(event_type: &str, error: String) -> Self {
        Self::Report { event_type: event_type.to_owned(), error }
    }
}

/// What time is spent on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Spending {
    On(Phase),
    Step,
    Switching(Power),
    /// Waiting for a call-back that will not come.
    Silence,
}

pub const THINK: Op = Op::Spend(Spending::On(Phase::Conductor));
pub const LINGER: Op = Op::Spend(Spending::On(Phase::Unlock));
pub const STEP_TIME: Op = Op::Spend(Spending::Step);
pub const DONE: Op = Op::Fire(Trigger::Done);
pub const FAIL: Op = Op::Fire(Trigger::Fail);

/// Does `work` in the operation's wait state.
pub fn waiting(work: Plan) -> Plan {
    [vec![Op::Fire(Trigger::Wait), LINGER, Op::Unlock], work, vec![Op::Resume, THINK]].concat()
}

/// What is left of a wait when nobody will call back.
pub fn silence() -> Plan {
    vec![Op::Spend(Spending::Silence), Op::TimeOut]
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Flow {
    Verify,
    Inspect,
    Clean,
    Deploy,
    Undeploy,
    Adopt,
    Rescue,
    Unrescue,
    Service,
}

impl Flow {
    /// The operation that a node in this state is in, or failed in.
    pub fn of(state: ProvisionState) -> Option<Self> {
        use ProvisionState::*;
        Some(match state {
            Verifying => Self::Verify,
            Inspecting | InspectWait | InspectFailed => Self::Inspect,
            Cleaning | CleanWait | CleanHold | CleanFailed => Self::Clean,
            Deploying | DeployWait | DeployHold | DeployFailed => Self::Deploy,
            Deleting => Self::Undeploy,
            Adopting | AdoptFailed => Self::Adopt,
            Rescuing | RescueWait | RescueFailed => Self::Rescue,
            Unrescuing | UnrescueFailed => Self::Unrescue,
            Servicing | ServiceWait | ServiceHold | ServiceFailed => Self::Service,
            _ => return None,
        })
    }
}
