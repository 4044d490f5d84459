//! The operator against real Ironic, which shares none of the simulator's mistakes.
//!
//! The stories run at once, each with machines and an operator of its own.

mod clone;
mod detach;
mod evidence;
mod failures;
mod full;
mod lifecycle;
mod machine;
mod recovery;
mod site;

pub use self::machine::Machine;
pub use self::site::{Site, rig};

/// The agent's steps, as its machine records them.
const ERASE: &str = "erase_devices_metadata";
const WRITE: &str = "write_image";
