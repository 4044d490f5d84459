//! Our CRDs against the Go operator's, which are no part of this project.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::start;
use crate::support::*;

/// The `spec` of each CRD, by name.
fn specs(yaml: &str) -> Value {
    let crds = serde_saphyr::from_multiple::<Value>(yaml).unwrap();
    let metal3s = crds.iter().filter(|crd| crd["spec"]["group"] == "metal3.io");
    let named = metal3s.map(|crd| (text(&crd["metadata"]["name"]), &crd["spec"]));
    json!(BTreeMap::from_iter(named))
}

fn metal3s() -> Value {
    let path = std::env::var("METAL3_CRDS").expect("METAL3_CRDS names a file of Metal3's CRDs");
    specs(&std::fs::read_to_string(path).unwrap())
}

fn differences(path: &str, ours: &Value, theirs: &Value) -> Vec<String> {
    match (ours, theirs) {
        (Value::Object(our_fields), Value::Object(their_fields)) => {
            // Under `properties`, "description" is a field's name and not prose.
            let is_prose = |key: &str| key == "description" && !path.ends_with(".properties");
            let keys: BTreeSet<_> = our_fields.keys().chain(their_fields.keys()).collect();
            let keys = keys.into_iter().filter(|key| !is_prose(key));
            keys.flat_map(|key| differences(&format!("{path}.{key}"), &ours[key], &theirs[key]))
                .collect()
        }
        (Value::Array(our_items), Value::Array(their_items)) => {
            (0..our_items.len().max(their_items.len()))
                .flat_map(|at| differences(&format!("{path}[{at}]"), &ours[at], &theirs[at]))
                .collect()
        }
        // k8s-openapi holds bounds as floats, so 0 comes back as 0.0.
        (Value::Number(a), Value::Number(b)) if a.as_f64() == b.as_f64() => Vec::new(),
        _ if ours == theirs => Vec::new(),
        _ => vec![format!("{path}: we have {ours}, Metal3 has {theirs}")],
    }
}

#[test]
#[ignore = "needs Metal3's CRDs; run `METAL3_CRDS=FILE tests/run metal3-crds`"]
fn ours_differ_only_in_their_descriptions() {
    let printed = std::process::Command::new(env!("CARGO_BIN_EXE_pyrite")).arg("crds").output();
    let ours = specs(&String::from_utf8(printed.unwrap().stdout).unwrap());
    let found = differences("", &ours, &metal3s());
    assert!(found.is_empty(), "{}", found.join("\n"));
}

/// The part goes on to run the other whole-system tests, with the same CRDs.
#[tokio::test]
#[ignore = "needs Metal3's CRDs; run `METAL3_CRDS=FILE tests/run metal3-crds`"]
async fn a_host_lives_its_life_with_theirs_installed() {
    let (lab, folder) = start(Lab::parts().await, &[], &RAMDISK).await;
    let mut read = kube_program("kubectl");
    read.env("HOME", folder.path()).args(["get", "crds", "--output=json", "--kubeconfig"]);
    let listed = read.arg(component("PYRITE_TEST_KUBECONFIG")).output().await.unwrap();
    let installed: Value = serde_json::from_slice(&listed.stdout).unwrap();
    for (name, spec) in metal3s().as_object().unwrap() {
        let description = &spec["versions"][0]["schema"]["openAPIV3Schema"]["description"];
        let versions = json!([{"schema": {"openAPIV3Schema": {"description": description}}}]);
        let theirs = json!([{"metadata": {"name": name}, "spec": {"versions": versions}}]);
        assert!(contains(&installed["items"], &theirs), "Metal3's {name} is not installed");
    }

    let host = lab.provisioned_host("worker").await;
    host.delete().await;
    host.assert_never_failed().await;
    assert!(!lab.operator.log().contains("refused"));
}
