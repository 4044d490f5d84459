//! The validating webhook, called by the real API server.

use std::path::Path;

use k8s_openapi::ByteString;
use serde_json::{Value, json};

use crate::support::*;

/// Points the configuration of deploy/ at the lab's operator, for the lab's namespace alone.
async fn register(lab: &Lab, ca: &Authority) {
    let mut configuration = deployed(&["ValidatingWebhookConfiguration"]).remove(0);
    configuration["metadata"] = json!({"name": lab.namespace.name});
    let hook = &mut configuration["webhooks"][0];
    let path = text(&hook["clientConfig"]["service"]["path"]);
    let url = format!("https://{}{path}", lab.operator.address_of("webhooks").await);
    let bundle = ByteString(ca.certificate().pem().into_bytes());
    hook["clientConfig"] = json!({"url": url, "caBundle": bundle});
    hook["namespaceSelector"] =
        json!({"matchLabels": {"kubernetes.io/metadata.name": lab.namespace.name}});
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
    let (namespace, simulator) = Lab::parts().await;
    let mut command = Operator::command(&namespace.name, &simulator.url);
    command.args(["--webhook-port", "9443", "--webhook-addr", "127.0.0.1:0"]);
    command.arg("--webhook-cert-dir").arg(certificates);
    Lab { operator: Operator::spawn(command), simulator, namespace }
}

async fn refusal_of(host: &Host, changes: Value) -> String {
    host.try_patch(changes).await.unwrap_err().to_string()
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
    assert!(log.contains("WARN webhooks are off") && !log.contains("serving webhooks"));
}
