//! Rules: checking them, matching them, and releasing what they hold.

use std::collections::{BTreeMap, BTreeSet};

use http::StatusCode;
use pyrite_api_spec::admin::{ActiveRule, Event, Rule, RuleId, Then, When};
use pyrite_api_spec::{Gather, PowerTarget, ProvisionState, Verb};
use strum::VariantArray;
use uuid::Uuid;
use wildmatch::WildMatch;

use super::World;
use super::agenda::{Hold, Job, Lane, Owner};
use super::chance::Chance;
use super::hosts::node_or_host;
use super::journal::Shelf;
use crate::Error;
use crate::message::{Spoil, Subject};

const MAX_RULES: usize = 10_000;
const LONGEST_TEXT: usize = 4096;
const METHODS: [&str; 6] = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"];

#[derive(Clone)]
pub enum Action {
    Hold(Hold),
    Fail(String),
    Spoil(Spoil),
}

/// Tells requests by their method, path and target, for rules and waits alike.
#[derive(Clone)]
pub struct RequestPattern {
    method: Option<String>,
    path: Option<WildMatch>,
    target: Option<String>,
}

impl RequestPattern {
    /// `None` if no key is given.
    pub fn new(
        method: Option<&str>,
        path: Option<&str>,
        target: Option<&str>,
    ) -> Result<Option<Self>, Error> {
        let method = method.map(str::to_ascii_uppercase);
        if let Some(method) = method.as_deref().filter(|method| !METHODS.contains(method)) {
            return Err(Error::unknown("method", method, METHODS));
        }
        if path.is_some_and(|path| !path.starts_with(['/', '*'])) {
            return Err(Error::field("path", "must start with / or *, as in /v1/nodes*"));
        }
        if path.is_some_and(|path| path.contains('?') && path.contains('=')) {
            return Err(Error::field("path", "is matched without the query, so leave that out"));
        }
        let verbs = Verb::VARIANTS.iter().map(<&str>::from);
        let targets = verbs.chain(PowerTarget::VARIANTS.iter().map(<&str>::from));
        if let Some(target) = target.filter(|&target| !targets.clone().any(|t| t == target)) {
            return Err(Error::unknown("target", target, targets));
        }
        let given = method.is_some() || path.is_some() || target.is_some();
        let (path, target) = (path.map(WildMatch::new), target.map(str::to_owned));
        Ok(given.then_some(Self { method, path, target }))
    }

    pub fn matches(&self, method: &str, path: &str, target: Option<&str>) -> bool {
        let same_path =
            |glob: &WildMatch| glob.matches(path) || glob.matches(path.trim_end_matches('/'));
        self.method.as_ref().is_none_or(|own| own == method)
            && self.path.as_ref().is_none_or(same_path)
            && self.target.as_deref().is_none_or(|own| Some(own) == target)
    }
}

/// What a rule acts on.
#[derive(Clone)]
pub enum Reach {
    Progress,
    /// Without a pattern, all of them.
    Requests(Option<RequestPattern>),
}

#[derive(Clone)]
pub struct Armed {
    pub shown: ActiveRule,
    pub reach: Reach,
    action: Action,
    node: Option<(WildMatch, Option<Uuid>)>,
    scope: Scope,
    /// Decides for requests. A node's progress is decided by its server's stream.
    pub(super) chance: Chance,
}

/// The one node that a rule is for, if it names one without a wildcard.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Scope {
    Any,
    Name(String),
    Uuid(Uuid),
}

#[derive(Clone, Default)]
pub struct Rules {
    /// By ID, and so oldest first.
    pub(super) armed: BTreeMap<RuleId, Armed>,
    by_scope: BTreeSet<(Scope, RuleId)>,
    by_name: BTreeMap<String, RuleId>,
    pub(super) last_id: RuleId,
}

/// One firing of a rule.
pub struct Hit {
    pub rule: RuleId,
    pub action: Action,
    name: Option<String>,
    then: Then,
}

impl Rules {
    pub fn is_empty(&self) -> bool {
        self.armed.is_empty()
    }

    pub fn list(&self) -> impl Iterator<Item = &ActiveRule> {
        self.armed.values().map(|armed| &armed.shown)
    }

    /// The rule with this ID or name.
    pub fn find(&self, key: &str) -> Result<&ActiveRule, Error> {
        let id = key.parse().ok().or_else(|| self.by_name.get(key).copied());
        let found = id.and_then(|id| self.armed.get(&id)).map(|armed| &armed.shown);
        found.ok_or_else(|| Error::NotFound(format!("there is no rule {key}")))
    }

    pub(super) fn insert(&mut self, armed: Armed) {
        let id = armed.shown.id;
        self.by_scope.insert((armed.scope.clone(), id));
        self.by_name.extend(armed.shown.rule.name.clone().map(|name| (name, id)));
        self.armed.insert(id, armed);
        self.last_id = id;
    }

    fn remove(&mut self, id: RuleId) {
        let Some(Armed { scope, shown, .. }) = self.armed.remove(&id) else { return };
        self.by_scope.remove(&(scope, id));
        shown.rule.name.iter().for_each(|name| _ = self.by_name.remove(name));
    }

    /// Those that may cover it, oldest first.
    fn concerning(&self, Subject { name, uuid }: &Subject) -> BTreeSet<RuleId> {
        if self.is_empty() {
            return BTreeSet::new();
        }
        let scopes = [Some(Scope::Any), name.clone().map(Scope::Name), uuid.map(Scope::Uuid)];
        let of = |scope: Scope| self.by_scope.range((scope.clone(), 0)..=(scope, RuleId::MAX));
        scopes.into_iter().flatten().flat_map(of).map(|(_, id)| *id).gather()
    }

    /// Fires every delay that `matches`, and the oldest other rule unless one has `decided`.
    pub fn fire(
        &mut self,
        subject: &Subject,
        mut decided: bool,
        mut chance: Option<&mut Chance>,
        mut matches: impl FnMut(&Armed) -> bool,
    ) -> Vec<Hit> {
        let mut hits = Vec::new();
        for id in self.concerning(subject) {
            let Some(armed) = self.armed.get_mut(&id) else { continue };
            let ActiveRule { id, rule, hits: fired } = &armed.shown;
            let decides = !matches!(armed.action, Action::Hold(Hold::Delay(_)));
            let spent = rule.times.is_some_and(|times| *fired >= times);
            if spent || (decides && decided) || !armed.covers(subject) || !matches(armed) {
                continue;
            }
            let chance = chance.as_deref_mut().unwrap_or(&mut armed.chance);
            if rule.probability.is_none_or(|probability| chance.fraction() < probability) {
                hits.push(Hit {
                    rule: *id,
                    action: armed.action.clone(),
                    name: rule.name.clone(),
                    then: rule.then.clone(),
                });
                armed.shown.hits += 1;
                decided |= decides;
            }
        }
        hits
    }
}

impl Armed {
    /// `used` is how far its random stream has got.
    pub(super) fn new(shown: ActiveRule, seed: u64, used: u64) -> Result<Self, Error> {
        let action = action(&shown.rule.then)?;
        let reach = reach(&shown.rule.when, &action)?;
        let When { node, host, .. } = &shown.rule.when;
        let node =
            node_or_host(node.as_deref(), host.as_deref()).map_err(|it| it.within("when"))?;
        let scope = match node.as_deref().filter(|node| !node.contains(['*', '?'])) {
            Some(node) => {
                Uuid::try_parse(node).map_or_else(|_| Scope::Name(node.into()), Scope::Uuid)
            }
            None => Scope::Any,
        };
        let node = node.map(|node| (WildMatch::new(&node), Uuid::try_parse(&node).ok()));
        let chance = Chance::resumed(seed, &format!("rule {}", shown.id), used);
        Ok(Self { shown, reach, action, node, scope, chance })
    }

    fn covers(&self, subject: &Subject) -> bool {
        self.node.as_ref().is_none_or(|(glob, uuid)| {
            let known = subject.name.is_some() || subject.uuid.is_some();
            (uuid.is_some() && *uuid == subject.uuid)
                || (known && glob.matches(subject.name.as_deref().unwrap_or_default()))
        })
    }
}

fn action(then: &Then) -> Result<Action, Error> {
    let spoil = |status| Action::Spoil(Spoil { status, applied: then.applied });
    let status = then.status.map(|status| {
        let status = StatusCode::from_u16(status).ok().filter(|_| (400..600).contains(&status));
        status.ok_or_else(|| Error::field("then.status", "must be from 400 to 599"))
    });
    let given = [
        then.pause.then_some(Action::Hold(Hold::Pause)),
        then.delay.map(|span| Action::Hold(Hold::Delay(span.0))),
        then.fail.clone().map(Action::Fail),
        status.transpose()?.map(|status| spoil(Some(status))),
        then.drop.then(|| spoil(None)),
    ];
    let mut given = given.into_iter().flatten();
    match (given.next(), given.next()) {
        (Some(Action::Hold(_) | Action::Fail(_)), None) if then.applied => {
            Err(Error::field("then.applied", "goes only with status or drop"))
        }
        (Some(action), None) => Ok(action),
        _ => Err(Error::field("then", "give exactly one of pause, delay, fail, status, drop")),
    }
}

fn reach(when: &When, action: &Action) -> Result<Reach, Error> {
    let pattern =
        RequestPattern::new(when.method.as_deref(), when.path.as_deref(), when.target.as_deref());
    let pattern = pattern.map_err(|error| error.within("when"))?;
    let progress =
        when.phase.is_some() || when.state.is_some() || when.step.is_some() || when.power.is_some();
    if let Some(state) = when.state.filter(|state| !state.is_transient() && when.power.is_none()) {
        let busy = ProvisionState::VARIANTS.iter().filter(|state| state.is_transient());
        let error = Error::unknown("when.state", state, busy);
        return Err(Error::Invalid(format!("{error}: the states in which a node makes progress")));
    }
    match (progress, pattern, action) {
        (true, Some(_), _) => Err(Error::field(
            "when",
            "phase, state, step and power do not mix with method, path and target",
        )),
        (true, None, Action::Spoil(_)) => {
            Err(Error::field("then", "status and drop act on requests; use pause, delay or fail"))
        }
        (false, Some(_), Action::Fail(_)) => {
            Err(Error::field("then.fail", "acts on nodes; use pause, delay, status or drop"))
        }
        (false, None, Action::Hold(_) | Action::Fail(_))
            if when.node.is_none() && when.host.is_none() =>
        {
            Err(Error::field(
                "when",
                "give one of node, host, phase, state, step, power, method, path, target",
            ))
        }
        (_, None, Action::Hold(_) | Action::Fail(_)) => Ok(Reach::Progress),
        (false, pattern, _) => Ok(Reach::Requests(pattern)),
    }
}

impl World {
    /// Adds a rule, which at once catches the nodes that are already where it says.
    pub fn add_rule(&mut self, rule: Rule) -> Result<ActiveRule, Error> {
        let id = self.rules.last_id + 1;
        let armed = Armed::new(ActiveRule { id, rule, hits: 0 }, self.seed, 0)?;
        self.check_rule(&armed.shown.rule)?;
        if self.is_relay && matches!(armed.reach, Reach::Progress) {
            return Err(Error::field(
                "when",
                "a proxy sees only requests; give method, path or target",
            ));
        }
        let jobs_of = |ident: &str| {
            let lanes = |node| [Lane::Provision, Lane::Power].map(|lane| Job { node, lane });
            let jobs = self.find_node(ident).into_iter().flat_map(lanes);
            jobs.filter(|job| self.agenda.has(Owner::Work(*job))).collect()
        };
        let jobs = match &armed.scope {
            Scope::Any => self.agenda.jobs(),
            Scope::Name(name) => jobs_of(name),
            Scope::Uuid(uuid) => jobs_of(&uuid.to_string()),
        };
        self.rules.insert(armed);
        for job in jobs {
            self.apply_rules(job);
        }
        self.changed();
        self.rules.find(&id.to_string()).cloned()
    }

    fn check_rule(&self, rule: &Rule) -> Result<(), Error> {
        let Rule { name, when, then, .. } = rule;
        let texts = [
            ("name", name),
            ("when.node", &when.node),
            ("when.host", &when.host),
            ("when.path", &when.path),
            ("then.fail", &then.fail),
        ];
        for (field, text) in texts {
            if text.as_ref().is_some_and(|text| text.len() > LONGEST_TEXT) {
                return Err(Error::field(field, format!("is longer than {LONGEST_TEXT} bytes")));
            }
        }
        if let Some(step) = &rule.when.step {
            self.check_step("when.step", step)?;
        }
        if rule.when.node.as_deref() == Some("") {
            return Err(Error::field("when.node", "is empty; give a name, a glob or a UUID"));
        }
        if rule.times == Some(0) {
            return Err(Error::field("times", "must be at least 1"));
        }
        if rule.probability.is_some_and(|probability| !(0.0..=1.0).contains(&probability)) {
            return Err(Error::field("probability", "must be from 0 to 1"));
        }
        match &rule.name {
            Some(name) if name.is_empty() || name.parse::<RuleId>().is_ok() => {
                Err(Error::field("name", "must be neither empty nor a number"))
            }
            Some(name) if self.rules.find(name).is_ok() => {
                Err(Error::Conflict(format!("name: there is already a rule {name}")))
            }
            _ if self.rules.armed.len() >= MAX_RULES => {
                Err(Error::Conflict(format!("there are already {MAX_RULES} rules; remove some")))
            }
            _ => Ok(()),
        }
    }

    /// Removes the rule with this ID or name, and releases what it holds.
    pub fn remove_rule(&mut self, key: &str) -> Result<(), Error> {
        let id = self.rules.find(key)?.id;
        self.rules.remove(id);
        for owner in self.agenda.held_by(id) {
            self.release(owner, |rule| rule == id);
        }
        self.changed();
        Ok(())
    }

    /// Releases one node, its requests, or the write that it left behind, from every rule.
    pub fn resume(&mut self, ident: &str) -> Result<(), Error> {
        let server = self.server_of(ident).ok_or_else(|| super::no_such_node(ident))?;
        self.release(Owner::Write(server), |_| true);
        if let Some(node) = self.find_node(ident) {
            for lane in [Lane::Provision, Lane::Power] {
                self.release(Owner::Work(Job { node, lane }), |_| true);
            }
            for ticket in self.requests_about(node) {
                self.release(Owner::Request(ticket), |_| true);
            }
        }
        self.changed();
        Ok(())
    }

    pub fn release_request(&mut self, id: &str) -> Result<(), Error> {
        let ticket = id.parse().ok().filter(|ticket| self.held.contains_key(ticket));
        let ticket = ticket.ok_or_else(|| Error::NotFound(format!("no request {id} is held")))?;
        self.release(Owner::Request(ticket), |_| true);
        self.changed();
        Ok(())
    }

    fn release(&mut self, owner: Owner, chosen: impl Fn(RuleId) -> bool) {
        self.agenda.release(owner, chosen);
        if let Owner::Work(job) = owner {
            // A younger rule that lost to the pause gets its turn.
            self.apply_rules(job);
        }
    }

    pub(super) fn note_hit(&mut self, shelf: Shelf, subject: &Subject, hit: &Hit) {
        let event = Event::Rule { rule: hit.rule, name: hit.name.clone(), then: hit.then.clone() };
        self.journal.push(shelf, self.now(), subject.clone(), event);
    }
}
