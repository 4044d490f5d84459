//! Changes to a server's firmware, disks and BMC.

use serde_json::{Value, json};

use crate::real_ironic::{ERASE, Machine, Site, WRITE, rig};
use crate::support::*;

/// The BMC fetches nothing, and takes the file's name for the version.
fn update(component: &str) -> Value {
    let url = text(&rig()["image_url"]).replace("image.raw", &format!("{component}-2.bin"));
    json!({"component": component, "url": url})
}

async fn running_host(site: &Site, machine: &Machine, scheme: &str) -> Host {
    let spec = json!({"image": Site::image(), "automatedCleaningMode": "disabled"});
    let host = site.host(machine, scheme, spec).await;
    host.wait_until_on_and("provisioned").await;
    host
}

#[tokio::test]
async fn bios_settings_of_each_type_are_applied_once_in_preparing() {
    let (site, machine) = (Site::start().await, Machine::equipped().await);
    let host = site.host(&machine, "redfish", json!({"online": false})).await;
    host.wait_for_state("available").await;
    let settings = site.namespace.resource(&SETTINGS, &host).await;
    let read = settings.wait_for(json!({"status": {"settings": {"NumCores": "4"}}})).await;
    let schema = site.namespace.object(&SCHEMA, text(&read["status"]["schema"]["name"]));
    let turbo = json!({"attribute_type": "Enumeration", "allowable_values": ["Disabled"]});
    assert_contains(&schema.read().await["spec"]["schema"]["ProcTurboMode"], turbo);

    let wanted = json!({"AssetTag": "rack 7", "NumCores": 2, "ProcTurboMode": "Disabled"});
    settings.patch(json!({"spec": {"settings": wanted}})).await;
    settings.wait_for(json!({"status": {"settings": {"NumCores": "2"}}})).await;
    settings.wait_for_condition("ChangeDetected", "False").await;
    host.wait_for_status(json!({"provisioning": {"state": "available"}, "poweredOn": false})).await;

    assert_contains(&machine.bmc("/BIOS").await["Attributes"], wanted);
    assert_eq!(site.tap.verbs(&host), ["manage", "clean"]);
    assert_eq!(machine.status().await["disk"], "untouched");
    host.assert_never_failed().await;
}

#[tokio::test]
async fn firmware_is_updated_once_in_preparing() {
    let (site, machine) = (Site::start().await, Machine::equipped().await);
    let host = site.host(&machine, "redfish-virtualmedia", json!({"online": false})).await;
    host.wait_for_state("available").await;
    let components = site.namespace.resource(&COMPONENTS, &host).await;

    let updates = json!([update("bmc"), update("bios")]);
    components.patch(json!({"spec": {"updates": updates}})).await;
    let flashed = json!([
        {"component": "bios", "initialVersion": "1.0.0", "currentVersion": "bios-2"},
        {"component": "bmc", "currentVersion": "bmc-2", "lastVersionFlashed": "bmc-2"},
    ]);
    components.wait_for(json!({"status": {"components": flashed, "updates": updates}})).await;
    host.wait_for_state("available").await;

    assert_eq!(
        machine.bmc("/Changes").await,
        json!(["FirmwareVersion=bmc-2", "BiosVersion=bios-2"])
    );
    assert_eq!(site.tap.verbs(&host), ["manage", "clean"]);
    host.assert_never_failed().await;
}

#[tokio::test]
async fn software_raid_is_built_deployed_on_and_removed() {
    const BUILD: [&str; 3] = ["delete_configuration", ERASE, "create_configuration"];
    let (site, machine) = (Site::start().await, Machine::unused());
    let spec = json!({
        "raid": {"softwareRAIDVolumes": [{"level": "1"}]},
        "automatedCleaningMode": "disabled",
    });
    let host = site.host(&machine, "redfish", spec).await;
    host.wait_for_state("available").await;
    let mirror = json!({"controller": "software", "raid_level": "1", "size_gb": "MAX"});
    let built = json!({"raid_interface": "agent", "raid_config": {"logical_disks": [mirror]}});
    assert_contains(&site.node(&host).await.unwrap(), built);
    assert_eq!(machine.steps().await, BUILD);

    host.patch(json!({"spec": {"image": Site::image()}})).await;
    host.wait_until_on_and("provisioned").await;
    host.patch(json!({"spec": {"image": null, "raid": null}})).await;
    let removed = async || site.node(&host).await.filter(|node| node["raid_config"] == json!({}));
    eventually("a node without RAID", removed).await;
    host.wait_for_state("available").await;
    assert_eq!(machine.steps().await, [&BUILD[..], &[WRITE], &BUILD[..2]].concat());
    host.assert_never_failed().await;
}

#[tokio::test]
async fn a_running_server_is_serviced_at_its_next_reboot_and_keeps_its_disk() {
    let (site, machine) = (Site::start().await, Machine::equipped().await);
    let host = running_host(&site, &machine, "redfish-virtualmedia").await;
    let policy = json!({"firmwareSettings": "onReboot", "firmwareUpdates": "onReboot"});
    site.namespace.add_resource(&UPDATE_POLICY, &host, policy).await;
    let settings = site.namespace.resource(&SETTINGS, &host).await;
    let components = site.namespace.resource(&COMPONENTS, &host).await;
    settings.patch(json!({"spec": {"settings": {"ProcTurboMode": "Disabled"}}})).await;
    components.patch(json!({"spec": {"updates": [update("bios")]}})).await;
    for resource in [&settings, &components] {
        resource.wait_for_condition("ChangeDetected", "True").await;
    }
    assert_eq!(machine.bmc("/Changes").await, json!([]));

    host.reboot().await;
    settings.wait_for_condition("ChangeDetected", "False").await;
    components.wait_for(json!({"status": {"components": [{"currentVersion": "bios-2"}]}})).await;
    assert_eq!(
        machine.bmc("/Changes").await,
        json!(["ProcTurboMode=Disabled", "BiosVersion=bios-2"])
    );
    assert_eq!(site.tap.verbs(&host), ["manage", "provide", "active", "service"]);
    assert_eq!(machine.events().await.last().unwrap(), "power on from Hdd");
    assert_eq!(machine.steps().await, [WRITE]);
    host.assert_never_failed().await;
}

#[tokio::test]
async fn a_failed_servicing_is_aborted_when_its_request_is_withdrawn() {
    let (site, machine) = (Site::start().await, Machine::equipped().await);
    let host = running_host(&site, &machine, "redfish-virtualmedia").await;
    site.namespace
        .add_resource(&UPDATE_POLICY, &host, json!({"firmwareUpdates": "onReboot"}))
        .await;
    let components = site.namespace.resource(&COMPONENTS, &host).await;
    let url = text(&update("bios")["url"]).replace("bios-2", "corrupt");
    components.patch(json!({"spec": {"updates": [{"component": "bios", "url": url}]}})).await;
    components.wait_for_condition("ChangeDetected", "True").await;

    host.annotate(REBOOT, "").await;
    host.wait_for_status(json!({"errorType": "servicing error"})).await;
    components.patch(json!({"spec": {"updates": []}})).await;
    host.wait_until_on_and("provisioned").await;

    let active = json!({"provision_state": "active", "maintenance": false});
    assert_contains(&site.node(&host).await.unwrap(), active);
    assert_eq!(site.tap.verbs(&host), ["manage", "provide", "active", "service", "abort"]);
    assert_contains(&machine.status().await, json!({"disk": "image", "powered": true}));
}

#[tokio::test]
async fn a_data_image_is_inserted_at_one_reboot_and_ejected_at_a_later_one() {
    let (site, machine) = (Site::start().await, Machine::unused());
    let host = running_host(&site, &machine, "redfish-virtualmedia").await;
    let url = &rig()["live_iso_url"];
    let image = site.namespace.add_resource(&DATA_IMAGE, &host, json!({"url": url})).await;
    image.wait_for(json!({"metadata": {"finalizers": ["dataimage.metal3.io"]}})).await;

    // Ironic inserts a copy of its own, whose other URL must not look like a change.
    for _ in 0..2 {
        host.reboot().await;
        assert_eq!(image.read().await["status"]["attachedImage"]["url"], *url);
        assert_eq!(machine.bmc("/VirtualMedia/Cd").await["Inserted"], true);
    }
    image.ask_to_delete().await;
    host.reboot().await;
    image.wait_until_gone().await;

    assert_eq!(machine.bmc("/VirtualMedia/Cd").await["Inserted"], false);
    let accepted = site.tap.writes(&host, "vmedia").into_iter().filter(|it| it.status.is_success());
    assert_eq!(accepted.map(|write| write.method).collect::<Vec<_>>(), ["POST", "DELETE"]);
    host.assert_never_failed().await;
}

#[tokio::test]
async fn a_subscription_is_made_once_though_its_id_is_lost_and_goes_with_its_object() {
    const ALL: &str = "/../../EventService/Subscriptions";
    let (site, machine) = (Site::start().await, Machine::unused());
    let host = site.host(&machine, "redfish", json!({"online": false})).await;
    host.wait_for_state("available").await;
    site.namespace.secret("headers", json!({"X-Token": "letmein"})).await;
    let spec = json!({
        "hostName": host.name,
        "destination": "https://127.0.0.1:1/events",
        "context": "rack 7",
        "httpHeadersRef": {"name": "headers", "namespace": site.namespace.name},
    });
    let subscription = site.namespace.add_resource(&SUBSCRIPTION, &host, spec).await;
    let has_id = |object: &Value| object["status"]["subscriptionID"].is_string();
    let id = subscription.wait_until("an ID", has_id).await["status"]["subscriptionID"].take();
    let made = json!({"Context": "rack 7", "HttpHeaders": [{"X-Token": "letmein"}]});
    assert_contains(&machine.bmc(&format!("{ALL}/{}", text(&id))).await, made);

    subscription.patch_status(json!({"subscriptionID": null})).await;
    assert_eq!(subscription.wait_until("an ID", has_id).await["status"]["subscriptionID"], id);
    assert_eq!(machine.bmc(ALL).await["Members@odata.count"], 1);

    subscription.delete().await;
    assert_eq!(machine.bmc(ALL).await["Members@odata.count"], 0);
}
