//! One server, as it is generated and as a declaration changes it.

use std::collections::BTreeMap;
use std::sync::Arc;

use pyrite_api_spec::Gather;
use pyrite_api_spec::admin::{
    Bmc, BootSource, Counters, Disk, Document, Nic, Power, Server, ServerSpec,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use uuid::Uuid;

use super::bios::{Registry, Values};
use super::chance::Chance;
use super::effects::as_values;
use super::hosts::Phases;
use super::models::Hardware;
use crate::message::Subject;

/// A server, and what the admin API does not show of it.
#[derive(Clone)]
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
    /// Until disks are declared, it has as many as its RAID needs.
    pub has_own_disks: bool,
    /// The agent's report, as `inventory` and `plugin_data`. What `shown` has comes before it.
    pub inventory: Option<Document>,
    pub registry: Option<Arc<Registry>>,
    /// Its boot mode, unless a BIOS setting has that.
    pub boots_legacy: bool,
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
    pairs.into_iter().map(|(name, value)| (name.to_owned(), value.to_owned())).gather()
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
            has_own_disks: false,
            inventory: None,
            registry: None,
            boots_legacy: false,
            chance,
            phases,
            declaration,
            label,
        }
    }

    fn default_bios() -> Values {
        as_values(texts([
            ("BootMode", "Uefi"),
            ("LogicalProc", "Enabled"),
            ("ProcTurboMode", "Enabled"),
            ("ProcVirtualization", "Enabled"),
            ("SriovGlobalEnable", "Disabled"),
        ]))
    }

    pub fn factory_bios(&self) -> Values {
        let declared = self.declaration.as_ref().and_then(|spec| spec.bios.clone());
        match &self.registry {
            Some(registry) => {
                registry.values.clone().into_iter().chain(declared.unwrap_or_default()).collect()
            }
            None => declared.unwrap_or_else(Self::default_bios),
        }
    }

    /// Takes on all but the ID, the address and the power.
    pub(super) fn adopt(&mut self, Hardware { model, registry, spec }: Hardware) {
        if let Some(model) = model {
            let (serial, follows_ports) = (self.shown.serial.clone(), self.follows_ports);
            self.adopt(Hardware::clone(&model));
            self.make_unique(serial);
            self.follows_ports = follows_ports;
        }
        if let Some(inventory) = &spec.inventory {
            self.take_inventory(inventory.clone());
        }
        if let Some(registry) = registry {
            self.shown.bios.clone_from(&registry.values);
            self.registry = Some(registry);
        }
        self.adopt_parts(spec);
    }

    /// Servers of one model share no serial number and no address.
    fn make_unique(&mut self, serial: String) {
        let mut chance = Chance::new(0, &serial);
        for (number, disk) in self.shown.disks.iter_mut().enumerate() {
            let wwn = format!("0x5{:015x}", u64::from_be_bytes(chance.bytes()) >> 4);
            disk.serial = Some(format!("{serial}-{number}"));
            disk.wwn = disk.wwn.as_ref().map(|_| wwn);
        }
        for nic in &mut self.shown.nics {
            let bytes: [u8; 20] = chance.bytes();
            let own = bytes.iter().take(nic.mac.matches(':').count());
            nic.mac = own.fold("02".to_owned(), |mac, byte| format!("{mac}:{byte:02x}"));
            let ipv4 = format!("198.18.{}.{}", bytes[18], bytes[19].clamp(1, 254));
            (nic.ipv4, nic.ipv6) = (nic.ipv4.as_ref().map(|_| ipv4), None);
        }
        self.shown.serial = serial;
    }

    fn adopt_parts(&mut self, spec: ServerSpec) {
        fn set<T>(place: &mut T, value: Option<T>) {
            if let Some(value) = value {
                *place = value;
            }
        }
        let server = &mut self.shown;
        self.follows_ports &= spec.nics.is_none();
        self.has_own_disks |= spec.disks.is_some();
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
        match self.registry {
            Some(_) => server.bios.extend(spec.bios.unwrap_or_default()),
            None => set(&mut server.bios, spec.bios),
        }
        set(&mut server.firmware, spec.firmware);
        set(&mut server.raid, spec.raid);
        set(&mut server.controls.boot_device, spec.boot_device);
        set(&mut server.controls.secure_boot, spec.secure_boot);
        set(&mut server.controls.indicator, spec.indicator);
        set(&mut server.controls.health, spec.health.map(Some));
        server.nics.iter_mut().for_each(|nic| nic.mac.make_ascii_lowercase());
    }

    /// Makes a generated server what `spec` declares.
    pub(super) fn declare(&mut self, hardware: Hardware) {
        if hardware.spec.power == Some(Power::On) {
            (self.shown.power, self.shown.booted_from) = (Power::On, Some(BootSource::Disk));
        }
        self.declaration = Some(Box::new(hardware.spec.clone()));
        self.adopt(hardware);
    }

    pub fn subject(&self) -> Subject {
        Subject { name: self.shown.node.clone(), uuid: self.node_uuid }
    }
}
