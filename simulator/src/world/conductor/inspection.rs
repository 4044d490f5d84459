//! What an inspection finds.

use pyrite_api_spec::admin::{BootSource, Disk, Nic, Server};
use pyrite_api_spec::fields::{NodeField as F, PortField};
use pyrite_api_spec::{Trigger, Verb};
use serde_json::{Map, Value, json};

use super::agent::agent_boot;
use super::operation;
use super::plan::{DONE, FAIL, Op, Plan, Spending, THINK, waiting};
use super::power::PowerAction;
use crate::resource::Id;
use crate::world::settings::Phase;
use crate::world::{Stored, World};

impl World {
    pub(super) fn inspection(&mut self, id: Id) -> Plan {
        let node = &mut self.nodes[id];
        node.forget_agent();
        let collect = Op::Spend(Spending::On(Phase::Inspect));
        let store = Op::Then(|world, id| world.inspect(id).map(|()| Vec::new()));
        if node.is_fake() || node.interface(F::InspectInterface) != "agent" {
            return vec![collect, store, DONE];
        }
        let reboot = Op::Power(PowerAction::Reboot(BootSource::Agent));
        let dismiss = Op::Then(|world, id| {
            Ok(if world.may_fast_track(id) { Vec::new() } else { world.nodes[id].power_off() })
        });
        let wait = waiting([agent_boot(), vec![collect]].concat());
        [vec![THINK, Op::Then(Self::prepare_agent_boot), reboot], wait, vec![store, dismiss, DONE]]
            .concat()
    }

    pub(super) fn inspection_failure(&mut self, id: Id, error: String) -> Plan {
        self.nodes[id].forget_agent();
        vec![Op::Report("introspection", error), FAIL]
    }

    pub(super) fn abort_inspection(&mut self, id: Id) -> Result<(), String> {
        self.report(id, "introspection", "Inspection was aborted by request".to_owned());
        self.nodes[id].forget_agent();
        self.fire(id, Trigger::Ask(Verb::Abort))?;
        self.begin(operation(id), Vec::new());
        Ok(())
    }

    /// Stores the inventory, and gives the node one port for each NIC.
    fn inspect(&mut self, id: Id) -> Result<(), String> {
        let node = &self.nodes[id];
        let in_band = node.interface(F::InspectInterface) == "agent";
        if node.interface(F::InspectInterface) == "fake" {
            return Ok(());
        }
        if !in_band {
            self.reach_bmc(id)?;
        }
        let server = self.servers[node.server].shown.clone();
        if server.nics.is_empty() {
            return Err("failed to run inspection hooks: the server has no usable NIC".to_owned());
        }
        let mac_of = |port: &Id| self.tables.ports[*port].text(PortField::Address);
        let present = |port: &&Id| server.nics.iter().any(|nic| Some(&*nic.mac) == mac_of(port));
        let boot_mac = self.ports_of(id).iter().find(present).and_then(mac_of);
        let boot_mac = boot_mac.unwrap_or(&server.nics[0].mac).to_owned();
        let absent: Vec<Id> =
            self.ports_of(id).iter().filter(|port| !present(port)).copied().collect();
        let inventory = inventory(&server, node.record.text(F::BootMode), &boot_mac, in_band);

        absent.into_iter().filter(|_| in_band).for_each(|port| PortField::remove(self, port));
        for nic in &server.nics {
            // Like Ironic, this leaves an address alone if any node has a port for it.
            let _ = self.add_plain_port(id, &nic.mac, nic.mac == boot_mac);
        }
        let node = &mut self.nodes[id];
        node.record[F::Properties]["cpu_arch"] = server.cpu_arch.into();
        node.inventory = Some(inventory);
        node.awaits_heartbeat = in_band;
        Ok(())
    }
}

fn inventory(server: &Server, boot_mode: Option<&str>, boot_mac: &str, in_band: bool) -> Value {
    let interfaces: Vec<Value> =
        server.nics.iter().enumerate().map(|(n, nic)| interface(n, nic, in_band)).collect();
    let by_name = interfaces.iter().map(|interface| {
        let mut interface = interface.clone();
        interface["pxe_enabled"] = (interface["mac_address"] == boot_mac).into();
        (interface["name"].as_str().unwrap_or_default().to_owned(), interface)
    });
    let by_name: Map<String, Value> = by_name.collect();
    json!({
        "inventory": {
            "hostname": in_band.then_some(&server.id),
            "interfaces": interfaces,
            "boot": {"current_boot_mode": boot_mode.unwrap_or("uefi"), "pxe_interface": boot_mac},
            "cpu": {
                "architecture": server.cpu_arch,
                "count": server.cpus,
                "frequency": "2400.0",
                "model_name": "Pyrite Simulated CPU",
                "flags": ["aes", "avx2", "fpu", "sse4_2", "vmx"],
            },
            "memory": {"physical_mb": server.memory_mb, "total": u64::from(server.memory_mb) << 20},
            "disks": server.disks.iter().enumerate().map(disk).collect::<Value>(),
            "system_vendor": {
                "manufacturer": server.vendor,
                "product_name": "Simulated Server",
                "serial_number": server.serial,
                "firmware": {
                    "vendor": server.vendor,
                    "version": server.firmware.get("bios"),
                    "build_date": "01/01/2026",
                },
            },
        },
        "plugin_data": {
            "all_interfaces": by_name,
            "valid_interfaces": by_name,
            "macs": server.nics.iter().map(|nic| &*nic.mac).collect::<Value>(),
        },
    })
}

/// A BMC cannot see the addresses that the agent gets.
fn interface(number: usize, nic: &Nic, in_band: bool) -> Value {
    json!({
        "name": nic.name.clone().unwrap_or_else(|| format!("eth{number}")),
        "mac_address": nic.mac,
        "has_carrier": true,
        "speed_mbps": 10_000,
        "ipv4_address": nic.ipv4.as_ref().filter(|_| in_band),
        "ipv6_address": nic.ipv6.as_ref().filter(|_| in_band),
    })
}

fn disk((number, disk): (usize, &Disk)) -> Value {
    json!({
        "name": disk.name,
        "size": u64::from(disk.size_gb) << 30,
        "rotational": disk.rotational,
        "model": disk.model,
        "serial": disk.serial,
        "wwn": disk.wwn,
        "hctl": format!("0:0:{number}:0"),
    })
}
