//! `pyrite run`

use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, ensure};
use futures::FutureExt;
use pyrite_api_spec::admin::Span;
use pyrite_scenario::{
    LiveOptions, Report, Scenario, json_schema, junit, library, play, play_live,
};
use pyrite_simulator::process::read_text;

use crate::admin_token::AdminToken;
use crate::{Failure, print, print_json, serve, stop_signal};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("what").required(true).args(["scenarios", "all", "list", "schema"]))]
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
    #[arg(long, requires = "sim")]
    cluster: bool,
    /// The simulator that this operator uses
    #[arg(long, value_name = "URL", requires = "cluster")]
    sim: Option<String>,
    #[command(flatten)]
    token: AdminToken,
    /// Use this namespace, and not one made for the run
    #[arg(long, requires = "cluster")]
    namespace: Option<String>,
    /// How long each wait may take on a cluster
    #[arg(long, default_value = "5m", requires = "cluster")]
    timeout: Span,
    /// Leave out the checks that are marked pyrite_only
    #[arg(long, requires = "cluster")]
    skip_pyrite_only: bool,
}

pub fn run(args: &Args) -> Result<(), Failure> {
    if args.schema {
        return print(&json_schema());
    }
    if args.list {
        return print(&list(&bundled()?));
    }
    let scenarios = args.chosen()?;
    // A path that cannot be written is found out now, and not after a long run.
    args.write_files(&[]).map_err(Failure::Usage)?;
    let mut reports = Vec::new();
    match &args.sim {
        Some(sim) => serve(args.play_on_cluster(sim, &scenarios, &mut reports))?,
        None => scenarios.iter().try_for_each(|it| args.show(play(it), &mut reports))?,
    }
    args.conclude(&reports)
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
            authorization: self.token.authorization().map_err(Failure::Usage)?,
            namespace: self.namespace.clone(),
            timeout: self.timeout.0,
            skip_pyrite_only: self.skip_pyrite_only,
        };
        let stop = stop_signal()?.shared();
        for scenario in scenarios {
            let report = play_live(scenario, &options, stop.clone()).await;
            if report.is_err() && !reports.is_empty() {
                self.publish(reports)?;
            }
            self.show(report.map_err(|error| Failure::Usage(error.into()))?, reports)?;
            if stop.clone().now_or_never().is_some() {
                self.conclude(reports)?;
                return Err(Failure::Run(anyhow!("interrupted")));
            }
        }
        Ok(())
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

    fn conclude(&self, reports: &[Report]) -> Result<(), Failure> {
        self.publish(reports)?;
        match reports.iter().filter(|report| report.failed()).count() {
            0 => Ok(()),
            failed => Err(Failure::Run(anyhow!("{failed} of {} scenarios failed", reports.len()))),
        }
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
