//! A mistake in one host is reported on that host, and harms no other.

use serde_json::json;

use crate::annotations::STATUS;
use crate::support::*;

#[tokio::test]
async fn an_unreadable_detached_value_still_detaches() {
    let lab = Lab::start().await;
    let host = lab.provisioned_host("worker").await;
    let server = lab.simulator.server(&host).await;
    host.annotate(DETACHED, "true").await;

    host.wait_until_detached().await;
    lab.namespace.wait_for_event(&host, json!({"reason": "InvalidAnnotationValue"})).await;
    host.delete().await;
    host.assert_never_failed().await;
    assert_eq!(lab.simulator.node(&host).await, None);
    assert_eq!(lab.simulator.server(&host).await, server);
}

#[tokio::test]
async fn a_host_with_a_bad_bmc_address_says_so_and_can_be_deleted() {
    let lab = Lab::start().await;
    let addresses = ["<redfish://bmc.test/x>", "ipmi://-bad.test", "carrier-pigeon://bmc.test"];
    let mut hosts = Vec::new();
    for (index, address) in addresses.into_iter().enumerate() {
        let changes = json!({"spec": {"bmc": {"address": address}}});
        hosts.push(lab.host(&format!("bad-{index}"), changes).await);
    }
    lab.provisioned_host("good").await.assert_never_failed().await;

    for host in hosts {
        let status = host.wait_for_status(json!({"errorType": "registration error"})).await;
        assert!(text(&status["errorMessage"]).contains("address"), "{status:#}");
        host.delete().await;
        assert!(lab.simulator.writes(&host).await.is_empty());
    }
}

#[tokio::test]
async fn a_host_that_cannot_be_read_is_reported_and_left_alone() {
    let mut lab = Lab::start().await;
    // The operator meets it in its first list, where a failure would hide every other host.
    lab.operator.kill().await;
    let host = lab.host("unreadable", with_image()).await;
    let provisioning = json!({"ID": "", "state": "dancing"});
    let status = json!({"errorMessage": "", "operationalStatus": "", "poweredOn": false, "provisioning": provisioning});
    host.patch_status(status).await;
    lab.operator.restart(&[]);

    lab.provisioned_host("good").await.assert_never_failed().await;
    let event = lab.namespace.wait_for_event(&host, json!({"type": "Warning"})).await;
    assert!(text(&event["message"]).contains("dancing"), "{event:#}");
    assert!(lab.simulator.writes(&host).await.is_empty());
}

#[tokio::test]
async fn a_host_without_a_spec_is_unmanaged() {
    let lab = Lab::start().await;
    let host = lab.namespace.host(json!({"metadata": {"name": "bare"}}), json!({})).await;
    host.wait_for_status(json!({"provisioning": {"state": "unmanaged"}})).await;
    host.delete().await;
}

#[tokio::test]
async fn an_unreadable_status_annotation_is_reported() {
    let lab = Lab::start().await;
    let host =
        lab.host("worker", json!({"metadata": {"annotations": {STATUS: "{not JSON"}}})).await;

    let event =
        lab.namespace.wait_for_event(&host, json!({"reason": "InvalidAnnotationValue"})).await;
    assert!(text(&event["message"]).contains(STATUS), "{event:#}");
    lab.provisioned_host("good").await.assert_never_failed().await;
}

#[tokio::test]
async fn a_second_host_with_the_same_mac_is_refused_and_the_first_unharmed() {
    let lab = Lab::start().await;
    let first = lab.provisioned_host("first").await;
    let writes = lab.simulator.writes(&first).await;
    let mac = first.read().await["spec"]["bootMACAddress"].take();

    let second = lab.host("second", json!({"spec": {"bootMACAddress": mac}})).await;
    let status = second.wait_for_status(json!({"errorType": "registration error"})).await;
    for culprit in [text(&mac), &first.node] {
        assert!(text(&status["errorMessage"]).contains(culprit), "{status:#}");
    }
    second.delete().await;
    assert_eq!(lab.simulator.writes(&first).await, writes);
    first.assert_never_failed().await;
}
