//! Scenario files.
//!
//! `read` turns text into the `model`, and `validate` refuses whatever could not mean what it says.
//! If either finds a mistake, `proofread` finds the others.

mod editor;
mod keys;
mod mistake;
mod model;
mod proofread;
mod read;
mod shape;
#[cfg(test)]
mod tests;
mod validate;
mod vocabulary;
mod write;

pub use editor::json_schema;
pub use mistake::InvalidScenario;
pub use model::*;
pub use shape::spec_fields;
