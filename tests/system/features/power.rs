//! Reboots, and a `poweredOn` that can be trusted.

use serde_json::json;

use crate::support::*;

#[tokio::test]
async fn a_reboot_is_soft_unless_the_bmc_cannot_do_that() {
    let lab = Lab::start().await;
    let host = lab.provisioned_host("worker").await;
    host.reboot().await;
    assert_eq!(lab.simulator.power_requests(&host).await, ["soft power off", "power on"]);

    lab.simulator.change_server(&host, json!({"bmc": {"soft_power": false}})).await;
    host.reboot().await;
    let fallback = ["soft power off", "power off", "power on"];
    assert_eq!(lab.simulator.power_requests(&host).await[2..], fallback);
    assert_eq!(lab.simulator.verbs(&host).await, PROVISIONING_VERBS);
    host.assert_never_failed().await;
}

#[tokio::test]
async fn a_host_stays_off_until_each_client_has_taken_its_key_away() {
    let lab = Lab::start().await;
    let host = lab.provisioned_host("worker").await;
    let (first, second) = (format!("{REBOOT}/first"), format!("{REBOOT}/second"));
    let keys = json!({&first: "", &second: r#"{"mode":"hard"}"#});
    host.patch(json!({"metadata": {"annotations": keys}})).await;
    host.wait_for_status(json!({"poweredOn": false})).await;

    host.remove_annotation(&second).await;
    host.wait_until_blocked_on(&[&first]).await;
    assert_eq!(lab.simulator.power_requests(&host).await, ["power off"]);
    host.remove_annotation(&first).await;
    host.wait_until_on_and("provisioned").await;
    assert_eq!(lab.simulator.power_requests(&host).await, ["power off", "power on"]);
}

#[tokio::test]
async fn a_server_that_may_not_be_off_is_rebooted_in_one_request() {
    let lab = Lab::start().await;
    let mut changes = with_image();
    changes["spec"]["disablePowerOff"] = true.into();
    let host = lab.host("worker", changes).await;
    host.wait_until_on_and("provisioned").await;

    host.annotate(REBOOT, r#"{"mode":"hard"}"#).await;
    host.wait_for(json!({"metadata": {"annotations": {REBOOT: null}}})).await;
    host.delete().await;
    assert_eq!(lab.simulator.power_requests(&host).await, ["rebooting"]);
    assert_eq!(lab.simulator.server(&host).await["power"], "on");
}

#[tokio::test]
async fn powered_on_follows_the_server_through_inspection_and_provisioning() {
    let lab = Lab::start().await;
    let hold = lab.simulator.hold(json!({"state": "inspect wait"})).await;
    let host = lab.host("worker", json!({"spec": {"online": false}})).await;
    host.wait_until_on_and("inspecting").await;
    lab.simulator.release(&hold).await;
    host.wait_for_status(json!({"provisioning": {"state": "available"}, "poweredOn": false})).await;

    lab.simulator.hold(json!({"step": "write_image"})).await;
    host.patch(json!({"spec": {"online": true, "image": with_image()["spec"]["image"]}})).await;
    host.wait_until_on_and("provisioning").await;
}
