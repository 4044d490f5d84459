use http::StatusCode;
use pyrite_api_spec::ErrorEnvelope;

/// Why a request to Ironic did not succeed, sorted by what the caller should do about it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("not found: {0}")]
    NotFound(String),
    /// 409, whatever the cause. Look again, and decide again.
    #[error("Ironic is busy: {0}")]
    Busy(String),
    /// Ironic understood and said no. The same request will get the same answer.
    #[error("Ironic refused: {0}")]
    Refused(String),
    /// Ironic broke off with an error of its own or of the BMC's. A write may have landed.
    #[error("Ironic failed: {0}")]
    Failed(String),
    /// No usable answer. A write may have landed all the same.
    #[error("Ironic is unavailable: {0}")]
    Unavailable(String),
}

/// A proxy's error page can be long, and ends up in logs and statuses.
const LONGEST_MESSAGE: usize = 1000;

/// Refusals that go on to quote the data at fault, which came from a Secret.
const QUOTING_SECRETS: [&str; 3] =
    ["Invalid network_data", "Invalid configdrive", "Failed to create subscription"];

impl Error {
    /// Whether a write that met this may yet take effect, at any later time.
    pub fn leaves_fate_unknown(&self) -> bool {
        matches!(self, Self::Failed(_) | Self::Unavailable(_))
    }

    pub(crate) fn from_reply(status: StatusCode, body: &[u8]) -> Self {
        if status == StatusCode::UNAUTHORIZED {
            return Self::Unavailable("HTTP 401: the login is missing or wrong".into());
        }
        let Ok(envelope) = serde_json::from_slice::<ErrorEnvelope>(body) else {
            // A 404 from a proxy in front of Ironic says nothing about any node.
            return Self::Unavailable(format!("HTTP {status}, without Ironic's error body"));
        };
        let sentence = envelope.into_sentence();
        let sentence = match QUOTING_SECRETS.into_iter().find(|start| sentence.contains(start)) {
            Some(start) => format!("{start}; the details are in Ironic's log"),
            None => crate::quote(&sentence, LONGEST_MESSAGE),
        };
        match status.as_u16() {
            404 => Self::NotFound(sentence),
            409 => Self::Busy(sentence),
            400 | 403 | 405 | 406 | 413 | 422 => Self::Refused(sentence),
            500 => Self::Failed(sentence),
            _ => Self::Unavailable(format!("HTTP {status}: {sentence}")),
        }
    }
}

/// Turns "not found" into an ordinary answer.
pub(crate) fn found<T>(reply: Result<T, Error>) -> Result<Option<T>, Error> {
    match reply {
        Ok(value) => Ok(Some(value)),
        Err(Error::NotFound(_)) => Ok(None),
        Err(other) => Err(other),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_does_not_pass_on_the_data_that_it_quotes() {
        let body =
            br#"{"error_message": "Invalid network_data: 'hunter2' is not of type 'array'"}"#;
        let message = Error::from_reply(StatusCode::BAD_REQUEST, body).to_string();
        assert!(message.contains("network_data") && !message.contains("hunter2"), "{message}");
    }

    #[test]
    fn only_ironic_itself_can_say_that_a_node_is_gone() {
        let ironic =
            br#"{"error_message": "{\"faultcode\": \"Client\", \"faultstring\": \"gone\"}"}"#;
        assert_eq!(
            Error::from_reply(StatusCode::NOT_FOUND, ironic),
            Error::NotFound("gone".into())
        );
        let proxy = Error::from_reply(StatusCode::NOT_FOUND, b"<h1>no such backend</h1>");
        assert!(matches!(proxy, Error::Unavailable(_)), "{proxy}");
    }
}
