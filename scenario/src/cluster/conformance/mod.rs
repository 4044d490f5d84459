//! One suite for the embedded cluster and for a real API server, so that the two cannot drift.
//!
//! The real one is used with the feature `components`, which `tests/run` turns on.

mod cases;
#[cfg(feature = "components")]
mod real;

use std::cell::RefCell;

use jiff::Timestamp;
use pyrite_operator::seam::{Failure, Key, Kind, Object, Request, Selection, WatchEvent};
use serde_json::{Value, json};

use super::{Action, Embedded, Watch};
use crate::kinds::NAMESPACE;

/// A cluster under test.
trait Backend {
    type Watch;

    async fn call(&self, request: Request) -> Result<Object, Failure>;
    async fn act(&self, action: Action) -> Result<(), Failure>;
    fn watch(&self, selection: Selection) -> Self::Watch;
    /// Lets the garbage collector work if need be. It panics if no event comes.
    async fn next(&self, watch: &mut Self::Watch) -> WatchEvent;
}

impl Backend for RefCell<Embedded> {
    type Watch = Watch;

    async fn call(&self, request: Request) -> Result<Object, Failure> {
        self.borrow_mut().handle(request, Timestamp::constant(1_700_000_000, 123))
    }

    async fn act(&self, action: Action) -> Result<(), Failure> {
        self.borrow_mut().act(action, Timestamp::constant(1_700_000_000, 123))
    }

    fn watch(&self, selection: Selection) -> Watch {
        Watch::new(selection)
    }

    async fn next(&self, watch: &mut Watch) -> WatchEvent {
        let mut cluster = self.borrow_mut();
        while !watch.is_ready(&cluster) && cluster.has_garbage() {
            let writes = cluster.history().len();
            cluster.collect(Timestamp::UNIX_EPOCH);
            assert_eq!(cluster.history().len(), writes + 1, "one step is one write");
        }
        watch.next(&cluster).expect("no event will ever come")
    }
}

/// A namespace of one test's own.
struct Lab<B> {
    backend: B,
    namespace: String,
}

impl<B: Backend> Lab<B> {
    async fn new(backend: B, namespace: String) -> Self {
        let manifest = json!({"metadata": {"name": namespace}});
        backend.act(Action::Create(NAMESPACE, manifest)).await.unwrap();
        Self { backend, namespace }
    }

    fn key(&self, name: &str) -> Key {
        Key::new(&self.namespace, name)
    }

    fn manifest(&self, kind: Kind, name: &str, fields: Value) -> Value {
        let metadata = json!({"name": name, "namespace": self.namespace});
        let header =
            json!({"apiVersion": kind.api_version, "kind": kind.name, "metadata": metadata});
        merged(&fields, header)
    }

    async fn create(&self, kind: Kind, name: &str, fields: Value) -> Result<Object, Failure> {
        self.backend.call(Request::Create(kind, self.manifest(kind, name, fields))).await
    }

    /// Creates the host `host`, online unless `fields` says otherwise.
    async fn host(&self, fields: Value) -> Object {
        let fields = merged(&json!({"spec": {"online": true}}), fields);
        self.create(Kind::HOST, "host", fields).await.unwrap()
    }

    async fn get(&self, kind: Kind, name: &str) -> Result<Object, Failure> {
        self.backend.call(Request::Get(kind, self.key(name))).await
    }

    async fn update(&self, kind: Kind, old: &Value, change: Value) -> Result<Object, Failure> {
        self.backend.call(Request::Update(kind, merged(old, change))).await
    }

    async fn update_status(&self, host: &Value, change: Value) -> Result<Object, Failure> {
        self.backend.call(Request::UpdateStatus(Kind::HOST, merged(host, change))).await
    }

    async fn patch(&self, kind: Kind, name: &str, patch: Value) -> Result<(), Failure> {
        self.backend.act(Action::Patch(kind, self.key(name), patch)).await
    }

    async fn delete(&self, kind: Kind, name: &str) -> Result<(), Failure> {
        self.backend.act(Action::Delete(kind, self.key(name))).await
    }

    fn selection(&self, kind: Kind) -> Selection {
        let mut selection = Selection::all(kind);
        selection.namespace = (kind != NAMESPACE).then(|| self.namespace.clone());
        selection
    }

    /// Waits until the object, or its absence, is as wanted.
    async fn until(&self, kind: Kind, name: &str, wanted: impl Fn(Option<&Value>) -> bool) {
        let mut watch = self.backend.watch(self.selection(kind));
        let is_it = |object: &Object| object["metadata"]["name"] == name;
        loop {
            let seen = match self.backend.next(&mut watch).await {
                WatchEvent::Listed(all) => all.into_iter().find(is_it),
                WatchEvent::Applied(object) if is_it(&object) => Some(object),
                WatchEvent::Deleted(object) if is_it(&object) => None,
                _ => continue,
            };
            if wanted(seen.as_deref()) {
                return;
            }
        }
    }
}

fn merged(object: &Value, change: Value) -> Value {
    let mut object = object.clone();
    json_patch::merge(&mut object, &change);
    object
}

macro_rules! suite {
    ($($case:ident,)*) => {
        mod embedded {
            $(
                #[tokio::test]
                async fn $case() {
                    let cluster = super::RefCell::new(super::Embedded::new(1));
                    super::cases::$case(&super::Lab::new(cluster, "lab".into()).await).await;
                }
            )*
        }

        #[cfg(feature = "components")]
        mod api_server {
            $(
                #[tokio::test]
                async fn $case() {
                    super::cases::$case(&super::real::lab().await).await;
                }
            )*
        }
    };
}

suite! {
    the_server_fills_in_the_metadata,
    names_are_unique_and_can_be_generated,
    a_stale_version_or_another_uid_conflicts,
    a_write_that_changes_nothing_makes_no_version,
    only_the_spec_and_deletion_move_the_generation,
    the_status_is_a_subresource,
    finalizers_hold_a_deletion,
    the_schema_defaults_and_prunes,
    the_schema_refuses,
    secrets_are_encoded,
    a_user_patches_and_applies,
    dependents_go_with_their_last_owner,
    a_namespace_goes_with_its_contents,
    a_watch_that_lags_misses_nothing,
}

#[test]
fn an_expired_watch_lists_again_and_drops_what_it_had_not_delivered() {
    let (mut cluster, mut watch) = (Embedded::new(0), Watch::new(Selection::all(NAMESPACE)));
    assert!(matches!(watch.next(&cluster), Some(WatchEvent::Listed(all)) if all.len() == 1));
    let namespace = Action::Create(NAMESPACE, json!({"metadata": {"name": "lab"}}));
    cluster.act(namespace, Timestamp::UNIX_EPOCH).unwrap();
    watch.expire();
    assert!(matches!(watch.next(&cluster), Some(WatchEvent::Listed(all)) if all.len() == 2));
    assert!(!watch.is_ready(&cluster));
}

#[test]
fn the_seed_decides_the_uids() {
    let uid = |seed| Embedded::new(seed).list(NAMESPACE).next().unwrap()["metadata"]["uid"].clone();
    assert_eq!(uid(1), uid(1));
    assert_ne!(uid(1), uid(2));
}
