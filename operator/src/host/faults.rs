//! Showing what a webhook would have refused, even while it holds nothing up.

use crate::host::draft::Draft;
use crate::host::inputs::carried;
use crate::object::annotations::{HARDWARE_DETAILS, STATUS};
use crate::object::conditions::{self, yes};
use crate::object::{Event, meta};
use crate::validate::{self, Blocks};

const INVALID: &str = "InvalidAnnotation";
const GARBLED: &str = "The value of the detached annotation is not understood, but the host counts \
    as detached; leave it empty, or give JSON with force and deleteAction.";

pub fn note(draft: &mut Draft) {
    for fault in draft.desired.faults() {
        if fault.blocks != Blocks::Registration && draft.status.error_message != fault.to_string() {
            draft.note(format!("{fault}."));
        }
    }
    let sentences = annotation_faults(draft);
    let (old, message) = (
        draft.status.conditions.iter().position(|it| it.type_ == INVALID),
        draft.redact(&sentences.join(" ")),
    );
    if sentences.is_empty() {
        return drop(old.map(|index| draft.status.conditions.remove(index)));
    }
    // The condition is there so that each change is told once.
    if conditions::find(&draft.status.conditions, INVALID).is_none_or(|old| old.message != message)
    {
        draft.events.push(Event::warning("InvalidAnnotationValue", &message));
    }
    let (generation, now) = (meta::generation(&draft.seen.raw), draft.time());
    conditions::set(
        &mut draft.status.conditions,
        (INVALID, yes("Ignored"), message),
        generation,
        &now,
    );
    sentences.into_iter().for_each(|sentence| draft.note(sentence));
}

fn annotation_faults(draft: &Draft) -> Vec<String> {
    let desired = draft.desired;
    let garbled = desired.detach().filter(|detach| detach.garbled).map(|_| GARBLED.to_owned());
    let others = match desired.annotation(HARDWARE_DETAILS) {
        // The operator takes more of these two than the webhook does.
        _ if desired.annotation(STATUS).is_some() => Vec::new(),
        Some(text) => Vec::from_iter(
            carried::hardware(text)
                .err()
                .map(|why| format!("{HARDWARE_DETAILS} is ignored: {why}.")),
        ),
        None => {
            validate::annotation_faults(&draft.seen.raw).iter().map(|it| format!("{it}.")).collect()
        }
    };
    garbled.into_iter().chain(others).collect()
}
