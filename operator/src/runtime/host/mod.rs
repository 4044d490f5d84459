//! One reconcile over a host: decide, perform, and decide again, until there is nothing to do but wait.

mod read;
mod rehearse;
mod write;

use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::Arc;

use pyrite_provisioner::{Error, Server};

use super::dry_run::Plan;
use super::queue::{Cause, Outcome, Target};
use super::state::Notes;
use super::{Context, MOST_STEPS, leftovers};
use crate::cache::server_of;
use crate::host::{
    Decision, Facts, Incident, Lookup, Memory, Observed, Parsed, Step, decide, tell_of_outage,
};
use crate::object::{Event, meta};
use crate::seam::{Key, Kind, Object, Wake};
use crate::shard::Ownership;

/// Whether the reconcile goes on.
type Onward<T = ()> = ControlFlow<Outcome, T>;

fn retry<T>(why: impl Into<Cause>) -> Onward<T> {
    Break(Outcome::Retry(why.into()))
}

fn rest<T>() -> Onward<T> {
    Break(Outcome::Rest(Wake::OnChange))
}

/// The server that the spec names, and the one that requests to the node would reach.
fn servers_of(host: &Object, facts: &Facts) -> Vec<Server> {
    let node = facts.node.as_ref().and_then(|it| it.found.as_deref());
    server_of(host).into_iter().chain(node.and_then(Server::of)).collect()
}

struct Reconcile<'a> {
    context: &'a Context,
    key: &'a Key,
    seen: Observed,
    /// The last request of this reconcile showed that `seen` has the host's present version.
    confirmed: bool,
    /// Set in a dry run, which writes to this instead.
    plan: Option<Plan>,
}

pub async fn reconcile(context: &Context, key: &Key) -> Outcome {
    let was_ours = context.state.lock().notes.contains_key(key);
    let Some(mut this) = Reconcile::begin(context, key) else {
        if was_ours {
            context.count(|metrics| metrics.host_is_gone(key));
        }
        return leftovers::remove_orphan(context, key).await;
    };
    context.count(|metrics| metrics.host_visited(key, &this.seen.raw));
    let unpretended = this.plan.is_some().then(|| this.notes());
    let outcome = this.run().await;
    this.note_outage(&outcome).await;
    if let Some(plan) = this.plan {
        plan.announce(context, &Target::Host(key.clone()), &outcome);
    }
    let Observed { raw, host, memory, .. } = this.seen;
    let notes = unpretended.unwrap_or_else(|| Notes::new(&raw, host, memory));
    context.state.lock().notes.insert(key.clone(), notes);
    outcome
}

impl<'a> Reconcile<'a> {
    /// Starts from the caches. `None` if the host is gone, or another operator's.
    fn begin(context: &'a Context, key: &'a Key) -> Option<Self> {
        let mut state = context.state.lock();
        let notes = state.notes.remove(key);
        let raw = Object::clone(state.cache.get(Kind::HOST, key)?);
        if Ownership::of(&raw, context.settings.shard.as_ref()) == Ownership::Foreign {
            return None;
        }
        let notes = notes.filter(|notes| notes.uid == meta::uid(&raw));
        let mut facts = Facts {
            node: state.nodes.node_of(key).map(|node| Lookup::cached(Some(node))),
            ..Facts::default()
        };
        facts.bmc_rivals = state.bmc_rivals_of(&raw).is_empty().then(Vec::new);
        let is_free = !state.nodes.lacks_servers()
            && state.occupants(&servers_of(&raw, &facts), key).is_empty();
        facts.occupant = is_free.then_some(None);
        let subscriptions = state.cache.subscriptions_of(key);
        facts.subscriptions = subscriptions.map(|it| it.name.clone()).collect();
        let subscriptions =
            state.cache.subscriptions_of(key).map(|it| (Kind::SUBSCRIPTION, it.clone()));
        let secrets =
            meta::held_objects(&raw).into_iter().filter(|(kind, _)| *kind == Kind::SECRET);
        for (kind, held) in
            secrets.chain(meta::PER_HOST.map(|kind| (kind, key.clone()))).chain(subscriptions)
        {
            let found = state.cache.get(kind, &held).cloned();
            // A Secret that is not in the cache may only lack its label.
            if found.is_some() || kind != Kind::SECRET {
                facts.objects.insert((kind, held.name), Lookup::cached(found));
            }
        }
        // A dry run sends nothing that a late request could undo.
        let grace_ends =
            if context.settings.dry_run { jiff::Timestamp::MIN } else { state.grace_ends };
        drop(state);
        let (host, memory) = match notes {
            Some(notes) if notes.version == meta::version(&raw) => (notes.parsed, notes.memory),
            notes => (Parsed::of(&raw), notes.map(|notes| notes.memory).unwrap_or_default()),
        };
        let seen = Observed {
            settings: Arc::clone(&context.settings),
            now: context.clock.now(),
            grace_ends,
            ironic_version: context.ironic.version(),
            host,
            memory,
            raw,
            facts,
        };
        Some(Self { context, key, seen, confirmed: false, plan: Plan::of(context) })
    }

    async fn run(&mut self) -> Outcome {
        for _ in 0..MOST_STEPS {
            self.seen.now = self.context.clock.now();
            self.seen.ironic_version = self.context.ironic.version();
            if let Break(outcome) = self.perform(decide(&self.seen)).await {
                return outcome;
            }
        }
        Outcome::Retry(Cause::Restless)
    }

    async fn note_outage(&mut self, outcome: &Outcome) {
        let of_watcher = self.context.state.lock().nodes.outage;
        let since = self.seen.memory.outage.or(of_watcher).unwrap_or(self.seen.now);
        self.seen.memory.outage =
            matches!(outcome, Outcome::Retry(Cause::Ironic(Error::Unavailable(_))))
                .then_some(since);
        if let Some(decision) = tell_of_outage(&self.seen) {
            // If this fails, the retry that is due anyway comes here again.
            let _: Onward = self.perform(decision).await;
        }
    }

    fn notes(&self) -> Notes {
        let Observed { raw, host, memory, .. } = &self.seen;
        Notes::new(raw, host.clone(), memory.clone())
    }

    async fn perform(&mut self, decision: Decision) -> Onward {
        let Decision { step, memory, events, incidents } = decision;
        let mut success = Success { memory, events, incidents };
        let request = match step {
            Step::Read(fact) => return self.read(fact).await,
            Step::Rest(wake) => {
                self.succeed(success);
                return Break(Outcome::Rest(wake));
            }
            Step::Report(event) if self.plan.is_some() => {
                success.events.push(event);
                self.succeed(success);
                return Continue(());
            }
            Step::Report(event) => return self.report(&event, success).await,
            Step::Ironic(cleared) => {
                let (harm, call) = (cleared.harm(), cleared.into_call());
                let Some(plan) = &mut self.plan else {
                    return self.call_ironic(call, success).await;
                };
                plan.add(harm, format!("ask Ironic to {call}"));
                self.succeed(success);
                return self.pretend_call(call, harm);
            }
            Step::Write(request) => *request,
        };
        if self.plan.is_some() {
            let progress = self.pretend_write(request);
            self.succeed(success);
            progress
        } else if request.target().0 == Kind::HOST {
            self.write_host(request, success).await
        } else {
            self.write_object(request, success).await
        }
    }

    fn succeed(&mut self, success: Success) {
        self.seen.memory = success.memory;
        success.events.into_iter().for_each(|event| self.publish(event));
    }

    fn publish(&mut self, event: Event) {
        match &mut self.plan {
            Some(plan) => plan.add(None, format!("publish {}: {}", event.reason, event.message)),
            None => self.context.publish(event.request(&self.seen.raw, self.seen.now)),
        }
    }

    /// Goes on with the host as the API server has just shown it.
    fn adopt_host(&mut self, raw: Object) -> Onward {
        self.context.state.lock().refresh(Kind::HOST, &raw, Some(self.key));
        if meta::uid(&raw) != meta::uid(&self.seen.raw) {
            // Another host of the same name. It gets a reconcile of its own.
            return rest();
        }
        self.confirmed = true;
        if meta::version(&raw) != meta::version(&self.seen.raw) {
            if meta::generation(&raw) != meta::generation(&self.seen.raw) {
                let facts = &mut self.seen.facts;
                (facts.mac_rival, facts.bmc_rivals, facts.occupant) = (None, None, None);
            }
            let old = self.seen.host.as_ref().ok();
            let handed_on = old.and_then(|old| old.with_status_of(&raw, &self.seen.raw));
            self.seen.host = handed_on.map_or_else(|| Parsed::of(&raw), Ok);
            self.seen.raw = raw;
        }
        Continue(())
    }
}

/// What follows from a step, if it succeeds.
struct Success {
    memory: Memory,
    events: Vec<Event>,
    incidents: Vec<Incident>,
}
