//! The result of playing a scenario, for people, programs and CI systems.

use std::collections::BTreeMap;
use std::fmt::{self, Write};

use serde::Serialize;
use strum::VariantArray;

use crate::file::Scenario;
use crate::printable;
use crate::promises::{Excuse, Promise};
use crate::timeline::{Lane, Line, describe_step};

/// How much of the timeline a failure repeats.
const LAST_LINES: usize = 15;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Report {
    pub name: String,
    pub seed: u64,
    #[serde(flatten)]
    pub outcome: Outcome,
    /// The promises that this way of running cannot judge, or not in full, each with the reason.
    pub(crate) unchecked: Vec<(Promise, String)>,
    /// How often each excuse has covered something that would otherwise have broken a promise.
    pub(crate) excuses: BTreeMap<Excuse, u64>,
    pub(crate) timeline: Vec<Line>,
    /// After a failure, the end of what a program outside has printed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) log: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "outcome", rename_all = "lowercase")]
#[non_exhaustive]
pub enum Outcome {
    Passed,
    Failed(Failure),
    Skipped { reason: String },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Failure {
    pub file: String,
    /// The line of the step that was running; none after the last step.
    pub line: Option<u64>,
    /// Set if it is a promise that was broken, and not a step that failed.
    pub promise: Option<Promise>,
    pub expected: String,
    pub seen: String,
}

impl Failure {
    pub(crate) fn of_step(scenario: &Scenario, index: usize, seen: String) -> Self {
        let expected = scenario.steps.get(index).map(describe_step).unwrap_or_default();
        let (file, line) = (scenario.source.clone(), scenario.lines.get(index).copied());
        Self { file, line, promise: None, expected, seen }
    }

    pub(crate) fn of_promise(
        scenario: &Scenario,
        index: usize,
        promise: Promise,
        seen: String,
    ) -> Self {
        let expected = format!("{promise}: {}", promise.summary());
        Self { promise: Some(promise), expected, ..Self::of_step(scenario, index, seen) }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => writeln!(f, "  at        {}:{line}", printable(&self.file))?,
            None => writeln!(f, "  at        {}, after its last step", printable(&self.file))?,
        }
        writeln!(f, "  expected  {}", printable(&self.expected))?;
        writeln!(f, "  seen      {}", printable(&self.seen))
    }
}

impl Report {
    pub(crate) fn new(scenario: &Scenario, outcome: Outcome) -> Self {
        let (unchecked, excuses, timeline, log) = Default::default();
        Self {
            name: scenario.name.clone(),
            seed: scenario.seed,
            outcome,
            unchecked,
            excuses,
            timeline,
            log,
        }
    }

    pub fn failed(&self) -> bool {
        matches!(self.outcome, Outcome::Failed(_))
    }

    /// One line for each thing that happened, below a heading that explains the lanes that it has.
    pub fn timeline(&self) -> String {
        let has = |lane: &&Lane| self.timeline.iter().any(|line| line.lane == **lane);
        let named = Lane::VARIANTS.iter().filter(has);
        let heading = named.map(|lane| format!("{:14}{lane:<6}  = {}\n", "", lane.meaning()));
        heading.collect::<String>() + &lines(&self.timeline)
    }

    /// A line that counts the excuses, if there were any.
    pub fn excuses(&self) -> String {
        if self.excuses.is_empty() {
            String::new()
        } else {
            format!("excused {}\n", counted(&self.excuses))
        }
    }

    /// The outcome; for a failure, also where it was, why, and what led to it.
    pub fn verdict(&self) -> String {
        let name = printable(&self.name);
        let mut text = match &self.outcome {
            Outcome::Passed => format!("ok      {name}\n"),
            Outcome::Skipped { reason } => format!("skipped {name}: {}\n", printable(reason)),
            Outcome::Failed(failure) => {
                format!(
                    "FAILED  {name} (seed {})\n{failure}  the timeline ends:\n{}",
                    self.seed,
                    lines(end_of(&self.timeline))
                )
            }
        };
        if !self.log.is_empty() {
            text += "  the program's log ends:\n";
            text.extend(end_of(&self.log).iter().map(|line| format!("    {}\n", printable(line))));
        }
        for (promise, why) in &self.unchecked {
            let _ = writeln!(text, "        {promise} not checked: {}", printable(why));
        }
        text
    }
}

pub(crate) fn end_of<T>(lines: &[T]) -> &[T] {
    &lines[lines.len().saturating_sub(LAST_LINES)..]
}

pub(crate) fn counted(counts: &BTreeMap<impl fmt::Display, u64>) -> String {
    counts.iter().map(|(name, count)| format!("{name} {count}")).collect::<Vec<_>>().join(", ")
}

fn lines(lines: &[Line]) -> String {
    lines.iter().map(|line| format!("{line}\n")).collect()
}

/// The reports as one JUnit test suite. It has no times, so the same runs give the same bytes.
pub fn junit(reports: &[Report]) -> String {
    let failures = reports.iter().filter(|report| report.failed()).count();
    let skipped = reports.iter().filter(|it| matches!(it.outcome, Outcome::Skipped { .. })).count();
    let counts = format!(
        r#"tests="{}" failures="{failures}" errors="0" skipped="{skipped}""#,
        reports.len()
    );
    let cases: String = reports.iter().map(test_case).collect();
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {counts}>\n\
         <testsuite name=\"pyrite\" {counts}>\n{cases}</testsuite>\n</testsuites>\n"
    )
}

fn test_case(report: &Report) -> String {
    let result = match &report.outcome {
        Outcome::Passed => String::new(),
        Outcome::Skipped { reason } => {
            format!("<skipped message=\"{}\"/>\n", xml(&printable(reason)))
        }
        Outcome::Failed(failure) => {
            let message =
                xml(&printable(&format!("expected {}; seen: {}", failure.expected, failure.seen)));
            format!("<failure message=\"{message}\">{}</failure>\n", xml(&report.verdict()))
        }
    };
    let (name, output) = (xml(&printable(&report.name)), xml(&report.timeline()));
    format!(
        "<testcase classname=\"pyrite\" name=\"{name}\">\n{result}<system-out>{output}</system-out>\n</testcase>\n"
    )
}

fn xml(text: &str) -> String {
    let text =
        text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;");
    text.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
