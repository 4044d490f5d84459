//! The routes of the admin API. This table drives its router and its OpenAPI document.

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::*;
use crate::Microversion;
use crate::routes::Method;

/// The body of `PUT /admin/clock`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ClockChange {
    pub mode: ClockMode,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ServerFilter {
    /// Only the server of the node with this name or UUID.
    pub node: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct JournalFilter {
    /// Only the entries of the nodes that have had this name or UUID.
    pub node: Option<String>,
    /// Only the entries after this `seq`.
    pub after: Option<u64>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct VersionChoice {
    /// The newest that is served, unless given.
    pub version: Option<Microversion>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Nothing {}

#[derive(Serialize, JsonSchema)]
pub struct Rules<'a> {
    pub rules: Vec<&'a ActiveRule>,
}

#[derive(Serialize, JsonSchema)]
pub struct Requests {
    pub requests: Vec<super::HeldRequest>,
}

#[derive(Serialize, JsonSchema)]
pub struct Steps {
    /// Each as `interface.name`.
    pub steps: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Servers<'a> {
    pub servers: Vec<&'a Server>,
}

/// The largest body that a restore takes, in GiB.
pub const LARGEST_SNAPSHOT_GIB: usize = 1;

/// A saved world. Keep it as it is: every later version can restore it.
#[derive(JsonSchema)]
pub struct Snapshot {
    /// The version of the format.
    pub format: u32,
    pub world: Object,
}

/// A refusal.
#[derive(Serialize, JsonSchema)]
pub struct Mistake {
    /// Names the field, and the choices where there are any.
    pub error: String,
}

type Object = Map<String, Value>;
pub type Describe = fn(&mut SchemaGenerator) -> Schema;

pub struct Route {
    pub operation: Operation,
    pub method: Method,
    pub path: &'static str,
    pub summary: &'static str,
    pub query: Option<Describe>,
    pub body: Option<Describe>,
    pub status: u16,
    pub reply: Option<Describe>,
}

macro_rules! routes {
    ($($name:ident: $method:ident $path:literal $(query $query:ty,)? $(body $body:ty,)?
        => $status:literal $($reply:ty)?, $summary:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Operation {
            $($name,)*
        }

        pub const ROUTES: &[Route] = &[$(Route {
            operation: Operation::$name,
            method: Method::$method,
            path: concat!("/admin/", $path),
            summary: $summary,
            query: routes!(@some $(<$query>::json_schema)?),
            body: routes!(@some $(SchemaGenerator::subschema_for::<$body>)?),
            status: $status,
            reply: routes!(@some $(SchemaGenerator::subschema_for::<$reply>)?),
        },)*];
    };
    (@some) => { None };
    (@some $value:expr) => { Some($value) };
}

routes! {
    Config: Get "config" => 200 Settings, "Read the settings";
    Configure: Patch "config" body SettingsPatch, => 200 Settings, "Change settings";
    Clock: Get "clock" => 200 Clock, "Read the clock";
    SetClock: Put "clock" body ClockChange, => 200 Clock, "Choose what moves time";
    Advance: Post "clock/advance" body Advance, => 200 Clock, "Move a manual clock";
    Rules: Get "rules" => 200 Rules, "List the rules";
    AddRule: Post "rules" body Rule, => 201 ActiveRule, "Add a delay, pause or fault";
    Rule: Get "rules/{key}" => 200 ActiveRule, "Read a rule, by ID or name";
    RemoveRule: Delete "rules/{key}" => 204, "Remove a rule, and release what it holds";
    Steps: Get "steps" => 200 Steps, "List the steps that rules and waits may name";
    Requests: Get "requests" => 200 Requests, "List the requests that rules hold";
    ReleaseRequest: Post "requests/{id}/release" => 200 Nothing, "Let one held request through";
    Wait: Get "wait" query Wait, => 200 Object, "Wait for a condition; gives the node, or 408";
    Nodes: Get "nodes" => 200 Nodes, "List where each node stands";
    Node: Get "nodes/{ident}" => 200 Object, "Read a node with every field";
    Resume: Post "nodes/{ident}/resume" => 200 Object, "Release one paused node, and its requests";
    Servers: Get "servers" query ServerFilter, => 200 Servers, "List the servers";
    DeclareServer: Post "servers" body ServerSpec, => 201 Server, "Declare hardware";
    Server: Get "servers/{id}" => 200 Server, "Read a server";
    ChangeServer: Patch "servers/{id}" body ServerSpec, => 200 Server, "Change or break a server";
    ResetServer: Post "servers/{id}/reset" => 200 Server, "Make a server new again";
    Journal: Get "journal" query JournalFilter, => 200 Journal, "Read what has happened";
    Restart: Post "restart" body Restart, => 200 Restart, "Restart Ironic, or one conductor";
    Reset: Post "reset" body Nothing, => 200 Nothing, "Start over";
    Snapshot: Get "snapshot" => 200 Snapshot, "Save the whole world, passwords included";
    Restore: Put "snapshot" body Snapshot, => 200 Nothing, "Go back to a snapshot";
    Sandboxes: Get "sandboxes" => 200 Sandboxes, "List the sandboxes";
    CreateSandbox: Put "sandboxes/{name}" body Config, => 201 Sandbox, "Make an independent world";
    DeleteSandbox: Delete "sandboxes/{name}" => 204, "Remove a sandbox, and end its waits and held requests";
    AdminDocument: Get "openapi.json" => 200 Object, "Read this document";
    IronicDocument: Get "openapi/ironic.json" query VersionChoice, => 200 Object, "Read Ironic's OpenAPI document";
}
