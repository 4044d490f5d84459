//! Making sure that Ironic has a verified node for the host, with the right settings.
//!
//! Every state that needs a node starts here, so a node that Ironic lost comes back by itself.

use pyrite_api_spec::ProvisionState;
use pyrite_api_spec::wire::Node;
use pyrite_provisioner::ops::{self, Activity, Cleaning, Contents, Enrollment, Interrupt, Login};
use pyrite_provisioner::{Call, Next, Reply, Waiting, marks};
use uuid::Uuid;

use crate::crd::{CredentialsStatus, ErrorType, HostState};
use crate::host::draft::Draft;
use crate::host::firmware::{changes, mirror, service};
use crate::host::inputs::enrollment;
use crate::host::lifecycle::{deprovision, ports, replace, resolve};
use crate::host::memory::{Hint, Memory, Scope};
use crate::host::objects::Freshness;
use crate::host::observed::Fact;
use crate::host::progress::{Fenced, Replacement};
use crate::host::step::{Flow, Halt, known};
use crate::host::transitions::Why;
use crate::host::{errors, evidence, fence, operation};
use crate::object::Event;
use crate::seam::Wake;

const ERROR: ErrorType = ErrorType::Registration;

/// Ironic never shows a password, so this says which node has which.
#[derive(Clone, Default)]
struct Logins {
    sending: Option<(Call, CredentialsStatus)>,
    sent: Option<(Uuid, CredentialsStatus)>,
}

impl Hint for Logins {
    const SCOPE: Scope = Scope::Attempt;
}

pub fn note_accepted(memory: &mut Memory, call: &Call, reply: &Reply) {
    let node = match reply {
        Reply::Node(node) => Some(node.status.uuid),
        _ => call.node(),
    };
    if let Some((_, credentials)) = memory.get::<Logins>().sending.filter(|(it, _)| it == call) {
        *memory.edit() = Logins { sending: None, sent: node.zip(Some(credentials)) };
    }
}

pub fn finish(draft: &mut Draft) -> Flow {
    let node = node(draft)?;
    if draft.desired.is_external() {
        mirror::sync(draft, node, Freshness::Cached)?;
        return draft.enter(Why::FlagSet);
    }
    if draft.desired.inspection_is_disabled() {
        return skip_inspection(draft);
    }
    operation::take_slot(draft, node)?;
    fence::expect(draft, Fenced::Inspect);
    draft.enter(Why::Registered)
}

pub fn skip_inspection(draft: &mut Draft) -> Flow {
    draft.events.push(Event::new("InspectionSkipped", "Inspection is disabled for this host"));
    draft.enter(Why::InspectionOff)
}

/// Goes on only with a node that is beyond doubt, verified, and has the host's settings.
pub fn node<'a>(draft: &mut Draft<'a>) -> Flow<&'a Node> {
    let (mut wanted, credentials) = match enrollment::build(draft)? {
        Ok(found) => found,
        Err(_) if draft.desired.is_terminating() => return node_as_it_is(draft),
        Err(bad) => {
            service::conclude_if_over(draft)?;
            return errors::reject(draft, ERROR, bad);
        }
    };
    ports::refuse_a_second_host(draft)?;
    let found = draft.node()?;
    let unclaimed = if found.is_none() { unclaimed_node(draft)? } else { None };
    resolve::require_certainty(draft, found.or(unclaimed))?;
    if let Some(node) = found {
        replace::review(draft, node);
        wanted.cleaning = draft.cleaning();
    }
    enrollment::add_agent(draft, &mut wanted)?;
    let Some(node) = found else { return enroll(draft, unclaimed, &wanted, credentials) };
    fence::inherit(draft, node)?;
    claim(draft, node)?;

    let (uuid, is_unverified) =
        (node.status.uuid, node.status.provision_state == Some(ProvisionState::Enroll));
    let sent_earlier = draft.status.tried_credentials == credentials
        && !(is_unverified && errors::may_retry(draft, ERROR));
    let sent_lately = draft
        .memory
        .get::<Logins>()
        .sent
        .is_some_and(|(to, sent)| to == uuid && sent == credentials);
    let login = if sent_earlier || sent_lately { Login::Sent } else { Login::Unsent };
    match ops::configure(node, &wanted, login) {
        // Work in progress is followed by its own state; the settings can wait for its end.
        Next::Wait(Waiting::Activity(_)) => {}
        Next::Call(call @ Call::Patch(..)) => return send_login(draft, call, credentials),
        next => {
            operation::follow(draft, next, ERROR)?;
            ports::sync(draft, node)?;
        }
    }
    if login == Login::Sent && draft.status.tried_credentials != credentials {
        draft.status.tried_credentials = credentials.clone();
    }
    operation::follow(draft, ops::verify(node), ERROR)?;

    if login == Login::Sent && draft.status.good_credentials != credentials {
        draft.status.good_credentials = credentials;
        draft.events.push(Event::new("BMCAccessValidated", "Ironic has the BMC's credentials"));
    }
    if draft.status.error_type == Some(ERROR) {
        draft.clear_error();
    }
    Ok(node)
}

fn send_login<T>(draft: &mut Draft, call: Call, credentials: CredentialsStatus) -> Flow<T> {
    let flow = operation::call(draft, call, ERROR);
    if let Err(Halt::Call(call)) = &flow {
        draft.memory.edit::<Logins>().sending = Some((call.clone(), credentials));
    }
    flow
}

/// Goes on once the status is to name this node.
fn claim(draft: &mut Draft, node: &Node) -> Flow<()> {
    if draft.names(node) {
        return Ok(());
    }
    // What it says of cleaning and inspection is true of the server of a host that has gone.
    if (marks::host_uid(node).is_some() || evidence::has_a_past(node))
        && !evidence::is_ours(draft, node)
        && evidence::is_of_another_server(draft, node)
    {
        return operation::follow(draft, ops::remove(node, Interrupt::Never), ERROR);
    }
    let was_changing = draft.state() == HostState::Preparing || service::has_begun(draft);
    let is_replacement =
        draft.progress.replacing.take_if(|it| *it != Replacement::AfterErasing).is_some();
    let lost_changes = was_changing && !is_replacement && !draft.status.provisioning.id.is_empty();
    // The last host of this name may have left the record of a cleaning that never ended well.
    let has_ended_well = evidence::has_a_past(node)
        && Activity::of(&node.status).is_none()
        && node.status.last_error.is_none();
    let inherits_changes =
        draft.state() == HostState::Registering && !draft.desired.is_external() && !has_ended_well;
    if lost_changes || inherits_changes {
        changes::forget(draft)?;
    }
    fence::bind(draft, node);
    if lost_changes {
        // Stored at once, or the new node's changes would be forgotten too.
        draft.note("Waiting for Ironic to take on the new node.");
        return Err(Halt::Store);
    }
    Ok(())
}

/// A deleted host can go on with the node that Ironic has, but cannot get a new one.
fn node_as_it_is<'a>(draft: &mut Draft<'a>) -> Flow<&'a Node> {
    let node = draft.node()?;
    resolve::require_certainty(draft, node)?;
    match node.filter(|node| ops::verify(node) == Next::Done) {
        Some(node) => {
            replace::review(draft, node);
            // Without its settings, no other node can be made.
            let was_due = draft.progress.replacing.take_if(|it| *it == Replacement::BeforeErasing);
            fence::bind(draft, node);
            if was_due.is_some()
                && Contents::of(node) == Contents::Nothing
                && draft.cleaning() == Cleaning::Automated
            {
                return errors::give_up(draft, Why::DeprovisioningOver, deprovision::UNERASED);
            }
            Ok(node)
        }
        None => errors::give_up(draft, Why::LeftAlone, "Ironic cannot reach the server's BMC"),
    }
}

/// A node that was made for this server by other means.
fn unclaimed_node<'a>(draft: &Draft<'a>) -> Flow<Option<&'a Node>> {
    match known(draft.seen.facts.namesake.as_ref(), || Fact::Namesake)? {
        Some(namesake) => Ok(Some(namesake)),
        None => Ok(ports::owner_of_boot_mac(draft)?.filter(|owner| owner.status.name.is_none())),
    }
}

fn enroll<T>(
    draft: &mut Draft,
    unclaimed: Option<&Node>,
    wanted: &Enrollment,
    credentials: CredentialsStatus,
) -> Flow<T> {
    let Some(existing) = unclaimed else {
        return match ports::owner_of_boot_mac(draft)? {
            Some(owner) => ports::refuse_boot_mac(draft, &ports::label(owner)),
            None => send_login(draft, ops::enroll(wanted), credentials),
        };
    };
    match ops::configure(existing, wanted, Login::Unsent) {
        Next::Call(call @ (Call::Patch(..) | Call::Provision(..))) => {
            operation::call(draft, call, ERROR)
        }
        Next::Wait(_) => Err(Halt::Rest(Wake::Soon)),
        _ => {
            let uuid = existing.status.uuid;
            errors::fail(
                draft,
                ERROR,
                &format!("node {uuid} matches this host, but has another driver"),
            )
        }
    }
}
