//! From text to the parts of a scenario, or to the line that is at fault.

use std::fmt;

use pyrite_api_spec::admin::SettingsPatch;
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::{
    DeserializeOwned, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor,
};
use serde_json::Value;
use serde_path_to_error::{Segment, Track};
use serde_saphyr::{Error as YamlError, MessageFormatter, Options, Spanned, UserMessageFormatter};

use crate::mistake::Mistake;
use crate::model::{OperatorOptions, Step};

/// The most text in a file, before aliases are expanded and after.
pub const MOST_BYTES: usize = 4 << 20;

/// One story about hosts, their operator and Ironic.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "Pyrite scenario")]
pub struct File {
    /// The file's name without its extension, unless given.
    pub name: Option<String>,
    /// What the story shows.
    pub description: Option<String>,
    /// Orders events that are ready at once, and seeds the simulator. With 0, the oldest is first.
    #[serde(default)]
    pub seed: u64,
    /// The simulator's settings.
    #[serde(default)]
    pub ironic: SettingsPatch,
    #[serde(default)]
    pub operator: OperatorOptions,
    /// At least one must be a `wait`, an `expect` or a `never`.
    pub steps: Vec<Step>,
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

pub fn file(text: &str) -> Result<File, Placed> {
    deserialize(text)
}

pub fn step(text: &str) -> Result<Step, Placed> {
    deserialize(text)
}

/// Null for a text with nothing in it but comments.
pub fn value(text: &str) -> Result<Value, Placed> {
    deserialize(text).map(Option::unwrap_or_default)
}

pub fn lines_of_steps(text: &str) -> Result<Vec<u64>, Placed> {
    let Places { steps } = deserialize(text)?;
    Ok(steps.iter().map(|step| step.referenced.line()).collect())
}

/// `ironic.max_version` as it is written. As a number, 1.110 would lose its last digit.
pub fn max_version(text: &str) -> Option<String> {
    deserialize::<Head>(text).ok()?.ironic.max_version
}

/// Any YAML, such as that in a Secret.
pub fn plain(text: &str) -> Option<Value> {
    serde_saphyr::from_str(text).ok()
}

/// A snippet of the file could show a password. `on` and `off` are power states.
fn options(text: &str) -> Options {
    let mut options = pyrite_simulator::process::yaml_options(text);
    if let Some(budget) = &mut options.budget {
        (budget.max_total_scalar_bytes, budget.max_depth) = (MOST_BYTES, 32);
    }
    options
}

fn deserialize<T: DeserializeOwned>(text: &str) -> Result<T, Placed> {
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
pub fn line_of(text: &str, path: &[String]) -> u64 {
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
