//! What a check gets to see of the system.

use axum::Router;
use axum::body::Body;
use futures::FutureExt;
use pyrite_api_spec::Verb;
use pyrite_api_spec::admin::{Server, Wait};
use pyrite_operator::seam::{Key, Kind, Object};
use serde_json::Value;
use tower::Service;

use super::System;
use crate::check::{View, node_name};
use crate::file::{Check, HostName};

/// How far the cluster's history and the journal went at a `mark`.
#[derive(Clone, Copy)]
pub struct Mark {
    history: usize,
    journal: u64,
}

impl System {
    pub fn set_mark(&mut self) {
        self.mark =
            Some(Mark { history: self.cluster.history().len(), journal: self.journal_read });
    }

    /// For `wait` and `never`, to which a state counts even if it came and went within one event.
    pub fn lately(&self) -> Snapshot<'_> {
        Snapshot { system: self, since: Some(self.journal_before) }
    }

    pub fn presently(&self) -> Snapshot<'_> {
        Snapshot { system: self, since: None }
    }
}

/// The whole record of the node with this name, from a simulator's router.
pub fn node_record(router: &Router, name: &str) -> Option<Value> {
    let request = http::Request::get(format!("/admin/nodes/{name}")).body(Body::empty()).ok()?;
    let reply = router.clone().call(request).now_or_never()?.ok();
    let body = reply.filter(|reply| reply.status().is_success())?.into_body();
    serde_json::from_slice(&axum::body::to_bytes(body, usize::MAX).now_or_never()?.ok()?).ok()
}

pub struct Snapshot<'a> {
    system: &'a System,
    since: Option<u64>,
}

impl View for Snapshot<'_> {
    fn host(&self, host: &HostName) -> Option<Object> {
        self.system.cluster.get(Kind::HOST, &host.key()).cloned()
    }

    fn objects(&self, kind: Kind, key: &Key) -> Vec<Object> {
        let cluster = &self.system.cluster;
        if !key.name.is_empty() {
            return cluster.get(kind, key).cloned().into_iter().collect();
        }
        cluster.list(kind).filter(|it| Key::of(it).namespace == key.namespace).cloned().collect()
    }

    fn has_changed(&self, kind: Kind, object: &Value) -> bool {
        let (key, from) = (Key::of(object), self.system.mark.map_or(0, |mark| mark.history));
        let mut changes = self.system.cluster.history().iter().skip(from);
        changes.any(|change| change.kind == kind && change.key == key)
    }

    fn node(&self, host: &HostName) -> Option<Value> {
        node_record(&self.system.router, &node_name(&host.key()))
    }

    fn has_answered(&self, check: &Check, count: u64) -> bool {
        let after = self.system.mark.map(|mark| mark.journal);
        check.requests(|host| node_name(&host.key())).is_some_and(|requests| {
            matches!(
                self.system.simulator.unmet(&Wait { count: Some(count), after, ..requests }),
                Ok(None)
            )
        })
    }

    fn events(&self, host: &HostName) -> Vec<String> {
        self.system
            .monitor
            .record(&host.key())
            .map(|record| record.events.clone())
            .unwrap_or_default()
    }

    fn server(&self, host: &HostName) -> Option<Server> {
        // A node of the host's name can be left from another host, and lead to another server.
        let (simulator, stored) = (&self.system.simulator, self.host(host));
        let address = stored.as_ref().and_then(|host| host["spec"]["bmc"]["address"].as_str());
        address
            .and_then(|it| simulator.server_at(it))
            .or_else(|| simulator.server(&node_name(&host.key())))
    }

    fn verbs(&self, host: &HostName) -> Vec<Verb> {
        self.system
            .monitor
            .record(&host.key())
            .map(|record| record.verbs.clone())
            .unwrap_or_default()
    }

    fn unmet(&self, check: &Check) -> Option<String> {
        let mut wait = check.simulator_wait(|host| node_name(&host.key()))?;
        let unmet = |wait: &_| {
            self.system.simulator.unmet(wait).unwrap_or_else(|error| Some(error.to_string()))
        };
        let seen = unmet(&wait)?;
        wait.after = self.since.filter(|since| {
            *since < self.system.journal_read && (wait.state.is_some() || wait.step.is_some())
        });
        (wait.after.is_none() || unmet(&wait).is_some()).then_some(seen)
    }

    fn trapped(&self) -> bool {
        self.system.traps.last_has_sprung()
    }
}
