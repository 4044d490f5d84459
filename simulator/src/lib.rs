//! A simulator of Ironic whose time, faults and hardware obey the test.
//!
//! ```
//! # use pyrite_simulator::{Simulator, parse_config};
//! let simulator = Simulator::new(parse_config("nodes: 3")?)?;
//! let server = simulator.start()?;
//! let endpoint = format!("{}/v1", server.url()); // Give this to the code under test.
//! # assert!(endpoint.starts_with("http://127.0.0.1:"));
//! # assert_eq!(simulator.nodes().len(), 3);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The methods of [`Simulator`] add rules, move the clock, and read nodes, servers and the journal.
//! Their types are in [`spec::admin`].
//!
//! Inside, `shell` is axum and the wall clock around a synchronous `world`. The world passes each
//! request through its rules to `api`, whose handlers share the mechanisms in `resource`.

mod api;
mod as_text;
mod config_file;
mod json;
mod message;
mod page;
#[doc(hidden)]
pub mod process;
mod refusal;
mod resource;
mod running;
mod secrets;
mod shell;
mod simulator;
mod text_file;
mod world;

pub use config_file::{load_config, parse_config};
#[doc(hidden)]
pub use page::report_page;
pub use pyrite_api_spec as spec;
pub use refusal::Error;
pub use running::Running;
pub use simulator::{NodeSummary, Simulator};
pub use world::locate_image;

/// Most of the work is making and dropping small JSON values.
#[cfg(feature = "mimalloc")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
