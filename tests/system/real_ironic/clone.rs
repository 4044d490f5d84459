//! `pyrite clone`, with real Ironic as the original.

use serde_json::json;

use super::{Machine, Site, rig};
use crate::dry_run::once;
use crate::sim::clone::{clone, reads};
use crate::support::*;

#[tokio::test]
async fn a_clone_answers_alike_and_a_dry_run_plans_the_same_on_it() {
    let (mut site, machine) = (Site::start().await, Machine::equipped().await);
    let spec = json!({"inspectionMode": null, "image": Site::image(), "automatedCleaningMode": "disabled"});
    let host = site.host(&machine, "redfish", spec).await;
    host.wait_until_on_and("provisioned").await;
    site.operator.terminate();
    site.operator.exit_code().await;

    let (real, folder) = (text(&rig()["ironic_url"]), tempfile::tempdir().unwrap());
    let uuid = site.node(&host).await.unwrap()["uuid"].take();
    let (lab, original) = eventually("a clone of the node at rest", async || {
        // Ironic's periodic tasks may lock the node in between.
        let (before, output) = (reads(real, text(&uuid)).await, clone(real, &[]).await);
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        before[0]["reservation"].is_null().then_some((output.stdout, before))
    })
    .await;
    assert!(!String::from_utf8_lossy(&lab).contains(text(&machine.facts["password"])));
    let path = folder.path().join("lab.yaml");
    std::fs::write(&path, lab).unwrap();
    let copy = Simulator::start(&["--config", path.to_str().unwrap(), "--clock", "manual"]).await;
    assert!(original[1]["bios"][0].is_object() && original[3]["inventory"].is_object());
    assert_eq!(reads(&copy.url, text(&uuid)).await, original);

    host.ask_to_delete().await;
    let plan = async |url| {
        let (status, lines) = once(site.command(url)).await;
        (status, lines.into_iter().filter(|it| !it.starts_with("Ironic ")).collect::<Vec<_>>())
    };
    let planned = plan(real).await;
    assert!(planned.1.iter().any(|it| it.contains("request `deleted`")), "{planned:?}");
    assert_eq!(plan(&copy.url).await, planned);
}
