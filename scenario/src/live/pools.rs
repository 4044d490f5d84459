//! Finding out whether the cluster's operator sees to pools, which it does only when told to.

use std::time::Duration;

use futures::StreamExt;
use futures::future::ready;
use pyrite_operator::seam::{Cluster, Kind, Selection, WatchEvent};
use serde_json::json;

use super::System;
use super::cleanup::Cleanup;
use super::plan::Plan;
use crate::actions::Action;
use crate::file::DEFAULT_NAMESPACE;
use crate::manifests::sample_image;

const PATIENCE: Duration = Duration::from_secs(20);

/// Whether an empty set gets no status. Any other trouble is left for the story to report.
pub async fn go_unserved(system: &System, plan: &Plan, cleanup: &mut Cleanup) -> bool {
    let (kind, namespace) = (Kind::MACHINE_SET, plan.scope.namespace(DEFAULT_NAMESPACE));
    let probe = Action::Create(
        kind,
        json!({
            "apiVersion": kind.api_version,
            "kind": kind.name,
            "metadata": {"namespace": namespace, "name": "pyrite-probe"},
            "spec": {"replicas": 0, "template": {"spec": {"image": sample_image(1)}}},
        }),
    );
    if cleanup.open_namespace(system, plan).await.is_err()
        || system.cluster.act(&probe).await.is_err()
    {
        return false;
    }
    let mut selection = Selection::all(kind);
    selection.namespace = Some(namespace);
    let answered = system.cluster.seam.watch(selection).any(|event| {
        ready(match event {
            WatchEvent::Listed(sets) => sets.iter().any(|set| !set["status"].is_null()),
            WatchEvent::Applied(set) | WatchEvent::Deleted(set) => !set["status"].is_null(),
        })
    });
    let is_unserved = tokio::time::timeout(PATIENCE, answered).await.is_err();
    // If it stays, it goes with the namespace.
    let _ = system.cluster.act(&Action::Delete(kind, probe.target().1)).await;
    is_unserved
}
