//! Logins, certificates and time-outs on the way to Ironic.

use std::path::Path;

use serde_json::json;

use crate::support::*;

/// `ironic:open-sesame`
const LOGIN: &str = "Basic aXJvbmljOm9wZW4tc2VzYW1l";

fn start_with_files(namespace: &Namespace, url: &str, root: &Path, flags: &[&str]) -> Operator {
    let mut command = Operator::command(&namespace.name, url);
    command
        .args(flags)
        .env("RUST_LOG", "debug")
        .env("METAL3_AUTH_ROOT_DIR", root)
        .env("IRONIC_CACERT_FILE", root.join("ca.crt"))
        .env("IRONIC_CLIENT_CERT_FILE", root.join("tls.crt"))
        .env("IRONIC_CLIENT_PRIVATE_KEY_FILE", root.join("tls.key"));
    Operator::spawn(command)
}

fn write_login(root: &Path, password: &str) {
    replace_file(&root.join("ironic/username"), "ironic\n");
    replace_file(&root.join("ironic/password"), password);
}

#[tokio::test]
async fn the_ca_the_client_certificate_and_the_login_follow_their_files() {
    let (namespace, simulator) = Lab::parts().await;
    let (ca, stranger) = (Authority::new(), Authority::new());
    let front = Front::start(&simulator, LOGIN, Some((&ca.issue("127.0.0.1"), &ca))).await;
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path();
    write_login(root, "hunter2");
    replace_file(&root.join("ca.crt"), &stranger.certificate().pem());
    let operator = start_with_files(&namespace, &front.url, root, &[]);
    let lab = Lab { operator, simulator, namespace };

    lab.operator.wait_for_log("invalid peer certificate").await;
    replace_file(&root.join("ca.crt"), &ca.certificate().pem());
    lab.operator.wait_for_log("the connection to Ironic: reloaded").await;
    // Each new host fails once at once, so it says what is wrong now.
    let host = lab.host("worker", with_image()).await;
    lab.operator.wait_for_log("will try again").await;
    assert!(!lab.operator.log().contains("HTTP 401"), "it got in without a certificate");

    ca.issue("operator.test").write_to(root);
    lab.host("witness", json!({})).await;
    lab.operator.wait_for_log("the login is missing or wrong").await;
    write_login(root, "open-sesame\n");
    host.wait_until_on_and("provisioned").await;

    replace_file(&root.join("tls.key"), "half written");
    host.delete().await;
    lab.operator.wait_for_log("keeping the last good one").await;
    for secret in ["hunter2", "open-sesame", &LOGIN[6..], "PRIVATE KEY", "half written"] {
        assert!(!lab.operator.log().contains(secret), "the log has {secret}");
    }
}

#[tokio::test]
async fn only_ironic_insecure_lets_a_certificate_with_the_wrong_name_pass() {
    let (namespace, simulator) = Lab::parts().await;
    let ca = Authority::new();
    let front = Front::start(&simulator, LOGIN, Some((&ca.issue("elsewhere.test"), &ca))).await;
    let root = tempfile::tempdir().unwrap();
    write_login(root.path(), "open-sesame");
    ca.issue("operator.test").write_to(root.path());
    replace_file(&root.path().join("ca.crt"), &ca.certificate().pem());
    let operator = start_with_files(&namespace, &front.url, root.path(), &[]);
    let mut lab = Lab { operator, simulator, namespace };
    lab.operator.wait_for_log("not valid for name").await;

    lab.operator.kill().await;
    lab.operator.restart(&[("IRONIC_INSECURE", "True")]);
    lab.host("worker", json!({})).await.wait_for_state("available").await;
}

#[tokio::test]
async fn a_request_that_ironic_sits_on_times_out_and_is_tried_again() {
    let (namespace, simulator) = Lab::parts().await;
    let hold = simulator.hold(json!({"method": "GET", "path": "/v1/drivers"})).await;
    let variables = [("IRONIC_CLIENT_TIMEOUT", "0.2s")];
    let operator = Operator::start(&namespace.name, &simulator.url, &variables);
    operator.wait_for_log("timed out").await;
    simulator.release(&hold).await;
    operator.wait_for_log("Ironic answers again").await;
}

/// The front stands in as the HTTP proxy, because a Service's name leads nowhere here.
#[tokio::test]
async fn an_ironic_resource_gives_the_address_and_the_login_once_it_is_ready() {
    let (namespace, simulator) = Lab::parts().await;
    let front = Front::start(&simulator, LOGIN, None).await;
    let schema = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
    let version = json!({
        "name": "v1alpha1", "served": true, "storage": true,
        "schema": {"openAPIV3Schema": schema}, "subresources": {"status": {}},
    });
    let definition = namespace.apply(json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
        "metadata": {"name": "ironics.ironic.metal3.io"},
        "spec": {
            "group": "ironic.metal3.io", "scope": "Namespaced", "versions": [version],
            "names": {"kind": "Ironic", "plural": "ironics"},
        },
    }));
    let established = json!({"conditions": [{"type": "Established", "status": "True"}]});
    definition.await.wait_for(json!({"status": established})).await;
    let login = namespace.credentials("ironic", "open-sesame").await;
    let ironic = namespace.apply(json!({
        "apiVersion": "ironic.metal3.io/v1alpha1", "kind": "Ironic",
        "metadata": {"name": "main", "namespace": namespace.name},
        "spec": {"apiCredentialsName": login.name},
    }));
    let ironic = ironic.await;

    let variables =
        [("IRONIC_NAME", "main"), ("IRONIC_CLIENT_CACHE_TTL", "100ms"), ("HTTP_PROXY", &front.url)];
    let operator = Operator::start(&namespace.name, "", &variables);
    let lab = Lab { operator, simulator, namespace };
    lab.operator.wait_for_log("it is not ready").await;
    let ready = json!({"type": "Ready", "status": "True", "observedGeneration": 1});
    ironic.patch_status(json!({"conditions": [ready]})).await;

    lab.host("worker", json!({})).await.wait_for_state("available").await;
    let expected = format!("main.{}.svc", lab.namespace.name);
    assert_eq!(front.last_uri.lock().unwrap().host(), Some(&*expected));
}
