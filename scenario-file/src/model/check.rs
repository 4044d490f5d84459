//! A check as it is written. `condition` has what it means.

use std::collections::BTreeMap;

use pyrite_api_spec::Verb;
use pyrite_api_spec::admin::{BootSource, Power};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{HostName, is_default};

/// Conditions that must all hold. `host`, `node` and `server` each take the name of a host.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "Check")]
pub struct CheckKeys {
    #[serde(skip_serializing_if = "is_default")]
    pub host: Option<HostName>,
    /// In place of `host`, any kind of object.
    #[serde(skip_serializing_if = "is_default")]
    pub kind: Option<String>,
    /// Without it, `count` objects of the kind must match, or one.
    #[serde(skip_serializing_if = "is_default")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub namespace: Option<String>,
    /// A subset of the whole host, object, node or server. In text, `*` and `?` are wildcards.
    #[serde(skip_serializing_if = "is_default")]
    pub has: Option<Value>,
    /// Whether the host or object has not been written to since the last `mark`.
    #[serde(skip_serializing_if = "is_default")]
    pub unchanged: Option<bool>,
    /// A subset of the host's status. Null stands for an absent field.
    #[serde(skip_serializing_if = "is_default")]
    pub status: Option<Value>,
    /// The reason of an event about the host.
    #[serde(skip_serializing_if = "is_default")]
    pub event: Option<String>,
    /// Whether the host, object or node no longer exists.
    #[serde(skip_serializing_if = "is_default")]
    pub gone: Option<bool>,

    #[serde(skip_serializing_if = "is_default")]
    pub node: Option<HostName>,
    /// The node's provision state; or with no `node`, the host's.
    #[serde(skip_serializing_if = "is_default")]
    pub state: Option<String>,
    /// The step that the node is in.
    #[serde(skip_serializing_if = "is_default")]
    pub step: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub unlocked: Option<bool>,
    /// Every accepted verb, in order, over all the nodes that the host has had.
    #[serde(skip_serializing_if = "is_default")]
    pub verbs: Option<Vec<Verb>>,

    #[serde(skip_serializing_if = "is_default")]
    pub server: Option<HostName>,
    /// The power of the server, or else that which Ironic shows for the node.
    #[serde(skip_serializing_if = "is_default")]
    pub power: Option<Power>,
    #[serde(skip_serializing_if = "is_default")]
    pub booted_from: Option<BootSource>,
    /// The URL of the image on the server's disk; or true for any image, and false for none.
    #[serde(skip_serializing_if = "is_default")]
    pub image: Option<Image>,
    /// A subset of the server's counters.
    #[serde(skip_serializing_if = "is_default")]
    pub counters: BTreeMap<Counter, u64>,

    /// The name of a rule that must have fired `hits` times, or once.
    #[serde(skip_serializing_if = "is_default")]
    pub rule: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub hits: Option<u64>,
    /// With `path` and `target`: requests that Ironic must have answered `count` times, or once.
    #[serde(skip_serializing_if = "is_default")]
    pub method: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub path: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub target: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub count: Option<u64>,
    /// An upper bound on the requests or objects that match.
    #[serde(skip_serializing_if = "is_default")]
    pub at_most: Option<u64>,
    /// Whether the trap that was set last has sprung.
    #[serde(skip_serializing_if = "is_default")]
    pub trapped: Option<bool>,

    /// A promise that the run must put to the test. Every promise must be kept in any case.
    #[serde(skip_serializing_if = "is_default")]
    pub kept: Option<super::Promise>,

    /// Other operators need not meet this.
    #[serde(skip_serializing_if = "is_default")]
    pub pyrite_only: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "must be a URL, true or false")]
pub enum Image {
    Any(bool),
    Url(String),
}

impl Default for Image {
    fn default() -> Self {
        Self::Any(false)
    }
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    JsonSchema,
    strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Counter {
    Wipes,
    Deploys,
    PowerOns,
    PowerOffs,
}
