//! Following an operation of the provisioner, within the limits on starting work.

use pyrite_api_spec::Verb;
use pyrite_api_spec::wire::Node;
use pyrite_provisioner::{Bmc, Call, Next, Waiting};

use crate::crd::{ErrorType, OperationalStatus};
use crate::host::draft::Draft;
use crate::host::errors;
use crate::host::inputs::agent;
use crate::host::observed::{Fact, Slot};
use crate::host::step::{Flow, Halt, known};
use crate::object::Event;
use crate::seam::Wake;

/// Does what an operation asks. It goes on only once the operation is done.
pub fn follow(draft: &mut Draft, next: Next, kind: ErrorType) -> Flow<()> {
    match next {
        Next::Done => Ok(()),
        Next::Wait(Waiting::Fault(fault)) => {
            let message = format!("Ironic cannot go on until the node's fault clears: {fault}");
            let message = draft.redact(&message);
            errors::block(draft, kind, Event::of_error(kind, &message), Wake::OnChange)
        }
        Next::Wait(waiting @ Waiting::Maintenance) => draft.stall_for(waiting),
        Next::Wait(waiting) => wait_for_node(draft, &waiting),
        Next::Call(next) => call(draft, next, kind),
        Next::Failed { retry: Some(retry), .. } if errors::may_retry(draft, kind) => {
            follow(draft, *retry, kind)
        }
        Next::Failed { reason, .. } => errors::fail(draft, kind, &reason),
    }
}

pub fn call<T>(draft: &mut Draft, call: Call, kind: ErrorType) -> Flow<T> {
    errors::hold_back(draft, kind)?;
    if let Some(why) = draft.refusal(&call) {
        return errors::record(draft, kind, &format!("Ironic refused to {call}: {why}"));
    }
    let node = draft.node()?;
    if draft.desired.detach().is_some() && matches!(call.verb(), Some(Verb::Abort | Verb::Deleted))
    {
        return Err(Halt::Detach);
    }
    if let Some(node) = node.filter(|_| call.starts_work() || call.verb() == Some(Verb::Service)) {
        agent::require(draft, node, kind)?;
    }
    if let Some(node) = node.filter(|_| call.starts_work()) {
        take_slot(draft, node)?;
        // After a crash, every host that is stored as working and not as delayed counts as busy.
        if draft.stored.operational_status == OperationalStatus::Delayed {
            return Err(Halt::Store);
        }
    }
    Err(Halt::Call(call))
}

/// Goes on only if the host may be busy.
pub fn take_slot(draft: &mut Draft, node: &Node) -> Flow<()> {
    let limited = node.status.boot_interface.as_deref().is_none_or(Bmc::is_network_boot);
    let slot = if limited { known(draft.seen.facts.slot, || Fact::Slot)? } else { Slot::Granted };
    if slot == Slot::Granted {
        return Ok(());
    }
    draft.standing = (slot == Slot::Denied).then_some(OperationalStatus::Delayed);
    let limit = draft.seen.settings.provisioning_limit;
    draft.wait_for(format!("one of the {limit} provisioning slots"))
}

fn wait_for_node<T>(draft: &mut Draft, waiting: &Waiting) -> Flow<T> {
    // Every heartbeat of an agent takes the lock for a moment, which is not worth a write.
    if *waiting == Waiting::Lock && draft.notes.is_empty() && draft.memory.outage.is_none() {
        draft.keeps_note = true;
        return Err(Halt::Rest(Wake::OnChange));
    }
    draft.wait_for(waiting)
}
