//! What the steps of a scenario ask of a cluster, be it the embedded one or a real one.

use std::collections::BTreeMap;

use pyrite_api_spec::admin::ServerSpec;
use pyrite_operator::seam::{Key, Kind};
use serde_json::{Value, json};

use crate::file::{DEFAULT_NAMESPACE, HostName, ObjectName, Step};
use crate::kinds::{NAMESPACE, kind_named, kind_names};
use crate::manifests::secret_and_host;

/// Something that a user does to a cluster. It has no `Debug`, because it may hold a Secret.
#[derive(Clone, PartialEq)]
pub enum Action {
    Create(Kind, Value),
    /// Creates the object, or replaces all of it but its status and finalizers.
    Apply(Kind, Value),
    /// A JSON merge patch. Its `status` goes to the status subresource.
    Patch(Kind, Key, Value),
    Delete(Kind, Key),
}

impl Action {
    /// The object that this is about.
    pub fn target(&self) -> (Kind, Key) {
        match self {
            Self::Create(kind, object) | Self::Apply(kind, object) => (*kind, Key::of(object)),
            Self::Patch(kind, key, _) | Self::Delete(kind, key) => (*kind, key.clone()),
        }
    }

    pub fn manifest(&self) -> Option<&Value> {
        match self {
            Self::Create(_, value) | Self::Apply(_, value) | Self::Patch(_, _, value) => {
                Some(value)
            }
            Self::Delete(..) => None,
        }
    }
}

/// The update that applies `manifest` to an object that exists.
pub fn replacement(mut manifest: Value, current: &Value) -> Value {
    if let Some(metadata) = manifest.get_mut("metadata").and_then(Value::as_object_mut) {
        for kept in ["resourceVersion", "finalizers"] {
            metadata.insert(kept.into(), current["metadata"][kept].clone());
        }
    }
    manifest
}

/// Where a run's objects go, and which hardware its hosts get.
#[derive(Clone, Debug)]
pub struct Scope {
    namespace: String,
    hardware: BTreeMap<HostName, u16>,
}

impl Default for Scope {
    fn default() -> Self {
        Self::new(DEFAULT_NAMESPACE.into())
    }
}

impl Scope {
    /// `namespace` stands in for `default`.
    pub fn new(namespace: String) -> Self {
        Self { namespace, hardware: BTreeMap::new() }
    }

    /// The namespace that stands in for one that a scenario names.
    pub fn namespace(&self, named: &str) -> String {
        match (self.namespace.as_str(), named) {
            (own, DEFAULT_NAMESPACE) => own.into(),
            (DEFAULT_NAMESPACE, other) => other.into(),
            (own, other) => format!("{own}-{other}"),
        }
    }

    pub fn host(&self, host: &HostName) -> Key {
        let Key { namespace, name } = host.key();
        Key::new(self.namespace(&namespace), name)
    }

    /// What a scenario calls the host at `key`, which [`Scope::host`] has given.
    pub fn name_of(&self, key: &Key) -> HostName {
        let namespace = match key.namespace.strip_prefix(&self.namespace) {
            Some("") => DEFAULT_NAMESPACE,
            Some(rest) if self.namespace != DEFAULT_NAMESPACE => rest.trim_start_matches('-'),
            _ => &key.namespace,
        };
        HostName::of(&Key::new(namespace, &key.name))
    }

    pub fn key(&self, kind: Kind, namespace: Option<&str>, name: &str) -> Key {
        match kind {
            NAMESPACE => Key::new("", self.namespace(name)),
            _ => Key::new(self.namespace(namespace.unwrap_or(DEFAULT_NAMESPACE)), name),
        }
    }

    /// A host that is made again gets the same hardware.
    fn hardware(&mut self, host: &HostName) -> Result<u16, String> {
        let next = self.hardware.len().try_into().map_err(|_| "there are too many hosts")?;
        Ok(*self.hardware.entry(HostName::of(&host.key())).or_insert(next))
    }

    /// Fills in the header of a manifest, and moves it into this scope.
    fn place(&self, manifest: &mut Value) -> Result<(Kind, Key), String> {
        let kind = known_kind(manifest["kind"].as_str())?;
        let metadata = &manifest["metadata"];
        let name = metadata["name"].as_str().ok_or("the manifest needs a `metadata.name`")?;
        let key = self.key(kind, metadata["namespace"].as_str(), name);
        let mut header = json!({"metadata": {"name": key.name}});
        if kind != NAMESPACE {
            header["metadata"]["namespace"] = key.namespace.as_str().into();
        }
        if manifest["apiVersion"].is_null() {
            header["apiVersion"] = kind.api_version.into();
        }
        json_patch::merge(manifest, &header);
        Ok((kind, key))
    }
}

/// What `step` does to the cluster, in order. Most kinds of step do nothing to it.
pub fn actions(step: &Step, scope: &mut Scope) -> Result<Vec<Action>, String> {
    let action = match step {
        Step::Host(host) => {
            let hardware = scope.hardware(&host.name)?;
            let (secret, host) = secret_and_host(host, &scope.host(&host.name), hardware);
            // An earlier host of this name may have left its Secret behind.
            return Ok(vec![Action::Apply(Kind::SECRET, secret), Action::Create(Kind::HOST, host)]);
        }
        Step::Apply(manifest) => {
            let mut manifest = manifest.clone();
            Action::Apply(scope.place(&mut manifest)?.0, manifest)
        }
        Step::Patch(step) => {
            let mut patch = step.body();
            let (kind, key) = match &step.host {
                Some(host) => (Kind::HOST, scope.host(host)),
                None => scope.place(&mut patch)?,
            };
            Action::Patch(kind, key, patch)
        }
        Step::Annotate(step) => {
            let patch = json!({"metadata": {"annotations": step.with}});
            Action::Patch(Kind::HOST, scope.host(&step.host), patch)
        }
        Step::Delete(ObjectName { host: Some(host), .. }) => {
            Action::Delete(Kind::HOST, scope.host(host))
        }
        Step::Delete(ObjectName { kind, name, namespace, .. }) => {
            let kind = known_kind(kind.as_deref())?;
            let name = name.as_deref().ok_or("`delete` needs `host`, or `kind` and `name`")?;
            Action::Delete(kind, scope.key(kind, namespace.as_deref(), name))
        }
        _ => return Ok(Vec::new()),
    };
    Ok(vec![action])
}

/// The server that a `host` step declares, at the BMC of the host that its `actions` create.
pub fn declared_server(step: &Step, actions: &[Action]) -> Option<ServerSpec> {
    let (Step::Host(step), Some(Action::Create(_, host))) = (step, actions.last()) else {
        return None;
    };
    let mut server = ServerSpec::clone(step.server.as_ref()?);
    // A host without a BMC may get one later.
    let address = host["spec"]["bmc"]["address"].as_str().map(str::to_owned);
    server.bmc.address = address.or(server.bmc.address);
    Some(server)
}

fn known_kind(name: Option<&str>) -> Result<Kind, String> {
    let choices = || kind_names().collect::<Vec<_>>().join(", ");
    name.and_then(kind_named).ok_or_else(|| format!("`kind` must be one of {}", choices()))
}
