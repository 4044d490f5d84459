//! What happens to a server, and what Ironic reads from it.

use jiff::Timestamp;
use pyrite_api_spec::admin::{BootSource, Event, Nic, Power, ServerEvent};
use pyrite_api_spec::fields::{NodeField as F, PortField};

use super::agenda::Owner;
use super::effects::as_values;
use super::journal::Shelf;
use super::machine::{Machine, Write};
use super::node::{Reading, Readings};
use super::servers::ServerId;
use super::{World, bios, bmc};
use crate::Error;
use crate::resource::Id;
use crate::secrets::redact_url;

impl World {
    pub(super) fn note_server(&mut self, id: ServerId, event: ServerEvent) {
        let machine = &self.servers[id];
        let event = Event::Server { server: machine.shown.id.clone(), event };
        self.journal.push(Shelf::Changes, self.agenda.now(), machine.subject(), event);
    }

    /// What a server boots when Ironic has not asked for the agent.
    pub(super) fn own_boot_source(&self, id: ServerId) -> BootSource {
        if self.servers[id].boots_iso() { BootSource::Iso } else { BootSource::Disk }
    }

    pub(super) fn power_on(&mut self, id: ServerId, booted_from: BootSource) {
        let machine = &mut self.servers[id];
        if machine.shown.power != Power::On {
            (machine.shown.power, machine.shown.booted_from) = (Power::On, Some(booted_from));
            machine.shown.counters.power_ons += 1;
            machine.boots += 1;
            machine.shown.controls.boot_once = None;
            self.note_server(id, ServerEvent::PoweredOn { booted_from });
        }
    }

    pub(super) fn power_off(&mut self, id: ServerId) {
        let server = &mut self.servers[id].shown;
        if server.power != Power::Off {
            (server.power, server.booted_from) = (Power::Off, None);
            server.counters.power_offs += 1;
            self.note_server(id, ServerEvent::PoweredOff);
            self.interrupt_write(id);
        }
    }

    pub(super) fn interrupt_write(&mut self, id: ServerId) {
        self.agenda.cancel(Owner::Write(id));
        if self.servers[id].write.take().is_some() {
            self.note_server(id, ServerEvent::WriteInterrupted);
        }
    }

    pub(super) fn finish_write(&mut self, id: ServerId) {
        let machine = &mut self.servers[id];
        if let Some(Write { image, root_disk, config_drive }) = machine.write.take() {
            let event = ServerEvent::WriteFinished { image: image.as_deref().map(redact_url) };
            (machine.shown.image, machine.shown.config_drive) = (image, config_drive);
            machine.shown.root_disk = root_disk;
            self.note_server(id, event);
        }
    }

    /// Redfish's `Bios.ResetBios`, sent to a BMC behind Ironic's back. The client's `host` only
    /// decides between servers that share the system ID.
    pub fn reset_bios(&mut self, host: &str, system: &str) -> Result<(), Error> {
        let found: Vec<_> = self.servers.with_system(system).collect();
        let addressed =
            |own: &str| [host, &format!("{host}:80"), &format!("{host}:443")].contains(&own);
        let id = match (found.iter().find(|(own, _)| addressed(own)), &found[..]) {
            (Some(&(_, id)), _) | (None, &[(_, id)]) => id,
            (None, []) => return Err(Error::NotFound(format!("no server's BMC has /{system}"))),
            (None, _) => {
                let sentence = format!("several BMCs have /{system}, and none is at {host}");
                return Err(Error::NotFound(sentence));
            }
        };
        let machine = &mut self.servers[id];
        if !machine.shown.bmc.reachable {
            return Err(Error::Conflict(format!("the BMC of {} is broken", machine.shown.id)));
        }
        machine.shown.bios = machine.factory_bios();
        self.note_server(id, ServerEvent::BiosChanged);
        self.tampered_with(id);
        Ok(())
    }

    /// Fails as Ironic does when it cannot talk to a node's BMC.
    pub fn reach_bmc(&self, id: Id) -> Result<(), String> {
        let (node, machine) = (&self.nodes[id], &self.servers[self.nodes[id].server]);
        let access = bmc::access(&node.record)?;
        let address = machine.shown.bmc.address.as_deref().unwrap_or(&machine.shown.id);
        if !machine.shown.bmc.reachable {
            return Err(format!("the BMC of {address} does not answer"));
        }
        let accepts = |own: &Option<String>, given| own.is_none() || own.as_deref() == given;
        let accepted = access.is_none_or(|access| {
            accepts(&machine.shown.bmc.username, access.username)
                && accepts(&machine.password, access.password)
        });
        if accepted { Ok(()) } else { Err(format!("the BMC of {address} refused the credentials")) }
    }

    /// Refreshes all that Ironic keeps of what the BMC reports, if that answers.
    pub(super) fn read_hardware(&mut self, id: Id) {
        if self.reach_bmc(id).is_err() {
            return;
        }
        self.read_settings(id);
        self.read_boot_mode(id);
        let node = &mut self.nodes[id];
        let machine = &self.servers[node.server];
        let reports = node.interface(F::ManagementInterface).ends_with("redfish");
        if reports && node.record.entry(F::Properties, "vendor").is_none() {
            node.put(F::Properties, "vendor", machine.shown.vendor.as_str());
        }
    }

    /// Refreshes Ironic's copy of the BIOS settings and firmware versions.
    pub(super) fn read_settings(&mut self, id: Id) {
        let now = self.now();
        let node = &mut self.nodes[id];
        let Machine { shown: server, registry, .. } = &self.servers[node.server];
        if node.supports(F::BiosInterface) && !node.is_fake() {
            bios::touch_numbers(registry.as_deref(), &mut node.bios, now);
            refresh(&mut node.bios, &server.bios, now);
        }
        if node.supports(F::FirmwareInterface) && !node.is_fake() {
            refresh(&mut node.firmware, &as_values(server.firmware.clone()), now);
        }
    }

    /// Gives a server without declared NICs those of its node's ports.
    pub(super) fn copy_macs(&mut self, id: Id) {
        let node = &self.nodes[id];
        let ports = self.tables.ports.all_with(PortField::NodeUuid, node.record.uuid());
        if ports.is_empty() || !self.servers[node.server].follows_ports {
            return;
        }
        let machine = &mut self.servers[node.server];
        let macs =
            ports.iter().filter_map(|&port| self.tables.ports[port].text(PortField::Address));
        let (macs, nics): (Vec<_>, _) = (macs.collect(), &mut machine.shown.nics);
        if machine.inventory.is_none() {
            let mut ipv4 = nics.first().and_then(|nic| nic.ipv4.clone());
            let nic =
                |mac: &str| Nic { mac: mac.into(), name: None, ipv4: ipv4.take(), ipv6: None };
            *nics = macs.into_iter().map(nic).collect();
        } else if !nics.iter().any(|nic| macs.contains(&&*nic.mac)) {
            // A model keeps its NICs, and only boots by another address.
            nics.iter_mut().zip(macs.first()).for_each(|(nic, mac)| nic.mac = (*mac).into());
        }
    }
}

pub(super) fn refresh(known: &mut Readings, read: &bios::Values, now: Timestamp) {
    known.retain(|name, _| read.contains_key(name));
    for (name, value) in read {
        let reading = known.entry(name.clone()).or_insert_with(|| {
            Box::new(Reading {
                first: value.clone(),
                value: value.clone(),
                created_at: now,
                updated_at: None,
                given: None,
            })
        });
        if reading.value != *value {
            (reading.value, reading.updated_at) = (value.clone(), Some(now));
        }
    }
}
