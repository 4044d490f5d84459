//! The objects that a `host` step stands for.

use pyrite_operator::seam::{Key, Kind};
use serde_json::{Value, json};

use crate::file::NewHost;

pub fn sample_image(release: u32) -> Value {
    let url = |extension| format!("http://images.test/os-{release}.{extension}");
    json!({"url": url("qcow2"), "checksum": url("sha256")})
}

/// The Secret, then the host, at `key`. `index` tells its hardware from that of other hosts.
pub fn secret_and_host(step: &NewHost, key: &Key, index: u16) -> (Value, Value) {
    let [high, low] = index.to_be_bytes();
    let scheme = if step.virtual_media { "redfish-virtualmedia" } else { "redfish" };
    let secret_name = format!("{}-bmc", key.name);
    let mut spec = json!({
        "online": true,
        "bootMACAddress": format!("02:00:00:00:{high:02x}:{low:02x}"),
        "bmc": {
            "address": format!("{scheme}://bmc-0.test/redfish/v1/Systems/{index}"),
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
