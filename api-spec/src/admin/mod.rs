//! The simulator's admin API: what `/admin` reads and writes.

/// Gives a type that has `Display` and `FromStr` the same form in JSON and YAML.
macro_rules! serde_as_text {
    ($name:ty) => {
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                String::deserialize(input)?.parse().map_err(serde::de::Error::custom)
            }
        }
    };
}

mod config;
mod controls;
mod document;
mod hosts;
mod journal;
mod nodes;
#[doc(hidden)]
pub mod routes;
mod rules;
mod sandboxes;
mod servers;
mod time;
mod wait;

pub use config::{
    AddPorts, ConductorSpec, Config, Database, Hook, KeepPorts, Profile, Redirect, Restart,
    Settings, SettingsPatch, Timing,
};
pub use controls::{BootDevice, Controls, Drive, Health, Light, Subscription};
pub use document::Document;
pub use hosts::{HostPhase, node_of_host};
pub use journal::{Entry, Event, Journal, NodeEvent, Request, ServerEvent};
pub use nodes::{NodeRow, NodeSpec, Nodes};
pub use rules::{ActiveRule, HeldRequest, Rule, RuleId, Then, When};
pub use sandboxes::{Sandbox, Sandboxes};
pub use servers::{Bmc, BmcSpec, BootSource, Counters, Disk, Nic, Power, Server, ServerSpec};
pub use time::{Advance, Clock, ClockMode, Span, Until};
pub use wait::Wait;

/// The header in which every admin reply gives the journal's newest `seq`.
pub const SEQ_HEADER: &str = "pyrite-seq";
