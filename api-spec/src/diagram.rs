//! The table of transitions as Mermaid diagrams, for the docs.

use std::fmt::Write;

use crate::ProvisionState::{self, *};
use crate::{TRANSITIONS, Trigger};

/// One picture of it all would be unreadable. A transition goes with the state that it leads to
/// or, if that is a stable one, with the state that it leaves.
const PICTURES: &[(&str, &[ProvisionState])] = &[
    ("Enrolment and inspection", &[Verifying, Inspecting, InspectWait, InspectFailed]),
    ("Cleaning", &[Cleaning, CleanWait, CleanHold, CleanFailed, Available]),
    ("Deployment", &[Deploying, DeployWait, DeployHold, DeployFailed]),
    ("Undeployment", &[Deleting]),
    ("Adoption", &[Adopting, AdoptFailed]),
    ("Rescue", &[Rescuing, RescueWait, RescueFailed, Unrescuing, UnrescueFailed]),
    ("Servicing", &[Servicing, ServiceWait, ServiceHold, ServiceFailed]),
];

fn label(trigger: Trigger) -> String {
    match trigger {
        Trigger::Ask(verb) => verb.to_string(),
        own => format!("({own:?})").to_lowercase(),
    }
}

/// Markdown with a heading and a diagram for each operation.
pub fn state_diagrams() -> String {
    let picture_of = |state| PICTURES.iter().position(|(_, states)| states.contains(&state));
    let mut text = String::new();
    for (number, (title, _)) in PICTURES.iter().enumerate() {
        let _ = write!(text, "\n## {title}\n\n```mermaid\ngraph LR\n");
        for &(from, trigger, to) in TRANSITIONS {
            if picture_of(to).or(picture_of(from)) == Some(number) {
                let _ =
                    writeln!(text, "  {from:?}[{from}] -->|\"{}\"| {to:?}[{to}]", label(trigger));
            }
        }
        text.push_str("```\n");
    }
    text
}

#[test]
fn every_transition_is_drawn() {
    assert_eq!(state_diagrams().matches("-->").count(), TRANSITIONS.len());
}

#[test]
fn the_docs_have_the_current_diagrams() {
    assert!(include_str!("../../docs/reference/operations.md").ends_with(&state_diagrams()));
}
