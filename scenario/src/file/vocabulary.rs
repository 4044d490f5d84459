//! Words that operators write into fields which Kubernetes treats as free text.
//!
//! A misspelt one would never be seen, so a `never` about it would pass whatever happened. The
//! lists cover pyrite and baremetal-operator; a new reason must be added before a file can name it.

pub const EVENT_REASONS: &[&str] = &[
    "BMCAccessValidated",
    "BMCCredentialError",
    "CleanupAbandoned",
    "DeprovisioningComplete",
    "DeprovisioningStarted",
    "DetachFallback",
    "Detached",
    "Discovered",
    "InspectionComplete",
    "InspectionError",
    "InspectionSkipped",
    "InspectionStarted",
    "InvalidAnnotationValue",
    "InvalidHost",
    "PowerManagementError",
    "PowerOff",
    "PowerOn",
    "PreparationError",
    "ProfileSet",
    "ProvisionedRegistrationError",
    "ProvisioningComplete",
    "ProvisioningError",
    "ProvisioningStarted",
    "Registered",
    "RegistrationError",
    "RemoveAnnotation",
    "ServicingError",
    "UpdateHardwareDetails",
    "ValidationFailed",
];

pub const CONDITION_TYPES: &[&str] =
    &["AvailableForProvisioning", "Healthy", "Manageable", "Progressing", "Provisioned", "Ready"];

pub const CONDITION_REASONS: &[&str] = &[
    "Available",
    "CriticalError",
    "Deleting",
    "Deprovisioning",
    "Detached",
    "Error",
    "Healthy",
    "Inspecting",
    "Manageable",
    "NotAvailable",
    "NotManageableReason",
    "NotManaged",
    "NotProgressing",
    "NotProvisioned",
    "PowerFailure",
    "PoweringOffBeforeDelete",
    "Preparing",
    "Provisioned",
    "Provisioning",
    "Registering",
    "RegistrationFailed",
    "Servicing",
    "Unknown",
    "Warning",
];
