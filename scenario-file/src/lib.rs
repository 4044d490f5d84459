//! What a scenario file may say, and reading its YAML. `pyrite-scenario` checks and plays it.
//!
//! It is a crate so that it can be optimised less: this is much code, and runs once for each file.

#![doc(hidden)]

mod editor;
mod flow;
pub mod keys;
pub mod kinds;
pub mod mistake;
pub mod model;
mod printable;
pub mod shape;
pub mod vocabulary;
pub mod yaml;

pub use editor::json_schema;
pub use flow::flow;
pub use printable::printable;
