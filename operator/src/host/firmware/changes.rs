//! The account of RAID, BIOS and firmware changes, which preparing and servicing share.
//!
//! What a change would undo is taken off the record before it is sent. The change is recorded once
//! Ironic has accepted it, and that is taken back if it fails. So a crash can repeat a change, but
//! the record never claims what a late request has undone.

use pyrite_api_spec::Verb;
use pyrite_api_spec::wire::Node;
use pyrite_provisioner::ops::{Changes, Raid};
use pyrite_provisioner::{Call, Next};
use serde_json::{Value, json};
use uuid::Uuid;

use crate::crd::{
    ErrorType, FirmwareUpdate, HostFirmwareComponentsSpec, HostFirmwareComponentsStatus,
    HostFirmwareSettingsSpec, HostFirmwareSettingsStatus, RaidConfig, Volumes,
};
use crate::host::draft::Draft;
use crate::host::firmware::mirror::{self, COMPONENTS, SETTINGS, is_due};
use crate::host::firmware::{bios, raid};
use crate::host::memory::{Hint, Memory, Scope};
use crate::host::objects::{self, Freshness, section, status_write};
use crate::host::operation;
use crate::host::progress::Change;
use crate::host::step::{Flow, Halt, write};

#[derive(Clone, Default)]
struct Account {
    /// It becomes `sent` if Ironic accepts the verb.
    sending: Option<Sent>,
    sent: Option<Sent>,
}

impl Hint for Account {
    const SCOPE: Scope = Scope::State;
}

#[derive(Clone, Debug)]
struct Sent {
    node: Uuid,
    changes: Changes,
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
fn due_settings(resource: &Value) -> Vec<(String, Value)> {
    let spec: HostFirmwareSettingsSpec = section(resource, "spec").unwrap_or_default();
    if spec.settings.is_empty() {
        return Vec::new();
    }
    let status: HostFirmwareSettingsStatus = section(resource, "status").unwrap_or_default();
    let wanted = spec.settings.into_iter().filter(|_| is_due(resource, &status.conditions));
    let unmet = wanted.filter(|(name, value)| !bios::is_met(value, status.settings.get(name)));
    unmet.map(|(name, value)| (name, json!(value))).collect()
}

/// The images that a HostFirmwareComponents still asks for.
fn due_updates(resource: &Value) -> Vec<(String, String)> {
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

/// All that the two firmware resources ask for.
pub fn due(draft: &mut Draft, node: &Node, freshness: Freshness) -> Flow<Changes> {
    if !mirror::sync(draft, node, freshness)?
        && (mirror::asks_for_any(draft, SETTINGS)? || mirror::asks_for_any(draft, COMPONENTS)?)
    {
        return draft.stall_for("Ironic to show the server's BIOS settings and firmware");
    }
    let mut changes = Changes::default();
    changes.bios =
        objects::resource(draft, SETTINGS, freshness)?.map(due_settings).unwrap_or_default();
    changes.firmware =
        objects::resource(draft, COMPONENTS, freshness)?.map(due_updates).unwrap_or_default();
    Ok(changes)
}

/// Follows the operation that makes these changes. Before its verb goes out, the record is made
/// such that it would be true even if the verb landed after a crash.
pub fn follow(
    draft: &mut Draft,
    node: &Node,
    (changes, raid): (Changes, Option<RaidConfig>),
    next: Next,
    kind: ErrorType,
) -> Flow<()> {
    let flow = operation::follow(draft, next, kind);
    if !matches!(&flow, Err(Halt::Call(call)) if carries_changes(call)) {
        return flow;
    }
    edit_updates(draft, |updates, wanted| {
        // Two images that are both listed for one component must not keep undoing each other.
        updates.retain(|old| {
            wanted.contains(old) || changes.firmware.iter().all(|(part, _)| *part != old.component)
        });
    })?;
    if let (Some(Raid::Hardware(_)), Some(built)) =
        (&changes.raid, &mut draft.status.provisioning.raid)
    {
        built.hardware_volumes = Volumes::Null;
    }
    if !draft.is_running() {
        let is_software = matches!(changes.raid, Some(Raid::Software(_)));
        draft.progress.change =
            Some(if is_software { Change::SoftwareRaid } else { Change::Hardware });
    }
    let sent = Sent { node: node.status.uuid, changes, raid, stage: Stage::Accepted };
    draft.memory.edit::<Account>().sending = Some(sent);
    flow
}

fn carries_changes(call: &Call) -> bool {
    matches!(call.verb(), Some(Verb::Clean | Verb::Service))
}

pub fn note_accepted(memory: &mut Memory, call: &Call) {
    if carries_changes(call) {
        let account = memory.edit::<Account>();
        account.sent = account.sending.take();
    }
}

/// Whether this process has sent changes in the host's present state, and so knows which.
pub fn are_known(draft: &Draft) -> bool {
    draft.memory.get::<Account>().sent.is_some()
}

pub fn close(draft: &mut Draft) {
    if are_known(draft) {
        *draft.memory.edit() = Account::default();
    }
}

pub fn record(draft: &mut Draft, node: &Node) -> Flow<()> {
    let is_new = |sent: &Sent| sent.node == node.status.uuid && sent.stage == Stage::Accepted;
    let Some(sent) = draft.memory.get::<Account>().sent.filter(is_new) else { return Ok(()) };
    if !sent.changes.firmware.is_empty() {
        let flashed = sent.changes.firmware.iter().cloned();
        let flashed: Vec<_> =
            flashed.map(|(component, url)| FirmwareUpdate { component, url }).collect();
        edit_updates(draft, |updates, _| {
            updates.retain(|old| !flashed.contains(old));
            updates.extend(flashed.iter().cloned());
        })?;
    }
    let raid = sent.raid.clone();
    draft.memory.edit::<Account>().sent = Some(Sent { stage: Stage::Recorded, ..sent });
    if draft.is_running() {
        return Ok(());
    }
    draft.progress.change = None;
    draft.status.provisioning.raid = raid.or(draft.status.provisioning.raid.take());
    draft.note("Waiting for Ironic to finish cleaning.");
    Err(Halt::Store)
}

/// Takes back the record of the last changes, or of all if it is not known which those were.
/// The caller must go on to store the status.
pub fn forget(draft: &mut Draft) -> Flow<()> {
    let sent = draft.memory.get::<Account>().sent;
    let was_sent = |old: &FirmwareUpdate| {
        sent.as_ref()
            .is_none_or(|sent| sent.changes.firmware.iter().any(|(part, _)| *part == old.component))
    };
    edit_updates(draft, |updates, _| updates.retain(|old| !was_sent(old)))?;
    match sent.as_ref().map(|sent| &sent.changes.raid) {
        _ if draft.is_running() => {}
        Some(None) => {}
        Some(Some(Raid::Software(_))) => {
            draft.progress.change = Some(Change::SoftwareRaid);
            raid::distrust_software(draft);
        }
        _ => raid::distrust(draft),
    }
    draft.memory.edit::<Account>().sent = sent.map(|sent| Sent { stage: Stage::Failed, ..sent });
    Ok(())
}

/// Why these changes are not worth sending again at once, if the same have just been.
pub fn had_no_effect(draft: &Draft, changes: &Changes) -> Option<String> {
    let sent = draft.memory.get::<Account>().sent.filter(|sent| sent.stage == Stage::Recorded)?;
    if changes.bios.is_empty() && !changes.is_empty() && *changes == sent.changes {
        return Some("The changes have just been made, but their record was not kept".into());
    }
    let unmoved = changes.bios.iter().filter(|setting| sent.changes.bios.contains(setting));
    let names: Vec<_> = unmoved.map(|(name, _)| name.as_str()).collect();
    (!names.is_empty()).then(|| {
        format!("The BIOS took these settings, but did not keep them: {}", names.join(", "))
    })
}

/// Goes on once `status.updates` holds what `edit` makes of it and of `spec.updates`, in any order.
fn edit_updates(
    draft: &Draft,
    edit: impl FnOnce(&mut Vec<FirmwareUpdate>, &[FirmwareUpdate]),
) -> Flow<()> {
    let Some(resource) = objects::resource(draft, COMPONENTS, Freshness::Cached)? else {
        return Ok(());
    };
    let old: HostFirmwareComponentsStatus = section(resource, "status").unwrap_or_default();
    let mut new = old.clone();
    let spec: HostFirmwareComponentsSpec = section(resource, "spec").unwrap_or_default();
    edit(&mut new.updates, &spec.updates);
    if new.updates.len() == old.updates.len()
        && new.updates.iter().all(|it| old.updates.contains(it))
    {
        return Ok(());
    }
    new.last_updated = Some(draft.time());
    write(status_write(COMPONENTS, resource, &old, &new))
}
