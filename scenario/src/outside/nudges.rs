//! Standing in for a program's timers, which cannot be hurried: when to wake it, and for which hosts.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use pyrite_operator::seam::{Key, Kind};
use pyrite_simulator::NodeSummary;
use serde_json::Value;

use crate::cluster::{Change, items};
use crate::promises::terms::state;
use crate::time::later;

/// A host that has failed this often, with nobody stepping in, will fail again.
const HOPELESS_AFTER: u32 = 7;
/// The same for nudges that lead to writes, but to nothing that has not been seen before.
const MOST_FRUITLESS: u32 = 30;
/// baremetal-operator waits between half and all of 2^failures minutes, up to this power.
const MOST_DOUBLINGS: u64 = 9;
const BACK_OFF_UNIT: Duration = Duration::from_secs(45);

/// The objects that are woken at once. Kinds take turns, so that no reconcile of one reads an object
/// of another while that is being nudged.
#[derive(Clone, Copy)]
pub enum Round {
    All(Kind),
    /// Those whose spec has something in it.
    Asking(Kind),
}

/// Firmware goes first, since real firmware is slower than the poll that reads it back. So many at
/// the end are woken only before a pause.
const BEFORE_PAUSE: usize = 4;
const ROUNDS: [Round; 7] = [
    Round::Asking(Kind::FIRMWARE_SETTINGS),
    Round::Asking(Kind::FIRMWARE_COMPONENTS),
    Round::All(Kind::HOST),
    Round::All(Kind::FIRMWARE_SETTINGS),
    Round::All(Kind::FIRMWARE_COMPONENTS),
    Round::All(Kind::DATA_IMAGE),
    Round::All(Kind::SUBSCRIPTION),
];

pub struct Nudges {
    /// Since the last nudge: something has happened that the program can act on, or anything at all.
    is_urgent: bool,
    is_owed: bool,
    /// What the present nudge has yet to wake.
    rounds: &'static [Round],
    has_written: bool,
    fruitless: u32,
    /// The ways in which hosts and nodes have stood since the last step or retry.
    seen: BTreeSet<String>,
    unlocked_nodes: Vec<String>,
    /// A host that has just failed is not nudged until its back-off would be over.
    back_offs: BTreeMap<Key, Timestamp>,
    failures: BTreeMap<Key, u32>,
    /// When something last happened, and last happened for the first time.
    pub stirred: Instant,
    pub progressed: Instant,
}

impl Nudges {
    pub fn new() -> Self {
        let (seen, unlocked_nodes, back_offs, failures) = Default::default();
        let (stirred, progressed) = (Instant::now(), Instant::now());
        Self {
            is_urgent: false,
            is_owed: false,
            rounds: &[],
            has_written: false,
            fruitless: 0,
            seen,
            unlocked_nodes,
            back_offs,
            failures,
            stirred,
            progressed,
        }
    }

    pub fn stir(&mut self) {
        (self.is_owed, self.stirred) = (true, Instant::now());
    }

    /// It counts as a write, or a rule that fires on each read would keep the nudges going for ever.
    pub fn rule_fired(&mut self) {
        self.has_written = true;
        self.stir();
    }

    /// The next pause begins with a nudge, although nothing has happened.
    pub fn stir_for_retry(&mut self) {
        self.is_owed = true;
    }

    fn progress(&mut self) {
        (self.fruitless, self.progressed) = (0, Instant::now());
    }

    fn see(&mut self, standing: String) {
        if self.seen.insert(standing) {
            self.progress();
        }
    }

    /// The failures so far were what the story waited for.
    pub fn wait_met(&mut self) {
        self.failures.clear();
    }

    pub fn step_taken(&mut self) {
        (self.seen, self.failures) = Default::default();
        self.progress();
        self.stir();
    }

    /// A write to Ironic shows that the host is not waiting out a failure.
    pub fn program_writes(&mut self, node_of: Option<&Key>) {
        node_of.map(|host| self.back_offs.remove(host));
        self.has_written = true;
        self.stir();
    }

    pub fn cluster_changed(&mut self, Change { kind, key, old, new }: &Change, now: Timestamp) {
        if *kind == Kind::EVENT {
            return;
        }
        self.is_urgent = true;
        self.stir();
        let Some(host) = new.as_ref().filter(|_| *kind == Kind::HOST) else {
            return self.see(format!("{} {key} {}", kind.name, new.is_some()));
        };
        self.see(format!("{key} {} {}", state(host), host["status"]["operationalStatus"]));
        let [before, count] = [old, new]
            .map(|it| it.as_ref().and_then(|it| it["status"]["errorCount"].as_u64()).unwrap_or(0));
        if count > before {
            let wait = BACK_OFF_UNIT * (1 << count.min(MOST_DOUBLINGS));
            self.back_offs.insert(key.clone(), later(now, wait));
            *self.failures.entry(key.clone()).or_default() += 1;
        } else {
            self.back_offs.remove(key);
        }
    }

    pub fn nodes_changed(&mut self, nodes: &[NodeSummary]) {
        let standing = |it: &NodeSummary| {
            format!("{:?} {} {:?} {:?} {}", it.name, it.state, it.step, it.power, it.maintenance)
        };
        nodes.iter().for_each(|node| self.see(standing(node)));
        let unlocked: Vec<_> = nodes.iter().filter(|it| !it.locked).map(standing).collect();
        self.is_urgent |= unlocked.iter().any(|it| !self.unlocked_nodes.contains(it));
        (self.unlocked_nodes, self.has_written) = (unlocked, true);
        self.stir();
    }

    /// When each back-off ends, and whether it is worth waiting for.
    pub fn alarms(&self) -> impl Iterator<Item = (Timestamp, bool)> {
        let is_promising = |host| self.failures.get(host).is_none_or(|it| *it < HOPELESS_AFTER);
        self.back_offs.iter().map(move |(host, time)| (*time, is_promising(host)))
    }

    pub fn is_due(&self, round: Round, object: &Value) -> bool {
        let asks =
            |it: &Value| it.as_object().is_some_and(|it| !it.is_empty()) || !items(it).is_empty();
        match round {
            Round::All(Kind::HOST) => !self.back_offs.contains_key(&Key::of(object)),
            Round::All(_) => true,
            Round::Asking(_) => object["spec"].as_object().is_some_and(|it| it.values().any(asks)),
        }
    }

    /// What to wake now. Before a long pause, any change is reason enough.
    pub fn take(&mut self, now: Timestamp, before_pause: bool) -> Option<Round> {
        if self.back_offs.extract_if(.., |_, time| *time <= now).count() > 0 {
            self.seen.clear();
            self.progress();
            self.is_urgent = true;
        }
        self.fruitless += u32::from(std::mem::take(&mut self.has_written));
        if self.fruitless >= MOST_FRUITLESS {
            return None;
        }
        let is_through = self.rounds.len() <= BEFORE_PAUSE;
        if is_through && self.is_urgent || self.rounds.is_empty() && self.is_owed && before_pause {
            (self.is_urgent, self.is_owed, self.rounds) = (false, false, &ROUNDS);
        }
        let is_allowed = before_pause || self.rounds.len() > BEFORE_PAUSE;
        let (round, rest) = self.rounds.split_first().filter(|_| is_allowed)?;
        (self.rounds, self.stirred) = (rest, Instant::now());
        Some(*round)
    }
}
