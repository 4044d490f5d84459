//! What a reconcile of a dry run would have written. Nothing pretended reaches the caches.

use pyrite_api_spec::Gather;
use serde_json::Value;

use super::Context;
use super::queue::{Outcome, Target};
use crate::host::Harm;
use crate::object::meta;
use crate::seam::{Kind, Object, Request};

/// The fields whose values are logged. Any other could hold a secret or a signed URL.
const SHOWN: [&str; 5] = [
    "status.provisioning.state",
    "status.operationalStatus",
    "status.errorType",
    "status.errorMessage",
    "status.poweredOn",
];
/// The objects whose fields are named singly.
const OPENED: [&str; 5] = ["", "metadata", "spec", "status", "status.provisioning"];

#[derive(Default)]
pub struct Plan {
    pub steps: Vec<(Option<Harm>, String)>,
    /// Why it could not be thought through.
    pub failure: Option<String>,
}

impl Plan {
    /// An empty plan, if this is a dry run.
    pub fn of(context: &Context) -> Option<Self> {
        context.settings.dry_run.then(Self::default)
    }

    pub fn add(&mut self, harm: Option<Harm>, step: String) {
        self.steps.push((harm, step));
    }

    /// Takes a write as done, and gives the object as it would be afterwards.
    pub fn pretend(&mut self, request: Request, old: Option<Object>) -> Option<Object> {
        let (kind, key) = request.target();
        let what = match kind {
            Kind::HOST => "the host".into(),
            _ => format!("the {} {}", kind.name, key.name),
        };
        let harm = harm(&request, old.as_deref());
        let (step, new) = match request {
            Request::Create(_, new) => (format!("create {what}"), Some(new)),
            Request::Update(_, new) | Request::UpdateStatus(_, new) => {
                (format!("update {what}: {}", changes(&old.unwrap_or_default(), &new)), Some(new))
            }
            Request::Delete(..) => (format!("delete {what}"), None),
            Request::Get(..) => return old,
        };
        self.add(harm, step);
        new.filter(|new| !meta::is_released(new)).map(Object::new)
    }

    /// Logs what the last plan for this target did not hold.
    pub fn announce(self, context: &Context, target: &Target, outcome: &Outcome) {
        let (mut steps, plans) = (self.steps, &mut context.state.lock().plans);
        let last = plans.remove(target).unwrap_or_default().steps;
        let failure = match outcome {
            Outcome::Retry(why) => Some(why.to_string()),
            Outcome::Rest(_) => None,
        };
        // A plan is cut short by a failed read, or until Ironic's nodes are known. Neither that
        // nor the part that a longer one repeats is news.
        if failure.is_some() && last.starts_with(&steps) {
            steps.clone_from(&last);
        }
        for (_, step) in steps.strip_prefix(&last[..]).unwrap_or(&steps) {
            tracing::info!(kind = target.kind().name, object = %target.key(), "would {step}");
        }
        if !steps.is_empty() || failure.is_some() {
            plans.insert(target.clone(), Self { steps, failure });
        }
    }
}

/// A pool does its harm through the cluster, and the host's own plan would show it only later.
fn harm(request: &Request, old: Option<&Value>) -> Option<Harm> {
    match request {
        Request::Delete(Kind::MACHINE | Kind::MACHINE_SET, ..) => Some(Harm::Erase),
        Request::Update(Kind::HOST, new) => {
            let differs = |field| old.is_some_and(|old| old["spec"][field] != new["spec"][field]);
            (differs("image") || differs("customDeploy")).then_some(Harm::Erase)
        }
        _ => None,
    }
}

fn changes(old: &Value, new: &Value) -> String {
    let mut found = Vec::new();
    collect_changes("", old, new, &mut found);
    found.join(", ")
}

fn collect_changes(path: &str, old: &Value, new: &Value, found: &mut Vec<String>) {
    // That time would make each plan differ from the last.
    if old == new || path == "status.lastUpdated" {
        return;
    }
    if !OPENED.contains(&path) {
        return found.push(if SHOWN.contains(&path) {
            format!("{path}={new}")
        } else {
            path.into()
        });
    }
    let keys = [old, new].into_iter().filter_map(Value::as_object).flat_map(|it| it.keys());
    for key in keys.gather::<std::collections::BTreeSet<_>>() {
        let path = if path.is_empty() { key.clone() } else { format!("{path}.{key}") };
        collect_changes(&path, &old[key], &new[key], found);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn changes_are_named_and_only_harmless_values_are_shown() {
        let old = json!({"metadata": {"name": "a", "finalizers": ["f"]}});
        let provisioning =
            json!({"state": "provisioned", "image": {"url": "http://i.test?hunter2"}});
        let new = json!({
            "metadata": {"name": "a"},
            "data": {"password": "hunter2"},
            "status": {"provisioning": provisioning},
        });
        let expected = "data, metadata.finalizers, status.provisioning.image, \
            status.provisioning.state=\"provisioned\"";
        assert_eq!(changes(&old, &new), expected);
    }
}
