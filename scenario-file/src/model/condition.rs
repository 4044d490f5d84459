//! What `wait`, `expect` and `never` ask, once it is parsed.

use pyrite_api_spec::Verb;
use pyrite_api_spec::admin::{BootSource, Power, Wait};
use pyrite_operator::seam::{Key, Kind};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{CheckKeys, Counter, DEFAULT_NAMESPACE, HostName, Image, Promise};
use crate::kinds::{NAMESPACE, kind_named};

/// Conditions that must all hold. `host`, `node` and `server` each take the name of a host.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(from = "CheckKeys", into = "CheckKeys")]
#[schemars(with = "CheckKeys")]
pub struct Check {
    pub conditions: Vec<Condition>,
    /// Only for writing it out again, and for naming a key that is at fault.
    pub written: CheckKeys,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Condition {
    Event(HostName, String),
    Host(HostName, Test),
    Object(Kind, Key, Test),
    Objects(Selection, Bounds),
    /// What the simulator judges: how this node stands, and the hits of a rule.
    Simulator(Option<HostName>, Box<Wait>),
    Requests(Requests, Bounds),
    NodeHas(HostName, Value),
    Verbs(HostName, Vec<Verb>),
    Server(HostName, ServerTest),
    Trapped(bool),
    Kept(Promise),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Test {
    Gone(bool),
    Unchanged(bool),
    Has(Value),
}

#[derive(Clone, Debug, PartialEq)]
pub enum ServerTest {
    Power(Power),
    BootedFrom(BootSource),
    Image(Image),
    Has(Value),
    Counter(Counter, u64),
}

/// The objects of a kind in a namespace that have something.
#[derive(Clone, Debug, PartialEq)]
pub struct Selection {
    pub kind: Kind,
    pub namespace: String,
    pub has: Value,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub least: u64,
    pub most: Option<u64>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Requests {
    pub node: Option<HostName>,
    pub pattern: Pattern,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pattern {
    pub method: Option<String>,
    pub path: Option<String>,
    pub target: Option<String>,
}

impl Requests {
    /// `name` gives the name of a host's node.
    pub fn as_wait(&self, name: impl Fn(&HostName) -> String) -> Wait {
        let Pattern { method, path, target } = self.pattern.clone();
        Wait { node: self.node.as_ref().map(name), method, path, target, ..Wait::default() }
    }
}

impl From<Check> for CheckKeys {
    fn from(check: Check) -> Self {
        check.written
    }
}

/// Keys that do not fit together are left out here, and refused when a file is read.
impl From<CheckKeys> for Check {
    fn from(written: CheckKeys) -> Self {
        let keys = written.clone();
        let bounds = Bounds {
            least: keys.count.unwrap_or(keys.at_most.is_none().into()),
            most: keys.at_most,
        };
        let mut conditions = of_objects(&keys, bounds);
        conditions.extend(of_ironic(&keys, bounds));
        if let Some(host) = keys.server {
            let tests = [
                keys.power.map(ServerTest::Power),
                keys.booted_from.map(ServerTest::BootedFrom),
                keys.image.map(ServerTest::Image),
                keys.has.map(ServerTest::Has),
            ];
            let counters =
                keys.counters.into_iter().map(|(it, count)| ServerTest::Counter(it, count));
            conditions.extend(
                tests
                    .into_iter()
                    .flatten()
                    .chain(counters)
                    .map(|it| Condition::Server(host.clone(), it)),
            );
        }
        conditions.extend(
            keys.trapped.map(Condition::Trapped).into_iter().chain(keys.kept.map(Condition::Kept)),
        );
        Self { conditions, written }
    }
}

fn of_objects(keys: &CheckKeys, bounds: Bounds) -> Vec<Condition> {
    let tests = [
        keys.gone.map(Test::Gone),
        keys.unchanged.map(Test::Unchanged),
        keys.has.clone().map(Test::Has),
    ];
    let tests = tests.into_iter().flatten();
    if let Some(host) = &keys.host {
        let state = keys.state.as_ref().filter(|_| keys.node.is_none());
        let status = state
            .map(|it| json!({"provisioning": {"state": it}}))
            .into_iter()
            .chain(keys.status.clone());
        let tests = tests.chain(status.map(|it| Test::Has(json!({"status": it}))));
        let event = keys.event.clone().map(|reason| Condition::Event(host.clone(), reason));
        return event
            .into_iter()
            .chain(tests.map(|it| Condition::Host(host.clone(), it)))
            .collect();
    }
    let Some(kind) = keys.kind.as_deref().and_then(kind_named) else { return Vec::new() };
    let namespace = keys.namespace.as_deref().unwrap_or(DEFAULT_NAMESPACE);
    let namespace = if kind == NAMESPACE { "" } else { namespace }.to_owned();
    match &keys.name {
        Some(name) => {
            tests.map(|it| Condition::Object(kind, Key::new(&namespace, name), it)).collect()
        }
        None => {
            let has = keys.has.clone().unwrap_or(json!({}));
            vec![Condition::Objects(Selection { kind, namespace, has }, bounds)]
        }
    }
}

fn of_ironic(keys: &CheckKeys, bounds: Bounds) -> impl Iterator<Item = Condition> {
    let CheckKeys { node, method, path, target, .. } = keys.clone();
    let wait = Wait {
        state: node.as_ref().and(keys.state.as_ref()).and_then(|it| it.parse().ok()),
        unlocked: keys.unlocked,
        step: keys.step.clone(),
        power: keys.power.filter(|_| keys.server.is_none()),
        gone: keys.gone.filter(|_| node.is_some()),
        rule: keys.rule.clone(),
        hits: keys.hits,
        ..Wait::default()
    };
    let is_counted = method.is_some() || path.is_some() || target.is_some();
    [
        (wait != Wait::default()).then(|| Condition::Simulator(node.clone(), wait.into())),
        is_counted.then(|| {
            let pattern = Pattern { method, path, target };
            Condition::Requests(Requests { node: node.clone(), pattern }, bounds)
        }),
        node.clone().zip(keys.has.clone()).map(|(host, has)| Condition::NodeHas(host, has)),
        node.zip(keys.verbs.clone()).map(|(host, verbs)| Condition::Verbs(host, verbs)),
    ]
    .into_iter()
    .flatten()
}

impl Condition {
    /// The one host or object to which something must happen for this to change.
    pub fn subject(&self) -> Option<Key> {
        match self {
            Self::Event(host, _)
            | Self::Host(host, _)
            | Self::NodeHas(host, _)
            | Self::Verbs(host, _)
            | Self::Server(host, _) => Some(host.key()),
            Self::Object(_, key, _) => Some(key.clone()),
            Self::Simulator(node, wait) => {
                node.as_ref().filter(|_| wait.rule.is_none()).map(HostName::key)
            }
            Self::Requests(requests, _) => requests.node.as_ref().map(HostName::key),
            Self::Objects(..) | Self::Trapped(_) | Self::Kept(_) => None,
        }
    }
}

impl Check {
    fn find<'a, T>(&'a self, pick: impl Fn(&'a Condition) -> Option<T>) -> Option<T> {
        self.conditions.iter().find_map(pick)
    }

    pub fn host(&self) -> Option<&HostName> {
        self.find(|it| match it {
            Condition::Host(host, _) | Condition::Event(host, _) => Some(host),
            _ => None,
        })
    }

    /// The objects that it is about. An empty name stands for all in the namespace.
    pub fn selection(&self) -> Option<(Kind, Key)> {
        self.find(|it| match it {
            Condition::Object(kind, key, _) => Some((*kind, key.clone())),
            Condition::Objects(it, _) => Some((it.kind, Key::new(&it.namespace, ""))),
            _ => None,
        })
    }

    /// The conditions that the simulator judges, and the host whose node they are about.
    pub fn standing(&self) -> Option<(Option<&HostName>, &Wait)> {
        self.find(|it| match it {
            Condition::Simulator(node, wait) => Some((node.as_ref(), &**wait)),
            _ => None,
        })
    }

    pub fn kept(&self) -> Option<Promise> {
        self.find(|it| if let Condition::Kept(promise) = it { Some(*promise) } else { None })
    }
}
