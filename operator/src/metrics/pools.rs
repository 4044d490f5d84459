//! Gauges that follow the watched Machines, sets and deployments.

use serde_json::Value;

use super::Metrics;
use crate::crd::Phase;
use crate::object::links;
use crate::seam::{Key, Kind};

const COUNTS: [(&str, &str); 4] = [
    ("desired", "/spec/replicas"),
    ("current", "/status/replicas"),
    ("ready", "/status/readyReplicas"),
    ("updated", "/status/updatedReplicas"),
];

impl Metrics {
    pub fn object_changed(&self, kind: Kind, key: &Key, [old, new]: [Option<&Value>; 2]) {
        let Key { namespace, name } = key;
        match kind {
            Kind::MACHINE => {
                for (machine, change) in [(old, -1.0), (new, 1.0)] {
                    let Some(machine) = machine else { continue };
                    let phase: &str = links::phase_of(machine).unwrap_or(Phase::Pending).into();
                    self.families.machines.with_label_values(&[namespace, phase]).add(change);
                }
            }
            Kind::MACHINE_SET | Kind::MACHINE_DEPLOYMENT => {
                for (count, pointer) in COUNTS {
                    let (family, labels) =
                        (&self.families.replicas, [kind.name, namespace, name, count]);
                    match new.and_then(|pool| pool.pointer(pointer)?.as_f64()) {
                        Some(value) => family.with_label_values(&labels).set(value),
                        None => drop(family.remove_label_values(&labels)),
                    }
                }
            }
            _ => {}
        }
    }
}
