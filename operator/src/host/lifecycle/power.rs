//! One change of a server's power, followed until the server obeys.

use jiff::{SignedDuration, Timestamp};
use pyrite_api_spec::wire::Node;
use pyrite_api_spec::{PowerTarget, ProvisionState};
use pyrite_provisioner::ops::{self, Power};
use pyrite_provisioner::{Call, Next};

use crate::backoff::after;
use crate::crd::ErrorType;
use crate::host::draft::Draft;
use crate::host::memory::{Hint, Memory, Scope};
use crate::host::objects::{self, Freshness};
use crate::host::step::{Flow, Halt};
use crate::host::{errors, operation};
use crate::seam::{Kind, Timer, Wake};

const ERROR: ErrorType = ErrorType::PowerManagement;
/// Ironic reads the power state every minute or two, unless its power sync is turned off.
const LONGEST_WAIT_FOR_READING: SignedDuration = SignedDuration::from_mins(5);

/// Ironic accepted a request to switch the server on (true), or off for good or for a reboot.
#[derive(Clone, Default)]
struct Accepted(Option<bool>);

impl Hint for Accepted {
    const SCOPE: Scope = Scope::Attempt;
}

/// Since when the host has waited for Ironic to read the power state.
#[derive(Clone, Default)]
struct UnknownSince(Option<Timestamp>);

impl Hint for UnknownSince {
    const SCOPE: Scope = Scope::Host;
}

pub fn note_accepted(memory: &mut Memory, call: &Call) {
    if let Call::Power(_, target) = call {
        *memory.edit() = Accepted(Some(*target == PowerTarget::On));
    }
}

pub fn request(draft: &Draft, target: PowerTarget) -> Power {
    match draft.memory.get::<Accepted>().0 {
        Some(on) if on == (target == PowerTarget::On) => Power::Requested(target),
        _ => Power::Wanted(target),
    }
}

/// Whether the operating system is to be asked, with this `soft` target.
pub fn may_shut_down(draft: &Draft, node: &Node, soft: PowerTarget) -> bool {
    draft.stored.error_type != Some(ERROR)
        && draft.refusal(&Call::Power(node.status.uuid, soft)).is_none()
        && !draft.reboots().iter().any(|reboot| reboot.hard)
}

/// Unlike others, a power error stays through its retries, until the server obeys.
pub fn follow(draft: &mut Draft, next: Next) -> Flow<()> {
    match next {
        Next::Failed { reason, .. } => return errors::record(draft, ERROR, &reason),
        Next::Done => *draft.memory.edit() = Accepted(None),
        Next::Call(_) | Next::Wait(_) => {}
    }
    operation::follow(draft, next, ERROR)
}

/// Switches the server off, and first stops work that nobody needs any more.
pub fn stop_everything(draft: &mut Draft, node: &Node) -> Flow<()> {
    follow(
        draft,
        ops::power_off_for_removal(node, request(draft, PowerTarget::Off), draft.cleaning()),
    )
}

/// A disc or servicing, which only a server that is off can get.
pub fn may_be_owed_work(draft: &Draft) -> Flow<bool> {
    Ok(objects::resource(draft, Kind::DATA_IMAGE, Freshness::Live)?.is_some()
        || objects::resource(draft, Kind::UPDATE_POLICY, Freshness::Live)?.is_some())
}

/// A failed adoption makes Ironic forget the power state. A server that was last seen off may
/// be owed a disc or servicing before it comes on, and only one known to be off may get them.
pub fn require_reading(draft: &mut Draft, node: &Node) -> Flow<()> {
    let is_unread = node.status.power_state.is_none()
        && node.status.provision_state == Some(ProvisionState::Active)
        && !node.status.maintenance;
    let since = draft.memory.edit::<UnknownSince>().0.take().unwrap_or(draft.seen.now);
    if !is_unread || draft.status.powered_on || !draft.wants_power() {
        return Ok(());
    }
    let may_be_owed = may_be_owed_work(draft)?;
    *draft.memory.edit() = UnknownSince(Some(since));
    let until = after(since, LONGEST_WAIT_FOR_READING);
    if !may_be_owed || draft.seen.now >= until {
        return Ok(());
    }
    draft.note("Waiting for Ironic to read the server's power state.");
    Err(Halt::Rest(Wake::At(until, Timer::Work)))
}
