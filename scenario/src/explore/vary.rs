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
    if count == 0 {
        // With only the order changed, the story's own checks must still hold.
        story.steps.iter().try_for_each(|step| run.take(step.clone()))?;
        return run.finish();
    }

    let timing = story.ironic.timing.unwrap_or(Timing::Fast);
    let places: Vec<_> = (0..count).map(|_| dice.below(story.steps.len())).collect();
    for (index, step) in story.steps.iter().enumerate() {
        for _ in places.iter().filter(|place| **place == index) {
            if dice.percent(60) {
                run.take(faults::trap(dice, timing, RequestKind::VARIANTS))?;
                continue;
            }
            if let Step::Wait(check) = step
                && let Some(host) = check.host.as_ref().or(check.node.as_ref())
            {
                run.take(faults::until_node(host, faults::working_state(dice)))?;
            }
            faults::upset(dice).into_iter().try_for_each(|fault| run.take(fault))?;
        }
        // A fault may rightly change the course of the story. The promises hold all the same.
        match step {
            Step::Wait(check) => run.take(Step::Settle(Settle { until: Some(check.clone()) }))?,
            Step::Expect(_) | Step::Never(_) => {}
            other => run.attempt(other.clone())?,
        }
    }
    run.finish()
}
