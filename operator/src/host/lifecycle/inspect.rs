//! `inspecting`: finding out what hardware a server has.

use pyrite_api_spec::Verb;
use pyrite_provisioner::ops::{self, Activity, Inventory};
use pyrite_provisioner::{Call, Next};

use crate::crd::ErrorType;
use crate::host::draft::Draft;
use crate::host::inputs::inventory;
use crate::host::lifecycle::{reboot, register};
use crate::host::memory::{Hint, Memory, Scope};
use crate::host::observed::Fact;
use crate::host::operation;
use crate::host::resources::hardware_data;
use crate::host::step::{Flow, edit, known};
use crate::host::transitions::Why;
use crate::object::annotations::INSPECT;
use crate::object::{Event, meta};

const ERROR: ErrorType = ErrorType::Inspection;

/// How far the inspection has got that the annotation asks for.
#[derive(Clone, Default, PartialEq)]
enum Requested {
    #[default]
    Due,
    Sending,
    Started,
}

impl Hint for Requested {
    const SCOPE: Scope = Scope::State;
}

pub fn note_accepted(memory: &mut Memory, call: &Call) {
    if call.verb() == Some(Verb::Inspect) && memory.get::<Requested>() == Requested::Sending {
        *memory.edit() = Requested::Started;
    }
}

pub fn run(draft: &mut Draft) -> Flow {
    let node = register::node(draft)?;
    reboot::interrupt_work(draft, node, ERROR)?;
    let is_running = Activity::of(&node.status) == Some(Activity::Inspection);
    if draft.desired.inspection_is_disabled() && !is_running {
        return register::skip_inspection(draft);
    }
    let is_requested = draft.desired.inspection_is_requested();
    let has_started = std::mem::take(draft.memory.edit::<Requested>()) == Requested::Started;
    if is_requested && (is_running || has_started) {
        return edit(meta::without_annotation(&draft.seen.raw, INSPECT));
    }
    if is_requested {
        *draft.memory.edit() = Requested::Sending;
    }
    let next = ops::inspect(node, if is_requested { Inventory::New } else { Inventory::Any });
    operation::follow(draft, next, ERROR)?;

    let uuid = node.status.uuid;
    let Some(found) = known(draft.seen.facts.inventory.as_ref(), || Fact::Inventory(uuid))? else {
        let reason = "Ironic finished the inspection, but kept no inventory".into();
        let retry = Some(Box::new(ops::start_inspection(node)));
        operation::follow(draft, Next::Failed { reason, retry }, ERROR)?;
        return draft.wait_for("an inventory");
    };
    let hardware = inventory::hardware_details(found);
    hardware_data::publish(draft, &hardware)?;
    draft.status.hardware = Some(hardware.into());
    draft.events.push(Event::new("InspectionComplete", "The hardware details are stored"));
    draft.enter(Why::Inspected)
}
