//! What makes an object invalid, as pure functions of the object. The webhook and the decisions
//! share them. To check another kind, give it [`Rules`] and a row in the webhook's table.

mod annotations;
mod host;
mod storage;
#[cfg(test)]
mod tests;

use std::fmt;

use serde::de::DeserializeOwned;
use serde_json::Value;

pub use self::host::{HOST, checksum_fault, conflicts};

const URL_SCHEMES: [&str; 5] = ["http", "https", "ftp", "gopher", "oci"];
/// A parser quotes what it choked on, which can be long.
const LONGEST_REASON: usize = 200;

/// One thing that is wrong. It is shown as the field, followed by the rest of a sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// Like `spec.image.url`, or `metadata.annotations[name]`.
    field: String,
    why: String,
}

pub struct Rules {
    /// What is wrong with an object, whatever came before it.
    pub object: fn(&Value) -> Vec<Fault>,
    /// What is wrong with going from the first to the second.
    pub change: fn(&Value, &Value) -> Vec<Fault>,
}

pub struct Verdict {
    pub refusals: Vec<Fault>,
    /// Faults that the stored object has already, in a part that the update leaves alone. They
    /// refuse nothing: an object that got in unchecked could otherwise never lose its finalizer.
    pub inherited: Vec<Fault>,
}

impl Rules {
    pub fn admit(&self, new: &Value, old: Option<&Value>) -> Verdict {
        let faults = (self.object)(new);
        let Some(old) = old else { return Verdict { refusals: faults, inherited: Vec::new() } };
        let stored = (self.object)(old);
        let is_inherited = |it: &Fault| stored.contains(it) && it.part_of(old) == it.part_of(new);
        let (inherited, mut refusals): (Vec<_>, Vec<_>) =
            faults.into_iter().partition(is_inherited);
        refusals.extend((self.change)(old, new));
        Verdict { refusals, inherited }
    }
}

impl Fault {
    fn new(field: impl Into<String>, why: impl Into<String>) -> Self {
        Self { field: field.into(), why: why.into() }
    }

    fn in_annotation(name: &str, why: impl Into<String>) -> Self {
        Self::new(format!("metadata.annotations[{name}]"), why)
    }

    /// The annotation, or the top field of the spec, that this is about.
    fn part_of<'a>(&self, object: &'a Value) -> &'a Value {
        match self.field.strip_prefix("metadata.annotations[") {
            Some(name) => &object["metadata"]["annotations"][name.trim_end_matches(']')],
            None => self.field.split(['.', '[']).take(2).fold(object, |value, key| &value[key]),
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.field, self.why)
    }
}

/// The faults of a table whose rows say whether they hold, the field, and why.
fn those_that_hold<'a>(
    rows: impl IntoIterator<Item = (bool, impl Into<String>, &'a str)>,
) -> Vec<Fault> {
    rows.into_iter().filter(|row| row.0).map(|(_, field, why)| Fault::new(field, why)).collect()
}

/// Only the spec is read, so that a status from a newer operator is in nobody's way.
fn spec_of<T: DeserializeOwned + Default>(object: &Value) -> Result<T, Fault> {
    let spec = serde_path_to_error::deserialize::<_, Option<T>>(&object["spec"]);
    spec.map(Option::unwrap_or_default).map_err(|error| {
        let field = format!("spec.{}", error.path());
        Fault::new(field.trim_end_matches('.'), unreadable(error.inner()))
    })
}

fn unreadable(error: impl fmt::Display) -> String {
    format!("is unreadable: {:.LONGEST_REASON$}", error.to_string())
}

/// The URL is not quoted, because it may be signed.
fn url_fault(field: &str, url: &str) -> Option<Fault> {
    // The parser would quietly drop or supply these, and Ironic's would not.
    let exact = url.trim() == url && !url.contains(char::is_control) && url.contains("://");
    let valid = exact && url::Url::parse(url).is_ok_and(|url| URL_SCHEMES.contains(&url.scheme()));
    (!valid).then(|| Fault::new(field, format!("must be a URL of {}", URL_SCHEMES.join(", "))))
}

pub fn is_mac(text: &str) -> bool {
    let is_pair = |pair: &str| pair.len() == 2 && pair.bytes().all(|byte| byte.is_ascii_hexdigit());
    text.len() == 17 && text.split(':').all(is_pair)
}
