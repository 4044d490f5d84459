//! Refuses a check whose keys do not fit together, since part of it would not be judged.

use pyrite_api_spec::ProvisionState;
use pyrite_operator::crd::HostState;
use serde_json::{Map, Value};
use strum::VariantArray;

use crate::mistake::{Checked, Mistake, Within, one_of, require};
use crate::model::CheckKeys;
use crate::shape::Shape;
use crate::vocabulary::EVENT_REASONS;

const COUNTED: &[&str] = &["method", "path", "target", "kind"];
/// What `has` can be about.
const SUBJECTS: &[&str] = &["host", "kind", "node", "server"];

/// Each key needs one of the keys beside it.
const NEEDS: &[(&str, &[&str])] = &[
    ("status", &["host"]),
    ("event", &["host"]),
    ("gone", &["host", "node", "name"]),
    ("name", &["kind"]),
    ("namespace", &["kind"]),
    ("has", SUBJECTS),
    ("unchanged", &["host", "name"]),
    ("state", &["node", "host"]),
    ("step", &["node"]),
    ("unlocked", &["node"]),
    ("verbs", &["node"]),
    ("power", &["server", "node"]),
    ("booted_from", &["server"]),
    ("image", &["server"]),
    ("counters", &["server"]),
    ("hits", &["rule"]),
    ("count", COUNTED),
    ("at_most", COUNTED),
    ("host", &["status", "event", "gone", "has", "unchanged", "state"]),
    ("name", &["has", "gone", "unchanged"]),
    (
        "node",
        &["state", "step", "unlocked", "verbs", "power", "gone", "method", "path", "target", "has"],
    ),
    ("server", &["power", "booted_from", "image", "counters", "has"]),
];

/// Each key goes with none of the keys beside it.
const EXCLUDES: &[(&str, &[&str])] = &[
    ("kind", &["host", "node", "server", "method", "path", "target"]),
    ("name", &["count", "at_most"]),
];

/// `written` is the same check as it stands in the file.
pub fn coherent(check: &CheckKeys, written: &Value) -> Checked {
    let no_keys = Map::new();
    let keys = written.as_object().unwrap_or(&no_keys);
    require(
        keys.keys().any(|key| key != "pyrite_only"),
        "checks nothing; give a host, kind, node, server, rule or request",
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
    for (key, others) in EXCLUDES.iter().filter(|(key, _)| has(key)) {
        if let Some(other) = others.iter().find(|other| has(other)) {
            return Err(Mistake::new(format!("does not go with {key}")).within(other));
        }
    }
    if check.host.is_some() && check.node.is_some() && check.state.is_some() {
        let is_judged = ["status", "event", "gone", "has", "unchanged"].iter().any(has);
        require(is_judged, "is not judged, since `state` is the node's").within("host")?;
    }
    if check.has.is_some() {
        let subjects = SUBJECTS.iter().filter(|key| has(key)).count();
        require(subjects == 1, "takes only one of host, kind, node and server").within("has")?;
        require(check.gone != Some(true), "what is gone has nothing").within("gone")?;
    }
    let in_order = check.count.zip(check.at_most).is_none_or(|(least, most)| least <= most);
    require(in_order, "is below count, so it never holds").within("at_most")?;
    for (key, least) in [("hits", check.hits), ("count", check.count)] {
        require(least != Some(0), "means at least that many, so 0 always holds; use `never`")
            .within(key)?;
    }
    require(
        check.status.is_none() && (check.state.is_none() || check.node.is_some())
            || check.gone != Some(true),
        "a host that is gone has no status",
    )
    .within("gone")
}

/// The words of a check, each by itself.
pub fn known_words(check: &CheckKeys) -> Checked {
    if let Some(reason) = &check.event {
        one_of("reason", reason, EVENT_REASONS).within("event")?;
    }
    if let Some(state) = &check.state {
        let of_nodes: Vec<_> = ProvisionState::VARIANTS.iter().map(ToString::to_string).collect();
        let of_hosts: Vec<_> = HostState::VARIANTS.iter().map(ToString::to_string).collect();
        match (&check.node, &check.host) {
            (Some(_), _) => one_of("state of a node", state, &of_nodes),
            (_, Some(_)) => one_of("state of a host", state, &of_hosts),
            _ => one_of("state", state, &[of_nodes, of_hosts].concat()),
        }
        .within("state")?;
    }
    check.status.iter().try_for_each(|status| Shape::host_status().check(status)).within("status")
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
