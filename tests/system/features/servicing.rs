//! Changing the firmware of a server that runs its image.

use serde_json::json;

use crate::support::*;

/// A running host whose BIOS is to change, and its settings.
async fn host_with_a_change(lab: &Lab, scheme: &str) -> (Host, Object) {
    let mut changes = with_image();
    changes["spec"]["bmc"]["address"] = bmc_address("worker").replace("redfish:", scheme).into();
    let host = lab.host("worker", changes).await;
    host.wait_until_on_and("provisioned").await;
    let settings = lab.namespace.resource(&SETTINGS, &host).await;
    settings.patch(json!({"spec": {"settings": {"ProcTurboMode": "Disabled"}}})).await;
    settings.wait_for_condition("ChangeDetected", "True").await;
    (host, settings)
}

async fn allow_servicing(lab: &Lab, host: &Host) -> Object {
    let spec = json!({"firmwareSettings": "onReboot"});
    let policy = lab.namespace.add_resource(&UPDATE_POLICY, host, spec).await;
    policy.wait_for(json!({"metadata": {"ownerReferences": [host.as_owner()]}})).await;
    policy
}

#[tokio::test]
async fn a_change_waits_for_a_policy_that_allows_it_and_for_a_reboot() {
    let lab = Lab::start().await;
    let (host, settings) = host_with_a_change(&lab, "redfish:").await;
    let components = lab.namespace.resource(&COMPONENTS, &host).await;
    let update = json!({"component": "bios", "url": "http://images.test/bios-2.bin"});
    components.patch(json!({"spec": {"updates": [update]}})).await;
    host.reboot().await;
    let policy = allow_servicing(&lab, &host).await;
    assert_eq!(lab.simulator.verbs(&host).await, PROVISIONING_VERBS);

    let hold = lab.simulator.hold(json!({"state": "service wait"})).await;
    host.annotate(REBOOT, "").await;
    lab.simulator.wait_until_held(&hold, &host, "service wait").await;
    let not_ready = json!([{"type": "Ready", "status": "False", "reason": "Servicing"}]);
    host.wait_for_status(json!({"operationalStatus": "servicing", "conditions": not_ready})).await;
    lab.simulator.release(&hold).await;
    host.wait_until_on_and("provisioned").await;
    settings.wait_for_condition("ChangeDetected", "False").await;
    host.reboot().await;

    assert_eq!(lab.simulator.asked_steps(&host).await, [["bios.apply_configuration"]]);
    let server = json!({
        "bios": {"ProcTurboMode": "Disabled"},
        "firmware": {"bios": "1.0.0"},
        "image": IMAGE_URL,
        "booted_from": "disk",
    });
    assert_contains(&lab.simulator.server(&host).await, server);
    host.delete().await;
    policy.wait_until_gone().await;
}

#[tokio::test]
async fn withdrawing_the_change_aborts_a_servicing_that_failed() {
    for scheme in ["redfish:", "redfish-virtualmedia:"] {
        let lab = Lab::start().await;
        let (host, settings) = host_with_a_change(&lab, scheme).await;
        allow_servicing(&lab, &host).await;
        let when = json!({"step": "bios.apply_configuration"});
        lab.simulator.rule(json!({"when": when, "then": {"fail": "the BIOS is locked"}})).await;
        host.annotate(REBOOT, "").await;
        let status = host.wait_for_status(json!({"errorType": "servicing error"})).await;
        assert!(text(&status["errorMessage"]).contains("the BIOS is locked"), "{status:#}");

        settings.patch(json!({"spec": {"settings": {"ProcTurboMode": null}}})).await;
        host.wait_until_on_and("provisioned").await;
        assert_eq!(lab.simulator.verbs(&host).await[4..], ["service", "abort"]);
        let server = json!({"image": IMAGE_URL, "power": "on", "booted_from": "disk"});
        assert_contains(&lab.simulator.server(&host).await, server);
    }
}
