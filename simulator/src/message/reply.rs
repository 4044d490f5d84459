//! A reply as a plain value.

use std::sync::LazyLock;

use bytes::Bytes;
use http::header::{ALLOW, CONTENT_TYPE, LOCATION, WWW_AUTHENTICATE};
use http::{HeaderMap, HeaderName, HeaderValue, StatusCode};
use pyrite_api_spec::{ErrorEnvelope, Fault, Microversion};
use serde::Serialize;
use uuid::Uuid;

use super::request::{Request, VERSION_HEADER};
use crate::message::Passage;
use crate::refusal::{Origin, Refusable, Refusal};

const CHALLENGE: &str = r#"Basic realm="Baremetal API""#;
const MINIMUM_HEADER: HeaderName = HeaderName::from_static(Microversion::MINIMUM_HEADER);
const MAXIMUM_HEADER: HeaderName = HeaderName::from_static(Microversion::MAXIMUM_HEADER);
const ID_HEADER: HeaderName = HeaderName::from_static("x-openstack-request-id");
const GENERIC_ID_HEADER: HeaderName = HeaderName::from_static("openstack-request-id");

pub struct Reply {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Bytes,
    /// In a proxy: this is no reply, but the rules' leave to pass the request on.
    pub passage: Option<Passage>,
    stamps: Stamps,
}

/// The usual headers that a reply has, which tells how far into Ironic its request got.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stamps {
    None,
    RequestId,
    Versions,
}

impl Reply {
    pub fn empty(status: StatusCode) -> Self {
        Self {
            status,
            headers: HeaderMap::with_capacity(8),
            body: Bytes::new(),
            passage: None,
            stamps: Stamps::Versions,
        }
    }

    pub fn json(status: StatusCode, body: &impl Serialize) -> Self {
        match serde_json::to_vec(body) {
            Ok(body) => Self::written(status, body.into()),
            Err(_) => Self::empty(StatusCode::INTERNAL_SERVER_ERROR),
        }
    }

    pub fn written(status: StatusCode, body: Bytes) -> Self {
        let mut reply = Self { body, ..Self::empty(status) };
        reply.headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        reply
    }

    pub fn ok(body: &impl Serialize) -> Refusable<Self> {
        Ok(Self::json(StatusCode::OK, body))
    }

    /// The answer to `OPTIONS`, which allows no other origin.
    pub fn preflight() -> Self {
        Self { stamps: Stamps::None, ..Self::empty(StatusCode::OK) }
    }

    pub fn located(self, url: String) -> Self {
        self.with(LOCATION, url)
    }

    pub fn allowing(self, methods: String) -> Self {
        self.with(ALLOW, methods)
    }

    fn with(mut self, name: HeaderName, value: String) -> Self {
        self.headers.extend(HeaderValue::try_from(value).ok().map(|value| (name, value)));
        self
    }

    /// Adds the headers that every reply has.
    pub fn stamp(&mut self, request: &Request, max: Microversion, id: Uuid) {
        let mut add = |name: HeaderName, value: Option<HeaderValue>| {
            if let Some(value) = value {
                self.headers.insert(name, value);
            }
        };
        let version = request.version(max);
        if self.stamps == Stamps::Versions && (version.is_ok() || !request.is_unnumbered(max)) {
            add(MINIMUM_HEADER, spelled(Microversion::OLDEST));
            add(MAXIMUM_HEADER, spelled(max));
            add(VERSION_HEADER, version.ok().and_then(spelled));
        }
        if self.stamps >= Stamps::RequestId {
            let id = ["req-", id.hyphenated().encode_lower(&mut Uuid::encode_buffer())].concat();
            let id = HeaderValue::try_from(id).ok();
            add(ID_HEADER, id.clone().filter(|_| max >= Microversion::REQUEST_ID));
            add(GENERIC_ID_HEADER, id);
        }
    }
}

/// Nearly every reply names three versions, so the known ones are written out only once.
fn spelled(version: Microversion) -> Option<HeaderValue> {
    static KNOWN: LazyLock<Vec<String>> = LazyLock::new(|| {
        (0..=Microversion::NEWEST.minor()).map(|it| Microversion::new(it).to_string()).collect()
    });
    match KNOWN.get(usize::from(version.minor())) {
        Some(text) => Some(HeaderValue::from_static(text)),
        None => version.to_string().try_into().ok(),
    }
}

impl From<Refusal> for Reply {
    fn from(Refusal { status, sentence, origin }: Refusal) -> Self {
        let faultcode = if status.is_server_error() { "Server" } else { "Client" }.to_owned();
        let fault = match origin {
            Origin::Route => Fault::Api { faultcode, faultstring: sentence, debuginfo: None },
            Origin::Router | Origin::Version => Fault::Routing {
                code: status.as_u16(),
                title: status.canonical_reason().unwrap_or_default().to_owned(),
                description: sentence,
            },
            Origin::Login => {
                let error = serde_json::json!({"message": sentence, "code": status.as_u16()});
                let reply = Self::json(status, &serde_json::json!({"error": error}));
                let reply = Self { stamps: Stamps::RequestId, ..reply };
                return match status {
                    StatusCode::UNAUTHORIZED => reply.with(WWW_AUTHENTICATE, CHALLENGE.to_owned()),
                    _ => reply,
                };
            }
            Origin::Gate => {
                let bare = serde_json::json!({"faultcode": faultcode, "faultstring": sentence});
                return Self { stamps: Stamps::RequestId, ..Self::json(status, &bare) };
            }
        };
        let error_message = serde_json::to_string(&fault).unwrap_or_default();
        let stamps = if origin == Origin::Router { Stamps::RequestId } else { Stamps::Versions };
        Self { stamps, ..Self::json(status, &ErrorEnvelope { error_message }) }
    }
}
