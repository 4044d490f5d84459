//! Masks passwords in replies, just where Ironic does.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Serialize, Serializer};
use serde_json::Value;

use super::is_given;
use crate::secrets::{MASK, Telltales};

/// A key with one of these in it has a secret for its value.
const WORDS: &[&str] = &[
    "password",
    "secret",
    "token",
    "configdrive",
    "passphrase",
    "adminpass",
    "admin_pass",
    "new_pass",
    "sys_pswd",
    "encrypted_key",
    "private_key",
    "fernetkey",
    "sslkey",
    "keystonecredential",
];

fn names_secret(text: &str) -> bool {
    static TELLTALES: LazyLock<Telltales> = LazyLock::new(|| Telltales::new(WORDS));
    TELLTALES.are_in(text)
}

/// Masks what follows such a word in a string, as in a command line, JSON or XML.
fn mask_within(text: &str) -> Cow<'_, str> {
    static SECRET: LazyLock<Option<Regex>> = LazyLock::new(|| {
        let word = format!("(?i-u:{})[0-9]*", WORDS.join("|"));
        let forms = [
            format!(r#"({word}(?: *= *|["'] *: *| +)["'])[^"']*"#),
            format!(r#"({word} *= *|--{word} +)[^ \t\n"'^]+"#),
            format!("(<{word}>)[^<]*"),
        ];
        Regex::new(&forms.join("|")).ok()
    });
    mask_by(SECRET.as_ref(), text)
}

/// Without a pattern to find the secret by, all of a text that names one is hidden.
fn mask_by<'a>(pattern: Option<&Regex>, text: &'a str) -> Cow<'a, str> {
    match pattern {
        _ if !names_secret(text) => text.into(),
        Some(secret) => secret.replace_all(text, format!("${{1}}${{2}}${{3}}{MASK}")),
        None => MASK.into(),
    }
}

pub struct Masked<'a> {
    pub value: &'a Value,
    /// Further keys whose values are secret, at the top level only.
    pub also: &'a [&'a str],
}

impl Serialize for Masked<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        static HIDDEN: LazyLock<Value> = LazyLock::new(|| MASK.into());
        let inner = |value| Masked { value, also: &[] };
        match self.value {
            Value::Object(entries) => serializer.collect_map(entries.iter().map(|(key, value)| {
                let named = !value.is_object() && names_secret(key);
                let hidden = named || (self.also.contains(&key.as_str()) && is_given(value));
                (key, inner(if hidden { &HIDDEN } else { value }))
            })),
            Value::Array(items) => serializer.collect_seq(items.iter().map(inner)),
            Value::String(text) => serializer.serialize_str(&mask_within(text)),
            other => other.serialize(serializer),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_stays_hidden_even_without_the_pattern() {
        assert_eq!(mask_within("ssh --password hunter2 -v"), "ssh --password ****** -v");
        assert_eq!(mask_by(None, "ssh --password hunter2 -v"), MASK);
        assert_eq!(mask_by(None, "ssh -v"), "ssh -v");
    }
}
