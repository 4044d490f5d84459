//! What a pool needs to know of a Machine. The cache keeps one for each, so counting parses nothing.

use serde_json::Value;

use crate::crd::MachineReason;
use crate::object::{links, meta};
use crate::seam::Key;

/// Set by the user: the Machine is the first to go when its set shrinks.
const DELETE_FIRST: &str = "cluster.x-k8s.io/delete-machine";
/// Set by the Machine's set: the generation of the set that is about to delete it.
pub const LEAVING: &str = "pyrite.dev/leaving";

/// In the order in which a set gives Machines up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Failed,
    NoHost,
    /// It waits for something that a person must see to.
    Held,
    New,
    Busy,
    Running,
}

impl Standing {
    pub fn of(reason: MachineReason) -> Self {
        use MachineReason::*;
        match reason {
            HostMissing | HostTaken => Self::Failed,
            NoFreeHost => Self::NoHost,
            InvalidSpec | HostError | HostPaused | HostDetached => Self::Held,
            HostProvisioning | HostDeprovisioning | OperatorRestarted => Self::Busy,
            Running => Self::Running,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Member {
    pub standing: Standing,
    pub is_deleted: bool,
    pub is_marked: bool,
    pub leaving: Option<i64>,
    /// The number that its name ends in.
    pub serial: u32,
    is_bound: bool,
}

impl Member {
    pub fn of(machine: &Value) -> Self {
        let number = |text: &str| text.rsplit('-').next()?.parse().ok();
        Self {
            standing: links::reason_of(machine).map_or(Standing::New, Standing::of),
            is_deleted: meta::is_terminating(machine),
            is_marked: meta::annotation(machine, DELETE_FIRST).is_some(),
            leaving: meta::annotation(machine, LEAVING).and_then(|it| it.parse().ok()),
            serial: number(&Key::of(machine).name).unwrap_or(0),
            is_bound: links::bound_host(machine).is_some(),
        }
    }

    pub fn wants_host(&self) -> bool {
        !self.is_deleted
            && !self.is_bound
            && matches!(self.standing, Standing::New | Standing::NoHost)
    }

    pub fn is_ready(&self) -> bool {
        self.standing == Standing::Running && !self.is_deleted
    }
}
