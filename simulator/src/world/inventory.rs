//! A server and its agent's report: each from the other.

use pyrite_api_spec::admin::{Disk, Document, Nic, Server};
use serde_json::{Value, json};

use super::Machine;
use crate::Error;

const SPEED_MBPS: u32 = 10_000;

/// Ethernet, Fibre Channel or InfiniBand.
pub fn is_hardware_address(text: &str) -> bool {
    let is_octet = |part: &str| part.len() == 2 && part.bytes().all(|b| b.is_ascii_hexdigit());
    [17, 23, 59].contains(&text.len()) && text.split(':').all(is_octet)
}

/// The inventory and the plugin data, from Ironic's reply, the agent's request or a bare inventory.
pub fn parts(mut given: Value) -> (Value, Value) {
    let Some(inventory) = given.as_object_mut().and_then(|it| it.remove("inventory")) else {
        return (given, json!({}));
    };
    (inventory, given.get_mut("plugin_data").map(Value::take).unwrap_or(given))
}

pub fn check(given: &Value) -> Result<(), Error> {
    let inventory = given.get("inventory").unwrap_or(given);
    if ["interfaces", "disks", "cpu"].iter().all(|key| inventory.get(key).is_none()) {
        let problem = "must be what GET /v1/nodes/NODE/inventory gives, with interfaces, disks \
            and cpu; only a lab file may give a path";
        return Err(Error::field("inventory", problem));
    }
    let is_list_of_objects = |it: &Value| {
        it.is_null() || it.as_array().is_some_and(|it| it.iter().all(Value::is_object))
    };
    match ["interfaces", "disks"].into_iter().find(|key| !is_list_of_objects(&inventory[key])) {
        Some(key) => Err(Error::field(&format!("inventory.{key}"), "must be a list of objects")),
        None => Ok(()),
    }
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn text(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned)
}

fn number(value: &Value) -> Option<u32> {
    value.as_u64()?.try_into().ok()
}

fn disk_of(device: &Value) -> Option<Disk> {
    Some(Disk {
        name: text(&device["name"])?,
        size_gb: (device["size"].as_u64().unwrap_or(0) >> 30).try_into().unwrap_or(u32::MAX),
        rotational: device["rotational"] == true,
        model: text(&device["model"]),
        serial: text(&device["serial"]),
        wwn: text(&device["wwn"]),
    })
}

fn nic_of(interface: &Value) -> Option<Nic> {
    Some(Nic {
        mac: text(&interface["mac_address"]).filter(|it| is_hardware_address(it))?.to_lowercase(),
        name: Some(text(&interface["name"])?),
        ipv4: text(&interface["ipv4_address"]),
        ipv6: text(&interface["ipv6_address"]),
    })
}

/// Sets what differs. A key that the report lacks is not added for a value that there is not.
fn overlay<const N: usize>(entry: &mut Value, fields: [(&str, Value); N]) {
    for (key, value) in fields {
        if entry[key] != value && (entry.is_object() || entry.is_null()) {
            entry[key] = value;
        }
    }
}

impl Machine {
    /// Becomes what the report describes. What that leaves out stays.
    pub(super) fn take_inventory(&mut self, report: Document) {
        let (inventory, _) = parts(report.value());
        let (server, vendor) = (&mut self.shown, &inventory["system_vendor"]);
        for (place, found) in [
            (&mut server.vendor, &vendor["manufacturer"]),
            (&mut server.serial, &vendor["serial_number"]),
            (&mut server.cpu_arch, &inventory["cpu"]["architecture"]),
        ] {
            text(found).into_iter().for_each(|found| place.clone_from(&found));
        }
        server.cpus = number(&inventory["cpu"]["count"]).unwrap_or(server.cpus);
        server.memory_mb = number(&inventory["memory"]["physical_mb"]).unwrap_or(server.memory_mb);
        server.firmware.extend(text(&vendor["firmware"]["version"]).map(|it| ("bios".into(), it)));
        if let Some(devices) = inventory["disks"].as_array() {
            (server.disks, self.has_own_disks) =
                (devices.iter().filter_map(disk_of).collect(), true);
        }
        if let Some(interfaces) = inventory["interfaces"].as_array() {
            (server.nics, self.follows_ports) =
                (interfaces.iter().filter_map(nic_of).collect(), false);
        }
        if let Some(mode @ ("bios" | "uefi")) = inventory["boot"]["current_boot_mode"].as_str() {
            self.set_boot_mode(mode);
        }
        self.inventory = Some(report);
    }

    /// The inventory and the plugin data that an agent would send now.
    pub fn report(&self) -> (Value, Value) {
        let server = &self.shown;
        let (mut inventory, plugin_data) = self.declared().unwrap_or_else(|| generated(server));
        inventory["disks"] = devices(server, items(&inventory["disks"])).into();
        inventory["interfaces"] = interfaces(server, items(&inventory["interfaces"])).into();
        let cpu = [("architecture", json!(server.cpu_arch)), ("count", json!(server.cpus))];
        overlay(&mut inventory["cpu"], cpu);
        if inventory["memory"]["physical_mb"] != server.memory_mb {
            let total = u64::from(server.memory_mb) << 20;
            inventory["memory"] = json!({"physical_mb": server.memory_mb, "total": total});
        }
        let vendor = &mut inventory["system_vendor"];
        overlay(
            vendor,
            [("manufacturer", json!(server.vendor)), ("serial_number", json!(server.serial))],
        );
        if let Some(firmware) = vendor.get_mut("firmware") {
            overlay(firmware, [("version", json!(server.firmware.get("bios")))]);
        }
        overlay(&mut inventory["boot"], [("current_boot_mode", self.boot_mode().into())]);
        (inventory, plugin_data)
    }

    pub fn block_devices(&self) -> Vec<Value> {
        let declared = self.declared().unwrap_or_default().0;
        devices(&self.shown, items(&declared["disks"]))
    }

    fn declared(&self) -> Option<(Value, Value)> {
        Some(parts(self.inventory.as_ref()?.value())).filter(|(inventory, _)| inventory.is_object())
    }
}

fn generated(server: &Server) -> (Value, Value) {
    let flags: &[_] = match &*server.cpu_arch {
        "aarch64" => &["aes", "asimd", "fp", "sha2"],
        _ => &["aes", "avx2", "fpu", "sse4_2", "vmx"],
    };
    let inventory = json!({
        "hostname": server.id,
        "bmc_address": null,
        "bmc_v6address": null,
        "cpu": {"frequency": "2400.0", "model_name": "Pyrite Simulated CPU", "flags": flags, "socket_count": 1},
        "system_vendor": {
            "product_name": "Simulated Server",
            "firmware": {"vendor": server.vendor, "build_date": "01/01/2026"},
        },
    });
    (inventory, json!({"error": null}))
}

fn devices(server: &Server, declared: &[Value]) -> Vec<Value> {
    let device = |(number, disk): (usize, &Disk)| {
        let known = declared.iter().find(|it| it["name"] == disk.name).cloned();
        let mut device = known.unwrap_or_else(|| generated_device(server, number, disk));
        if disk_of(&device).is_none_or(|it| it.size_gb != disk.size_gb) {
            device["size"] = (u64::from(disk.size_gb) << 30).into();
        }
        if device["wwn"] != json!(disk.wwn) {
            overlay(
                &mut device,
                [("wwn_with_extension", json!(disk.wwn)), ("wwn", json!(disk.wwn))],
            );
        }
        let rotational = ("rotational", disk.rotational.into());
        overlay(
            &mut device,
            [rotational, ("model", json!(disk.model)), ("serial", json!(disk.serial))],
        );
        device
    };
    server.disks.iter().enumerate().map(device).collect()
}

fn generated_device(server: &Server, number: usize, disk: &Disk) -> Value {
    let is_nvme = disk.name.starts_with("/dev/nvme");
    let path = match is_nvme {
        true => format!("pci-0000:{:02x}:00.0-nvme-1", 0x5e + number % 0x80),
        false => format!("pci-0000:18:00.0-scsi-0:0:{number}:0"),
    };
    json!({
        "name": disk.name,
        "size": u64::from(disk.size_gb) << 30,
        "by_path": format!("/dev/disk/by-path/{path}"),
        "hctl": (!is_nvme).then(|| format!("0:0:{number}:0")),
        "vendor": (!is_nvme).then_some(&server.vendor),
        "tran": if is_nvme { "nvme" } else { "sas" },
        "model": null,
        "serial": null,
        "wwn": null,
        "wwn_with_extension": null,
        "wwn_vendor_extension": null,
        "logical_sectors": 512,
        "physical_sectors": 4096,
    })
}

fn interfaces(server: &Server, declared: &[Value]) -> Vec<Value> {
    let mut unused: Vec<_> = declared.iter().collect();
    let mut interface = |(number, nic): (usize, &Nic)| {
        let name = nic.name.clone().unwrap_or_else(|| format!("eth{number}"));
        let known = unused.iter().position(|it| it["name"] == name).map(|at| unused.remove(at));
        let mut interface = known.cloned().unwrap_or_else(|| generated_interface(number, &name));
        let addresses = [("ipv4_address", json!(nic.ipv4)), ("ipv6_address", json!(nic.ipv6))];
        overlay(&mut interface, addresses);
        overlay(&mut interface, [("mac_address", json!(nic.mac))]);
        interface
    };
    let mut all: Vec<_> = server.nics.iter().enumerate().map(&mut interface).collect();
    // A tunnel has no address, and so is no NIC of the server's.
    all.extend(unused.into_iter().filter(|it| nic_of(it).is_none()).cloned());
    all
}

fn generated_interface(number: usize, name: &str) -> Value {
    json!({
        "name": name,
        "ipv4_address": null,
        "ipv6_address": null,
        "has_carrier": true,
        "speed_mbps": SPEED_MBPS,
        "vendor": "0x8086",
        "product": "0x1572",
        "driver": "i40e",
        "pci_address": format!("0000:{:02x}:00.{}", 0x3b + number / 8 % 0x80, number % 8),
        "biosdevname": null,
        "client_id": null,
        "lldp": null,
    })
}
