//! A role that lacks a grant.

use serde_json::json;

use crate::support::*;

/// The operator says so until the grant comes, and then works without a restart.
async fn withhold(verb: &str, resource: &str) {
    let (namespace, simulator) = Lab::parts().await;
    let account = Account::create(&namespace, &[(verb, resource)]).await;
    let mut command = Operator::command(&namespace.name, &simulator.url);
    command.args(["--health-addr", "127.0.0.1:0"]).env("KUBECONFIG", account.kubeconfig.path());
    let lab = Lab { operator: Operator::spawn(command), simulator, namespace };

    let complaint = format!("not allowed to list and watch {resource}");
    lab.operator.wait_for_log(&complaint).await;
    lab.operator.wait_for_readiness(503, &complaint).await;
    let host = lab.host("worker", json!({})).await;
    if verb == "list" {
        assert!(!lab.operator.log().contains("watching hosts"), "it counts as empty");
    }

    Account::grant_all_but(&lab.namespace, &[]).await;
    lab.operator.wait_for_readiness(200, "ok").await;
    host.wait_for_state("available").await;
}

#[tokio::test]
async fn hosts_that_can_be_listed_but_not_watched_fail_readiness() {
    withhold("watch", "baremetalhosts").await;
}

#[tokio::test]
async fn forbidden_secrets_fail_readiness() {
    withhold("list", "secrets").await;
}

#[tokio::test]
async fn a_forbidden_kind_that_the_cluster_has_fails_readiness() {
    withhold("list", "dataimages").await;
}
