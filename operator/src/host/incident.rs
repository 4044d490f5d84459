//! What can go wrong for a host, as values that can be counted.

use crate::crd::ErrorType;
use crate::host::step::Flow;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Incident {
    Failure(ErrorType),
    BadInput(Input),
    WaitForAgentImage,
}

/// Input that cannot work. The message names the field, and never quotes a Secret.
#[derive(Clone, Debug)]
pub struct BadInput {
    pub message: String,
    pub input: Input,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    Credentials,
    BmcAddress,
    /// With the name of its field.
    ConfigDrive(&'static str),
    /// With the reason of the event that reports it.
    PullSecret(&'static str),
    Other,
}

impl BadInput {
    pub fn new(message: impl ToString) -> Self {
        Self { message: message.to_string(), input: Input::Other }
    }

    pub fn about(self, input: Input) -> Self {
        Self { input, ..self }
    }
}

/// Ends the decision, or gives a verdict on the input.
pub type Checked<T> = Flow<Result<T, BadInput>>;

/// Like `?`, for the inner result of a [`Checked`].
macro_rules! checked {
    ($verdict:expr) => {
        match $verdict {
            Ok(value) => value,
            Err(bad) => return Ok(Err(bad)),
        }
    };
}
pub(crate) use checked;
