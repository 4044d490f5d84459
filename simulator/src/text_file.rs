//! Reading a file that a person has saved.

use std::path::Path;

use crate::Error;

/// UTF-8, or the encoding that its byte-order mark names. Errors leave the path to the caller.
pub fn read(path: &Path) -> Result<String, Error> {
    let bytes = std::fs::read(path).map_err(|error| Error::Invalid(error.to_string()))?;
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    // UTF-16 without its mark reads as UTF-8 with NULs.
    if is_malformed || text.contains('\0') {
        let line = text.lines().position(|line| line.contains(['\u{fffd}', '\0'])).unwrap_or(0) + 1;
        return Err(Error::Invalid(format!("line {line} is not in UTF-8; save the file as UTF-8")));
    }
    Ok(text.into_owned())
}
