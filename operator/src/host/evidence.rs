//! Whether the node is this host's, and what it shows follows from what the host has stored.

use pyrite_api_spec::ProvisionState;
use pyrite_api_spec::wire::Node;
use pyrite_provisioner::ops::{self, Contents};
use pyrite_provisioner::{Server, marks};

use crate::crd::{HostState, Image};
use crate::host::desired::Desired;
use crate::host::draft::Draft;
use crate::host::progress::{Cause, Origin, Told};
use crate::host::step::Flow;
use crate::host::{errors, rivals};
use crate::object::annotations::{FORCE_DELETE, RESOLVE};
use crate::object::{Event, meta};
use crate::seam::Wake;

const SAME_SERVER: &str = "spec.bmc.address to lead to the server in use";

/// What speaks against touching a host's server.
pub struct Doubt {
    pub cause: Cause,
    expected: String,
    found: String,
}

impl Doubt {
    pub fn new(cause: Cause, expected: impl Into<String>, found: impl Into<String>) -> Self {
        Self { cause, expected: expected.into(), found: found.into() }
    }

    fn ways_out(&self, desired: Desired) -> String {
        let keep = format!("Annotate the host with {RESOLVE}=keep to take the server as it is");
        let ways = match self.cause {
            Cause::SharedBmc => "Correct spec.bmc.address, or delete one of the two".into(),
            _ if desired.is_external() => format!("{keep}, or clear spec.externallyProvisioned"),
            _ => format!("{keep}, or with {RESOLVE}=erase to erase it and go on with the spec"),
        };
        match desired.is_terminating() {
            true => format!("{ways}. {FORCE_DELETE} lets the host go without its server."),
            false => format!("{ways}."),
        }
    }
}

/// Says that the host is in doubt, and leaves it there.
pub fn raise<T>(draft: &mut Draft, doubt: &Doubt) -> Flow<T> {
    let Doubt { cause, expected, found } = doubt;
    let ways_out = doubt.ways_out(draft.desired);
    let message =
        format!("The server is left alone: expected {expected}, but found {found}. {ways_out}");
    let message = draft.redact(&message);
    let (kind, event) = (errors::registration_kind(draft), Event::warning("HostInDoubt", &message));
    draft.progress.doubt = Some(Told { what: *cause, message });
    // No watch covers a node that is not the host's by name, nor what becomes of another host's.
    errors::block(draft, kind, event, Wake::Soon)
}

/// By the stored ID or by our mark. A name proves nothing.
pub fn is_ours(draft: &Draft, node: &Node) -> bool {
    draft.names(node) || marks::host_uid(node) == Some(meta::uid(&draft.seen.raw))
}

/// Whether the node leads to another server than the host's BMC address does.
pub fn is_of_another_server(draft: &Draft, node: &Node) -> bool {
    let ours = draft.desired.bmc().map(Server::at);
    Server::of(node).zip(ours).is_some_and(|(its, ours)| !its.may_be(&ours))
}

/// The mark for a deployment of this image in the host's latest `provisioning`.
pub fn deployment_mark(draft: &Draft, image: Option<&Image>) -> String {
    let url = marks::digest(image.map_or("", |image| &image.url));
    format!("{}/{url}", began(draft).unwrap_or_default())
}

fn began(draft: &Draft) -> Option<String> {
    draft.status.operation_history.provision.start.as_ref().map(|time| time.0.to_string())
}

/// From now on, a node that does not show the image has lost it.
pub fn note_running(draft: &mut Draft, node: &Node) {
    if Contents::of(node) == Contents::Image {
        let origin = marks::deployment(node).map_or(Origin::Adopted, |_| Origin::Deployed);
        draft.progress.running = Some(origin);
        draft.progress.ran_on = draft.desired.bmc().map(|bmc| Server::at(bmc).digest());
    }
}

pub fn find(draft: &Draft, node: Option<&Node>) -> Flow<Option<Doubt>> {
    if let Some(doubt) = node.and_then(|node| foreign(draft, node)) {
        return Ok(Some(doubt));
    }
    if draft.state() == HostState::Deleting {
        return Ok(None);
    }
    let is_new = |node: &Node| !ops::is_verified(&node.status) && !draft.names(node);
    let unexplained = match node.filter(|node| !is_new(node)) {
        Some(node) if !vouches_for_disks(node) => {
            unexplained(draft, node).or_else(|| outliving_its_node(draft))
        }
        Some(node) => unexplained(draft, node),
        None => outliving_its_node(draft),
    };
    // That an image has gone says less than that it was an unexpected one.
    let is_unerased =
        |it: &Doubt| it.cause != Cause::ImageGone && !node.is_some_and(vouches_for_disks);
    let unexplained = outliving_its_node(draft).filter(is_unerased).or(unexplained);
    // What the node has shown comes first, so that it is stored and outlasts the node.
    match unexplained
        .or(rivals::other_host(draft, node)?)
        .or_else(|| redirected(draft, node?))
        .or_else(|| redirected_unseen(draft, node))
        .or_else(|| bound_for_erasing(draft, node))
    {
        None => rivals::other_node(draft, node),
        doubt => Ok(doubt),
    }
}

pub fn shown(node: &Node) -> String {
    let state = node.status.provision_state.map_or("an unknown state", <&str>::from);
    format!("the node {} in `{state}`", node.status.uuid)
}

fn foreign(draft: &Draft, node: &Node) -> Option<Doubt> {
    if !Contents::of(node).is_deployed() || is_ours(draft, node) {
        return None;
    }
    let expected = "no node in use but the host's own";
    if is_of_another_server(draft, node) {
        let found = format!("{}, which has another BMC", shown(node));
        return Some(Doubt::new(Cause::OtherServer, expected, found));
    }
    // The flag says of this very server what `keep` would.
    if draft.desired.is_external() && Server::of(node).is_some() {
        return None;
    }
    let found = format!("{}, which was not made for this host", shown(node));
    Some(Doubt::new(Cause::ForeignNode, expected, found))
}

/// Patched to follow the edit, the node would vouch for a server that it has never seen, and nothing
/// would show that the other is in use. No patch changes a driver.
fn redirected(draft: &Draft, node: &Node) -> Option<Doubt> {
    let would_follow = Contents::of(node).is_deployed()
        && is_of_another_server(draft, node)
        && draft.desired.bmc().is_some_and(|bmc| bmc.driver() == node.driver);
    would_follow.then(|| {
        let found = format!("{}, which has another BMC", shown(node));
        Doubt::new(Cause::OtherServer, SAME_SERVER, found)
    })
}

/// The same, where no node is left to show which server is in use.
fn redirected_unseen(draft: &Draft, node: Option<&Node>) -> Option<Doubt> {
    // In `deprovisioning`, the host's own node comes by `manageable` after a failed cleaning.
    let is_blank = node.is_none_or(|node| {
        Contents::of(node) == Contents::Unknown && (draft.is_running() || !draft.names(node))
    });
    let ran_on = draft.progress.ran_on.as_ref().filter(|_| is_blank)?;
    (!Server::at(draft.desired.bmc()?).may_have(ran_on)).then(|| {
        let found = "that the host has run on another, before Ironic lost the node";
        Doubt::new(Cause::OtherServer, SAME_SERVER, found)
    })
}

/// A node that is made for an adoption goes straight there, so this one has been used otherwise.
pub fn has_a_past(node: &Node) -> bool {
    Contents::of(node) == Contents::Nothing || node.inspection_finished_at.is_some()
}

fn unexplained(draft: &Draft, node: &Node) -> Option<Doubt> {
    use HostState::{
        Deprovisioning, ExternallyProvisioned, PoweringOffBeforeDelete, Provisioned, Provisioning,
    };
    let (state, contents) = (draft.state(), Contents::of(node));
    let has_run = draft.progress.running.filter(|_| draft.names(node));
    let doubt = |cause, expected: &str| Some(Doubt::new(cause, expected, shown(node)));
    match state {
        PoweringOffBeforeDelete => None,
        Provisioned | Provisioning | Deprovisioning
            if contents.is_deployed() && is_other_deployment(draft, node, has_run) =>
        {
            let found = format!("{}, with another deployment", shown(node));
            Some(Doubt::new(
                Cause::OtherDeployment,
                "the deployment that the status describes",
                found,
            ))
        }
        Provisioning | Deprovisioning => None,
        Provisioned | ExternallyProvisioned => {
            let is_gone = match contents {
                // Whoever took the image off has put something else there.
                Contents::Image => {
                    draft.recorded.doubt.as_ref().is_some_and(|it| it.what == Cause::ImageGone)
                        && state == Provisioned
                }
                Contents::PartOfImage => true,
                // A server that was available can be given an image by hand, and is then adopted.
                Contents::Nothing => state == Provisioned || has_run.is_some(),
                Contents::Unknown => {
                    node.status.provision_state.is_some()
                        && (has_run.is_some() || state == Provisioned && has_a_past(node))
                }
            };
            let is_at_stake = contents.is_deployed() || !is_image_unwanted(draft);
            doubt(Cause::ImageGone, "a node that runs the host's image")
                .filter(|_| is_gone && is_at_stake)
        }
        _ if contents.is_deployed() && !draft.desired.is_external() => doubt(
            Cause::UnexpectedImage,
            &format!("a server with no image, as the host is `{state}`"),
        ),
        _ => None,
    }
}

/// A restored status describes an earlier deployment than the node's mark does.
fn is_other_deployment(draft: &Draft, node: &Node, has_run: Option<Origin>) -> bool {
    let is_whole = Contents::of(node) == Contents::Image;
    let Some((since, url)) = marks::deployment(node).and_then(|mark| mark.split_once('/')) else {
        let was_only_adopted =
            draft.state() == HostState::Provisioning && node.instance_uuid.is_none();
        return is_whole && (has_run == Some(Origin::Deployed) || was_only_adopted);
    };
    let expected = match draft.state() {
        HostState::Provisioning => draft.progress.attempt.as_ref().map(|it| it.url.clone()),
        _ => draft.status.provisioning.image.as_ref().map(|it| marks::digest(&it.url)),
    };
    began(draft).unwrap_or_default() != since || expected.is_some_and(|expected| expected != url)
}

pub fn is_image_unwanted(draft: &Draft) -> bool {
    draft.desired.is_terminating()
        || !draft.desired.is_external() && draft.desired.differs_from(&draft.status.provisioning)
}

/// Whether the node shows what the server holds: a deployment, or disks that it has erased.
fn vouches_for_disks(node: &Node) -> bool {
    Contents::of(node).is_deployed()
        || node.status.provision_state == Some(ProvisionState::Available)
            && node.automated_clean != Some(false)
}

/// A lost database, a detach or an undeployment that erases nothing leaves the server's disks alone.
fn outliving_its_node(draft: &Draft) -> Option<Doubt> {
    let cause = draft.recorded.doubt.as_ref()?.what;
    let found = match cause {
        Cause::ImageGone if !is_image_unwanted(draft) => "that the image had been taken off",
        Cause::ForeignNode | Cause::UnexpectedImage | Cause::OtherDeployment
            if !draft.desired.is_external() =>
        {
            "that it ran something else"
        }
        _ => return None,
    };
    let found = format!("{found}, before Ironic forgot that");
    Some(Doubt::new(cause, "the server to be as the status says", found))
}

fn bound_for_erasing(draft: &Draft, node: Option<&Node>) -> Option<Doubt> {
    let end = match draft.state() {
        HostState::Provisioning => ProvisionState::Active,
        HostState::Deprovisioning => ProvisionState::Available,
        _ => return None,
    };
    let is_over = node.is_some_and(|node| node.status.provision_state == Some(end));
    (draft.desired.is_external() && !draft.desired.is_terminating() && !is_over).then(|| {
        let expected = format!("to go on with `{}`", draft.state());
        Doubt::new(Cause::ExternallyProvisioned, expected, "spec.externallyProvisioned set")
    })
}
