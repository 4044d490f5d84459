//! Compares our CRDs with Metal3's, descriptions aside, and prints each difference.
//!
//! ```text
//! METAL3_CRDS=crds.yaml cargo run -p pyrite-operator --example compare_crds
//! ```

use std::collections::BTreeSet;
use std::error::Error;

use serde_json::Value;

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::var("METAL3_CRDS")
        .map_err(|_| "set METAL3_CRDS to a YAML file that holds Metal3's CRDs")?;
    let reference: Vec<Value> = serde_saphyr::from_multiple(&std::fs::read_to_string(path)?)?;
    let printed: Vec<Value> =
        serde_saphyr::from_multiple(&pyrite_operator::crd::definitions_yaml())?;

    let mut differences = 0;
    for ours in &printed {
        let name = ours["metadata"]["name"].as_str().unwrap_or_default();
        let theirs = reference.iter().find(|crd| crd["metadata"]["name"] == name);
        let theirs = theirs.ok_or_else(|| format!("the reference has no {name}"))?;
        differences += compare(name, ours.get("spec"), theirs.get("spec"));
    }
    if differences > 0 {
        return Err(format!("{differences} differences").into());
    }
    println!("{} CRDs match", printed.len());
    Ok(())
}

/// Prints the differences at and below `path`, and counts them.
fn compare(path: &str, ours: Option<&Value>, theirs: Option<&Value>) -> usize {
    match (ours, theirs) {
        (Some(Value::Object(ours)), Some(Value::Object(theirs))) => {
            // Under `properties`, "description" is a field's name and not prose.
            let is_prose = |key: &str| key == "description" && !path.ends_with(".properties");
            let keys: BTreeSet<_> = ours.keys().chain(theirs.keys()).collect();
            keys.into_iter()
                .filter(|key| !is_prose(key))
                .map(|key| compare(&format!("{path}.{key}"), ours.get(key), theirs.get(key)))
                .sum()
        }
        (Some(Value::Array(ours)), Some(Value::Array(theirs))) => (0..ours.len().max(theirs.len()))
            .map(|index| compare(&format!("{path}[{index}]"), ours.get(index), theirs.get(index)))
            .sum(),
        // k8s-openapi holds bounds as floats, so 0 comes back as 0.0.
        (Some(Value::Number(a)), Some(Value::Number(b))) if a.as_f64() == b.as_f64() => 0,
        _ if ours == theirs => 0,
        _ => {
            let show = |value: Option<&Value>| value.map_or("nothing".into(), Value::to_string);
            println!("{path}: we have {}, Metal3 has {}", show(ours), show(theirs));
            1
        }
    }
}
