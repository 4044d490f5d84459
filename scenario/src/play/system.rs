//! The operator, the simulator and the embedded cluster on one clock, one event at a time.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use pyrite_api_spec::ProvisionState as State;
use pyrite_api_spec::admin::{self, ClockMode, Config, RuleId};
use pyrite_operator::seam::{Key, Kind, Timer};
use pyrite_operator::{Settings, Shard};
use pyrite_simulator::Simulator;
use pyrite_simulator::process::Service;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::flights::Flight;
use super::outside::{Moment, Outside};
use super::process::{Process, Sleep};
use super::snapshot::Tally;
use super::traps::Traps;
use crate::check::Answered;
use crate::cluster::Embedded;
use crate::file::{HostName, Scenario};
use crate::kinds::POOL_KINDS;
use crate::names::{host_of_node, is_about_pool, subject_of};
use crate::promises::{Actor, Judge, World, pools, terms};
use crate::time::later;
use crate::timeline::{Lane, Timeline};

/// Something that has failed this often in a row, with nobody stepping in, will fail again.
const HOPELESS_AFTER: u32 = 10;
/// A poll that was skipped comes this long after the change that gives it something to see.
const REACTION: Duration = Duration::from_millis(1);

pub fn shard(name: &str) -> Result<Shard, String> {
    Shard::new(name, &format!("{}={name}", terms::SHARD))
}

fn settings(scenario: &Scenario) -> Settings {
    let (mut settings, options) = (Settings::default(), &scenario.operator);
    settings.machines = scenario.has_pools();
    settings.provisioning_limit = options.provisioning_limit.unwrap_or(settings.provisioning_limit);
    settings.max_provisioning_retries =
        options.max_provisioning_retries.unwrap_or(settings.max_provisioning_retries);
    settings.build_preprov_image = options.build_preprov_image;
    settings.host_claims = options.host_claims;
    settings.shard = options.shard.as_ref().and_then(|name| shard(name).ok());
    if options.agent_images {
        let url = |extension| format!("http://images.test/agent.{extension}");
        settings.ramdisk.kernel_and_initrd = Some((url("kernel"), url("initramfs")));
        settings.ramdisk.iso = Some(url("iso"));
    }
    settings
}

pub struct System {
    pub now: Timestamp,
    pub simulator: Simulator,
    pub ironic: Service,
    pub cluster: Embedded,
    pub process: Process,
    /// The program under test, unless that is the operator in process.
    pub outside: Option<Outside>,
    pub flights: Vec<Flight>,
    pub traps: Traps,
    pub judge: Judge,
    pub timeline: Option<Timeline>,
    pub skew: SignedDuration,
    /// The rules that act on requests, and so can hold the operator up.
    pub request_rules: BTreeSet<RuleId>,
    /// The hosts and objects to which something has happened, if anyone asks.
    pub touched: Option<BTreeSet<Key>>,
    pub(super) tallies: RefCell<Vec<Tally>>,
    /// Grows whenever a check could come out differently.
    pub news: u64,
    /// A measure of the work done, which is the same on every computer.
    pub events: u64,
    /// In one step, if it is to be fewer than usual. Each host adds some.
    pub most_events: Option<usize>,
    settings: Settings,
    /// Picks among the events that are ready. Without it, the oldest goes first.
    chance: Option<ChaCha8Rng>,
    history_read: usize,
    /// How far the cluster's history went at the last `mark`, and the requests since.
    pub(super) marked: usize,
    pub(super) answered: Answered,
    pub(super) journal_read: u64,
    /// Where the journal stood before the last event.
    pub(super) journal_before: u64,
    revision: u64,
    /// When something last changed that a poll could find.
    changed_at: Timestamp,
    /// Until when a step of the scenario may change how a retry comes out.
    pub disturbed_until: Timestamp,
}

#[derive(Clone, Copy)]
enum Event {
    Watch(usize),
    Flight(usize),
    Collection,
    Alarm(usize),
}

impl System {
    pub fn new(
        scenario: &Scenario,
        outside: Option<Outside>,
    ) -> Result<Self, pyrite_simulator::Error> {
        let simulator = Simulator::new(Config {
            clock: ClockMode::Manual,
            seed: scenario.seed,
            ..Config::default()
        })?;
        let ironic = simulator.configure(scenario.ironic.clone())?;
        let settings = settings(scenario);
        let now = simulator.now();
        let process = match outside.as_ref().is_some_and(Outside::is_operator) {
            true => Process::absent(),
            false => Process::start(settings.clone(), SignedDuration::ZERO),
        };
        let judge =
            Judge::new(&ironic, &settings, outside.as_ref().is_some_and(|it| it.is_foreign));
        let mut system = Self {
            now,
            ironic: simulator.service(),
            revision: simulator.revision(),
            simulator,
            cluster: Embedded::new(scenario.seed),
            process,
            outside,
            flights: Vec::new(),
            traps: Traps::default(),
            judge,
            timeline: None,
            skew: SignedDuration::ZERO,
            request_rules: BTreeSet::new(),
            touched: None,
            tallies: RefCell::default(),
            news: 0,
            events: 0,
            most_events: None,
            settings,
            chance: (scenario.seed != 0).then(|| ChaCha8Rng::seed_from_u64(scenario.seed)),
            history_read: 0,
            marked: 0,
            answered: Answered::default(),
            journal_read: 0,
            journal_before: 0,
            changed_at: now,
            disturbed_until: now,
        };
        system.run_operator(None);
        Ok(system)
    }

    /// Makes one thing happen, by `limit` at the latest. False if there is nothing: the system is
    /// quiet, or with a limit, its time is up.
    pub(super) fn make_happen(&mut self, limit: Option<Timestamp>) -> bool {
        self.journal_before = self.journal_read;
        self.events += 1;
        let news = self.news;
        self.hear_program();
        // A trap has sprung, and the story must see that before the delay is over.
        if self.news != news {
            return true;
        }
        let ready = self.ready_events();
        let choice = match &mut self.chance {
            Some(chance) if ready.len() > 1 => chance.random_range(0..ready.len()),
            _ => 0,
        };
        match ready.get(choice) {
            Some(Event::Watch(index)) => self.deliver_watch(*index),
            Some(Event::Flight(index)) => self.move_flight(*index),
            Some(Event::Collection) => {
                self.collect_garbage();
                self.review_cluster(Actor::Other);
            }
            Some(Event::Alarm(index)) => {
                let _ = self.process.desk().sleeps.remove(*index).alarm.send(());
                self.run_operator(None);
            }
            None => return self.pass_time(limit),
        }
        true
    }

    /// Whether the operator is waiting out a back-off.
    pub fn is_retrying(&self) -> bool {
        self.process.desk().sleeps.iter().any(|sleep| matches!(sleep.timer, Timer::Backoff { .. }))
    }

    pub fn crash(&mut self) {
        let (now, who) =
            (self.now, if self.tests_a_controller() { "controller" } else { "operator" });
        self.note(|timeline| {
            timeline.push(now, Lane::Fault, None, format!("the {who} starts again"))
        });
        let last_words = self.outside.as_mut().map(|it| it.program.kill());
        // No trap may crash what is dead already.
        let traps = std::mem::take(&mut self.traps);
        self.dispatch(last_words.unwrap_or_default(), None);
        self.traps = traps;
        self.orphan_flights();
        match &mut self.outside {
            Some(outside) => {
                outside.trouble = outside.trouble.take().or(outside.program.restart().err());
            }
            None => self.process = Process::start(self.settings.clone(), self.skew),
        }
        self.judge.hinder();
        self.run_operator(None);
    }

    pub fn tests_a_controller(&self) -> bool {
        self.outside.as_ref().is_some_and(|it| !it.is_operator())
    }

    /// Holds back the watches of the program under test, or lets them go on.
    pub(super) fn set_stalled(&mut self, is_stalled: bool) {
        self.outside.iter_mut().for_each(|it| it.program.is_stalled = is_stalled);
        if !self.tests_a_controller() && (is_stalled || self.judge.is_stalled()) {
            self.judge.set_stalled(is_stalled);
        }
    }

    pub(super) fn expire_watches(&mut self) {
        match &mut self.outside {
            Some(outside) => outside.program.expire_watches(),
            None => self.process.desk().watches.iter_mut().for_each(|(watch, _)| watch.expire()),
        }
    }

    /// Takes in what a step of the scenario did.
    pub fn disturbed(&mut self) {
        (self.changed_at, self.disturbed_until) = (self.now, self.disturbed_until.max(self.now));
        self.journal_before = self.journal_read;
        self.outside.iter_mut().for_each(|it| it.nudges.step_taken());
        self.review_cluster(Actor::Other);
        // What a step releases in the simulator was asked for by the operator.
        self.review_world(Actor::Operator);
    }

    /// A late reply can undo what polls have found since `then`, so the next has something to see.
    pub(super) fn operator_hears_of(&mut self, then: Timestamp) {
        if then < self.now && self.changed_at >= then {
            self.changed_at = self.now;
            self.ironic_changed();
        }
    }

    pub fn note(&mut self, write: impl FnOnce(&mut Timeline)) {
        self.news += 1;
        if let Some(timeline) = &mut self.timeline {
            write(timeline);
        }
    }

    pub(super) fn review_cluster(&mut self, actor: Actor) {
        for change in &self.cluster.history()[self.history_read..] {
            self.news += 1;
            let world = World { cluster: &self.cluster, simulator: &self.simulator };
            self.judge.cluster_changed(change, actor, world);
            self.outside.iter_mut().for_each(|it| it.nudges.cluster_changed(change, self.now));
            if let Some(touched) = &mut self.touched {
                let event = change.new.as_ref().filter(|_| change.kind == Kind::EVENT);
                touched
                    .extend(event.map(|it| subject_of(it)).into_iter().chain([change.key.clone()]));
            }
            let Some(timeline) = &mut self.timeline else { continue };
            match (change.kind, change.old.as_deref(), change.new.as_deref()) {
                (Kind::HOST, old, new) => {
                    timeline.host(self.now, HostName::of(&change.key), old, new)
                }
                (kind, old, new) if POOL_KINDS.contains(&kind) => {
                    if let Some(text) = pools::describe(kind, &change.key, old, new) {
                        timeline.push(self.now, Lane::Host, None, text);
                    }
                }
                (Kind::EVENT, None, Some(event)) if is_about_pool(event) => {}
                (Kind::EVENT, None, Some(event)) => {
                    timeline.event(self.now, HostName::of(&subject_of(event)), event)
                }
                _ => {}
            }
        }
        self.history_read = self.cluster.history().len();
    }

    pub(super) fn review_world(&mut self, actor: Actor) {
        for entry in self.simulator.journal_after(self.journal_read) {
            self.journal_read = entry.seq;
            let world = World { cluster: &self.cluster, simulator: &self.simulator };
            self.judge.world_changed(&entry, actor, world);
            if matches!(&entry.event, admin::Event::Rule { rule, .. } if self.request_rules.contains(rule))
            {
                self.judge.hinder();
                self.outside.iter_mut().for_each(|it| it.nudges.rule_fired());
            }
            if let admin::Event::Transition { to, .. } = entry.event
                && self.outside.is_some()
                && matches!(
                    to,
                    State::InspectWait | State::CleanWait | State::DeployWait | State::ServiceWait
                )
                && let Some(host) = entry.node.as_deref().and_then(host_of_node)
            {
                self.note_moment(Moment::Wait(host.clone(), to), Some(&host));
            }
            self.touch(entry.node.as_deref());
            self.note(|timeline| timeline.journal(entry.at, &entry));
            if let admin::Event::Request(request) = entry.event {
                let named = entry.node.as_deref().and_then(host_of_node);
                self.answered.add(named.or_else(|| self.judge.host_of(entry.uuid?)), request);
            }
        }
        let revision = self.simulator.revision();
        if std::mem::replace(&mut self.revision, revision) != revision {
            self.changed_at = self.now;
            self.news += 1;
            self.ironic_changed();
        }
        self.collect_held_answers();
    }

    /// What happens to a node happens to its server, which other hosts may name too.
    fn touch(&mut self, node: Option<&str>) {
        if let Some(touched) = &mut self.touched
            && let Some(host) = node.and_then(host_of_node)
        {
            touched.extend(self.judge.neighbours(&host).cloned());
            touched.insert(host);
        }
    }

    /// The judge, and what it looks at.
    pub fn court(&mut self) -> (&mut Judge, World<'_>) {
        (&mut self.judge, World { cluster: &self.cluster, simulator: &self.simulator })
    }

    fn ready_events(&mut self) -> Vec<Event> {
        let mut ready = Vec::new();
        let mut desk = self.process.desk();
        for (index, (watch, _)) in desk.watches.iter_mut().enumerate() {
            ready.extend(
                (!self.judge.is_stalled() && watch.is_ready(&self.cluster))
                    .then_some(Event::Watch(index)),
            );
        }
        let flights = self.flights.iter().enumerate().filter(|(_, flight)| flight.due <= self.now);
        ready.extend(flights.map(|(index, _)| Event::Flight(index)));
        ready.extend(self.cluster.has_garbage().then_some(Event::Collection));
        let due = |(_, sleep): &(usize, &Sleep)| {
            // No alarm comes before its deadline, which is cheaper to look at.
            sleep.deadline <= self.now
                && self.alarm_time(sleep).is_some_and(|time| time <= self.now)
        };
        let first =
            desk.sleeps.iter().enumerate().filter(due).min_by_key(|(_, sleep)| match sleep.timer {
                Timer::Look { since } => since,
                _ => sleep.deadline,
            });
        ready.extend(first.map(|(index, _)| Event::Alarm(index)));
        ready
    }

    /// All at once, so that steps with no wait between them reach the operator as one change.
    fn deliver_watch(&mut self, index: usize) {
        if let Some((watch, sender)) = self.process.desk().watches.get_mut(index) {
            while let Some(event) = watch.next(&self.cluster) {
                let _ = sender.unbounded_send(event);
            }
        }
        self.run_operator(None);
    }

    /// `None` for a poll of a world that has not changed.
    fn alarm_time(&self, sleep: &Sleep) -> Option<Timestamp> {
        match sleep.timer {
            Timer::Look { since } if self.changed_at < since => None,
            Timer::Look { .. } => Some(sleep.deadline.max(later(self.changed_at, REACTION))),
            _ => Some(sleep.deadline),
        }
    }

    fn pass_time(&mut self, limit: Option<Timestamp>) -> bool {
        let work = self.simulator.next_deadline();
        let mut next = self.flights.iter().map(|flight| flight.due).chain(work).min();
        let mut promising = next.is_some();
        // The operator knows nothing of a request that it has given up on.
        let mut is_idle = work.is_none() && self.flights.iter().all(|flight| flight.orphaned);
        for sleep in &self.process.desk().sleeps {
            let Some(time) = self.alarm_time(sleep) else { continue };
            is_idle = false;
            let repeats =
                matches!(sleep.timer, Timer::Backoff { failures } if failures >= HOPELESS_AFTER);
            promising |= !repeats || sleep.began <= self.disturbed_until;
            next = Some(next.map_or(time, |next| next.min(time)));
        }
        for (time, is_promising) in self.outside.iter().flat_map(Outside::alarms) {
            (is_idle, promising) = (false, promising || is_promising);
            next = Some(next.map_or(time, |next| next.min(time)));
        }
        let next = next.filter(|next| limit.map_or(promising, |limit| *next <= limit));
        if self.await_program(next) {
            return true;
        }
        if is_idle && !self.judge.is_stalled() {
            let (judge, world) = self.court();
            judge.caught_up(world);
        }
        let Some(goal) = next.or(limit) else { return false };
        let time = self.keep_pace(goal.max(self.now), limit.is_some());
        let more = next.is_some() || time < goal;
        self.now = time;
        match self.touched.is_some() {
            true => {
                self.simulator.advance_and_name(self.now).iter().for_each(|it| self.touch(Some(it)))
            }
            false => self.simulator.advance_to(self.now),
        }
        self.review_world(Actor::Operator);
        more
    }
}
