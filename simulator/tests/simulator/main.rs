//! The simulator, as its clients see it. Most tests run in process with no runtime at all.
#![expect(clippy::unwrap_used, clippy::panic, reason = "test helpers fail the test")]

mod api;
mod bad_input;
mod clocks;
mod endings;
mod flows;
mod keystone;
mod lab;
mod network;
mod replay;
mod rules;
mod servers;
mod waits;
