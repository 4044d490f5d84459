//! `provisioned` and `externally provisioned`: looking after a server that is in use.

use pyrite_api_spec::ProvisionState;
use pyrite_api_spec::wire::Node;
use pyrite_provisioner::Waiting;
use pyrite_provisioner::ops::{self, Activity, Contents};

use crate::crd::{ErrorType, HostState, Image, ImageFormat};
use crate::host::draft::Draft;
use crate::host::firmware::service;
use crate::host::inputs::deployment;
use crate::host::lifecycle::{deprovision, online, power, reboot, register, replace};
use crate::host::progress::{Fenced, Replacement};
use crate::host::resources::data_image;
use crate::host::step::{Flow, Halt};
use crate::host::transitions::Why;
use crate::host::{errors, evidence, operation};

const ADOPTION: ErrorType = ErrorType::ProvisionedRegistration;

pub fn provisioned(draft: &mut Draft) -> Flow {
    let (node, desired) = (register::node(draft)?, draft.desired);
    if desired.is_external() {
        service::abandon(draft, Some(node))?;
        return draft.enter(Why::FlagSet);
    }
    if !desired.differs_from(&draft.status.provisioning) {
        return keep(draft, node);
    }
    // A running image is not wiped to make way for one that cannot be deployed.
    if desired.wants_deployment()
        && let Err(bad) = deployment::check(draft)?
    {
        serve_power(draft, node)?;
        return errors::reject(draft, ErrorType::Provisioning, bad);
    }
    // Until the host shows `deprovisioning` the edit can be undone, and the server is still in use.
    if draft.status.error_type != Some(ErrorType::PowerManagement) {
        draft.clear_error();
    }
    let cleared = match ops::is_held_by_another(node) {
        true => draft.stall_for(Waiting::Maintenance),
        false => operation::take_slot(draft, node),
    };
    if matches!(cleared, Err(Halt::Rest(_))) {
        serve_power(draft, node)?;
    }
    cleared?;
    service::abandon(draft, Some(node))?;
    deprovision::begin(draft, node, Why::ImageChanged)
}

pub fn external(draft: &mut Draft) -> Flow {
    let node = register::node(draft)?;
    // What the server holds is now up to its owner.
    operation::follow(draft, ops::unmark(node), ADOPTION)?;
    // A provisioned host would take a node that has yet to be adopted for one that lost its image.
    if draft.desired.is_external() || Contents::of(node) == Contents::Nothing {
        return keep(draft, node);
    }
    evidence::note_running(draft, node);
    draft.desired.take_as_deployed(&mut draft.status.provisioning);
    draft.enter(Why::FlagCleared)
}

/// Power and fencing do not wait for a deployment that cannot begin.
fn serve_power(draft: &mut Draft, node: &Node) -> Flow<()> {
    if Contents::of(node) == Contents::Nothing {
        return Ok(());
    }
    reboot::finish(draft, node)?;
    online::sync(draft, node)
}

fn keep(draft: &mut Draft, node: &Node) -> Flow {
    require_trusted(draft, node)?;
    if Activity::of(&node.status) != Some(Activity::Servicing) {
        operation::follow(draft, ops::adopt(node, live_iso(draft).as_deref()), ADOPTION)?;
    }
    if draft.progress.running.is_none()
        && node.status.provision_state == Some(ProvisionState::Active)
    {
        data_image::restore(draft, node)?;
    }
    evidence::note_running(draft, node);
    if draft.status.powered_on && draft.recorded.running.is_some() {
        data_image::note_server_on(draft);
    }
    reboot::finish(draft, node)?;
    power::require_reading(draft, node)?;
    let is_due_to_come_on = draft.wants_power() && ops::is_off(node);
    if is_due_to_come_on {
        data_image::require(draft, node)?;
    }
    service::sync(draft, node, is_due_to_come_on)?;
    online::keep(draft, node)
}

/// An active node refuses the other requests, so they can stay on the record until it is undeployed.
fn require_trusted(draft: &mut Draft, node: &Node) -> Flow<()> {
    let (state, is_servicing) = (node.status.provision_state, draft.progress.servicing);
    let spoils = |request| match (state, request) {
        _ if Activity::of(&node.status).is_some() => false,
        (_, Fenced::Undeploy | Fenced::PossibleUndeploy) => true,
        (_, Fenced::Adopt) => false,
        (Some(ProvisionState::Active), Fenced::Service) => !is_servicing,
        _ => Contents::of(node) != Contents::Image,
    };
    replace::require_trusted(draft, node, Replacement::AtRest, spoils)
}

fn live_iso(draft: &Draft) -> Option<String> {
    let (image, custom) = match draft.state() {
        HostState::Provisioned => (
            draft.status.provisioning.image.as_ref(),
            draft.status.provisioning.custom_deploy.as_ref(),
        ),
        _ => (draft.desired.image(), draft.desired.custom_deploy()),
    };
    let is_live = |image: &&Image| {
        image.format == Some(ImageFormat::LiveIso) && custom.is_none_or(|it| it.method.is_empty())
    };
    image.filter(is_live).map(|image| image.url.clone())
}
