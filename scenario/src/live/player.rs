//! Making the moves of a plan.
//!
//! In process a wait is tested after every event. Here the system runs on while we look, so a wait
//! goes through all that was recorded since the user last acted, and a passing state is not missed.

use std::collections::{BTreeMap, BTreeSet};
use std::pin::Pin;
use std::time::Duration;

use futures::FutureExt;
use futures::future::{FusedFuture, OptionFuture, join_all};
use pyrite_api_spec::admin::Span;
use pyrite_operator::seam::{Clock, Key, Kind, Object, SystemClock};

use super::System;
use super::cleanup::Cleanup;
use super::plan::{Move, Op, Plan, pause};
use super::record::Record;
use super::sight::{Sight, own_server, passed, standing};
use crate::actions::Action;
use crate::file::{Check, Condition, Scenario};
use crate::promises::Promise;
use crate::report::Failure;
use crate::timeline::describe_step;

/// How long one `/admin/wait` lasts before it is sent again.
const LONG_POLL: Duration = Duration::from_secs(20);

type Interrupted<'a> = Pin<&'a mut dyn FusedFuture<Output = ()>>;

pub struct Player<'a, 'r> {
    system: &'a System,
    plan: &'a Plan,
    record: &'r mut Record<'a>,
    cleanup: &'r mut Cleanup,
    timeout: Duration,
    /// Where the story stands: the oldest version of each host, and the oldest entry, that count.
    places: BTreeMap<Key, usize>,
    entry: usize,
    /// The hosts whose place is where the last wait or write left them, however they went on.
    pinned: BTreeSet<Key>,
    /// Whether the user has acted since the last wait.
    acting: bool,
    nevers: Vec<Never<'a>>,
}

struct Never<'a> {
    step: usize,
    check: &'a Check,
    /// The first version and the first entry that it has not been judged on.
    version: usize,
    entry: usize,
}

/// Why a run ends early.
enum Stop {
    /// What was seen instead of what the present step wanted.
    Step(String),
    Never(usize, String),
    Breach(Promise, String),
}

impl From<String> for Stop {
    fn from(seen: String) -> Self {
        Self::Step(seen)
    }
}

impl<'a, 'r> Player<'a, 'r> {
    pub fn new(
        system: &'a System,
        plan: &'a Plan,
        record: &'r mut Record<'a>,
        cleanup: &'r mut Cleanup,
        timeout: Duration,
    ) -> Self {
        let (places, pinned, nevers) = Default::default();
        Self {
            system,
            plan,
            record,
            cleanup,
            timeout,
            places,
            entry: 0,
            pinned,
            acting: false,
            nevers,
        }
    }

    /// Only a wait is cut short by `interrupted`: a write that was dropped could outlive the clean-up.
    pub async fn play(
        mut self,
        scenario: &Scenario,
        mut interrupted: Interrupted<'_>,
    ) -> Result<(), Box<Failure>> {
        let failure = |step, stop| {
            Box::new(match stop {
                Stop::Step(seen) => Failure::of_step(scenario, step, seen),
                Stop::Never(step, seen) => Failure::of_step(scenario, step, seen),
                Stop::Breach(promise, seen) => Failure::of_promise(scenario, step, promise, seen),
            })
        };
        self.set_up(scenario).await.map_err(|seen| {
            let expected = "the namespace and the simulator can be set up".into();
            Failure { expected, ..Failure::of_step(scenario, 0, seen) }
        })?;
        for it in &self.plan.moves {
            self.announce(scenario, it);
            self.make(it, &mut interrupted).await.map_err(|stop| failure(it.step, stop))?;
        }
        self.finish().await.map_err(|stop| failure(scenario.steps.len(), stop))
    }

    async fn set_up(&mut self, scenario: &Scenario) -> Result<(), String> {
        let simulator = &self.system.simulator;
        self.cleanup.open_namespace(self.system, self.plan).await?;
        if scenario.ironic != Default::default() {
            self.cleanup.will_configure(&simulator.settings().await?, &scenario.ironic)?;
            simulator.configure(&scenario.ironic).await?;
        }
        Ok(())
    }

    fn announce(&mut self, scenario: &Scenario, it: &Move) {
        let Some(step) = scenario.steps.get(it.step) else { return };
        match &it.op {
            Op::Hold(host) => {
                self.record.note(Some(host), "paused, to be changed in one go".into())
            }
            Op::Release(host) => self.record.note(Some(host), "no longer paused".into()),
            Op::Declare(_) => {}
            Op::LeftOut => self.record.note(None, format!("left out: {}", describe_step(step))),
            _ => self.record.timeline.step(SystemClock.now(), step),
        }
    }

    async fn make(&mut self, it: &'a Move, interrupted: &mut Interrupted<'_>) -> Result<(), Stop> {
        if interrupted.now_or_never().is_some() {
            return Err(Stop::Step("interrupted".into()));
        }
        match &it.op {
            Op::Wait(check) => self.wait(check, interrupted).await,
            Op::Expect(check) => self.expect(check).await,
            Op::Never(check) => {
                let version = self.present(check).await?;
                self.refresh().await?;
                let entry = if self.acting { self.entry } else { self.record.entries.len() };
                self.nevers.push(Never { step: it.step, check, version, entry });
                self.refresh().await
            }
            Op::LeftOut => Ok(()),
            op => {
                self.refresh().await?;
                if !std::mem::replace(&mut self.acting, true) {
                    let latest = |host: &Key| (host.clone(), self.record.versions(host).len() - 1);
                    self.places = self.plan.hosts().map(latest).collect();
                    self.entry = self.record.entries.len();
                    self.pinned.clear();
                }
                Ok(self.act(op).await?)
            }
        }
    }

    async fn act(&mut self, op: &Op) -> Result<(), String> {
        let System { cluster, simulator } = self.system;
        match op {
            Op::Write(actions) => {
                if let [Action::Apply(kind, secret), Action::Create(_, host)] = &actions[..] {
                    self.clear_away(*kind, &Key::of(secret), &Key::of(host)).await?;
                }
                for action in actions {
                    let (kind, key) = action.target();
                    self.cleanup.objects.insert((kind, key.clone()));
                    let written = cluster.act(action).await.map_err(|error| error.to_string())?;
                    if kind == Kind::HOST {
                        self.pin(&key, written).await?;
                    }
                }
                Ok(())
            }
            Op::Hold(host) | Op::Release(host) => {
                let patch = pause(matches!(op, Op::Hold(_)).then_some(""));
                let patch = Action::Patch(Kind::HOST, host.clone(), patch);
                let written = cluster.act_if_present(&patch).await;
                self.pin(host, written.map_err(|error| error.to_string())?).await
            }
            Op::Declare(server) => simulator.declare_server(server).await,
            Op::Rule(rules) => {
                self.cleanup.rules.extend(rules.iter().filter_map(|rule| rule.name.clone()));
                all(rules.iter().map(|rule| simulator.add_rule(rule))).await
            }
            Op::Unrule(names) => {
                // The simulator refuses a question about a rule that is gone.
                let rule_of = |never: &Never| never.check.standing()?.1.rule.clone();
                self.nevers.retain(|it| rule_of(it).is_none_or(|it| !names.contains(&it)));
                all(names.iter().map(|name| simulator.remove_rule(name))).await
            }
            Op::Restart(restart) => {
                let nodes = simulator.node_names().await?;
                match nodes.iter().find(|node| self.plan.host_of_node(node).is_none()) {
                    Some(node) => Err(format!("the node {node} has appeared, and is not ours")),
                    None => simulator.restart(restart.clone()).await,
                }
            }
            Op::Server(host, change) => {
                let server = own_server(self.system, self.plan, self.record, host).await?;
                let server = server.ok_or_else(|| format!("{} has no server yet", host.0))?;
                simulator.change_server(&server.id, change).await
            }
            Op::Request(request) => {
                let method = request.method.to_ascii_uppercase().parse();
                let method = method.map_err(|_| "that is not an HTTP method")?;
                let answer = simulator.call(method, &request.path, request.body.as_ref()).await;
                answer.or_else(|why| if request.may_fail { Ok(()) } else { Err(why) })
            }
            Op::Wait(_) | Op::Expect(_) | Op::Never(_) | Op::LeftOut => Ok(()),
        }
    }

    /// The garbage collector may be about to delete the Secret of an earlier host of the same name.
    async fn clear_away(&self, kind: Kind, secret: &Key, host: &Key) -> Result<(), String> {
        let (cluster, versions) = (&self.system.cluster, self.record.versions(host));
        if versions.len() > 1 && self.record.latest(host).is_none() {
            let deleted = cluster.act_if_present(&Action::Delete(kind, secret.clone())).await;
            deleted.map_err(|error| error.to_string())?;
            let gone = tokio::time::timeout(LONG_POLL, cluster.until_gone(kind, secret)).await;
            gone.map_err(|_| format!("a finalizer holds {}, of an earlier host", secret.name))?;
        }
        Ok(())
    }

    async fn pin(&mut self, host: &Key, written: Option<Object>) -> Result<(), String> {
        let place = self.record.catch_up(host, written.as_deref()).await?;
        self.places.insert(host.clone(), place);
        self.pinned.insert(host.clone());
        Ok(())
    }

    fn host_of(&self, check: &Check) -> Option<Key> {
        check.host().map(|host| self.plan.scope.host(host))
    }

    /// The place of the version that the check's host has at this point of the story.
    async fn present(&mut self, check: &Check) -> Result<usize, String> {
        let Some(host) = self.host_of(check) else { return Ok(0) };
        let latest = self.record.read_afresh(&host).await?;
        Ok(self
            .places
            .get(&host)
            .copied()
            .filter(|_| self.pinned.contains(&host))
            .unwrap_or(latest))
    }

    /// The first version from place `from` on for which the check holds. Otherwise what the last
    /// one shows.
    fn search(&self, check: &Check, sight: &mut Sight, from: usize) -> Result<usize, String> {
        let Some(host) = self.host_of(check) else { return check.judge(sight).map(|()| 0) };
        let versions = self.record.versions(&host);
        let mut seen = String::new();
        for (place, version) in versions.iter().enumerate().skip(from.min(versions.len() - 1)) {
            sight.host = version.object.clone();
            match check.judge(sight) {
                Ok(()) => return Ok(place),
                Err(instead) => seen = instead,
            }
        }
        Err(seen)
    }

    async fn expect(&mut self, check: &Check) -> Result<(), Stop> {
        let place = self.present(check).await?;
        self.refresh().await?;
        let mut sight = Sight::take(self.system, self.plan, self.record, check).await?;
        let version = |host| self.record.versions(&host).get(place)?.object.clone();
        sight.host = self.host_of(check).and_then(version);
        Ok(check.judge(&sight)?)
    }

    async fn wait(&mut self, check: &Check, interrupted: &mut Interrupted<'_>) -> Result<(), Stop> {
        let host = self.host_of(check);
        let from = host.as_ref().and_then(|host| self.places.get(host).copied()).unwrap_or(0);
        let mut deadline = std::pin::pin!(tokio::time::sleep(self.timeout));
        self.acting = false;
        self.pinned.clear();
        loop {
            self.refresh().await?;
            let mut sight = Sight::take(self.system, self.plan, self.record, check).await?;
            let entry = passed(self.plan, self.record, check, self.entry);
            sight.unmet.take_if(|_| entry.is_some());
            let seen = match self.search(check, &mut sight, from) {
                Ok(place) => {
                    self.entry = entry.unwrap_or(self.entry);
                    self.places.extend(host.clone().map(|host| (host, place)));
                    self.pinned.extend(host);
                    return Ok(());
                }
                Err(seen) => seen,
            };
            // Not all that the simulator judges leaves an entry in the journal: a lock does not.
            let pending = standing(self.plan, check).filter(|_| sight.unmet.is_some());
            let poll = pending.as_ref().map(|wait| self.system.simulator.wait(wait, LONG_POLL));
            tokio::select! {
                biased;
                () = &mut *interrupted => return Err(format!("interrupted; {seen}").into()),
                () = &mut deadline => {
                    return Err(format!("after {}, {seen}", Span(self.timeout)).into());
                }
                news = self.record.news() => news?,
                Some(polled) = OptionFuture::from(poll) => drop(polled?),
            }
        }
    }

    /// Brings the record up to date, and holds it against the promises and every `never`.
    async fn refresh(&mut self) -> Result<(), Stop> {
        self.record.refresh().await?;
        if let Some((promise, seen)) = self.record.breach.take() {
            return Err(Stop::Breach(promise, seen));
        }
        for index in 0..self.nevers.len() {
            let Never { step, check, version, entry } = self.nevers[index];
            let mut sight = Sight::take(self.system, self.plan, self.record, check).await?;
            // An old version, or an old entry, need not have gone with how the rest stands now.
            let on_rest = check.conditions.iter().any(|it| {
                it.subject().is_some() && !matches!(it, Condition::Host(..) | Condition::Event(..))
            });
            let is_lone = check
                .conditions
                .iter()
                .all(|it| matches!(it, Condition::Simulator(..) | Condition::Requests(..)));
            let from = if on_rest { usize::MAX } else { version };
            sight
                .unmet
                .take_if(|_| is_lone && passed(self.plan, self.record, check, entry).is_some());
            if self.search(check, &mut sight, from).is_ok() {
                return Err(Stop::Never(step, "it came to hold".into()));
            }
            let judged = self.host_of(check).map_or(0, |host| self.record.versions(&host).len());
            (self.nevers[index].version, self.nevers[index].entry) =
                (judged, self.record.entries.len());
        }
        Ok(())
    }

    /// The last versions may still be on their way.
    async fn finish(&mut self) -> Result<(), Stop> {
        for host in self.plan.hosts() {
            self.record.read_afresh(host).await?;
        }
        self.refresh().await?;
        self.record.check_strays().await?;
        self.refresh().await
    }
}

/// Lets every request end, even after one has failed.
async fn all(
    requests: impl Iterator<Item: Future<Output = Result<(), String>>>,
) -> Result<(), String> {
    join_all(requests).await.into_iter().collect()
}
