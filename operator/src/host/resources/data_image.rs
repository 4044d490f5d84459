//! A DataImage: a virtual CD that is inserted, changed or ejected while its server is off.

use pyrite_api_spec::wire::{Node, VirtualMedia};
use pyrite_provisioner::{Call, ops};
use serde_json::Value;

use crate::crd::{DataImageError, DataImageStatus};
use crate::host::draft::Draft;
use crate::host::fence;
use crate::host::memory::{Hint, Memory, Scope};
use crate::host::objects::{self, Freshness, section, status_write};
use crate::host::observed::Fact;
use crate::host::step::{Flow, Halt, known, write};
use crate::object::meta;
use crate::seam::{Kind, Timer, Wake};
use crate::validate;

const KIND: Kind = Kind::DATA_IMAGE;

#[derive(Clone, Default)]
struct Disc {
    /// The one that Ironic last agreed to insert, or nothing if it was to eject it.
    sent: Option<String>,
    /// The server has run since this operator started, so no earlier one was changing its disc.
    has_run: bool,
}

impl Hint for Disc {
    const SCOPE: Scope = Scope::Host;
}

enum Drive {
    AsWanted,
    /// It must change, and cannot while the server runs.
    InUse,
    Failed(String),
}

/// Goes on once the server, which is off, has the disc that it should have.
pub fn require(draft: &mut Draft, node: &Node) -> Flow<()> {
    let Some(resource) = objects::resource(draft, KIND, Freshness::Live)? else { return Ok(()) };
    objects::own(draft, KIND, resource, &draft.seen.raw)?;
    if !objects::hold(draft, KIND, resource)? {
        return Ok(());
    }
    if let Some(waiting) = ops::occupation(node) {
        return draft.wait_for(waiting);
    }
    if serve(draft, node, resource)? {
        Ok(())
    } else {
        draft.wait_for("the DataImage, whose status says what failed")
    }
}

/// Holds a new DataImage, and lets a deleted one go as soon as that disturbs nothing.
pub fn sync(draft: &mut Draft) -> Flow<()> {
    let Some(resource) = objects::resource(draft, KIND, Freshness::Cached)? else { return Ok(()) };
    objects::own(draft, KIND, resource, &draft.seen.raw)?;
    if !objects::hold(draft, KIND, resource)? || !meta::is_terminating(resource) {
        return Ok(());
    }
    if objects::is_detached(draft) || draft.status.provisioning.id.is_empty() {
        return objects::let_go(draft, KIND, resource);
    }
    match objects::usable_node(draft)?.filter(|node| ops::occupation(node).is_none()) {
        Some(node) => serve(draft, node, resource).map(drop),
        None => Ok(()),
    }
}

/// Whether the drive is as it should be.
fn serve(draft: &mut Draft, node: &Node, resource: &Value) -> Flow<bool> {
    if objects::is_backing_off(draft, resource) {
        return Ok(false);
    }
    let old: DataImageStatus = section(resource, "status").unwrap_or_default();
    let mut new = old.clone();
    let verdict = match look_at_drive(draft, node, resource, &mut new.attached_image.url)? {
        Ok(call) if new == old => {
            // An eject that is still on its way would take the new disc out.
            let grace = fence::grace_ends(draft, !draft.memory.get::<Disc>().has_run);
            if let (Call::InsertDisc(..), Some(ends)) = (&call, grace) {
                draft.note("Waiting for an earlier request, which may be on its way.");
                return Err(Halt::Rest(Wake::At(ends, Timer::Work)));
            }
            return Err(Halt::Call(call));
        }
        Ok(_) => None,
        Err(verdict) => Some(verdict),
    };
    match &verdict {
        Some(Drive::Failed(_) | Drive::AsWanted)
            if meta::is_terminating(resource) && new.attached_image.url.is_empty() =>
        {
            draft.memory.edit::<Disc>().sent = None;
            return objects::let_go(draft, KIND, resource).map(|()| true);
        }
        Some(Drive::Failed(why)) => {
            new.error = DataImageError {
                count: old.error.count.saturating_add(1),
                message: draft.redact(why),
            };
            draft.memory.edit::<Disc>().sent = None;
            objects::back_off(draft, resource);
        }
        Some(Drive::AsWanted) => {
            new.error = DataImageError::default();
            draft.memory.edit::<Disc>().sent = None;
            objects::end_backoff(draft, resource);
        }
        Some(Drive::InUse) | None => {}
    }
    if new != old {
        new.last_reconciled = Some(draft.time());
        return write(status_write(KIND, resource, &old, &new));
    }
    Ok(matches!(verdict, Some(Drive::AsWanted)))
}

/// Corrects `attached`, and gives the next call or why there is none.
fn look_at_drive(
    draft: &Draft,
    node: &Node,
    resource: &Value,
    attached: &mut String,
) -> Flow<Result<Call, Drive>> {
    let (uuid, url) = (node.status.uuid, resource["spec"]["url"].as_str().unwrap_or_default());
    let wanted = if meta::is_terminating(resource) { "" } else { url };
    let failed = |why: String| Ok(Err(Drive::Failed(why)));
    if let Some(fault) =
        validate::data_image_faults(resource).first().filter(|_| !wanted.is_empty())
    {
        return failed(fault.to_string());
    }
    let drives = match known(draft.seen.facts.media.as_ref(), || Fact::Media(uuid))? {
        Ok(drives) => drives,
        Err(why) => return failed(format!("The virtual media cannot be read: {why}")),
    };
    let is_full = |drive: &&VirtualMedia| drive.inserted == Some(true);
    let discs: Vec<_> =
        drives.iter().filter(is_full).map(|it| it.image.as_deref().unwrap_or_default()).collect();
    let sent = draft.memory.get::<Disc>().sent;
    match (&sent, &node.status.last_error) {
        (Some(_), Some(why)) => return failed(why.clone()),
        (Some(sent), None) if !sent.is_empty() && discs.is_empty() => {
            return failed("The BMC did not insert the disc".into());
        }
        (Some(sent), None) => attached.clone_from(sent),
        (None, _) if discs.is_empty() => attached.clear(),
        (None, _) if discs.contains(&url) => url.clone_into(attached),
        (None, _) => {}
    }
    // Ironic may serve its own copy under this name, which does not tell what it was made from.
    let is_unrecorded = sent.is_none()
        && attached.is_empty()
        && discs.iter().any(|disc| disc.contains(&format!("cdrom-{uuid}")));
    let call = match attached.is_empty() && !is_unrecorded {
        _ if attached == wanted && !is_unrecorded => return Ok(Err(Drive::AsWanted)),
        _ if draft.is_running() && !ops::is_off(node) => return Ok(Err(Drive::InUse)),
        true => Call::InsertDisc(uuid, wanted.into()),
        false => Call::EjectDisc(uuid),
    };
    match draft.refusal(&call) {
        Some(why) => failed(format!("Ironic would not {call}: {why}")),
        None => Ok(Ok(call)),
    }
}

/// An adoption can empty the drive of a running server, so the disc that it had is put back.
pub fn restore(draft: &mut Draft, node: &Node) -> Flow<()> {
    let Some(resource) = objects::resource(draft, KIND, Freshness::Cached)? else { return Ok(()) };
    let status: DataImageStatus = section(resource, "status").unwrap_or_default();
    let (uuid, url) = (node.status.uuid, status.attached_image.url);
    if url.is_empty() || meta::is_terminating(resource) || draft.memory.get::<Disc>().sent.is_some()
    {
        return Ok(());
    }
    if let Some(waiting) = ops::occupation(node) {
        return draft.wait_for(waiting);
    }
    let drives = known(draft.seen.facts.media.as_ref(), || Fact::Media(uuid))?;
    let is_empty = drives.as_ref().is_ok_and(|it| it.iter().all(|it| it.inserted != Some(true)));
    let call = Call::InsertDisc(uuid, url);
    if is_empty && draft.refusal(&call).is_none() { Err(Halt::Call(call)) } else { Ok(()) }
}

/// While the server runs, nothing is being done to its drive.
pub fn note_server_on(draft: &mut Draft) {
    *draft.memory.edit() = Disc { sent: None, has_run: true };
}

pub fn note_accepted(memory: &mut Memory, call: &Call) {
    match call {
        Call::InsertDisc(_, url) => memory.edit::<Disc>().sent = Some(url.clone()),
        Call::EjectDisc(_) => memory.edit::<Disc>().sent = Some(String::new()),
        _ => {}
    }
}
