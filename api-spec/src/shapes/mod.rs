//! JSON Schemas for what the tables of fields do not describe: nested values, and the bodies and
//! replies of single routes. The simulator checks requests against the very schemas that the
//! OpenAPI document shows.
//!
//! They refer to each other as in that document. A property with `x-since` came with that minor
//! version.

use std::sync::LazyLock;

use serde_json::{Map, Value, json};

const FILES: [&str; 3] = [
    include_str!("network_data.json"),
    include_str!("replies.json"),
    include_str!("requests.json"),
];

pub static SHAPES: LazyLock<Map<String, Value>> = LazyLock::new(|| {
    let parsed = FILES.iter().filter_map(|text| serde_json::from_str::<Map<_, _>>(text).ok());
    let standard = json!({"enum": standard_traits().collect::<Vec<_>>()});
    parsed.flatten().chain([("StandardTrait".to_owned(), standard)]).collect()
});

/// Each line of the file is a prefix, then what may follow it.
fn standard_traits() -> impl Iterator<Item = String> {
    include_str!("traits.txt").lines().filter_map(|line| line.split_once(' ')).flat_map(
        |(prefix, endings)| endings.split(' ').map(move |ending| format!("{prefix}{ending}")),
    )
}

pub(crate) const PREFIX: &str = "#/components/schemas/";

pub fn reference(name: &str) -> Value {
    json!({"$ref": format!("{PREFIX}{name}")})
}
