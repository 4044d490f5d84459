//! Keeps secrets out of replies and out of the journal.

use serde::{Serialize, Serializer};
use serde_json::Value;

const MASK: &str = "******";

/// Whether Ironic masks the value of this key in `driver_info` and its like.
fn is_secret(key: &str) -> bool {
    const WORDS: &[&str] = &[
        "password",
        "passphrase",
        "secret",
        "token",
        "auth_key",
        "priv_key",
        "private_key",
        "configdrive",
        "image_url",
    ];
    let holds = |word: &&str| {
        key.as_bytes().windows(word.len()).any(|part| part.eq_ignore_ascii_case(word.as_bytes()))
    };
    WORDS.iter().any(holds)
}

/// Serialises an object as Ironic shows it.
pub struct Masked<'a>(pub &'a Value);

impl Serialize for Masked<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        static MASKED: std::sync::LazyLock<Value> = std::sync::LazyLock::new(|| MASK.into());
        let Value::Object(object) = self.0 else { return self.0.serialize(serializer) };
        serializer.collect_map(object.iter().map(|(key, value)| {
            let hidden = !value.is_null() && !value.is_boolean() && is_secret(key);
            (key, Masked(if hidden { &MASKED } else { value }))
        }))
    }
}

/// A request body as the journal may keep it.
pub fn redact(body: &Value) -> Value {
    match body {
        Value::Object(object) => {
            // A JSON Patch operation names its key in `path`.
            let secret_path = object.get("path").and_then(Value::as_str).is_some_and(is_secret);
            let redacted = object.iter().map(|(key, value)| {
                let hidden = is_secret(key) || (secret_path && key != "op" && key != "path");
                (key.clone(), if hidden { MASK.into() } else { redact(value) })
            });
            Value::Object(redacted.collect())
        }
        Value::Array(items) => items.iter().map(redact).collect(),
        Value::String(text) => redact_url(text).into(),
        other => other.clone(),
    }
}

/// Masks the login in a URL, and a query that looks signed. Other text is left alone.
pub fn redact_url(text: &str) -> String {
    let Some((scheme, rest)) = text.split_once("://") else { return text.to_owned() };
    let (authority, tail) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
    let authority = match authority.rsplit_once('@') {
        Some((_, host)) => format!("{MASK}@{host}"),
        None => authority.to_owned(),
    };
    match tail.split_once('?') {
        Some((path, query)) => format!("{scheme}://{authority}{path}?{}", redact_query(query)),
        None => format!("{scheme}://{authority}{tail}"),
    }
}

pub fn redact_query(query: &str) -> &str {
    let names = query.split('&').map(|pair| pair.split('=').next().unwrap_or(pair));
    let mut names = names.map(str::to_ascii_lowercase);
    if names.any(|name| is_secret(&name) || name.contains("sig")) { MASK } else { query }
}
