//! HostClaims, and the policies that open hosts to them.

use futures::future::join_all;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::{add, start, wait_for_reason};
use crate::support::*;

const POLICY: Kind = metal3("HostDeployPolicy", "hostdeploypolicies");

/// The lab has the hosts, and the other namespace the claims.
async fn pool_and_team() -> (Lab, Namespace, TempDir) {
    let (parts, team) = (Lab::parts().await, Namespace::create().await);
    let watched = format!("{},{}", parts.0.name, team.name);
    let (lab, folder) = start(parts, &[], &[("WATCH_NAMESPACE", &watched)]).await;
    (lab, team, folder)
}

async fn open(lab: &Lab, name: &str, namespaces: Value) -> Object {
    add(&lab.namespace, &POLICY, name, json!({"hostClaimNamespaces": namespaces})).await
}

async fn claim(team: &Namespace, name: &str, mut spec: Value) -> Object {
    spec["poweredOn"] = true.into();
    add(team, &CLAIM, name, spec).await
}

async fn host_of(claim: &Object) -> String {
    let bound = wait_for_reason(claim, "Associated", "BareMetalHostAssociated", "").await;
    text(&bound["status"]["bareMetalHost"]["name"]).into()
}

async fn wait_until_refused(claim: &Object, words: &str) {
    let refused = wait_for_reason(claim, "Associated", "NoBareMetalHost", words).await;
    let not_ready = json!([{"type": "Ready", "status": "False"}]);
    assert_contains(&refused["status"], json!({"bareMetalHost": null, "conditions": not_ready}));
}

async fn labelled_host(lab: &Lab, name: &str, labels: Value) -> Host {
    let host = lab.host(name, json!({"metadata": {"labels": labels}})).await;
    host.wait_for_state("available").await;
    host
}

#[tokio::test]
async fn a_claim_binds_a_host_once_a_policy_admits_it_and_frees_it_when_deleted() {
    let (lab, team, _folder) = pool_and_team().await;
    let host = lab.available_host("worker").await;
    let claim = claim(&team, "mine", with_image()["spec"].take()).await;
    wait_until_refused(&claim, "No HostDeployPolicy").await;

    open(&lab, "paying", json!({"names": [team.name], "hasLabels": [{"name": "paid"}]})).await;
    open(&lab, "typo", json!({"nameMatches": "lab-("})).await;
    wait_until_refused(&claim, "/typo is passed over").await;
    let metadata = json!({"name": team.name, "labels": {"paid": "yes"}});
    team.apply(json!({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata})).await;
    assert_eq!(host_of(&claim).await, "worker");
    let consumer = json!({
        "apiVersion": "metal3.io/v1alpha1", "kind": "HostClaim", "namespace": team.name, "name": "mine",
    });
    assert_contains(&host.read().await["spec"], json!({"consumerRef": consumer, "image": null}));

    host.annotate(PAUSED, "").await;
    claim.ask_to_delete().await;
    wait_for_reason(&claim, "Associated", "HostPaused", "").await;
    assert_eq!(host.read().await["spec"]["consumerRef"], consumer);
    host.remove_annotation(PAUSED).await;
    claim.wait_until_gone().await;
    assert_contains(&host.read().await["spec"], json!({"consumerRef": null}));
    assert_eq!(lab.simulator.verbs(&host).await, ["manage", "inspect"]);
    assert!(!lab.operator.log().contains("forbidden"));
}

#[tokio::test]
async fn claims_that_come_together_get_a_host_each_and_the_rest_wait() {
    let (lab, team, _folder) = pool_and_team().await;
    let hosts = join_all(["h0", "h1", "h2"].map(|name| lab.available_host(name))).await;
    let claims = join_all(["a", "b", "c", "d"].map(|name| claim(&team, name, json!({})))).await;
    open(&lab, "all", json!({})).await;

    let mut winners = Vec::new();
    for host in &hosts {
        let taken = host.wait_for(json!({"spec": {"consumerRef": {"kind": "HostClaim"}}})).await;
        let name = &taken["spec"]["consumerRef"]["name"];
        let winner = claims.iter().find(|claim| claim.name == *name).unwrap();
        assert_eq!(host_of(winner).await, host.name);
        winners.push(winner);
    }
    let loser = claims.iter().find(|claim| winners.iter().all(|it| it.name != claim.name)).unwrap();
    wait_until_refused(loser, "is free").await;
    for (host, winner) in hosts.iter().zip(&winners) {
        assert_eq!(host.history_of("/spec/consumerRef/name").await, [winner.name.as_str()]);
    }

    winners[0].delete().await;
    assert_eq!(host_of(loser).await, hosts[0].name);
}

#[tokio::test]
async fn the_selector_must_match_and_the_failure_domain_is_preferred() {
    const DOMAIN: &str = "infrastructure.cluster.x-k8s.io/failure-domain";
    let (lab, team, _folder) = pool_and_team().await;
    let labels = [("big-east", "big"), ("big-west", "big"), ("small-west", "small")]
        .map(|(name, size)| (name, json!({"size": size, DOMAIN: name.split('-').next_back()})));
    join_all(labels.map(|(name, labels)| labelled_host(&lab, name, labels))).await;
    open(&lab, "all", json!({"nameMatches": "^lab-"})).await;

    let big = json!([{"key": "size", "operator": "notin", "values": ["small"]}]);
    let spec = json!({"failureDomain": "west", "hostSelector": {"matchExpressions": big}});
    assert_eq!(host_of(&claim(&team, "first", spec.clone()).await).await, "big-west");
    assert_eq!(host_of(&claim(&team, "second", spec.clone()).await).await, "big-east");
    wait_until_refused(&claim(&team, "third", spec).await, "is free").await;
    let at_home = json!({"hostSelector": {"inNamespace": team.name}});
    wait_until_refused(&claim(&team, "homely", at_home).await, "No HostDeployPolicy").await;
}

#[tokio::test]
async fn a_host_that_went_to_another_consumer_stays_with_it() {
    let (lab, team, _folder) = pool_and_team().await;
    let host = lab.available_host("worker").await;
    open(&lab, "all", json!({})).await;
    let claim = claim(&team, "mine", json!({})).await;
    host_of(&claim).await;

    host.patch(json!({"spec": {"consumerRef": {"kind": "Metal3Machine"}}})).await;
    wait_for_reason(&claim, "Associated", "MissingBareMetalHost", "/worker").await;
    claim.delete().await;
    assert_eq!(host.history_of("/spec/consumerRef/kind").await, ["HostClaim", "Metal3Machine"]);
}

#[tokio::test]
async fn a_dry_run_plans_a_binding_and_makes_none() {
    let parts = Lab::parts().await;
    let host = parts.0.host(manifest("worker", "none"), json!({})).await;
    host.annotate(DETACHED, "").await;
    host.patch_status(json!({
        "operationalStatus": "detached", "errorMessage": "", "poweredOn": false,
        "provisioning": {"ID": "", "state": "available"},
    }))
    .await;
    let claim = claim(&parts.0, "mine", json!({})).await;
    let before = (host.read().await, claim.read().await);
    add(&parts.0, &POLICY, "all", json!({"hostClaimNamespaces": {}})).await;
    let (lab, _folder) = start(parts, &["--dry-run"], &[]).await;

    lab.operator.wait_for_log("spec.consumerRef").await;
    lab.operator.wait_for_log("would update the HostClaim mine: status.bareMetalHost").await;
    assert_eq!((host.read().await, claim.read().await), before);
}

#[tokio::test]
async fn bad_claims_say_what_is_wrong_stop_no_other_and_can_be_deleted() {
    let (lab, team, _folder) = pool_and_team().await;
    let host = lab.available_host("worker").await;
    add(&lab.namespace, &POLICY, "blank", Value::Null).await;
    open(&lab, "all", json!({})).await;
    let test = json!([{"key": "size", "operator": "like", "values": []}]);
    for (spec, field) in [
        (json!({"hostSelector": {"matchExpressions": test}}), "matchExpressions[0] needs one of"),
        (json!({"hostSelector": {"matchLabels": {"a b": "c"}}}), "matchLabels[a b] has a key"),
        (json!({"image": {"url": "nowhere", "checksum": "c"}}), "spec.image.url"),
    ] {
        let claim = claim(&team, "bad", spec).await;
        wait_until_refused(&claim, field).await;
        claim.delete().await;
    }
    assert!(host.history_of("/spec/consumerRef/name").await.is_empty());

    let metadata = json!({"name": "bare", "annotations": {"pyrite.dev/chosen-host": "../../x"}});
    let bare = team.add(&CLAIM, json!({"metadata": metadata})).await;
    assert_eq!(host_of(&bare).await, "worker");
    host.delete().await;
    wait_for_reason(&bare, "Associated", "MissingBareMetalHost", "").await;
    bare.delete().await;
}
