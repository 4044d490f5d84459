//! Rules: delays, breakpoints and faults.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{HostPhase, Power, Span};
use crate::ProvisionState;

pub type RuleId = u64;

/// What to do to a node's progress or to requests, and when.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    /// A name that can stand in for the rule's ID.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    pub when: When,
    pub then: Then,
    /// How often it may fire.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub times: Option<u64>,
    /// The chance, from 0 to 1, that it fires when it matches.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub probability: Option<f64>,
}

/// All keys must match. `phase`, `state`, `step` and `power` do not mix with `method`, `path` and
/// `target`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct When {
    /// A glob of the node's name, or its UUID.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub node: Option<String>,
    /// In place of `node`: its BareMetalHost as `namespace/name`, which may be a glob.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    /// The work that Ironic does in this phase of a host's life.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub phase: Option<HostPhase>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<ProvisionState>,
    /// A step, with or without its interface.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<String>,
    /// A change of power to this state.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub power: Option<Power>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub method: Option<String>,
    /// A glob of the path, without the query.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// The target of a provision-state or power request.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
}

/// Exactly one of `pause`, `delay`, `fail`, `status` and `drop`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Then {
    /// Hold the node or request until it is released.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub pause: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub delay: Option<Span>,
    /// End the operation with this text in `last_error`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fail: Option<String>,
    /// Answer with this status, from 400 to 599.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<u16>,
    /// Close the connection without an answer.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub drop: bool,
    /// Perform the request before `status` or `drop`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub applied: bool,
}

/// A rule in force.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ActiveRule {
    pub id: RuleId,
    #[serde(flatten)]
    pub rule: Rule,
    /// How often it has fired.
    pub hits: u64,
}

/// A request that rules hold.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct HeldRequest {
    pub id: u64,
    pub method: String,
    pub path: String,
    pub target: Option<String>,
    /// The name of the node that it is about.
    pub node: Option<String>,
    /// The rules that pause it.
    pub held_by: Vec<RuleId>,
    /// The rules that delay it.
    pub delayed_by: Vec<RuleId>,
}
