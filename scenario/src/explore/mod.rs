//! Searching orderings and faults for a run that breaks a promise.

mod ahead;
mod coverage;
mod dice;
pub mod faults;
mod invent;
mod pools;
mod shrink;
mod themes;
mod user_actions;
mod vary;
mod wider;

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use parking_lot::Mutex;

pub use self::coverage::Coverage;
use self::dice::Dice;
use self::themes::Density;
use crate::file::{Scenario, Step};
use crate::play::{Player, play};
use crate::report::Report;
use crate::runner::{Cause, Stop};

/// Of so many runs, the last has a pool and the one in the middle is dense.
const CYCLE: u64 = 10;

/// What to search.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Search {
    pub seed: u64,
    pub runs: u64,
    /// How many of them to leave out at the start.
    pub skip: u64,
    /// How many runs go on at once. The result does not depend on it.
    pub threads: NonZeroUsize,
    /// The story to vary. Without one, every run invents its own.
    pub around: Option<Scenario>,
    /// Every invented story is about a pool, and not only some.
    pub only_pools: bool,
    /// Every invented story is a long one that mixes three features.
    pub only_dense: bool,
}

impl Search {
    pub fn new(seed: u64, runs: u64) -> Self {
        let threads = std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
        Self { seed, runs, skip: 0, threads, around: None, only_pools: false, only_dense: false }
    }
}

pub enum Exploration {
    /// No run failed.
    Sound(Coverage),
    Found {
        /// The number of the first run that failed, counted from 1.
        run: u64,
        /// The shortest story found that fails in the same way.
        scenario: Box<Scenario>,
        report: Report,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Progress {
    /// One more run is over.
    Played,
    Shrinking,
}

/// Plays the runs of a search, and stops at the first that fails.
pub fn explore(search: &Search, progress: impl Fn(Progress) + Sync) -> Exploration {
    let (next, last) = (AtomicU64::new(search.skip.saturating_add(1)), AtomicU64::new(search.runs));
    let (total, found) = (Mutex::new(Coverage::of(search)), Mutex::new(None));
    let work = || {
        while let run = next.fetch_add(1, Relaxed)
            && run <= last.load(Relaxed)
        {
            let mut dice = Dice::new(search.seed, run);
            let result = match &search.around {
                Some(story) => vary::run(story, &mut dice),
                None if search.only_dense => invent::run(&mut dice, Density::Dense),
                None if search.only_pools || run % CYCLE == 0 => pools::run(&mut dice),
                None if run % CYCLE == CYCLE / 2 => invent::run(&mut dice, Density::Dense),
                None => invent::run(&mut dice, Density::Sparse),
            };
            match result {
                Ok(coverage) => total.lock().add(&coverage),
                // Earlier runs still finish, so the first failure is the same with any threads.
                Err(failed) => {
                    let mut found = found.lock();
                    if last.fetch_min(run, Relaxed) >= run {
                        *found = Some((run, failed));
                    }
                }
            }
            progress(Progress::Played);
        }
    };
    std::thread::scope(|scope| (0..search.threads.get()).for_each(|_| drop(scope.spawn(work))));

    let Some((run, failed)) = found.into_inner() else {
        return Exploration::Sound(total.into_inner());
    };
    progress(Progress::Shrinking);
    let scenario = shrink::shrink(*failed, search.seed, run);
    Exploration::Found { run, report: play(&scenario), scenario: Box::new(scenario) }
}

/// A run that did not pass: the steps up to its end, and why it ended.
struct Failed {
    scenario: Scenario,
    stop: Stop,
    told: BTreeSet<usize>,
}

type RunResult<T = Coverage> = Result<T, Box<Failed>>;

/// A run that writes down its steps as it takes them, so that it is its own scenario file.
struct Recorder {
    scenario: Scenario,
    player: Player,
    coverage: Coverage,
    /// The steps that come from the user's story.
    told: BTreeSet<usize>,
}

impl Recorder {
    fn new(scenario: Scenario) -> RunResult<Self> {
        match Player::new(&scenario) {
            Ok(player) => {
                Ok(Self { scenario, player, coverage: Coverage::default(), told: BTreeSet::new() })
            }
            Err(stop) => Err(Box::new(Failed { scenario, stop, told: BTreeSet::new() })),
        }
    }

    /// Takes a step that must succeed.
    fn take(&mut self, step: Step) -> RunResult<()> {
        let result = self.player.take(&step);
        self.scenario.steps.push(step);
        result.map_err(|stop| self.failed(stop))
    }

    /// Takes a step that may have lost its point, such as a change to a host that is gone by now.
    fn attempt(&mut self, step: Step) -> RunResult<()> {
        match self.take(step) {
            Err(failed) if failed.stop.cause == Cause::Step => {
                self.scenario.steps.pop();
                Ok(())
            }
            result => result,
        }
    }

    fn finish(mut self) -> RunResult {
        self.player.finish().map_err(|stop| self.failed(stop))?;
        self.coverage.note_run(self.player.system());
        Ok(self.coverage)
    }

    fn failed(&self, stop: Stop) -> Box<Failed> {
        Box::new(Failed { scenario: self.scenario.clone(), stop, told: self.told.clone() })
    }
}
