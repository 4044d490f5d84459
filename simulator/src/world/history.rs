//! The history that Ironic keeps of each node.

use jiff::Timestamp;
use pyrite_api_spec::fields::{HistoryField as F, NodeField};

use super::World;
use crate::resource::{Id, Record};

/// Ironic prunes a node's history to this length once a day; the simulator does so at once.
const MOST_ENTRIES: usize = 300;

#[derive(Clone, Copy, strum::IntoStaticStr)]
#[strum(serialize_all = "UPPERCASE")]
pub enum Severity {
    Info,
    Error,
}

impl World {
    pub fn record_history(&mut self, id: Id, severity: Severity, event_type: &str, event: &str) {
        if !self.settings.node_history {
            return;
        }
        let node = &self.nodes[id].record;
        let entered: Option<Timestamp> = node.parsed(NodeField::ProvisionUpdatedAt);
        let mut entry = Record::blank();
        entry.set(F::NodeUuid, node.uuid());
        entry.set(F::Severity, <&str>::from(severity));
        entry.set(F::EventType, event_type);
        entry.set(F::Event, event);
        entry.set(F::Conductor, node[NodeField::Conductor].clone());
        entry.set(F::State, node[NodeField::ProvisionState].clone());
        entry.set(F::TargetProvisionState, node[NodeField::TargetProvisionState].clone());
        entry.set(F::DurationSeconds, entered.map(|at| self.now().duration_since(at).as_secs()));
        let earlier = self.tables.history.all_with(F::NodeUuid, node.uuid());
        if let Some(&oldest) = earlier.first().filter(|_| earlier.len() >= MOST_ENTRIES) {
            self.tables.history.remove(oldest);
        }
        // Only a UUID that a client has chosen can clash.
        let _ = self.add_record(entry);
    }
}
