//! The ways to an operating system, and back.

use serde_json::json;

use super::{ERASE, Machine, Site, WRITE, rig};
use crate::lifecycle::WHOLE_LIFE;
use crate::support::*;

#[tokio::test]
async fn a_host_that_boots_from_the_network_lives_its_whole_life() {
    live_whole_life("redfish", "power on from Pxe").await;
}

#[tokio::test]
async fn a_host_that_boots_from_virtual_media_lives_its_whole_life() {
    live_whole_life("redfish-virtualmedia", "power on from Cd").await;
}

async fn live_whole_life(scheme: &str, agent_boot: &str) {
    let (site, machine) = (Site::start().await, Machine::unused());
    machine.hold("boot").await;
    let host = site.host(&machine, scheme, json!({"inspectionMode": null})).await;
    host.wait_until_on_and("inspecting").await;
    machine.release("boot").await;

    let status = host.wait_for_state("available").await;
    let (name, mac) = (&machine.facts["name"], &machine.facts["mac"]);
    assert_contains(&status["hardware"], json!({"hostname": name, "nics": [{"mac": mac}]}));
    assert_eq!(machine.events().await, [agent_boot, "agent up"]);

    host.patch(json!({"spec": {"image": Site::image()}})).await;
    host.wait_until_on_and("provisioned").await;
    let active = json!({"provision_state": "active", "instance_uuid": host.uid});
    assert_contains(&site.node(&host).await.unwrap(), active);
    let running = json!({"disk": "image", "powered": true, "agent_up": false});
    assert_contains(&machine.status().await, running);

    host.patch(json!({"spec": {"image": null}})).await;
    host.wait_for_state("available").await;
    assert_eq!(site.node(&host).await.unwrap()["provision_state"], "available");

    host.delete().await;
    assert_eq!(site.node(&host).await, None);
    assert_contains(&machine.status().await, json!({"disk": "wiped", "powered": false}));
    assert_eq!(machine.steps().await, [ERASE, WRITE, ERASE]);
    assert_eq!(site.tap.verbs(&host), ["manage", "inspect", "provide", "active", "deleted"]);
    assert_eq!(host.states().await, WHOLE_LIFE);
    host.assert_never_failed().await;
    assert!(!site.operator.log().contains("forbidden"));
}

#[tokio::test]
async fn a_live_iso_is_booted_and_no_disk_is_written() {
    let (site, machine) = (Site::start().await, Machine::unused());
    let spec = json!({
        "inspectionMode": "fast",
        "automatedCleaningMode": "disabled",
        "image": {"url": rig()["live_iso_url"], "format": "live-iso"},
    });
    let host = site.host(&machine, "redfish-virtualmedia", spec).await;
    let status = host.wait_until_on_and("provisioned").await;
    assert_contains(&status["hardware"], json!({"ramMebibytes": 8192, "cpu": {"count": 4}}));
    let booted = json!({
        "provision_state": "active",
        "deploy_interface": "ramdisk",
        "instance_info": {"boot_iso": rig()["live_iso_url"]},
    });
    assert_contains(&site.node(&host).await.unwrap(), booted);
    assert!(machine.disc().await.is_some());
    assert_eq!(machine.boot_device().await, "Cd");
    machine.wait_for(json!({"events": [["live image up"]]})).await;

    host.delete().await;
    assert_eq!(machine.events().await, ["power on from Cd", "live image up", "power off"]);
    assert_eq!(machine.disc().await, None);
    host.assert_never_failed().await;
}
