//! A host's whole life, and what the operator records on the way.

use std::time::Instant;

use reqwest::Method;
use serde_json::json;

use crate::support::*;

#[tokio::test]
async fn a_host_is_registered_inspected_provisioned_deprovisioned_and_deleted() {
    let lab = Lab::with(&["--timing", "fast"]).await;
    let simulator = &lab.simulator;
    let host = lab.host("worker", json!({})).await;

    let status = host.wait_until_on_and("available").await;
    let node = json!({"uuid": status["provisioning"]["ID"], "provision_state": "manageable"});
    assert_contains(&simulator.node(&host).await.unwrap(), node);
    assert_eq!(simulator.verbs(&host).await, ["manage", "inspect"]);
    assert_contains(
        &simulator.server(&host).await,
        json!({"counters": {"wipes": 0, "deploys": 0}}),
    );

    host.patch(with_image()).await;
    let status = host.wait_until_on_and("provisioned").await;
    let conditions = json!([
        {"type": "Ready", "status": "True"},
        {"type": "Provisioned", "status": "True"},
        {"type": "Progressing", "status": "False"},
    ]);
    assert_contains(
        &status,
        json!({"provisioning": {"image": {"url": IMAGE_URL}}, "conditions": conditions}),
    );
    let node = json!({"provision_state": "active", "instance_uuid": host.uid});
    assert_contains(&simulator.node(&host).await.unwrap(), node);
    let counters = json!({"wipes": 1, "deploys": 1});
    let running =
        json!({"power": "on", "booted_from": "disk", "image": IMAGE_URL, "counters": counters});
    assert_contains(&simulator.server(&host).await, running);

    host.patch(json!({"spec": {"image": null}})).await;
    let status = host.wait_for_state("available").await;
    assert_ne!(status["provisioning"]["image"]["url"], IMAGE_URL);
    for operation in ["register", "inspect", "provision", "deprovision"] {
        let times = &status["operationHistory"][operation];
        assert!(text(&times["start"]) <= text(&times["end"]), "{operation}: {times}");
    }
    assert_contains(
        &simulator.server(&host).await,
        json!({"image": null, "counters": {"wipes": 2}}),
    );

    host.delete().await;
    assert_eq!(simulator.node(&host).await, None);
    assert_eq!(simulator.verbs(&host).await, ["manage", "inspect", "provide", "active", "deleted"]);
    let off = json!({"power": "off", "counters": {"wipes": 2, "deploys": 1}});
    assert_contains(&simulator.server(&host).await, off);
    assert_eq!(host.states().await, WHOLE_LIFE);
    host.assert_never_failed().await;
}

/// Every state of a host that is provisioned once, deprovisioned, and then deleted.
pub const WHOLE_LIFE: [&str; 10] = [
    "registering",
    "inspecting",
    "preparing",
    "available",
    "provisioning",
    "provisioned",
    "deprovisioning",
    "available",
    "powering off before delete",
    "deleting",
];

#[tokio::test]
async fn each_stage_is_told_in_an_event() {
    let lab = Lab::start().await;
    let host = lab.provisioned_host("worker").await;
    host.patch(json!({"spec": {"image": null}})).await;
    host.wait_for_state("available").await;

    let reasons = [
        "Registered",
        "BMCAccessValidated",
        "InspectionStarted",
        "InspectionComplete",
        "ProvisioningStarted",
        "ProvisioningComplete",
        "DeprovisioningStarted",
        "DeprovisioningComplete",
    ];
    for reason in reasons {
        let event = lab.namespace.wait_for_event(&host, json!({"reason": reason})).await;
        let source = json!({"component": "metal3-baremetal-controller"});
        assert_contains(
            &event,
            json!({"type": "Normal", "source": source, "involvedObject": {"uid": host.uid}}),
        );
    }
}

#[tokio::test]
async fn power_follows_online() {
    let lab = Lab::start().await;
    let host = lab.provisioned_host("worker").await;

    for (online, power, reason) in [(false, "off", "PowerOff"), (true, "on", "PowerOn")] {
        host.patch(json!({"spec": {"online": online}})).await;
        host.wait_for_status(json!({"poweredOn": online})).await;
        assert_contains(
            &lab.simulator.server(&host).await,
            json!({"power": power, "image": IMAGE_URL}),
        );
        lab.namespace.wait_for_event(&host, json!({"reason": reason})).await;
    }
    assert_eq!(lab.simulator.verbs(&host).await, PROVISIONING_VERBS);
}

#[tokio::test]
async fn a_host_is_unmanaged_until_it_has_a_bmc() {
    let lab = Lab::start().await;
    let host = lab.host("worker", json!({"spec": {"bmc": null}})).await;
    let unmanaged =
        json!({"provisioning": {"state": "unmanaged"}, "operationalStatus": "discovered"});
    host.wait_for_status(unmanaged).await;
    lab.namespace.wait_for_event(&host, json!({"reason": "Discovered"})).await;
    assert_eq!(lab.simulator.node(&host).await, None);

    let secret = lab.namespace.credentials("admin", PASSWORD).await;
    host.patch(manifest("worker", &secret.name)).await;
    host.wait_for_state("available").await;
    assert_eq!(
        host.states().await,
        ["unmanaged", "registering", "inspecting", "preparing", "available"]
    );
}

#[tokio::test]
async fn inspection_fills_the_status_and_hardware_data_that_goes_with_the_host() {
    let lab = Lab::start().await;
    let mac = manifest("worker", "")["spec"]["bootMACAddress"].take();
    let server = json!({
        "bmc": {"address": bmc_address("worker")},
        "cpu_arch": "aarch64",
        "cpus": 96,
        "memory_mb": 4096,
        "disks": [{"name": "/dev/sda", "size_gb": 500, "serial": "S-17", "rotational": true}],
        "nics": [{"mac": mac, "name": "eno1", "ipv4": "192.0.2.7"}],
    });
    lab.simulator.send(Method::POST, "servers", server).await;
    let host = lab.host("worker", json!({})).await;

    let status = host.wait_for_state("available").await;
    let found = json!({
        "cpu": {"arch": "aarch64", "count": 96},
        "ramMebibytes": 4096,
        "storage": [{"serialNumber": "S-17", "type": "HDD"}],
        "nics": [{"mac": mac, "name": "eno1", "ip": "192.0.2.7"}],
    });
    assert_contains(&status["hardware"], found);
    let data = lab.namespace.object(&HARDWARE_DATA, "worker");
    let metadata = json!({
        "ownerReferences": [{"kind": "BareMetalHost", "uid": host.uid}],
        "finalizers": ["baremetalhost.metal3.io/hardwareData"],
    });
    let stored = data.wait_for(json!({"metadata": metadata})).await;
    assert_eq!(stored["spec"]["hardware"], status["hardware"]);

    host.delete().await;
    data.wait_until_gone().await;
}

#[tokio::test]
async fn the_config_drive_is_made_from_the_hosts_secrets() {
    let lab = Lab::start().await;
    let user_data = "#cloud-config\nruncmd: [uptime]\n";
    lab.namespace.secret("user", json!({"userData": user_data})).await;
    lab.namespace.secret("network", json!({"value": "links:\n  - id: eno1\n"})).await;
    lab.namespace.secret("meta", json!({"metaData": "rack: r7\nlocal-hostname: chosen\n"})).await;
    let mut changes = with_image();
    for (field, secret) in [("userData", "user"), ("networkData", "network"), ("metaData", "meta")]
    {
        changes["spec"][field] = json!({"name": secret});
    }
    let host = lab.host("worker", changes).await;
    host.wait_for_state("provisioned").await;

    let expected = json!({
        "user_data": user_data,
        "network_data": {"links": [{"id": "eno1"}]},
        "meta_data": {
            "uuid": host.uid,
            "metal3-namespace": lab.namespace.name,
            "metal3-name": "worker",
            "name": "worker",
            "local_hostname": "worker",
            "local-hostname": "chosen",
            "rack": "r7",
        },
    });
    assert_contains(&lab.simulator.server(&host).await["config_drive"], expected);
}

#[tokio::test]
async fn an_externally_provisioned_host_is_adopted_and_its_disk_left_alone() {
    let lab = Lab::start().await;
    let server =
        json!({"bmc": {"address": bmc_address("worker")}, "power": "on", "image": IMAGE_URL});
    lab.simulator.send(Method::POST, "servers", server).await;
    let host = lab.host("worker", json!({"spec": {"externallyProvisioned": true}})).await;
    host.wait_until_on_and("externally provisioned").await;
    lab.simulator.wait(&[("node", &host.node), ("state", "active")]).await;

    host.delete().await;
    assert_eq!(lab.simulator.node(&host).await, None);
    assert_eq!(lab.simulator.verbs(&host).await, ["manage", "adopt"]);
    let counters = json!({"wipes": 0, "deploys": 0, "power_ons": 0, "power_offs": 1});
    assert_contains(
        &lab.simulator.server(&host).await,
        json!({"image": IMAGE_URL, "counters": counters}),
    );
    let states =
        ["registering", "externally provisioned", "powering off before delete", "deleting"];
    assert_eq!(host.states().await, states);
}

/// `tests/run speed` shows what this prints.
#[tokio::test]
async fn instant_timing_skips_no_step() {
    let lab = Lab::start().await;
    // The first host also waits for the operator to start, and for a new CRD to be served.
    lab.provisioned_host("first").await;

    let mut times = Vec::new();
    for index in 0..5 {
        let began = Instant::now();
        let host = lab.provisioned_host(&format!("worker-{index}")).await;
        times.push(began.elapsed());
        assert_eq!(lab.simulator.verbs(&host).await, PROVISIONING_VERBS);
        assert_eq!(host.states().await, WHOLE_LIFE[..6]);
    }
    times.sort();
    println!("from creation to provisioned: median {:.2?} of {times:.2?}", times[times.len() / 2]);
}
