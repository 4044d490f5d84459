//! The scenarios that are built into the binary.

use crate::{InvalidScenario, Scenario};

macro_rules! bundle {
    ($($name:literal,)*) => {
        &[$((concat!("library/", $name, ".yaml"), include_str!(concat!("../library/", $name, ".yaml"))),)*]
    };
}

/// The source and the text of each, in the order in which they are listed and played.
pub const FILES: &[(&str, &str)] = bundle![
    // The main stories
    "lifecycle",
    "detach-then-delete",
    "forced-detach",
    "forced-detach-old-ironic",
    "wait-for-deletion",
    "ironic-loses-database",
    "operator-crash",
    // Detaching and pausing
    "detach-waits-for-deployment",
    "forced-detach-in-inspection",
    "forced-detach-in-cleaning",
    "forced-detach-of-locked-node",
    "forced-detach-says-what-it-left",
    "delete-during-forced-detach",
    "reattach",
    "detach-delays-deletion",
    "detach-is-refused",
    "garbled-detach",
    "pause",
    "move-to-another-cluster",
    // Power
    "reboot",
    "reboot-holds-off",
    "reboot-without-soft-power",
    "reboot-without-power-off",
    "forced-reboot",
    "power-change-fails",
    "status-follows-the-server",
    // Deletion
    "delete-during-inspection",
    "delete-unregistered-host",
    "crash-then-delete",
    "delete-namespace",
    "delete-namespace-with-agent-image",
    "delete-while-ironic-is-down",
    "secrets-deleted-first",
    "shared-secret",
    "credentials-lost",
    "node-deleted-despite-conflict",
    "deletion-gives-up-cleaning",
    "cleaning-turned-off-at-deletion",
    "force-delete",
    // Recovery
    "adoption-fails",
    "ports-return-after-lost-database",
    "cleaning-fails",
    "deployment-always-fails",
    "retries-without-a-limit",
    "virtual-media-deployment-fails",
    "bmc-comes-back",
    "others-meddle",
    "node-in-maintenance",
    "restored-backup",
    "another-client-undeploys",
    "late-undeploy",
    // Images
    "switch-to-live-iso",
    "custom-deploy",
    "checksum-forms",
    "oci-login",
    "image-changes-in-mid-deployment",
    "missing-user-data",
    "externally-provisioned",
    "external-host-is-handed-over",
    "agent-image",
    // Hardware
    "inspect-again",
    "hardware-raid",
    "software-raid",
    "preparation-fails",
    "firmware-settings",
    "firmware-edit-flips-no-condition",
    "firmware-update",
    "servicing",
    "servicing-is-withdrawn",
    "delete-during-servicing",
    "data-image",
    "data-image-holds-nothing-up",
    "event-subscription",
    "subscription-is-made-once",
    // Scale
    "provisioning-limit",
    "slots-come-free-one-by-one",
    "limit-counts-every-page",
    "no-needless-traffic",
    // Identity
    "duplicate-boot-mac",
    "nameless-node-is-taken-over",
    "bmc-address-forms",
    "bmc-address-is-corrected",
    "wrong-password",
    "awkward-names",
    "host-claim",
    // Pools
    "rolling-update",
    "surge-finds-no-host",
    "paused-rollout",
    "replace-on-delete",
    "rollback-after-on-delete",
    "scale-down",
    "linked-unmanaged-host",
    "claim-race",
    "claim-outlives-a-crash",
    "pool-with-a-lagging-watch",
    "machine-loses-its-host",
    "machine-waits-for-its-host",
    "bad-pool",
];

/// The bundled scenarios, the plainest first.
pub fn library() -> Result<Vec<Scenario>, InvalidScenario> {
    FILES.iter().map(|(source, text)| Scenario::parse(source, text)).collect()
}

/// The bundled scenario of that name. The others are not read.
pub fn bundled(name: &str) -> Option<Result<Scenario, InvalidScenario>> {
    let wanted = format!("library/{name}.yaml");
    let (source, text) = FILES.iter().find(|(source, _)| *source == wanted)?;
    Some(Scenario::parse(source, text))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn every_file_in_the_folder_is_bundled_under_its_name_with_a_description() {
        let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/library")).unwrap();
        let files: BTreeSet<_> =
            folder.map(|file| file.unwrap().file_name().into_string().unwrap()).collect();
        let scenarios = library().unwrap();
        assert_eq!(files, scenarios.iter().map(|it| format!("{}.yaml", it.name())).collect());
        assert_eq!(files.len(), scenarios.len());
        for scenario in scenarios {
            assert_eq!(scenario.source, format!("library/{}.yaml", scenario.name()));
            assert_eq!(scenario.description().lines().count(), 1, "{}", scenario.name());
        }
    }
}
