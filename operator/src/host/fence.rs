//! Requests that may land late. Ironic's queue has no bound, so no wait is long enough; but a
//! request names its node by UUID, and a node that is made anew gets another.
//!
//! A request is in the stored record before it is sent, and leaves it with the next write after a
//! definite answer. What is in the record and cannot be vouched for is *stale* until the node goes.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use pyrite_api_spec::wire::Node;
use pyrite_api_spec::{PowerTarget, ProvisionState, Verb};
use pyrite_provisioner::ops::{self, Contents};
use pyrite_provisioner::{Call, marks};
use uuid::Uuid;

use crate::crd::{CredentialsStatus, HostState};
use crate::host::draft::Draft;
use crate::host::memory::{Hint, Memory, Scope};
use crate::host::progress::{Cause, Fenced, Interruption};
use crate::host::step::{Flow, Halt};

#[derive(Clone, Default)]
struct Fence {
    /// What this process put on the record itself, and has had an answer to whenever it sent it.
    vouched: BTreeSet<Fenced>,
    /// What is stale for each node. A restore of the cluster can take that off the record, and
    /// one of Ironic can bring a node back.
    stale: BTreeMap<Uuid, BTreeSet<Fenced>>,
    has_seen_node: bool,
    /// When the grace for our own last unanswered request to the BMC ends.
    grace_ends: Option<Timestamp>,
}

impl Hint for Fence {
    const SCOPE: Scope = Scope::Host;
}

pub fn fenced(call: &Call) -> Option<Fenced> {
    match call {
        Call::Power(_, PowerTarget::Off | PowerTarget::SoftOff) => return Some(Fenced::PowerOff),
        Call::Power(_, PowerTarget::Reboot | PowerTarget::SoftReboot) => {
            return Some(Fenced::Reboot);
        }
        Call::Patch(..) | Call::SetRaid(..) => return Some(Fenced::Patch),
        _ => {}
    }
    match call.verb()? {
        Verb::Inspect => Some(Fenced::Inspect),
        Verb::Provide => Some(Fenced::Provide),
        Verb::Clean => Some(Fenced::Clean),
        Verb::Active | Verb::Deploy | Verb::Rebuild => Some(Fenced::Deploy),
        Verb::Deleted | Verb::Undeploy => Some(Fenced::Undeploy),
        Verb::Adopt => Some(Fenced::Adopt),
        Verb::Service | Verb::Rescue | Verb::Unrescue | Verb::Unhold => Some(Fenced::Service),
        // At worst these make work fail or wait, and it is done again.
        Verb::Manage | Verb::Abort => None,
    }
}

/// Takes what has been answered off the record, and keeps the rest on it.
pub fn review(draft: &mut Draft) {
    let (fence, out) = (draft.memory.edit::<Fence>(), &mut draft.progress.out);
    out.retain(|request| !fence.vouched.contains(request));
    if let Ok(node) = draft.status.provisioning.id.parse() {
        out.extend(fence.stale.get(&node).into_iter().flatten());
        if !out.is_empty() {
            fence.stale.insert(node, out.clone());
        }
    }
}

/// Puts a request on the record. Doing so with a change of state saves a write before it is sent.
pub fn expect(draft: &mut Draft, request: Fenced) {
    if draft.progress.out.insert(request) {
        draft.memory.edit::<Fence>().vouched.insert(request);
    }
}

pub fn stale(draft: &Draft) -> Vec<Fenced> {
    draft.progress.out.difference(&draft.memory.get::<Fence>().vouched).copied().collect()
}

/// Whether the host is stored as in doubt, and its node would accept a stale request that does harm.
pub fn is_exposed(draft: &Draft, node: &Node) -> bool {
    let cause = draft.recorded.doubt.as_ref().map(|it| it.what);
    let harms: fn(Fenced) -> bool = match (cause, Contents::of(node)) {
        (Some(Cause::ExternallyProvisioned), Contents::Image) => Fenced::undeploys,
        // A restored database can take the node back to where the request was meant to meet it.
        (Some(Cause::ImageGone), Contents::Nothing | Contents::Unknown) => {
            Fenced::needs_free_server
        }
        _ => return false,
    };
    draft.names(node) && !ops::is_held_by_another(node) && stale(draft).into_iter().any(harms)
}

pub fn note_unanswered(memory: &mut Memory, call: &Call, grace_ends: Timestamp) {
    let fence = memory.edit::<Fence>();
    if let Some((request, node)) = fenced(call).zip(call.node()) {
        fence.vouched.remove(&request);
        fence.stale.entry(node).or_default().insert(request);
    }
    if call.is_for_bmc() {
        fence.grace_ends = Some(grace_ends);
    }
}

/// Until when a request for the BMC may still land: ours, or if `inherited` the last operator's.
pub fn grace_ends(draft: &Draft, inherited: bool) -> Option<Timestamp> {
    let ends =
        draft.memory.get::<Fence>().grace_ends.max(inherited.then_some(draft.seen.grace_ends));
    ends.filter(|ends| draft.seen.now < *ends)
}

/// baremetal-operator keeps no such record, and nor did version 1 of ours. So at first sight, a verb
/// that is due may have been sent already.
pub fn inherit(draft: &mut Draft, node: &Node) -> Flow<()> {
    use ProvisionState::{AdoptFailed, Available, Deleting, Manageable};
    if std::mem::replace(&mut draft.memory.edit::<Fence>().has_seen_node, true)
        || !draft.names(node)
    {
        return Ok(());
    }
    let state = node.status.provision_state;
    let can_undeploy = Contents::of(node).is_deployed() && state != Some(Deleting);
    let interrupted = draft.recorded.interrupted.as_ref().map(|it| it.what);
    let due = match (draft.state(), state) {
        _ if draft.progress.out.contains(&Fenced::Undeploy) => return Ok(()),
        (HostState::Deprovisioning, _) if can_undeploy => Fenced::PossibleUndeploy,
        _ if can_undeploy && interrupted == Some(Interruption::DeploymentUndone) => {
            Fenced::PossibleUndeploy
        }
        (HostState::Provisioning, Some(Available)) => Fenced::Deploy,
        (HostState::Preparing, Some(Manageable)) if draft.recorded.change.is_some() => {
            Fenced::Clean
        }
        (_, Some(Manageable | AdoptFailed)) if draft.is_running() => Fenced::Adopt,
        _ => return Ok(()),
    };
    if draft.progress.out.insert(due) { Err(Halt::Store) } else { Ok(()) }
}

/// Makes this the host's node. Nothing that was sent to another can reach it.
pub fn bind(draft: &mut Draft, node: &Node) {
    if !draft.names(node) {
        draft.status.provisioning.id = node.status.uuid.to_string();
        draft.status.tried_credentials = CredentialsStatus::default();
        (draft.progress.out, draft.progress.running, draft.progress.reboot_after) =
            Default::default();
        // The record of whoever made it ready for a deployment is lost.
        if Contents::of(node) == Contents::Nothing && marks::deployment(node).is_some() {
            draft.progress.out.insert(Fenced::Deploy);
        }
        let fence = draft.memory.edit::<Fence>();
        draft.progress.out.extend(fence.stale.get(&node.status.uuid).into_iter().flatten());
        fence.vouched.retain(|it| !draft.progress.out.contains(it));
        fence.has_seen_node = true;
    }
}
