//! Which targets need a reconcile. No target has two at once, and no wake-up is lost.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use futures::future::AbortHandle;
use jiff::{SignedDuration, Timestamp};
use tokio::sync::Notify;

use super::MOST_STEPS;
use crate::backoff::{after, doubling};
use crate::controllers::{self, Controller};
use crate::metrics::Metrics;
use crate::seam::{Failure, Key, Kind, Timer, Wake};

const FIRST_RETRY: SignedDuration = SignedDuration::from_millis(50);
const LONGEST_RETRY: SignedDuration = SignedDuration::from_secs(30);
const LONGEST_LOOK: SignedDuration = SignedDuration::from_secs(10);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Target {
    Host(Key),
    /// An object with our finalizer that perhaps no host needs any more.
    Held(Kind, Key),
    /// A key for the controller at this index of [`controllers::ALL`].
    Controller(usize, Key),
}

impl Target {
    pub fn key(&self) -> &Key {
        let (Self::Host(key) | Self::Held(_, key) | Self::Controller(_, key)) = self;
        key
    }

    /// The kind of the object that it is about.
    pub fn kind(&self) -> Kind {
        match (self, self.controller()) {
            (Self::Held(kind, _), _) => *kind,
            (_, Some(controller)) => controller.kind,
            _ => Kind::HOST,
        }
    }

    /// `None` for the work of the host controller.
    pub fn controller(&self) -> Option<&'static Controller> {
        let Self::Controller(index, _) = self else { return None };
        controllers::ALL.get(*index)
    }
}

/// How a reconcile ended.
pub enum Outcome {
    Rest(Wake),
    /// A request failed in a way that says nothing about the host.
    Retry(Cause),
}

#[derive(Debug, thiserror::Error)]
pub enum Cause {
    #[error(transparent)]
    Ironic(#[from] pyrite_provisioner::Error),
    #[error(transparent)]
    Cluster(#[from] Failure),
    #[error("no rest after {MOST_STEPS} steps")]
    Restless,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Phase {
    #[default]
    Asleep,
    Queued,
    Running,
    /// Running, and woken meanwhile.
    Outdated,
}

#[derive(Default)]
struct Entry {
    phase: Phase,
    failures: u32,
    looks: u32,
    timer: Option<AbortHandle>,
}

#[derive(Default)]
pub struct Queue {
    ready: VecDeque<Target>,
    /// A target that only waits for a change has no entry.
    entries: BTreeMap<Target, Entry>,
    signal: Arc<Notify>,
    metrics: Option<Arc<Metrics>>,
}

impl Queue {
    pub fn new(metrics: Option<Arc<Metrics>>) -> Self {
        Self { metrics, ..Self::default() }
    }

    /// Notified when there is something to start.
    pub fn signal(&self) -> Arc<Notify> {
        Arc::clone(&self.signal)
    }

    pub fn wake(&mut self, target: Target) {
        let entry = self.entries.entry(target.clone()).or_default();
        if let Some(timer) = entry.timer.take() {
            timer.abort();
        }
        match entry.phase {
            Phase::Asleep => {
                entry.phase = Phase::Queued;
                self.ready.push_back(target);
                self.signal.notify_one();
                self.metrics.iter().for_each(|metrics| metrics.reconcile_queued());
            }
            Phase::Running => entry.phase = Phase::Outdated,
            Phase::Queued | Phase::Outdated => {}
        }
    }

    /// Ends the waits of all targets whose last reconcile failed.
    pub fn wake_failed(&mut self) {
        let failed = self.entries.iter().filter(|(_, entry)| entry.failures > 0);
        for target in failed.map(|(target, _)| target.clone()).collect::<Vec<_>>() {
            self.wake(target);
        }
    }

    pub fn start(&mut self) -> Option<Target> {
        let target = self.ready.pop_front()?;
        self.entries.entry(target.clone()).or_default().phase = Phase::Running;
        Some(target)
    }

    pub fn is_running(&self, target: &Target) -> bool {
        self.entries
            .get(target)
            .is_some_and(|entry| matches!(entry.phase, Phase::Running | Phase::Outdated))
    }

    pub fn is_queued(&self, target: &Target) -> bool {
        self.entries.get(target).is_some_and(|entry| entry.phase == Phase::Queued)
    }

    /// Ends a reconcile that `began` at that time, and gives the timers to set for the next one.
    pub fn finish(
        &mut self,
        target: &Target,
        outcome: Outcome,
        began: Timestamp,
        now: Timestamp,
    ) -> Vec<(Timestamp, Timer)> {
        let last = self.entries.remove(target).unwrap_or_default();
        let mut entry = Entry::default();
        let timers: Vec<_> = match outcome {
            Outcome::Rest(wake) => {
                let look = wake.is_soon().then(|| {
                    entry.looks = last.looks.saturating_add(1);
                    let wait = doubling(FIRST_RETRY, entry.looks, LONGEST_LOOK);
                    (after(now, wait), Timer::Look { since: began })
                });
                look.into_iter().chain(wake.deadline()).collect()
            }
            Outcome::Retry(why) => {
                entry.failures = last.failures.saturating_add(1);
                if entry.failures.is_power_of_two() {
                    let (kind, object, failures) =
                        (target.kind().name, target.key(), entry.failures);
                    tracing::warn!(kind, %object, failures, "will try again: {why}");
                }
                let wait = doubling(FIRST_RETRY, last.failures, LONGEST_RETRY);
                vec![(after(now, wait), Timer::Backoff { failures: entry.failures })]
            }
        };
        if !timers.is_empty() {
            self.entries.insert(target.clone(), entry);
        }
        if last.phase == Phase::Outdated {
            self.wake(target.clone());
            return Vec::new();
        }
        timers
    }

    pub fn set_timer(&mut self, target: &Target, timer: AbortHandle) {
        self.entries.entry(target.clone()).or_default().timer = Some(timer);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOW: Timestamp = Timestamp::UNIX_EPOCH;

    fn target() -> Target {
        Target::Host(Key::new("lab", "a"))
    }

    #[test]
    fn a_wake_up_during_a_reconcile_causes_exactly_one_more() {
        let mut queue = Queue::default();
        queue.wake(target());
        assert_eq!(queue.start(), Some(target()));
        queue.wake(target());
        queue.wake(target());
        assert_eq!(queue.start(), None);
        queue.finish(&target(), Outcome::Rest(Wake::OnChange), NOW, NOW);
        assert_eq!((queue.start(), queue.start()), (Some(target()), None));
    }

    #[test]
    fn retries_slow_down_until_a_reconcile_succeeds() {
        let mut queue = Queue::default();
        let mut wait_after = |outcome| {
            queue.wake(target());
            queue.start();
            queue
                .finish(&target(), outcome, NOW, NOW)
                .first()
                .map(|(deadline, _)| deadline.as_millisecond())
        };
        let failure = || Outcome::Retry(Cause::Restless);
        let waits = [failure(), failure(), failure(), Outcome::Rest(Wake::OnChange), failure()]
            .map(&mut wait_after);
        assert_eq!(waits, [Some(50), Some(100), Some(200), None, Some(50)]);
    }
}
