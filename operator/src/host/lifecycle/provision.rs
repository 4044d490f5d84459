//! `provisioning`: putting the image on the server.

use pyrite_api_spec::wire::Node;
use pyrite_api_spec::{ProvisionState, Verb};
use pyrite_provisioner::ops::{self, Contents};
use pyrite_provisioner::{Call, Next, marks};

use crate::crd::{ErrorType, HostState, ProvisioningStatus};
use crate::host::draft::Draft;
use crate::host::inputs::deployment;
use crate::host::lifecycle::{deprovision, reboot, register, replace, retry};
use crate::host::observed::Fact;
use crate::host::progress::{Fenced, Replacement};
use crate::host::step::{Flow, known};
use crate::host::transitions::Why;
use crate::host::{errors, evidence, fence, operation};
use crate::object::Event;

const ERROR: ErrorType = ErrorType::Provisioning;

pub fn begin<T>(draft: &mut Draft, node: &Node) -> Flow<T> {
    note_attempt(draft);
    draft.status.provisioning.custom_deploy = draft.desired.custom_deploy().cloned();
    if node.status.provision_state != Some(ProvisionState::Available) {
        fence::expect(draft, Fenced::Provide);
    }
    fence::expect(draft, Fenced::Patch);
    draft.enter(Why::ImageWanted)
}

fn note_attempt(draft: &mut Draft) {
    if draft.progress.attempt.as_ref() != draft.desired.attempt() {
        draft.progress.attempt = draft.desired.attempt().cloned();
        draft.status.last_attempted_image = draft.desired.image().cloned();
    }
}

pub fn run(draft: &mut Draft) -> Flow {
    let node = register::node(draft)?;
    if is_cancelled(draft) || is_outdated(draft, node) {
        return deprovision::begin(draft, node, Why::ImageChanged);
    }
    require_trusted(draft, node)?;
    note_attempt(draft);
    reboot::interrupt_work(draft, node, ERROR)?;
    let mut wanted = deployment::build(draft).or_else(|bad| errors::reject(draft, ERROR, bad))?;
    if node.status.provision_state == Some(ProvisionState::Available) {
        wanted = deployment::with_pull_secret(draft, wanted)?
            .or_else(|bad| errors::reject(draft, ERROR, bad))?;
    }
    let next = match ops::provision(node, &wanted) {
        Next::Call(Call::Provision(uuid, mut request)) if request.target == Verb::Active => {
            request.configdrive =
                deployment::check(draft)?.or_else(|bad| errors::reject(draft, ERROR, bad))?;
            match known(draft.seen.facts.obstacles.as_deref(), || Fact::Obstacles(uuid))? {
                [] => Next::Call(Call::Provision(uuid, request)),
                found => {
                    let reason = format!("Ironic cannot deploy the node: {}", found.join("; "));
                    Next::Failed { reason, retry: None }
                }
            }
        }
        next => next,
    };
    if matches!(next, Next::Failed { .. }) && errors::may_retry(draft, ERROR) {
        retry::count_failure(draft);
        // The error stays, and with it the leave to retry a failed cleaning at once.
        return draft.enter_keeping_error(Why::DeploymentFailed);
    }
    operation::follow(draft, next, ERROR)?;
    finish(draft, node)
}

/// Stores `provisioned` if the node has got there, whatever else is going on.
pub fn detect_end(draft: &mut Draft, node: &Node) -> Flow<()> {
    let has_ended = draft.state() == HostState::Provisioning
        && !is_cancelled(draft)
        && !may_be_undeployed(draft)
        && evidence::find(draft, Some(node))?.is_none()
        && deployment::build(draft).is_ok_and(|it| ops::provision(node, &it) == Next::Done);
    if has_ended { finish(draft, node) } else { Ok(()) }
}

/// Whether the spec no longer asks for what is being deployed.
pub fn is_cancelled(draft: &Draft) -> bool {
    let wanted = draft.desired.attempt().map(|attempt| &attempt.url);
    let begun = ProvisioningStatus { image: None, ..draft.status.provisioning.clone() };
    draft.desired.differs_from(&begun)
        || draft.progress.attempt.as_ref().is_some_and(|attempt| Some(&attempt.url) != wanted)
}

/// An image was added to a custom deployment that had begun without.
fn is_outdated(draft: &Draft, node: &Node) -> bool {
    let wanted = evidence::deployment_mark(draft, draft.desired.image());
    Contents::of(node).is_deployed() && marks::deployment(node).is_some_and(|mark| mark != wanted)
}

fn may_be_undeployed(draft: &Draft) -> bool {
    fence::stale(draft).into_iter().any(Fenced::undeploys)
}

/// No deployment can be relied on to last on a node that may still be undeployed.
fn require_trusted(draft: &mut Draft, node: &Node) -> Flow<()> {
    if Contents::of(node).is_deployed() && may_be_undeployed(draft) {
        return deprovision::begin(draft, node, Why::UndeployUnanswered);
    }
    if node.status.provision_state == Some(ProvisionState::Available) {
        let spoils = |it: Fenced| it.undeploys() || it == Fenced::Patch;
        replace::require_trusted(draft, node, Replacement::AfterErasing, spoils)?;
        draft.progress.replacing = None;
    }
    Ok(())
}

fn finish<T>(draft: &mut Draft, node: &Node) -> Flow<T> {
    draft.desired.take_as_deployed(&mut draft.status.provisioning);
    draft.progress.failures = 0;
    evidence::note_running(draft, node);
    draft.events.push(Event::new("ProvisioningComplete", "The server runs its image"));
    draft.enter(Why::Deployed)
}
