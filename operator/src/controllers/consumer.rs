//! What HostClaims and Machines share as consumers of a host.
//!
//! The choice of a host is recorded on the consumer first. Only that host is then given a
//! `consumerRef`, on the condition that it has not changed since it was seen free. So neither a
//! crash nor a lagging watch leads to a second host, and no other consumer is overwritten.

use k8s_openapi::api::core::v1::ObjectReference;
use serde_json::Value;

use super::host_view::{Host, HostSpec};
use super::{Flow, View, rest, write};
use crate::object::stored::{Stored, Typed};
use crate::object::{links, meta};
use crate::seam::{Key, Kind, Request};

/// Its only purpose is to give the host a new version.
const DECLINED: &str = "pyrite.dev/declined";

pub enum Life {
    Wanted,
    Ending,
}

/// Goes on once the consumer has its finalizer, unless it was deleted without.
pub fn hold<K: Typed>(consumer: &Stored<K>, finalizer: &str) -> Flow<Life> {
    match (meta::is_terminating(consumer), meta::has_finalizer(consumer, finalizer)) {
        (true, true) => Ok(Life::Ending),
        (true, false) => rest(),
        (false, false) => {
            write(Request::Update(K::KIND, meta::with_finalizer(consumer, finalizer)))
        }
        (false, true) => Ok(Life::Wanted),
    }
}

/// The request that gives the host this `spec` and this consumer.
pub fn take<K: Typed>(host: &Host, spec: HostSpec, consumer: &Stored<K>) -> Request {
    let Key { namespace, name } = consumer.key();
    let consumer_ref = Some(ObjectReference {
        api_version: Some(K::KIND.api_version.into()),
        kind: Some(K::KIND.name.into()),
        namespace: Some(namespace),
        name: Some(name),
        ..ObjectReference::default()
    });
    let taken = host.with_spec(&HostSpec { consumer_ref, ..spec });
    Request::Update(Kind::HOST, meta::without_annotation(&taken, DECLINED))
}

/// Goes on once no request to take the `chosen` host can still land.
///
/// One that timed out, or was sent just before a crash, is good for as long as the host is unchanged.
pub fn decline(view: &View, consumer: &Value, chosen: &Key) -> Flow<()> {
    let mark = meta::version(consumer);
    match view.read(Kind::HOST, chosen)? {
        Some(host)
            if links::is_unclaimed(host) && meta::annotation(host, DECLINED) != Some(mark) =>
        {
            write(Request::Update(Kind::HOST, meta::with_annotation(host, DECLINED, mark)))
        }
        _ => Ok(()),
    }
}
