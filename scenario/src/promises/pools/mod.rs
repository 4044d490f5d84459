//! The promises about pools, judged from the cluster's history alone.

mod bounds;
mod ending;
mod links;
mod template;

use pyrite_operator::seam::{Key, Kind};
use serde_json::Value;

pub use self::ending::check_rested;
use super::Promise::{P10, P11};
use super::records::Actor;
use super::terms::{DISABLE_CREATE, condition};
use super::verdict::Verdict;
use crate::cluster::{Change, Embedded, is_terminating};

#[derive(Clone, Default)]
pub struct Pools {
    links: links::Links,
    bounds: bounds::Tallies,
}

impl Pools {
    pub fn changed(&mut self, verdict: &Verdict, change: &Change, actor: Actor) {
        self.links.changed(verdict, change, actor);
        self.bounds.changed(verdict, change, actor);
    }

    /// The operator has seen, and acted on, all that has happened so far.
    pub fn caught_up(&mut self) {
        self.bounds.caught_up();
    }
}

pub fn ended(verdict: &Verdict, cluster: &Embedded) {
    if cluster.list(Kind::MACHINE).chain(cluster.list(Kind::MACHINE_SET)).next().is_some() {
        [P10, P11].into_iter().for_each(|promise| verdict.test(promise));
    }
    verdict.note(ending::check_converged(cluster));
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
            let reason = condition(object, "Progressing")["reason"].as_str();
            reason.unwrap_or("created").into()
        }
    };
    let [old, new] = [old, new].map(|object| object.map_or("gone".into(), summary));
    (old != new).then(|| format!("{} {}: {new}", kind.name, key.name))
}
