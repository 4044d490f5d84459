//! Settings that decide which hosts are managed, and how.

use serde_json::json;

use crate::support::*;

#[tokio::test]
async fn only_the_listed_namespaces_are_managed() {
    let (first, second) = (Namespace::create().await, Namespace::create().await);
    let unlisted = Namespace::create().await;
    let ignored = unlisted.host(manifest("ignored", "none"), json!({})).await;
    let watched = format!("{},{}", first.name, second.name);
    let lab = Lab::watching(&watched, first, &["--timing", "instant"]).await;

    let secret = second.credentials("admin", PASSWORD).await;
    let other = second.host(manifest("other", &secret.name), json!({})).await;
    for host in [lab.host("worker", json!({})).await, other] {
        host.wait_for_state("available").await;
    }
    assert_contains(
        &ignored.read().await,
        json!({"metadata": {"finalizers": null}, "status": null}),
    );
}

#[tokio::test]
async fn the_boot_variables_reach_the_node_and_keep_network_boots_out() {
    let variables = [
        ("DEPLOY_ISO_URL", "http://images.test/agent.iso"),
        ("DIRECT_DEPLOY_FORCE_PERSISTENT_BOOT_DEVICE", "Always"),
        ("LIVE_ISO_FORCE_PERSISTENT_BOOT_DEVICE", "Never"),
        ("PROVISIONING_NETWORK_DISABLED", "TRUE"),
    ];
    let lab = Lab::with_operator(|command| command.envs(variables)).await;

    for (format, expected) in [("qcow2", "Always"), ("live-iso", "Never")] {
        let mut changes = with_image();
        changes["spec"]["image"]["format"] = format.into();
        changes["spec"]["bmc"]["address"] = format!("redfish-virtualmedia://{format}.test").into();
        let host = lab.host(format, changes).await;
        host.wait_for_state("provisioned").await;
        let node = lab.simulator.node(&host).await.unwrap();
        assert_eq!(node["driver_info"]["force_persistent_boot_device"], expected);
    }

    let host = lab.host("by-network", json!({})).await;
    let status = host.wait_for_status(json!({"errorType": "registration error"})).await;
    assert!(text(&status["errorMessage"]).contains("provisioning network"), "{status}");
    assert_eq!(lab.simulator.node(&host).await, None);
}
