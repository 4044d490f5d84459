//! Ironic's state machine, as the page draws it.

use pyrite_api_spec::ProvisionState::{self, *};
use pyrite_api_spec::{TRANSITIONS, Trigger};
use serde_json::{Value, json};

/// The columns of the diagram, each with its first row. Row 1 is a node's usual way, and an
/// operation's waiting, holding and failing hang below its start.
const COLUMNS: &[(usize, &[ProvisionState])] = &[
    (0, &[Enroll, Verifying]),
    (0, &[AdoptFailed, Manageable, Inspecting, InspectWait, InspectFailed]),
    (0, &[Adopting, Cleaning, CleanWait, CleanHold, CleanFailed]),
    (0, &[Deleting, Available]),
    (0, &[Error, Deploying, DeployWait, DeployHold, DeployFailed]),
    (1, &[Active, Servicing, ServiceWait, ServiceHold]),
    (0, &[Unrescuing, Rescuing, RescueWait, RescueFailed, ServiceFailed]),
    (0, &[UnrescueFailed, Rescue]),
];

/// Decides a state's colour.
fn tone(state: ProvisionState) -> &'static str {
    match state {
        Active => "good",
        _ if state == Error || state.is_failure() => "bad",
        _ if state.goal().is_none() => "rest",
        _ if state.is_transient() && !state.awaits_server() => "work",
        _ => "wait",
    }
}

/// The states with their places, and every transition.
pub fn drawing() -> Value {
    let states = COLUMNS.iter().enumerate().flat_map(|(column, (first, states))| {
        states.iter().zip(*first..).map(move |(&state, row)| {
            json!({
                "name": state,
                "column": column,
                "row": row,
                "tone": tone(state),
                "transient": state.is_transient(),
            })
        })
    });
    let transitions = TRANSITIONS.iter().map(|&(from, trigger, to)| {
        let on = match trigger {
            Trigger::Ask(verb) => verb.to_string(),
            own => format!("({own:?})").to_lowercase(),
        };
        json!({"from": from, "on": on, "to": to})
    });
    json!({"states": Value::from_iter(states), "transitions": Value::from_iter(transitions)})
}

#[test]
fn every_state_has_one_place() {
    use strum::VariantArray;
    let mut placed: Vec<_> = COLUMNS.iter().flat_map(|(_, states)| *states).copied().collect();
    placed.sort();
    assert_eq!(placed, ProvisionState::VARIANTS);
}
