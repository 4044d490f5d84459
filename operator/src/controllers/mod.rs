//! The controllers that work beside the host controller, and never speak to Ironic.
//!
//! Each is a pure decision over a [`View`]. The runtime performs the step, shows its result in the
//! view, and asks again until the decision rests.

mod agent_image;
mod claim;
mod consumer;
mod host_view;
mod pools;
mod secrets;
mod status;
mod switch;

use std::collections::{BTreeMap, BTreeSet};
use std::convert::Infallible;

use jiff::Timestamp;
use serde_json::Value;

use crate::Settings;
use crate::cache::Cache;
use crate::object::meta;
use crate::object::stored::{Stored, Typed};
use crate::seam::{Key, Kind, Object, Request, Wake};

pub const ALL: &[Controller] = &[
    agent_image::CONTROLLER,
    claim::CONTROLLER,
    switch::EACH,
    switch::FILE,
    pools::MACHINE,
    pools::SET,
    pools::DEPLOYMENT,
];

pub struct Controller {
    /// Its label in metrics.
    pub name: &'static str,
    /// The kind that its keys name.
    pub kind: Kind,
    pub is_enabled: fn(&Settings) -> bool,
    /// The kinds that it lists or is woken by. Of Secrets, only labelled ones are watched.
    pub watches: &'static [Kind],
    /// The keys to decide on when a watched object changes. Asked of its old and its new version.
    pub woken_by: fn(&Cache, &Settings, Kind, &Value) -> Vec<Key>,
    pub decide: fn(&View, &Key) -> Flow,
}

/// `Flow<T>` yields a `T` or ends the decision with a step. Plain `Flow` always ends it.
pub type Flow<T = Infallible> = Result<T, Step>;

pub enum Step {
    Read(Kind, Key),
    /// A write, and the events to publish if it succeeds. After a conflict the object is read anew.
    Write(Box<Request>, Vec<Request>),
    Rest(Wake),
}

pub struct View<'a> {
    pub settings: &'a Settings,
    pub now: Timestamp,
    /// Until then, a Machine that an earlier operator asked for may still be created.
    pub late_machines_until: Timestamp,
    /// It may lag, and lacks what this reconcile has created.
    pub cache: &'a Cache,
    /// What this reconcile has read or written.
    pub live: &'a BTreeMap<(Kind, Key), Option<Object>>,
    pub written: &'a BTreeSet<(Kind, Key)>,
}

impl<'a> View<'a> {
    /// The newest version that this reconcile or the cache has seen.
    pub fn get(&self, kind: Kind, key: &Key) -> Option<&'a Object> {
        self.read(kind, key).unwrap_or_else(|_| self.cache.get(kind, key))
    }

    /// As [`Self::get`], with types.
    pub fn stored<K: Typed>(&self, key: &Key) -> Option<Stored<'a, K>> {
        self.get(K::KIND, key).map(|object| Stored::of(object))
    }

    pub fn has_written(&self, kind: Kind, key: &Key) -> bool {
        self.written.contains(&(kind, key.clone()))
    }

    /// For a Secret, which the cache lacks until it is labelled. A name that is none finds nothing.
    pub fn get_or_read(&self, kind: Kind, key: &Key) -> Flow<Option<&'a Object>> {
        match self.get(kind, key) {
            None if meta::is_object_name(&key.name) => self.read(kind, key),
            known => Ok(known),
        }
    }

    /// The object as the API server has shown it during this reconcile.
    pub fn read(&self, kind: Kind, key: &Key) -> Flow<Option<&'a Object>> {
        let Some(seen) = self.live.get(&(kind, key.clone())) else {
            return Err(Step::Read(kind, key.clone()));
        };
        let newer = |seen| self.cache.get(kind, key).filter(|cached| meta::is_older(seen, cached));
        Ok(seen.as_ref().map(|seen| newer(seen).unwrap_or(seen)))
    }
}

pub fn write<T>(request: Request) -> Flow<T> {
    Err(Step::Write(request.into(), Vec::new()))
}

pub fn write_and_tell<T>(request: Request, event: Request) -> Flow<T> {
    Err(Step::Write(request.into(), vec![event]))
}

pub fn rest<T>() -> Flow<T> {
    Err(Step::Rest(Wake::OnChange))
}

/// Rests, but waits for something that no watch covers.
pub fn soon<T>() -> Flow<T> {
    Err(Step::Rest(Wake::Soon))
}
