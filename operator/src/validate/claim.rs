//! The rules for a HostClaim.

use kube::core::{Expression, Selector};
use serde_json::Value;

use super::host::image_faults;
use super::{Fault, Rules, annotations, checking_spec};
use crate::crd::{HostClaimSpec, HostSelector, HostSelectorRequirement};

pub const CLAIM: Rules = Rules::freely_changed(claim_faults);

pub fn claim_faults(claim: &Value) -> Vec<Fault> {
    checking_spec(claim, |spec: HostClaimSpec| {
        let mut faults = label_selector(&spec.host_selector).err().unwrap_or_default();
        faults.extend(spec.image.iter().flat_map(image_faults));
        faults.extend(annotations::reboot_faults(claim));
        faults
    })
}

/// What a host's labels must match.
pub fn label_selector(selector: &HostSelector) -> Result<Selector, Vec<Fault>> {
    let labels = selector.match_labels.iter().map(|(key, value)| {
        let (key, values) = (key.clone(), vec![value.clone()]);
        let field = format!("matchLabels[{key:.64}]");
        (field, expression(&HostSelectorRequirement { key, operator: "=".into(), values }))
    });
    let tests = selector.match_expressions.iter().enumerate();
    let tests = tests.map(|(index, test)| (format!("matchExpressions[{index}]"), expression(test)));
    let (mut expressions, mut faults) = (Vec::new(), Vec::new());
    for (field, outcome) in labels.chain(tests) {
        match outcome {
            Ok(expression) => expressions.push(expression),
            Err(why) => faults.push(Fault::new(format!("spec.hostSelector.{field}"), why)),
        }
    }
    if faults.is_empty() { Ok(Selector::from_iter(expressions)) } else { Err(faults) }
}

fn expression(test: &HostSelectorRequirement) -> Result<Expression, &'static str> {
    if !is_label_key(&test.key) {
        return Err("has a key that no label can have");
    }
    if !test.values.iter().all(|value| value.is_empty() || is_label_word(value)) {
        return Err("has a value that no label can have");
    }
    let (key, set) = (test.key.clone(), test.values.iter().cloned().collect());
    match (test.operator.as_str(), test.values.as_slice()) {
        ("=" | "==", [value]) => Ok(Expression::Equal(key, value.clone())),
        ("!=", [value]) => Ok(Expression::NotEqual(key, value.clone())),
        ("=" | "==" | "!=", _) => Err("needs exactly one value"),
        ("in" | "notin", []) => Err("needs at least one value"),
        ("in", _) => Ok(Expression::In(key, set)),
        ("notin", _) => Ok(Expression::NotIn(key, set)),
        ("exists", []) => Ok(Expression::Exists(key)),
        ("!", []) => Ok(Expression::DoesNotExist(key)),
        ("exists" | "!", _) => Err("takes no values"),
        _ => Err("needs one of the operators in, notin, =, ==, !=, exists and !"),
    }
}

pub(super) fn is_label(key: &str, value: &str) -> bool {
    is_label_key(key) && (value.is_empty() || is_label_word(value))
}

fn is_label_key(key: &str) -> bool {
    let is_domain = |prefix: &str| {
        let is_part = |part: &str| is_word(part, "-") && part == part.to_ascii_lowercase();
        prefix.len() <= 253 && prefix.split('.').all(is_part)
    };
    match key.split_once('/') {
        Some((prefix, name)) => is_domain(prefix) && is_label_word(name),
        None => is_label_word(key),
    }
}

fn is_label_word(text: &str) -> bool {
    text.len() <= 63 && is_word(text, "-_.")
}

/// Letters and digits, with `punctuation` only between them.
fn is_word(text: &str, punctuation: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric();
    text.starts_with(is_plain)
        && text.ends_with(is_plain)
        && text.chars().all(|c| is_plain(c) || punctuation.contains(c))
}
