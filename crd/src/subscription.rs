//! Alerts that a BMC sends.

use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{SecretReference, is_default};

/// Which BMC should send its events, and where. It cannot be changed later.
#[derive(CustomResource, Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[kube(group = "metal3.io", version = "v1alpha1", kind = "BMCEventSubscription", namespaced)]
#[kube(schema = "disabled", derive = "Default", derive = "PartialEq")]
#[kube(shortname = "bes", shortname = "bmcevent", status = "BMCEventSubscriptionStatus")]
#[kube(
    printcolumn(name = "Error", type_ = "string", json_path = ".status.error"),
    printcolumn(name = "Age", type_ = "date", json_path = ".metadata.creationTimestamp")
)]
pub struct BMCEventSubscriptionSpec {
    /// Text that the BMC repeats in each event.
    #[serde(skip_serializing_if = "is_default")]
    pub context: String,
    /// The URL that events are posted to.
    #[serde(skip_serializing_if = "is_default")]
    pub destination: String,
    /// A BareMetalHost in this namespace.
    #[serde(skip_serializing_if = "is_default")]
    pub host_name: String,
    /// A Secret whose keys and values become headers of each post.
    #[serde(skip_serializing_if = "is_default")]
    pub http_headers_ref: Option<SecretReference>,
}

/// What the BMC answered.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct BMCEventSubscriptionStatus {
    /// Why there is no subscription.
    #[serde(skip_serializing_if = "is_default")]
    pub error: String,
    /// The BMC's name for the subscription.
    #[serde(rename = "subscriptionID", skip_serializing_if = "is_default")]
    pub subscription_id: String,
}
