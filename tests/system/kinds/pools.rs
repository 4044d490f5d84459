//! Pools as a user of kubectl meets them. The bundled scenarios tell what they do to hosts.

use futures::future::join_all;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::{add, start, wait_for_reason};
use crate::support::*;

async fn lab_with_pools() -> (Lab, TempDir) {
    let parts = Lab::parts().await;
    parts.0.allow_machines().await;
    start(parts, &["--enable-machines", "--kube-api-qps=0"], &[]).await
}

fn pool(changes: &Value) -> Value {
    let mut spec = json!({"template": with_image()});
    json_patch::merge(&mut spec, changes);
    spec
}

/// What it prints, with single spaces between the columns.
async fn kubectl(lab: &Lab, home: &TempDir, line: &str) -> String {
    let mut command = kube_program("kubectl");
    command.env("HOME", home.path()).env("KUBECONFIG", component("PYRITE_TEST_KUBECONFIG"));
    let output =
        command.args(["-n", &lab.namespace.name]).args(line.split(' ')).output().await.unwrap();
    assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().split_whitespace().collect::<Vec<_>>().join(" ")
}

#[tokio::test]
async fn kubectl_scales_a_pool_waits_for_it_and_shows_it() {
    let (lab, home) = lab_with_pools().await;
    let hosts = join_all(["h0", "h1"].map(|name| lab.available_host(name))).await;
    let workers = add(&lab.namespace, &DEPLOYMENT, "workers", pool(&json!({}))).await;
    let run = async |line| kubectl(&lab, &home, line).await;
    run("scale machinedeployment workers --replicas=2").await;
    run("wait machinedeployment workers --for=condition=Ready --timeout=2m").await;
    run("wait machines -l pyrite.dev/deployment=workers --for=condition=Ready --timeout=0").await;

    for (kind, expected) in [
        (
            "get machinedeployments",
            "DESIRED CURRENT READY UPDATED PROGRESS AGE workers 2 2 2 2 Complete",
        ),
        ("get machinesets", "DESIRED CURRENT READY REVISION AGE workers-r1 2 2 2 1"),
        ("get machines", "PHASE HOST ADDRESS REASON AGE workers-r1-1 Running h"),
        ("get pyrite -o name", "machineset.pyrite.dev/workers-r1"),
    ] {
        let shown = run(kind).await;
        assert!(shown.contains(expected), "{shown}");
    }

    let told = |kind, reason| json!({"involvedObject": {"kind": kind}, "reason": reason});
    let told = json!([
        told("MachineDeployment", "SetScaled"),
        told("MachineSet", "MachineCreated"),
        told("Machine", "HostClaimed"),
        told("Machine", "Running"),
    ]);
    let are_told = async || contains(&lab.namespace.events().await.into(), &told).then_some(());
    eventually("the pool's events", are_told).await;

    run("scale machinedeployment workers --replicas=0").await;
    workers.wait_for(json!({"status": {"observedGeneration": 3, "replicas": 0}})).await;
    for host in &hosts {
        let released = json!({"spec": {"consumerRef": null, "image": null, "online": false}});
        assert_contains(&host.read().await, released);
        assert_eq!(lab.simulator.verbs(host).await.last().unwrap(), "deleted");
    }
}

#[tokio::test]
async fn bad_input_is_refused_or_reported_and_makes_no_machine() {
    let (lab, _home) = lab_with_pools().await;
    let surge = |surge: Value| json!({"strategy": {"rollingUpdate": {"maxSurge": surge}}});
    for (changes, field) in [
        (json!({"replicas": -1}), "spec.replicas"),
        (surge("ten".into()), "maxSurge"),
        (surge("-5%".into()), "maxSurge"),
        (surge((-1).into()), "maxSurge"),
        (json!({"strategy": {"type": "Recreate"}}), "spec.strategy.type"),
        (json!({"template": {"spec": {"image": null}}}), "spec.template.spec.image"),
    ] {
        let manifest = json!({"metadata": {"name": "bad"}, "spec": pool(&changes)});
        let refusal = lab.namespace.try_add(&DEPLOYMENT, manifest).await.err().unwrap().to_string();
        assert!(refusal.contains(field), "{changes}: {refusal}");
    }
    let selector = json!({"template": {"spec": {"hostSelector": {"matchLabels": {"a b": "c"}}}}});
    for (name, spec, field) in [
        ("selector".into(), pool(&selector), "hostSelector.matchLabels[a b]"),
        ("empty".into(), Value::Null, "spec.template.spec.image is required"),
        ("n".repeat(60), pool(&json!({})), "metadata.name"),
    ] {
        let bad = add(&lab.namespace, &DEPLOYMENT, &name, spec).await;
        wait_for_reason(&bad, "Progressing", "InvalidSpec", field).await;
    }
    assert!(lab.namespace.names(&MACHINE).await.is_empty());

    let metadata = json!({"name": "bare", "annotations": {"metal3.io/BareMetalHost": "../../x"}});
    let bare = lab.namespace.add(&MACHINE, json!({"metadata": metadata})).await;
    wait_for_reason(&bare, "Ready", "InvalidSpec", "spec.image is required").await;
    bare.delete().await;
}

#[tokio::test]
async fn a_machine_is_left_alone_without_the_flag_and_in_a_dry_run() {
    let mut lab = Lab::start().await;
    lab.namespace.allow_machines().await;
    let machine = add(&lab.namespace, &MACHINE, "idle", with_image()["spec"].take()).await;
    let created = machine.read().await;
    let host = lab.available_host("worker").await;

    let mut command = Operator::command(&lab.namespace.name, &lab.simulator.url);
    command.args(["--enable-machines", "--dry-run"]);
    lab.operator = Operator::spawn(command);
    lab.operator.wait_for_log("spec.consumerRef").await;
    assert_eq!(machine.read().await, created);
    assert_contains(&host.read().await, json!({"spec": {"consumerRef": null}}));
}
