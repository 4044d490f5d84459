//! Reading a lab: a `--config` file, or one of those that are bundled.

use std::collections::BTreeMap;
use std::path::Path;

use pyrite_api_spec::admin::{Config, Document};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Map, Value, json};

use crate::refusal::listed;
use crate::{Error, text_file};

/// A copy of 10,000 servers takes about 150.
const LARGEST_MIB: u64 = 512;

/// The name and the text of each bundled lab. Its first line says what it is.
pub const LABS: [(&str, &str); 4] = [
    ("mixed-fleet", include_str!("../labs/mixed-fleet.yaml")),
    ("overloaded-conductor", include_str!("../labs/overloaded-conductor.yaml")),
    ("slow-bmc", include_str!("../labs/slow-bmc.yaml")),
    ("upstream-e2e", include_str!("../labs/upstream-e2e.yaml")),
];

/// Reads a lab from a file or, if there is no such file, the bundled lab of that name.
pub fn load_config(name_or_path: impl AsRef<Path>) -> Result<Config, Error> {
    let path = name_or_path.as_ref();
    load(path, |text| parse_beside(path, text))
}

/// Only the keys that a lab gives, as JSON: a sandbox inherits the others.
pub fn load_given_keys(name_or_path: &Path) -> Result<Map<String, Value>, Error> {
    load(name_or_path, |text| {
        let mut lab = json!(parse_beside(name_or_path, text)?);
        let keys: Option<BTreeMap<String, IgnoredAny>> = parse(text)?;
        let with_value = |key: String| (key.clone(), lab[key].take());
        Ok(keys.unwrap_or_default().into_keys().map(with_value).collect())
    })
}

/// Reads the files that a lab names, from its own folder.
fn parse_beside(lab: &Path, text: &str) -> Result<Config, Error> {
    let (mut config, mut files) = (parse_config(text)?, BTreeMap::new());
    let of_nodes = config.fleet.iter_mut().filter_map(|it| it.hardware.as_deref_mut());
    let servers = config.servers.iter_mut().chain(config.models.values_mut()).chain(of_nodes);
    for document in servers.flat_map(|it| [&mut it.inventory, &mut it.bios_registry]).flatten() {
        let Some(name) = document.as_text() else { continue };
        if !files.contains_key(&name) {
            let path = lab.with_file_name(&name);
            let read = text_file::read(&path).and_then(|text| parse::<Document>(&text));
            let read = read.and_then(|it| it.ok_or_else(|| Error::Invalid("is empty".into())));
            files.insert(name.clone(), read.map_err(|error| error.in_file(&path))?);
        }
        document.clone_from(&files[&name]);
    }
    Ok(config)
}

fn load<T>(path: &Path, parse: impl Fn(&str) -> Result<T, Error>) -> Result<T, Error> {
    let bundled = LABS.iter().find(|(name, _)| path.as_os_str().eq_ignore_ascii_case(name));
    let config = match bundled {
        Some((_, text)) if !path.is_file() => parse(text),
        _ if matches!(path.try_exists(), Ok(false)) => Err(Error::Invalid(format!(
            "is neither a file nor a bundled lab; those are {}",
            listed(LABS.map(|(name, _)| name))
        ))),
        _ => text_file::read_up_to(path, LARGEST_MIB).and_then(|text| parse(&text)),
    };
    config.map_err(|error| error.in_file(path))
}

/// Reads a lab in YAML or JSON, with any line ends and an optional byte-order mark.
///
/// Only its form is checked here; [`Simulator::new`](crate::Simulator::new) checks its meaning.
pub fn parse_config(text: &str) -> Result<Config, Error> {
    parse(text).map(Option::unwrap_or_default)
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

/// `None` for a file with nothing in it but comments.
pub(crate) fn parse<T: DeserializeOwned>(text: &str) -> Result<Option<T>, Error> {
    crate::message::check_reserved(text.as_bytes()).map_err(Error::Invalid)?;
    let options = yaml_options(text);
    let mut track = serde_path_to_error::Track::new();
    let text = text.trim_start_matches('\u{feff}');
    let config = serde_saphyr::with_deserializer_from_str_with_options(text, options, |input| {
        let input = serde_path_to_error::Deserializer::new(input, &mut track);
        <Option<T> as serde::Deserialize>::deserialize(input)
    });
    config.map_err(|error| {
        let error = Error::at_path(serde_path_to_error::Error::new(track.path(), error));
        match likely_cause(text, &error.to_string()) {
            Some(cause) => Error::Invalid(format!("{error} ({cause})")),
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
