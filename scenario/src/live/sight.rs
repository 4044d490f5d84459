//! What one check gets to see.

use std::time::Duration;

use pyrite_api_spec::admin::{Entry, Event, NodeEvent, Server, Wait};
use pyrite_api_spec::{ProvisionState, Verb};
use pyrite_operator::seam::{Key, Kind, Object};
use serde_json::Value;

use super::System;
use super::plan::Plan;
use super::record::Record;
use crate::check::View;
use crate::file::{Check, Condition, HostName, Requests, Selection};
use crate::names::{accepted_verb, subject_of};
use crate::subset::difference;

/// The simulator as it stands, and any one version of the check's host.
pub struct Sight<'a> {
    plan: &'a Plan,
    record: &'a Record<'a>,
    server: Option<Server>,
    node: Option<Value>,
    objects: Vec<Object>,
    pub host: Option<Object>,
    /// What the simulator shows instead of [`standing`].
    pub unmet: Option<String>,
}

impl<'a> Sight<'a> {
    pub async fn take(
        system: &System,
        plan: &'a Plan,
        record: &'a Record<'a>,
        check: &Check,
    ) -> Result<Self, String> {
        let unmet = match standing(plan, check) {
            Some(wait) => system.simulator.wait(&wait, Duration::ZERO).await?,
            None => None,
        };
        let (mut server, mut node) = (None, None);
        for condition in &check.conditions {
            match condition {
                Condition::Server(host, _) if server.is_none() => {
                    server = own_server(system, plan, record, host).await?
                }
                Condition::NodeHas(host, _) => {
                    node = system.simulator.node(&plan.node(host)).await?
                }
                _ => {}
            }
        }
        let objects = match plan.selection(check) {
            Some((kind, key)) if !key.name.is_empty() => {
                system.cluster.get(kind, &key).await.map(Vec::from_iter)
            }
            Some((kind, key)) => system.cluster.list(kind, &key.namespace).await,
            None => Ok(Vec::new()),
        };
        let objects = objects.map_err(|error| error.to_string())?;
        Ok(Self { plan, record, server, node, objects, host: None, unmet })
    }
}

impl View for Sight<'_> {
    fn host(&self, _: &HostName) -> Option<Object> {
        self.host.clone()
    }

    fn object(&self, _: Kind, _: &Key) -> Option<Object> {
        self.objects.first().cloned()
    }

    fn count(&self, selection: &Selection) -> u64 {
        self.objects.iter().filter(|it| difference(&selection.has, it).is_none()).count() as u64
    }

    /// A plan has no `mark`, so everything has been written since the start.
    fn has_changed(&self, _: Kind, _: &Value) -> bool {
        true
    }

    fn node(&self, _: &HostName) -> Option<Value> {
        self.node.clone()
    }

    fn answered(&self, requests: &Requests) -> u64 {
        let host = requests.node.as_ref().map(|host| self.plan.scope.host(host));
        self.record.answered.count(host, &requests.pattern)
    }

    fn events(&self, host: &HostName) -> Vec<String> {
        let host = self.plan.scope.host(host);
        let about = self.record.events.iter().filter(|event| subject_of(event) == host);
        about.filter_map(|event| Some(event["reason"].as_str()?.into())).collect()
    }

    fn server(&self, _: &HostName) -> Option<Server> {
        self.server.clone()
    }

    fn verbs(&self, host: &HostName) -> Vec<Verb> {
        let host = Some(self.plan.scope.host(host));
        let about = self.record.entries.iter().filter(|(about, _)| *about == host);
        about.filter_map(|(_, entry)| accepted_verb(entry)).collect()
    }

    fn unmet(&self, _: Option<&HostName>, _: &Wait) -> Option<String> {
        self.unmet.clone()
    }

    fn trapped(&self) -> bool {
        false
    }
}

/// Until the host has had a node in this run, its name leads to the server of an earlier run.
pub async fn own_server(
    system: &System,
    plan: &Plan,
    record: &Record<'_>,
    host: &HostName,
) -> Result<Option<Server>, String> {
    let key = Some(plan.scope.host(host));
    let created = Event::Node { event: NodeEvent::Created };
    match record.entries.iter().any(|(about, entry)| *about == key && entry.event == created) {
        true => system.simulator.server(&plan.node(host)).await,
        false => Ok(None),
    }
}

/// The conditions that the simulator judges by how things stand.
pub fn standing(plan: &Plan, check: &Check) -> Option<Wait> {
    check
        .standing()
        .map(|(node, wait)| Wait { node: node.map(|host| plan.node(host)), ..wait.clone() })
}

/// The first entry from place `from` on that shows [`standing`] to have held, if only for a moment.
/// Only a lone condition can be told from one entry.
pub fn passed(plan: &Plan, record: &Record, check: &Check, from: usize) -> Option<usize> {
    let (node, wait) = check.standing()?;
    let host = Some(plan.scope.host(node?));
    let shows = |entry: &Entry| {
        let only = |condition| *wait == condition;
        let state = |state| Wait { state: Some(state), ..Wait::default() };
        let step = |step: &str| Wait { step: Some(step.into()), ..Wait::default() };
        match &entry.event {
            Event::Transition { to, .. } => only(state(*to)),
            Event::Node { event: NodeEvent::Created } => only(state(ProvisionState::Enroll)),
            Event::Node { .. } => only(Wait { gone: Some(true), ..Wait::default() }),
            Event::Step { step: name } => {
                only(step(name)) || name.split_once('.').is_some_and(|(_, name)| only(step(name)))
            }
            _ => false,
        }
    };
    let mut entries = record.entries.iter().enumerate().skip(from);
    entries.find(|(_, (about, entry))| *about == host && shows(entry)).map(|(place, _)| place)
}
