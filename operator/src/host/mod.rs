//! The next step for a host, as a pure function of what was observed.
//!
//! A decision runs through the lifecycle from the top each time, editing a draft of the status,
//! until it reaches something to read, write or wait for. There is at most one write in a decision,
//! so every crash falls between two decisions.

mod conclusion;
mod conditions;
mod desired;
mod draft;
mod errors;
mod events;
mod evidence;
mod faults;
mod fence;
mod firmware;
mod gate;
mod incident;
mod inputs;
mod lifecycle;
mod memory;
mod objects;
mod observed;
mod operation;
mod outlook;
mod parsed;
mod progress;
mod resources;
mod rivals;
mod step;
mod transitions;

use jiff::{SignedDuration, Timestamp};
use pyrite_provisioner::{Call, Reply};

pub use self::conclusion::{Decision, Step};
use self::draft::Draft;
pub use self::gate::{Cleared, Harm};
pub use self::incident::{Incident, Input};
pub use self::inputs::carried::state_of as carried_state_of;
pub use self::inputs::enrollment::{host_of_node, node_name};
pub use self::memory::Memory;
pub use self::observed::{Fact, Facts, Lookup, Observed, Slot};
pub use self::parsed::Parsed;
pub use self::progress::doubt_of;
pub use self::transitions::{host_transitions, is_running, is_working};
use crate::crd::HostState;
use crate::object::{Event, meta};
use crate::seam::{Kind, Request, Wake};
use crate::shard::{self, Ownership};

pub fn decide(seen: &Observed) -> Decision {
    let rest = || Decision::only(Step::Rest(Wake::OnChange), seen.memory.clone());
    if meta::annotation(&seen.raw, meta::PAUSED).is_some() {
        return rest();
    }
    let shard = seen.settings.shard.as_ref();
    match Ownership::of(&seen.raw, shard) {
        Ownership::Foreign => return rest(),
        Ownership::Claimable => {
            let claim = Request::Update(Kind::HOST, shard::with_owner(&seen.raw, shard));
            return Decision::only(Step::Write(claim.into()), Memory::default());
        }
        Ownership::Ours | Ownership::Leaving => {}
    }
    match &seen.host {
        Ok(host) => {
            let mut draft = Draft::new(seen, host);
            errors::review(&mut draft);
            fence::review(&mut draft);
            let Err(halt) = lifecycle::run(&mut draft);
            conclusion::conclude(draft, halt)
        }
        Err(why) => {
            let event = Event::warning("InvalidHost", format!("The host is left alone: {why}"));
            let mut memory = seen.memory.clone();
            if memory.is_news(&event) {
                Decision::only(Step::Report(event), memory)
            } else {
                rest()
            }
        }
    }
}

/// Tells each feature that Ironic has accepted a call.
pub fn note_accepted(memory: &mut Memory, call: &Call, reply: &Reply) {
    errors::note_accepted(memory, call);
    firmware::changes::note_accepted(memory, call);
    firmware::mirror::note_sent(memory, call);
    lifecycle::note_accepted(memory, call, reply);
    resources::note_accepted(memory, call, reply);
}

/// Ironic has been seen to answer 409 to a request that took effect.
pub fn note_busy(memory: &mut Memory, call: &Call) {
    firmware::mirror::note_sent(memory, call);
}

/// Tells them that a call may have landed, or may yet.
pub fn note_unanswered(memory: &mut Memory, call: &Call, grace_ends: Timestamp) {
    fence::note_unanswered(memory, call, grace_ends);
    firmware::mirror::note_sent(memory, call);
}

/// Longer than a restart of Ironic takes.
pub const OUTAGE_IS_TOLD_AFTER: SignedDuration = SignedDuration::from_mins(1);

/// Says what the host waits for, once Ironic has been out of reach for long enough.
/// That is no error of the host's, so the rest of its status stays.
pub fn tell_of_outage(seen: &Observed) -> Option<Decision> {
    let since =
        seen.memory.outage.filter(|it| it.duration_until(seen.now) >= OUTAGE_IS_TOLD_AFTER)?;
    let mut draft = Draft::new(seen, seen.host.as_ref().ok()?);
    // What an earlier format kept in the message must be on the record before that is replaced.
    let (now, generation) = (draft.time(), meta::generation(&seen.raw));
    draft.recorded.write(&mut draft.status, generation, &now);
    let message = format!(
        "Waiting for Ironic, which does not answer; the outage began at {since:.0}. \
         Check that it runs and that the operator can reach it. The operator's log has the error."
    );
    conditions::note_mut(&mut draft.status)?.clone_from(&message);
    (draft.status != *draft.stored).then(|| Decision {
        events: vec![Event::warning("IronicUnreachable", message)],
        ..Decision::only(Step::Write(draft.status_write().into()), seen.memory.clone())
    })
}

/// The harm that a host is bound for, once Ironic has done something harmless for it.
pub fn harm_ahead(seen: &Observed) -> Option<Harm> {
    let draft = Draft::new(seen, seen.host.as_ref().ok()?);
    let desired = draft.desired;
    if desired.detach().is_some() || draft.progress.doubt.is_some() {
        return None;
    }
    match draft.state() {
        HostState::PoweringOffBeforeDelete => Some(Harm::Outage),
        _ if desired.is_external() => None,
        HostState::Deprovisioning => Some(Harm::Erase),
        HostState::Provisioning => Some(Harm::Overwrite),
        HostState::Registering | HostState::Inspecting | HostState::Preparing
            if desired.wants_deployment() =>
        {
            Some(Harm::Erase)
        }
        HostState::Registering | HostState::Inspecting if !desired.inspection_is_disabled() => {
            Some(Harm::Inspect)
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_dry_run_names_the_harm_that_lies_ahead() {
        let image = json!({"image": {"url": "http://images.test/a"}});
        for (state, spec, harm) in [
            ("registering", json!({}), Some(Harm::Inspect)),
            ("registering", json!({"inspectionMode": "disabled"}), None),
            ("preparing", json!({}), None),
            ("preparing", image.clone(), Some(Harm::Erase)),
            ("provisioning", image.clone(), Some(Harm::Overwrite)),
            ("provisioned", image, None),
            ("deprovisioning", json!({}), Some(Harm::Erase)),
            ("deprovisioning", json!({"externallyProvisioned": true}), None),
            ("powering off before delete", json!({}), Some(Harm::Outage)),
        ] {
            let status = json!({"provisioning": {"state": state}});
            let seen = Observed::of(json!({"metadata": {}, "spec": spec, "status": status}));
            assert_eq!(harm_ahead(&seen), harm, "{state} {spec}");
        }
    }
}
