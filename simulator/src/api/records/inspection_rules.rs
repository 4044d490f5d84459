//! Inspection rules.

use pyrite_api_spec::fields::RuleField as F;
use serde_json::Value;

use super::{Call, Changed, Served};
use crate::refusal::{Refusable, Refusal};
use crate::resource::{Id, Listing, Patch, Record, is_given};
use crate::world::{Stored, World, settle_arguments};

const NO_CONDITIONS: &str = "a rule without conditions, after storing it; give an empty list";

impl Served for F {
    const FINDS_FIRST: bool = true;

    /// Ironic puts the phase into the link, as Python prints it, and does not filter by it.
    fn narrow<'a>(_: &'a World, call: &'a Call, listing: &mut Listing<'a, Record<F>>) -> Refusable {
        let phase = call.args.text("phase").filter(|phase| !phase.is_empty());
        let filters = phase.map_or(String::new(), |phase| format!("'phase': '{phase}'"));
        listing.next.params.insert(0, ("filters", format!("{{{filters}}}")));
        Ok(())
    }

    fn create(world: &mut World, call: &Call, mut record: Record<F>) -> Refusable<Id> {
        settle_arguments(&mut record)?;
        let id = Self::insert(world, record)?;
        call.request
            .body()?
            .get("conditions")
            .map(|_| id)
            .ok_or_else(|| Refusal::crash(NO_CONDITIONS))
    }

    fn change(world: &mut World, _: &Call, id: Id, mut new: Changed<F>) -> Refusable {
        settle_arguments(&mut new.record)?;
        if new.patch.removes(F::Phase) {
            new.record.set(F::Phase, Value::Null);
        } else if new.record[F::Phase].is_null() {
            return Err(Refusal::invalid("The rule has lost its phase; set that to main."));
        }
        if !new.patch.removes(F::Conditions) {
            return Self::replace(world, id, new.record);
        }
        new.record.touch(world.now());
        Self::replace(world, id, new.record)?;
        Err(Refusal::crash(NO_CONDITIONS))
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
