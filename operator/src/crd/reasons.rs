//! The types and reasons of conditions, for every kind but the host. A name here is its spelling.

use strum::{EnumString, IntoStaticStr};

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
pub enum ConditionType {
    Associated,
    Available,
    Error,
    Progressing,
    Ready,
    Valid,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
pub enum MachineReason {
    InvalidSpec,
    NoFreeHost,
    HostProvisioning,
    HostDeprovisioning,
    HostError,
    HostPaused,
    HostDetached,
    Running,
    HostMissing,
    HostTaken,
    OperatorRestarted,
}
