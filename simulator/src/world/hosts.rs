//! Telling which host a rule or a wait means, and which phase of a host's life a node's work is.

use std::collections::BTreeMap;

use pyrite_api_spec::ProvisionState as State;
use pyrite_api_spec::admin::{HostPhase, node_of_host};
use serde::{Deserialize, Serialize};

use super::{Node, World};
use crate::Error;
use crate::resource::Id;

/// Kept with the server, since a host's phase outlasts a node that is made anew.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Phases {
    /// It has been deployed to or adopted, and not been `available` since.
    is_used: bool,
    /// The journal's entry with which each last began.
    begun: BTreeMap<HostPhase, u64>,
}

impl Phases {
    pub fn is_blank(&self) -> bool {
        *self == Self::default()
    }

    pub fn has_begun_after(&self, phase: HostPhase, seq: u64) -> bool {
        self.begun.get(&phase).is_some_and(|begun| *begun > seq)
    }
}

/// The node that is given, by itself or by its host.
pub fn node_or_host(node: Option<&str>, host: Option<&str>) -> Result<Option<String>, Error> {
    match (node, host) {
        (Some(_), Some(_)) => Err(Error::field("host", "stands for a node, so leave `node` out")),
        (_, Some(host)) => node_of_host(host)
            .map(Some)
            .ok_or_else(|| Error::field("host", "give it as namespace/name, like default/host-0")),
        (node, None) => Ok(node.map(str::to_owned)),
    }
}

impl World {
    pub(super) fn phase_of(&self, node: &Node) -> Option<HostPhase> {
        Some(match node.state() {
            State::Verifying | State::Adopting => HostPhase::Registering,
            State::Inspecting | State::InspectWait => HostPhase::Inspecting,
            State::Cleaning | State::CleanWait | State::CleanHold => match () {
                () if node.cleans_manually() => HostPhase::Preparing,
                () if self.servers[node.server].phases.is_used => HostPhase::Deprovisioning,
                () => return None,
            },
            State::Deploying | State::DeployWait | State::DeployHold => HostPhase::Provisioning,
            State::Servicing | State::ServiceWait | State::ServiceHold => HostPhase::Servicing,
            State::Deleting => HostPhase::Deprovisioning,
            _ => return None,
        })
    }

    /// Follows the transition that the journal has just got, from a state in the phase `before`.
    pub(super) fn note_phase(&mut self, id: Id, before: Option<HostPhase>) {
        let node = &self.nodes[id];
        let begun = self.phase_of(node).filter(|phase| Some(*phase) != before);
        let phases = &mut self.servers[node.server].phases;
        phases.begun.extend(begun.map(|phase| (phase, self.journal.seq())));
        match node.state() {
            State::Deploying | State::Adopting | State::Deleting => phases.is_used = true,
            State::Available => phases.is_used = false,
            _ => {}
        }
    }
}
