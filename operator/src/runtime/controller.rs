//! One reconcile by a controller other than that of hosts.

use std::collections::{BTreeMap, BTreeSet};

use super::dry_run::Plan;
use super::queue::{Cause, Outcome, Target};
use super::write::Written;
use super::{Context, MOST_STEPS};
use crate::controllers::{Flow, Step, View};
use crate::object::meta;
use crate::seam::{Failure, Key, Kind, Object, Request};

type Live = BTreeMap<(Kind, Key), Option<Object>>;

pub async fn reconcile(
    context: &Context,
    target: &Target,
    decide: impl Fn(&View) -> Flow,
) -> Outcome {
    let watched = target.controller().map_or(&[][..], |controller| controller.watches);
    let is_for_resource = watched.iter().any(|kind| meta::PER_HOST.contains(kind));
    let (live, written) = Default::default();
    let mut reconcile =
        Reconcile { context, live, written, is_for_resource, plan: Plan::of(context) };
    let outcome = reconcile.run(decide).await.unwrap_or_else(|why| Outcome::Retry(why.into()));
    if let Some(plan) = reconcile.plan {
        plan.announce(context, target, &outcome);
    }
    outcome
}

struct Reconcile<'a> {
    context: &'a Context,
    live: Live,
    written: BTreeSet<(Kind, Key)>,
    is_for_resource: bool,
    plan: Option<Plan>,
}

impl Reconcile<'_> {
    async fn run(&mut self, decide: impl Fn(&View) -> Flow) -> Result<Outcome, Failure> {
        for _ in 0..MOST_STEPS {
            let Err(step) = self.with_view(&decide);
            // A read of the host that this resource belongs to covers only the very next request.
            if self.is_for_resource {
                self.live.retain(|(kind, _), _| *kind != Kind::HOST);
            }
            match step {
                Step::Read(kind, key) => self.read(kind, key).await?,
                Step::Write(request, events) => self.write(*request, events).await?,
                Step::Rest(wake) => return Ok(Outcome::Rest(wake)),
            }
        }
        Ok(Outcome::Retry(Cause::Restless))
    }

    fn with_view<T>(&self, look: impl FnOnce(&View) -> T) -> T {
        let Context { settings, clock, state, .. } = self.context;
        let Self { live, written, .. } = self;
        let (now, state) = (clock.now(), state.lock());
        let (cache, late_machines_until) = (&state.cache, state.late_machines_until);
        look(&View { settings, now, late_machines_until, cache, live, written })
    }

    async fn read(&mut self, kind: Kind, key: Key) -> Result<(), Failure> {
        let found = self.context.get(kind, key.clone()).await?;
        self.saw(kind, key, found);
        Ok(())
    }

    async fn write(&mut self, request: Request, events: Vec<Request>) -> Result<(), Failure> {
        let (kind, key) = request.target();
        let old = self.with_view(|view| view.get(kind, &key).cloned());
        if let Some(plan) = &mut self.plan {
            self.written.insert((kind, key.clone()));
            self.live.insert((kind, key), plan.pretend(request, old));
            return Ok(());
        }
        let Written { is_accepted, current } = self.context.write(request).await?;
        if is_accepted {
            self.written.insert((kind, key.clone()));
            events.into_iter().for_each(|event| self.context.publish(event));
        }
        self.saw(kind, key, current?);
        Ok(())
    }

    fn saw(&mut self, kind: Kind, key: Key, found: Option<Object>) {
        if let Some(object) = &found {
            self.context.state.lock().refresh(kind, object, None);
        }
        self.live.insert((kind, key), found);
    }
}
