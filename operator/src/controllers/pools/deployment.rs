//! Rolling a pool from one template to the next.
//!
//! One set changes size at a time, and only once every set has carried out its last change.

use serde_json::Value;

use super::history::History;
use super::set::is_settled;
use super::{Action, DISABLE_CREATE, DRAINING, REVISION, is_on, pools_above, progress, rollout};
use crate::Settings;
use crate::cache::Cache;
use crate::controllers::{Controller, Flow, View, rest, soon, write, write_and_tell};
use crate::crd::{MachineDeployment, MachineSetSpec, StrategyType};
use crate::object::{Event, links, meta};
use crate::seam::{Key, Kind, Request};
use crate::validate::{self, Goal};

pub const CONTROLLER: Controller = Controller {
    name: "machinedeployment",
    kind: Kind::MACHINE_DEPLOYMENT,
    is_enabled: |settings| settings.machines,
    watches: &[Kind::MACHINE_DEPLOYMENT, Kind::MACHINE_SET, Kind::MACHINE, Kind::HOST],
    woken_by,
    decide,
};

fn woken_by(cache: &Cache, _: &Settings, kind: Kind, object: &Value) -> Vec<Key> {
    let above = |set: &Value| links::controller_key(set, Kind::MACHINE_DEPLOYMENT);
    match kind {
        Kind::MACHINE_SET => pools_above(object, Kind::MACHINE_DEPLOYMENT, "-r"),
        Kind::MACHINE => {
            let set = links::controller_key(object, Kind::MACHINE_SET);
            Vec::from_iter(set.and_then(|set| above(cache.get(Kind::MACHINE_SET, &set)?)))
        }
        // Whether there is a free host is part of the status.
        Kind::HOST if links::is_free(object) => {
            let namespace = Key::of(object).namespace;
            let beside = cache.list(Kind::MACHINE_DEPLOYMENT, Some(&namespace));
            beside.map(|(key, _)| key.clone()).collect()
        }
        Kind::HOST => Vec::new(),
        _ => vec![Key::of(object)],
    }
}

fn decide(view: &View, key: &Key) -> Flow {
    let found = view.stored::<MachineDeployment>(key).filter(|it| !meta::is_terminating(it));
    let Some(deployment) = &found else { return rest() };
    let (goal, history) = (validate::deployment_desired(deployment), History::of(view, deployment));
    let shares = history.shares(view);
    let planner = goal.as_ref().ok().map(|goal| Planner { view, goal, history: &history });
    let next = planner.and_then(|planner| planner.next_change(&shares));
    // The reply to an earlier change may have been lost. The status waits for these reads too,
    // or it would swing between them and a lagging cache, and each write would wake the next.
    if next.is_some() {
        view.read(Kind::MACHINE_DEPLOYMENT, key)?;
        for set in &history.sets {
            view.read(Kind::MACHINE_SET, &set.key())?;
        }
    }
    // While many Machines change, a reconcile that stored each new count would never get further.
    if !view.has_written(Kind::MACHINE_DEPLOYMENT, key) {
        let is_at_rest = next.is_none() && history.sets.iter().all(is_settled);
        progress::report(view, deployment, &goal, &history, &shares, is_at_rest)?;
    }
    let Some(Change(request, event)) = next else { return rest() };
    match (&request, event) {
        (Request::Create(kind, set), _) if view.get(*kind, &Key::of(set)).is_some() => soon(),
        (_, Some(event)) => write_and_tell(request, event.request(deployment, view.now)),
        (_, None) => write(request),
    }
}

struct Change(Request, Option<Event>);

struct Planner<'a> {
    view: &'a View<'a>,
    goal: &'a Goal,
    history: &'a History<'a>,
}

impl Planner<'_> {
    fn next_change(&self, shares: &[rollout::Share]) -> Option<Change> {
        let is_settled = self.history.sets.iter().all(is_settled);
        (self.make_current())
            .or_else(|| self.annotate())
            .or_else(|| is_settled.then(|| self.resize(shares).or_else(|| self.prune(shares)))?)
    }

    /// From here on, the set with the highest revision is the current one.
    fn make_current(&self) -> Option<Change> {
        let is_current = self.history.sets.last().is_some_and(|set| self.history.is_updated(set));
        if is_current || self.goal.is_paused {
            return None;
        }
        let revision = self.history.next_revision();
        let (request, how) = match self.history.best_updated() {
            Some(set) => {
                let again = meta::with_annotation(set, REVISION, &revision.to_string());
                (Request::Update(Kind::MACHINE_SET, again), "returns to")
            }
            None => (Request::Create(Kind::MACHINE_SET, self.history.new_set(self.view)), "is"),
        };
        let message = format!("Revision {revision} {how} the set {}", request.target().1.name);
        Some(Change(request, Some(Action::NewRevision.event(message))))
    }

    /// These follow from the strategy and the sets as they are now, never from what happened.
    fn annotate(&self) -> Option<Change> {
        let History { sets, .. } = self.history;
        sets.iter().enumerate().find_map(|(place, set)| {
            let is_old = place + 1 < sets.len();
            // A cut that is under way kept enough Machines running only in the order of a drain.
            let is_midway = is_on(set, DRAINING) && !is_settled(set);
            let wanted = [
                (DISABLE_CREATE, is_old && self.goal.strategy == StrategyType::OnDelete),
                (DRAINING, is_midway || (is_old && self.goal.is_rolling())),
            ];
            let is_right =
                |(name, on): &(&str, bool)| meta::annotation(set, name) == on.then_some("true");
            if wanted.iter().all(is_right) {
                return None;
            }
            let edited = wanted.iter().fold(Value::clone(set), |set, (name, on)| match on {
                true => meta::with_annotation(&set, name, "true"),
                false => meta::without_annotation(&set, name),
            });
            Some(Change(Request::Update(Kind::MACHINE_SET, edited), None))
        })
    }

    /// Old sets come first, so the current one grows only into room that they have really left.
    fn resize(&self, shares: &[rollout::Share]) -> Option<Change> {
        let mut resized = shares.to_vec();
        if self.goal.is_rolling() && self.would_replace_like_with_like(shares) {
            let (strategy, selector) = (StrategyType::OnDelete, Default::default());
            rollout::resize(&Goal { strategy, surge: 0, selector, ..*self.goal }, &mut resized);
        } else {
            rollout::resize(self.goal, &mut resized);
        }
        let mut sizes = self.history.sets.iter().zip(shares.iter().zip(resized));
        let (set, (from, to)) = sizes.find(|(_, (from, to))| from.replicas != to.replicas)?;
        let (name, from, to) = (set.key().name, from.replicas, to.replicas);
        let replicas = Some(to.try_into().ok()?);
        let edited = set.with_spec(&MachineSetSpec { replicas, ..set.spec().clone() });
        let event = Action::SetScaled.event(format!("Scaled the set {name} from {from} to {to}"));
        Some(Change(Request::Update(Kind::MACHINE_SET, edited), Some(event)))
    }

    /// Whether old sets have Machines, but only of the present template.
    fn would_replace_like_with_like(&self, shares: &[rollout::Share]) -> bool {
        let old = self.history.sets.iter().zip(shares).rev().skip(1);
        let mut in_use = old.filter(|(_, share)| share.replicas > 0).peekable();
        in_use.peek().is_some() && in_use.all(|(set, _)| self.history.is_updated(set))
    }

    fn prune(&self, shares: &[rollout::Share]) -> Option<Change> {
        let (_, old) = self.history.sets.split_last()?;
        let is_empty = |share: &rollout::Share| share.replicas == 0 && share.census.present == 0;
        let newest_first = old.iter().zip(shares).rev();
        let mut empty = newest_first.filter(|(_, share)| is_empty(share));
        let (set, _) = empty.nth(self.goal.history_limit)?;
        Some(Change(Request::Delete(Kind::MACHINE_SET, set.key(), meta::uid(set).into()), None))
    }
}
