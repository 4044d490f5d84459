//! Small routes of the service as a whole.

use std::collections::BTreeMap;

use pyrite_api_spec::fields::NodeField;
use serde_json::{Value, json};

use super::{Call, Reply};
use crate::refusal::Refusable;
use crate::world::World;

pub fn shards(world: &mut World, _: &Call) -> Refusable<Reply> {
    let mut counts = BTreeMap::<_, u64>::new();
    for node in world.nodes.rows().values() {
        *counts.entry(node.record.text(NodeField::Shard)).or_default() += 1;
    }
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let shard =
        |(name, count): (Option<&str>, _)| json!({"name": name.unwrap_or("None"), "count": count});
    Reply::ok(&json!({"shards": counts.into_iter().map(shard).collect::<Value>()}))
}

/// Ironic checks the events, and does nothing with them.
pub fn events(_: &mut World, call: &Call) -> Refusable<Reply> {
    call.done()
}

pub fn volume(_: &mut World, call: &Call) -> Refusable<Reply> {
    let node = call.below("nodes").map_or(String::new(), |ident| format!("nodes/{ident}/"));
    let links = |part| call.audience.links(&format!("{node}volume/{part}"));
    let (connectors, targets) = (links("connectors"), links("targets"));
    Reply::ok(&json!({"links": links(""), "connectors": connectors, "targets": targets}))
}
