//! The faults that the explorer injects, and the places where it stops a run.

use std::time::Duration;

use pyrite_api_spec::ProvisionState as State;
use pyrite_api_spec::admin::{Database, Power, Restart, Rule, Span, Then, Timing, When};
use pyrite_operator::crd::HostState;
use strum::VariantArray;

use super::dice::Dice;
use crate::file::{
    CheckKeys, Fault, HostName, RequestKind, Settle, Step, Trap, Victim, WatchAction,
};

#[derive(Clone, Copy)]
enum Sort {
    Crash,
    Restart,
    FailedWork,
    FlakyApi,
    Watch,
}

/// A trap for one of `likely`, or now and then for any request at all.
pub fn trap(dice: &mut Dice, timing: Timing, likely: &[RequestKind]) -> Step {
    let can_occur = |kind: &&RequestKind| **kind != RequestKind::WritePool || likely.contains(kind);
    let any: Vec<_> = RequestKind::VARIANTS.iter().filter(can_occur).copied().collect();
    let from = if dice.percent(85) { likely } else { &any };
    let request = dice.among(from).copied().unwrap_or(RequestKind::StoreStatus);
    let then = dice.among(Fault::VARIANTS).copied().unwrap_or(Fault::CrashAfter);
    let skip = match request {
        RequestKind::StoreStatus
        | RequestKind::WriteObject
        | RequestKind::WritePool
        | RequestKind::ReadHost
        | RequestKind::ReadNode
        | RequestKind::ReadList => dice.below(10),
        RequestKind::EditHost | RequestKind::CreateEvent | RequestKind::WriteSecret => {
            dice.below(2)
        }
        _ => 0,
    };
    let soon = match timing {
        Timing::Realistic => dice.pick([1, 500, 5_000, 25_000]),
        _ => dice.pick([1, 15, 300, 2_000, 25_000]),
    };
    // What no new node can fence off is waited for, and only until the client's time-out.
    let is_bounded =
        matches!(request, RequestKind::WritePool | RequestKind::Media | RequestKind::Subscription);
    let millis = match dice.percent(50) && !is_bounded && then != Fault::DelayReply {
        true => dice.pick([45_000, 200_000, 600_000, 7_200_000]),
        false => soon,
    };
    let late = matches!(
        then,
        Fault::Delay | Fault::DelayReply | Fault::CrashInFlight | Fault::FailInFlight
    );
    let by = late.then_some(Span(Duration::from_millis(millis)));
    let skip = skip.try_into().unwrap_or(0);
    Step::Trap(Trap { request, host: None, kind: None, skip, then, by })
}

/// Any other fault, as one step or two.
pub fn upset(dice: &mut Dice) -> Vec<Step> {
    let sorts = [
        (2, Sort::Crash),
        (4, Sort::Restart),
        (5, Sort::FailedWork),
        (2, Sort::FlakyApi),
        (3, Sort::Watch),
    ];
    match dice.weighted(sorts) {
        Sort::Crash => vec![Step::Crash(Victim::Operator)],
        Sort::Restart => {
            let database = dice.pick([Database::Keep, Database::Lose, Database::Lose]);
            let down_for = Span(Duration::from_secs(dice.pick([0, 0, 1, 20])));
            let state = dice.pick([State::Adopting, State::Adopting, State::Verifying]);
            let recovery = (database == Database::Lose && dice.percent(40))
                .then(|| failure(dice, When { state: Some(state), ..When::default() }));
            recovery
                .into_iter()
                .chain([Step::Restart(Restart { database, down_for, ..Restart::default() })])
                .collect()
        }
        Sort::FailedWork => {
            let when = match dice.below(8) {
                0 => When { power: Some(dice.pick([Power::On, Power::Off])), ..When::default() },
                1 | 2 => When {
                    step: Some(dice.pick(["write_image", "erase_devices_metadata"]).into()),
                    ..When::default()
                },
                _ => When { state: Some(working_state(dice)), ..When::default() },
            };
            vec![failure(dice, when)]
        }
        Sort::FlakyApi => {
            let when = When {
                method: Some(dice.pick(["GET", "PUT", "PUT", "PATCH", "POST", "DELETE"]).into()),
                ..When::default()
            };
            let status = dice.pick([Some(409), Some(500), Some(503), None]);
            let then = Then {
                status,
                drop: status.is_none(),
                applied: dice.percent(50),
                ..Then::default()
            };
            vec![Step::Rule(Rule {
                when,
                then,
                times: Some(dice.pick([1, 2, 4])),
                ..Rule::default()
            })]
        }
        Sort::Watch => {
            let action = dice.weighted([
                (6, WatchAction::Stall),
                (2, WatchAction::Resume),
                (1, WatchAction::Expire),
            ]);
            vec![Step::Watch(action)]
        }
    }
}

pub fn failure(dice: &mut Dice, when: When) -> Step {
    let then = Then { fail: Some("injected failure".into()), ..Then::default() };
    Step::Rule(Rule {
        when,
        then,
        times: Some(dice.weighted([(16, 1), (3, 2), (1, 5)])),
        ..Rule::default()
    })
}

pub fn working_state(dice: &mut Dice) -> State {
    dice.weighted([
        (1, State::Verifying),
        (1, State::Inspecting),
        (2, State::InspectWait),
        (1, State::Cleaning),
        (2, State::CleanWait),
        (2, State::Deploying),
        (4, State::DeployWait),
        (1, State::Deleting),
    ])
}

pub fn until(check: CheckKeys) -> Step {
    Step::Settle(Settle { until: Some(Box::new(check.into())) })
}

pub fn until_host(host: &HostName, state: HostState) -> Step {
    until(CheckKeys {
        host: Some(host.clone()),
        state: Some(state.to_string()),
        ..CheckKeys::default()
    })
}

pub fn until_node(host: &HostName, state: State) -> Step {
    until(CheckKeys {
        node: Some(host.clone()),
        state: Some(state.to_string()),
        ..CheckKeys::default()
    })
}

pub fn until_trapped() -> Step {
    until(CheckKeys { trapped: Some(true), ..CheckKeys::default() })
}
