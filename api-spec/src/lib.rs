//! The contract that pyrite's simulator and provisioner share. No I/O.

mod envelope;
mod states;
mod version;
pub mod wire;

pub use envelope::{ErrorEnvelope, Fault};
pub use states::{PowerState, PowerTarget, ProvisionState, Verb};
pub use version::{InvalidMicroversion, Microversion};
