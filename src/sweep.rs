//! `pyrite explore`, on another program.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow};
use pyrite_scenario::{Finding, News, Sweep, printable, sweep};

use crate::Failure::{self, Run, Usage};
use crate::{outside, print, tell};

const TELL_EVERY: Duration = Duration::from_secs(30);

struct Output<'a> {
    folder: &'a Path,
    told: Instant,
    files: BTreeSet<PathBuf>,
    failure: Option<Failure>,
}

pub fn run(plan: &outside::Plan, search: &Sweep, folder: &Path) -> Result<(), Failure> {
    if plan.is_controller() && search.story.is_none() {
        return Err(Usage(anyhow!("--controller needs a scenario that gives it something to do")));
    }
    // A folder that cannot be written is found out now, and not after a long search.
    let made = std::fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder));
    made.with_context(|| format!("--out: cannot write to {}", folder.display())).map_err(Usage)?;
    let began = Instant::now();
    let output = Mutex::new(Output { folder, told: began, files: BTreeSet::new(), failure: None });
    let hear = |news: News| output.lock().iter_mut().for_each(|it| it.hear(&news));
    // A replay in real time mostly waits, so it gets a bench beside those of the search.
    let count = if plan.is_controller() { plan.jobs } else { plan.jobs + plan.jobs.div_ceil(2) };
    let swept = plan.with_benches(count, |benches| {
        sweep(benches, search, &hear).map_err(|error| Usage(error.into()))
    })?;
    output.into_inner().ok().and_then(|it| it.failure).map_or(Ok(()), Err)?;
    let (runs, seconds) = (swept.runs, began.elapsed().as_secs());
    print(&match swept.left {
        0 => format!("{runs} runs in {seconds} s, which were all that there are\n"),
        left => format!("{runs} runs in {seconds} s; about {left} more were left\n"),
    })?;
    match swept.findings {
        0 => print("nothing was found\n"),
        count => {
            Err(Run(anyhow!("findings: {count}; replay one with `pyrite run` and the same flags")))
        }
    }
}

impl Output<'_> {
    fn hear(&mut self, news: &News) {
        match news {
            News::Played { runs, left } if self.told.elapsed() >= TELL_EVERY => {
                self.told = Instant::now();
                tell(&format!("{runs} runs, {left} to go"));
            }
            News::Played { .. } => {}
            News::Suspected(seen) => tell(&format!("looking into this: {}", printable(seen))),
            News::Dismissed(seen) => {
                tell(&format!("not seen again in a replay: {}", printable(seen)))
            }
            News::Found(finding) => self.failure = self.save(finding).err().or(self.failure.take()),
        }
    }

    fn save(&mut self, finding: &Finding) -> Result<(), Failure> {
        let name = finding.scenario.name().replace(['/', '\\'], "-");
        let numbered = (2..).map(|number| format!("{name}-{number}.yaml"));
        let mut paths =
            [format!("{name}.yaml")].into_iter().chain(numbered).map(|it| self.folder.join(it));
        let path = paths.find(|path| self.files.insert(path.clone())).unwrap_or_default();
        let (yaml, shown, account) =
            (finding.scenario.to_yaml(), path.display(), finding.account());
        let account = printable(&account);
        print(&format!("found {shown}\n\n{account}\n\n{yaml}\n{}\n", finding.report.verdict()))?;
        let written = std::fs::write(&path, format!("# {account}\n{yaml}"));
        written.with_context(|| format!("cannot write {shown}")).map_err(Run)
    }
}
