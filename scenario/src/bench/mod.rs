//! Playing one scenario after another against a program outside.

mod fit;

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use crate::file::{Scenario, Settle, Step};
use crate::outside::{ApiServer, Make, Pace, Program, Rig, Role, Setup};
use crate::play::{Outside, Player, too_slow};
use crate::report::{Outcome, Report};
use crate::runner::{Cause, Stop};

const USUAL_TIMEOUT: Duration = Duration::from_mins(5);
/// What a nudge has not brought about by then is not waiting for a timer.
const NUDGED_TIMEOUT: Duration = Duration::from_secs(2);

/// A place where one scenario after another is played against a program.
pub struct Bench {
    rig: Arc<Rig>,
    make: Make,
}

/// Why nothing can be played.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Unusable(pub(crate) String);

impl Bench {
    /// Starts the program once, to see that it works and what it is.
    pub fn new(setup: Setup) -> Result<Self, Unusable> {
        let rig = Arc::new(Rig::new(setup).map_err(Unusable)?);
        let bench = Self { rig, make: Make::default() };
        let (make, log) = bench.with_player(&Scenario::default(), Pace::Patient, |player| {
            player.take(&Step::Settle(Settle::default()))?;
            Ok(player
                .system()
                .outside
                .iter()
                .map(|it| it.program.make())
                .next()
                .unwrap_or_default())
        })?;
        Ok(Self { make: make.map_err(|stop: Stop| with_log(&stop.seen, &log))?, ..bench })
    }

    /// Whether the program is an operator that never made pyrite's promises.
    pub fn is_foreign(&self) -> bool {
        self.role() == Role::Operator && (self.rig.setup.is_foreign || !self.make.is_pyrite)
    }

    pub fn is_interrupted(&self) -> bool {
        self.rig.setup.interrupted.load(Relaxed)
    }

    pub(crate) fn interrupt(&self) {
        self.rig.setup.interrupted.store(true, Relaxed);
    }

    pub(crate) fn check_interruption(&self) -> Result<(), Unusable> {
        if self.is_interrupted() { Err(Unusable("interrupted".into())) } else { Ok(()) }
    }

    pub(crate) fn role(&self) -> Role {
        self.rig.setup.role
    }

    pub(crate) fn pace(&self) -> Pace {
        match (self.rig.setup.nudge, self.make.is_go && self.role() == Role::Operator) {
            (false, _) => Pace::RealTime,
            (true, true) => Pace::Nudged,
            (true, false) => Pace::Patient,
        }
    }

    fn timeout(&self, pace: Pace) -> Duration {
        let usual = if pace == Pace::Nudged { NUDGED_TIMEOUT } else { USUAL_TIMEOUT };
        self.rig.setup.timeout.unwrap_or(usual)
    }

    /// The scenario without what this program need not meet, or the reason to skip it.
    pub(crate) fn fit(&self, scenario: &Scenario) -> Result<Scenario, String> {
        let longest = (self.pace() != Pace::Nudged).then(|| self.timeout(self.pace()));
        let fitted = fit::fit(scenario, self.role(), self.is_foreign(), longest)?;
        // Only pyrite's own back-offs are known, and no nudge shortens them.
        let ours = longest.filter(|_| self.role() == Role::Operator && self.make.is_pyrite);
        ours.and_then(|it| too_slow(fitted.clone(), it)).map_or(Ok(fitted), Err)
    }

    pub fn play(&self, scenario: &Scenario) -> Result<Report, Unusable> {
        let skipped = |reason| Ok(Report::new(scenario, Outcome::Skipped { reason }));
        let scenario = match self.fit(scenario) {
            Ok(fitted) => fitted,
            Err(reason) => return skipped(reason),
        };
        let ((report, refused), log) = self.with_player(&scenario, self.pace(), |player| {
            let result = player.tell(&scenario);
            let program = player.system().outside.as_ref().map(|it| &it.program);
            let is_trouble = result.as_ref().is_err_and(|it| it.cause == Cause::Trouble);
            let refused = program.filter(|_| is_trouble).and_then(Program::refused_flags);
            (player.report(&scenario, result), refused)
        })?;
        match refused {
            Some(flags) => skipped(format!("the program does not start with {flags}")),
            None if report.failed() => Ok(Report { log, ..report }),
            None => Ok(report),
        }
    }

    /// Gives the end of the program's log too. The cluster is left as it was found.
    pub(crate) fn with_player<T>(
        &self,
        scenario: &Scenario,
        pace: Pace,
        play: impl FnOnce(&mut Player) -> T,
    ) -> Result<(T, Vec<String>), Unusable> {
        let program = Program::start(&self.rig, scenario).map_err(Unusable)?;
        let api_server = ApiServer::new(&self.rig);
        let outside =
            Outside::new(program, api_server, self.is_foreign(), pace, self.timeout(pace));
        let mut player = Player::with(scenario, Some(outside)).map_err(|it| Unusable(it.seen))?;
        let result = play(&mut player);
        let log = player.system_mut().clear_up().map_err(Unusable)?;
        Ok((result, log))
    }
}

fn with_log(what: &str, log: &[String]) -> Unusable {
    Unusable(match crate::report::end_of(log) {
        [] => format!("{what}, and its log is empty"),
        lines => format!("{what}. Its log ends:\n{}", lines.join("\n")),
    })
}
