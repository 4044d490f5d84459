//! The simulator, as its clients see it. Most tests run in process with no runtime at all.
#![expect(clippy::unwrap_used, clippy::panic, reason = "test helpers fail the test")]

mod adoption;
mod agent;
mod api;
mod bad_input;
mod clocks;
mod controls;
mod drivers;
mod endings;
mod fake_flows;
mod flows;
mod hosts;
mod images;
mod inspection;
mod inspection_rules;
mod keystone;
mod lab;
mod labs;
mod library;
mod limits;
mod mangled;
mod network;
mod openapi;
mod power;
mod records;
mod replay;
mod rescue;
mod rules;
mod sandboxes;
mod script;
mod servers;
mod snapshots;
mod steps;
mod timeouts;
mod waits;
