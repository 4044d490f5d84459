//! Reading scenario files.
//!
//! `read` turns text into a scenario, and `validate` refuses whatever could not mean what it says.
//! If either finds a mistake, `proofread` finds the others.

mod editor;
mod keys;
mod mistake;
mod proofread;
mod read;
mod shape;
#[cfg(test)]
mod tests;
mod validate;
mod vocabulary;

pub use editor::json_schema;
pub use mistake::InvalidScenario;
pub use shape::spec_fields;
