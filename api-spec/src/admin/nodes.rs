//! Nodes, as the admin API lists them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::{PowerState, ProvisionState};

/// The reply of `/admin/nodes`, oldest node first.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Nodes {
    pub nodes: Vec<NodeRow>,
}

/// Where a node stands.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct NodeRow {
    #[schemars(with = "String")]
    pub uuid: Uuid,
    pub name: Option<String>,
    pub provision_state: ProvisionState,
    pub target_provision_state: Option<ProvisionState>,
    pub power_state: Option<PowerState>,
    /// As `interface.name`.
    pub step: Option<String>,
    pub locked: bool,
    /// Whether a rule has paused its operation or its change of power.
    pub held: bool,
    pub maintenance: bool,
    pub last_error: Option<String>,
}
