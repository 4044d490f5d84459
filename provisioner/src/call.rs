//! The writes that operations ask for, as values.

use std::fmt;

use http::Method;
use pyrite_api_spec::wire::{Node, ProvisionRequest};
use pyrite_api_spec::{PowerTarget, Verb};
use serde_json::{Value, json};
use uuid::Uuid;

/// Seconds that an operating system gets to shut down.
const SOFT_POWER_TIMEOUT: u32 = 180;

/// One write to Ironic. Bodies hold secrets, so `Debug` and `Display` leave their values out.
#[derive(Clone, PartialEq, Eq)]
pub enum Call {
    Enroll(Value),
    AddPort { node: Uuid, mac: String, pxe: bool },
    Patch(Uuid, Vec<Value>),
    Provision(Uuid, Box<ProvisionRequest>),
    Power(Uuid, PowerTarget),
    StartMaintenance(Uuid, &'static str),
    EndMaintenance(Uuid),
    Delete(Uuid),
    SetRaid(Uuid, Value),
    InsertDisc(Uuid, String),
    EjectDisc(Uuid),
    Subscribe { node: Uuid, destination: String, context: String, headers: Vec<(String, String)> },
    Unsubscribe(Uuid, String),
}

/// What Ironic answers to a [`Call`].
#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reply {
    Nothing,
    Node(Box<Node>),
    /// The BMC's ID for it.
    Subscription(String),
}

impl Reply {
    pub fn into_node(self) -> Option<Node> {
        match self {
            Self::Node(node) => Some(*node),
            _ => None,
        }
    }
}

impl Call {
    /// The node that this changes, unless it is yet to be made.
    pub fn node(&self) -> Option<Uuid> {
        match self {
            Self::Enroll(_) => None,
            Self::AddPort { node, .. }
            | Self::Patch(node, _)
            | Self::Provision(node, _)
            | Self::Power(node, _)
            | Self::StartMaintenance(node, _)
            | Self::EndMaintenance(node)
            | Self::SetRaid(node, _)
            | Self::InsertDisc(node, _)
            | Self::EjectDisc(node)
            | Self::Subscribe { node, .. }
            | Self::Unsubscribe(node, _)
            | Self::Delete(node) => Some(*node),
        }
    }

    pub fn verb(&self) -> Option<Verb> {
        match self {
            Self::Provision(_, request) => Some(request.target),
            _ => None,
        }
    }

    /// Whether this starts inspection, cleaning, deployment or teardown.
    pub fn starts_work(&self) -> bool {
        use Verb::{Active, Clean, Deleted, Inspect, Provide};
        matches!(self.verb(), Some(Inspect | Provide | Clean | Active | Deleted))
    }

    /// Whether Ironic only passes this on, so that a failure says something of the BMC alone.
    pub fn is_for_bmc(&self) -> bool {
        matches!(
            self,
            Self::InsertDisc(..)
                | Self::EjectDisc(_)
                | Self::Subscribe { .. }
                | Self::Unsubscribe(..)
        )
    }

    pub(crate) fn request(&self) -> (Method, String, Option<Value>) {
        let at = |node: &Uuid, rest: &str| format!("/v1/nodes/{node}{rest}");
        match self {
            Self::Enroll(node) => (Method::POST, "/v1/nodes".into(), Some(node.clone())),
            Self::AddPort { node, mac, pxe } => {
                let port = json!({"node_uuid": node, "address": mac, "pxe_enabled": pxe});
                (Method::POST, "/v1/ports".into(), Some(port))
            }
            Self::Patch(node, changes) => (Method::PATCH, at(node, ""), Some(json!(changes))),
            Self::Provision(node, request) => {
                (Method::PUT, at(node, "/states/provision"), Some(json!(request)))
            }
            Self::Power(node, target) => {
                let body = match target {
                    PowerTarget::SoftOff | PowerTarget::SoftReboot => {
                        json!({"target": target, "timeout": SOFT_POWER_TIMEOUT})
                    }
                    _ => json!({"target": target}),
                };
                (Method::PUT, at(node, "/states/power"), Some(body))
            }
            Self::StartMaintenance(node, reason) => {
                (Method::PUT, at(node, "/maintenance"), Some(json!({"reason": reason})))
            }
            Self::EndMaintenance(node) => (Method::DELETE, at(node, "/maintenance"), None),
            Self::Delete(node) => (Method::DELETE, at(node, ""), None),
            Self::SetRaid(node, target) => {
                (Method::PUT, at(node, "/states/raid"), Some(target.clone()))
            }
            Self::InsertDisc(node, url) => {
                let disc = json!({"device_type": "cdrom", "image_url": url});
                (Method::POST, at(node, "/vmedia"), Some(disc))
            }
            Self::EjectDisc(node) => (Method::DELETE, at(node, "/vmedia?device_types=cdrom"), None),
            Self::Subscribe { node, destination, context, headers } => {
                let headers: Vec<_> =
                    headers.iter().map(|(name, value)| json!({name: value})).collect();
                let body =
                    json!({"Destination": destination, "Context": context, "HttpHeaders": headers});
                (Method::POST, at(node, "/vendor_passthru?method=create_subscription"), Some(body))
            }
            Self::Unsubscribe(node, id) => {
                let path = at(node, "/vendor_passthru?method=delete_subscription");
                (Method::DELETE, path, Some(json!({"id": id})))
            }
        }
    }
}

impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Enroll(_) => f.write_str("create the node"),
            Self::AddPort { mac, .. } => write!(f, "create port {mac}"),
            Self::Patch(_, changes) => {
                let paths: Vec<_> = changes.iter().filter_map(|it| it["path"].as_str()).collect();
                write!(f, "patch {}", paths.join(", "))
            }
            Self::Provision(_, request) => write!(f, "request `{}`", request.target),
            Self::Power(_, target) => write!(f, "request `{target}`"),
            Self::StartMaintenance(..) => f.write_str("start maintenance"),
            Self::EndMaintenance(_) => f.write_str("end maintenance"),
            Self::Delete(_) => f.write_str("delete the node"),
            Self::SetRaid(..) => f.write_str("set the RAID target"),
            Self::InsertDisc(..) => f.write_str("insert a virtual CD"),
            Self::EjectDisc(_) => f.write_str("eject the virtual CD"),
            Self::Subscribe { .. } => f.write_str("subscribe to the BMC's events"),
            Self::Unsubscribe(..) => f.write_str("cancel a subscription"),
        }
    }
}

impl fmt::Debug for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
