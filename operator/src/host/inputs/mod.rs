//! From a host's spec, its Secrets and its inventory to the values that a decision uses.

pub mod config_drive;
pub mod image;
pub mod inventory;
pub mod pull_secret;
pub mod secrets;
