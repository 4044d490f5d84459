//! The controllers that stand apart from a host's pass, and never speak to Ironic.
//!
//! Each is a pure decision over a [`View`]. The runtime performs the step, shows its result in the
//! view, and asks again until the decision rests.

mod agent_image;
mod claim;
mod secrets;
mod status;
mod switch;

use std::collections::BTreeMap;
use std::convert::Infallible;

use jiff::Timestamp;
use serde_json::Value;

use crate::cache::Cache;
use crate::decide::Wake;
use crate::seam::{Key, Kind, Object, Request};
use crate::{Settings, meta};

pub const ALL: &[Controller] =
    &[agent_image::CONTROLLER, claim::CONTROLLER, switch::EACH, switch::FILE];

pub struct Controller {
    /// Its label in metrics.
    pub name: &'static str,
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
    /// It may lag, and lacks what this pass has created.
    pub cache: &'a Cache,
    /// What this pass has read or written.
    pub live: &'a BTreeMap<(Kind, Key), Option<Object>>,
}

impl<'a> View<'a> {
    /// The object as this pass last saw it, or else as the cache has it.
    pub fn get(&self, kind: Kind, key: &Key) -> Option<&'a Object> {
        match self.live.get(&(kind, key.clone())) {
            Some(seen) => seen.as_ref(),
            None => self.cache.get(kind, key),
        }
    }

    /// For a Secret, which the cache lacks until it is labelled. A name that is none finds nothing.
    pub fn get_or_read(&self, kind: Kind, key: &Key) -> Flow<Option<&'a Object>> {
        match self.get(kind, key) {
            None if meta::is_object_name(&key.name) => self.read(kind, key),
            known => Ok(known),
        }
    }

    /// The object as the API server has shown it during this pass.
    pub fn read(&self, kind: Kind, key: &Key) -> Flow<Option<&'a Object>> {
        let seen = self.live.get(&(kind, key.clone())).map(Option::as_ref);
        seen.ok_or_else(|| Step::Read(kind, key.clone()))
    }
}

pub fn write<T>(request: Request) -> Flow<T> {
    Err(Step::Write(request.into(), Vec::new()))
}

pub fn rest<T>() -> Flow<T> {
    Err(Step::Rest(Wake::OnChange))
}

/// Rests, but waits for something that no watch covers.
pub fn soon<T>() -> Flow<T> {
    Err(Step::Rest(Wake::Soon))
}
