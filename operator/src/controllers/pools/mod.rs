//! Pools of hosts: Machine, MachineSet and MachineDeployment.
//!
//! Counts are taken from the watch of Machines alone, so they always describe one moment, if a past
//! one. Each layer acts only in ways that are safe however long ago that moment was.

mod census;
mod choice;
mod deployment;
mod history;
mod machine;
mod progress;
mod release;
mod report;
mod rollout;
mod set;
mod template;
#[cfg(test)]
mod tests;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{ObjectMeta, OwnerReference};
use serde_json::{Value, json};

pub use self::deployment::CONTROLLER as DEPLOYMENT;
pub use self::machine::CONTROLLER as MACHINE;
pub use self::set::CONTROLLER as SET;
use crate::object::stored::{Stored, Typed};
use crate::object::{Event, links, meta};
use crate::seam::{Key, Kind};

const MACHINE_FINALIZER: &str = "pyrite.dev/machine";
/// On a set, as `true`: it creates no Machine.
const DISABLE_CREATE: &str = "cluster.x-k8s.io/disable-machine-create";
/// On a set, as `true`: a rollout is emptying it, and counts on its running Machines going last.
const DRAINING: &str = "pyrite.dev/draining";
const REVISION: &str = "pyrite.dev/revision";
const DEPLOYMENT_LABEL: &str = "pyrite.dev/deployment";
const SET_LABEL: &str = "pyrite.dev/set";

/// The reasons of the events that tell of a write. The other events have a condition's reason.
#[derive(Clone, Copy, strum::IntoStaticStr)]
enum Action {
    HostClaimed,
    HostReleased,
    MachineCreated,
    MachineDeleted,
    NewRevision,
    SetScaled,
}

impl Action {
    fn event(self, message: String) -> Event {
        Event::new(self.into(), message)
    }
}

fn is_on(object: &Value, annotation: &str) -> bool {
    meta::annotation(object, annotation) == Some("true")
}

/// The pool of this kind that controls the object, and the one whose name it has before `separator`.
/// An object that is not a pool's can still be in its way.
fn pools_above(object: &Value, kind: Kind, separator: &str) -> Vec<Key> {
    let Key { namespace, name } = Key::of(object);
    let namesake = name.rsplit_once(separator).map(|(stem, _)| Key::new(namespace, stem));
    let mut pools = Vec::from_iter(links::controller_key(object, kind).into_iter().chain(namesake));
    pools.dedup();
    pools
}

/// A new object beside `owner`, which controls it.
fn child_of<K: Typed>(owner: &Stored<K>, kind: Kind, metadata: ObjectMeta, spec: &Value) -> Value {
    let Key { namespace, name } = owner.key();
    let reference = OwnerReference {
        api_version: K::KIND.api_version.into(),
        kind: K::KIND.name.into(),
        name,
        uid: meta::uid(owner).into(),
        controller: Some(true),
        block_owner_deletion: Some(true),
    };
    let metadata = ObjectMeta {
        namespace: Some(namespace),
        owner_references: Some(vec![reference]),
        ..metadata
    };
    json!({"apiVersion": kind.api_version, "kind": kind.name, "metadata": metadata, "spec": spec})
}

fn machines(count: usize) -> String {
    format!("{count} Machine{}", if count == 1 { "" } else { "s" })
}
