//! Every edge of a host's state machine. The table in the docs is made from it.

use std::collections::BTreeSet;

use crate::crd::HostState::{
    self, Available, Deleting, Deprovisioning, ExternallyProvisioned, Inspecting, Preparing,
    Provisioned, Provisioning, Registering, Unmanaged,
};

const NEW: HostState = HostState::None;
const POWERING_OFF: HostState = HostState::PoweringOffBeforeDelete;

/// Why a host changes its state, in the words of the docs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Why {
    #[strum(to_string = "`spec.bmc` is not set")]
    NoBmc,
    #[strum(to_string = "`spec.bmc` is set")]
    BmcGiven,
    #[strum(to_string = "Ironic has reached the BMC")]
    Registered,
    #[strum(to_string = "Inspection is off")]
    InspectionOff,
    #[strum(to_string = "The result is in `status.hardware` and in a HardwareData")]
    Inspected,
    #[strum(to_string = "RAID, BIOS settings and firmware are as asked")]
    Prepared,
    #[strum(to_string = "`inspect.metal3.io` asks for it")]
    InspectionRequested,
    #[strum(to_string = "Other RAID, BIOS settings or firmware are asked for")]
    ChangesWanted,
    #[strum(to_string = "It is online, and has an image or `customDeploy`")]
    ImageWanted,
    #[strum(to_string = "The server runs its image")]
    Deployed,
    #[strum(to_string = "A failed deployment is to be tried again")]
    DeploymentFailed,
    #[strum(to_string = "A request to undeploy got no answer, and may yet land")]
    UndeployUnanswered,
    #[strum(to_string = "The image's URL or the custom method changes or goes")]
    ImageChanged,
    #[strum(to_string = "The image is off, and the disks are erased unless cleaning is off")]
    Deprovisioned,
    #[strum(to_string = "`externallyProvisioned` is set")]
    FlagSet,
    #[strum(to_string = "The flag is cleared. Without an image, the server is then **erased**")]
    FlagCleared,
    #[strum(to_string = "The host is deleted")]
    Deleted,
    #[strum(to_string = "The host is deleted, and its node has been put to work")]
    DeletedAtWork,
    #[strum(to_string = "The host is deleted, and has `externallyProvisioned`")]
    DeletedExternal,
    #[strum(to_string = "The host is deleted, and deprovisioning has ended or failed four times")]
    DeprovisioningOver,
    #[strum(to_string = "The server is off, or may not be")]
    PoweredOff,
    #[strum(to_string = "The host is deleted while detached, or its server is given up")]
    LeftAlone,
    #[strum(to_string = "A doubt is resolved with `keep`")]
    Kept,
    #[strum(to_string = "The same, if the spec names no image or has the flag")]
    KeptExternal,
    #[strum(to_string = "A doubt is resolved with `erase`")]
    ToBeErased,
}

/// Stands for every state.
const ANY: &[HostState] = &[];

const EDGES: &[(&[HostState], Why, HostState)] = &[
    (&[NEW], Why::NoBmc, Unmanaged),
    (&[NEW, Unmanaged], Why::BmcGiven, Registering),
    (&[Registering], Why::Registered, Inspecting),
    (&[Registering, Inspecting], Why::InspectionOff, Preparing),
    (&[Inspecting], Why::Inspected, Preparing),
    (&[Preparing], Why::Prepared, Available),
    (&[Available], Why::InspectionRequested, Inspecting),
    (&[Available], Why::ChangesWanted, Preparing),
    (&[Available], Why::ImageWanted, Provisioning),
    (&[Provisioning], Why::Deployed, Provisioned),
    (&[Provisioning], Why::DeploymentFailed, Deprovisioning),
    (&[Provisioning], Why::UndeployUnanswered, Deprovisioning),
    (&[Provisioning, Provisioned], Why::ImageChanged, Deprovisioning),
    (&[Deprovisioning], Why::Deprovisioned, Available),
    (&[Registering, Available, Provisioned], Why::FlagSet, ExternallyProvisioned),
    (&[ExternallyProvisioned], Why::FlagCleared, Provisioned),
    (&[NEW, Unmanaged, Registering], Why::Deleted, Deleting),
    (&[Registering], Why::DeletedAtWork, POWERING_OFF),
    (&[Inspecting, Preparing, Available, ExternallyProvisioned], Why::Deleted, POWERING_OFF),
    (&[Provisioning, Provisioned], Why::Deleted, Deprovisioning),
    (&[Provisioning, Provisioned, Deprovisioning], Why::DeletedExternal, POWERING_OFF),
    (&[Deprovisioning], Why::DeprovisioningOver, POWERING_OFF),
    (&[POWERING_OFF], Why::PoweredOff, Deleting),
    (ANY, Why::LeftAlone, Deleting),
    (ANY, Why::Kept, Provisioned),
    (ANY, Why::KeptExternal, ExternallyProvisioned),
    (ANY, Why::ToBeErased, Deprovisioning),
];

/// Where this leads from that state, if anywhere.
pub fn after(state: HostState, why: Why) -> Option<HostState> {
    // Early releases of Metal3 stored these two.
    let state = match state {
        HostState::Ready => Available,
        HostState::MatchProfile => Inspecting,
        state => state,
    };
    let starts_here = |from: &[HostState]| from == ANY || from.contains(&state);
    EDGES.iter().find(|edge| edge.1 == why && starts_here(edge.0)).map(|edge| edge.2)
}

/// Each pair of states between which a host can move.
pub fn host_transitions() -> BTreeSet<(HostState, HostState)> {
    let stored = EDGES.iter().map(|edge| edge.2);
    let starts = |from: &'static [HostState]| {
        stored.clone().chain([NEW]).filter(move |it| from.contains(it) || from == ANY && *it != NEW)
    };
    let pairs = EDGES.iter().flat_map(|(from, _, to)| starts(from).map(|from| (from, *to)));
    pairs.filter(|(from, to)| from != to && *from != Deleting).collect()
}

/// Whether a host in this state may have work started on it, or under way.
pub fn is_working(state: HostState) -> bool {
    matches!(state, Inspecting | Preparing | Provisioning | Deprovisioning)
}

/// Whether the server is in use.
pub fn is_running(state: HostState) -> bool {
    matches!(state, Provisioned | ExternallyProvisioned)
}

/// Whether a host stays in this state until something is asked of it.
pub fn is_stable(state: HostState) -> bool {
    is_running(state) || matches!(state, Available | HostState::Ready)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn table() -> String {
        let name =
            |state: &HostState| if *state == NEW { "new".into() } else { format!("`{state}`") };
        let row = |(from, why, to): &(&[HostState], Why, HostState)| {
            let names: Vec<_> = from.iter().map(name).collect();
            let from = if *from == ANY { "any".into() } else { names.join(", ") };
            format!("| {from} | {why} | {} |\n", name(to))
        };
        format!(
            "| From | When | To |\n|---|---|---|\n{}\n",
            EDGES.iter().map(row).collect::<String>()
        )
    }

    #[test]
    fn the_docs_show_every_edge() {
        let table = table();
        let docs = include_str!("../../../docs/reference/operator.md");
        assert!(docs.contains(&table), "docs/reference/operator.md must have this table:\n{table}");
    }

    #[test]
    fn no_edge_hides_another() {
        for (from, why, to) in EDGES {
            assert!(from.iter().all(|from| after(*from, *why) == Some(*to)), "{why:?}");
        }
    }
}
