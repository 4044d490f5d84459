//! Getting rid of a host whose server will not, or cannot, finish its work.

use serde_json::json;

use crate::support::*;

#[tokio::test]
async fn a_host_whose_bmc_is_dead_for_good_can_be_forced_to_go_and_leaves_nothing() {
    let lab = Lab::start().await;
    let host = lab.provisioned_host("worker").await;
    lab.simulator.change_server(&host, json!({"bmc": {"reachable": false}})).await;
    host.ask_to_delete().await;
    host.wait_for_status(json!({"operationalStatus": "error"})).await;

    host.annotate(FORCE_DELETE, "").await;
    host.wait_until_gone().await;
    assert_eq!(lab.simulator.node(&host).await, None);
    for kind in [HARDWARE_DATA, SECRET] {
        let gone = async || lab.namespace.names(&kind).await.is_empty().then_some(());
        eventually("what the host owned go", gone).await;
    }
}

#[tokio::test]
async fn the_annotation_does_nothing_until_the_deletion_and_then_spares_the_server() {
    let lab = Lab::start().await;
    let mut changes = with_image();
    changes["metadata"]["annotations"] = json!({FORCE_DELETE: "yes"});
    let host = lab.host("worker", changes).await;
    host.wait_until_on_and("provisioned").await;
    let server = lab.simulator.server(&host).await;

    host.delete().await;
    assert_eq!(lab.simulator.node(&host).await, None);
    assert_eq!(lab.simulator.server(&host).await, server);
}

#[tokio::test]
async fn a_forced_detach_says_what_it_interrupted_and_how_it_left_the_server() {
    let lab = Lab::start().await;
    let hold = lab.simulator.hold(json!({"step": "write_image"})).await;
    let host = lab.host("worker", with_image()).await;
    lab.simulator.wait_until_held(&hold, &host, "wait call-back").await;
    host.annotate(DETACHED, r#"{"force":true}"#).await;

    let status = host.wait_until_detached().await;
    let warning = json!({"reason": "OperationInterrupted", "type": "Warning"});
    let event = lab.namespace.wait_for_event(&host, warning).await;
    for words in ["deployment", " on", "writing"] {
        assert!(text(&event["message"]).contains(words), "{event:#}");
    }
    let told = json!([{"type": "Interrupted", "status": "True", "message": event["message"]}]);
    assert_contains(&status["conditions"], told);
    assert_eq!(lab.simulator.server(&host).await["power"], "on");

    lab.simulator.release(&hold).await;
    host.remove_annotation(DETACHED).await;
    let status = host.wait_until_on_and("provisioned").await;
    let interrupted = json!([{"type": "Interrupted", "status": "True"}]);
    assert!(!contains(&status["conditions"], &interrupted), "{status:#}");
}
