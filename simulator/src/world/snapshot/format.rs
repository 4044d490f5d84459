//! The parts of a saved world. None has `Debug`: they hold passwords.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use pyrite_api_spec::admin::{
    ClockMode, Document, Entry, Profile, Rule, RuleId, Server, ServerSpec,
};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value};
use uuid::Uuid;

use crate::message::Request;
use crate::world::bios::Registry;
use crate::world::conductor::{PowerWatch, Work};
use crate::world::hosts::Phases;
use crate::world::machine::Write;
use crate::world::node::Readings;
use crate::world::steps::{CUSTOM, OTHER, STEPS, Step, StepSpec};

pub type Fields = Map<String, Value>;

/// A number that only grows. It stays exact in any JSON library, and far from overflowing.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(try_from = "u64")]
pub struct Count(pub u64);

impl TryFrom<u64> for Count {
    type Error = &'static str;

    fn try_from(number: u64) -> Result<Self, Self::Error> {
        if number < 1 << 53 { Ok(Self(number)) } else { Err("the number is too large") }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedWorld {
    pub profile: Profile,
    /// As text, because many clients would round so large a number.
    #[serde(with = "crate::as_text")]
    pub seed: u64,
    pub clock: ClockMode,
    pub now: Timestamp,
    /// Read as a change to the profile's, so that a later setting gets its default.
    pub settings: Value,
    /// How many 32-bit words of each random stream are used up.
    pub uuids_drawn: Count,
    pub request_ids_drawn: Count,
    pub listed_vendors: BTreeMap<String, String>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub models: BTreeMap<String, ServerSpec>,
    /// The BIOS registries of the servers, each once.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub registries: Vec<Arc<Registry>>,
    pub servers: Vec<SavedServer>,
    /// The last nodes to be deleted, each with the ID of its server.
    #[serde(default, skip_serializing_if = "VecDeque::is_empty")]
    pub departed: VecDeque<(Uuid, String)>,
    /// The number in the ID of the next generated server.
    pub servers_made: Count,
    /// The server of the latest node to give up each name.
    pub servers_by_node: BTreeMap<String, String>,
    pub nodes: Vec<SavedNode>,
    /// Every other kind of resource, by its path in Ironic's API, oldest first.
    pub records: BTreeMap<String, Vec<Fields>>,
    pub rules: Vec<SavedRule>,
    pub rules_made: Count,
    pub held_requests: Vec<HeldRequest>,
    /// Of two that are due at once, the earlier in this list goes first.
    pub timers: Vec<SavedTimer>,
    pub journal: SavedJournal,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedServer {
    pub shown: Server,
    pub password: Option<String>,
    pub node_uuid: Option<Uuid>,
    pub boots: Count,
    pub write: Option<Write>,
    pub follows_ports: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_own_disks: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub boots_legacy: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub inventory: Option<Document>,
    /// Its place in `registries`, from 0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub registry: Option<usize>,
    #[serde(default, skip_serializing_if = "Phases::is_blank")]
    pub phases: Phases,
    pub declaration: Option<Box<ServerSpec>>,
    pub stream: String,
    pub drawn: Count,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedNode {
    pub fields: Fields,
    pub server: String,
    /// Which of the server's `boots` brought up its agent.
    pub agent_boot: Option<u64>,
    pub awaits_heartbeat: bool,
    pub agent_certificate: Option<Box<str>>,
    pub power_watch: PowerWatch,
    pub inventory: Option<Box<RawValue>>,
    pub bios: Readings,
    pub firmware: Readings,
    pub operation: Option<Box<Work>>,
    pub power_change: Option<Box<Work>>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedRule {
    pub id: RuleId,
    pub rule: Rule,
    pub hits: Count,
    pub drawn: Count,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HeldRequest {
    pub request: Request,
    pub fault: Option<Fault>,
}

/// What a rule will make of the reply.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fault {
    /// Null drops the connection.
    pub status: Option<u16>,
    pub applied: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedTimer {
    #[serde(rename = "for")]
    pub purpose: Purpose,
    pub since: Timestamp,
    /// What was left at `since`, in the order in which it is used up.
    pub left: Vec<Stretch>,
    pub time_out: Option<SignedDuration>,
    pub paused_by: Vec<RuleId>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stretch {
    /// The rule that added it, if it is a delay.
    pub rule: Option<RuleId>,
    pub time: SignedDuration,
}

/// The text is the UUID of a node or an allocation, or for a write the ID of a server.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    Operation(String),
    PowerChange(String),
    PowerSync(String),
    StaleError(String),
    Allocation(String),
    Write(String),
    /// Its place in `held_requests`, from 0.
    HeldRequest(usize),
    Startup,
    /// The host name of a conductor that is away.
    ConductorReturn(String),
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedJournal {
    pub seq: Count,
    pub dropped: Count,
    pub reads: VecDeque<Entry>,
    pub changes: VecDeque<Entry>,
    /// These two need hold only the names that nodes have given up.
    pub nodes_by_name: BTreeMap<String, BTreeSet<Uuid>>,
    pub last_names: BTreeMap<Uuid, String>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedStep {
    interface: String,
    step: String,
    args: Value,
    run_by: Runner,
}

/// Tells apart the steps that share a name.
#[derive(PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Runner {
    Agent,
    CustomAgent,
    Conductor,
    /// An implementation of the step's interface, such as `redfish`.
    Interface(String),
}

impl Runner {
    fn of(spec: &StepSpec) -> Self {
        match (spec.name, spec.providers.first()) {
            ("", None) => Self::CustomAgent,
            ("", Some(_)) => Self::Conductor,
            (_, None) => Self::Agent,
            (_, Some(&first)) => Self::Interface(first.to_owned()),
        }
    }

    fn runs(&self, spec: &StepSpec) -> bool {
        match self {
            Self::Interface(name) => spec.providers.contains(&name.as_str()),
            _ => *self == Self::of(spec),
        }
    }
}

impl From<Step> for SavedStep {
    fn from(Step { interface, name, args, spec }: Step) -> Self {
        Self { interface, step: name, args, run_by: Runner::of(spec) }
    }
}

impl TryFrom<SavedStep> for Step {
    type Error = String;

    fn try_from(SavedStep { interface, step, args, run_by }: SavedStep) -> Result<Self, String> {
        let named = |spec: &&StepSpec| spec.interface == interface && spec.name == step;
        let spec = match run_by {
            Runner::CustomAgent => Some(CUSTOM),
            Runner::Conductor => Some(OTHER),
            _ => STEPS.iter().filter(named).find(|spec| run_by.runs(spec)),
        };
        let spec = spec.ok_or_else(|| format!("there is no such step as {interface}.{step}"))?;
        Ok(Self { interface, name: step, args, spec })
    }
}

#[cfg(test)]
mod tests {
    use serde::de::DeserializeOwned;
    use serde_json::json;

    use super::*;

    #[test]
    fn every_step_comes_back_as_itself() {
        for spec in STEPS.iter().chain([CUSTOM, OTHER]) {
            let (interface, name) = (spec.interface.to_owned(), spec.name.to_owned());
            let saved = json!(Step { interface, name, args: Value::Null, spec });
            let loaded: Step = serde_json::from_value(saved).unwrap();
            assert_eq!(format!("{:?}", loaded.spec), format!("{spec:?}"));
        }
    }

    fn assert_kept<T: Serialize + DeserializeOwned>(saved: &Value) {
        let loaded = serde_json::from_value::<T>(saved.clone());
        assert_eq!(&json!(loaded.unwrap_or_else(|error| panic!("{saved}: {error}"))), saved);
    }

    /// No sample of a whole world has a use for every word at once.
    #[test]
    fn every_word_of_format_1_is_still_read() {
        let words: Value = serde_json::from_str(include_str!("words-1.json")).unwrap();
        assert_kept::<Vec<Work>>(&words["work"]);
        assert_kept::<Vec<PowerWatch>>(&words["power_watches"]);
        assert_kept::<Vec<Purpose>>(&words["purposes"]);
        assert_kept::<Vec<Request>>(&words["requests"]);
        assert_kept::<Vec<Step>>(&words["steps"]);
    }
}
