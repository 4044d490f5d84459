//! A pass of a dry run. It reads as any pass does, and takes each write as done.
//!
//! It goes on until a request whose outcome only Ironic can tell, so a verb is not hidden behind
//! the status writes before it. Nothing that it pretends reaches the caches or the next pass.

use std::ops::ControlFlow::{Break, Continue};
use std::sync::Arc;

use pyrite_api_spec::wire::Node;
use pyrite_provisioner::Call;
use serde_json::Value;

use super::{MOST_STEPS, Pass, Progress, parse, rest, retry};
use crate::decide::{Decision, Event, Observed, Sighting, Step, decide};
use crate::meta;
use crate::runtime::queue::Outcome;
use crate::runtime::state::Notes;
use crate::seam::{Kind, Request};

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

impl Pass<'_> {
    pub(super) async fn rehearse(mut self) -> Outcome {
        let Observed { raw, host, memory, .. } = &self.seen;
        let (host, parsed, memory) = (Arc::clone(raw), host.clone(), memory.clone());
        let mut plan = Vec::new();
        let Break(outcome) = self.make_plan(&mut plan).await;
        // A plan is cut short by a failed read, or until Ironic's nodes are known. Neither that
        // nor the part that a longer one repeats is news.
        if matches!(outcome, Outcome::Retry(_)) && self.plan.starts_with(&plan) {
            plan.clone_from(&self.plan);
        }
        for step in plan.strip_prefix(&self.plan[..]).unwrap_or(&plan) {
            tracing::info!(object = %self.key, "would {step}");
        }
        let notes = Notes { host, parsed, memory, plan };
        self.context.state.lock().notes.insert(self.key.clone(), notes);
        outcome
    }

    async fn make_plan(&mut self, plan: &mut Vec<String>) -> Progress<std::convert::Infallible> {
        for _ in 0..MOST_STEPS {
            self.seen.ironic_version = self.context.ironic.version();
            let Decision { step, memory, events } = decide(&self.seen);
            let mut progress = Continue(());
            match step {
                Step::Read(fact) => {
                    self.read(fact).await?;
                    continue;
                }
                Step::Store(host) | Step::Edit(host) => {
                    plan.push(format!("update the host: {}", changes(&self.seen.raw, &host)));
                    self.seen.raw = Arc::new(host);
                    self.seen.host = parse(&self.seen.raw);
                }
                Step::Write(request) => plan.push(self.pretend_write(request)),
                Step::Report(event) => plan.push(publishing(&event)),
                Step::Ironic(call) => {
                    plan.push(format!("ask Ironic to {call}"));
                    progress = self.pretend_call(call);
                }
                Step::Rest(wake) => progress = Break(Outcome::Rest(wake)),
            }
            self.seen.memory = memory;
            plan.extend(events.iter().map(publishing));
            progress?;
        }
        retry(format!("no rest after {MOST_STEPS} steps"))
    }

    fn pretend_write(&mut self, request: Request) -> String {
        let (kind, key) = request.target();
        let id = (kind, key.name.clone());
        let what = format!("the {} {}", kind.name, key.name);
        let old = self.seen.facts.objects.get(&id).and_then(|it| it.found.clone());
        let (sentence, new) = match request {
            Request::Create(_, new) => (format!("create {what}"), Some(new)),
            Request::Update(_, new) | Request::UpdateStatus(_, new) => {
                (format!("update {what}: {}", changes(&old.unwrap_or_default(), &new)), Some(new))
            }
            Request::Delete(..) => (format!("delete {what}"), None),
            Request::Get(..) => (format!("read {what}"), old.as_deref().cloned()),
        };
        let is_gone = |new: &Value| {
            meta::is_terminating(new) && !meta::has_finalizer(new, meta::finalizer_of(kind))
        };
        let new = new.filter(|new| kind == Kind::SECRET || !is_gone(new));
        self.seen.facts.objects.insert(id, Sighting::live(new.map(Arc::new)));
        sentence
    }

    fn pretend_call(&mut self, call: Call) -> Progress {
        let node = self.seen.facts.node.as_ref().and_then(|it| it.found.as_deref());
        let node = node.filter(|node| Some(node.status.uuid) == call.node());
        match (&call, node) {
            (Call::AddPort { .. }, _) => self.accepted(call, None),
            (Call::Patch(_, changes), Some(node)) => {
                let Some(node) = patched(node, changes) else { return rest() };
                self.seen.facts.node = Some(Sighting::live(Some(Arc::new(node))));
                // Ironic would judge the node as it is, without the patch.
                self.seen.facts.obstacles = Some(Vec::new());
                Continue(())
            }
            _ => rest(),
        }
    }
}

fn patched(old: &Node, changes: &[Value]) -> Option<Node> {
    let patch: json_patch::Patch = serde_json::from_value(changes.into()).ok()?;
    let mut json = serde_json::to_value(old).ok()?;
    json_patch::patch(&mut json, &patch).ok()?;
    serde_json::from_value(json).ok()
}

fn publishing(event: &Event) -> String {
    format!("publish {}: {}", event.reason, event.message)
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
    for key in keys.collect::<std::collections::BTreeSet<_>>() {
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
