//! The built-in builder of PreprovisioningImages.

use serde_json::{Value, json};

use super::{add, start, wait_for_reason};
use crate::support::*;

const FLAG: &[&str] = &["--build-preprov-image"];

fn url(file: &str) -> String {
    format!("http://images.test/{file}")
}

async fn ready(image: &Object) -> Value {
    let mut image = image.wait_for_condition("Ready", "True").await;
    assert_contains(&image["status"]["conditions"], json!([{"type": "Error", "status": "False"}]));
    image["status"].take()
}

#[tokio::test]
async fn each_architecture_gets_its_own_agent_or_else_the_usual_one() {
    let kernels = "AArch64:http://images.test/listed.kernel,ppc64le:http://images.test/ppc.kernel";
    let variants = [
        ("DEPLOY_KERNEL_URL_AARCH64", "http://images.test/arm.kernel"),
        ("DEPLOY_KERNEL_BY_ARCH", kernels),
        ("DEPLOY_ISO_BY_ARCH", "aarch64:http://images.test/arm.iso"),
    ];
    let (lab, _folder) = start(Lab::parts().await, FLAG, &[RAMDISK, variants].concat()).await;
    let image = add(&lab.namespace, &AGENT_IMAGE, "image", json!({})).await;
    for (architecture, formats, file, kernel) in [
        ("x86_64", ["initrd", "iso"], "agent.initramfs", Some("agent.kernel")),
        ("aarch64", ["initrd", "iso"], "agent.initramfs", Some("arm.kernel")),
        ("ppc64le", ["initrd", "iso"], "agent.initramfs", Some("ppc.kernel")),
        ("aarch64", ["iso", "initrd"], "arm.iso", None),
        ("ppc64le", ["iso", "initrd"], "agent.iso", None),
    ] {
        image
            .patch(json!({"spec": {"architecture": architecture, "acceptFormats": formats}}))
            .await;
        let expected = json!({
            "architecture": architecture,
            "format": formats[0],
            "imageUrl": url(file),
            "kernelUrl": kernel.map(url),
        });
        assert_contains(&ready(&image).await, expected);
    }

    let host = lab.host("arm", json!({"spec": {"architecture": "aarch64"}})).await;
    host.wait_for_state("available").await;
    let node = lab.simulator.node(&host).await.unwrap();
    assert_eq!(node["driver_info"]["deploy_kernel"], url("arm.kernel"));
    assert!(!lab.operator.log().contains("forbidden"));
}

#[tokio::test]
async fn an_image_says_what_it_lacks_follows_its_secret_and_outlasts_other_holders() {
    let iso = [("DEPLOY_ISO_URL", "http://images.test/agent.iso")];
    let (lab, _folder) = start(Lab::parts().await, FLAG, &iso).await;
    let image = add(&lab.namespace, &AGENT_IMAGE, "image", Value::Null).await;
    for (spec, reason) in [
        (Value::Null, "ConfigurationError"),
        (json!({"acceptFormats": ["initrd"]}), "ConfigurationError"),
        (
            json!({"acceptFormats": ["initrd", "iso"], "networkDataName": ".."}),
            "MissingNetworkData",
        ),
        (json!({"networkDataName": "network"}), "MissingNetworkData"),
    ] {
        image.patch(json!({"spec": spec})).await;
        let failed = wait_for_reason(&image, "Error", reason, "spec.").await;
        let not_ready = json!([{"type": "Ready", "status": "False"}]);
        assert_contains(&failed["status"], json!({"imageUrl": null, "conditions": not_ready}));
    }
    let secret = lab.namespace.secret("network", json!({"networkData": "a: 1"})).await;
    assert_eq!(ready(&image).await["format"], "iso");

    let changed = secret.patch(json!({"stringData": {"networkData": "a: 2"}})).await;
    let built_with = json!({"name": "network", "version": changed["metadata"]["resourceVersion"]});
    image.wait_for(json!({"status": {"networkData": built_with}})).await;

    let ours = "preprovisioningimage.metal3.io";
    image.patch(json!({"metadata": {"finalizers": [ours, "example.test/holder"]}})).await;
    image.ask_to_delete().await;
    image.patch(json!({"spec": {"networkDataName": "gone"}})).await;
    // One watch brings both images, so the builder has seen the first when it answers the second.
    ready(&add(&lab.namespace, &AGENT_IMAGE, "next", json!({"acceptFormats": ["iso"]})).await)
        .await;
    let status = json!({"imageUrl": url("agent.iso")});
    assert_contains(
        &image.read().await,
        json!({"metadata": {"finalizers": [ours]}, "status": status}),
    );
    image.patch(json!({"metadata": {"finalizers": [ours]}})).await;
    image.wait_until_gone().await;
}

#[tokio::test]
async fn with_no_agent_to_hand_out_images_are_left_to_another_builder() {
    let parts = Lab::parts().await;
    let image = add(&parts.0, &AGENT_IMAGE, "image", json!({"acceptFormats": ["iso"]})).await;
    let (lab, _folder) = start(parts, FLAG, &[]).await;

    let host = lab.host("worker", json!({})).await;
    lab.namespace.resource(&AGENT_IMAGE, &host).await;
    assert_contains(&image.read().await, json!({"metadata": {"finalizers": null}, "status": null}));
}
