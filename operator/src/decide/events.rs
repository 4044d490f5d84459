//! Kubernetes events.

use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use pyrite_api_spec::{PowerTarget, Verb};
use pyrite_provisioner::Call;
use serde_json::{Value, json};
use strum::VariantArray;

use crate::crd::ErrorType;
use crate::meta;
use crate::seam::{Kind, Object, Request};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Event {
    pub reason: &'static str,
    pub message: String,
    severity: &'static str,
    /// Set if it is about another object than the one that it is published for.
    subject: Option<Object>,
}

impl Event {
    pub const BAD_CREDENTIALS: &str = "BMCCredentialError";
    pub const DETACH_ERROR: &str = "DetachError";
    pub const CLEANUP_ABANDONED: &str = "CleanupAbandoned";

    pub fn new(reason: &'static str, message: impl Into<String>) -> Self {
        Self { reason, message: message.into(), severity: "Normal", subject: None }
    }

    pub fn warning(reason: &'static str, message: impl Into<String>) -> Self {
        Self { severity: "Warning", ..Self::new(reason, message) }
    }

    pub fn about(self, subject: &Value) -> Self {
        Self { subject: Some(Object::new(subject.clone())), ..self }
    }

    /// Errors are of type Normal, as baremetal-operator's are.
    pub(super) fn of_error(kind: ErrorType, message: &str) -> Self {
        Self::new(Self::reason_for(kind), message)
    }

    /// The kind of error that this reports, if it does.
    pub fn error_type(&self) -> Option<ErrorType> {
        ErrorType::VARIANTS.iter().copied().find(|kind| Self::reason_for(*kind) == self.reason)
    }

    fn reason_for(kind: ErrorType) -> &'static str {
        match kind {
            ErrorType::ProvisionedRegistration => "ProvisionedRegistrationError",
            ErrorType::Registration => "RegistrationError",
            ErrorType::Inspection => "InspectionError",
            ErrorType::Preparation => "PreparationError",
            ErrorType::Provisioning => "ProvisioningError",
            ErrorType::PowerManagement => "PowerManagementError",
            ErrorType::Servicing => "ServicingError",
        }
    }

    /// What to say once Ironic has accepted this call.
    pub(super) fn of_call(call: &Call) -> Option<Self> {
        let (reason, message) = match (call, call.verb()) {
            (Call::Enroll(_), _) => ("Registered", "Ironic has a node for the host"),
            (Call::Power(_, PowerTarget::On), _) => ("PowerOn", "Switching the server on"),
            (Call::Power(_, PowerTarget::SoftOff), _) => ("PowerOff", "Shutting the server down"),
            (Call::Power(_, PowerTarget::Reboot | PowerTarget::SoftReboot), _) => {
                ("Reboot", "Restarting the server")
            }
            (Call::Power(..), _) => ("PowerOff", "Switching the server off"),
            (_, Some(Verb::Inspect)) => ("InspectionStarted", "Inspecting the hardware"),
            (_, Some(Verb::Clean)) => {
                ("PreparationStarted", "Changing RAID, BIOS settings or firmware")
            }
            (_, Some(Verb::Service)) => ("ServicingStarted", "Changing BIOS settings or firmware"),
            (_, Some(Verb::Active)) => ("ProvisioningStarted", "Deploying the image"),
            (_, Some(Verb::Deleted)) => {
                ("DeprovisioningStarted", "Taking the image off the server")
            }
            _ => return None,
        };
        Some(Self::new(reason, message))
    }

    /// A core event, because Metal3's role grants nothing in `events.k8s.io`.
    pub fn request(&self, subject: &Value, now: Timestamp) -> Request {
        let subject = self.subject.as_deref().unwrap_or(subject);
        let controller = match subject["kind"].as_str().filter(|kind| *kind != Kind::HOST.name) {
            Some(kind) => format!("{}-controller", kind.to_ascii_lowercase()),
            None => "baremetal-controller".into(),
        };
        let is_ours = subject["apiVersion"] == Kind::MACHINE.api_version;
        let (project, group) =
            if is_ours { ("pyrite", "pyrite.dev") } else { ("metal3", "metal3.io") };
        let namespace = &subject["metadata"]["namespace"];
        let mut involved = meta::reference_to(subject);
        involved["namespace"] = namespace.clone();
        let mut event = json!({
            "apiVersion": Kind::EVENT.api_version,
            "kind": Kind::EVENT.name,
            "metadata": {"generateName": format!("{}-", self.reason), "namespace": namespace},
            "involvedObject": involved,
            "reason": self.reason,
            "message": self.message,
            "type": self.severity,
            "count": 1,
            "firstTimestamp": Time(now),
            "lastTimestamp": Time(now),
            "source": {"component": format!("{project}-{controller}")},
            "reportingComponent": format!("{group}/{controller}"),
        });
        if let Some(consumer) = subject["spec"].get("consumerRef") {
            event["related"] = consumer.clone();
        }
        Request::Create(Kind::EVENT, event)
    }
}
