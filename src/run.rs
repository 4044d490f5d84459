//! `pyrite run`

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, anyhow};
use pyrite_scenario::{Report, Scenario, json_schema, junit, library, play};

use crate::{Failure, print};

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
    /// Play against the cluster in KUBECONFIG, and the operator that runs there
    #[arg(long, requires = "sim")]
    cluster: bool,
    /// The simulator that this operator uses
    #[arg(long, value_name = "URL", requires = "cluster")]
    sim: Option<String>,
    /// Use this namespace, and not one made for the run
    #[arg(long, requires = "cluster")]
    namespace: Option<String>,
    /// How long each wait may take on a cluster
    #[arg(long, default_value = "5m", value_parser = humantime::parse_duration, requires = "cluster")]
    timeout: Duration,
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
    if let Some(path) = &args.junit {
        // Found out now, and not after a long run.
        write_junit(path, &[]).map_err(Failure::Usage)?;
    }
    let mut reports = Vec::new();
    for scenario in &scenarios {
        args.show(play(scenario), &mut reports)?;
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

    fn show(&self, report: Report, reports: &mut Vec<Report>) -> Result<(), Failure> {
        if !self.json {
            let timeline = if self.all { String::new() } else { report.timeline() + "\n" };
            print(&(timeline + &report.verdict()))?;
        }
        reports.push(report);
        Ok(())
    }

    fn conclude(&self, reports: &[Report]) -> Result<(), Failure> {
        if self.json {
            let json = serde_json::to_string_pretty(reports)
                .map_err(|error| Failure::Run(error.into()))?;
            print(&(json + "\n"))?;
        }
        if let Some(path) = &self.junit {
            write_junit(path, reports).map_err(Failure::Run)?;
        }
        match reports.iter().filter(|report| report.failed()).count() {
            0 => Ok(()),
            failed => Err(Failure::Run(anyhow!("{failed} of {} scenarios failed", reports.len()))),
        }
    }
}

fn write_junit(path: &Path, reports: &[Report]) -> anyhow::Result<()> {
    std::fs::write(path, junit(reports))
        .with_context(|| format!("--junit: cannot write {}", path.display()))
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
    if !is_file && let Some(found) = bundled()?.into_iter().find(|it| it.name() == name) {
        return Ok(found);
    }
    let read = || {
        let bytes = std::fs::read(name).with_context(|| {
            format!("{name} is neither in `pyrite run --list` nor a readable file")
        })?;
        let text = String::from_utf8(bytes).map_err(|_| anyhow!("{name}: save it as UTF-8"))?;
        Ok(Scenario::parse(name, &text)?)
    };
    read().map_err(Failure::Usage)
}
