//! Playing a scenario in one process, on simulated time.

mod flights;
mod nevers;
mod outside;
mod process;
mod requests;
mod snapshot;
mod steps;
mod system;
#[cfg(test)]
mod tests;
mod traps;
#[cfg(test)]
mod upgrade;

use std::time::Duration;

use jiff::Timestamp;
use pyrite_operator::seam::Kind;

use self::nevers::Nevers;
pub use self::outside::{Moment, Outside};
use self::steps::Stage;
pub use self::system::{System, shard};
use crate::file::{Check, Scenario, Step, WatchAction};
use crate::promises::{Breach, Promise, convergence, pools};
use crate::report::{Failure, Outcome, Report};
use crate::time::later;
use crate::timeline::{Lane, Timeline};

/// No step of a sound scenario comes near this. It ends a loop that makes no progress.
const MOST_EVENTS: usize = 500_000;
const MOST_EVENTS_OUTSIDE: usize = 30_000;
const EVENTS_PER_HOST: usize = 2_000;
const TIME_TO_CONVERGE: Duration = Duration::from_hours(24);
const TIME_AT_REST: Duration = Duration::from_hours(1);

/// Plays the scenario, checking the operator's promises all along.
pub fn play(scenario: &Scenario) -> Report {
    match Player::new(scenario) {
        Ok(mut player) => {
            let result = player.tell(scenario);
            player.report(scenario, result)
        }
        Err(stop) => Report::new(scenario, Outcome::Failed(stop.into_failure(scenario))),
    }
}

/// Why a run ended early.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stop {
    /// The step that failed or was running.
    pub step: usize,
    pub cause: Cause,
    pub seen: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The step could not be taken, or its check did not hold.
    Step,
    /// The step is a `never` that came to hold later.
    Never,
    Breach(Promise),
    /// The program outside has ended, or the run was interrupted.
    Trouble,
}

impl Stop {
    fn into_failure(self, scenario: &Scenario) -> Failure {
        match self.cause {
            Cause::Breach(promise) => Failure::of_promise(scenario, self.step, promise, self.seen),
            Cause::Step | Cause::Never | Cause::Trouble => {
                Failure::of_step(scenario, self.step, self.seen)
            }
        }
    }
}

pub struct Player {
    pub system: System,
    stage: Stage,
    /// How many steps are done.
    step: usize,
    nevers: Nevers,
    /// Whether the last `settle` ended because its check held.
    pub has_arrived: bool,
    /// What the story is there to show: each promise that it names, with its step.
    kept: Vec<(usize, Promise)>,
    /// The step of a trap that was still set at the end.
    unsprung: Option<usize>,
    /// After so many events in one step, and a few more for each host, the system counts as looping.
    pub most_events: usize,
}

impl Player {
    pub fn new(scenario: &Scenario) -> Result<Self, Stop> {
        Self::with(scenario, None)
    }

    pub fn with(scenario: &Scenario, outside: Option<Outside>) -> Result<Self, Stop> {
        let most_events = if outside.is_some() { MOST_EVENTS_OUTSIDE } else { MOST_EVENTS };
        let system = System::new(scenario, outside).map_err(|error| Stop {
            step: 0,
            cause: Cause::Step,
            seen: error.to_string(),
        })?;
        let (stage, nevers, kept) = Default::default();
        Ok(Self {
            system,
            stage,
            step: 0,
            nevers,
            has_arrived: false,
            kept,
            unsprung: None,
            most_events,
        })
    }

    pub fn play(&mut self, scenario: &Scenario) -> Result<(), Stop> {
        scenario.steps.iter().try_for_each(|step| self.take(step))?;
        self.finish()
    }

    /// Plays it for a [report](Self::report).
    pub fn tell(&mut self, scenario: &Scenario) -> Result<(), Stop> {
        self.system.timeline = Some(Timeline::new(self.system.now));
        self.play(scenario).and_then(|()| self.check_purpose())
    }

    pub fn report(&mut self, scenario: &Scenario, result: Result<(), Stop>) -> Report {
        let failure = result.err().map(|stop| stop.into_failure(scenario));
        Report {
            excuses: self.system.judge.verdict().excuses(),
            timeline: self.system.timeline.take().map(|it| it.lines).unwrap_or_default(),
            ..Report::new(scenario, failure.map_or(Outcome::Passed, Outcome::Failed))
        }
    }

    pub fn take(&mut self, step: &Step) -> Result<(), Stop> {
        let now = self.system.now;
        self.system.note(|timeline| timeline.step(now, step));
        match step {
            Step::Wait(check) => {
                if !self.patiently(|player| player.run(Some(check), None))? {
                    let seen = check.judge(&self.system.presently()).err().unwrap_or_default();
                    return Err(self.failed(format!("the system has gone quiet, and {seen}")));
                }
            }
            Step::Settle(settle) => self.has_arrived = self.run(settle.until.as_deref(), None)?,
            Step::Advance(span) => drop(self.run(None, Some(later(now, span.0)))?),
            Step::Expect(check) => {
                check.judge(&self.system.presently()).map_err(|seen| self.failed(seen))?;
                self.kept.extend(check.kept().map(|promise| (self.step, promise)));
            }
            Step::Mark(_) => {
                self.system.set_mark();
                self.judge(true)?;
            }
            Step::Never(check) => {
                if check.judge(&self.system.presently()).is_ok() {
                    return Err(self.failed("it holds already".into()));
                }
                self.nevers.add(self.step, Check::clone(check));
                self.system.touched.get_or_insert_default();
            }
            action => {
                let taken = self.stage.take(&mut self.system, self.step, action);
                taken.map_err(|seen| self.failed(seen))?;
                self.system.disturbed();
                // The journal does not show all that these steps change.
                let is_sweeping = matches!(
                    action,
                    Step::Restart(_)
                        | Step::Restore(_)
                        | Step::Unrule(_)
                        | Step::Server(_)
                        | Step::Request(_)
                );
                self.judge(is_sweeping)?;
            }
        }
        self.step += 1;
        Ok(())
    }

    /// Ends the faults, and demands that every host converges and then rests.
    pub fn finish(&mut self) -> Result<(), Stop> {
        if !self.nevers.is_empty() {
            self.run(None, None)?;
            (self.nevers, self.system.touched) = Default::default();
        }
        let system = &mut self.system;
        let now = system.now;
        system.note(|timeline| {
            timeline.push(now, Lane::Step, None, "the story is over; all faults end".into())
        });
        self.unsprung = self.stage.end_faults(system);
        system.disturbed();
        if system.outside.is_some() {
            return self.finish_outside();
        }
        let deadline = later(system.disturbed_until, TIME_TO_CONVERGE);
        self.run(None, Some(deadline))?;
        let (judge, world) = self.system.court();
        judge.ended(world);
        self.judge(false)?;

        // A fresh list and a fresh sweep must find nothing to do either.
        let System { judge, cluster, .. } = &self.system;
        let (rest, rest_began) =
            (convergence::Rest::begin(judge, cluster), cluster.history().len());
        let expiry =
            self.stage.take(&mut self.system, self.step, &Step::Watch(WatchAction::Expire));
        expiry.map_err(|seen| self.failed(seen))?;
        self.system.disturbed();
        self.run(None, Some(later(deadline, TIME_AT_REST)))?;
        let System { judge, cluster, .. } = &self.system;
        rest.check(judge, cluster);
        judge.verdict().note(pools::check_rested(cluster, rest_began));
        self.judge(false)?;

        let Some(errors) = convergence::Errors::of(&self.system.cluster) else { return Ok(()) };
        self.system.crash();
        self.run(None, Some(later(self.system.now, TIME_AT_REST)))?;
        errors.check_remain(&self.system.judge, &self.system.cluster);
        self.judge(false)
    }

    /// A day cannot be made to pass for a program outside. So if the end is not as it should be
    /// once that is quiet, it gets as long as a wait does.
    fn finish_outside(&mut self) -> Result<(), Stop> {
        self.run(None, None)?;
        if !self.system.would_end_well() {
            self.patiently(|player| player.run_until(System::would_end_well, None))?;
            self.run(None, None)?;
        }
        let (judge, world) = self.system.court();
        judge.ended(world);
        self.judge(false)
    }

    /// A story that has missed its point shows nothing, however well it ended.
    fn check_purpose(&self) -> Result<(), Stop> {
        let tested = self.system.judge.verdict().tested();
        let untested = self.kept.iter().find(|(_, promise)| !tested.contains(promise));
        let untested = untested.map(|(step, it)| {
            (*step, format!("nothing in the run put {it} ({}) to the test", it.name()))
        });
        match self.unsprung.map(|step| (step, "the trap never sprang".into())).or(untested) {
            Some((step, seen)) => Err(Stop { step, cause: Cause::Step, seen }),
            None => Ok(()),
        }
    }

    /// A program outside may only be waiting for a timer of its own.
    fn patiently<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        self.system.outside.iter_mut().for_each(|it| it.is_awaited = true);
        let outcome = run(self);
        if let Some(outside) = &mut self.system.outside {
            outside.is_awaited = false;
            outside.nudges.wait_met();
        }
        outcome
    }

    /// Runs until `until` holds, which gives true, or else until `limit` or quiet.
    fn run(&mut self, until: Option<&Check>, limit: Option<Timestamp>) -> Result<bool, Stop> {
        if until.is_some_and(|check| check.judge(&self.system.presently()).is_ok()) {
            return Ok(true);
        }
        self.run_until(|system| until.is_some_and(|it| it.judge(&system.lately()).is_ok()), limit)
    }

    fn run_until(
        &mut self,
        holds: impl Fn(&System) -> bool,
        limit: Option<Timestamp>,
    ) -> Result<bool, Stop> {
        let most =
            self.most_events + EVENTS_PER_HOST * self.system.cluster.list(Kind::HOST).count();
        for _ in 0..most {
            let news = self.system.news;
            let more = self.system.next_event(limit);
            if let Some(seen) = self.system.outside.as_ref().and_then(|it| it.trouble.clone()) {
                return Err(Stop { cause: Cause::Trouble, ..self.failed(seen) });
            }
            if self.system.news != news || self.system.judge.verdict().is_breached() {
                self.judge(false)?;
                if holds(&self.system) {
                    return Ok(true);
                }
            }
            if !more {
                if limit.is_none() && self.system.outside.is_none() {
                    let is_retrying = self.system.is_retrying();
                    let (judge, world) = self.system.court();
                    judge.went_quiet(world, is_retrying);
                }
                return self.judge(false).map(|()| false);
            }
        }
        let seen = format!("the system is still busy after {most} events");
        Err(Stop { cause: Cause::Breach(Promise::P7), ..self.failed(seen) })
    }

    fn judge(&mut self, every_never: bool) -> Result<(), Stop> {
        if let Some(Breach(promise, seen)) = self.system.judge.verdict().take_breach() {
            return Err(Stop { step: self.step, cause: Cause::Breach(promise), seen });
        }
        let Some(touched) = self.system.touched.as_mut().map(std::mem::take) else { return Ok(()) };
        match self.nevers.first_to_hold((!every_never).then_some(&touched), &self.system.lately()) {
            Some(step) => Err(Stop { step, cause: Cause::Never, seen: "it came to hold".into() }),
            None => Ok(()),
        }
    }

    fn failed(&self, seen: String) -> Stop {
        Stop { step: self.step, cause: Cause::Step, seen }
    }
}
