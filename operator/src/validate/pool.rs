//! What a Machine, a set or a deployment asks for, or what is wrong with it.

use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use kube::core::Selector;
use serde_json::Value;

use super::host::{foreign_secret_fault, image_faults};
use super::selector::is_label;
use super::{Fault, label_selector, spec_of, those_that_hold};
use crate::crd::{
    HostSelector, HostSelectorRequirement, MachineDeploymentSpec, MachineSetSpec, MachineSpec,
    MachineTemplate, StrategyType,
};
use crate::object::links::CHOSEN_HOST;
use crate::seam::Key;

/// A set's name is the value of a label.
const LONGEST_SET_NAME: usize = 63;
/// It leaves room for the revision in the names of its sets.
const LONGEST_DEPLOYMENT_NAME: usize = 54;
const USUAL_HISTORY_LIMIT: u32 = 10;

/// A deployment's spec, with its defaults filled in and its percentages worked out.
pub struct Goal {
    pub replicas: usize,
    pub strategy: StrategyType,
    pub surge: usize,
    pub unavailable: usize,
    pub is_paused: bool,
    pub history_limit: usize,
    pub selector: Selector,
}

impl Goal {
    pub fn is_rolling(&self) -> bool {
        self.strategy == StrategyType::RollingUpdate && !self.is_paused
    }

    /// How many Machines must stay running.
    pub fn floor(&self) -> usize {
        self.replicas.saturating_sub(self.unavailable)
    }
}

/// Which hosts the Machine may take.
pub fn machine_desired(machine: &Value) -> Result<Selector, String> {
    let spec: MachineSpec = spec_of(machine).map_err(|fault| fault.to_string())?;
    let mut faults = Vec::new();
    let selector = check_machine(&spec, &Key::of(machine), &mut faults);
    verdict(selector, &faults)
}

/// How many Machines the set should have.
pub fn set_desired(set: &Value) -> Result<usize, String> {
    let spec: MachineSetSpec = spec_of(set).map_err(|fault| fault.to_string())?;
    let mut faults = Vec::new();
    check_template(&spec.template, &Key::of(set), LONGEST_SET_NAME, &mut faults);
    verdict(spec.replicas.unwrap_or(1) as usize, &faults)
}

pub fn deployment_desired(deployment: &Value) -> Result<Goal, String> {
    let spec: MachineDeploymentSpec = spec_of(deployment).map_err(|fault| fault.to_string())?;
    let (key, mut faults) = (Key::of(deployment), Vec::new());
    let selector = check_template(&spec.template, &key, LONGEST_DEPLOYMENT_NAME, &mut faults);
    let replicas = spec.replicas.unwrap_or(1) as usize;
    let strategy = spec.strategy.r#type.unwrap_or(StrategyType::RollingUpdate);

    let bounds = &spec.strategy.rolling_update;
    let mut read = |field: &str, given: Option<&IntOrString>, usual, highest_percentage| {
        given.map_or(Ok(usual), |it| hundredths(it, replicas, highest_percentage)).unwrap_or_else(
            |why| {
                faults.push(Fault::new(format!("spec.strategy.rollingUpdate.{field}"), why));
                0
            },
        )
    };
    let surge = read("maxSurge", bounds.max_surge.as_ref(), 100, u32::MAX).div_ceil(100);
    let unavailable = read("maxUnavailable", bounds.max_unavailable.as_ref(), 0, 100) / 100;
    let (surge, unavailable) = match (strategy, surge, unavailable) {
        (StrategyType::OnDelete, ..) => (0, 0),
        (_, 0, 0) => (0, 1),
        _ => (surge, unavailable),
    };
    let history_limit = spec.revision_history_limit.unwrap_or(USUAL_HISTORY_LIMIT) as usize;
    let is_paused = spec.paused;
    let goal = Goal { replicas, strategy, surge, unavailable, is_paused, history_limit, selector };
    verdict(goal, &faults)
}

/// A count or a percentage of `whole`, in hundredths of a Machine.
fn hundredths(given: &IntOrString, whole: usize, highest: u32) -> Result<usize, &'static str> {
    match given {
        IntOrString::Int(count) => usize::try_from(*count)
            .map(|it| it.saturating_mul(100))
            .map_err(|_| "cannot be negative"),
        IntOrString::String(text) => match text.strip_suffix('%').map(str::parse::<u32>) {
            Some(Ok(percent)) if percent <= highest => Ok(whole.saturating_mul(percent as usize)),
            Some(Ok(_)) => Err("cannot be more than 100%"),
            _ => Err("must be a number, or a percentage such as 25%"),
        },
    }
}

fn check_template(
    template: &MachineTemplate,
    owner: &Key,
    longest_name: usize,
    faults: &mut Vec<Fault>,
) -> Selector {
    let selector = check_machine(&template.spec, owner, faults);
    for fault in faults.iter_mut() {
        fault.field.insert_str(0, "spec.template.");
    }
    let (labels, annotations) = (&template.metadata.labels, &template.metadata.annotations);
    let too_long = format!("can have at most {longest_name} characters");
    faults.extend(those_that_hold([
        (owner.name.len() > longest_name, "metadata.name", too_long.as_str()),
        (
            !labels.iter().all(|(key, value)| is_label(key, value)),
            "spec.template.metadata.labels",
            "has a key or a value that no label can have",
        ),
        (
            !annotations.keys().all(|key| is_label(&key.to_ascii_lowercase(), "")),
            "spec.template.metadata.annotations",
            "has a key that no annotation can have",
        ),
        (
            annotations.contains_key(CHOSEN_HOST),
            "spec.template.metadata.annotations",
            "cannot name a host, since each Machine chooses its own",
        ),
    ]));
    selector
}

fn check_machine(spec: &MachineSpec, key: &Key, faults: &mut Vec<Fault>) -> Selector {
    match &spec.image {
        Some(image) => faults.extend(image_faults(image)),
        None => faults.push(Fault::new("spec.image", "is required")),
    }
    faults.extend(foreign_secret_fault("spec.userData", spec.user_data.as_ref(), &key.namespace));

    let tests = spec.host_selector.match_expressions.iter().map(|test| {
        let operator = match test.operator.as_str() {
            "DoesNotExist" => "!".into(),
            other => other.to_ascii_lowercase(),
        };
        HostSelectorRequirement { key: test.key.clone(), operator, values: test.values.clone() }
    });
    let selector = HostSelector {
        match_expressions: tests.collect(),
        match_labels: spec.host_selector.match_labels.clone(),
        ..HostSelector::default()
    };
    label_selector(&selector).map_err(|found| faults.extend(found)).unwrap_or_default()
}

fn verdict<T>(desired: T, faults: &[Fault]) -> Result<T, String> {
    if faults.is_empty() { Ok(desired) } else { Err(super::sentence(faults)) }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn desired(changes: &Value) -> Result<Goal, String> {
        let image = json!({"url": "http://images.test/a", "checksum": "c"});
        let mut spec = json!({"replicas": 10, "template": {"spec": {"image": image}}});
        json_patch::merge(&mut spec, changes);
        deployment_desired(&json!({"metadata": {"namespace": "lab", "name": "pool"}, "spec": spec}))
    }

    fn rolling(surge: Value, unavailable: Value) -> Value {
        json!({"strategy": {"rollingUpdate": {"maxSurge": surge, "maxUnavailable": unavailable}}})
    }

    #[test]
    fn a_surge_is_rounded_up_and_the_unavailable_down() {
        for (changes, expected) in [
            (json!({}), (1, 0)),
            (rolling("25%".into(), "25%".into()), (3, 2)),
            (rolling("200%".into(), 4.into()), (20, 4)),
            (rolling(0.into(), "5%".into()), (0, 1)),
            (json!({"strategy": {"type": "OnDelete", "rollingUpdate": {"maxSurge": 3}}}), (0, 0)),
        ] {
            assert_eq!(
                desired(&changes).map(|it| (it.surge, it.unavailable)),
                Ok(expected),
                "{changes}"
            );
        }
    }

    #[test]
    fn a_fault_names_its_field() {
        let machine = |spec: Value| json!({"template": {"spec": spec}});
        let test = json!([{"key": "size", "operator": "Like"}]);
        for (changes, field) in [
            (json!({"replicas": -1}), "spec.replicas"),
            (rolling((-1).into(), 0.into()), "spec.strategy.rollingUpdate.maxSurge"),
            (rolling("ten".into(), 0.into()), "spec.strategy.rollingUpdate.maxSurge"),
            (rolling(1.into(), "101%".into()), "spec.strategy.rollingUpdate.maxUnavailable"),
            (machine(json!({"image": null})), "spec.template.spec.image is required"),
            (machine(json!({"image": {"url": ""}})), "spec.template.spec.image.url"),
            (machine(json!({"userData": {"namespace": "other"}})), "spec.template.spec.userData"),
            (
                machine(json!({"hostSelector": {"matchExpressions": test}})),
                "spec.template.spec.hostSelector.matchExpressions[0]",
            ),
            (
                json!({"template": {"metadata": {"labels": {"a": "b c"}}}}),
                "spec.template.metadata.labels",
            ),
        ] {
            let faults = desired(&changes).err().unwrap_or_default();
            assert!(faults.starts_with(field), "{changes}: {faults}");
        }
    }
}
