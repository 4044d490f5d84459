//! Ironic's API at one microversion.

use serde_json::{Map, Value, json};
use strum::VariantArray;

use super::{Paths, in_json, parameter, path_parameters, values};
use crate::Microversion;
use crate::fields::{Collection, Kind, uses};
use crate::routes::{Action, Content, MOUNTS, Method, Operation, Param, Route};
use crate::shapes::{SHAPES, reference};
use crate::versions::VERSIONS;

/// The document for clients that ask for `version`.
pub fn ironic(version: Microversion) -> Value {
    let mut paths = Paths::default();
    for mount in MOUNTS.iter().filter(|mount| mount.since <= version) {
        for route in mount.routes.iter().filter(|route| route.documented && route.since <= version)
        {
            let parts = ["/v1", mount.path, route.tail].into_iter().filter(|part| !part.is_empty());
            let path = parts.collect::<Vec<_>>().join("/");
            paths.add(route.method, &path, operation(route, &path, version));
        }
    }
    let history = VERSIONS.iter().filter(|(each, _)| *each <= version);
    let history: String = history.map(|(each, summary)| format!("\n- {each}: {summary}")).collect();
    let description = format!("The API of Ironic 39, as pyrite serves it.\n{history}");
    let info = json!({"title": "Ironic", "version": version, "description": description});
    paths.document(info, schemas(version))
}

fn schemas(version: Microversion) -> Map<String, Value> {
    let mut schemas = SHAPES.clone();
    schemas.values_mut().for_each(|schema| values::leave_out_newer(schema, version));
    for &of in Collection::VARIANTS {
        let name = values::name(of);
        schemas.insert(format!("New{name}"), values::new(of, version));
        schemas.insert(format!("{name}Page"), values::page(of));
        schemas.insert(name, values::shown(of, version));
    }
    schemas
}

fn content(content: Content) -> Value {
    in_json(reference(&match content {
        Content::One(of) => values::name(of),
        Content::New(of) => format!("New{}", values::name(of)),
        Content::Page(of) => format!("{}Page", values::name(of)),
        Content::Shape(name) => name.to_owned(),
    }))
}

fn operation(route: &Route, path: &str, version: Microversion) -> Value {
    let in_path = |name: &str| path_parameters(path).any(|own| own == name);
    let mut named: Vec<&Param> = route.params.iter().collect();
    named.retain(|(name, spec)| spec.since <= version && !in_path(name));
    let in_body = route.body.is_none() && !matches!(route.method, Method::Get | Method::Delete);

    let asked = json!({"type": "string", "const": version});
    let mut parameters = vec![parameter(Microversion::HEADER, "header", true, asked)];
    let text = || json!({"type": "string"});
    parameters.extend(path_parameters(path).map(|name| parameter(name, "path", true, text())));
    parameters.extend(named.iter().filter(|_| !in_body).map(|param| query(route, param, version)));

    let mut success = json!({"description": "Done, or begun if the status is 202."});
    if let Some(reply) = route.reply {
        success["content"] = content(reply);
    }
    let refusal = json!({"description": "Refused.", "content": in_json(reference("Error"))});
    let mut operation = json!({
        "summary": route.summary,
        "tags": [path.split('/').nth(2).unwrap_or("versions")],
        "parameters": parameters,
        "responses": {route.status.to_string(): success, "default": refusal},
    });
    if route.operation == Operation::NodePassthru {
        operation["responses"]["202"] = json!({"description": "Begun, by an asynchronous method."});
    }
    if let Operation::Records(of, Action::Patch) = route.operation {
        let fields = values::field_names(of, uses::PATCH, version).join(", ");
        operation["description"] = format!("A path begins with one of: {fields}.").into();
    }
    if let Some(body) = route.body.filter(|_| route.method != Method::Get) {
        operation["requestBody"] = json!({"content": content(body)});
    } else if in_body && !named.is_empty() {
        let property = |(name, spec): &&Param| {
            (name.to_string(), values::property(spec, uses::CREATE, !spec.required))
        };
        let required = named.iter().filter(|(_, spec)| spec.required).map(|(name, _)| *name);
        let body = values::object(named.iter().map(property).collect(), required.collect());
        operation["requestBody"] = json!({"content": in_json(body)});
    }
    operation
}

fn query(route: &Route, (name, spec): &Param, version: Microversion) -> Value {
    let mut schema = values::value(spec, uses::SELECT);
    match (route.operation, *name) {
        (Operation::Records(of, _), "fields") => {
            schema["items"]["enum"] = values::field_names(of, uses::SELECT, version).into();
        }
        (Operation::Records(of, _), "sort_key") => {
            schema["enum"] =
                [vec!["id"], values::field_names(of, uses::SORT, version)].concat().into();
        }
        _ => {}
    }
    let mut parameter = parameter(name, "query", spec.required, schema);
    parameter["description"] = spec.about.into();
    if spec.kind == Kind::Words {
        parameter["explode"] = false.into();
    }
    parameter
}
