//! JSON Patches that hold only what differs.

use pyrite_api_spec::wire::{Node, Properties};
use serde_json::{Value, json};

use crate::Call;

/// What Ironic shows in place of a secret, also inside a longer text such as a signed URL.
const MASK: &str = "******";

#[derive(Default)]
pub(crate) struct Patch(Vec<Value>);

impl Patch {
    /// Makes a top-level field `wanted`. Null removes it.
    pub fn field(&mut self, name: &str, current: impl Into<Value>, wanted: impl Into<Value>) {
        self.change(&[name], &current.into(), wanted.into());
    }

    /// Like [`Self::field`], but copies nothing for a text that is right already.
    pub fn text(&mut self, name: &str, current: Option<&str>, wanted: &str) {
        if current != Some(wanted) {
            self.field(name, current, wanted);
        }
    }

    /// Makes each of `wanted` so in the object `name`, and leaves its other keys alone.
    pub fn keys<'a>(
        &mut self,
        name: &str,
        current: &Properties,
        wanted: impl IntoIterator<Item = (&'a str, Value)>,
    ) {
        for (key, value) in wanted {
            self.change(&[name, key], current.get(key).unwrap_or(&Value::Null), value);
        }
    }

    /// Like [`Self::keys`], but also sends each value that Ironic shows only masked.
    pub fn keys_anew<'a>(
        &mut self,
        name: &str,
        current: &Properties,
        wanted: impl IntoIterator<Item = (&'a str, Value)>,
    ) {
        for (key, value) in wanted {
            let shown = current.get(key).unwrap_or(&Value::Null);
            let is_unknown = is_masked(shown) && !value.is_null();
            self.change(&[name, key], if is_unknown { &Value::Null } else { shown }, value);
        }
    }

    pub fn into_call(self, node: &Node) -> Option<Call> {
        (!self.0.is_empty()).then_some(Call::Patch(node.status.uuid, self.0))
    }

    fn change(&mut self, path: &[&str], current: &Value, wanted: Value) {
        if shows(current, &wanted) {
            return;
        }
        let path: String = path
            .iter()
            .map(|part| format!("/{}", part.replace('~', "~0").replace('/', "~1")))
            .collect();
        self.0.push(match wanted {
            Value::Null => json!({"op": "remove", "path": path}),
            value => json!({"op": "add", "path": path, "value": value}),
        });
    }
}

pub(crate) fn is_masked(shown: &Value) -> bool {
    shown.as_str().is_some_and(|text| text.contains(MASK))
}

/// Whether `shown` can be how Ironic displays `value`.
fn shows(shown: &Value, value: &Value) -> bool {
    let hides = |(shown, value): (&str, &str)| {
        let ends = shown.split_once(MASK).zip(shown.rsplit_once(MASK));
        ends.is_some_and(|((start, _), (_, end))| value.starts_with(start) && value.ends_with(end))
    };
    shown == value || shown.as_str().zip(value.as_str()).is_some_and(hides)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_masked_part_matches_anything_and_the_rest_must_agree() {
        let url = json!("http://images.test/a?token=abc&b=1");
        for (shown, same) in [
            ("http://images.test/a?token=abc&b=1", true),
            ("http://images.test/a?token=******", true),
            ("http://images.test/a?token=******&b=1", true),
            ("http://images.test/a?token=******&b=2", false),
            ("http://images.test/b?token=******", false),
            ("http://images.test/a", false),
        ] {
            assert_eq!(shows(&json!(shown), &url), same, "{shown}");
        }
    }

    #[test]
    fn only_differences_are_sent_and_keys_stay_text() {
        let current = json!({"same": 1, "old": 2, "foreign": 3});
        let wanted =
            [("same", json!(1)), ("old", json!(null)), ("absent", json!(null)), ("a/b~", json!(4))];
        let mut patch = Patch::default();
        patch.keys("extra", current.as_object().unwrap(), wanted);
        let expected = json!([
            {"op": "remove", "path": "/extra/old"},
            {"op": "add", "path": "/extra/a~1b~0", "value": 4},
        ]);
        assert_eq!(json!(patch.0), expected);
    }
}
