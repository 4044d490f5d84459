//! What the simulator answers matches the OpenAPI documents that it serves.

use std::collections::BTreeSet;

use pyrite_api_spec::Microversion;
use serde_json::{Map, Value, json};

use crate::lab::{Lab, Reply};
use crate::script::{Line, TOUR, lines};

const ADMIN_TOUR: &str = include_str!("tours/admin.txt");

struct Document {
    json: Value,
    /// Checks `{"ID request": .., "ID reply": .., "ID refusal": ..}` for any operations.
    validator: jsonschema::Validator,
}

fn operations(json: &Value) -> impl Iterator<Item = (&str, &str, &Value)> {
    json["paths"].as_object().unwrap().iter().flat_map(|(path, methods)| {
        methods
            .as_object()
            .unwrap()
            .iter()
            .map(|(method, operation)| (&**path, &**method, operation))
    })
}

fn id(operation: &Value) -> &str {
    operation["operationId"].as_str().unwrap()
}

impl Document {
    fn fetch(lab: &Lab, path: &str) -> Self {
        let json = lab.get(path).expect(200);
        let mut parts = Map::new();
        for (_, _, operation) in operations(&json) {
            let responses = operation["responses"].as_object().unwrap();
            let success = responses.values().next().unwrap();
            for (part, holder) in [
                ("request", &operation["requestBody"]),
                ("reply", success),
                ("refusal", &operation["responses"]["default"]),
            ] {
                let schema = holder.pointer("/content/application~1json/schema").cloned();
                let name = format!("{} {part}", id(operation));
                assert!(parts.insert(name, schema.unwrap_or(json!({"type": "null"}))).is_none());
            }
        }
        let schema = json!({"properties": parts, "components": json["components"]});
        Self { validator: jsonschema::draft202012::new(&schema).unwrap(), json }
    }

    /// The operation whose path has the fewest parameters.
    fn operation(&self, line: &Line) -> Option<&Value> {
        let given: Vec<_> = line.path.split('?').next()?.split('/').collect();
        let fits = |path: &str| {
            let own: Vec<_> = path.split('/').collect();
            own.len() == given.len()
                && own.iter().zip(&given).all(|(a, b)| a == b || a.starts_with('{'))
        };
        let found = operations(&self.json)
            .filter(|(path, method, _)| fits(path) && line.method.eq_ignore_ascii_case(method));
        found.min_by_key(|(path, ..)| path.matches('{').count()).map(|(.., operation)| operation)
    }

    /// Returns the operation's ID if it succeeded.
    fn check(&self, line: &Line, reply: Reply) -> Option<String> {
        let (version, succeeded) = (&self.json["info"]["version"], reply.status < 300);
        let Some(operation) = self.operation(line) else {
            assert!(!succeeded, "{line} works at {version}, but is not in the document");
            return None;
        };
        let mut parts = Map::new();
        let part = if succeeded { "reply" } else { "refusal" };
        parts.insert(format!("{} {part}", id(operation)), reply.body);
        if succeeded {
            let stated = operation["responses"].get(reply.status.to_string());
            assert!(stated.is_some(), "{line} gives {} at {version}", reply.status);
            parts.extend(
                (!line.body.is_null())
                    .then(|| (format!("{} request", id(operation)), line.body.clone())),
            );
        }
        if let Err(error) = self.validator.validate(&parts.into()) {
            panic!("{line} at {version}: {error} at {}", error.instance_path());
        }
        succeeded.then(|| id(operation).to_owned())
    }

    /// The IDs of the operations that succeeded.
    fn tour(&self, lab: &Lab, script: &str) -> BTreeSet<String> {
        let mut last = Value::Null;
        let visit = |text| {
            let line = Line::parse(text, &last);
            let reply = lab.call(&line.method, &line.path, line.body.clone());
            last = reply.body.clone();
            let root = self.json["paths"].as_object()?.keys().next()?.split('/').nth(1);
            (line.path.split('/').nth(1) == root).then(|| self.check(&line, reply))?
        };
        lines(script).filter_map(visit).collect()
    }

    fn unvisited(&self, visited: &BTreeSet<String>) -> Vec<&str> {
        operations(&self.json)
            .map(|(.., operation)| id(operation))
            .filter(|id| !visited.contains(*id))
            .collect()
    }
}

fn tour_at(version: Microversion, profiles: &[&str]) -> (Document, BTreeSet<String>) {
    let lab = |profile| {
        let mut lab = Lab::new(&format!(
            "{{profile: {profile}, timing: instant, nodes: 1, node_history: true}}"
        ));
        lab.version = version.to_string().leak();
        lab
    };
    let document =
        Document::fetch(&lab("fake"), &format!("/admin/openapi/ironic.json?version={version}"));
    let visited = profiles.iter().flat_map(|profile| document.tour(&lab(profile), TOUR)).collect();
    (document, visited)
}

#[test]
fn every_route_of_ironic_works_as_the_newest_document_says() {
    let (document, visited) = tour_at(Microversion::NEWEST, &["fake", "metal3"]);
    // Vendor methods can be called in these ways, but no driver has one that is.
    let unoffered = |id: &&str| {
        id.ends_with("vendor_passthru")
            && ["drivers", "put_", "patch_"].iter().any(|part| id.contains(part))
    };
    let unvisited = document.unvisited(&visited).into_iter().filter(|id| !unoffered(id));
    assert_eq!(unvisited.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn replies_at_older_versions_match_their_documents() {
    let mut before = 0;
    for minor in (Microversion::OLDEST.minor()..Microversion::NEWEST.minor()).step_by(8) {
        let (_, visited) = tour_at(Microversion::new(minor), &["fake"]);
        assert!(visited.len() >= before.max(30), "only {} routes work at 1.{minor}", visited.len());
        before = visited.len();
    }
}

#[tokio::test]
async fn every_admin_route_works_as_its_document_says() {
    let lab = Lab::new("nodes: 1");
    let document = Document::fetch(&lab, "/admin/openapi.json");
    lab.rule(json!({"path": "/v1/chassis"}), json!({"pause": true}));
    let held = lab.held("GET", "/v1/chassis", Value::Null);
    let id = lab.get("/admin/requests").expect(200)["requests"][0]["id"].to_string();
    let visited = document.tour(&lab, &ADMIN_TOUR.replace("(held)", &id));
    // These two answer in plain text, and have tests of their own.
    assert_eq!(document.unvisited(&visited), ["healthz", "metrics"]);
    held.await.unwrap().expect(200);
}

#[test]
#[should_panic(expected = "'health' was unexpected")]
fn a_field_from_a_later_version_does_not_pass() {
    let lab = Lab::new("nodes: 1");
    Document::fetch(&lab, "/admin/openapi/ironic.json?version=1.108")
        .tour(&lab, "GET /v1/nodes/node-0");
}

#[test]
fn an_older_ironic_has_no_newer_document() {
    let lab = Lab::new("max_version: 1.50");
    assert_eq!(lab.get("/admin/openapi/ironic.json").body["info"]["version"], "1.50");
    lab.get("/admin/openapi/ironic.json?version=1.51").refused(400, "1.50");
}
