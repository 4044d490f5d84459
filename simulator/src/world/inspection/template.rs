//! Fills `{inventory[cpu][count]}` and its kind into a rule's arguments, as `str.format` does.

use std::borrow::Cow;
use std::sync::LazyLock;

use pyrite_api_spec::fields::{Field, Kind, NodeField};
use regex::Regex;
use serde_json::Value;

use super::Findings;
use super::budget::Budget;
use super::python::{self, Repr};
use crate::resource::Record;

/// Rules cannot read these keys of the findings. Ironic hides nothing of the node.
pub const SECRET_KEYS: &[&str] = &["password", "auth_token", "bmc_password"];

pub struct Scope<'a> {
    pub node: &'a Record<NodeField>,
    pub findings: &'a Findings,
    /// The present item of a loop.
    pub item: Option<&'a Value>,
    /// Whether a text that names a missing key becomes null. Otherwise it stays as it is.
    pub missing_is_null: bool,
    pub budget: &'a mut Budget,
}

enum Miss {
    NoSuchKey,
    /// Any other mistake, which Ironic overlooks.
    Malformed,
    Fatal(String),
}

impl From<String> for Miss {
    fn from(reason: String) -> Self {
        Self::Fatal(reason)
    }
}

fn not_simulated(what: &str) -> Miss {
    Miss::Fatal(format!("pyrite does not simulate {what} in a rule's text"))
}

impl<'a> Scope<'a> {
    pub fn fill(&mut self, value: &Value) -> Result<Value, String> {
        match value {
            // In a loop Ironic goes over a text twice, so that an item may be a template.
            Value::String(text) => match self.fill_text(text)? {
                Value::String(once) if self.item.is_some() => self.fill_text(&once),
                filled => Ok(filled),
            },
            Value::Array(items) => {
                let fill = |item: &Value| match item {
                    Value::String(text) => self.fill_text(text),
                    other => self.fill(other),
                };
                items.iter().map(fill).collect()
            }
            Value::Object(entries) => {
                let fill = |(key, value): (&String, _)| {
                    Ok((python::text(&self.fill_text(key)?).into_owned(), self.fill(value)?))
                };
                entries.iter().map(fill).collect()
            }
            other => Ok(other.clone()),
        }
    }

    fn fill_text(&mut self, template: &str) -> Result<Value, String> {
        match self.format(template) {
            Ok(text) => Ok(text.into()),
            Err(Miss::NoSuchKey) if self.missing_is_null => Ok(Value::Null),
            Err(Miss::NoSuchKey | Miss::Malformed) => Ok(template.into()),
            Err(Miss::Fatal(reason)) => Err(reason),
        }
    }

    fn format(&mut self, mut rest: &str) -> Result<String, Miss> {
        let mut out = String::new();
        while let Some((plain, braced)) = rest.find(['{', '}']).map(|at| rest.split_at(at)) {
            out.push_str(plain);
            if let Some(after) = braced.strip_prefix("{{").or_else(|| braced.strip_prefix("}}")) {
                out.extend(braced.chars().next());
                rest = after;
            } else {
                let field = braced.strip_prefix('{').and_then(|open| open.split_once('}'));
                let (field, after) = field.ok_or(Miss::Malformed)?;
                out.push_str(&self.field(field)?);
                rest = after;
            }
        }
        Ok(out + rest)
    }

    /// One `name!conversion:layout`.
    fn field(&mut self, field: &str) -> Result<String, Miss> {
        let mut in_brackets = false;
        let end = field.find(|c| {
            in_brackets = c == '[' || (in_brackets && c != ']');
            !in_brackets && "!:{".contains(c)
        });
        let (name, rest) = field.split_at(end.unwrap_or(field.len()));
        let (conversion, layout) = rest.split_once(':').unwrap_or((rest, ""));
        if conversion.starts_with('{') {
            return Err(Miss::Malformed);
        }
        let (value, masked) = self.resolve(name)?;
        self.budget.spend_on(&value)?;
        let shown = match (conversion, &*value) {
            ("" | "!s", Value::String(text)) => text.clone(),
            ("" | "!s" | "!r" | "!a", value) => Repr { value, masked }.to_string(),
            _ => return Err(Miss::Malformed),
        };
        if layout.is_empty() {
            return Ok(shown);
        }
        let value = if conversion.is_empty() { value } else { Cow::Owned(shown.into()) };
        self.lay_out(&value, layout)
    }

    /// The value of a name, and the keys that are hidden in it.
    fn resolve(&self, name: &str) -> Result<(Cow<'a, Value>, &'static [&'static str]), Miss> {
        let (root, mut rest) = name.split_at(name.find(['.', '[']).unwrap_or(name.len()));
        let (mut value, masked) = match root {
            "inventory" => (Cow::Borrowed(&self.findings.inventory), SECRET_KEYS),
            "plugin_data" => (Cow::Borrowed(&self.findings.plugin_data), SECRET_KEYS),
            "item" => (Cow::Borrowed(self.item.ok_or(Miss::NoSuchKey)?), &[][..]),
            "node" if rest.is_empty() => return Err(not_simulated("a whole node")),
            "node" => (self.of_node(next_part(&mut rest)?.1)?, &[][..]),
            _ if root.bytes().all(|byte| byte.is_ascii_digit()) => return Err(Miss::Malformed),
            _ => return Err(Miss::NoSuchKey),
        };
        while !rest.is_empty() {
            let (true, key) = next_part(&mut rest)? else { return Err(Miss::Malformed) };
            let index = key.parse::<usize>().ok().filter(|_| !key.starts_with('+'));
            value = match (value, index) {
                (Cow::Borrowed(Value::Object(entries)), _) => {
                    let found = entries.get(key).filter(|_| index.is_none());
                    let found = Cow::Borrowed(found.ok_or(Miss::NoSuchKey)?);
                    if masked.contains(&key) { Cow::Owned(python::MASK.into()) } else { found }
                }
                (Cow::Borrowed(Value::Array(items)), Some(index)) => {
                    Cow::Borrowed(items.get(index).ok_or(Miss::Malformed)?)
                }
                (other, Some(index)) => {
                    let letter = other.as_str().and_then(|text| text.chars().nth(index));
                    Cow::Owned(letter.ok_or(Miss::Malformed)?.to_string().into())
                }
                _ => return Err(Miss::Malformed),
            };
        }
        Ok((value, masked))
    }

    fn of_node(&self, name: &str) -> Result<Cow<'a, Value>, Miss> {
        let field = super::attributes::column::<NodeField>(name).ok_or(Miss::Malformed)?;
        Ok(match (&self.node[field], field.spec().kind) {
            (_, Kind::List) => return Err(not_simulated("a node's traits")),
            (Value::String(time), Kind::Time) => Cow::Owned(time.replace('T', " ").into()),
            (value, _) => Cow::Borrowed(value),
        })
    }

    /// The common part of Python's layouts: fill, alignment, width, precision and `sdxf`.
    fn lay_out(&mut self, value: &Value, layout: &str) -> Result<String, Miss> {
        static LAYOUT: LazyLock<Option<Regex>> = LazyLock::new(|| {
            Regex::new(r"^(?:(.)?([<>^]))?(0)?([0-9]{1,6})?(?:\.([0-9]{1,3}))?([sdxf])?$").ok()
        });
        let unknown = || not_simulated(&format!("the layout {layout:.20}"));
        let parts = LAYOUT.as_ref().and_then(|form| form.captures(layout)).ok_or_else(unknown)?;
        let part = |number| parts.get(number).map(|part| part.as_str());
        let (width, precision) = [4, 5].map(|n| part(n)?.parse::<usize>().ok()).into();
        let whole = value.as_i64().or_else(|| value.as_bool().map(i64::from));
        let text = match (value.as_str(), whole, value.as_f64(), part(6), precision) {
            (Some(text), .., None | Some("s"), _) => {
                text.chars().take(precision.unwrap_or(usize::MAX)).collect()
            }
            (_, Some(whole), _, None | Some("d"), None) => whole.to_string(),
            (_, Some(whole @ 0..), _, Some("x"), None) => format!("{whole:x}"),
            (.., Some(real), Some("f"), _) => format!("{real:.*}", precision.unwrap_or(6)),
            (_, None, Some(real), None, None) => format!("{real:?}"),
            (_, None, Some(_), None, Some(_)) => return Err(unknown()),
            _ => return Err(Miss::Malformed),
        };
        let gap = width.unwrap_or(0).saturating_sub(text.chars().count());
        self.budget.spend(gap)?;
        let before = match part(2).unwrap_or(if value.is_string() { "<" } else { ">" }) {
            "<" => 0,
            "^" => gap / 2,
            _ => gap,
        };
        let fill = part(1).or(part(3)).unwrap_or(" ");
        Ok(format!("{}{text}{}", fill.repeat(before), fill.repeat(gap - before)))
    }
}

/// Takes `[key]` or `.attribute` off the front. True for the first.
fn next_part<'t>(rest: &mut &'t str) -> Result<(bool, &'t str), Miss> {
    let key = rest.strip_prefix('[').and_then(|open| open.split_once(']'));
    let attribute =
        rest.strip_prefix('.').map(|on| on.split_at(on.find(['.', '[']).unwrap_or(on.len())));
    let (part, after) =
        key.or(attribute).filter(|(part, _)| !part.is_empty()).ok_or(Miss::Malformed)?;
    *rest = after;
    Ok((key.is_some(), part))
}
