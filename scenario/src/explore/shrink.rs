//! Cutting a failed run down to the steps that matter.

use super::Failed;
use crate::file::{Check, OperatorOptions, Scenario, Settle, Step};
use crate::play::{Player, Stop};

/// The orders of events to try when a shorter story no longer fails with its own.
const OTHER_SEEDS: [u64; 3] = [0, 1, 2];

pub fn shrink(Failed { mut scenario, stop }: Failed, seed: u64, run: u64) -> Scenario {
    let what = stop.promise.map_or("a-check".into(), |promise| promise.to_string().to_lowercase());
    scenario.name = format!("breaks-{what}-{seed}-{run}");
    // A check of the story's own says little without the steps before it, so those all stay.
    if let Some(promise) = stop.promise {
        scenario
            .steps
            .push(Step::Expect(Box::new(Check { kept: Some(promise), ..Check::default() })));
        let fails_alike = |candidate: &Scenario| {
            outcome(candidate).is_some_and(|stop| stop.promise == Some(promise))
                && Scenario::parse("", &candidate.to_yaml()).is_ok()
        };
        // After a cut the search goes on from the same place, since those before have just failed.
        let mut place = 0;
        loop {
            let mut offers: Vec<_> = simplifications(&scenario).into_iter().enumerate().collect();
            let skipped = place.min(offers.len());
            offers.rotate_left(skipped);
            let try_it = |(place, offer)| Some((place, failing_order(offer, &fails_alike)?));
            let Some(simpler) = offers.into_iter().find_map(try_it) else { break };
            (place, scenario) = simpler;
        }
    }
    let seen = outcome(&scenario).map_or(stop.seen, |stop| stop.seen);
    scenario.description = seen;
    // Read back, so that a report of it has a file and lines.
    Scenario::parse(&format!("{}.yaml", scenario.name), &scenario.to_yaml()).unwrap_or(scenario)
}

fn outcome(scenario: &Scenario) -> Option<Stop> {
    Player::new(scenario).and_then(|mut player| player.play(scenario)).err()
}

fn failing_order(mut scenario: Scenario, fails: &impl Fn(&Scenario) -> bool) -> Option<Scenario> {
    let own = scenario.seed;
    for seed in [own].into_iter().chain(OTHER_SEEDS.into_iter().filter(|seed| *seed < own)) {
        scenario.seed = seed;
        if fails(&scenario) {
            return Some(scenario);
        }
    }
    None
}

/// Stories that are each simpler in one way, the biggest cuts first.
fn simplifications(story: &Scenario) -> Vec<Scenario> {
    let mut all = Vec::new();
    let mut offer = |change: &dyn Fn(&mut Scenario)| {
        let mut simpler = story.clone();
        change(&mut simpler);
        all.extend((simpler != *story).then_some(simpler));
    };
    for step in &story.steps {
        if let Step::Host(host) = step {
            let name = format!("\"{}\"", host.name.0);
            offer(&|story| {
                story.steps.retain(|step| !serde_json::json!(step).to_string().contains(&name))
            });
        }
    }
    let count = story.steps.len();
    for width in (1..=3.min(count)).rev() {
        for start in (0..=count - width).rev() {
            offer(&|story| drop(story.steps.drain(start..start + width)));
        }
    }
    // An action and its undoing often matter only together.
    for (first, second) in
        (0..count).flat_map(|first| (first + 2..count).map(move |second| (first, second)))
    {
        offer(&|story| drop([second, first].map(|index| story.steps.remove(index))));
    }
    for index in 0..count {
        offer(&|story| simplify(&mut story.steps[index]));
    }
    offer(&|story| story.seed = 0);
    offer(&|story| {
        story.operator = OperatorOptions { provisioning_limit: None, ..story.operator.clone() }
    });
    offer(&|story| story.operator.max_provisioning_retries = None);
    offer(&|story| {
        (story.operator.build_preprov_image, story.operator.agent_images) = (false, false)
    });
    offer(&|story| story.operator.machines = false);
    offer(&|story| story.ironic.max_version = None);
    offer(&|story| story.ironic.fast_track = None);
    all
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
