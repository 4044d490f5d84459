//! The embedded cluster: as much of Kubernetes as an operator can tell, in memory.
//!
//! It is synchronous and is told the time. Nothing happens by itself: the caller decides when the
//! garbage collector takes a step, and when a [`Watch`] hears of a change. One conformance suite
//! runs against it and against a real API server.

mod admission;
mod backup;
#[cfg(test)]
mod conformance;
mod garbage;
mod schema;
mod watch;

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use pyrite_operator::seam::{Failure, Key, Kind, Object, Request};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use self::admission::{Part, Rules};
pub use self::backup::{Backup, OWNER, STATUS};
pub use self::garbage::Chore;
pub use self::watch::Watch;
pub use crate::actions::Action;
use crate::actions::replacement;
use crate::file::DEFAULT_NAMESPACE;
use crate::kinds::{NAMESPACE, has_status_subresource};

/// Keeps UIDs apart from whatever else is drawn from the same seed.
const RANDOM_STREAM: u64 = u64::from_be_bytes(*b"embedded");

/// A write that changed something.
#[derive(Clone)]
pub struct Change {
    pub kind: Kind,
    pub key: Key,
    pub old: Option<Object>,
    pub new: Option<Object>,
}

/// An API server and its garbage collector, in memory.
#[derive(Clone)]
pub struct Embedded {
    objects: BTreeMap<Kind, BTreeMap<Key, Object>>,
    history: Vec<Change>,
    /// The objects that the collector has something to do about.
    garbage: BTreeSet<(Kind, Key)>,
    /// The objects that name each UID as an owner.
    dependents: BTreeMap<String, BTreeSet<(Kind, Key)>>,
    terminating_namespaces: BTreeSet<String>,
    /// The paths of the fields that hosts lose when they are stored.
    pruned: Vec<String>,
    random: ChaCha8Rng,
}

impl Embedded {
    /// A cluster with only the namespace `default`, and an empty history.
    pub fn new(seed: u64) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        random.set_stream(RANDOM_STREAM);
        let default = json!({
            "apiVersion": NAMESPACE.api_version,
            "kind": NAMESPACE.name,
            "metadata": {"name": DEFAULT_NAMESPACE, "uid": uid(&mut random), "resourceVersion": "1"},
            "status": {"phase": "Active"},
        });
        let namespaces = [(Key::new("", DEFAULT_NAMESPACE), Object::new(default))];
        Self {
            objects: [(NAMESPACE, namespaces.into())].into(),
            history: Vec::new(),
            garbage: BTreeSet::new(),
            dependents: BTreeMap::new(),
            terminating_namespaces: BTreeSet::new(),
            pruned: Vec::new(),
            random,
        }
    }

    /// Answers a request of the operator.
    pub fn handle(&mut self, request: Request, now: Timestamp) -> Result<Object, Failure> {
        match request {
            Request::Get(kind, key) => self.existing(kind, &key),
            Request::Create(kind, object) => self.create(kind, object, now),
            Request::Update(kind, object) => self.update(kind, object, Part::Main),
            Request::UpdateStatus(kind, object) => self.update(kind, object, Part::Status),
            Request::Delete(kind, key, uid) => {
                if self.existing(kind, &key)?["metadata"]["uid"] != *uid {
                    return Err(Failure::Conflict);
                }
                self.delete(kind, key, now).map(|()| Object::default())
            }
            _ => Err(Failure::Refused("the embedded cluster does not know this request".into())),
        }
    }

    /// Does what a user asks.
    pub fn act(&mut self, action: Action, now: Timestamp) -> Result<(), Failure> {
        match action {
            Action::Create(kind, object) => self.create(kind, object, now).map(drop),
            Action::Apply(kind, object) => match self.get(kind, &Key::of(&object)) {
                Some(old) => self.update(kind, replacement(object, old), Part::Main).map(drop),
                None => self.create(kind, object, now).map(drop),
            },
            Action::Patch(kind, key, patch) => self.patch(kind, &key, &patch),
            Action::Delete(kind, key) => self.delete(kind, key, now),
        }
    }

    /// Makes the hosts' CRD one that lacks these fields.
    pub fn drop_fields(&mut self, paths: &[String]) {
        self.pruned.extend_from_slice(paths);
    }

    /// Says whether it took anything out.
    fn prune(&self, kind: Kind, object: &mut Value) -> bool {
        let take = |path: &String| {
            let (parents, name) = path.rsplit_once('.')?;
            let parent = parents.split('.').try_fold(&mut *object, |it, key| it.get_mut(key))?;
            parent.as_object_mut()?.remove(name)
        };
        kind == Kind::HOST && self.pruned.iter().filter_map(take).count() > 0
    }

    /// Takes in an object as it was stored elsewhere, with its UID and status.
    #[cfg(test)]
    pub fn take_in(&mut self, kind: Kind, object: Value) {
        self.store(kind, Key::of(&object), object);
    }

    /// Takes in how an object now stands on a real API server, of which this is a mirror.
    pub fn reflect(&mut self, kind: Kind, key: Key, new: Option<Object>) {
        let [was, is] = [self.get(kind, &key), new.as_ref()]
            .map(|it| it.map(|it| &it["metadata"]["resourceVersion"]));
        match new {
            _ if was == is => {}
            Some(ref new) => {
                if kind == NAMESPACE && is_terminating(new) {
                    self.terminating_namespaces.insert(key.name.clone());
                }
                self.put(kind, key, new.clone());
            }
            None => self.remove(kind, key),
        }
    }

    pub fn get(&self, kind: Kind, key: &Key) -> Option<&Object> {
        self.objects.get(&kind)?.get(key)
    }

    /// In the order of their keys.
    pub fn list(&self, kind: Kind) -> impl Iterator<Item = &Object> {
        self.objects.get(&kind).into_iter().flat_map(BTreeMap::values)
    }

    /// Every write that changed something, oldest first.
    pub fn history(&self) -> &[Change] {
        &self.history
    }

    fn existing(&self, kind: Kind, key: &Key) -> Result<Object, Failure> {
        self.get(kind, key).cloned().ok_or(Failure::NotFound)
    }

    fn create(&mut self, kind: Kind, mut object: Value, now: Timestamp) -> Result<Object, Failure> {
        let rules = Rules::of(kind)?;
        let mut key = Key::of(&object);
        if kind != NAMESPACE {
            if is_terminating(&*self.existing(NAMESPACE, &Key::new("", &key.namespace))?) {
                let reason = format!("the namespace {} is being deleted", key.namespace);
                return Err(Failure::Refused(reason));
            }
        } else {
            key.namespace.clear();
        }
        if let Some(prefix) = object["metadata"]["generateName"].as_str()
            && key.name.is_empty()
        {
            key.name = self.unused_name(kind, &key.namespace, prefix);
        }
        rules.admit_new(&mut object, &key)?;
        self.prune(kind, &mut object);
        if self.get(kind, &key).is_some() {
            return Err(Failure::AlreadyExists);
        }
        let metadata = &mut object["metadata"];
        metadata["uid"] = uid(&mut self.random).into();
        metadata["creationTimestamp"] = whole_seconds(now);
        Ok(self.store(kind, key, object))
    }

    fn unused_name(&mut self, kind: Kind, namespace: &str, prefix: &str) -> String {
        const LETTERS: &[u8] = b"bcdfghjklmnpqrstvwxz2456789";
        loop {
            let letter = |_| char::from(LETTERS[self.random.random_range(..LETTERS.len())]);
            let name: String = prefix.chars().take(58).chain((0..5).map(letter)).collect();
            let key = Key::new(namespace, name);
            if self.get(kind, &key).is_none() {
                return key.name;
            }
        }
    }

    fn update(&mut self, kind: Kind, mut object: Value, part: Part) -> Result<Object, Failure> {
        let key = Key::of(&object);
        let old = self.existing(kind, &key)?;
        if !Rules::of(kind)?.admit_update(&mut object, &old, part)? {
            return Ok(old);
        }
        if self.prune(kind, &mut object) && object == *old {
            return Ok(old);
        }
        // A namespace also waits for its contents, so the collector removes it.
        if is_terminating(&object) && finalizers(&object).is_empty() && kind != NAMESPACE {
            self.remove(kind, key);
            return Ok(Object::new(object));
        }
        Ok(self.store(kind, key, object))
    }

    fn patch(&mut self, kind: Kind, key: &Key, patch: &Value) -> Result<(), Failure> {
        let to_status = patch.get("status").is_some() && has_status_subresource(kind);
        let parts: &[Part] = if to_status { &[Part::Main, Part::Status] } else { &[Part::Main] };
        for &part in parts {
            let old = self.existing(kind, key)?;
            let mut object = Value::clone(&old);
            match part {
                Part::Main => json_patch::merge(&mut object, patch),
                Part::Status => json_patch::merge(&mut object, &json!({"status": patch["status"]})),
            }
            if Key::of(&object) != *key {
                return Err(Failure::Refused("a patch cannot rename an object".into()));
            }
            self.update(kind, object, part)?;
        }
        Ok(())
    }

    fn delete(&mut self, kind: Kind, key: Key, now: Timestamp) -> Result<(), Failure> {
        let old = self.existing(kind, &key)?;
        if kind == NAMESPACE && key.name == DEFAULT_NAMESPACE {
            return Err(Failure::Refused("the namespace default cannot be deleted".into()));
        }
        if kind != NAMESPACE && finalizers(&old).is_empty() {
            self.remove(kind, key);
        } else if !is_terminating(&old) {
            let mut object = Value::clone(&old);
            object["metadata"]["deletionTimestamp"] = whole_seconds(now);
            if kind == NAMESPACE {
                object["status"]["phase"] = "Terminating".into();
                self.terminating_namespaces.insert(key.name.clone());
            } else {
                object["metadata"]["deletionGracePeriodSeconds"] = 0.into();
                next_generation(&mut object);
            }
            self.store(kind, key, object);
        }
        Ok(())
    }

    fn store(&mut self, kind: Kind, key: Key, mut object: Value) -> Object {
        object["metadata"]["resourceVersion"] = version_of_change(self.history.len());
        self.put(kind, key, Object::new(object))
    }

    fn put(&mut self, kind: Kind, key: Key, new: Object) -> Object {
        let objects = self.objects.entry(kind).or_default();
        let old = match objects.get_mut(&key) {
            Some(stored) => Some(std::mem::replace(stored, new.clone())),
            None => objects.insert(key.clone(), new.clone()),
        };
        self.record(Change { kind, key, old, new: Some(new.clone()) });
        new
    }

    fn remove(&mut self, kind: Kind, key: Key) {
        let old = self.objects.get_mut(&kind).and_then(|objects| objects.remove(&key));
        if kind == NAMESPACE {
            self.terminating_namespaces.remove(&key.name);
        }
        self.record(Change { kind, key, old, new: None });
    }

    fn record(&mut self, change: Change) {
        self.look_for_garbage(&change);
        self.history.push(change);
    }
}

/// The resourceVersion that the change at this place in the history gives its object.
fn version_of_change(index: usize) -> Value {
    (index + 2).to_string().into()
}

fn uid(random: &mut ChaCha8Rng) -> String {
    uuid::Builder::from_random_bytes(random.random()).into_uuid().to_string()
}

fn whole_seconds(time: Timestamp) -> Value {
    format!("{time:.0}").into()
}

pub fn is_terminating(object: &Value) -> bool {
    !object["metadata"]["deletionTimestamp"].is_null()
}

pub fn finalizers(object: &Value) -> &[Value] {
    items(&object["metadata"]["finalizers"])
}

pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// Built-in kinds have no generation, and get none.
fn next_generation(object: &mut Value) {
    if let Some(generation) = object["metadata"]["generation"].as_u64() {
        object["metadata"]["generation"] = (generation + 1).into();
    }
}
