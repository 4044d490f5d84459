//! The controllers that delete things: owner collection and namespace deletion.

use jiff::Timestamp;
use pyrite_operator::seam::{Key, Kind, Object};
use serde_json::{Value, json};

use super::{Change, Embedded, finalizers, is_terminating, items};
use crate::kinds::{NAMESPACE, kind_named};

pub enum Chore {
    Delete,
    /// Some of the object's owners are gone, and these are not.
    KeepOwners(Vec<Value>),
    /// The namespace has been emptied.
    Remove,
}

impl Embedded {
    /// Whether [`Embedded::collect`] would do anything.
    pub fn has_garbage(&self) -> bool {
        !self.garbage.is_empty()
    }

    /// Takes one write of owner collection or namespace deletion off the list.
    pub fn next_chore(&mut self) -> Option<(Kind, Key, Chore)> {
        let (kind, key) = self.garbage.pop_first()?;
        let chore = self.chore(kind, &key, self.get(kind, &key)?)?;
        Some((kind, key, chore))
    }

    /// Makes that write, if one is due.
    pub fn collect(&mut self, now: Timestamp) {
        let Some((kind, key, chore)) = self.next_chore() else { return };
        // The object exists and is not the namespace `default`, so these cannot fail.
        match chore {
            Chore::Delete => drop(self.delete(kind, key, now)),
            Chore::Remove => self.remove(kind, key),
            Chore::KeepOwners(owners) => {
                drop(self.patch(kind, &key, &json!({"metadata": {"ownerReferences": owners}})));
            }
        }
    }

    /// Brings the set of garbage up to date with a change that has just been made.
    pub(super) fn look_for_garbage(&mut self, change: &Change) {
        let Change { kind, key, old, new } = change;
        self.index_owners(change);
        let namespace = if *kind == NAMESPACE { &key.name } else { &key.namespace };
        if !self.garbage.is_empty() {
            self.garbage.remove(&(*kind, key.clone()));
        }
        if let Some(object) = new.as_ref().filter(|_| *kind != NAMESPACE) {
            if self.chore(*kind, key, object).is_some() {
                self.garbage.insert((*kind, key.clone()));
            }
            return;
        }
        let itself = Key::new("", namespace);
        let itself = self.get(NAMESPACE, &itself).map(|object| (NAMESPACE, &itself, object));
        let is_ending = *kind == NAMESPACE || self.terminating_namespaces.contains(namespace);
        let uid = old.as_ref().and_then(|old| old["metadata"]["uid"].as_str());
        let dependents = uid.and_then(|uid| self.dependents.get(uid)).into_iter().flatten();
        let found: Vec<_> = dependents
            .filter_map(|(kind, key)| Some((*kind, key, self.get(*kind, key)?)))
            .chain(is_ending.then(|| self.contents(namespace).chain(itself)).into_iter().flatten())
            .filter(|(kind, key, object)| self.chore(*kind, key, object).is_some())
            .map(|(kind, key, _)| (kind, key.clone()))
            .collect();
        self.garbage.extend(found);
    }

    fn index_owners(&mut self, Change { kind, key, old, new }: &Change) {
        let [old, new] = [old, new].map(|object| {
            object.as_ref().map_or(&[][..], |it| items(&it["metadata"]["ownerReferences"]))
        });
        let kept = old.iter().zip(new).take_while(|(old, new)| old["uid"] == new["uid"]).count();
        let uids = |owners: &[Value]| -> Vec<String> {
            owners.iter().skip(kept).filter_map(|it| Some(it["uid"].as_str()?.into())).collect()
        };
        for uid in uids(old) {
            self.dependents.entry(uid).or_default().remove(&(*kind, key.clone()));
        }
        for uid in uids(new) {
            self.dependents.entry(uid).or_default().insert((*kind, key.clone()));
        }
    }

    fn chore(&self, kind: Kind, key: &Key, object: &Value) -> Option<Chore> {
        if is_terminating(object) {
            let done = kind == NAMESPACE
                && finalizers(object).is_empty()
                && self.contents(&key.name).next().is_none();
            return done.then_some(Chore::Remove);
        }
        if self.terminating_namespaces.contains(&key.namespace) {
            return Some(Chore::Delete);
        }
        let owners = items(&object["metadata"]["ownerReferences"]);
        let is_lost = |owner: &&Value| self.is_lost(owner, &key.namespace);
        match owners.iter().filter(is_lost).count() {
            0 => None,
            _ if kind == NAMESPACE => None,
            lost if lost == owners.len() => Some(Chore::Delete),
            _ => {
                Some(Chore::KeepOwners(owners.iter().filter(|it| !is_lost(it)).cloned().collect()))
            }
        }
    }

    /// An owner of an unknown kind cannot be looked up, so it is never taken for lost.
    fn is_lost(&self, owner: &Value, namespace: &str) -> bool {
        let kind = owner["kind"].as_str().and_then(kind_named);
        let Some(kind) = kind.filter(|kind| owner["apiVersion"] == kind.api_version) else {
            return false;
        };
        let namespace = if kind == NAMESPACE { "" } else { namespace };
        let key = Key::new(namespace, owner["name"].as_str().unwrap_or_default());
        self.get(kind, &key).is_none_or(|found| found["metadata"]["uid"] != owner["uid"])
    }

    fn contents(&self, namespace: &str) -> impl Iterator<Item = (Kind, &Key, &Object)> {
        self.objects.iter().flat_map(move |(kind, objects)| {
            let from_first = objects.range(Key::new(namespace, "")..);
            let inside = from_first.take_while(move |(key, _)| key.namespace == namespace);
            inside.map(|(key, object)| (*kind, key, object))
        })
    }
}
