//! Gauges that follow the watched Machines, sets and deployments.

use serde_json::Value;

use super::Metrics;
use crate::crd::{MachineDeployment, MachineSet, Phase};
use crate::object::links;
use crate::object::stored::Stored;
use crate::seam::{Key, Kind};

const COUNTS: [&str; 4] = ["desired", "current", "ready", "updated"];

/// In the order of [`COUNTS`].
type Counts = [Option<usize>; 4];

impl Metrics {
    pub fn object_changed(&self, kind: Kind, key: &Key, [old, new]: [Option<&Value>; 2]) {
        match kind {
            Kind::MACHINE => {
                for (machine, change) in [(old, -1.0), (new, 1.0)] {
                    let Some(machine) = machine else { continue };
                    let phase: &str = links::phase_of(machine).unwrap_or(Phase::Pending).into();
                    self.families.machines.with_label_values(&[&key.namespace, phase]).add(change);
                }
            }
            Kind::MACHINE_SET => self.show_counts(kind, key, new.map(counts_of_set)),
            Kind::MACHINE_DEPLOYMENT => self.show_counts(kind, key, new.map(counts_of_deployment)),
            _ => {}
        }
    }

    fn show_counts(&self, kind: Kind, Key { namespace, name }: &Key, counts: Option<Counts>) {
        for (count, value) in COUNTS.into_iter().zip(counts.unwrap_or_default()) {
            let (family, labels) = (&self.families.replicas, [kind.name, namespace, name, count]);
            match value {
                Some(value) => family.with_label_values(&labels).set(value as f64),
                None => drop(family.remove_label_values(&labels)),
            }
        }
    }
}

fn counts_of_set(set: &Value) -> Counts {
    let set = Stored::<MachineSet>::of(set);
    let (desired, status) = (set.spec().replicas, set.status());
    [desired.map(|it| it as usize), status.replicas, status.ready_replicas, None]
}

fn counts_of_deployment(deployment: &Value) -> Counts {
    let deployment = Stored::<MachineDeployment>::of(deployment);
    let (desired, status) = (deployment.spec().replicas, deployment.status());
    [desired.map(|it| it as usize), status.replicas, status.ready_replicas, status.updated_replicas]
}
