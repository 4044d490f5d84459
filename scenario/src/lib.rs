//! Scenarios: stories that play the operator and the simulator against each other.

mod actions;
mod check;
mod cluster;
mod explore;
mod file;
mod flow;
mod library;
mod live;
mod manifests;
mod names;
mod outside;
mod play;
mod printable;
mod promises;
mod reading;
mod report;
mod subset;
mod sweep;
mod timeline;

#[doc(hidden)]
pub use actions::know_kinds;
pub use explore::{Coverage, Exploration, Progress, Search, explore};
pub use file::Scenario;
#[doc(hidden)]
pub use flow::flow;
pub use library::{bundled, library};
pub use live::{LiveError, LiveOptions, play_live};
#[doc(hidden)]
pub use outside::{Bench, Launch, Launcher, Role, Running, Setup, Unusable};
pub use play::play;
#[doc(hidden)]
pub use printable::printable;
pub use promises::{Excuse, Promise};
pub use reading::{InvalidScenario, json_schema};
pub use report::{Failure, Outcome, Report, junit};
#[doc(hidden)]
pub use sweep::{Finding, News, Sweep, Swept, sweep};
#[doc(hidden)]
pub use timeline::describe_effect;
