//! The registry of a BIOS: as a server declares it, or as inferred from the values that it came with.

use std::collections::BTreeMap;

use jiff::Timestamp;
use pyrite_api_spec::Gather;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::node::{Reading, Readings};
use crate::Error;

const PAIRS: [[&str; 2]; 3] = [["Enabled", "Disabled"], ["Uefi", "Bios"], ["On", "Off"]];

pub type Values = BTreeMap<String, Option<String>>;

/// What a BMC's registry says of one setting.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Attribute {
    attribute_type: Option<String>,
    pub allowable_values: Option<Vec<Value>>,
    lower_bound: Option<i64>,
    upper_bound: Option<i64>,
    min_length: Option<usize>,
    max_length: Option<usize>,
    read_only: Option<bool>,
    reset_required: Option<bool>,
    unique: Option<bool>,
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Registry {
    pub attributes: BTreeMap<String, Attribute>,
    /// The values that came with it.
    pub values: Values,
}

impl Registry {
    /// From Ironic's reply, the list in it, or what `baremetal node bios setting list --long -f json` prints.
    pub fn read(given: &Value) -> Result<Self, Error> {
        let settings = given.get("bios").unwrap_or(given).as_array().ok_or_else(|| {
            let problem = "must be the list that GET /v1/nodes/NODE/bios?detail=true gives";
            Error::field("bios_registry", problem)
        })?;
        let mut registry = Self::default();
        for (index, setting) in settings.iter().enumerate() {
            let mistake =
                |why: &dyn std::fmt::Display| Error::field(&format!("bios_registry[{index}]"), why);
            // The command line heads its columns for people.
            let field = |label: &str| {
                label
                    .to_lowercase()
                    .replace(' ', "_")
                    .trim_start_matches("bios_setting_")
                    .to_owned()
            };
            let fields = setting.as_object().into_iter().flatten();
            let fields: Map<_, _> = fields.map(|(label, it)| (field(label), it.clone())).gather();
            let name = fields.get("name").and_then(Value::as_str).map(str::to_owned);
            let name = name.ok_or_else(|| mistake(&"has no name"))?;
            registry.values.insert(name.clone(), fields.get("value").and_then(as_stored));
            // It prints a field that Ironic has left out as empty text.
            let fields: Map<_, _> = fields.into_iter().filter(|(_, it)| it != "").gather();
            let attribute = crate::json::from_value(&fields.into());
            registry.attributes.insert(name, attribute.map_err(|why| mistake(&why))?);
        }
        Ok(registry)
    }
}

fn as_stored(value: &Value) -> Option<String> {
    match value {
        Value::Null => None,
        Value::String(text) => Some(text.clone()),
        other => Some(other.to_string()),
    }
}

impl Attribute {
    pub fn of(registry: Option<&Registry>, name: &str, setting: &Reading) -> Self {
        if let Some(registry) = registry {
            return registry.attributes.get(name).cloned().unwrap_or_default();
        }
        let first = setting.first.as_deref().unwrap_or_default();
        let pair = PAIRS.into_iter().find(|pair| pair.contains(&first));
        let kind = match pair {
            Some(_) => "Enumeration",
            None if first.parse::<i64>().is_ok() => "Integer",
            None => "String",
        };
        Self {
            attribute_type: Some(kind.into()),
            allowable_values: pair.map(|pair| pair.map(Value::from).into()),
            read_only: Some(false),
            reset_required: Some(true),
            ..Self::default()
        }
    }

    fn allows(&self, value: &str) -> bool {
        fn within<T: Ord>(value: T, low: Option<T>, high: Option<T>) -> bool {
            low.is_none_or(|low| value >= low) && high.is_none_or(|high| value <= high)
        }
        let choices = self.allowable_values.as_deref().unwrap_or_default();
        match self.attribute_type.as_deref() {
            _ if self.read_only == Some(true) => false,
            Some("Enumeration") => choices.is_empty() || choices.iter().any(|it| it == value),
            Some("Integer") => {
                value.trim().parse().is_ok_and(|it| within(it, self.lower_bound, self.upper_bound))
            }
            Some("String") => within(value.chars().count(), self.min_length, self.max_length),
            _ => true,
        }
    }
}

/// Ironic leaves a setting that it does not know to the BMC, and one with a registry refuses it.
pub(super) fn check(
    registry: Option<&Registry>,
    known: &Readings,
    asked: &BTreeMap<String, String>,
) -> Result<(), String> {
    let is_refused = |(name, value): &(&String, &String)| match known.get(*name) {
        Some(setting) => !Attribute::of(registry, name, setting).allows(value),
        None => {
            registry.is_some_and(|it| !it.attributes.get(*name).is_some_and(|it| it.allows(value)))
        }
    };
    let refused: Vec<_> = asked.iter().filter(is_refused).map(|(name, _)| name.as_str()).collect();
    match refused.is_empty() {
        true => Ok(()),
        false => Err(format!("the BIOS does not allow the value for {}", refused.join(", "))),
    }
}

/// Ironic stores text, and so finds a number from the BMC changed whenever it reads one.
pub(super) fn touch_numbers(registry: Option<&Registry>, known: &mut Readings, now: Timestamp) {
    for (name, setting) in known {
        if setting.value.as_ref().is_some_and(|it| it.parse::<i64>().is_ok())
            && Attribute::of(registry, name, setting).attribute_type.as_deref() == Some("Integer")
        {
            setting.updated_at = Some(now);
        }
    }
}
