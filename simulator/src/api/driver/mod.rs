//! The routes that a node's driver answers, and those about drivers.
//!
//! Ironic does some of this work after its reply, under the node's lock. Here it takes no time.

pub mod boot;
pub mod catalog;
pub mod media;
pub mod panel;
pub mod passthru;
mod properties;
pub mod raid;
pub mod readings;
mod subscriptions;
pub mod vifs;

use pyrite_api_spec::fields::NodeField as F;

use super::Call;
use crate::refusal::{Refusable, Refusal, listed};
use crate::resource::Id;
use crate::world::{Protocol, World};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Lock {
    Shared,
    Exclusive,
}

/// What Ironic does before it asks a driver anything.
fn acquire(world: &mut World, id: Id, lock: Lock) -> Refusable {
    world.require_conductor(&world.nodes[id].record, http::StatusCode::NOT_FOUND)?;
    if lock == Lock::Exclusive {
        world.lock_briefly(id)?;
    }
    world.load_driver(id)
}

/// Acquires a node whose management interface has what it needs.
fn manage(world: &mut World, id: Id, lock: Lock) -> Refusable<Protocol> {
    acquire(world, id, lock)?;
    world.validate(id, F::ManagementInterface).map_err(Refusal::invalid)?;
    Ok(world.management(id))
}

fn unsupported(world: &World, id: Id, what: &str) -> Refusal {
    let driver = world.nodes[id].interface(F::Driver);
    Refusal::invalid(format!("Driver {driver} does not support {what} on this node."))
}

/// The `fields` of the query, if they are all among `known`.
fn fields<'a>(call: &'a Call, known: &[impl AsRef<str>]) -> Refusable<Option<Vec<&'a str>>> {
    let (fields, known) = (call.args.words("fields"), known.iter().map(AsRef::as_ref));
    match fields.iter().flatten().find(|&&field| !known.clone().any(|own| own == field)) {
        None => Ok(fields),
        Some(field) => {
            let choices = listed(known);
            Err(Refusal::invalid(format!("There is no field {field} here. There are: {choices}.")))
        }
    }
}

fn both_selections() -> Refusal {
    Refusal::invalid("Give detail or fields, not both.")
}
