//! Things made from files that are replaced while the process runs, as mounted Secrets are.
//!
//! The files are small and in memory, so they are read at each use and compared. That needs no
//! thread, and no guess about how they were replaced.

use std::io::ErrorKind;
use std::path::Path;

use parking_lot::Mutex;
use pyrite_provisioner::Identity;

use super::Unusable;

/// The `Output` of the newest `Input` that was usable.
pub struct Latest<Input, Output> {
    what: &'static str,
    state: Mutex<State<Input, Output>>,
}

struct State<Input, Output> {
    /// The last input, good or bad, so that each is tried and reported once.
    seen: Option<Result<Input, String>>,
    output: Result<Output, Unusable>,
}

impl<Input: PartialEq, Output: Clone> Latest<Input, Output> {
    pub fn new(what: &'static str) -> Self {
        let output = Err(Unusable(format!("{what}: not loaded yet")));
        Self { what, state: Mutex::new(State { seen: None, output }) }
    }

    /// An input that is unusable, as one is between the writes of two files, changes nothing. It
    /// is an error only while there has never been a good one.
    pub fn get<E: std::fmt::Display>(
        &self,
        input: Result<Input, Unusable>,
        make: impl FnOnce(&Input) -> Result<Output, E>,
    ) -> Result<Output, Unusable> {
        let (what, input) = (self.what, input.map_err(|Unusable(why)| why));
        let mut state = self.state.lock();
        if state.seen.as_ref() != Some(&input) {
            let made = input.as_ref().map_err(String::clone);
            match (made.and_then(|it| make(it).map_err(|why| why.to_string())), &state.output) {
                (Err(why), Ok(_)) => tracing::warn!("{what}: keeping the last good one, as {why}"),
                (Err(why), Err(_)) => state.output = Err(Unusable(format!("{what}: {why}"))),
                (Ok(output), earlier) => {
                    if earlier.is_ok() {
                        tracing::info!("{what}: reloaded");
                    }
                    state.output = Ok(output);
                }
            }
            state.seen = Some(input);
        }
        state.output.clone()
    }
}

pub fn read_if_present(path: &Path) -> Result<Option<Vec<u8>>, Unusable> {
    match std::fs::read(path) {
        Ok(contents) => {
            Ok(Some(contents.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&contents).into()))
        }
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(Unusable(format!("{} cannot be read: {error}", path.display()))),
    }
}

/// A certificate and its key, or neither.
pub fn read_identity(chain: &Path, key: &Path) -> Result<Option<Identity>, Unusable> {
    let lone = |there: &Path, missing: &Path| {
        Err(Unusable(format!("{} exists, but {} does not", there.display(), missing.display())))
    };
    match (read_if_present(chain)?, read_if_present(key)?) {
        (Some(chain), Some(key)) => Ok(Some(Identity { chain, key })),
        (None, None) => Ok(None),
        (Some(_), None) => lone(chain, key),
        (None, Some(_)) => lone(key, chain),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bad_input_is_an_error_at_first_and_later_leaves_the_last_good_output() {
        let (latest, mut tries) = (Latest::new("the number"), 0);
        let mut get = |text: &'static str| {
            let parse = |text: &&str| {
                tries += 1;
                text.parse::<u8>()
            };
            latest.get(Ok(text), parse).ok()
        };
        let outputs = ["x", "1", "1", "y", "y", "2"].map(&mut get);
        assert_eq!(outputs, [None, Some(1), Some(1), Some(1), Some(1), Some(2)]);
        assert_eq!(tries, 4);
    }
}
