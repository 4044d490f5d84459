//! What steps do to a server, and what Ironic then shows of it.

use std::collections::BTreeMap;

use jiff::Timestamp;
use jiff::tz::Offset;
use pyrite_api_spec::Gather;
use pyrite_api_spec::admin::ServerEvent;
use pyrite_api_spec::fields::NodeField as F;
use serde_json::{Value, json};

use super::hardware::refresh;
use super::machine::Write;
use super::node::{Node, Readings};
use super::steps::{Effect, Place, Step};
use super::{World, bios, raid, root_disk};
use crate::resource::{Id, is_given};
use crate::secrets::redact_url;

impl World {
    pub fn lacks_disks(&self, id: Id) -> bool {
        let node = &self.nodes[id];
        let volumes = node.record[F::TargetRaidConfig]["logical_disks"].as_array();
        volumes.is_some_and(|volumes| raid::check(&self.servers[node.server], volumes).is_err())
    }

    /// Refuses a step whose arguments make no sense, before it has done anything.
    pub(super) fn check_effect(&self, id: Id, step: &Step) -> Result<(), String> {
        let (node, machine) = (&self.nodes[id], &self.servers[self.nodes[id].server]);
        match step.spec.effect {
            Effect::ApplyBios => {
                bios::check(machine.registry.as_deref(), &node.bios, &bios_settings(step)?)
            }
            Effect::ReplaceBios => bios_settings(step).map(drop),
            Effect::UpdateFirmware => firmware_versions(step).map(drop),
            Effect::CreateRaid if node.is_fake() => logical_disks(node, step).map(drop),
            Effect::CreateRaid => raid::check(machine, &logical_disks(node, step)?),
            Effect::Write => self.root_disk(id, step).map(drop),
            _ => Ok(()),
        }
    }

    /// `None` for a step that is not the agent's own, and so picks its disks as it likes.
    fn root_disk(&self, id: Id, step: &Step) -> Result<Option<String>, String> {
        if step.spec.name.is_empty() {
            return Ok(None);
        }
        let node = &self.nodes[id];
        let hints =
            [F::InstanceInfo, F::Properties].map(|field| &node.record[field]["root_device"]);
        let hints = hints.into_iter().find(|hints| is_given(hints)).and_then(Value::as_object);
        root_disk::choose(&self.servers[node.server], hints).map(Some)
    }

    /// False if the server already is as the step would make it.
    pub(super) fn has_effect(&self, id: Id, step: &Step) -> bool {
        let server = &self.servers[self.nodes[id].server].shown;
        let differs = |(name, value): (&String, &String)| {
            server.bios.get(name).and_then(Option::as_ref) != Some(value)
        };
        match step.spec.effect {
            Effect::ApplyBios => bios_settings(step).is_ok_and(|asked| asked.iter().any(differs)),
            Effect::DeleteRaid => !server.raid.is_empty(),
            _ => true,
        }
    }

    /// What a step does the moment it starts: from here on the old image is lost.
    pub(super) fn start_effect(&mut self, id: Id, step: &Step) {
        if (step.spec.place, step.name.as_str()) == (Place::Agent, "create_configuration") {
            let node = &mut self.nodes[id];
            let disks = logical_disks(node, step).unwrap_or_default();
            let config = json!({"logical_disks": disks});
            node.put(F::DriverInternalInfo, "target_raid_config", config);
        }
        if !matches!(step.spec.effect, Effect::Erase | Effect::Write) {
            return;
        }
        let server = self.nodes[id].server;
        self.interrupt_write(server);
        let root_disk = self.root_disk(id, step).unwrap_or_default();
        let (record, machine) = (&self.nodes[id].record, &mut self.servers[server]);
        let shown = &mut machine.shown;
        (shown.image, shown.root_disk, shown.config_drive) = (None, None, None);
        let event = if step.spec.effect == Effect::Erase {
            machine.shown.counters.wipes += 1;
            ServerEvent::EraseStarted
        } else {
            let image = record.entry(F::InstanceInfo, "image_source");
            let config_drive = record[F::InstanceInfo].get("configdrive").cloned();
            machine.shown.counters.deploys += 1;
            machine.write =
                Some(Write { image: image.map(str::to_owned), root_disk, config_drive });
            ServerEvent::WriteStarted { image: image.map(redact_url) }
        };
        self.note_server(server, event);
    }

    /// What a step does when it succeeds.
    pub(super) fn finish_effect(&mut self, id: Id, step: &Step) -> Result<(), String> {
        if step.spec.place == Place::Bmc {
            self.reach_bmc(id)?;
        }
        let (now, server) = (self.now(), self.nodes[id].server);
        let increments = self.settings.increment_firmware;
        let (node, machine) = (&mut self.nodes[id], &mut self.servers[server]);
        let event = match step.spec.effect {
            Effect::Write => {
                self.finish_write(server);
                return Ok(());
            }
            Effect::CreateRaid | Effect::DeleteRaid => {
                self.change_raid(id, step)?;
                ServerEvent::RaidChanged
            }
            Effect::ApplyBios => {
                machine.shown.bios.extend(as_values(bios_settings(step)?));
                ServerEvent::BiosChanged
            }
            Effect::ResetBios => {
                machine.shown.bios = machine.factory_bios();
                ServerEvent::BiosChanged
            }
            Effect::ReplaceBios | Effect::ClearBios => {
                machine.shown.bios = as_values(bios_settings(step).unwrap_or_default());
                show_fake_bios(&mut node.bios, &machine.shown.bios, step, now);
                ServerEvent::BiosChanged
            }
            Effect::UpdateFirmware => {
                for (part, named) in firmware_versions(step)? {
                    let version = machine.shown.firmware.entry(part).or_default();
                    *version = if increments { next_version(version) } else { named };
                }
                ServerEvent::FirmwareChanged
            }
            _ => return Ok(()),
        };
        self.note_server(server, event);
        self.read_settings(id);
        Ok(())
    }

    fn change_raid(&mut self, id: Id, step: &Step) -> Result<(), String> {
        let now = Offset::UTC.to_datetime(self.now()).strftime("%F %T%.6f").to_string();
        let node = &mut self.nodes[id];
        let server = &mut self.servers[node.server].shown;
        let creates = step.spec.effect == Effect::CreateRaid;
        server.raid = if creates { logical_disks(node, step)? } else { Vec::new() };
        let disks = if step.spec.place == Place::Bmc {
            if step.args["raid_config"].is_object() {
                node.record.set(F::TargetRaidConfig, step.args["raid_config"].clone());
            }
            let whole_disk = server.disks.first().map_or(0, |disk| disk.size_gb);
            server.raid.iter().zip(0..).map(|(disk, n)| volume(disk, n, whole_disk)).collect()
        } else if creates {
            if let Some(root) = server.raid.iter().find(|disk| is_root(disk)) {
                show_root_volume(node, root);
            }
            server.raid.clone()
        } else {
            node.record.remove_entry(F::Properties, "root_device");
            node.record.clear(F::RaidConfig);
            return Ok(());
        };
        node.record.set(F::RaidConfig, json!({"logical_disks": disks, "last_updated": now}));
        Ok(())
    }
}

/// Ironic stores the settings of fake hardware from the step, and reads none back.
fn show_fake_bios(known: &mut Readings, set: &bios::Values, step: &Step, now: Timestamp) {
    let items = step.args["settings"].as_array().into_iter().flatten();
    let asked = items.filter_map(|item| Some((item["name"].as_str()?, item)));
    // Ironic finds any value that is no string to differ from the stored one.
    for (name, _) in asked.clone().filter(|(_, item)| !item["value"].is_string()) {
        if let Some(reading) = known.get_mut(name) {
            reading.updated_at = Some(now);
        }
    }
    refresh(known, set, now);
    for (name, item) in asked {
        if let Some(reading) = known.get_mut(name)
            && reading.given.as_ref().is_none_or(|given| given["value"] != item["value"])
        {
            reading.given = Some(Box::new(item.clone()));
        }
    }
}

pub(super) fn as_values(texts: BTreeMap<String, String>) -> bios::Values {
    texts.into_iter().map(|(name, text)| (name, Some(text))).gather()
}

fn is_root(disk: &Value) -> bool {
    disk["is_root_volume"] == true
}

/// The logical disks that a step is to create.
fn logical_disks(node: &Node, step: &Step) -> Result<Vec<Value>, String> {
    let config = step.args.get("raid_config").unwrap_or(&node.record[F::TargetRaidConfig]);
    let disks = config["logical_disks"].as_array().ok_or("there is no RAID configuration")?;
    let option = |name, usual| step.args.get(name).map_or(usual, is_given);
    let only_root = step.spec.place == Place::Bmc && step.name == "apply_configuration";
    let (root, others) =
        (option("create_root_volume", true), option("create_nonroot_volumes", !only_root));
    Ok(disks.iter().filter(|disk| if is_root(disk) { root } else { others }).cloned().collect())
}

/// A logical disk as a BMC reports it.
fn volume(disk: &Value, number: u32, whole_disk_gb: u32) -> Value {
    json!({
        "id": number.to_string(),
        "name": disk["volume_name"].as_str().map_or_else(|| format!("Volume {number}"), str::to_owned),
        "controller": disk["controller"].as_str().unwrap_or("RAID.1"),
        "size_gb": disk["size_gb"].as_u64().unwrap_or(whole_disk_gb.into()),
        "raid_level": disk["raid_level"],
    })
}

fn show_root_volume(node: &mut Node, root: &Value) {
    if root["size_gb"].is_u64() {
        node.put(F::Properties, "local_gb", root["size_gb"].clone());
    }
    let level = format!("raid_level:{}", root["raid_level"].as_str().unwrap_or_default());
    let known =
        node.record.entry(F::Properties, "capabilities").into_iter().flat_map(|all| all.split(','));
    let others = known.filter(|capability| !capability.starts_with("raid_level:"));
    let capabilities = others.chain([&*level]).collect::<Vec<_>>().join(",");
    node.put(F::Properties, "capabilities", capabilities);
}

fn bios_settings(step: &Step) -> Result<BTreeMap<String, String>, String> {
    let text = |value: &Value| match value {
        Value::String(text) => Some(text.clone()),
        // Fake hardware's settings go straight into the database.
        Value::Bool(flag) if step.spec.effect == Effect::ReplaceBios => {
            Some(u8::from(*flag).to_string())
        }
        Value::Bool(_) | Value::Number(_) => Some(value.to_string()),
        _ => None,
    };
    let pair = |item: &Value| text(&item["name"]).zip(text(&item["value"]));
    let pairs = step.args["settings"].as_array().and_then(|list| list.iter().map(pair).collect());
    pairs.ok_or_else(|| "settings must be a list of objects with name and value".to_owned())
}

fn firmware_versions(step: &Step) -> Result<Vec<(String, String)>, String> {
    let pair = |item: &Value| {
        let is_part = |part: &&str| ["bios", "bmc"].contains(part) || part.starts_with("nic:");
        let is_known = |key: &String| ["component", "url", "wait"].contains(&key.as_str());
        let part = item["component"].as_str().filter(is_part)?;
        let url = item["url"].as_str().filter(|url| !url.is_empty())?;
        item.as_object()?.keys().all(is_known).then(|| (part.to_owned(), version_in(url)))
    };
    let list = step.args["settings"].as_array().filter(|list| !list.is_empty());
    list.and_then(|list| list.iter().map(pair).collect()).ok_or_else(|| {
        "settings must list objects with a component (bios, bmc or nic:ID) and a url".to_owned()
    })
}

/// Nothing is downloaded, so a firmware image's version is its file name less the extension.
fn version_in(url: &str) -> String {
    let file = url.split(['?', '#']).next().and_then(|path| path.rsplit('/').next()).unwrap_or(url);
    let is_extension = |end: &str| end.starts_with(|c: char| c.is_ascii_alphabetic());
    file.rsplit_once('.').filter(|(_, end)| is_extension(end)).map_or(file, |(stem, _)| stem).into()
}

/// Raises the second number, as sushy-tools does: `1.0.0` becomes `1.1.0`.
fn next_version(version: &str) -> String {
    let mut parts: Vec<_> = version.split('.').map(str::to_owned).collect();
    match parts.get_mut(1).and_then(|part| Some((part.parse::<u32>().ok()?, part))) {
        Some((number, part)) => *part = (u64::from(number) + 1).to_string(),
        None => parts.insert(1, "1".to_owned()),
    }
    parts.join(".")
}
