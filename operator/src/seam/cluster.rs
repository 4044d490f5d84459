use std::fmt;

use futures::future::BoxFuture;
use futures::stream::BoxStream;
use serde_json::Value;

use super::Object;

/// A Kubernetes API server, as request and event values.
pub trait Cluster: Send + Sync {
    /// Sends one request, once. A delete answers with `null`.
    fn call(&self, request: Request) -> BoxFuture<'static, Result<Object, Failure>>;

    /// Lists, then follows changes. The stream survives lost connections by listing again.
    fn watch(&self, selection: Selection) -> BoxStream<'static, WatchEvent>;
}

/// A kind of object. The key of a Namespace has an empty namespace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Kind {
    pub name: &'static str,
    pub api_version: &'static str,
    pub plural: &'static str,
}

impl Kind {
    pub const HOST: Self = Self::metal3("BareMetalHost", "baremetalhosts");
    pub const HARDWARE_DATA: Self = Self::metal3("HardwareData", "hardwaredata");
    pub const FIRMWARE_SETTINGS: Self =
        Self::metal3("HostFirmwareSettings", "hostfirmwaresettings");
    pub const FIRMWARE_SCHEMA: Self = Self::metal3("FirmwareSchema", "firmwareschemas");
    pub const FIRMWARE_COMPONENTS: Self =
        Self::metal3("HostFirmwareComponents", "hostfirmwarecomponents");
    pub const UPDATE_POLICY: Self = Self::metal3("HostUpdatePolicy", "hostupdatepolicies");
    pub const DATA_IMAGE: Self = Self::metal3("DataImage", "dataimages");
    pub const SUBSCRIPTION: Self = Self::metal3("BMCEventSubscription", "bmceventsubscriptions");
    pub const AGENT_IMAGE: Self = Self::metal3("PreprovisioningImage", "preprovisioningimages");
    pub const CLAIM: Self = Self::metal3("HostClaim", "hostclaims");
    pub const DEPLOY_POLICY: Self = Self::metal3("HostDeployPolicy", "hostdeploypolicies");
    pub const SWITCH: Self = Self::metal3("BareMetalSwitch", "baremetalswitches");
    pub const NETWORK_ATTACHMENT: Self =
        Self::metal3("HostNetworkAttachment", "hostnetworkattachments");
    pub const MACHINE: Self = Self::pyrite("Machine", "machines");
    pub const MACHINE_SET: Self = Self::pyrite("MachineSet", "machinesets");
    pub const MACHINE_DEPLOYMENT: Self = Self::pyrite("MachineDeployment", "machinedeployments");
    pub const NAMESPACE: Self = Self { name: "Namespace", api_version: "v1", plural: "namespaces" };
    pub const SECRET: Self = Self { name: "Secret", api_version: "v1", plural: "secrets" };
    pub const EVENT: Self = Self { name: "Event", api_version: "v1", plural: "events" };

    const fn metal3(name: &'static str, plural: &'static str) -> Self {
        Self { name, api_version: "metal3.io/v1alpha1", plural }
    }

    const fn pyrite(name: &'static str, plural: &'static str) -> Self {
        Self { name, api_version: "pyrite.dev/v1alpha1", plural }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    pub namespace: String,
    pub name: String,
}

impl Key {
    pub fn new(namespace: impl Into<String>, name: impl Into<String>) -> Self {
        Self { namespace: namespace.into(), name: name.into() }
    }

    pub fn of(object: &Value) -> Self {
        let metadata = &object["metadata"];
        let field = |name| metadata[name].as_str().unwrap_or_default();
        Self::new(field("namespace"), field("name"))
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.namespace, self.name)
    }
}

/// It has no `Debug`, because the object may be a Secret.
#[derive(Clone)]
#[non_exhaustive]
pub enum Request {
    /// A live read, never served from a cache.
    Get(Kind, Key),
    Create(Kind, Value),
    /// Replaces all but the status, if the object's `resourceVersion` is still current.
    Update(Kind, Value),
    /// Replaces the status, on the same condition.
    UpdateStatus(Kind, Value),
    /// Asks for deletion of the object with this UID.
    Delete(Kind, Key, String),
}

impl Request {
    /// The object that this is about.
    pub fn target(&self) -> (Kind, Key) {
        match self {
            Self::Get(kind, key) | Self::Delete(kind, key, _) => (*kind, key.clone()),
            Self::Create(kind, object)
            | Self::Update(kind, object)
            | Self::UpdateStatus(kind, object) => (*kind, Key::of(object)),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Failure {
    #[error("the object does not exist")]
    NotFound,
    #[error("the object already exists")]
    AlreadyExists,
    #[error("the object has changed since it was read")]
    Conflict,
    /// The server understood and said no; nothing was written.
    #[error("the API server refused: {0}")]
    Refused(String),
    /// No usable answer. A write may have landed all the same.
    #[error("no answer from the API server: {0}")]
    Unavailable(String),
}

/// Which objects a watch follows.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Selection {
    pub kind: Kind,
    /// `None` means every namespace.
    pub namespace: Option<String>,
    /// A label that must be present, and its value.
    pub label: Option<(&'static str, &'static str)>,
}

impl Selection {
    pub fn all(kind: Kind) -> Self {
        Self { kind, namespace: None, label: None }
    }
}

#[derive(Clone)]
pub enum WatchEvent {
    /// The whole selection. It comes first, and again after a gap in the history.
    Listed(Vec<Object>),
    Applied(Object),
    /// The object is gone, or has left the selection.
    Deleted(Object),
}
