//! A world as JSON that every later version must be able to load.
//!
//! The format names things as a client would: nodes by UUID, servers by ID, fields and steps by
//! Ironic's names. Row numbers, indexes and the timer heap are rebuilt from the order of its lists.
//! It is made of the types in `format`, of the admin API's types, and of the small types of the
//! world that derive `Deserialize`.
//!
//! Within a [`FORMAT`], a key may only be added, and needs a default. Anything else needs a new
//! number, and code here that reads the old one. The tests keep a sample of each.

mod format;
mod load;
mod save;

use std::collections::BTreeMap;

use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};

pub use format::{SavedStep, SavedWorld};

use crate::message::depth;
use crate::{Error, json};

pub const FORMAT: u64 = 1;
/// What the JSON parser reads.
const MOST_LEVELS: usize = 127;

/// The body of `/admin/snapshot`.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Snapshot {
    format: u64,
    world: SavedWorld,
    /// A state file has these two. Its checksum does not survive a client that reformats JSON.
    #[serde(default, skip_serializing, rename = "sha256")]
    _checksum: IgnoredAny,
    #[serde(default, skip_serializing)]
    sandboxes: BTreeMap<String, IgnoredAny>,
}

pub fn write(world: SavedWorld) -> Result<String, Error> {
    to_json(&Snapshot { format: FORMAT, world, _checksum: IgnoredAny, sandboxes: BTreeMap::new() })
}

pub fn read(json: &[u8]) -> Result<SavedWorld, Error> {
    let Snapshot { world, sandboxes, .. } = from_document(json)?;
    if !sandboxes.is_empty() {
        let problem = "only --state-file restores these; drop the key to restore the main world";
        return Err(Error::field("sandboxes", problem));
    }
    Ok(world)
}

/// Refuses to make what could not be read back.
pub fn to_json(value: &impl Serialize) -> Result<String, Error> {
    let json = serde_json::to_string(value).map_err(|error| Error::Conflict(error.to_string()))?;
    if depth(json.as_bytes()) > MOST_LEVELS {
        let sentence = format!("a value is nested too deeply to save: over {MOST_LEVELS} levels");
        return Err(Error::Conflict(sentence));
    }
    Ok(json)
}

/// Reads a document once its `format` is known to be ours, since a newer one may differ anywhere.
pub fn from_document<T: DeserializeOwned>(json: &[u8]) -> Result<T, Error> {
    #[derive(Deserialize)]
    struct Head {
        format: u64,
    }
    let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
    if !json.trim_ascii_start().starts_with(b"{") {
        return Err(Error::Invalid("not a snapshot, which is a JSON object in UTF-8".to_owned()));
    }
    match from_json(json)? {
        Head { format: FORMAT } => from_json(json),
        Head { format: 0 } => Err(Error::field("format", "must be at least 1")),
        Head { format } => Err(Error::field(
            "format",
            format_args!("{format} is from a newer pyrite; this one reads up to {FORMAT}"),
        )),
    }
}

pub fn from_json<T: DeserializeOwned>(json: &[u8]) -> Result<T, Error> {
    let damaged = |error: Error| Error::Invalid(format!("the snapshot is damaged: {error}"));
    let (value, end) = json::from_text(json).map_err(|error| damaged(Error::at_path(error)))?;
    end.map_err(|error| damaged(Error::Invalid(error.to_string())))?;
    Ok(value)
}
