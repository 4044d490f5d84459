//! The production operator as a process that does nothing until the runner lets it.

use std::mem;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Wake, Waker};

use futures::channel::{mpsc, oneshot};
use futures::future::{BoxFuture, LocalBoxFuture};
use futures::stream::BoxStream;
use futures::{FutureExt, StreamExt};
use jiff::{SignedDuration, Timestamp};
use parking_lot::{Mutex, MutexGuard};
use pyrite_operator::seam::{Clock, Cluster, Failure, Request, Selection, Timer, WatchEvent};
use pyrite_operator::{Environment, Settings};
use pyrite_provisioner::Transport;

use crate::cluster::Watch;
use crate::sent::{ClusterReply, Sent};

pub struct Sleep {
    pub deadline: Timestamp,
    pub timer: Timer,
    pub began: Timestamp,
    pub alarm: oneshot::Sender<()>,
}

/// All that the operator is waiting for.
#[derive(Default)]
pub struct Desk {
    now: Timestamp,
    /// How far the operator's clock is ahead. All other times here are by the true one.
    skew: SignedDuration,
    sent: Vec<Sent>,
    pub sleeps: Vec<Sleep>,
    pub watches: Vec<(Watch, mpsc::UnboundedSender<WatchEvent>)>,
}

#[derive(Clone, Default)]
struct Seams(Arc<Mutex<Desk>>);

struct Woken(AtomicBool);

/// Dropping it is a crash.
pub struct Process {
    operator: LocalBoxFuture<'static, std::convert::Infallible>,
    seams: Seams,
    woken: Arc<Woken>,
}

impl Process {
    pub fn start(settings: Settings, skew: SignedDuration) -> Self {
        let seams = Seams(Arc::new(Mutex::new(Desk { skew, ..Desk::default() })));
        let ironic = seams.clone();
        let ironic = Transport::new(tower::service_fn(move |request| {
            let (reply, answer) = oneshot::channel();
            ironic.0.lock().sent.push(Sent::Ironic(Box::new(request), reply));
            answer.map(|answer| answer?)
        }));
        let environment = Environment {
            cluster: Arc::new(seams.clone()),
            ironic,
            clock: Arc::new(seams.clone()),
        };
        let operator = pyrite_operator::run(environment, settings);
        Self { operator, seams, woken: Arc::new(Woken(AtomicBool::new(true))) }
    }

    /// For a run whose operator is outside.
    pub fn absent() -> Self {
        let (operator, woken) = (std::future::pending().boxed_local(), AtomicBool::new(false));
        Self { operator, seams: Seams::default(), woken: Arc::new(Woken(woken)) }
    }

    /// Lets the operator do all that it can at this instant, and gives what it sent.
    pub fn run(&mut self, now: Timestamp) -> Vec<Sent> {
        self.desk().now = now;
        let waker = Waker::from(Arc::clone(&self.woken));
        while self.woken.0.swap(false, Ordering::Relaxed) {
            let _ = self.operator.poll_unpin(&mut Context::from_waker(&waker));
        }
        let mut desk = self.desk();
        desk.sleeps.retain(|sleep| !sleep.alarm.is_canceled());
        mem::take(&mut desk.sent)
    }

    pub fn desk(&self) -> MutexGuard<'_, Desk> {
        self.seams.0.lock()
    }
}

impl Wake for Woken {
    fn wake(self: Arc<Self>) {
        self.0.store(true, Ordering::Relaxed);
    }
}

impl Cluster for Seams {
    fn call(&self, request: Request) -> BoxFuture<'static, ClusterReply> {
        let (reply, answer) = oneshot::channel();
        self.0.lock().sent.push(Sent::Cluster(request, reply));
        answer
            .map(|answer| {
                answer.unwrap_or_else(|_| Err(Failure::Unavailable("the reply was lost".into())))
            })
            .boxed()
    }

    fn watch(&self, selection: Selection) -> BoxStream<'static, WatchEvent> {
        let (sender, events) = mpsc::unbounded();
        self.0.lock().watches.push((Watch::new(selection), sender));
        events.boxed()
    }
}

fn shifted(time: Timestamp, by: SignedDuration) -> Timestamp {
    time.saturating_add(by).unwrap_or(time)
}

impl Clock for Seams {
    fn now(&self) -> Timestamp {
        let desk = self.0.lock();
        shifted(desk.now, desk.skew)
    }

    fn sleep_until(&self, deadline: Timestamp, timer: Timer) -> BoxFuture<'static, ()> {
        let (alarm, rung) = oneshot::channel();
        let mut desk = self.0.lock();
        let (began, deadline) = (desk.now, shifted(deadline, -desk.skew));
        let timer = match timer {
            Timer::Look { since } => Timer::Look { since: shifted(since, -desk.skew) },
            other => other,
        };
        desk.sleeps.push(Sleep { deadline, timer, began, alarm });
        rung.map(drop).boxed()
    }
}
