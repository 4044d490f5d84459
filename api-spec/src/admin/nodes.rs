//! Nodes, as a lab declares them and as the admin API lists them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use uuid::Uuid;

use super::{Power, RuleId, ServerSpec};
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
    /// The rules that have.
    #[serde(default)]
    pub held_by: Vec<RuleId>,
    /// The rules that make it take longer.
    #[serde(default)]
    pub delayed_by: Vec<RuleId>,
    pub maintenance: bool,
    pub last_error: Option<String>,
}

/// One node of a lab, or several alike. It has no passwords in its `Debug`.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NodeSpec {
    /// Only a node with a `record` may have none.
    #[serde(default)]
    pub name: String,
    /// Makes that many, with `-0` onward after the name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count: Option<u32>,
    /// `available` unless given. In a state that it would leave by itself, a rule holds it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<ProvisionState>,
    /// The `id` of a declared server. Without it, one is generated.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub server: Option<String>,
    /// What its server is, if that is not declared apart.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hardware: Option<Box<ServerSpec>>,
    /// Whether it has an inventory.
    #[serde(default)]
    pub inspected: bool,
    /// The URL of the image that it deploys.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image: Option<String>,
    /// The cause of the failure, for a failed state.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// Puts it into maintenance, for this reason.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub maintenance: Option<String>,
    /// Whether its server runs, if not as its state leaves it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub power: Option<Power>,
    /// Whether Ironic refuses to undeploy, rebuild or delete it.
    #[serde(default)]
    pub protected: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub traits: Vec<String>,
    /// Each as `POST /v1/ports` takes it. Unless given, there is one for each NIC.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ports: Option<Vec<Map<String, Value>>>,
    /// Each as `POST /v1/portgroups` takes it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub portgroups: Vec<Map<String, Value>>,
    /// Its fields as Ironic shows them, even those that no client can set. It is then put in its
    /// state as it is, and no verb is played.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub record: Option<super::Document>,
    /// With `record`: what Ironic had read of its firmware, as `GET /v1/nodes/NODE/firmware` lists it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub firmware: Vec<Map<String, Value>>,
    /// More of Ironic's fields, as `POST /v1/nodes` takes them.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub fields: Map<String, Value>,
}

impl std::fmt::Debug for NodeSpec {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("NodeSpec").field("name", &self.name).finish_non_exhaustive()
    }
}
