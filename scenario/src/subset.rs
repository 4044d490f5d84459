//! Whether a value has all that a check expects of it.

use serde_json::Value;
use wildmatch::WildMatch;

/// The first place where `seen` lacks something of `expected`, and what is there instead.
pub fn difference<'a>(expected: &Value, seen: &'a Value) -> Option<(String, &'a Value)> {
    let holds = match (expected, seen) {
        (Value::Object(fields), _) => {
            return fields.iter().find_map(|(key, expected)| {
                difference(expected, &seen[key]).map(|(path, seen)| (format!(".{key}{path}"), seen))
            });
        }
        (Value::Array(expected), Value::Array(seen)) if !expected.is_empty() => {
            each_has_its_own(expected, seen)
        }
        (Value::Number(expected), Value::Number(seen)) => expected.as_f64() == seen.as_f64(),
        (Value::String(glob), Value::String(seen)) if glob.contains(['*', '?']) => {
            WildMatch::new(glob).matches(seen)
        }
        // An empty text or list is often left out.
        (Value::Array(expected), Value::Null) => expected.is_empty(),
        (Value::String(expected), Value::Null) => expected.is_empty(),
        _ => expected == seen,
    };
    (!holds).then(|| (String::new(), seen))
}

/// Whether each expected item is matched by a different one, in any order.
fn each_has_its_own(expected: &[Value], seen: &[Value]) -> bool {
    /// Finds `item` a partner, moving earlier items on to others where it must.
    fn pair(
        item: usize,
        fits: &[Vec<usize>],
        taken: &mut [Option<usize>],
        tried: &mut [bool],
    ) -> bool {
        fits[item].iter().any(|&partner| {
            let is_free = !std::mem::replace(&mut tried[partner], true)
                && taken[partner].is_none_or(|other| pair(other, fits, taken, tried));
            if is_free {
                taken[partner] = Some(item);
            }
            is_free
        })
    }
    if expected.len() > seen.len() {
        return false;
    }
    let partners =
        |item| (0..seen.len()).filter(|&at| difference(item, &seen[at]).is_none()).collect();
    let fits: Vec<_> = expected.iter().map(partners).collect();
    let mut taken = vec![None; seen.len()];
    (0..fits.len()).all(|item| pair(item, &fits, &mut taken, &mut vec![false; seen.len()]))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_value_matches_a_subset() {
        let (a, b) =
            (json!({"type": "A", "status": "True"}), json!({"type": "B", "status": "False"}));
        let status = json!({"errorCount": 1, "errorMessage": "no such disk", "conditions": [a, b]});
        for (expected, path) in [
            (json!({"errorCount": 1, "errorType": null}), None),
            (json!({"conditions": [b]}), None),
            (json!({"conditions": [{"type": "B", "status": "True"}]}), Some(".conditions")),
            (json!({"conditions": []}), Some(".conditions")),
            (json!({"conditions": [a, a]}), Some(".conditions")),
            (json!({"conditions": [{"type": "?"}, a]}), None),
            (json!({"provisioning": {"state": "available"}}), Some(".provisioning.state")),
            (json!({"errorMessage": "*such*"}), None),
            (json!({"errorMessage": "such"}), Some(".errorMessage")),
            (json!({"errorType": "*"}), Some(".errorType")),
        ] {
            let found = difference(&expected, &status).map(|(path, _)| path);
            assert_eq!(found.as_deref(), path, "{expected}");
        }
    }
}
