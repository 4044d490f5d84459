//! One object on the API server, as plain JSON.

use std::time::Duration;

use kube::api::{Api, ApiResource, DynamicObject, GroupVersionKind, Patch, PatchParams};
use kube::runtime::wait::await_condition;
use kube::{Client, ResourceExt};
use serde_json::{Value, json};

use super::{patience, text};

/// Group, version, kind and plural.
pub struct Kind(&'static str, &'static str, &'static str, &'static str);

pub const CONFIG_MAP: Kind = Kind("", "v1", "ConfigMap", "configmaps");
pub const EVENT: Kind = Kind("", "v1", "Event", "events");
pub const LEASE: Kind = Kind("coordination.k8s.io", "v1", "Lease", "leases");
pub const NAMESPACE: Kind = Kind("", "v1", "Namespace", "namespaces");
pub const SECRET: Kind = Kind("", "v1", "Secret", "secrets");

pub const AGENT_IMAGE: Kind = metal3("PreprovisioningImage", "preprovisioningimages");
pub const CLAIM: Kind = metal3("HostClaim", "hostclaims");
pub const COMPONENTS: Kind = metal3("HostFirmwareComponents", "hostfirmwarecomponents");
pub const DATA_IMAGE: Kind = metal3("DataImage", "dataimages");
pub const HARDWARE_DATA: Kind = metal3("HardwareData", "hardwaredata");
pub const HOST: Kind = metal3("BareMetalHost", "baremetalhosts");
pub const SCHEMA: Kind = metal3("FirmwareSchema", "firmwareschemas");
pub const SETTINGS: Kind = metal3("HostFirmwareSettings", "hostfirmwaresettings");
pub const SUBSCRIPTION: Kind = metal3("BMCEventSubscription", "bmceventsubscriptions");
pub const UPDATE_POLICY: Kind = metal3("HostUpdatePolicy", "hostupdatepolicies");

pub const MACHINE: Kind = Kind("pyrite.dev", "v1alpha1", "Machine", "machines");
pub const DEPLOYMENT: Kind =
    Kind("pyrite.dev", "v1alpha1", "MachineDeployment", "machinedeployments");

pub const fn metal3(kind: &'static str, plural: &'static str) -> Kind {
    Kind("metal3.io", "v1alpha1", kind, plural)
}

impl Kind {
    pub fn resource(&self) -> ApiResource {
        ApiResource::from_gvk_with_plural(&GroupVersionKind::gvk(self.0, self.1, self.2), self.3)
    }

    /// A manifest of this kind.
    pub fn with(&self, mut fields: Value) -> DynamicObject {
        let resource = self.resource();
        fields["apiVersion"] = resource.api_version.into();
        fields["kind"] = resource.kind.into();
        serde_json::from_value(fields).unwrap()
    }
}

/// Applies a manifest of any kind, refusing fields that Kubernetes does not know.
pub(super) async fn apply(client: &Client, manifest: Value) -> Object {
    let object: DynamicObject = serde_json::from_value(manifest).unwrap();
    let resource = ApiResource::from_gvk(&object.types.as_ref().unwrap().try_into().unwrap());
    let api = match object.namespace() {
        Some(namespace) => Api::namespaced_with(client.clone(), &namespace, &resource),
        None => Api::all_with(client.clone(), &resource),
    };
    let name = object.name_any();
    let params = PatchParams::apply("pyrite-tests").force().validation_strict();
    api.patch(&name, &params, &Patch::Apply(object)).await.unwrap();
    Object { name, api }
}

/// Whether `whole` has all that `part` has. Null stands for absence, and lists may have more items.
pub fn contains(whole: &Value, part: &Value) -> bool {
    match (whole, part) {
        (_, Value::Object(fields)) => fields.iter().all(|(key, part)| contains(&whole[key], part)),
        (Value::Array(all), Value::Array(some)) => {
            some.iter().all(|part| all.iter().any(|whole| contains(whole, part)))
        }
        _ => whole == part,
    }
}

/// A name on the API server. The object need not exist.
pub struct Object {
    pub name: String,
    pub(super) api: Api<DynamicObject>,
}

impl Object {
    pub async fn get(&self) -> Option<Value> {
        self.api.get_opt(&self.name).await.unwrap().map(|object| json!(object))
    }

    pub async fn read(&self) -> Value {
        self.get().await.unwrap_or_else(|| panic!("{} does not exist", self.name))
    }

    /// Applies a merge patch, and returns the result.
    pub async fn patch(&self, changes: Value) -> Value {
        self.try_patch(changes).await.unwrap()
    }

    pub async fn try_patch(&self, changes: Value) -> kube::Result<Value> {
        Ok(json!(self.api.patch(&self.name, &Default::default(), &Patch::Merge(changes)).await?))
    }

    pub async fn patch_status(&self, status: Value) {
        let patch = Patch::Merge(json!({"status": status}));
        self.api.patch_status(&self.name, &Default::default(), &patch).await.unwrap();
    }

    /// Unlike a patch, this can store a null.
    pub async fn replace_status(&self, status: Value) {
        let patch = json!([{"op": "add", "path": "/status", "value": status}]);
        let patch = Patch::<()>::Json(serde_json::from_value(patch).unwrap());
        self.api.patch_status(&self.name, &Default::default(), &patch).await.unwrap();
    }

    /// Waits until a condition of the present generation has this status, and returns the object.
    pub async fn wait_for_condition(&self, kind: &str, status: &str) -> Value {
        let holds = |object: &Value| {
            let generation = &object["metadata"]["generation"];
            let wanted =
                json!([{"type": kind, "status": status, "observedGeneration": generation}]);
            contains(&object["status"]["conditions"], &wanted)
        };
        self.wait_until(&format!("{kind} {status}"), holds).await
    }

    /// Waits until the object [`contains`] `part`.
    pub async fn wait_for(&self, part: Value) -> Value {
        self.wait_until(&part.to_string(), |object| contains(object, &part)).await
    }

    /// Starts from the object as it is now, so the condition should be one that lasts.
    pub async fn wait_until(&self, what: &str, holds: impl Fn(&Value) -> bool) -> Value {
        let condition = |object: Option<&DynamicObject>| object.is_some_and(|o| holds(&json!(o)));
        let wait = await_condition(self.api.clone(), &self.name, condition);
        match tokio::time::timeout(patience(), wait).await {
            Ok(object) => json!(object.unwrap()),
            Err(_) => panic!("{} never had {what}; it is {:#}", self.name, self.outline().await),
        }
    }

    async fn outline(&self) -> Value {
        let Some(mut object) = self.get().await else { return "absent".into() };
        for (section, bulky) in [("metadata", "managedFields"), ("status", "hardware")] {
            object[section].as_object_mut().map(|fields| fields.remove(bulky));
        }
        object
    }

    /// Deletes, and returns once the object is absent.
    pub async fn delete(&self) {
        self.ask_to_delete().await;
        self.wait_until_gone().await;
    }

    /// Only marks the object, for stories about what happens before it goes.
    pub async fn ask_to_delete(&self) {
        self.try_delete().await.unwrap();
    }

    pub async fn try_delete(&self) -> kube::Result<()> {
        self.api.delete(&self.name, &Default::default()).await.map(drop)
    }

    pub async fn wait_until_gone(&self) {
        self.gone_within(patience()).await.unwrap_or_else(|blocked| panic!("{blocked}"));
    }

    /// The error says what keeps the object.
    pub async fn gone_within(&self, limit: Duration) -> Result<(), String> {
        let absent = |object: Option<&DynamicObject>| object.is_none();
        let wait = await_condition(self.api.clone(), &self.name, absent);
        if let Ok(outcome) = tokio::time::timeout(limit, wait).await {
            return outcome.map(drop).map_err(|error| error.to_string());
        }
        let Some(object) = self.get().await else { return Ok(()) };
        let status = &object["status"];
        let state = status.pointer("/provisioning/state").unwrap_or(status);
        Err(format!(
            "{} {} is still there after {limit:?}: finalizers {}, state {state}",
            text(&object["kind"]),
            self.name,
            object["metadata"]["finalizers"],
        ))
    }
}
