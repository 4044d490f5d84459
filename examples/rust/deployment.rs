//! Tests of an Ironic client, each with a simulator of its own inside the test's process.
#![cfg(test)]

use anyhow::{Context, Result};
use pyrite_simulator::spec::ProvisionState;
use pyrite_simulator::{Simulator, parse_config};
use serde_json::json;

const IMAGE: &str = "http://images.test/os.qcow2";

/// Stands for the code under test, which knows only Ironic's address.
async fn deploy(ironic: &str, node: &str) -> Result<()> {
    let client = reqwest::Client::builder().no_proxy().build()?;
    let image = json!({"image_source": IMAGE, "image_checksum": "http://images.test/os.sha256"});
    let patch = json!([{"op": "add", "path": "/instance_info", "value": image}]);
    let node = format!("{ironic}/v1/nodes/{node}");
    for request in [
        client.patch(&node).json(&patch),
        client.put(format!("{node}/states/provision")).json(&json!({"target": "active"})),
    ] {
        request
            .header("OpenStack-API-Version", "baremetal 1.110")
            .send()
            .await?
            .error_for_status()?;
    }
    Ok(())
}

#[tokio::test]
async fn a_paused_deployment_goes_on_once_it_is_released() -> Result<()> {
    let simulator = Simulator::new(parse_config("{nodes: 1, timing: instant}")?)?;
    let server = simulator.start()?;
    let hold = json!({"name": "hold", "when": {"step": "write_image"}, "then": {"pause": true}});
    simulator.add_rule(serde_json::from_value(hold)?)?;

    // With instant timing, all that no rule holds is done by the time of the reply.
    deploy(server.url(), "node-0").await?;
    let node = simulator.node("node-0").context("the node is gone")?;
    assert_eq!(node.step.as_deref(), Some("deploy.write_image"));

    simulator.remove_rule("hold")?;
    let hardware = simulator.server("node-0").context("the node has no server")?;
    assert_eq!(hardware.image.as_deref(), Some(IMAGE));
    Ok(())
}

#[tokio::test]
async fn an_agent_that_never_boots_times_out_in_no_wall_time() -> Result<()> {
    let lab = "{nodes: 1, clock: manual, durations: {agent_boot: 24h}}";
    let simulator = Simulator::new(parse_config(lab)?)?;
    let server = simulator.start()?;
    let state = || simulator.node("node-0").map(|node| node.state);
    let hour = jiff::SignedDuration::from_hours(1);

    deploy(server.url(), "node-0").await?;
    simulator.advance_to(simulator.now() + hour);
    assert_eq!(state(), Some(ProvisionState::DeployWait));

    // Metal3's Ironic waits 80 minutes.
    simulator.advance_to(simulator.now() + hour);
    assert_eq!(state(), Some(ProvisionState::DeployFailed));
    Ok(())
}
