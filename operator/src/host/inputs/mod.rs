//! From a host's spec, its Secrets and its inventory to the values that a decision uses.

pub mod agent;
pub mod carried;
mod config_drive;
pub mod deployment;
pub mod enrollment;
pub mod image;
pub mod inventory;
mod pull_secret;
pub mod secrets;
