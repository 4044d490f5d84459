//! Asking for a host from another namespace, and allowing that.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::ObjectReference;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, Time};
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{CustomDeploy, Image, NamespacedName, SecretReference, is_default, schema};

/// Which hosts will do, and what should run on the one that is chosen.
#[derive(CustomResource, Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[kube(group = "metal3.io", version = "v1alpha1", kind = "HostClaim", namespaced)]
#[kube(schema = "disabled", derive = "Default", derive = "PartialEq")]
#[kube(status = "HostClaimStatus")]
pub struct HostClaimSpec {
    /// Who uses the claim.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(extend("x-verbatim" = {"x-kubernetes-map-type": "atomic"}))]
    pub consumer_ref: Option<ObjectReference>,
    /// A step of the agent's own to provision with.
    #[serde(skip_serializing_if = "is_default")]
    pub custom_deploy: Option<CustomDeploy>,
    /// Prefer hosts whose failure-domain label has this value.
    #[serde(skip_serializing_if = "is_default")]
    pub failure_domain: String,
    /// What a host must match.
    #[serde(skip_serializing_if = "is_default")]
    pub host_selector: HostSelector,
    /// What to install.
    #[serde(skip_serializing_if = "is_default")]
    pub image: Option<Image>,
    /// A Secret with keys to add to the config drive's metadata.
    #[serde(skip_serializing_if = "is_default")]
    pub meta_data: Option<SecretReference>,
    /// A Secret with the config drive's network settings.
    #[serde(skip_serializing_if = "is_default")]
    pub network_data: Option<SecretReference>,
    /// Whether the machine should be on.
    pub powered_on: bool,
    /// A Secret with the config drive's first-boot script or cloud-config.
    #[serde(skip_serializing_if = "is_default")]
    pub user_data: Option<SecretReference>,
}

/// Conditions on a host, all of which must hold.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct HostSelector {
    /// Look in this namespace only.
    #[serde(skip_serializing_if = "is_default")]
    pub in_namespace: String,
    /// Tests of its labels.
    #[serde(skip_serializing_if = "is_default")]
    pub match_expressions: Vec<HostSelectorRequirement>,
    /// Labels that it has, with these values.
    #[serde(skip_serializing_if = "is_default")]
    pub match_labels: BTreeMap<String, String>,
}

/// A test of one label.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct HostSelectorRequirement {
    /// The label's name.
    pub key: String,
    /// One of `in`, `notin`, `=`, `==`, `!=`, `exists` and `!`.
    pub operator: String,
    /// What the label's value is compared with.
    pub values: Vec<String>,
}

/// The host that the claim holds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct HostClaimStatus {
    /// The host.
    #[serde(skip_serializing_if = "is_default")]
    pub bare_metal_host: Option<NamespacedName>,
    /// `Associated`: the claim holds a host. `Ready` sums the others up.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(schema_with = "schema::unkeyed_conditions")]
    pub conditions: Vec<Condition>,
    /// The host's HardwareData.
    #[serde(skip_serializing_if = "is_default")]
    pub hardware_data: Option<NamespacedName>,
    /// When this status was written.
    #[serde(skip_serializing_if = "is_default")]
    pub last_updated: Option<Time>,
    /// Whether the machine was on when last seen.
    #[serde(skip_serializing_if = "is_default")]
    pub powered_on: bool,
}

/// Who may claim the hosts of the policy's namespace.
#[derive(CustomResource, Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[kube(group = "metal3.io", version = "v1alpha1", kind = "HostDeployPolicy", namespaced)]
#[kube(schema = "disabled", derive = "Default", derive = "PartialEq")]
#[kube(plural = "hostdeploypolicies", status = "EmptyStatus")]
pub struct HostDeployPolicySpec {
    /// The namespaces whose claims are admitted; none when unset.
    #[serde(skip_serializing_if = "is_default")]
    pub host_claim_namespaces: Option<HostClaimNamespaces>,
}

/// Conditions on a namespace. All that are given must hold.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct HostClaimNamespaces {
    /// Labels that it has.
    #[serde(skip_serializing_if = "is_default")]
    pub has_labels: Vec<NameValuePair>,
    /// A regular expression that is found in its name.
    #[serde(skip_serializing_if = "is_default")]
    pub name_matches: String,
    /// A list that has its name. An empty list admits none.
    #[serde(skip_serializing_if = "is_default")]
    pub names: Option<Vec<String>>,
}

/// A label.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct NameValuePair {
    /// Its name.
    pub name: String,
    /// Its value; any when empty.
    #[serde(skip_serializing_if = "is_default")]
    pub value: String,
}

/// Nothing is reported.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct EmptyStatus {}
