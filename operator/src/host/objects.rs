//! Reading and writing the objects in a host's namespace, on the host's behalf.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use pyrite_api_spec::wire::Node;
use pyrite_provisioner::ops;
use serde::Serialize;
use serde_json::{Value, json};

use crate::backoff::{after, doubling};
use crate::crd::Readable;
use crate::host::draft::Draft;
use crate::host::memory::{Hint, Scope};
use crate::host::observed::Fact;
use crate::host::step::{Flow, known, write};
use crate::object::meta;
use crate::seam::{Key, Kind, Request, Timer, Wake};

const FIRST_PAUSE: SignedDuration = SignedDuration::from_secs(5);
const LONGEST_PAUSE: SignedDuration = SignedDuration::from_hours(1);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Freshness {
    Cached,
    Live,
}

/// A failure to serve an object, which is not tried again for a while unless it changes.
#[derive(Clone, Debug)]
struct Backoff {
    edition: (Option<i64>, bool),
    failures: u32,
    until: Timestamp,
}

/// By the UID of the object.
#[derive(Clone, Default)]
struct Backoffs(BTreeMap<String, Backoff>);

impl Hint for Backoffs {
    const SCOPE: Scope = Scope::Host;
}

/// The kinds of which the host was last found to have a resource.
#[derive(Clone, Default)]
struct Present(Vec<Kind>);

impl Hint for Present {
    const SCOPE: Scope = Scope::Host;
}

fn edition(object: &Value) -> (Option<i64>, bool) {
    (meta::generation(object), meta::is_terminating(object))
}

/// An object's `spec` or `status`, or why it does not parse.
pub fn section<T: Readable + Default>(object: &Value, name: &str) -> Result<T, String> {
    crate::crd::read::<Option<T>>(&object[name])
        .map(Option::unwrap_or_default)
        .map_err(|error| format!("{name}.{} is unreadable", error.path()))
}

/// The write that takes the object's status from `old` to `new`.
pub fn status_write<T: Serialize>(kind: Kind, object: &Value, old: &T, new: &T) -> Request {
    let mut object = object.clone();
    meta::apply_changes(&mut object["status"], &json!(old), json!(new));
    Request::UpdateStatus(kind, object)
}

pub fn new_object(kind: Kind, key: &Key, owner: &Value, spec: Value) -> Value {
    let metadata = json!({"namespace": key.namespace, "name": key.name, "ownerReferences": [meta::reference_to(owner)]});
    json!({"apiVersion": kind.api_version, "kind": kind.name, "metadata": metadata, "spec": spec})
}

/// From the cache, if it is there.
pub fn object<'a>(draft: &Draft<'a>, kind: Kind, name: &str) -> Flow<Option<&'a Value>> {
    let lookup = draft.seen.facts.objects.get(&(kind, name.to_owned()));
    Ok(known(lookup, || Fact::Object(kind, name.into()))?.found.as_deref())
}

pub fn live_object<'a>(draft: &Draft<'a>, kind: Kind, name: &str) -> Flow<Option<&'a Value>> {
    let lookup = draft.seen.facts.objects.get(&(kind, name.to_owned())).filter(|it| it.live);
    Ok(known(lookup, || Fact::Object(kind, name.into()))?.found.as_deref())
}

/// The host's node, if Ironic has reached its BMC and may go on doing so.
pub fn usable_node<'a>(draft: &mut Draft<'a>) -> Flow<Option<&'a Node>> {
    if draft.status.provisioning.id.is_empty()
        || is_detached(draft)
        || draft.progress.doubt.is_some()
        || draft.seen.facts.node.is_none() && draft.status.error_type.is_some()
    {
        return Ok(None);
    }
    Ok(draft.node()?.filter(|node| draft.names(node) && ops::is_verified(&node.status)))
}

pub fn is_detached(draft: &Draft) -> bool {
    draft.desired.detach().is_some() || draft.was_detached()
}

/// The object of this kind that has the host's name.
pub fn resource<'a>(
    draft: &Draft<'a>,
    kind: Kind,
    freshness: Freshness,
) -> Flow<Option<&'a Value>> {
    let name = draft.seen.raw["metadata"]["name"].as_str().unwrap_or_default();
    if freshness == Freshness::Cached {
        let cached = object(draft, kind, name)?;
        // The watch may not have brought one that an earlier reconcile has made or seen.
        if cached.is_some() || !draft.memory.get::<Present>().0.contains(&kind) {
            return Ok(cached);
        }
    }
    live_object(draft, kind, name)
}

pub fn note_presence(draft: &mut Draft, kind: Kind, is_there: bool) {
    let Present(kinds) = draft.memory.edit();
    kinds.retain(|it| *it != kind);
    kinds.extend(is_there.then_some(kind));
}

/// A resource that only this host controls, and that stays until the host lets it go.
pub fn new_held_resource(draft: &Draft, kind: Kind, spec: Value) -> Value {
    let mut resource = new_object(kind, &draft.key(), &draft.seen.raw, spec);
    let owner = &mut resource["metadata"]["ownerReferences"][0];
    (owner["controller"], owner["blockOwnerDeletion"]) = (true.into(), true.into());
    meta::push(&mut resource, "finalizers", meta::finalizer_of(kind).into());
    resource
}

/// Makes the object go when its owner does.
pub fn own(draft: &Draft, kind: Kind, object: &Value, owner: &Value) -> Flow<()> {
    if meta::is_owned_by(object, owner)
        || meta::is_terminating(object)
        || draft.desired.is_terminating()
    {
        return Ok(());
    }
    let mut object = object.clone();
    meta::push(&mut object, "ownerReferences", meta::reference_to(owner));
    try_write(draft, Request::Update(kind, object))
}

/// Keeps the object until the BMC has forgotten it. False if it is not, or no longer, kept.
pub fn hold(draft: &Draft, kind: Kind, object: &Value) -> Flow<bool> {
    let is_held = meta::has_finalizer(object, meta::finalizer_of(kind));
    if !is_held && !meta::is_terminating(object) && !draft.desired.is_terminating() {
        let held = meta::with_finalizer(object, meta::finalizer_of(kind));
        try_write(draft, Request::Update(kind, held))?;
    }
    Ok(is_held)
}

pub fn let_go(draft: &mut Draft, kind: Kind, object: &Value) -> Flow<()> {
    end_backoff(draft, object);
    write(Request::Update(kind, meta::without_finalizer(object, meta::finalizer_of(kind))))
}

/// Goes on only if the API server has refused this, as it does in a namespace being deleted.
pub fn try_write(draft: &Draft, request: Request) -> Flow<()> {
    let (kind, key) = request.target();
    if draft.seen.facts.unwritable.contains(&(kind, key.name)) { Ok(()) } else { write(request) }
}

/// Whether the object is waiting out a failure. If so, the host is woken when that ends.
pub fn is_backing_off(draft: &mut Draft, object: &Value) -> bool {
    let backoff = draft.memory.get::<Backoffs>().0.remove(meta::uid(object));
    let Some(backoff) =
        backoff.filter(|it| it.edition == edition(object) && draft.seen.now < it.until)
    else {
        return false;
    };
    let wake = Wake::At(backoff.until, Timer::Backoff { failures: backoff.failures });
    draft.wake = draft.wake.or_sooner(wake);
    true
}

pub fn back_off(draft: &mut Draft, object: &Value) {
    let (uid, Backoffs(backoffs)) = (meta::uid(object).to_owned(), draft.memory.edit());
    let earlier = backoffs.get(&uid).map_or(0, |backoff| backoff.failures);
    let until = after(draft.seen.now, doubling(FIRST_PAUSE, earlier, LONGEST_PAUSE));
    let failures = earlier.saturating_add(1);
    backoffs.insert(uid, Backoff { edition: edition(object), failures, until });
    is_backing_off(draft, object);
}

pub fn end_backoff(draft: &mut Draft, object: &Value) {
    if draft.memory.get::<Backoffs>().0.contains_key(meta::uid(object)) {
        draft.memory.edit::<Backoffs>().0.remove(meta::uid(object));
    }
}

pub fn end_backoffs(draft: &mut Draft) {
    *draft.memory.edit() = Backoffs::default();
}
