//! Judging a check against what can be seen, in process or from outside.

use pyrite_api_spec::Verb;
use pyrite_api_spec::admin::{Entry, Event, Server, Wait};
use pyrite_operator::seam::{Key, Kind, Object};
use serde_json::{Value, json};

use crate::actions::{NAMESPACE, kind_named};
use crate::cluster::is_terminating;
use crate::file::{Check, Counter, DEFAULT_NAMESPACE, HostName, ImageCheck};
use crate::subset::difference;

/// The system as it stands.
pub trait View {
    fn host(&self, host: &HostName) -> Option<Object>;
    /// The objects that [`Check::selection`] stands for.
    fn objects(&self, kind: Kind, key: &Key) -> Vec<Object>;
    /// Whether the object has been written to since the last `mark`.
    fn has_changed(&self, kind: Kind, object: &Value) -> bool;
    /// The whole record of the host's node.
    fn node(&self, host: &HostName) -> Option<Value>;
    /// Whether Ironic has answered that many of [`Check::requests`].
    fn has_answered(&self, check: &Check, count: u64) -> bool;
    /// The reasons of the events about hosts of this name, oldest first.
    fn events(&self, host: &HostName) -> Vec<String>;
    fn server(&self, host: &HostName) -> Option<Server>;
    fn verbs(&self, host: &HostName) -> Vec<Verb>;
    /// What the simulator shows instead of [`Check::simulator_wait`], unless that holds.
    fn unmet(&self, check: &Check) -> Option<String>;
    fn trapped(&self) -> bool;
}

pub fn node_name(host: &Key) -> String {
    format!("{}~{}", host.namespace, host.name)
}

pub fn host_of_node(name: &str) -> Option<Key> {
    name.split_once('~').map(|(namespace, name)| Key::new(namespace, name))
}

/// The verb in this entry, if Ironic accepted one.
pub fn accepted_verb(entry: &Entry) -> Option<Verb> {
    let Event::Request(request) = &entry.event else { return None };
    let is_verb = request.applied && request.path.ends_with("/states/provision");
    request.target.as_ref().filter(|_| is_verb)?.parse().ok()
}

impl Check {
    /// `Err` says what is seen instead.
    pub fn judge(&self, view: &impl View) -> Result<(), String> {
        if let Some(host) = &self.host {
            self.judge_host(host, view)?;
        }
        if let Some((kind, key)) = self.selection() {
            self.judge_objects(kind, &key, view)?;
        }
        if let Some(seen) = view.unmet(self) {
            return Err(seen);
        }
        if self.counts_requests() {
            self.judge_count("requests", |count| view.has_answered(self, count))?;
        }
        if let (Some(host), Some(_)) = (&self.node, &self.has) {
            self.judge_subset(&view.node(host).ok_or_else(|| format!("{} has no node", host.0))?)?;
        }
        if let (Some(host), Some(expected)) = (&self.node, &self.verbs) {
            let verbs = view.verbs(host);
            require(verbs == *expected, || format!("the verbs are {}", json!(verbs)))?;
        }
        if let Some(host) = &self.server {
            let server =
                view.server(host).ok_or_else(|| format!("{} has no server yet", host.0))?;
            self.judge_server(&server)?;
        }
        let Some(expected) = self.trapped else { return Ok(()) };
        require(view.trapped() == expected, || format!("trapped is {}", !expected))
    }

    /// The conditions that the simulator judges, if there are any. `node` gives a node's name.
    pub fn simulator_wait(&self, node: impl Fn(&HostName) -> String) -> Option<Wait> {
        let conditions = Wait {
            state: self.state,
            unlocked: self.unlocked,
            step: self.step.clone(),
            power: self.power.filter(|_| self.server.is_none()),
            gone: self.gone.filter(|_| self.node.is_some()),
            rule: self.rule.clone(),
            hits: self.hits,
            ..Wait::default()
        };
        (conditions != Wait::default())
            .then(|| Wait { node: self.node.as_ref().map(node), ..conditions })
    }

    /// The requests that are counted, if any are.
    pub fn requests(&self, node: impl Fn(&HostName) -> String) -> Option<Wait> {
        self.counts_requests().then(|| Wait {
            node: self.node.as_ref().map(node),
            method: self.method.clone(),
            path: self.path.clone(),
            target: self.target.clone(),
            ..Wait::default()
        })
    }

    /// The objects that `kind` is about. An empty name stands for all in the namespace.
    pub fn selection(&self) -> Option<(Kind, Key)> {
        let kind = kind_named(self.kind.as_deref()?)?;
        let namespace = self.namespace.as_deref().unwrap_or(DEFAULT_NAMESPACE);
        let namespace = if kind == NAMESPACE { "" } else { namespace };
        Some((kind, Key::new(namespace, self.name.as_deref().unwrap_or_default())))
    }

    fn counts_requests(&self) -> bool {
        self.method.is_some() || self.path.is_some() || self.target.is_some()
    }

    fn judge_count(&self, what: &str, reaches: impl Fn(u64) -> bool) -> Result<(), String> {
        if let Some(least) = self.count.or(self.at_most.is_none().then_some(1)) {
            require(reaches(least), || match least {
                1 => format!("no {what} match"),
                _ => format!("fewer than {least} {what} match"),
            })?;
        }
        let Some(most) = self.at_most else { return Ok(()) };
        require(!reaches(most.saturating_add(1)), || format!("more than {most} {what} match"))
    }

    fn judge_subset(&self, whole: &Value) -> Result<(), String> {
        match self.has.as_ref().and_then(|expected| difference(expected, whole)) {
            Some((path, seen)) => Err(format!("{} is {seen}", path.trim_start_matches('.'))),
            None => Ok(()),
        }
    }

    fn judge_objects(&self, kind: Kind, key: &Key, view: &impl View) -> Result<(), String> {
        let objects = view.objects(kind, key);
        if self.name.is_none() {
            let matching = objects.iter().filter(|it| self.judge_subset(it).is_ok()).count();
            return self.judge_count(kind.plural, |count| matching as u64 >= count);
        }
        match objects.first() {
            Some(object) => self.judge_object(kind, object, view),
            None => require(self.gone == Some(true), || {
                format!("there is no {} {}", kind.name, key.name)
            }),
        }
    }

    fn judge_object(&self, kind: Kind, object: &Value, view: &impl View) -> Result<(), String> {
        require(self.gone != Some(true), || what_keeps(kind, object))?;
        if let Some(unchanged) = self.unchanged {
            let holds = view.has_changed(kind, object) != unchanged;
            require(holds, || format!("unchanged is {}", !unchanged))?;
        }
        // The Secret's data must stay out of the report.
        let seen = self.judge_subset(object);
        seen.map_err(|seen| {
            if kind == Kind::SECRET && seen.starts_with("data") {
                "its data differ".into()
            } else {
                seen
            }
        })
    }

    fn judge_host(&self, name: &HostName, view: &impl View) -> Result<(), String> {
        if let Some(reason) = &self.event {
            let reasons = view.events(name);
            require(reasons.contains(reason), || {
                format!("the events are [{}]", reasons.join(", "))
            })?;
        }
        let Some(host) = view.host(name) else {
            let absence_will_do = self.gone.unwrap_or(self.event.is_some())
                && self.status.is_none()
                && self.has.is_none();
            return require(absence_will_do, || format!("there is no host {}", name.0));
        };
        self.judge_object(Kind::HOST, &host, view)?;
        match self.status.as_ref().and_then(|expected| difference(expected, &host["status"])) {
            Some((path, seen)) => Err(format!("status{path} is {seen}{}", trouble(&host))),
            None => Ok(()),
        }
    }

    fn judge_server(&self, server: &Server) -> Result<(), String> {
        require(self.power.is_none_or(|it| it == server.power), || {
            format!("the server is {}", server.power)
        })?;
        let booted = self.booted_from.is_none() || self.booted_from == server.booted_from;
        require(booted, || format!("booted_from is {}", json!(server.booted_from)))?;
        let image = match &self.image {
            Some(ImageCheck::Any(any)) => server.image.is_some() == *any,
            Some(ImageCheck::Url(url)) => server.image.as_ref() == Some(url),
            None => true,
        };
        require(image, || format!("the image is {}", json!(server.image)))?;
        if self.has.is_some() {
            self.judge_subset(&json!(server))?;
        }
        self.counters.iter().try_for_each(|(counter, expected)| {
            let count = match counter {
                Counter::Wipes => server.counters.wipes,
                Counter::Deploys => server.counters.deploys,
                Counter::PowerOns => server.counters.power_ons,
                Counter::PowerOffs => server.counters.power_offs,
            };
            require(count == *expected, || format!("counters.{counter} is {count}"))
        })
    }
}

fn require(holds: bool, seen: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(seen()) }
}

/// Names the finalizers and the state that a deletion waits for.
fn what_keeps(kind: Kind, object: &Value) -> String {
    let state = &object["status"]["provisioning"]["state"];
    let finalizers = &object["metadata"]["finalizers"];
    match (kind, is_terminating(object)) {
        (Kind::HOST, false) => format!("the host is in state {state}, and nobody has deleted it"),
        (Kind::HOST, true) => format!(
            "the host is held by the finalizers {finalizers} in state {state}{}",
            trouble(object)
        ),
        (_, false) => format!("nobody has deleted the {}", kind.name),
        (_, true) => format!("the {} is held by the finalizers {finalizers}", kind.name),
    }
}

fn trouble(host: &Value) -> String {
    let message = host["status"]["errorMessage"].as_str().filter(|message| !message.is_empty());
    message.map(|message| format!(" (error: {message})")).unwrap_or_default()
}
