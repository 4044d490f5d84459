//! The writes of a host's reconcile in a dry run.
//!
//! It goes on until a request whose outcome only Ironic can tell, so a verb is not hidden behind
//! the status writes before it.

use std::ops::ControlFlow::Continue;
use std::sync::Arc;

use pyrite_api_spec::wire::Node;
use pyrite_provisioner::{Call, Reply};
use serde_json::Value;

use super::{Onward, Reconcile, rest};
use crate::host::{self, Harm, Lookup, Parsed};
use crate::object::meta;
use crate::seam::{Kind, Request};

impl Reconcile<'_> {
    pub(super) fn pretend_write(&mut self, request: Request) -> Onward {
        let Some(plan) = &mut self.plan else { return rest() };
        let (kind, key) = request.target();
        if kind == Kind::HOST {
            let Some(host) = plan.pretend(request, Some(self.seen.raw.clone())) else {
                return rest();
            };
            (self.seen.host, self.seen.raw) = (Parsed::of(&host), host);
        } else {
            let (objects, id) = (&mut self.seen.facts.objects, (kind, key.name));
            let old = objects.remove(&id).and_then(|it| it.found);
            objects.insert(id, Lookup::live(plan.pretend(request, old)));
        }
        Continue(())
    }

    /// Where the plan ends at a harmless call, it says what harm that call clears the way for.
    pub(super) fn pretend_call(&mut self, call: Call, harm: Option<Harm>) -> Onward {
        let onward = self.take_as_done(call);
        let ahead = (onward.is_break() && harm.is_none()).then(|| host::harm_ahead(&self.seen));
        if let Some((plan, ahead)) = self.plan.as_mut().zip(ahead.flatten()) {
            plan.add(Some(ahead), format!("then go on with `{}`", meta::state_of(&self.seen.raw)));
        }
        onward
    }

    fn take_as_done(&mut self, call: Call) -> Onward {
        host::note_accepted(&mut self.seen.memory, &call, &Reply::Nothing);
        let node = self.seen.facts.node.as_ref().and_then(|it| it.found.as_deref());
        let node = node.filter(|node| Some(node.status.uuid) == call.node());
        match (&call, node) {
            (Call::AddPort { .. }, _) => self.accepted(call, Reply::Nothing),
            (Call::SetRaid(_, target), Some(node)) => {
                let mut node = node.clone();
                node.target_raid_config = target.as_object().cloned();
                self.seen.facts.node = Some(Lookup::live(Some(Arc::new(node))));
                Continue(())
            }
            (Call::Patch(_, changes), Some(node)) => {
                let Some(node) = patched(node, changes) else { return rest() };
                self.seen.facts.node = Some(Lookup::live(Some(Arc::new(node))));
                // Ironic would judge the node as it is, without the patch.
                self.seen.facts.obstacles = Some(Vec::new());
                Continue(())
            }
            _ => rest(),
        }
    }
}

fn patched(old: &Node, changes: &[Value]) -> Option<Node> {
    let patch: json_patch::Patch = serde_json::from_value(changes.into()).ok()?;
    let mut json = serde_json::to_value(old).ok()?;
    json_patch::patch(&mut json, &patch).ok()?;
    serde_json::from_value(json).ok()
}
