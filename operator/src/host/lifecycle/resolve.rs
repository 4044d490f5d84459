//! Ending a doubt: because its cause has gone, or as a person says.
//!
//! The answer goes into the status first, then the node is made to agree, and the annotation is
//! removed last. So a crash in between only leads here again.

use pyrite_api_spec::PowerState;
use pyrite_api_spec::wire::Node;
use pyrite_provisioner::Next;
use pyrite_provisioner::ops::{self, Interrupt};
use serde_json::Value;

use crate::crd::HostState;
use crate::host::draft::Draft;
use crate::host::lifecycle::{deprovision, replace};
use crate::host::progress::Cause;
use crate::host::step::{Flow, Halt, edit_and_tell};
use crate::host::transitions::{self, Why};
use crate::host::{errors, evidence, fence, operation};
use crate::object::annotations::{INSPECT, RESOLVE, Resolution};
use crate::object::{Event, meta};

/// Goes on only if the host is not in doubt.
pub fn require_certainty(draft: &mut Draft, node: Option<&Node>) -> Flow<()> {
    let doubt = evidence::find(draft, node)?;
    let cause = doubt.as_ref().map(|doubt| doubt.cause);
    match (draft.desired.resolution(), doubt) {
        (Some(_), _) if cause == Some(Cause::SharedBmc) => {
            dismiss(draft, "it cannot give a server to two hosts")
        }
        (Some(Resolution::Erase), Some(_)) if draft.desired.is_external() => {
            dismiss(draft, "a host with spec.externallyProvisioned is never erased")
        }
        (Some(answer), Some(_)) => apply(draft, answer, node, cause),
        // With both databases lost there is no evidence, but the server may still be in use.
        (Some(Resolution::Keep), None) if draft.state() == HostState::Registering => {
            apply(draft, Resolution::Keep, node, None)
        }
        (None, Some(doubt)) => {
            let is_stored = draft.recorded.doubt.as_ref().is_some_and(|it| it.what == doubt.cause);
            if let Some(node) = node.filter(|_| is_stored) {
                replace::drop_if_exposed(draft, node)?;
            }
            evidence::raise(draft, &doubt)
        }
        // Only the gate can tell whether this one still stands, and it says so again if it does.
        (None, None) if draft.progress.doubt.take_if(|it| it.what == Cause::NotAsked).is_some() => {
            draft.forget_errors();
            Ok(())
        }
        (_, None) if draft.progress.doubt.is_some() => {
            let was_gone =
                draft.progress.doubt.take().is_some_and(|it| it.what == Cause::ImageGone);
            // Were the edit undone, nothing would say any more that the image is missing.
            if was_gone
                && draft.state() == HostState::Provisioned
                && evidence::is_image_unwanted(draft)
                && !draft.desired.is_terminating()
            {
                return match node {
                    Some(node) => deprovision::begin(draft, node, Why::ImageChanged),
                    None => draft.enter(Why::ImageChanged),
                };
            }
            draft.forget_errors();
            draft.note("The host is no longer in doubt.");
            Err(Halt::Store)
        }
        (Some(answer), None) => finish(draft, answer),
        (None, None) => Ok(()),
    }
}

fn dismiss<T>(draft: &Draft, why: &str) -> Flow<T> {
    let event = Event::warning("InvalidAnnotationValue", format!("{RESOLVE} was removed: {why}"));
    edit_and_tell(meta::without_annotation(&draft.seen.raw, RESOLVE), event)
}

fn finish<T>(draft: &Draft, answer: Resolution) -> Flow<T> {
    let mut host = meta::without_annotation(&draft.seen.raw, RESOLVE);
    // A new host gets here without the inspection that it was bound for.
    let is_uninspected = draft.status.hardware.is_none() && !draft.desired.inspection_is_disabled();
    if answer == Resolution::Erase && draft.state() == HostState::Deprovisioning && is_uninspected {
        host = meta::with_annotation(&host, INSPECT, "");
    }
    let message = format!("The host is not in doubt, so {RESOLVE} was removed");
    edit_and_tell(host, Event::new("RemoveAnnotation", message))
}

fn apply(
    draft: &mut Draft,
    answer: Resolution,
    node: Option<&Node>,
    cause: Option<Cause>,
) -> Flow<()> {
    let desired = draft.desired;
    let why = match answer {
        Resolution::Erase => Why::ToBeErased,
        Resolution::Keep if desired.is_terminating() => {
            draft.progress.doubt = None;
            return errors::give_up(draft, Why::LeftAlone, &format!("{RESOLVE} is keep"));
        }
        Resolution::Keep if desired.is_external() => Why::KeptExternal,
        Resolution::Keep if desired.wants_deployment() => Why::Kept,
        Resolution::Keep => return declare_external(draft, node),
    };
    let of_this_server = node.filter(|node| !evidence::is_of_another_server(draft, node));
    if let Some(node) = of_this_server {
        fence::bind(draft, node);
    }
    if why == Why::Kept {
        desired.take_as_deployed(&mut draft.status.provisioning);
    }
    (draft.progress.doubt, draft.progress.running, draft.progress.ran_on) = Default::default();
    let is_there = transitions::after(draft.state(), why) == Some(draft.state());
    if !is_there
        || draft.status.provisioning != draft.stored.provisioning
        || draft.recorded.doubt.is_some()
        || draft.recorded.running.is_some()
        || draft.recorded.ran_on.is_some()
    {
        draft
            .events
            .push(Event::new("DoubtResolved", format!("The doubt is resolved with `{answer}`")));
        draft.note(format!("Carrying out {RESOLVE}."));
        draft.forget_errors();
        return if is_there { Err(Halt::Store) } else { draft.enter(why) };
    }

    let Some(node) = node else { return Ok(()) };
    // A new node has no past to disagree with. One that is only of another deployment can stay.
    let can_stay = cause == Some(Cause::OtherDeployment) && of_this_server.is_some();
    let next = match ops::unmark(node) {
        next if can_stay && next != Next::Done => next,
        _ => ops::remove(node, Interrupt::Never),
    };
    operation::follow(draft, next, errors::registration_kind(draft))
}

/// Without an image in the spec, only the flag keeps a server from being erased.
fn declare_external<T>(draft: &Draft, node: Option<&Node>) -> Flow<T> {
    let mut host = Value::clone(&draft.seen.raw);
    meta::set_in_spec(&mut host, "externallyProvisioned", true.into());
    // A new host has no reading yet, and its `online: false` would switch a running server off.
    let was_read = draft.status.good_credentials.credentials.is_some();
    let is_off = match node.and_then(|node| node.status.power_state) {
        Some(power) => power == PowerState::Off,
        None => was_read && !draft.status.powered_on,
    };
    if !is_off {
        meta::set_in_spec(&mut host, "online", true.into());
    }
    let why = "The spec names no image, so the server is kept as externally provisioned";
    edit_and_tell(host, Event::new("ExternallyProvisioned", why))
}
