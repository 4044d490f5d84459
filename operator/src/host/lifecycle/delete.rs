//! Deleting a host: which way it takes, and letting go of all that it held.

use pyrite_provisioner::ops::Contents;

use crate::crd::{ErrorType, HostState};
use crate::host::draft::Draft;
use crate::host::incident::BadInput;
use crate::host::lifecycle::{deprovision, detach, power, register, resolve};
use crate::host::observed::Fact;
use crate::host::progress::Cause;
use crate::host::resources::subscriptions;
use crate::host::step::{Flow, edit, known, write};
use crate::host::transitions::Why;
use crate::host::{errors, evidence, objects};
use crate::object::annotations::FORCE_DELETE;
use crate::object::meta::{self, HOST_FINALIZER};
use crate::seam::{Kind, Request};

/// Goes on unless a deletion has just been asked for.
pub fn begin(draft: &mut Draft) -> Flow<()> {
    use HostState::{
        Deleting, Deprovisioning, PoweringOffBeforeDelete, Provisioned, Provisioning, Registering,
        Unmanaged,
    };
    let (desired, state) = (draft.desired, draft.state());
    if !desired.is_terminating() || state == Deleting {
        return Ok(());
    }
    // The annotation alone decides: the status may not have caught up with it. Without it, the host
    // is attached again first, and then deleted like any other.
    if desired.detach().map_or(draft.was_detached(), |it| it.delay_deletion) {
        return Ok(());
    }
    if desired.detach().is_some() {
        if draft.is_stable() {
            // In `deleting` nothing would show any more that `force` must not interrupt.
            detach::remove_node(draft)?;
        }
        return draft.enter(Why::LeftAlone);
    }
    if desired.is_abandoned() {
        let why = format!("{FORCE_DELETE} is set, so the server may stay on and keep its data");
        return errors::give_up(draft, Why::LeftAlone, &why);
    }
    let is_spared =
        desired.is_external() && matches!(state, Provisioning | Provisioned | Deprovisioning);
    match state {
        HostState::None | Unmanaged => return draft.enter(Why::Deleted),
        Registering if !has_node_at_work(draft)? => return draft.enter(Why::Deleted),
        Deprovisioning | PoweringOffBeforeDelete if !is_spared => return Ok(()),
        _ => {}
    }
    // The next state would no longer say what the server is expected to hold.
    let node = draft.node()?;
    resolve::require_certainty(draft, node)?;
    match node {
        _ if is_spared => draft.enter(Why::DeletedExternal),
        _ if state == Registering => draft.enter(Why::DeletedAtWork),
        Some(node) if matches!(state, Provisioning | Provisioned) => {
            deprovision::begin(draft, node, Why::Deleted)
        }
        _ => draft.enter(Why::Deleted),
    }
}

/// A restored status can be behind its node, whose server may be on or in use by now.
fn has_node_at_work(draft: &mut Draft) -> Flow<bool> {
    let own = draft.node()?.filter(|node| evidence::is_ours(draft, node));
    let had_one = draft.recorded.doubt.as_ref().is_some_and(|it| it.what == Cause::UnexpectedImage);
    Ok(had_one || own.is_some_and(|it| Contents::of(it).is_deployed() || evidence::has_a_past(it)))
}

/// Only a status annotation from a host that was being deleted can lead here without one.
fn require_deletion(draft: &mut Draft) -> Flow<()> {
    if draft.desired.is_terminating() {
        return Ok(());
    }
    // The status still shows the server's power.
    draft.node()?;
    let why = format!("the state is `{}`, but the host has not been deleted", draft.state());
    errors::reject(draft, ErrorType::Registration, BadInput::new(why))
}

pub fn power_off(draft: &mut Draft) -> Flow {
    require_deletion(draft)?;
    if !draft.desired.spec.disable_power_off {
        errors::give_up_after_failures(draft, Why::LeftAlone, "its server may still be on")?;
        let node = register::node(draft)?;
        power::stop_everything(draft, node)?;
    }
    draft.enter(Why::PoweredOff)
}

pub fn finish(draft: &mut Draft) -> Flow {
    require_deletion(draft)?;
    if !draft.desired.is_abandoned() {
        subscriptions::sync(draft)?;
    }
    detach::remove_node(draft)?;
    for (kind, key) in meta::held_objects(&draft.seen.raw) {
        release(draft, kind, &key.name)?;
    }
    edit(meta::without_finalizer(&draft.seen.raw, HOST_FINALIZER))
}

fn release(draft: &Draft, kind: Kind, name: &str) -> Flow<()> {
    let shared = || known(draft.seen.facts.shared.get(name), || Fact::Shared(name.into()));
    if kind == Kind::SECRET && (!meta::is_object_name(name) || *shared()?) {
        return Ok(());
    }
    let finalizer = meta::finalizer_of(kind);
    // A resource that the cache has yet to see is released as a leftover.
    let held = match kind {
        Kind::SECRET => objects::live_object(draft, kind, name)?,
        _ => objects::object(draft, kind, name)?,
    };
    match held.filter(|held| meta::has_finalizer(held, finalizer)) {
        Some(held) => write(Request::Update(kind, meta::without_finalizer(held, finalizer))),
        None => Ok(()),
    }
}
