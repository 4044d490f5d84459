//! The fleet of servers: declaring them, generating them, and finding the one behind a node.

use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};

use pyrite_api_spec::admin::{
    Bmc, BootSource, Counters, Disk, Nic, Power, Server, ServerEvent, ServerSpec,
};
use pyrite_api_spec::fields::NodeField as F;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use uuid::Uuid;

use super::chance::Chance;
use super::journal::Subject;
use super::{World, bmc};
use crate::Error;
use crate::resource::{Id, Record, mac};

pub type ServerId = u64;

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
    pub config_drive: Option<Value>,
}

#[derive(Default)]
pub struct Servers {
    machines: BTreeMap<ServerId, Box<Machine>>,
    by_name: BTreeMap<String, ServerId>,
    by_bmc: BTreeMap<String, ServerId>,
    /// The server of the latest node to have each name.
    pub(super) by_node: BTreeMap<String, ServerId>,
    pub(super) last_id: ServerId,
}

impl Index<ServerId> for Servers {
    type Output = Machine;

    fn index(&self, id: ServerId) -> &Machine {
        &self.machines[&id]
    }
}

impl IndexMut<ServerId> for Servers {
    #[expect(clippy::expect_used, reason = "as with any index, the caller knows the row exists")]
    fn index_mut(&mut self, id: ServerId) -> &mut Machine {
        self.machines.get_mut(&id).expect("a server is only removed once nothing refers to it")
    }
}

fn texts<const N: usize>(pairs: [(&str, &str); N]) -> BTreeMap<String, String> {
    pairs.into_iter().map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
}

impl Machine {
    fn generate(seed: u64, label: String, id: String, address: Option<String>) -> Self {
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
        let (password, node_uuid, write, declaration) = Default::default();
        let (boots, follows_ports) = (0, true);
        Self { shown, password, node_uuid, boots, write, follows_ports, chance, declaration, label }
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
    fn adopt(&mut self, spec: ServerSpec) {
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
    fn declare(&mut self, spec: ServerSpec) {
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

impl Servers {
    pub fn all(&self) -> impl Iterator<Item = &Machine> {
        self.machines.values().map(|machine| &**machine)
    }

    pub(super) fn find(&self, name: &str) -> Result<ServerId, Error> {
        let found = self.by_name.get(name).copied();
        found.ok_or_else(|| Error::NotFound(format!("there is no server {name}")))
    }

    fn add(&mut self, seed: u64, label: &str, id: Option<String>, bmc: Option<String>) -> ServerId {
        let name = loop {
            self.last_id += 1;
            let name = id.clone().unwrap_or_else(|| format!("server-{}", self.last_id - 1));
            if id.is_some() || !self.by_name.contains_key(&name) {
                break name;
            }
        };
        self.put(self.last_id, Machine::generate(seed, format!("server {label}"), name, bmc));
        self.last_id
    }

    pub(super) fn put(&mut self, id: ServerId, machine: Machine) {
        self.by_name.insert(machine.shown.id.clone(), id);
        self.by_bmc.extend(machine.shown.bmc.address.clone().map(|address| (address, id)));
        self.machines.insert(id, Box::new(machine));
    }

    /// The servers with this Redfish system ID, whatever their BMC's host.
    pub(super) fn with_system(&self, system: &str) -> impl Iterator<Item = (&str, ServerId)> {
        self.by_bmc.iter().filter_map(move |(address, &id)| {
            let (host, own) = address.split_once('/')?;
            (own == system).then_some((host, id))
        })
    }

    /// Forgets a server that only stood in while its node had no BMC address.
    fn discard_if_placeholder(&mut self, id: ServerId, heir: ServerId) {
        let server = &self[id].shown;
        if server.bmc.address.is_none() && server.counters == Counters::default() {
            let name = server.id.clone();
            self.by_name.remove(&name);
            self.machines.remove(&id);
            self.by_node.values_mut().filter(|known| **known == id).for_each(|known| *known = heir);
        }
    }
}

fn check_hardware(spec: &ServerSpec) -> Result<(), Error> {
    match spec.nics.iter().flatten().position(|nic| mac(&nic.mac).is_none()) {
        Some(index) => {
            Err(Error::field(&format!("nics[{index}].mac"), "write it like 02:00:00:00:00:01"))
        }
        None => Ok(()),
    }
}

impl World {
    pub fn declare_server(&mut self, spec: ServerSpec) -> Result<&Server, Error> {
        check_hardware(&spec)?;
        let address = spec.bmc.address.as_deref().and_then(bmc::declared).ok_or_else(|| {
            Error::field("bmc.address", "give one like redfish://host/redfish/v1/Systems/1")
        })?;
        if let Some(&other) = self.servers.by_bmc.get(&address) {
            let other = &self.servers[other].shown.id;
            return Err(Error::Conflict(format!("bmc.address: {other} already has that BMC")));
        }
        match &spec.id {
            Some(id) if !crate::resource::is_logical_name(id) => {
                return Err(Error::field("id", "use letters, digits and -._~"));
            }
            Some(id) if self.servers.by_name.contains_key(id) => {
                return Err(Error::Conflict(format!("id: there is already a server {id}")));
            }
            _ => {}
        }
        let id = self.servers.add(self.seed, &address, spec.id.clone(), Some(address.clone()));
        self.servers[id].declare(spec);
        self.changed();
        Ok(&self.servers[id].shown)
    }

    pub fn server(&self, name: &str) -> Result<&Server, Error> {
        Ok(&self.servers[self.find_server(name)?].shown)
    }

    /// By its ID, or else by its node.
    fn find_server(&self, name: &str) -> Result<ServerId, Error> {
        self.servers.find(name).or_else(|error| self.server_of(name).ok_or(error))
    }

    /// Changes a server behind Ironic's back.
    pub fn change_server(&mut self, name: &str, spec: ServerSpec) -> Result<&Server, Error> {
        let id = self.find_server(name)?;
        check_hardware(&spec)?;
        if spec.id.is_some() || spec.bmc.address.is_some() {
            return Err(Error::field("id, bmc.address", "cannot change; declare another server"));
        }
        match spec.power {
            Some(Power::On) => self.power_on(id, self.own_boot_source(id)),
            Some(_) => self.power_off(id),
            None => {}
        }
        self.servers[id].adopt(spec);
        Ok(self.tampered_with(id))
    }

    /// Makes a server as it was when declared or generated.
    pub fn reset_server(&mut self, name: &str) -> Result<&Server, Error> {
        let id = self.find_server(name)?;
        self.interrupt_write(id);
        let old = &mut self.servers[id];
        let (name, address) = (old.shown.id.clone(), old.shown.bmc.address.take());
        let mut new = Machine::generate(self.seed, old.label.clone(), name, address);
        if let Some(declaration) = old.declaration.take() {
            new.declare(*declaration);
        }
        if new.follows_ports && old.follows_ports {
            new.shown.nics = std::mem::take(&mut old.shown.nics);
        }
        (new.shown.node, new.node_uuid) = (old.shown.node.take(), old.node_uuid);
        new.boots = old.boots + 1;
        *old = new;
        self.note_server(id, ServerEvent::Reset);
        Ok(self.tampered_with(id))
    }

    pub(super) fn tampered_with(&mut self, id: ServerId) -> &Server {
        if let Some(node) =
            self.servers[id].node_uuid.and_then(|uuid| self.find_node(&uuid.to_string()))
        {
            self.watch_power(node);
        }
        self.changed();
        &self.servers[id].shown
    }

    /// The server of the node with this name or UUID, or of the last such node.
    pub fn server_of(&self, ident: &str) -> Option<ServerId> {
        if let Some(node) = self.find_node(ident) {
            return Some(self.nodes[node].server);
        }
        match Uuid::try_parse(ident) {
            Ok(uuid) => {
                let mut machines = self.servers.machines.iter();
                machines.find(|(_, machine)| machine.node_uuid == Some(uuid)).map(|(&id, _)| id)
            }
            Err(_) => self.servers.by_node.get(ident).copied(),
        }
    }

    /// The server behind a node's BMC, generated if it is new. `present` is the one it has now.
    pub(super) fn server_for(&mut self, node: &Record<F>, present: Option<ServerId>) -> ServerId {
        match (bmc::access(node), present) {
            (Ok(Some(bmc::Access { address, .. })), _) => match self.servers.by_bmc.get(&address) {
                Some(&known) => known,
                None => self.servers.add(self.seed, &address, None, Some(address.clone())),
            },
            (_, Some(present)) => present,
            _ => self.servers.add(self.seed, node.text(F::Name).unwrap_or(node.uuid()), None, None),
        }
    }

    /// Ties a node to its server after a change of its name or BMC.
    pub(super) fn rebind(&mut self, id: Id) {
        let (record, old) = (self.nodes[id].record.clone(), self.nodes[id].server);
        let server = self.server_for(&record, Some(old));
        if server != old {
            (self.nodes[id].server, self.nodes[id].agent) = (server, None);
            self.interrupt_write(old);
            self.servers.discard_if_placeholder(old, server);
        }
        self.claim_server(id);
    }

    pub(super) fn claim_server(&mut self, id: Id) {
        let node = &self.nodes[id];
        let Subject { name, uuid } = node.subject();
        if let Some(name) = &name {
            self.journal.note_name(node.uuid, name);
            self.servers.by_node.insert(name.clone(), node.server);
        }
        let machine = &mut self.servers[node.server];
        (machine.shown.node, machine.node_uuid) = (name, uuid);
        self.copy_macs(id);
    }
}
