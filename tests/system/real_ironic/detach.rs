//! Letting go of a server without touching it.

use std::time::Duration;

use serde_json::json;

use super::{ERASE, Machine, Site, WRITE};
use crate::support::*;

#[tokio::test]
async fn a_host_that_is_deleted_straight_after_a_detach_keeps_running() {
    let (site, machine) = (Site::start().await, Machine::unused());
    let host = site.provisioned_host(&machine, "redfish").await;
    let before = machine.events().await;

    site.operator.freeze();
    host.annotate(DETACHED, "").await;
    host.ask_to_delete().await;
    site.operator.thaw();
    host.wait_until_gone().await;

    assert_eq!(site.node(&host).await, None);
    assert_eq!(site.tap.verbs(&host), ["manage", "provide", "active"]);
    assert!(site.tap.writes(&host, "states/power").is_empty());
    assert_eq!(machine.bmc("").await["PowerState"], "On");
    assert_eq!(machine.events().await, before);
    assert_eq!(machine.status().await["disk"], "image");
}

#[tokio::test]
async fn a_forced_detach_leaves_an_image_write_running_and_the_host_is_deleted_in_seconds() {
    let (site, machine) = (Site::start().await, Machine::unused());
    machine.hold(WRITE).await;
    let host = site.host(&machine, "redfish", json!({"image": Site::image()})).await;
    machine.wait_for_step(WRITE).await;
    host.wait_until_on_and("provisioning").await;
    let before = machine.events().await;

    host.annotate(DETACHED, r#"{"force":true}"#).await;
    let status = host.wait_until_detached().await;
    assert_eq!(status["provisioning"]["state"], "provisioning");
    assert_eq!(site.node(&host).await, None);
    let warning = json!({"reason": "OperationInterrupted", "type": "Warning"});
    let told = site.namespace.wait_for_event(&host, warning).await;
    let condition = json!({"type": "Interrupted", "status": "True", "message": told["message"]});
    assert_contains(&status["conditions"], json!([condition]));

    host.ask_to_delete().await;
    host.gone_within(Duration::from_secs(20)).await.unwrap();
    assert_eq!(site.tap.verbs(&host), ["manage", "provide", "active", "abort"]);
    assert_eq!(machine.events().await, before);

    machine.release(WRITE).await;
    machine.wait_for(json!({"disk": "image", "powered": true})).await;
    assert_eq!(machine.steps().await, [ERASE, WRITE]);
}
