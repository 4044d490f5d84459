//! Two operators that share a namespace, each with a simulator of its own.

use serde_json::{Value, json};

use crate::support::*;

const OWNER: &str = "pyrite.dev/owner";

struct Fleet {
    east: Lab,
    west: (Operator, Simulator),
}

fn shard(namespace: &Namespace, simulator: &Simulator, name: &str, flags: &[&str]) -> Operator {
    let mut command = Operator::command(&namespace.name, &simulator.url);
    command.args(["--shard", name, "--host-selector", &format!("side={name}")]).args(flags);
    Operator::spawn(command)
}

fn labelled(labels: Value) -> Value {
    json!({"metadata": {"labels": labels}})
}

impl Fleet {
    async fn start() -> Self {
        let (namespace, simulator) = Lab::parts().await;
        let other = Simulator::start(&["--timing", "instant"]).await;
        let west = (shard(&namespace, &other, "west", &[]), other);
        let operator = shard(&namespace, &simulator, "east", &[]);
        Self { east: Lab { operator, simulator, namespace }, west }
    }

    async fn host_in_the_east(&self, name: &str) -> Host {
        let mut changes = with_image();
        json_patch::merge(&mut changes, &labelled(json!({"side": "east"})));
        self.east.host(name, changes).await
    }

    /// Once the west has provisioned a host made later, it has seen all that came before.
    async fn let_the_west_catch_up(&self) {
        let marker = self.east.host("marker", labelled(json!({"side": "west"}))).await;
        marker.wait_for_state("available").await;
    }

    async fn assert_adopted_in_the_west(&self, host: &Host) {
        let (east, west) = (&self.east.simulator, &self.west.1);
        let is_active =
            async || west.node(host).await.filter(|it| it["provision_state"] == "active");
        let node = eventually("an active node in the west", is_active).await;
        let provisioning = json!({"state": "provisioned", "ID": node["uuid"]});
        host.wait_for_status(json!({"provisioning": provisioning, "operationalStatus": "OK"}))
            .await;
        eventually("no node in the east", async || east.node(host).await.is_none().then_some(()))
            .await;

        assert_eq!(east.verbs(host).await, PROVISIONING_VERBS);
        assert_eq!(west.verbs(host).await, ["manage", "adopt"]);
        let running =
            json!({"power": "on", "image": IMAGE_URL, "counters": {"wipes": 1, "deploys": 1}});
        assert_contains(&east.server(host).await, running);
        assert_contains(&west.server(host).await, json!({"counters": {"wipes": 0, "deploys": 0}}));
    }
}

#[tokio::test]
async fn a_host_that_moves_in_mid_deployment_is_finished_first_and_then_adopted() {
    let fleet = Fleet::start().await;
    let (east, west) = (&fleet.east.simulator, &fleet.west.1);
    let nobodys = fleet.east.host("nobodys", json!({})).await;
    let as_created = nobodys.read().await;
    let hold = east.hold(json!({"node": "*~worker", "state": "wait call-back"})).await;
    let host = fleet.host_in_the_east("worker").await;
    east.wait_until_held(&hold, &host, "wait call-back").await;

    host.patch(labelled(json!({"side": "west"}))).await;
    host.wait_until_blocked_on(&["will detach"]).await;
    fleet.let_the_west_catch_up().await;
    assert_contains(&host.read().await, labelled(json!({OWNER: "east"})));
    assert_eq!(west.node(&host).await, None);

    east.release(&hold).await;
    host.wait_for(labelled(json!({OWNER: "west"}))).await;
    assert_eq!(east.node(&host).await, None, "both had a node");
    fleet.assert_adopted_in_the_west(&host).await;
    fleet.east.namespace.wait_for_event(&host, json!({"reason": "ShardReleased"})).await;
    assert_eq!(nobodys.read().await, as_created);

    host.delete().await;
    assert_eq!(
        (west.node(&host).await, west.verbs(&host).await.pop()),
        (None, Some("deleted".into()))
    );
}

#[tokio::test]
async fn a_dead_shards_host_waits_for_a_person_and_its_node_goes_when_that_shard_returns() {
    let mut fleet = Fleet::start().await;
    let host = fleet.host_in_the_east("worker").await;
    host.wait_until_on_and("provisioned").await;
    fleet.east.operator.kill().await;

    let moved = host.patch(labelled(json!({"side": "west"}))).await;
    fleet.let_the_west_catch_up().await;
    assert_eq!(host.read().await, moved);
    assert_eq!(fleet.west.1.node(&host).await, None);

    host.patch(labelled(json!({OWNER: null}))).await;
    host.wait_for(labelled(json!({OWNER: "west"}))).await;
    fleet.east.operator.restart(&[]);
    fleet.assert_adopted_in_the_west(&host).await;
}

#[tokio::test]
async fn each_shard_has_a_lease_and_only_one_gets_that_of_the_pools() {
    let (namespace, simulator) = Lab::parts().await;
    namespace.allow_a_lease().await;
    namespace.allow_machines().await;
    let lease = [
        "--enable-leader-election",
        "--lease-duration-seconds=120",
        "--renew-deadline-seconds=100",
    ];
    let with_pools = [&lease[..], &["--enable-machines"]].concat();
    let running = [("east", &with_pools[..]), ("west", &lease[..])]
        .map(|(name, flags)| shard(&namespace, &simulator, name, flags));
    for operator in &running {
        operator.wait_for_log("watching hosts").await;
    }
    let third = shard(&namespace, &simulator, "north", &with_pools);
    third.wait_for_log("waiting for the lease pyrite-machines").await;
    assert!(!third.log().contains("watching hosts"));
    let leases = ["east", "north", "west"].map(|name| format!("baremetal-operator-{name}"));
    assert_eq!(namespace.names(&LEASE).await, [&leases[..], &["pyrite-machines".into()]].concat());

    running[0].terminate();
    third.wait_for_log("watching hosts").await;
}
