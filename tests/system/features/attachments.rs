//! What is kept on a host's BMC: a data image, and event subscriptions.

use serde_json::{Value, json};

use crate::support::*;

const ISO: &str = "http://images.test/data.iso";

async fn host_with_a_data_image(lab: &Lab) -> (Host, Object) {
    let host = lab.provisioned_host("worker").await;
    let image = lab.namespace.add_resource(&DATA_IMAGE, &host, json!({"url": ISO})).await;
    let held = json!({"finalizers": ["dataimage.metal3.io"], "ownerReferences": [host.as_owner()]});
    image.wait_for(json!({"metadata": held})).await;
    assert_eq!(in_drive(lab, &host).await, Value::Null);
    host.reboot().await;
    assert_eq!(image.read().await["status"]["attachedImage"]["url"], ISO);
    assert_eq!(in_drive(lab, &host).await, ISO);
    (host, image)
}

async fn in_drive(lab: &Lab, host: &Host) -> Value {
    lab.simulator.server(host).await["media"]["cdrom"].take()
}

#[tokio::test]
async fn a_data_image_is_changed_and_ejected_only_at_a_reboot() {
    let lab = Lab::start().await;
    let (host, image) = host_with_a_data_image(&lab).await;
    let other = "http://images.test/other.iso";
    image.patch(json!({"spec": {"url": other}})).await;
    host.reboot().await;
    assert_eq!(in_drive(&lab, &host).await, other);

    image.ask_to_delete().await;
    lab.available_host("bystander").await;
    assert!(image.get().await.is_some());
    host.reboot().await;
    image.wait_until_gone().await;
    assert_eq!(in_drive(&lab, &host).await, Value::Null);
    assert_eq!(lab.simulator.server(&host).await["booted_from"], "disk");
}

#[tokio::test]
async fn a_data_image_can_go_once_its_host_is_detached_or_gone() {
    let lab = Lab::start().await;
    let (host, image) = host_with_a_data_image(&lab).await;
    host.annotate(DETACHED, "").await;
    host.wait_until_detached().await;
    image.delete().await;
    assert_eq!(in_drive(&lab, &host).await, ISO);

    let lab = Lab::start().await;
    let (host, image) = host_with_a_data_image(&lab).await;
    host.delete().await;
    image.wait_until_gone().await;
}

async fn subscribe(lab: &Lab, changes: Value) -> Object {
    let mut spec = json!({"hostName": "worker", "destination": "https://events.test/in"});
    json_patch::merge(&mut spec, &changes);
    let fields = json!({"metadata": {"generateName": "events-"}, "spec": spec});
    lab.namespace.add(&SUBSCRIPTION, fields).await
}

/// Waits until the status has this text, and returns it.
async fn wait_for_text(subscription: &Object, key: &str) -> String {
    let has = |it: &Value| it["status"][key].as_str().is_some_and(|text| !text.is_empty());
    text(&subscription.wait_until(key, has).await["status"][key]).to_owned()
}

#[tokio::test]
async fn a_subscription_waits_for_its_host_and_is_cancelled_with_its_object() {
    let lab = Lab::start().await;
    lab.namespace.secret("headers", json!({"X-Token": "letmein"})).await;
    let headers = json!({"name": "headers", "namespace": lab.namespace.name});
    let subscription =
        subscribe(&lab, json!({"context": "rack 7", "httpHeadersRef": headers})).await;
    assert!(wait_for_text(&subscription, "error").await.contains("spec.hostName"));

    let host = lab.available_host("worker").await;
    let id = wait_for_text(&subscription, "subscriptionID").await;
    let made = json!([{"id": id, "context": "rack 7", "destination": "https://events.test/in"}]);
    assert_contains(&lab.simulator.server(&host).await["subscriptions"], made);
    let held = json!({"finalizers": ["bmceventsubscription.metal3.io"]});
    assert_contains(
        &subscription.read().await,
        json!({"metadata": held, "status": {"error": null}}),
    );

    subscription.delete().await;
    assert_eq!(items(&lab.simulator.server(&host).await["subscriptions"]).len(), 0);
    assert!(!lab.operator.log().contains("letmein"));
}

#[tokio::test]
async fn a_crash_between_subscribing_and_saving_the_id_does_not_subscribe_twice() {
    let mut lab = Lab::start().await;
    let host = lab.available_host("worker").await;
    let request = [("method", "POST"), ("path", "*/vendor_passthru")];
    let hold = lab.simulator.hold(Value::from_iter(request)).await;
    let subscription = subscribe(&lab, json!({})).await;
    lab.simulator.wait(&[("rule", &hold)]).await;
    lab.operator.freeze();
    lab.simulator.release(&hold).await;
    lab.simulator.wait(&request).await;
    lab.operator.kill().await;

    lab.operator.restart(&[]);
    let id = wait_for_text(&subscription, "subscriptionID").await;
    let server = lab.simulator.server(&host).await;
    assert_eq!(
        items(&server["subscriptions"]).iter().map(|it| &it["id"]).collect::<Vec<_>>(),
        [&id]
    );
}

#[tokio::test]
async fn two_like_subscriptions_stay_apart_and_can_go_after_their_host() {
    let lab = Lab::start().await;
    let host = lab.available_host("worker").await;
    let (first, second) = (subscribe(&lab, json!({})).await, subscribe(&lab, json!({})).await);
    let kept = wait_for_text(&second, "subscriptionID").await;
    assert_ne!(wait_for_text(&first, "subscriptionID").await, kept);
    first.delete().await;
    let server = lab.simulator.server(&host).await;
    let left: Vec<_> = items(&server["subscriptions"]).iter().map(|it| &it["id"]).collect();
    assert_eq!(left, [&kept]);

    host.delete().await;
    second.delete().await;
}

#[tokio::test]
async fn a_subscription_gets_no_headers_from_another_namespace() {
    let (lab, other) = (Lab::start().await, Namespace::create().await);
    let host = lab.available_host("worker").await;
    for namespace in [&lab.namespace, &other] {
        namespace.secret("headers", json!({"X-Token": "letmein"})).await;
    }
    let headers = json!({"name": "headers", "namespace": other.name});
    let subscription = subscribe(&lab, json!({"httpHeadersRef": headers})).await;
    assert!(wait_for_text(&subscription, "error").await.contains("httpHeadersRef"));
    subscription.delete().await;
    let writes = lab.simulator.writes(&host).await;
    assert!(!writes.iter().any(|write| text(&write["path"]).ends_with("vendor_passthru")));
}
