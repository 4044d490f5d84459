//! Reading a file that a person has saved.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::Error;

const MOST_MIB: u64 = 16;

/// UTF-8, or the encoding that its byte-order mark names. Errors leave the path to the caller.
pub fn read(path: &Path) -> Result<String, Error> {
    read_up_to(path, MOST_MIB)
}

pub fn read_up_to(path: &Path, most_mib: u64) -> Result<String, Error> {
    // A pipe or a device has no size to ask for.
    let (mut bytes, most) = (Vec::new(), most_mib << 20);
    let read = File::open(path).and_then(|file| file.take(most + 1).read_to_end(&mut bytes));
    if read.map_err(|error| Error::Invalid(error.to_string()))? as u64 > most {
        return Err(Error::Invalid(format!("is larger than {most_mib} MiB")));
    }
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    // UTF-16 without its mark reads as UTF-8 with NULs.
    if is_malformed || text.contains('\0') {
        let line = text.lines().position(|line| line.contains(['\u{fffd}', '\0'])).unwrap_or(0) + 1;
        return Err(Error::Invalid(format!("line {line} is not in UTF-8; save the file as UTF-8")));
    }
    Ok(text.into_owned())
}
