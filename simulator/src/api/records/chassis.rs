//! Chassis.

use pyrite_api_spec::fields::{ChassisField as F, NodeField};

use super::{Call, Changed, Served};
use crate::refusal::{Refusable, Refusal};
use crate::resource::Id;
use crate::world::{Stored, World};

impl Served for F {
    /// Even a patch that changes nothing counts as an update.
    fn change(world: &mut World, _: &Call, id: Id, mut new: Changed<F>) -> Refusable {
        new.record.touch(world.now());
        F::replace(world, id, new.record)
    }

    fn delete(world: &mut World, id: Id) -> Refusable {
        let uuid = world.tables.chassis[id].uuid();
        if world.nodes.find(NodeField::ChassisUuid, uuid).is_some() {
            return Err(Refusal::invalid(format!("Chassis {uuid} still has nodes.")));
        }
        F::remove(world, id);
        Ok(())
    }
}
