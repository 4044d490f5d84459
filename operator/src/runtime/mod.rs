//! Observing and performing: the caches, the work queue and the Ironic watcher.
//!
//! The whole operator is one future that spawns nothing. Whoever polls it owns its only thread of
//! control, and dropping it is a crash.

mod controller;
mod dry_run;
mod host;
mod leftovers;
mod nodes;
mod queue;
mod servers;
mod slots;
mod state;
mod survey;
mod watcher;
mod write;

use std::collections::BTreeSet;
use std::convert::Infallible;
use std::sync::Arc;

use futures::channel::mpsc;
use futures::future::{self, AbortHandle, Abortable, LocalBoxFuture};
use futures::stream::{self, FuturesUnordered};
use futures::{FutureExt, StreamExt, select_biased};
use jiff::Timestamp;
use parking_lot::Mutex;
use pyrite_api_spec::Gather;
use pyrite_provisioner::{Client, Error, Transport};
use serde_json::Value;

use self::queue::{Cause, Outcome, Target};
use self::state::State;
pub use self::survey::{Planned, Survey, survey};
use crate::metrics::{Ending, Metrics};
use crate::object::meta::{PER_HOST, SECRET_LABEL};
use crate::seam::{Clock, Cluster, Failure, Key, Kind, Object, Request, Selection, Timer, Wake};
use crate::{Settings, controllers, grace};

/// Events are dropped beyond this backlog, rather than holding up hosts.
const EVENT_BACKLOG: usize = 4096;
const EVENTS_AT_ONCE: usize = 8;
/// Far more than the longest run of steps. It stops a write that never has its effect.
const MOST_STEPS: usize = 200;

/// Everything outside the operator.
#[derive(Clone)]
pub struct Environment {
    pub cluster: Arc<dyn Cluster>,
    pub ironic: Transport,
    pub clock: Arc<dyn Clock>,
}

struct Context {
    settings: Arc<Settings>,
    cluster: Arc<dyn Cluster>,
    ironic: Client,
    clock: Arc<dyn Clock>,
    /// Never held across an await.
    state: Mutex<State>,
    outbox: Mutex<mpsc::Sender<Request>>,
    metrics: Option<Arc<Metrics>>,
}

impl Context {
    /// Gives the events that are to be published too.
    fn new(
        environment: Environment,
        settings: Settings,
        metrics: Option<Arc<Metrics>>,
    ) -> (Self, mpsc::Receiver<Request>) {
        let Environment { cluster, ironic, clock } = environment;
        let (outbox, events) = mpsc::channel(EVENT_BACKLOG);
        let settings = Arc::new(settings);
        let state = Mutex::new(State::new(Arc::clone(&settings), metrics.clone()));
        let (ironic, outbox) = (Client::new(ironic), Mutex::new(outbox));
        (Self { settings, cluster, ironic, clock, state, outbox, metrics }, events)
    }

    fn count(&self, what: impl FnOnce(&Metrics)) {
        if let Some(metrics) = &self.metrics {
            what(metrics);
        }
    }

    async fn get(&self, kind: Kind, key: Key) -> Result<Option<Object>, Failure> {
        match self.cluster.call(Request::Get(kind, key)).await {
            Err(Failure::NotFound) => Ok(None),
            reply => reply.map(Some),
        }
    }

    fn publish(&self, event: Request) {
        log_event(&event);
        if self.outbox.lock().try_send(event).is_err() {
            tracing::warn!("too many events are waiting; dropped one");
        }
    }
}

/// Each event is a line of the log too, at its own level.
fn log_event(request: &Request) {
    let Request::Create(_, event) = request else { return };
    let (subject, is_warning) = (&event["involvedObject"], event["type"] == "Warning");
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let object = || Key::new(text(&subject["namespace"]), text(&subject["name"]));
    macro_rules! log {
        ($level:ident) => {
            tracing::$level!(
                kind = subject["kind"].as_str(),
                object = %object(),
                reason = event["reason"].as_str(),
                "{}",
                text(&event["message"])
            )
        };
    }
    if is_warning { log!(warn) } else { log!(info) }
}

/// Runs the operator until the future is dropped, which is safe at any point.
pub fn run(environment: Environment, settings: Settings) -> LocalBoxFuture<'static, Infallible> {
    run_counted(environment, settings, None)
}

/// Boxed, because an `async fn` is compiled anew in each crate that polls it.
pub fn run_counted(
    environment: Environment,
    settings: Settings,
    metrics: Option<Arc<Metrics>>,
) -> LocalBoxFuture<'static, Infallible> {
    operate(environment, settings, metrics).boxed_local()
}

async fn operate(
    environment: Environment,
    settings: Settings,
    metrics: Option<Arc<Metrics>>,
) -> Infallible {
    let (context, events) = Context::new(environment, settings, metrics);
    let publish = events.for_each_concurrent(EVENTS_AT_ONCE, async |event| {
        if let Err(failure) = context.cluster.call(event).await {
            tracing::debug!("an event was not stored: {failure}");
        }
    });
    future::join3(work(&context, |_| None), watcher::watch(&context), publish).await.0
}

/// What the operator watches.
pub fn selections(settings: &Settings) -> Vec<Selection> {
    let named = settings.namespaces.iter().cloned().map(Some);
    let namespaces: Vec<_> = named.chain(settings.namespaces.is_empty().then_some(None)).collect();
    let enabled = controllers::ALL.iter().filter(|controller| (controller.is_enabled)(settings));
    let for_hosts = [Kind::HOST, Kind::SECRET, Kind::SUBSCRIPTION].into_iter().chain(PER_HOST);
    let kinds: BTreeSet<Kind> =
        enabled.flat_map(|it| it.watches).copied().chain(for_hosts).gather();
    let in_each = |kind| {
        let label = (kind == Kind::SECRET).then_some(SECRET_LABEL);
        namespaces.iter().map(move |namespace| Selection {
            kind,
            label,
            namespace: namespace.clone(),
        })
    };
    kinds.into_iter().flat_map(in_each).collect()
}

/// Feeds watch events to the cache, and runs a reconcile for each target that the queue hands out.
/// `ending` is told each time whether there is nothing to do, and may end it.
async fn work<T>(context: &Context, ending: impl Fn(bool) -> Option<T>) -> T {
    let selections = selections(&context.settings);
    let watches = selections.iter().map(|selection| {
        context.cluster.watch(selection.clone()).map(move |event| (selection, event))
    });
    let mut watches = stream::select_all(watches);
    let mut unlisted: Vec<_> = selections.iter().collect();
    // Nothing is decided on half a picture.
    while !unlisted.is_empty() {
        let (selection, event) = watches.select_next_some().await;
        unlisted.retain(|waiting| *waiting != selection);
        context.state.lock().apply(selection, event);
    }
    let grace_ends = grace::ends(context.clock.now(), &context.settings);
    context.state.lock().begin_grace(grace_ends);
    let mut grace = context.clock.sleep_until(grace_ends, Timer::Work).fuse();
    tracing::info!("watching hosts");

    let (mut reconciles, mut timers) = (FuturesUnordered::new(), FuturesUnordered::new());
    let woken = context.state.lock().queue.signal();
    loop {
        while reconciles.len() < context.settings.concurrency.get()
            && let Some(target) = context.state.lock().queue.start()
        {
            reconciles.push(reconcile(context, target));
        }
        if let Some(end) = ending(reconciles.is_empty()) {
            return end;
        }
        select_biased! {
            (selection, event) = watches.select_next_some() => context.state.lock().apply(selection, event),
            (target, outcome, began) = reconciles.select_next_some() => {
                let mut state = context.state.lock();
                let due = state.finish(&target, outcome, began, context.clock.now());
                if !due.is_empty() {
                    let (handle, registration) = AbortHandle::new_pair();
                    state.queue.set_timer(&target, handle);
                    let sleeps = due.into_iter().map(|(time, timer)| context.clock.sleep_until(time, timer));
                    timers.push(Abortable::new(future::select_all(sleeps).map(|_| target), registration));
                }
            }
            due = timers.select_next_some() => if let Ok(target) = due {
                context.state.lock().queue.wake(target);
            },
            () = grace => context.state.lock().end_grace(),
            () = woken.notified().fuse() => {}
        }
    }
}

async fn reconcile(context: &Context, target: Target) -> (Target, Outcome, Timestamp) {
    let began = context.clock.now();
    let running = context.metrics.as_ref().map(|metrics| (metrics, metrics.reconcile_started()));
    let outcome = match &target {
        Target::Host(key) => host::reconcile(context, key).await,
        Target::Held(kind, key) => {
            controller::reconcile(context, &target, |view| leftovers::release(view, *kind, key))
                .await
        }
        Target::Controller(_, key) => {
            let decide = |view: &controllers::View| match target.controller() {
                Some(controller) => (controller.decide)(view, key),
                None => controllers::rest(),
            };
            controller::reconcile(context, &target, decide).await
        }
    };
    if let Some((metrics, running)) = running {
        let ending = match outcome {
            Outcome::Rest(Wake::OnChange) => Ending::Success,
            Outcome::Rest(_) => Ending::RequeueAfter,
            Outcome::Retry(_) => Ending::Error,
        };
        if matches!(outcome, Outcome::Retry(Cause::Ironic(Error::Unavailable(_)))) {
            metrics.ironic_was_not_ready();
        }
        metrics.reconcile_ended(running, target.controller().map(|it| it.name), ending);
    }
    (target, outcome, began)
}
