//! Servicing: BIOS settings and firmware for a server that runs an image, in the course of a reboot.

use pyrite_api_spec::ProvisionState;
use pyrite_api_spec::wire::Node;
use pyrite_provisioner::ops::{self, Activity, Changes};

use crate::crd::{ErrorType, HostUpdatePolicySpec, OperationalStatus, UpdatePolicy};
use crate::host::draft::Draft;
use crate::host::firmware::changes;
use crate::host::firmware::mirror::{self, COMPONENTS, SETTINGS};
use crate::host::inputs::agent::{self, Agent};
use crate::host::objects::{self, Freshness, section};
use crate::host::step::{Flow, Halt};
use crate::object::Event;
use crate::seam::Kind;

const ERROR: ErrorType = ErrorType::Servicing;

/// What a node shows of servicing, whoever asked for it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Work {
    Idle,
    UnderWay,
    Failed,
}

impl Work {
    fn of(node: &Node) -> Self {
        match node.status.provision_state {
            Some(ProvisionState::ServiceFailed) => Self::Failed,
            _ if Activity::of(&node.status) == Some(Activity::Servicing) => Self::UnderWay,
            _ => Self::Idle,
        }
    }
}

/// Whether unfinished servicing is hidden by another error. One that may yet end well is not owed,
/// or a later edit could reboot a running server.
pub fn is_owed(draft: &Draft) -> bool {
    let is_hidden = draft.progress.servicing
        && draft.status.operational_status == OperationalStatus::Error
        && draft.status.error_type != Some(ERROR);
    let was_unfinished = draft.stored.error_type == Some(ERROR) || draft.recorded.servicing_owed;
    let may_end_well = |node: &Node| {
        node.status.provision_state == Some(ProvisionState::Active)
            || Work::of(node) == Work::UnderWay
    };
    let is_cut_short =
        draft.seen.facts.node.is_some() && !draft.node_as_seen().is_some_and(may_end_well);
    is_hidden && (was_unfinished || is_cut_short)
}

pub fn has_begun(draft: &Draft) -> bool {
    draft.progress.servicing || draft.progress.servicing_open
}

/// Before the host loses sight of its servicing. Only the node shows how that has ended, and the
/// record must not outlive it unproven.
pub fn conclude(draft: &mut Draft, node: Option<&Node>) -> Flow<()> {
    if !has_begun(draft) {
        return Ok(());
    }
    draft.progress.servicing_open = false;
    let Some(node) = node.filter(|it| it.status.provision_state == Some(ProvisionState::Active))
    else {
        return changes::forget(draft);
    };
    changes::record(draft, node)?;
    changes::close(draft);
    match draft.status.error_type {
        _ if !draft.progress.servicing => Err(Halt::Store),
        Some(_) => Ok(()),
        None => end(draft, None),
    }
}

/// Notes that servicing has ended well behind another error, while the node is there to show it.
pub fn conclude_if_over(draft: &mut Draft) -> Flow<()> {
    if !draft.progress.servicing_open || draft.progress.servicing {
        return Ok(());
    }
    let is_active = |node: &&Node| node.status.provision_state == Some(ProvisionState::Active);
    match draft.node()?.filter(is_active).filter(|node| draft.names(node)) {
        None => Ok(()),
        node => conclude(draft, node),
    }
}

/// Whether the node shows a failure that the host has no record of, as after a restore of Ironic.
/// Every way out of it can reboot a server that is to stay on.
pub fn is_unexplained(draft: &Draft, node: &Node) -> bool {
    Work::of(node) == Work::Failed && !has_begun(draft) && draft.wants_power()
}

/// Goes on once no servicing is due or under way. It begins only if the server `is_due` to come on.
pub fn sync(draft: &mut Draft, node: &Node, is_due: bool) -> Flow<()> {
    let (work, servicing) = (Work::of(node), draft.progress.servicing);
    draft.progress.servicing_open &= work != Work::Idle;
    if work == Work::Idle && !servicing && !is_due {
        changes::record(draft, node)?;
        changes::close(draft);
        return Ok(());
    }
    // A reboot is often asked for just after the change that it is to apply, and a cache that
    // lags behind that change must not call the servicing off.
    let freshness = if is_due || servicing { Freshness::Live } else { Freshness::Cached };
    let policy = objects::resource(draft, Kind::UPDATE_POLICY, freshness)?;
    let is_ours = has_begun(draft)
        || work == Work::Failed && (is_due || !draft.wants_power() && policy.is_some());
    if !is_ours && (policy.is_none() || work != Work::Idle) {
        return Ok(());
    }
    // The last operator may have recorded a retry, and died before it cleared the old error.
    if work != Work::Failed {
        changes::record(draft, node)?;
    } else if draft.status.error_type != Some(ERROR) || !changes::are_known(draft) {
        changes::forget(draft)?;
    }
    let policy = policy.and_then(|it| section(it, "spec").ok()).unwrap_or_default();
    let allowed = allowed_changes(draft, node, &policy, freshness)?;
    let is_wanted = allowed.is_some();
    let wanted = allowed.unwrap_or_default();

    let in_vain = changes::had_no_effect(draft, &wanted).filter(|_| work == Work::Idle);
    let goes_on = match work {
        Work::UnderWay => true,
        // A server can be switched off, and so fenced, whatever became of its firmware.
        Work::Failed => draft.wants_power(),
        // Once begun it lasts until nothing is owed, so a lost reply or a crash loses no change.
        Work::Idle => {
            (is_due || servicing && draft.wants_power())
                && !wanted.is_empty()
                && in_vain.is_none()
                && !matches!(agent::choose(draft)?, Agent::Unusable(_))
        }
    };
    if !goes_on {
        if work == Work::Failed {
            note_failure(draft, node);
        }
        return end(draft, in_vain);
    }
    if !std::mem::replace(&mut draft.progress.servicing, true) {
        draft.clear_error();
        draft.note("Waiting for Ironic to finish servicing.");
        return Err(Halt::Store);
    }
    let next = if is_wanted { ops::service(node, &wanted) } else { ops::stop_servicing(node) };
    changes::follow(draft, node, (wanted, None), next, ERROR)
}

/// The due changes that the policy allows. `None` if it allows nothing that is listed, met or not.
fn allowed_changes(
    draft: &mut Draft,
    node: &Node,
    policy: &HostUpdatePolicySpec,
    freshness: Freshness,
) -> Flow<Option<Changes>> {
    let [settings, updates] = [policy.firmware_settings, policy.firmware_updates]
        .map(|it| it == Some(UpdatePolicy::OnReboot));
    let mut due = changes::due(draft, node, freshness)?;
    due.bios.retain(|_| settings);
    due.firmware.retain(|_| updates);
    let is_wanted = settings && mirror::asks_for_any(draft, SETTINGS)?
        || updates && mirror::asks_for_any(draft, COMPONENTS)?;
    Ok(is_wanted.then_some(due))
}

fn note_failure(draft: &mut Draft, node: &Node) {
    let why = draft.redact(node.status.last_error.as_deref().unwrap_or("see Ironic's log"));
    draft.note("Servicing has failed, and waits for the server to be wanted on.");
    draft.events.extend(draft.progress.servicing.then(|| Event::of_error(ERROR, &why)));
}

/// Goes on once the status no longer says that the host is being serviced.
fn end(draft: &mut Draft, in_vain: Option<String>) -> Flow<()> {
    if !std::mem::take(&mut draft.progress.servicing) {
        return Ok(());
    }
    draft.events.extend(in_vain.map(|why| Event::warning("SettingsNotApplied", why)));
    draft.forget_errors();
    Err(Halt::Store)
}
