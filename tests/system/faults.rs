//! Delays and failures, injected into a running simulator.

use reqwest::Method;
use serde_json::{Value, json};
use tokio::process::Command;

use crate::support::*;

async fn curl(lab: &Lab, path: &str, flags: &[&str]) -> Value {
    let output = Command::new(component("PYRITE_TEST_CURL"))
        .args(["--disable", "--silent", "--show-error", "--fail-with-body", "--noproxy", "*"])
        .args(["--max-time", "120"])
        .args(flags)
        .arg(format!("{}{path}", lab.simulator.url))
        .kill_on_drop(true)
        .output()
        .await
        .unwrap();
    assert!(output.status.success(), "curl {path} {flags:?}: {output:?}");
    serde_json::from_slice(&output.stdout).unwrap_or_default()
}

/// With a manual clock, an hour's delay can only end because its rule is removed.
async fn lab_with_delay(when: Value) -> (Lab, String) {
    let lab = Lab::with(&["--timing", "instant", "--clock", "manual"]).await;
    lab.provisioned_host("undelayed").await;
    let rule = json!({"when": when, "then": {"delay": "1h"}}).to_string();
    let id = curl(&lab, "/admin/rules", &["--data", &rule]).await["id"].to_string();
    (lab, id)
}

#[tokio::test]
async fn a_delay_added_with_curl_slows_a_deployment_until_it_is_removed() {
    let (lab, rule) = lab_with_delay(json!({"state": "wait call-back"})).await;
    let host = lab.host("worker", with_image()).await;
    lab.simulator.wait_until_held(&rule, &host, "wait call-back").await;

    lab.simulator.send(Method::POST, "clock/advance", json!({"by": "10m"})).await;
    assert_eq!(lab.simulator.node(&host).await.unwrap()["provision_state"], "wait call-back");
    assert_eq!(host.read().await["status"]["provisioning"]["state"], "provisioning");

    curl(&lab, &format!("/admin/rules/{rule}"), &["--request", "DELETE"]).await;
    host.wait_for_state("provisioned").await;
    assert_eq!(lab.simulator.verbs(&host).await, PROVISIONING_VERBS);
    let server = json!({"image": IMAGE_URL, "counters": {"deploys": 1}});
    assert_contains(&lab.simulator.server(&host).await, server);
}

#[tokio::test]
async fn a_delay_added_with_curl_keeps_a_request_until_it_is_removed() {
    let (lab, rule) = lab_with_delay(json!({"method": "POST", "path": "/v1/nodes"})).await;
    let host = lab.host("worker", json!({})).await;
    lab.simulator.wait(&[("rule", &rule), ("hits", "1")]).await;
    assert_eq!(lab.simulator.node(&host).await, None);

    curl(&lab, &format!("/admin/rules/{rule}"), &["--request", "DELETE"]).await;
    host.wait_for_state("available").await;
    assert_eq!(lab.simulator.verbs(&host).await, ["manage", "inspect"]);
}

#[tokio::test]
async fn nothing_is_lost_while_ironic_is_unreachable() {
    for failure in [json!({"drop": true}), json!({"status": 503})] {
        let lab = Lab::start().await;
        let host = lab.host("worker", json!({})).await;
        host.wait_until_on_and("available").await;

        let outage = lab.simulator.rule(json!({"when": {"path": "/v1*"}, "then": failure})).await;
        host.patch(with_image()).await;
        let newcomer = lab.host("newcomer", with_image()).await;
        lab.simulator.wait(&[("rule", &outage), ("hits", "6")]).await;
        lab.simulator.release(&outage).await;

        for host in [host, newcomer] {
            host.wait_for_state("provisioned").await;
            host.assert_never_failed().await;
            assert_eq!(lab.simulator.verbs(&host).await, PROVISIONING_VERBS);
        }
    }
}

#[tokio::test]
async fn a_lost_reply_repeats_no_work() {
    let lab = Lab::start().await;
    let requests = [json!({"method": "POST", "path": "/v1/nodes"}), json!({"target": "active"})];
    let mut rules = Vec::new();
    for when in requests {
        let rule = json!({"when": when, "then": {"drop": true, "applied": true}, "times": 1});
        rules.push(lab.simulator.rule(rule).await);
    }
    let host = lab.provisioned_host("worker").await;

    for rule in rules {
        lab.simulator.wait(&[("rule", &rule), ("hits", "1")]).await;
    }
    assert_eq!(lab.simulator.attempted_verbs(&host).await, PROVISIONING_VERBS);
    assert_eq!(host.history_of("/status/provisioning/ID").await.len(), 1);
    assert_eq!(lab.simulator.server(&host).await["counters"]["deploys"], 1);
}

#[tokio::test]
async fn a_provisioned_server_is_adopted_after_ironic_loses_its_database() {
    let lab = Lab::start().await;
    let host = lab.provisioned_host("worker").await;
    let server = lab.simulator.server(&host).await;

    lab.simulator.send(Method::POST, "restart", json!({"database": "lose"})).await;
    let node = lab.simulator.wait(&[("node", &host.node), ("state", "active")]).await;
    host.wait_for_status(json!({"provisioning": {"state": "provisioned", "ID": node["uuid"]}}))
        .await;
    assert_eq!(lab.simulator.verbs(&host).await[PROVISIONING_VERBS.len()..], ["manage", "adopt"]);
    assert_eq!(lab.simulator.server(&host).await, server);
}

#[tokio::test]
async fn a_failed_deployment_is_reported_and_its_host_can_still_be_deleted() {
    let lab = Lab::start().await;
    lab.simulator
        .rule(json!({"when": {"step": "write_image"}, "then": {"fail": "disk full"}}))
        .await;
    let host = lab.host("worker", with_image()).await;

    let event = lab.namespace.wait_for_event(&host, json!({"reason": "ProvisioningError"})).await;
    assert!(text(&event["message"]).contains("disk full"), "{event:#}");
    host.delete().await;
    assert_eq!(host.history_of("/status/errorType").await, ["provisioning error"]);
    assert!(!host.states().await.contains(&"provisioned".into()));
    assert_eq!(lab.simulator.node(&host).await, None);
}
