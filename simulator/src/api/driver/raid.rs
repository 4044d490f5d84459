//! A node's target RAID configuration.

use http::StatusCode;
use pyrite_api_spec::fields::NodeField as F;
use pyrite_api_spec::shapes::SHAPES;
use serde_json::Value;

use super::{Lock, acquire, catalog, unsupported};
use crate::api::Call;
use crate::message::Reply;
use crate::refusal::{Refusable, Refusal};
use crate::resource::is_given;
use crate::world::World;

pub fn set_target(world: &mut World, call: &Call) -> Refusable<Reply> {
    let (config, id) = (call.request.body()?, call.node(world)?);
    call.check_versions()?;
    acquire(world, id, Lock::Exclusive)?;
    if is_given(config) && !world.nodes[id].supports(F::RaidInterface) {
        return Err(unsupported(world, id, "raid").with_status(StatusCode::NOT_FOUND));
    }
    world.nodes[id].check_raid_config(config).map_err(Refusal::invalid)?;
    world.nodes[id].record.set(F::TargetRaidConfig, config.clone());
    call.done()
}

pub fn disk_properties(world: &mut World, call: &Call) -> Refusable<Reply> {
    catalog::find(world, call)?;
    let keys = SHAPES.get("LogicalDisk").and_then(|disk| disk["properties"].as_object());
    let described = keys.into_iter().flatten().map(|(key, own)| (key, own["description"].clone()));
    Reply::ok(&described.collect::<Value>())
}
