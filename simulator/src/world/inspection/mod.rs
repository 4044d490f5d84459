//! What an inspection finds, and what Ironic's hooks and the inspection rules make of it.

mod actions;
mod attributes;
mod budget;
mod clauses;
mod conditions;
mod findings;
mod hooks;
mod lldp;
mod network_data;
mod ports;
mod python;
mod rules;
mod template;

use pyrite_api_spec::admin::Document;
use pyrite_api_spec::fields::NodeField as F;
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};

pub use clauses::settle_arguments;
pub use hooks::check_order;

use super::World;
use crate::resource::{Id, is_given};

/// The reply of `/v1/nodes/{ident}/inventory`.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Findings {
    pub inventory: Value,
    pub plugin_data: Value,
    /// Ironic 39 cannot store plugin data in which a rule has extended a list that had items.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_spoilt: bool,
}

impl Findings {
    /// All that an agent sends beside its inventory is plugin data.
    pub fn handed_in(body: &Value) -> Self {
        let mut plugin_data = body.as_object().cloned().unwrap_or_default();
        let inventory = plugin_data.remove("inventory").unwrap_or_default();
        Self { inventory, plugin_data: plugin_data.into(), is_spoilt: false }
    }

    /// As Ironic has shown them.
    pub(super) fn stored(report: &Document) -> Self {
        let (inventory, plugin_data) = super::inventory::parts(report.value());
        Self { inventory, plugin_data, is_spoilt: false }
    }

    pub(super) fn as_report(&self) -> Document {
        let mut plugin_data = self.plugin_data.clone();
        plugin_data.as_object_mut().map(|data| data.remove("logs"));
        Document::from(&json!({"inventory": self.inventory, "plugin_data": plugin_data}))
    }

    /// As a node keeps them: text takes a tenth of the room, and they are only ever read whole.
    pub(super) fn packed(&self) -> Result<Box<RawValue>, String> {
        let packed = to_raw_value(self).ok().filter(|_| !self.is_spoilt);
        packed.ok_or("Ironic 39 fails after extend-plugin-data on a list that has items".into())
    }
}

impl World {
    /// Ironic stores these findings before the rules run, and afterwards writes back the
    /// properties as they were before the rules.
    pub(super) fn inspect_out_of_band(&mut self, id: Id) -> Result<(), String> {
        let mut findings = self.bmc_findings(id);
        let mut properties = self.nodes[id].record[F::Properties].as_object().cloned();
        let properties = properties.get_or_insert_default();
        let inventory = &findings.inventory;
        let sizes = inventory["disks"].as_array().into_iter().flatten();
        let gibibytes = sizes.filter_map(|disk| Some(disk["size"].as_u64()? >> 30));
        let root_disk = gibibytes.filter(|&size| size >= 4).min();
        properties.insert("local_gb".into(), root_disk.map_or(0, |size| size - 1).into());
        properties.insert("memory_mb".into(), inventory["memory"]["physical_mb"].clone());
        properties.insert("cpu_arch".into(), inventory["cpu"]["architecture"].clone());
        let mode = inventory["boot"]["current_boot_mode"].as_str().unwrap_or_default();
        let capabilities = with_boot_mode(properties.get("capabilities"), mode)?;
        properties.insert("capabilities".into(), capabilities.into());

        self.run_hooks(id, &mut findings)?;
        self.nodes[id].record.set(F::Properties, properties.clone());
        self.nodes[id].inventory = Some(findings.packed()?);
        self.apply_inspection_rules(id, &mut findings)?;
        self.nodes[id].record.set(F::Properties, std::mem::take(properties));
        Ok(())
    }
}

/// A node's capabilities with a boot mode, unless they have one.
fn with_boot_mode(capabilities: Option<&Value>, mode: &str) -> Result<String, String> {
    let Some(given) = capabilities.filter(|given| is_given(given)) else {
        return Ok(format!("boot_mode:{mode}"));
    };
    let malformed = || "properties/capabilities is not of the form key:value,key:value".to_owned();
    let given = given.as_str().ok_or_else(malformed)?;
    let mut keys = given.split(',').map(|pair| Some(pair.split_once(':')?.0.trim()));
    if keys.clone().any(|key| key == Some("boot_mode")) {
        return Ok(given.to_owned());
    }
    keys.all(|key| key.is_some()).then(|| format!("{given},boot_mode:{mode}")).ok_or_else(malformed)
}
