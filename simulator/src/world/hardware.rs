//! What happens to a server, and what Ironic reads from it.

use std::collections::BTreeMap;

use jiff::Timestamp;
use pyrite_api_spec::admin::{BootSource, Event, Nic, Power, ServerEvent};
use pyrite_api_spec::fields::{NodeField as F, PortField};
use serde_json::{Value, json};

use super::agenda::Owner;
use super::journal::Shelf;
use super::node::Reading;
use super::servers::{ServerId, Write};
use super::steps::{Effect, Step};
use super::{World, bmc};
use crate::resource::{Id, timestamp};
use crate::secrets::redact_url;

impl World {
    pub(super) fn note_server(&mut self, id: ServerId, event: ServerEvent) {
        let machine = &self.servers[id];
        let event = Event::Server { server: machine.shown.id.clone(), event };
        self.journal.push(Shelf::Changes, self.agenda.now(), machine.subject(), event);
    }

    /// What a server boots when Ironic has not asked for the agent.
    pub(super) fn own_boot_source(&self, id: ServerId) -> BootSource {
        if self.servers[id].shown.iso.is_some() { BootSource::Iso } else { BootSource::Disk }
    }

    pub(super) fn power_on(&mut self, id: ServerId, booted_from: BootSource) {
        let machine = &mut self.servers[id];
        if machine.shown.power != Power::On {
            (machine.shown.power, machine.shown.booted_from) = (Power::On, Some(booted_from));
            machine.shown.counters.power_ons += 1;
            machine.boots += 1;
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
        if let Some(Write { image, config_drive }) = machine.write.take() {
            let event = ServerEvent::WriteFinished { image: image.as_deref().map(redact_url) };
            (machine.shown.image, machine.shown.config_drive) = (image, config_drive);
            self.note_server(id, event);
        }
    }

    /// What a step does the moment it starts: from here on the old image is lost.
    pub(super) fn start_effect(&mut self, id: Id, step: &Step) {
        if !matches!(step.effect, Effect::Erase | Effect::Write) {
            return;
        }
        let server = self.nodes[id].server;
        self.interrupt_write(server);
        let (record, machine) = (&self.nodes[id].record, &mut self.servers[server]);
        (machine.shown.image, machine.shown.config_drive) = (None, None);
        let event = if step.effect == Effect::Erase {
            machine.shown.counters.wipes += 1;
            ServerEvent::EraseStarted
        } else {
            let image = record.entry(F::InstanceInfo, "image_source");
            let config_drive = record[F::InstanceInfo].get("configdrive").cloned();
            machine.shown.counters.deploys += 1;
            machine.write = Some(Write { image: image.map(str::to_owned), config_drive });
            ServerEvent::WriteStarted { image: image.map(redact_url) }
        };
        self.note_server(server, event);
    }

    /// What a step does when it succeeds.
    pub(super) fn finish_effect(&mut self, id: Id, step: &Step) -> Result<(), String> {
        let (now, server) = (self.now(), self.nodes[id].server);
        let (record, machine) = (&mut self.nodes[id].record, &mut self.servers[server]);
        let event = match step.effect {
            Effect::Write => {
                self.finish_write(server);
                return Ok(());
            }
            Effect::CreateRaid => {
                let given = Some(step.arg("raid_config")).filter(|config| config.is_object());
                let disks =
                    given.unwrap_or(&record[F::TargetRaidConfig])["logical_disks"].as_array();
                machine.shown.raid = disks.ok_or("the node has no target_raid_config")?.clone();
                let config =
                    json!({"logical_disks": machine.shown.raid, "last_updated": timestamp(now)});
                record.set(F::RaidConfig, config);
                ServerEvent::RaidChanged
            }
            Effect::DeleteRaid => {
                machine.shown.raid.clear();
                record.clear(F::RaidConfig);
                ServerEvent::RaidChanged
            }
            Effect::ApplyBios => {
                machine.shown.bios.extend(pairs(step, "name", "value")?);
                ServerEvent::BiosChanged
            }
            Effect::ResetBios => {
                machine.shown.bios = machine.factory_bios();
                ServerEvent::BiosChanged
            }
            Effect::UpdateFirmware => {
                let updates = pairs(step, "component", "url")?.into_iter();
                machine.shown.firmware.extend(updates.map(|(part, url)| (part, version_in(&url))));
                ServerEvent::FirmwareChanged
            }
            _ => return Ok(()),
        };
        self.note_server(server, event);
        self.read_settings(id);
        Ok(())
    }

    /// Fails as Ironic does when it cannot talk to a node's BMC.
    pub(super) fn reach_bmc(&self, id: Id) -> Result<(), String> {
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

    /// Refreshes Ironic's copy of the BIOS settings and firmware versions.
    pub(super) fn read_settings(&mut self, id: Id) {
        let now = self.now();
        let node = &mut self.nodes[id];
        let server = &self.servers[node.server].shown;
        if node.supports(F::BiosInterface) && !node.is_fake() {
            refresh(&mut node.bios, &server.bios, now);
        }
        if node.supports(F::FirmwareInterface) && !node.is_fake() {
            refresh(&mut node.firmware, &server.firmware, now);
        }
    }

    /// Gives a server without declared NICs those of its node's ports.
    pub(super) fn copy_macs(&mut self, id: Id) {
        let node = &self.nodes[id];
        let ports = self.tables.ports.all_with(PortField::NodeUuid, node.record.uuid());
        let machine = &mut self.servers[node.server];
        if machine.follows_ports && !ports.is_empty() {
            let mut ipv4 = machine.shown.nics.first().and_then(|nic| nic.ipv4.clone());
            let macs =
                ports.iter().filter_map(|&port| self.tables.ports[port].text(PortField::Address));
            let nic =
                |mac: &str| Nic { mac: mac.into(), name: None, ipv4: ipv4.take(), ipv6: None };
            machine.shown.nics = macs.map(nic).collect();
        }
    }
}

fn refresh(known: &mut BTreeMap<String, Reading>, read: &BTreeMap<String, String>, now: Timestamp) {
    known.retain(|name, _| read.contains_key(name));
    for (name, value) in read {
        let reading = known.entry(name.clone()).or_insert_with(|| Reading {
            first: value.clone(),
            value: value.clone(),
            created_at: now,
            updated_at: None,
        });
        if reading.value != *value {
            (reading.value, reading.updated_at) = (value.clone(), Some(now));
        }
    }
}

/// Two keys of each object in a step's `settings`.
fn pairs(step: &Step, key: &str, value: &str) -> Result<Vec<(String, String)>, String> {
    let pair = |item: &Value| {
        let value = item.get(value)?;
        let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        Some((item.get(key)?.as_str()?.to_owned(), text))
    };
    let pairs = step.arg("settings").as_array().and_then(|list| list.iter().map(pair).collect());
    pairs.ok_or_else(|| format!("settings must be a list of objects with {key} and {value}"))
}

/// Nothing is downloaded, so a firmware image's version is its file name less the extension.
fn version_in(url: &str) -> String {
    let file = url.split(['?', '#']).next().and_then(|path| path.rsplit('/').next()).unwrap_or(url);
    let is_extension = |end: &str| end.starts_with(|c: char| c.is_ascii_alphabetic());
    file.rsplit_once('.').filter(|(_, end)| is_extension(end)).map_or(file, |(stem, _)| stem).into()
}
