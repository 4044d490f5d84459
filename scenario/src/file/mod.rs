//! What a scenario file says, and writing one. `reading` goes the other way.

mod model;
mod write;

pub use model::*;
