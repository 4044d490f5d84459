//! Listing, reading, creating, patching and deleting, once for every kind of resource.
//!
//! Each module adds what its table of fields cannot say, as the hooks of [`Served`].

pub mod allocations;
mod attached;
mod chassis;
mod inspection_rules;
mod node_patch;
pub mod nodes;
mod portgroups;
mod ports;
mod recipes;
mod reports;
mod volumes;

use http::StatusCode;
use pyrite_api_spec::routes::Action;
use serde_json::Value;

use super::{Call, Reply};
use crate::refusal::{Refusable, Refusal};
use crate::resource::{
    Id, Listing, Patch, Record, Resource, Selection, Shown, View, is_given, is_logical_name,
    parse_uuid,
};
use crate::world::{Stored, World};

pub trait Served: Stored + Shown {
    /// The field that may stand for the UUID in a path.
    const NAME: Self = Self::KEY;
    /// Whether a missing resource is reported before a misplaced request or a forbidden path.
    const FINDS_FIRST: bool = false;

    fn find(world: &World, call: &Call, ident: &str) -> Refusable<Id> {
        if Self::NAME != Self::KEY && parse_uuid(ident).is_none() && !is_logical_name(ident) {
            return Err(Refusal::invalid(format!("Expected UUID or name: {ident}")));
        }
        by_ident(world, call, ident, Self::NAME)
    }

    /// Applies the filters.
    fn narrow<'a>(_: &'a World, _: &'a Call, _: &mut Listing<'a, Self::Row>) -> Refusable {
        Ok(())
    }

    fn create(world: &mut World, _: &Call, record: Record<Self>) -> Refusable<Id> {
        Self::insert(world, record)
    }

    /// Looks at a patch before it is applied.
    fn review(_: &World, _: &Call, _: Id, _: &mut Patch<Self>) -> Refusable {
        Ok(())
    }

    /// Adjusts a patched value before it is checked.
    fn tidy(self, _: &mut Value) {}

    fn change(world: &mut World, _: &Call, id: Id, new: Changed<Self>) -> Refusable {
        Self::replace(world, id, new.record)
    }

    /// Adjusts the reply to a patch.
    fn after_patch(_: &mut Record<Self>) {}

    fn delete(world: &mut World, id: Id) -> Refusable {
        Self::remove(world, id);
        Ok(())
    }
}

/// A record as a patch leaves it.
pub struct Changed<'a, F> {
    pub record: Record<F>,
    pub patch: Patch<'a, F>,
}

fn by_ident<F: Stored>(world: &World, call: &Call, ident: &str, name: F) -> Refusable<Id> {
    let find = |ident: &str| F::table(world).find_ident(ident, name);
    // The suffix that was cut from the path may be part of the name after all.
    let with_suffix = || call.request.has_suffix.then(|| find(&format!("{ident}.json")))?;
    find(ident).or_else(with_suffix).ok_or_else(|| Refusal::not_found(F::HABITS.noun, ident))
}

/// Without logins a client is in no project, and Ironic lets it give nothing new to another.
fn settle_owner<F: Stored>(world: &World, record: &mut Record<F>, owner: F) -> Refusable {
    if !is_given(&record[owner]) {
        record.clear(owner);
    } else if !world.has_logins {
        let sentence = "Without Keystone, Ironic takes an owner only in a patch, not at creation.";
        return Err(Refusal::invalid(sentence));
    }
    Ok(())
}

/// Refuses a name that could not stand in a path. An empty one counts as none.
fn check_new_name<F: Stored>(name: &Value) -> Refusable {
    if !is_given(name) || name.as_str().is_some_and(is_logical_name) {
        return Ok(());
    }
    Err(Refusal::invalid(format!("{}: {name} is an invalid name.", F::HABITS.noun)))
}

pub fn handler<F: Served>(action: Action) -> fn(&mut World, &Call) -> Refusable<Reply> {
    match action {
        Action::List => list::<F>,
        Action::Show => show::<F>,
        Action::Create => create::<F>,
        Action::Patch => patch::<F>,
        Action::Delete => delete::<F>,
    }
}

fn list<F: Served>(world: &mut World, call: &Call) -> Refusable<Reply> {
    if call.route.action().is_some() && call.request.path.ends_with('/') {
        return Err(Refusal::not_found("The resource", &call.request.path));
    }
    let asked = (&call.args, call.route.action());
    let mut listing = Listing::new(F::table(world), asked, call.audience, &world.settings)?;
    F::narrow(world, call, &mut listing)?;
    Ok(Reply::written(StatusCode::OK, listing.page()?))
}

fn check_place(call: &Call) -> Refusable {
    let sentence = "Below another resource these can only be listed; use their own path.";
    call.route.documented.then_some(()).ok_or_else(|| Refusal::invalid(sentence))
}

/// The resource that the path names.
fn found<F: Served>(world: &World, call: &Call) -> Refusable<Id> {
    let id = F::find(world, call, call.item());
    if F::FINDS_FIRST {
        id.and_then(|id| check_place(call).map(|()| id))
    } else {
        check_place(call).and(id)
    }
}

/// One record, with the fields that the query selects.
fn selected<F: Served>(call: &Call, record: &Record<F>) -> Refusable<Reply> {
    let selection = Selection::new(&call.args, call.version(), F::ALL)?;
    selection.check()?;
    let view = View { record, fields: &selection.fields, audience: call.audience };
    Ok(Reply::written(StatusCode::OK, view.written()))
}

fn show<F: Served>(world: &mut World, call: &Call) -> Refusable<Reply> {
    let id = found::<F>(world, call)?;
    call.check_versions()?;
    if !call.args.value("fields").is_null() {
        return selected(call, F::table(world)[id].record());
    }
    let whole = |row: &F::Row| View::full(row.record(), call.audience).written();
    Ok(Reply::written(StatusCode::OK, F::table_mut(world).rendered(id, call.audience, whole)))
}

fn create<F: Served>(world: &mut World, call: &Call) -> Refusable<Reply> {
    check_place(call)?;
    let id = F::create(world, call, Record::described(call.request.body()?, call.version())?)?;
    let record = F::table(world)[id].record();
    let url = [call.audience.base, "/v1/", F::HABITS.path, "/", record.uuid()].concat();
    Ok(Reply::written(StatusCode::CREATED, View::full(record, call.audience).written())
        .located(url))
}

fn patch<F: Served>(world: &mut World, call: &Call) -> Refusable<Reply> {
    let id = found::<F>(world, call);
    if F::FINDS_FIRST {
        id.clone()?;
    }
    let mut patch = Patch::read(call.request.body()?, call.version())?;
    let id = id?;
    F::review(world, call, id, &mut patch)?;
    let record = patch.apply(F::table(world)[id].record(), F::tidy)?;
    F::change(world, call, id, Changed { record, patch })?;
    let mut record = F::table(world)[id].record().clone();
    F::after_patch(&mut record);
    Ok(Reply::written(StatusCode::OK, View::full(&record, call.audience).written()))
}

fn delete<F: Served>(world: &mut World, call: &Call) -> Refusable<Reply> {
    F::delete(world, found::<F>(world, call)?)?;
    call.done()
}
