//! What is wrong with a file, where, and what may have been meant.

use std::fmt::Display;

/// Longer words are cut, for messages and for comparing alike.
const LONGEST_WORD: usize = 80;
/// A problem may quote the file, at any length.
const LONGEST_PROBLEM: usize = 1200;
/// More choices than this are not listed.
const MOST_CHOICES: usize = 40;
/// The share of a word that must be right for a hint.
const NEAR: f64 = 0.6;

/// A problem with the value to which these keys and indices lead.
#[derive(Debug)]
pub struct Mistake {
    pub path: Vec<String>,
    pub problem: String,
    /// The key below `path` that is at fault, where the sentence names it already.
    pub key: Option<String>,
    pub sort: Sort,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    UnknownKey,
    /// A word or a value that is wrong whatever stands around it.
    Wrong,
    /// It may only follow from another mistake in the same step.
    Unfitting,
}

pub type Checked<T = ()> = Result<T, Mistake>;

impl Mistake {
    pub fn new(problem: impl Into<String>) -> Self {
        Self { sort: Sort::Unfitting, ..Self::wrong(problem) }
    }

    pub fn wrong(problem: impl Into<String>) -> Self {
        Self { path: Vec::new(), problem: problem.into(), key: None, sort: Sort::Wrong }
    }

    /// Names one of the `choices` if it is near, and all of them if they are few.
    pub fn unknown<C: Display>(
        what: &str,
        given: &str,
        choices: impl IntoIterator<Item = C>,
    ) -> Self {
        let given: String = given.chars().take(LONGEST_WORD).collect();
        let choices = choices.into_iter().map(|choice| choice.to_string());
        let choices: Vec<_> = choices.filter(|choice| !choice.is_empty()).collect();
        let advice = match (nearest(&given, &choices), choices.len()) {
            (_, 0) => "; there is none at this point".to_owned(),
            (Some(best), 2..=MOST_CHOICES) => {
                format!("; did you mean `{best}`? The choices are {}", choices.join(", "))
            }
            (Some(best), _) => format!("; did you mean `{best}`?"),
            (None, ..=MOST_CHOICES) => format!("; the choices are {}", choices.join(", ")),
            (None, _) => String::new(),
        };
        Self::wrong(format!("unknown {what} `{given}`{advice}"))
    }

    pub fn unknown_key<C: Display>(given: &str, choices: impl IntoIterator<Item = C>) -> Self {
        Self { sort: Sort::UnknownKey, ..Self::unknown("key", given, choices) }
    }

    /// The keys and indices that lead to what is at fault.
    pub fn place(&self) -> Vec<String> {
        self.path.iter().chain(&self.key).cloned().collect()
    }

    /// The simulator says `FIELD: PROBLEM`, and lists the choices where there are any.
    pub fn of_simulator(error: pyrite_simulator::Error) -> Self {
        let message = error.to_string();
        let Some((field, problem)) = message.split_once(": ") else { return Self::wrong(message) };
        let mut path: Vec<_> = field.split('.').map(str::to_owned).collect();
        let listing = problem.strip_prefix('`').and_then(|it| it.rsplit_once("` is not one of "));
        let Some((given, rest)) = listing else { return Self { path, ..Self::wrong(problem) } };
        let (choices, remark) = rest.split_once(": ").unwrap_or((rest, ""));
        let what = field.rsplit('.').next().unwrap_or(field).trim_end_matches('s');
        let mut problem = Self::unknown(what, given, choices.split(", ")).problem;
        if !remark.is_empty() {
            problem = format!("{problem}: {remark}");
        }
        if field == "durations" {
            path.push(given.to_owned());
        }
        Self { path, ..Self::wrong(problem) }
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

/// Case and the marks between words do not count, nor does the interface in `deploy.write_image`.
/// The first wins a tie.
fn nearest<'a>(given: &str, choices: &'a [String]) -> Option<&'a String> {
    let plain = |text: &str| text.to_lowercase().replace(['_', '-'], " ");
    let given = plain(given);
    let likeness = |choice: &str| {
        let choice = plain(choice);
        let to = |word| strsim::normalized_damerau_levenshtein(&given, word);
        let spelling = to(&choice).max(to(choice.rsplit('.').next().unwrap_or_default()));
        let lacks_a_word = given.split(' ').all(|word| choice.split(' ').any(|it| it == word));
        if lacks_a_word { NEAR + (1.0 - NEAR) * spelling } else { spelling }
    };
    let rated = choices.iter().rev().map(|choice| (likeness(choice), choice));
    rated.filter(|(it, _)| *it >= NEAR).max_by(|(a, _), (b, _)| a.total_cmp(b)).map(|(_, it)| it)
}
