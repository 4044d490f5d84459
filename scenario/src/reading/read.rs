//! From text to a scenario, or to the line that is at fault.

use std::fmt;
use std::path::Path;

use pyrite_api_spec::admin::SettingsPatch;
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::{
    DeserializeOwned, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor,
};
use serde_json::Value;
use serde_path_to_error::{Segment, Track};
use serde_saphyr::{Error as YamlError, MessageFormatter, Options, Spanned, UserMessageFormatter};

use super::mistake::{InvalidScenario, Mistake, require};
use super::proofread::proofread;
use super::validate::validate;
use crate::file::{OperatorOptions, Scenario, Step};

/// The most text in a file, before aliases are expanded and after.
const MOST_BYTES: usize = 4 << 20;

/// One story about hosts, their operator and Ironic.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "Pyrite scenario")]
pub struct File {
    /// The file's name without its extension, unless given.
    name: Option<String>,
    /// What the story shows.
    description: Option<String>,
    /// Orders events that are ready at once, and seeds the simulator. With 0, the oldest is first.
    #[serde(default)]
    seed: u64,
    /// The simulator's settings.
    #[serde(default)]
    pub(super) ironic: SettingsPatch,
    #[serde(default)]
    pub(super) operator: OperatorOptions,
    /// At least one must be a `wait`, an `expect` or a `never`.
    steps: Vec<Step>,
}

/// Read apart from [`File`], in whose error paths `Spanned` would show.
#[derive(Deserialize)]
struct Places {
    steps: Vec<Spanned<IgnoredAny>>,
}

#[derive(Deserialize)]
struct Head {
    ironic: Version,
}

#[derive(Deserialize)]
struct Version {
    max_version: Option<String>,
}

/// With its line, if the parser knows it.
pub type Placed = (Option<u64>, Mistake);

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
        let written: Option<Value> = deserialize(text).map_err(|it| vec![it])?;
        let mut written = written.unwrap_or_default();
        require(
            written.is_object(),
            "this is no scenario, which is a mapping with the key `steps`",
        )
        .map_err(|it| vec![(None, it)])?;
        Self::read_whole(source, text, &written).map_err(|first| {
            // As a number, 1.110 would lose its last digit.
            if let Ok(Head { ironic: Version { max_version: Some(version) } }) = deserialize(text) {
                written["ironic"]["max_version"] = version.into();
            }
            match proofread(written) {
                all if all.is_empty() => vec![first],
                all => all.into_iter().map(|it| (None, it)).collect(),
            }
        })
    }

    fn read_whole(source: &str, text: &str, written: &Value) -> Result<Self, Placed> {
        let File { name, description, seed, ironic, operator, steps } = deserialize(text)?;
        let stem =
            || Path::new(source).file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let name = name.filter(|name| !name.is_empty()).unwrap_or_else(stem);
        let description = description.unwrap_or_default();
        let places: Places = deserialize(text)?;
        let lines = places.steps.iter().map(|step| step.referenced.line()).collect();
        let source = source.to_owned();
        let scenario = Self { name, description, seed, ironic, operator, steps, source, lines };
        validate(&scenario, written).map_err(|mistake| (None, mistake))?;
        Ok(scenario)
    }

    #[cfg(test)]
    pub(crate) fn unchecked(text: &str) -> Self {
        let File { ironic, operator, steps, .. } = deserialize(text).unwrap();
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

/// A snippet of the file could show a password. `on` and `off` are power states.
fn options(text: &str) -> Options {
    let mut options = pyrite_simulator::process::yaml_options(text);
    if let Some(budget) = &mut options.budget {
        (budget.max_total_scalar_bytes, budget.max_depth) = (MOST_BYTES, 32);
    }
    options
}

pub fn deserialize<T: DeserializeOwned>(text: &str) -> Result<T, Placed> {
    let mut track = Track::new();
    let read =
        serde_saphyr::with_deserializer_from_str_with_options(text, options(text), |input| {
            T::deserialize(serde_path_to_error::Deserializer::new(input, &mut track))
        });
    read.map_err(|error| {
        let key = |segment: &Segment| match segment {
            Segment::Seq { index } => Some(index.to_string()),
            Segment::Map { key } | Segment::Enum { variant: key } => Some(key.clone()),
            Segment::Unknown => None,
        };
        let path = track.path().iter().map_while(key).collect();
        (error.location().map(|place| place.line()), explain(&error, path))
    })
}

fn explain(error: &YamlError, mut path: Vec<String>) -> Mistake {
    let mistake = match error.original_error() {
        YamlError::SerdeUnknownField { field, expected, .. } => {
            path.pop_if(|last| last == field);
            Mistake { key: Some(field.clone()), ..Mistake::unknown_key(field, expected) }
        }
        YamlError::SerdeUnknownVariant { variant, expected, .. } => {
            path.pop_if(|last| last == variant);
            Mistake::unknown(if path.is_empty() { "step" } else { "value" }, variant, expected)
        }
        YamlError::Unexpected { expected: "mapping start", .. } => {
            Mistake::wrong("must be a mapping, in {}")
        }
        YamlError::Unexpected { expected: "sequence start", .. } => {
            Mistake::wrong("must be a list, in []")
        }
        YamlError::Unexpected { expected: "string scalar", .. } => {
            Mistake::wrong("must be text; put it in quotes")
        }
        missing @ YamlError::SerdeMissingField { .. } => {
            Mistake::new(UserMessageFormatter.format_message(missing))
        }
        other => Mistake::wrong(UserMessageFormatter.format_message(other)),
    };
    Mistake { path, ..mistake }
}

/// The line of the last key on `path` that the text has.
fn line_of(text: &str, path: &[String]) -> u64 {
    let mut line = 1;
    let seek = Seek { path, line: &mut line };
    // The search leaves the rest of the text unread, which the parser reports as an error.
    drop(serde_saphyr::with_deserializer_from_str_with_options(text, options(text), |input| {
        seek.deserialize(input)
    }));
    line
}

/// Follows a path into a document, noting the line of each key on the way.
struct Seek<'a> {
    path: &'a [String],
    line: &'a mut u64,
}

impl<'de> DeserializeSeed<'de> for Seek<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<(), D::Error> {
        input.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Seek<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a mapping or a list")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let Some((wanted, path)) = self.path.split_first() else { return Ok(()) };
        while let Some(key) = map.next_key::<Spanned<String>>()? {
            if key.value == *wanted {
                *self.line = key.referenced.line();
                return map.next_value_seed(Seek { path, line: self.line });
            }
            map.next_value::<IgnoredAny>()?;
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let Some((index, path)) = self.path.split_first() else { return Ok(()) };
        for _ in 0..index.parse().unwrap_or(0_usize) {
            items.next_element::<IgnoredAny>()?;
        }
        if !path.is_empty() {
            return items.next_element_seed(Seek { path, line: self.line }).map(drop);
        }
        let item = items.next_element::<Spanned<IgnoredAny>>()?;
        *self.line = item.map_or(*self.line, |item| item.referenced.line());
        Ok(())
    }
}
