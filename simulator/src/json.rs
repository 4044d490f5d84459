//! Reading JSON into a type, with the field at fault if that fails.
//!
//! Each deserializer costs a copy of every type's code, so values are read as text too.

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::Error;

type Unreadable = serde_path_to_error::Error<serde_json::Error>;

/// Gives what follows the value too, which must be nothing.
pub fn from_text<T: DeserializeOwned>(
    json: &[u8],
) -> Result<(T, serde_json::Result<()>), Unreadable> {
    let mut input = serde_json::Deserializer::from_slice(json);
    serde_path_to_error::deserialize(&mut input).map(|value| (value, input.end()))
}

pub fn from_value<T: DeserializeOwned>(value: &Value) -> Result<T, Error> {
    from_text(value.to_string().as_bytes()).map(|(value, _)| value).map_err(unplaced)
}

/// A place in a text that nobody has seen would only mislead.
fn unplaced(error: Unreadable) -> Error {
    let place = format!(" at line {} column {}", error.inner().line(), error.inner().column());
    let problem = error.inner().to_string();
    let path = error.path().clone();
    Error::at_path(serde_path_to_error::Error::new(path, problem.trim_end_matches(&place)))
}

#[test]
fn a_mistake_in_a_value_is_placed_by_its_path_alone() {
    let read = from_value::<Vec<u8>>(&serde_json::json!([1, true]));
    assert_eq!(read.unwrap_err().to_string(), "[1]: invalid type: boolean `true`, expected u8");
}
