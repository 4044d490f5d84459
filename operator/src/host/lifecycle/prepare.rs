//! `preparing`: RAID, BIOS settings and firmware, for a server that runs nothing.

use pyrite_api_spec::ProvisionState;
use pyrite_api_spec::wire::Node;
use pyrite_provisioner::Next;
use pyrite_provisioner::ops::{self, Activity, Changes};

use crate::crd::ErrorType;
use crate::host::draft::Draft;
use crate::host::errors;
use crate::host::firmware::{changes, raid};
use crate::host::inputs::agent;
use crate::host::lifecycle::{online, register, replace};
use crate::host::objects::Freshness;
use crate::host::progress::Replacement;
use crate::host::step::{Flow, Halt};
use crate::host::transitions::Why;

const ERROR: ErrorType = ErrorType::Preparation;

pub fn is_needed(draft: &mut Draft, node: &Node, freshness: Freshness) -> Flow<bool> {
    Ok(!changes::due(draft, node, freshness)?.is_empty() || raid::change(draft).is_some())
}

pub fn run(draft: &mut Draft) -> Flow {
    let node = register::node(draft)?;
    let Some(bmc) = draft.desired.bmc() else { return draft.wait_for("a BMC address") };
    let is_busy = Activity::of(&node.status).is_some();
    let has_failed = node.status.provision_state == Some(ProvisionState::CleanFailed);
    if !has_failed {
        changes::record(draft, node)?;
    }
    let mut wanted = changes::due(draft, node, Freshness::Cached)?;
    // baremetal-operator keeps its record after a failure, and goes by the error instead.
    let is_inherited = !changes::are_known(draft) && !is_busy && node.status.last_error.is_some();
    let is_reported = draft.status.error_type == Some(ERROR);
    if is_reported && is_inherited || !is_reported && has_failed {
        changes::forget(draft)?;
        if draft.status.provisioning.raid != draft.stored.provisioning.raid && is_reported {
            return Err(Halt::Store);
        }
    }
    let (raid, record) = raid::change(draft).unzip();
    wanted.raid = raid;
    let is_spared = draft.desired.is_external();
    if is_spared {
        wanted = Changes::default();
    }
    let is_idle = !is_busy && !has_failed;
    if is_idle {
        // A late request would undo what is done here, or boot a server that is at rest.
        replace::require_trusted(draft, node, Replacement::AtRest, |_| true)?;
        // Deploying to disks that are not laid out as asked would be worse than not deploying.
        if let Some(Err(bad)) = wanted.raid.as_ref().map(|_| raid::check(draft)) {
            online::serve(draft, node)?;
            return errors::reject(draft, ERROR, bad);
        }
    }
    if is_idle && !is_spared {
        agent::require(draft, node, ERROR)?;
    }
    let next = ops::prepare(node, &wanted, bmc);
    let next = match changes::had_no_effect(draft, &wanted).filter(|_| is_idle) {
        Some(reason) => Next::Failed { reason, retry: Some(Box::new(next)) },
        None => next,
    };
    changes::follow(draft, node, (wanted, record), next, ERROR)?;
    draft.progress.change = None;
    if draft.status.provisioning.raid.is_none() && !is_spared {
        draft.status.provisioning.raid.clone_from(&draft.desired.spec.raid);
    }
    draft.enter(Why::Prepared)
}
