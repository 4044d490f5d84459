//! The stories that only `tests/run --full` plays.

mod hardware;
mod interruptions;
