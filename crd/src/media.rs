//! Images beside the operating system: the agent that a host boots, and a disc attached to it.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, Time};
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{AgentImageFormat, is_default, schema};

/// The agent image that a host needs.
#[derive(CustomResource, Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[kube(group = "metal3.io", version = "v1alpha1", kind = "PreprovisioningImage", namespaced)]
#[kube(schema = "disabled", derive = "Default", derive = "PartialEq")]
#[kube(shortname = "ppimg", status = "PreprovisioningImageStatus")]
#[kube(
    printcolumn(
        name = "Ready",
        type_ = "string",
        json_path = ".status.conditions[?(@.type=='Ready')].status"
    ),
    printcolumn(
        name = "Reason",
        type_ = "string",
        json_path = ".status.conditions[?(@.type=='Ready')].reason"
    )
)]
#[expect(clippy::duplicated_attributes, reason = "several columns have the same type")]
pub struct PreprovisioningImageSpec {
    /// The formats that the host can boot, best first.
    #[serde(skip_serializing_if = "is_default")]
    pub accept_formats: Vec<AgentImageFormat>,
    /// The CPU family to build for.
    #[serde(skip_serializing_if = "is_default")]
    pub architecture: String,
    /// A Secret in this namespace with network settings to build in.
    #[serde(skip_serializing_if = "is_default")]
    pub network_data_name: String,
}

/// The image that was built.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct PreprovisioningImageStatus {
    /// The CPU family that it was built for.
    #[serde(skip_serializing_if = "is_default")]
    pub architecture: String,
    /// `Ready`: the image can be booted. `Error`: it could not be built.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(schema_with = "schema::conditions")]
    pub conditions: Vec<Condition>,
    /// Arguments to add to the kernel of an `initrd`.
    #[serde(skip_serializing_if = "is_default")]
    pub extra_kernel_params: String,
    /// What `imageUrl` leads to.
    #[serde(skip_serializing_if = "is_default")]
    pub format: Option<AgentImageFormat>,
    /// Where the image is downloaded from.
    #[serde(skip_serializing_if = "is_default")]
    pub image_url: String,
    /// The kernel that goes with an `initrd`.
    #[serde(skip_serializing_if = "is_default")]
    pub kernel_url: String,
    /// The network settings that it holds.
    #[serde(skip_serializing_if = "is_default")]
    pub network_data: SecretStatus,
}

/// One version of a Secret in the same namespace.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct SecretStatus {
    /// The Secret's name.
    #[serde(skip_serializing_if = "is_default")]
    pub name: String,
    /// Its `resourceVersion`.
    #[serde(skip_serializing_if = "is_default")]
    pub version: String,
}

/// The disc to attach.
#[derive(CustomResource, Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[kube(group = "metal3.io", version = "v1alpha1", kind = "DataImage", namespaced)]
#[kube(schema = "disabled", derive = "Default", derive = "PartialEq")]
#[kube(status = "DataImageStatus")]
pub struct DataImageSpec {
    /// Where the BMC downloads it from.
    pub url: String,
}

/// What is attached.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct DataImageStatus {
    /// The disc in the drive.
    #[serde(skip_serializing_if = "is_default")]
    pub attached_image: AttachedImageReference,
    /// Why attaching or detaching fails.
    #[serde(skip_serializing_if = "is_default")]
    pub error: DataImageError,
    /// When this status was written.
    #[serde(skip_serializing_if = "is_default")]
    pub last_reconciled: Option<Time>,
}

/// A disc in a virtual drive.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct AttachedImageReference {
    /// Where it came from; empty if there is none.
    pub url: String,
}

/// A run of failures.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct DataImageError {
    /// How many there have been.
    pub count: u32,
    /// The cause of the last one.
    pub message: String,
}
