//! The parts of an admin request, with mistakes in them named.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::{FromRequest, FromRequestParts, Request};
use serde::de::DeserializeOwned;

use super::{Hosted, Site};
use crate::Error;

/// A JSON body, whatever its content type, so that a bare `curl -d` works. None counts as `{}`.
pub struct Body<T>(pub T);

impl<T: DeserializeOwned, S: Sync + Send> FromRequest<S> for Body<T> {
    type Rejection = Error;

    async fn from_request(request: Request, state: &S) -> Result<Self, Error> {
        let bytes = Bytes::from_request(request, state).await;
        let bytes = bytes.map_err(|error| Error::field("body", error.body_text()))?;
        // `curl -d @FILE` sends a byte-order mark along.
        let json = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
        let json = if json.trim_ascii().is_empty() { b"{}" } else { json };
        // Serde would read a list as a struct's fields in order.
        if !json.trim_ascii_start().starts_with(b"{") {
            return Err(Error::field("body", "must be a JSON object, in UTF-8"));
        }
        crate::message::check_reserved(json).map_err(|why| Error::field("body", why))?;
        let (value, end) = crate::json::from_text(json).map_err(Error::at_path)?;
        end.map_err(|error| Error::field("body", error))?;
        Ok(Self(value))
    }
}

pub struct Query<T>(pub T);

impl<T: DeserializeOwned, S: Sync> FromRequestParts<S> for Query<T> {
    type Rejection = Error;

    async fn from_request_parts(head: &mut http::request::Parts, _: &S) -> Result<Self, Error> {
        let query = axum::extract::Query::try_from_uri(&head.uri);
        query.map(|query| Self(query.0)).map_err(|error| Error::Invalid(error.body_text()))
    }
}

pub struct Path(pub String);

impl<S: Send + Sync> FromRequestParts<S> for Path {
    type Rejection = Error;

    async fn from_request_parts(head: &mut http::request::Parts, state: &S) -> Result<Self, Error> {
        let path = axum::extract::Path::from_request_parts(head, state).await;
        path.map(|path| Self(path.0)).map_err(|error| Error::field("path", error.body_text()))
    }
}

fn extension<T: Clone + Send + Sync + 'static>(head: &http::request::Parts) -> Result<T, Error> {
    head.extensions.get().cloned().ok_or_else(|| Error::NotFound("there is no world".to_owned()))
}

impl<S: Sync> FromRequestParts<S> for Hosted {
    type Rejection = Error;

    async fn from_request_parts(head: &mut http::request::Parts, _: &S) -> Result<Self, Error> {
        extension(head)
    }
}

/// The simulator's worlds, for a request that is not inside a sandbox.
pub struct Outside {
    pub site: Arc<Site>,
    /// The scheme and host that the client used.
    pub origin: String,
}

impl<S: Sync> FromRequestParts<S> for Outside {
    type Rejection = Error;

    async fn from_request_parts(head: &mut http::request::Parts, _: &S) -> Result<Self, Error> {
        let site: Arc<Site> = extension(head)?;
        if !site.main.is(&extension(head)?) {
            let sentence = "a sandbox has no sandboxes; leave /sandboxes/NAME out of the URL";
            return Err(Error::NotFound(sentence.to_owned()));
        }
        Ok(Self { site, origin: crate::message::origin(head) })
    }
}
