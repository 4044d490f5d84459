//! The one way to Ironic. Harm goes through only if it is asked for, the node is ours, and what
//! Ironic shows is explained; and a verb only once the stored record shows that it may be out.

use pyrite_api_spec::wire::Node;
use pyrite_api_spec::{PowerTarget, Verb};
use pyrite_provisioner::Call;

use crate::crd::HostState;
use crate::host::draft::Draft;
use crate::host::evidence::{self, Doubt};
use crate::host::fence;
use crate::host::objects::{self, Freshness};
use crate::host::progress::Cause;
use crate::host::step::{Flow, Halt};
use crate::seam::Kind;

/// A call that has passed the gate. The runtime sends no other.
pub struct Cleared(Call);

impl Cleared {
    pub fn into_call(self) -> Call {
        self.0
    }

    /// What it can do to the server.
    pub fn harm(&self) -> Option<Harm> {
        harm(&self.0).filter(|it| !matches!(it, Harm::Record | Harm::Adopt))
    }

    /// For a node with no host to ask for anything, so nothing may reach its server.
    pub fn for_orphan(call: Call) -> Option<Self> {
        matches!(harm(&call), None | Some(Harm::Record)).then_some(Self(call))
    }
}

/// What a request can destroy, the worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Harm {
    Erase,
    Overwrite,
    /// RAID, BIOS settings or firmware of a free server.
    Reconfigure,
    /// It boots the agent in place of whatever runs.
    Inspect,
    Service,
    Abort,
    /// It can empty the drives and change the boot device, and has Ironic vouch for the server.
    Adopt,
    #[strum(to_string = "power-off")]
    Outage,
    Reboot,
    Eject,
    /// The server is not touched, but what the node says of it can be lost.
    Record,
}

fn harm(call: &Call) -> Option<Harm> {
    Some(match call {
        Call::Provision(_, request) => match request.target {
            Verb::Provide | Verb::Deleted | Verb::Undeploy => Harm::Erase,
            Verb::Active | Verb::Deploy | Verb::Rebuild => Harm::Overwrite,
            Verb::Clean => Harm::Reconfigure,
            Verb::Inspect => Harm::Inspect,
            Verb::Service | Verb::Rescue | Verb::Unrescue | Verb::Unhold => Harm::Service,
            Verb::Abort => Harm::Abort,
            Verb::Adopt => Harm::Adopt,
            Verb::Manage => Harm::Record,
        },
        Call::Power(_, PowerTarget::Off | PowerTarget::SoftOff) => Harm::Outage,
        Call::Power(_, PowerTarget::Reboot | PowerTarget::SoftReboot) => Harm::Reboot,
        Call::EjectDisc(_) => Harm::Eject,
        Call::Enroll(_)
        | Call::Patch(..)
        | Call::SetRaid(..)
        | Call::Delete(_)
        | Call::StartMaintenance(..)
        | Call::EndMaintenance(_) => Harm::Record,
        Call::Power(_, PowerTarget::On)
        | Call::AddPort { .. }
        | Call::InsertDisc(..)
        | Call::Subscribe { .. }
        | Call::Unsubscribe(..) => return None,
    })
}

pub fn clear(draft: &mut Draft, call: Call) -> Flow<Cleared> {
    let node = draft.node()?;
    let Some(harm) = harm(&call) else { return Ok(Cleared(call)) };
    if let Some(doubt) = evidence::find(draft, node)?
        && !(harm == Harm::Record && may_lose_record(draft, node))
    {
        return evidence::raise(draft, &doubt);
    }
    if !is_asked(draft, harm)? {
        let doubt = Doubt::new(Cause::NotAsked, format!("a reason to {call}"), "none in the host");
        return evidence::raise(draft, &doubt);
    }
    if let Some(request) = fence::fenced(&call) {
        fence::expect(draft, request);
        let (new, old) = (&draft.progress, draft.recorded);
        let is_stored = old.out.is_superset(&new.out)
            && (old.replacing, old.change) == (new.replacing, new.change)
            && draft.stored.provisioning == draft.status.provisioning;
        if !is_stored {
            draft.note(format!("About to {call}."));
            return Err(Halt::Store);
        }
    }
    Ok(Cleared(call))
}

/// A person has answered the doubt, or has asked for a detach, which the stored doubt outlasts.
/// Or the node is the very danger.
pub fn may_lose_record(draft: &Draft, node: Option<&Node>) -> bool {
    draft.desired.resolution().is_some()
        || node.is_some_and(|node| fence::is_exposed(draft, node))
        || draft.desired.detach().is_some()
            && draft.recorded.doubt.is_some()
            && node.is_some_and(|node| evidence::is_ours(draft, node))
}

/// The runtime reads the host again before it sends the call, so this is the spec as it is now.
fn is_asked(draft: &Draft, harm: Harm) -> Flow<bool> {
    let (desired, state) = (draft.desired, draft.state());
    let is_forced_off = desired.detach().is_some_and(|it| it.force) && !draft.is_stable();
    let is_to_reboot = !draft.reboots().is_empty();
    let is_deploying = state == HostState::Provisioning && desired.wants_deployment();
    Ok(match harm {
        Harm::Erase | Harm::Overwrite | Harm::Reconfigure | Harm::Inspect
            if desired.is_external() =>
        {
            false
        }
        Harm::Erase => state == HostState::Deprovisioning || is_deploying || is_forced_off,
        Harm::Overwrite => is_deploying,
        Harm::Reconfigure => state == HostState::Preparing,
        Harm::Inspect => state == HostState::Inspecting && !desired.inspection_is_disabled(),
        Harm::Service => draft.progress.servicing,
        Harm::Abort => {
            is_forced_off || is_to_reboot || desired.is_terminating() || draft.progress.servicing
        }
        Harm::Adopt => draft.is_running(),
        Harm::Outage => !draft.wants_power() || desired.is_terminating(),
        Harm::Reboot => is_to_reboot,
        Harm::Eject => objects::resource(draft, Kind::DATA_IMAGE, Freshness::Cached)?.is_some(),
        Harm::Record => true,
    })
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::host::observed::{Lookup, Observed};

    /// Whether the gate lets this verb through for a host with this spec, state and node.
    fn passes(verb: Verb, spec: Value, state: &str, node: Value) -> bool {
        let reason = if verb == Verb::Active { "Deploy" } else { "Undeploy" };
        let out = json!({"type": "pyrite.dev/Unanswered", "status": "True", "reason": reason,
            "message": "", "lastTransitionTime": "2030-01-01T00:00:00Z"});
        let provisioning = json!({"state": state, "ID": uuid::Uuid::nil()});
        let status = json!({"provisioning": provisioning, "conditions": [out]});
        let mut seen =
            Observed::of(json!({"metadata": {"uid": "a"}, "spec": spec, "status": status}));
        seen.facts.node = Some(Lookup::live(Some(serde_json::from_value(node).unwrap())));
        (seen.facts.bmc_rivals, seen.facts.occupant) = (Some(Vec::new()), Some(None));
        let call = Call::Provision(uuid::Uuid::nil(), Box::new(verb.into()));
        clear(&mut Draft::new(&seen, seen.host.as_ref().unwrap()), call).is_ok()
    }

    #[test]
    fn harm_needs_each_of_asked_ours_explained_and_recorded() {
        let (none, active) = (|| json!({}), || json!({"provision_state": "active"}));
        assert!(passes(Verb::Deleted, none(), "deprovisioning", active()));

        assert!(!passes(Verb::Deleted, none(), "provisioned", active()));
        assert!(!passes(
            Verb::Deleted,
            json!({"externallyProvisioned": true}),
            "deprovisioning",
            active()
        ));
        let foreign = json!({"provision_state": "active", "uuid": uuid::Uuid::max()});
        assert!(!passes(Verb::Deleted, none(), "deprovisioning", foreign));
        let image = || json!({"image": {"url": "http://images.test/a"}});
        assert!(passes(
            Verb::Active,
            image(),
            "provisioning",
            json!({"provision_state": "available"})
        ));
        assert!(!passes(Verb::Deleted, image(), "provisioning", active()));
        assert!(!passes(
            Verb::Provide,
            none(),
            "deprovisioning",
            json!({"provision_state": "manageable"})
        ));
    }

    #[test]
    fn nothing_reaches_the_server_of_a_node_without_a_host() {
        let node = uuid::Uuid::nil();
        assert!(Cleared::for_orphan(Call::Delete(node)).is_some());
        assert!(Cleared::for_orphan(Call::Power(node, PowerTarget::Off)).is_none());
    }
}
