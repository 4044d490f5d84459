//! What a search has reached.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use pyrite_api_spec::Gather;
use pyrite_operator::crd::HostState;
use pyrite_operator::seam::Kind;
use strum::VariantArray;

use super::Search;
use super::ahead::state_of;
use super::user_actions::UserAction;
use crate::cluster::Change;
use crate::file::{Fault, RequestKind, Step};
use crate::play::System;
use crate::promises::terms::{
    self, DETACHED, FORCE_DELETE, HARDWARE_DETAILS, INSPECT, PAUSED, REBOOT, RESOLVE, RETRY, STATUS,
};
use crate::promises::{Excuse, Promise};
use crate::report::counted;
use crate::timeline::describe_step;
use pyrite_scenario_file::shape::spec_fields;

/// With a key, as in `reboot.metal3.io/KEY`, it holds the server off.
const KEYED_REBOOT: &str = "reboot.metal3.io/KEY";
const ANNOTATIONS: [&str; 10] = [
    DETACHED,
    PAUSED,
    STATUS,
    INSPECT,
    HARDWARE_DETAILS,
    REBOOT,
    KEYED_REBOOT,
    FORCE_DELETE,
    RESOLVE,
    RETRY,
];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Coverage {
    /// The explorer chose the user's actions, so they are its to cover.
    invented: bool,
    is_varied: bool,
    runs: u64,
    provisioning_runs: u64,
    pool_runs: u64,
    /// Those in which a Machine of a second template came to run.
    rollout_runs: u64,
    /// `None` is a host that does not exist.
    actions: BTreeSet<(Option<HostState>, UserAction)>,
    faults: BTreeSet<(RequestKind, Fault)>,
    /// The fields of hosts' specs, and their annotations.
    fields: BTreeSet<String>,
    transitions: BTreeSet<(HostState, HostState)>,
    /// In how many runs each promise was put to the test.
    tested: BTreeMap<Promise, u64>,
    excuses: BTreeMap<Excuse, u64>,
    /// The `never` steps of the story that is varied, each with its place and its words.
    nevers: BTreeMap<usize, String>,
    /// In how many runs each was judged: without faults, and with.
    judged: BTreeMap<(usize, bool), u64>,
}

/// A pair that could be reached, whether it was, and if it cannot be, why.
struct Pair {
    name: String,
    reached: bool,
    obstacle: Option<&'static str>,
}

impl Coverage {
    pub(super) fn of(search: &Search) -> Self {
        let steps = search.around.iter().flat_map(|story| story.steps.iter().enumerate());
        let nevers = steps.filter(|(_, step)| matches!(step, Step::Never(_)));
        Self {
            invented: search.around.is_none() && !search.only_pools,
            is_varied: search.around.is_some(),
            nevers: nevers
                .map(|(index, step)| (index, crate::printable(&describe_step(step))))
                .gather(),
            ..Self::default()
        }
    }

    pub(super) fn note_action(&mut self, state: Option<HostState>, action: UserAction) {
        self.actions.insert((state, action));
    }

    pub(super) fn note_run(&mut self, system: &System) {
        let hosts = system.cluster.history().iter().filter(|change| change.kind == Kind::HOST);
        let mut versions = hosts.filter_map(|change| change.new.as_deref());
        self.runs += 1;
        self.provisioning_runs +=
            u64::from(versions.any(|host| terms::state(host) == "provisioned"));
        let machines =
            system.cluster.history().iter().filter(|change| change.kind == Kind::MACHINE);
        let machines: Vec<_> = machines.filter_map(|change| change.new.as_deref()).collect();
        let running = machines.iter().filter(|machine| machine["status"]["phase"] == "Running");
        let sets: BTreeSet<_> =
            running.filter_map(|it| it["metadata"]["ownerReferences"][0]["name"].as_str()).gather();
        self.pool_runs += u64::from(!machines.is_empty());
        self.rollout_runs += u64::from(sets.len() > 1);
        self.faults.extend(&system.traps.sprung);
        self.tested = system.judge.verdict().tested().into_iter().map(|it| (it, 1)).gather();
        self.excuses = system.judge.verdict().excuses();
        system
            .cluster
            .history()
            .iter()
            .filter(|it| it.kind == Kind::HOST)
            .for_each(|it| self.note_host(it));
    }

    fn note_host(&mut self, Change { old, new, .. }: &Change) {
        let Some(new) = new else { return };
        let annotations = new["metadata"]["annotations"].as_object().into_iter().flatten();
        let is_new = old
            .as_ref()
            .is_none_or(|old| old["metadata"]["generation"] != new["metadata"]["generation"]);
        for (name, _) in
            new["spec"].as_object().filter(|_| is_new).into_iter().flatten().chain(annotations)
        {
            let is_keyed = name.strip_prefix(REBOOT).is_some_and(|key| !key.is_empty());
            self.fields.insert(if is_keyed { KEYED_REBOOT } else { name }.to_owned());
        }
        let states = old.as_ref().map(|old| (state_of(old), state_of(new)));
        self.transitions.extend(states.filter(|(from, to)| from != to));
    }

    pub(super) fn note_never(&mut self, step: usize, under_faults: bool) {
        self.judged.insert((step, under_faults), 1);
    }

    pub(super) fn add(&mut self, other: &Self) {
        self.runs += other.runs;
        self.provisioning_runs += other.provisioning_runs;
        self.pool_runs += other.pool_runs;
        self.rollout_runs += other.rollout_runs;
        self.actions.extend(&other.actions);
        self.faults.extend(&other.faults);
        self.fields.extend(other.fields.iter().cloned());
        self.transitions.extend(&other.transitions);
        add_up(&mut self.tested, &other.tested);
        add_up(&mut self.excuses, &other.excuses);
        add_up(&mut self.judged, &other.judged);
    }

    /// The share of runs in which some host was stored as provisioned, from 0 to 1.
    fn provisioning_share(&self) -> f64 {
        self.provisioning_runs as f64 / self.runs.max(1) as f64
    }

    fn action_pairs(&self) -> Vec<Pair> {
        let states = [None].into_iter().chain(HostState::VARIANTS.iter().copied().map(Some));
        let pairs = states.flat_map(|state| {
            UserAction::VARIANTS
                .iter()
                .filter(|it| **it < UserAction::RunOn)
                .map(move |action| (state, *action))
        });
        let pair = |(state, action): (Option<HostState>, UserAction)| Pair {
            name: format!(
                "{action} on {}",
                state.map_or("no host".into(), |state| format!("\"{state}\""))
            ),
            reached: self.actions.contains(&(state, action)),
            obstacle: match (state, action) {
                (Some(HostState::MatchProfile | HostState::Ready), _) => Some(
                    "any action on \"match profile\" or \"ready\": only old releases of the Go operator store them",
                ),
                (Some(_), UserAction::Create) => {
                    Some("create on a host that exists: the API server refuses it")
                }
                (None, UserAction::Create) | (Some(_), _) => None,
                (None, _) => Some("any other action on no host: there is nothing to change"),
            },
        };
        pairs.map(pair).collect()
    }

    fn fault_pairs(&self) -> Vec<Pair> {
        let writes = RequestKind::VARIANTS.iter().filter(|kind| kind.is_write());
        let pairs =
            writes.flat_map(|kind| Fault::VARIANTS.iter().map(move |fault| (*kind, *fault)));
        let pair = |(kind, fault)| Pair {
            name: format!("{fault} on {kind}"),
            reached: self.faults.contains(&(kind, fault)),
            obstacle: (kind == RequestKind::OtherVerb)
                .then_some("any fault on other-verb: the operator sends no other verb"),
        };
        pairs.map(pair).collect()
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "{} runs, no breach; {:.0}% of them provisioned a host",
            self.runs,
            100.0 * self.provisioning_share()
        )?;
        if self.pool_runs > 0 {
            let (pools, rollouts) = (self.pool_runs, self.rollout_runs);
            writeln!(f, "{pools} had Machines; in {rollouts}, those of two templates came to run")?;
        }
        for (step, words) in &self.nevers {
            let [plain, faulty] =
                [false, true].map(|it| self.judged.get(&(*step, it)).copied().unwrap_or(0));
            writeln!(
                f,
                "judged in {} runs, {faulty} of them with faults: {words}",
                plain + faulty
            )?;
        }
        if self.is_varied {
            writeln!(f, "`wait` and `expect` were judged only in the runs without faults")?;
        }
        writeln!(f, "runs that put each promise to the test: {}", counted(&self.tested))?;
        let untested = Promise::VARIANTS.iter().filter(|it| !self.tested.contains_key(it));
        list(f, "promises never put to the test", untested.map(ToString::to_string))?;
        let excuses = Some(counted(&self.excuses)).filter(|it| !it.is_empty());
        writeln!(f, "excuses: {}", excuses.as_deref().unwrap_or("none"))?;
        if self.invented {
            let is_missed = |name: &&str| !self.fields.contains(*name);
            list(f, "spec fields not reached", spec_fields().filter(is_missed).map(String::from))?;
            list(
                f,
                "annotations not reached",
                ANNOTATIONS.into_iter().filter(is_missed).map(String::from),
            )?;
            let missed = pyrite_operator::host_transitions()
                .into_iter()
                .filter(|it| !self.transitions.contains(it));
            list(
                f,
                "host transitions not reached",
                missed.map(|(from, to)| format!("\"{from}\" to \"{to}\"")),
            )?;
            table(f, "host state and user action", &self.action_pairs())?;
        }
        table(f, "write and fault", &self.fault_pairs())
    }
}

fn add_up<K: Ord + Copy>(total: &mut BTreeMap<K, u64>, more: &BTreeMap<K, u64>) {
    more.iter().for_each(|(key, count)| *total.entry(*key).or_default() += count);
}

fn list(
    f: &mut fmt::Formatter<'_>,
    title: &str,
    names: impl Iterator<Item = String>,
) -> fmt::Result {
    let names: Vec<_> = names.collect();
    writeln!(f, "{title}: {}", if names.is_empty() { "none".into() } else { names.join(", ") })
}

fn table(f: &mut fmt::Formatter<'_>, title: &str, pairs: &[Pair]) -> fmt::Result {
    const MOST_NAMED: usize = 12;
    let reached = pairs.iter().filter(|pair| pair.reached).count();
    let open = pairs.iter().filter(|pair| !pair.reached);
    let missed: Vec<_> = open
        .clone()
        .filter(|pair| pair.obstacle.is_none())
        .map(|pair| pair.name.as_str())
        .collect();
    writeln!(f, "pairs of {title}: reached {reached} of {}", reached + missed.len())?;
    if !missed.is_empty() {
        let more = missed.len().checked_sub(MOST_NAMED).filter(|more| *more > 0);
        let more = more.map(|more| format!(", and {more} more")).unwrap_or_default();
        writeln!(
            f,
            "  not reached in these runs: {}{more}",
            missed[..missed.len().min(MOST_NAMED)].join(", ")
        )?;
    }
    let mut obstacles = BTreeMap::<_, usize>::new();
    open.filter_map(|pair| pair.obstacle).for_each(|why| *obstacles.entry(why).or_default() += 1);
    obstacles.into_iter().try_for_each(|(why, count)| writeln!(f, "  unreachable ({count}): {why}"))
}
