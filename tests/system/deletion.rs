//! Deleting only asks: a host goes when its server has been cleaned, and not before.

use std::time::Duration;

use serde_json::json;

use crate::support::*;

#[tokio::test]
async fn a_host_stays_until_it_is_cleaned_and_only_then_can_be_made_again() {
    let lab = Lab::start().await;
    let host = lab.provisioned_host("worker").await;
    let hold = lab.simulator.hold(json!({"state": "clean wait"})).await;
    host.ask_to_delete().await;
    lab.simulator.wait_until_held(&hold, &host, "clean wait").await;

    // No length of wait could succeed, so a short one proves as much as a long one.
    let blocked = host.gone_within(Duration::from_millis(200)).await.unwrap_err();
    for obstacle in ["\"baremetalhost.metal3.io\"", "\"deprovisioning\""] {
        assert!(blocked.contains(obstacle), "{blocked}");
    }
    let too_soon = lab.namespace.try_host(manifest("worker", "unused")).await.err();
    assert!(
        matches!(&too_soon, Some(kube::Error::Api(status)) if status.code == 409),
        "{too_soon:?}"
    );

    lab.simulator.release(&hold).await;
    host.wait_until_gone().await;
    assert_eq!(lab.simulator.node(&host).await, None);
    let cleaned = json!({"image": null, "power": "off", "counters": {"wipes": 2}});
    assert_contains(&lab.simulator.server(&host).await, cleaned);
    assert!(
        host.states().await.ends_with(&["powering off before delete".into(), "deleting".into()])
    );

    let successor = lab.host("worker", json!({})).await;
    successor.wait_for_state("available").await;
    successor.assert_never_failed().await;
    let verbs = [&PROVISIONING_VERBS[..], &["deleted", "manage", "inspect"]].concat();
    assert_eq!(lab.simulator.verbs(&successor).await, verbs);
    let owned = json!({"metadata": {"ownerReferences": [{"uid": successor.uid}]}});
    lab.namespace.object(&HARDWARE_DATA, "worker").wait_for(owned).await;
}

#[tokio::test]
async fn a_deletion_does_not_wait_for_inspection_to_end() {
    let lab = Lab::start().await;
    let hold = lab.simulator.hold(json!({"state": "inspect wait"})).await;
    let host = lab.host("worker", json!({})).await;
    lab.simulator.wait_until_held(&hold, &host, "inspect wait").await;

    host.delete().await;
    assert_eq!(lab.simulator.node(&host).await, None);
    assert_eq!(lab.simulator.verbs(&host).await, ["manage", "inspect", "abort", "manage"]);
    assert_contains(
        &lab.simulator.server(&host).await,
        json!({"power": "off", "counters": {"wipes": 0}}),
    );
}

#[tokio::test]
async fn deleting_the_namespace_still_cleans_its_servers() {
    let lab = Lab::start().await;
    let host = lab.provisioned_host("worker").await;

    lab.namespace.delete().await;
    assert_eq!(lab.simulator.node(&host).await, None);
    let cleaned = json!({"image": null, "power": "off", "counters": {"wipes": 2}});
    assert_contains(&lab.simulator.server(&host).await, cleaned);
}
