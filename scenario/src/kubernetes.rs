//! A real API server, as a user sees it.

use std::time::Duration;

use futures::StreamExt;
use kube::ResourceExt;
use kube::api::{Api, DeleteParams, DynamicObject, Patch, PatchParams};
use pyrite_operator::seam::{
    Cluster, Failure, Key, Kind, KubeCluster, Object, Selection, WatchEvent, find_cluster,
};
use serde_json::{Value, json};

use crate::actions::{Action, replacement};
use crate::kinds::{NAMESPACE, has_status_subresource};

const REQUEST_TIMEOUT: Duration = Duration::from_secs(30);
/// How often a write is tried while the operator keeps getting in first.
const ATTEMPTS: usize = 50;

pub struct Kubernetes {
    client: kube::Client,
    /// The operator's own way in, which has the watches.
    pub seam: KubeCluster,
}

impl Kubernetes {
    pub fn from_environment() -> Result<Self, String> {
        Self::new(find_cluster(None)?)
    }

    pub fn new(config: kube::Config) -> Result<Self, String> {
        let unusable = |error| format!("the kubeconfig is not usable: {error}");
        let seam = KubeCluster::new(config.clone(), None).map_err(unusable)?;
        Ok(Self { client: config.try_into().map_err(unusable)?, seam })
    }

    pub async fn get(&self, kind: Kind, key: &Key) -> Result<Option<Object>, Failure> {
        Ok(answer(self.api(kind, &key.namespace).get_opt(&key.name)).await?.map(object))
    }

    pub async fn list(&self, kind: Kind, namespace: &str) -> Result<Vec<Object>, Failure> {
        let listed = answer(self.api(kind, namespace).list(&Default::default())).await?;
        Ok(listed.into_iter().map(object).collect())
    }

    /// Does what a user asks, and gives the object as that left it, unless it is gone.
    pub async fn act(&self, action: &Action) -> Result<Option<Object>, Failure> {
        let (kind, key) = action.target();
        let api = self.api(kind, &key.namespace);
        let written = match action {
            Action::Create(_, manifest) => create(&api, manifest).await?,
            Action::Apply(_, manifest) => apply(&api, &key.name, manifest).await?,
            Action::Patch(_, _, patch) => {
                let params = PatchParams::default();
                let patched = answer(api.patch(&key.name, &params, &Patch::Merge(patch))).await?;
                match patch.get("status").filter(|_| has_status_subresource(kind)) {
                    Some(status) => {
                        let patch = Patch::Merge(json!({"status": status}));
                        answer(api.patch_status(&key.name, &params, &patch)).await?
                    }
                    None => patched,
                }
            }
            Action::Delete(..) => {
                let reply = answer(api.delete(&key.name, &DeleteParams::default())).await?;
                match reply.left().filter(|left| left.metadata.deletion_timestamp.is_some()) {
                    Some(terminating) => terminating,
                    None => return Ok(None),
                }
            }
        };
        let is_held = kind == NAMESPACE || !written.finalizers().is_empty();
        Ok((is_held || written.metadata.deletion_timestamp.is_none()).then(|| object(written)))
    }

    /// The same, where an object that is gone is no mistake.
    pub async fn act_if_present(&self, action: &Action) -> Result<Option<Object>, Failure> {
        match self.act(action).await {
            Err(Failure::NotFound) => Ok(None),
            other => other,
        }
    }

    /// Ends once the object does not exist, however long that takes.
    pub async fn until_gone(&self, kind: Kind, key: &Key) {
        self.until(kind, key, |object| object.is_none()).await;
    }

    pub async fn until(&self, kind: Kind, key: &Key, holds: impl Fn(Option<&Value>) -> bool) {
        let mut selection = Selection::all(kind);
        selection.namespace = (kind != NAMESPACE).then(|| key.namespace.clone());
        let mut events = self.seam.watch(selection);
        while let Some(event) = events.next().await {
            let has_come = match event {
                WatchEvent::Listed(all) => {
                    holds(all.iter().map(|it| &**it).find(|it| Key::of(it) == *key))
                }
                WatchEvent::Applied(object) => Key::of(&object) == *key && holds(Some(&object)),
                WatchEvent::Deleted(gone) => Key::of(&gone) == *key && holds(None),
            };
            if has_come {
                return;
            }
        }
    }

    fn api(&self, kind: Kind, namespace: &str) -> Api<DynamicObject> {
        kind.api(self.client.clone(), (kind != NAMESPACE).then_some(namespace))
    }
}

async fn create(api: &Api<DynamicObject>, manifest: &Value) -> Result<DynamicObject, Failure> {
    answer(api.create(&Default::default(), &typed(manifest.clone())?)).await
}

async fn apply(
    api: &Api<DynamicObject>,
    name: &str,
    manifest: &Value,
) -> Result<DynamicObject, Failure> {
    for _ in 0..ATTEMPTS {
        let Some(current) = answer(api.get_opt(name)).await? else {
            return create(api, manifest).await;
        };
        let update = typed(replacement(manifest.clone(), &json!(current)))?;
        match answer(api.replace(name, &Default::default(), &update)).await {
            Err(Failure::Conflict | Failure::NotFound) => {}
            other => return other,
        }
    }
    Err(Failure::Conflict)
}

fn typed(manifest: Value) -> Result<DynamicObject, Failure> {
    serde_json::from_value(manifest).map_err(|error| Failure::Refused(error.to_string()))
}

fn object(mut item: DynamicObject) -> Object {
    item.metadata.managed_fields = None;
    Object::new(json!(item))
}

async fn answer<T>(request: impl Future<Output = kube::Result<T>>) -> Result<T, Failure> {
    let reply = tokio::time::timeout(REQUEST_TIMEOUT, request).await;
    Ok(reply.map_err(|_| Failure::Unavailable("the request timed out".into()))??)
}
