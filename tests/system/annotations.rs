//! The `paused` and `status` annotations, with which a host moves between clusters.

use serde_json::json;

use crate::support::*;

pub const STATUS: &str = "baremetalhost.metal3.io/status";

#[tokio::test]
async fn a_paused_host_causes_no_write_until_it_is_resumed() {
    let mut lab = Lab::start().await;
    let host = lab.provisioned_host("worker").await;
    // A write that was on its way before the pause would be no fault.
    lab.operator.kill().await;
    host.annotate(PAUSED, "").await;
    lab.operator.restart(&[]);
    let writes = lab.simulator.writes(&host).await;

    host.patch(json!({"spec": {"online": false}})).await;
    host.ask_to_delete().await;
    let untouched = host.read().await;
    // A paused host gives no sign, but the operator hears of these changes before the next host.
    lab.provisioned_host("witness").await;
    assert_eq!(host.read().await, untouched);
    assert_eq!(lab.simulator.writes(&host).await, writes);

    host.remove_annotation(PAUSED).await;
    host.wait_until_gone().await;
    assert_contains(&lab.simulator.server(&host).await, json!({"image": null, "power": "off"}));
}

#[tokio::test]
async fn a_moved_host_gets_its_status_back_and_its_server_is_not_deployed_again() {
    let lab = Lab::start().await;
    let old = lab.provisioned_host("worker").await;
    let status = old.read().await["status"].take();
    let server = lab.simulator.server(&old).await;
    old.annotate(DETACHED, "").await;
    old.delete().await;

    let mut changes = with_image();
    changes["metadata"] =
        json!({"annotations": {STATUS: status.to_string(), "example.com/mine": "kept"}});
    let host = lab.host("worker", changes).await;
    let node = lab.simulator.wait(&[("node", &host.node), ("state", "active")]).await;
    host.wait_for(json!({
        "metadata": {"annotations": {STATUS: null, "example.com/mine": "kept"}},
        "status": {"hardware": status["hardware"], "provisioning": {"ID": node["uuid"]}},
    }))
    .await;
    assert_eq!(host.states().await, ["provisioned"]);
    assert_eq!(lab.simulator.verbs(&host).await[PROVISIONING_VERBS.len()..], ["manage", "adopt"]);
    assert_eq!(lab.simulator.server(&host).await, server);
}

#[tokio::test]
async fn the_status_annotation_does_not_replace_a_status() {
    let lab = Lab::start().await;
    let host = lab.provisioned_host("worker").await;
    let states = host.states().await;

    host.annotate(STATUS, r#"{"provisioning":{"state":"available"}}"#).await;
    host.wait_for(json!({"metadata": {"annotations": {STATUS: null}}})).await;
    assert_eq!(host.states().await, states);
}
