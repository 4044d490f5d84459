//! Searching a program outside for races.
//!
//! A run costs seconds, so nothing is left to chance: each upset is put at each point of a clean
//! run, those that pay most first. The points of an upset run then give the pairs.

mod finding;
mod trial;
mod upsets;
mod words;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

pub use self::finding::Finding;
use self::finding::Suspect;
use self::trial::{Played, Trial};
use self::upsets::Branch;
use crate::bench::{Bench, Unusable};
use crate::file::Scenario;
use crate::library::main_stories;
use crate::outside::Pace;

pub struct Sweep {
    /// The story whose own checks are judged too. Without one, the library's main stories are swept.
    pub story: Option<Scenario>,
    /// No run begins after this long, or after this many.
    pub budget: Duration,
    pub runs: u64,
    pub keep_going: bool,
    /// How many benches may be busy at once. The others serve replays in real time, which mostly wait.
    pub jobs: usize,
}

pub enum News<'a> {
    Played {
        runs: u64,
        left: usize,
    },
    /// A run has failed in a new way, and is being looked into.
    Suspected(&'a str),
    /// It did not happen again, or only with nudges.
    Dismissed(&'a str),
    Found(&'a Finding),
}

#[derive(Default)]
pub struct Swept {
    pub runs: u64,
    /// About how many runs there was no time for.
    pub left: usize,
    pub findings: usize,
}

#[derive(Default)]
struct Agenda {
    stories: VecDeque<Trial>,
    /// By rank, and then by age.
    queue: BTreeMap<(u32, usize), Branch>,
    queued: usize,
    /// The points that have been swept, each with the upsets that have led to it.
    swept: BTreeMap<String, BTreeSet<Vec<&'static str>>>,
    /// Each symptom that has been looked into, with the steps that it takes.
    causes: Vec<(String, BTreeSet<String>)>,
    /// How many benches are at work, and how many of those use a processor.
    working: usize,
    busy: usize,
    tally: Swept,
    is_over: bool,
    trouble: Option<Unusable>,
}

struct Sweeper<'a> {
    sweep: &'a Sweep,
    benches: &'a [Bench],
    began: Instant,
    agenda: Mutex<Agenda>,
    changed: Condvar,
    tell: &'a (dyn Fn(News) + Sync),
}

pub fn sweep(
    benches: &[Bench],
    sweep: &Sweep,
    tell: &(dyn Fn(News) + Sync),
) -> Result<Swept, Unusable> {
    let first = benches.first().ok_or_else(|| Unusable("there is no bench".into()))?;
    let mut agenda = Agenda::default();
    match &sweep.story {
        Some(story) => agenda.stories.push_back(Trial::own(first.fit(story).map_err(Unusable)?)),
        None => {
            let stories = main_stories().map_err(|error| Unusable(error.to_string()))?;
            let fitting = stories.iter().filter_map(|story| first.fit(story).ok());
            agenda.stories.extend(fitting.map(Trial::bundled));
        }
    }
    let (agenda, changed) = (Mutex::new(agenda), Condvar::new());
    let sweeper = Sweeper { sweep, benches, began: Instant::now(), agenda, changed, tell };
    std::thread::scope(|scope| {
        benches.iter().for_each(|it| drop(scope.spawn(|| sweeper.work(it))))
    });
    let Agenda { queue, tally, trouble, .. } = sweeper.agenda.into_inner();
    trouble.map_or(Ok(Swept { left: queue.len(), ..tally }), Err)
}

impl Agenda {
    fn branch(&mut self, played: &Arc<Played>, bench: &Bench) {
        for (place, point) in played.points.iter().enumerate() {
            let ways = self.swept.entry(point.signature.clone()).or_default();
            let is_known = !ways.is_empty() && !played.upsets.is_empty();
            if ways.insert(played.upsets.clone()) {
                for (rank, branch) in upsets::at(played, place, bench.role(), is_known) {
                    self.queue.insert((rank, self.queued), branch);
                    self.queued += 1;
                }
            }
        }
    }

    fn pop(&mut self) -> Option<Trial> {
        let mut branches = std::iter::from_fn(|| self.queue.pop_first());
        self.stories.pop_front().or_else(|| branches.find_map(|(_, branch)| branch.trial()))
    }

    /// Notes the cause, and gives its place unless a known one explains it.
    fn note_cause(&mut self, suspect: &Suspect, but_for: Option<usize>) -> Option<usize> {
        let cause = suspect.cause();
        let explains = |(place, (symptom, steps)): (usize, &(String, BTreeSet<String>))| {
            Some(place) != but_for && *symptom == cause.0 && steps.is_subset(&cause.1)
        };
        if self.causes.iter().enumerate().any(explains) {
            return None;
        }
        self.causes.push(cause);
        Some(self.causes.len() - 1)
    }
}

impl Sweeper<'_> {
    fn work(&self, bench: &Bench) {
        while let Some(trial) = self.next(bench) {
            let outcome = self.run(bench, &trial);
            let mut agenda = self.agenda.lock();
            (agenda.working, agenda.busy) = (agenda.working - 1, agenda.busy - 1);
            if let Some(trouble) = outcome.err().filter(|_| !agenda.is_over) {
                (agenda.trouble, agenda.is_over) = (Some(trouble), true);
            }
            self.changed.notify_all();
        }
    }

    fn next(&self, bench: &Bench) -> Option<Trial> {
        let mut agenda = self.agenda.lock();
        loop {
            let is_spent =
                self.began.elapsed() >= self.sweep.budget || agenda.tally.runs >= self.sweep.runs;
            if agenda.is_over || is_spent || bench.is_interrupted() {
                return None;
            }
            if agenda.busy < self.sweep.jobs
                && let Some(trial) = agenda.pop()
            {
                (agenda.working, agenda.busy) = (agenda.working + 1, agenda.busy + 1);
                agenda.tally.runs += 1;
                return Some(trial);
            }
            if agenda.working == 0 {
                return None;
            }
            self.changed.wait(&mut agenda);
        }
    }

    fn run(&self, bench: &Bench, trial: &Trial) -> Result<(), Unusable> {
        let played = Arc::new(trial.play(bench)?);
        let mut agenda = self.agenda.lock();
        agenda.branch(&played, bench);
        (self.tell)(News::Played { runs: agenda.tally.runs, left: agenda.queue.len() });
        let Some(stop) = played.stop.clone() else { return Ok(()) };
        let suspect = Suspect::new(&played, stop);
        let Some(place) = agenda.note_cause(&suspect, None) else { return Ok(()) };
        drop(agenda);

        let seen = suspect.seen().to_owned();
        (self.tell)(News::Suspected(&seen));
        let suspect = suspect.shrunk(bench)?;
        if self.agenda.lock().note_cause(&suspect, Some(place)).is_none() {
            return Ok(());
        }
        let mut finding = suspect.replay(bench)?;
        if finding.is_some() && bench.pace() == Pace::Nudged {
            self.agenda.lock().busy -= 1;
            self.changed.notify_all();
            let confirmed = finding.map(|it| it.without_nudges(bench)).transpose();
            self.agenda.lock().busy += 1;
            finding = confirmed?.flatten();
        }
        let mut agenda = self.agenda.lock();
        match finding {
            _ if agenda.is_over => {}
            None => (self.tell)(News::Dismissed(&seen)),
            Some(finding) => {
                agenda.tally.findings += 1;
                (self.tell)(News::Found(&finding));
                if !self.sweep.keep_going {
                    agenda.is_over = true;
                    self.benches.iter().for_each(Bench::interrupt);
                }
            }
        }
        Ok(())
    }
}
