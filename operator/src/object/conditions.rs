//! Conditions, of any kind of object.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, Time};
use serde_json::{Value, json};

/// A condition's status and reason.
pub type Verdict = (&'static str, &'static str);

pub const fn yes(reason: &'static str) -> Verdict {
    ("True", reason)
}

pub const fn no(reason: &'static str) -> Verdict {
    ("False", reason)
}

/// Sets the condition of this type, verdict and message. Its time moves only with its status.
pub fn set(
    conditions: &mut Vec<Condition>,
    (name, (truth, reason), message): (&str, (&str, &str), String),
    generation: Option<i64>,
    now: &Time,
) {
    let Some(condition) = conditions.iter_mut().find(|old| old.type_ == name) else {
        return conditions.push(Condition {
            type_: name.into(),
            status: truth.into(),
            reason: reason.into(),
            message,
            observed_generation: generation,
            last_transition_time: now.clone(),
        });
    };
    if condition.status != truth {
        (condition.status, condition.last_transition_time) = (truth.into(), now.clone());
    }
    reason.clone_into(&mut condition.reason);
    (condition.message, condition.observed_generation) = (message, generation);
}

/// Gives a stored `status` the `new` conditions. Those that are among the `old`, which were read
/// from it, stay as they are stored.
pub fn apply_changes(status: &mut Value, old: &[Condition], new: &[Condition]) {
    let Some(fields) = status.as_object_mut() else { return };
    let mut stored = fields.remove("conditions").unwrap_or_default();
    let written = |condition: &Condition| {
        let place = old.iter().position(|it| it.type_ == condition.type_);
        let kept = place.filter(|at| old[*at] == *condition).and_then(|at| stored.get_mut(at));
        kept.map(Value::take).filter(Value::is_object).unwrap_or_else(|| json!(condition))
    };
    if !new.is_empty() {
        fields.insert("conditions".into(), new.iter().map(written).collect());
    }
}

pub fn find<'a>(conditions: &'a [Condition], name: &str) -> Option<&'a Condition> {
    conditions.iter().find(|condition| condition.type_ == name)
}

#[test]
fn a_condition_that_has_not_changed_is_stored_as_it_was() {
    let stored = |name, time| json!({"type": name, "status": "True", "reason": "A", "message": "", "lastTransitionTime": time});
    let foreign = stored("Foreign", "2030-01-01T02:00:00+02:00");
    let mut status = json!({"conditions": [stored("Gone", "2030-01-01T00:00:00Z"), foreign]});
    let old: Vec<Condition> = serde_json::from_value(status["conditions"].clone()).unwrap();
    let mut new = old[1..].to_vec();
    set(&mut new, ("Ours", yes("A"), String::new()), None, &Time(jiff::Timestamp::UNIX_EPOCH));
    apply_changes(&mut status, &old, &new);
    assert_eq!(status["conditions"], json!([foreign, stored("Ours", "1970-01-01T00:00:00Z")]));
    apply_changes(&mut status, &new, &[]);
    assert_eq!(status, json!({}));
}
