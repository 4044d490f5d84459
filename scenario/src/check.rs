//! Judging a check against what can be seen, in process or from outside.

use pyrite_api_spec::Verb;
use pyrite_api_spec::admin::{Entry, Event, Server, Wait};
use pyrite_operator::seam::{Key, Object};
use serde_json::{Value, json};

use crate::file::{Check, Counter, HostName, ImageCheck};

/// The system as it stands.
pub trait View {
    fn host(&self, host: &HostName) -> Option<Object>;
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
        if let Some(seen) = view.unmet(self) {
            return Err(seen);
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
            method: self.method.clone(),
            path: self.path.clone(),
            target: self.target.clone(),
            count: self.count,
            ..Wait::default()
        };
        (conditions != Wait::default())
            .then(|| Wait { node: self.node.as_ref().map(node), ..conditions })
    }

    fn judge_host(&self, name: &HostName, view: &impl View) -> Result<(), String> {
        if let Some(reason) = &self.event {
            let reasons = view.events(name);
            require(reasons.contains(reason), || {
                format!("the events are [{}]", reasons.join(", "))
            })?;
        }
        let Some(host) = view.host(name) else {
            let absence_will_do =
                self.gone.unwrap_or(self.event.is_some()) && self.status.is_none();
            return require(absence_will_do, || format!("there is no host {}", name.0));
        };
        require(self.gone != Some(true), || what_keeps(&host))?;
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
fn what_keeps(host: &Value) -> String {
    let (metadata, state) = (&host["metadata"], &host["status"]["provisioning"]["state"]);
    match metadata["deletionTimestamp"] {
        Value::Null => format!("the host is in state {state}, and nobody has deleted it"),
        _ => format!(
            "the host is held by the finalizers {} in state {state}{}",
            metadata["finalizers"],
            trouble(host)
        ),
    }
}

fn trouble(host: &Value) -> String {
    let message = host["status"]["errorMessage"].as_str().filter(|message| !message.is_empty());
    message.map(|message| format!(" (error: {message})")).unwrap_or_default()
}

/// The first place where `seen` lacks something of `expected`. Each item of a list must be
/// matched by some item, in any order.
fn difference<'a>(expected: &Value, seen: &'a Value) -> Option<(String, &'a Value)> {
    let holds = match (expected, seen) {
        (Value::Object(fields), _) => {
            return fields.iter().find_map(|(key, expected)| {
                difference(expected, &seen[key]).map(|(path, seen)| (format!(".{key}{path}"), seen))
            });
        }
        (Value::Array(expected), Value::Array(seen)) if !expected.is_empty() => expected
            .iter()
            .all(|expected| seen.iter().any(|item| difference(expected, item).is_none())),
        (Value::Number(expected), Value::Number(seen)) => expected.as_f64() == seen.as_f64(),
        // An empty text or list is often left out.
        (Value::Array(expected), Value::Null) => expected.is_empty(),
        (Value::String(expected), Value::Null) => expected.is_empty(),
        _ => expected == seen,
    };
    (!holds).then(|| (String::new(), seen))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_status_matches_a_subset() {
        let status = json!({"errorCount": 1, "conditions": [{"type": "A", "status": "True"}, {"type": "B", "status": "False"}]});
        for (expected, path) in [
            (json!({"errorCount": 1, "errorType": null}), None),
            (json!({"conditions": [{"type": "B", "status": "False"}]}), None),
            (json!({"conditions": [{"type": "B", "status": "True"}]}), Some(".conditions")),
            (json!({"conditions": []}), Some(".conditions")),
            (json!({"provisioning": {"state": "available"}}), Some(".provisioning.state")),
        ] {
            assert_eq!(
                difference(&expected, &status).map(|(path, _)| path).as_deref(),
                path,
                "{expected}"
            );
        }
    }
}
