//! Setting up the benches on which `pyrite run` and `pyrite explore` hold another program still.

use std::num::NonZeroUsize;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use futures::future::{join_all, select_all, try_join_all};
use pyrite_scenario::{Bench, Role, Setup, know_kinds};
use tokio::task::spawn_blocking;

use crate::Failure::{self, Run, Usage};
use crate::cluster::{self, Authority};
use crate::keeper::{self, Kept};

const MOST_JOBS: usize = 32;
/// Each has an API server, which takes about 400 MB.
const MOST_JOBS_UNASKED: usize = 4;

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Another program")]
#[command(group = clap::ArgGroup::new("program").args(["operator", "controller"]))]
#[command(mut_arg("kubeconfig", |it| it.requires("program")))]
#[command(mut_arg("crds", |it| it.requires("program")))]
pub struct Flags {
    /// Test this program, which manages hosts, in place of pyrite's operator
    #[arg(long, value_name = "COMMAND")]
    operator: Option<String>,
    /// Test this program, which works on top of hosts
    #[arg(long, value_name = "COMMAND")]
    controller: Option<String>,
    #[command(flatten)]
    cluster: cluster::Flags,
    /// How many runs to play at once, each on an API server of its own [default: one more than
    /// the cores, up to 4]
    #[arg(long, value_name = "N", requires = "program")]
    jobs: Option<NonZeroUsize>,
    /// Whether to wake a Go operator in place of waiting for its timers; off plays in real time
    #[arg(long, value_name = "on|off", default_value = "on", requires = "program")]
    #[arg(action = clap::ArgAction::Set, value_parser = clap::builder::BoolishValueParser::new())]
    #[arg(hide_possible_values = true)]
    nudge: bool,
}

pub struct Plan {
    role: Role,
    command: Command,
    cluster: cluster::Plan,
    nudge: bool,
    pub jobs: usize,
    pub timeout: Option<Duration>,
    pub is_foreign: bool,
}

impl Flags {
    /// `None` without a program. From here on, scenarios can name the kinds of `--crds`.
    pub fn plan(&self) -> anyhow::Result<Option<Plan>> {
        let (role, command) = match (&self.operator, &self.controller) {
            (Some(line), _) => (Role::Operator, keeper::command(line).context("--operator")?),
            (_, Some(line)) => (Role::Controller, keeper::command(line).context("--controller")?),
            _ => return Ok(None),
        };
        let cluster = self.cluster.plan()?;
        know_kinds(cluster.crds.given());
        let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let usual = if cluster.is_given() { 1 } else { (cores + 1).min(MOST_JOBS_UNASKED) };
        let jobs = self.jobs.map_or(usual, NonZeroUsize::get);
        ensure!(jobs <= MOST_JOBS, "--jobs can be at most {MOST_JOBS}");
        ensure!(
            jobs == 1 || !cluster.is_given(),
            "--jobs: in one cluster each program would see the others' objects; leave --kubeconfig out"
        );
        let (nudge, timeout, is_foreign) = (self.nudge, None, false);
        Ok(Some(Plan { role, command, cluster, nudge, jobs, timeout, is_foreign }))
    }
}

impl Plan {
    pub fn is_controller(&self) -> bool {
        self.role == Role::Controller
    }

    /// Does `work` on up to `count` benches. A signal interrupts their runs.
    pub fn with_benches<T: Send>(
        &self,
        count: usize,
        work: impl FnOnce(&[Bench]) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        // In a controller's runs pyrite's operator would log as if it were the program.
        let runtime = crate::runtime(crate::log::Log::text("off"), crate::cores())?;
        let _context = runtime.enter();
        let interrupted = Arc::new(AtomicBool::new(false));
        let count = if self.cluster.is_given() { 1 } else { count };
        let kept = (0..count).map(|_| Kept::new()).collect::<Result<Vec<_>, _>>();
        let (mut kept, mut endings): (Vec<_>, Vec<_>) = kept.map_err(Run)?.into_iter().unzip();
        let (stop, flag) = (crate::stop_signal()?, Arc::clone(&interrupted));
        let mut watchdog = runtime.spawn(async move {
            let first_ending = select_all(endings.iter_mut().map(|it| Box::pin(it.first())));
            let why = tokio::select! {
                () = stop => anyhow!("interrupted"),
                (ending, ..) = first_ending => ending,
            };
            flag.store(true, Relaxed);
            why
        });
        let benches = runtime.block_on(async {
            let all = try_join_all(kept.iter_mut().map(|it| self.set_up(it, &interrupted)));
            let setups = tokio::select! {
                setups = all => setups?,
                Ok(why) = &mut watchdog => return Err(Run(why)),
            };
            let started = join_all(setups.into_iter().map(|it| spawn_blocking(|| Bench::new(it))));
            Ok(started.await)
        });
        let outcome = benches.and_then(|benches| {
            let benches =
                benches.into_iter().map(|it| Ok(it??)).collect::<anyhow::Result<Vec<_>>>();
            let outcome = benches.map_err(Usage).and_then(|benches| work(&benches));
            match watchdog.is_finished().then(|| runtime.block_on(&mut watchdog)) {
                Some(Ok(why)) => Err(Run(why)),
                _ => outcome,
            }
        });
        runtime.block_on(join_all(kept.into_iter().map(Kept::end)));
        outcome
    }

    async fn set_up(
        &self,
        kept: &mut Kept,
        interrupted: &Arc<AtomicBool>,
    ) -> Result<Setup, Failure> {
        let ready = self.cluster.prepare(kept).await?;
        let folder = kept.folder().to_owned();
        let tls =
            Authority::new().map_err(Into::into).and_then(|it| it.write_server(&folder, "proxy"));
        let tls = tls.context("cannot make certificates").map_err(Run)?;
        Ok(Setup {
            role: self.role,
            launcher: kept.launcher(&self.command).map_err(|error| Run(error.into()))?,
            cluster: ready.config,
            authority: tls.certificate.with_extension("ca"),
            folder,
            tls,
            nudge: self.nudge,
            timeout: self.timeout,
            is_foreign: self.is_foreign,
            interrupted: Arc::clone(interrupted),
        })
    }
}
