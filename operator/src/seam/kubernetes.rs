//! A real API server behind the [`Cluster`] seam.

use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;
use futures::stream::BoxStream;
use kube::api::{
    Api, ApiResource, DeleteParams, DynamicObject, GroupVersionKind, PostParams, Preconditions,
};
use parking_lot::Mutex;
use serde_json::json;
use tokio::time::Instant;

use super::{Cluster, Denials, Failure, Key, Kind, Object, Request, Selection, WatchEvent, watch};

pub(super) const REQUEST_TIMEOUT: Duration = Duration::from_secs(30);

pub struct KubeCluster {
    client: kube::Client,
    limit: Option<RateLimit>,
    denials: Denials,
}

/// Spaces requests evenly, after a first burst. Watches are not counted.
pub struct RateLimit {
    spacing: Duration,
    burst: Duration,
    next_turn: Mutex<Instant>,
}

impl RateLimit {
    /// `None` unless `per_second` is a usable, positive rate.
    pub fn new(per_second: f64, burst: u32) -> Option<Self> {
        let spacing = Duration::try_from_secs_f64(1.0 / per_second).ok()?.min(REQUEST_TIMEOUT);
        let burst = spacing * burst.saturating_sub(1);
        Some(Self { spacing, burst, next_turn: Mutex::new(Instant::now()) })
    }

    /// Books a turn, and says how long it is until then.
    fn book(&self, now: Instant) -> Duration {
        let mut next_turn = self.next_turn.lock();
        let turn = now.max(*next_turn);
        *next_turn = turn + self.spacing;
        (turn - now).saturating_sub(self.burst)
    }
}

impl KubeCluster {
    pub fn new(mut config: kube::Config, limit: Option<RateLimit>) -> Result<Self, kube::Error> {
        // A repeated write would rest on a read that is no longer fresh.
        config.default_retry = false;
        Ok(Self { client: config.try_into()?, limit, denials: Denials::default() })
    }

    /// For requests that must not wait behind the rate limit, such as the renewal of a lease.
    pub fn client(&self) -> kube::Client {
        self.client.clone()
    }

    pub fn denials(&self) -> Denials {
        self.denials.clone()
    }
}

impl Cluster for KubeCluster {
    fn call(&self, request: Request) -> BoxFuture<'static, Result<Object, Failure>> {
        let client = self.client.clone();
        let wait = self.limit.as_ref().map(|limit| limit.book(Instant::now())).unwrap_or_default();
        async move {
            if !wait.is_zero() {
                tokio::time::sleep(wait).await;
            }
            let reply = tokio::time::timeout(REQUEST_TIMEOUT, send(client, request)).await;
            reply
                .map_err(|_| Failure::Unavailable("the request timed out".into()))?
                .map_err(Failure::from)
        }
        .boxed()
    }

    fn watch(&self, selection: Selection) -> BoxStream<'static, WatchEvent> {
        watch::follow(self.client.clone(), &selection, self.denials.clone())
    }
}

async fn send(client: kube::Client, request: Request) -> Result<Object, kube::Error> {
    let (kind, key) = request.target();
    let Key { namespace, name } = key;
    let api = kind.api(client, Some(&namespace));
    let params = PostParams { field_manager: Some("pyrite".into()), ..PostParams::default() };
    let typed =
        |value| serde_json::from_value::<DynamicObject>(value).map_err(kube::Error::SerdeError);
    let reply = match request {
        Request::Get(..) => api.get(&name).await?,
        Request::Create(_, value) => api.create(&params, &typed(value)?).await?,
        Request::Update(_, value) => api.replace(&name, &params, &typed(value)?).await?,
        Request::UpdateStatus(_, value) => {
            api.replace_status(&name, &params, &typed(value)?).await?
        }
        Request::Delete(_, _, uid) => {
            let same_object = Preconditions { uid: Some(uid), resource_version: None };
            api.delete(&name, &DeleteParams::default().preconditions(same_object)).await?;
            return Ok(Object::default());
        }
    };
    Ok(object(kind, reply))
}

impl Kind {
    /// kube's handle on the objects of this kind, in one namespace or in the whole cluster.
    pub fn api(self, client: kube::Client, namespace: Option<&str>) -> Api<DynamicObject> {
        let (group, version) = self.api_version.split_once('/').unwrap_or(("", self.api_version));
        let names = GroupVersionKind::gvk(group, version, self.name);
        let resource = ApiResource::from_gvk_with_plural(&names, self.plural);
        match namespace.filter(|_| self != Self::NAMESPACE) {
            Some(namespace) => Api::namespaced_with(client, namespace, &resource),
            None => Api::all_with(client, &resource),
        }
    }
}

pub(super) fn object(kind: Kind, mut item: DynamicObject) -> Object {
    // They are often half of the object. A write without them leaves the server's copy as it is.
    item.metadata.managed_fields = None;
    let mut value = if item.data.is_object() { item.data } else { json!({}) };
    value["apiVersion"] = kind.api_version.into();
    value["kind"] = kind.name.into();
    value["metadata"] = json!(item.metadata);
    Object::new(value)
}

impl From<kube::Error> for Failure {
    fn from(error: kube::Error) -> Self {
        match error {
            kube::Error::Api(status) => match (status.code, status.reason.as_str()) {
                (404, _) => Failure::NotFound,
                (409, "AlreadyExists") => Failure::AlreadyExists,
                (409, _) => Failure::Conflict,
                (400 | 403 | 413 | 422, _) => Failure::Refused(status.message),
                (code, _) => Failure::Unavailable(format!("HTTP {code}: {}", status.message)),
            },
            kube::Error::BuildRequest(error) => Failure::Refused(error.to_string()),
            other => Failure::Unavailable(other.to_string()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn requests_are_spaced_after_the_burst() {
        let limit = RateLimit::new(10.0, 2).unwrap();
        let now = Instant::now();
        let waits: Vec<_> = (0..4).map(|_| limit.book(now).as_millis()).collect();
        assert_eq!(waits, [0, 0, 100, 200]);
        assert_eq!(limit.book(now + Duration::from_secs(1)), Duration::ZERO);
    }

    #[test]
    fn a_rate_of_zero_is_no_limit() {
        assert!(RateLimit::new(0.0, 30).is_none());
    }
}
