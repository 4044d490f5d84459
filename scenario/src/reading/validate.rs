//! A dry run of the steps, which refuses what they could not do or would not mean.

use std::collections::BTreeSet;

use pyrite_api_spec::admin::{ClockMode, Config, Rule, ServerSpec, SettingsPatch, Then, Wait};
use pyrite_operator::seam::{Key, Kind};
use pyrite_simulator::Simulator;
use serde_json::{Map, Value, json};
use wildmatch::WildMatch;

use crate::cluster::items;
use crate::file::{
    Check, CheckKeys, Condition, DEFAULT_NAMESPACE, HostName, IronicRequest, ObjectName,
    OperatorOptions, Patch, PutBack, Replace, RequestKind, Scenario, Step,
};
use crate::kinds::{NAMESPACE, kind_named, kind_names};
use crate::manifests::spec_of;
use crate::play::shard;
use pyrite_scenario_file::keys::{coherent, known_words};
use pyrite_scenario_file::mistake::{Checked, Mistake, Within, one_of, require};
use pyrite_scenario_file::shape::Shape;
use pyrite_scenario_file::vocabulary::{EVENT_REASONS, POOL_EVENT_REASONS};

pub const MOST_STEPS: usize = 10_000;
const LONGEST_NAME: usize = 253;
const METHODS: [&str; 5] = ["GET", "POST", "PUT", "PATCH", "DELETE"];
/// The one node of the scratch simulator.
const STAND_IN: &str = "node-0";

/// `written` is the same scenario as it stands in the file.
pub fn validate(scenario: &Scenario, written: &Value) -> Checked {
    let steps = &scenario.steps;
    require(steps.len() <= MOST_STEPS, &format!("there are more than {MOST_STEPS}"))
        .within("steps")?;
    let written = items(&written["steps"]);
    let mut run = DryRun::new(written)?;
    run.set_up(&scenario.ironic, &scenario.operator)?;
    for (index, (step, written)) in steps.iter().zip(written).enumerate() {
        run.step(step, written, false).within(index).within("steps")?;
        run.note(written);
    }
    let checks =
        steps.iter().any(|step| matches!(step, Step::Wait(_) | Step::Expect(_) | Step::Never(_)));
    require(checks, "the scenario checks nothing; add a wait, an expect or a never").within("steps")
}

pub struct DryRun {
    /// Judges rules, waits and servers as the real one will.
    simulator: Simulator,
    /// The hosts of the whole story, since a rule comes before the host that it is to catch.
    cast: BTreeSet<Key>,
    /// The hosts made so far.
    hosts: BTreeSet<Key>,
    namespaces: Vec<String>,
    /// The names of the rules in force.
    rules: Vec<String>,
    has_trap: bool,
    has_mark: bool,
    backups: Vec<Value>,
}

impl DryRun {
    pub fn new(steps: &[Value]) -> Checked<Self> {
        let config = Config { clock: ClockMode::Manual, nodes: 1, ..Config::default() };
        Ok(Self {
            simulator: Simulator::new(config).map_err(Mistake::of_simulator)?,
            cast: steps.iter().filter_map(host_made_by).collect(),
            hosts: BTreeSet::new(),
            namespaces: vec![DEFAULT_NAMESPACE.into()],
            rules: Vec::new(),
            has_trap: false,
            has_mark: false,
            backups: Vec::new(),
        })
    }

    pub fn set_up(&self, ironic: &SettingsPatch, operator: &OperatorOptions) -> Checked {
        self.simulator
            .configure(ironic.clone())
            .map(drop)
            .map_err(Mistake::of_simulator)
            .within("ironic")?;
        let shard =
            operator.shard.iter().try_for_each(|it| shard(it).map(drop).map_err(Mistake::wrong));
        shard.within("shard").within("operator")
    }

    /// Takes in what a step leaves for later ones. It goes by the text, so that a step with a
    /// mistake does not make those that rest on it wrong too.
    pub fn note(&mut self, step: &Value) {
        self.hosts.extend(host_made_by(step));
        self.namespaces
            .extend((step["apply"]["kind"] == NAMESPACE.name).then(|| key_of(&step["apply"]).name));
        self.rules.retain(|name| step["unrule"] != *name);
        if let Some(name) = text_of(&step["rule"]["name"]).filter(|it| !self.rules.contains(it)) {
            // If the rule was refused, a plain one stands in for it.
            let then = Then { pause: true, ..Then::default() };
            let _ =
                self.simulator.add_rule(Rule { name: Some(name.clone()), then, ..Rule::default() });
            self.rules.push(name);
        }
        self.has_trap |= step.get("trap").is_some();
        self.has_mark |= step.get("mark").is_some();
        self.backups.extend(step.get("backup").cloned());
    }

    /// If the step `is_damaged`, its keys need not fit together.
    pub fn step(&self, step: &Step, written: &Value, is_damaged: bool) -> Checked {
        let name: &str = step.into();
        self.body(step, Some(&written[name]).filter(|_| !is_damaged)).within(name)
    }

    fn body(&self, step: &Step, written: Option<&Value>) -> Checked {
        match step {
            Step::Host(host) => {
                let Key { namespace, name } = host.name.key();
                self.namespace(&namespace).and(object_name(&name)).within("name")?;
                host.server.iter().try_for_each(|it| self.declare_server(it)).within("server")?;
                Shape::host_spec().check(&spec_of(host)).within("spec")
            }
            Step::Apply(manifest) => self.manifest(manifest).map(drop),
            Step::Patch(patch) => self.patch(patch),
            Step::Annotate(annotate) => {
                self.host(&annotate.host).within("host")?;
                require(!annotate.with.is_empty(), "is empty, so it changes nothing").within("with")
            }
            Step::Delete(object) => self.delete(object),
            Step::Rule(rule) => self.add_rule(rule),
            Step::Unrule(name) => {
                one_of("rule", name, &self.rules)?;
                self.simulator.remove_rule(name).map_err(Mistake::of_simulator)
            }
            Step::Server(change) => {
                self.host(&change.host).within("host")?;
                self.change_server(&change.with).within("with")
            }
            Step::Request(IronicRequest { method, path, .. }) => {
                one_of("method", method, &METHODS).within("method")?;
                let is_ironics = path.starts_with("/v1") && path.parse::<http::Uri>().is_ok();
                require(is_ironics, "must be a URL's path from /v1 on").within("path")
            }
            Step::Trap(trap) => {
                let is_shared =
                    matches!(trap.request, RequestKind::WritePool | RequestKind::ReadList);
                require(!is_shared || trap.host.is_none(), "such a request is about no one host")
                    .within("host")?;
                let has_kinds = matches!(
                    trap.request,
                    RequestKind::WriteObject | RequestKind::WritePool | RequestKind::ReadObject
                );
                require(has_kinds || trap.kind.is_none(), "such a request has only one kind")
                    .and(trap.kind.as_deref().map(kind).transpose())
                    .within("kind")?;
                trap.host.iter().try_for_each(|host| self.host(host)).within("host")
            }
            Step::Restore(store) => {
                require(self.backups.contains(&json!(store)), "no earlier step is a backup of it")
            }
            Step::PutBack(PutBack { host, .. }) | Step::Replace(Replace { host }) => {
                self.host(host).within("host")
            }
            Step::Prune(fields) => {
                fields.iter().enumerate().try_for_each(|(index, it)| prunable(it).within(index))
            }
            Step::Expect(check) => self.check(check, written),
            Step::Wait(check) | Step::Never(check) => self.lasting_check(check, written),
            Step::Settle(settle) => {
                let written = written.map(|it| &it["until"]);
                settle
                    .until
                    .iter()
                    .try_for_each(|it| self.lasting_check(it, written))
                    .within("until")
            }
            Step::Restart(_)
            | Step::Crash(_)
            | Step::Watch(_)
            | Step::Advance(_)
            | Step::Mark(_)
            | Step::Backup(_)
            | Step::Clock(_) => Ok(()),
        }
    }

    fn host(&self, name: &HostName) -> Checked {
        if self.hosts.contains(&name.key()) {
            return Ok(());
        }
        require(
            !self.cast.contains(&name.key()),
            &format!("`{}` is made only by a later step", name.0),
        )?;
        Err(unknown_host(&name.0, &self.hosts))
    }

    fn namespace(&self, name: &str) -> Checked {
        let advice = |Mistake { problem, .. }| {
            Mistake::wrong(format!("{problem} (`apply` a Namespace to make one)"))
        };
        one_of("namespace", name, &self.namespaces).map_err(advice)
    }

    /// Checks a whole or partial manifest, and gives its kind.
    fn manifest(&self, manifest: &Value) -> Checked<Kind> {
        let given =
            manifest["kind"].as_str().ok_or_else(|| Mistake::new("a manifest needs a kind"))?;
        let kind = kind(given).within("kind")?;
        Shape::of_kind(kind).check(manifest)?;
        if let Some(version) = manifest["apiVersion"].as_str() {
            one_of("version", version, &[kind.api_version]).within("apiVersion")?;
        }
        let Key { namespace, name } = key_of(manifest);
        self.namespace(&namespace)
            .within("namespace")
            .and(object_name(&name).within("name"))
            .within("metadata")?;
        Ok(kind)
    }

    fn patch(&self, patch: &Patch) -> Checked {
        let body = patch.body();
        let Some(host) = &patch.host else {
            require(body.get("kind").is_some(), "needs host, or kind and name")?;
            return match self.manifest(&body)? {
                Kind::HOST => {
                    self.host(&HostName::of(&key_of(&body))).within("name").within("metadata")
                }
                _ => Ok(()),
            };
        };
        self.host(host).within("host")?;
        for (key, is_given) in [
            ("kind", body.get("kind").is_some()),
            ("name", patch.name.is_some()),
            ("namespace", patch.namespace.is_some()),
        ] {
            require(!is_given, "does not go with host").within(key)?;
        }
        require(!patch.manifest.is_empty(), "changes nothing; give spec or metadata")?;
        Shape::of_kind(Kind::HOST).check(&body)
    }

    fn delete(&self, object: &ObjectName) -> Checked {
        match object {
            ObjectName { host: Some(host), kind: None, name: None, namespace: None } => {
                self.host(host).within("host")
            }
            ObjectName { host: None, kind: Some(given), name: Some(name), namespace } => {
                let key = Key::new(namespace.as_deref().unwrap_or(DEFAULT_NAMESPACE), name);
                match kind(given).within("kind")? {
                    Kind::HOST => self.host(&HostName::of(&key)).within("name"),
                    NAMESPACE => self.namespace(name).within("name"),
                    _ => self
                        .namespace(&key.namespace)
                        .within("namespace")
                        .and(object_name(name).within("name")),
                }
            }
            _ => Err(Mistake::new("give either host, or kind and name")),
        }
    }

    fn add_rule(&self, rule: &Rule) -> Checked {
        for (key, glob) in [("node", &rule.when.node), ("host", &rule.when.host)] {
            glob.iter().try_for_each(|it| self.matches_a_host(it)).within(key).within("when")?;
        }
        self.simulator
            .add_rule(crate::names::for_simulator(rule))
            .map(drop)
            .map_err(Mistake::of_simulator)
    }

    fn matches_a_host(&self, glob: &str) -> Checked {
        require(glob.len() <= 2 * LONGEST_NAME, "is longer than any host's name")?;
        let wanted = HostName(glob.to_owned()).key();
        let (namespace, name) = (WildMatch::new(&wanted.namespace), WildMatch::new(&wanted.name));
        let matches = |host: &Key| namespace.matches(&host.namespace) && name.matches(&host.name);
        let found = self.cast.contains(&wanted) || self.cast.iter().any(matches);
        if found { Ok(()) } else { Err(unknown_host(glob, &self.cast)) }
    }

    /// Unlike a change, it may give the server's ID and its BMC's address.
    fn declare_server(&self, server: &ServerSpec) -> Checked {
        require(*server != ServerSpec::default(), "is empty, so it changes nothing")?;
        let mut hardware = server.clone();
        (hardware.id, hardware.bmc.address) = (None, None);
        self.try_on_stand_in(hardware)
    }

    fn change_server(&self, change: &ServerSpec) -> Checked {
        require(*change != ServerSpec::default(), "is empty, so it changes nothing")?;
        self.try_on_stand_in(change.clone())
    }

    fn try_on_stand_in(&self, change: ServerSpec) -> Checked {
        let id = self.simulator.server(STAND_IN).map(|server| server.id).unwrap_or_default();
        self.simulator.change_server(&id, change).map(drop).map_err(Mistake::of_simulator)
    }

    fn lasting_check(&self, check: &Check, written: Option<&Value>) -> Checked {
        require(check.kept().is_none(), "is about the whole run, and goes only in an `expect`")
            .within("kept")?;
        self.check(check, written)
    }

    fn check(&self, parsed: &Check, written: Option<&Value>) -> Checked {
        let check = &parsed.written;
        written.iter().try_for_each(|written| coherent(check, written))?;
        known_words(check)?;
        for (key, host) in [("host", &check.host), ("node", &check.node), ("server", &check.server)]
        {
            host.iter().try_for_each(|host| self.host(host)).within(key)?;
        }
        check.rule.iter().try_for_each(|name| one_of("rule", name, &self.rules)).within("rule")?;
        require(check.trapped.is_none() || self.has_trap, "no earlier step sets a trap")
            .within("trapped")?;
        require(check.unchanged.is_none() || self.has_mark, "no earlier step is a mark")
            .within("unchanged")?;
        self.subject(check, parsed.selection())?;
        let name = |_: &HostName| STAND_IN.to_owned();
        let mut waits = parsed.conditions.iter().filter_map(|condition| match condition {
            Condition::Simulator(node, wait) if node.is_some() || written.is_some() => {
                Some(Wait { node: node.as_ref().map(name), ..*wait.clone() })
            }
            Condition::Requests(requests, _) => Some(requests.as_wait(name)),
            _ => None,
        });
        waits.try_for_each(|wait| {
            self.simulator.unmet(&wait).map(drop).map_err(Mistake::of_simulator)
        })
    }

    /// Checks the object that a check names, and holds `has` against its subject's shape.
    fn subject(&self, check: &CheckKeys, selection: Option<(Kind, Key)>) -> Checked {
        let kind = check.kind.as_deref().map(kind).transpose().within("kind")?;
        check.namespace.iter().try_for_each(|name| self.namespace(name)).within("namespace")?;
        check.name.iter().try_for_each(|name| object_name(name)).within("name")?;
        if let (Some((Kind::HOST, key)), Some(_)) = (selection, &check.name) {
            self.host(&HostName::of(&key)).within("name")?;
        }
        let Some(has) = &check.has else { return Ok(()) };
        let fields = has.as_object().ok_or_else(|| Mistake::new("must be a mapping"));
        let checked = fields.and_then(|fields| match kind {
            Some(Kind::EVENT) => Shape::of_kind(Kind::EVENT)
                .check(has)
                .and_then(|()| event_reason(&has["reason"]).within("reason")),
            Some(kind) if kind != Kind::HOST => Shape::of_kind(kind).check(has),
            _ if check.server.is_some() => Shape::server().check(has),
            _ if check.node.is_some() => {
                let node = self.simulator.node_record(STAND_IN).unwrap_or_default();
                let known: Vec<_> = node.as_object().into_iter().flat_map(Map::keys).collect();
                fields.keys().try_for_each(|key| one_of("key", key, &known).within(key))
            }
            None if check.host.is_none() => Ok(()),
            _ => Shape::of_kind(Kind::HOST)
                .check(has)
                .and_then(|()| Shape::host_status().check(&has["status"]).within("status")),
        });
        checked.within("has")
    }
}

fn event_reason(reason: &Value) -> Checked {
    match reason.as_str().filter(|reason| !reason.contains(['*', '?'])) {
        Some(reason) => one_of("reason", reason, &[EVENT_REASONS, POOL_EVENT_REASONS].concat()),
        None => Ok(()),
    }
}

fn unknown_host(given: &str, hosts: &BTreeSet<Key>) -> Mistake {
    Mistake::unknown("host", given, hosts.iter().map(|key| HostName::of(key).0))
}

fn prunable(path: &str) -> Checked {
    require(
        path.starts_with("spec.") || path.starts_with("status."),
        "must begin with `spec.` or `status.`",
    )?;
    Shape::of_kind(Kind::HOST).has(path)
}

/// A name that looks like a number is read as text.
fn text_of(value: &Value) -> Option<String> {
    value.as_str().map(String::from).or(value.as_number().map(ToString::to_string))
}

fn host_made_by(step: &Value) -> Option<Key> {
    let applied = || (step["apply"]["kind"] == Kind::HOST.name).then(|| key_of(&step["apply"]));
    text_of(&step["host"]["name"]).map(|name| HostName(name).key()).or_else(applied)
}

fn key_of(manifest: &Value) -> Key {
    let text = |field| manifest["metadata"][field].as_str();
    Key::new(text("namespace").unwrap_or(DEFAULT_NAMESPACE), text("name").unwrap_or_default())
}

fn kind(name: &str) -> Checked<Kind> {
    kind_named(name).ok_or_else(|| Mistake::unknown("kind", name, kind_names()))
}

fn object_name(name: &str) -> Checked {
    let is_edge = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    let is_label = |label: &str| {
        label.starts_with(is_edge)
            && label.ends_with(is_edge)
            && label.chars().all(|c| is_edge(c) || c == '-')
    };
    let is_valid = name.len() <= LONGEST_NAME && name.split('.').all(is_label);
    require(
        is_valid,
        "needs a Kubernetes name: lower-case letters and digits, with - or . between them",
    )
}
