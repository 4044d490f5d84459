//! The type that Go gives a scalar: YAML 1.1's, with Go's integer literals and no base 60.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::Value;
use serde_saphyr::granit_parser::{ScalarStyle, Tag};

use super::Fault;

#[derive(Clone)]
pub enum Scalar {
    /// Null, a boolean, an integer or a string.
    Json(Value),
    Float(f64),
    /// `<<`, which is special only as a key.
    Merge,
}

impl Scalar {
    pub fn read(text: &str, style: ScalarStyle, tag: Option<&Tag>) -> Result<Self, Fault> {
        let string = || Self::Json(text.into());
        let Some(tag) = tag else {
            let is_plain = matches!(style, ScalarStyle::Plain { .. });
            return Ok(if is_plain { Self::plain(text) } else { string() });
        };
        match (tag.suffix_in_namespace("tag:yaml.org,2002:").as_deref(), Self::plain(text)) {
            (Some("null"), fits @ Self::Json(Value::Null))
            | (Some("bool"), fits @ Self::Json(Value::Bool(_)))
            | (Some("int" | "float"), fits @ Self::Json(Value::Number(_)))
            | (Some("float"), fits @ Self::Float(_))
            | (Some("merge"), fits @ Self::Merge) => Ok(fits),
            (Some("null" | "bool" | "int" | "float"), _) => Err(Fault::Tag),
            (Some("binary"), _) => {
                let bytes = BASE64_STANDARD.decode(text.replace(['\r', '\n'], "")).ok();
                let text = bytes.and_then(|bytes| String::from_utf8(bytes).ok());
                Ok(Self::Json(text.ok_or(Fault::Binary)?.into()))
            }
            _ => Ok(string()),
        }
    }

    fn plain(text: &str) -> Self {
        // Three spellings count: `yes`, `Yes` and `YES`, but not `yEs`.
        let is_any = |words: &[&str]| {
            words.iter().any(|word| {
                text.eq_ignore_ascii_case(word)
                    && (text[1..] == word[1..] || text == word.to_ascii_uppercase())
            })
        };
        match text {
            "<<" => Self::Merge,
            ".nan" | ".NaN" | ".NAN" => Self::Float(f64::NAN),
            _ if text.is_empty() || is_any(&["~", "null"]) => Self::Json(Value::Null),
            _ if is_any(&["y", "yes", "true", "on"]) => Self::Json(true.into()),
            _ if is_any(&["n", "no", "false", "off"]) => Self::Json(false.into()),
            _ if matches!(unsigned(text), ".inf" | ".Inf" | ".INF") => Self::Float(f64::INFINITY),
            _ => number(text).unwrap_or_else(|| Self::Json(text.into())),
        }
    }

    pub fn into_value(self) -> Result<Value, Fault> {
        match self {
            Self::Json(value) => Ok(value),
            Self::Merge => Ok("<<".into()),
            Self::Float(float) if !float.is_finite() => Err(Fault::NotFinite),
            // Go writes a whole number without a point, and a server's software may need that.
            Self::Float(float) => Ok(integer(&float.to_string()).unwrap_or(float.into())),
        }
    }

    pub fn into_key(self) -> Result<String, Fault> {
        match self {
            Self::Json(Value::Null) => Err(Fault::Key),
            Self::Json(Value::String(text)) => Ok(text),
            Self::Json(other) => Ok(other.to_string()),
            Self::Merge => Ok("<<".into()),
            // Go keeps 32 bits of a key, and beyond this range spells it with an exponent.
            Self::Float(float) => match float as f32 {
                key if float == 0.0 || (1e-4..1e6).contains(&key.abs()) => Ok(key.to_string()),
                _ => Err(Fault::NumericKey),
            },
        }
    }
}

fn unsigned(text: &str) -> &str {
    text.strip_prefix(['+', '-']).unwrap_or(text)
}

/// What overflows a float is no number, and so stays a string.
fn number(text: &str) -> Option<Scalar> {
    let ends_in_digit = |part: &str| part.ends_with(|it: char| it.is_ascii_digit());
    let starts_with_digit = |part: &str| part.starts_with(|it: char| it.is_ascii_digit());
    let is_between_digits =
        |(at, _)| ends_in_digit(&text[..at]) && starts_with_digit(&text[at + 1..]);
    match text.chars().next()? {
        '0'..='9' | '+' | '-' => {}
        '.' if text.match_indices('_').all(is_between_digits) => {}
        _ => return None,
    }
    let text = text.replace('_', "");
    let float = || text.parse().ok().filter(|it: &f64| it.is_finite()).map(Scalar::Float);
    integer(&text).map(Scalar::Json).or_else(float)
}

fn integer(text: &str) -> Option<Value> {
    let literal = unsigned(text).to_ascii_lowercase();
    let prefixes = [("0x", 16), ("0o", 8), ("0b", 2), ("0", 8), ("", 10)];
    let (digits, radix) = prefixes.into_iter().find_map(|(prefix, radix)| {
        Some((literal.strip_prefix(prefix).filter(|rest| !rest.is_empty())?, radix))
    })?;
    let size = u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?;
    match text.chars().next()? {
        '-' => 0_i64.checked_sub_unsigned(size).map(Value::from),
        '+' => i64::try_from(size).ok().map(Value::from),
        _ => Some(size.into()),
    }
}
