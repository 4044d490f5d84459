//! A real API server, and keeping the embedded cluster a mirror of the run's objects on it.
//!
//! Every write of a run comes through here, one at a time, so its reply is all that the mirror needs.
//! The mirror also says what the garbage collector would do, so none has to run.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures::future::join_all;
use http::{Method, StatusCode};
use pyrite_operator::seam::{Cluster, Failure, Key, Kind, Object, Request};
use serde_json::{Value, json};

use super::Rig;
use super::route::{Route, parameter};
use crate::actions::Action;
use crate::cluster::{Chore, Embedded, finalizers, is_terminating};
use crate::file::DEFAULT_NAMESPACE;
use crate::kinds::{NAMESPACE, kinds};
use crate::sent::HttpReply;

const REQUEST_TIMEOUT: Duration = Duration::from_secs(30);

pub struct ApiServer {
    rig: Arc<Rig>,
    /// The paths of the objects of other kinds that the program has made.
    strays: BTreeSet<String>,
}

/// The object as a write has left it: one that has lost its last finalizer is gone.
fn remains(kind: Kind, mut object: Value) -> Option<Object> {
    object["metadata"].as_object_mut()?.remove("managedFields");
    let is_gone = kind != NAMESPACE && is_terminating(&object) && finalizers(&object).is_empty();
    (!is_gone).then(|| Object::new(object))
}

fn unhold(kind: Kind, key: &Key) -> Action {
    Action::Patch(kind, key.clone(), json!({"metadata": {"finalizers": null}}))
}

impl ApiServer {
    pub fn new(rig: &Arc<Rig>) -> Self {
        Self { rig: Arc::clone(rig), strays: BTreeSet::new() }
    }

    fn run<T>(&self, work: impl Future<Output = T>) -> T {
        self.rig.runtime.block_on(work)
    }

    fn reread(&self, mirror: &mut Embedded, kind: Kind, key: Key) -> Result<(), Failure> {
        let current = self.run(self.rig.cluster.get(kind, &key))?;
        mirror.reflect(kind, key, current);
        Ok(())
    }

    /// Does what a user asks. An object that was there before the run is left alone.
    pub fn act(&self, mirror: &mut Embedded, action: &Action) -> Result<(), Failure> {
        let (cluster, (kind, key)) = (&self.rig.cluster, action.target());
        if mirror.get(kind, &key).is_none() && self.run(cluster.get(kind, &key))?.is_some() {
            return Err(Failure::Refused(format!("the {} {key} is not this run's", kind.name)));
        }
        let written = self.run(cluster.act(action))?;
        mirror.reflect(kind, key, written);
        Ok(())
    }

    /// Answers pyrite's operator, where that runs in process.
    pub fn handle(&self, mirror: &mut Embedded, request: Request) -> Result<Object, Failure> {
        let (kind, key) = request.target();
        let is_ours = mirror.get(kind, &key).is_some() || matches!(request, Request::Create(..));
        let has_reply = !matches!(request, Request::Delete(..));
        let reply = self.run(async { self.rig.cluster.seam.call(request).await })?;
        match (is_ours, has_reply) {
            (true, true) => {
                mirror.reflect(kind, Key::of(&reply), remains(kind, Value::clone(&reply)))
            }
            (true, false) => self.reread(mirror, kind, key)?,
            (false, _) => {}
        }
        Ok(reply)
    }

    /// Answers the program.
    pub fn forward(&mut self, mirror: &mut Embedded, request: http::Request<Bytes>) -> HttpReply {
        let (method, uri) = (request.method().clone(), request.uri().clone());
        let reply = self.run(self.send(request))?;
        let is_write = method != Method::GET && parameter(&uri, "dryRun").is_none();
        let Some(route) = Route::of(&uri).filter(|_| is_write && reply.status().is_success())
        else {
            return Ok(reply);
        };
        let object: Value = serde_json::from_slice(reply.body())?;
        let key = if route.key.name.is_empty() { Key::of(&object) } else { route.key.clone() };
        let is_new = reply.status() == StatusCode::CREATED && route.subresource.is_none();
        match route.kind {
            Some(kind) if key.name.is_empty() => {
                let all = mirror.list(kind).map(|it| Key::of(it)).collect::<Vec<_>>();
                all.into_iter().try_for_each(|key| self.reread(mirror, kind, key))?;
            }
            Some(kind) if !is_new && mirror.get(kind, &key).is_none() => {}
            Some(kind) if method != Method::DELETE && object["kind"] == kind.name => {
                mirror.reflect(kind, key, remains(kind, object));
            }
            Some(kind) => self.reread(mirror, kind, key)?,
            None if is_new && !route.key.name.is_empty() => {
                _ = self.strays.insert(uri.path().into())
            }
            None if is_new && !key.name.is_empty() => {
                self.strays.insert(format!("{}/{}", uri.path(), key.name));
            }
            None => {}
        }
        Ok(reply)
    }

    async fn send(&self, request: http::Request<Bytes>) -> HttpReply {
        let exchange = async {
            let client = self.rig.cluster.seam.client();
            let (head, body) =
                client.send(request.map(|it| it.to_vec().into())).await?.into_parts();
            Ok(http::Response::from_parts(head, body.collect_bytes().await?))
        };
        tokio::time::timeout(REQUEST_TIMEOUT, exchange).await?
    }

    /// A request of our own, for which an object that is gone is no mistake.
    async fn ask(&self, method: Method, path: &str, body: &Value) -> Result<(), Failure> {
        let form = if method == Method::PATCH { "merge-patch+json" } else { "json" };
        let request = http::Request::builder().method(method).uri(path);
        let request = request.header(http::header::CONTENT_TYPE, format!("application/{form}"));
        let reply = async { self.send(request.body(body.to_string().into())?).await }.await;
        match reply.map_err(|error| Failure::Unavailable(error.to_string()))?.status() {
            status if status.is_success() || status == StatusCode::NOT_FOUND => Ok(()),
            status => Err(Failure::Refused(format!("{status} for {path}"))),
        }
    }

    async fn finalize(&self, namespace: &str) -> Result<(), Failure> {
        let body = json!({"metadata": {"name": namespace}, "spec": {"finalizers": []}});
        self.ask(Method::PUT, &format!("/api/v1/namespaces/{namespace}/finalize"), &body).await
    }

    /// Makes one write on behalf of owner collection or namespace deletion.
    pub fn collect(&self, mirror: &mut Embedded) -> Result<(), Failure> {
        let Some((kind, key, chore)) = mirror.next_chore() else { return Ok(()) };
        let act = |action| self.run(self.rig.cluster.act_if_present(&action));
        let left = match chore {
            Chore::Delete => act(Action::Delete(kind, key.clone()))?,
            Chore::KeepOwners(owners) => {
                let patch = json!({"metadata": {"ownerReferences": owners}});
                act(Action::Patch(kind, key.clone(), patch))?
            }
            Chore::Remove => self.run(self.finalize(&key.name)).map(|()| None)?,
        };
        mirror.reflect(kind, key, left);
        Ok(())
    }

    /// Removes every object of the run, whatever holds it. The program must be gone.
    pub fn clear(&self, mirror: &Embedded) -> Result<(), Failure> {
        let cluster = &self.rig.cluster;
        let remove = async |(kind, object): (Kind, &Object)| {
            let key = Key::of(object);
            if !finalizers(object).is_empty() {
                cluster.act_if_present(&unhold(kind, &key)).await?;
            }
            if !is_terminating(object) {
                cluster.act_if_present(&Action::Delete(kind, key.clone())).await?;
            }
            if kind == NAMESPACE { self.finalize(&key.name).await } else { Ok(()) }
        };
        let remove_stray = async |path: &String| {
            self.ask(Method::PATCH, path, &json!({"metadata": {"finalizers": null}})).await?;
            self.ask(Method::DELETE, path, &json!({})).await
        };
        let all = kinds().iter().flat_map(|kind| mirror.list(*kind).map(|it| (*kind, it)));
        let (mut namespaces, objects): (Vec<_>, Vec<_>) = all.partition(|it| it.0 == NAMESPACE);
        namespaces.retain(|(_, it)| it["metadata"]["name"] != DEFAULT_NAMESPACE);
        self.run(async {
            let mut outcomes = join_all(objects.into_iter().map(remove)).await;
            outcomes.extend(join_all(self.strays.iter().map(remove_stray)).await);
            outcomes.extend(join_all(namespaces.into_iter().map(remove)).await);
            outcomes.into_iter().collect()
        })
    }
}
