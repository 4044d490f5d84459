//! What a reply is narrowed to, beyond what the admin API can filter.

use pyrite_api_spec::ProvisionState;
use serde_json::Value;

#[derive(Default)]
pub struct View {
    pub states: Vec<ProvisionState>,
    pub held_only: bool,
    pub without_reads: bool,
}

impl View {
    pub fn narrow(&self, reply: &mut Value) {
        if let Some(Value::Array(nodes)) = reply.get_mut("nodes") {
            nodes.retain(|node| self.admits_node(node));
        }
        if let Some(Value::Array(entries)) = reply.get_mut("entries") {
            entries.retain(|entry| self.admits_entry(entry));
        }
    }

    fn admits_node(&self, node: &Value) -> bool {
        let is_in = |state| node["provision_state"] == <&str>::from(state);
        (self.states.is_empty() || self.states.iter().any(is_in))
            && (!self.held_only || node["held"] == true)
    }

    pub fn admits_entry(&self, entry: &Value) -> bool {
        !(self.without_reads && (entry["method"] == "GET" || entry["method"] == "HEAD"))
    }
}
