//! Playing a scenario in one process, on simulated time.

mod flights;
mod outside;
mod process;
mod rehearsal;
mod requests;
mod snapshot;
mod steps;
mod system;
#[cfg(test)]
mod tests;
mod traps;
#[cfg(test)]
mod upgrade;
mod venue;

use std::time::Duration;

pub use self::outside::{Moment, Outside};
pub use self::rehearsal::too_slow;
use self::steps::Stage;
pub use self::system::{System, shard};
use crate::file::{Scenario, Settle, Step, WatchAction};
use crate::promises::{Promise, convergence, pools};
use crate::report::{Outcome, Report};
use crate::runner::{Cause, Runner, Stop};
use crate::time::later;
use crate::timeline::{Lane, Timeline};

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

pub struct Player {
    runner: Runner<System>,
    stage: Stage,
    /// How many `settle` steps have ended in quiet, and not because their check held.
    pub misses: usize,
    /// What the story is there to show: each promise that it names, with its step.
    kept: Vec<(usize, Promise)>,
    /// The step of a trap that was still set at the end.
    unsprung: Option<usize>,
}

impl Player {
    pub fn new(scenario: &Scenario) -> Result<Self, Stop> {
        Self::with(scenario, None)
    }

    pub fn with(scenario: &Scenario, outside: Option<Outside>) -> Result<Self, Stop> {
        let system = System::new(scenario, outside).map_err(|error| Stop {
            step: 0,
            cause: Cause::Step,
            seen: error.to_string(),
        })?;
        let (stage, misses, kept, unsprung) = Default::default();
        Ok(Self { runner: Runner::new(system), stage, misses, kept, unsprung })
    }

    pub fn system(&self) -> &System {
        &self.runner.venue
    }

    pub fn system_mut(&mut self) -> &mut System {
        &mut self.runner.venue
    }

    pub fn play(&mut self, scenario: &Scenario) -> Result<(), Stop> {
        scenario.steps.iter().try_for_each(|step| self.take(step))?;
        self.finish()
    }

    /// Plays it for a [report](Self::report).
    pub fn tell(&mut self, scenario: &Scenario) -> Result<(), Stop> {
        self.system_mut().timeline = Some(Timeline::new(self.system().now));
        self.play(scenario).and_then(|()| self.check_purpose())
    }

    pub fn report(&mut self, scenario: &Scenario, result: Result<(), Stop>) -> Report {
        let failure = result.err().map(|stop| stop.into_failure(scenario));
        Report {
            excuses: self.system().judge.verdict().excuses(),
            timeline: self.system_mut().timeline.take().map(|it| it.lines).unwrap_or_default(),
            ..Report::new(scenario, failure.map_or(Outcome::Passed, Outcome::Failed))
        }
    }

    pub fn take(&mut self, step: &Step) -> Result<(), Stop> {
        let now = self.system().now;
        self.system_mut().note(|timeline| timeline.step(now, step));
        match step {
            Step::Wait(check) => self.patiently(|runner| runner.wait(check))?,
            Step::Settle(Settle { until: Some(check) }) => {
                self.misses += usize::from(self.runner.settle_until(check)?.is_err())
            }
            Step::Settle(_) => self.runner.run(None)?,
            Step::Advance(span) => self.runner.run(Some(later(now, span.0)))?,
            Step::Expect(check) => {
                self.runner.expect(check)?;
                self.kept.extend(check.kept().map(|promise| (self.runner.step, promise)));
            }
            Step::Mark(_) => {
                self.system_mut().set_mark();
                self.runner.judge(true)?;
            }
            Step::Never(check) => {
                self.runner.forbid(check)?;
                self.system_mut().touched.get_or_insert_default();
            }
            action => {
                let taken = self.stage.take(&mut self.runner.venue, self.runner.step, action);
                taken.map_err(|seen| self.runner.failed(seen))?;
                self.system_mut().disturbed();
                // The journal does not show all that these steps change.
                let is_sweeping = matches!(
                    action,
                    Step::Restart(_)
                        | Step::Restore(_)
                        | Step::Unrule(_)
                        | Step::Server(_)
                        | Step::Request(_)
                );
                self.runner.judge(is_sweeping)?;
            }
        }
        self.system_mut().let_controller_catch_up();
        self.runner.step += 1;
        Ok(())
    }

    /// Ends the faults, and demands that every host converges and then rests.
    pub fn finish(&mut self) -> Result<(), Stop> {
        if self.runner.has_nevers() {
            self.runner.run(None)?;
            self.runner.lift_nevers();
            self.system_mut().touched = None;
        }
        let system = &mut self.runner.venue;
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
        self.runner.run(Some(deadline))?;
        let (judge, world) = self.system_mut().court();
        judge.ended(world);
        self.runner.judge(false)?;

        // A fresh list and a fresh sweep must find nothing to do either.
        let System { judge, cluster, .. } = self.system();
        let (rest, rest_began) =
            (convergence::Rest::begin(judge, cluster), cluster.history().len());
        let expiry = self.stage.take(
            &mut self.runner.venue,
            self.runner.step,
            &Step::Watch(WatchAction::Expire),
        );
        expiry.map_err(|seen| self.runner.failed(seen))?;
        self.system_mut().disturbed();
        self.runner.run(Some(later(deadline, TIME_AT_REST)))?;
        let System { judge, cluster, .. } = self.system();
        rest.check(judge, cluster);
        judge.verdict().note(pools::check_rested(cluster, rest_began));
        self.runner.judge(false)?;

        let Some(errors) = convergence::Errors::of(&self.system().cluster) else {
            return Ok(());
        };
        self.system_mut().crash();
        self.runner.run(Some(later(self.system().now, TIME_AT_REST)))?;
        errors.check_remain(&self.system().judge, &self.system().cluster);
        self.runner.judge(false)
    }

    /// A day cannot be made to pass for a program outside. So if the end is not as it should be
    /// once that is quiet, it gets as long as a wait does.
    fn finish_outside(&mut self) -> Result<(), Stop> {
        self.runner.run(None)?;
        if !self.system().would_end_well() {
            self.patiently(|runner| runner.run_until(|it| Ok(it.would_end_well()), None))?;
            self.runner.run(None)?;
        }
        let (judge, world) = self.system_mut().court();
        judge.ended(world);
        self.runner.judge(false)
    }

    /// A story that has missed its point shows nothing, however well it ended.
    fn check_purpose(&self) -> Result<(), Stop> {
        let tested = self.system().judge.verdict().tested();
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
    fn patiently<T>(&mut self, run: impl FnOnce(&mut Runner<System>) -> T) -> T {
        self.system_mut().outside.iter_mut().for_each(|it| it.is_awaited = true);
        let outcome = run(&mut self.runner);
        if let Some(outside) = &mut self.system_mut().outside {
            outside.is_awaited = false;
            outside.nudges.wait_met();
        }
        outcome
    }
}
