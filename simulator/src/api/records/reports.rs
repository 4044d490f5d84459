//! What clients can only read: conductors, and the history of a node.

use pyrite_api_spec::fields::{ConductorField, Field, HistoryField, uses};

use super::{Call, Served};
use crate::refusal::{Refusable, listed};
use crate::resource::{Id, Listing, Record};
use crate::world::World;

impl Served for ConductorField {}

impl Served for HistoryField {
    /// Ironic does not mind whose entry it is.
    fn find(world: &World, call: &Call, uuid: &str) -> Refusable<Id> {
        call.node(world)?;
        world.tables.history.get(uuid)
    }

    fn narrow<'a>(
        world: &'a World,
        call: &'a Call,
        listing: &mut Listing<'a, Record<Self>>,
    ) -> Refusable {
        listing.keep_equal(Self::NodeUuid, world.nodes[call.node(world)?].record.uuid());
        let asked = |name, usual: &str| (name, call.args.text(name).unwrap_or(usual).to_owned());
        let shown = if call.args.flag("detail") == Some(true) { Self::ALL } else { Self::BRIEF };
        let shown = listed(shown.iter().filter(|field| field.spec().allows(uses::SHOW)));
        // Ironic's link has a second marker and fields, and so cannot be followed.
        listing.next.path = Some(format!("nodes/{}/history", call.ident()));
        listing.next.params = vec![
            asked("marker", "None"),
            asked("sort_key", "created_at"),
            asked("sort_dir", "asc"),
            ("fields", shown.replace(' ', "")),
        ];
        Ok(())
    }
}
