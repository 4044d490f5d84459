//! Varying the order of events and the faults around a given story.

use pyrite_api_spec::admin::Timing;
use strum::VariantArray;

use super::dice::Dice;
use super::{Recorder, RunResult, faults};
use crate::file::{RequestKind, Scenario, Settle, Step};

pub fn run(story: &Scenario, dice: &mut Dice) -> RunResult {
    let mut setting =
        Scenario { seed: dice.order(), steps: Vec::new(), lines: Vec::new(), ..story.clone() };
    setting.operator.machines = story.has_pools();
    let mut run = Recorder::new(setting)?;
    let count = dice.weighted([(1, 0), (2, 1), (1, 2), (1, 3)]);
    let timing = story.ironic.timing.unwrap_or(Timing::Fast);
    let places: Vec<_> = (0..count).map(|_| dice.below(story.steps.len())).collect();
    // A `never` speaks of what follows a point in the story, which a fault may keep it from reaching.
    let mut is_on_course = true;
    for (index, step) in story.steps.iter().enumerate() {
        for _ in places.iter().filter(|place| **place == index) {
            add_fault(&mut run, dice, timing, step)?;
        }
        let place = run.scenario.steps.len();
        run.told.insert(place);
        match step {
            // With only the order changed, all of the story's checks must still hold.
            _ if count == 0 => run.take(step.clone())?,
            Step::Wait(check) => {
                let misses = run.player.misses;
                run.take(Step::Settle(Settle { until: Some(check.clone()) }))?;
                is_on_course &= run.player.misses == misses;
            }
            Step::Expect(_) => {}
            Step::Never(_) if !is_on_course => {}
            Step::Never(_) => run.take(step.clone())?,
            other => {
                run.attempt(other.clone())?;
                is_on_course &= run.scenario.steps.len() > place;
            }
        }
        if run.scenario.steps.len() == place {
            run.told.remove(&place);
        } else if matches!(step, Step::Never(_)) {
            run.coverage.note_never(index, count > 0);
        }
    }
    run.finish()
}

fn add_fault(run: &mut Recorder, dice: &mut Dice, timing: Timing, before: &Step) -> RunResult<()> {
    if dice.percent(60) {
        return run.take(faults::trap(dice, timing, RequestKind::VARIANTS));
    }
    if let Step::Wait(check) = before
        && let Some(host) = check.written.host.as_ref().or(check.written.node.as_ref())
    {
        run.take(faults::until_node(host, faults::working_state(dice)))?;
    }
    faults::upset(dice).into_iter().try_for_each(|fault| run.take(fault))
}
