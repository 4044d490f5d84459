//! The operator with the CRDs of other Metal3 releases, which are made here by changing ours.

use serde_json::{Value, json};

use crate::support::*;

const HOSTS: &str = "baremetalhosts";
const NEW_IN_V0_14: [&str; 2] = ["provisioningFailCount", "lastAttemptedImage"];

async fn hosts_without(fields: &[&str]) -> Value {
    let mut crd = Definitions::ours(HOSTS).await;
    let schema = &mut crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"];
    let status = &mut schema["properties"]["status"];
    for field in fields {
        status["properties"].as_object_mut().unwrap().remove(*field).unwrap();
        status["required"].as_array_mut().unwrap().retain(|required| required != field);
    }
    crd
}

/// What the operator says as it exits. It must not have taken the lease from one that works.
async fn refusal() -> String {
    let (namespace, simulator) = Lab::parts().await;
    namespace.allow_a_lease().await;
    let folder = tempfile::tempdir().unwrap();
    let command = Operator::metal3_command(folder.path(), &namespace.name, &simulator.url);
    let mut operator = Operator::spawn(command);
    assert_eq!(operator.exit_code().await, 2);
    assert_eq!(namespace.names(&LEASE).await, [""; 0]);
    operator.log()
}

#[tokio::test]
async fn crds_older_than_v0_13_are_refused() {
    let mut definitions = Definitions::take().await;
    definitions
        .install(hosts_without(&["conditions", NEW_IN_V0_14[0], NEW_IN_V0_14[1]]).await)
        .await;
    let said = refusal().await;
    assert!(said.contains("status.conditions") && said.contains("pyrite crds"), "{said}");
}

#[tokio::test]
async fn crds_that_need_a_conversion_webhook_are_refused() {
    let mut definitions = Definitions::take().await;
    let mut crd = Definitions::ours(HOSTS).await;
    let mut beta = crd["spec"]["versions"][0].clone();
    json_patch::merge(&mut beta, &json!({"name": "v1beta1", "storage": false}));
    crd["spec"]["versions"].as_array_mut().unwrap().push(beta);
    let service = json!({"namespace": HOME, "name": "absent", "path": "/convert"});
    let webhook = json!({"clientConfig": {"service": service}, "conversionReviewVersions": ["v1"]});
    crd["spec"]["conversion"] = json!({"strategy": "Webhook", "webhook": webhook});
    definitions.install(crd).await;

    let said = refusal().await;
    definitions.install(Definitions::ours(HOSTS).await).await;
    assert!(said.contains("baremetalhosts as metal3.io/v1beta1"), "{said}");
    assert!(said.contains("conversion webhook"), "{said}");
}

#[tokio::test]
async fn without_a_crd_of_hosts_the_operator_waits_unready_and_checks_the_one_that_comes() {
    let mut definitions = Definitions::take().await;
    definitions.remove(HOSTS).await;
    let mut lab = Lab::with_operator(|it| it.args(["--health-addr", "127.0.0.1:0"])).await;
    lab.operator.wait_for_log("pyrite crds").await;
    lab.operator.wait_for_readiness(503, "CRDs").await;

    definitions.install(hosts_without(&["conditions"]).await).await;
    assert_eq!(lab.operator.exit_code().await, 2);
}

/// v0.13 has no BareMetalSwitch, and so its role has no grant for one.
#[tokio::test]
async fn v0_13_is_accepted_and_a_forbidden_kind_that_it_lacks_counts_as_empty() {
    let mut definitions = Definitions::take().await;
    definitions.install(hosts_without(&NEW_IN_V0_14).await).await;
    definitions.remove("baremetalswitches").await;
    let (namespace, simulator) = Lab::parts().await;
    let account = Account::create(&namespace, &[("list", "baremetalswitches")]).await;
    let mut command = Operator::command(&namespace.name, &simulator.url);
    command.args(["--health-addr", "127.0.0.1:0"]).env("KUBECONFIG", account.kubeconfig.path());
    command.envs([
        ("IRONIC_NETWORKING_ENABLED", "true"),
        ("IRONIC_SWITCH_CONFIGS_SECRET", "configs"),
        ("IRONIC_SWITCH_CREDENTIALS_SECRET", "keys"),
        ("IRONIC_SWITCH_CREDENTIALS_PATH", "/keys"),
    ]);
    let operator = Operator::spawn(command);

    operator.wait_for_log("no baremetalswitches").await;
    operator.wait_for_log("watching hosts").await;
    operator.wait_for_readiness(200, "ok").await;
    assert!(!operator.log().contains("not checked"));
}

#[tokio::test]
async fn with_v0_13_images_change_the_retry_limit_holds_and_waiting_hosts_cause_no_writes() {
    let mut definitions = Definitions::take().await;
    definitions.install_for_use(hosts_without(&NEW_IN_V0_14).await).await;
    let lab = Lab::with_operator(|it| it.envs(RAMDISK).arg("--max-provisioning-retries=2")).await;
    let writing = |host: &Host| json!({"node": host.node, "step": "write_image"});

    let host = lab.provisioned_host("worker").await;
    host.patch(image(2)).await;
    wait_until_running(&lab, &host, 2).await;
    assert_eq!(lab.simulator.verbs(&host).await[4..], ["deleted", "active"]);

    let hold = lab.simulator.hold(writing(&host)).await;
    host.patch(image(3)).await;
    lab.simulator.wait(&[("rule", &hold), ("hits", "1")]).await;
    host.patch(image(4)).await;
    lab.simulator.release(&hold).await;
    wait_until_running(&lab, &host, 4).await;
    host.assert_never_failed().await;

    let full = json!({"when": writing(&host), "then": {"fail": "disk full"}});
    let full = lab.simulator.rule(full).await;
    let before = lab.simulator.verbs(&host).await.len();
    host.patch(image(5)).await;
    for failures in ["1", "2"] {
        lab.simulator.wait(&[("rule", &full), ("hits", failures)]).await;
        host.wait_for_status(json!({"errorType": "provisioning error"})).await;
        // A change of the spec cuts the back-off short.
        host.patch(json!({"spec": {"description": failures}})).await;
    }
    let is_at_limit = |host: &Value| {
        host["status"]["errorMessage"].as_str().is_some_and(|message| message.contains("limit"))
    };
    host.wait_until("an error about the limit", is_at_limit).await;

    let waiting = lab.available_host("waiting").await;
    let hold = lab.simulator.hold(writing(&waiting)).await;
    waiting.patch(image(1)).await;
    lab.simulator.wait(&[("rule", &hold), ("hits", "1")]).await;
    assert_no_more_writes(&definitions, &lab, [&host, &waiting]).await;
    let verbs = lab.simulator.verbs(&host).await.split_off(before);
    assert_eq!(verbs.iter().filter(|verb| *verb == "active").count(), 2, "{verbs:?}");

    lab.simulator.release(&full).await;
    lab.simulator.release(&hold).await;
    host.patch(image(6)).await;
    wait_until_running(&lab, &host, 6).await;
    wait_until_running(&lab, &waiting, 1).await;
}

fn image(number: u8) -> Value {
    let mut changes = with_image();
    changes["spec"]["image"]["url"] = format!("http://images.test/os-{number}.qcow2").into();
    changes
}

async fn wait_until_running(lab: &Lab, host: &Host, number: u8) {
    let url = &image(number)["spec"]["image"]["url"];
    let provisioning = json!({"state": "provisioned", "image": {"url": url}});
    host.wait_for_status(json!({"provisioning": provisioning, "operationalStatus": "OK"})).await;
    assert_eq!(lab.simulator.server(host).await["image"], *url);
}

/// The operator's polls of a held node are the clock. They slow down to one a second.
async fn assert_no_more_writes(definitions: &Definitions, lab: &Lab, hosts: [&Host; 2]) {
    let after_requests = async |count| {
        let target = lab.simulator.requests().await.len() + count;
        let reached = async || (lab.simulator.requests().await.len() >= target).then_some(());
        eventually("the operator poll Ironic", reached).await;
        definitions.host_updates().await
    };
    let settled = after_requests(6).await;
    assert!(settled > 0, "the API server counts no updates");
    // A loop that is resting in a back-off starts again at a change.
    for host in hosts {
        host.annotate("example.test/note", "changed").await;
    }
    assert_eq!(after_requests(4).await, settled, "hosts are written while they wait");
}
