//! The record of all that happened in a world.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use uuid::Uuid;

use super::{BootSource, Database, RuleId, Then};
use crate::{Microversion, ProvisionState};

/// The reply of `/admin/journal`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Journal {
    pub entries: Vec<Entry>,
    /// How many old entries have been pushed out.
    pub dropped: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Entry {
    pub seq: u64,
    #[schemars(with = "String")]
    pub at: Timestamp,
    /// The name of the node concerned, at the time.
    pub node: Option<String>,
    #[schemars(with = "Option<String>")]
    pub uuid: Option<Uuid>,
    #[serde(flatten)]
    pub event: Event,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Event {
    /// A request was answered. What it caused follows it.
    Request(Request),
    Transition {
        from: ProvisionState,
        to: ProvisionState,
    },
    /// Something happened to the hardware.
    Server {
        server: String,
        #[serde(flatten)]
        event: ServerEvent,
    },
    /// A step began. It is given as `interface.name`.
    Step {
        step: String,
    },
    Node {
        event: NodeEvent,
    },
    /// A rule fired.
    Rule {
        rule: RuleId,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        name: Option<String>,
        then: Then,
    },
    Restart {
        database: Database,
        /// Only this conductor.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        conductor: Option<String>,
        /// It does not come back.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        for_good: bool,
    },
    Maintenance {
        on: bool,
        reason: Option<String>,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Request {
    pub method: String,
    pub path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub query: Option<String>,
    /// The microversion in force; `None` if the one asked for was refused.
    pub version: Option<Microversion>,
    /// What the client got; `None` if the connection was dropped.
    pub status: Option<u16>,
    /// Whether Ironic performed and accepted it, whatever a rule made of the reply.
    pub applied: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
    /// The body, without its secrets.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub body: Option<Value>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "event", rename_all = "snake_case")]
#[non_exhaustive]
pub enum ServerEvent {
    PoweredOn {
        booted_from: BootSource,
    },
    PoweredOff,
    EraseStarted,
    WriteStarted {
        image: Option<String>,
    },
    WriteFinished {
        image: Option<String>,
    },
    /// The write failed, or lost its power.
    WriteInterrupted,
    /// A live image is about to be booted, leaving the disk alone.
    RamdiskDeployed {
        image: Option<String>,
    },
    BiosChanged,
    RaidChanged,
    FirmwareChanged,
    BmcBroken,
    BmcMended,
    Reset,
}

spelled! {
    /// What happened to a node's record.
    NodeEvent {
        Created = "created",
        Deleted = "deleted",
        Lost = "lost",
    }
}
