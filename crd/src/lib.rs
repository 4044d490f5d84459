//! The custom resources: those of `metal3.io/v1alpha1`, and our own for pools.
//!
//! The JSON matches the Go operator's, so either can take over from the other. An empty string,
//! a zero and `false` mean "absent" and are left out, unless the schema requires the field.
//! Doc comments on structs and fields become the descriptions in the CRDs.
//!
//! It is a crate so that it can be optimised less. The schemas and the explanations of mistakes are
//! much code that seldom runs. Plain reading and writing is generic, and compiled where it is used.

#![doc(hidden)]

mod choices;
mod claim;
mod firmware;
mod hardware;
mod host;
mod media;
mod network;
mod pool;
mod reading;
mod reasons;
mod schema;
mod status;
mod storage;
mod subscription;
#[cfg(test)]
mod tests;

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;

pub use self::choices::*;
pub use self::claim::*;
pub use self::firmware::*;
pub use self::hardware::*;
pub use self::host::*;
pub use self::media::*;
pub use self::network::*;
pub use self::pool::*;
pub use self::reading::{Readable, parse, read, read_text};
pub use self::reasons::*;
pub use self::status::*;
pub use self::storage::*;
pub use self::subscription::*;

/// Every CRD that the operator needs.
pub fn definitions() -> Vec<CustomResourceDefinition> {
    vec![
        schema::with_status::<BareMetalHost, BareMetalHostSpec, BareMetalHostStatus>(
            "A physical machine, and what should run on it.",
        ),
        schema::spec_only::<HardwareData, HardwareDataSpec>(
            "What inspection found in the host of the same name.",
        ),
        schema::with_status::<
            HostFirmwareSettings,
            HostFirmwareSettingsSpec,
            HostFirmwareSettingsStatus,
        >("The BIOS settings of the host of the same name."),
        schema::spec_only::<FirmwareSchema, FirmwareSchemaSpec>(
            "The limits of BIOS settings, shared by hosts of one model.",
        ),
        schema::with_status::<
            HostFirmwareComponents,
            HostFirmwareComponentsSpec,
            HostFirmwareComponentsStatus,
        >("The firmware of the host of the same name."),
        schema::with_status::<HostUpdatePolicy, HostUpdatePolicySpec, EmptyStatus>(
            "Lets the host of the same name change firmware while it is in use.",
        ),
        schema::with_status::<
            PreprovisioningImage,
            PreprovisioningImageSpec,
            PreprovisioningImageStatus,
        >("The agent image for the host of the same name."),
        schema::with_status::<DataImage, DataImageSpec, DataImageStatus>(
            "A disc for the virtual drive of the host of the same name.",
        ),
        schema::with_status::<
            BMCEventSubscription,
            BMCEventSubscriptionSpec,
            BMCEventSubscriptionStatus,
        >("A request that a host's BMC post its events to a URL."),
        schema::with_status::<HostClaim, HostClaimSpec, HostClaimStatus>(
            "A request for a host, which may be in another namespace.",
        ),
        schema::with_status::<HostDeployPolicy, HostDeployPolicySpec, EmptyStatus>(
            "Opens a namespace's hosts to claims.",
        ),
        schema::with_status::<BareMetalSwitch, BareMetalSwitchSpec, BareMetalSwitchStatus>(
            "A switch that Ironic's networking service may configure.",
        ),
        schema::spec_only::<HostNetworkAttachment, HostNetworkAttachmentSpec>(
            "Port settings that hosts' interfaces refer to.",
        ),
        schema::with_status::<Machine, MachineSpec, MachineStatus>(
            "One host of the namespace, with an image on it.",
        ),
        schema::with_status::<MachineSet, MachineSetSpec, MachineSetStatus>(
            "A number of Machines of one template.",
        ),
        schema::with_status::<MachineDeployment, MachineDeploymentSpec, MachineDeploymentStatus>(
            "A number of Machines that roll from one template to the next.",
        ),
    ]
}

/// The [`definitions`] as one YAML stream, ready for `kubectl apply`.
#[expect(clippy::expect_used, reason = "the input is fixed, and a test serialises it")]
pub fn definitions_yaml() -> String {
    let document = |crd| serde_saphyr::to_string(crd).expect("a CRD is plain data");
    definitions().iter().map(|crd| format!("---\n{}", document(crd))).collect()
}

/// Go's `omitempty`.
fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Go cannot leave a struct out, and writes an empty one in its place.
fn none_if_empty<'de, D, T>(deserializer: D) -> Result<Option<T>, D::Error>
where
    D: serde::Deserializer<'de>,
    T: serde::Deserialize<'de> + Default + PartialEq,
{
    let value: Option<T> = serde::Deserialize::deserialize(deserializer)?;
    Ok(value.filter(|value| !is_default(value)))
}
