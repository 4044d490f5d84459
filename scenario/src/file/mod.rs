//! Scenario files.
//!
//! `read` turns text into the `model`, and `validate` refuses whatever could not mean what it says.

mod checks;
mod editor;
mod mistake;
mod model;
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
