//! From a run that has failed to something that can be reported: shrinking it, and seeing it again.

use std::collections::BTreeSet;

use super::trial::Played;
use super::upsets::HOLD;
use super::words;
use crate::bench::{Bench, Unusable};
use crate::file::{CheckKeys, Fault, Scenario, Settle, Step};
use crate::outside::Pace;
use crate::play::Player;
use crate::report::Report;
use crate::runner::{Cause, Stop};
use crate::timeline::describe_step;

const REPLAYS: usize = 5;
const MOST_CUTS_TRIED: usize = 20;

pub struct Suspect {
    story: Scenario,
    stop: Stop,
    /// What is wrong, in words that fit any host.
    symptom: String,
    /// A shorter story must not wait in vain more often, or it would tell of what never happens.
    misses: usize,
}

pub struct Finding {
    pub scenario: Scenario,
    /// Of a replay that failed.
    pub report: Report,
    suspect: Suspect,
    failures: usize,
    was_nudged: bool,
}

fn symptom(story: &Scenario, stop: &Stop) -> String {
    let what = match stop.cause {
        Cause::Breach(_) => stop.seen.split_once(": ").map_or(&*stop.seen, |it| it.1).into(),
        Cause::Trouble => stop.seen.clone(),
        Cause::Step | Cause::Never => {
            story.steps.get(stop.step).map(describe_step).unwrap_or_default()
        }
    };
    // Words with digits are IDs, counts and the names of hosts.
    let words = what.split(' ').filter(|word| !word.contains(|c: char| c.is_ascii_digit()));
    format!("{:?} {}", stop.cause, words.collect::<Vec<_>>().join(" "))
}

/// What a step does, whatever host it is about. Those that only pick a moment have none.
fn essence(step: &Step) -> Option<String> {
    let what = match step {
        Step::Trap(trap) if trap.then != Fault::Delay => format!("{} {}", trap.request, trap.then),
        Step::Annotate(it) => format!("{:?}", it.with.keys()),
        Step::Patch(it) => format!("{:?}", it.manifest.get("spec")?.as_object()?.keys().next()?),
        Step::Restart(it) => format!("{:?}", it.database),
        Step::Rule(rule) if rule.name.as_deref() != Some(HOLD) && !rule.then.pause => String::new(),
        Step::Delete(_) | Step::Crash(_) | Step::Watch(_) | Step::PutBack(_) => String::new(),
        _ => return None,
    };
    Some(format!("{} {what}", <&str>::from(step)))
}

/// Without such a step the program's threads would race, and a replay would rest on luck.
fn holds_an_order(step: &Step) -> bool {
    match step {
        Step::Trap(trap) => trap.then == Fault::Delay,
        Step::Settle(Settle { until: Some(check) }) => check.written.trapped.is_some(),
        _ => false,
    }
}

impl Suspect {
    pub fn new(played: &Played, stop: Stop) -> Self {
        let (mut story, upsets) = (played.story.clone(), played.upsets.join("-"));
        let symptom = symptom(&story, &stop);
        let what = match stop.cause {
            Cause::Breach(promise) => promise.to_string().to_lowercase(),
            Cause::Step | Cause::Never | Cause::Trouble => "a-check".into(),
        };
        story.name =
            format!("breaks-{what}-{}", if upsets.is_empty() { &story.name } else { &upsets });
        // A file must check something.
        story.steps.extend(match stop.cause {
            Cause::Breach(promise) => {
                Some(expect(CheckKeys { kept: Some(promise), ..CheckKeys::default() }))
            }
            Cause::Trouble => {
                let any = CheckKeys {
                    kind: Some("BareMetalHost".into()),
                    count: Some(0),
                    ..CheckKeys::default()
                };
                Some(expect(any))
            }
            Cause::Step | Cause::Never => None,
        });
        Self { story, stop, symptom, misses: played.misses }
    }

    pub fn seen(&self) -> &str {
        &self.stop.seen
    }

    pub fn cause(&self) -> (String, BTreeSet<String>) {
        (self.symptom.clone(), self.story.steps.iter().filter_map(essence).collect())
    }

    /// The report of a run of this story, if that fails as the suspect has.
    fn try_out(
        &self,
        story: &Scenario,
        bench: &Bench,
        pace: Pace,
    ) -> Result<Option<Report>, Unusable> {
        let play = |player: &mut Player| {
            let result = player.tell(story);
            let is_alike = result.as_ref().is_err_and(|it| symptom(story, it) == self.symptom);
            (is_alike && player.misses <= self.misses).then(|| player.report(story, result))
        };
        let (report, log) = bench.with_player(story, pace, play)?;
        bench.check_interruption().map(|()| report.map(|it| Report { log, ..it }))
    }

    /// Cuts pairs of steps and then single ones, from the end. A story's own check needs the story.
    pub fn shrunk(mut self, bench: &Bench) -> Result<Self, Unusable> {
        if !matches!(self.stop.cause, Cause::Breach(_)) {
            return Ok(self);
        }
        let mut tried = 0;
        for width in [2, 1] {
            let mut end = self.story.steps.len() - 1;
            while end >= width && tried < MOST_CUTS_TRIED {
                let mut shorter = self.story.clone();
                let cut: Vec<_> = shorter.steps.drain(end - width..end).collect();
                // A pair is an action and its wait.
                let is_whole = width == 1 || !matches!(cut[0], Step::Settle(_));
                let is_whole = is_whole && !cut.iter().any(holds_an_order);
                if is_whole && Scenario::parse("", &shorter.to_yaml()).is_ok() {
                    tried += 1;
                    if self.try_out(&shorter, bench, bench.pace())?.is_some() {
                        (self.story, end) = (shorter, end - width + 1);
                    }
                }
                end -= 1;
            }
        }
        Ok(self)
    }

    /// `None` if it does not happen again.
    pub fn replay(mut self, bench: &Bench) -> Result<Option<Finding>, Unusable> {
        self.story.description.clone_from(&self.stop.seen);
        // Read back, so that a report of it has a file and lines.
        let file = format!("{}.yaml", self.story.name);
        let scenario = Scenario::parse(&file, &self.story.to_yaml()).unwrap_or(self.story.clone());
        let replays = (0..REPLAYS).map(|_| self.try_out(&scenario, bench, bench.pace()));
        let mut failed: Vec<_> = replays.filter_map(Result::transpose).collect::<Result<_, _>>()?;
        let (failures, was_nudged) = (failed.len(), false);
        Ok(failed.pop().map(|report| Finding {
            scenario,
            report,
            suspect: self,
            failures,
            was_nudged,
        }))
    }
}

fn expect(check: CheckKeys) -> Step {
    Step::Expect(Box::new(check.into()))
}

impl Finding {
    /// `None` if the program's own timers do not bring it about.
    pub(super) fn without_nudges(self, bench: &Bench) -> Result<Option<Self>, Unusable> {
        let report = self.suspect.try_out(&self.scenario, bench, Pace::RealTime)?;
        Ok(report.map(|report| Self { report, was_nudged: true, ..self }))
    }

    /// What happens and how surely, for a bug report.
    pub fn account(&self) -> String {
        let Self { suspect: Suspect { story, stop, .. }, failures, .. } = self;
        let outcome = match (stop.cause, story.steps.get(stop.step)) {
            (Cause::Step | Cause::Never, Some(check)) => {
                format!("The check `{}` fails: {}", describe_step(check), stop.seen)
            }
            _ => format!("The outcome for {}", stop.seen),
        };
        let in_real_time = if self.was_nudged { ", and again in real time" } else { "" };
        format!(
            "{} {outcome}. It happened in {failures} of {REPLAYS} replays{in_real_time}.",
            words::tell(&story.steps)
        )
    }
}
