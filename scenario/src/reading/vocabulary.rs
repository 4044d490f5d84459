//! Words that operators write into fields which Kubernetes treats as free text.
//!
//! A misspelt one would never be seen, so a `never` about it would pass whatever happened. The
//! lists cover pyrite and baremetal-operator; a new reason must be added before a file can name it.

pub const EVENT_REASONS: &[&str] = &[
    "BMCAccessValidated",
    "BMCCredentialError",
    "BMCUnreachable",
    "CleanupAbandoned",
    "DeprovisioningComplete",
    "DeprovisioningStarted",
    "DetachError",
    "DetachFallback",
    "Detached",
    "Discovered",
    "DoubtResolved",
    "ExternallyProvisioned",
    "HealthCritical",
    "HealthWarning",
    "HostInDoubt",
    "ImageAuthFormatUnsupported",
    "ImageAuthParseError",
    "InspectionComplete",
    "InspectionError",
    "InspectionSkipped",
    "InspectionStarted",
    "InvalidAnnotationValue",
    "InvalidHost",
    "IronicUnreachable",
    "NodeReplaced",
    "OperationInterrupted",
    "PowerManagementError",
    "PowerOff",
    "PowerOn",
    "PreparationError",
    "PreparationStarted",
    "ProfileSet",
    "ProvisionedRegistrationError",
    "ProvisioningComplete",
    "ProvisioningError",
    "ProvisioningStarted",
    "Reboot",
    "Registered",
    "RegistrationError",
    "RemoveAnnotation",
    "RetryRequested",
    "ServicingError",
    "ServicingStarted",
    "SettingsNotApplied",
    "ShardReleased",
    "UpdateHardwareDetails",
    "ValidationFailed",
];

pub const POOL_EVENT_REASONS: &[&str] = &[
    "Complete",
    "HostClaimed",
    "HostDetached",
    "HostError",
    "HostMissing",
    "HostPaused",
    "HostReleased",
    "HostTaken",
    "InvalidSpec",
    "MachineCreated",
    "MachineDeleted",
    "MachineFailed",
    "MachineHeld",
    "NewRevision",
    "NoFreeHost",
    "Paused",
    "Running",
    "SetScaled",
    "WaitingForDeletion",
];

pub const CONDITION_TYPES: &[&str] = &[
    "AvailableForProvisioning",
    "ChangeRequested",
    "Healthy",
    "InDoubt",
    "Interrupted",
    "InvalidAnnotation",
    "Manageable",
    "Progressing",
    "Provisioned",
    "Ready",
    "ServicingOwed",
];

pub const CONDITION_REASONS: &[&str] = &[
    "Available",
    "CleaningAborted",
    "CriticalError",
    "Deleting",
    "DeploymentAborted",
    "DeploymentUndone",
    "Deprovisioning",
    "Detached",
    "Error",
    "ExternallyProvisioned",
    "ForeignNode",
    "Hardware",
    "Healthy",
    "Ignored",
    "ImageGone",
    "Inspecting",
    "InspectionAborted",
    "Manageable",
    "NotAsked",
    "NotAvailable",
    "NotManageableReason",
    "NotManaged",
    "NotProgressing",
    "NotProvisioned",
    "OtherDeployment",
    "OtherError",
    "OtherServer",
    "PowerFailure",
    "PoweringOffBeforeDelete",
    "Preparing",
    "Provisioned",
    "Provisioning",
    "Registering",
    "RegistrationFailed",
    "Servicing",
    "SharedBMC",
    "SoftwareRAID",
    "UnexpectedImage",
    "Unknown",
    "Warning",
];

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use pyrite_operator::seam::Kind;

    use super::*;
    use crate::library;
    use crate::play::Player;

    #[test]
    fn a_file_can_name_all_that_the_operator_says_in_the_library() {
        let mut unknown = BTreeSet::new();
        let mut look_up = |word: &serde_json::Value, known: &[&str]| {
            unknown.extend(word.as_str().filter(|it| !known.contains(it)).map(String::from));
        };
        for scenario in library().unwrap() {
            let mut player = Player::new(&scenario).unwrap();
            player.play(&scenario).unwrap();
            for change in player.system().cluster.history() {
                let Some(object) = &change.new else { continue };
                if change.kind == Kind::EVENT {
                    look_up(&object["reason"], &[EVENT_REASONS, POOL_EVENT_REASONS].concat());
                }
                let conditions = object["status"]["conditions"].as_array();
                let conditions =
                    conditions.filter(|_| change.kind == Kind::HOST).into_iter().flatten();
                // The reasons of the operator's own record hold digests, and no file names them.
                for condition in
                    conditions.filter(|it| !it["type"].to_string().contains("pyrite.dev/"))
                {
                    look_up(&condition["type"], CONDITION_TYPES);
                    look_up(&condition["reason"], CONDITION_REASONS);
                }
            }
        }
        assert_eq!(unknown, BTreeSet::new());
    }
}
