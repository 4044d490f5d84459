//! `provisioned` and `externally provisioned`: looking after a server that is in use.

use pyrite_api_spec::ProvisionState;
use pyrite_api_spec::wire::Node;
use pyrite_provisioner::Waiting;
use pyrite_provisioner::ops::{self, Activity, Contents, Running};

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
use crate::object::Event;
use crate::seam::Wake;

const ADOPTION: ErrorType = ErrorType::ProvisionedRegistration;

pub fn provisioned(draft: &mut Draft) -> Flow {
    let (node, desired) = (register::node(draft)?, draft.desired);
    if desired.is_external() {
        service::conclude(draft, Some(node))?;
        return draft.enter(Why::FlagSet);
    }
    if !desired.differs_from(&draft.status.provisioning) {
        return keep(draft, node);
    }
    if Contents::of(node) == Contents::Nothing {
        return deprovision::begin(draft, node, Why::ImageChanged);
    }
    // A running image is not wiped to make way for one that cannot be deployed.
    if desired.wants_deployment()
        && let Err(bad) = deployment::check(draft)?
    {
        online::serve(draft, node)?;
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
        online::serve(draft, node)?;
    }
    cleared?;
    service::conclude(draft, Some(node))?;
    deprovision::begin(draft, node, Why::ImageChanged)
}

pub fn external(draft: &mut Draft) -> Flow {
    let node = register::node(draft)?;
    // What the server holds is now up to its owner.
    operation::follow(draft, ops::unmark(node), ADOPTION)?;
    // A provisioned host would take a node that has yet to be adopted for one that lost its image.
    if draft.desired.is_external()
        || !Contents::of(node).is_deployed() && evidence::has_a_past(node)
    {
        return keep(draft, node);
    }
    evidence::note_running(draft, node);
    draft.desired.take_as_deployed(&mut draft.status.provisioning);
    draft.enter(Why::FlagCleared)
}

fn keep(draft: &mut Draft, node: &Node) -> Flow {
    require_trusted(draft, node)?;
    if node.status.provision_state == Some(ProvisionState::AdoptFailed) {
        serve_unadopted(draft, node)?;
    }
    if Activity::of(&node.status) != Some(Activity::Servicing) {
        operation::follow(draft, ops::adopt(node, &running(draft)), ADOPTION)?;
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
    if service::is_unexplained(draft, node) {
        online::serve(draft, node)?;
        let message = "The node is in `service failed`, and the host has no record of that \
            servicing. Reboot the host to have it serviced again, or detach it to drop the node";
        return errors::block(draft, ADOPTION, Event::of_error(ADOPTION, message), Wake::OnChange);
    }
    online::keep(draft, node)
}

/// A server can be fenced, and let go again, although Ironic cannot adopt it.
fn serve_unadopted(draft: &mut Draft, node: &Node) -> Flow<()> {
    let is_told = matches!(draft.status.error_type, Some(ADOPTION | ErrorType::PowerManagement));
    let is_due = !draft.wants_power()
        || !draft.reboots().is_empty()
        || ops::is_off(node) && !power::may_be_owed_work(draft)?;
    if is_told && is_due { online::serve(draft, node) } else { Ok(()) }
}

/// An active node refuses the other requests, so they can stay on the record until it is undeployed.
fn require_trusted(draft: &mut Draft, node: &Node) -> Flow<()> {
    let (state, is_servicing) = (node.status.provision_state, draft.progress.servicing);
    // A fencing comes first, and a reboot that has landed must be noted while its node can tell.
    let is_wanted_on = draft.wants_power();
    let is_rebooting = (draft.progress.reboot_after.as_ref())
        .is_some_and(|before| *before != reboot::last_power_change(node));
    let spoils = |request| match (state, request) {
        _ if Activity::of(&node.status).is_some() => false,
        (_, Fenced::Undeploy | Fenced::PossibleUndeploy) => true,
        (_, Fenced::PowerOff) => is_wanted_on && !is_servicing,
        (_, Fenced::Patch) => {
            (is_wanted_on || ops::is_off(node))
                && !is_servicing
                && Contents::of(node) == Contents::Image
        }
        (_, Fenced::Reboot) => !is_rebooting,
        (_, Fenced::Adopt) => false,
        (Some(ProvisionState::Active), Fenced::Service) => !is_servicing,
        _ => Contents::of(node) != Contents::Image,
    };
    replace::require_trusted(draft, node, Replacement::AtRest, spoils)
}

fn running(draft: &Draft) -> Running {
    let (desired, deployed) = (draft.desired, &draft.status.provisioning);
    let is_ours = draft.state() == HostState::Provisioned;
    let (image, custom) = match is_ours || !desired.wants_deployment() {
        true => (deployed.image.as_ref(), deployed.custom_deploy.as_ref()),
        false => (desired.image(), desired.custom_deploy()),
    };
    let is_live = |image: &&Image| {
        image.format == Some(ImageFormat::LiveIso) && custom.is_none_or(|it| it.method.is_empty())
    };
    Running {
        live_iso: image.filter(is_live).map(|image| image.url.clone()),
        mark: is_ours.then(|| evidence::deployment_mark(draft, image)),
    }
}
