//! Whole-system tests, which use the built binary as a user would.
//!
//! Those behind the `components` feature need what `tests/run` starts. They read plain JSON, not
//! pyrite's own types, so that a mistake in those types cannot hide itself.
#![cfg(test)]

mod cli;
mod common;
mod ctl;
mod explore;
mod operator_flags;
mod properties;
mod run;
mod sim;

#[cfg(feature = "components")]
mod annotations;
#[cfg(feature = "components")]
mod bad_input;
#[cfg(feature = "components")]
mod cluster_access;
#[cfg(feature = "components")]
mod cluster_runs;
#[cfg(feature = "components")]
mod credentials;
#[cfg(feature = "components")]
mod deletion;
#[cfg(feature = "components")]
mod deploy;
#[cfg(feature = "components")]
mod detach_then_delete;
#[cfg(feature = "components")]
mod dry_run;
#[cfg(feature = "components")]
mod faults;
#[cfg(feature = "components")]
mod features;
#[cfg(feature = "components")]
mod forced_detach;
#[cfg(feature = "components")]
mod ironic_access;
#[cfg(feature = "components")]
mod kinds;
#[cfg(feature = "components")]
mod leadership;
#[cfg(feature = "components")]
mod lifecycle;
#[cfg(feature = "components")]
mod metrics;
#[cfg(feature = "components")]
mod on_call;
#[cfg(feature = "components")]
mod outside;
#[cfg(feature = "components")]
mod real_ironic;
#[cfg(feature = "components")]
mod releases;
#[cfg(feature = "components")]
mod settings;
#[cfg(feature = "components")]
mod shards;
#[cfg(feature = "components")]
mod support;
#[cfg(feature = "components")]
mod up;
#[cfg(feature = "components")]
mod webhook;
#[cfg(feature = "components")]
mod whole_cluster;
