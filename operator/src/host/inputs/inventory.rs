//! From Ironic's inventory to a host's hardware details.
//!
//! Agents leave out or null whatever they could not find, so nothing here insists on a field.

use serde_json::Value;

use crate::crd::{
    Bios, Cpu, Disk, DiskType, Firmware, HardwareDetails, Lldp, Nic, SystemVendor, Vlan,
};
use crate::validate::is_mac;

const VLAN_IDS: std::ops::RangeInclusive<i32> = 0..=4094;

pub fn hardware_details(reply: &Value) -> HardwareDetails {
    let (inventory, plugins) = (&reply["inventory"], &reply["plugin_data"]);
    let (vendor, firmware) = (&inventory["system_vendor"], &inventory["system_vendor"]["firmware"]);
    HardwareDetails {
        hostname: text(&inventory["hostname"]),
        ram_mebibytes: number(&inventory["memory"]["physical_mb"]),
        cpu: cpu(&inventory["cpu"]),
        nics: items(&inventory["interfaces"]).flat_map(|nic| nics(nic, plugins)).collect(),
        storage: items(&inventory["disks"]).map(disk).collect(),
        system_vendor: SystemVendor {
            manufacturer: text(&vendor["manufacturer"]),
            product_name: text(&vendor["product_name"]),
            serial_number: text(&vendor["serial_number"]),
        },
        firmware: Firmware {
            bios: Bios {
                date: text(&firmware["build_date"]),
                vendor: text(&firmware["vendor"]),
                version: text(&firmware["version"]),
            },
        },
    }
}

/// Whether the CRDs accept its MAC address and its VLAN IDs.
pub fn is_storable(nic: &Nic) -> bool {
    let mut vlan_ids = nic.vlans.iter().map(|vlan| vlan.id).chain([nic.vlan_id]);
    (nic.mac.is_empty() || starts_with_mac(&nic.mac)) && vlan_ids.all(|id| VLAN_IDS.contains(&id))
}

/// InfiniBand addresses are longer.
fn starts_with_mac(text: &str) -> bool {
    text.get(..17).is_some_and(is_mac)
}

fn cpu(cpu: &Value) -> Cpu {
    let frequency = &cpu["frequency"];
    let megahertz = frequency.as_f64().or_else(|| frequency.as_str()?.trim().parse().ok());
    let mut flags: Vec<_> = items(&cpu["flags"]).map(text).collect();
    flags.sort();
    Cpu {
        arch: text(&cpu["architecture"]),
        clock_megahertz: megahertz.filter(|it: &f64| it.is_finite()).unwrap_or_default().round(),
        count: number(&cpu["count"]),
        model: text(&cpu["model_name"]),
        flags,
    }
}

/// One entry for each address family in use, and at least one.
fn nics(interface: &Value, plugins: &Value) -> Vec<Nic> {
    let name = text(&interface["name"]);
    let lldp = &plugins["parsed_lldp"][&name];
    let vlan_id = |id: &Value| Some(number(id)).filter(|id| VLAN_IDS.contains(id)).unwrap_or(0);
    let vlan = |vlan: &Value| Vlan { id: vlan_id(&vlan["id"]), name: text(&vlan["name"]) };
    let switch = Lldp {
        port_id: text(&lldp["switch_port_id"]),
        switch_id: text(&lldp["switch_chassis_id"]),
        switch_system_name: text(&lldp["switch_system_name"]),
    };
    let nic = Nic {
        ip: String::new(),
        mac: Some(text(&interface["mac_address"]))
            .filter(|mac| starts_with_mac(mac))
            .unwrap_or_default(),
        model: format!("{} {}", text(&interface["vendor"]), text(&interface["product"]))
            .trim()
            .into(),
        pci_address: text(&interface["pci_address"]),
        pxe: plugins["all_interfaces"][&name]["pxe_enabled"] == true,
        speed_gbps: number::<u32>(&interface["speed_mbps"]) / 1000,
        vlan_id: vlan_id(&lldp["switch_port_untagged_vlan_id"]),
        vlans: items(&lldp["switch_port_vlans"]).map(vlan).collect(),
        lldp: Some(switch).filter(|switch| *switch != Lldp::default()),
        name,
    };
    let addresses = ["ipv4_address", "ipv6_address"].map(|family| text(&interface[family]));
    let with_address = addresses.into_iter().filter(|ip| !ip.is_empty());
    let entries: Vec<_> = with_address.map(|ip| Nic { ip, ..nic.clone() }).collect();
    if entries.is_empty() { vec![nic] } else { entries }
}

fn disk(disk: &Value) -> Disk {
    let device = text(&disk["name"]);
    let rotational = disk["rotational"] == true;
    let disk_type = match device.starts_with("/dev/nvme") {
        _ if rotational => DiskType::Hdd,
        true => DiskType::Nvme,
        false => DiskType::Ssd,
    };
    let names: Vec<_> =
        [device, text(&disk["by_path"])].into_iter().filter(|it| !it.is_empty()).collect();
    Disk {
        // The by-path link, if there is one, because it survives a reboot.
        name: names.last().cloned().unwrap_or_default(),
        alternate_names: names,
        disk_type: Some(disk_type),
        rotational,
        size_bytes: number(&disk["size"]),
        hctl: text(&disk["hctl"]),
        model: text(&disk["model"]),
        serial_number: text(&disk["serial"]),
        vendor: text(&disk["vendor"]),
        wwn: text(&disk["wwn"]),
        wwn_vendor_extension: text(&disk["wwn_vendor_extension"]),
        wwn_with_extension: text(&disk["wwn_with_extension"]),
    }
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

fn number<T: TryFrom<i64> + Default>(value: &Value) -> T {
    value.as_i64().and_then(|number| number.try_into().ok()).unwrap_or_default()
}

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_inventory_becomes_hardware_details() {
        let reply = json!({
            "inventory": {
                "cpu": {"architecture": "x86_64", "count": 4, "frequency": "2399.6", "flags": ["sse", "aes"]},
                "interfaces": [
                    {"name": "eth0", "mac_address": "02:00:00:00:00:01", "speed_mbps": 25000,
                     "ipv4_address": "192.0.2.7", "ipv6_address": "2001:db8::7"},
                    {"name": "tun0", "mac_address": "00:00", "ipv4_address": null, "speed_mbps": -1},
                ],
                "disks": [{"name": "/dev/nvme0n1", "by_path": "/dev/disk/by-path/pci-0", "size": 512, "wwn": null}],
            },
            "plugin_data": {"all_interfaces": {"eth0": {"pxe_enabled": true}}},
        });
        let eth0 = |ip| json!({"name": "eth0", "mac": "02:00:00:00:00:01", "ip": ip, "pxe": true, "speedGbps": 25});
        let expected = json!({
            "cpu": {"arch": "x86_64", "count": 4, "clockMegahertz": 2400.0, "flags": ["aes", "sse"]},
            "nics": [eth0("192.0.2.7"), eth0("2001:db8::7"), {"name": "tun0"}],
            "storage": [{
                "name": "/dev/disk/by-path/pci-0", "alternateNames": ["/dev/nvme0n1", "/dev/disk/by-path/pci-0"],
                "type": "NVME", "sizeBytes": 512,
            }],
        });
        assert_eq!(hardware_details(&reply), serde_json::from_value(expected).unwrap());
    }
}
