//! `deprovisioning`: taking the image off the server, and erasing it. Once a host has shown this
//! state it goes on, since people remove and restore an image to get a fresh disk.

use pyrite_api_spec::wire::Node;
use pyrite_provisioner::ops::{self, Contents, Interrupt};

use crate::crd::{ErrorType, HostState};
use crate::host::draft::Draft;
use crate::host::firmware::raid;
use crate::host::lifecycle::{reboot, register, replace};
use crate::host::progress::{Fenced, Replacement};
use crate::host::step::Flow;
use crate::host::transitions::Why;
use crate::host::{errors, fence, operation};
use crate::object::Event;

const ERROR: ErrorType = ErrorType::Provisioning;
/// What follows if a deletion gives this state up.
pub const UNERASED: &str = "its disks may not be erased";

pub fn begin<T>(draft: &mut Draft, node: &Node, why: Why) -> Flow<T> {
    if Contents::of(node).is_deployed() {
        fence::expect(draft, Fenced::Undeploy);
    }
    // Another client may have undeployed it without cleaning, or Ironic's database have gone back.
    let is_unproven =
        draft.state() == HostState::Provisioned && Contents::of(node) == Contents::Nothing;
    let entered = draft.enter(why);
    draft.progress.replacing = is_unproven.then_some(Replacement::BeforeErasing);
    entered
}

pub fn run(draft: &mut Draft) -> Flow {
    let node = register::node(draft)?;
    if draft.progress.replacing == Some(Replacement::BeforeErasing) {
        draft.note("Replacing the node, so that the server is erased for certain.");
        operation::follow(draft, ops::remove(node, Interrupt::Never), ERROR)?;
    }
    // While the BMC is away, that is the failure, and Ironic will tell when it is over.
    if ops::power_fault(node).is_none() {
        errors::give_up_after_failures(draft, Why::DeprovisioningOver, UNERASED)?;
    }
    operation::follow(draft, ops::deprovision(node, draft.cleaning()), ERROR)?;
    let is_terminating = draft.desired.is_terminating();
    if !is_terminating {
        // A mere suspicion is not worth a new node until there is an image to lose.
        let spoils = |request| request != Fenced::PossibleUndeploy;
        replace::require_trusted(draft, node, Replacement::AfterErasing, spoils)?;
        reboot::drop_plain(draft)?;
    }
    raid::distrust_software(draft);
    draft.status.provisioning.image = None;
    draft.status.provisioning.custom_deploy = None;
    draft.events.push(Event::new("DeprovisioningComplete", "The image is off the server"));
    draft.enter(if is_terminating { Why::DeprovisioningOver } else { Why::Deprovisioned })
}
