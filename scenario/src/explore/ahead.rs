//! Guessing what lies ahead of a host, so that stops and traps are set where they will be met.

use pyrite_api_spec::ProvisionState;
use pyrite_operator::crd::HostState;
use serde_json::Value;

use crate::cluster::is_terminating;
use crate::file::RequestKind as Is;
use crate::promises::terms::{self, DETACHED};

pub fn state_of(host: &Value) -> HostState {
    terms::state(host).parse().unwrap_or_default()
}

/// Which part of its life a host is heading for. A wrong guess only lets the run go quiet.
#[derive(Clone, Copy)]
enum Heading {
    Up,
    Down,
    Away,
    Round,
}

fn heading(host: &Value) -> Heading {
    let settled = matches!(
        state_of(host),
        HostState::Provisioned | HostState::Deprovisioning | HostState::ExternallyProvisioned
    );
    match () {
        () if terms::is_annotated(host, DETACHED) => Heading::Away,
        () if is_terminating(host) => Heading::Down,
        () if settled => Heading::Round,
        () => Heading::Up,
    }
}

pub fn states_ahead(host: &Value) -> (&'static [HostState], &'static [ProvisionState]) {
    use {HostState as H, ProvisionState as N};
    match heading(host) {
        Heading::Up => (
            &[
                H::Registering,
                H::Inspecting,
                H::Preparing,
                H::Available,
                H::Provisioning,
                H::Provisioned,
                H::Provisioned,
            ],
            &[
                N::Verifying,
                N::Inspecting,
                N::InspectWait,
                N::Cleaning,
                N::CleanWait,
                N::Deploying,
                N::DeployWait,
                N::DeployWait,
                N::Active,
            ],
        ),
        Heading::Down => (
            &[H::Deprovisioning, H::PoweringOffBeforeDelete, H::Deleting],
            &[N::Deleting, N::Cleaning, N::CleanWait],
        ),
        Heading::Away => (&[H::Deleting], &[N::DeployFailed, N::CleanWait, N::CleanFailed]),
        Heading::Round => (
            &[H::Deprovisioning, H::Available, H::Provisioning],
            &[N::Deleting, N::CleanWait, N::Adopting, N::DeployWait],
        ),
    }
}

pub fn requests_ahead(host: &Value) -> &'static [Is] {
    match heading(host) {
        Heading::Up => &[
            Is::StoreStatus,
            Is::StoreStatus,
            Is::EditHost,
            Is::WriteSecret,
            Is::WriteHardwareData,
            Is::CreateEvent,
            Is::CreateNode,
            Is::CreateNode,
            Is::CreatePort,
            Is::PatchNode,
            Is::Manage,
            Is::Inspect,
            Is::Provide,
            Is::Active,
            Is::Active,
            Is::ReadHost,
        ],
        Heading::Down => &[
            Is::StoreStatus,
            Is::EditHost,
            Is::WriteSecret,
            Is::WriteHardwareData,
            Is::Deleted,
            Is::Abort,
            Is::Power,
            Is::DeleteNode,
        ],
        Heading::Away => &[
            Is::StoreStatus,
            Is::Abort,
            Is::Abort,
            Is::Deleted,
            Is::Maintenance,
            Is::DeleteNode,
            Is::ReadHost,
        ],
        Heading::Round => &[
            Is::StoreStatus,
            Is::Deleted,
            Is::Power,
            Is::Adopt,
            Is::Adopt,
            Is::CreateNode,
            Is::ReadHost,
        ],
    }
}
