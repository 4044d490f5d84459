//! Makes hosts, their resources and their nodes as baremetal-operator leaves them.

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::*;

/// The name that baremetal-operator gives the schema of a simulated server's BIOS.
pub const SCHEMA_NAME: &str = "schema-0415ea7b";
const THEN: &str = "2026-01-01T00:00:00Z";

/// Where baremetal-operator had got to with one host. The JSON values are merge patches.
#[derive(Clone, Default)]
pub struct Legacy {
    pub name: &'static str,
    pub state: &'static str,
    pub metadata: Value,
    pub spec: Value,
    pub status: Value,
    /// What it had sent. Without any, there is no node.
    pub verbs: &'static [&'static str],
    /// The steps of the last `clean` or `service`.
    pub steps: Value,
    /// What had stopped the last verb's work.
    pub rule: Value,
    /// Each resource's kind, spec and status.
    pub resources: Vec<(&'static Kind, Value, Value)>,
}

pub struct Predecessor<'a> {
    pub namespace: &'a Namespace,
    pub simulator: &'a Simulator,
}

impl Predecessor<'_> {
    /// Returns the host, and the ID of its rule if it has one.
    pub async fn leave(&self, legacy: &Legacy) -> (Host, Option<String>) {
        let secret = self.namespace.credentials("admin", PASSWORD).await;
        let mut manifest = manifest(legacy.name, &secret.name);
        manifest["metadata"]["finalizers"] = json!(["baremetalhost.metal3.io"]);
        merge(&mut manifest["metadata"], &legacy.metadata);
        merge(&mut manifest["spec"], &legacy.spec);
        let host = self.namespace.try_host(manifest.clone()).await.unwrap();
        let held = json!({
            "labels": {"environment.metal3.io": "baremetal"},
            "finalizers": ["baremetalhost.metal3.io/secret"],
            "ownerReferences": [host.as_owner()],
        });
        let secret = secret.patch(json!({"metadata": held})).await["metadata"].take();

        let (id, rule) = self.node(&host, legacy, &manifest["spec"]["bootMACAddress"]).await;
        let mut status = status(legacy.state, &id, &secret);
        if legacy.verbs.contains(&"inspect") && legacy.state != "inspecting" {
            status["hardware"] = self.hardware_data(&host, &manifest["spec"]).await;
        }
        merge(&mut status, &legacy.status);
        // A merge patch cannot say null, which is how a list that is not in use is stored.
        if let Some(raid) = status["provisioning"].get_mut("raid") {
            *raid = legacy.status["provisioning"]["raid"].clone();
        }
        host.replace_status(status).await;
        for (kind, spec, status) in &legacy.resources {
            let metadata = json!({"name": host.name, "ownerReferences": [host.as_owner()]});
            let resource =
                self.namespace.add(kind, json!({"metadata": metadata, "spec": spec})).await;
            if !status.is_null() {
                resource.replace_status(status.clone()).await;
            }
        }
        (host, rule)
    }

    async fn node(&self, host: &Host, legacy: &Legacy, mac: &Value) -> (Value, Option<String>) {
        let Some((last, earlier)) = legacy.verbs.split_last() else { return (json!(""), None) };
        let node = json!({
            "name": host.node,
            "driver": "redfish",
            "boot_interface": "ipxe",
            "firmware_interface": "redfish",
            "inspect_interface": "agent",
            "raid_interface": "redfish",
            "automated_clean": true,
            "disable_power_off": false,
            "driver_info": {
                "redfish_address": format!("https://{}.bmc.test", host.name),
                "redfish_system_id": "/redfish/v1/Systems/1",
                "redfish_username": "admin",
                "redfish_password": PASSWORD,
                "deploy_kernel": RAMDISK[0].1,
                "deploy_ramdisk": RAMDISK[1].1,
            },
            "properties": {"capabilities": "boot_mode:uefi", "cpu_arch": "x86_64"},
        });
        let id = self.simulator.ironic(Method::POST, "nodes", Some(node)).await["uuid"].take();
        let port = json!({"address": mac, "node_uuid": id, "pxe_enabled": true});
        self.simulator.ironic(Method::POST, "ports", Some(port)).await;
        for verb in earlier {
            self.send(host, verb, &legacy.steps).await;
        }
        let mut rule = None;
        if !legacy.rule.is_null() {
            let mut own = legacy.rule.clone();
            own["when"]["node"] = json!(host.node);
            rule = Some(self.simulator.rule(own).await);
        }
        self.send(host, last, &legacy.steps).await;
        (id, rule)
    }

    /// Sends a verb or a power target, after what baremetal-operator does first.
    async fn send(&self, host: &Host, target: &str, steps: &Value) {
        let node = format!("nodes/{}", host.node);
        let put = async |route: &str, body| {
            self.simulator.ironic(Method::PUT, &format!("{node}/states/{route}"), Some(body)).await
        };
        let mut body = json!({"target": target});
        match target {
            "power on" | "power off" => return drop(put("power", body).await),
            "active" => {
                drop(self.simulator.ironic(Method::PATCH, &node, Some(instance(host))).await)
            }
            "clean" => {
                put("raid", json!({"logical_disks": [{"raid_level": "1", "size_gb": "MAX"}]}))
                    .await;
                body["clean_steps"] = steps.clone();
            }
            "service" => body["service_steps"] = steps.clone(),
            _ => {}
        }
        put("provision", body).await;
    }

    async fn hardware_data(&self, host: &Host, spec: &Value) -> Value {
        let hardware = json!({
            "hostname": host.name,
            "cpu": {"arch": "x86_64", "clockMegahertz": 2400, "count": 16},
            "firmware": {"bios": {}},
            "nics": [{"mac": spec["bootMACAddress"], "name": "eth0", "pxe": true}],
            "systemVendor": {},
        });
        let mut owner = host.as_owner();
        merge(&mut owner, &json!({"controller": true, "blockOwnerDeletion": true}));
        let metadata = json!({
            "name": host.name,
            "finalizers": ["baremetalhost.metal3.io/hardwareData"],
            "ownerReferences": [owner],
        });
        let data = json!({"metadata": metadata, "spec": {"hardware": hardware}});
        self.namespace.add(&HARDWARE_DATA, data).await;
        hardware
    }
}

/// The conditions of a firmware object's first generation.
pub fn firmware_conditions(change_detected: &str) -> Value {
    let condition = |kind, status| {
        json!({
            "type": kind,
            "status": status,
            "reason": "Success",
            "message": "",
            "observedGeneration": 1,
            "lastTransitionTime": THEN,
        })
    };
    json!([condition("Valid", "True"), condition("ChangeDetected", change_detected)])
}

fn merge(whole: &mut Value, changes: &Value) {
    if !changes.is_null() {
        json_patch::merge(whole, changes);
    }
}

fn instance(host: &Host) -> Value {
    let fields = json!({
        "/instance_uuid": host.uid,
        "/instance_info/capabilities": {},
        "/instance_info/root_device": {"name": "s== /dev/sda"},
        "/instance_info/image_source": IMAGE_URL,
        "/instance_info/image_checksum": with_image()["spec"]["image"]["checksum"],
        "/driver_info/force_persistent_boot_device": "Default",
    });
    let add = |(path, value)| json!({"op": "add", "path": path, "value": value});
    fields.as_object().unwrap().iter().map(add).collect()
}

/// It has no conditions, as before their time, so the first that appear are pyrite's.
fn status(state: &str, id: &Value, secret: &Value) -> Value {
    let credentials = json!({
        "credentials": {"name": secret["name"], "namespace": secret["namespace"]},
        "credentialsVersion": secret["resourceVersion"],
    });
    let (over, never) = (json!({"start": THEN, "end": THEN}), json!({"start": null, "end": null}));
    json!({
        "errorCount": 0,
        "errorMessage": "",
        "goodCredentials": credentials,
        "triedCredentials": credentials,
        "hardwareProfile": "unknown",
        "lastUpdated": THEN,
        "operationHistory":
            {"register": over, "inspect": never, "provision": never, "deprovision": never},
        "operationalStatus": "OK",
        "poweredOn": true,
        "provisioning": {
            "ID": id,
            "state": state,
            "bootMode": "UEFI",
            "image": {"url": ""},
            "rootDeviceHints": {"deviceName": "/dev/sda"},
        },
        "provisioningFailCount": 0,
    })
}
