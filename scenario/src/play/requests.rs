//! Telling what a request of the operator is, and whom it concerns, from the request alone.

use bytes::Bytes;
use pyrite_operator::seam::{Key, Kind, Request};
use serde::Deserialize;
use uuid::Uuid;

use super::process::Sent;
use crate::actions::{PER_HOST, POOL_KINDS};
use crate::file::RequestKind as Is;
use crate::names::{host_of_node, host_of_subscription, is_about_pool, subject_of};
use crate::promises::Label;

pub fn label(sent: &Sent, host_of: impl Fn(Uuid) -> Option<Key>) -> Label {
    match sent {
        Sent::Cluster(request, _) => cluster_label(request),
        Sent::Ironic(request, _) => {
            let label = ironic_label(request);
            Label { host: label.host.or_else(|| host_of(label.node?)), ..label }
        }
    }
}

fn cluster_label(request: &Request) -> Label {
    let (of, key) = request.target();
    let resource = |key| PER_HOST.contains(&of).then_some(key);
    let (kind, host) = match (request, of) {
        (Request::Get(..), Kind::HOST) => (Is::ReadHost, Some(key)),
        (Request::Get(..), _) => (Is::ReadObject, resource(key)),
        (Request::UpdateStatus(..), Kind::HOST) => (Is::StoreStatus, Some(key)),
        (_, Kind::HOST) => (Is::EditHost, Some(key)),
        (Request::Create(_, event), Kind::EVENT) => {
            (Is::CreateEvent, (!is_about_pool(event)).then(|| subject_of(event)))
        }
        (_, Kind::SECRET) => (Is::WriteSecret, None),
        (_, Kind::HARDWARE_DATA) => (Is::WriteHardwareData, resource(key)),
        (Request::Update(_, it) | Request::UpdateStatus(_, it), Kind::SUBSCRIPTION) => {
            (Is::WriteObject, Some(host_of_subscription(it)))
        }
        _ if POOL_KINDS.contains(&of) => (Is::WritePool, None),
        _ => (Is::WriteObject, resource(key)),
    };
    Label {
        kind,
        host,
        node: None,
        is_shared: matches!(of, Kind::SECRET | Kind::FIRMWARE_SCHEMA) && kind.is_write(),
    }
}

#[derive(Default, Deserialize)]
struct Subject {
    name: Option<String>,
    node_uuid: Option<String>,
    target: Option<String>,
}

fn ironic_label(request: &http::Request<Bytes>) -> Label {
    let mut segments = request.uri().path().split('/').skip(2);
    let (resource, ident) = (segments.next(), segments.next());
    let below = segments.last();
    let body = || serde_json::from_slice::<Subject>(request.body()).unwrap_or_default();
    let (kind, subject) = match (request.method().as_str(), resource, below) {
        ("GET", Some("nodes"), _) if ident.is_some() => (Is::ReadNode, None),
        ("GET", ..) => (Is::ReadList, None),
        ("POST", Some("nodes"), None) => (Is::CreateNode, body().name),
        ("POST", Some("ports"), _) => (Is::CreatePort, body().node_uuid),
        (_, _, Some("provision")) => {
            (Is::of_verb(body().target.and_then(|it| it.parse().ok())), None)
        }
        (_, _, Some("power")) => (Is::Power, None),
        (_, _, Some("maintenance")) => (Is::Maintenance, None),
        (_, _, Some("vmedia")) => (Is::Media, None),
        (_, _, Some("vendor_passthru")) => (Is::Subscription, None),
        ("DELETE", Some("nodes"), None) => (Is::DeleteNode, None),
        _ => (Is::PatchNode, None),
    };
    let subject = subject.as_deref().or(ident).unwrap_or_default();
    Label {
        kind,
        host: host_of_node(subject),
        node: Uuid::try_parse(subject).ok(),
        is_shared: false,
    }
}
