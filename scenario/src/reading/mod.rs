//! Reading scenario files.
//!
//! `read` turns text into a scenario, and `validate` refuses whatever could not mean what it says.
//! If either finds a mistake, `proofread` finds the others.

mod proofread;
mod read;
#[cfg(test)]
mod tests;
mod validate;

pub use read::InvalidScenario;
