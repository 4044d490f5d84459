//! The body of an error reply: JSON inside a string inside JSON.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ErrorEnvelope {
    pub error_message: String,
}

/// What an [`ErrorEnvelope`] holds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Fault {
    /// A refusal by a route that exists.
    Api { faultcode: String, faultstring: String, debuginfo: Option<String> },
    /// An unknown path or an unsupported microversion.
    Routing { code: u16, title: String, description: String },
}

impl ErrorEnvelope {
    /// The sentence inside, or the whole message if it has neither known shape.
    pub fn into_sentence(self) -> String {
        match serde_json::from_str(&self.error_message) {
            Ok(Fault::Api { faultstring, .. }) => faultstring,
            Ok(Fault::Routing { description, .. }) => description,
            Err(_) => self.error_message,
        }
    }
}
