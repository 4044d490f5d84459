//! Chassis.

use pyrite_api_spec::fields::{ChassisField as F, NodeField};

use super::Served;
use crate::refusal::{Refusable, Refusal};
use crate::resource::Id;
use crate::world::{Stored, World};

impl Served for F {
    fn delete(world: &mut World, id: Id) -> Refusable {
        let uuid = world.tables.chassis[id].uuid();
        if world.nodes.find(NodeField::ChassisUuid, uuid).is_some() {
            return Err(Refusal::invalid(format!("Chassis {uuid} still has nodes.")));
        }
        F::remove(world, id);
        Ok(())
    }
}
