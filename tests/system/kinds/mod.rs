//! The kinds whose controllers stand apart from a host, on a real API server.

mod agent_images;
mod claims;
mod metal3_crds;
mod pools;
mod switches;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::*;

/// A lab whose operator is started as Metal3's manifest starts it, and then given more.
async fn start(
    (namespace, simulator): (Namespace, Simulator),
    flags: &[&str],
    variables: &[(&str, &str)],
) -> (Lab, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    namespace.allow_a_lease().await;
    let mut command = Operator::metal3_command(folder.path(), &namespace.name, &simulator.url);
    command.args(flags).envs(variables.iter().copied());
    (Lab { operator: Operator::spawn(command), simulator, namespace }, folder)
}

/// With a null `spec`, the object has none.
async fn add(namespace: &Namespace, kind: &Kind, name: &str, spec: Value) -> Object {
    namespace.add(kind, json!({"metadata": {"name": name}, "spec": spec})).await
}

/// Waits for a condition of the present generation with this reason, and `words` in its message.
async fn wait_for_reason(object: &Object, kind: &str, reason: &str, words: &str) -> Value {
    let holds = |object: &Value| {
        items(&object["status"]["conditions"]).iter().any(|condition| {
            (&condition["type"], &condition["reason"]) == (&json!(kind), &json!(reason))
                && condition["observedGeneration"] == object["metadata"]["generation"]
                && text(&condition["message"]).contains(words)
        })
    };
    object.wait_until(&format!("{kind} {reason}: {words}"), holds).await
}
