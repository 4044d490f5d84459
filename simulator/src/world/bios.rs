//! The registry of a Redfish BIOS, as inferred from the values that its server came with.

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::node::{Reading, Readings};

const PAIRS: [[&str; 2]; 3] = [["Enabled", "Disabled"], ["Uefi", "Bios"], ["On", "Off"]];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SettingKind {
    Enumeration([&'static str; 2]),
    Integer,
    Text,
}

impl SettingKind {
    pub fn of(setting: &Reading) -> Self {
        match PAIRS.into_iter().find(|pair| pair.contains(&setting.first.as_str())) {
            Some(pair) => Self::Enumeration(pair),
            None if Self::Integer.allows(&setting.first) => Self::Integer,
            None => Self::Text,
        }
    }

    fn allows(self, value: &str) -> bool {
        match self {
            Self::Enumeration(pair) => pair.contains(&value),
            Self::Integer => value.parse::<i64>().is_ok(),
            Self::Text => true,
        }
    }
}

/// Ironic leaves a setting that it does not know to the BMC.
pub(super) fn check(known: &Readings, asked: &BTreeMap<String, String>) -> Result<(), String> {
    let is_refused = |(name, value): &(&String, &String)| {
        known.get(*name).is_some_and(|setting| !SettingKind::of(setting).allows(value))
    };
    let refused: Vec<_> = asked.iter().filter(is_refused).map(|(name, _)| name.as_str()).collect();
    match refused.is_empty() {
        true => Ok(()),
        false => Err(format!("the BIOS does not allow the value for {}", refused.join(", "))),
    }
}

/// Ironic stores text, and so finds a number from the BMC changed whenever it reads one.
pub(super) fn touch_numbers(known: &mut Readings, now: Timestamp) {
    for setting in known.values_mut().filter(|it| SettingKind::of(it) == SettingKind::Integer) {
        setting.updated_at = Some(now);
    }
}
