//! BMCEventSubscriptions. The BMC's list is read before each change, so that a crash between
//! subscribing and storing the ID does not subscribe twice.

use std::collections::BTreeSet;

use pyrite_api_spec::wire::{Node, Subscription};
use pyrite_provisioner::{Call, Reply, ops};
use serde_json::Value;

use crate::crd::{BMCEventSubscriptionSpec as Spec, BMCEventSubscriptionStatus as Status};
use crate::host::draft::Draft;
use crate::host::fence;
use crate::host::incident::{BadInput, Checked, checked};
use crate::host::inputs::secrets::{self, Hold, text};
use crate::host::memory::{Hint, Memory, Scope};
use crate::host::objects::{self, section, status_write};
use crate::host::observed::Fact;
use crate::host::step::{Flow, Halt, known};
use crate::object::meta;
use crate::seam::{Kind, Timer, Wake};
use crate::validate;

const KIND: Kind = Kind::SUBSCRIPTION;

#[derive(Clone, Default)]
struct Subscriptions {
    /// The UID of the last one that was sent, and its ID once the BMC has accepted it.
    last: Option<(String, String)>,
    /// The UIDs of those that no earlier operator had taken on.
    new: BTreeSet<String>,
}

impl Hint for Subscriptions {
    const SCOPE: Scope = Scope::Host;
}

pub fn note_accepted(memory: &mut Memory, reply: &Reply) {
    if let Reply::Subscription(id) = reply
        && let Some((_, noted)) = &mut memory.edit::<Subscriptions>().last
    {
        noted.clone_from(id);
    }
}

pub fn sync(draft: &mut Draft) -> Flow<()> {
    for name in &draft.seen.facts.subscriptions {
        let Some(object) = objects::object(draft, KIND, name)? else { continue };
        if !meta::has_finalizer(object, meta::finalizer_of(KIND))
            && draft.seen.now < draft.seen.grace_ends
        {
            draft.memory.edit::<Subscriptions>().new.insert(meta::uid(object).into());
        }
        if meta::host_of(KIND, object) != Some(draft.key()) || !objects::hold(draft, KIND, object)?
        {
            continue;
        }
        let old: Status = section(object, "status").unwrap_or_default();
        let new = match serve(draft, object, &old.subscription_id)? {
            None => continue,
            Some(Ok(id)) if id.is_empty() && meta::is_terminating(object) => {
                return objects::let_go(draft, KIND, object);
            }
            Some(Ok(subscription_id)) => Status { subscription_id, error: String::new() },
            Some(Err(bad)) => Status { error: draft.redact(&bad.message), ..old.clone() },
        };
        if new != old {
            objects::try_write(draft, status_write(KIND, object, &old, &new))?;
        }
    }
    Ok(())
}

/// The ID that the BMC has for it, which is empty if there is none. `None` while it must wait.
fn serve(
    draft: &mut Draft,
    object: &Value,
    stored: &str,
) -> Flow<Option<Result<String, BadInput>>> {
    let is_deleted = meta::is_terminating(object);
    let memory = draft.memory.get::<Subscriptions>();
    let id = match &memory.last {
        Some((uid, id)) if stored.is_empty() && uid == meta::uid(object) => id.clone(),
        _ => stored.to_owned(),
    };
    if !is_deleted && (!id.is_empty() || draft.desired.is_terminating()) {
        return Ok(Some(Ok(id)));
    }
    let Some(node) = objects::usable_node(draft)? else {
        return Ok(match objects::is_detached(draft) {
            _ if is_deleted
                && id.is_empty()
                && (objects::is_detached(draft) || draft.status.provisioning.id.is_empty()) =>
            {
                Some(Ok(id))
            }
            true => Some(Err(BadInput::new("The host is detached, so its BMC is left alone"))),
            false => None,
        });
    };
    // Work does not end while someone else has the node in maintenance.
    let is_at_work = ops::Activity::of(&node.status).is_some() && !ops::is_held_by_another(node);
    if node.status.reservation.is_some()
        || is_at_work && !draft.desired.is_terminating()
        || objects::is_backing_off(draft, object)
    {
        return Ok(None);
    }
    let grace = fence::grace_ends(draft, !memory.new.contains(meta::uid(object)));
    if let Some(ends) = grace.filter(|_| id.is_empty())
        && is_unlisted(draft, node, object)?
    {
        draft.wake = draft.wake.or_sooner(Wake::At(ends, Timer::Work));
        return Ok(None);
    }
    ask_bmc(draft, node, object, id).map(Some)
}

fn ask_bmc(draft: &mut Draft, node: &Node, object: &Value, id: String) -> Checked<String> {
    let (uuid, is_deleted) = (node.status.uuid, meta::is_terminating(object));
    let spec: Spec = section(object, "spec").unwrap_or_default();
    let headers = match is_deleted {
        true => Vec::new(),
        false => checked!(headers(draft, object, &spec)?),
    };
    let listed = match known(draft.seen.facts.bmc_subscriptions.as_ref(), || {
        Fact::BmcSubscriptions(uuid)
    })? {
        Ok(listed) => listed,
        Err(_) if is_deleted && id.is_empty() => return Ok(Ok(id)),
        Err(why) => {
            return bmc_failure(
                draft,
                object,
                format!("The BMC's subscriptions cannot be read: {why}"),
            );
        }
    };
    let found = entry_for(draft, object, &id, listed)?;
    let call = match (found, is_deleted) {
        (None, true) => return Ok(Ok(String::new())),
        (Some(found), false) => return Ok(Ok(found.id.clone())),
        (Some(found), true) => Call::Unsubscribe(uuid, found.id.clone()),
        (None, false) => Call::Subscribe {
            node: uuid,
            destination: spec.destination,
            context: spec.context,
            headers,
        },
    };
    if let Some(why) = draft.refusal(&call) {
        return bmc_failure(draft, object, format!("Ironic could not {call}: {why}"));
    }
    draft.memory.edit::<Subscriptions>().last =
        (!is_deleted).then(|| (meta::uid(object).to_owned(), String::new()));
    Err(Halt::Call(call))
}

fn is_unlisted(draft: &Draft, node: &Node, object: &Value) -> Flow<bool> {
    let listed = known(draft.seen.facts.bmc_subscriptions.as_ref(), || {
        Fact::BmcSubscriptions(node.status.uuid)
    })?;
    let Ok(listed) = listed else { return Ok(false) };
    Ok(entry_for(draft, object, "", listed)?.is_none())
}

fn bmc_failure(draft: &mut Draft, object: &Value, why: String) -> Checked<String> {
    objects::back_off(draft, object);
    Ok(Err(BadInput::new(why)))
}

/// The entry with this ID, or a like one that no other object has.
fn entry_for<'l>(
    draft: &Draft,
    object: &Value,
    id: &str,
    listed: &'l [Subscription],
) -> Flow<Option<&'l Subscription>> {
    let spec: Spec = section(object, "spec").unwrap_or_default();
    let mut ids = Vec::new();
    for name in &draft.seen.facts.subscriptions {
        let other = objects::object(draft, KIND, name)?
            .filter(|other| meta::uid(other) != meta::uid(object));
        ids.extend(
            other.and_then(|other| other["status"]["subscriptionID"].as_str()).map(String::from),
        );
    }
    let is_alike = |it: &Subscription| {
        it.destination.as_deref() == Some(&spec.destination)
            && it.context.as_deref().unwrap_or_default() == spec.context
    };
    Ok(listed.iter().find(|it| it.id == id || is_alike(it) && !ids.contains(&it.id)))
}

/// Checks the subscription's input, and gives a header for each key of its Secret.
fn headers(draft: &mut Draft, object: &Value, spec: &Spec) -> Checked<Vec<(String, String)>> {
    const FIELD: &str = "spec.httpHeadersRef";
    if let Some(fault) = validate::subscription_faults(object).first() {
        return Ok(Err(BadInput::new(fault.to_string())));
    }
    let Some(reference) = &spec.http_headers_ref else { return Ok(Ok(Vec::new())) };
    let secret = secrets::get(draft, FIELD, &reference.name, Hold::Watch)?;
    let headers = secret.and_then(|secret| {
        let names = secret["data"].as_object().into_iter().flat_map(|data| data.keys());
        names
            .map(|name| Ok((name.clone(), text(secret, FIELD, &[name])?.unwrap_or_default())))
            .collect()
    });
    if headers.is_err() {
        draft.wake = draft.wake.or_sooner(Wake::Soon);
    }
    Ok(headers)
}
