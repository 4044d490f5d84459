//! The request that each command stands for.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Context;
use pyrite_api_spec::admin::routes::{LARGEST_SNAPSHOT_GIB, Operation};
use pyrite_api_spec::admin::{Config, Restart, Rule, ServerSpec, SettingsPatch, Then, Wait, When};
use pyrite_simulator::process::load_given_keys;
use serde_json::{Value, json};

use super::assignments::{object, over};
use super::commands::{Api, Command, Rules, Sandboxes, Servers, Snapshot};
use super::flags::{Conditions, Progress, Requests, Trigger};
use super::view::View;

pub struct Call {
    pub operation: Operation,
    /// What stands for the parameter in the route's path.
    pub key: String,
    /// An object. Its nulls are left out.
    pub query: Value,
    pub body: Body,
    /// How long the simulator is asked to keep the answer back.
    pub blocks_for: Duration,
    pub sequel: Sequel,
}

pub enum Body {
    None,
    Json(Value),
    /// Sent as it is.
    File(PathBuf),
}

/// What is done with the reply.
pub enum Sequel {
    Show(View),
    Follow(View),
    /// Without a path, to standard output.
    Save(Option<PathBuf>),
    /// Says why a node is as it is, which takes further requests.
    Summarise,
    RemoveEachRule,
    PrintSeq,
    PrintPage,
}

impl Call {
    pub fn to(operation: Operation) -> Self {
        Self {
            operation,
            key: String::new(),
            query: Value::Null,
            body: Body::None,
            blocks_for: Duration::ZERO,
            sequel: Sequel::Show(View::default()),
        }
    }

    pub fn key(self, key: &str) -> Self {
        Self { key: key.to_owned(), ..self }
    }

    fn query(self, query: Value) -> Self {
        Self { query, ..self }
    }

    fn body(self, body: Value) -> Self {
        Self { body: Body::Json(body), ..self }
    }

    fn then(self, sequel: Sequel) -> Self {
        Self { sequel, ..self }
    }
}

impl Body {
    pub fn bytes(&self) -> anyhow::Result<Vec<u8>> {
        match self {
            Self::None => Ok(Vec::new()),
            Self::Json(value) => Ok(value.to_string().into_bytes()),
            Self::File(path) if is_standard_stream(path) => {
                read_within_limit(std::io::stdin()).context("cannot read standard input")
            }
            Self::File(path) => read(path),
        }
    }
}

pub fn read(path: &Path) -> anyhow::Result<Vec<u8>> {
    let bytes = std::fs::File::open(path).and_then(read_within_limit);
    bytes.with_context(|| format!("cannot read {}", path.display()))
}

/// The simulator takes no larger body, and a pipe may have no end.
fn read_within_limit(source: impl Read) -> std::io::Result<Vec<u8>> {
    let too_large =
        || std::io::Error::other(format!("it is larger than {LARGEST_SNAPSHOT_GIB} GiB"));
    read_at_most(source, LARGEST_SNAPSHOT_GIB << 30)?.ok_or_else(too_large)
}

/// `None` if there is more.
pub fn read_at_most(source: impl Read, most: usize) -> std::io::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    let length = source.take(most as u64 + 1).read_to_end(&mut bytes)?;
    Ok((length <= most).then_some(bytes))
}

fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

impl Command {
    pub fn call(self) -> anyhow::Result<Call> {
        Ok(match self {
            Self::Nodes { node: Some(node), long, .. } => {
                let call = Call::to(Operation::Node).key(&node);
                if long { call } else { call.then(Sequel::Summarise) }
            }
            Self::Nodes { node: None, state, held, .. } => {
                let view = View { states: state, held_only: held, ..View::default() };
                Call::to(Operation::Nodes).then(Sequel::Show(view))
            }
            Self::Pause(trigger) => trigger.rule(Then { pause: true, ..Then::default() }),
            Self::Resume { node } => Call::to(Operation::Resume).key(&node),
            Self::Delay { by, trigger } => {
                trigger.rule(Then { delay: Some(by), ..Then::default() })
            }
            Self::Fail { error, status, drop, applied, trigger } => {
                trigger.rule(Then { fail: error, status, drop, applied, ..Then::default() })
            }
            Self::Rules { action } => action.unwrap_or(Rules::List).call(),
            Self::Requests { release: None } => Call::to(Operation::Requests),
            Self::Requests { release: Some(id) } => {
                Call::to(Operation::ReleaseRequest).key(&id.to_string())
            }
            Self::Steps => Call::to(Operation::Steps),
            Self::Wait(conditions) => conditions.call(),
            Self::Clock { mode: None } => Call::to(Operation::Clock),
            Self::Clock { mode } => Call::to(Operation::SetClock).body(json!({"mode": mode})),
            Self::Advance { how_far } => Call::to(Operation::Advance).body(json!(how_far)),
            Self::Journal { node, after, follow, no_reads } => {
                let view = View { without_reads: no_reads, ..View::default() };
                let sequel = if follow { Sequel::Follow(view) } else { Sequel::Show(view) };
                let query = json!({"node": node, "after": after});
                Call::to(Operation::Journal).query(query).then(sequel)
            }
            Self::Servers { action } => action.unwrap_or(Servers::List { node: None }).call()?,
            Self::Config { changes } if changes.is_empty() => Call::to(Operation::Config),
            Self::Config { changes } => {
                Call::to(Operation::Configure).body(object::<SettingsPatch>(&changes)?)
            }
            Self::Restart { database, down_for, conductor, for_good } => {
                Call::to(Operation::Restart).body(json!(Restart {
                    database,
                    down_for,
                    conductor,
                    for_good
                }))
            }
            Self::Reset => Call::to(Operation::Reset),
            Self::Snapshot { action: Snapshot::Save { file } } => {
                let file = (!is_standard_stream(&file)).then_some(file);
                Call::to(Operation::Snapshot).then(Sequel::Save(file))
            }
            Self::Snapshot { action: Snapshot::Restore { file } } => {
                Call { body: Body::File(file), ..Call::to(Operation::Restore) }
            }
            Self::Sandboxes { action } => action.unwrap_or(Sandboxes::List).call()?,
            Self::Openapi { api: Api::Admin } => Call::to(Operation::AdminDocument),
            Self::Openapi { api: Api::Ironic { at } } => {
                Call::to(Operation::IronicDocument).query(json!({"version": at}))
            }
            // These two need only some reply, and the clock's is the cheapest.
            Self::Seq => Call::to(Operation::Clock).then(Sequel::PrintSeq),
            Self::Ui => Call::to(Operation::Clock).then(Sequel::PrintPage),
        })
    }
}

impl Trigger {
    fn rule(self, then: Then) -> Call {
        let Self { node, host, name, times, probability, progress, requests } = self;
        let Progress { phase, state, step, power } = progress;
        let Requests { method, path, target } = requests;
        let when = When { node, host, phase, state, step, power, method, path, target };
        Call::to(Operation::AddRule).body(json!(Rule { name, when, then, times, probability }))
    }
}

impl Conditions {
    fn call(self) -> Call {
        let Self {
            node,
            host,
            gone,
            unlocked,
            rule,
            hits,
            after,
            timeout,
            progress,
            requests,
            count,
        } = self;
        let Progress { phase, state, step, power } = progress;
        let Requests { method, path, target } = requests;
        let wait = Wait {
            node,
            host,
            phase,
            state,
            unlocked: unlocked.then_some(true),
            step,
            power,
            gone: gone.then_some(true),
            rule,
            hits,
            method,
            path,
            target,
            count,
            after,
            timeout: Some(timeout),
        };
        Call { blocks_for: timeout.0, ..Call::to(Operation::Wait).query(json!(wait)) }
    }
}

impl Rules {
    fn call(self) -> Call {
        match self {
            Self::List => Call::to(Operation::Rules),
            Self::Show { rule } => Call::to(Operation::Rule).key(&rule),
            Self::Remove { rule } => Call::to(Operation::RemoveRule).key(&rule),
            Self::Clear => Call::to(Operation::Rules).then(Sequel::RemoveEachRule),
        }
    }
}

impl Servers {
    fn call(self) -> anyhow::Result<Call> {
        Ok(match self {
            Self::List { node } => Call::to(Operation::Servers).query(json!({"node": node})),
            Self::Show { id } => Call::to(Operation::Server).key(&id),
            Self::Add { fields } => {
                Call::to(Operation::DeclareServer).body(object::<ServerSpec>(&fields)?)
            }
            Self::Set { id, changes } => {
                Call::to(Operation::ChangeServer).key(&id).body(object::<ServerSpec>(&changes)?)
            }
            Self::Reset { id } => Call::to(Operation::ResetServer).key(&id),
        })
    }
}

impl Sandboxes {
    fn call(self) -> anyhow::Result<Call> {
        Ok(match self {
            Self::List => Call::to(Operation::Sandboxes),
            Self::Create { name, config, changes } => {
                let lab = config.as_deref().map(load_given_keys).transpose()?.unwrap_or_default();
                Call::to(Operation::CreateSandbox).key(&name).body(over::<Config>(lab, &changes)?)
            }
            Self::Remove { name } => Call::to(Operation::DeleteSandbox).key(&name),
        })
    }
}
