//! A simulator of Ironic whose time, faults and hardware obey the test.
//!
//! ```
//! use pyrite_api_spec::ProvisionState;
//! use pyrite_api_spec::admin::{ClockMode, Config};
//!
//! let config = Config { clock: ClockMode::Manual, nodes: 1, ..Config::default() };
//! let simulator = pyrite_simulator::Simulator::new(config)?;
//! assert_eq!(simulator.nodes()[0].state, ProvisionState::Available);
//! # Ok::<(), pyrite_simulator::Error>(())
//! ```
//!
//! Inside, `shell` is axum and the wall clock around a synchronous `world`. The world passes each
//! request through its rules to `api`, whose handlers share the mechanisms in `resource`.

mod api;
mod config_file;
mod page;
mod refusal;
mod resource;
mod secrets;
mod shell;
mod simulator;
mod world;

pub use config_file::parse_config;
pub use refusal::Error;
pub use simulator::{NodeSummary, Simulator};
