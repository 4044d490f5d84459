//! What is wrong with a file, where, and what may have been meant.

use std::fmt::Display;

use crate::timeline::printable;

/// Longer words are cut, for messages and for comparing alike.
const LONGEST_WORD: usize = 80;
/// A problem may quote the file, at any length.
const LONGEST_PROBLEM: usize = 1200;
/// More choices than this are not listed.
const MOST_CHOICES: usize = 40;

/// Why a scenario was refused. It reads `FILE:LINE: PROBLEM`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}:{line}: {}", printable(file), printable(problem))]
pub struct InvalidScenario {
    pub(super) file: String,
    pub(super) line: u64,
    pub(super) problem: String,
}

/// A problem with the value to which these keys and indices lead.
#[derive(Debug)]
pub struct Mistake {
    pub path: Vec<String>,
    pub problem: String,
}

pub type Checked<T = ()> = Result<T, Mistake>;

impl Mistake {
    pub fn new(problem: impl Into<String>) -> Self {
        Self { path: Vec::new(), problem: problem.into() }
    }

    /// Names the nearest of the `choices`, and all of them if they are few.
    pub fn unknown<C: Display>(
        what: &str,
        given: &str,
        choices: impl IntoIterator<Item = C>,
    ) -> Self {
        let given: String = given.chars().take(LONGEST_WORD).collect();
        let choices = choices.into_iter().map(|choice| choice.to_string());
        let choices: Vec<_> = choices.filter(|choice| !choice.is_empty()).collect();
        let advice = match nearest(&given, &choices) {
            None => "there is none at this point".to_owned(),
            Some(best) if (2..=MOST_CHOICES).contains(&choices.len()) => {
                format!("did you mean `{best}`? The choices are {}", choices.join(", "))
            }
            Some(best) => format!("did you mean `{best}`?"),
        };
        Self::new(format!("unknown {what} `{given}`; {advice}"))
    }

    /// The simulator says `FIELD: PROBLEM`, and lists the choices where there are any.
    pub fn of_simulator(error: pyrite_simulator::Error) -> Self {
        let message = error.to_string();
        let Some((field, problem)) = message.split_once(": ") else { return Self::new(message) };
        let mut path: Vec<_> = field.split('.').map(str::to_owned).collect();
        let listing = problem.strip_prefix('`').and_then(|it| it.rsplit_once("` is not one of "));
        let Some((given, rest)) = listing else { return Self { path, problem: problem.into() } };
        let (choices, remark) = rest.split_once(": ").unwrap_or((rest, ""));
        let what = field.rsplit('.').next().unwrap_or(field).trim_end_matches('s');
        let mut problem = Self::unknown(what, given, choices.split(", ")).problem;
        if !remark.is_empty() {
            problem = format!("{problem}: {remark}");
        }
        if field == "durations" {
            path.push(given.to_owned());
        }
        Self { path, problem }
    }

    /// The same mistake, as seen from the enclosing value.
    pub fn within(mut self, key: impl Display) -> Self {
        self.path.insert(0, key.to_string());
        self
    }

    /// The problem after its path, less the number of the step, which the line tells.
    pub fn sentence(&self) -> String {
        let path = match self.path.as_slice() {
            [steps, _, rest @ ..] if steps == "steps" => rest,
            whole => whole,
        };
        let cut = |key: &String| key.chars().take(LONGEST_WORD).collect::<String>();
        let problem = self.problem.chars().take(LONGEST_PROBLEM).collect();
        match path.iter().map(cut).collect::<Vec<_>>().join(".") {
            path if path.is_empty() => problem,
            path => format!("{path}: {problem}"),
        }
    }
}

pub trait Within {
    fn within(self, key: impl Display) -> Self;
}

impl<T> Within for Checked<T> {
    fn within(self, key: impl Display) -> Self {
        self.map_err(|mistake| mistake.within(key))
    }
}

pub fn require(holds: bool, problem: &str) -> Checked {
    if holds { Ok(()) } else { Err(Mistake::new(problem)) }
}

pub fn one_of<C: AsRef<str>>(what: &str, given: &str, choices: &[C]) -> Checked {
    let mut choices = choices.iter().map(C::as_ref);
    let all = choices.clone();
    choices
        .find(|choice| *choice == given)
        .map(drop)
        .ok_or_else(|| Mistake::unknown(what, given, all))
}

/// Case does not count, nor does the interface in `deploy.write_image`. The first wins a tie.
fn nearest<'a>(given: &str, choices: &'a [String]) -> Option<&'a String> {
    let given = given.to_lowercase();
    let likeness = |choice: &str| {
        let choice = choice.to_lowercase();
        let to = |word| {
            strsim::jaro_winkler(&given, word)
                + strsim::normalized_damerau_levenshtein(&given, word)
        };
        to(&choice).max(to(choice.rsplit('.').next().unwrap_or_default()))
    };
    let rated = choices.iter().rev().map(|choice| (likeness(choice), choice));
    rated.max_by(|(a, _), (b, _)| a.total_cmp(b)).map(|(_, choice)| choice)
}
