//! Reading the Secrets that a host names, and holding on to those it cannot do without.

use pyrite_api_spec::wire::Properties;
use serde_json::Value;

use crate::host::draft::Draft;
use crate::host::incident::{BadInput, Checked};
use crate::host::objects;
use crate::host::step::write;
use crate::object::secret::{Claim, bytes};
use crate::object::{meta, yaml};
use crate::seam::Kind;

/// How firmly a host holds a Secret. Each level includes the one before.
#[derive(Clone, Copy)]
pub enum Hold {
    /// Labelled, so that changes to it are seen.
    Watch,
    /// Kept until the host is gone, because deprovisioning needs it.
    Keep,
    /// Deleted with the host.
    Own,
}

/// The Secret that `field` names. Data for a server is read live, since it is used only once.
pub fn get<'a>(draft: &mut Draft<'a>, field: &str, name: &str, hold: Hold) -> Checked<&'a Value> {
    if !meta::is_object_name(name) {
        return Ok(Err(BadInput::new(format!("{field} is not the name of a Secret"))));
    }
    let secret = match hold {
        Hold::Watch => objects::live_object(draft, Kind::SECRET, name)?,
        Hold::Keep | Hold::Own => objects::object(draft, Kind::SECRET, name)?,
    };
    let Some(secret) = secret else {
        return Ok(Err(BadInput::new(format!("{field}: the Secret {name} does not exist"))));
    };
    let claim = match hold {
        _ if draft.desired.is_terminating() => return Ok(Ok(secret)),
        Hold::Watch => Claim::on(secret),
        Hold::Keep => Claim::on(secret).kept(),
        Hold::Own => Claim::on(secret).kept().owned_by(&draft.seen.raw),
    };
    claim.into_request().map_or(Ok(Ok(secret)), write)
}

/// The text under the first of `keys` that the Secret has.
pub fn text(secret: &Value, field: &str, keys: &[&str]) -> Result<Option<String>, BadInput> {
    let Some(key) = keys.iter().find(|key| secret["data"][**key].is_string()) else {
        return Ok(None);
    };
    let text = bytes(secret, key).and_then(|bytes| String::from_utf8(bytes).ok());
    let text =
        text.ok_or_else(|| BadInput::new(format!("{field}: the key {key} is not UTF-8 text")))?;
    // Editors on Windows put a byte-order mark first, which would hide a `#cloud-config` line.
    Ok(Some(text.trim_start_matches('\u{feff}').to_owned()))
}

/// A YAML or JSON mapping.
pub fn mapping(field: &str, text: &str) -> Result<Properties, BadInput> {
    yaml::mapping(text).map_err(|why| BadInput::new(format!("{field}: the Secret {why}")))
}
