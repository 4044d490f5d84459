//! `pyrite explore`

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use anyhow::{Context, anyhow};
use pyrite_api_spec::admin::Span;
use pyrite_scenario::{Exploration, Progress, Scenario, Search, Sweep, explore};

use crate::{Failure, outside, print, progress_bar, tell};

const USUAL_RUNS: u64 = 1000;
const MOST_SILENT_RUNS: u64 = 1000;

#[derive(clap::Args)]
pub struct Args {
    /// A bundled scenario or a file to vary [default: invent stories]
    #[arg(value_name = "NAME|FILE")]
    scenario: Option<String>,
    /// Give every run a pool of Machines, and not only every tenth
    #[arg(long, conflicts_with_all = ["scenario", "program"])]
    pools: bool,
    /// Make every run a long one that mixes three features, and not only every tenth
    #[arg(long, conflicts_with_all = ["scenario", "program", "pools"])]
    dense: bool,
    /// The source of every choice
    #[arg(long, value_name = "N", default_value_t = 0, conflicts_with = "program")]
    seed: u64,
    /// How many runs to play [default: 1000, or with another program as many as --for allows]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..u64::MAX / 2))]
    runs: Option<u64>,
    /// Leave out the first N of those runs, to go on after a failure
    #[arg(long, value_name = "N", default_value_t = 0, conflicts_with = "program")]
    skip: u64,
    /// How many runs to play at once [default: one for each core]
    #[arg(long, value_name = "N", conflicts_with = "program")]
    threads: Option<NonZeroUsize>,
    /// Where to write a failing scenario [default: a file named after it]; with another program,
    /// the folder for its findings
    #[arg(long, value_name = "PATH")]
    out: Option<PathBuf>,
    #[command(flatten)]
    program: outside::Flags,
    /// Begin no run after this long
    #[arg(long = "for", value_name = "DURATION", default_value = "20m", requires = "program")]
    budget: Span,
    /// Go on after the first finding
    #[arg(long, requires = "program")]
    keep_going: bool,
    /// How long a wait goes on with nothing new [default: 2s with nudges, or else 5m]
    #[arg(long, value_name = "DURATION", requires = "program")]
    timeout: Option<Span>,
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let plan = args.program.plan().map_err(Failure::Usage)?;
    let story = args.scenario.as_deref().map(crate::run::load).transpose()?;
    let Some(mut plan) = plan else { return search(args, story) };
    plan.timeout = args.timeout.map(|it| it.0);
    let sweep = Sweep {
        story,
        budget: args.budget.0,
        runs: args.runs.unwrap_or(u64::MAX),
        keep_going: args.keep_going,
        jobs: plan.jobs,
    };
    crate::sweep::run(&plan, &sweep, args.out.as_deref().unwrap_or(".".as_ref()))
}

fn search(args: &Args, story: Option<Scenario>) -> Result<(), Failure> {
    let runs = args.runs.unwrap_or(USUAL_RUNS);
    if args.skip >= runs {
        return Err(Failure::Usage(anyhow!("--skip must be less than --runs")));
    }
    let mut search = Search::new(args.seed, runs);
    search.skip = args.skip;
    search.only_pools = args.pools;
    search.only_dense = args.dense;
    search.around = story;
    search.threads = args.threads.unwrap_or(search.threads);

    let total = runs - args.skip;
    let bar = progress_bar(total, "runs");
    let started = Instant::now();
    let (played, searched) = (AtomicU64::new(0), OnceLock::new());
    let exploration = explore(&search, |progress| {
        if progress == Progress::Shrinking {
            searched.get_or_init(|| started.elapsed());
            bar.finish_and_clear();
            return tell("a run failed; shrinking it");
        }
        bar.inc(1);
        // Without a terminal there is no bar, and a search should still show signs of life.
        let done = played.fetch_add(1, Relaxed) + 1;
        if bar.is_hidden() && done % (total / 10).clamp(1, MOST_SILENT_RUNS) == 0 {
            tell(&format!("{done} of {total} runs"));
        }
    });
    let (played, seconds) =
        (played.into_inner(), searched.get_or_init(|| started.elapsed()).as_secs_f64());
    bar.finish_and_clear();
    let rate = played as f64 / seconds / search.threads.get() as f64;
    tell(&format!(
        "{played} runs in {seconds:.1} s: {rate:.0} a second on each of {} threads",
        search.threads
    ));

    match exploration {
        Exploration::Sound(coverage) => print(&coverage.to_string()),
        Exploration::Found { run, scenario, report } => {
            let path =
                args.out.clone().unwrap_or_else(|| format!("{}.yaml", scenario.name()).into());
            let (yaml, shown) = (scenario.to_yaml(), path.display());
            print(&format!(
                "run {run} of seed {} failed, and shrinks to this:\n\n{yaml}\n{}",
                args.seed,
                report.verdict()
            ))?;
            std::fs::write(&path, yaml)
                .with_context(|| format!("cannot write {shown}"))
                .map_err(Failure::Run)?;
            Err(Failure::Run(anyhow!("a run failed; replay it with `pyrite run {shown}`")))
        }
    }
}
