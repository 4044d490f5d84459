//! A scenario, and writing one. `reading` goes the other way.

use pyrite_api_spec::admin::SettingsPatch;
use pyrite_scenario_file::flow;
pub use pyrite_scenario_file::model::*;
use serde_json::{Value, json};

use crate::kinds::POOL_KINDS;

/// One story.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scenario {
    pub(crate) name: String,
    pub(crate) description: String,
    /// Orders events that are ready at once, and seeds the simulator. With 0, the oldest is first.
    pub(crate) seed: u64,
    pub(crate) ironic: SettingsPatch,
    pub(crate) operator: OperatorOptions,
    pub(crate) steps: Vec<Step>,
    /// Where it was read from, and the line of each step. Empty for one that was generated.
    pub(crate) source: String,
    pub(crate) lines: Vec<u64>,
}

impl Scenario {
    pub(crate) fn has_pools(&self) -> bool {
        let is_pool =
            |manifest: &Value| POOL_KINDS.iter().any(|kind| manifest["kind"] == kind.name);
        self.operator.machines
            || self
                .steps
                .iter()
                .any(|step| matches!(step, Step::Apply(manifest) if is_pool(manifest)))
    }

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
        let steps = self
            .steps
            .iter()
            .map(|step| format!("  - {}: {}\n", <&str>::from(step), flow(&step.argument())));
        head.chain(["steps:\n".to_owned()]).chain(steps).collect()
    }
}
