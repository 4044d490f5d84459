//! Operations that fail in Ironic, and what the host then says.

use serde_json::json;

use super::{ERASE, Machine, Site, WRITE};
use crate::support::*;

#[tokio::test]
async fn a_host_whose_cleaning_failed_is_available_only_after_one_that_succeeds() {
    let (site, machine) = (Site::start().await, Machine::unused());
    let spec = json!({"image": Site::image(), "automatedCleaningMode": "disabled"});
    let host = site.host(&machine, "redfish", spec).await;
    host.wait_until_on_and("provisioned").await;

    machine.fail(ERASE).await;
    host.patch(json!({"spec": {"image": null, "automatedCleaningMode": "metadata"}})).await;
    let status = host.wait_for_status(json!({"errorType": "provisioning error"})).await;
    assert_eq!(status["provisioning"]["state"], "deprovisioning");
    assert!(text(&status["errorMessage"]).contains("was told to fail"), "{status:#}");
    assert_eq!(site.node(&host).await.unwrap()["provision_state"], "clean failed");
    assert_eq!(machine.status().await["disk"], "partial");

    machine.mend(ERASE).await;
    host.patch(json!({"spec": {"description": "a change ends the back-off"}})).await;
    host.wait_for_state("available").await;
    let clean = json!({"provision_state": "available", "maintenance": false});
    assert_contains(&site.node(&host).await.unwrap(), clean);
    assert_eq!(machine.status().await["disk"], "wiped");
    assert_eq!(machine.steps().await, [WRITE, ERASE, ERASE]);
    let verbs = ["manage", "provide", "active", "deleted", "manage", "provide"];
    assert_eq!(site.tap.verbs(&host), verbs);
}

#[tokio::test]
async fn a_bad_bmc_password_is_reported_until_it_is_corrected_and_holds_no_deletion() {
    const WRONG: &str = "not-the-password";
    let site = Site::start().await;
    let refused = async |machine: &Machine| {
        let secret = site.namespace.credentials("admin", WRONG).await;
        let spec = json!({"online": false, "bmc": {"credentialsName": secret.name}});
        let host = site.host(machine, "redfish", spec).await;
        let status = host.wait_for_status(json!({"errorType": "registration error"})).await;
        assert!(text(&status["errorMessage"]).contains("401"), "{status:#}");
        assert_eq!(status["goodCredentials"]["credentials"], json!(null));
        (host, secret)
    };
    let machines = [Machine::unused(), Machine::unused()];
    let ((kept, secret), (dropped, _)) = tokio::join!(refused(&machines[0]), refused(&machines[1]));

    dropped.delete().await;
    assert_eq!(site.node(&dropped).await, None);
    assert!(site.tap.writes(&dropped, "states/power").is_empty());

    secret.patch(json!({"stringData": {"password": machines[0].facts["password"]}})).await;
    kept.wait_for_state("available").await;
    let verified = json!({"provision_state": "manageable", "power_state": "power off"});
    assert_contains(&site.node(&kept).await.unwrap(), verified);
    for machine in &machines {
        assert_eq!(machine.events().await, [""; 0]);
    }
    let said = format!("{}{:?}", site.operator.log(), site.namespace.events().await);
    assert!(!said.contains(WRONG) && !said.contains(text(&machines[0].facts["password"])));
}

#[tokio::test]
async fn a_failed_virtual_media_deployment_is_reported_though_ironic_gives_no_reason() {
    let (site, machine) = (Site::start().await, Machine::unused());
    machine.hold(WRITE).await;
    machine.fail(WRITE).await;
    let spec = json!({"image": Site::image(), "automatedCleaningMode": "disabled"});
    let host = site.host(&machine, "redfish-virtualmedia", spec).await;
    machine.wait_for_step(WRITE).await;

    // Ironic has the reason for a moment, and the operator must not happen to see it.
    site.operator.freeze();
    machine.release(WRITE).await;
    let silent = json!({
        "provision_state": "deploy failed",
        "power_state": "power off",
        "last_error": null,
        "reservation": null,
    });
    let lost = async || site.node(&host).await.filter(|node| contains(node, &silent));
    eventually("a failure without a reason", lost).await;
    site.operator.thaw();

    let status = host.wait_for_status(json!({"errorType": "provisioning error"})).await;
    assert!(text(&status["errorMessage"]).contains("Ironic gave no reason"), "{status:#}");
    assert_eq!(status["poweredOn"], false);
    site.namespace.wait_for_event(&host, json!({"reason": "ProvisioningError"})).await;
    assert_contains(&machine.status().await, json!({"disk": "partial", "powered": false}));
}
