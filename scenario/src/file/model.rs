//! What a scenario file says. The doc comments become the descriptions in its JSON Schema.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;

use pyrite_api_spec::admin::{BootSource, Power, Restart, Rule, ServerSpec, SettingsPatch, Span};
use pyrite_api_spec::{ProvisionState, Verb};
use pyrite_operator::seam::Key;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// One story.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scenario {
    pub(crate) name: String,
    pub(crate) description: String,
    /// Orders events that are ready at once, and seeds the simulator. With 0, the oldest is first.
    pub(crate) seed: u64,
    pub(crate) ironic: SettingsPatch,
    pub(crate) operator: OperatorOptions,
    pub(crate) steps: Vec<Step>,
    /// Where it was read from, and the line of each step. Empty for one that was generated.
    pub(crate) source: String,
    pub(crate) lines: Vec<u64>,
}

/// How the operator is set up.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct OperatorOptions {
    /// How many network-booted hosts may be busy at once.
    #[serde(skip_serializing_if = "is_default")]
    pub provisioning_limit: Option<NonZeroUsize>,
    /// How often one image is tried; 0 means for ever.
    #[serde(skip_serializing_if = "is_default")]
    pub max_provisioning_retries: Option<u32>,
}

/// Only `wait`, `advance` and `settle` let the operator and the world run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Step {
    /// Create a host and its Secret.
    Host(NewHost),
    /// Create the object in this manifest, or replace all of it but its status and finalizers.
    Apply(Value),
    /// Change an object with a JSON merge patch.
    Patch(Patch),
    /// Set annotations of a host; null removes one.
    Annotate(Annotate),
    /// Ask for an object's deletion. It is gone when a `wait` says so.
    Delete(ObjectName),
    /// Add a rule to the simulator.
    Rule(Rule),
    /// Remove the rule of this name, and release what it holds.
    Unrule(String),
    /// Restart Ironic.
    Restart(Restart),
    /// Change a host's server behind Ironic's back.
    Server(ServerChange),
    /// Send Ironic a request, as another client would. It must succeed.
    Request(IronicRequest),
    /// Kill the operator and start it again. Requests that it has sent still land.
    Crash(Victim),
    /// Disturb the operator's watches.
    Watch(WatchAction),
    /// Disturb one later request of the operator.
    Trap(Trap),
    /// Run until this holds. It fails if the system goes quiet first.
    Wait(Box<Check>),
    /// Run for this much simulated time.
    Advance(Span),
    /// Run until the system is quiet.
    Settle(Settle),
    /// This must hold now.
    Expect(Box<Check>),
    /// This must not hold at any point from here to the end.
    Never(Box<Check>),
}

/// A host's name, or `namespace/name` outside the namespace `default`.
#[derive(
    Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(transparent)]
pub struct HostName(pub String);

/// The namespace of whatever names none.
pub const DEFAULT_NAMESPACE: &str = "default";

impl HostName {
    pub fn key(&self) -> Key {
        let (namespace, name) = self.0.split_once('/').unwrap_or((DEFAULT_NAMESPACE, &self.0));
        Key::new(namespace, name)
    }

    pub fn of(key: &Key) -> Self {
        Self(if key.namespace == DEFAULT_NAMESPACE { key.name.clone() } else { key.to_string() })
    }
}

/// A host that is online, with a Redfish BMC, booting by iPXE.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewHost {
    pub name: HostName,
    /// Give it a sample image.
    #[serde(default, skip_serializing_if = "is_default")]
    pub image: bool,
    /// Boot it by virtual media.
    #[serde(default, skip_serializing_if = "is_default")]
    pub virtual_media: bool,
    /// A merge patch for its spec.
    #[serde(default, skip_serializing_if = "is_default")]
    pub spec: serde_json::Map<String, Value>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub labels: BTreeMap<String, String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub annotations: BTreeMap<String, String>,
}

/// A partial manifest, which `kind` and `metadata.name` address; or `host` in their place.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Patch {
    #[serde(default, skip_serializing_if = "is_default")]
    pub host: Option<HostName>,
    #[serde(flatten)]
    pub manifest: serde_json::Map<String, Value>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Annotate {
    pub host: HostName,
    pub with: BTreeMap<String, Option<String>>,
}

/// Either `host`, or `kind` and `name`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ObjectName {
    #[serde(skip_serializing_if = "is_default")]
    pub host: Option<HostName>,
    #[serde(skip_serializing_if = "is_default")]
    pub kind: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub namespace: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ServerChange {
    pub host: HostName,
    pub with: Box<ServerSpec>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct IronicRequest {
    pub method: String,
    /// From `/v1` on.
    pub path: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub body: Option<Value>,
}

/// Declares an enum that is spelled in kebab case, in files and in messages alike.
macro_rules! words {
    ($(#[$doc:meta])* $name:ident { $($(#[$about:meta])* $variant:ident,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
        #[derive(strum::Display, strum::VariantArray)]
        #[serde(rename_all = "kebab-case")]
        #[strum(serialize_all = "kebab-case")]
        pub enum $name {
            $($(#[$about])* $variant,)*
        }
    };
}

words! {
    Victim {
        Operator,
    }
}

words! {
    WatchAction {
        /// Deliver nothing, so that the operator's cache goes stale.
        Stall,
        /// Deliver all that was held back.
        Resume,
        /// Drop all that was not delivered, and list again.
        Expire,
    }
}

words! {
    /// A kind of request that the operator sends.
    RequestKind {
        StoreStatus,
        /// A write to the host other than to its status.
        EditHost,
        WriteSecret,
        WriteHardwareData,
        CreateEvent,
        CreateNode,
        CreatePort,
        PatchNode,
        Manage,
        Inspect,
        Provide,
        Active,
        Deleted,
        Abort,
        Adopt,
        /// Any verb that has no name of its own here.
        OtherVerb,
        Power,
        Maintenance,
        DeleteNode,
        ReadHost,
        /// A read of a Secret or of HardwareData.
        ReadObject,
        /// A read of one node, or of something below it.
        ReadNode,
        /// Discovery, or a list of nodes or ports.
        ReadList,
    }
}

words! {
    /// What happens to a trapped request.
    Fault {
        /// It is answered 503 and has no effect.
        Unavailable,
        /// It is answered 409 and has no effect.
        Conflict,
        /// It takes effect, and its reply is lost.
        LoseReply,
        /// It arrives late.
        Delay,
        /// It takes effect, and its reply arrives late.
        DelayReply,
        /// The operator crashes, and the request is lost.
        CrashBefore,
        /// It takes effect, and the operator crashes before it hears so.
        CrashAfter,
        /// The operator crashes, and the request arrives late.
        CrashInFlight,
    }
}

/// It springs once.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Trap {
    pub request: RequestKind,
    /// Only requests about this host.
    #[serde(default, skip_serializing_if = "is_default")]
    pub host: Option<HostName>,
    /// How many matching requests to let pass first.
    #[serde(default, skip_serializing_if = "is_default")]
    pub skip: u32,
    pub then: Fault,
    /// How late "late" is; 5s unless given.
    #[serde(default, skip_serializing_if = "is_default")]
    pub by: Option<Span>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settle {
    /// Stop as soon as this holds. Unlike a `wait`, it need not ever hold.
    #[serde(skip_serializing_if = "is_default")]
    pub until: Option<Box<Check>>,
}

/// Conditions that must all hold. `host`, `node` and `server` each take the name of a host.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Check {
    #[serde(skip_serializing_if = "is_default")]
    pub host: Option<HostName>,
    /// A subset of the host's status. Null stands for an absent field.
    #[serde(skip_serializing_if = "is_default")]
    pub status: Option<Value>,
    /// The reason of an event about the host.
    #[serde(skip_serializing_if = "is_default")]
    pub event: Option<String>,
    /// Whether the host, or the node, no longer exists.
    #[serde(skip_serializing_if = "is_default")]
    pub gone: Option<bool>,

    #[serde(skip_serializing_if = "is_default")]
    pub node: Option<HostName>,
    /// The node's provision state.
    #[serde(skip_serializing_if = "is_default")]
    pub state: Option<ProvisionState>,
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
    pub image: Option<ImageCheck>,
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
    /// Whether the trap that was set last has sprung.
    #[serde(skip_serializing_if = "is_default")]
    pub trapped: Option<bool>,

    /// A promise that must have been kept so far. All of them always must; this says which one a
    /// story is about.
    #[serde(skip_serializing_if = "is_default")]
    pub kept: Option<crate::report::Promise>,

    /// Other operators need not meet this.
    #[serde(skip_serializing_if = "is_default")]
    pub pyrite_only: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "must be a URL, true or false")]
pub enum ImageCheck {
    Any(bool),
    Url(String),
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
