//! The one loop that polls Ironic. Hosts never poll; they are woken when their node changes.

use std::collections::BTreeSet;
use std::convert::Infallible;

use futures::future::{Fuse, FutureExt};
use futures::{StreamExt, select_biased, stream};
use jiff::{SignedDuration, Timestamp};
use pyrite_api_spec::Gather;
use pyrite_provisioner::Error;
use uuid::Uuid;

use super::Context;
use crate::backoff::{after, doubling};
use crate::host::OUTAGE_IS_TOLD_AFTER;
use crate::seam::Timer;

/// Unsettled nodes are read this soon after a write, then less and less often.
const FIRST_POLL: SignedDuration = SignedDuration::from_millis(20);
const SLOWEST_POLL: SignedDuration = SignedDuration::from_secs(1);
const SWEEP_INTERVAL: SignedDuration = SignedDuration::from_secs(5);
const SLOWEST_RETRY: SignedDuration = SignedDuration::from_secs(5);
/// A slow Ironic gets a rest, as a multiple of the time that it took to answer.
const REST_AFTER_POLL: i32 = 2;
const REST_AFTER_SWEEP: i32 = 20;
/// However fast Ironic is, taking in a long list over and over would keep us from the hosts.
const REST_FOR_EACH_LISTED: SignedDuration = SignedDuration::from_millis(1);
/// So that a middling fleet is not listed ten times a second.
const NODES_THAT_COUNT_THRICE: usize = 100;
const LONGEST_REST: SignedDuration = SignedDuration::from_secs(60);
/// Listing about this many nodes costs as much as reading one.
const NODES_PER_READ: usize = 100;
const READS_AT_ONCE: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Look {
    Sweep,
    Poll,
}

struct Schedule {
    next_sweep: Timestamp,
    next_poll: Timestamp,
    /// No poll before this, however urgent.
    rest_until: Timestamp,
    /// When the last look of each kind began.
    swept: Timestamp,
    polled: Timestamp,
    polls_since_write: u32,
    /// How many looks in a row were owed to a write that Ironic did not accept.
    rebuffs: u32,
}

pub async fn watch(context: &Context) -> Infallible {
    let mut schedule = Schedule::new(context.clock.now());
    let (mut look, mut failures, mut is_told) = (Look::Sweep, 0u32, false);
    loop {
        let began = context.clock.now();
        let observed = observe(context, look).await;
        context.count(|metrics| metrics.ironic_answers(observed.is_ok()));
        match observed {
            Ok(done) => {
                let mut state = context.state.lock();
                (state.nodes.outage, is_told) = (None, false);
                if !state.nodes.swept {
                    state.first_sweep_done();
                }
                state.hand_out_slots();
                if std::mem::take(&mut failures) > 0 {
                    tracing::info!("Ironic answers again");
                    state.queue.wake_failed();
                }
                schedule.looked(done, began, context.clock.now());
                if done != look {
                    schedule.rest_after_listing(state.nodes.count(), context.clock.now());
                }
            }
            Err(error) => {
                failures = failures.saturating_add(1);
                if failures.is_power_of_two() {
                    tracing::warn!(failures, "cannot watch nodes: {error}");
                }
                let since = *context.state.lock().nodes.outage.get_or_insert(began);
                if !is_told && since.duration_until(context.clock.now()) >= OUTAGE_IS_TOLD_AFTER {
                    context.state.lock().wake_for_outage();
                    is_told = true;
                }
                let wait = doubling(FIRST_POLL, failures, SLOWEST_RETRY);
                context
                    .clock
                    .sleep_until(after(context.clock.now(), wait), Timer::Backoff { failures })
                    .await;
                // Ironic may be back with other nodes than it had.
                look = Look::Sweep;
                continue;
            }
        }
        look = schedule.next(context).await;
        let owed = context.state.lock().nodes.any_to_recheck();
        schedule.rebuffs = if owed { schedule.rebuffs.saturating_add(1) } else { 0 };
    }
}

impl Schedule {
    fn new(now: Timestamp) -> Self {
        Self {
            next_sweep: now,
            next_poll: now,
            rest_until: now,
            swept: now,
            polled: now,
            polls_since_write: 0,
            rebuffs: 0,
        }
    }

    fn looked(&mut self, look: Look, began: Timestamp, now: Timestamp) {
        let rest = |factor| began.duration_until(now).saturating_mul(factor).min(LONGEST_REST);
        self.polls_since_write = self.polls_since_write.saturating_add(1);
        self.polled = began;
        self.rest_until = after(now, rest(REST_AFTER_POLL));
        self.next_poll = after(now, doubling(FIRST_POLL, self.polls_since_write, SLOWEST_POLL));
        if look == Look::Sweep {
            self.swept = began;
            self.next_sweep = after(now, rest(REST_AFTER_SWEEP).max(SWEEP_INTERVAL));
        }
    }

    fn rest_after_listing(&mut self, nodes: usize, now: Timestamp) {
        let weight = nodes + 2 * nodes.min(NODES_THAT_COUNT_THRICE);
        let rest = REST_FOR_EACH_LISTED.saturating_mul(weight.try_into().unwrap_or(i32::MAX));
        self.rest_until = self.rest_until.max(after(now, rest));
    }

    async fn next(&mut self, context: &Context) -> Look {
        let signal = context.state.lock().nodes.signal();
        loop {
            let poll_timer = {
                let nodes = &mut context.state.lock().nodes;
                if std::mem::take(&mut nodes.hurry) {
                    let (now, soon) = (context.clock.now(), after(context.clock.now(), FIRST_POLL));
                    (self.polls_since_write, self.rebuffs) = (0, 0);
                    self.next_poll =
                        if self.next_poll > now { self.next_poll.min(soon) } else { soon };
                }
                let timer = if nodes.any_to_recheck() {
                    Timer::Backoff { failures: self.rebuffs }
                } else {
                    Timer::Look { since: self.polled }
                };
                (!nodes.unsettled().is_empty()).then_some(timer)
            };
            let poll_at = self.next_poll.max(self.rest_until);
            let mut poll = poll_timer.map_or_else(Fuse::terminated, |timer| {
                context.clock.sleep_until(poll_at, timer).fuse()
            });
            let mut sweep = context
                .clock
                .sleep_until(self.next_sweep, Timer::Look { since: self.swept })
                .fuse();
            select_biased! {
                () = sweep => return Look::Sweep,
                () = poll => return Look::Poll,
                () = signal.notified().fuse() => {}
            }
        }
    }
}

/// Learns all nodes, once.
pub async fn sweep(context: &Context) -> Result<(), Error> {
    observe(context, Look::Sweep).await?;
    context.state.lock().first_sweep_done();
    Ok(())
}

/// Gives the kind of look that it took: a poll becomes a sweep when that is cheaper.
async fn observe(context: &Context, look: Look) -> Result<Look, Error> {
    let (unsettled, total) = {
        let nodes = &context.state.lock().nodes;
        (nodes.unsettled().iter().copied().collect::<Vec<_>>(), nodes.count())
    };
    if look == Look::Poll && unsettled.len() <= 1 + total / NODES_PER_READ {
        return read_each(context, unsettled).await.map(|()| Look::Poll);
    }
    let began = context.state.lock().nodes.moment();
    let statuses = context.ironic.node_statuses().await?;
    let missing = {
        let mut state = context.state.lock();
        let listed: BTreeSet<Uuid> = statuses.iter().map(|status| status.uuid).gather();
        statuses.into_iter().for_each(|status| state.observe_node(status, began));
        state.nodes.missing_from(&listed, began)
    };
    read_each(context, missing).await.map(|()| Look::Sweep)
}

async fn read_each(context: &Context, nodes: Vec<Uuid>) -> Result<(), Error> {
    let mut reads =
        stream::iter(nodes).map(|uuid| read(context, uuid)).buffer_unordered(READS_AT_ONCE);
    while let Some(result) = reads.next().await {
        result?;
    }
    Ok(())
}

async fn read(context: &Context, uuid: Uuid) -> Result<(), Error> {
    let began = context.state.lock().nodes.moment();
    let status = context.ironic.node_status(uuid).await?;
    match status {
        Some(status) => context.state.lock().observe_node(status, began),
        None => context.state.lock().node_is_gone(uuid),
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    const START: Timestamp = Timestamp::UNIX_EPOCH;

    #[test]
    fn a_slow_list_is_followed_by_a_longer_rest() {
        let rest_after = |millis| {
            let (mut schedule, ended) = (Schedule::new(START), SignedDuration::from_millis(millis));
            schedule.looked(Look::Sweep, START, START + ended);
            (START + ended).duration_until(schedule.next_sweep).as_secs()
        };
        assert_eq!([10, 1000, 30_000].map(rest_after), [5, 20, 60]);
    }

    #[test]
    fn a_long_list_is_followed_by_a_longer_rest_however_fast_it_came() {
        let rest_after = |nodes| {
            let mut schedule = Schedule::new(START);
            schedule.rest_after_listing(nodes, START);
            schedule.rest_until.as_millisecond()
        };
        assert_eq!([10, 100, 10_000].map(rest_after), [30, 300, 10_200]);
    }
}
