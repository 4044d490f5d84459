//! What all who use a Secret share: marking it as in use, and reading and writing its data.

use std::borrow::Cow;
use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use pyrite_api_spec::Gather;
use serde_json::{Map, Value};

use crate::object::meta::{self, SECRET_LABEL};
use crate::seam::{Kind, Request};

/// A Secret as it must become. It is copied only if it lacks a mark.
pub struct Claim<'a>(Cow<'a, Value>);

impl<'a> Claim<'a> {
    /// Every claim labels the Secret, so that changes to it are seen.
    pub fn on(secret: &'a Value) -> Self {
        let (label, value) = SECRET_LABEL;
        let mut secret = Cow::Borrowed(secret);
        if secret["metadata"]["labels"][label] != value {
            secret.to_mut()["metadata"]["labels"][label] = value.into();
        }
        Self(secret)
    }

    /// Holds up its deletion, unless that has begun: the API server then takes no new finalizer.
    pub fn kept(mut self) -> Self {
        let finalizer = meta::finalizer_of(Kind::SECRET);
        if !meta::is_terminating(&self.0) && !meta::has_finalizer(&self.0, finalizer) {
            meta::push(self.0.to_mut(), "finalizers", finalizer.into());
        }
        self
    }

    /// Has it deleted with the last of its owners.
    pub fn owned_by(mut self, owner: &Value) -> Self {
        if !meta::is_owned_by(&self.0, owner) {
            meta::push(self.0.to_mut(), "ownerReferences", meta::reference_to(owner));
        }
        self
    }

    /// `None` if the Secret has every mark already.
    pub fn into_request(self) -> Option<Request> {
        match self.0 {
            Cow::Borrowed(_) => None,
            Cow::Owned(secret) => Some(Request::Update(Kind::SECRET, secret)),
        }
    }
}

pub fn bytes(secret: &Value, key: &str) -> Option<Vec<u8>> {
    STANDARD.decode(secret["data"][key].as_str()?).ok()
}

/// A Secret's keys, and what each holds.
pub type Data = BTreeMap<String, Vec<u8>>;

pub fn has_data(secret: &Value, data: &Data) -> bool {
    secret["data"].as_object().unwrap_or(&Map::new()) == &encoded(data)
}

/// The Secret with this data and no other.
pub fn with_data(secret: &Value, data: &Data) -> Value {
    let mut edited = secret.clone();
    edited["data"] = encoded(data).into();
    edited
}

fn encoded(data: &Data) -> Map<String, Value> {
    data.iter().map(|(key, bytes)| (key.clone(), STANDARD.encode(bytes).into())).gather()
}
