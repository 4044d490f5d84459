//! Deleting a host straight after detaching it must leave its server exactly as it was.

use serde_json::{Value, json};

use crate::support::*;

/// What the operator is doing while the two changes are made.
#[derive(Clone, Copy)]
enum Meanwhile {
    /// It comes back to a host that already has both.
    Dead,
    /// It comes back with an old cache, and both watch events waiting.
    Frozen,
    /// It may see the annotation first, or not.
    Running,
}

#[tokio::test]
async fn a_provisioned_server_is_untouched_when_the_operator_was_down() {
    let server = detach_and_delete(with_image(), "provisioned", Meanwhile::Dead).await;
    assert_contains(&server, json!({"image": IMAGE_URL, "power": "on", "counters": {"wipes": 1}}));
}

#[tokio::test]
async fn a_provisioned_server_is_untouched_when_the_operator_was_frozen() {
    let server = detach_and_delete(with_image(), "provisioned", Meanwhile::Frozen).await;
    assert_contains(&server, json!({"image": IMAGE_URL, "power": "on", "counters": {"wipes": 1}}));
}

#[tokio::test]
async fn a_provisioned_server_is_untouched_when_the_operator_keeps_running() {
    let server = detach_and_delete(with_image(), "provisioned", Meanwhile::Running).await;
    assert_contains(&server, json!({"image": IMAGE_URL, "power": "on", "counters": {"wipes": 1}}));
}

#[tokio::test]
async fn an_available_server_is_not_powered_off() {
    let server = detach_and_delete(json!({}), "available", Meanwhile::Frozen).await;
    assert_contains(&server, json!({"power": "on", "counters": {"wipes": 0}}));
}

/// Returns the server, having checked that nothing about it changed.
async fn detach_and_delete(changes: Value, state: &str, meanwhile: Meanwhile) -> Value {
    let mut lab = Lab::start().await;
    let host = lab.host("worker", changes).await;
    host.wait_until_on_and(state).await;
    let server = lab.simulator.server(&host).await;
    let verbs = lab.simulator.attempted_verbs(&host).await;
    let power_requests = lab.simulator.power_requests(&host).await;
    let mut states = host.states().await;

    match meanwhile {
        Meanwhile::Dead => lab.operator.kill().await,
        Meanwhile::Frozen => lab.operator.freeze(),
        Meanwhile::Running => {}
    }
    host.annotate(DETACHED, "").await;
    host.ask_to_delete().await;
    match meanwhile {
        Meanwhile::Dead => lab.operator.restart(&[]),
        Meanwhile::Frozen => lab.operator.thaw(),
        Meanwhile::Running => {}
    }
    host.wait_until_gone().await;

    states.push("deleting".into());
    assert_eq!(host.states().await, states);
    assert_eq!(lab.simulator.node(&host).await, None);
    assert_eq!(lab.simulator.attempted_verbs(&host).await, verbs);
    assert_eq!(lab.simulator.power_requests(&host).await, power_requests);
    assert_eq!(lab.simulator.server(&host).await, server);
    server
}
