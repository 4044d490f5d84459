//! A Kubernetes operator for Metal3's BareMetalHost.
//!
//! `decide` turns what was observed into the next step, and does nothing else. `runtime` observes
//! and performs. All that it touches comes in through an [`Environment`], so a simulation can run
//! the very code that production runs.

pub mod crd;
mod decide;
mod meta;
pub mod process;
mod runtime;
pub mod seam;
mod settings;

pub use runtime::{Environment, run};
pub use settings::Settings;
