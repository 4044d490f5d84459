//! From text to a scenario, or to the line that is at fault.

use std::path::Path;

use pyrite_scenario_file::mistake::{Mistake, require};
use pyrite_scenario_file::printable;
use pyrite_scenario_file::yaml::{self, File, MOST_BYTES, Placed, line_of};
use serde_json::Value;

use super::proofread::proofread;
use super::validate::validate;
use crate::file::Scenario;

/// Why a scenario was refused. It reads `FILE:LINE: PROBLEM`, on a line for each mistake.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", self.lines().collect::<Vec<_>>().join("\n"))]
pub struct InvalidScenario {
    file: String,
    pub(super) problems: Vec<(u64, String)>,
}

impl InvalidScenario {
    pub fn lines(&self) -> impl Iterator<Item = String> {
        let file = printable(&self.file);
        self.problems
            .iter()
            .map(move |(line, problem)| format!("{file}:{line}: {}", printable(problem)))
    }
}

impl Scenario {
    /// Reads YAML or JSON, and checks all that can be checked without playing it.
    ///
    /// `source` names the file in messages.
    pub fn parse(source: &str, text: &str) -> Result<Self, InvalidScenario> {
        let text = text.trim_start_matches('\u{feff}');
        Self::read(source, text).map_err(|mistakes| {
            let placed = |(line, mistake): Placed| {
                let line = line.unwrap_or_else(|| line_of(text, &mistake.place()));
                (line, mistake.sentence())
            };
            let mut problems: Vec<_> = mistakes.into_iter().map(placed).collect();
            problems.sort_by_key(|(line, _)| *line);
            // Text copied from a web page has these, and they cannot be seen.
            if let Some((_, unseen)) = text.lines().zip(1..).find(|(it, _)| it.contains('\u{a0}'))
                && let Some((_, problem)) = problems.iter_mut().find(|(line, _)| *line >= unseen)
            {
                *problem +=
                    &format!(" (line {unseen} has a no-break space, which YAML reads as text)");
            }
            InvalidScenario { file: source.to_owned(), problems }
        })
    }

    fn read(source: &str, text: &str) -> Result<Self, Vec<Placed>> {
        if text.len() > MOST_BYTES {
            let problem = format!("the file is larger than {} MiB", MOST_BYTES >> 20);
            return Err(vec![(Some(1), Mistake::new(problem))]);
        }
        // The model cannot tell a null from a key that is left out, so both forms are read.
        let mut written = yaml::value(text).map_err(|it| vec![it])?;
        require(
            written.is_object(),
            "this is no scenario, which is a mapping with the key `steps`",
        )
        .map_err(|it| vec![(None, it)])?;
        Self::read_whole(source, text, &written).map_err(|first| {
            if let Some(version) = yaml::max_version(text) {
                written["ironic"]["max_version"] = version.into();
            }
            match proofread(written) {
                all if all.is_empty() => vec![first],
                all => all.into_iter().map(|it| (None, it)).collect(),
            }
        })
    }

    fn read_whole(source: &str, text: &str, written: &Value) -> Result<Self, Placed> {
        let File { name, description, seed, ironic, operator, steps } = yaml::file(text)?;
        let stem =
            || Path::new(source).file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let name = name.filter(|name| !name.is_empty()).unwrap_or_else(stem);
        let description = description.unwrap_or_default();
        let lines = yaml::lines_of_steps(text)?;
        let source = source.to_owned();
        let scenario = Self { name, description, seed, ironic, operator, steps, source, lines };
        validate(&scenario, written).map_err(|mistake| (None, mistake))?;
        Ok(scenario)
    }

    #[cfg(test)]
    pub(crate) fn unchecked(text: &str) -> Self {
        let File { ironic, operator, steps, .. } = yaml::file(text).unwrap();
        Self { ironic, operator, steps, ..Self::default() }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn description(&self) -> &str {
        self.description.trim_end()
    }

    /// The same story in another order of events.
    #[must_use]
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }
}
