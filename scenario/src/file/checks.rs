//! Refuses a check whose keys do not fit together, since part of it would not be judged.

use serde_json::{Map, Value};

use super::Check;
use super::mistake::{Checked, Mistake, Within, one_of, require};
use super::shape::Shape;
use super::vocabulary::EVENT_REASONS;

const REQUESTS: &[&str] = &["method", "path", "target"];

/// Each key needs one of the keys beside it.
const NEEDS: &[(&str, &[&str])] = &[
    ("status", &["host"]),
    ("event", &["host"]),
    ("gone", &["host", "node"]),
    ("state", &["node"]),
    ("step", &["node"]),
    ("unlocked", &["node"]),
    ("verbs", &["node"]),
    ("power", &["server", "node"]),
    ("booted_from", &["server"]),
    ("image", &["server"]),
    ("counters", &["server"]),
    ("hits", &["rule"]),
    ("count", REQUESTS),
    ("host", &["status", "event", "gone"]),
    ("node", &["state", "step", "unlocked", "verbs", "power", "gone", "method", "path", "target"]),
    ("server", &["power", "booted_from", "image", "counters"]),
];

/// `written` is the same check as it stands in the file.
pub fn coherent(check: &Check, written: &Value) -> Checked {
    let no_keys = Map::new();
    let keys = written.as_object().unwrap_or(&no_keys);
    require(
        keys.keys().any(|key| key != "pyrite_only"),
        "checks nothing; give a host, node, server, rule or request",
    )?;
    for (key, value) in keys {
        require(!value.is_null(), "needs a value")
            .and_then(|()| no_empty_mapping(value))
            .within(key)?;
    }
    let has = |key: &&str| keys.contains_key(*key);
    if let Some((key, needed)) =
        NEEDS.iter().find(|(key, needed)| has(key) && !needed.iter().any(has))
    {
        return Err(Mistake::new(format!("needs {} beside it", needed.join(" or "))).within(key));
    }
    for (key, least) in [("hits", check.hits), ("count", check.count)] {
        require(least != Some(0), "means at least that many, so 0 always holds; use `never`")
            .within(key)?;
    }
    if let Some(reason) = &check.event {
        one_of("reason", reason, EVENT_REASONS).within("event")?;
    }
    let Some(status) = &check.status else { return Ok(()) };
    require(check.gone != Some(true), "a host that is gone has no status").within("gone")?;
    Shape::host_status().check(status).within("status")
}

fn no_empty_mapping(value: &Value) -> Checked {
    match value {
        Value::Object(fields) if fields.is_empty() => {
            Err(Mistake::new("is empty, so it checks nothing"))
        }
        Value::Object(fields) => {
            fields.iter().try_for_each(|(key, value)| no_empty_mapping(value).within(key))
        }
        Value::Array(items) => items
            .iter()
            .enumerate()
            .try_for_each(|(index, item)| no_empty_mapping(item).within(index)),
        _ => Ok(()),
    }
}
