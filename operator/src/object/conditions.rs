//! Conditions, of any kind of object.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, Time};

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
    let unchanged = find(conditions, name).filter(|old| old.status == truth);
    let condition = Condition {
        type_: name.into(),
        status: truth.into(),
        reason: reason.into(),
        message,
        observed_generation: generation,
        last_transition_time: unchanged.map_or(now, |old| &old.last_transition_time).clone(),
    };
    match conditions.iter_mut().find(|old| old.type_ == name) {
        Some(old) => *old = condition,
        None => conditions.push(condition),
    }
}

pub fn find<'a>(conditions: &'a [Condition], name: &str) -> Option<&'a Condition> {
    conditions.iter().find(|condition| condition.type_ == name)
}
