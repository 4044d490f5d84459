//! The template of a set or a deployment, and when two of them make the same Machines.

use std::collections::{BTreeMap, BTreeSet};

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use kube::core::{Expression, Selector};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{DEPLOYMENT_LABEL, SET_LABEL};
use crate::crd::{ChecksumType, Image, MachineSpec, MachineTemplate, TemplateMetadata};
use crate::validate;

/// It stays raw, so that sets and Machines get all of it, as it was written.
#[derive(Clone, Copy, Serialize)]
pub struct Template<'a>(&'a Value);

impl<'a> Template<'a> {
    pub fn of(pool: &'a Value) -> Self {
        Self(&pool["spec"]["template"])
    }

    pub fn metadata(self) -> ObjectMeta {
        ObjectMeta::deserialize(&self.0["metadata"]).unwrap_or_default()
    }

    pub fn spec(self) -> &'a Value {
        &self.0["spec"]
    }

    /// Whether the two make the same Machines in this namespace, however they are spelt.
    pub fn is_equivalent(self, other: Self, namespace: &str) -> bool {
        // Nearly every pair is told apart without parsing.
        if self.0 == other.0 {
            return true;
        }
        self.image_url() == other.image_url()
            && self.meaning(namespace).is_some_and(|it| Some(it) == other.meaning(namespace))
    }

    fn image_url(self) -> &'a Value {
        &self.spec()["image"]["url"]
    }

    /// `None` if it makes no valid Machine.
    fn meaning(self, namespace: &str) -> Option<Meaning> {
        let machine = json!({"metadata": {"namespace": namespace}, "spec": self.spec()});
        let hosts = demands(validate::machine_desired(&machine).ok()?);
        let parsed = MachineTemplate::deserialize(self.0).ok()?;
        let unknown = unknown_part(self.0, &json!(parsed));
        // No `..`, so that whoever adds a field must say what it means.
        let MachineTemplate { mut metadata, spec } = parsed;
        let MachineSpec { host_selector: _, image, user_data } = spec;
        // The set overwrites these.
        metadata.labels.retain(|name, _| name != SET_LABEL && name != DEPLOYMENT_LABEL);
        let mut image = image?;
        image.checksum_type.take_if(|it| *it == ChecksumType::Auto);
        // The only valid namespace is the one that is meant when none is given.
        let user_data = user_data.unwrap_or_default().name;
        Some(Meaning { metadata, hosts, image, user_data, unknown })
    }
}

/// A template with one spelling for each thing that it can say.
#[derive(PartialEq)]
struct Meaning {
    metadata: TemplateMetadata,
    hosts: BTreeMap<String, Demand>,
    image: Image,
    user_data: String,
    /// The fields of a newer CRD. They reach the Machine too, so they count.
    unknown: Option<Value>,
}

/// What `raw` has and `known` lacks, other than empty values.
fn unknown_part(raw: &Value, known: &Value) -> Option<Value> {
    match raw {
        Value::Object(fields) => {
            let parts = fields.iter().filter_map(|(name, field)| {
                Some((name.clone(), unknown_part(field, &known[name])?))
            });
            Some(Map::from_iter(parts)).filter(|it| !it.is_empty()).map(Value::Object)
        }
        Value::Null => None,
        Value::Array(items) if items.is_empty() => None,
        Value::String(text) if text.is_empty() => None,
        _ => known.is_null().then(|| raw.clone()),
    }
}

/// All that a selector asks of one label.
#[derive(Default, PartialEq)]
struct Demand {
    is_required: bool,
    /// If it is there, it has one of these values. With `None`, any but the `refused`.
    allowed: Option<BTreeSet<String>>,
    refused: BTreeSet<String>,
}

fn demands(selector: Selector) -> BTreeMap<String, Demand> {
    let mut demands = BTreeMap::<String, Demand>::new();
    for test in selector {
        let none = BTreeSet::new();
        let (label, is_required, allowed, refused) = match test {
            Expression::In(label, values) => (label, true, Some(values), none),
            Expression::Equal(label, value) => (label, true, Some([value].into()), none),
            Expression::NotIn(label, values) => (label, false, None, values),
            Expression::NotEqual(label, value) => (label, false, None, [value].into()),
            Expression::Exists(label) => (label, true, None, none),
            Expression::DoesNotExist(label) => (label, false, Some(BTreeSet::new()), none),
        };
        let demand = demands.entry(label).or_default();
        demand.is_required |= is_required;
        demand.refused.extend(refused);
        demand.allowed = demand.allowed.take().into_iter().chain(allowed).reduce(|a, b| &a & &b);
        if let Some(allowed) = &mut demand.allowed {
            *allowed = &*allowed - &std::mem::take(&mut demand.refused);
        }
    }
    demands
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spec(spec: Value) -> Value {
        json!({"spec": spec})
    }

    fn labels(labels: Value) -> Value {
        json!({"metadata": {"labels": labels}})
    }

    fn image(image: Value) -> Value {
        spec(json!({"image": image}))
    }

    /// Each test is a label, an operator and any values.
    fn selector(tests: &[&str]) -> Value {
        let test = |text: &&str| {
            let words: Vec<_> = text.split(' ').collect();
            json!({"key": words[0], "operator": words[1], "values": words[2..]})
        };
        spec(json!({"hostSelector": {"matchExpressions": Vec::from_iter(tests.iter().map(test))}}))
    }

    /// Each group has spellings of one template, as changes to a plain one.
    fn groups() -> Vec<Vec<Value>> {
        vec![
            vec![
                json!({}),
                json!({"metadata": {}}),
                json!({"metadata": {"labels": {}, "annotations": {}}}),
                labels(json!({SET_LABEL: "a", DEPLOYMENT_LABEL: "b"})),
                spec(json!({"hostSelector": {"matchLabels": {}, "matchExpressions": []}})),
                spec(json!({"userData": {}, "newer": {"list": []}})),
                spec(json!({"userData": {"name": "", "namespace": "lab"}})),
                image(json!({"checksumType": "auto", "ociAuthSecretName": ""})),
            ],
            vec![
                spec(json!({"userData": {"name": "a"}})),
                spec(json!({"userData": {"name": "a", "namespace": ""}})),
                spec(json!({"userData": {"name": "a", "namespace": "lab"}})),
            ],
            vec![
                spec(json!({"hostSelector": {"matchLabels": {"size": "big"}}})),
                selector(&["size In big"]),
                selector(&["size == big", "size Exists"]),
                selector(&["size != small", "size in big small"]),
                selector(&["size In big huge", "size In big small"]),
            ],
            vec![
                selector(&["size In big huge", "rack NotIn a b", "broken DoesNotExist"]),
                selector(&["broken !", "rack != b", "size in huge big huge", "rack notin a"]),
            ],
            vec![selector(&["size Exists"])],
            vec![selector(&["size DoesNotExist"])],
            vec![selector(&["size NotIn big"])],
            vec![selector(&["size NotIn big", "size Exists"])],
            vec![selector(&["size In big huge"])],
            vec![selector(&["size Like big"])],
            vec![selector(&["size Like huge"])],
            vec![spec(json!({"hostSelector": {"matchLabels": {"size": ""}}}))],
            vec![labels(json!({"a": ""}))],
            vec![labels(json!({"a": "b"}))],
            vec![json!({"metadata": {"annotations": {"a": ""}}})],
            vec![spec(json!({"userData": {"name": "b"}}))],
            vec![spec(json!({"userData": {"name": "a", "namespace": "other"}}))],
            vec![image(json!({"url": "http://images.test/b"}))],
            vec![image(json!({"checksum": "d"}))],
            vec![image(json!({"checksumType": "md5"}))],
            vec![image(json!({"format": "raw"}))],
            vec![image(json!({"format": "newer"}))],
            vec![image(json!({"newer": 1})), image(json!({"newer": 1, "checksumType": "auto"}))],
            vec![image(json!({"newer": 2}))],
        ]
    }

    #[test]
    fn templates_are_equivalent_exactly_if_they_make_the_same_machines() {
        let mut all = Vec::new();
        for (group, spellings) in groups().into_iter().enumerate() {
            for changes in spellings {
                let mut template = image(json!({"url": "http://images.test/a", "checksum": "c"}));
                json_patch::merge(&mut template, &changes);
                all.push((group, template));
            }
        }
        for (group, one) in &all {
            for (other_group, other) in &all {
                let verdict = Template(one).is_equivalent(Template(other), "lab");
                assert_eq!(verdict, group == other_group, "{one} and {other}");
            }
        }
    }
}
