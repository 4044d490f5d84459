//! Late requests, and fields that Ironic rewrites or masks.

use reqwest::StatusCode;
use serde_json::{Value, json};

use super::{ERASE, Machine, Site, WRITE, rig};
use crate::support::*;

#[tokio::test]
async fn an_undeploy_that_lands_after_the_next_deployment_finds_no_node() {
    let (site, machine) = (Site::start().await, Machine::unused());
    let host = site.provisioned_host(&machine, "redfish").await;
    let (old, release) = (site.node(&host).await.unwrap(), site.tap.hold("deleted"));

    let image = json!({"url": format!("{}?2", text(&rig()["image_url"]))});
    host.patch(json!({"spec": {"image": image}})).await;
    let provisioning = json!({"state": "provisioned", "image": image});
    host.wait_for_status(json!({"provisioning": provisioning})).await;
    release.send(()).unwrap();
    let late = async || {
        let writes = site.tap.writes(&host, "states/provision");
        writes.last().filter(|write| write.body["target"] == "deleted").map(|write| write.status)
    };
    assert_eq!(eventually("the late request", late).await, StatusCode::NOT_FOUND);

    let node = site.node(&host).await.unwrap();
    assert_ne!(node["uuid"], old["uuid"]);
    assert_contains(&node, json!({"provision_state": "active", "automated_clean": true}));
    assert_eq!(machine.steps().await, [ERASE, WRITE, ERASE, WRITE]);
    assert_contains(&machine.status().await, json!({"disk": "image", "powered": true}));
    host.assert_never_failed().await;
}

#[tokio::test]
async fn an_image_whose_url_ironic_rewrites_is_deployed_once() {
    let (site, plain) = (Site::start().await, &rig()["image_url"]);
    let deploy = async |url: Value| {
        let (machine, mut image) = (Machine::unused(), Site::image());
        image["url"] = url;
        let spec = json!({"image": image, "automatedCleaningMode": "disabled"});
        let host = site.host(&machine, "redfish", spec).await;
        host.wait_until_on_and("provisioned").await;
        assert_eq!(site.node(&host).await.unwrap()["instance_info"]["image_source"], *plain);
        assert_eq!(machine.steps().await, [WRITE]);
        host.assert_never_failed().await;
    };
    let escaped = text(plain).replace(".raw", "%2Eraw");
    tokio::join!(deploy(rig()["redirecting_image_url"].clone()), deploy(escaped.into()));
}

#[tokio::test]
async fn a_new_token_in_the_agents_url_reaches_the_node_once() {
    let (mut site, machine) = (Site::start().await, Machine::unused());
    let host = site.host(&machine, "redfish", json!({"online": false})).await;
    host.wait_for_state("available").await;
    let url = |token| format!("{}?token={token}", text(&rig()["deploy_kernel_url"]));
    let times_sent = |site: &Site, url: &str| {
        let patches = site.tap.writes(&host, "").into_iter().filter(|it| it.status.is_success());
        patches.filter(|patch| items(&patch.body).iter().any(|it| it["value"] == url)).count()
    };
    for token in ["first", "second"] {
        site.restart_with(&[("DEPLOY_KERNEL_URL", &url(token))]).await;
        let is_known = async || {
            let node = site.node(&host).await?;
            (times_sent(&site, &url(token)) > 0
                && node["extra"]["pyrite_masked_settings"].is_string())
            .then_some(node)
        };
        let node = eventually("the node has the token", is_known).await;
        assert_eq!(node["driver_info"]["deploy_kernel"], url("******"));
    }

    site.restart_with(&[("DEPLOY_KERNEL_URL", &url("second"))]).await;
    host.patch(json!({"spec": {"online": true}})).await;
    host.wait_for_status(json!({"poweredOn": true})).await;
    assert_eq!(times_sent(&site, &url("second")), 1);
}
