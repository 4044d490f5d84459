//! A dry run that looks at everything once.

use std::num::NonZeroUsize;

use futures::future::LocalBoxFuture;
use pyrite_api_spec::Microversion;
use pyrite_provisioner::Error;

use super::{Context, Environment, watcher, work};
use crate::Settings;
use crate::seam::{Key, Kind};

pub struct Survey {
    /// The version that the operator would speak to Ironic.
    pub version: Microversion,
    pub hosts: usize,
    /// The harmful ones first, the worst at the top.
    pub steps: Vec<Planned>,
    /// The objects that could not be looked at to the end, each with the reason.
    pub unseen: Vec<(Kind, Key, String)>,
}

pub struct Planned {
    pub kind: Kind,
    pub object: Key,
    /// What it does to a server, in one word.
    pub harm: Option<String>,
    pub step: String,
}

pub fn survey(
    environment: Environment,
    settings: Settings,
) -> LocalBoxFuture<'static, Result<Survey, Error>> {
    Box::pin(plan_all(environment, settings))
}

async fn plan_all(environment: Environment, mut settings: Settings) -> Result<Survey, Error> {
    // A wait for a slot would hide what a host is going to do.
    (settings.dry_run, settings.provisioning_limit) = (true, NonZeroUsize::MAX);
    let (context, _no_events) = Context::new(environment, settings, None);
    watcher::sweep(&context).await?;
    work(&context, |is_idle| is_idle.then_some(())).await;

    let mut state = context.state.lock();
    let (mut steps, mut unseen) = (Vec::new(), Vec::new());
    for (target, plan) in std::mem::take(&mut state.plans) {
        let (kind, object) = (target.kind(), target.key());
        unseen.extend(plan.failure.map(|why| (kind, object.clone(), why)));
        steps.extend(plan.steps.into_iter().map(|(harm, step)| (harm, kind, object.clone(), step)));
    }
    steps.sort_by_key(|(harm, ..)| (harm.is_none(), *harm));
    let steps = steps.into_iter().map(|(harm, kind, object, step)| Planned {
        kind,
        object,
        harm: harm.map(|it| it.to_string()),
        step,
    });
    let (version, hosts) = (context.ironic.version(), state.notes.len());
    Ok(Survey { version, hosts, steps: steps.collect(), unseen })
}
