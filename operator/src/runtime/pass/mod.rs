//! One pass over a host: decide, perform, and decide again, until there is nothing to do but wait.

mod read;
mod rehearse;
mod write;

use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::Arc;

use super::queue::Outcome;
use super::state::Notes;
use super::{Context, leftovers};
use crate::decide::{Decision, Event, Facts, Memory, Observed, Sighting, Step, Wake, decide};
use crate::seam::{Key, Kind, Object, Request};
use crate::{crd, meta};

/// Far more than the longest run of steps. It stops a write that never has its effect.
const MOST_STEPS: usize = 200;

/// Whether the pass goes on.
type Progress<T = ()> = ControlFlow<Outcome, T>;

fn retry<T>(why: impl ToString) -> Progress<T> {
    Break(Outcome::Retry(why.to_string()))
}

fn rest<T>() -> Progress<T> {
    Break(Outcome::Rest(Wake::OnChange))
}

struct Pass<'a> {
    context: &'a Context,
    key: &'a Key,
    seen: Observed,
    /// The last request of this pass showed that `seen` has the host's present version.
    confirmed: bool,
    /// What the last pass of a dry run would have done.
    plan: Vec<String>,
}

pub async fn reconcile(context: &Context, key: &Key) -> Outcome {
    let Some(mut pass) = Pass::begin(context, key) else {
        context.count(|metrics| metrics.host_is_gone(key));
        return leftovers::remove_orphan(context, key).await;
    };
    context.count(|metrics| metrics.host_visited(key, &pass.seen.raw));
    if context.settings.dry_run {
        return pass.rehearse().await;
    }
    let outcome = pass.run().await;
    let Observed { raw: host, host: parsed, memory, .. } = pass.seen;
    context.state.lock().notes.insert(key.clone(), Notes { host, parsed, memory, plan: pass.plan });
    outcome
}

impl<'a> Pass<'a> {
    /// Starts from the caches. `None` if the host is gone.
    fn begin(context: &'a Context, key: &'a Key) -> Option<Self> {
        let mut state = context.state.lock();
        let notes = state.notes.remove(key);
        let raw = Object::clone(state.cache.get(Kind::HOST, key)?);
        let mut notes = notes.filter(|notes| meta::uid(&notes.host) == meta::uid(&raw));
        let plan = notes.as_mut().map(|notes| std::mem::take(&mut notes.plan)).unwrap_or_default();
        let mut facts = Facts {
            node: state.nodes.node_of(key).map(|node| Sighting::cached(Some(node))),
            ..Facts::default()
        };
        for (kind, held) in meta::held_objects(&raw) {
            let found = state.cache.get(kind, &held).cloned();
            // A Secret that is not in the cache may only lack its label.
            if found.is_some() || kind != Kind::SECRET {
                facts.objects.insert((kind, held.name), Sighting::cached(found));
            }
        }
        drop(state);
        let (host, memory) = match notes {
            Some(notes) if meta::version(&notes.host) == meta::version(&raw) => {
                (notes.parsed, notes.memory)
            }
            notes => (parse(&raw), notes.map(|notes| notes.memory).unwrap_or_default()),
        };
        let seen = Observed {
            settings: Arc::clone(&context.settings),
            now: context.clock.now(),
            ironic_version: context.ironic.version(),
            host,
            memory,
            raw,
            facts,
        };
        Some(Self { context, key, seen, confirmed: false, plan })
    }

    async fn run(&mut self) -> Outcome {
        for _ in 0..MOST_STEPS {
            self.seen.now = self.context.clock.now();
            self.seen.ironic_version = self.context.ironic.version();
            if let Break(outcome) = self.perform(decide(&self.seen)).await {
                return outcome;
            }
        }
        Outcome::Retry(format!("no rest after {MOST_STEPS} steps"))
    }

    async fn perform(&mut self, decision: Decision) -> Progress {
        let Decision { step, memory, events } = decision;
        let success = Success { memory, events };
        match step {
            Step::Read(fact) => self.read(fact).await,
            Step::Store(host) => {
                self.write_host(Request::UpdateStatus(Kind::HOST, host), success).await
            }
            Step::Edit(host) => self.write_host(Request::Update(Kind::HOST, host), success).await,
            Step::Write(request) => self.write_object(request).await,
            Step::Report(event) => self.report(&event, success).await,
            Step::Ironic(call) => self.call_ironic(call, success).await,
            Step::Rest(wake) => {
                self.succeed(success);
                Break(Outcome::Rest(wake))
            }
        }
    }

    fn succeed(&mut self, success: Success) {
        self.seen.memory = success.memory;
        for event in success.events {
            tracing::info!(host = %self.key, "{}: {}", event.reason, event.message);
            let request = event.request(&self.seen.raw, self.seen.now);
            if self.context.outbox.lock().try_send(request).is_err() {
                tracing::warn!(host = %self.key, "too many events are waiting; dropped one");
            }
        }
    }

    /// Goes on with the host as the API server has just shown it.
    fn adopt_host(&mut self, raw: Object) -> Progress {
        self.context.state.lock().refresh(Kind::HOST, &raw, self.key);
        if meta::uid(&raw) != meta::uid(&self.seen.raw) {
            // Another host of the same name. It gets a pass of its own.
            return rest();
        }
        self.confirmed = true;
        if meta::version(&raw) != meta::version(&self.seen.raw) {
            self.seen.host = parse(&raw);
            self.seen.raw = raw;
        }
        Continue(())
    }
}

/// What follows from a step, if it succeeds.
struct Success {
    memory: Memory,
    events: Vec<Event>,
}

fn parse(raw: &Object) -> Result<crd::BareMetalHost, String> {
    crd::parse(raw).map_err(|error| error.to_string())
}
