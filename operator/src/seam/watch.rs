//! A watch of a real API server, which may lack the kind or refuse to show it.

use std::sync::{Arc, Weak};
use std::time::Duration;

use futures::StreamExt;
use futures::stream::{self, BoxStream};
use kube::api::{Api, DynamicObject, ListParams, WatchParams};
use kube::runtime::{WatchStreamExt, watcher};
use parking_lot::Mutex;
use tokio::time::{sleep, timeout};

use super::kubernetes::{REQUEST_TIMEOUT, object};
use super::{Kind, Object, Selection, WatchEvent};

const ASK_AGAIN_AFTER: Duration = Duration::from_secs(2);

/// The watches that the API server forbids at present. Each entry lasts while its watch holds it.
#[derive(Clone, Default)]
pub struct Denials(Arc<Mutex<Vec<Weak<str>>>>);

impl Denials {
    pub fn reasons(&self) -> Vec<Arc<str>> {
        self.0.lock().iter().filter_map(Weak::upgrade).collect()
    }

    fn add(&self, reason: String) -> Arc<str> {
        let (reason, mut all) = (Arc::from(reason), self.0.lock());
        all.retain(|held| held.strong_count() > 0);
        all.push(Arc::downgrade(&reason));
        reason
    }
}

type Events = BoxStream<'static, watcher::Result<watcher::Event<DynamicObject>>>;

struct Watch {
    kind: Kind,
    api: Api<DynamicObject>,
    config: watcher::Config,
    denials: Denials,
    listing: Vec<Object>,
    has_listed: bool,
    has_warned: bool,
}

pub fn follow(
    client: kube::Client,
    selection: &Selection,
    denials: Denials,
) -> BoxStream<'static, WatchEvent> {
    let kind = selection.kind;
    let api = kind.api(client, selection.namespace.as_deref());
    let label_selector = selection.label.map(|(key, value)| format!("{key}={value}"));
    let config = watcher::Config { label_selector, ..watcher::Config::default() };
    let watch = Watch {
        kind,
        api,
        config,
        denials,
        listing: Vec::new(),
        has_listed: false,
        has_warned: false,
    };
    stream::unfold((watch.start(), watch), async |(mut events, mut watch)| {
        Some((watch.next(&mut events).await?, (events, watch)))
    })
    .boxed()
}

impl Watch {
    fn start(&self) -> Events {
        watcher(self.api.clone(), self.config.clone()).default_backoff().boxed()
    }

    async fn next(&mut self, events: &mut Events) -> Option<WatchEvent> {
        use watcher::Error::{InitialListFailed, WatchStartFailed};
        let kind = self.kind;
        loop {
            let event = match events.next().await? {
                Ok(event) => self.translate(event),
                Err(InitialListFailed(kube::Error::Api(status))) if status.code == 404 => {
                    self.absent()
                }
                Err(
                    InitialListFailed(kube::Error::Api(status))
                    | WatchStartFailed(kube::Error::Api(status)),
                ) if status.code == 403 => {
                    // Grants are checked first, and an older role has none for a newer kind.
                    if self.is_unknown_kind().await {
                        self.absent()
                    } else {
                        self.wait_for_grant(&status.message).await;
                        *events = self.start();
                        None
                    }
                }
                Err(error) => {
                    tracing::warn!("watching {}: {error}", kind.plural);
                    None
                }
            };
            if event.is_some() {
                return event;
            }
        }
    }

    fn translate(&mut self, event: watcher::Event<DynamicObject>) -> Option<WatchEvent> {
        match event {
            watcher::Event::Init => self.listing.clear(),
            watcher::Event::InitApply(item) => {
                let mut listed = object(self.kind, item);
                listed.pack();
                self.listing.push(listed);
            }
            watcher::Event::InitDone => {
                self.has_listed = true;
                return Some(WatchEvent::Listed(std::mem::take(&mut self.listing)));
            }
            watcher::Event::Apply(it) => return Some(WatchEvent::Applied(object(self.kind, it))),
            watcher::Event::Delete(it) => return Some(WatchEvent::Deleted(object(self.kind, it))),
        }
        None
    }

    fn absent(&mut self) -> Option<WatchEvent> {
        let hint = "pyrite crds | kubectl apply -f -";
        if !std::mem::replace(&mut self.has_warned, true) {
            tracing::warn!("the cluster has no {} yet; run `{hint}`", self.kind.plural);
        }
        // An older Metal3 has fewer kinds, and its hosts need not wait for the rest.
        (self.kind != Kind::HOST).then_some(WatchEvent::Listed(Vec::new()))
    }

    /// Only if discovery says so. Objects that are merely hidden must not be taken for deleted.
    async fn is_unknown_kind(&self) -> bool {
        let Kind { api_version, plural, .. } = self.kind;
        if self.has_listed || !api_version.contains('/') {
            return false;
        }
        let client = self.api.clone().into_client();
        match timeout(REQUEST_TIMEOUT, client.list_api_group_resources(api_version)).await {
            Ok(Ok(served)) => served.resources.iter().all(|it| it.name != plural),
            Ok(Err(kube::Error::Api(status))) => status.code == 404,
            _ => false,
        }
    }

    /// kube's watcher does not say when a watch has begun, so this asks for itself.
    async fn wait_for_grant(&self, refusal: &str) {
        let reason = format!("not allowed to list and watch {}: {refusal}", self.kind.plural);
        tracing::error!("{reason}");
        let _denial = self.denials.add(reason);
        let ask = async || {
            let listed = self.api.list_metadata(&ListParams::default().limit(1)).await?;
            let since = listed.metadata.resource_version.unwrap_or_default();
            self.api.watch(&WatchParams::default().timeout(1), &since).await.map(drop)
        };
        loop {
            sleep(ASK_AGAIN_AFTER).await;
            let is_granted = matches!(timeout(REQUEST_TIMEOUT, ask()).await, Ok(Ok(())));
            if is_granted || self.is_unknown_kind().await {
                return tracing::info!("watching {} again", self.kind.plural);
            }
        }
    }
}
