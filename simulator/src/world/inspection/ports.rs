//! The hooks about interfaces: `validate-interfaces`, `ports` and `local-link-connection`.

use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;

use pyrite_api_spec::Gather;
use pyrite_api_spec::admin::{AddPorts, KeepPorts};
use pyrite_api_spec::fields::PortField;
use serde_json::{Map, Value};

use super::{Findings, lldp};
use crate::resource::{Id, Record, is_given, mac};
use crate::world::{Stored, World};

/// Each may become a port, and a node's ports are gone through for each new one.
const MOST_INTERFACES: usize = 1000;

/// An interface with a name and a MAC.
pub struct Usable {
    /// Whether `add_ports` would give it a port.
    is_valid: bool,
    name: String,
    mac: String,
    is_pxe: bool,
    /// As the plugin data has it.
    shown: Value,
}

impl Usable {
    fn address(&self) -> Option<&Value> {
        ["ipv4_address", "ipv6_address"]
            .map(|key| &self.shown[key])
            .into_iter()
            .find(|a| is_given(a))
    }

    fn is_loopback(&self) -> bool {
        let is_local = |address: &str| {
            ["localhost", "localhost.localdomain"].contains(&address)
                || address.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
        };
        self.name == "lo" || self.address().and_then(Value::as_str).is_some_and(is_local)
    }

    fn client_id(&self) -> Option<&Value> {
        Some(&self.shown["client_id"]).filter(|id| is_given(id))
    }
}

/// The MAC that the server booted by, which may be written as PXELINUX does: `01-aa-bb-...`.
fn pxe_mac(inventory: &Value) -> Result<Option<String>, String> {
    let Some(boot) = inventory.get("boot") else { return Ok(None) };
    let boot = boot.as_object().ok_or("the inventory's boot is not an object")?;
    let Some(given) = boot.get("pxe_interface").filter(|given| is_given(given)) else {
        return Ok(None);
    };
    let given = given.as_str().ok_or("the inventory's boot/pxe_interface is not a string")?;
    let mac = given.split_once('-').map_or(given, |(_, mac)| mac);
    Ok(Some(mac.replace('-', ":").to_lowercase()).filter(|mac| !mac.is_empty()))
}

/// Of two with the same name, the later takes the place of the earlier.
fn usable_interfaces(inventory: &Value, pxe_mac: Option<&str>) -> Result<Vec<Usable>, String> {
    let listed = inventory["interfaces"].as_array().map(Vec::as_slice).unwrap_or_default();
    if listed.len() > MOST_INTERFACES {
        return Err(format!("pyrite takes at most {MOST_INTERFACES} interfaces in an inventory"));
    }
    let mut usable = Vec::<Usable>::new();
    for interface in listed {
        let ipv6 = match &interface["ipv6_address"] {
            Value::String(scoped) => scoped.split('%').next().into(),
            other if is_given(other) => return Err("an ipv6_address is not a string".into()),
            other => other.clone(),
        };
        let (name, mac) = (&interface["name"], interface["mac_address"].as_str().and_then(mac));
        let Some((mac, shown)) = mac.filter(|_| is_given(name)).zip(interface.as_object()) else {
            continue;
        };
        if name.is_array() || name.is_object() {
            return Err("the name of an interface is not a string".into());
        }
        let (mut shown, is_pxe) = (shown.clone(), Some(&*mac) == pxe_mac);
        shown.insert("pxe_enabled".into(), is_pxe.into());
        shown.insert("ipv6_address".into(), ipv6);
        let name = name.as_str().map_or_else(|| name.to_string(), str::to_owned);
        let interface = Usable { is_valid: false, name, mac, is_pxe, shown: shown.into() };
        match usable.iter_mut().find(|earlier| earlier.name == interface.name) {
            Some(earlier) => *earlier = interface,
            None => usable.push(interface),
        }
    }
    Ok(usable)
}

impl World {
    pub(super) fn validate_interfaces(
        &self,
        findings: &mut Findings,
    ) -> Result<Vec<Usable>, String> {
        let Findings { inventory, plugin_data, .. } = findings;
        let pxe_mac = pxe_mac(inventory)?;
        let mut all = usable_interfaces(inventory, pxe_mac.as_deref())?;
        let add_ports = self.settings.add_ports;
        for interface in &mut all {
            interface.is_valid = match add_ports {
                _ if interface.is_loopback() => false,
                AddPorts::Pxe => interface.is_pxe || pxe_mac.is_none(),
                AddPorts::Active => interface.address().is_some(),
                _ => true,
            };
        }
        let valid = || all.iter().filter(|it| it.is_valid);
        if valid().next().is_none() {
            return Err(format!("the server has no usable NIC, with add_ports set to {add_ports}"));
        }
        let named = |nic: &Usable| (nic.name.clone(), nic.shown.clone());
        plugin_data["macs"] = valid().map(|nic| nic.shown["mac_address"].clone()).collect();
        plugin_data["valid_interfaces"] = valid().map(named).collect::<Map<_, _>>().into();
        plugin_data["all_interfaces"] = all.iter().map(named).collect::<Map<_, _>>().into();
        Ok(all)
    }

    pub(super) fn make_ports(&mut self, id: Id, all: &[Usable]) -> Result<(), String> {
        let valid: Vec<_> = all.iter().filter(|it| it.is_valid).collect();
        for nic in valid
            .iter()
            .filter(|_| self.settings.add_ports != AddPorts::Disabled)
            .collect::<Vec<_>>()
        {
            self.add_found_port(id, &nic.mac, nic.is_pxe, nic.client_id());
        }
        self.update_ports(id, all, &valid)
    }

    /// Fills in what a port does not say yet of its switch, whichever node it is of.
    pub(super) fn connect_ports(&mut self, all: &[Usable], findings: &Findings) {
        for nic in all {
            let Some(port) = self.tables.ports.find(PortField::Address, &nic.mac) else { continue };
            let mut record = self.tables.ports[port].clone();
            let heard = lldp::connection(lldp::heard_on(&nic.shown, &findings.plugin_data));
            if let Some(connection) = record[PortField::LocalLinkConnection].as_object_mut() {
                heard.into_iter().for_each(|(key, it)| _ = connection.entry(key).or_insert(it));
            }
            // It keeps its address, and so clashes with no other.
            let _ = self.overwrite(port, record);
        }
    }

    /// What Ironic does before it boots the agent, if the BMC lists the NICs.
    pub(in crate::world) fn add_ports_known_to_bmc(&mut self, id: Id) {
        let nics = &self.servers[self.nodes[id].server].shown.nics;
        let macs: Vec<_> = nics.iter().filter_map(|nic| mac(&nic.mac)).collect();
        macs.iter().for_each(|mac| self.add_found_port(id, mac, true, None));
    }

    /// An address is left alone if any node has a port for it.
    fn add_found_port(&mut self, id: Id, mac: &str, is_pxe: bool, client_id: Option<&Value>) {
        if self.tables.ports.find(PortField::Address, mac).is_none()
            && let Ok(port) = self.add_plain_port(id, mac, is_pxe)
        {
            set_client_id(&mut self.tables.ports[port], client_id);
        }
    }

    fn update_ports(&mut self, id: Id, all: &[Usable], valid: &[&Usable]) -> Result<(), String> {
        let by_mac: BTreeMap<&str, &Usable> = all.iter().map(|nic| (&*nic.mac, nic)).gather();
        let added: BTreeSet<&str> = valid.iter().map(|nic| &*nic.mac).gather();
        for port in self.ports_of(id).to_vec() {
            let mut record = self.tables.ports[port].clone();
            let mac = record.text(PortField::Address).unwrap_or_default();
            let nic = by_mac.get(mac);
            let stays = match self.settings.keep_ports {
                KeepPorts::Present => nic.is_some(),
                KeepPorts::Added => added.contains(mac),
                _ => true,
            };
            if !stays {
                PortField::remove(self, port);
                continue;
            }
            record.set(PortField::PxeEnabled, nic.is_some_and(|nic| nic.is_pxe));
            set_client_id(&mut record, nic.and_then(|nic| nic.client_id()));
            self.overwrite(port, record).map_err(|refusal| refusal.sentence)?;
        }
        Ok(())
    }
}

/// InfiniBand has one, for DHCP.
fn set_client_id(port: &mut Record<PortField>, client_id: Option<&Value>) {
    if let Some((extra, id)) = port[PortField::Extra].as_object_mut().zip(client_id) {
        extra.insert("client-id".into(), id.clone());
    }
}
