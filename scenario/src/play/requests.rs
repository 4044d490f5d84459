//! Telling what a request of the operator is, and whom it concerns, from the request alone.

use bytes::Bytes;
use pyrite_api_spec::Verb;
use pyrite_operator::seam::{Key, Kind, Request};
use serde_json::Value;
use uuid::Uuid;

use super::process::Sent;
use crate::actions::{PER_HOST, POOL_KINDS};
use crate::check::host_of_node;
use crate::file::RequestKind as Is;

#[derive(Clone)]
pub struct Label {
    pub kind: Is,
    pub host: Option<Key>,
    pub node: Option<Uuid>,
}

impl Is {
    pub fn is_write(self) -> bool {
        !matches!(self, Is::ReadHost | Is::ReadObject | Is::ReadNode | Is::ReadList)
    }
}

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
    Label { kind, host, node: None }
}

pub fn is_about_pool(event: &Value) -> bool {
    event["involvedObject"]["apiVersion"] == Kind::MACHINE.api_version
}

/// The host that an event is about.
pub fn subject_of(event: &Value) -> Key {
    let field = |name| event["involvedObject"][name].as_str().unwrap_or_default();
    Key::new(field("namespace"), field("name"))
}

pub fn host_of_subscription(subscription: &Value) -> Key {
    let name = subscription["spec"]["hostName"].as_str().unwrap_or_default();
    Key::new(Key::of(subscription).namespace, name)
}

fn ironic_label(request: &http::Request<Bytes>) -> Label {
    let mut segments = request.uri().path().split('/').skip(2);
    let (resource, ident) = (segments.next(), segments.next());
    let below = segments.last();
    let body = || serde_json::from_slice::<Value>(request.body()).unwrap_or_default();
    let text = |field: &str| body()[field].as_str().map(str::to_owned);
    let (kind, subject) = match (request.method().as_str(), resource, below) {
        ("GET", Some("nodes"), _) if ident.is_some() => (Is::ReadNode, None),
        ("GET", ..) => (Is::ReadList, None),
        ("POST", Some("nodes"), None) => (Is::CreateNode, text("name")),
        ("POST", Some("ports"), _) => (Is::CreatePort, text("node_uuid")),
        (_, _, Some("provision")) => {
            (verb_kind(text("target").and_then(|it| it.parse().ok())), None)
        }
        (_, _, Some("power")) => (Is::Power, None),
        (_, _, Some("maintenance")) => (Is::Maintenance, None),
        (_, _, Some("vmedia")) => (Is::Media, None),
        (_, _, Some("vendor_passthru")) => (Is::Subscription, None),
        ("DELETE", Some("nodes"), None) => (Is::DeleteNode, None),
        _ => (Is::PatchNode, None),
    };
    let subject = subject.as_deref().or(ident).unwrap_or_default();
    Label { kind, host: host_of_node(subject), node: Uuid::try_parse(subject).ok() }
}

fn verb_kind(verb: Option<Verb>) -> Is {
    match verb {
        Some(Verb::Manage) => Is::Manage,
        Some(Verb::Inspect) => Is::Inspect,
        Some(Verb::Provide) => Is::Provide,
        Some(Verb::Active | Verb::Deploy) => Is::Active,
        Some(Verb::Deleted | Verb::Undeploy) => Is::Deleted,
        Some(Verb::Abort) => Is::Abort,
        Some(Verb::Adopt) => Is::Adopt,
        Some(Verb::Clean) => Is::Clean,
        Some(Verb::Service) => Is::Service,
        _ => Is::OtherVerb,
    }
}
