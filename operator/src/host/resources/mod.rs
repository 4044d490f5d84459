//! The objects that accompany a host: its resources and its subscriptions. They are written in the
//! host's own reconcile, so a pause or a detach stops them too.

mod agent_image;
mod data_image;
mod subscriptions;

use jiff::{SignedDuration, Timestamp};
use pyrite_api_spec::ProvisionState;
use pyrite_api_spec::wire::Node;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::backoff::{after, doubling};
use crate::crd::{HostState, OperationalStatus};
use crate::host::draft::{Draft, Flow, write};
use crate::host::lifecycle::register::has_id;
use crate::object::meta;
use crate::seam::{Key, Kind, Request, Timer, Wake};

pub use self::agent_image::AGENT_IMAGE_WAIT;

const FIRST_PAUSE: SignedDuration = SignedDuration::from_secs(5);
const LONGEST_PAUSE: SignedDuration = SignedDuration::from_hours(1);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Freshness {
    Cached,
    Live,
}

/// A failure to serve an object, which is not tried again for a while unless it changes.
#[derive(Clone, Debug)]
pub struct Backoff {
    edition: (Option<i64>, bool),
    failures: u32,
    until: Timestamp,
}

fn edition(object: &Value) -> (Option<i64>, bool) {
    (meta::generation(object), meta::is_terminating(object))
}

/// An object's `spec` or `status`, or why it does not parse.
pub fn section<T: DeserializeOwned + Default>(object: &Value, name: &str) -> Result<T, String> {
    let parsed = serde_path_to_error::deserialize::<_, Option<T>>(&object[name]);
    parsed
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

impl<'a> Draft<'a> {
    /// Runs while the host itself has nothing to do.
    pub fn sync_resources(&mut self) -> Flow<()> {
        if self.state() == HostState::Deleting {
            return Ok(());
        }
        self.sync_data_image()?;
        if let Some(node) = self.usable_node()?.filter(|_| !self.is_terminating()) {
            self.mirror_firmware(node, Freshness::Cached)?;
        }
        self.sync_subscriptions()
    }

    /// The host's node, if Ironic has reached its BMC and may go on doing so.
    pub fn usable_node(&mut self) -> Flow<Option<&'a Node>> {
        if self.status.provisioning.id.is_empty()
            || self.is_detached()
            || self.seen.facts.node.is_none() && self.status.error_type.is_some()
        {
            return Ok(None);
        }
        Ok(self.node()?.filter(|node| {
            has_id(node, &self.status.provisioning.id)
                && !matches!(
                    node.status.provision_state,
                    Some(ProvisionState::Enroll | ProvisionState::Verifying)
                )
        }))
    }

    pub fn is_detached(&self) -> bool {
        self.detach_request().is_some()
            || self.stored.operational_status == OperationalStatus::Detached
    }

    pub fn resource(&self, kind: Kind, freshness: Freshness) -> Flow<Option<&'a Value>> {
        let name = self.host.metadata.name.as_deref().unwrap_or_default();
        // The watch may not have brought one that an earlier reconcile has made or seen.
        let was_there =
            self.memory.mirrored.get(&kind).is_some_and(|last| !last.version.is_empty());
        if freshness == Freshness::Cached {
            let cached = self.object(kind, name)?;
            if cached.is_some() || !was_there {
                return Ok(cached);
            }
        }
        self.live_object(kind, name)
    }

    /// A resource that only this host controls, and that stays until the host lets it go.
    pub fn new_held_resource(&self, kind: Kind, spec: Value) -> Value {
        let mut resource = new_object(kind, &self.key(), &self.seen.raw, spec);
        let owner = &mut resource["metadata"]["ownerReferences"][0];
        (owner["controller"], owner["blockOwnerDeletion"]) = (true.into(), true.into());
        meta::push(&mut resource, "finalizers", meta::finalizer_of(kind).into());
        resource
    }

    /// Makes the object go when its owner does.
    pub fn own(&self, kind: Kind, object: &Value, owner: &Value) -> Flow<()> {
        if meta::is_owned_by(object, owner) || meta::is_terminating(object) || self.is_terminating()
        {
            return Ok(());
        }
        let mut object = object.clone();
        meta::push(&mut object, "ownerReferences", meta::reference_to(owner));
        self.try_write(Request::Update(kind, object))
    }

    /// Keeps the object until the BMC has forgotten it. False if it is not, or no longer, kept.
    pub fn hold(&self, kind: Kind, object: &Value) -> Flow<bool> {
        let is_held = meta::has_finalizer(object, meta::finalizer_of(kind));
        if !is_held && !meta::is_terminating(object) && !self.is_terminating() {
            let held = meta::with_finalizer(object, meta::finalizer_of(kind));
            self.try_write(Request::Update(kind, held))?;
        }
        Ok(is_held)
    }

    pub fn let_go(&mut self, kind: Kind, object: &Value) -> Flow<()> {
        self.memory.backoffs.remove(meta::uid(object));
        write(Request::Update(kind, meta::without_finalizer(object, meta::finalizer_of(kind))))
    }

    /// Goes on only if the API server has refused this, as it does in a namespace being deleted.
    pub fn try_write(&self, request: Request) -> Flow<()> {
        let (kind, key) = request.target();
        if self.seen.facts.unwritable.contains(&(kind, key.name)) { Ok(()) } else { write(request) }
    }

    /// Whether the object is waiting out a failure. If so, the host is woken when that ends.
    pub fn is_backing_off(&mut self, object: &Value) -> bool {
        let backoff = self.memory.backoffs.get(meta::uid(object));
        let Some(backoff) =
            backoff.filter(|it| it.edition == edition(object) && self.seen.now < it.until)
        else {
            return false;
        };
        let wake = Wake::At(backoff.until, Timer::Backoff { failures: backoff.failures });
        self.side_wake = self.side_wake.or_sooner(wake);
        true
    }

    pub fn back_off(&mut self, object: &Value) {
        let uid = meta::uid(object).to_owned();
        let earlier = self.memory.backoffs.get(&uid).map_or(0, |backoff| backoff.failures);
        let until = after(self.seen.now, doubling(FIRST_PAUSE, earlier, LONGEST_PAUSE));
        let failures = earlier.saturating_add(1);
        self.memory.backoffs.insert(uid, Backoff { edition: edition(object), failures, until });
        self.is_backing_off(object);
    }
}
