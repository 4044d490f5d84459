//! How much the operator asks of Ironic and of the API server.

use serde_json::{Value, json};

use crate::support::*;

fn is_listing(request: &Value) -> bool {
    request["method"] == "GET" && request["path"] == "/v1/nodes"
}

#[tokio::test]
async fn a_host_at_rest_costs_nothing_but_the_sweep_of_all_nodes() {
    let lab = Lab::start().await;
    let host = lab.provisioned_host("worker").await;
    for kind in [SETTINGS, COMPONENTS] {
        lab.namespace.resource(&kind, &host).await.wait_for_condition("Valid", "True").await;
    }
    let next_sweep = async || {
        let after = lab.simulator.requests().await.last().unwrap()["seq"].to_string();
        lab.simulator.wait(&[("method", "GET"), ("path", "/v1/nodes"), ("after", &after)]).await;
    };
    next_sweep().await;
    let (life, versions) = (lab.simulator.requests().await, lab.namespace.versions().await);
    let discovery =
        life.iter().filter(|it| matches!(text(&it["path"]), "/v1" | "/v1/" | "/v1/drivers"));
    assert_eq!(discovery.count(), 2);

    next_sweep().await;
    let later = lab.simulator.requests().await.split_off(life.len());
    assert!(later.iter().all(is_listing), "{later:#?}");
    assert_eq!(lab.namespace.versions().await, versions);
}

#[tokio::test]
async fn busy_nodes_beyond_the_first_page_count_against_the_limit() {
    let namespace = Namespace::create().await;
    let simulator = Simulator::start(&["--timing", "instant", "--nodes", "1003"]).await;
    let hold = simulator.hold(json!({"node": "node-*", "state": "inspect wait"})).await;
    for number in 1000..1003 {
        for target in ["manage", "inspect"] {
            let route = format!("nodes/node-{number}/states/provision");
            simulator.ironic(reqwest::Method::PUT, &route, Some(json!({"target": target}))).await;
        }
    }
    let variables = [RAMDISK[0], RAMDISK[1], ("PROVISIONING_LIMIT", "3")];
    let operator = Operator::start(&namespace.name, &simulator.url, &variables);
    let lab = Lab { operator, simulator, namespace };

    let host = lab.host("worker", json!({})).await;
    host.wait_for_status(json!({"operationalStatus": "delayed"})).await;
    assert_eq!(lab.simulator.verbs(&host).await, ["manage"]);
    lab.simulator.release(&hold).await;
    host.wait_for_state("available").await;
}
