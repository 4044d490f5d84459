//! A request as a plain value.

use std::borrow::Cow;
use std::sync::LazyLock;

use http::header::{ACCEPT, CONTENT_TYPE, HOST};
use http::{HeaderName, Method, StatusCode};
use pyrite_api_spec::Microversion;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::gate;
use crate::message::Subject;
use crate::refusal::{Origin, Refusable, Refusal};
use crate::resource::parse_numeral;

/// The journal keeps no body longer than this, config drive aside.
const MAX_JOURNALLED_BODY: usize = 64 << 10;
pub const VERSION_HEADER: HeaderName = HeaderName::from_static(Microversion::HEADER);
const GENERIC_VERSION_HEADER: HeaderName = HeaderName::from_static("openstack-api-version");
/// Ironic 25 was the first to read it.
const GENERIC_HEADER_SINCE: Microversion = Microversion::JSON_SUFFIX_IS_NAME;

/// A snapshot holds those that a rule has not yet let through.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Request {
    #[serde(with = "crate::as_text")]
    pub method: Method,
    /// Percent-decoded.
    pub path: String,
    pub query: Option<String>,
    /// The scheme and host that the client used.
    pub origin: String,
    /// The microversion in Ironic's own header, and in that of all OpenStack services.
    #[serde(rename = "version")]
    asked: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    asked_of_service: Option<String>,
    /// Whether a final `.json` is no part of the path, as it was for old clients.
    pub has_suffix: bool,
    accepts_json: bool,
    encoding: Encoding,
    body: Body,
    pub body_length: usize,
    /// Why the request does not get as far as Ironic, such as a wrong login.
    #[serde(skip)]
    pub denial: Option<Refusal>,
    /// In a proxy: the node of the Ironic behind it that this is about.
    #[serde(skip)]
    pub relayed: Option<Subject>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Body {
    Absent,
    Json(Value),
    Unread(Refusal),
}

/// Among a request's extensions, it says that the request came over TLS.
#[derive(Clone, Copy)]
pub struct Secured;

/// A request has few headers, and Ironic's long names take longer to hash than to seek.
fn header(head: &http::request::Parts, name: HeaderName) -> Option<Cow<'_, str>> {
    let found = head.headers.iter().find(|(own, _)| **own == name);
    found.map(|(_, value)| String::from_utf8_lossy(value.as_bytes()))
}

/// The scheme and host that the client used.
pub fn origin(head: &http::request::Parts) -> String {
    let host = header(head, HOST).or_else(|| Some(head.uri.authority()?.as_str().into()));
    let scheme = if head.extensions.get::<Secured>().is_some() { "https" } else { "http" };
    [scheme, "://", host.as_deref().unwrap_or("localhost")].concat()
}

/// What the client says that the body is. Ironic takes named arguments from it accordingly.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Encoding {
    Json,
    Form(Vec<(String, Value)>),
    Other,
}

fn pairs(text: &[u8]) -> impl Iterator<Item = (String, Value)> {
    form_urlencoded::parse(text).map(|(name, value)| (name.into(), value.into()))
}

fn numbers(version: &str) -> Option<(i64, i64)> {
    let (major, minor) = version.split_once('.')?;
    parse_numeral(major).zip(parse_numeral(minor))
}

impl Request {
    pub fn new(head: &http::request::Parts, body: Refusable<&[u8]>) -> Self {
        let generic = header(head, GENERIC_VERSION_HEADER).and_then(|services| {
            let mut services = services.split(',').filter_map(|part| part.trim().split_once(' '));
            let own = services.rfind(|(service, _)| service.eq_ignore_ascii_case("baremetal"));
            own.map(|(_, version)| version.to_owned())
        });
        let legacy = header(head, VERSION_HEADER);
        let legacy = legacy.as_deref().and_then(|versions| versions.rsplit(',').next());
        let path = percent_encoding::percent_decode_str(head.uri.path()).decode_utf8_lossy();
        let before_names = 1..i64::from(Microversion::JSON_SUFFIX_IS_NAME.minor());
        let content_type = header(head, CONTENT_TYPE).unwrap_or_default();
        let media_type = content_type.split(';').next().unwrap_or_default().trim();
        let is_form = media_type == "application/x-www-form-urlencoded"
            || (media_type.is_empty() && head.method == Method::POST);
        let body = body.and_then(|bytes| {
            gate::check_size(&path, bytes)?;
            if is_form { gate::check_pairs(bytes).map(|()| bytes) } else { Ok(bytes) }
        });
        let bytes = body.as_deref().unwrap_or_default();
        let parse = |bytes| {
            if content_type.contains("json") {
                gate::check_json(bytes)?;
            }
            gate::check_reserved(bytes).map_err(|why| Refusal::invalid(format!("{why}.")))?;
            serde_json::from_slice(bytes)
                .map_err(|error| Refusal::invalid(format!("The body is not JSON: {error}.")))
        };
        Self {
            method: head.method.clone(),
            has_suffix: path.trim_end_matches('/').ends_with(".json")
                && legacy.and_then(numbers).is_some_and(|(_, minor)| before_names.contains(&minor)),
            path: path.into_owned(),
            query: head.uri.query().map(str::to_owned),
            origin: origin(head),
            asked: legacy.map(Into::into),
            asked_of_service: generic,
            accepts_json: header(head, ACCEPT).is_none_or(|types| {
                let offers = ["application/json", "application/*", "*/*"];
                !types.contains('/') || offers.iter().any(|offer| types.contains(offer))
            }),
            encoding: match media_type {
                "application/json" => Encoding::Json,
                _ if is_form => Encoding::Form(pairs(bytes).collect()),
                _ => Encoding::Other,
            },
            body_length: bytes.len(),
            body: match body.clone() {
                Ok([]) => Body::Absent,
                sent => sent.and_then(parse).map_or_else(Body::Unread, Body::Json),
            },
            denial: None,
            relayed: None,
        }
    }

    /// The path below `/v1`, without outer slashes. Bookmark links leave `/v1` out.
    pub fn resource(&self) -> &str {
        let path = self.path.trim_matches('/');
        let path = path.strip_suffix(".json").filter(|_| self.has_suffix).unwrap_or(path);
        if path == "v1" { "" } else { path.strip_prefix("v1/").unwrap_or(path) }
    }

    fn asked(&self, max: Microversion) -> Option<&str> {
        let generic = self.asked_of_service.as_deref().filter(|_| max >= GENERIC_HEADER_SINCE);
        generic.or(self.asked.as_deref())
    }

    /// Whether it asks for a version by a word, or by nonsense.
    pub fn is_unnumbered(&self, max: Microversion) -> bool {
        self.asked(max).is_some_and(|asked| !asked.is_empty() && numbers(asked).is_none())
    }

    pub fn is_for_root(&self) -> bool {
        self.path.trim_matches('/').is_empty()
    }

    pub fn version(&self, max: Microversion) -> Refusable<Microversion> {
        let oldest = Microversion::OLDEST;
        let asked = match self.asked(max).map(str::trim) {
            None | Some("") => return Ok(oldest),
            Some(latest) if latest.eq_ignore_ascii_case("latest") => return Ok(max),
            Some(asked) => asked,
        };
        let refusal = |origin| {
            let sentence = format!(
                "Version {asked} is not supported. The supported version range is: [{oldest}, {max}]."
            );
            let origin = if self.is_for_root() { Origin::Route } else { origin };
            Refusal { status: StatusCode::NOT_ACCEPTABLE, sentence, origin }
        };
        let (major, minor) = numbers(asked).ok_or_else(|| refusal(Origin::Router))?;
        let version = u16::try_from(minor).ok().filter(|_| major == 1).map(Microversion::new);
        version.filter(|v| (oldest..=max).contains(v)).ok_or_else(|| refusal(Origin::Version))
    }

    /// Refuses what Ironic turns away before it looks for a route.
    pub fn check_form(&self, max: Microversion) -> Refusable {
        if self.path.trim_end_matches('/').ends_with(".json") && self.is_unnumbered(max) {
            return Err(Refusal::crash(
                "a path that ends in .json, unless the version is a number",
            ));
        }
        if let Body::Unread(unread) = &self.body
            && (unread.origin == Origin::Gate
                || unread.origin == Origin::Router && self.method != Method::GET)
        {
            return Err(unread.clone());
        }
        let query = percent_encoding::percent_decode_str(self.query.as_deref().unwrap_or_default());
        gate::check_utf8(&Cow::from(query))
    }

    /// Refuses JSON that is sent as a form, as `curl -d` does, and a client that takes no JSON.
    pub fn check_types(&self) -> Refusable {
        let is_form = matches!(self.encoding, Encoding::Form(_)) && self.method != Method::GET;
        if is_form && matches!(self.body, Body::Json(_)) {
            return Err(Refusal::invalid("Send JSON with Content-Type: application/json."));
        }
        let refusal = || Refusal::unrouted(StatusCode::NOT_ACCEPTABLE, "Replies are only in JSON.");
        self.accepts_json.then_some(()).ok_or_else(refusal)
    }

    /// The query's arguments, and those in a body that the route does not take as a whole.
    pub fn named_arguments(&self, takes_body: bool) -> Vec<(String, Value)> {
        let query = pairs(self.query.as_deref().unwrap_or_default().as_bytes());
        let in_body = match (&self.encoding, &self.body) {
            _ if self.method == Method::GET => Vec::new(),
            (Encoding::Form(pairs), _) => pairs.clone(),
            (Encoding::Json, Body::Json(Value::Object(entries))) if !takes_body => {
                entries.clone().into_iter().collect()
            }
            _ => Vec::new(),
        };
        let shadowed =
            |name: &str| takes_body && self.body().is_ok_and(|body| body.get(name).is_some());
        query.filter(|(name, _)| !shadowed(name)).chain(in_body).collect()
    }

    /// No body counts as an empty object.
    pub fn body(&self) -> Refusable<&Value> {
        static EMPTY: LazyLock<Value> = LazyLock::new(|| Map::new().into());
        match &self.body {
            Body::Absent => Ok(&EMPTY),
            Body::Json(body) => Ok(body),
            Body::Unread(refusal) => Err(refusal.clone()),
        }
    }

    /// The string under `key` in the body.
    pub fn given(&self, key: &str) -> Option<&str> {
        self.body().ok()?.get(key)?.as_str().filter(|text| text.len() <= 255)
    }

    pub fn target(&self) -> Option<&str> {
        self.given("target").filter(|_| self.path.contains("/states/"))
    }

    pub fn body_for_journal(&self) -> Option<&Value> {
        let Body::Json(body @ (Value::Object(_) | Value::Array(_))) = &self.body else {
            return None;
        };
        let drive = || body.get("configdrive").map_or(0, |drive| drive.to_string().len());
        let fits = |spared| self.body_length <= MAX_JOURNALLED_BODY + spared;
        (fits(0) || fits(drive())).then_some(body)
    }
}
