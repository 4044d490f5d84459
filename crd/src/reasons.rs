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

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
pub enum SetReason {
    InvalidSpec,
    CreationDisabled,
    Scaling,
    Running,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
pub enum DeploymentReason {
    InvalidSpec,
    RollingOut,
    Scaling,
    Paused,
    WaitingForDeletion,
    Complete,
    MachineFailed,
    MachineHeld,
    NoFreeHost,
    // These two are of `Available`.
    EnoughRunning,
    TooFewRunning,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
pub enum ClaimReason {
    BareMetalHostAssociated,
    NoBareMetalHost,
    MissingBareMetalHost,
    HostPaused,
    HostClaimDeleting,
    // These two are of `Ready`.
    IssuesReported,
    UnknownReported,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
pub enum SwitchReason {
    Reconciled,
    CredentialError,
    ConfigurationError,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
pub enum AgentImageReason {
    ImageSuccess,
    ConfigurationError,
    MissingNetworkData,
}
