//! Just enough of Keystone v3 for clients that must log in. It accepts anyone.
//!
//! It keeps no state: a token spells out whom it was issued to. Its requests never reach the world,
//! so no password can get into the journal.

use axum::body::Bytes;
use axum::extract::FromRequestParts;
use axum::extract::rejection::BytesRejection;
use axum::response::{IntoResponse, Response};
use axum::routing::{any, get};
use axum::{Json, Router};
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use http::{HeaderMap, Method, StatusCode, Uri};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Hosted;
use crate::{Error, message};

const SUBJECT_TOKEN: &str = "x-subject-token";
/// Clients hold these against their own clock, whatever the simulated time is.
const ISSUED_AT: &str = "2000-01-01T00:00:00.000000Z";
const EXPIRES_AT: &str = "2999-01-01T00:00:00.000000Z";
const REGION: &str = "RegionOne";
/// Keystone's own limit, which also keeps a token short enough for a header.
const MAX_NAME: usize = 255;
const MAX_METHODS: usize = 8;

pub(super) fn routes() -> Router {
    Router::new()
        .route("/identity", get(versions))
        .route("/identity/", get(versions))
        .route("/identity/v3", get(version))
        .route("/identity/v3/", get(version))
        .route("/identity/v3/auth/tokens", get(check).post(log_in))
        .route("/identity/v3/auth/catalog", get(catalog))
        .route("/identity/{*rest}", any(not_served))
        .method_not_allowed_fallback(wrong_method)
}

/// An error in Keystone's envelope.
struct Problem(StatusCode, String);

impl Problem {
    fn field(path: &str, must: &str) -> Self {
        Self(StatusCode::BAD_REQUEST, format!("{path} must be {must}."))
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let Self(status, message) = self;
        let title = status.canonical_reason();
        let error = json!({"code": status.as_u16(), "title": title, "message": message});
        (status, Json(json!({"error": error}))).into_response()
    }
}

/// The URL at which the client reaches Ironic.
struct Base(String);

impl<S: Sync> FromRequestParts<S> for Base {
    type Rejection = Error;

    async fn from_request_parts(head: &mut http::request::Parts, state: &S) -> Result<Self, Error> {
        let world = Hosted::from_request_parts(head, state).await?;
        Ok(Self(world.with(|world| world.address.base(&message::origin(head)))))
    }
}

impl Base {
    fn version(&self) -> Value {
        let media_type = "application/vnd.openstack.identity-v3+json";
        json!({
            "id": "v3.14",
            "status": "stable",
            "updated": "2020-04-07T00:00:00Z",
            "links": [{"rel": "self", "href": format!("{}/identity/v3/", self.0)}],
            "media-types": [{"base": "application/json", "type": media_type}],
        })
    }

    fn catalog(&self) -> Value {
        let services = [("baremetal", "ironic", ""), ("identity", "keystone", "/identity")];
        let entries = services.map(|(kind, name, path)| {
            let endpoints = ["public", "internal", "admin"].map(|interface| {
                json!({
                    "id": format!("{name}-{interface}"),
                    "interface": interface,
                    "region": REGION,
                    "region_id": REGION,
                    "url": format!("{}{path}", self.0),
                })
            });
            json!({"id": name, "name": name, "type": kind, "endpoints": endpoints})
        });
        json!(entries)
    }
}

/// A part of a login. Its errors name the place and never the value, which may be a password.
struct Part<'a> {
    value: &'a Value,
    path: String,
}

impl Part<'_> {
    fn get(&self, key: &str) -> Self {
        Self { value: &self.value[key], path: format!("{}.{key}", self.path) }
    }

    fn object(self) -> Result<Self, Problem> {
        if self.value.is_object() { Ok(self) } else { Err(Problem::field(&self.path, "an object")) }
    }

    /// A name doubles as the ID, and an ID as the name.
    fn name(self) -> Result<String, Problem> {
        let object = self.object()?;
        let name = ["id", "name"].into_iter().find_map(|key| as_name(&object.value[key]));
        let must = format!("given an id or a name of 1 to {MAX_NAME} characters");
        name.ok_or_else(|| Problem::field(&object.path, &must))
    }
}

fn as_name(value: &Value) -> Option<String> {
    let fits = |text: &&str| (1..=MAX_NAME).contains(&text.chars().count());
    value.as_str().filter(fits).map(str::to_owned)
}

#[derive(Serialize, Deserialize)]
enum Scope {
    Project(String),
    Domain(String),
    System,
}

impl Scope {
    /// A login without a scope gets its user's default project.
    fn asked(scope: Part<'_>) -> Result<Option<Self>, Problem> {
        if scope.value.is_null() || scope.value == "unscoped" {
            return Ok(None);
        }
        let scope = scope.object()?;
        let keys = scope.value.as_object().into_iter().flatten().map(|(key, _)| key.as_str());
        Ok(match keys.collect::<Vec<_>>()[..] {
            [] | ["unscoped" | "OS-TRUST:trust"] => None,
            ["project"] => Some(Self::Project(scope.get("project").name()?)),
            ["domain"] => Some(Self::Domain(scope.get("domain").name()?)),
            ["system"] => Some(scope.get("system").object().map(|_| Self::System)?),
            _ => return Err(Problem::field(&scope.path, "one of project, domain or system")),
        })
    }
}

/// All that a token stands for.
#[derive(Serialize, Deserialize)]
struct Grant {
    methods: Vec<String>,
    user: String,
    scope: Scope,
}

impl Grant {
    /// A token from elsewhere is good too.
    fn of(token: &[u8]) -> Self {
        let json = BASE64_URL_SAFE_NO_PAD.decode(token).unwrap_or_default();
        serde_json::from_slice(&json).unwrap_or_else(|_| Self {
            methods: vec!["token".to_owned()],
            user: "admin".to_owned(),
            scope: Scope::Project("admin".to_owned()),
        })
    }

    fn asked(body: &Value) -> Result<Self, Problem> {
        let auth = Part { value: &body["auth"], path: "auth".to_owned() }.object()?;
        let identity = auth.get("identity").object()?;
        let listed = identity.get("methods");
        let methods = listed.value.as_array().filter(|all| (1..=MAX_METHODS).contains(&all.len()));
        let methods = methods.and_then(|all| all.iter().map(as_name).collect::<Option<Vec<_>>>());
        let must = format!("a list of 1 to {MAX_METHODS} names, such as [\"password\"]");
        let methods = methods.ok_or_else(|| Problem::field(&listed.path, &must))?;

        let mut grant = Self::of(identity.value["token"]["id"].as_str().unwrap_or("").as_bytes());
        for method in &methods {
            let user = identity.get(method).object()?.get("user");
            if method == "password" || !user.value.is_null() {
                grant.user = user.name()?;
            }
        }
        let scope = Scope::asked(auth.get("scope"))?.unwrap_or(grant.scope);
        Ok(Self { methods, user: grant.user, scope })
    }

    fn reply(&self, status: StatusCode, token: &[u8], base: &Base, uri: &Uri) -> Response {
        let named = |name: &str| json!({"id": name, "name": name});
        let domain = json!({"id": "default", "name": "Default"});
        let in_domain = |name: &str| json!({"id": name, "name": name, "domain": domain});
        let mut body = json!({
            "methods": self.methods,
            "user": in_domain(&self.user),
            "roles": (["admin", "manager", "member", "reader"].map(named)),
            "audit_ids": ["simulated"],
            "issued_at": ISSUED_AT,
            "expires_at": EXPIRES_AT,
        });
        match &self.scope {
            Scope::Project(name) => body["project"] = in_domain(name),
            Scope::Domain(name) => body["domain"] = named(name),
            Scope::System => body["system"] = json!({"all": true}),
        }
        let mut query = form_urlencoded::parse(uri.query().unwrap_or("").as_bytes());
        if !query.any(|(key, _)| key == "nocatalog") {
            body["catalog"] = base.catalog();
        }
        (status, [(SUBJECT_TOKEN, token)], Json(json!({"token": body}))).into_response()
    }
}

async fn versions(base: Base) -> Response {
    let body = json!({"versions": {"values": [base.version()]}});
    (StatusCode::MULTIPLE_CHOICES, Json(body)).into_response()
}

async fn version(base: Base) -> Json<Value> {
    Json(json!({"version": base.version()}))
}

async fn catalog(base: Base) -> Json<Value> {
    let link = format!("{}/identity/v3/auth/catalog", base.0);
    Json(json!({"catalog": base.catalog(), "links": {"self": link}}))
}

async fn log_in(
    base: Base,
    uri: Uri,
    body: Result<Bytes, BytesRejection>,
) -> Result<Response, Problem> {
    let body = body.map_err(|error| Problem(error.status(), error.body_text()))?;
    let body = serde_json::from_slice(&body)
        .map_err(|error| Problem::field("The body", &format!("JSON: {error}")))?;
    let grant = Grant::asked(&body)?;
    let token = BASE64_URL_SAFE_NO_PAD.encode(json!(grant).to_string());
    Ok(grant.reply(StatusCode::CREATED, token.as_bytes(), &base, &uri))
}

async fn check(base: Base, uri: Uri, headers: HeaderMap) -> Result<Response, Problem> {
    let token = headers.get(SUBJECT_TOKEN).filter(|token| !token.is_empty());
    let token = token.ok_or_else(|| Problem::field("X-Subject-Token", "the token to check"))?;
    Ok(Grant::of(token.as_bytes()).reply(StatusCode::OK, token.as_bytes(), &base, &uri))
}

async fn not_served(uri: Uri) -> Problem {
    let path = uri.path();
    let served = "v3, v3/auth/tokens and v3/auth/catalog";
    Problem(
        StatusCode::NOT_FOUND,
        format!("{path} is not simulated; below /identity are {served}."),
    )
}

async fn wrong_method(method: Method, uri: Uri) -> Problem {
    Problem(StatusCode::METHOD_NOT_ALLOWED, format!("{method} {} is not simulated.", uri.path()))
}
