//! Ironic or the operator dies, and no server notices.

use serde_json::json;

use super::{ERASE, Machine, Site, WRITE, rig};
use crate::support::*;

#[tokio::test]
async fn a_provisioned_host_is_adopted_after_ironic_loses_its_database() {
    let (mut site, running, spare) = (Site::start().await, Machine::unused(), Machine::unused());
    let idle = site.host(&spare, "redfish", json!({"online": false})).await;
    let (live, iso) =
        (Machine::unused(), json!({"url": rig()["live_iso_url"], "format": "live-iso"}));
    let spec = json!({"image": iso, "automatedCleaningMode": "disabled"});
    let booted = site.host(&live, "redfish-virtualmedia", spec).await;
    // With inspection off, the status would follow the HardwareData.
    let host = site
        .host(
            &running,
            "redfish-virtualmedia",
            json!({"image": Site::image(), "inspectionMode": "fast"}),
        )
        .await;
    host.wait_until_on_and("provisioned").await;
    idle.wait_for_state("available").await;
    booted.wait_until_on_and("provisioned").await;
    live.wait_for(json!({"events": [["live image up"]]})).await;
    let (disc, live_before) = (live.disc().await.unwrap(), live.events().await);
    let (old, before) = (site.node(&host).await.unwrap(), running.events().await);

    // The status keeps the NIC that was replaced, and only the HardwareData has the new one.
    let data = site.namespace.resource(&HARDWARE_DATA, &host).await;
    data.patch(
        json!({"spec": {"hardware": {"nics": [{"name": "eth1", "mac": "02:00:00:00:f0:02"}]}}}),
    )
    .await;

    site.lose_database().await;
    for (host, state) in [(&host, "active"), (&booted, "active"), (&idle, "manageable")] {
        let back = async || site.node(host).await.filter(|node| node["provision_state"] == state);
        let node = eventually(&format!("a node that is {state}"), back).await;
        assert_ne!(node["uuid"], old["uuid"]);
        let provisioning = json!({"ID": node["uuid"]});
        host.wait_for_status(json!({"provisioning": provisioning, "operationalStatus": "OK"}))
            .await;
        host.assert_never_failed().await;
    }
    assert_eq!(
        site.tap.verbs(&host),
        ["manage", "inspect", "provide", "active", "manage", "adopt"]
    );
    assert_eq!(site.tap.verbs(&idle), ["manage", "manage"]);
    assert_eq!(host.states().await.last().unwrap(), "provisioned");
    assert_eq!(running.events().await, before);
    assert_eq!(spare.events().await, [""; 0]);
    assert_eq!((live.disc().await, live.events().await), (Some(disc), live_before));
    let ports = site.ports(&host).await;
    let macs: Vec<_> = items(&ports["ports"]).iter().map(|port| text(&port["address"])).collect();
    assert_eq!(macs, [text(&running.facts["mac"]), "02:00:00:00:f0:02"]);

    host.patch(json!({"spec": {"online": false}})).await;
    host.wait_for_status(json!({"poweredOn": false})).await;
    assert_contains(&running.status().await, json!({"disk": "image", "powered": false}));
}

#[tokio::test]
async fn a_standby_takes_over_from_a_leader_killed_in_mid_deployment_and_deploys_once() {
    let lease = [("LEASE_DURATION_SECONDS", "25"), ("RENEW_DEADLINE_SECONDS", "24")];
    let (mut site, machine) = (Site::with(&lease).await, Machine::unused());
    site.operator.wait_for_log("leading as first_").await;
    let standby = site.second_operator();
    standby.wait_for_log("it is held by first_").await;
    machine.hold(WRITE).await;
    let host = site.host(&machine, "redfish", json!({"image": Site::image()})).await;
    machine.wait_for_step(WRITE).await;
    assert!(!standby.log().contains("watching hosts"));

    site.operator.kill().await;
    standby.wait_for_log("watching hosts").await;
    machine.release(WRITE).await;
    host.wait_until_on_and("provisioned").await;

    assert_eq!(site.tap.verbs(&host), ["manage", "provide", "active"]);
    assert_eq!(machine.steps().await, [ERASE, WRITE]);
    assert_contains(&machine.status().await, json!({"disk": "image", "powered": true}));
    host.assert_never_failed().await;
}
