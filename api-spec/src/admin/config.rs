//! How a simulator starts, and what can be changed while it runs.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use super::{ClockMode, NodeSpec, Rule, ServerSpec, Span};
use crate::Microversion;

spelled! {
    /// Which installation of Ironic to be.
    Profile {
        Metal3 = "metal3",
        Fake = "fake",
    }
}

spelled! {
    /// How long work takes.
    Timing {
        Instant = "instant",
        Fast = "fast",
        Realistic = "realistic",
    }
}

spelled! {
    /// Which NICs an inspection gives a port: all, those with an address, the one booted by, or none.
    AddPorts {
        All = "all",
        Active = "active",
        Pxe = "pxe",
        Disabled = "disabled",
    }
}

spelled! {
    /// Which ports outlast an inspection: all, those of a NIC, or those that it would have added.
    KeepPorts {
        All = "all",
        Present = "present",
        Added = "added",
    }
}

spelled! {
    /// What Ironic does with the findings of an inspection. `$default_hooks` is the next four.
    Hook {
        Defaults = "$default_hooks",
        RamdiskError = "ramdisk-error",
        ValidateInterfaces = "validate-interfaces",
        Ports = "ports",
        Architecture = "architecture",
        Accelerators = "accelerators",
        BootMode = "boot-mode",
        CpuCapabilities = "cpu-capabilities",
        LocalLinkConnection = "local-link-connection",
        Memory = "memory",
        ParseLldp = "parse-lldp",
        RootDevice = "root-device",
    }
}

/// One of the processes that work on nodes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ConductorSpec {
    pub hostname: String,
    /// It serves only the nodes of this group.
    #[serde(default)]
    pub conductor_group: String,
    /// `false` has it lost from the start.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alive: Option<bool>,
}

/// A URL that sends whoever asks for it on to another.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Redirect {
    pub from: String,
    pub to: String,
}

/// A YAML key whose entries are all commented out is null.
fn null_as_empty<'de, T: Deserialize<'de> + Default, D: Deserializer<'de>>(
    input: D,
) -> Result<T, D::Error> {
    Option::deserialize(input).map(Option::unwrap_or_default)
}

/// Whoever writes a list of nodes here is told where it goes.
fn count_of_nodes<'de, D: Deserializer<'de>>(input: D) -> Result<u32, D::Error> {
    let given = serde_json::Value::deserialize(input)?;
    let problem = match given.is_array() || given.is_object() {
        true => "must be a count; list single nodes under `fleet`",
        false => "must be a whole number, without quotes or a point",
    };
    let count = given.as_u64().and_then(|count| count.try_into().ok());
    count.ok_or_else(|| serde::de::Error::custom(problem))
}

/// Lists each setting once. `serde(flatten)` cannot do this job: it lets unknown keys through,
/// and reads an unquoted `1.110` as the number 1.11.
macro_rules! settings {
    ($($(#[$doc:meta])* $name:ident: $kind:ty,)*) => {
        /// The reply of `/admin/config`.
        #[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
        pub struct Settings {
            $($(#[$doc])* pub $name: $kind,)*
            /// The durations that differ from those of `timing`.
            pub durations: BTreeMap<String, Span>,
        }

        /// A change of settings. What is left out stays as it is.
        #[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
        #[serde(default, deny_unknown_fields)]
        pub struct SettingsPatch {
            $(
                $(#[$doc])*
                #[serde(skip_serializing_if = "Option::is_none")]
                pub $name: Option<$kind>,
            )*
            /// Durations to override by name; null removes an override.
            #[serde(skip_serializing_if = "BTreeMap::is_empty")]
            pub durations: BTreeMap<String, Option<Span>>,
        }

        /// Everything that a simulator starts with; the contents of a `--config` file.
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
        #[serde(default, deny_unknown_fields)]
        pub struct Config {
            /// `metal3` unless given.
            pub profile: Option<Profile>,
            pub clock: ClockMode,
            pub seed: u64,
            /// How many available nodes to start with.
            #[serde(deserialize_with = "count_of_nodes")]
            pub nodes: u32,
            /// The base of links in replies, in place of the request's `Host`.
            pub public_url: Option<String>,
            /// Serve, below `/identity`, a Keystone that accepts anyone.
            pub keystone: bool,
            $($(#[$doc])* pub $name: Option<$kind>,)*
            #[serde(deserialize_with = "null_as_empty")]
            pub durations: BTreeMap<String, Option<Span>>,
            #[serde(deserialize_with = "null_as_empty")]
            pub rules: Vec<Rule>,
            /// `conductor.test` unless given. A group of `fleet` that has none gets one.
            #[serde(deserialize_with = "null_as_empty")]
            pub conductors: Vec<ConductorSpec>,
            /// Kinds of hardware, for servers to name in `model`.
            #[serde(deserialize_with = "null_as_empty")]
            pub models: BTreeMap<String, ServerSpec>,
            #[serde(deserialize_with = "null_as_empty")]
            pub servers: Vec<ServerSpec>,
            /// Nodes to start with, each in a state of its own.
            #[serde(deserialize_with = "null_as_empty")]
            pub fleet: Vec<NodeSpec>,
        }

        impl Config {
            /// The settings that it changes from those of its profile.
            pub fn settings(&self) -> SettingsPatch {
                SettingsPatch { $($name: self.$name.clone(),)* durations: self.durations.clone() }
            }
        }

        impl Settings {
            /// These settings after `patch`.
            pub fn patched(mut self, patch: SettingsPatch) -> Self {
                $(self.$name = patch.$name.unwrap_or(self.$name);)*
                for (name, span) in patch.durations {
                    match span {
                        Some(span) => self.durations.insert(name, span),
                        None => self.durations.remove(&name),
                    };
                }
                self
            }
        }
    };
}

settings! {
    /// The newest microversion served.
    max_version: Microversion,
    /// How long work takes.
    timing: Timing,
    /// Whether the agent is left running between operations.
    fast_track: bool,
    /// Whether a node that does not say otherwise is cleaned on its way to `available`.
    automated_clean: bool,
    /// Whether Ironic has an agent image for nodes whose `driver_info` names none.
    default_agent_image: bool,
    /// Whether nodes have a history. Power sync then clears a `last_error` that is over.
    node_history: bool,
    /// Whether the drivers of the profile `metal3` offer the rescue interface `agent`.
    agent_rescue: bool,
    /// Whether power sync restores the recorded power, rather than record what it finds.
    force_power_state_during_sync: bool,
    /// How long a node stays in `clean wait` without a word from its agent; 0 is for ever.
    clean_callback_timeout: Span,
    /// The same for `wait call-back`.
    deploy_callback_timeout: Span,
    /// The same for `inspect wait`.
    inspect_wait_timeout: Span,
    /// The same for `rescue wait`.
    rescue_callback_timeout: Span,
    /// The same for `service wait`.
    service_callback_timeout: Span,
    /// How many nodes may be deploying before `active` and `rebuild` get 503; 0 is any number.
    max_concurrent_deploy: u32,
    /// How many may be cleaning or deleting before `clean` and `deleted` get 503; 0 is any number.
    max_concurrent_clean: u32,
    /// Which NICs an inspection gives a port.
    add_ports: AddPorts,
    /// Which ports outlast an inspection.
    keep_ports: KeepPorts,
    /// What is done with the findings of an inspection, in this order.
    inspection_hooks: Vec<Hook>,
    /// Whether a heartbeat must name an `https://` URL.
    agent_require_tls: bool,
    /// Whether a firmware update raises the version by one, rather than take it from the URL.
    increment_firmware: bool,
    /// The most items on one page of a list.
    max_limit: u32,
    /// Deploy steps of custom agents that rules, waits and durations may name.
    custom_steps: Vec<String>,
    /// Image URLs that redirect. Ironic writes where they lead into `instance_info.image_source`.
    image_redirects: Vec<Redirect>,
    /// Image URLs at which there is nothing. Every other image is there.
    missing_images: Vec<String>,
}

spelled! {
    /// What becomes of nodes and ports in a restart.
    Database {
        Keep = "keep",
        Lose = "lose",
    }
}

/// The body of `/admin/restart`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Restart {
    pub database: Database,
    /// For how much simulated time Ironic answers 503, or the conductor is away.
    pub down_for: Span,
    /// Restarts only the conductor with this host name. Others of its group take its nodes meanwhile.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub conductor: Option<String>,
    /// The conductor stays away until it is restarted again.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub for_good: bool,
}

impl Default for Restart {
    fn default() -> Self {
        Self {
            database: Database::Keep,
            down_for: Span::default(),
            conductor: None,
            for_good: false,
        }
    }
}
