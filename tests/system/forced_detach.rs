//! Detaching a host while Ironic is held in the middle of working on it.

use serde_json::{Value, json};

use crate::support::*;

const FORCE: &str = r#"{"force":true}"#;

async fn lab_at(version: &str) -> Lab {
    Lab::with(&["--timing", "instant", "--max-version", version]).await
}

/// Creates a host with an image, and returns it and the rule once its node is caught in `when`.
async fn host_held_at(lab: &Lab, when: Value) -> (Host, String) {
    let rule = lab.simulator.hold(when.clone()).await;
    let host = lab.host("worker", with_image()).await;
    lab.simulator.wait_until_held(&rule, &host, text(&when["state"])).await;
    (host, rule)
}

async fn host_held_in_deployment(lab: &Lab) -> (Host, String) {
    host_held_at(lab, json!({"state": "wait call-back"})).await
}

/// Waits for the detach to end, and checks that it left the host in `state` and without a node.
async fn assert_detaches(lab: &Lab, host: &Host, state: &str) {
    let status = host.wait_until_detached().await;
    assert_eq!(status["provisioning"]["state"], state);
    assert_eq!(lab.simulator.node(host).await, None);
    lab.namespace.wait_for_event(host, json!({"reason": "Detached"})).await;
    host.assert_never_failed().await;
}

fn provisioning_and<'a>(more: &[&'a str]) -> Vec<&'a str> {
    [&PROVISIONING_VERBS, more].concat()
}

#[tokio::test]
async fn force_aborts_an_inspection() {
    let lab = lab_at("1.110").await;
    let (host, _) = host_held_at(&lab, json!({"state": "inspect wait"})).await;
    host.annotate(DETACHED, FORCE).await;

    assert_detaches(&lab, &host, "inspecting").await;
    assert_eq!(lab.simulator.attempted_verbs(&host).await, ["manage", "inspect", "abort"]);
    let server = json!({"power": "on", "counters": {"wipes": 0, "deploys": 0}});
    assert_contains(&lab.simulator.server(&host).await, server);
}

#[tokio::test]
async fn force_aborts_cleaning() {
    let lab = lab_at("1.110").await;
    let erasing = json!({"state": "clean wait", "step": "erase_devices_metadata"});
    let (host, _) = host_held_at(&lab, erasing).await;
    host.annotate(DETACHED, FORCE).await;

    assert_detaches(&lab, &host, "provisioning").await;
    assert_eq!(
        lab.simulator.attempted_verbs(&host).await,
        ["manage", "inspect", "provide", "abort"]
    );
    let server = json!({"power": "off", "counters": {"wipes": 1, "deploys": 0}});
    assert_contains(&lab.simulator.server(&host).await, server);
}

#[tokio::test]
async fn force_aborts_a_deployment_at_1_110() {
    let lab = lab_at("1.110").await;
    let (host, _) = host_held_in_deployment(&lab).await;
    host.annotate(DETACHED, FORCE).await;

    assert_detaches(&lab, &host, "provisioning").await;
    assert_eq!(lab.simulator.attempted_verbs(&host).await, provisioning_and(&["abort"]));
    let abort = json!([{"target": "abort", "version": "1.110", "status": 202}]);
    assert_contains(&lab.simulator.writes(&host).await.into(), abort);
    let server = json!({"power": "on", "counters": {"wipes": 1, "deploys": 1}});
    assert_contains(&lab.simulator.server(&host).await, server);
    assert!(lab.namespace.events().await.iter().all(|event| event["reason"] != "DetachFallback"));
}

#[tokio::test]
async fn force_undeploys_with_a_warning_at_1_109() {
    let lab = lab_at("1.109").await;
    let (host, _) = host_held_in_deployment(&lab).await;
    // The agent is slow to boot, as on real hardware, so the cleaning can be caught before it erases.
    lab.simulator.hold(json!({"state": "clean wait"})).await;
    host.annotate(DETACHED, FORCE).await;

    assert_detaches(&lab, &host, "provisioning").await;
    assert_eq!(lab.simulator.attempted_verbs(&host).await, provisioning_and(&["deleted", "abort"]));
    let server = json!({"power": "off", "counters": {"wipes": 1, "deploys": 1}});
    assert_contains(&lab.simulator.server(&host).await, server);
    let warning = json!({"reason": "DetachFallback", "type": "Warning"});
    let warning = lab.namespace.wait_for_event(&host, warning).await;
    assert!(text(&warning["message"]).contains("erase"), "{warning:#}");
}

#[tokio::test]
async fn force_waits_in_a_locked_state_for_the_next_abortable_one() {
    let lab = lab_at("1.110").await;
    lab.simulator.hold(json!({"state": "wait call-back"})).await;
    let (host, lock) = host_held_at(&lab, json!({"state": "deploying"})).await;
    host.annotate(DETACHED, FORCE).await;

    host.wait_until_blocked_on(&["detach", "locked"]).await;
    assert_eq!(lab.simulator.attempted_verbs(&host).await, PROVISIONING_VERBS);

    lab.simulator.release(&lock).await;
    assert_detaches(&lab, &host, "provisioning").await;
    assert_eq!(lab.simulator.verbs(&host).await, provisioning_and(&["abort"]));
}

#[tokio::test]
async fn deleting_the_host_does_not_turn_an_abort_into_an_undeploy() {
    let lab = lab_at("1.110").await;
    let (host, _) = host_held_in_deployment(&lab).await;
    lab.operator.freeze();
    host.annotate(DETACHED, FORCE).await;
    host.ask_to_delete().await;
    lab.operator.thaw();

    host.wait_until_gone().await;
    assert_eq!(lab.simulator.node(&host).await, None);
    assert_eq!(lab.simulator.attempted_verbs(&host).await, provisioning_and(&["abort"]));
    assert_contains(
        &lab.simulator.server(&host).await,
        json!({"power": "on", "counters": {"wipes": 1}}),
    );
    assert!(!host.states().await.contains(&"deprovisioning".into()));
}

#[tokio::test]
async fn without_force_the_deployment_ends_first() {
    let lab = lab_at("1.110").await;
    let (host, hold) = host_held_in_deployment(&lab).await;
    host.annotate(DETACHED, "").await;

    host.wait_until_blocked_on(&["detach"]).await;
    assert_eq!(lab.simulator.node(&host).await.unwrap()["provision_state"], "wait call-back");

    lab.simulator.release(&hold).await;
    assert_detaches(&lab, &host, "provisioned").await;
    assert_eq!(lab.simulator.attempted_verbs(&host).await, PROVISIONING_VERBS);
    let server = json!({"power": "on", "booted_from": "disk", "image": IMAGE_URL});
    assert_contains(&lab.simulator.server(&host).await, server);
}

#[tokio::test]
async fn without_force_a_deletion_also_waits_for_the_deployment() {
    let lab = lab_at("1.110").await;
    let (host, hold) = host_held_in_deployment(&lab).await;
    host.annotate(DETACHED, "").await;
    host.ask_to_delete().await;

    host.wait_until_blocked_on(&["detach"]).await;
    assert_eq!(lab.simulator.node(&host).await.unwrap()["provision_state"], "wait call-back");

    lab.simulator.release(&hold).await;
    host.wait_until_gone().await;
    assert_eq!(lab.simulator.node(&host).await, None);
    assert_eq!(lab.simulator.attempted_verbs(&host).await, PROVISIONING_VERBS);
    assert_contains(&lab.simulator.server(&host).await, json!({"power": "on", "image": IMAGE_URL}));
}

#[tokio::test]
async fn removing_the_annotation_adopts_a_provisioned_server_as_it_is() {
    let lab = lab_at("1.110").await;
    let host = lab.provisioned_host("worker").await;
    let server = lab.simulator.server(&host).await;
    host.annotate(DETACHED, "").await;
    assert_detaches(&lab, &host, "provisioned").await;

    host.remove_annotation(DETACHED).await;
    let node = lab.simulator.wait(&[("node", &host.node), ("state", "active")]).await;
    let provisioning = json!({"state": "provisioned", "ID": node["uuid"]});
    host.wait_for_status(json!({"operationalStatus": "OK", "provisioning": provisioning})).await;
    assert_eq!(lab.simulator.verbs(&host).await, provisioning_and(&["manage", "adopt"]));
    assert_eq!(lab.simulator.server(&host).await, server);
}

#[tokio::test]
async fn removing_the_annotation_starts_an_aborted_deployment_again() {
    let lab = lab_at("1.110").await;
    let (host, hold) = host_held_in_deployment(&lab).await;
    host.annotate(DETACHED, FORCE).await;
    assert_detaches(&lab, &host, "provisioning").await;

    lab.simulator.release(&hold).await;
    host.remove_annotation(DETACHED).await;
    host.wait_until_on_and("provisioned").await;
    let verbs = provisioning_and(&["abort", "manage", "provide", "active"]);
    assert_eq!(lab.simulator.verbs(&host).await, verbs);
    let server = json!({"image": IMAGE_URL, "booted_from": "disk", "counters": {"deploys": 2}});
    assert_contains(&lab.simulator.server(&host).await, server);
}

#[tokio::test]
async fn delete_action_delay_holds_a_deletion() {
    let lab = lab_at("1.110").await;
    let host = lab.provisioned_host("worker").await;
    let server = lab.simulator.server(&host).await;
    host.annotate(DETACHED, r#"{"deleteAction":"delay"}"#).await;
    host.ask_to_delete().await;

    host.wait_until_blocked_on(&["deleteAction"]).await;
    let held = json!({
        "metadata": {"finalizers": ["baremetalhost.metal3.io"]},
        "status": {"provisioning": {"state": "provisioned"}},
    });
    assert_contains(&host.read().await, held);

    host.annotate(DETACHED, r#"{"deleteAction":"delete"}"#).await;
    host.wait_until_gone().await;
    assert_eq!(lab.simulator.node(&host).await, None);
    assert_eq!(lab.simulator.attempted_verbs(&host).await, PROVISIONING_VERBS);
    assert_eq!(lab.simulator.server(&host).await, server);
}
