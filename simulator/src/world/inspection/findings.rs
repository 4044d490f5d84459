//! A server as its agent sees it, and as its BMC does.

use pyrite_api_spec::fields::{NodeField as F, PortField};
use serde_json::{Value, json};

use super::{Findings, network_data};
use crate::resource::{Id, mac};
use crate::world::{World, root_disk};

/// An entry with only these of its keys.
fn only(entry: &Value, keys: &[&str]) -> Value {
    keys.iter().map(|&key| (key, entry[key].clone())).collect()
}

impl World {
    /// The server boots by the first NIC that has a port, and by one for PXE if it can.
    fn boot_mac(&self, id: Id) -> Option<&str> {
        let nics = &self.servers[self.nodes[id].server].shown.nics;
        let ports = self.ports_of(id).iter().map(|&port| &self.tables.ports[port]);
        let present =
            ports.filter(|port| nics.iter().any(|nic| port[PortField::Address] == nic.mac));
        let port = present.min_by_key(|port| !port.flag(PortField::PxeEnabled));
        let first = || nics.iter().map(|nic| &*nic.mac).find(|it| mac(it).is_some());
        port.and_then(|port| port.text(PortField::Address)).or_else(first)
    }

    /// Ironic answers 404 to an agent if any of its NICs has a port on another node.
    pub(in crate::world) fn recognises_agent(&self, id: Id) -> bool {
        let (node, ports) = (&self.nodes[id], &self.tables.ports);
        let nics = self.servers[node.server].shown.nics.iter();
        let mut known = nics.filter_map(|nic| ports.find(PortField::Address, &nic.mac));
        known.all(|port| ports[port][PortField::NodeUuid] == node.record.uuid())
    }

    pub(in crate::world) fn agent_findings(&self, id: Id) -> Findings {
        let node = &self.nodes[id];
        let (mut inventory, mut plugin_data) = self.servers[node.server].report();
        if let Some(interfaces) = inventory["interfaces"].as_array_mut() {
            network_data::apply(&node.record[F::NetworkData], interfaces);
        }
        if let Some(boot) = inventory["boot"].as_object_mut() {
            boot.insert("pxe_interface".into(), self.boot_mac(id).into());
        }
        if let Some(data) = plugin_data.as_object_mut() {
            // What the hooks made of an earlier report is no part of this one.
            data.retain(|key, _| !super::hooks::OUTPUTS.contains(&key.as_str()));
            let disks = inventory["disks"].as_array().map_or(&[][..], Vec::as_slice);
            data.extend(root_disk::smallest(disks).map(|it| ("root_disk".into(), it.clone())));
            data.insert("boot_interface".into(), self.boot_mac(id).into());
        }
        Findings { inventory, plugin_data, is_spoilt: false }
    }

    /// A BMC knows no host name, no IP address and no NIC that the server booted by.
    pub(super) fn bmc_findings(&self, id: Id) -> Findings {
        let (all, _) = self.servers[self.nodes[id].server].report();
        let each = |list: &Value, keys: &[&str]| -> Value {
            list.as_array().into_iter().flatten().map(|it| only(it, keys)).collect()
        };
        let mut cpu = only(&all["cpu"], &["architecture", "count", "model_name"]);
        let megahertz = all["cpu"]["frequency"].as_str().and_then(|it| it.parse::<f64>().ok());
        cpu["frequency"] = megahertz.map(|it| it as u32).into();
        let disk = ["name", "size", "rotational", "vendor", "model", "serial"];
        let inventory = json!({
            "interfaces": each(&all["interfaces"], &["name", "mac_address", "speed_mbps"]),
            "boot": only(&all["boot"], &["current_boot_mode"]),
            "cpu": cpu,
            "memory": only(&all["memory"], &["physical_mb"]),
            "disks": each(&all["disks"], &disk),
            "system_vendor": only(&all["system_vendor"], &["manufacturer", "product_name", "serial_number"]),
        });
        Findings { inventory, plugin_data: json!({}), is_spoilt: false }
    }
}
