//! The objects that a `host` step stands for.

use pyrite_operator::seam::{Key, Kind};
use serde_json::{Value, json};

use crate::file::NewHost;

/// Tells one host's hardware from all others. A host that is made again gets the same hardware.
#[derive(Clone, Copy)]
pub struct Hardware {
    /// Differs between runs that share a simulator.
    pub run: u32,
    /// Counts the hosts of a run, by name.
    pub index: u16,
}

pub fn sample_image(release: u32) -> Value {
    let url = |extension| format!("http://images.test/os-{release}.{extension}");
    json!({"url": url("qcow2"), "checksum": url("sha256")})
}

/// The Secret, then the host, at `key`.
pub fn secret_and_host(step: &NewHost, key: &Key, hardware: Hardware) -> (Value, Value) {
    let Hardware { run, index } = hardware;
    let ([_, a, b, c], [d, e]) = (run.to_be_bytes(), index.to_be_bytes());
    let scheme = if step.virtual_media { "redfish-virtualmedia" } else { "redfish" };
    let secret_name = format!("{}-bmc", key.name);
    let mut spec = json!({
        "online": true,
        "bootMACAddress": format!("02:{a:02x}:{b:02x}:{c:02x}:{d:02x}:{e:02x}"),
        "bmc": {
            "address": format!("{scheme}://bmc-{run:x}.test/redfish/v1/Systems/{index}"),
            "credentialsName": secret_name,
        },
    });
    if step.image {
        spec["image"] = sample_image(1);
    }
    json_patch::merge(&mut spec, &step.spec.clone().into());

    let object = |kind: Kind, name: &str| json!({"apiVersion": kind.api_version, "kind": kind.name, "metadata": {"namespace": key.namespace, "name": name}});
    let mut secret = object(Kind::SECRET, &secret_name);
    secret["stringData"] = json!({"username": "admin", "password": "sample-bmc-password"});
    let mut host = object(Kind::HOST, &key.name);
    host["spec"] = spec;
    for (field, values) in [("labels", &step.labels), ("annotations", &step.annotations)] {
        if !values.is_empty() {
            host["metadata"][field] = json!(values);
        }
    }
    (secret, host)
}
