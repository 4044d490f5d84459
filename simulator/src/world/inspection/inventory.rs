//! A server as its agent sees it, and as its BMC does.

use pyrite_api_spec::admin::{Disk, Nic, Server};
use pyrite_api_spec::fields::{NodeField as F, PortField};
use serde_json::{Value, json};

use super::Findings;
use super::network_data::{self, Interface};
use crate::resource::Id;
use crate::world::World;

const CPU_MODEL: &str = "Pyrite Simulated CPU";
const PRODUCT: &str = "Simulated Server";
const SPEED_MBPS: u32 = 10_000;

fn name_of(number: usize, nic: &Nic) -> String {
    nic.name.clone().unwrap_or_else(|| format!("eth{number}"))
}

fn size_of(disk: &Disk) -> u64 {
    u64::from(disk.size_gb) << 30
}

pub fn block_devices(server: &Server) -> Vec<Value> {
    let disks = server.disks.iter().enumerate().map(|(number, disk)| {
        json!({
            "name": disk.name,
            "size": size_of(disk),
            "rotational": disk.rotational,
            "model": disk.model,
            "serial": disk.serial,
            "wwn": disk.wwn,
            "hctl": format!("0:0:{number}:0"),
        })
    });
    disks.collect()
}

impl World {
    /// The server boots by the first NIC that has a port, and by one for PXE if it can.
    fn boot_mac(&self, id: Id) -> Option<&str> {
        let nics = &self.servers[self.nodes[id].server].shown.nics;
        let ports = self.ports_of(id).iter().map(|&port| &self.tables.ports[port]);
        let present =
            ports.filter(|port| nics.iter().any(|nic| port[PortField::Address] == nic.mac));
        let port = present.min_by_key(|port| !port.flag(PortField::PxeEnabled));
        port.and_then(|port| port.text(PortField::Address)).or(nics.first().map(|nic| &*nic.mac))
    }

    pub(in crate::world) fn agent_findings(&self, id: Id) -> Findings {
        let node = &self.nodes[id];
        let machine = &self.servers[node.server];
        let server = &machine.shown;
        let nics = server.nics.iter().enumerate().map(|(number, nic)| Interface {
            name: name_of(number, nic),
            mac_address: nic.mac.clone(),
            has_carrier: true,
            speed_mbps: SPEED_MBPS,
            ipv4_address: nic.ipv4.clone(),
            ipv6_address: nic.ipv6.clone(),
        });
        Findings::of(json!({
            "hostname": server.id,
            "interfaces": network_data::apply(&node.record[F::NetworkData], nics.collect()),
            "boot": {"current_boot_mode": machine.boot_mode(), "pxe_interface": self.boot_mac(id)},
            "cpu": {
                "architecture": server.cpu_arch,
                "count": server.cpus,
                "frequency": "2400.0",
                "model_name": CPU_MODEL,
                "flags": ["aes", "avx2", "fpu", "sse4_2", "vmx"],
            },
            "memory": {"physical_mb": server.memory_mb, "total": u64::from(server.memory_mb) << 20},
            "disks": block_devices(server),
            "system_vendor": {
                "manufacturer": server.vendor,
                "product_name": PRODUCT,
                "serial_number": server.serial,
                "firmware": {
                    "vendor": server.vendor,
                    "version": server.firmware.get("bios"),
                    "build_date": "01/01/2026",
                },
            },
        }))
    }

    /// A BMC knows no host name, no IP address and no NIC that the server booted by.
    pub(super) fn bmc_findings(&self, id: Id) -> Findings {
        let machine = &self.servers[self.nodes[id].server];
        let server = &machine.shown;
        let nics = server.nics.iter().enumerate().map(|(number, nic)| {
            json!({"name": name_of(number, nic), "mac_address": nic.mac, "speed_mbps": SPEED_MBPS})
        });
        let disks = server.disks.iter().map(|disk| {
            json!({
                "name": disk.name,
                "size": size_of(disk),
                "rotational": disk.rotational,
                "vendor": server.vendor,
                "model": disk.model,
                "serial": disk.serial,
            })
        });
        Findings::of(json!({
            "interfaces": nics.collect::<Value>(),
            "boot": {"current_boot_mode": machine.boot_mode()},
            "cpu": {
                "architecture": server.cpu_arch,
                "count": server.cpus,
                "frequency": 2400,
                "model_name": CPU_MODEL,
            },
            "memory": {"physical_mb": server.memory_mb},
            "disks": disks.collect::<Value>(),
            "system_vendor": {
                "manufacturer": server.vendor,
                "product_name": PRODUCT,
                "serial_number": server.serial,
            },
        }))
    }
}
