//! The custom resources of `metal3.io/v1alpha1`.
//!
//! The JSON matches the Go operator's, so either can take over from the other. An empty string,
//! a zero and `false` mean "absent" and are left out, unless the schema requires the field.
//! Doc comments on structs and fields become the descriptions in the CRDs.

mod choices;
mod hardware;
mod host;
mod schema;
mod status;
mod storage;
#[cfg(test)]
mod tests;

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

pub use self::choices::*;
pub use self::hardware::*;
pub use self::host::*;
pub use self::status::*;
pub use self::storage::*;

/// Every CRD that the operator needs.
pub fn definitions() -> Vec<CustomResourceDefinition> {
    vec![
        schema::definition::<BareMetalHost>(
            "A physical machine, and what should run on it.",
            [
                ("spec", schema::of::<BareMetalHostSpec>()),
                ("status", schema::of::<BareMetalHostStatus>()),
            ],
        ),
        schema::definition::<HardwareData>(
            "What inspection found in the host of the same name.",
            [("spec", schema::of::<HardwareDataSpec>())],
        ),
    ]
}

/// The [`definitions`] as one YAML stream, ready for `kubectl apply`.
#[expect(clippy::expect_used, reason = "the input is fixed, and a test serialises it")]
pub fn definitions_yaml() -> String {
    let document = |crd| serde_saphyr::to_string(crd).expect("a CRD is plain data");
    definitions().iter().map(|crd| format!("---\n{}", document(crd))).collect()
}

/// Reads a stored object. An error names the field at fault.
///
/// The API server admits an object without a `spec`, which reads as an empty one.
pub fn parse<T: DeserializeOwned>(
    object: &Value,
) -> Result<T, serde_path_to_error::Error<serde_json::Error>> {
    match object {
        Value::Object(fields) if !fields.contains_key("spec") => {
            let mut fields = fields.clone();
            fields.insert("spec".into(), json!({}));
            serde_path_to_error::deserialize(Value::Object(fields))
        }
        _ => serde_path_to_error::deserialize(object),
    }
}

/// Go's `omitempty`.
fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Go cannot leave a struct out, and writes an empty one in its place.
fn none_if_empty<'de, D, T>(deserializer: D) -> Result<Option<T>, D::Error>
where
    D: serde::Deserializer<'de>,
    T: serde::Deserialize<'de> + Default + PartialEq,
{
    let value: Option<T> = serde::Deserialize::deserialize(deserializer)?;
    Ok(value.filter(|value| !is_default(value)))
}
