//! Playing a scenario from outside, against a real cluster and whatever operator runs there.
//!
//! A [`Plan`] moves the scenario into a corner of its own, or says why it cannot be played. The
//! runner makes its moves, and then everything is put back.

mod cleanup;
mod hardware;
mod moves;
mod plan;
mod pools;
mod record;
mod sight;
mod simulator;
mod venue;

use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use pyrite_api_spec::admin::{ClockMode, Timing};
use pyrite_operator::seam::{Failure, Key, Kind};
use tokio::runtime::Handle;
use tokio::sync::watch;
use tokio::task::spawn_blocking;

use self::cleanup::Cleanup;
use self::hardware::Run;
use self::plan::{Neighbours, Plan};
use self::record::Record;
use self::simulator::Simulator;
use self::venue::{Live, Story};
use crate::file::Scenario;
use crate::kinds::NAMESPACE;
use crate::kubernetes::Kubernetes;
use crate::play::too_slow;
use crate::report::{self, Outcome, Report};

/// How to play against the cluster in `KUBECONFIG`.
#[derive(Clone)]
pub struct LiveOptions {
    /// The URL of the simulator that the cluster's operator uses.
    pub sim: String,
    /// A client that it trusts, which sends the admin token if there is one.
    pub http: reqwest::Client,
    /// The name and the password for its Ironic API.
    pub login: Option<(String, String)>,
    /// Where to put the objects, in place of a new namespace.
    pub namespace: Option<String>,
    /// How long each wait may take.
    pub timeout: Duration,
    /// Leave out the checks that other operators need not meet.
    pub skip_pyrite_only: bool,
}

/// Why a run cannot start. Nothing has been changed.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct LiveError(String);

/// The two things that a run talks to.
struct System {
    cluster: Kubernetes,
    simulator: Simulator,
}

/// Plays one scenario, and puts back all that it changed. It fails once `interrupted` ends.
///
/// Dropping the future interrupts it too, but does not wait for the clean-up.
pub async fn play_live(
    scenario: &Scenario,
    options: &LiveOptions,
    interrupted: impl Future<Output = ()>,
) -> Result<Report, LiveError> {
    let (scenario, options, runtime) = (scenario.clone(), options.clone(), Handle::current());
    let (interrupt, heard) = watch::channel(false);
    let mut played = spawn_blocking(move || play(&scenario, &options, &runtime, heard));
    let ended = tokio::select! {
        biased;
        () = interrupted => {
            interrupt.send_replace(true);
            played.await
        }
        ended = &mut played => ended,
    };
    ended.map_err(|error| LiveError(error.to_string()))?
}

fn play(
    scenario: &Scenario,
    options: &LiveOptions,
    runtime: &Handle,
    mut interrupted: watch::Receiver<bool>,
) -> Result<Report, LiveError> {
    let mut report = Report::new(scenario, Outcome::Passed);
    let run = Run::new(RandomState::new().hash_one(()));
    let prepared = runtime.block_on(async {
        tokio::select! {
            biased;
            _ = interrupted.wait_for(|it| *it) => None,
            prepared = prepare(scenario, options, run) => Some(prepared),
        }
    });
    let Some(prepared) = prepared else {
        let failure = report::Failure::of_step(scenario, 0, "interrupted".into());
        return Ok(Report { outcome: Outcome::Failed(failure), ..report });
    };
    let (system, plan) = match prepared.map_err(LiveError)? {
        (system, Ok(plan)) => (system, plan),
        (_, Err(reason)) => return Ok(Report { outcome: Outcome::Skipped { reason }, ..report }),
    };
    let mut record = runtime.block_on(Record::start(&system, &plan)).map_err(LiveError)?;
    let mut cleanup = Cleanup::default();
    let mut played = Ok(());
    if scenario.has_pools() && runtime.block_on(pools::go_unserved(&system, &plan, &mut cleanup)) {
        let reason = "no operator sees to Machines; start pyrite's with --enable-machines".into();
        report.outcome = Outcome::Skipped { reason };
    } else {
        let live = Live {
            runtime,
            system: &system,
            plan: &plan,
            record: &mut record,
            cleanup: &mut cleanup,
            timeout: options.timeout,
            interrupted,
            removed_rules: Vec::new(),
            story: Story::default(),
        };
        played = moves::play(live, scenario);
    }
    let cleaned = runtime.block_on(cleanup.run(&system, &plan, &mut record));
    let left_behind = cleaned.err().map(|seen| report::Failure {
        expected: "all that the run changed is put back".into(),
        ..report::Failure::of_step(scenario, scenario.steps.len(), seen)
    });
    if let Some(failure) = played.err().map(|failure| *failure).or(left_behind) {
        report.outcome = Outcome::Failed(failure);
    }
    report.unchecked = plan.reach.unchecked();
    report.timeline = record.timeline.lines;
    Ok(report)
}

/// Looks around without changing anything. The inner error is a reason to skip the scenario.
async fn prepare(
    scenario: &Scenario,
    options: &LiveOptions,
    run: Run,
) -> Result<(System, Result<Plan, String>), String> {
    let simulator = Simulator::new(options)?;
    let (settings, clock) = (simulator.settings().await?, simulator.clock().await?);
    simulator.check_login().await?;
    let timing = scenario.ironic.timing.unwrap_or(settings.timing);
    if clock.mode == ClockMode::Manual && timing != Timing::Instant {
        return Err("the simulator's clock stands still; start it without `--clock manual`".into());
    }
    let cluster = Kubernetes::from_environment()?;
    let namespace = options.namespace.clone().unwrap_or_else(|| format!("pyrite-{run}"));
    let is_label = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
    if namespace.is_empty() || !namespace.chars().all(is_label) {
        return Err("a namespace has only lower-case letters, digits and dashes".into());
    }
    cluster.list(Kind::HOST, &namespace).await.map_err(|failure| match failure {
        Failure::NotFound => "the cluster has no BareMetalHost CRD; install the operator's, \
            or run `pyrite crds | kubectl apply -f -`"
            .into(),
        other => format!("cannot list hosts; check KUBECONFIG ({other})"),
    })?;
    // A user who may only use one namespace may not be allowed to look at it.
    let found = cluster.get(NAMESPACE, &Key::new("", &namespace)).await;
    let neighbours = Neighbours {
        namespace_exists: found.map_or(options.namespace.is_some(), |found| found.is_some()),
        nodes: if plan::restarts(scenario) { simulator.node_names().await? } else { Vec::new() },
    };
    let mut plan = Plan::new(scenario, options, run, namespace, &neighbours);
    if scenario.has_pools()
        && cluster.list(Kind::MACHINE, "default").await.err() == Some(Failure::NotFound)
    {
        plan = Err("the cluster has no CRDs for Machines; see `pyrite crds`".into());
    }
    // Our own back-offs say nothing of another operator's.
    if plan.is_ok() && !options.skip_pyrite_only {
        let (scenario, timeout) = (scenario.clone(), options.timeout);
        let rehearsed = spawn_blocking(move || too_slow(scenario, timeout)).await;
        plan = rehearsed.map_err(|error| error.to_string())?.map_or(plan, Err);
    }
    for (kind, key) in plan.iter().flat_map(|plan| &plan.objects) {
        let found = cluster.get(*kind, key).await;
        if found.map_err(|error| format!("cannot read {} {key}: {error}", kind.name))?.is_some() {
            let kind = kind.name;
            return Err(format!(
                "{kind} {key} exists already; delete it, or use another namespace"
            ));
        }
    }
    Ok((System { cluster, simulator }, plan))
}
