//! Playing a scenario in one process, on simulated time.

mod flights;
mod process;
mod promises;
mod requests;
mod snapshot;
mod system;
mod traps;
#[cfg(test)]
mod upgrade;

use std::time::Duration;

use bytes::Bytes;
use futures::FutureExt;
use jiff::Timestamp;
use pyrite_api_spec::Microversion;
use pyrite_api_spec::admin::Rule;
use pyrite_operator::seam::{self, Key};
use serde_json::json;

pub use self::promises::terms;
use self::promises::{Actor, Breach, ending, pools};
pub use self::requests::subject_of;
pub use self::snapshot::node_record;
pub use self::system::System;
use self::system::later;
use crate::actions::{Action, Scope, actions, declared_server};
use crate::check::{View, node_name};
use crate::file::{Check, HostName, IronicRequest, Scenario, Step, WatchAction};
use crate::promise::Promise;
use crate::report::{Failure, Outcome, Report};
use crate::timeline::{Lane, Timeline};

/// No step of a sound scenario comes near this. It ends a loop that makes no progress.
const MOST_EVENTS: u32 = 500_000;
const TIME_TO_CONVERGE: Duration = Duration::from_hours(24);
const TIME_AT_REST: Duration = Duration::from_hours(1);

/// Plays the scenario, checking the operator's promises all along.
pub fn play(scenario: &Scenario) -> Report {
    let (result, timeline) = match Player::new(scenario) {
        Ok(mut player) => {
            player.system.timeline = Some(Timeline::new(player.system.now));
            (player.play(scenario), player.system.timeline.map(|timeline| timeline.lines))
        }
        Err(stop) => (Err(stop), None),
    };
    Report {
        name: scenario.name.clone(),
        seed: scenario.seed,
        outcome: result
            .map_or_else(|stop| Outcome::Failed(stop.into_failure(scenario)), |()| Outcome::Passed),
        unchecked: Vec::new(),
        timeline: timeline.unwrap_or_default(),
    }
}

/// Why a run ended early.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stop {
    /// The step that failed or was running.
    pub step: usize,
    pub promise: Option<Promise>,
    pub seen: String,
}

impl Stop {
    fn into_failure(self, scenario: &Scenario) -> Failure {
        match self.promise {
            Some(promise) => Failure::of_promise(scenario, self.step, promise, self.seen),
            None => Failure::of_step(scenario, self.step, self.seen),
        }
    }
}

pub struct Player {
    pub system: System,
    scope: Scope,
    /// How many steps are done.
    step: usize,
    nevers: Vec<(usize, Check)>,
    rules: Vec<String>,
}

impl Player {
    pub fn new(scenario: &Scenario) -> Result<Self, Stop> {
        let system = System::new(scenario).map_err(|error| Stop {
            step: 0,
            promise: None,
            seen: error.to_string(),
        })?;
        Ok(Self { system, scope: Scope::default(), step: 0, nevers: Vec::new(), rules: Vec::new() })
    }

    pub fn play(&mut self, scenario: &Scenario) -> Result<(), Stop> {
        scenario.steps.iter().try_for_each(|step| self.take(step))?;
        self.finish()
    }

    pub fn take(&mut self, step: &Step) -> Result<(), Stop> {
        let now = self.system.now;
        self.system.note(|timeline| timeline.step(now, step));
        match step {
            Step::Wait(check) => {
                if !self.run(Some(check), None)? {
                    let seen = check.judge(&self.system.presently()).err().unwrap_or_default();
                    return Err(self.failed(format!("the system has gone quiet, and {seen}")));
                }
            }
            Step::Settle(settle) => drop(self.run(settle.until.as_deref(), None)?),
            Step::Advance(span) => drop(self.run(None, Some(later(now, span.0)))?),
            Step::Expect(check) => {
                check.judge(&self.system.presently()).map_err(|seen| self.failed(seen))?
            }
            Step::Mark(_) => self.system.set_mark(),
            Step::Never(check) => {
                if check.judge(&self.system.presently()).is_ok() {
                    return Err(self.failed("it holds already".into()));
                }
                self.nevers.push((self.step, Check::clone(check)));
            }
            action => {
                self.act(action).map_err(|seen| self.failed(seen))?;
                self.system.disturbed();
                self.judge()?;
            }
        }
        self.step += 1;
        Ok(())
    }

    /// Ends the faults, and demands that every host converges and then rests.
    pub fn finish(&mut self) -> Result<(), Stop> {
        if !self.nevers.is_empty() {
            self.run(None, None)?;
            self.nevers.clear();
        }
        let system = &mut self.system;
        let now = system.now;
        system.note(|timeline| {
            timeline.push(now, Lane::Step, None, "the story is over; all faults end".into())
        });
        for rule in self.rules.drain(..) {
            // It may have been removed by name.
            let _ = system.simulator.remove_rule(&rule);
        }
        system.traps.clear();
        system.stalled = false;
        system.disturbed();
        let deadline = later(system.disturbed_until, TIME_TO_CONVERGE);
        self.run(None, Some(deadline))?;
        ending::check_converged(&self.system).map_err(|breach| self.breached(breach))?;

        // A fresh list and a fresh sweep must find nothing to do either.
        let rest = ending::Rest::begin(&self.system);
        let rest_began = self.system.cluster.history().len();
        self.act(&Step::Watch(WatchAction::Expire)).map_err(|seen| self.failed(seen))?;
        self.system.disturbed();
        self.run(None, Some(later(deadline, TIME_AT_REST)))?;
        rest.check(&self.system)
            .and_then(|()| pools::check_rested(&self.system.cluster, rest_began))
            .map_err(|breach| self.breached(breach))?;

        let Some(errors) = ending::Errors::of(&self.system) else { return Ok(()) };
        self.system.crash();
        self.run(None, Some(later(self.system.now, TIME_AT_REST)))?;
        errors.check_remain(&self.system).map_err(|breach| self.breached(breach))
    }

    /// Runs until `until` holds, which gives true, or else until `limit` or quiet.
    fn run(&mut self, until: Option<&Check>, limit: Option<Timestamp>) -> Result<bool, Stop> {
        if until.is_some_and(|check| check.judge(&self.system.presently()).is_ok()) {
            return Ok(true);
        }
        for _ in 0..MOST_EVENTS {
            let news = self.system.news;
            let more = self.system.next_event(limit);
            if self.system.news != news || self.system.monitor.breach.is_some() {
                self.judge()?;
                if until.is_some_and(|check| check.judge(&self.system.lately()).is_ok()) {
                    return Ok(true);
                }
            }
            if !more {
                if limit.is_none() {
                    self.system.monitor.went_quiet(&self.system.simulator);
                }
                if limit.is_none() && !self.system.stalled && !self.system.is_retrying() {
                    self.system.monitor.pools.caught_up();
                }
                // After a fault, a retry that was taken for hopeless may still get through.
                if limit.is_none() && (self.system.monitor.prompt || !self.system.is_retrying()) {
                    ending::check_reports(&self.system).map_err(|breach| self.breached(breach))?;
                }
                return self.judge().map(|()| false);
            }
        }
        let seen = format!("the system is still busy after {MOST_EVENTS} events");
        Err(Stop { promise: Some(Promise::P7), ..self.failed(seen) })
    }

    fn judge(&mut self) -> Result<(), Stop> {
        if let Some(breach) = self.system.monitor.breach.take() {
            return Err(self.breached(breach));
        }
        match self.nevers.iter().find(|(_, check)| check.judge(&self.system.lately()).is_ok()) {
            Some((step, _)) => {
                Err(Stop { step: *step, promise: None, seen: "it came to hold".into() })
            }
            None => Ok(()),
        }
    }

    fn act(&mut self, step: &Step) -> Result<(), String> {
        let system = &mut self.system;
        if step.is_fault() {
            system.monitor.prompt = false;
        }
        match step {
            Step::Rule(rule) => {
                let added = system
                    .simulator
                    .add_rule(in_namespace(rule))
                    .map_err(|error| error.to_string())?;
                self.rules.push(added.id.to_string());
            }
            Step::Unrule(name) => {
                system.simulator.remove_rule(name).map_err(|error| error.to_string())?
            }
            Step::Restart(restart) => {
                system.simulator.restart(*restart);
                system.disturbed_until =
                    system.disturbed_until.max(later(system.now, restart.down_for.0));
            }
            Step::Server(change) => {
                let server = system
                    .presently()
                    .server(&change.host)
                    .filter(|it| !it.id.is_empty())
                    .ok_or("the host has no server yet")?;
                system
                    .simulator
                    .change_server(&server.id, *change.with.clone())
                    .map_err(|error| error.to_string())?;
                system.monitor.server_changed(&change.host.key(), &change.with);
            }
            Step::Request(request) => {
                ask_ironic(system, request)?;
                system.review_world(Actor::Other);
            }
            Step::Crash(_) => system.crash(),
            Step::Watch(WatchAction::Expire) => {
                system.process.desk().watches.iter_mut().for_each(|(watch, _)| watch.expire())
            }
            Step::Watch(action) => {
                system.stalled = *action == WatchAction::Stall;
                system.monitor.caches_keep_up &= !system.stalled;
            }
            Step::Trap(trap) => system.traps.set(trap.clone()),
            other => {
                let actions = actions(other, &mut self.scope)?;
                // Or the step would be half done: it writes the host's Secret first.
                if let Some(Action::Create(kind, object)) = actions.last()
                    && system.cluster.get(*kind, &Key::of(object)).is_some()
                {
                    return Err(seam::Failure::AlreadyExists.to_string());
                }
                if let Some(server) = declared_server(other, &actions) {
                    let body = Some(json!(server));
                    let (method, path) = ("POST".into(), "/admin/servers".into());
                    ask_ironic(system, &IronicRequest { method, path, body })?;
                }
                for action in actions {
                    system
                        .cluster
                        .act(action, system.now)
                        .map_err(|failure| failure.to_string())?;
                }
            }
        }
        Ok(())
    }

    fn failed(&self, seen: String) -> Stop {
        Stop { step: self.step, promise: None, seen }
    }

    fn breached(&self, Breach(promise, seen): Breach) -> Stop {
        Stop { step: self.step, promise: Some(promise), seen }
    }
}

impl Step {
    /// Whether it can make the operator late or blind.
    fn is_fault(&self) -> bool {
        match self {
            Self::Rule(rule) => rule.when.state.is_none() && rule.when.step.is_none(),
            other => {
                matches!(other, Self::Restart(_) | Self::Crash(_) | Self::Watch(_) | Self::Trap(_))
            }
        }
    }
}

/// In a scenario a rule names a host; the simulator knows its node.
fn in_namespace(rule: &Rule) -> Rule {
    let mut rule = rule.clone();
    if let Some(node) = &mut rule.when.node {
        *node = node_name(&HostName(node.clone()).key());
    }
    rule
}

fn ask_ironic(system: &mut System, request: &IronicRequest) -> Result<(), String> {
    let request = http::Request::builder()
        .method(request.method.to_ascii_uppercase().as_str())
        .uri(&request.path)
        .header(Microversion::HEADER, "latest")
        .header(http::header::CONTENT_TYPE, "application/json")
        .body(request.body.as_ref().map(|body| Bytes::from(body.to_string())).unwrap_or_default())
        .map_err(|error| error.to_string())?;
    match system.ask_ironic(request).now_or_never() {
        Some(Ok(reply)) if reply.status().is_success() => Ok(()),
        Some(Ok(reply)) => Err(format!(
            "Ironic answered {}: {}",
            reply.status(),
            String::from_utf8_lossy(reply.body())
        )),
        Some(Err(error)) => Err(error.to_string()),
        None => Err("a rule holds the request".into()),
    }
}
