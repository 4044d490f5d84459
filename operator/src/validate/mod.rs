//! What makes an object invalid, as pure functions of the object. The webhook and the decisions
//! share them. To check another kind, give it [`Rules`] and a row in the webhook's table.

mod annotations;
mod attachment;
mod claim;
mod host;
mod pool;
mod resources;
mod selector;
mod storage;
#[cfg(test)]
mod tests;

use std::fmt;

use serde_json::Value;

pub use self::annotations::annotation_faults;
pub use self::attachment::{ATTACHMENT, disturbs_users, in_use_fault};
pub use self::claim::{CLAIM, claim_faults};
pub use self::host::{HOST, checksum_fault, conflicts, host_faults};
pub use self::pool::{Goal, deployment_desired, machine_desired, set_desired};
pub use self::resources::*;
pub use self::selector::{label_selector, written_selector};
use crate::crd::Readable;

const URL_SCHEMES: [&str; 5] = ["http", "https", "ftp", "gopher", "oci"];
/// A parser quotes what it choked on, which can be long.
const LONGEST_REASON: usize = 200;

/// One thing that is wrong. It is shown as the field, followed by the rest of a sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// Like `spec.image.url`, or `metadata.annotations[name]`.
    field: String,
    why: String,
    pub blocks: Blocks,
}

/// The phase that a host cannot begin with this fault, when no webhook kept it out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blocks {
    Registration,
    /// Any that boots the agent. A server that runs can do without.
    Agent,
    Preparation,
    Provisioning,
    /// It is only worth a note, or is not about a host.
    Nothing,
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
    const fn freely_changed(object: fn(&Value) -> Vec<Fault>) -> Self {
        Self { object, change: |_, _| Vec::new() }
    }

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
        Self { field: field.into(), why: why.into(), blocks: Blocks::Nothing }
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

pub fn sentence(faults: &[Fault]) -> String {
    faults.iter().map(Fault::to_string).collect::<Vec<_>>().join("; ")
}

/// The faults of a table whose rows say whether they hold, the field, and why.
fn those_that_hold<'a>(
    rows: impl IntoIterator<Item = (bool, impl Into<String>, &'a str)>,
) -> Vec<Fault> {
    rows.into_iter().filter(|row| row.0).map(|(_, field, why)| Fault::new(field, why)).collect()
}

/// Only the spec is read, so that a status from a newer operator is in nobody's way.
fn spec_of<T: Readable + Default>(object: &Value) -> Result<T, Fault> {
    let spec = crate::crd::read::<Option<T>>(&object["spec"]);
    spec.map(Option::unwrap_or_default).map_err(|error| {
        let field = format!("spec.{}", error.path());
        Fault::new(field.trim_end_matches('.'), unreadable(error.inner()))
    })
}

fn checking_spec<T: Readable + Default>(
    object: &Value,
    check: impl FnOnce(T) -> Vec<Fault>,
) -> Vec<Fault> {
    spec_of(object).map_or_else(|fault| vec![fault], check)
}

fn unreadable(error: impl fmt::Display) -> String {
    format!("is unreadable: {:.LONGEST_REASON$}", error.to_string())
}

/// Refuses what the parser would quietly drop, supply or pass on, since Ironic's would not.
fn url(text: &str) -> Option<url::Url> {
    let is_escape = |rest: &str| rest.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2;
    let before_query = text.split('?').next().unwrap_or_default();
    let exact = text.trim() == text
        && !text.contains(char::is_control)
        && text.contains("://")
        && before_query.split('%').skip(1).all(is_escape);
    url::Url::parse(text).ok().filter(|_| exact)
}

/// The URL is not quoted, because it may be signed.
fn url_fault(field: &str, text: &str) -> Option<Fault> {
    let valid = url(text).is_some_and(|url| URL_SCHEMES.contains(&url.scheme()));
    (!valid).then(|| Fault::new(field, format!("must be a URL of {}", URL_SCHEMES.join(", "))))
}

/// Six pairs of hex digits. The CRDs refuse anything shorter, and Ironic anything longer.
pub fn is_mac(text: &str) -> bool {
    let is_pair = |pair: &str| pair.len() == 2 && pair.bytes().all(|byte| byte.is_ascii_hexdigit());
    text.len() == 17 && text.split(':').all(is_pair)
}
