//! The scenarios that are built into the binary.

use crate::{InvalidScenario, Scenario};

macro_rules! bundle {
    ($($name:literal,)*) => {
        &[$((concat!("library/", $name, ".yaml"), include_str!(concat!("../library/", $name, ".yaml"))),)*]
    };
}

const MAIN_STORIES: usize = 7;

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
    "detach-waits-only-for-work",
    "garbled-status-annotation",
    "host-leaves-its-shard",
    // Power
    "reboot",
    "reboot-holds-off",
    "reboot-without-soft-power",
    "reboot-without-power-off",
    "forced-reboot",
    "power-change-fails",
    "status-follows-the-server",
    "forced-reboot-holds-work-back",
    "one-reboot-whatever-is-lost",
    "power-in-maintenance",
    "power-reading-is-not-awaited-for-ever",
    "power-waits-for-no-other-work",
    "failed-adoption-does-not-stop-fencing",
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
    "delete-during-preparation",
    "bmc-outage-during-deletion",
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
    "resolving-spares-the-server",
    "restored-to-registering",
    "retry-now",
    "progress-names-the-step",
    "another-client-undeploys",
    "late-undeploy",
    "late-requests-spare-a-running-server",
    "requests-outlive-their-time-out",
    "back-off-doubles",
    "ironic-says-no",
    "oldest-ironic",
    "node-has-leftovers",
    "doubt-ends-with-its-cause",
    "restored-node-proves-no-erase",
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
    "deployment-is-called-off",
    "live-iso-survives-adoption",
    "root-device-hints",
    "config-drive",
    "bad-config-drive",
    "oci-login-forms",
    "agent-image-is-rebuilt",
    "agent-image-fails",
    "agent-network-data",
    "agent-token-is-rotated",
    // Hardware
    "inspect-again",
    "hardware-raid",
    "software-raid",
    "preparation-fails",
    "hardware-inventory",
    "bios-null-value",
    "fibre-channel-nic",
    "lldp-neighbour",
    "nvme-only",
    "shared-usb-mac",
    "inspection-disabled",
    "inspection-mode-changes-after-a-failure",
    "boot-settings",
    "raid-forms",
    // Firmware
    "firmware-settings",
    "firmware-settings-are-checked",
    "firmware-schema-is-shared",
    "bios-drops-a-setting",
    "firmware-cannot-be-read",
    "firmware-edit-flips-no-condition",
    "firmware-update",
    "firmware-is-rolled-back",
    // Servicing
    "servicing",
    "servicing-waits-for-a-reboot",
    "servicing-is-withdrawn",
    "servicing-is-interrupted",
    "servicing-loses-its-node",
    "servicing-outlasts-another-error",
    "failed-servicing-waits-for-power",
    "delete-during-servicing",
    // Discs and subscriptions
    "data-image",
    "data-image-holds-nothing-up",
    "data-image-fails",
    "data-image-stays-in",
    "data-image-on-old-ironic",
    "event-subscription",
    "subscription-is-made-once",
    "subscription-fails",
    "subscriptions-side-by-side",
    // What a host tells its owner
    "events-tell-each-step",
    "host-says-what-ironic-does",
    "bad-input-is-told-once",
    "mistakes-without-webhooks",
    "health-is-reported",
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
    "bmc-drivers",
    "malformed-bmc-addresses",
    "bmc-secret-forms",
    "one-server-many-addresses",
    "name-is-reused-for-another-server",
    "node-follows-the-spec",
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

/// Those that the others branch from.
pub(crate) fn main_stories() -> Result<Vec<Scenario>, InvalidScenario> {
    FILES.iter().take(MAIN_STORIES).map(|(source, text)| Scenario::parse(source, text)).collect()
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
