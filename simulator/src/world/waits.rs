//! Conditions that a test waits for. They are judged after every event, so none is missed.

use std::collections::{BTreeMap, BTreeSet};

use pyrite_api_spec::admin::{
    ClockMode, Entry, Event, NodeEvent, Power, RuleId, ServerEvent, Wait,
};
use pyrite_api_spec::{Gather, ProvisionState};
use serde_json::{Value, json};
use uuid::Uuid;

use super::hosts::node_or_host;
use super::rules::RequestPattern;
use super::{Node, Ticket, World, steps};
use crate::Error;

const MAX_WATCHERS: usize = 10_000;

/// The waits that are not over. After an event, only those that it may concern are judged.
#[derive(Default)]
pub struct Watchers {
    all: BTreeMap<Ticket, Watcher>,
    by_topic: BTreeSet<(Topic, Ticket)>,
    due: BTreeSet<Ticket>,
    /// The last journal entry that they have been shown.
    read_to: u64,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Topic {
    Requests,
    /// Of any server, since that of a node that has gone may be driven by another.
    Power,
    Rule(RuleId),
    Name(String),
    Uuid(Uuid),
}

impl Watchers {
    pub fn len(&self) -> usize {
        self.all.len()
    }

    /// Something has happened to the node that the journal may not show.
    pub fn touch(&mut self, node: &Node) {
        if !self.all.is_empty() {
            let topics =
                [node.name().map(|it| Topic::Name(it.into())), Some(Topic::Uuid(node.uuid))];
            self.due.extend(self.on(topics));
        }
    }

    pub fn touch_all(&mut self) {
        self.due.extend(self.all.keys());
    }

    fn on<const N: usize>(&self, topics: [Option<Topic>; N]) -> BTreeSet<Ticket> {
        let of = |topic: Topic| self.by_topic.range((topic.clone(), 0)..=(topic, Ticket::MAX));
        topics.into_iter().flatten().flat_map(of).map(|(_, ticket)| *ticket).gather()
    }

    /// Files a wait under all that its node goes by now.
    fn file(&mut self, ticket: Ticket, world: &World) {
        let Some(watcher) = self.all.get_mut(&ticket) else { return };
        let ident = watcher.wait.node.as_deref();
        let node = ident.and_then(|it| world.find_node(it)).map(|id| world.nodes[id].uuid);
        let bearers = ident.map(|it| world.bearers(it)).into_iter();
        let uuids = bearers.flat_map(|(present, former)| former.iter().copied().chain(present));
        let uuids = uuids.chain(node);
        let topics = [
            ident.map(|it| Topic::Name(it.into())),
            watcher.rule.map(Topic::Rule),
            (ident.is_none() && watcher.pattern.is_some()).then_some(Topic::Requests),
            (node.is_none() && watcher.wait.power.is_some()).then_some(Topic::Power),
        ];
        for topic in topics.into_iter().flatten().chain(uuids.map(Topic::Uuid)) {
            if watcher.topics.insert(topic.clone()) {
                self.by_topic.insert((topic, ticket));
            }
        }
    }

    fn remove(&mut self, ticket: Ticket) -> Option<Watcher> {
        let watcher = self.all.remove(&ticket)?;
        watcher.topics.iter().for_each(|it| _ = self.by_topic.remove(&(it.clone(), ticket)));
        Some(watcher)
    }

    fn show(&mut self, entry: &Entry, world: &World) {
        let of_kind = match entry.event {
            Event::Request(_) => Some(Topic::Requests),
            Event::Server { .. } => Some(Topic::Power),
            Event::Rule { rule, .. } => Some(Topic::Rule(rule)),
            _ => None,
        };
        let names = [entry.node.as_deref(), entry.uuid.and_then(|it| world.last_name(it))];
        let [then, now] = names.map(|name| Some(Topic::Name(name?.into())));
        for ticket in self.on([of_kind, then, now, entry.uuid.map(Topic::Uuid)]) {
            self.all.get_mut(&ticket).into_iter().for_each(|it| it.take(entry, world));
            self.due.insert(ticket);
        }
    }
}

struct Watcher {
    topics: BTreeSet<Topic>,
    wait: Wait,
    rule: Option<RuleId>,
    pattern: Option<RequestPattern>,
    /// A wait that names only a node waits for it to exist.
    gone: Option<bool>,
    /// The last journal entry that `seen` takes into account.
    read_to: u64,
    seen: Seen,
}

/// What the journal has shown of a wait's conditions.
#[derive(Default)]
struct Seen {
    state: bool,
    step: bool,
    power: bool,
    creation: bool,
    deletion: bool,
    hits: u64,
    requests: u64,
}

impl Watcher {
    fn new(world: &World, mut wait: Wait) -> Result<Self, Error> {
        wait.node = node_or_host(wait.node.as_deref(), wait.host.take().as_deref())?;
        let Wait { method, path, target, .. } = &wait;
        let pattern = RequestPattern::new(method.as_deref(), path.as_deref(), target.as_deref())?;
        let rule = wait.rule.as_deref().map(|key| world.rules.find(key)).transpose();
        let rule = rule.map_err(|error| Error::field("rule", error))?;
        if let Some(step) = &wait.step {
            world.check_step("step", step)?;
        }
        if wait.node.as_deref() == Some("") {
            return Err(Error::field("node", "is empty; give a name or a UUID"));
        }
        let needs_record = wait.phase.is_some()
            || wait.state.is_some()
            || wait.step.is_some()
            || wait.unlocked.is_some();
        let needs_node = needs_record || wait.power.is_some() || wait.gone.is_some();
        if wait.node.is_none() && (needs_node || (pattern.is_none() && rule.is_none())) {
            return Err(Error::field(
                "node",
                "is needed, unless waiting for a rule or for requests",
            ));
        }
        if world.is_relay && (needs_node || pattern.is_none() && rule.is_none()) {
            return Err(Error::field("node", "a proxy can wait only for a rule or for requests"));
        }
        if wait.gone == Some(true) && needs_record && wait.after.is_none() {
            return Err(Error::field("gone", "a node that is gone has no state, step or lock"));
        }
        if wait.hits.is_some() && rule.is_none() {
            return Err(Error::field("hits", "goes only with rule"));
        }
        if wait.count.is_some() && pattern.is_none() {
            return Err(Error::field("count", "goes only with method, path or target"));
        }
        let only_node = Wait { node: None, after: None, timeout: None, ..wait.clone() };
        let gone = wait.gone.or((only_node == Wait::default()).then_some(false));
        let read_to = wait.after.unwrap_or(if pattern.is_some() { 0 } else { world.journal.seq() });
        let seen = Seen::default();
        let mut watcher = Self {
            topics: BTreeSet::new(),
            wait,
            rule: rule.map(|rule| rule.id),
            pattern,
            gone,
            read_to,
            seen,
        };
        world.journal.after(read_to).for_each(|entry| watcher.take(entry, world));
        if let (Some(rule), None) = (rule, watcher.wait.after) {
            watcher.seen.hits = rule.hits;
        }
        Ok(watcher)
    }

    fn take(&mut self, entry: &Entry, world: &World) {
        let Self { wait, rule, pattern, read_to, seen, .. } = self;
        if entry.seq <= *read_to {
            return;
        }
        *read_to = entry.seq;
        if matches!(entry.event, Event::Rule { rule: fired, .. } if Some(fired) == *rule) {
            seen.hits += 1;
        } else if wait.node.as_deref().is_none_or(|node| world.about(node)(entry)) {
            seen.take(wait, pattern.as_ref(), entry);
        }
    }

    /// The first condition that does not hold.
    fn unmet(&self, world: &World) -> Option<&'static str> {
        let Self { wait, seen, gone, .. } = self;
        let ident = wait.node.as_deref().unwrap_or_default();
        let node = world.find_node(ident).map(|id| &world.nodes[id]);
        // With `after` the journal decides, and otherwise how things stand.
        let either = |happened, stands| if wait.after.is_some() { happened } else { stands };
        let in_step =
            |given| node.and_then(Node::step_name).is_some_and(|step| steps::names(given, &step));
        let power = || match node {
            Some(node) => node.power(),
            None => world.server_of(ident).map(|server| world.servers[server].shown.power),
        };
        let in_phase = |phase| match wait.after {
            Some(seq) => (world.server_of(ident))
                .is_some_and(|server| world.servers[server].phases.has_begun_after(phase, seq)),
            None => node.and_then(|node| world.phase_of(node)) == Some(phase),
        };
        let conditions = [
            ("phase", wait.phase.map(in_phase)),
            ("state", wait.state.map(|s| either(seen.state, node.is_some_and(|n| n.state() == s)))),
            ("step", wait.step.as_deref().map(|step| either(seen.step, in_step(step)))),
            ("unlocked", wait.unlocked.map(|free| node.is_some_and(|n| n.is_locked() != free))),
            ("power", wait.power.map(|wanted| either(seen.power, power() == Some(wanted)))),
            ("gone", (*gone == Some(true)).then(|| either(seen.deletion, node.is_none()))),
            ("node", (*gone == Some(false)).then(|| either(seen.creation, node.is_some()))),
            ("hits", self.rule.map(|_| seen.hits >= wait.hits.unwrap_or(1))),
            ("count", self.pattern.as_ref().map(|_| seen.requests >= wait.count.unwrap_or(1))),
        ];
        conditions.into_iter().find(|(_, holds)| *holds == Some(false)).map(|(name, _)| name)
    }

    /// What is seen instead, if the conditions do not hold.
    fn complaint(&self, world: &World) -> Option<String> {
        let (wait, unmet) = (&self.wait, self.unmet(world)?);
        let since = wait.after.map(|seq| format!(" since entry {seq}")).unwrap_or_default();
        let ident = wait.node.as_deref().unwrap_or_default();
        let seen = match (unmet, world.find_node(ident).map(|id| &world.nodes[id])) {
            ("hits", _) => format!("the rule has fired {} times", self.seen.hits),
            ("count", _) => format!("{} requests match", self.seen.requests),
            (_, None) => format!("there is no node {ident}"),
            (_, Some(node)) => {
                format!(
                    "node {ident} is in {}{}, {}, with its power {}",
                    node.state(),
                    node.step_name().map(|step| format!(" at {step}")).unwrap_or_default(),
                    if node.is_locked() { "locked" } else { "unlocked" },
                    node.power().map_or("unknown", Into::into),
                )
            }
        };
        Some(format!("`{unmet}` has not been met{since}: {seen}"))
    }

    /// What keeps things as they are, however long one waits.
    fn obstacle(&self, world: &World) -> Option<String> {
        let node = self.wait.node.as_deref().and_then(|ident| world.find_node(ident));
        if let Some(rule) = node.and_then(|id| world.held_by(id).first().copied()) {
            let name = name_of(world, rule);
            return Some(format!("rule {name} holds it"));
        }
        let stands = matches!(world.clock, ClockMode::Manual | ClockMode::Auto);
        (stands && world.next_deadline().is_some())
            .then(|| format!("the clock is {}, so advance it", world.clock))
    }

    fn node_record(&self, world: &World) -> Option<Value> {
        world.node_record(self.wait.node.as_deref()?)
    }
}

fn name_of(world: &World, rule: RuleId) -> String {
    let name = world.rules.armed.get(&rule).and_then(|it| it.shown.rule.name.clone());
    name.unwrap_or_else(|| rule.to_string())
}

impl Seen {
    fn take(&mut self, wait: &Wait, pattern: Option<&RequestPattern>, entry: &Entry) {
        match &entry.event {
            Event::Transition { to, .. } => self.state |= wait.state == Some(*to),
            Event::Step { step } => {
                self.step |= wait.step.as_deref().is_some_and(|given| steps::names(given, step));
            }
            Event::Node { event: NodeEvent::Created } => {
                self.creation = true;
                self.state |= wait.state == Some(ProvisionState::Enroll);
            }
            Event::Node { .. } => self.deletion = true,
            Event::Server { event: ServerEvent::PoweredOn { .. }, .. } => {
                self.power |= wait.power == Some(Power::On);
            }
            Event::Server { event: ServerEvent::PoweredOff, .. } => {
                self.power |= wait.power == Some(Power::Off);
            }
            Event::Request(request) => {
                let (method, path, target) = (&request.method, &request.path, &request.target);
                let matches = pattern.is_some_and(|p| p.matches(method, path, target.as_deref()));
                self.requests += u64::from(matches);
            }
            _ => {}
        }
    }
}

impl World {
    /// What is seen instead, if the conditions do not hold now.
    pub fn unmet(&self, wait: Wait) -> Result<Option<String>, Error> {
        Ok(Watcher::new(self, wait)?.complaint(self))
    }

    /// Starts a wait. Its ticket turns up among [`World::met`] once the conditions hold.
    pub fn watch(&mut self, wait: Wait) -> Result<Ticket, Error> {
        if self.watchers.len() >= MAX_WATCHERS {
            return Err(Error::Conflict(format!("there are already {MAX_WATCHERS} waits")));
        }
        let (watcher, ticket) = (Watcher::new(self, wait)?, self.new_ticket());
        self.judge_waits();
        self.watchers.all.insert(ticket, watcher);
        self.watchers.due.insert(ticket);
        self.judge_waits();
        Ok(ticket)
    }

    /// Ends a wait that is not over, with the body of its 408.
    pub fn give_up(&mut self, ticket: Ticket) -> Option<Value> {
        let watcher = self.watchers.remove(ticket)?;
        let complaint = watcher.complaint(self).unwrap_or_default();
        let obstacle = watcher.obstacle(self).map(|it| format!("; {it}")).unwrap_or_default();
        let error = format!("timed out; {complaint}{obstacle}");
        Some(json!({"error": error, "node": watcher.node_record(self)}))
    }

    pub(super) fn judge_waits(&mut self) {
        let mut watchers = std::mem::take(&mut self.watchers);
        if !watchers.all.is_empty() {
            self.journal.after(watchers.read_to).for_each(|entry| watchers.show(entry, self));
        }
        watchers.read_to = self.journal.seq();
        for ticket in std::mem::take(&mut watchers.due) {
            if watchers.all.get(&ticket).is_some_and(|it| it.unmet(self).is_some()) {
                watchers.file(ticket, self);
            } else if let Some(met) = watchers.remove(ticket) {
                self.met.push((ticket, met.node_record(self).unwrap_or_else(|| json!({}))));
            }
        }
        self.watchers = watchers;
    }
}
