//! One server, as it is generated and as a declaration changes it.

use std::collections::BTreeMap;

use pyrite_api_spec::admin::{Bmc, BootSource, Counters, Disk, Nic, Power, Server, ServerSpec};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use uuid::Uuid;

use super::chance::Chance;
use super::hosts::Phases;
use super::journal::Subject;

/// A server, and what the admin API does not show of it.
pub struct Machine {
    pub shown: Server,
    pub password: Option<String>,
    /// Its present or last node.
    pub node_uuid: Option<Uuid>,
    /// Tells one boot from the next, whatever happens to the counters.
    pub boots: u64,
    pub write: Option<Write>,
    /// Until NICs are declared, it has those of its node's ports.
    pub follows_ports: bool,
    pub chance: Chance,
    pub phases: Phases,
    /// What a reset goes back to.
    pub(super) declaration: Option<Box<ServerSpec>>,
    /// Names its random stream.
    pub(super) label: String,
}

/// An image write in progress.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Write {
    pub image: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub root_disk: Option<String>,
    pub config_drive: Option<Value>,
}

fn texts<const N: usize>(pairs: [(&str, &str); N]) -> BTreeMap<String, String> {
    pairs.into_iter().map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
}

impl Machine {
    pub(super) fn generate(seed: u64, label: String, id: String, address: Option<String>) -> Self {
        let mut chance = Chance::new(seed, &label);
        let [a, b, c, d, e] = chance.bytes();
        let serial = format!("PY{a:02X}{b:02X}{c:02X}{d:02X}{e:02X}");
        let disk = Disk {
            name: "/dev/sda".into(),
            size_gb: 480,
            rotational: false,
            model: Some("Pyrite SSD".into()),
            serial: Some(format!("{serial}-0")),
            wwn: Some(format!("0x500000{a:02x}{b:02x}{c:02x}{d:02x}{e:02x}")),
        };
        let nic = Nic {
            mac: format!("02:{a:02x}:{b:02x}:{c:02x}:{d:02x}:{e:02x}"),
            name: None,
            ipv4: Some(format!("198.18.{d}.{}", e.clamp(1, 254))),
            ipv6: None,
        };
        let shown = Server {
            id,
            node: None,
            bmc: Bmc { address, username: None, reachable: true, soft_power: true },
            power: Power::Off,
            booted_from: None,
            image: None,
            root_disk: None,
            config_drive: None,
            iso: None,
            counters: Counters::default(),
            controls: Default::default(),
            vendor: "Pyrite".into(),
            serial,
            cpu_arch: "x86_64".into(),
            cpus: 16,
            memory_mb: 65_536,
            disks: vec![disk],
            nics: vec![nic],
            bios: Self::default_bios(),
            firmware: texts([("bios", "1.0.0"), ("bmc", "1.00")]),
            raid: Vec::new(),
        };
        let (password, node_uuid, write, declaration, phases) = Default::default();
        let (boots, follows_ports) = (0, true);
        Self {
            shown,
            password,
            node_uuid,
            boots,
            write,
            follows_ports,
            chance,
            phases,
            declaration,
            label,
        }
    }

    fn default_bios() -> BTreeMap<String, String> {
        texts([
            ("BootMode", "Uefi"),
            ("LogicalProc", "Enabled"),
            ("ProcTurboMode", "Enabled"),
            ("ProcVirtualization", "Enabled"),
            ("SriovGlobalEnable", "Disabled"),
        ])
    }

    pub fn factory_bios(&self) -> BTreeMap<String, String> {
        let declared = self.declaration.as_ref().and_then(|spec| spec.bios.clone());
        declared.unwrap_or_else(Self::default_bios)
    }

    /// Takes on everything in `spec` but the ID, the address and the power.
    pub(super) fn adopt(&mut self, spec: ServerSpec) {
        fn set<T>(place: &mut T, value: Option<T>) {
            if let Some(value) = value {
                *place = value;
            }
        }
        let server = &mut self.shown;
        self.follows_ports &= spec.nics.is_none();
        set(&mut self.password, spec.bmc.password.map(Some));
        set(&mut server.bmc.username, spec.bmc.username.map(Some));
        set(&mut server.bmc.reachable, spec.bmc.reachable);
        set(&mut server.bmc.soft_power, spec.bmc.soft_power);
        server.root_disk.take_if(|_| spec.image.is_some());
        set(&mut server.image, spec.image.map(Some));
        set(&mut server.vendor, spec.vendor);
        set(&mut server.serial, spec.serial);
        set(&mut server.cpu_arch, spec.cpu_arch);
        set(&mut server.cpus, spec.cpus);
        set(&mut server.memory_mb, spec.memory_mb);
        set(&mut server.disks, spec.disks);
        set(&mut server.nics, spec.nics);
        set(&mut server.bios, spec.bios);
        set(&mut server.firmware, spec.firmware);
        set(&mut server.raid, spec.raid);
        set(&mut server.controls.boot_device, spec.boot_device);
        set(&mut server.controls.secure_boot, spec.secure_boot);
        set(&mut server.controls.indicator, spec.indicator);
        set(&mut server.controls.health, spec.health.map(Some));
        server.nics.iter_mut().for_each(|nic| nic.mac.make_ascii_lowercase());
    }

    /// Makes a generated server what `spec` declares.
    pub(super) fn declare(&mut self, spec: ServerSpec) {
        if spec.power == Some(Power::On) {
            (self.shown.power, self.shown.booted_from) = (Power::On, Some(BootSource::Disk));
        }
        self.adopt(spec.clone());
        self.declaration = Some(Box::new(spec));
    }

    pub fn subject(&self) -> Subject {
        Subject { name: self.shown.node.clone(), uuid: self.node_uuid }
    }
}
