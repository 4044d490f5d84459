//! Which outcomes make `pyrite run` fail.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, bail};
use pyrite_scenario::{Outcome, Report};
use pyrite_simulator::process::read_text;

pub struct Demands {
    must_fail: BTreeSet<String>,
    no_skips: bool,
}

impl Demands {
    /// In the file, `#` begins a comment. One list can serve runs of any part of the scenarios.
    pub fn read(file: Option<&Path>, no_skips: bool) -> anyhow::Result<Self> {
        let read =
            |file| read_text(file).with_context(|| format!("--expect-failures {}", file.display()));
        let text = file.map(read).transpose()?.unwrap_or_default();
        let names = text.lines().filter_map(|line| line.split('#').next()).map(str::trim);
        Ok(Self {
            must_fail: names.filter(|it| !it.is_empty()).map(String::from).collect(),
            no_skips,
        })
    }

    pub fn check(&self, reports: &[Report]) -> anyhow::Result<()> {
        let (mut failed, mut spared, mut skipped) = (0, Vec::new(), Vec::new());
        for report in reports {
            match (&report.outcome, self.must_fail.contains(&report.name)) {
                (Outcome::Failed(_), is_expected) => failed += usize::from(!is_expected),
                (_, true) => spared.push(&*report.name),
                (Outcome::Skipped { .. }, _) if self.no_skips => skipped.push(&*report.name),
                _ => {}
            }
        }
        let complaints = [
            (failed > 0, format!("{failed} of {} scenarios failed", reports.len())),
            (!spared.is_empty(), format!("expected to fail, and did not: {}", spared.join(", "))),
            (!skipped.is_empty(), format!("skipped: {}", skipped.join(", "))),
        ];
        match complaints.into_iter().filter(|it| it.0).map(|it| it.1).collect::<Vec<_>>() {
            complaints if complaints.is_empty() => Ok(()),
            complaints => bail!(complaints.join("; ")),
        }
    }
}
