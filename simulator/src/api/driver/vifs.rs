//! Virtual interfaces. The only network interface is `noop`, which accepts them and keeps none.

use http::StatusCode;
use pyrite_api_spec::Microversion;
use serde_json::json;

use super::{Lock, acquire};
use crate::api::Call;
use crate::message::Reply;
use crate::refusal::{Refusable, Refusal};
use crate::resource::Id;
use crate::world::World;

fn node(world: &World, call: &Call) -> Refusable<Id> {
    let id = call.node(world)?;
    world.require_conductor(&world.nodes[id].record, StatusCode::BAD_REQUEST).map(|()| id)
}

pub fn list(world: &mut World, call: &Call) -> Refusable<Reply> {
    acquire(world, node(world, call)?, Lock::Shared)?;
    Reply::ok(&json!({"vifs": []}))
}

pub fn attach(world: &mut World, call: &Call) -> Refusable<Reply> {
    let (vif, id) = (call.request.body()?, node(world, call)?);
    let names_both = ["port_uuid", "portgroup_uuid"].iter().all(|key| vif.get(key).is_some());
    if names_both && call.version() >= Microversion::VIF_PORT {
        return Err(Refusal::invalid("Give port_uuid or portgroup_uuid, not both."));
    }
    acquire(world, id, Lock::Exclusive)?;
    call.done()
}

pub fn detach(world: &mut World, call: &Call) -> Refusable<Reply> {
    acquire(world, node(world, call)?, Lock::Exclusive)?;
    call.done()
}
