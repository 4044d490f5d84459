//! A BareMetalHost, with every version that it has had.

use std::ops::Deref;

use futures::{StreamExt, TryStreamExt};
use kube::ResourceExt;
use kube::api::{DynamicObject, WatchEvent, WatchParams};
use serde_json::{Value, json};
use tokio::sync::watch;

use super::{Object, items, patience, text};

pub const DETACHED: &str = "baremetalhost.metal3.io/detached";
pub const FORCE_DELETE: &str = "pyrite.dev/force-delete";
pub const PAUSED: &str = "baremetalhost.metal3.io/paused";
pub const REBOOT: &str = "reboot.metal3.io";

pub struct Host {
    /// The name of its node in Ironic.
    pub node: String,
    pub uid: String,
    object: Object,
    history: watch::Receiver<History>,
}

struct History {
    versions: Vec<Value>,
    gone: bool,
}

impl Deref for Host {
    type Target = Object;

    fn deref(&self) -> &Object {
        &self.object
    }
}

impl Host {
    /// Records each version after `created`. The watch is never reopened, so it has no gaps.
    pub(super) async fn follow(object: Object, created: DynamicObject) -> Self {
        let only = WatchParams::default().fields(&format!("metadata.name={}", object.name));
        let since = created.resource_version().unwrap();
        let mut changes = object.api.watch(&only, &since).await.unwrap().boxed();
        let (record, history) =
            watch::channel(History { versions: vec![json!(created)], gone: false });
        tokio::spawn(async move {
            while let Some(change) = changes.try_next().await.unwrap() {
                match change {
                    WatchEvent::Added(host) | WatchEvent::Modified(host) => {
                        record.send_modify(|history| history.versions.push(json!(host)));
                    }
                    WatchEvent::Deleted(_) => {
                        return record.send_modify(|history| history.gone = true);
                    }
                    WatchEvent::Bookmark(_) => {}
                    WatchEvent::Error(error) => panic!("the watch of a host failed: {error}"),
                }
            }
        });
        let node = format!("{}~{}", created.namespace().unwrap(), object.name);
        Self { node, uid: created.uid().unwrap(), object, history }
    }

    /// Each value that a field has had up to now, in order, without repeats and blanks.
    pub async fn history_of(&self, pointer: &str) -> Vec<String> {
        let version = |host: &Value| host["metadata"]["resourceVersion"].clone();
        let newest = self.get().await.as_ref().map(version);
        let caught_up = |history: &History| {
            history.gone || history.versions.iter().any(|host| Some(version(host)) == newest)
        };
        let mut history = self.history.clone();
        let history = tokio::time::timeout(patience(), history.wait_for(caught_up)).await;
        let history = history.expect("the watch is stuck").expect("the watch ended early");

        let values = history.versions.iter().filter_map(|host| host.pointer(pointer)).map(text);
        let mut values: Vec<_> =
            values.filter(|value| !value.is_empty()).map(String::from).collect();
        values.dedup();
        values
    }

    pub async fn states(&self) -> Vec<String> {
        self.history_of("/status/provisioning/state").await
    }

    pub async fn assert_never_failed(&self) {
        let errors = self.history_of("/status/errorMessage").await;
        assert!(errors.is_empty(), "{} had errors: {errors:?}", self.name);
    }

    /// As an object that it owns, but does not control, refers to it.
    pub fn as_owner(&self) -> Value {
        let (name, uid) = (&self.name, &self.uid);
        json!({"apiVersion": "metal3.io/v1alpha1", "kind": "BareMetalHost", "name": name, "uid": uid})
    }

    /// Asks for a reboot, and returns once the server is on again and the host without an error.
    pub async fn reboot(&self) {
        self.annotate(REBOOT, "").await;
        let status = json!({"poweredOn": true, "operationalStatus": "OK"});
        self.wait_for(json!({"metadata": {"annotations": {REBOOT: null}}, "status": status})).await;
    }

    pub async fn annotate(&self, key: &str, value: &str) -> Value {
        self.patch(json!({"metadata": {"annotations": {key: value}}})).await
    }

    pub async fn remove_annotation(&self, key: &str) {
        self.patch(json!({"metadata": {"annotations": {key: null}}})).await;
    }

    /// Waits until the status contains `part`, and returns all of it.
    pub async fn wait_for_status(&self, part: Value) -> Value {
        self.wait_for(json!({"status": part})).await["status"].take()
    }

    /// Waits until the host is in `state`, attached and without an error.
    pub async fn wait_for_state(&self, state: &str) -> Value {
        self.wait_for_status(json!({"provisioning": {"state": state}, "operationalStatus": "OK"}))
            .await
    }

    pub async fn wait_until_on_and(&self, state: &str) -> Value {
        let provisioning = json!({"state": state});
        let part =
            json!({"provisioning": provisioning, "operationalStatus": "OK", "poweredOn": true});
        self.wait_for_status(part).await
    }

    pub async fn wait_until_detached(&self) -> Value {
        self.wait_for_status(json!({"operationalStatus": "detached"})).await
    }

    /// Waits until the operator says, of the present generation, that it is waiting for a reason
    /// with all these words. That is how a test knows that it has chosen not to act.
    pub async fn wait_until_blocked_on(&self, words: &[&str]) {
        let blocked = |host: &Value| {
            items(&host["status"]["conditions"]).iter().any(|condition| {
                condition["type"] == "Progressing"
                    && condition["observedGeneration"] == host["metadata"]["generation"]
                    && words.iter().all(|word| text(&condition["message"]).contains(word))
            })
        };
        self.wait_until(&format!("a Progressing message with {words:?}"), blocked).await;
    }
}
