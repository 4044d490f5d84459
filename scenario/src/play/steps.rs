//! The steps that do something to the system.

use bytes::Bytes;
use futures::FutureExt;
use jiff::SignedDuration;
use pyrite_api_spec::Microversion;
use pyrite_api_spec::admin::Span;
use pyrite_operator::seam::{self, Key};
use serde_json::json;

use super::system::System;
use crate::actions::{Action, Scope, actions, declared_server};
use crate::check::View;
use crate::cluster::Backup;
use crate::file::{IronicRequest, Skew, Step, Store, WatchAction};
use crate::names::for_simulator;
use crate::promises::Actor;
use crate::time::later;

/// What steps leave for later ones.
#[derive(Clone, Default)]
pub struct Stage {
    scope: Scope,
    rules: Vec<String>,
    cluster: Option<Backup>,
    ironic: Option<String>,
}

fn said(error: impl ToString) -> String {
    error.to_string()
}

impl Stage {
    pub fn take(&mut self, system: &mut System, index: usize, step: &Step) -> Result<(), String> {
        if let Step::Restart(_) | Step::Server(_) | Step::Request(_) | Step::Restore(_) = step {
            system.outside.iter_mut().for_each(|it| it.surprise());
        }
        match step {
            Step::Rule(rule) => {
                let id = system.simulator.add_rule(for_simulator(rule)).map_err(said)?.id;
                self.rules.push(id.to_string());
                system.request_rules.extend(
                    (rule.when.phase.is_none()
                        && rule.when.state.is_none()
                        && rule.when.step.is_none())
                    .then_some(id),
                );
            }
            Step::Unrule(name) => system.simulator.remove_rule(name).map_err(said)?,
            Step::Restart(restart) => {
                system.simulator.restart(restart.clone()).map_err(said)?;
                system.judge.hinder();
                system.disturbed_until =
                    system.disturbed_until.max(later(system.now, restart.down_for.0));
            }
            Step::Server(change) => {
                let server = system.presently().server(&change.host).filter(|it| !it.id.is_empty());
                let server = server.ok_or("the host has no server yet")?;
                system.simulator.change_server(&server.id, *change.with.clone()).map_err(said)?;
                system.judge.server_changed(&change.host.key(), &change.with);
            }
            Step::Request(request) => {
                let answer = ask_ironic(system, request);
                system.review_world(Actor::Other);
                answer.or_else(|why| if request.may_fail { Ok(()) } else { Err(why) })?;
            }
            Step::Crash(_) => system.crash(),
            Step::Clock(skew) => {
                let signed = |Span(span)| SignedDuration::try_from(span).map_err(said);
                system.skew = match *skew {
                    Skew::Ahead(span) => signed(span)?,
                    Skew::Behind(span) => -signed(span)?,
                };
                system.crash();
            }
            Step::Watch(WatchAction::Expire) => system.expire_watches(),
            Step::Watch(action) => system.set_stalled(*action == WatchAction::Stall),
            Step::Trap(trap) => system.traps.set(index, trap.clone()),
            Step::Backup(Store::Cluster) => {
                self.cluster = Some(system.cluster.backup());
                system.back_up_flights();
            }
            Step::Backup(Store::Ironic) => {
                self.ironic = Some(system.simulator.backup_database().map_err(said)?)
            }
            Step::Restore(store) => self.restore(system, *store)?,
            Step::PutBack(it) => {
                let actions = system.cluster.putting_back(&it.host.key(), it.with_status);
                actions
                    .and_then(|all| all.into_iter().try_for_each(|it| system.act(it)))
                    .map_err(said)?
            }
            Step::Replace(it) => system
                .cluster
                .replacing(&it.host.key())
                .and_then(|it| system.act(it))
                .map_err(said)?,
            Step::Prune(fields) => system.cluster.drop_fields(fields),
            other => self.write(system, other)?,
        }
        Ok(())
    }

    fn restore(&self, system: &mut System, store: Store) -> Result<(), String> {
        const NONE: &str = "there is no backup";
        system.unrecord_flights(store);
        match store {
            Store::Cluster => {
                system.cluster.restore(self.cluster.as_ref().ok_or(NONE)?);
                system.review_cluster(Actor::Restore);
                system.expire_watches();
            }
            Store::Ironic => {
                system
                    .simulator
                    .restore_database(self.ironic.as_ref().ok_or(NONE)?)
                    .map_err(said)?;
                system.judge.ironic_restored();
                system.review_world(Actor::Restore);
            }
        }
        system.judge.hinder();
        Ok(())
    }

    fn write(&mut self, system: &mut System, step: &Step) -> Result<(), String> {
        let actions = actions(step, &mut self.scope)?;
        // Or the step would be half done: it writes the host's Secret first.
        if let Some(Action::Create(kind, object)) = actions.last()
            && system.cluster.get(*kind, &Key::of(object)).is_some()
        {
            return Err(said(seam::Failure::AlreadyExists));
        }
        if let Some(server) = declared_server(step, &actions) {
            let (method, path, body) =
                ("POST".into(), "/admin/servers".into(), Some(json!(server)));
            ask_ironic(system, &IronicRequest { method, path, body, may_fail: false })?;
        }
        actions.into_iter().try_for_each(|it| system.act(it).map_err(said))
    }

    /// Gives the step of a trap that never sprang.
    pub fn end_faults(&mut self, system: &mut System) -> Option<usize> {
        for rule in self.rules.drain(..) {
            // It may have been removed by name.
            let _ = system.simulator.remove_rule(&rule);
        }
        system.set_stalled(false);
        system.traps.clear()
    }
}

fn ask_ironic(system: &mut System, request: &IronicRequest) -> Result<(), String> {
    let request = http::Request::builder()
        .method(request.method.to_ascii_uppercase().as_str())
        .uri(&request.path)
        .header(Microversion::HEADER, "latest")
        .header(http::header::CONTENT_TYPE, "application/json")
        .body(request.body.as_ref().map(|body| Bytes::from(body.to_string())).unwrap_or_default())
        .map_err(|error| error.to_string())?;
    match system.ask_ironic(request).now_or_never() {
        Some(Ok(reply)) if reply.status().is_success() => Ok(()),
        Some(Ok(reply)) => Err(format!(
            "Ironic answered {}: {}",
            reply.status(),
            String::from_utf8_lossy(reply.body())
        )),
        Some(Err(error)) => Err(error.to_string()),
        None => Err("a rule holds the request".into()),
    }
}
