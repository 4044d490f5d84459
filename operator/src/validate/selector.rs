//! Label selectors, in a spec and on a command line.

use kube::core::{Expression, Selector};

use super::Fault;
use crate::crd::{HostSelector, HostSelectorRequirement};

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

/// Reads a selector as `kubectl --selector` takes it.
pub fn written_selector(text: &str) -> Result<Selector, String> {
    if text.trim().is_empty() {
        return Ok(Selector::default());
    }
    let mut is_in_set = false;
    let terms = text.split(move |c| {
        is_in_set = c == '(' || (is_in_set && c != ')');
        c == ',' && !is_in_set
    });
    let read = |term| expression(&written_test(term)).map_err(|why| format!("`{term}` {why}"));
    terms.map(str::trim).map(read).collect()
}

/// What is malformed ends up in the key, which no label can then have.
fn written_test(term: &str) -> HostSelectorRequirement {
    let set = || {
        let (head, values) = term.strip_suffix(')')?.split_once('(')?;
        let (key, operator) = head.trim().rsplit_once(' ')?;
        let values = values.split(',').filter(|_| !values.trim().is_empty());
        Some((key, operator, values.collect()))
    };
    let comparison = |sign| term.split_once(sign).map(|(key, value)| (key, sign, vec![value]));
    let (key, operator, values): (_, _, Vec<_>) = set()
        .or_else(|| ["!=", "==", "="].into_iter().find_map(comparison))
        .or_else(|| Some((term.strip_prefix('!')?, "!", Vec::new())))
        .unwrap_or((term, "exists", Vec::new()));
    let values = values.into_iter().map(|value| value.trim().into()).collect();
    HostSelectorRequirement { key: key.trim().into(), operator: operator.into(), values }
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
