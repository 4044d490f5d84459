//! What `/admin/wait` waits for.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{HostPhase, Power, Span};
use crate::ProvisionState;

/// Conditions that must all hold.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Wait {
    /// A node's name or UUID. It need not exist yet.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub node: Option<String>,
    /// In place of `node`: its BareMetalHost as `namespace/name`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    /// Ironic is at the work of this phase of a host's life.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub phase: Option<HostPhase>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<ProvisionState>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unlocked: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub power: Option<Power>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gone: Option<bool>,
    /// The ID or name of a rule that must have fired `hits` times, or once.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hits: Option<u64>,
    /// With `path` and `target`: requests that must have been answered `count` times, or once.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub method: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count: Option<u64>,
    /// Judge by what happened after this journal entry, not by how things stand.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<u64>,
    /// Wall time; 10 seconds unless given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeout: Option<Span>,
}
