//! Telling what a request of the operator is, and whom it concerns, from the request alone.

use bytes::Bytes;
use http::Method;
use pyrite_operator::seam::{Key, Kind, Request};
use serde::Deserialize;
use serde_json::Value;
use uuid::Uuid;

use crate::file::RequestKind as Is;
use crate::kinds::{PER_HOST, POOL_KINDS};
use crate::names::{host_of_node, host_of_subscription, is_about_pool, subject_of};
use crate::outside::Route;
use crate::promises::Label;
use crate::sent::Sent;

pub fn label(sent: &Sent, host_of: impl Fn(Uuid) -> Option<Key>) -> Label {
    match sent {
        Sent::Cluster(request, _) => cluster_label(request),
        Sent::Api(request, _) => api_label(request),
        Sent::Ironic(request, _) => {
            let label = ironic_label(request);
            Label { host: label.host.or_else(|| host_of(label.node?)), ..label }
        }
    }
}

fn cluster_label(request: &Request) -> Label {
    let (of, key) = request.target();
    let (access, object) = match request {
        Request::Get(..) => (Access::Read, &Value::Null),
        Request::UpdateStatus(_, object) => (Access::Status, object),
        Request::Create(_, object) | Request::Update(_, object) => (Access::Write, object),
        _ => (Access::Write, &Value::Null),
    };
    object_label(Some(of), key, access, object)
}

/// A body in protobuf shows no subject, so such an event is about no host.
fn api_label(request: &http::Request<Bytes>) -> Label {
    let object: Value = serde_json::from_slice(request.body()).unwrap_or_default();
    let Some(Route { kind, plural, mut key, subresource }) = Route::of(request.uri()) else {
        return object_label(None, Key::of(&object), Access::Read, &object);
    };
    if key.name.is_empty() {
        key.name = Key::of(&object).name;
    }
    let access = match subresource.as_deref() {
        _ if request.method() == Method::GET => Access::Read,
        Some("status") => Access::Status,
        _ => Access::Write,
    };
    object_label(
        if plural == Kind::EVENT.plural { Some(Kind::EVENT) } else { kind },
        key,
        access,
        &object,
    )
}

#[derive(Clone, Copy)]
enum Access {
    Read,
    Status,
    Write,
}

fn object_label(of: Option<Kind>, key: Key, access: Access, object: &Value) -> Label {
    let resource = |key| of.is_some_and(|it| PER_HOST.contains(&it)).then_some(key);
    let named = |key: Key| Some(key).filter(|it| !it.name.is_empty());
    let (kind, host) = match (access, of) {
        (Access::Read, Some(Kind::HOST)) => (Is::ReadHost, Some(key)),
        (Access::Read, _) => (Is::ReadObject, resource(key)),
        (Access::Status, Some(Kind::HOST)) => (Is::StoreStatus, Some(key)),
        (_, Some(Kind::HOST)) => (Is::EditHost, Some(key)),
        (_, Some(Kind::EVENT)) => {
            (Is::CreateEvent, named(subject_of(object)).filter(|_| !is_about_pool(object)))
        }
        (_, Some(Kind::SECRET)) => (Is::WriteSecret, None),
        (_, Some(Kind::HARDWARE_DATA)) => (Is::WriteHardwareData, resource(key)),
        (_, Some(Kind::SUBSCRIPTION)) => (Is::WriteObject, named(host_of_subscription(object))),
        (_, Some(of)) if POOL_KINDS.contains(&of) => (Is::WritePool, None),
        _ => (Is::WriteObject, resource(key)),
    };
    let is_shared = matches!(of, Some(Kind::SECRET | Kind::FIRMWARE_SCHEMA)) && kind.is_write();
    Label { kind, host, node: None, object: of, is_shared }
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
        ("GET", Some("nodes"), _) if ident.is_some_and(|it| it != "detail") => (Is::ReadNode, None),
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
        object: None,
        is_shared: false,
    }
}
