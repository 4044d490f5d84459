//! Kubernetes events.

use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use serde_json::{Value, json};

use crate::object::meta;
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
    pub fn new(reason: &'static str, message: impl Into<String>) -> Self {
        Self { reason, message: message.into(), severity: "Normal", subject: None }
    }

    pub fn warning(reason: &'static str, message: impl Into<String>) -> Self {
        Self { severity: "Warning", ..Self::new(reason, message) }
    }

    pub fn about(self, subject: &Value) -> Self {
        Self { subject: Some(Object::new(subject.clone())), ..self }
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
