//! The custom resources of `pyrite.dev/v1alpha1`: pools of hosts.
//!
//! A count in a status is stored even when it is zero, for the columns and for those who wait on it.

#![expect(clippy::duplicated_attributes, reason = "several columns have the same type")]

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::choices::choices;
use super::{Image, SecretReference, is_default, schema};

/// Which hosts will do, and what should run on the one that is chosen.
#[derive(CustomResource, Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[kube(group = "pyrite.dev", version = "v1alpha1", kind = "Machine", namespaced)]
#[kube(schema = "disabled", category = "pyrite", status = "MachineStatus")]
#[kube(
    printcolumn(name = "Phase", type_ = "string", json_path = ".status.phase"),
    printcolumn(name = "Host", type_ = "string", json_path = ".status.host"),
    printcolumn(name = "Address", type_ = "string", json_path = ".status.addresses[0].address"),
    printcolumn(
        name = "Reason",
        type_ = "string",
        json_path = ".status.conditions[?(@.type==\"Ready\")].reason"
    ),
    printcolumn(name = "Image", type_ = "string", json_path = ".spec.image.url", priority = 1),
    printcolumn(name = "Age", type_ = "date", json_path = ".metadata.creationTimestamp")
)]
pub struct MachineSpec {
    /// What a host's labels must match. Any host in the namespace will do when it is empty.
    #[serde(skip_serializing_if = "is_default")]
    pub host_selector: LabelSelector,
    /// What to install. Only a Machine whose host runs already can do without.
    #[serde(skip_serializing_if = "is_default")]
    pub image: Option<Image>,
    /// A Secret with the config drive's first-boot script or cloud-config.
    #[serde(skip_serializing_if = "is_default")]
    pub user_data: Option<SecretReference>,
}

/// Conditions on labels, all of which must hold.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct LabelSelector {
    /// Tests of single labels.
    #[serde(skip_serializing_if = "is_default")]
    pub match_expressions: Vec<LabelTest>,
    /// Labels that must be there, with these values.
    #[serde(skip_serializing_if = "is_default")]
    pub match_labels: BTreeMap<String, String>,
}

/// A test of one label.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct LabelTest {
    /// The label's name.
    pub key: String,
    /// `In`, `NotIn`, `Exists` or `DoesNotExist`. The operators of a HostClaim work too.
    pub operator: String,
    /// What the label's value is compared with.
    #[serde(skip_serializing_if = "is_default")]
    pub values: Vec<String>,
}

choices! {
    /// Where a Machine is in its life.
    Phase {
        Pending = "Pending",
        Provisioning = "Provisioning",
        Running = "Running",
        Deleting = "Deleting",
        Failed = "Failed",
    }
}

/// The Machine's host, and how far it has got.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct MachineStatus {
    /// What inspection found on the host.
    #[serde(skip_serializing_if = "is_default")]
    pub addresses: Vec<MachineAddress>,
    /// `Ready`: the Machine is running. Its reason and message say what it waits for.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(schema_with = "schema::conditions")]
    pub conditions: Vec<Condition>,
    /// The host that it has, or has lost.
    #[serde(skip_serializing_if = "is_default")]
    pub host: String,
    /// The generation that this status is about.
    #[serde(skip_serializing_if = "is_default")]
    pub observed_generation: Option<i64>,
    /// Where the Machine is in its life.
    #[serde(skip_serializing_if = "is_default")]
    pub phase: Option<Phase>,
}

/// A way to reach a Machine.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct MachineAddress {
    /// An IP address or a name.
    pub address: String,
    /// `InternalIP` or `Hostname`.
    pub r#type: String,
}

/// What each Machine is made from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct MachineTemplate {
    /// The Machine's labels and annotations.
    #[serde(skip_serializing_if = "is_default")]
    pub metadata: TemplateMetadata,
    /// The Machine's spec.
    #[schemars(extend("x-verbatim" = {"required": ["image"]}))]
    pub spec: MachineSpec,
}

/// The part of an object's metadata that a template can set.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct TemplateMetadata {
    /// Its annotations.
    #[serde(skip_serializing_if = "is_default")]
    pub annotations: BTreeMap<String, String>,
    /// Its labels.
    #[serde(skip_serializing_if = "is_default")]
    pub labels: BTreeMap<String, String>,
}

/// How many Machines to keep, and of what.
#[derive(CustomResource, Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[kube(group = "pyrite.dev", version = "v1alpha1", kind = "MachineSet", namespaced)]
#[kube(schema = "disabled", category = "pyrite", status = "MachineSetStatus")]
#[kube(scale(
    spec_replicas_path = ".spec.replicas",
    status_replicas_path = ".status.replicas",
    label_selector_path = ".status.selector"
))]
#[kube(
    printcolumn(name = "Desired", type_ = "integer", json_path = ".spec.replicas"),
    printcolumn(name = "Current", type_ = "integer", json_path = ".status.replicas"),
    printcolumn(name = "Ready", type_ = "integer", json_path = ".status.readyReplicas"),
    printcolumn(
        name = "Revision",
        type_ = "string",
        json_path = ".metadata.annotations.pyrite\\.dev/revision"
    ),
    printcolumn(
        name = "Image",
        type_ = "string",
        json_path = ".spec.template.spec.image.url",
        priority = 1
    ),
    printcolumn(name = "Age", type_ = "date", json_path = ".metadata.creationTimestamp")
)]
pub struct MachineSetSpec {
    /// How many Machines to keep. Those that are being deleted still count.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(extend("x-verbatim" = {"default": 1, "minimum": 0, "format": "int32"}))]
    pub replicas: Option<u32>,
    /// What new Machines are made from. A change leaves those that exist alone.
    pub template: MachineTemplate,
}

/// How many Machines the set has.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct MachineSetStatus {
    /// `Ready`: it has as many Machines as it should, and all are running.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(schema_with = "schema::conditions")]
    pub conditions: Vec<Condition>,
    /// The set has taken note of the annotation that stops it from creating Machines.
    #[serde(skip_serializing_if = "is_default")]
    pub creation_disabled: bool,
    /// The highest number in a Machine's name so far.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(with = "Option<i64>")]
    pub last_serial: Option<u64>,
    /// The generation that this status is about.
    #[serde(skip_serializing_if = "is_default")]
    pub observed_generation: Option<i64>,
    /// Its Machines that are running.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(with = "Option<i32>")]
    pub ready_replicas: Option<usize>,
    /// All its Machines, with those that are being deleted.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(with = "Option<i32>")]
    pub replicas: Option<usize>,
    /// A label selector for its Machines.
    #[serde(skip_serializing_if = "is_default")]
    pub selector: String,
}

/// How many Machines to keep, of what, and how to replace them when that changes.
#[derive(CustomResource, Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[kube(group = "pyrite.dev", version = "v1alpha1", kind = "MachineDeployment", namespaced)]
#[kube(schema = "disabled", category = "pyrite", status = "MachineDeploymentStatus")]
#[kube(scale(
    spec_replicas_path = ".spec.replicas",
    status_replicas_path = ".status.replicas",
    label_selector_path = ".status.selector"
))]
#[kube(
    printcolumn(name = "Desired", type_ = "integer", json_path = ".spec.replicas"),
    printcolumn(name = "Current", type_ = "integer", json_path = ".status.replicas"),
    printcolumn(name = "Ready", type_ = "integer", json_path = ".status.readyReplicas"),
    printcolumn(name = "Updated", type_ = "integer", json_path = ".status.updatedReplicas"),
    printcolumn(
        name = "Progress",
        type_ = "string",
        json_path = ".status.conditions[?(@.type==\"Progressing\")].reason"
    ),
    printcolumn(
        name = "Image",
        type_ = "string",
        json_path = ".spec.template.spec.image.url",
        priority = 1
    ),
    printcolumn(name = "Age", type_ = "date", json_path = ".metadata.creationTimestamp")
)]
pub struct MachineDeploymentSpec {
    /// Stops a rollout where it is. Scaling still works.
    #[serde(skip_serializing_if = "is_default")]
    pub paused: bool,
    /// How many Machines to keep.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(extend("x-verbatim" = {"default": 1, "minimum": 0, "format": "int32"}))]
    pub replicas: Option<u32>,
    /// How many empty sets of earlier templates to keep; 10 when unset.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(extend("x-verbatim" = {"minimum": 0, "format": "int32"}))]
    pub revision_history_limit: Option<u32>,
    /// How Machines of an earlier template are replaced.
    #[serde(skip_serializing_if = "is_default")]
    pub strategy: Strategy,
    /// What Machines are made from. Any change of its meaning starts a rollout.
    pub template: MachineTemplate,
}

choices! {
    /// Who takes old Machines away.
    StrategyType {
        RollingUpdate = "RollingUpdate",
        OnDelete = "OnDelete",
    }
}

/// How Machines of an earlier template are replaced.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Strategy {
    /// The bounds of a `RollingUpdate`.
    #[serde(skip_serializing_if = "is_default")]
    pub rolling_update: RollingUpdate,
    /// `RollingUpdate`, as when unset, replaces them by itself. `OnDelete` waits for you to delete each.
    #[serde(skip_serializing_if = "is_default")]
    pub r#type: Option<StrategyType>,
}

/// Each is a number or a percentage of `replicas`. If both come to 0, one may be unavailable.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct RollingUpdate {
    /// How many Machines there may be beyond `replicas`, rounded up; 1 when unset.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(schema_with = "schema::count_or_percentage")]
    pub max_surge: Option<IntOrString>,
    /// How many fewer than `replicas` may be running, rounded down; 0 when unset.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(schema_with = "schema::count_or_percentage")]
    pub max_unavailable: Option<IntOrString>,
}

/// How far the deployment has got.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct MachineDeploymentStatus {
    /// `Available`: enough Machines are running. `Ready`: all are, on the present template.
    /// `Progressing`: it is on its way there, or else why not.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(schema_with = "schema::conditions")]
    pub conditions: Vec<Condition>,
    /// The generation that this status is about.
    #[serde(skip_serializing_if = "is_default")]
    pub observed_generation: Option<i64>,
    /// Its Machines that are running.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(with = "Option<i32>")]
    pub ready_replicas: Option<usize>,
    /// All its Machines, with those that are being deleted.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(with = "Option<i32>")]
    pub replicas: Option<usize>,
    /// A label selector for its Machines.
    #[serde(skip_serializing_if = "is_default")]
    pub selector: String,
    /// Its Machines of the present template.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(with = "Option<i32>")]
    pub updated_replicas: Option<usize>,
}
