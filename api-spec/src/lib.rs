//! The contract that pyrite's simulator and provisioner share. No I/O.

#[macro_use]
mod states;

pub mod admin;
mod envelope;
pub mod fields;
mod transitions;
mod version;
pub mod wire;

pub use envelope::{ErrorEnvelope, Fault};
pub use states::{PowerState, PowerTarget, ProvisionState, Verb};
pub use transitions::{TRANSITIONS, Trigger};
pub use version::{InvalidMicroversion, Microversion};
