//! The events of a host.

use pyrite_api_spec::{PowerTarget, Verb};
use pyrite_provisioner::Call;
use strum::VariantArray;

use crate::crd::ErrorType;
use crate::object::Event;

impl Event {
    pub const BAD_CREDENTIALS: &str = "BMCCredentialError";
    pub const DETACH_ERROR: &str = "DetachError";
    pub const CLEANUP_ABANDONED: &str = "CleanupAbandoned";

    pub fn of_error(kind: ErrorType, message: &str) -> Self {
        Self::warning(Self::reason_for(kind), message)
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
    pub fn of_call(call: &Call) -> Option<Self> {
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
}
