//! Inspection rules.

use pyrite_api_spec::fields::RuleField as F;

use super::{Call, Changed, Served};
use crate::refusal::{Refusable, Refusal};
use crate::resource::{Id, Listing, Patch, Record, is_given};
use crate::world::{Stored, World, settle_arguments};

impl Served for F {
    const FINDS_FIRST: bool = true;

    /// Ironic puts the phase into the link, as Python prints it, and does not filter by it.
    fn narrow<'a>(_: &'a World, call: &'a Call, listing: &mut Listing<'a, Record<F>>) -> Refusable {
        let phase = call.args.text("phase").filter(|phase| !phase.is_empty());
        let filters = phase.map_or(String::new(), |phase| format!("'phase': '{phase}'"));
        listing.next.params.insert(0, ("filters", format!("{{{filters}}}")));
        Ok(())
    }

    fn create(world: &mut World, _: &Call, mut record: Record<F>) -> Refusable<Id> {
        settle_arguments(&mut record)?;
        Self::insert(world, record)
    }

    fn change(world: &mut World, _: &Call, id: Id, mut new: Changed<F>) -> Refusable {
        settle_arguments(&mut new.record)?;
        Self::replace(world, id, new.record)
    }

    fn review(world: &World, _: &Call, id: Id, patch: &mut Patch<F>) -> Refusable {
        let unsets =
            patch.values(F::Sensitive).next().is_some_and(|v| !v.is_null() && !is_given(v));
        if unsets && world.tables.inspection_rules[id].flag(F::Sensitive) {
            return Err(Refusal::invalid("A sensitive rule stays sensitive."));
        }
        Ok(())
    }
}
