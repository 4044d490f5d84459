//! Ironic as a tower service, and the one that speaks HTTP.

use std::time::Duration;

use bytes::Bytes;
use http::{Request, Response};
use tower::BoxError;
use tower::util::BoxCloneSyncService;
use url::Url;

use crate::tls::{self, Identity, InvalidTls, Trust};

/// Takes a request whose URI is a path that starts with `/v1`. It must never retry.
pub type Transport = BoxCloneSyncService<Request<Bytes>, Response<Bytes>, BoxError>;

/// All that it takes to talk to one Ironic. It has no `Debug`, because it holds secrets.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Connection {
    /// With or without `/v1/`.
    pub endpoint: String,
    /// For each request, from connecting to the end of the reply.
    pub timeout: Duration,
    /// A user name and password for basic authentication.
    pub login: Option<(String, String)>,
    pub trust: Trust,
    pub identity: Option<Identity>,
}

impl Connection {
    pub fn new(endpoint: String, timeout: Duration) -> Self {
        Self { endpoint, timeout, login: None, trust: Trust::System, identity: None }
    }
}

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum InvalidConnection {
    #[error("{0}; write the endpoint like http://127.0.0.1:6385")]
    Endpoint(String),
    #[error(transparent)]
    Tls(#[from] InvalidTls),
    #[error(transparent)]
    Client(#[from] reqwest::Error),
}

pub fn http_transport(connection: &Connection) -> Result<Transport, InvalidConnection> {
    let root = root_of(&connection.endpoint)?;
    let client = reqwest::Client::builder()
        .timeout(connection.timeout)
        // Ironic closes a connection after ten idle seconds, and a request may cross that.
        .pool_idle_timeout(Duration::from_secs(4))
        .retry(reqwest::retry::never())
        .redirect(reqwest::redirect::Policy::none())
        .user_agent(concat!("pyrite/", env!("CARGO_PKG_VERSION")));
    let client = if root.starts_with("https:") {
        let config = tls::client_config(&connection.trust, connection.identity.as_ref())?;
        client.tls_backend_preconfigured(config)
    } else {
        // Otherwise it would load the system's authorities, and fail where there are none.
        client.tls_certs_only([])
    };
    let (client, login) = (client.build()?, connection.login.clone());
    Ok(Transport::new(tower::service_fn(move |request: Request<Bytes>| {
        let (mut head, body) = request.into_parts();
        if login.is_some() {
            head.headers.remove(http::header::AUTHORIZATION);
        }
        let url = format!("{root}{}", head.uri);
        let mut request = client.request(head.method, url).headers(head.headers).body(body);
        if let Some((username, password)) = &login {
            request = request.basic_auth(username, Some(password));
        }
        async move {
            let reply = request.send().await?;
            let (status, headers) = (reply.status(), reply.headers().clone());
            let mut response = Response::new(reply.bytes().await?);
            (*response.status_mut(), *response.headers_mut()) = (status, headers);
            Ok(response)
        }
    })))
}

/// The endpoint without `/v1/`.
pub fn root_of(endpoint: &str) -> Result<String, InvalidConnection> {
    let refuse = |why: &str| Err(InvalidConnection::Endpoint(why.to_owned()));
    let url = match Url::parse(endpoint.trim()) {
        Ok(url) => url,
        Err(error) => return refuse(&error.to_string()),
    };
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
