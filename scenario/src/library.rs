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
    "forced-detach-comes-too-late",
    "delete-during-forced-detach",
    "reattach",
    "detached-host-keeps-no-node",
    "detach-delays-deletion",
    "detach-is-refused",
    "garbled-detach",
    "pause",
    "move-to-another-cluster",
    "status-of-an-earlier-release",
    "takeover-at-rest",
    "takeover-in-mid-work",
    "detach-waits-only-for-work",
    "detach-after-servicing",
    "garbled-status-annotation",
    "host-leaves-its-shard",
    // Power
    "reboot",
    "reboot-holds-off",
    "reboot-without-soft-power",
    "reboot-without-power-off",
    "forced-reboot",
    "power-change-fails",
    "power-change-is-undone",
    "status-follows-the-server",
    "forced-reboot-holds-work-back",
    "forced-reboot-waits-for-the-erase",
    "one-reboot-whatever-is-lost",
    "power-in-maintenance",
    "power-reading-is-not-awaited-for-ever",
    "power-waits-for-no-other-work",
    "failed-adoption-does-not-stop-fencing",
    // Deletion
    "delete-during-inspection",
    "resource-for-the-next-host",
    "delete-unregistered-host",
    "deletion-spares-a-foreign-node",
    "crash-then-delete",
    "node-turns-up-late",
    "delete-namespace",
    "delete-namespace-with-agent-image",
    "delete-while-ironic-is-down",
    "secrets-deleted-first",
    "deletion-with-a-lagging-watch",
    "shared-secret",
    "credentials-lost",
    "node-deleted-despite-conflict",
    "deletion-gives-up-cleaning",
    "deletion-cannot-prove-an-erase",
    "cleaning-turned-off-at-deletion",
    "force-delete",
    "delete-during-preparation",
    "bmc-outage-during-deletion",
    // Recovery
    "adoption-fails",
    "ports-return-after-lost-database",
    "cleaning-fails",
    "deployment-always-fails",
    "older-crd-keeps-the-count",
    "retries-without-a-limit",
    "virtual-media-deployment-fails",
    "bmc-comes-back",
    "others-meddle",
    "node-in-maintenance",
    "restored-backup",
    "host-returns-without-status",
    "restored-to-another-deployment",
    "resolving-spares-the-server",
    "answer-decides-on-the-node",
    "answer-that-spares-a-server",
    "restored-to-registering",
    "retry-now",
    "progress-names-the-step",
    "another-client-undeploys",
    "image-is-lost-unseen",
    "late-undeploy",
    "late-work-meets-no-node",
    "deployed-before-its-node-is-replaced",
    "deployment-outlasts-late-requests",
    "late-requests-spare-a-running-server",
    "running-server-keeps-its-node",
    "requests-outlive-their-time-out",
    "back-off-doubles",
    "failure-says-what-to-check",
    "ironic-says-no",
    "errors-quote-no-secret",
    "oldest-ironic",
    "node-has-leftovers",
    "doubt-ends-with-its-cause",
    "doubt-outlasts-its-node",
    "doubt-names-the-ways-out",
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
    "external-flag-stops-an-erase",
    "doubtful-node-cannot-be-removed",
    "agent-image",
    "deployment-is-called-off",
    "stale-image-in-the-status",
    "live-iso-survives-adoption",
    "root-device-hints",
    "config-drive",
    "bad-config-drive",
    "oci-login-forms",
    "agent-image-is-rebuilt",
    "agent-image-at-rest",
    "agent-image-fails",
    "agent-network-data",
    "agent-token-is-rotated",
    // Hardware
    "inspect-again",
    "hardware-raid",
    "software-raid",
    "preparation-fails",
    "preparation-error-is-inherited",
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
    "bios-registry-sets-limits",
    "firmware-schema-is-shared",
    "bios-drops-a-setting",
    "bios-changes-at-once",
    "firmware-cannot-be-read",
    "firmware-edit-flips-no-condition",
    "firmware-status-during-work",
    "firmware-update",
    "firmware-is-rolled-back",
    "firmware-record-is-lost",
    // Servicing
    "servicing",
    "servicing-waits-for-a-reboot",
    "servicing-waits-for-its-agent",
    "servicing-waits-for-a-usable-agent",
    "servicing-is-withdrawn",
    "servicing-ends-without-an-agent",
    "servicing-is-interrupted",
    "servicing-loses-its-node",
    "servicing-outlasts-another-error",
    "servicing-fails-unseen",
    "failed-servicing-waits-for-power",
    "delete-during-servicing",
    // Discs and subscriptions
    "data-image",
    "data-image-holds-nothing-up",
    "data-image-fails",
    "data-image-stays-in",
    "data-image-shares-its-bmc",
    "data-image-on-old-ironic",
    "event-subscription",
    "subscription-is-made-once",
    "subscription-of-a-deleted-host",
    "subscription-fails",
    "subscriptions-side-by-side",
    // What a host tells its owner
    "events-tell-each-step",
    "conditions-follow-the-state",
    "host-says-what-ironic-does",
    "lock-is-no-power-change",
    "bad-input-is-told-once",
    "mistakes-without-webhooks",
    "health-is-reported",
    // Scale
    "provisioning-limit",
    "slots-come-free-one-by-one",
    "limit-counts-every-page",
    "no-needless-traffic",
    "resources-are-read-when-needed",
    "edit-meets-a-stale-view",
    // Identity
    "duplicate-boot-mac",
    "nameless-node-is-taken-over",
    "bmc-address-forms",
    "bmc-address-is-corrected",
    "wrong-password",
    "awkward-names",
    "name-is-too-long",
    "host-claim",
    "bmc-drivers",
    "malformed-bmc-addresses",
    "bmc-secret-forms",
    "one-server-many-addresses",
    "busy-node-holds-its-server",
    "server-stays-with-its-first-host",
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
