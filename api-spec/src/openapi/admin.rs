//! The simulator's admin API.

use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

use super::{Paths, in_json, parameter, path_parameters};
use crate::admin::routes::{Mistake, Operation, ROUTES};

/// The routes beside `/admin` that need no token.
const PUBLIC: [(&str, &str, &str); 2] = [
    ("healthz", "Check that the simulator is up", "text/plain"),
    ("metrics", "Read the metrics, in Prometheus's format", "text/plain"),
];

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
        let mut responses = json!({route.status.to_string(): success, "default": refusal});
        if route.operation == Operation::CreateSandbox {
            responses["200"] = success;
            responses["200"]["description"] = "It exists already, and is unchanged.".into();
        }
        let mut operation =
            json!({"summary": route.summary, "parameters": parameters, "responses": responses});
        if let Some(describe) = route.body {
            operation["requestBody"] = json!({"content": in_json(describe(&mut generator).into())});
        }
        paths.add(route.method, route.path, operation);
    }
    for (name, summary, media_type) in PUBLIC {
        let success = json!({"description": "Done.", "content": {media_type: {}}});
        let responses = json!({"200": success});
        let get = json!({"operationId": name, "summary": summary, "security": [], "responses": responses});
        paths.0.insert(format!("/{name}"), json!({"get": get}));
    }
    let info = json!({"title": "pyrite's admin API", "version": env!("CARGO_PKG_VERSION")});
    let mut document = paths.document(info, generator.take_definitions(true));
    let bearer = json!({"type": "http", "scheme": "bearer"});
    document["components"]["securitySchemes"] = json!({"token": bearer});
    // The token is needed only where the simulator was given one.
    document["security"] = json!([{}, {"token": []}]);
    let variables = json!({"name": {"default": "example"}});
    let sandbox = json!({"url": "/sandboxes/{name}", "variables": variables});
    document["servers"] = json!([{"url": "/"}, sandbox]);
    document
}
