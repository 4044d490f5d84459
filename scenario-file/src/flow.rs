//! Writing a value as one line of YAML.

use serde_json::{Value, json};

/// A value in YAML's flow style, with its subject first.
pub fn flow(value: &Value) -> String {
    const FIRST: [&str; 9] =
        ["name", "host", "node", "server", "request", "when", "method", "path", "kind"];
    match value {
        Value::Object(fields) => {
            let mut fields: Vec<_> = fields.iter().collect();
            fields.sort_by_key(|(key, _)| {
                FIRST.iter().position(|first| first == key).unwrap_or(FIRST.len())
            });
            let fields =
                fields.into_iter().map(|(key, value)| format!("{}: {}", scalar(key), flow(value)));
            format!("{{{}}}", fields.collect::<Vec<_>>().join(", "))
        }
        Value::Array(items) => {
            format!("[{}]", items.iter().map(flow).collect::<Vec<_>>().join(", "))
        }
        Value::String(text) => scalar(text),
        other => other.to_string(),
    }
}

/// Quoted unless it can only be read as this very text.
fn scalar(text: &str) -> String {
    const OTHER_TYPES: [&str; 11] =
        ["true", "false", "null", "on", "off", "yes", "no", "y", "n", "nan", "inf"];
    let is_duration =
        text.ends_with(['s', 'm', 'h']) && text.chars().all(|c| c.is_ascii_alphanumeric());
    let plain = (is_duration || text.starts_with(|c: char| c.is_ascii_alphabetic()))
        && !text.ends_with(' ')
        && text.chars().all(|c| c.is_ascii_alphanumeric() || " -_./~".contains(c))
        && !OTHER_TYPES.iter().any(|word| word.eq_ignore_ascii_case(text));
    // JSON leaves some characters bare that YAML does not admit.
    let is_barred = |c: char| c.is_control() || matches!(c, '\u{feff}' | '\u{fffe}' | '\u{ffff}');
    let escape = |c| if is_barred(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() };
    match plain {
        true => text.to_owned(),
        false if text.contains('"') && !text.contains(|c| c == '\'' || is_barred(c)) => {
            format!("'{text}'")
        }
        false => json!(text).to_string().chars().map(escape).collect(),
    }
}
