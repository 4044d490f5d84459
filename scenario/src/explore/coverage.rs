//! What a search has reached.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use pyrite_operator::crd::HostState;
use pyrite_operator::seam::Kind;
use strum::VariantArray;

use super::user_actions::UserAction;
use crate::file::{Fault, RequestKind};
use crate::play::{System, terms};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Coverage {
    /// The explorer chose the user's actions, so they are its to cover.
    invented: bool,
    runs: u64,
    provisioning_runs: u64,
    pool_runs: u64,
    /// Those in which a Machine of a second template came to run.
    rollout_runs: u64,
    /// `None` is a host that does not exist.
    actions: BTreeSet<(Option<HostState>, UserAction)>,
    faults: BTreeSet<(RequestKind, Fault)>,
}

/// A pair that could be reached, whether it was, and if it cannot be, why.
struct Pair {
    name: String,
    reached: bool,
    obstacle: Option<&'static str>,
}

impl Coverage {
    pub(super) fn new(invented: bool) -> Self {
        Self {
            invented,
            runs: 0,
            provisioning_runs: 0,
            pool_runs: 0,
            rollout_runs: 0,
            actions: BTreeSet::new(),
            faults: BTreeSet::new(),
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
        let sets: BTreeSet<_> = running
            .filter_map(|it| it["metadata"]["ownerReferences"][0]["name"].as_str())
            .collect();
        self.pool_runs += u64::from(!machines.is_empty());
        self.rollout_runs += u64::from(sets.len() > 1);
        self.faults.extend(&system.traps.sprung);
    }

    pub(super) fn add(&mut self, other: &Self) {
        self.runs += other.runs;
        self.provisioning_runs += other.provisioning_runs;
        self.pool_runs += other.pool_runs;
        self.rollout_runs += other.rollout_runs;
        self.actions.extend(&other.actions);
        self.faults.extend(&other.faults);
    }

    /// The share of runs in which some host was stored as provisioned, from 0 to 1.
    fn provisioning_share(&self) -> f64 {
        self.provisioning_runs as f64 / self.runs.max(1) as f64
    }

    fn action_pairs(&self) -> Vec<Pair> {
        let states = [None].into_iter().chain(HostState::VARIANTS.iter().copied().map(Some));
        let pairs = states
            .flat_map(|state| UserAction::VARIANTS.iter().map(move |action| (state, *action)));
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
        if self.invented {
            table(f, "host state and user action", &self.action_pairs())?;
        }
        table(f, "write and fault", &self.fault_pairs())
    }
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
