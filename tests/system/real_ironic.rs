//! The operator against real Ironic, which shares none of the simulator's mistakes.

use serde_json::{Value, json};

use crate::lifecycle::WHOLE_LIFE;
use crate::support::*;

#[tokio::test]
async fn a_host_that_boots_from_the_network_lives_its_whole_life() {
    live_whole_life(0, "redfish").await;
}

#[tokio::test]
async fn a_host_that_boots_from_virtual_media_lives_its_whole_life() {
    live_whole_life(1, "redfish-virtualmedia").await;
}

async fn live_whole_life(index: usize, scheme: &str) {
    let rig = std::fs::read_to_string(component("PYRITE_TEST_IRONIC")).unwrap();
    let rig: Value = serde_json::from_str(&rig).unwrap();
    let (ironic, machine) = (text(&rig["ironic_url"]), &rig["machines"][index]);
    let namespace = Namespace::create().await;
    let ramdisk = [
        ("DEPLOY_KERNEL_URL", text(&rig["deploy_kernel_url"])),
        ("DEPLOY_RAMDISK_URL", text(&rig["deploy_ramdisk_url"])),
        ("DEPLOY_ISO_URL", text(&rig["deploy_iso_url"])),
    ];
    let _operator = Operator::start(&namespace.name, &format!("{ironic}/v1/"), &ramdisk);

    let secret =
        namespace.credentials(text(&machine["username"]), text(&machine["password"])).await;
    let address = format!("{scheme}+{}", text(&machine["redfish_url"]));
    let changes = json!({"spec": {"bootMACAddress": machine["mac"], "bmc": {"address": address}}});
    let host = namespace.host(manifest("worker", &secret.name), changes).await;
    let node_url = format!("{ironic}/v1/nodes/{}", host.node);
    let control_url = text(&machine["control_url"]);

    let status = host.wait_for_state("available").await;
    let hardware = json!({"hostname": machine["name"], "nics": [{"mac": machine["mac"]}]});
    assert_contains(&status["hardware"], hardware);
    assert_eq!(get(control_url).await.unwrap()["disk"], "untouched");

    let image = json!({
        "url": rig["image_url"],
        "format": "raw",
        "checksum": rig["image_sha256"],
        "checksumType": "sha256",
    });
    host.patch(json!({"spec": {"image": image}})).await;
    host.wait_until_on_and("provisioned").await;
    let active = json!({"provision_state": "active", "instance_uuid": host.uid});
    assert_contains(&get(&node_url).await.unwrap(), active);
    let running = json!({"disk": "image", "powered": true, "agent_up": false});
    assert_contains(&get(control_url).await.unwrap(), running);

    host.patch(json!({"spec": {"image": null}})).await;
    host.wait_for_state("available").await;
    assert_eq!(get(&node_url).await.unwrap()["provision_state"], "available");

    host.delete().await;
    assert_eq!(get(&node_url).await, None);
    let machine = get(control_url).await.unwrap();
    assert_contains(&machine, json!({"disk": "wiped", "powered": false}));
    let events = items(&machine["events"]).iter().map(|event| text(&event[1]));
    let steps: Vec<_> = events.filter_map(|event| event.strip_prefix("start ")).collect();
    assert_eq!(steps, ["erase_devices_metadata", "write_image", "erase_devices_metadata"]);
    assert_eq!(host.states().await, WHOLE_LIFE);
    host.assert_never_failed().await;
}

async fn get(url: &str) -> Option<Value> {
    let request = http_client().get(url).header("X-OpenStack-Ironic-API-Version", "1.110");
    json_if_found(request).await
}
