//! Whether two templates make the same Machines. Selectors are tried on labels, and not compared.

use pyrite_operator::seam::Key;
use serde_json::{Value, json};

/// Of two sets or deployments.
pub fn is_same(one: &Value, other: &Value) -> bool {
    let namespace = Key::of(one).namespace;
    let templates @ [one, other] = [one, other].map(|pool| &pool["spec"]["template"]);
    if one == other {
        return true;
    }
    let tests = templates.map(tests_of);
    let all = || tests.iter().flatten();
    let named = all().flat_map(|test| test.values.iter().copied().map(Some));
    let values: Vec<_> = named.chain([None, Some("a value that no test names")]).collect();
    let agree = |label: &str, value| {
        let [one, other] = tests.each_ref().map(|tests| {
            tests.iter().filter(|test| test.label == label).all(|test| test.passes(value))
        });
        one == other
    };
    outcome(one, &namespace) == outcome(other, &namespace)
        && all().all(|test| values.iter().all(|value| agree(test.label, *value)))
}

/// What a Machine and its host get from the template.
fn outcome(template: &Value, namespace: &str) -> Value {
    let map = |value: &Value| value.as_object().cloned().unwrap_or_default();
    let (metadata, spec) = (&template["metadata"], &template["spec"]);
    let (mut labels, mut image) = (map(&metadata["labels"]), map(&spec["image"]));
    labels.retain(|name, _| !["pyrite.dev/set", "pyrite.dev/deployment"].contains(&name.as_str()));
    image.retain(|name, value| value != "" && (name != "checksumType" || value != "auto"));
    let secret = |field: &str| spec["userData"][field].as_str().filter(|it| !it.is_empty());
    let user_data = (secret("namespace").unwrap_or(namespace), secret("name"));
    json!([labels, map(&metadata["annotations"]), image, user_data])
}

struct Test<'a> {
    label: &'a str,
    operator: &'a str,
    values: Vec<&'a str>,
}

impl Test<'_> {
    fn passes(&self, value: Option<&str>) -> bool {
        let is_listed = value.is_some_and(|it| self.values.contains(&it));
        match self.operator.to_ascii_lowercase().as_str() {
            "in" | "=" | "==" => is_listed,
            "notin" | "!=" => !is_listed,
            "exists" => value.is_some(),
            "doesnotexist" | "!" => value.is_none(),
            _ => false,
        }
    }
}

fn tests_of(template: &Value) -> Vec<Test<'_>> {
    fn text(value: &Value) -> &str {
        value.as_str().unwrap_or_default()
    }
    let selector = &template["spec"]["hostSelector"];
    let labels = selector["matchLabels"].as_object().into_iter().flatten();
    let labels = labels.map(|(label, it)| Test { label, operator: "=", values: vec![text(it)] });
    let expressions =
        selector["matchExpressions"].as_array().into_iter().flatten().map(|it| Test {
            label: text(&it["key"]),
            operator: text(&it["operator"]),
            values: it["values"].as_array().into_iter().flatten().map(text).collect(),
        });
    labels.chain(expressions).collect()
}
