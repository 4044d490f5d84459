//! What a scenario file says. The doc comments become the descriptions in its JSON Schema.

mod check;
mod condition;
mod faults;
mod image;
mod promise;

use std::collections::BTreeMap;
use std::num::NonZeroUsize;

use pyrite_api_spec::admin::{Restart, Rule, ServerSpec, Span};
use pyrite_operator::seam::{Key, Kind};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub use self::check::*;
pub use self::condition::*;
pub use self::faults::*;
pub use self::image::*;
pub use self::promise::Promise;

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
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
    /// Give each host a PreprovisioningImage, and wait for it to be built.
    #[serde(skip_serializing_if = "is_default")]
    pub build_preprov_image: bool,
    /// Name sample agent images, which also lets the operator build PreprovisioningImages itself.
    #[serde(skip_serializing_if = "is_default")]
    pub agent_images: bool,
    /// Bind HostClaims to hosts.
    #[serde(skip_serializing_if = "is_default")]
    pub host_claims: bool,
    /// Manage pools. A story that applies a Machine, a set or a deployment does so anyway.
    #[serde(skip_serializing_if = "is_default")]
    pub machines: bool,
    /// Be the shard of this name, which manages the hosts that have it as their label `shard`.
    #[serde(skip_serializing_if = "is_default")]
    pub shard: Option<String>,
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
    /// Send Ironic a request, as another client would.
    Request(IronicRequest),
    /// Kill the operator and start it again. Requests that it has sent still land.
    Crash(Victim),
    /// Disturb the operator's watches.
    Watch(WatchAction),
    /// Disturb one later request of the operator.
    Trap(Trap),
    /// Save the cluster or Ironic's database.
    Backup(Store),
    /// Go back to the last backup. The servers stay as they are.
    Restore(Store),
    /// Take a host out of the cluster and create it again, as a sync from Git does.
    PutBack(PutBack),
    /// Replace a host with its spec and labels alone, as `kubectl replace` does.
    Replace(Replace),
    /// Start the operator again, with a clock that is off.
    Clock(Skew),
    /// From here on, drop these fields of hosts, as an older CRD does.
    Prune(Vec<String>),
    /// From here on, count requests afresh, and let `unchanged` compare with how things stand now.
    Mark(Mark),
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

impl Step {
    /// What stands after its name in a file.
    pub fn argument(&self) -> Value {
        json!(self)[<&str>::from(self)].take()
    }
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
    #[inline]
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
    /// The URL of its image, or true for a sample.
    #[serde(default, skip_serializing_if = "is_default")]
    pub image: Image,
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
    /// Declare the server behind its BMC, in place of a generated one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub server: Option<Box<ServerSpec>>,
}

/// A partial manifest, which `kind` and `name` address; or `host` in their place.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Patch {
    #[serde(default, skip_serializing_if = "is_default")]
    pub host: Option<HostName>,
    /// Short for `metadata.name`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: Option<String>,
    /// Short for `metadata.namespace`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub namespace: Option<String>,
    #[serde(flatten)]
    pub manifest: serde_json::Map<String, Value>,
}

impl Patch {
    pub fn of(host: Option<HostName>, manifest: Value) -> Self {
        Self {
            host,
            manifest: manifest.as_object().cloned().unwrap_or_default(),
            ..Self::default()
        }
    }

    /// The merge patch, with the short forms spelled out.
    pub fn body(&self) -> Value {
        let mut body = Value::Object(self.manifest.clone());
        for (field, given) in [("name", &self.name), ("namespace", &self.namespace)] {
            if let Some(given) = given {
                json_patch::merge(&mut body, &json!({"metadata": {field: given}}));
            }
        }
        if self.host.is_some() || body["kind"] == Kind::HOST.name {
            body.get_mut("spec").into_iter().for_each(spell_out_image);
        }
        body
    }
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
    /// Go on even if Ironic refuses it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub may_fail: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Mark {}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settle {
    /// Stop as soon as this holds. Unlike a `wait`, it need not ever hold.
    #[serde(skip_serializing_if = "is_default")]
    pub until: Option<Box<Check>>,
}
