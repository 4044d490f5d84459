//! P9: how many Machines a pool may have, and how many must keep running.
//!
//! No operator can act on a change before it has seen it. So a write is judged by the loosest bounds
//! since the operator last caught up, and is not blamed for Machines that others have taken down since.

use std::collections::BTreeMap;

use pyrite_operator::seam::{Key, Kind};
use serde_json::Value;

use super::{is_ready, may_create, owner, replicas, uid};
use crate::cluster::{Change, is_terminating};
use crate::promises::Promise::P9;
use crate::promises::terms::{DELETE_MACHINE, is_annotated};
use crate::promises::verdict::Verdict;
use crate::promises::{Actor, Excuse};

#[derive(Clone, Copy, Default)]
pub struct Bounds {
    /// With those that are being deleted.
    most: u64,
    /// Of a deployment, those that run. Of a set, those that are not deleted.
    pub least: u64,
}

#[derive(Clone, Default)]
struct Tally {
    key: Option<Key>,
    /// The UID of a set's deployment.
    above: Option<String>,
    bounds: Bounds,
    present: u64,
    alive: u64,
    ready: u64,
    since: Window,
}

/// What has happened since the operator last caught up.
#[derive(Clone, Default)]
struct Window {
    loosest: Bounds,
    /// Machines that were deleted by others, or stopped running.
    lost: u64,
    /// Machines that began to run, and so may have been given up while they did not.
    matured: u64,
    /// Its size has changed or its surge has been withdrawn, so marked Machines may go first.
    is_rescaled: bool,
    is_edited: bool,
    /// Late writes that were decided on an earlier spec. Each may put the pool off by one Machine.
    strays: u64,
}

/// By UID.
#[derive(Clone, Default)]
pub struct Tallies(BTreeMap<String, Tally>);

impl Bounds {
    pub fn of_deployment(deployment: &Value) -> Self {
        let (wanted, strategy) = (replicas(deployment), &deployment["spec"]["strategy"]);
        let hundredths = |field: &str| {
            let given = &strategy["rollingUpdate"][field];
            let percent = given.as_str().and_then(|it| it.strip_suffix('%')?.parse::<u64>().ok());
            percent
                .map(|it| it.saturating_mul(wanted))
                .or(given.as_u64().map(|it| it.saturating_mul(100)))
        };
        let surge = hundredths("maxSurge").map_or(1, |it| it.div_ceil(100));
        let (surge, unavailable) = match (surge, hundredths("maxUnavailable").unwrap_or(0) / 100) {
            _ if strategy["type"] == "OnDelete" => (0, 0),
            (0, 0) => (0, 1),
            given => given,
        };
        Self { most: wanted + surge, least: wanted.saturating_sub(unavailable) }
    }

    fn of_set(set: &Value) -> Self {
        Self { most: if may_create(set) { replicas(set) } else { 0 }, least: replicas(set) }
    }

    fn or(self, other: Self) -> Self {
        Self { most: self.most.max(other.most), least: self.least.min(other.least) }
    }
}

impl Tallies {
    pub fn changed(&mut self, verdict: &Verdict, change: &Change, actor: Actor) {
        if actor.is_late() && [Kind::MACHINE, Kind::MACHINE_SET].contains(&change.kind) {
            self.0
                .values_mut()
                .for_each(|Tally { since, .. }| since.strays += u64::from(since.is_edited));
        }
        let (old, new) = (change.old.as_deref(), change.new.as_deref());
        match (change.kind, new) {
            (Kind::MACHINE, _) => self.machine_changed(verdict, old, new, actor),
            (Kind::MACHINE_SET, Some(set)) => {
                self.pool_changed(old, set, Bounds::of_set(set)).above = Some(owner(set).into());
            }
            (Kind::MACHINE_DEPLOYMENT, Some(pool)) => {
                self.pool_changed(old, pool, Bounds::of_deployment(pool));
            }
            _ => {}
        }
    }

    pub fn caught_up(&mut self) {
        for tally in self.0.values_mut() {
            let mut loosest = tally.bounds;
            // A surge that was allowed when it began is not cut short.
            if tally.above.is_none() {
                loosest.most = loosest.most.max(tally.present);
            }
            tally.since = Window { loosest, ..Window::default() };
        }
    }

    fn pool_changed(&mut self, old: Option<&Value>, new: &Value, bounds: Bounds) -> &mut Tally {
        let tally = self.0.entry(uid(new).into()).or_default();
        tally.key = Some(Key::of(new));
        tally.since.is_rescaled |= bounds.most < tally.bounds.most;
        tally.bounds = bounds;
        tally.since.loosest = old.map_or(bounds, |_| tally.since.loosest.or(bounds));
        tally.since.is_rescaled |= old.is_some_and(|old| replicas(old) != replicas(new));
        tally.since.is_edited |= old.is_some_and(|old| old["spec"] != new["spec"]);
        tally
    }

    fn machine_changed(
        &mut self,
        verdict: &Verdict,
        old: Option<&Value>,
        new: Option<&Value>,
        actor: Actor,
    ) {
        let Some(machine) = new.or(old) else { return };
        let [[was_present, was_alive, was_ready], [present, alive, ready]] = [old, new].map(|it| {
            [it.is_some(), it.is_some_and(|it| !is_terminating(it)), it.is_some_and(is_ready)]
        });
        let is_ours = actor.is_operator();
        let (is_created, is_deleted) = (present && !was_present, was_alive && !alive);
        let is_marked = is_annotated(machine, DELETE_MACHINE);

        let (mut pool, mut matured) = (Some(owner(machine).to_owned()), 0);
        while let Some(tally) = pool.and_then(|uid| self.0.get_mut(&uid)) {
            let shift = |count: u64, was: bool, is: bool| {
                (count + u64::from(is)).saturating_sub(was.into())
            };
            tally.present = shift(tally.present, was_present, present);
            tally.alive = shift(tally.alive, was_alive, alive);
            tally.ready = shift(tally.ready, was_ready, ready);
            let since = &mut tally.since;
            let is_excused = is_deleted && (!is_ours || (is_marked && since.is_rescaled));
            since.lost += u64::from(is_excused || (was_ready && !ready && !is_deleted));
            since.matured += u64::from(ready && !was_ready);

            let (left, counts, what) = match tally.above {
                Some(_) => (tally.alive, is_deleted, "are left"),
                None => (tally.ready + matured, is_deleted && was_ready, "run"),
            };
            let Bounds { most, least } = since.loosest;
            let (off_by, fault) = match () {
                () if is_created => (
                    tally.present.saturating_sub(most),
                    format!("it has {} Machines, and may have {most}", tally.present),
                ),
                () if counts && !is_excused => (
                    least.saturating_sub(left + since.lost),
                    format!("{} was deleted, and fewer than {least} {what}", Key::of(machine).name),
                ),
                () => (0, String::new()),
            };
            if is_ours && (is_created || is_deleted) {
                verdict.test(P9);
            }
            if let Some(key) = tally.key.as_ref().filter(|_| is_ours && off_by > 0) {
                verdict.fail_unless(
                    Excuse::LateRequest.when(off_by <= since.strays),
                    P9,
                    key,
                    fault,
                );
            }
            (pool, matured) = (tally.above.clone(), since.matured);
        }
    }
}
