//! From a scenario to text.

use serde_json::json;

use super::Scenario;
use crate::flow::flow;

impl Scenario {
    /// A file that [`Self::parse`] reads back, with one line for each step.
    pub fn to_yaml(&self) -> String {
        let head = [
            ("name", json!(self.name)),
            ("description", json!(self.description)),
            ("seed", json!(self.seed)),
            ("ironic", json!(self.ironic)),
            ("operator", json!(self.operator)),
        ];
        let defaults = [json!(""), json!(0), json!({})];
        let head = head.iter().filter(|(_, value)| !defaults.contains(value));
        let head = head.map(|(key, value)| format!("{key}: {}\n", flow(value)));
        let steps = self.steps.iter().map(|step| {
            let name: &str = step.into();
            format!("  - {name}: {}\n", flow(&json!(step)[name]))
        });
        head.chain(["steps:\n".to_owned()]).chain(steps).collect()
    }
}
