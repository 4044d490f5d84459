//! BIOS settings: what a server has, what it allows, and whether a desired value fits both.

use std::borrow::Cow;
use std::collections::BTreeMap;

use aws_lc_rs::digest::{SHA256, digest};
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use pyrite_api_spec::Gather;
use pyrite_api_spec::wire::BiosSetting;

use crate::crd::SettingSchema;

pub fn is_secret(setting: &BiosSetting) -> bool {
    setting.name.contains("Password") || setting.attribute_type.as_deref() == Some("Password")
}

pub fn text(desired: &IntOrString) -> String {
    match desired {
        IntOrString::Int(number) => number.to_string(),
        IntOrString::String(text) => text.clone(),
    }
}

/// Ironic shows a boolean as Python spells it.
pub fn is_met(desired: &IntOrString, actual: Option<&String>) -> bool {
    let desired = text(desired);
    let is_boolean = matches!(desired.as_str(), "true" | "false");
    actual.is_some_and(|actual| {
        *actual == desired || is_boolean && actual.eq_ignore_ascii_case(&desired)
    })
}

fn choices(setting: &BiosSetting) -> impl Iterator<Item = Cow<'_, str>> {
    let all = setting.allowable_values.iter().flatten();
    all.map(|choice| choice.as_str().map_or_else(|| choice.to_string().into(), Cow::Borrowed))
}

/// The name that baremetal-operator gives the same schema, so that either finds the other's.
pub fn schema_name(settings: &[BiosSetting]) -> String {
    let mut words: Vec<Cow<str>> = Vec::new();
    for setting in settings {
        let kind = setting.attribute_type.as_deref().unwrap_or_default();
        words.extend([setting.name.as_str(), kind].map(Cow::Borrowed));
        words.extend(choices(setting));
        let limits =
            [setting.lower_bound, setting.upper_bound, setting.min_length, setting.max_length];
        words.extend(limits.iter().flatten().map(|limit| Cow::Owned(limit.to_string())));
        words.extend(setting.read_only.iter().map(|flag| Cow::Owned(flag.to_string())));
    }
    words.sort_unstable();
    let hash = digest(&SHA256, format!("[{}]", words.join(" ")).as_bytes());
    hash.as_ref()
        .iter()
        .take(4)
        .fold("schema-".into(), |name: String, byte| format!("{name}{byte:02x}"))
}

pub fn schema(settings: &[BiosSetting]) -> BTreeMap<String, SettingSchema> {
    let entry = |setting: &BiosSetting| SettingSchema {
        allowable_values: choices(setting).map(String::from).collect(),
        attribute_type: setting.attribute_type.as_ref().and_then(|name| name.parse().ok()),
        lower_bound: setting.lower_bound,
        upper_bound: setting.upper_bound,
        min_length: setting.min_length,
        max_length: setting.max_length,
        read_only: setting.read_only,
        unique: setting.unique,
    };
    settings.iter().filter(|it| !is_secret(it)).map(|it| (it.name.clone(), entry(it))).gather()
}

/// Why the setting cannot be given this value. The value is not quoted: it may be a password.
pub fn objection(settings: &[BiosSetting], name: &str, desired: &IntOrString) -> Option<String> {
    let setting = settings.iter().find(|setting| setting.name == name);
    if name.contains("Password") || setting.is_some_and(is_secret) {
        return Some("is a password, which cannot be set this way".into());
    }
    let Some(setting) = setting else { return Some("is not a setting of this server".into()) };
    let desired = text(desired);
    let outside = |amount: i64, least: Option<i64>, most: Option<i64>, unit: &str| {
        let too_low = least
            .filter(|least| amount < *least)
            .map(|least| format!("must be at least {least}{unit}"));
        too_low.or_else(|| {
            most.filter(|most| amount > *most).map(|most| format!("must be at most {most}{unit}"))
        })
    };
    match setting.attribute_type.as_deref().unwrap_or_default() {
        _ if setting.read_only == Some(true) => Some("is read-only".into()),
        "" => None,
        "Enumeration" => {
            let choices: Vec<_> = choices(setting).collect();
            (!choices.contains(&Cow::Owned(desired)))
                .then(|| format!("must be one of {}", choices.join(", ")))
        }
        "Integer" => match desired.parse() {
            Ok(number) => outside(number, setting.lower_bound, setting.upper_bound, ""),
            Err(_) => Some("must be a whole number".into()),
        },
        "String" => {
            let length = desired.len().try_into().unwrap_or(i64::MAX);
            outside(length, setting.min_length, setting.max_length, " bytes long")
        }
        "Boolean" => desired.parse::<bool>().is_err().then(|| "must be true or false".into()),
        other => Some(format!("has the unknown type {other}")),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn settings() -> Vec<BiosSetting> {
        serde_json::from_value(json!([
            {"name": "Mode", "attribute_type": "Enumeration", "allowable_values": ["Uefi", "Bios"]},
            {"name": "Cores", "attribute_type": "Integer", "lower_bound": 1, "upper_bound": 8},
            {"name": "Tag", "attribute_type": "String", "max_length": 3},
            {"name": "Turbo", "attribute_type": "Boolean"},
            {"name": "Serial", "read_only": true},
            {"name": "Pin", "attribute_type": "Password"},
        ]))
        .unwrap()
    }

    #[test]
    fn a_setting_must_fit_the_registry() {
        for (name, desired, fits) in [
            ("Mode", json!("Uefi"), true),
            ("Mode", json!("uefi"), false),
            ("Cores", json!(8), true),
            ("Cores", json!("1"), true),
            ("Cores", json!(9), false),
            ("Cores", json!("many"), false),
            ("Tag", json!("abcd"), false),
            ("Turbo", json!("false"), true),
            ("Turbo", json!(1), false),
            ("Serial", json!("x"), false),
            ("Pin", json!("x"), false),
            ("Missing", json!("x"), false),
        ] {
            let objection =
                objection(&settings(), name, &serde_json::from_value(desired.clone()).unwrap());
            assert_eq!(objection.is_none(), fits, "{name}: {desired}");
        }
    }

    #[test]
    fn a_schema_is_named_by_its_sorted_words() {
        // printf '[Bios Enumeration Mode Uefi]' | sha256sum
        assert_eq!(schema_name(&settings()[..1]), "schema-7690b921");
        assert!(!schema(&settings()).contains_key("Pin"));
    }
}
