//! Deploy templates and runbooks: named lists of steps.

use pyrite_api_spec::Microversion;
use pyrite_api_spec::fields::{RunbookField, TemplateField};
use serde_json::{Value, json};

use super::{Call, Changed, Served, settle_owner};
use crate::refusal::{Refusable, Refusal};
use crate::resource::{Id, Listing, Patch, Record, Resource, check_shape, is_given, parse_integer};
use crate::world::{Stored, World};

/// Where a record keeps its steps, and the key of the number that orders them.
#[derive(Clone, Copy)]
struct Steps<F> {
    field: F,
    rank: &'static str,
}

const TEMPLATE: Steps<TemplateField> = Steps { field: TemplateField::Steps, rank: "priority" };
const RUNBOOK: Steps<RunbookField> = Steps { field: RunbookField::Steps, rank: "order" };

impl<F: Stored> Steps<F> {
    /// A patch may put any key into a step; Ironic drops those that it does not know.
    fn tidy(self, field: F, value: &mut Value) {
        let steps = value.as_array_mut().filter(|_| field == self.field).into_iter().flatten();
        for step in steps.filter_map(Value::as_object_mut) {
            step.retain(|key, _| ["interface", "step", "args", self.rank].contains(&key.as_str()));
        }
    }

    /// The steps in the form in which they are kept.
    fn settled(self, record: &Record<F>) -> Refusable<Vec<Value>> {
        let mut seen = std::collections::BTreeSet::new();
        let settle = |step: &Value| {
            let (interface, name) = (&step["interface"], &step["step"]);
            if !seen.insert((interface.to_string(), name.to_string())) {
                return Err(Refusal::invalid(format!(
                    "The step {name} of {interface} comes twice."
                )));
            }
            let args = step.get("args").cloned().unwrap_or_else(|| json!({}));
            let rank = parse_integer(&step[self.rank]);
            Ok(json!({"interface": interface, "step": name, "args": args, self.rank: rank}))
        };
        record[self.field].as_array().into_iter().flatten().map(settle).collect()
    }

    fn create(self, world: &mut World, mut record: Record<F>) -> Refusable<Id> {
        record.set(self.field, self.settled(&record)?);
        F::insert(world, record)
    }

    /// Ironic keeps steps in a table of their own: those that are unchanged come first, and a
    /// change to them alone does not count as an update.
    fn change(self, world: &mut World, id: Id, mut record: Record<F>) -> Refusable {
        let mut new = self.settled(&record)?;
        let old = F::table(world)[id].record()[self.field].clone();
        // Ironic compares the numbers of steps that are otherwise equal, without converting them.
        let alike =
            |a: &Value, b: &Value| ["interface", "step", "args"].iter().all(|&k| a[k] == b[k]);
        let known =
            |step: &&Value| old.as_array().into_iter().flatten().any(|own| alike(own, step));
        let mut given = record[self.field].as_array().into_iter().flatten().filter(known);
        if given.any(|step| step[self.rank].is_string()) {
            return Err(Refusal::crash(format_args!("a string for the {} of a step", self.rank)));
        }
        let mut steps = record[self.field].as_array().into_iter().flatten();
        if steps.any(|step| step.get("args").is_none()) {
            return Err(Refusal::crash("a patch that leaves a step without args"));
        }
        let place =
            |step: &Value| old.as_array().and_then(|old| old.iter().position(|own| own == step));
        new.sort_by_cached_key(|step| {
            let name = ["interface", "step"].map(|key| step[key].as_str().map(str::to_owned));
            (place(step).unwrap_or(usize::MAX), name)
        });
        record.set(self.field, old);
        F::replace(world, id, record)?;
        F::table_mut(world)[id].record_mut().set(self.field, new);
        Ok(())
    }
}

impl Served for TemplateField {
    const NAME: Self = Self::Name;

    fn create(world: &mut World, _: &Call, record: Record<Self>) -> Refusable<Id> {
        TEMPLATE.create(world, record)
    }

    fn tidy(self, value: &mut Value) {
        TEMPLATE.tidy(self, value);
    }

    fn change(world: &mut World, _: &Call, id: Id, new: Changed<Self>) -> Refusable {
        TEMPLATE.change(world, id, new.record)
    }
}

impl Served for RunbookField {
    const NAME: Self = Self::Name;

    fn narrow<'a>(
        _: &'a World,
        call: &'a Call,
        listing: &mut Listing<'a, Record<Self>>,
    ) -> Refusable {
        if call.args.flag("project") == Some(true) {
            listing.keep_equal(Self::Public, true);
        }
        Ok(())
    }

    fn create(world: &mut World, call: &Call, mut record: Record<Self>) -> Refusable<Id> {
        if call.version() < Microversion::RUNBOOK_TRAITS {
            check_shape("name", "Trait", &record[Self::Name])?;
        }
        settle_owner(world, &mut record, Self::Owner)?;
        RUNBOOK.create(world, record)
    }

    fn review(world: &World, _: &Call, id: Id, patch: &mut Patch<Self>) -> Refusable {
        let was_public = world.tables.runbooks[id].flag(Self::Public);
        let public = patch.values(Self::Public).next().map_or(was_public, is_given);
        match (patch.sets(Self::Owner), patch.sets(Self::Public)) {
            (true, _) if public => return Err(Refusal::invalid("A public runbook has no owner.")),
            (false, true) => patch.correct(Self::Owner, Value::Null),
            _ => {}
        }
        Ok(())
    }

    fn tidy(self, value: &mut Value) {
        RUNBOOK.tidy(self, value);
    }

    fn change(world: &mut World, _: &Call, id: Id, new: Changed<Self>) -> Refusable {
        RUNBOOK.change(world, id, new.record)
    }
}
