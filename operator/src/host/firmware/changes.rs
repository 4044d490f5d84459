//! The account of RAID, BIOS and firmware changes, which preparing and servicing share.
//!
//! What a change would undo is taken off the record before it is sent. The change is recorded once
//! Ironic has accepted it, and that is taken back if it fails. So a crash can repeat a change, but
//! the record never claims what a late request has undone.

use pyrite_api_spec::wire::Node;
use pyrite_provisioner::ops::{Changes, Raid};
use serde_json::{Value, json};
use uuid::Uuid;

use crate::crd::{
    FirmwareUpdate, HostFirmwareComponentsSpec, HostFirmwareComponentsStatus,
    HostFirmwareSettingsSpec, HostFirmwareSettingsStatus, RaidConfig, Volumes,
};
use crate::host::draft::{Draft, Flow, Halt, write};
use crate::host::firmware::bios;
use crate::host::firmware::mirror::{COMPONENTS, SETTINGS, is_due};
use crate::host::resources::{Freshness, section, status_write};
use crate::object::conditions::{self, yes};

/// The condition of a host whose cleaning has been asked for, and not yet seen accepted.
const CHANGE_REQUESTED: &str = "ChangeRequested";
pub const SOFTWARE_RAID: &str = "SoftwareRAID";

#[derive(Clone, Debug)]
pub struct Sent {
    node: Uuid,
    pub changes: Changes,
    /// What `status.provisioning.raid` is to become.
    raid: Option<RaidConfig>,
    stage: Stage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Stage {
    Accepted,
    Recorded,
    Failed,
}

/// The BIOS settings that a HostFirmwareSettings still asks for.
pub fn due_settings(resource: &Value) -> Vec<(String, Value)> {
    let spec: HostFirmwareSettingsSpec = section(resource, "spec").unwrap_or_default();
    if spec.settings.is_empty() {
        return Vec::new();
    }
    let status: HostFirmwareSettingsStatus = section(resource, "status").unwrap_or_default();
    let desired = spec.settings.into_iter().filter(|_| is_due(resource, &status.conditions));
    let unmet = desired.filter(|(name, desired)| !bios::is_met(desired, status.settings.get(name)));
    unmet.map(|(name, desired)| (name, json!(desired))).collect()
}

/// The images that a HostFirmwareComponents still asks for.
pub fn due_updates(resource: &Value) -> Vec<(String, String)> {
    let spec: HostFirmwareComponentsSpec = section(resource, "spec").unwrap_or_default();
    if spec.updates.is_empty() {
        return Vec::new();
    }
    let status: HostFirmwareComponentsStatus = section(resource, "status").unwrap_or_default();
    let is_owed = |update: &FirmwareUpdate| {
        is_due(resource, &status.conditions) && !status.updates.contains(update)
    };
    spec.updates.into_iter().filter(is_owed).map(|update| (update.component, update.url)).collect()
}

impl Draft<'_> {
    /// All that the firmware resources ask for.
    pub fn firmware_changes(&mut self, node: &Node, freshness: Freshness) -> Flow<Changes> {
        self.mirror_firmware(node, freshness)?;
        if self.lacks_firmware && (self.asks_for_any(SETTINGS)? || self.asks_for_any(COMPONENTS)?) {
            return self.stall_for("Ironic to show the server's BIOS settings and firmware");
        }
        let mut changes = Changes::default();
        changes.bios = self.resource(SETTINGS, freshness)?.map(due_settings).unwrap_or_default();
        changes.firmware =
            self.resource(COMPONENTS, freshness)?.map(due_updates).unwrap_or_default();
        Ok(changes)
    }

    pub fn expect_to_send(&mut self, node: &Node, changes: &Changes, raid: Option<RaidConfig>) {
        let (node, changes) = (node.status.uuid, changes.clone());
        self.sending = Some(Sent { node, changes, raid, stage: Stage::Accepted });
    }

    /// The reason of the condition, if it is there.
    pub fn announced(&self) -> Option<&str> {
        conditions::find(&self.status.conditions, CHANGE_REQUESTED).map(|it| it.reason.as_str())
    }

    /// Goes on once the record would be true even if the verb landed after a crash.
    pub fn announce_changes(&mut self) -> Flow<()> {
        let Some(Sent { changes, .. }) = self.sending.clone() else { return Ok(()) };
        self.edit_updates(|updates, wanted| {
            // Two images that are both listed for one component must not keep undoing each other.
            updates.retain(|old| {
                wanted.contains(old)
                    || changes.firmware.iter().all(|(part, _)| *part != old.component)
            });
        })?;
        if self.is_running() {
            return Ok(());
        }
        if let (Some(Raid::Hardware(_)), Some(built)) =
            (&changes.raid, &mut self.status.provisioning.raid)
        {
            built.hardware_volumes = Volumes::Null;
        }
        let is_said = self.announced().map(String::from);
        let reason = if matches!(changes.raid, Some(Raid::Software(_))) {
            SOFTWARE_RAID
        } else {
            "Hardware"
        };
        let has_controller_record = |raid: &Option<RaidConfig>| {
            raid.as_ref().is_some_and(|it| it.hardware_volumes.listed().is_some())
        };
        let is_stored = is_said.as_deref() == Some(reason)
            && has_controller_record(&self.status.provisioning.raid)
                == has_controller_record(&self.stored.provisioning.raid);
        self.memory.announced = true;
        if is_stored {
            return Ok(());
        }
        self.announce(reason);
        self.note("Waiting for Ironic to finish cleaning.".into());
        Err(Halt::Store)
    }

    /// Goes on once a cleaning that the last operator announced can no longer begin.
    pub fn await_late_changes(&mut self) -> Flow<()> {
        if self.announced().is_none() || self.memory.announced {
            return Ok(());
        }
        self.await_last_operator(self.seen.grace_ends)
    }

    fn announce(&mut self, reason: &'static str) {
        let (generation, now) = (self.host.metadata.generation, self.time());
        let message = "The server may not be as status.provisioning says.".into();
        conditions::set(
            &mut self.status.conditions,
            (CHANGE_REQUESTED, yes(reason), message),
            generation,
            &now,
        );
    }

    pub fn end_announcement(&mut self) {
        self.status.conditions.retain(|condition| condition.type_ != CHANGE_REQUESTED);
    }

    pub fn record_changes(&mut self, node: &Node) -> Flow<()> {
        let is_new = |sent: &&Sent| sent.node == node.status.uuid && sent.stage == Stage::Accepted;
        let Some(sent) = self.memory.sent.as_ref().filter(is_new).cloned() else { return Ok(()) };
        if !sent.changes.firmware.is_empty() {
            let flashed = sent.changes.firmware.iter().cloned();
            let flashed: Vec<_> =
                flashed.map(|(component, url)| FirmwareUpdate { component, url }).collect();
            self.edit_updates(|updates, _| {
                updates.retain(|old| !flashed.contains(old));
                updates.extend(flashed.iter().cloned());
            })?;
        }
        let raid = sent.raid.clone();
        self.memory.sent = Some(Sent { stage: Stage::Recorded, ..sent });
        if self.is_running() {
            return Ok(());
        }
        self.end_announcement();
        self.status.provisioning.raid = raid.or(self.status.provisioning.raid.take());
        self.note("Waiting for Ironic to finish cleaning.".into());
        Err(Halt::Store)
    }

    /// Takes back the record of the last changes, or of all if it is not known which those were.
    /// The caller must go on to store the status.
    pub fn forget_changes(&mut self) -> Flow<()> {
        let sent = self.memory.sent.clone();
        let was_sent = |old: &FirmwareUpdate| {
            sent.as_ref().is_none_or(|sent| {
                sent.changes.firmware.iter().any(|(part, _)| *part == old.component)
            })
        };
        self.edit_updates(|updates, _| updates.retain(|old| !was_sent(old)))?;
        match sent.as_ref().map(|sent| &sent.changes.raid) {
            _ if self.is_running() => {}
            Some(None) => {}
            Some(Some(Raid::Software(_))) => {
                self.announce(SOFTWARE_RAID);
                self.doubt_software_raid();
            }
            _ => self.doubt_raid(),
        }
        self.memory.sent = sent.map(|sent| Sent { stage: Stage::Failed, ..sent });
        Ok(())
    }

    /// Why these changes are not worth sending again at once, if the same have just been.
    pub fn had_no_effect(&self, changes: &Changes) -> Option<String> {
        let sent = self.memory.sent.as_ref().filter(|sent| sent.stage == Stage::Recorded)?;
        if changes.bios.is_empty() && !changes.is_empty() && *changes == sent.changes {
            return Some("The changes have just been made, but their record was not kept".into());
        }
        let unmoved = changes.bios.iter().filter(|desired| sent.changes.bios.contains(desired));
        let names: Vec<_> = unmoved.map(|(name, _)| name.as_str()).collect();
        (!names.is_empty()).then(|| {
            format!("The BIOS took these settings, but did not keep them: {}", names.join(", "))
        })
    }

    /// Goes on once `status.updates` holds what `edit` makes of it and of `spec.updates`, in any order.
    fn edit_updates(
        &self,
        edit: impl FnOnce(&mut Vec<FirmwareUpdate>, &[FirmwareUpdate]),
    ) -> Flow<()> {
        let Some(resource) = self.resource(COMPONENTS, Freshness::Cached)? else { return Ok(()) };
        let old: HostFirmwareComponentsStatus = section(resource, "status").unwrap_or_default();
        let mut new = old.clone();
        let spec: HostFirmwareComponentsSpec = section(resource, "spec").unwrap_or_default();
        edit(&mut new.updates, &spec.updates);
        if new.updates.len() == old.updates.len()
            && new.updates.iter().all(|it| old.updates.contains(it))
        {
            return Ok(());
        }
        new.last_updated = Some(self.time());
        write(status_write(COMPONENTS, resource, &old, &new))
    }
}
