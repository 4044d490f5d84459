//! Changing the cluster's CRDs, which only tests with a cluster of their own may do.

use axum::http::Request;
use kube::api::{Api, DynamicObject};
use kube::{Client, ResourceExt};
use serde_json::{Value, json};
use tokio::sync::{Mutex, MutexGuard};

use super::namespace::{await_watch_cache, crds};
use super::object::apply;
use super::{HOST, Namespace, Object, eventually, text};

/// One test at a time holds them.
pub struct Definitions {
    client: Client,
    changes: MutexGuard<'static, u32>,
}

impl Definitions {
    pub async fn take() -> Self {
        static CHANGES: Mutex<u32> = Mutex::const_new(0);
        let changes = CHANGES.lock().await;
        Self { client: Namespace::create().await.client, changes }
    }

    pub async fn ours(plural: &str) -> Value {
        crds().await.into_iter().find(|crd| crd["spec"]["names"]["plural"] == plural).unwrap()
    }

    /// Returns once the API server has published it, and so has left the previous one behind.
    pub async fn install(&mut self, mut crd: Value) -> Object {
        *self.changes += 1;
        let mark = format!("Change {} of the tests.", self.changes);
        crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["description"] = json!(mark);
        let installed = apply(&self.client, crd.clone()).await;
        let published = async || {
            let schemas = self.get("/openapi/v3/apis/metal3.io/v1alpha1").await?;
            let group: Value = serde_json::from_str(&self.get("/apis/metal3.io").await?).ok()?;
            let count = |versions: &Value| versions.as_array().map(Vec::len);
            let has_versions = count(&group["versions"]) == count(&crd["spec"]["versions"]);
            (schemas.contains(&mark) && has_versions).then_some(())
        };
        eventually(&format!("the schema of {}", text(&crd["metadata"]["name"])), published).await;
        installed
    }

    /// Also waits until hosts can be followed.
    pub async fn install_for_use(&mut self, crd: Value) {
        self.install(crd).await;
        await_watch_cache(&self.client).await;
    }

    /// Returns once discovery no longer has it.
    pub async fn remove(&mut self, plural: &str) {
        self.release_hosts().await;
        apply(&self.client, Self::ours(plural).await).await.delete().await;
        let gone =
            async || (!self.get("/apis/metal3.io/v1alpha1").await?.contains(plural)).then_some(());
        eventually(&format!("the end of {plural}"), gone).await;
    }

    /// All updates of hosts so far. One that changes nothing shows only here.
    pub async fn host_updates(&self) -> u64 {
        let labels = ["apiserver_request_total{", r#"resource="baremetalhosts""#, r#"verb="PUT""#];
        let metrics = self.get("/metrics").await.unwrap();
        let counts = metrics.lines().filter(|line| labels.iter().all(|it| line.contains(it)));
        counts.map(|line| line.rsplit(' ').next().unwrap().parse::<u64>().unwrap()).sum()
    }

    /// Those of an earlier test have finalizers, and no operator to take them off.
    async fn release_hosts(&self) {
        let all = Api::<DynamicObject>::all_with(self.client.clone(), &HOST.resource());
        for host in all.list(&Default::default()).await.unwrap() {
            let namespace =
                Namespace { name: host.namespace().unwrap(), client: self.client.clone() };
            let host = namespace.object(&HOST, &host.name_any());
            host.patch(json!({"metadata": {"finalizers": null}})).await;
        }
    }

    async fn get(&self, path: &str) -> Option<String> {
        self.client.request_text(Request::get(path).body(Vec::new()).unwrap()).await.ok()
    }
}
