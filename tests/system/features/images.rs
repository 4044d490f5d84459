//! The agent's image, and deployments of other things than a disk image.

use serde_json::{Value, json};

use crate::support::*;

const OCI: &str = "oci://registry.test:5000/os/base:1";

async fn lab_with_agent_images(variables: &[(&str, &str)]) -> Lab {
    let variables = variables.iter().copied();
    Lab::with_operator(|command| command.arg("--build-preprov-image").envs(variables)).await
}

/// Does a third party's work.
async fn build(image: &Object, condition: &str, message: &str) {
    let asked = image.read().await;
    let condition = json!({
        "type": condition,
        "status": "True",
        "reason": "Built",
        "message": message,
        "observedGeneration": asked["metadata"]["generation"],
        "lastTransitionTime": "2026-01-01T00:00:00Z",
    });
    let status = json!({
        "architecture": asked["spec"]["architecture"],
        "format": "initrd",
        "imageUrl": "http://images.test/own.initramfs",
        "kernelUrl": "http://images.test/own.kernel",
        "extraKernelParams": "console=ttyS0",
        "conditions": [condition],
    });
    image.patch_status(status).await;
}

#[tokio::test]
async fn a_host_waits_for_the_agent_image_that_a_third_party_builds() {
    let lab = lab_with_agent_images(&[]).await;
    let changes =
        json!({"metadata": {"labels": {"rack": "7"}}, "spec": {"architecture": "x86_64"}});
    let host = lab.host("worker", changes).await;
    let image = lab.namespace.resource(&AGENT_IMAGE, &host).await;
    let asked = image.read().await;
    assert_eq!(asked["spec"], json!({"architecture": "x86_64", "acceptFormats": ["initrd"]}));
    let metadata = json!({
        "labels": {"rack": "7"},
        "finalizers": ["baremetalhost.metal3.io/preprovisioningImage"],
        "ownerReferences": [{"uid": host.uid, "controller": true}],
    });
    assert_contains(&asked["metadata"], metadata);
    host.wait_until_blocked_on(&["PreprovisioningImage"]).await;

    build(&image, "Error", "out of disk space").await;
    let status = host.wait_for_status(json!({"errorType": "registration error"})).await;
    assert!(text(&status["errorMessage"]).contains("out of disk space"), "{status:#}");
    assert!(!lab.simulator.verbs(&host).await.contains(&"inspect".into()));

    build(&image, "Ready", "").await;
    host.wait_for_state("available").await;
    let boot = json!({
        "deploy_kernel": "http://images.test/own.kernel",
        "deploy_ramdisk": "http://images.test/own.initramfs",
        "kernel_append_params": "%default% console=ttyS0",
    });
    assert_contains(&lab.simulator.node(&host).await.unwrap()["driver_info"], boot);
    host.delete().await;
    image.wait_until_gone().await;
}

#[tokio::test]
async fn the_agent_image_outlasts_its_namespace_until_the_server_is_cleaned() {
    let lab = lab_with_agent_images(&RAMDISK).await;
    let mut changes = with_image();
    changes["spec"]["bmc"]["address"] =
        "redfish-virtualmedia://bmc.test/redfish/v1/Systems/1".into();
    let host = lab.host("worker", changes).await;
    host.wait_until_on_and("provisioned").await;
    let image = lab.namespace.resource(&AGENT_IMAGE, &host).await.read().await;
    assert_contains(&image["status"], json!({"format": "iso", "imageUrl": RAMDISK[2].1}));

    lab.namespace.delete().await;
    let cleaned = json!({"image": null, "power": "off", "counters": {"wipes": 2}});
    assert_contains(&lab.simulator.server(&host).await, cleaned);
}

async fn pull_secret(lab: &Lab, name: &str, registry: &str) {
    let config = json!({"auths": {registry: {"username": "puller", "password": "letmein"}}});
    let secret = json!({
        "metadata": {"name": name},
        "type": "kubernetes.io/dockerconfigjson",
        "stringData": {".dockerconfigjson": config.to_string()},
    });
    lab.namespace.add(&SECRET, secret).await;
}

fn oci_image(secret: &str) -> Value {
    json!({"spec": {"image": {"url": OCI, "ociAuthSecretName": secret}}})
}

#[tokio::test]
async fn an_oci_image_is_deployed_once_its_secret_has_a_login_for_the_registry() {
    let lab = Lab::start().await;
    lab.namespace.secret("opaque", json!({"password": "letmein"})).await;
    pull_secret(&lab, "elsewhere", "other.test").await;
    pull_secret(&lab, "right", "https://registry.test:5000").await;
    let host = lab.available_host("worker").await;

    for (secret, reason) in
        [("opaque", "ImageAuthFormatUnsupported"), ("elsewhere", "ImageAuthParseError")]
    {
        host.patch(oci_image(secret)).await;
        lab.namespace.wait_for_event(&host, json!({"reason": reason, "type": "Warning"})).await;
        let status = host.wait_for_status(json!({"errorType": "provisioning error"})).await;
        assert!(text(&status["errorMessage"]).contains("ociAuthSecretName"), "{status:#}");
    }
    assert_eq!(lab.simulator.verbs(&host).await, ["manage", "inspect"]);

    let hold = lab.simulator.hold(json!({"step": "deploy.deploy"})).await;
    host.patch(oci_image("right")).await;
    lab.simulator.wait(&[("rule", &hold)]).await;
    let instance = lab.simulator.node(&host).await.unwrap()["instance_info"].take();
    assert!(instance["image_pull_secret"].is_string(), "{instance:#}");
    lab.simulator.release(&hold).await;
    host.wait_until_on_and("provisioned").await;
    assert_eq!(lab.simulator.server(&host).await["image"], OCI);
    assert!(
        !format!("{}{:?}", lab.operator.log(), lab.namespace.events().await).contains("letmein")
    );
}

#[tokio::test]
async fn a_custom_deployment_runs_its_method_and_another_method_deploys_anew() {
    let lab = Lab::start().await;
    let host = lab.available_host("worker").await;
    let methods = ["install_coreos", "start_assisted_install"];
    for method in methods {
        let custom = json!({"customDeploy": {"method": method}});
        host.patch(json!({"spec": custom})).await;
        host.wait_for_status(json!({"provisioning": custom})).await;
        host.wait_until_on_and("provisioned").await;
    }
    let writes = lab.simulator.writes(&host).await;
    let sent: Vec<_> =
        writes.iter().filter_map(|write| write["body"].get("deploy_steps")).collect();
    let step = |name| json!([{"interface": "deploy", "step": name, "priority": 80, "args": {}}]);
    assert_eq!(json!(sent), json!(methods.map(step)));
    assert_eq!(lab.simulator.node(&host).await.unwrap()["deploy_interface"], "custom-agent");
    assert_eq!(lab.simulator.verbs(&host).await[4..], ["deleted", "active"]);
}
