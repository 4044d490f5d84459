//! A Kubernetes operator for Metal3's BareMetalHost.
//!
//! `host` turns what was observed into the next step, and does nothing else. `runtime` observes
//! and performs. All that it touches comes in through an [`Environment`], so a simulation can run
//! the very code that production runs.

mod backoff;
mod cache;
mod controllers;
pub mod crd;
mod grace;
mod host;
mod metrics;
mod object;
pub mod process;
mod runtime;
pub mod seam;
mod settings;
mod shard;
mod validate;

#[doc(hidden)]
pub use host::host_transitions;
pub use runtime::{Environment, run};
pub use settings::{Settings, SwitchSecrets};
pub use shard::Shard;
