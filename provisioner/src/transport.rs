//! Ironic as a tower service, and the one that speaks HTTP.

use std::time::Duration;

use bytes::Bytes;
use http::{Request, Response};
use tower::BoxError;
use tower::util::BoxCloneSyncService;
use url::Url;

/// Takes a request whose URI is a path that starts with `/v1`. It must never retry.
pub type Transport = BoxCloneSyncService<Request<Bytes>, Response<Bytes>, BoxError>;

#[derive(Debug, thiserror::Error)]
#[error("{0}; write the endpoint like http://127.0.0.1:6385")]
pub struct InvalidEndpoint(String);

/// A transport to `endpoint`, given with or without `/v1/`.
pub fn http_transport(endpoint: &str, timeout: Duration) -> Result<Transport, InvalidEndpoint> {
    let root = root_of(endpoint)?;
    let client = reqwest::Client::builder()
        .timeout(timeout)
        .retry(reqwest::retry::never())
        .redirect(reqwest::redirect::Policy::none())
        .user_agent(concat!("pyrite/", env!("CARGO_PKG_VERSION")))
        .build()
        .map_err(|error| InvalidEndpoint(error.to_string()))?;
    Ok(Transport::new(tower::service_fn(move |request: Request<Bytes>| {
        let (head, body) = request.into_parts();
        let url = format!("{root}{}", head.uri);
        let request = client.request(head.method, url).headers(head.headers).body(body);
        async move {
            let reply = request.send().await?;
            let (status, headers) = (reply.status(), reply.headers().clone());
            let mut response = Response::new(reply.bytes().await?);
            (*response.status_mut(), *response.headers_mut()) = (status, headers);
            Ok(response)
        }
    })))
}

fn root_of(endpoint: &str) -> Result<String, InvalidEndpoint> {
    let refuse = |why: &str| Err(InvalidEndpoint(why.to_owned()));
    let url = Url::parse(endpoint.trim()).map_err(|error| InvalidEndpoint(error.to_string()))?;
    if !matches!(url.scheme(), "http" | "https") {
        return refuse("the scheme must be http or https");
    }
    if !url.username().is_empty() || url.password().is_some() {
        return refuse("a user name or password in the URL would reach the logs");
    }
    if url.query().is_some() || url.fragment().is_some() {
        return refuse("it cannot have a query or fragment");
    }
    let root = url.as_str().trim_end_matches('/');
    let versioned = url.path().trim_end_matches('/').ends_with("/v1");
    Ok(root.strip_suffix("/v1").filter(|_| versioned).unwrap_or(root).to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_version_suffix_is_optional() {
        for (endpoint, root) in [
            ("http://ironic.test:6385", "http://ironic.test:6385"),
            ("http://ironic.test:6385/v1", "http://ironic.test:6385"),
            ("https://[::1]/sandboxes/a/v1/", "https://[::1]/sandboxes/a"),
            ("http://v1", "http://v1"),
        ] {
            assert_eq!(root_of(endpoint).unwrap(), root);
        }
    }

    #[test]
    fn a_bad_endpoint_is_refused_without_being_quoted() {
        for endpoint in ["ironic.test:6385", "", "http://admin:hunter2@ironic.test"] {
            assert!(!root_of(endpoint).unwrap_err().to_string().contains("hunter2"));
        }
    }
}
