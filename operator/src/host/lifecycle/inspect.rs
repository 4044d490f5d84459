//! Inspection, and the HardwareData that results.

use pyrite_provisioner::Next;
use pyrite_provisioner::ops::{self, Activity, Inventory};
use serde_json::json;

use crate::crd::{ErrorType, HardwareDetails, HostState};
use crate::host::Fact;
use crate::host::draft::{Draft, Flow, edit, known, write};
use crate::host::inputs::inventory;
use crate::host::lifecycle::intake::hardware_in;
use crate::object::annotations::{self, INSPECT};
use crate::object::{Event, meta};
use crate::seam::{Kind, Request};

const ERROR: ErrorType = ErrorType::Inspection;

impl Draft<'_> {
    pub fn inspection_is_disabled(&self) -> bool {
        annotations::inspection_is_disabled(&self.seen.raw)
    }

    pub fn inspection_is_requested(&self) -> bool {
        self.annotation(INSPECT).is_some() && !self.inspection_is_disabled()
    }

    pub fn skip_inspection(&mut self) -> Flow {
        self.events.push(Event::new("InspectionSkipped", "Inspection is disabled for this host"));
        self.enter(HostState::Preparing)
    }

    pub fn inspect(&mut self) -> Flow {
        let node = self.registered_node()?;
        self.reboot_work(node, ERROR)?;
        let running = Activity::of(&node.status) == Some(Activity::Inspection);
        if self.inspection_is_disabled() && !running {
            return self.skip_inspection();
        }
        let requested = self.inspection_is_requested();
        if requested && (running || self.memory.inspection_started) {
            self.memory.inspection_started = false;
            return edit(meta::without_annotation(&self.seen.raw, INSPECT));
        }
        self.follow(
            ops::inspect(node, if requested { Inventory::New } else { Inventory::Any }),
            ERROR,
        )?;

        let uuid = node.status.uuid;
        let Some(found) = known(self.seen.facts.inventory.as_ref(), || Fact::Inventory(uuid))?
        else {
            let reason = "Ironic finished the inspection, but kept no inventory".into();
            let retry = Some(Box::new(ops::start_inspection(node)));
            self.follow(Next::Failed { reason, retry }, ERROR)?;
            return self.wait_for("an inventory");
        };
        let hardware = inventory::hardware_details(found);
        self.publish(&hardware)?;
        self.status.hardware = Some(hardware);
        self.events.push(Event::new("InspectionComplete", "The hardware details are stored"));
        self.enter(HostState::Preparing)
    }

    /// Makes the HardwareData resource hold this result. An outdated resource is replaced, not edited.
    fn publish(&mut self, hardware: &HardwareDetails) -> Flow<()> {
        let (kind, key, host) = (Kind::HARDWARE_DATA, self.key(), &self.seen.raw);
        let finalizer = meta::finalizer_of(kind);
        let Some(resource) = self.live_object(kind, &key.name)? else {
            let resource = self.new_held_resource(kind, json!({"hardware": hardware}));
            return write(Request::Create(kind, resource));
        };
        let terminating = meta::is_terminating(resource);
        if !terminating
            && meta::is_owned_by(resource, host)
            && hardware_in(resource).unwrap_or_default() == *hardware
        {
            Ok(())
        } else if meta::has_finalizer(resource, finalizer) {
            write(Request::Update(kind, meta::without_finalizer(resource, finalizer)))
        } else if terminating {
            self.wait_for("the old HardwareData to be deleted")
        } else {
            write(Request::Delete(kind, key, meta::uid(resource).into()))
        }
    }
}
