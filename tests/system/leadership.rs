//! One leader at a time, and how a process ends.

use reqwest::StatusCode;
use serde_json::{Value, json};

use crate::support::*;

/// Long enough that a leader on a busy machine does not lose it, and never waited out.
const LONG_LEASE: [&str; 2] = ["120", "100"];

/// The lease's duration and renew deadline are in seconds.
fn candidate(
    namespace: &Namespace,
    simulator: &Simulator,
    name: &str,
    lease: [&str; 2],
) -> Operator {
    let mut command = Operator::command(&namespace.name, &simulator.url);
    command
        .args(["-enable-leader-election", "-health-addr", "127.0.0.1:0"])
        .envs([("POD_NAME", name), ("RETRY_PERIOD_SECONDS", "1")])
        .envs(["LEASE_DURATION_SECONDS", "RENEW_DEADLINE_SECONDS"].into_iter().zip(lease));
    Operator::spawn(command)
}

/// A lab whose operator leads, and the binding that lets it.
async fn lab_with_leader(lease: [&str; 2]) -> (Lab, Object) {
    let (namespace, simulator) = Lab::parts().await;
    let binding = namespace.allow_a_lease().await;
    let operator = candidate(&namespace, &simulator, "first", lease);
    operator.wait_for_log("leading as first_").await;
    (Lab { operator, simulator, namespace }, binding)
}

async fn lease(lab: &Lab) -> Value {
    lab.namespace.object(&LEASE, "baremetal-operator").read().await["spec"].take()
}

async fn probe(operator: &Operator, path: &str) -> StatusCode {
    let url = format!("http://{}{path}", operator.address_of("health").await);
    http_client().get(url).send().await.unwrap().status()
}

#[tokio::test]
async fn a_standby_takes_over_from_a_killed_leader_and_the_image_is_written_once() {
    let (mut lab, _) = lab_with_leader(["7", "6"]).await;
    let standby = candidate(&lab.namespace, &lab.simulator, "second", LONG_LEASE);
    standby.wait_for_log("it is held by first_").await;
    assert_eq!(probe(&standby, "/readyz").await, StatusCode::OK);
    let hold = lab.simulator.hold(json!({"state": "wait call-back"})).await;
    let host = lab.host("worker", with_image()).await;
    lab.simulator.wait_until_held(&hold, &host, "wait call-back").await;
    assert!(!standby.log().contains("watching hosts"));

    lab.operator.kill().await;
    let last = lease(&lab).await;
    standby.wait_for_log("watching hosts").await;
    lab.simulator.release(&hold).await;
    host.wait_until_on_and("provisioned").await;

    assert_eq!(lab.simulator.attempted_verbs(&host).await, PROVISIONING_VERBS);
    assert_contains(&lab.simulator.server(&host).await, json!({"counters": {"deploys": 1}}));
    let taken = lease(&lab).await;
    assert_eq!(taken["leaseTransitions"], 1);
    let time = |value: &Value| text(value).parse::<jiff::Timestamp>().unwrap();
    assert!(time(&taken["acquireTime"]).duration_since(time(&last["renewTime"])).as_secs() >= 7);
}

#[tokio::test]
async fn a_leader_that_cannot_renew_ends_long_before_its_lease_does() {
    let (mut lab, binding) = lab_with_leader(["3600", "3"]).await;
    binding.delete().await;
    assert_eq!(lab.operator.exit_code().await, 1);
    assert!(lab.operator.log().contains("was not renewed within 3 s"));
}

#[tokio::test]
async fn a_leader_that_finds_another_name_on_its_lease_ends_and_leaves_it_there() {
    let (mut lab, _) = lab_with_leader(LONG_LEASE).await;
    let taken = json!({"spec": {"holderIdentity": "usurper"}});
    lab.namespace.object(&LEASE, "baremetal-operator").patch(taken).await;
    assert_eq!(lab.operator.exit_code().await, 1);
    assert_eq!(lease(&lab).await["holderIdentity"], "usurper");
}

/// kube-controller-manager elects its leader with the library that the Go operator uses.
#[tokio::test]
async fn pyrite_and_client_go_keep_each_other_out_and_hand_over() {
    let (mut lab, _) = lab_with_leader(LONG_LEASE).await;
    let mut command = kube_program("kube-controller-manager");
    command
        .args(["--kubeconfig", &component("PYRITE_TEST_KUBECONFIG")])
        .args(["--controllers=ttl-controller", "--secure-port=0", "--vmodule=leaderelection=4"])
        .args(["--leader-elect-resource-name=baremetal-operator"])
        .args(["--leader-elect-resource-namespace", &lab.namespace.name])
        .args(["--leader-elect-retry-period=200ms", "--leader-elect-renew-deadline=100s"])
        .args(["--leader-elect-lease-duration=120s"]);
    let go = Operator::spawn(command);
    go.wait_for_log("lock is held by first_").await;

    lab.operator.terminate();
    assert_eq!(lab.operator.exit_code().await, 0);
    assert!(lab.operator.log().contains("released the lease"));
    go.wait_for_log("successfully acquired lease").await;

    let holder = lease(&lab).await["holderIdentity"].take();
    lab.operator = candidate(&lab.namespace, &lab.simulator, "second", LONG_LEASE);
    lab.operator.wait_for_log(&format!("it is held by {}", text(&holder))).await;
    lab.operator.terminate();
    assert_eq!(lab.operator.exit_code().await, 0);
    assert_contains(&lease(&lab).await, json!({"holderIdentity": holder, "leaseTransitions": 1}));
}

#[tokio::test]
async fn a_stopping_leader_waits_for_the_write_that_is_out_and_starts_no_other() {
    let (mut lab, _) = lab_with_leader(LONG_LEASE).await;
    let hold = lab.simulator.hold(json!({"method": "POST", "path": "/v1/nodes"})).await;
    let host = lab.host("worker", json!({})).await;
    lab.simulator.wait(&[("rule", &hold), ("hits", "1")]).await;

    lab.operator.terminate();
    lab.operator.wait_for_log("stopping").await;
    assert_eq!(probe(&lab.operator, "/readyz").await, StatusCode::SERVICE_UNAVAILABLE);
    assert_eq!(probe(&lab.operator, "/healthz").await, StatusCode::OK);
    assert!(text(&lease(&lab).await["holderIdentity"]).starts_with("first_"));

    lab.simulator.release(&hold).await;
    assert_eq!(lab.operator.exit_code().await, 0);
    assert_eq!(lease(&lab).await["holderIdentity"], "");
    assert_eq!(lab.simulator.writes(&host).await.len(), 1);
    lab.namespace.wait_for_event(&host, json!({"reason": "Registered"})).await;
}
