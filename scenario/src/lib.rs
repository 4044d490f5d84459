//! Scenarios: stories that play the operator and the simulator against each other.

mod actions;
mod bench;
mod check;
mod cluster;
mod explore;
mod file;
mod kubernetes;
mod library;
mod live;
mod manifests;
mod names;
mod outside;
mod play;
mod promises;
mod reading;
mod report;
mod runner;
mod sent;
mod subset;
mod sweep;
mod time;
mod timeline;

#[doc(hidden)]
pub use bench::{Bench, Unusable};
pub use explore::{Coverage, Exploration, Progress, Search, explore};
pub use file::Scenario;
#[doc(hidden)]
pub use kinds::know_kinds;
pub use library::{bundled, library};
pub use live::{LiveError, LiveOptions, play_live};
#[doc(hidden)]
pub use outside::{Launch, Launcher, Role, Running, Setup};
pub use play::play;
pub use promises::{Excuse, Promise};
pub use pyrite_scenario_file::json_schema;
use pyrite_scenario_file::kinds;
#[doc(hidden)]
pub use pyrite_scenario_file::{flow, printable};
pub use reading::InvalidScenario;
pub use report::{Failure, Outcome, Report, junit};
#[doc(hidden)]
pub use sweep::{Finding, News, Sweep, Swept, sweep};
#[doc(hidden)]
pub use timeline::describe_effect;
