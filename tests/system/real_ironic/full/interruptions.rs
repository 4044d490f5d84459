//! Work that is cut short, and what follows it.

use serde_json::json;

use crate::real_ironic::{ERASE, Machine, Site, WRITE};
use crate::support::*;

async fn host_held_in_its_write(site: &Site, machine: &Machine, scheme: &str) -> Host {
    machine.hold(WRITE).await;
    let spec = json!({"image": Site::image(), "automatedCleaningMode": "disabled"});
    let host = site.host(machine, scheme, spec).await;
    machine.wait_for_step(WRITE).await;
    host
}

#[tokio::test]
async fn a_deletion_aborts_an_inspection_and_switches_the_server_off() {
    let (site, machine) = (Site::start().await, Machine::unused());
    machine.hold("boot").await;
    let host = site.host(&machine, "redfish", json!({"inspectionMode": null})).await;
    host.wait_until_on_and("inspecting").await;

    host.delete().await;
    assert_eq!(site.node(&host).await, None);
    assert_eq!(site.tap.verbs(&host), ["manage", "inspect", "abort", "manage"]);
    assert_eq!(machine.events().await, ["power on from Pxe", "power off"]);
    host.assert_never_failed().await;
}

#[tokio::test]
async fn a_forced_deletion_removes_a_node_in_the_middle_of_its_cleaning() {
    let (site, machine) = (Site::start().await, Machine::unused());
    machine.hold(ERASE).await;
    let host = site.host(&machine, "redfish", json!({"image": Site::image()})).await;
    machine.wait_for_step(ERASE).await;
    let before = machine.events().await;

    host.annotate(FORCE_DELETE, "").await;
    host.delete().await;
    assert_eq!(site.node(&host).await, None);
    assert_eq!(site.tap.verbs(&host), ["manage", "provide"]);
    assert_eq!(machine.events().await, before);
}

#[tokio::test]
async fn a_forced_detach_on_virtual_media_leaves_the_server_off_and_attaching_deploys_anew() {
    let (site, machine) = (Site::start().await, Machine::unused());
    let host = host_held_in_its_write(&site, &machine, "redfish-virtualmedia").await;
    host.annotate(DETACHED, r#"{"force":true}"#).await;
    let status = host.wait_until_detached().await;
    assert_contains(&machine.status().await, json!({"powered": false, "disk": "partial"}));
    assert_eq!(status["poweredOn"], false);
    let told =
        site.namespace.wait_for_event(&host, json!({"reason": "OperationInterrupted"})).await;
    assert!(text(&told["message"]).contains(" off"), "{told:#}");

    machine.release(WRITE).await;
    host.remove_annotation(DETACHED).await;
    host.wait_until_on_and("provisioned").await;
    assert_eq!(machine.steps().await, [WRITE, WRITE]);
    assert_eq!(machine.status().await["disk"], "image");
}

#[tokio::test]
async fn a_forced_reboot_starts_a_deployment_over() {
    let (site, machine) = (Site::start().await, Machine::unused());
    let host = host_held_in_its_write(&site, &machine, "redfish").await;
    host.annotate(REBOOT, r#"{"force":true}"#).await;
    machine.wait_for(json!({"events": [["power off"]]})).await;
    machine.release(WRITE).await;

    host.wait_until_on_and("provisioned").await;
    assert_eq!(machine.steps().await, [WRITE, WRITE]);
    assert_eq!(machine.status().await["disk"], "image");
    host.assert_never_failed().await;
}
