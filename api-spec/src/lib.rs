//! The contract that pyrite's simulator and provisioner share. No I/O.
//!
//! The hidden modules hold the tables that the simulator serves from. They may change in any release.

#[macro_use]
mod states;

pub mod admin;
mod diagram;
mod envelope;
#[doc(hidden)]
pub mod fields;
mod gather;
pub mod openapi;
#[doc(hidden)]
pub mod routes;
#[doc(hidden)]
pub mod shapes;
mod transitions;
mod version;
mod versions;
pub mod wire;

#[doc(hidden)]
pub use diagram::state_diagrams;
pub use envelope::{ErrorEnvelope, Fault};
#[doc(hidden)]
pub use gather::Gather;
pub use states::{PowerState, PowerTarget, ProvisionState, Verb};
pub use transitions::{TRANSITIONS, Trigger};
pub use version::{InvalidMicroversion, Microversion};
