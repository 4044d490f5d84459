//! `pyrite run`

mod demands;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use futures::FutureExt;
use pyrite_api_spec::admin::Span;
use pyrite_scenario::{
    Bench, LiveOptions, Report, Scenario, json_schema, junit, library, play, play_live,
};
use pyrite_simulator::process::read_text;

use self::demands::Demands;
use crate::access::Access;
use crate::log::Log;
use crate::{Failure, outside, print, print_json, serve_logging, stop_signal};

const USUAL_TIMEOUT: Duration = Duration::from_mins(5);

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("what").required(true).args(["scenarios", "all", "list", "schema"]))]
#[command(group = clap::ArgGroup::new("live").args(["cluster", "operator", "controller"]))]
pub struct Args {
    /// Bundled scenarios, or scenario files
    #[arg(value_name = "NAME|FILE")]
    scenarios: Vec<String>,
    /// Play every bundled scenario
    #[arg(long)]
    all: bool,
    /// List the bundled scenarios
    #[arg(long)]
    list: bool,
    /// Print the JSON Schema of scenario files
    #[arg(long)]
    schema: bool,
    /// Order simultaneous events by this seed, in place of the scenario's own
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Print the reports as JSON
    #[arg(long)]
    json: bool,
    /// Also write the reports to this file, as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Also write the reports to this file, as one page that needs no other
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Play against the cluster in KUBECONFIG, and the operator that runs there
    #[arg(long, requires = "sim", conflicts_with = "program")]
    cluster: bool,
    /// The simulator that this operator uses
    #[arg(long, value_name = "URL", requires = "cluster")]
    sim: Option<String>,
    #[command(flatten)]
    access: Access,
    /// A file with NAME:PASSWORD, if the simulator asks Ironic's clients for a login
    #[arg(long, value_name = "FILE", requires = "cluster")]
    login_file: Option<PathBuf>,
    /// Use this namespace, and not one made for the run
    #[arg(long, requires = "cluster")]
    namespace: Option<String>,
    /// How long each wait may take in real time [default: 5m, or 2s of nothing new with nudges]
    #[arg(long, value_name = "DURATION", requires = "live")]
    timeout: Option<Span>,
    /// Leave out the checks that are marked pyrite_only, as is done for any other --operator
    #[arg(long, requires = "live")]
    skip_pyrite_only: bool,
    /// Demand that the scenarios named in this file, one on each line, fail
    #[arg(long, value_name = "FILE")]
    expect_failures: Option<PathBuf>,
    /// Count a scenario that is skipped as a failure
    #[arg(long)]
    no_skips: bool,
    #[command(flatten)]
    program: outside::Flags,
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let plan = args.program.plan().map_err(Failure::Usage)?;
    if args.schema {
        return print(&json_schema());
    }
    if args.list {
        return print(&list(&bundled()?));
    }
    let scenarios = args.chosen()?;
    args.spare_scenarios().map_err(Failure::Usage)?;
    // A path that cannot be written is found out now, and not after a long run.
    args.write_files(&[]).map_err(Failure::Usage)?;
    let mut reports = Vec::new();
    let demands = Demands::read(args.expect_failures.as_deref(), args.no_skips);
    let demands = demands.map_err(Failure::Usage)?;
    let played = match (&args.sim, plan) {
        // The log would be that of pyrite's own operator, which rehearses each scenario.
        (Some(sim), _) => {
            serve_logging(Log::text("off"), args.play_on_cluster(sim, &scenarios, &mut reports))
        }
        (_, Some(plan)) => args.play_on_program(plan, &scenarios, &mut reports),
        _ => scenarios.iter().try_for_each(|it| args.show(play(it), &mut reports)),
    };
    if played.is_ok() || !reports.is_empty() {
        args.publish(&reports)?;
    }
    played.and_then(|()| demands.check(&reports).map_err(Failure::Run))
}

impl Args {
    /// All of them are read before any is played.
    fn chosen(&self) -> Result<Vec<Scenario>, Failure> {
        let scenarios = match self.all {
            true => bundled()?,
            false => self.scenarios.iter().map(|name| load(name)).collect::<Result<_, _>>()?,
        };
        let reseeded = |scenario: Scenario| match self.seed {
            Some(seed) => scenario.with_seed(seed),
            None => scenario,
        };
        Ok(scenarios.into_iter().map(reseeded).collect())
    }

    /// A signal fails the scenario that is running, which cleans up, and no other is started.
    async fn play_on_cluster(
        &self,
        sim: &str,
        scenarios: &[Scenario],
        reports: &mut Vec<Report>,
    ) -> Result<(), Failure> {
        let options = LiveOptions {
            sim: sim.into(),
            http: self
                .access
                .client(sim.to_lowercase().starts_with("https:"))
                .map_err(Failure::Usage)?,
            login: self.login_file.as_deref().map(login).transpose().map_err(Failure::Usage)?,
            namespace: self.namespace.clone(),
            timeout: self.timeout.map_or(USUAL_TIMEOUT, |it| it.0),
            skip_pyrite_only: self.skip_pyrite_only,
        };
        let stop = stop_signal()?.shared();
        for scenario in scenarios {
            let report = play_live(scenario, &options, stop.clone()).await;
            self.show(report.map_err(|error| Failure::Usage(error.into()))?, reports)?;
            if stop.clone().now_or_never().is_some() {
                return Err(Failure::Run(anyhow!("interrupted")));
            }
        }
        Ok(())
    }

    /// The reports come in the order of the scenarios, whichever ends first.
    fn play_on_program(
        &self,
        mut plan: outside::Plan,
        scenarios: &[Scenario],
        reports: &mut Vec<Report>,
    ) -> Result<(), Failure> {
        (plan.timeout, plan.is_foreign) = (self.timeout.map(|it| it.0), self.skip_pyrite_only);
        let (next, (played, arrivals)) = (AtomicUsize::new(0), mpsc::channel());
        let work = |bench: &Bench, played: mpsc::Sender<_>| {
            while let place = next.fetch_add(1, Relaxed)
                && let Some(scenario) = scenarios.get(place).filter(|_| !bench.is_interrupted())
                && played.send((place, bench.play(scenario))).is_ok()
            {}
        };
        plan.with_benches(plan.jobs.min(scenarios.len()), |benches| {
            std::thread::scope(|scope| {
                for (bench, played) in benches.iter().zip(std::iter::repeat(played)) {
                    scope.spawn(|| work(bench, played));
                }
                let mut early = BTreeMap::new();
                for (place, report) in arrivals {
                    early.insert(place, report.map_err(|error| Failure::Usage(error.into()))?);
                    while let Some(report) = early.remove(&reports.len()) {
                        self.show(report, reports)?;
                    }
                }
                Ok(())
            })
        })
    }

    fn show(&self, report: Report, reports: &mut Vec<Report>) -> Result<(), Failure> {
        if !self.json {
            let timeline =
                if self.all { String::new() } else { report.timeline() + "\n" + &report.excuses() };
            print(&(timeline + &report.verdict()))?;
        }
        reports.push(report);
        Ok(())
    }

    fn publish(&self, reports: &[Report]) -> Result<(), Failure> {
        if self.json {
            let json = serde_json::to_string_pretty(reports)
                .map_err(|error| Failure::Run(error.into()))?;
            print_json(&json)?;
        }
        self.write_files(reports).map_err(Failure::Run)
    }

    /// With its own name left out, `--html story.yaml` reads as if the story were the report.
    fn spare_scenarios(&self) -> anyhow::Result<()> {
        for (flag, path) in [("--junit", &self.junit), ("--html", &self.html)] {
            let Some(path) = path else { continue };
            let is_story = read_text(path).is_ok_and(|text| Scenario::parse("", &text).is_ok());
            ensure!(!is_story, "{flag}: {} is a scenario; name another file", path.display());
        }
        Ok(())
    }

    fn write_files(&self, reports: &[Report]) -> anyhow::Result<()> {
        let write = |flag, path: &Path, text| {
            std::fs::write(path, text)
                .with_context(|| format!("{flag}: cannot write {}", path.display()))
        };
        if let Some(path) = &self.junit {
            write("--junit", path, junit(reports))?;
        }
        if let Some(path) = &self.html {
            write("--html", path, pyrite_simulator::report_page(&serde_json::to_value(reports)?))?;
        }
        Ok(())
    }
}

fn bundled() -> Result<Vec<Scenario>, Failure> {
    library().map_err(|error| Failure::Run(error.into()))
}

fn list(scenarios: &[Scenario]) -> String {
    let width = scenarios.iter().map(|scenario| scenario.name().len()).max().unwrap_or(0);
    scenarios
        .iter()
        .map(|it| format!("{:width$}  {}\n", it.name(), it.description().trim()))
        .collect()
}

/// A file of that path, or else the bundled scenario of that name.
pub fn load(name: &str) -> Result<Scenario, Failure> {
    let is_file = Path::new(name).exists() && !Path::new(name).is_dir();
    if !is_file && let Some(found) = pyrite_scenario::bundled(name) {
        return found.map_err(|error| Failure::Run(error.into()));
    }
    let read = || {
        ensure!(is_file, "{name} is neither in `pyrite run --list` nor a file");
        let text = read_text(Path::new(name)).with_context(|| name.to_owned())?;
        Ok(Scenario::parse(name, &text)?)
    };
    read().map_err(Failure::Usage)
}

fn login(file: &Path) -> anyhow::Result<(String, String)> {
    let text = read_text(file).context("--login-file")?;
    let parts = text.lines().next().and_then(|line| line.split_once(':'));
    let (name, password) = parts.context("--login-file: write the login as NAME:PASSWORD")?;
    Ok((name.into(), password.into()))
}
