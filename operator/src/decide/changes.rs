//! The account of RAID, BIOS and firmware changes, which preparing and servicing share.
//!
//! As with baremetal-operator, a change is recorded once Ironic has accepted it, and the record is
//! taken back if it fails. A crash in between repeats the change, and never loses it.

use pyrite_api_spec::wire::Node;
use pyrite_provisioner::ops::{Changes, Raid};
use serde_json::{Value, json};
use uuid::Uuid;

use super::bios;
use super::companions::{Freshness, section, status_write};
use super::draft::{Draft, Flow, Halt, write};
use super::firmware::{COMPONENTS, SETTINGS, is_due};
use crate::crd::{
    FirmwareUpdate, HostFirmwareComponentsSpec, HostFirmwareComponentsStatus,
    HostFirmwareSettingsSpec, HostFirmwareSettingsStatus, RaidConfig,
};

#[derive(Clone, Debug)]
pub struct Sent {
    node: Uuid,
    pub changes: Changes,
    /// `status.provisioning.raid`, before and after.
    raid: [Option<RaidConfig>; 2],
    stage: Stage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Stage {
    Accepted,
    Recorded,
    Failed,
}

/// The BIOS settings that a HostFirmwareSettings still asks for.
pub(super) fn due_settings(twin: &Value) -> Vec<(String, Value)> {
    let spec: HostFirmwareSettingsSpec = section(twin, "spec").unwrap_or_default();
    if spec.settings.is_empty() {
        return Vec::new();
    }
    let status: HostFirmwareSettingsStatus = section(twin, "status").unwrap_or_default();
    let wishes = spec.settings.into_iter().filter(|_| is_due(twin, &status.conditions));
    let unmet = wishes.filter(|(name, wish)| !bios::is_met(wish, status.settings.get(name)));
    unmet.map(|(name, wish)| (name, json!(wish))).collect()
}

/// The images that a HostFirmwareComponents still asks for.
pub(super) fn due_updates(twin: &Value) -> Vec<(String, String)> {
    let spec: HostFirmwareComponentsSpec = section(twin, "spec").unwrap_or_default();
    if spec.updates.is_empty() {
        return Vec::new();
    }
    let status: HostFirmwareComponentsStatus = section(twin, "status").unwrap_or_default();
    let is_owed = |update: &FirmwareUpdate| {
        is_due(twin, &status.conditions) && !status.updates.contains(update)
    };
    spec.updates.into_iter().filter(is_owed).map(|update| (update.component, update.url)).collect()
}

impl Draft<'_> {
    /// All that the firmware twins ask for.
    pub(super) fn firmware_changes(&mut self, node: &Node, freshness: Freshness) -> Flow<Changes> {
        self.mirror_firmware(node, freshness)?;
        if self.lacks_firmware && (self.has_wishes(SETTINGS)? || self.has_wishes(COMPONENTS)?) {
            return self.stall_for("Ironic to show the server's BIOS settings and firmware");
        }
        let mut changes = Changes::default();
        changes.bios = self.twin(SETTINGS, freshness)?.map(due_settings).unwrap_or_default();
        changes.firmware = self.twin(COMPONENTS, freshness)?.map(due_updates).unwrap_or_default();
        Ok(changes)
    }

    pub(super) fn expect_to_send(
        &mut self,
        node: &Node,
        changes: &Changes,
        raid: Option<RaidConfig>,
    ) {
        let (node, changes) = (node.status.uuid, changes.clone());
        let raid = [self.status.provisioning.raid.clone(), raid];
        self.sending = Some(Sent { node, changes, raid, stage: Stage::Accepted });
    }

    pub(super) fn record_changes(&mut self, node: &Node) -> Flow<()> {
        let is_new = |sent: &Sent| sent.node == node.status.uuid && sent.stage == Stage::Accepted;
        let Some(sent) = self.memory.sent.clone().filter(is_new) else { return Ok(()) };
        if !sent.changes.firmware.is_empty() {
            let flashed = sent.changes.firmware.iter().cloned();
            let flashed: Vec<_> =
                flashed.map(|(component, url)| FirmwareUpdate { component, url }).collect();
            self.edit_updates(|updates, wanted| {
                // Two images that are both listed for one component must not keep undoing each other.
                let replaces = |new: &FirmwareUpdate, old: &FirmwareUpdate| {
                    new == old
                        || new.component == old.component
                            && !(wanted.contains(new) && wanted.contains(old))
                };
                updates.retain(|old| !flashed.iter().any(|new| replaces(new, old)));
                updates.extend(flashed.iter().cloned());
            })?;
        }
        let [_, raid] = sent.raid.clone();
        self.memory.sent = Some(Sent { stage: Stage::Recorded, ..sent });
        if raid.is_none() {
            return Ok(());
        }
        self.status.provisioning.raid = raid;
        self.note("Waiting for Ironic to finish cleaning.".into());
        Err(Halt::Store)
    }

    /// Takes back the record of the last changes, or of all if it is not known which those were.
    /// The caller must go on to store the status.
    pub(super) fn forget_changes(&mut self) -> Flow<()> {
        let sent = self.memory.sent.clone();
        let was_sent = |old: &FirmwareUpdate| {
            sent.as_ref().is_none_or(|sent| {
                sent.changes.firmware.iter().any(|(part, _)| *part == old.component)
            })
        };
        self.edit_updates(|updates, _| updates.retain(|old| !was_sent(old)))?;
        match sent.as_ref().map(|sent| (&sent.changes.raid, &sent.raid)) {
            _ if self.is_running() => {}
            Some((None, _)) => {}
            Some((Some(Raid::Software(none)), [before, _])) if none.is_empty() => {
                self.status.provisioning.raid.clone_from(before);
            }
            _ => self.doubt_raid(),
        }
        self.memory.sent = sent.map(|sent| Sent { stage: Stage::Failed, ..sent });
        Ok(())
    }

    /// Why these BIOS settings are not worth sending again at once, if the same have just been.
    pub(super) fn had_no_effect(&self, changes: &Changes) -> Option<String> {
        let sent = self.memory.sent.as_ref().filter(|sent| sent.stage == Stage::Recorded)?;
        let unmoved = changes.bios.iter().filter(|wish| sent.changes.bios.contains(wish));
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
        let Some(twin) = self.twin(COMPONENTS, Freshness::Cached)? else { return Ok(()) };
        let old: HostFirmwareComponentsStatus = section(twin, "status").unwrap_or_default();
        let mut new = old.clone();
        let spec: HostFirmwareComponentsSpec = section(twin, "spec").unwrap_or_default();
        edit(&mut new.updates, &spec.updates);
        if new.updates.len() == old.updates.len()
            && new.updates.iter().all(|it| old.updates.contains(it))
        {
            return Ok(());
        }
        new.last_updated = Some(self.time());
        write(status_write(COMPONENTS, twin, &old, &new))
    }
}
