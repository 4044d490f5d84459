//! `KEY=VALUE` arguments as a JSON object.

use anyhow::{anyhow, bail};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

/// The object that the assignments describe. `T` must have a default for each of its fields.
pub fn object<T: DeserializeOwned>(assignments: &[String]) -> anyhow::Result<Value> {
    over::<T>(Map::new(), assignments)
}

/// The same, with the assignments made to `fields`.
pub fn over<T: DeserializeOwned>(
    mut fields: Map<String, Value>,
    assignments: &[String],
) -> anyhow::Result<Value> {
    for assignment in assignments {
        let Some((key, text)) = assignment.split_once('=') else {
            bail!("{assignment}: write it as KEY=VALUE");
        };
        let value = typed::<T>(key, text).map_err(|error| anyhow!("{key}: {error}"))?;
        match (key.split_once('.'), value) {
            (None, value) => drop(fields.insert(key.to_owned(), value)),
            (Some((outer, inner)), value) => match fields.entry(outer).or_insert(json!({})) {
                Value::Object(within) => drop(within.insert(inner.to_owned(), value)),
                _ => bail!("{key}: {outer} has been given as a whole"),
            },
        }
    }
    Ok(fields.into())
}

/// A value is text wherever `T` takes text, which keeps the zero of `1.110`. Elsewhere it is YAML.
fn typed<T: DeserializeOwned>(key: &str, text: &str) -> Result<Value, serde_json::Error> {
    let checked = |value: Value| {
        // Only the first dot divides, since a step's name has one: `durations.bios.factory_reset`.
        let alone = match key.split_once('.') {
            Some((outer, inner)) => json!({outer: {inner: value}}),
            None => json!({key: value}),
        };
        serde_json::from_value::<T>(alone).map(|_| value)
    };
    checked(text.into()).or_else(|as_text| {
        let options = serde_saphyr::options! { with_snippet: false, strict_booleans: true };
        // An empty value would read as null, and then change nothing without a word.
        let parsed = serde_saphyr::from_str_with_options::<Value>(text, options).ok();
        match parsed.filter(|value| !value.is_null() || text == "null").map(checked) {
            Some(Ok(value)) => Ok(value),
            Some(Err(as_yaml)) if as_text.to_string().starts_with("invalid type") => Err(as_yaml),
            _ => Err(as_text),
        }
    })
}
