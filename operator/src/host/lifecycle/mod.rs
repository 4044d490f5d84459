//! A host's states, from intake to deletion.

pub mod delete;
pub mod detach;
pub mod inspect;
pub mod intake;
pub mod interruption;
pub mod power;
pub mod provision;
pub mod reboot;
pub mod register;
