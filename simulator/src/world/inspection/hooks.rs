//! What Ironic does with the findings of an inspection, before the rules see them.

use pyrite_api_spec::admin::Hook;
use pyrite_api_spec::fields::NodeField as F;
use serde_json::{Value, json};

use super::{Findings, lldp, python};
use crate::Error;
use crate::resource::{Id, is_given};
use crate::world::{World, root_disk};

/// The keys that hooks add to the plugin data.
pub const OUTPUTS: [&str; 5] =
    ["all_interfaces", "valid_interfaces", "macs", "parsed_lldp", "local_gb"];
const DEFAULTS: [Hook; 4] =
    [Hook::RamdiskError, Hook::ValidateInterfaces, Hook::Ports, Hook::Architecture];
const CPU_CAPABILITIES: [(&str, &str); 6] = [
    ("vmx", "cpu_vt"),
    ("svm", "cpu_vt"),
    ("aes", "cpu_aes"),
    ("pse", "cpu_hugepages"),
    ("pdpe1gb", "cpu_hugepages_1g"),
    ("smx", "cpu_txt"),
];
/// The devices that Ironic knows as accelerators, which are all of one vendor.
const NVIDIA: &str = "10de";
const GPUS: [(&str, &str); 6] = [
    ("1eb8", "Tesla T4"),
    ("1df6", "GV100GL"),
    ("2236", "A10"),
    ("2235", "A40"),
    ("26b9", "L40S"),
    ("26ba", "L20"),
];

fn spelled_out(hooks: &[Hook]) -> Vec<Hook> {
    let each = |hook: &Hook| if *hook == Hook::Defaults { DEFAULTS.to_vec() } else { vec![*hook] };
    hooks.iter().flat_map(each).collect()
}

pub fn check_order(hooks: &[Hook]) -> Result<(), Error> {
    let mut earlier =
        spelled_out(hooks).into_iter().take_while(|it| *it != Hook::ValidateInterfaces);
    match earlier.find(|it| matches!(it, Hook::Ports | Hook::LocalLinkConnection)) {
        Some(hook) => Err(Error::field(
            "inspection_hooks",
            format!("{hook} needs validate-interfaces before it"),
        )),
        None => Ok(()),
    }
}

impl World {
    pub(in crate::world) fn run_hooks(
        &mut self,
        id: Id,
        findings: &mut Findings,
    ) -> Result<(), String> {
        let (hooks, error) =
            (spelled_out(&self.settings.inspection_hooks), &findings.plugin_data["error"]);
        if hooks.contains(&Hook::RamdiskError) && is_given(error) {
            return Err(format!("the agent reported: {:.1000}", python::text(error)));
        }
        if !findings.plugin_data.is_object() {
            findings.plugin_data = json!({});
        }
        let mut interfaces = Vec::new();
        for hook in hooks {
            match hook {
                Hook::ValidateInterfaces => interfaces = self.validate_interfaces(findings)?,
                Hook::Ports => self.make_ports(id, &interfaces)?,
                Hook::LocalLinkConnection => self.connect_ports(&interfaces, findings),
                Hook::ParseLldp => lldp::parse_all(findings)?,
                Hook::RootDevice => self.size_root_device(id, findings)?,
                other => self.note_property(id, other, findings)?,
            }
        }
        Ok(())
    }

    fn note_property(&mut self, id: Id, hook: Hook, findings: &Findings) -> Result<(), String> {
        let inventory = &findings.inventory;
        let required = |part: &str, key: &str| {
            inventory[part].get(key).cloned().ok_or(format!("the inventory has no {part}/{key}"))
        };
        let capabilities = |new| with_capabilities(&self.nodes[id].record[F::Properties], new);
        let property = match hook {
            Hook::Architecture => Some(("cpu_arch", required("cpu", "architecture")?)),
            Hook::Memory => Some(("memory_mb", required("memory", "physical_mb")?)),
            Hook::Accelerators => accelerators(findings).map(|found| ("accelerators", found)),
            Hook::BootMode => match inventory["boot"]["current_boot_mode"].as_str() {
                Some(mode) => Some(("capabilities", capabilities(vec![("boot_mode", mode)])?)),
                None => None,
            },
            Hook::CpuCapabilities if is_given(&inventory["cpu"]["flags"]) => {
                let flags = inventory["cpu"]["flags"].as_array().map_or(&[][..], Vec::as_slice);
                let found =
                    CPU_CAPABILITIES.iter().filter(|it| flags.iter().any(|flag| flag == it.0));
                Some(("capabilities", capabilities(found.map(|it| (it.1, "true")).collect())?))
            }
            _ => None,
        };
        property.into_iter().for_each(|(key, value)| self.nodes[id].put(F::Properties, key, value));
        Ok(())
    }

    fn size_root_device(&mut self, id: Id, findings: &mut Findings) -> Result<(), String> {
        let hints = self.nodes[id].record[F::Properties]["root_device"].as_object();
        if let Some(hints) = hints.filter(|it| !it.is_empty()) {
            let mut disks = findings.inventory["disks"].as_array().into_iter().flatten();
            let found = disks.find(|disk| root_disk::meets_all(disk, hints));
            findings.plugin_data["root_disk"] =
                found.ok_or("no disks satisfied the root device hints")?.clone();
        }
        let size = findings.plugin_data["root_disk"]["size"].as_u64().unwrap_or(0);
        // Ironic keeps a gibibyte for the partition table.
        let local_gb = (size >> 30).saturating_sub(1);
        findings.plugin_data["local_gb"] = local_gb.into();
        self.nodes[id].put(F::Properties, "local_gb", local_gb);
        Ok(())
    }
}

fn with_capabilities(properties: &Value, new: Vec<(&str, &str)>) -> Result<Value, String> {
    let old = properties["capabilities"].as_str().unwrap_or_default().split_terminator(',');
    let all: Option<Vec<_>> = old.map(|pair| pair.split_once(':')).collect();
    let mut all = all.ok_or("properties/capabilities is not of the form key:value,key:value")?;
    for (key, value) in new {
        match all.iter_mut().find(|(known, _)| *known == key) {
            Some(known) => known.1 = value,
            None => all.push((key, value)),
        }
    }
    Ok(all.iter().map(|(key, value)| format!("{key}:{value}")).collect::<Vec<_>>().join(",").into())
}

/// `None` if the agent has listed no PCI devices.
fn accelerators(Findings { inventory, plugin_data, .. }: &Findings) -> Option<Value> {
    let lists = [&plugin_data["pci_devices"], &inventory["pci_devices"]];
    let devices = lists.into_iter().find(|it| is_given(it))?.as_array()?;
    let known = |device: &Value| {
        let is_it =
            |(id, _): &&(&str, &str)| device["vendor_id"] == NVIDIA && device["product_id"] == *id;
        let (id, name) = GPUS.iter().find(is_it)?;
        Some(json!({
            "vendor_id": NVIDIA,
            "device_id": id,
            "type": "GPU",
            "device_info": format!("NVIDIA Corporation {name}"),
            "pci_address": device["bus"],
        }))
    };
    Some(devices.iter().filter_map(known).collect())
}
