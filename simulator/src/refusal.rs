//! Why a request was not performed, for Ironic's API and for the admin API.

use std::fmt::Display;

use http::StatusCode;
use serde::{Deserialize, Serialize};

/// An error reply of Ironic's.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Refusal {
    #[serde(with = "status_number")]
    pub status: StatusCode,
    pub sentence: String,
    pub origin: Origin,
}

/// Ironic words its envelope differently before a request has reached a route.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Origin {
    Route,
    Router,
    /// The check that the microversion is in range.
    Version,
    /// The check of a body's size and depth, which uses no envelope.
    Gate,
    /// The check of a login, which has an envelope of its own.
    Login,
}

mod status_number {
    use http::StatusCode;
    use serde::{Deserialize, Deserializer, Serializer, de};

    pub fn serialize<S: Serializer>(status: &StatusCode, output: S) -> Result<S::Ok, S::Error> {
        output.serialize_u16(status.as_u16())
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<StatusCode, D::Error> {
        StatusCode::from_u16(u16::deserialize(input)?).map_err(de::Error::custom)
    }
}

pub(crate) type Refusable<T = ()> = Result<T, Refusal>;

impl Refusal {
    pub fn new(status: StatusCode, sentence: impl Into<String>) -> Self {
        Self { status, sentence: sentence.into(), origin: Origin::Route }
    }

    /// With a status from one of the tables.
    pub fn coded(status: u16, sentence: impl Into<String>) -> Self {
        Self::new(StatusCode::from_u16(status).unwrap_or(StatusCode::BAD_REQUEST), sentence)
    }

    pub fn unrouted(status: StatusCode, sentence: impl Into<String>) -> Self {
        Self { origin: Origin::Router, ..Self::new(status, sentence) }
    }

    pub fn invalid(sentence: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, sentence)
    }

    /// For a request that Ironic fails on with 500. A test that passed here would fail there.
    pub fn crash(what: impl Display) -> Self {
        Self::invalid(format!("Ironic 39 answers 500 to {what}."))
    }

    pub fn conflict(sentence: impl Into<String>) -> Self {
        Self::new(StatusCode::CONFLICT, sentence)
    }

    pub fn not_found(kind: &str, ident: impl Display) -> Self {
        Self::new(StatusCode::NOT_FOUND, format!("{kind} {ident} could not be found."))
    }

    /// For a missing resource that the body names, not the path.
    pub fn in_body(self) -> Self {
        self.with_status(StatusCode::BAD_REQUEST)
    }

    pub fn with_status(self, status: StatusCode) -> Self {
        Self { status, ..self }
    }
}

/// Why the simulator refused a configuration or an admin request. Nothing was changed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The message names the field, and the choices where there are any.
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    NotFound(String),
    #[error("{0}")]
    Conflict(String),
    /// The admin token is missing or wrong.
    #[error("{0}")]
    Unauthorized(String),
    /// A web page is behind the request.
    #[error("{0}")]
    Forbidden(String),
}

impl Error {
    pub(crate) fn field(field: &str, problem: impl Display) -> Self {
        Self::Invalid(format!("{field}: {problem}"))
    }

    pub(crate) fn unknown<C: Display>(
        field: &str,
        value: impl Display,
        choices: impl IntoIterator<Item = C>,
    ) -> Self {
        Self::field(field, format_args!("`{value}` is not one of {}", listed(choices)))
    }

    pub(crate) fn at_path(error: serde_path_to_error::Error<impl Display>) -> Self {
        match error.path().iter().next() {
            Some(_) => Self::field(&error.path().to_string(), error.inner()),
            None => Self::Invalid(error.inner().to_string()),
        }
    }

    /// The same mistake, as a fault of the file that it is in.
    pub(crate) fn in_file(self, path: &std::path::Path) -> Self {
        Self::field(&path.display().to_string(), self)
    }

    /// The same mistake, as seen from the enclosing document.
    pub(crate) fn within(self, place: impl Display) -> Self {
        Self::Invalid(format!("{place}.{self}"))
    }
}

pub(crate) fn listed<C: Display>(choices: impl IntoIterator<Item = C>) -> String {
    choices.into_iter().map(|choice| choice.to_string()).collect::<Vec<_>>().join(", ")
}
