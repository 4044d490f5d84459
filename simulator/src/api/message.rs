//! Requests and replies as plain values.

use http::header::{ALLOW, CONTENT_TYPE, LOCATION};
use http::{HeaderMap, HeaderValue, Method, StatusCode};
use pyrite_api_spec::{ErrorEnvelope, Fault, Microversion};
use serde::Serialize;
use serde_json::Value;
use uuid::Uuid;

use crate::refusal::{Origin, Refusable, Refusal};

/// The journal keeps no body longer than this, config drive aside.
const MAX_JOURNALLED_BODY: usize = 64 << 10;
const GENERIC_VERSION_HEADER: &str = "openstack-api-version";

pub struct Request {
    pub method: Method,
    /// Percent-decoded.
    pub path: String,
    pub query: Option<String>,
    /// The scheme and host that the client used.
    pub origin: String,
    /// The microversion asked for.
    asked: Option<String>,
    /// Null if there was none.
    body: Refusable<Value>,
    body_length: usize,
}

impl Request {
    pub fn new(head: &http::request::Parts, body: Refusable<&[u8]>) -> Self {
        let header = |name| head.headers.get(name).map(|v| String::from_utf8_lossy(v.as_bytes()));
        let generic = header(GENERIC_VERSION_HEADER).and_then(|services| {
            let mut services = services.split(',').filter_map(|part| part.trim().split_once(' '));
            let own = services.rfind(|(service, _)| service.eq_ignore_ascii_case("baremetal"));
            own.map(|(_, version)| version.to_owned())
        });
        let host = header("host").or_else(|| Some(head.uri.authority()?.as_str().into()));
        let parse = |bytes: &[u8]| match bytes.trim_ascii() {
            [] => Ok(Value::Null),
            json => serde_json::from_slice(json)
                .map_err(|error| Refusal::invalid(format!("The body is not JSON: {error}."))),
        };
        Self {
            method: head.method.clone(),
            path: percent_encoding::percent_decode_str(head.uri.path()).decode_utf8_lossy().into(),
            query: head.uri.query().map(str::to_owned),
            origin: format!("http://{}", host.as_deref().unwrap_or("localhost")),
            asked: generic.or_else(|| header(Microversion::HEADER).map(Into::into)),
            body_length: body.as_ref().map_or(0, |bytes| bytes.len()),
            body: body.and_then(parse),
        }
    }

    /// The path below `/v1`, without outer slashes. Bookmark links leave `/v1` out.
    pub fn resource(&self) -> &str {
        let path = self.path.trim_matches('/');
        if path == "v1" { "" } else { path.strip_prefix("v1/").unwrap_or(path) }
    }

    pub fn version(&self, max: Microversion) -> Refusable<Microversion> {
        let oldest = Microversion::OLDEST;
        match self.asked.as_deref().map(str::trim) {
            None | Some("") => Ok(oldest),
            Some(latest) if latest.eq_ignore_ascii_case("latest") => Ok(max),
            Some(asked) => asked.parse().ok().filter(|v| (oldest..=max).contains(v)).ok_or_else(|| {
                let sentence = format!(
                    "Version {asked} is not supported. The supported version range is: [{oldest}, {max}]."
                );
                Refusal::unrouted(StatusCode::NOT_ACCEPTABLE, sentence)
            }),
        }
    }

    pub fn body(&self) -> Refusable<&Value> {
        self.body.as_ref().map_err(Clone::clone)
    }

    /// The string under `key` in the body.
    pub fn given(&self, key: &str) -> Option<&str> {
        self.body.as_ref().ok()?.get(key)?.as_str().filter(|text| text.len() <= 255)
    }

    pub fn target(&self) -> Option<&str> {
        self.given("target").filter(|_| self.path.contains("/states/"))
    }

    pub fn body_for_journal(&self) -> Option<&Value> {
        let body = self.body.as_ref().ok().filter(|body| body.is_object() || body.is_array())?;
        let drive = || body.get("configdrive").map_or(0, |drive| drive.to_string().len());
        let fits = |spared| self.body_length <= MAX_JOURNALLED_BODY + spared;
        (fits(0) || fits(drive())).then_some(body)
    }
}

pub struct Reply {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
    /// Ironic names no versions when it does not know the path or the method.
    names_versions: bool,
}

impl Reply {
    pub fn empty(status: StatusCode) -> Self {
        Self {
            status,
            headers: HeaderMap::with_capacity(8),
            body: Vec::new(),
            names_versions: true,
        }
    }

    pub fn json(status: StatusCode, body: &impl Serialize) -> Self {
        let mut reply = Self::empty(status);
        reply.body.reserve(4096);
        if serde_json::to_writer(&mut reply.body, body).is_err() {
            return Self::empty(StatusCode::INTERNAL_SERVER_ERROR);
        }
        reply.headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        reply
    }

    pub fn ok(body: &impl Serialize) -> Refusable<Self> {
        Ok(Self::json(StatusCode::OK, body))
    }

    pub fn located(self, url: String) -> Self {
        self.with(LOCATION, url)
    }

    pub fn allowing(self, methods: String) -> Self {
        self.with(ALLOW, methods)
    }

    fn with(mut self, name: http::HeaderName, value: String) -> Self {
        self.headers.extend(HeaderValue::try_from(value).ok().map(|value| (name, value)));
        self
    }

    /// Adds the headers that every reply has.
    pub fn stamp(&mut self, request: &Request, max: Microversion, id: Uuid) {
        let mut add = |name: &'static str, value: String| {
            if let Ok(value) = HeaderValue::try_from(value) {
                self.headers.insert(http::HeaderName::from_static(name), value);
            }
        };
        if self.names_versions {
            add(Microversion::MINIMUM_HEADER, Microversion::OLDEST.to_string());
            add(Microversion::MAXIMUM_HEADER, max.to_string());
            if let Ok(version) = request.version(max) {
                add(Microversion::HEADER, version.to_string());
            }
        }
        let id = format!("req-{id}");
        add("x-openstack-request-id", id.clone());
        add("openstack-request-id", id);
    }
}

impl From<Refusal> for Reply {
    fn from(Refusal { status, sentence, origin }: Refusal) -> Self {
        let fault = match origin {
            Origin::Route => Fault::Api {
                faultcode: if status.is_server_error() { "Server" } else { "Client" }.to_owned(),
                faultstring: sentence,
                debuginfo: None,
            },
            Origin::Router => Fault::Routing {
                code: status.as_u16(),
                title: status.canonical_reason().unwrap_or_default().to_owned(),
                description: sentence,
            },
        };
        let error_message = serde_json::to_string(&fault).unwrap_or_default();
        let unknown = matches!(status, StatusCode::NOT_FOUND | StatusCode::METHOD_NOT_ALLOWED);
        let names_versions = !(unknown && origin == Origin::Router);
        Self { names_versions, ..Self::json(status, &ErrorEnvelope { error_message }) }
    }
}
