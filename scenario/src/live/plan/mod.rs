//! Turning a scenario into moves that can be made from outside, and that disturb nobody else.

mod batches;

use std::collections::{BTreeMap, BTreeSet};

use pyrite_api_spec::Gather;
use pyrite_api_spec::admin::{Restart, Rule, ServerSpec, When};
use pyrite_operator::seam::{Key, Kind};
use serde_json::Value;
use wildmatch::WildMatch;

use self::batches::as_one_change;
pub use self::batches::pause;
use super::LiveOptions;
use super::hardware::Run;
use crate::actions::{Action, Scope, actions, declared_server};
use crate::file::{
    Check, CheckKeys, DEFAULT_NAMESPACE, HostName, IronicRequest, OperatorOptions, Scenario, Step,
};
use crate::kinds::NAMESPACE;
use crate::names::{host_of_node, node_name};
use crate::promises::outside::Reach;

const UNCOUNTABLE: &str =
    "with --namespace, the hits of a rule for several hosts cannot be counted";

/// What was there before the run.
#[derive(Default)]
pub struct Neighbours {
    pub namespace_exists: bool,
    /// The simulator's nodes. They are only looked up for a scenario that [`restarts`] it.
    pub nodes: Vec<String>,
}

pub struct Plan {
    pub scope: Scope,
    /// The namespace that the run must create first, if it is not there.
    pub new_namespace: Option<String>,
    /// Every object that the scenario writes to.
    pub objects: BTreeSet<(Kind, Key)>,
    pub moves: Vec<Move>,
    pub reach: Reach,
}

pub struct Move {
    /// The index of the step that it is for.
    pub step: usize,
    pub op: Op,
}

/// Hosts keep the names that the scenario gives them. All else has been moved into the scope.
pub enum Op {
    Write(Vec<Action>),
    /// Pauses a host that exists, so that the writes up to `Release` reach the operator as one.
    Hold(Key),
    Release(Key),
    /// The simulator's rules that stand for one of the scenario's.
    Rule(Vec<Rule>),
    Unrule(Vec<String>),
    Restart(Restart),
    Declare(Box<ServerSpec>),
    Server(HostName, Box<ServerSpec>),
    Request(IronicRequest),
    Wait(Box<Check>),
    Expect(Box<Check>),
    Never(Box<Check>),
    /// A check that only pyrite need meet.
    LeftOut,
}

pub fn restarts(scenario: &Scenario) -> bool {
    scenario.steps.iter().any(|step| matches!(step, Step::Restart(_)))
}

impl Plan {
    /// `Err` says why the scenario cannot be played from outside.
    pub fn new(
        scenario: &Scenario,
        options: &LiveOptions,
        run: Run,
        namespace: String,
        neighbours: &Neighbours,
    ) -> Result<Self, String> {
        if scenario.has_pools() && options.namespace.is_some() {
            return Err("with --namespace, its Machines could take others' hosts".into());
        }
        if scenario.has_pools() && options.skip_pyrite_only {
            return Err("only pyrite has its kinds of Machines".into());
        }
        if (OperatorOptions { machines: false, ..scenario.operator.clone() }) != Default::default()
        {
            return Err("it sets the operator's options, which cannot be done from outside".into());
        }
        let at = |step: usize| {
            let line = scenario.lines.get(step).map(|line| format!("line {line}: "));
            move |reason: String| format!("{}{reason}", line.unwrap_or_default())
        };
        let mut scope = Scope::new(namespace.clone());
        let mut writes = Vec::new();
        for (index, step) in scenario.steps.iter().enumerate() {
            writes.push(actions(step, &mut scope).map_err(at(index))?);
        }
        let reach = Reach::of(&scenario.steps, writes.iter().flatten());
        let objects = writes.iter().flatten().map(Action::target).collect();
        let new_namespace = (!neighbours.namespace_exists).then_some(namespace);
        let mut plan = Self { scope, new_namespace, objects, moves: Vec::new(), reach };

        let mut translator = Translator { plan: &plan, options, run, neighbours, rules: [].into() };
        let mut moves = Vec::new();
        for (index, (step, writes)) in scenario.steps.iter().zip(writes).enumerate() {
            if let Some(server) = declared_server(step, &writes) {
                let op = Op::Declare(Box::new(run.claim(&server).map_err(at(index))?));
                moves.push(Move { step: index, op });
            }
            let op = translator.translate(index, step, writes).map_err(at(index))?;
            moves.push(Move { step: index, op });
        }
        let checks = |it: &Move| matches!(it.op, Op::Wait(_) | Op::Expect(_) | Op::Never(_));
        if options.skip_pyrite_only && !moves.iter().any(checks) {
            return Err("all of its checks are `pyrite_only`".into());
        }
        plan.moves = as_one_change(moves);
        Ok(plan)
    }

    pub fn hosts(&self) -> impl Iterator<Item = &Key> {
        self.objects.iter().filter(|(kind, _)| *kind == Kind::HOST).map(|(_, key)| key)
    }

    pub fn has_host(&self, key: &Key) -> bool {
        self.objects.contains(&(Kind::HOST, key.clone()))
    }

    /// The host of this run that a node's name stands for.
    pub fn host_of_node(&self, node: &str) -> Option<Key> {
        host_of_node(node).filter(|key| self.has_host(key))
    }

    pub fn node(&self, host: &HostName) -> String {
        node_name(&self.scope.host(host))
    }

    /// [`Check::selection`], moved into the scope.
    pub fn selection(&self, check: &Check) -> Option<(Kind, Key)> {
        let (kind, key) = check.selection()?;
        Some((kind, self.scope.key(kind, Some(&key.namespace), &key.name)))
    }

    /// The kinds that a run follows, each with a namespace.
    pub fn watched(&self) -> BTreeSet<(Kind, String)> {
        let always =
            self.hosts().flat_map(|host| [Kind::HOST, Kind::EVENT].map(|it| (it, host.clone())));
        let awaited = self.moves.iter().filter_map(|it| match &it.op {
            Op::Wait(check) | Op::Never(check) => self.selection(check),
            _ => None,
        });
        always.chain(awaited).map(|(kind, key)| (kind, key.namespace)).gather()
    }

    /// Moves the namespaces that a manifest refers to into the scope.
    fn move_references(&self, manifest: &mut Value) {
        let link = manifest.pointer_mut("/metadata/annotations/metal3.io~1BareMetalHost");
        if let Some(Value::String(host)) = link {
            *host = self.scope.host(&HostName(host.clone())).to_string();
        }
        let fields = manifest.get_mut("spec").and_then(Value::as_object_mut);
        for field in fields.into_iter().flat_map(|fields| fields.values_mut()) {
            if let Some(Value::String(namespace)) = field.get_mut("namespace") {
                *namespace = self.scope.namespace(namespace);
            }
        }
    }

    /// Moves the node names in a path, or in a glob of one, into the scope.
    fn path(&self, path: &str) -> String {
        let segment = |segment: &str| match segment.split_once('~') {
            Some((namespace, name)) if !is_glob(namespace) => {
                format!("{}~{name}", self.scope.namespace(namespace))
            }
            _ => segment.into(),
        };
        path.split('/').map(segment).collect::<Vec<_>>().join("/")
    }
}

fn is_glob(text: &str) -> bool {
    text.contains(['*', '?'])
}

/// Whether a rule is meant for lists or discovery, which it would miss once it named nodes.
fn is_about_no_node(when: &When) -> bool {
    let (None, None, Some(path)) = (&when.node, &when.host, &when.path) else { return false };
    let method = when.method.as_deref().map(str::to_ascii_uppercase);
    let glob = WildMatch::new(path);
    let matches_shared = ["/", "/v1", "/v1/nodes", "/v1/drivers"].iter().any(|it| glob.matches(it));
    matches_shared && matches!(method.as_deref(), None | Some("GET"))
}

struct Translator<'a> {
    plan: &'a Plan,
    options: &'a LiveOptions,
    run: Run,
    neighbours: &'a Neighbours,
    /// What the simulator calls each of the scenario's named rules.
    rules: BTreeMap<String, Vec<String>>,
}

impl Translator<'_> {
    fn translate(&mut self, index: usize, step: &Step, writes: Vec<Action>) -> Result<Op, String> {
        let cannot = |why: &str| Err(format!("`{}` {why}", <&str>::from(step)));
        Ok(match step {
            Step::Host(_)
            | Step::Apply(_)
            | Step::Patch(_)
            | Step::Annotate(_)
            | Step::Delete(_) => {
                Op::Write(writes.into_iter().map(|it| self.write(it)).collect::<Result<_, _>>()?)
            }
            Step::Rule(rule) => Op::Rule(self.rule(index, rule)?),
            Step::Unrule(name) => Op::Unrule(self.rule_names(name)?.into()),
            Step::Restart(restart) => match self.neighbours.nodes.first() {
                Some(node) => {
                    return cannot(&format!("would disturb others' nodes, such as {node}"));
                }
                None => Op::Restart(restart.clone()),
            },
            Step::Server(change) => Op::Server(change.host.clone(), self.run.claim(&change.with)?),
            Step::Request(request) => {
                let path = self.plan.path(&request.path);
                let node =
                    path.strip_prefix("/v1/nodes/").and_then(|it| it.split(['/', '?']).next());
                if node.and_then(|node| self.plan.host_of_node(node)).is_none() {
                    return cannot("is not about the node of one of the scenario's hosts");
                }
                Op::Request(IronicRequest { path, ..self.run.claim(request)? })
            }
            Step::Wait(check) | Step::Expect(check) | Step::Never(check)
                if check.written.pyrite_only && self.options.skip_pyrite_only =>
            {
                Op::LeftOut
            }
            Step::Expect(check) if check.kept().is_some() => {
                return cannot(
                    "asks whether a promise was put to the test, which cannot be seen from outside",
                );
            }
            Step::Wait(check) => Op::Wait(self.check(&check.written)?),
            Step::Expect(check) => Op::Expect(self.check(&check.written)?),
            Step::Never(check) => Op::Never(self.check(&check.written)?),
            Step::Backup(_)
            | Step::Restore(_)
            | Step::PutBack(_)
            | Step::Replace(_)
            | Step::Prune(_) => {
                return cannot("needs the embedded cluster");
            }
            Step::Advance(_) | Step::Clock(_) => {
                return cannot("needs control of the operator's clock");
            }
            Step::Mark(_) => {
                return cannot(
                    "names a moment, and from outside the operator does not stop at one",
                );
            }
            Step::Settle(_) => return cannot("waits for quiet, which cannot be seen from outside"),
            Step::Crash(_) | Step::Watch(_) | Step::Trap(_) => {
                return cannot("reaches into the operator, which cannot be done from outside");
            }
        })
    }

    fn write(&self, mut action: Action) -> Result<Action, String> {
        let own = self.plan.scope.namespace(DEFAULT_NAMESPACE);
        let (kind, key) = action.target();
        if self.options.namespace.is_some() && key.namespace != own {
            return Err(format!("{} {} is outside --namespace", kind.name, key.name));
        }
        if let Action::Create(_, value) | Action::Apply(_, value) | Action::Patch(_, _, value) =
            &mut action
            && kind != NAMESPACE
        {
            self.run.rewrite(value);
            self.plan.move_references(value);
        }
        Ok(action)
    }

    fn check(&self, check: &CheckKeys) -> Result<Box<Check>, String> {
        let counted = |name: &String| match self.rule_names(name)? {
            [only] => Ok(only.clone()),
            _ => Err(UNCOUNTABLE.to_owned()),
        };
        let is_shared =
            self.options.namespace.is_some() || check.kind.as_deref() == Some(NAMESPACE.name);
        if check.kind.is_some() && check.name.is_none() && is_shared {
            return Err("a check without `name` would count others' objects".into());
        }
        let driver_info = check.has.iter().filter_map(|has| has["driver_info"].as_object());
        if driver_info.flatten().any(|(key, _)| key.ends_with("_address")) {
            return Err("it checks a BMC's address, which each run changes to its own".into());
        }
        // An error message may name a node.
        let own = format!("{}~", self.plan.scope.namespace(DEFAULT_NAMESPACE));
        let mut status = self.run.claim(&check.status)?;
        if let Some(Value::String(text)) = status.as_mut().and_then(|it| it.get_mut("errorMessage"))
        {
            *text = text.replace(&format!("{DEFAULT_NAMESPACE}~"), &own);
        }
        Ok(Box::new(Check::from(CheckKeys {
            rule: check.rule.as_ref().map(counted).transpose()?,
            path: check.path.as_ref().map(|path| self.plan.path(path)),
            status,
            has: self.run.claim(&check.has)?,
            ..check.clone()
        })))
    }

    fn rule_names(&self, name: &str) -> Result<&[String], String> {
        self.rules.get(name).map(Vec::as_slice).ok_or_else(|| format!("there is no rule {name}"))
    }

    fn rule(&mut self, index: usize, rule: &Rule) -> Result<Vec<Rule>, String> {
        if is_about_no_node(&rule.when) {
            return Err("the rule is about requests that all hosts share, others' too".into());
        }
        let nodes = self.nodes(rule.when.node.as_deref().or(rule.when.host.as_deref()))?;
        if nodes.len() > 1 && rule.times.is_some() {
            return Err(UNCOUNTABLE.into());
        }
        let path = rule.when.path.as_ref().map(|path| self.plan.path(path));
        let for_node = |(number, node)| Rule {
            name: Some(format!("pyrite-{}-{index}-{number}", self.run)),
            when: When { node: Some(node), host: None, path: path.clone(), ..rule.when.clone() },
            ..rule.clone()
        };
        let rules: Vec<_> = nodes.into_iter().enumerate().map(for_node).collect();
        let names = rules.iter().filter_map(|rule| rule.name.clone()).collect();
        self.rules.extend(rule.name.clone().map(|given| (given, names)));
        Ok(rules)
    }

    /// Globs that match the run's nodes among those that `given` stands for, and no others.
    fn nodes(&self, given: Option<&str>) -> Result<Vec<String>, String> {
        let given = given.unwrap_or("*~*");
        let (namespace, name) = given.split_once(['~', '/']).unwrap_or((DEFAULT_NAMESPACE, given));
        let namespace = match namespace {
            // The further namespaces of a run are named after its first.
            "*" => self.plan.scope.namespace(DEFAULT_NAMESPACE) + "*",
            _ if is_glob(namespace) => return Err("the rule has a glob for a namespace".into()),
            _ => self.plan.scope.namespace(namespace),
        };
        let glob = format!("{namespace}~{name}");
        if self.options.namespace.is_none() {
            return Ok(vec![glob]);
        }
        // Others' hosts may come into this namespace at any time, so ours are named one by one.
        let glob = WildMatch::new(&glob);
        Ok(self.plan.hosts().map(node_name).filter(|node| glob.matches(node)).collect())
    }
}

#[cfg(test)]
mod tests;
