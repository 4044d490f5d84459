//! `--dry-run` says what it would do, and does none of it.

use serde_json::json;

use crate::support::*;

fn dry_operator(lab: &Lab) -> Operator {
    let mut command = Operator::command(&lab.namespace.name, &lab.simulator.url);
    command.args(["--dry-run", "--enable-leader-election"]);
    Operator::spawn(command)
}

#[tokio::test]
async fn a_dry_run_logs_each_write_once_and_makes_none() {
    let mut lab = Lab::start().await;
    let (doomed, idle) = (lab.provisioned_host("doomed").await, lab.provisioned_host("idle").await);
    idle.patch(json!({"spec": {"image": null}})).await;
    idle.wait_until_on_and("available").await;
    lab.operator.terminate();
    lab.operator.exit_code().await;

    doomed.ask_to_delete().await;
    lab.namespace.secret("script", json!({"userData": "hunter2"})).await;
    let mut changes = with_image();
    changes["spec"]["userData"] = json!({"name": "script"});
    idle.patch(changes).await;
    let hosts = [doomed, idle, lab.host("new", json!({})).await];
    let world = async || {
        let mut seen = vec![json!(lab.namespace.versions().await)];
        for host in &hosts {
            seen.push(json!(lab.simulator.writes(host).await));
        }
        seen
    };
    let before = world().await;

    let dry = dry_operator(&lab);
    let expected = [
        ("doomed", "status.provisioning.state=\"deprovisioning\""),
        ("doomed", "ask Ironic to request `deleted`"),
        ("idle", "update the Secret script: metadata.labels"),
        ("idle", "ask Ironic to patch /instance_uuid"),
        ("idle", "ask Ironic to request `active`"),
        ("new", "update the host: metadata.finalizers"),
        ("new", "ask Ironic to create the node"),
    ];
    let count = |(host, part): &(&str, &str)| {
        let is_it = |line: &&str| line.contains(part) && line.ends_with(&format!("/{host}"));
        dry.log().lines().filter(is_it).count()
    };
    eventually("every write", async || expected.iter().all(|it| count(it) > 0).then_some(())).await;
    assert_eq!(world().await, before);

    // A change that alters no plan repeats none. The witness shows that it has been seen.
    hosts[0].annotate("note", "looked at").await;
    lab.host("witness", json!({})).await;
    eventually("the witness", async || (count(&("witness", "create the node")) > 0).then_some(()))
        .await;
    assert_eq!(expected.each_ref().map(count), [1; 7]);
    let log = dry.log();
    for absent in [PASSWORD, "hunter2", "will try again", "waiting for the lease", "leading as"] {
        assert!(!log.contains(absent), "the log has {absent}");
    }
}
