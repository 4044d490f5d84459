//! The promises about pools, judged from the cluster's history alone.

mod bounds;
mod ending;
mod links;
mod template;

use pyrite_operator::seam::{Key, Kind};
use serde_json::Value;

pub use self::ending::{check_converged, check_rested};
use super::terms::DISABLE_CREATE;
use super::{Actor, Breach};
use crate::cluster::{Change, is_terminating};

#[derive(Default)]
pub struct Pools {
    links: links::Links,
    bounds: bounds::Tallies,
}

impl Pools {
    pub fn changed(&mut self, change: &Change, actor: Actor) -> Result<(), Breach> {
        self.links.changed(change, actor).and(self.bounds.changed(change, actor))
    }

    /// The operator has seen, and acted on, all that has happened so far.
    pub fn caught_up(&mut self) {
        self.bounds.caught_up();
    }

    /// The next change is the request of an operator that has crashed since.
    pub fn stale_write_landed(&mut self) {
        self.bounds.stale_write_landed();
    }
}

fn phase(machine: &Value) -> &str {
    machine["status"]["phase"].as_str().unwrap_or_default()
}

fn is_ready(machine: &Value) -> bool {
    phase(machine) == "Running" && !is_terminating(machine)
}

fn uid(object: &Value) -> &str {
    object["metadata"]["uid"].as_str().unwrap_or_default()
}

/// The UID of the set or deployment above it.
fn owner(object: &Value) -> &str {
    object["metadata"]["ownerReferences"][0]["uid"].as_str().unwrap_or_default()
}

fn replicas(pool: &Value) -> u64 {
    pool["spec"]["replicas"].as_u64().unwrap_or(1)
}

fn may_create(set: &Value) -> bool {
    set["metadata"]["annotations"][DISABLE_CREATE] != "true"
}

fn machine_of(host: &Value) -> Option<Key> {
    let consumer = host["spec"].get("consumerRef")?;
    let is_ours = consumer["kind"] == Kind::MACHINE.name
        && consumer["apiVersion"] == Kind::MACHINE.api_version;
    Some(Key::new(Key::of(host).namespace, consumer["name"].as_str().filter(|_| is_ours)?))
}

/// What a timeline says of a change to a Machine, a set or a deployment.
pub fn describe(kind: Kind, key: &Key, old: Option<&Value>, new: Option<&Value>) -> Option<String> {
    let summary = |object: &Value| match kind {
        Kind::MACHINE => {
            let host = object["status"]["host"].as_str().map(|host| format!(" on {host}"));
            let phase = Some(phase(object)).filter(|phase| !phase.is_empty());
            format!("{}{}", phase.unwrap_or("created"), host.unwrap_or_default())
        }
        Kind::MACHINE_SET => format!("replicas {}", replicas(object)),
        _ => {
            let reason = super::ending::condition(object, "Progressing")["reason"].as_str();
            reason.unwrap_or("created").into()
        }
    };
    let [old, new] = [old, new].map(|object| object.map_or("gone".into(), summary));
    (old != new).then(|| format!("{} {}: {new}", kind.name, key.name))
}
