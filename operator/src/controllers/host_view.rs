//! A host as its consumer sees it. The rest is not parsed: it is large, and may be unreadable.

use k8s_openapi::api::core::v1::ObjectReference;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::object::stored::{Stored, Typed};
use crate::seam::Kind;

pub type Host<'a> = Stored<'a, HostView>;

pub enum HostView {}

impl Typed for HostView {
    const KIND: Kind = Kind::HOST;
    type Spec = HostSpec;
    type Status = HostStatus;
}

/// What is installed is only copied, compared and cleared. It stays raw, so that this loses no
/// field and works on any value.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct HostSpec {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub consumer_ref: Option<ObjectReference>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub custom_deploy: Option<Value>,
    #[serde(skip_serializing)]
    pub disable_power_off: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub online: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user_data: Option<Value>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct HostStatus {
    pub hardware: Hardware,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Hardware {
    pub hostname: String,
    pub nics: Vec<Nic>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Nic {
    pub ip: String,
}
