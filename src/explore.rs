//! `pyrite explore`

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use anyhow::{Context, anyhow};
use indicatif::{ProgressBar, ProgressStyle};
use pyrite_scenario::{Exploration, Progress, Search, explore};

use crate::{Failure, print, tell};

const MOST_SILENT_RUNS: u64 = 1000;

#[derive(clap::Args)]
pub struct Args {
    /// A bundled scenario or a file to vary [default: invent stories]
    #[arg(value_name = "NAME|FILE")]
    scenario: Option<String>,
    /// Give every run a pool of Machines, and not only every tenth
    #[arg(long, conflicts_with = "scenario")]
    pools: bool,
    /// The source of every choice
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// How many runs to play
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = clap::value_parser!(u64).range(1..u64::MAX / 2))]
    runs: u64,
    /// Leave out the first N of those runs, to go on after a failure
    #[arg(long, value_name = "N", default_value_t = 0)]
    skip: u64,
    /// How many runs to play at once [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// Where to write a failing scenario [default: a file named after it]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result<(), Failure> {
    if args.skip >= args.runs {
        return Err(Failure::Usage(anyhow!("--skip must be less than --runs")));
    }
    let mut search = Search::new(args.seed, args.runs);
    search.skip = args.skip;
    search.only_pools = args.pools;
    search.around = args.scenario.as_deref().map(crate::run::load).transpose()?;
    search.threads = args.threads.unwrap_or(search.threads);

    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} runs, {eta} left");
    let total = args.runs - args.skip;
    let bar =
        ProgressBar::new(total).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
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
