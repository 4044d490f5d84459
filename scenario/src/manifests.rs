//! The objects that a `host` step stands for.

use pyrite_operator::seam::{Key, Kind};
use serde_json::{Value, json};

use crate::file::{Image, NewHost, image_at, spell_out_image};

pub fn sample_image(release: u32) -> Value {
    image_at(&format!("http://images.test/os-{release}.qcow2"))
}

pub fn spec_of(step: &NewHost) -> Value {
    let mut spec = step.spec.clone().into();
    spell_out_image(&mut spec);
    spec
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
    match &step.image {
        Image::Any(false) => {}
        Image::Any(true) => spec["image"] = sample_image(1),
        Image::Url(url) => json_patch::merge(&mut spec, &json!({"image": image_at(url)})),
    }
    json_patch::merge(&mut spec, &spec_of(step));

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
