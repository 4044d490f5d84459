//! Cutting a failed run down to the steps that matter.

use std::cell::Cell;

use super::Failed;
use crate::file::{CheckKeys, OperatorOptions, Scenario, Settle, Step};
use crate::play::Player;
use crate::runner::{Cause, Stop};

/// The orders of events to try when a shorter story no longer fails with its own.
const OTHER_SEEDS: [u64; 3] = [0, 1, 2];
/// About 20 seconds' worth. A clock would give each computer another result.
const BUDGET_OF_EVENTS: u64 = 1_000_000;
/// One loop that was played to the usual limit would use up half of the budget.
const EVENTS_OF_A_LOOP: usize = 5_000;
/// What it costs to set up a run, for each of its steps.
const EVENTS_PER_STEP: u64 = 20;
/// In a longer story there are too many pairs of steps to try.
const MOST_STEPS_FOR_PAIRS: usize = 40;

/// A story, and which of its steps must stay.
#[derive(Clone, PartialEq)]
struct Draft {
    story: Scenario,
    is_fixed: Vec<bool>,
}

enum Cut {
    Host(String),
    Steps(Vec<usize>),
    Simplify(usize),
    Setting(fn(&mut Scenario)),
}

pub fn shrink(Failed { mut scenario, stop, told }: Failed, seed: u64, run: u64) -> Scenario {
    let what = match stop.cause {
        Cause::Breach(promise) => promise.to_string().to_lowercase(),
        Cause::Step | Cause::Never | Cause::Trouble => "a-check".into(),
    };
    scenario.name = format!("breaks-{what}-{seed}-{run}");
    if let Cause::Breach(promise) = stop.cause {
        let check = CheckKeys { kept: Some(promise), ..CheckKeys::default() };
        scenario.steps.push(Step::Expect(Box::new(check.into())));
    }
    // A check of the story's own says little without the story, so only the faults are cut from it.
    let is_own = !matches!(stop.cause, Cause::Breach(_));
    let is_fixed = (0..scenario.steps.len()).map(|it| is_own && told.contains(&it)).collect();
    let culprit = scenario.steps.get(stop.step).filter(|_| is_own).cloned();
    let spent = Cell::new(0);
    let fails_alike = |candidate: &Scenario| {
        let found =
            outcome(candidate, &spent, Some(EVENTS_OF_A_LOOP)).filter(|it| it.cause == stop.cause);
        found.is_some_and(|it| !is_own || candidate.steps.get(it.step) == culprit.as_ref())
            && Scenario::parse("", &candidate.to_yaml()).is_ok()
    };

    let (mut draft, mut place) = (Draft { story: scenario.clone(), is_fixed }, 0);
    loop {
        // After a cut the search goes on from the same place, since those before have just failed.
        let mut cuts: Vec<_> = cuts(&draft, is_own).into_iter().enumerate().collect();
        let skipped = place.min(cuts.len());
        cuts.rotate_left(skipped);
        let mut affordable = cuts.iter().take_while(|_| spent.get() < BUDGET_OF_EVENTS);
        let try_it = |(place, cut): &(usize, Cut)| {
            Some((*place, failing_order(cut.apply(&draft)?, &fails_alike)?))
        };
        let Some(simpler) = affordable.find_map(try_it) else { break };
        (place, draft) = simpler;
    }
    // What was taken for a loop may only have been long, and the file must fail when it is played.
    match outcome(&draft.story, &spent, None).filter(|it| it.cause == stop.cause) {
        Some(replayed) => scenario = Scenario { description: replayed.seen, ..draft.story },
        None => scenario.description = stop.seen,
    }
    // Read back, so that a report of it has a file and lines.
    Scenario::parse(&format!("{}.yaml", scenario.name), &scenario.to_yaml()).unwrap_or(scenario)
}

fn outcome(scenario: &Scenario, spent: &Cell<u64>, most_events: Option<usize>) -> Option<Stop> {
    let mut player = match Player::new(scenario) {
        Ok(player) => player,
        Err(stop) => return Some(stop),
    };
    player.system_mut().most_events = most_events;
    let stop = player.play(scenario).err();
    spent.update(|it| it + player.system().events + EVENTS_PER_STEP * scenario.steps.len() as u64);
    stop
}

fn failing_order(mut draft: Draft, fails: &impl Fn(&Scenario) -> bool) -> Option<Draft> {
    let own = draft.story.seed;
    for seed in [own].into_iter().chain(OTHER_SEEDS.into_iter().filter(|seed| *seed < own)) {
        draft.story.seed = seed;
        if fails(&draft.story) {
            return Some(draft);
        }
    }
    None
}

/// The ways to make a story simpler, the biggest first.
fn cuts(draft: &Draft, keeps_setting: bool) -> Vec<Cut> {
    let free: Vec<_> = (0..draft.is_fixed.len()).filter(|it| !draft.is_fixed[*it]).collect();
    let hosts = free.iter().filter_map(|index| match &draft.story.steps[*index] {
        Step::Host(host) => Some(Cut::Host(format!("\"{}\"", host.name.0))),
        _ => None,
    });
    let runs =
        (1..=3).rev().flat_map(|width| free.windows(width).rev()).map(|it| Cut::Steps(it.into()));
    // An action and its undoing often matter only together.
    let few = if free.len() > MOST_STEPS_FOR_PAIRS { &[][..] } else { &free };
    let pairs = (0..few.len()).flat_map(|at| {
        few.iter().skip(at + 2).map(move |second| Cut::Steps(vec![few[at], *second]))
    });
    let settings: [fn(&mut Scenario); 9] = [
        |it| it.seed = 0,
        |it| it.operator = OperatorOptions::default(),
        |it| it.operator.provisioning_limit = None,
        |it| it.operator.max_provisioning_retries = None,
        |it| (it.operator.build_preprov_image, it.operator.agent_images) = (false, false),
        |it| (it.operator.machines, it.operator.host_claims) = (false, false),
        |it| it.ironic.max_version = None,
        |it| it.ironic.fast_track = None,
        |it| it.ironic.image_redirects = None,
    ];
    let settings =
        settings.into_iter().take(if keeps_setting { 1 } else { usize::MAX }).map(Cut::Setting);
    hosts
        .chain(runs)
        .chain(pairs)
        .chain(free.iter().copied().map(Cut::Simplify))
        .chain(settings)
        .collect()
}

impl Cut {
    /// `None` if it changes nothing.
    fn apply(&self, draft: &Draft) -> Option<Draft> {
        let mut new = draft.clone();
        let steps = &draft.story.steps;
        let gone = match self {
            Self::Host(name) => (0..steps.len())
                .filter(|it| steps[*it].argument().to_string().contains(name))
                .collect(),
            Self::Steps(indices) => indices.clone(),
            Self::Simplify(index) => {
                simplify(&mut new.story.steps[*index]);
                Vec::new()
            }
            Self::Setting(change) => {
                change(&mut new.story);
                Vec::new()
            }
        };
        for index in gone.into_iter().rev() {
            new.story.steps.remove(index);
            new.is_fixed.remove(index);
        }
        (new != *draft).then_some(new)
    }
}

fn simplify(step: &mut Step) {
    match step {
        Step::Host(host) => (host.virtual_media, host.spec) = Default::default(),
        Step::Trap(trap) => trap.skip = 0,
        Step::Settle(_) | Step::Advance(_) => *step = Step::Settle(Settle::default()),
        Step::Restart(restart) => restart.down_for = Default::default(),
        _ => {}
    }
}
