//! A resource as one client sees it.

use std::borrow::Cow;

use bytes::Bytes;
use pyrite_api_spec::Microversion;
use pyrite_api_spec::fields::{Field, Kind, uses};
use serde_json::Value;

use super::Record;
use super::mask::Masked;

/// Room for a whole node.
const USUAL_LENGTH: usize = 4096;

/// Who a reply is for.
#[derive(Clone, Copy)]
pub struct Audience<'a> {
    pub version: Microversion,
    /// What links start with; it has no trailing slash.
    pub base: &'a str,
}

impl Audience<'_> {
    /// The `self` and `bookmark` links to `path`.
    pub fn links(self, path: &str) -> Value {
        let mut json = Vec::new();
        write_links(&mut json, &escaped(self.base), [&escaped(path), "", ""], true);
        serde_json::from_slice(&json).unwrap_or_default()
    }
}

/// Where the replies for a kind of resource depart from its table of fields.
pub trait Shown: Field {
    /// Whether `links` may be named among the fields.
    const SELECTS_LINKS: bool = true;
    /// Whether an unknown name among the fields passes as long as there is nothing to show.
    const CHECKS_SELECTION_LATE: bool = false;
    /// Whether a field that cannot be sorted by is reported before a missing marker.
    const SORT_KEY_FIRST: bool = true;
    const HAS_BOOKMARK: bool = true;
    /// The path in links.
    const LINK_PATH: &str = Self::HABITS.path;

    fn own_path(record: &Record<Self>) -> String {
        [Self::LINK_PATH, "/", record.uuid()].concat()
    }

    /// What the client sees in place of the stored value.
    fn instead(_view: &View<Self>, _field: Self) -> Option<Value> {
        None
    }

    /// Keys in a masked field that are secret although their names do not say so.
    fn also_masked(self) -> &'static [&'static str] {
        &[]
    }
}

pub struct View<'a, F> {
    pub record: &'a Record<F>,
    /// Those that are too new for the audience are left out.
    pub fields: &'a [F],
    pub audience: Audience<'a>,
}

impl<'a, F: Field> View<'a, F> {
    pub fn full(record: &'a Record<F>, audience: Audience<'a>) -> Self {
        Self { record, fields: F::ALL, audience }
    }
}

impl<F: Shown> View<'_, F> {
    pub fn written(&self) -> Bytes {
        let mut json = Vec::with_capacity(USUAL_LENGTH);
        self.write(&mut json);
        json.into()
    }

    pub fn value(&self) -> Value {
        serde_json::from_slice(&self.written()).unwrap_or_default()
    }

    /// Writing replies is much of a busy simulator's work, and most of a reply is names, which need
    /// no escapes.
    pub fn write(&self, json: &mut Vec<u8>) {
        let Self { record, fields, audience } = *self;
        let own = F::own_path(record);
        let (base, own) = (escaped(audience.base), escaped(&own));
        json.push(b'{');
        for &field in fields {
            let (name, spec): (&str, _) = (field.into(), field.spec());
            if spec.since > audience.version || !spec.allows(uses::SHOW) {
                continue;
            }
            append(json, ["\"", name, "\":"]);
            if let Some(value) = F::instead(self, field) {
                write_value(json, &value);
            } else if spec.kind == Kind::Links {
                write_links(json, &base, [&own, "/", name], true);
            } else if spec.masked {
                write_masked(json, &Masked { value: &record[field], also: field.also_masked() });
            } else {
                write_value(json, &record[field]);
            }
            json.push(b',');
        }
        append(json, [r#""links":"#]);
        write_links(json, &base, [&own, "", ""], F::HAS_BOOKMARK);
        json.push(b'}');
    }
}

pub fn append<const N: usize>(json: &mut Vec<u8>, parts: [&str; N]) {
    parts.into_iter().for_each(|part| json.extend_from_slice(part.as_bytes()));
}

pub fn write_value(json: &mut Vec<u8>, value: &Value) {
    match value {
        // Half of a node's fields.
        Value::Null => append(json, ["null"]),
        // Neither a list of bytes nor a value has a way to fail.
        _ => drop(serde_json::to_writer(json, value)),
    }
}

fn write_masked(json: &mut Vec<u8>, value: &Masked) {
    _ = serde_json::to_writer(json, value);
}

/// As it stands between the quotes of a JSON string.
fn escaped(text: &str) -> Cow<'_, str> {
    if text.bytes().all(|byte| byte > b'"' && byte != b'\\') {
        return text.into();
    }
    let quoted = Value::from(text).to_string();
    quoted[1..quoted.len() - 1].to_owned().into()
}

/// The base and the parts of the path are [`escaped`].
fn write_links(json: &mut Vec<u8>, base: &str, [a, b, c]: [&str; 3], has_bookmark: bool) {
    append(json, [r#"[{"href":""#, base, "/v1/", a, b, c, r#"","rel":"self"}"#]);
    if has_bookmark {
        append(json, [r#",{"href":""#, base, "/", a, b, c, r#"","rel":"bookmark"}"#]);
    }
    json.push(b']');
}

#[test]
fn links_are_json_whatever_host_a_client_names() {
    use pyrite_api_spec::fields::NodeField;

    let audience = Audience { version: Microversion::NEWEST, base: "http://a\"\\\n" };
    let mut record = Record::blank();
    record.set(NodeField::Uuid, "\"");
    let node = View::full(&record, audience).value();
    assert_eq!(node["links"][0]["href"], "http://a\"\\\n/v1/nodes/\"");
    assert_eq!(node["ports"][1]["href"], "http://a\"\\\n/nodes/\"/ports");
    assert_eq!(node["links"], audience.links("nodes/\""));
}
