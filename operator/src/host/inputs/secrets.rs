//! Reading the Secrets that a host names, and holding on to those it cannot do without.

use pyrite_api_spec::wire::Properties;
use serde_json::Value;

use crate::host::draft::{Draft, Flow, write};
use crate::object::meta;
use crate::object::secret::{Claim, bytes};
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

/// Input that cannot work. The message names the field, and never quotes a Secret.
pub struct BadInput(pub String);

/// Ends the decision, or gives a verdict on the input.
pub type Checked<T> = Flow<Result<T, BadInput>>;

/// Like `?`, for the inner result of a [`Checked`].
macro_rules! checked {
    ($verdict:expr) => {
        match $verdict {
            Ok(value) => value,
            Err(bad) => return Ok(Err(bad)),
        }
    };
}
pub(crate) use checked;

impl<'a> Draft<'a> {
    /// The Secret that `field` names. Data for a server is read live, since it is used only once.
    pub fn secret(&mut self, field: &str, name: &str, hold: Hold) -> Checked<&'a Value> {
        if !meta::is_object_name(name) {
            return Ok(Err(BadInput(format!("{field} is not the name of a Secret"))));
        }
        let secret = match hold {
            Hold::Watch => self.live_object(Kind::SECRET, name)?,
            Hold::Keep | Hold::Own => self.object(Kind::SECRET, name)?,
        };
        let Some(secret) = secret else {
            return Ok(Err(BadInput(format!("{field}: the Secret {name} does not exist"))));
        };
        let claim = match hold {
            _ if self.is_terminating() => return Ok(Ok(secret)),
            Hold::Watch => Claim::on(secret),
            Hold::Keep => Claim::on(secret).kept(),
            Hold::Own => Claim::on(secret).kept().owned_by(&self.seen.raw),
        };
        claim.into_request().map_or(Ok(Ok(secret)), write)
    }
}

/// The text under the first of `keys` that the Secret has.
pub fn text(secret: &Value, field: &str, keys: &[&str]) -> Result<Option<String>, BadInput> {
    let Some(key) = keys.iter().find(|key| secret["data"][**key].is_string()) else {
        return Ok(None);
    };
    let text = bytes(secret, key).and_then(|bytes| String::from_utf8(bytes).ok());
    let text = text.ok_or_else(|| BadInput(format!("{field}: the key {key} is not UTF-8 text")))?;
    // Editors on Windows put a byte-order mark first, which would hide a `#cloud-config` line.
    Ok(Some(text.trim_start_matches('\u{feff}').to_owned()))
}

/// A YAML or JSON mapping. The parser's own message would quote the Secret.
pub fn mapping(field: &str, text: &str) -> Result<Properties, BadInput> {
    match serde_saphyr::from_str::<Option<Properties>>(text) {
        Ok(mapping) => Ok(mapping.unwrap_or_default()),
        Err(error) => {
            let line =
                error.location().map(|at| format!(" (line {})", at.line())).unwrap_or_default();
            Err(BadInput(format!("{field}: the Secret does not hold a YAML or JSON mapping{line}")))
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_syntax_error_gives_the_line_but_not_the_text() {
        let BadInput(message) = mapping("spec.metaData", "a: 1\ntoken: [hunter2\n").err().unwrap();
        assert!(message.contains("line") && !message.contains("hunter2"), "{message}");
    }

    #[test]
    fn mappings_read_alike_however_they_were_saved() {
        for text in ["a: 1\r\nb: x\r\n", r#"{"a": 1, "b": "x"}"#, "---\na: 1\nb: x"] {
            assert_eq!(mapping("f", text).ok().map(Value::from), Some(json!({"a": 1, "b": "x"})));
        }
        assert_eq!(mapping("f", "").ok(), Some(Properties::new()));
    }
}
