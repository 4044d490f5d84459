//! RAID, BIOS settings and firmware, before a host is available.

use reqwest::Method;
use serde_json::{Value, json};

use super::go_operator::SCHEMA_NAME;
use crate::support::*;

const DELETE: &str = "raid.delete_configuration";
const CREATE: &str = "raid.create_configuration";
const ERASE: &str = "deploy.erase_devices_metadata";

/// Changes `spec.raid`, and returns the server's volumes once the host is available again.
async fn set_raid(lab: &Lab, host: &Host, raid: Value) -> Value {
    host.patch(json!({"spec": {"raid": raid}})).await;
    host.wait_for_condition("AvailableForProvisioning", "True").await;
    lab.simulator.server(host).await["raid"].take()
}

#[tokio::test]
async fn hardware_raid_is_built_kept_when_the_field_goes_and_cleared_by_an_empty_list() {
    let lab = Lab::start().await;
    let host = lab.available_host("worker").await;
    let volumes =
        json!([{"level": "1", "name": "root", "sizeGibibytes": 100, "rotational": false}]);
    let built =
        json!([{"raid_level": "1", "volume_name": "root", "size_gb": 100, "disk_type": "ssd"}]);

    assert_eq!(set_raid(&lab, &host, json!({"hardwareRAIDVolumes": volumes})).await, built);
    assert_eq!(host.read().await["status"]["provisioning"]["raid"]["hardwareRAIDVolumes"], volumes);
    assert_eq!(set_raid(&lab, &host, Value::Null).await, built);
    assert_eq!(set_raid(&lab, &host, json!({"hardwareRAIDVolumes": []})).await, json!([]));
    assert_eq!(lab.simulator.asked_steps(&host).await, [&[DELETE, CREATE][..], &[DELETE]]);
    host.assert_never_failed().await;
}

#[tokio::test]
async fn software_raid_is_built_by_the_agent_and_removed_with_the_field() {
    let lab = Lab::start().await;
    let host = lab.available_host("worker").await;
    let disks = json!([{"deviceName": "/dev/sda"}, {"minSizeGigabytes": 10}]);
    let volumes =
        json!([{"level": "1", "sizeGibibytes": 50, "physicalDisks": disks}, {"level": "0"}]);

    let built = set_raid(&lab, &host, json!({"softwareRAIDVolumes": volumes})).await;
    let hints = json!([{"name": "s== /dev/sda"}, {"size": ">= 10"}]);
    assert_contains(&built[0], json!({"controller": "software", "physical_disks": hints}));
    assert_contains(&built[1], json!({"raid_level": "0", "size_gb": "MAX"}));
    assert_eq!(set_raid(&lab, &host, Value::Null).await, json!([]));
    let steps = [&[DELETE, ERASE, CREATE][..], &[DELETE, ERASE]];
    assert_eq!(lab.simulator.asked_steps(&host).await, steps);
}

#[tokio::test]
async fn only_valid_bios_settings_are_applied_and_passwords_are_never_shown() {
    let lab = Lab::start().await;
    let bios = json!({"ProcTurboMode": "Enabled", "NumCores": "4", "SysPassword": "hunter22"});
    let server = json!({"bmc": {"address": bmc_address("worker")}, "bios": bios});
    lab.simulator.send(Method::POST, "servers", server).await;
    let host = lab.available_host("worker").await;
    let settings = lab.namespace.resource(&SETTINGS, &host).await;
    let read = settings.wait_for_condition("Valid", "True").await;
    assert_eq!(read["status"]["settings"], json!({"ProcTurboMode": "Enabled", "NumCores": "4"}));

    for (name, value) in [("ProcTurboMode", "Often"), ("Colour", "red"), ("SysPassword", "letmein")]
    {
        settings.patch(json!({"spec": {"settings": {name: value}}})).await;
        let refused = settings.wait_for_condition("Valid", "False").await["status"].to_string();
        assert!(!refused.contains("letmein"), "{refused}");
        settings.patch(json!({"spec": {"settings": {name: null}}})).await;
    }
    settings
        .patch(json!({"spec": {"settings": {"ProcTurboMode": "Disabled", "NumCores": 2}}}))
        .await;
    let applied = json!({"ProcTurboMode": "Disabled", "NumCores": "2"});
    settings.wait_for(json!({"status": {"settings": applied}})).await;
    settings.wait_for_condition("ChangeDetected", "False").await;
    host.wait_until_on_and("available").await;

    assert_contains(&lab.simulator.server(&host).await["bios"], applied);
    assert_eq!(lab.simulator.asked_steps(&host).await, [["bios.apply_configuration"]]);
    let events = json!(lab.namespace.events().await);
    assert_contains(&events, json!([{"reason": "ValidationFailed"}]));
    assert!(!format!("{events}{}", lab.operator.log()).contains("letmein"));
}

#[tokio::test]
async fn like_servers_share_a_schema_that_goes_with_the_last_of_them() {
    let lab = Lab::start().await;
    let hosts = [lab.available_host("first").await, lab.available_host("second").await];
    let schema = lab.namespace.object(&SCHEMA, SCHEMA_NAME);
    let mut resources = Vec::new();
    for host in &hosts {
        let settings = lab.namespace.resource(&SETTINGS, host).await;
        let named = json!({"schema": {"name": SCHEMA_NAME, "namespace": lab.namespace.name}});
        let read = settings.wait_for(json!({"status": named})).await;
        assert_eq!(read["metadata"]["ownerReferences"], json!([host.as_owner()]));
        let owner = json!({"kind": "HostFirmwareSettings", "uid": read["metadata"]["uid"]});
        schema.wait_for(json!({"metadata": {"ownerReferences": [owner]}})).await;
        resources.extend([settings, lab.namespace.resource(&COMPONENTS, host).await]);
    }
    let turbo = json!({
        "attribute_type": "Enumeration",
        "allowable_values": ["Enabled", "Disabled"],
        "read_only": false,
    });
    assert_eq!(schema.read().await["spec"]["schema"]["ProcTurboMode"], turbo);

    for host in &hosts {
        assert!(schema.get().await.is_some());
        host.delete().await;
    }
    for object in resources.iter().chain([&schema]) {
        object.wait_until_gone().await;
    }
}

#[tokio::test]
async fn settings_and_updates_that_precede_their_host_are_applied_before_its_image() {
    let lab = Lab::start().await;
    let resource = |spec| json!({"metadata": {"name": "worker"}, "spec": spec});
    lab.namespace.add(&SETTINGS, resource(json!({"settings": {"LogicalProc": "Disabled"}}))).await;
    let bios = json!({"component": "bios", "url": "http://images.test/bios-2.bin"});
    let components = lab.namespace.add(&COMPONENTS, resource(json!({"updates": [bios]}))).await;

    let host = lab.provisioned_host("worker").await;
    let prepared = json!({"bios": {"LogicalProc": "Disabled"}, "firmware": {"bios": "bios-2"}});
    assert_contains(&lab.simulator.server(&host).await, prepared);
    assert_eq!(
        lab.simulator.verbs(&host).await,
        ["manage", "inspect", "clean", "provide", "active"]
    );
    components.wait_for(json!({"metadata": {"ownerReferences": [host.as_owner()]}})).await;
}

#[tokio::test]
async fn each_firmware_update_is_flashed_once() {
    let lab = Lab::start().await;
    let host = lab.available_host("worker").await;
    let components = lab.namespace.resource(&COMPONENTS, &host).await;
    let update =
        |name| json!({"component": name, "url": format!("http://images.test/{name}-2.bin")});
    components.patch(json!({"spec": {"updates": [update("fan")]}})).await;
    components.wait_for_condition("Valid", "False").await;

    let mut updates = Vec::new();
    for name in ["bios", "bmc"] {
        updates.push(update(name));
        components.patch(json!({"spec": {"updates": updates}})).await;
        let version = format!("{name}-2");
        let flashed =
            json!({"component": name, "currentVersion": version, "lastVersionFlashed": version});
        components.wait_for(json!({"status": {"components": [flashed], "updates": updates}})).await;
        components.wait_for_condition("ChangeDetected", "False").await;
        host.wait_until_on_and("available").await;
    }
    let writes = lab.simulator.writes(&host).await;
    let sent = writes.iter().filter_map(|it| it.pointer("/body/clean_steps/0/args/settings"));
    assert_eq!(json!(sent.collect::<Vec<_>>()), json!([[update("bios")], [update("bmc")]]));
}
