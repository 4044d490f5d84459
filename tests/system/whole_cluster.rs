//! `pyrite run --cluster` in namespaces of its own.
//!
//! Its operator watches every namespace, so this has an API server to itself.

use serde_json::json;

use crate::support::{ClusterRun, Lab, Namespace, Simulator, items, text};

#[tokio::test]
async fn the_library_passes_and_leaves_nothing_behind() {
    let without_crds = Simulator::start(&[]).await;
    let refusal = ClusterRun::start(&without_crds, &["lifecycle"], None).refusal().await;
    assert!(refusal.contains("pyrite crds | kubectl apply"), "{refusal}");

    let namespace = Namespace::create().await;
    let lab = Lab::watching("", namespace, &[]).await;
    let before = (lab.namespace.siblings().await, lab.simulator.traces().await);

    // Too short for the stories that sit out the operator's back-off.
    let arguments = ["--all", "--timeout", "2m"];
    let (status, reports) = ClusterRun::start(&lab.simulator, &arguments, None).finish().await;
    let failed: Vec<_> = items(&reports).iter().filter(|it| it["outcome"] == "failed").collect();
    assert_eq!((status, failed.len()), (0, 0), "{:#}", json!(failed));
    for report in &items(&reports)[..5] {
        assert_eq!(text(&report["outcome"]), "passed", "{report:#}");
    }
    assert_eq!((lab.namespace.siblings().await, lab.simulator.traces().await), before);
}
