//! What Ironic notes down: in a node's `driver_internal_info`, and in its history.

use jiff::tz::Offset;
use pyrite_api_spec::fields::NodeField as F;
use serde_json::Value;

use crate::resource::{Id, truth};
use crate::world::node::Node;
use crate::world::{Severity, World};

impl Node {
    pub(super) fn noted(&self, key: &str) -> &Value {
        &self.record[F::DriverInternalInfo][key]
    }

    pub(super) fn note(&mut self, key: &str, value: impl Into<Value>) {
        self.put(F::DriverInternalInfo, key, value);
    }

    pub(super) fn forget(&mut self, keys: &[&str]) {
        keys.iter().for_each(|key| drop(self.record.remove_entry(F::DriverInternalInfo, key)));
    }

    /// A switch in `driver_info`, which may be written as a word.
    pub(super) fn option(&self, key: &str) -> Option<bool> {
        let value = self.record[F::DriverInfo].get(key).filter(|value| !value.is_null())?;
        value.as_str().map_or_else(|| truth(&value.to_string()), truth)
    }
}

impl World {
    /// Notes the time, which Ironic writes without a zone here.
    pub(super) fn note_time(&mut self, id: Id, key: &str) {
        let now = format!("{:.6}", Offset::UTC.to_datetime(self.now()));
        self.nodes[id].note(key, now);
    }

    /// Sets `last_error`, and adds it to the history as an event of type `kind`.
    pub(super) fn report(&mut self, id: Id, kind: &str, error: String) {
        self.record_history(id, Severity::Error, kind, &error);
        self.nodes[id].record.set(F::LastError, error);
    }
}
