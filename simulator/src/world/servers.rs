//! The fleet of servers: declaring them, generating them, and finding the one behind a node.

use std::collections::{BTreeMap, VecDeque};
use std::ops::{Index, IndexMut};
use std::sync::Arc;

use pyrite_api_spec::admin::{Counters, Power, Server, ServerEvent, ServerSpec};
use pyrite_api_spec::fields::NodeField as F;
use uuid::Uuid;

use super::bay::{Bay, Plan};
use super::{Machine, World, bmc};
use crate::Error;
use crate::resource::{Id, Lookup, Record};

pub type ServerId = u64;

/// So many deleted nodes keep their server, even if nothing has happened to it.
const REMEMBERED: usize = 1000;
/// With a number, the name of a server that was given none.
const GENERATED: &str = "server-";

#[derive(Clone, Default)]
pub struct Servers {
    machines: BTreeMap<ServerId, Arc<Bay>>,
    /// Only those whose name does not follow from their place.
    by_name: Lookup<String, ServerId>,
    by_bmc: BTreeMap<String, ServerId>,
    /// The server of the latest node to give up each name.
    pub(super) by_node: Lookup<String, ServerId>,
    pub(super) last_id: ServerId,
    /// The last nodes to be deleted, each with the ID of its server.
    pub(super) departed: VecDeque<(Uuid, String)>,
}

impl Index<ServerId> for Servers {
    type Output = Machine;

    fn index(&self, id: ServerId) -> &Machine {
        self.machines[&id].machine()
    }
}

impl IndexMut<ServerId> for Servers {
    fn index_mut(&mut self, id: ServerId) -> &mut Machine {
        self.bay(id).machine_mut()
    }
}

impl Servers {
    #[expect(clippy::expect_used, reason = "as with any index, the caller knows the row exists")]
    pub(super) fn bay(&mut self, id: ServerId) -> &mut Bay {
        let machine = self.machines.get_mut(&id);
        Arc::make_mut(machine.expect("a server is only removed once nothing refers to it"))
    }

    pub fn all(&self) -> impl Iterator<Item = &Machine> {
        self.machines.values().map(|bay| bay.machine())
    }

    pub(super) fn find(&self, name: &str) -> Result<ServerId, Error> {
        self.named(name).ok_or_else(|| Error::NotFound(format!("there is no server {name}")))
    }

    fn named(&self, name: &str) -> Option<ServerId> {
        let is_there = |id: &ServerId| self.machines.get(id).is_some_and(|bay| bay.id() == name);
        self.by_name.get(name).copied().or_else(|| usual_place(name).filter(is_there))
    }

    fn add(
        &mut self,
        seed: u64,
        label: String,
        id: Option<String>,
        bmc: Option<String>,
    ) -> ServerId {
        let name = loop {
            self.last_id += 1;
            let name = id.clone().unwrap_or_else(|| format!("{GENERATED}{}", self.last_id - 1));
            if id.is_some() || !self.by_name.contains_key(&name) {
                break name;
            }
        };
        let (label, id, address) = (label.into(), name.into(), bmc.as_deref().map(Into::into));
        let plan = Plan { seed, label, id, address, ..Plan::default() };
        self.place(self.last_id, bmc, Bay::planned(plan));
        self.last_id
    }

    /// The server behind a node's BMC, generated if it is new. `present` is the one it has now.
    pub(super) fn behind(
        &mut self,
        seed: u64,
        node: &Record<F>,
        present: Option<ServerId>,
    ) -> ServerId {
        match (bmc::access(node), present) {
            (Ok(Some(bmc::Access { address, .. })), _) => match self.by_bmc.get(&address) {
                Some(&known) => known,
                None => self.add(seed, label(&address), None, Some(address)),
            },
            (_, Some(present)) => present,
            _ => self.add(seed, label(node.text(F::Name).unwrap_or(node.uuid())), None, None),
        }
    }

    pub(super) fn put(&mut self, id: ServerId, machine: Machine) {
        self.place(id, machine.shown.bmc.address.clone(), Bay::holding(machine));
    }

    fn place(&mut self, id: ServerId, bmc: Option<String>, bay: Bay) {
        if usual_place(bay.id()) != Some(id) {
            self.by_name.insert(bay.id().to_owned(), id);
        }
        self.by_bmc.extend(bmc.map(|address| (address, id)));
        self.machines.insert(id, Arc::new(bay));
    }

    /// The servers with this Redfish system ID, whatever their BMC's host.
    pub(super) fn with_system(&self, system: &str) -> impl Iterator<Item = (&str, ServerId)> {
        self.by_bmc.iter().filter_map(move |(address, &id)| {
            let (host, own) = address.split_once('/')?;
            (own == system).then_some((host, id))
        })
    }

    pub(super) fn get(&self, id: ServerId) -> Option<&Machine> {
        self.machines.get(&id).map(|bay| bay.machine())
    }

    /// Forgets a server that only stood in while its node had no BMC address.
    fn discard_if_placeholder(&mut self, id: ServerId, heir: ServerId) {
        let server = &self[id].shown;
        if server.bmc.address.is_none() && server.counters == Counters::default() {
            self.by_node.values_mut().filter(|known| **known == id).for_each(|known| *known = heir);
            self.discard(id);
        }
    }

    fn discard(&mut self, id: ServerId) {
        let Some(bay) = self.machines.remove(&id) else { return };
        let Server { id: name, bmc, node, .. } = &bay.machine().shown;
        self.by_name.remove(name);
        bmc.address.iter().for_each(|address| _ = self.by_bmc.remove(address));
        if let Some(node) = node.as_ref().filter(|node| self.by_node.get(*node) == Some(&id)) {
            self.by_node.remove(node);
        }
    }

    /// Whether no node can come to it again, or would find the same if it were generated anew.
    fn is_forgettable(&self, id: ServerId, seed: u64) -> bool {
        let Machine { shown, write, declaration, label, password, .. } = &self[id];
        let is_as_new = || {
            let new =
                Machine::generate(seed, label.clone(), shown.id.clone(), shown.bmc.address.clone());
            let nics = if self[id].follows_ports { &shown.nics } else { &new.shown.nics }.clone();
            *shown == Server { node: shown.node.clone(), nics, ..new.shown }
                && password.is_none()
                && self[id].inventory.is_none()
                && self[id].registry.is_none()
        };
        self.machines[&id].nodes == 0
            && write.is_none()
            && declaration.is_none()
            && (shown.bmc.address.is_none() || is_as_new())
    }
}

/// Where a generated server of this name was put.
fn usual_place(name: &str) -> Option<ServerId> {
    name.strip_prefix(GENERATED)?.parse::<ServerId>().ok()?.checked_add(1)
}

/// The name of a server's random stream, from its BMC's address or else from its node.
fn label(known_by: &str) -> String {
    ["server ", known_by].concat()
}

impl World {
    pub fn declare_server(&mut self, spec: ServerSpec) -> Result<&Server, Error> {
        let hardware = self.hardware(spec)?;
        let spec = &hardware.spec;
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
            Some(id) if self.servers.named(id).is_some() => {
                return Err(Error::Conflict(format!("id: there is already a server {id}")));
            }
            _ => {}
        }
        let id = self.servers.add(self.seed, label(&address), spec.id.clone(), Some(address));
        self.servers[id].declare(hardware);
        self.changed();
        Ok(&self.servers[id].shown)
    }

    pub fn server(&self, name: &str) -> Result<&Server, Error> {
        Ok(&self.servers[self.find_server(name)?].shown)
    }

    pub fn node_has_login(&self, ident: &str, username: &str, password: &str) -> bool {
        let access =
            self.find_node(ident).and_then(|id| bmc::access(&self.nodes[id].record).ok()?);
        access.is_some_and(|it| (it.username, it.password) == (Some(username), Some(password)))
    }

    /// The server behind this BMC address. One that no node has led to yet has no ID.
    pub fn server_at(&self, address: &str) -> Option<Server> {
        let address = bmc::declared(address)?;
        Some(match self.servers.by_bmc.get(&address) {
            Some(&known) => self.servers[known].shown.clone(),
            None => {
                Machine::generate(self.seed, label(&address), String::new(), Some(address)).shown
            }
        })
    }

    /// By its ID, or else by its node.
    fn find_server(&self, name: &str) -> Result<ServerId, Error> {
        self.servers.find(name).or_else(|error| self.server_of(name).ok_or(error))
    }

    /// Changes a server behind Ironic's back.
    pub fn change_server(&mut self, name: &str, spec: ServerSpec) -> Result<&Server, Error> {
        let id = self.find_server(name)?;
        let hardware = self.hardware(spec)?;
        let (spec, was_reachable) = (&hardware.spec, self.servers[id].shown.bmc.reachable);
        if spec.id.is_some() || spec.bmc.address.is_some() {
            return Err(Error::field("id, bmc.address", "cannot change; declare another server"));
        }
        match spec.power {
            Some(Power::On) => self.power_on(id, self.own_boot_source(id)),
            Some(_) => self.power_off(id),
            None => {}
        }
        self.servers[id].adopt(hardware);
        match self.servers[id].shown.bmc.reachable {
            true if !was_reachable => self.note_server(id, ServerEvent::BmcMended),
            false if was_reachable => self.note_server(id, ServerEvent::BmcBroken),
            _ => {}
        }
        Ok(self.tampered_with(id))
    }

    /// Makes a server as it was when declared or generated.
    pub fn reset_server(&mut self, name: &str) -> Result<&Server, Error> {
        let id = self.find_server(name)?;
        let declaration = self.servers[id].declaration.clone();
        let hardware = declaration.map(|spec| self.hardware(*spec)).transpose()?;
        self.interrupt_write(id);
        let old = &mut self.servers[id];
        let (name, address) = (old.shown.id.clone(), old.shown.bmc.address.take());
        let mut new = Machine::generate(self.seed, old.label.clone(), name, address);
        if let Some(hardware) = hardware {
            new.declare(hardware);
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
                machines.find(|(_, bay)| bay.node_uuid() == Some(uuid)).map(|(&id, _)| id)
            }
            Err(_) => self
                .servers
                .by_node
                .get(ident)
                .copied()
                .filter(|id| self.servers.get(*id).is_some()),
        }
    }

    /// Ties a node to its server after a change of its name or BMC.
    pub(super) fn rebind(&mut self, id: Id) {
        let old = self.nodes[id].server;
        let server = self.servers.behind(self.seed, &self.nodes[id].record, Some(old));
        if server != old {
            (self.nodes[id].server, self.nodes[id].agent) = (server, None);
            self.servers.bay(old).nodes -= 1;
            self.servers.bay(server).nodes += 1;
            self.interrupt_write(old);
            self.servers.discard_if_placeholder(old, server);
        }
        self.claim_server(id);
    }

    /// A test may ask after the server of a node that it has deleted, but not for ever.
    pub(super) fn leave_server(&mut self, node: Uuid, server: ServerId) {
        let servers = &mut self.servers;
        servers.bay(server).nodes -= 1;
        servers.departed.push_back((node, servers[server].shown.id.clone()));
        let is_full = servers.departed.len() > REMEMBERED;
        let Some((node, name)) = servers.departed.pop_front_if(|_| is_full) else { return };
        if self.nodes.find(F::Uuid, &node.to_string()).is_none() {
            self.former_names.forget(node);
        }
        let is_its_last = |id: &ServerId| servers[*id].node_uuid == Some(node);
        let found = servers.find(&name).ok().filter(is_its_last);
        if let Some(id) = found.filter(|id| servers.is_forgettable(*id, self.seed)) {
            servers.discard(id);
        }
    }

    pub(super) fn claim_server(&mut self, id: Id) {
        let node = &self.nodes[id];
        self.servers.bay(node.server).claim(node.subject());
        self.copy_macs(id);
    }
}
