//! The scenarios that are built into the binary.

use crate::{InvalidScenario, Scenario};

macro_rules! bundle {
    ($($name:literal,)*) => {
        &[$((concat!("library/", $name, ".yaml"), include_str!(concat!("../library/", $name, ".yaml"))),)*]
    };
}

/// The source and the text of each, in the order in which they are listed and played.
pub const FILES: &[(&str, &str)] = bundle![
    "lifecycle",
    "detach-then-delete",
    "forced-detach",
    "forced-detach-old-ironic",
    "wait-for-deletion",
    "ironic-loses-database",
    "operator-crash",
    "detach-waits-for-deployment",
    "forced-detach-in-inspection",
    "forced-detach-in-cleaning",
    "forced-detach-of-locked-node",
    "reattach",
    "detach-delays-deletion",
    "garbled-detach",
    "pause",
    "externally-provisioned",
    "power-change-fails",
    "delete-during-inspection",
    "delete-unregistered-host",
    "delete-namespace",
    "secrets-deleted-first",
    "credentials-lost",
    "node-deleted-despite-conflict",
    "adoption-fails",
    "cleaning-fails",
    "deletion-gives-up-cleaning",
    "deployment-always-fails",
    "switch-to-live-iso",
    "provisioning-limit",
    "duplicate-boot-mac",
    "nameless-node-is-taken-over",
    "checksum-forms",
    "bmc-address-forms",
    "wrong-password",
    "missing-user-data",
    "no-needless-traffic",
    "limit-counts-every-page",
    "shared-secret",
    "crash-then-delete",
    "ports-return-after-lost-database",
    "others-meddle",
    "move-to-another-cluster",
    "image-changes-in-mid-deployment",
    "custom-deploy",
    "inspect-again",
    "virtual-media-deployment-fails",
    "status-follows-the-server",
    "delete-during-forced-detach",
];

/// The bundled scenarios, the plainest first.
pub fn library() -> Result<Vec<Scenario>, InvalidScenario> {
    FILES.iter().map(|(source, text)| Scenario::parse(source, text)).collect()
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
