//! The Secret that holds a BMC's user name and password.

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::*;

const FINALIZER: &str = "baremetalhost.metal3.io/secret";

/// Gives "worker" a BMC that accepts only [`PASSWORD`], and returns its server's ID.
async fn strict_bmc(lab: &Lab) -> String {
    let bmc = json!({"address": bmc_address("worker"), "username": "admin", "password": PASSWORD});
    text(&lab.simulator.send(Method::POST, "servers", json!({"bmc": bmc})).await["id"]).to_owned()
}

async fn host_using(lab: &Lab, secret: &str, changes: Value) -> Host {
    lab.namespace.host(manifest("worker", secret), changes).await
}

/// Returns the error's message.
async fn wait_for_registration_error(host: &Host) -> String {
    let status = json!({"operationalStatus": "error", "errorType": "registration error"});
    let status = host.wait_for_status(status).await;
    assert_ne!(status["errorCount"], 0);
    assert_eq!(status["goodCredentials"]["credentials"], Value::Null);
    text(&status["errorMessage"]).to_owned()
}

async fn assert_recovers(host: &Host, secret: &Object) {
    let status = host.wait_for_state("available").await;
    let version = secret.read().await["metadata"]["resourceVersion"].take();
    let good = json!({"credentials": {"name": secret.name}, "credentialsVersion": version});
    let clear =
        json!({"errorType": null, "errorMessage": "", "errorCount": 0, "goodCredentials": good});
    assert_contains(&status, clear);
}

#[tokio::test]
async fn a_missing_secret_is_an_error_until_it_appears() {
    let lab = Lab::start().await;
    let host = host_using(&lab, "late", json!({})).await;
    let message = wait_for_registration_error(&host).await;
    assert!(message.contains("late"), "{message}");
    lab.namespace.wait_for_event(&host, json!({"reason": "BMCCredentialError"})).await;
    assert_eq!(lab.simulator.node(&host).await, None);

    let secret =
        lab.namespace.secret("late", json!({"username": "admin", "password": PASSWORD})).await;
    assert_recovers(&host, &secret).await;
}

#[tokio::test]
async fn a_blank_password_is_an_error_until_it_is_filled_in() {
    let lab = Lab::start().await;
    strict_bmc(&lab).await;
    let secret = lab.namespace.credentials("admin", " \n").await;
    let host = host_using(&lab, &secret.name, json!({})).await;
    let message = wait_for_registration_error(&host).await;
    assert!(message.contains("password"), "{message}");

    // `echo` leaves such a newline, and the BMC would refuse it.
    secret.patch(json!({"stringData": {"password": format!("{PASSWORD}\n")}})).await;
    assert_recovers(&host, &secret).await;
}

#[tokio::test]
async fn a_wrong_password_is_an_error_until_it_is_corrected_and_neither_is_ever_shown() {
    let mut lab = Lab::start().await;
    lab.operator.kill().await;
    lab.operator.restart(&[("RUST_LOG", "trace")]);
    strict_bmc(&lab).await;
    let wrong = "tr0ub4dor-and-3";
    let secret = lab.namespace.credentials("admin", wrong).await;
    let wrong_encoded = secret.read().await["data"]["password"].take();
    let host = host_using(&lab, &secret.name, json!({})).await;
    wait_for_registration_error(&host).await;
    lab.namespace.wait_for_event(&host, json!({"reason": "RegistrationError"})).await;
    assert_eq!(lab.simulator.node(&host).await.unwrap()["provision_state"], "enroll");

    let corrected = secret.patch(json!({"stringData": {"password": PASSWORD}})).await;
    assert_recovers(&host, &secret).await;

    let places = [
        ("the operator's log", lab.operator.log()),
        ("the simulator's log", lab.simulator.log()),
        ("the journal", lab.simulator.get("journal").await.to_string()),
        ("the events", json!(lab.namespace.events().await).to_string()),
        ("the host", host.read().await.to_string()),
        ("the host's errors", host.history_of("/status/errorMessage").await.concat()),
    ];
    assert!(lab.operator.log().contains("worker"), "the log that was searched is empty");
    for (place, contents) in places {
        for password in
            [wrong, PASSWORD, text(&wrong_encoded), text(&corrected["data"]["password"])]
        {
            assert!(!contents.contains(password), "{password} is in {place}");
        }
    }
}

#[tokio::test]
async fn a_changed_password_reaches_ironic_without_disturbing_the_server() {
    let lab = Lab::start().await;
    let server = strict_bmc(&lab).await;
    let secret = lab.namespace.credentials("admin", PASSWORD).await;
    let host = host_using(&lab, &secret.name, with_image()).await;
    host.wait_until_on_and("provisioned").await;

    let rotated = json!({"password": "a-newer-password"});
    lab.simulator.send(Method::PATCH, &format!("servers/{server}"), json!({"bmc": rotated})).await;
    let version =
        secret.patch(json!({"stringData": rotated})).await["metadata"]["resourceVersion"].take();
    host.wait_for_status(json!({"goodCredentials": {"credentialsVersion": version}})).await;

    host.patch(json!({"spec": {"online": false}})).await;
    host.wait_for_status(json!({"poweredOn": false})).await;
    assert_contains(
        &lab.simulator.server(&host).await,
        json!({"power": "off", "image": IMAGE_URL}),
    );
    assert_eq!(lab.simulator.verbs(&host).await, PROVISIONING_VERBS);
}

#[tokio::test]
async fn the_secret_is_labelled_owned_and_kept_until_its_host_is_gone() {
    let lab = Lab::start().await;
    let secret = lab.namespace.credentials("admin", PASSWORD).await;
    let host = host_using(&lab, &secret.name, with_image()).await;
    host.wait_for_state("provisioned").await;
    let metadata = json!({
        "labels": {"environment.metal3.io": "baremetal"},
        "ownerReferences": [{"kind": "BareMetalHost", "name": "worker", "uid": host.uid}],
        "finalizers": [FINALIZER],
    });
    let stored = secret.read().await;
    assert_contains(&stored["metadata"], metadata);
    assert_ne!(stored["metadata"]["ownerReferences"][0]["controller"], true);

    secret.ask_to_delete().await;
    host.delete().await;
    secret.wait_until_gone().await;
    assert_contains(
        &lab.simulator.server(&host).await,
        json!({"image": null, "counters": {"wipes": 2}}),
    );
    host.assert_never_failed().await;
}

#[tokio::test]
async fn a_shared_secret_is_kept_for_the_last_of_its_hosts() {
    let lab = Lab::start().await;
    let secret = lab.namespace.credentials("admin", PASSWORD).await;
    let first = lab.namespace.host(manifest("first", &secret.name), json!({})).await;
    let second = lab.namespace.host(manifest("second", &secret.name), json!({})).await;
    first.wait_for_state("available").await;
    second.wait_for_state("available").await;

    secret.ask_to_delete().await;
    first.delete().await;
    assert_contains(&secret.read().await, json!({"metadata": {"finalizers": [FINALIZER]}}));
    second.delete().await;
    secret.wait_until_gone().await;
}
