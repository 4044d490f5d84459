//! `pyrite run --cluster` in namespaces of its own.
//!
//! Its operator watches every namespace, so this has an API server to itself.

use futures::future::join_all;
use pyrite_scenario::Scenario;
use serde_json::{Value, json};

use crate::support::{ClusterRun, Lab, Namespace, Operator, RAMDISK, Simulator, items, text};

const LANES: usize = 10;
/// They must pass, where others may be skipped.
const SAMPLE: [&str; 11] = [
    "rolling-update",
    "rollback-after-on-delete",
    "linked-unmanaged-host",
    "claim-race",
    "replace-on-delete",
    "scale-down",
    "lifecycle",
    "detach-then-delete",
    "forced-detach",
    "forced-detach-old-ironic",
    "wait-for-deletion",
];

async fn play(lab: &Lab, scenarios: &[&Scenario]) -> Vec<Value> {
    // Too short, on purpose, for the stories that sit out the operator's back-off: the run finds
    // them in its rehearsal, and skips them.
    let mut arguments = vec!["--timeout", "2m"];
    arguments.extend(scenarios.iter().map(|scenario| scenario.name()));
    let (status, reports) = ClusterRun::start(&lab.simulator, &arguments, None).finish().await;
    let has_failed = items(&reports).iter().any(|report| report["outcome"] == "failed");
    assert_eq!((status, items(&reports).len()), (has_failed.into(), scenarios.len()));
    items(&reports).to_vec()
}

#[tokio::test]
async fn a_sample_passes_and_leaves_nothing_behind() {
    let without_crds = Simulator::start(&[]).await;
    let refusal = ClusterRun::start(&without_crds, &["lifecycle"], None).refusal().await;
    assert!(refusal.contains("pyrite crds | kubectl apply"), "{refusal}");
    play_all(|scenario| SAMPLE.contains(&scenario.name())).await;
}

#[tokio::test]
async fn the_library_passes_and_leaves_nothing_behind() {
    let lab = Lab::watching("", Namespace::create().await, &[]).await;
    let (status, reports) = ClusterRun::start(&lab.simulator, &["claim-race"], None).finish().await;
    assert_eq!((status, text(&reports[0]["outcome"])), (0, "skipped"));
    assert!(text(&reports[0]["reason"]).contains("--enable-machines"), "{reports:#}");
    drop(lab);
    play_all(|_| true).await;
}

async fn play_all(wanted: fn(&Scenario) -> bool) {
    let (namespace, simulator) = (Namespace::create().await, Simulator::start(&[]).await);
    namespace.allow_machines().await;
    let mut command = Operator::command("", &simulator.url);
    command.arg("--enable-machines").envs(RAMDISK);
    let lab = Lab { operator: Operator::spawn(command), simulator, namespace };
    let before = (lab.namespace.siblings().await, lab.simulator.traces().await);

    // A restart or a setting concerns the whole simulator. The other stories mostly wait for their
    // namespaces to go, and do so side by side.
    let library = pyrite_scenario::library().unwrap();
    let (alone, together): (Vec<_>, Vec<_>) =
        library.iter().filter(|it| wanted(it)).partition(|scenario| {
            let text = scenario.to_yaml();
            text.contains("\nironic:") || text.contains("- restart:")
        });
    let lanes = together.chunks(together.len().div_ceil(LANES));
    let mut reports = join_all(lanes.map(|lane| play(&lab, lane))).await.concat();
    reports.extend(play(&lab, &alone).await);

    let failed: Vec<_> = reports.iter().filter(|it| it["outcome"] == "failed").collect();
    assert!(failed.is_empty(), "{:#}", json!(failed));
    for name in SAMPLE {
        let report = reports.iter().find(|it| it["name"] == name).unwrap();
        assert_eq!(text(&report["outcome"]), "passed", "{report:#}");
    }
    assert_eq!((lab.namespace.siblings().await, lab.simulator.traces().await), before);
}
