//! The validating webhooks, called by the real API server.

use std::path::Path;

use k8s_openapi::ByteString;
use serde_json::{Value, json};

use crate::support::*;

const ATTACHMENT: Kind = metal3("HostNetworkAttachment", "hostnetworkattachments");

/// Points the configuration of deploy/ at the lab's operator, for the lab's namespace alone.
async fn register(lab: &Lab, ca: &Authority) {
    let mut configuration = deployed(&["ValidatingWebhookConfiguration"]).remove(0);
    configuration["metadata"] = json!({"name": lab.namespace.name});
    let address = lab.operator.address_of("webhooks").await;
    let bundle = ByteString(ca.certificate().pem().into_bytes());
    for hook in configuration["webhooks"].as_array_mut().unwrap() {
        let url = format!("https://{address}{}", text(&hook["clientConfig"]["service"]["path"]));
        hook["clientConfig"] = json!({"url": url, "caBundle": bundle});
        hook["namespaceSelector"] =
            json!({"matchLabels": {"kubernetes.io/metadata.name": lab.namespace.name}});
    }
    lab.namespace.apply(configuration).await;
}

/// Waits until the API server refuses a bad host with `words`. It takes a moment to hear of a
/// new configuration.
async fn wait_for_refusal(lab: &Lab, words: &str) {
    let mut host = manifest("probe", "none");
    host["spec"]["bmc"]["address"] = "pigeon://bmc.test".into();
    let ask = async || lab.namespace.rehearse_host(host.clone()).await.err();
    eventually(words, async || ask().await.filter(|why| why.to_string().contains(words))).await;
}

async fn lab_with_webhook(certificates: &Path) -> Lab {
    let flags = ["--webhook-port", "9443", "--webhook-addr", "127.0.0.1:0", "--webhook-cert-dir"];
    Lab::with_operator(|command| command.args(flags).arg(certificates)).await
}

/// With a certificate that the API server trusts, and once it calls the webhooks.
async fn guarded_lab() -> (Lab, tempfile::TempDir) {
    let (folder, ca) = (tempfile::tempdir().unwrap(), Authority::new());
    ca.issue("127.0.0.1").write_to(folder.path());
    let lab = lab_with_webhook(folder.path()).await;
    register(&lab, &ca).await;
    wait_for_refusal(&lab, "denied the request").await;
    (lab, folder)
}

async fn refusal_of(object: &Object, changes: Value) -> String {
    object.try_patch(changes).await.unwrap_err().to_string()
}

#[tokio::test]
async fn bad_hosts_and_changes_are_refused_and_every_host_can_still_live_and_go() {
    let (folder, ca) = (tempfile::tempdir().unwrap(), Authority::new());
    ca.issue("127.0.0.1").write_to(folder.path());
    let lab = lab_with_webhook(folder.path()).await;
    let unchecked = lab.host("unchecked", json!({"spec": {"firmware": {}}})).await;
    register(&lab, &ca).await;
    wait_for_refusal(&lab, "denied the request: spec.bmc.address is invalid").await;

    let host = lab.provisioned_host("worker").await;
    let moved = json!({"spec": {"bmc": {"address": bmc_address("elsewhere")}}});
    assert!(refusal_of(&host, moved.clone()).await.contains("registering or detached"));
    let reboot = json!({"metadata": {"annotations": {"reboot.metal3.io": r#"{"mode":"firm"}"#}}});
    assert!(refusal_of(&host, reboot).await.contains("neither hard nor soft"));
    host.annotate(DETACHED, "").await;
    host.wait_until_detached().await;
    host.patch(moved).await;

    unchecked.wait_for_state("available").await;
    unchecked.delete().await;
    host.delete().await;
}

#[tokio::test]
async fn each_other_kind_is_checked_when_it_is_made_and_when_it_changes() {
    let (lab, _folder) = guarded_lab().await;
    let (good, bad) = ("http://images.test/a", "file://admin:hunter2@images.test/a");
    let updates = |url| json!({"updates": [{"component": "bios", "url": url}]});
    let claim = |value| json!({"poweredOn": true, "hostSelector": {"matchLabels": {"a": value}}});
    let trunk = |vlans| json!({"mode": "trunk", "nativeVLAN": 1, "allowedVLANs": [vlans]});
    let events_to = |url| json!({"hostName": "worker", "destination": url});
    for (kind, sound, faulty, field) in [
        (DATA_IMAGE, json!({"url": good}), json!({"url": bad}), "spec.url"),
        (COMPONENTS, updates(good), updates(bad), "spec.updates[0].url"),
        (CLAIM, claim("b"), claim("-b"), "spec.hostSelector.matchLabels[a]"),
        (ATTACHMENT, trunk("2-9"), trunk("9-2"), "spec.allowedVLANs[0]"),
        (SUBSCRIPTION, events_to(good), events_to("http://alerts.test"), "spec.destination"),
    ] {
        let manifest = |spec| json!({"metadata": {"name": "it"}, "spec": spec});
        let at_first = lab.namespace.try_add(&kind, manifest(&faulty)).await.err().unwrap();
        let object = lab.namespace.add(&kind, manifest(&sound)).await;
        for refusal in [at_first.to_string(), refusal_of(&object, manifest(&faulty)).await] {
            assert!(refusal.contains(&format!("denied the request: {field} ")), "{refusal}");
            assert!(!refusal.contains("hunter2"), "{refusal}");
        }
        object.delete().await;
    }
}

#[tokio::test]
async fn a_subscription_with_headers_can_change_in_all_but_its_spec() {
    let (lab, _folder) = guarded_lab().await;
    let headers = json!({"name": "headers", "namespace": lab.namespace.name});
    let spec = json!({"hostName": "w", "destination": "http://a.test/", "httpHeadersRef": headers});
    let manifest = json!({"metadata": {"name": "alerts"}, "spec": spec});
    let subscription = lab.namespace.add(&SUBSCRIPTION, manifest).await;

    subscription.patch(json!({"metadata": {"labels": {"team": "a"}}})).await;
    let refusal = refusal_of(&subscription, json!({"spec": {"context": "new"}})).await;
    assert!(refusal.contains("spec cannot change"), "{refusal}");
}

#[tokio::test]
async fn an_attachment_neither_changes_nor_goes_while_a_host_refers_to_it() {
    let (lab, _folder) = guarded_lab().await;
    let manifest = json!({"metadata": {"name": "storage"}, "spec": {"nativeVLAN": 7}});
    let attachment = lab.namespace.add(&ATTACHMENT, manifest).await;
    let attached = |reference: Value| json!({"spec": {"networkInterfaces": [{"name": "eth0", "hostNetworkAttachment": reference}]}});
    let host = lab.host("worker", attached(json!({"name": "storage"}))).await;

    let larger = json!({"spec": {"mtu": 9000}});
    let deletion = attachment.try_delete().await.unwrap_err().to_string();
    for refusal in [refusal_of(&attachment, larger.clone()).await, deletion] {
        assert!(refusal.contains("/worker (networkInterfaces[0])"), "{refusal}");
    }
    attachment.patch(json!({"metadata": {"labels": {"team": "a"}}})).await;

    host.patch(attached(json!({"name": "storage", "namespace": "elsewhere"}))).await;
    attachment.patch(larger).await;
    attachment.delete().await;
}

#[tokio::test]
async fn a_new_certificate_is_served_without_a_restart() {
    let (folder, old, new) = (tempfile::tempdir().unwrap(), Authority::new(), Authority::new());
    old.issue("127.0.0.1").write_to(folder.path());
    let lab = lab_with_webhook(folder.path()).await;
    register(&lab, &new).await;
    wait_for_refusal(&lab, "unknown authority").await;

    new.issue("127.0.0.1").write_to(folder.path());
    wait_for_refusal(&lab, "denied the request").await;
}

#[tokio::test]
async fn with_no_certificate_webhooks_are_off_with_a_warning() {
    let folder = tempfile::tempdir().unwrap();
    let lab = lab_with_webhook(folder.path()).await;
    lab.operator.wait_for_log("watching hosts").await;
    let log = lab.operator.log();
    let is_it =
        |it: &Value| it["level"] == "WARN" && text(&it["message"]).contains("webhooks are off");
    assert!(lab.operator.log_entries().iter().any(is_it) && !log.contains("serving webhooks"));
}
