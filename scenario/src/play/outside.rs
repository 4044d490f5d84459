//! The system's dealings with a program outside it, which has threads and a clock of its own.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use pyrite_api_spec::{Gather, ProvisionState};
use pyrite_operator::seam::{Failure, Key, Kind};

use super::System;
use crate::actions::Action;
use crate::file::RequestKind;
use crate::outside::{ApiServer, Nudges, Pace, Program, Role, Round};
use crate::promises::{Label, Terms, World};
use crate::time::later;

/// Before the clock jumps so far, the program must have finished what it is doing.
const LONG_JUMP: Duration = Duration::from_secs(10);
const SOONEST_FUTILE: Duration = Duration::from_secs(3);
/// While a wait goes on, a nudged program is tried again this often.
const NUDGE_AGAIN_AFTER: Duration = Duration::from_millis(400);

/// A point of a run at which something could have come between.
#[derive(Clone)]
pub enum Moment {
    /// The program has sent this write.
    Write(Label),
    /// This host's node has begun to wait for its agent.
    Wait(Key, ProvisionState),
}

pub struct Outside {
    pub program: Program,
    pub(super) api_server: ApiServer,
    pub(super) nudges: Nudges,
    pub(super) is_foreign: bool,
    pace: Pace,
    timeout: Duration,
    /// Something is expected, so quiet counts only after the time-out.
    pub(super) is_awaited: bool,
    /// The terms of each host that the program is sure to have seen. Its cache cannot be watched.
    pub(super) known: BTreeMap<Key, Terms>,
    /// Since when Ironic has had news that the program has not come to read.
    unread: Option<Instant>,
    /// When the story last changed Ironic. The program's next read may be of something else.
    surprised: Option<Instant>,
    /// Each with how its host and node stood.
    pub moments: Vec<(Moment, String)>,
    /// Why the run cannot go on.
    pub(super) trouble: Option<String>,
}

impl Outside {
    pub fn new(
        program: Program,
        api_server: ApiServer,
        is_foreign: bool,
        pace: Pace,
        timeout: Duration,
    ) -> Self {
        let (is_awaited, known, unread, surprised, moments, trouble) = Default::default();
        Self {
            program,
            api_server,
            nudges: Nudges::new(),
            is_foreign,
            pace,
            timeout,
            is_awaited,
            known,
            unread,
            surprised,
            moments,
            trouble,
        }
    }

    pub(super) fn is_operator(&self) -> bool {
        self.program.role() == Role::Operator
    }

    pub(super) fn surprise(&mut self) {
        self.surprised = (self.pace == Pace::Patient).then(Instant::now);
    }

    pub(super) fn alarms(&self) -> impl Iterator<Item = (Timestamp, bool)> {
        self.nudges.alarms().filter(|_| self.pace == Pace::Nudged)
    }

    /// Trouble counts as news, so that the player comes to see it.
    fn listen(&mut self, until: Instant) -> bool {
        self.program.listen(until).unwrap_or_else(|why| {
            self.trouble.get_or_insert(why);
            true
        })
    }

    /// How long a program may be silent in mid-work, and may take to read what is new in Ironic.
    fn silences(&self) -> (Duration, Duration) {
        let [in_work, to_read] = match (self.pace, self.is_operator()) {
            // client-go lets a request out every 50 ms.
            (Pace::Nudged, _) => [120, 0],
            (Pace::Patient, false) => [300, 0],
            // pyrite's operator polls a busy node every second, and lists all of them every five.
            (Pace::Patient, true) => [1_200, 6_000],
            // baremetal-operator polls a busy node within 15 seconds, and any within a minute.
            (Pace::RealTime, true) => [17_000, 65_000],
            (Pace::RealTime, false) => [5_000, 0],
        };
        (Duration::from_millis(in_work), Duration::from_millis(to_read))
    }
}

impl System {
    /// Does what a user asks of the cluster.
    pub(super) fn act(&mut self, action: Action) -> Result<(), Failure> {
        match &self.outside {
            Some(outside) => outside.api_server.act(&mut self.cluster, &action),
            None => self.cluster.act(action, self.now),
        }
    }

    pub(super) fn collect_garbage(&mut self) {
        let Some(outside) = &mut self.outside else { return self.cluster.collect(self.now) };
        if let Err(why) = outside.api_server.collect(&mut self.cluster) {
            outside.trouble.get_or_insert(format!("cannot collect garbage: {why}"));
        }
    }

    pub(super) fn hear_program(&mut self) {
        if let Some(outside) = &mut self.outside {
            let sent = outside.program.exchange(&self.cluster);
            self.dispatch(sent, None);
        }
    }

    /// Each kind has a watch of its own, so the changes of two steps could reach a controller in
    /// either order.
    pub(super) fn let_controller_catch_up(&mut self) {
        if let Some(outside) = self.outside.as_mut().filter(|it| !it.is_operator()) {
            outside.trouble =
                outside.trouble.take().or(outside.program.catch_up(&self.cluster).err());
        }
    }

    pub(super) fn note_request(&mut self, label: &Label) {
        let Some(outside) = &mut self.outside else { return };
        let is_read = matches!(label.kind, RequestKind::ReadNode | RequestKind::ReadList);
        // It has come for the news, and now needs the time to act on it.
        if outside.unread.take_if(|_| is_read).is_some() {
            outside.nudges.stirred = Instant::now();
        }
        if label.kind.is_write() {
            outside.nudges.program_writes(label.host.as_ref().filter(|_| label.node.is_some()));
            self.note_moment(Moment::Write(label.clone()), label.host.as_ref());
        }
    }

    pub(super) fn note_moment(&mut self, moment: Moment, host: Option<&Key>) {
        let standing = self.outside.as_ref().and(host).map(|host| self.standing(host));
        if let Some(outside) = &mut self.outside {
            outside.moments.push((moment, standing.unwrap_or_default()));
        }
    }

    /// All of a host and its node that makes one moment differ from another.
    pub fn standing(&self, key: &Key) -> String {
        let Some(host) = self.cluster.get(Kind::HOST, key) else { return String::new() };
        let node = self.simulator.node(&crate::names::node_name(key)).map(|it| it.state);
        let (metadata, spec, status) = (&host["metadata"], &host["spec"], &host["status"]);
        let asks = [&metadata["deletionTimestamp"], &spec["image"]].map(|it| !it.is_null());
        let shown = [&status["provisioning"]["state"], &status["operationalStatus"]];
        format!("{shown:?} {node:?} {asks:?} {} {}", spec["online"], metadata["annotations"])
    }

    pub(super) fn ironic_changed(&mut self) {
        if let Some(outside) = self.outside.as_mut().filter(|it| it.is_operator()) {
            outside.nudges.nodes_changed(&self.simulator.nodes());
            outside.unread = Some(Instant::now());
        }
    }

    fn nudge(&mut self, before_pause: bool) -> bool {
        let Some(outside) = self.outside.as_mut().filter(|it| it.pace == Pace::Nudged) else {
            return false;
        };
        while let Some(round) = outside.nudges.take(self.now, before_pause) {
            let (Round::All(kind) | Round::Asking(kind)) = round;
            if outside.program.nudge(&self.cluster, kind, |it| outside.nudges.is_due(round, it)) {
                return true;
            }
        }
        false
    }

    /// Gives the program its turn before the clock goes to `next`, or before the system counts as
    /// quiet. True if there is something to see to first.
    pub(super) fn await_program(&mut self, next: Option<Timestamp>) -> bool {
        let Some(outside) = &mut self.outside else { return false };
        let is_timed = outside.pace == Pace::RealTime && next.is_some();
        // A request is held in order that the program does all that it would do meanwhile.
        let ends_hold = |time| self.flights.iter().any(|it| it.is_tested && it.due == time);
        let is_pause =
            !is_timed && next.is_none_or(|it| it >= later(self.now, LONG_JUMP) || ends_hold(it));
        if outside.listen(Instant::now()) || self.nudge(is_pause) {
            return true;
        }
        let Some(outside) = self.outside.as_mut().filter(|_| is_pause) else { return false };
        let (in_work, to_read) = outside.silences();
        let news = outside.unread.max(outside.surprised);
        let ends = [news.map(|it| it + to_read), outside.program.caches_filled()];
        let quiet = ends.into_iter().flatten().fold(outside.nudges.stirred + in_work, Ord::max);
        // One that keeps retrying faster than that is never silent.
        let is_futile = outside.nudges.progressed.elapsed() > (10 * in_work).max(SOONEST_FUTILE);
        if !is_futile && outside.listen(quiet) {
            return true;
        }
        if !outside.program.is_stalled {
            let hosts = self.cluster.list(Kind::HOST).map(|it| Key::of(it));
            outside.known = hosts.map(|it| (it.clone(), self.judge.terms(Some(&it)))).gather();
        }
        let given_up = outside.nudges.progressed + outside.timeout;
        if next.is_some() || !outside.is_awaited || given_up <= Instant::now() {
            return false;
        }
        if !outside.listen(given_up.min(Instant::now() + NUDGE_AGAIN_AFTER)) {
            outside.nudges.stir_for_retry();
        }
        true
    }

    /// The time that the clock may go to, on its way to `time`. An operator that is not nudged
    /// needs an `advance` to pass in real time.
    pub(super) fn keep_pace(&mut self, time: Timestamp, is_advancing: bool) -> Timestamp {
        let is_slow = |it: &&mut Outside| {
            it.pace == Pace::RealTime
                || it.pace == Pace::Patient && is_advancing && it.is_operator()
        };
        let Some(outside) = self.outside.as_mut().filter(is_slow) else { return time };
        let (began, left) = (Instant::now(), self.now.duration_until(time).unsigned_abs());
        if outside.listen(began + left) { time.min(later(self.now, began.elapsed())) } else { time }
    }

    pub(super) fn would_end_well(&self) -> bool {
        let mut judge = self.judge.clone();
        judge.ended(World { cluster: &self.cluster, simulator: &self.simulator });
        !judge.verdict().is_breached()
    }

    /// Kills the program and removes the run's objects. Gives the end of the program's log.
    pub fn clear_up(&mut self) -> Result<Vec<String>, String> {
        let Some(mut outside) = self.outside.take() else { return Ok(Vec::new()) };
        outside.program.kill();
        let cleared = outside.api_server.clear(&self.cluster);
        cleared.map_err(|why| format!("cannot remove the objects of a run: {why}"))?;
        Ok(outside.program.log())
    }
}
