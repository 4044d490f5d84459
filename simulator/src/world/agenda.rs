//! Simulated time, and everything that waits on it or on a rule.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use jiff::Timestamp;
use pyrite_api_spec::admin::RuleId;

use super::servers::ServerId;
use crate::resource::Id;

/// Who waits. Each has at most one timer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Owner {
    /// It stays first, for [`Agenda::jobs`].
    Work(Job),
    /// Never waits itself: [`Agenda::pop`] gives it for work that has run into its limit.
    Overdue(Job),
    /// An image write that has outlived its deployment.
    Write(ServerId),
    PowerSync(Id),
    Allocation(Id),
    StaleError(Id),
    Startup,
    /// A conductor that is away for a while.
    Return(Id),
    /// A delayed or paused request. It stays last, for [`Agenda::delays_a_request`].
    Request(u64),
}

/// One line of work on a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Job {
    pub node: Id,
    pub lane: Lane,
}

/// A client may change a node's power while an operation on it waits, so there are two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lane {
    Provision,
    Power,
}

/// What a rule does to a timer.
#[derive(Clone, Copy)]
pub enum Hold {
    Pause,
    Delay(Duration),
}

/// A deadline, with ties broken by the order in which they were set.
type Slot = (Timestamp, u64);

#[derive(Clone)]
pub(super) struct Timer {
    /// The time left as of `since`: the normal time, then each rule's delay.
    pub left: Vec<(Option<RuleId>, Duration)>,
    /// The time left until it is overdue, whatever the delays.
    pub limit: Option<Duration>,
    pub since: Timestamp,
    pub pauses: Vec<RuleId>,
    pub slot: Option<Slot>,
}

impl Timer {
    fn total(&self) -> Duration {
        self.left.iter().fold(Duration::ZERO, |sum, &(_, span)| sum.saturating_add(span))
    }

    fn delays(&self) -> impl Iterator<Item = RuleId> {
        self.left.iter().filter_map(|(rule, _)| *rule)
    }

    fn rules(&self) -> impl Iterator<Item = RuleId> {
        self.pauses.iter().copied().chain(self.delays())
    }

    fn is_too_long(&self) -> bool {
        self.limit.is_some_and(|limit| limit < self.total())
    }
}

#[derive(Clone)]
pub struct Agenda {
    now: Timestamp,
    timers: BTreeMap<Owner, Timer>,
    heap: BTreeMap<Slot, Owner>,
    /// Each rule with each owner that it pauses or delays.
    holds: BTreeSet<(RuleId, Option<Owner>)>,
    slots_given: u64,
}

/// `at + span`, or the end of time.
pub fn later(at: Timestamp, span: Duration) -> Timestamp {
    at.checked_add(span).unwrap_or(Timestamp::MAX)
}

impl Agenda {
    pub fn new(now: Timestamp) -> Self {
        let (timers, heap, holds) = Default::default();
        Self { now, timers, heap, holds, slots_given: 0 }
    }

    pub fn now(&self) -> Timestamp {
        self.now
    }

    pub fn next_deadline(&self) -> Option<Timestamp> {
        self.heap.first_key_value().map(|((at, _), _)| *at)
    }

    /// Moves the clock to the next timer due by `limit` and returns its owner, or else to `limit`.
    pub fn pop(&mut self, limit: Timestamp) -> Option<Owner> {
        let Some(due) = self.heap.first_entry().filter(|first| first.key().0 <= limit) else {
            self.now = self.now.max(limit);
            return None;
        };
        let ((at, _), owner) = due.remove_entry();
        self.now = self.now.max(at);
        let overdue = self.remove(owner).is_some_and(|timer| timer.is_too_long());
        Some(match owner {
            Owner::Work(job) if overdue => Owner::Overdue(job),
            _ => owner,
        })
    }

    /// Sets `owner`'s timer, in place of any that it had.
    pub fn start(&mut self, owner: Owner, span: Duration) {
        self.start_limited(owner, span, None);
    }

    pub fn start_limited(&mut self, owner: Owner, span: Duration, limit: Option<Duration>) {
        self.cancel(owner);
        let left = vec![(None, span)];
        self.put(owner, Timer { left, limit, since: self.now, pauses: vec![], slot: None });
    }

    pub fn cancel(&mut self, owner: Owner) {
        self.take(owner);
    }

    /// Gives what is left of a timer to another owner, with the rules that hold it.
    pub fn hand_over(&mut self, from: Owner, to: Owner) {
        if let Some(timer) = self.take(from) {
            self.cancel(to);
            self.put(to, timer);
        }
    }

    pub fn hold(&mut self, owner: Owner, rule: RuleId, hold: Hold) {
        if let Some(mut timer) = self.take(owner) {
            match hold {
                Hold::Pause => timer.pauses.push(rule),
                Hold::Delay(span) => timer.left.push((Some(rule), span)),
            }
            self.put(owner, timer);
        }
    }

    /// Ends the pauses and delays that the chosen rules have put on `owner`.
    pub fn release(&mut self, owner: Owner, chosen: impl Fn(RuleId) -> bool) {
        if let Some(mut timer) = self.take(owner) {
            timer.pauses.retain(|&rule| !chosen(rule));
            timer.left.retain(|(rule, _)| !rule.is_some_and(&chosen));
            self.put(owner, timer);
        }
    }

    pub fn held_by(&self, rule: RuleId) -> Vec<Owner> {
        let held = self.holds.range((rule, None)..).take_while(|(own, _)| *own == rule);
        held.filter_map(|(_, owner)| *owner).collect()
    }

    pub fn delays(&self, owner: Owner) -> Vec<RuleId> {
        self.timers.get(&owner).into_iter().flat_map(Timer::delays).collect()
    }

    pub fn jobs(&self) -> Vec<Job> {
        let job = |owner: &Owner| if let Owner::Work(job) = owner { Some(*job) } else { None };
        self.timers.keys().map_while(job).collect()
    }

    pub fn has(&self, owner: Owner) -> bool {
        self.timers.contains_key(&owner)
    }

    pub fn pauses(&self, owner: Owner) -> &[RuleId] {
        self.timers.get(&owner).map_or(&[], |timer| &timer.pauses)
    }

    pub fn is_paused(&self, owner: Owner) -> bool {
        !self.pauses(owner).is_empty()
    }

    /// Every timer: those that run in the order in which they are due, and then the paused.
    pub(super) fn in_order(&self) -> impl Iterator<Item = (Owner, &Timer)> {
        let running = self.heap.values().filter_map(|owner| self.timers.get_key_value(owner));
        let paused = self.timers.iter().filter(|(_, timer)| timer.slot.is_none());
        running.chain(paused).map(|(&owner, timer)| (owner, timer))
    }

    /// Whether a deadline lies ahead, other than one of Ironic's periodic looks at a BMC.
    pub fn has_work_in_progress(&self) -> bool {
        self.heap
            .values()
            .rev()
            .any(|owner| !matches!(owner, Owner::PowerSync(_) | Owner::StaleError(_)))
    }

    /// Whether a deadline lies ahead that a client could be waiting for.
    pub fn has_news_ahead(&self) -> bool {
        self.heap.values().any(|owner| !matches!(owner, Owner::StaleError(_)))
    }

    /// Cancels every timer of a node.
    pub fn forget(&mut self, node: Id) {
        let work = |lane| Owner::Work(Job { node, lane });
        let lanes = [Lane::Provision, Lane::Power].map(work);
        for owner in lanes.into_iter().chain([Owner::PowerSync(node), Owner::StaleError(node)]) {
            self.cancel(owner);
        }
    }

    pub fn delays_a_request(&self) -> bool {
        self.timers.range(Owner::Request(0)..).any(|(_, timer)| timer.slot.is_some())
    }

    fn remove(&mut self, owner: Owner) -> Option<Timer> {
        let timer = self.timers.remove(&owner)?;
        timer.rules().for_each(|rule| _ = self.holds.remove(&(rule, Some(owner))));
        Some(timer)
    }

    /// Removes a timer, with its time left brought up to date.
    fn take(&mut self, owner: Owner) -> Option<Timer> {
        let mut timer = self.remove(owner)?;
        if let Some(slot) = timer.slot.take() {
            self.heap.remove(&slot);
            let mut passed = self.now.duration_since(timer.since).unsigned_abs();
            timer.limit = timer.limit.map(|limit| limit.saturating_sub(passed));
            for (_, left) in &mut timer.left {
                (*left, passed) = (left.saturating_sub(passed), passed.saturating_sub(*left));
            }
        }
        timer.since = self.now;
        Some(timer)
    }

    /// Sets the timer of an owner that has none.
    pub(super) fn put(&mut self, owner: Owner, mut timer: Timer) {
        if timer.pauses.is_empty() {
            let due = later(timer.since, timer.total().min(timer.limit.unwrap_or(Duration::MAX)));
            self.slots_given += 1;
            timer.slot = Some((due, self.slots_given));
            self.heap.insert((due, self.slots_given), owner);
        }
        self.holds.extend(timer.rules().map(|rule| (rule, Some(owner))));
        self.timers.insert(owner, timer);
    }
}
