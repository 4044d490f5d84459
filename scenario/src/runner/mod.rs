//! The one runner of stories: what `wait`, `expect` and `never` mean, and when a run stops.
//!
//! A [`Venue`] is where it plays. `play` has one whose every event is in our hands, with the
//! operator in process or behind a proxy. `live` has one that runs by itself on a cluster.

mod nevers;

use std::collections::BTreeSet;

use jiff::Timestamp;
use pyrite_operator::seam::Key;

use self::nevers::Nevers;
use crate::file::{Check, Scenario};
use crate::promises::{Breach, Promise};
use crate::report::Failure;

/// `Err` says what is seen instead.
pub type Sighting = Result<(), String>;

/// Its errors say why the run cannot go on.
pub trait Venue {
    fn look(&mut self, check: &Check, look: Look) -> Result<Sighting, String>;

    /// Lets one thing happen, by `limit` at the latest.
    fn next_event(&mut self, limit: Option<Timestamp>) -> Result<Turn, String>;

    /// Nothing more will happen. Gives the words that lead up to what a wait has seen.
    fn went_quiet(&mut self, limit: Option<Timestamp>) -> String;

    fn take_breach(&mut self) -> Option<Breach>;

    /// The hosts and objects to which something has happened since the last call, if it can tell.
    fn take_touched(&mut self) -> Option<BTreeSet<Key>>;

    /// After so many events in one step, it counts as looping.
    fn most_events(&self) -> usize;
}

/// What a check is judged for. After the first look, a state counts even if it has come and gone.
#[derive(Clone, Copy)]
pub enum Look {
    Expect,
    FirstForWait,
    AgainForWait,
    /// With the step of the `never`.
    FirstForNever(usize),
    AgainForNever(usize),
}

pub struct Turn {
    /// Whether a check could come out differently now.
    pub has_news: bool,
    pub is_last: bool,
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
    /// The venue has failed, as when a program has ended or the run was interrupted.
    Trouble,
}

impl Stop {
    pub fn into_failure(self, scenario: &Scenario) -> Failure {
        match self.cause {
            Cause::Breach(promise) => Failure::of_promise(scenario, self.step, promise, self.seen),
            Cause::Step | Cause::Never | Cause::Trouble => {
                Failure::of_step(scenario, self.step, self.seen)
            }
        }
    }
}

pub struct Runner<V> {
    pub venue: V,
    /// The step that is being taken.
    pub step: usize,
    nevers: Nevers,
    /// How the last run ended, if that was in quiet.
    quiet: String,
}

impl<V: Venue> Runner<V> {
    pub fn new(venue: V) -> Self {
        Self { venue, step: 0, nevers: Nevers::default(), quiet: String::new() }
    }

    pub fn expect(&mut self, check: &Check) -> Result<(), Stop> {
        let sighting = self.look(check, Look::Expect)?;
        self.judge(false)?;
        sighting.map_err(|seen| self.failed(seen))
    }

    pub fn wait(&mut self, check: &Check) -> Result<(), Stop> {
        let sighting = self.settle_until(check)?;
        sighting.map_err(|seen| self.failed(format!("{}{seen}", self.quiet)))
    }

    pub fn forbid(&mut self, check: &Check) -> Result<(), Stop> {
        if self.look(check, Look::FirstForNever(self.step))?.is_ok() {
            return Err(self.failed("it holds already".into()));
        }
        self.nevers.add(self.step, check.clone());
        Ok(())
    }

    pub fn has_nevers(&self) -> bool {
        !self.nevers.is_empty()
    }

    pub fn lift_nevers(&mut self) {
        self.nevers = Nevers::default();
    }

    /// Runs until the check holds, or else until quiet.
    pub fn settle_until(&mut self, check: &Check) -> Result<Sighting, Stop> {
        let mut sighting = self.look(check, Look::FirstForWait)?;
        self.judge(false)?;
        if sighting.is_err() {
            let holds = |venue: &mut V| {
                sighting = venue.look(check, Look::AgainForWait)?;
                Ok(sighting.is_ok())
            };
            self.run_until(holds, None)?;
        }
        Ok(sighting)
    }

    /// Runs until `limit`, or else until quiet.
    pub fn run(&mut self, limit: Option<Timestamp>) -> Result<(), Stop> {
        self.run_until(|_| Ok(false), limit)
    }

    pub fn run_until(
        &mut self,
        mut holds: impl FnMut(&mut V) -> Result<bool, String>,
        limit: Option<Timestamp>,
    ) -> Result<(), Stop> {
        let most = self.venue.most_events();
        for _ in 0..most {
            let turn = self.venue.next_event(limit).map_err(|why| self.trouble(why))?;
            if turn.has_news {
                self.judge(false)?;
                if holds(&mut self.venue).map_err(|why| self.trouble(why))? {
                    return Ok(());
                }
            }
            if turn.is_last {
                self.quiet = self.venue.went_quiet(limit);
                return self.judge(false);
            }
        }
        let seen = format!("the system is still busy after {most} events");
        Err(Stop { cause: Cause::Breach(Promise::P7), ..self.failed(seen) })
    }

    /// Stops at a breach of a promise or of a `never`.
    pub fn judge(&mut self, every_never: bool) -> Result<(), Stop> {
        if let Some(Breach(promise, seen)) = self.venue.take_breach() {
            return Err(Stop { cause: Cause::Breach(promise), ..self.failed(seen) });
        }
        if self.nevers.is_empty() {
            return Ok(());
        }
        let touched = self.venue.take_touched().filter(|_| !every_never);
        for (step, check) in self.nevers.concerned(touched.as_ref()) {
            match self.venue.look(check, Look::AgainForNever(step)) {
                Ok(Err(_)) => {}
                Ok(Ok(())) => {
                    return Err(Stop { step, cause: Cause::Never, seen: "it came to hold".into() });
                }
                Err(why) => return Err(self.trouble(why)),
            }
        }
        Ok(())
    }

    fn look(&mut self, check: &Check, look: Look) -> Result<Sighting, Stop> {
        self.venue.look(check, look).map_err(|why| self.trouble(why))
    }

    pub fn failed(&self, seen: String) -> Stop {
        Stop { step: self.step, cause: Cause::Step, seen }
    }

    fn trouble(&self, why: String) -> Stop {
        Stop { cause: Cause::Trouble, ..self.failed(why) }
    }
}
