//! Reading a lab and the files that it names, in YAML or JSON. The simulator checks their meaning.
//!
//! It is a crate so that it can be optimised less: this is much code, and runs once for each file.

#![doc(hidden)]

use std::collections::BTreeMap;

use pyrite_api_spec::admin::{Config, Document, ServerSpec};
use serde::de::{DeserializeOwned, IgnoredAny};

/// `None` for a file with nothing in it but comments. The error says what is wrong, and where.
pub type Read<T> = Result<Option<T>, String>;

pub fn lab(text: &str) -> Read<Config> {
    parse(text)
}

pub fn model(text: &str) -> Read<ServerSpec> {
    parse(text)
}

pub fn document(text: &str) -> Read<Document> {
    parse(text)
}

pub fn keys(text: &str) -> Read<BTreeMap<String, IgnoredAny>> {
    parse(text)
}

/// For any YAML file of a user's. Its size is its only limit, but aliases may not make it more than
/// so many times larger, which refuses a bomb.
pub fn yaml_options(text: &str) -> serde_saphyr::Options {
    let events = 1_000_000 + 16 * text.len();
    // A snippet of the file could show a password. `on` and `off` are power states.
    serde_saphyr::options! {
        with_snippet: false,
        strict_booleans: true,
        alias_limits: serde_saphyr::alias_limits! { max_total_replayed_events: events },
        budget: serde_saphyr::budget! {
            max_events: 2 * events,
            max_nodes: 2 * events,
            max_total_scalar_bytes: 64 * events,
            max_aliases: events,
            max_anchors: events,
            max_merge_keys: events,
            max_recorded_anchor_events: events,
            enforce_alias_anchor_ratio: false,
        },
    }
}

fn parse<T: DeserializeOwned>(text: &str) -> Read<T> {
    let options = yaml_options(text);
    let mut track = serde_path_to_error::Track::new();
    let text = text.trim_start_matches('\u{feff}');
    let config = serde_saphyr::with_deserializer_from_str_with_options(text, options, |input| {
        let input = serde_path_to_error::Deserializer::new(input, &mut track);
        <Option<T> as serde::Deserialize>::deserialize(input)
    });
    config.map_err(|error| {
        let error = match track.path() {
            path if path.iter().next().is_some() => format!("{path}: {error}"),
            _ => error.to_string(),
        };
        match likely_cause(text, &error) {
            Some(cause) => format!("{error} ({cause})"),
            None => error,
        }
    })
}

/// What is hard to see in the file, and what the parser's message leaves unsaid.
fn likely_cause(text: &str, message: &str) -> Option<String> {
    let line_with = |is_odd: fn(&str) -> bool| text.lines().position(is_odd).map(|index| index + 1);
    let mut words = message.split(['`', '"']).skip(1);
    let miscased = words.next().map(str::to_lowercase).filter(|lower| {
        !message.contains(&format!("unknown field `{lower}`"))
            && words.any(|rest| has_word(rest, lower))
    });
    if let Some(lower) = miscased {
        return Some(format!("letter case matters: write {lower}"));
    }
    if message.contains("budget breached") || message.contains("alias replay") {
        return Some("its aliases or its nesting make the file too large to read".to_owned());
    }
    if ["invalid u16", "invalid u32", "invalid u64"].iter().any(|sign| message.contains(sign)) {
        return Some("write a whole number, without quotes or a unit".to_owned());
    }
    if let Some(line) = line_with(|line| line.trim_start().starts_with("//")) {
        return Some(format!("line {line} begins with //, where a comment needs #"));
    }
    if let Some(line) = line_with(|line| line.trim_start_matches(' ').starts_with('\t')) {
        return Some(format!("line {line} is indented with a tab, where YAML needs spaces"));
    }
    let line = line_with(|line| line.contains(['\u{a0}', '\u{200b}', '\u{202f}']))?;
    Some(format!("line {line} has a no-break or zero-width space"))
}

fn has_word(list: &str, word: &str) -> bool {
    list.split(',').any(|item| item.trim().trim_start_matches("expected one of ") == word)
}
