//! What the URL of a request to Kubernetes names.

use bytes::Bytes;
use http::{Response, StatusCode, Uri, header};
use pyrite_operator::seam::{Key, Kind};
use serde_json::json;

use crate::kinds::kinds;

#[derive(Debug, PartialEq, Eq)]
pub struct Route {
    /// `None` for one that scenarios cannot name.
    pub kind: Option<Kind>,
    pub plural: String,
    /// Its name is empty for a collection, and its namespace for the whole cluster.
    pub key: Key,
    pub subresource: Option<String>,
}

impl Route {
    /// `None` for discovery and the like.
    pub fn of(uri: &Uri) -> Option<Self> {
        let segments: Vec<_> = uri.path().split('/').filter(|it| !it.is_empty()).collect();
        let (api_version, below) = match segments[..] {
            ["api", version, ref below @ ..] => (version.to_owned(), below),
            ["apis", group, version, ref below @ ..] => (format!("{group}/{version}"), below),
            _ => return None,
        };
        let (namespace, below) = match below {
            ["namespaces", _] | ["namespaces", _, "status" | "finalize"] => ("", below),
            ["namespaces", namespace, below @ ..] => (*namespace, below),
            _ => ("", below),
        };
        let plural = *below.first()?;
        let is_it = |it: &&Kind| it.api_version == api_version && it.plural == plural;
        Some(Self {
            kind: kinds().iter().find(is_it).copied(),
            plural: plural.into(),
            key: Key::new(namespace, below.get(1).copied().unwrap_or_default()),
            subresource: below.get(2).map(ToString::to_string),
        })
    }
}

pub fn parameter(uri: &Uri, name: &str) -> Option<String> {
    let mut pairs = form_urlencoded::parse(uri.query()?.as_bytes());
    pairs.find(|(key, value)| key == name && !value.is_empty()).map(|(_, value)| value.into())
}

/// A refusal, as an API server words it.
pub fn status(code: StatusCode, message: &str) -> Response<Bytes> {
    let reason = code.canonical_reason().unwrap_or_default().replace(' ', "");
    let body = json!({
        "apiVersion": "v1", "kind": "Status", "metadata": {}, "status": "Failure",
        "code": code.as_u16(), "reason": reason, "message": message,
    });
    let mut response = Response::new(Bytes::from(body.to_string()));
    *response.status_mut() = code;
    let json = header::HeaderValue::from_static("application/json");
    response.headers_mut().insert(header::CONTENT_TYPE, json);
    response
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_gives_the_kind_the_object_and_the_subresource() {
        let of = |path: &str| {
            let route = Route::of(&path.parse().unwrap())?;
            Some((route.kind, route.key.to_string(), route.subresource))
        };
        let hosts = "/apis/metal3.io/v1alpha1/namespaces/lab/baremetalhosts";
        let (host, namespace) = (Some(Kind::HOST), Some(Kind::NAMESPACE));
        assert_eq!(of(&format!("{hosts}?watch=1")), Some((host, "lab/".into(), None)));
        let status = Some("status".into());
        assert_eq!(of(&format!("{hosts}/w/status")), Some((host, "lab/w".into(), status)));
        assert_eq!(of("/api/v1/namespaces/lab"), Some((namespace, "/lab".into(), None)));
        assert_eq!(of("/api/v1/namespaces"), Some((namespace, "/".into(), None)));
        assert_eq!(of("/apis/apps/v1/deployments"), Some((None, "/".into(), None)));
        assert_eq!([of("/apis/metal3.io/v1alpha1"), of("/openapi/v3")], [None, None]);
    }
}
