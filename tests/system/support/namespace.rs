//! A test's own corner of the API server.

use futures::{StreamExt, TryStreamExt};
use k8s_openapi::api::core::v1::Event;
use kube::api::{Api, DynamicObject, PostParams, WatchEvent, WatchParams};
use kube::config::Kubeconfig;
use kube::runtime::{WatchStreamExt, watcher};
use kube::{Client, ResourceExt};
use serde_json::{Value, json};
use tokio::sync::OnceCell;

use super::object::*;
use super::process::pyrite;
use super::{Host, account, component, eventually, patience};

/// It is left behind when its test ends; the whole cluster is thrown away after the run.
pub struct Namespace {
    pub name: String,
    pub(super) client: Client,
}

impl Namespace {
    pub async fn create() -> Self {
        static INSTALLED: OnceCell<()> = OnceCell::const_new();

        let kubeconfig = Kubeconfig::read_from(component("PYRITE_TEST_KUBECONFIG")).unwrap();
        let config = kube::Config::from_custom_kubeconfig(kubeconfig, &Default::default()).await;
        let mut config = config.unwrap();
        config.proxy_url = None;
        let client = Client::try_from(config).unwrap();
        let install = async || {
            install_crds(&client).await;
            await_watch_cache(&client).await;
            account::install(&client).await;
        };
        INSTALLED.get_or_init(install).await;

        let api = Api::<DynamicObject>::all_with(client.clone(), &NAMESPACE.resource());
        let manifest = NAMESPACE.with(json!({"metadata": {"generateName": "lab-"}}));
        let name = api.create(&Default::default(), &manifest).await.unwrap().name_any();
        Self { name, client }
    }

    pub async fn delete(&self) {
        let api = Api::all_with(self.client.clone(), &NAMESPACE.resource());
        Object { name: self.name.clone(), api }.delete().await;
    }

    /// The names of all namespaces.
    pub async fn siblings(&self) -> Vec<String> {
        names(Api::all_with(self.client.clone(), &NAMESPACE.resource())).await
    }

    /// The names of all that a host or a scenario can put here.
    pub async fn contents(&self) -> Vec<String> {
        let kinds = [HOST, HARDWARE_DATA, SECRET, CONFIG_MAP, EVENT];
        futures::future::join_all(kinds.iter().map(|kind| names(self.api(kind)))).await.concat()
    }

    /// The resourceVersions of all that an operator can write here.
    pub async fn versions(&self) -> Vec<Option<String>> {
        let mut versions = Vec::new();
        for kind in [HOST, HARDWARE_DATA, SETTINGS, COMPONENTS, SCHEMA, SECRET, EVENT] {
            let listed = self.api(&kind).list(&Default::default()).await.unwrap();
            versions.extend(listed.iter().map(ResourceExt::resource_version));
        }
        versions
    }

    /// Creates a service account, and returns a token of it.
    pub async fn account(&self, name: &str) -> String {
        let metadata = json!({"name": name, "namespace": self.name});
        self.apply(json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata}))
            .await;
        account::token(&self.client, &self.name, name).await
    }

    /// Grants here what deploy/ grants in the operator's own namespace, and returns the binding.
    pub async fn allow_a_lease(&self) -> Object {
        let mut granted = Vec::new();
        for mut manifest in account::deployed(&["Role", "RoleBinding"]) {
            manifest["metadata"]["namespace"] = json!(self.name);
            granted.push(self.apply(manifest).await);
        }
        granted.pop().unwrap()
    }

    /// Grants the operator's account what deploy/machines does. It concerns only those kinds.
    pub async fn allow_machines(&self) {
        let yaml = include_str!("../../../deploy/machines/rbac.yaml");
        for manifest in serde_saphyr::from_multiple::<Value>(yaml).unwrap() {
            self.apply(manifest).await;
        }
    }

    fn api(&self, kind: &Kind) -> Api<DynamicObject> {
        Api::namespaced_with(self.client.clone(), &self.name, &kind.resource())
    }

    pub fn object(&self, kind: &Kind, name: &str) -> Object {
        Object { name: name.to_owned(), api: self.api(kind) }
    }

    /// The manifest says where it goes, which need not be here.
    pub async fn apply(&self, manifest: Value) -> Object {
        apply(&self.client, manifest).await
    }

    pub async fn secret(&self, name: &str, data: Value) -> Object {
        self.add(&SECRET, json!({"metadata": {"name": name}, "stringData": data})).await
    }

    /// Each gets a new name, because the Secret of a deleted host is collected at any moment.
    pub async fn credentials(&self, username: &str, password: &str) -> Object {
        let data = json!({"username": username, "password": password});
        self.add(&SECRET, json!({"metadata": {"generateName": "bmc-"}, "stringData": data})).await
    }

    pub async fn add(&self, kind: &Kind, fields: Value) -> Object {
        self.try_add(kind, fields).await.unwrap()
    }

    pub async fn try_add(&self, kind: &Kind, fields: Value) -> kube::Result<Object> {
        let created = self.api(kind).create(&Default::default(), &kind.with(fields)).await?;
        Ok(self.object(kind, &created.name_any()))
    }

    /// Creates the object of this kind that has the host's name.
    pub async fn add_resource(&self, kind: &Kind, host: &Host, spec: Value) -> Object {
        self.add(kind, json!({"metadata": {"name": host.name}, "spec": spec})).await
    }

    /// Waits until the operator has made the object of this kind that has the host's name.
    pub async fn resource(&self, kind: &Kind, host: &Host) -> Object {
        let resource = self.object(kind, &host.name);
        resource.wait_for(json!({})).await;
        resource
    }

    pub async fn names(&self, kind: &Kind) -> Vec<String> {
        names(self.api(kind)).await
    }

    /// Creates `manifest`, after the merge patch `changes`.
    pub async fn host(&self, mut manifest: Value, changes: Value) -> Host {
        json_patch::merge(&mut manifest, &changes);
        self.try_host(manifest).await.unwrap()
    }

    pub async fn try_host(&self, manifest: Value) -> kube::Result<Host> {
        let created = self.api(&HOST).create(&Default::default(), &HOST.with(manifest)).await?;
        Ok(Host::follow(self.object(&HOST, &created.name_any()), created).await)
    }

    /// Asks whether the host would be accepted, without creating it.
    pub async fn rehearse_host(&self, manifest: Value) -> kube::Result<()> {
        let params = PostParams { dry_run: true, ..PostParams::default() };
        self.api(&HOST).create(&params, &HOST.with(manifest)).await.map(drop)
    }

    pub async fn events(&self) -> Vec<Value> {
        let api = Api::<Event>::namespaced(self.client.clone(), &self.name);
        api.list(&Default::default()).await.unwrap().iter().map(|event| json!(event)).collect()
    }

    /// Waits for an event about the host that [`contains`] `part`.
    pub async fn wait_for_event(&self, host: &Host, mut part: Value) -> Value {
        part["involvedObject"] = json!({"kind": "BareMetalHost", "name": host.name});
        let api = Api::<Event>::namespaced(self.client.clone(), &self.name);
        let mut matches = watcher(api, watcher::Config::default())
            .applied_objects()
            .map_ok(|event| json!(event))
            .try_filter(|event| std::future::ready(contains(event, &part)))
            .boxed();
        if let Ok(Some(event)) = tokio::time::timeout(patience(), matches.next()).await {
            return event.unwrap();
        }
        let brief = |event: &Value| format!("{}: {}", event["reason"], event["message"]);
        let seen: Vec<_> = self.events().await.iter().map(brief).collect();
        panic!("no event has {part}; there are:\n{}", seen.join("\n"));
    }
}

async fn names(api: Api<DynamicObject>) -> Vec<String> {
    api.list(&Default::default()).await.unwrap().iter().map(ResourceExt::name_any).collect()
}

/// What `pyrite crds` prints, but for those in the file that `METAL3_CRDS` may name.
pub(super) async fn crds() -> Vec<Value> {
    let output = pyrite("crds").output().await.unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let read = |yaml: &str| serde_saphyr::from_multiple::<Value>(yaml).unwrap();
    let mut crds = read(&String::from_utf8(output.stdout).unwrap());
    if let Some(path) = std::env::var_os("METAL3_CRDS") {
        crds.retain(|crd| crd["spec"]["group"] != "metal3.io");
        crds.extend(read(&std::fs::read_to_string(path).unwrap()));
    }
    crds
}

async fn install_crds(client: &Client) {
    let established = json!({"conditions": [{"type": "Established", "status": "True"}]});
    for crd in crds().await {
        apply(client, crd).await.wait_for(json!({"status": established})).await;
    }
}

/// The API server builds it at the first request, and cannot follow a host that is older than it.
pub(super) async fn await_watch_cache(client: &Client) {
    let hosts = Api::<DynamicObject>::all_with(client.clone(), &HOST.resource());
    let served = async || {
        let now = hosts.list(&Default::default()).await.ok()?.metadata.resource_version?;
        let watch = hosts.watch(&WatchParams::default().timeout(1), &now).await.ok()?;
        let events: Vec<_> = watch.try_collect().await.ok()?;
        (!events.iter().any(|event| matches!(event, WatchEvent::Error(_)))).then_some(())
    };
    eventually("a watch of hosts", served).await;
}
