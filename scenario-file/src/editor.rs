//! The JSON Schema that lets editors complete and check scenario files.

use std::collections::BTreeSet;

use pyrite_api_spec::ProvisionState;
use pyrite_operator::crd::HostState;
use schemars::generate::SchemaSettings;
use serde_json::json;
use strum::VariantArray;

use crate::shape::Shape;
use crate::vocabulary::EVENT_REASONS;
use crate::yaml::File;

/// The JSON Schema of a scenario file. `Scenario::parse` checks more.
pub fn json_schema() -> String {
    // Draft 7 is the newest that the common YAML editors follow in full.
    let mut schema =
        SchemaSettings::draft07().into_generator().into_root_schema_for::<File>().to_value();
    let of_nodes = ProvisionState::VARIANTS.iter().map(ToString::to_string);
    let states: BTreeSet<_> =
        of_nodes.chain(HostState::VARIANTS.iter().map(ToString::to_string)).collect();
    let mut spec = Shape::host_spec().json_schema();
    spec["properties"]["image"]["type"] = json!(["object", "string", "null"]);
    let types = &mut schema["definitions"];
    for (owner, field, mut stricter) in [
        ("Check", "status", Shape::host_status().json_schema()),
        ("Check", "event", json!({"enum": EVENT_REASONS})),
        ("Check", "state", json!({"enum": states})),
        ("NewHost", "spec", spec),
    ] {
        let field = &mut types[owner]["properties"][field];
        stricter["description"] = field["description"].take();
        *field = stricter;
    }
    // An editor takes an unquoted 1.110 for a number.
    types["Microversion"]["type"] = json!(["string", "number"]);
    format!("{schema:#}\n")
}
