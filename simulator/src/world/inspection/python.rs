//! JSON values as Python prints and compares them, which is what inspection rules go by.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt::{self, Display, Formatter, Write};

use serde_json::Value;

/// What `str` makes of a value.
pub fn text(value: &Value) -> Cow<'_, str> {
    value.as_str().map_or_else(|| Repr { value, masked: &[] }.to_string().into(), Cow::Borrowed)
}

pub const MASK: &str = "***";

/// What `repr` makes of a value.
#[derive(Clone, Copy)]
pub struct Repr<'a> {
    pub value: &'a Value,
    /// The keys whose values are hidden, at any depth.
    pub masked: &'a [&'a str],
}

impl Display for Repr<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let inner = |value| Repr { value, ..*self };
        let comma = |place: usize| if place == 0 { "" } else { ", " };
        match self.value {
            Value::Null => out.write_str("None"),
            Value::Bool(flag) => out.write_str(if *flag { "True" } else { "False" }),
            Value::Number(number) => write!(out, "{number}"),
            Value::String(text) => write!(out, "{}", Quoted(text)),
            Value::Array(items) => {
                out.write_char('[')?;
                for (place, item) in items.iter().enumerate() {
                    write!(out, "{}{}", comma(place), inner(item))?;
                }
                out.write_char(']')
            }
            Value::Object(entries) => {
                out.write_char('{')?;
                for (place, (key, value)) in entries.iter().enumerate() {
                    write!(out, "{}{}: ", comma(place), Quoted(key))?;
                    match self.masked.contains(&key.as_str()) {
                        true => write!(out, "{}", Quoted(MASK))?,
                        false => write!(out, "{}", inner(value))?,
                    }
                }
                out.write_char('}')
            }
        }
    }
}

struct Quoted<'a>(&'a str);

impl Display for Quoted<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let quote = if self.0.contains('\'') && !self.0.contains('"') { '"' } else { '\'' };
        out.write_char(quote)?;
        for c in self.0.chars() {
            match c {
                '\n' | '\r' | '\t' | '\\' => write!(out, "{}", c.escape_default()),
                _ if c == quote => write!(out, "\\{c}"),
                _ if c.is_control() => write!(out, "\\x{:02x}", u32::from(c)),
                _ => out.write_char(c),
            }?;
        }
        out.write_char(quote)
    }
}

/// Booleans count as 0 and 1.
fn order_as_numbers(a: &Value, b: &Value) -> Option<Ordering> {
    let real = |value: &Value| value.as_f64().or_else(|| value.as_bool().map(f64::from));
    match a.as_i64().zip(b.as_i64()) {
        Some((a, b)) => Some(a.cmp(&b)),
        None => real(a)?.partial_cmp(&real(b)?),
    }
}

pub fn equal(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| equal(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| equal(a, b)))
        }
        _ => order_as_numbers(a, b).map_or_else(|| a == b, Ordering::is_eq),
    }
}

/// `None` for values that have no order between them.
pub fn order(a: &Value, b: &Value) -> Option<Ordering> {
    match (a, b) {
        (Value::String(a), Value::String(b)) => Some(a.cmp(b)),
        (Value::Array(a), Value::Array(b)) => match a.iter().zip(b).find(|(a, b)| !equal(a, b)) {
            Some((a, b)) => order(a, b),
            None => Some(a.len().cmp(&b.len())),
        },
        _ => order_as_numbers(a, b),
    }
}
