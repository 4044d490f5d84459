//! The simulator's admin API.

use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

use super::{Paths, in_json, parameter, path_parameters};
use crate::admin::routes::{Mistake, ROUTES};

pub fn admin() -> Value {
    let settings = SchemaSettings::draft2020_12();
    let mut generator =
        settings.with(|s| s.definitions_path = "/components/schemas".into()).into_generator();
    let mistake = in_json(generator.subschema_for::<Mistake>().into());
    let mut paths = Paths::default();
    for route in ROUTES {
        let in_path = |name| parameter(name, "path", true, json!({"type": "string"}));
        let mut parameters: Vec<_> = path_parameters(route.path).map(in_path).collect();
        let query =
            route.query.map(|describe| describe(&mut generator).to_value()).unwrap_or_default();
        for (name, schema) in query["properties"].as_object().into_iter().flatten() {
            parameters.push(parameter(name, "query", false, schema.clone()));
        }
        let mut success = json!({"description": "Done."});
        if let Some(describe) = route.reply {
            success["content"] = in_json(describe(&mut generator).into());
        }
        let refusal = json!({"description": "Refused.", "content": mistake});
        let responses = json!({route.status.to_string(): success, "default": refusal});
        let mut operation =
            json!({"summary": route.summary, "parameters": parameters, "responses": responses});
        if let Some(describe) = route.body {
            operation["requestBody"] = json!({"content": in_json(describe(&mut generator).into())});
        }
        paths.add(route.method, route.path, operation);
    }
    let info = json!({"title": "pyrite's admin API", "version": env!("CARGO_PKG_VERSION")});
    paths.document(info, generator.take_definitions(true))
}
