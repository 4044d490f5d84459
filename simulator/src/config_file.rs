//! Reading a lab: a `--config` file, or one of those that are bundled.

use std::collections::BTreeMap;
use std::path::Path;

use pyrite_api_spec::Gather;
use pyrite_api_spec::admin::Config;
use pyrite_lab_file::{self as lab_file, Read};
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
        let keys = parse(text, lab_file::keys)?;
        let with_value = |key: String| (key.clone(), lab[key].take());
        Ok(keys.unwrap_or_default().into_keys().map(with_value).gather())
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
            let read = text_file::read(&path).and_then(|text| parse(&text, lab_file::document));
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
    parse(text, lab_file::lab).map(Option::unwrap_or_default)
}

fn parse<T>(text: &str, read: fn(&str) -> Read<T>) -> Result<Option<T>, Error> {
    crate::message::check_reserved(text.as_bytes())
        .and_then(|()| read(text))
        .map_err(Error::Invalid)
}
