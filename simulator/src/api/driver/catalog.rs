//! The drivers that are enabled.

use pyrite_api_spec::Microversion;
use pyrite_api_spec::fields::Field;
use serde_json::{Map, Value, json};

use super::{both_selections, fields};
use crate::api::Call;
use crate::message::Reply;
use crate::refusal::{Refusable, Refusal};
use crate::world::World;
use crate::world::drivers::{self, Driver};

fn describe(world: &World, call: &Call, driver: &Driver, detailed: bool) -> Map<String, Value> {
    let (name, version) = (driver.name, call.version());
    let mut body = Map::new();
    let mut add = |key: &str, value| body.insert(key.to_owned(), value);
    add("name", name.into());
    add("hosts", world.live_conductors().map(|it| it.uuid()).collect());
    add("links", call.audience.links(&format!("drivers/{name}")));
    if version >= Microversion::STATE_LINKS {
        add("properties", call.audience.links(&format!("drivers/{name}/properties")));
    }
    if version >= Microversion::DYNAMIC_DRIVERS {
        add("type", "dynamic".into());
        for (field, choices) in driver.choices(&world.settings).iter().filter(|_| detailed) {
            // Drivers listed their first interfaces one version before nodes did.
            if field.spec().since.minor() <= version.minor().max(31) {
                add(&format!("default_{field}"), choices.first().copied().into());
                add(&format!("enabled_{field}s"), (*choices).into());
            }
        }
    }
    body
}

fn select(call: &Call, mut body: Map<String, Value>) -> Refusable<Value> {
    if let Some(fields) = fields(call, &body.keys().collect::<Vec<_>>())? {
        body.retain(|key, _| key == "links" || fields.contains(&key.as_str()));
    }
    Ok(body.into())
}

/// Refuses a field that no driver has, even if no driver is to be shown.
fn check_fields(world: &World, call: &Call) -> Refusable {
    match drivers::enabled(world.profile).first() {
        Some(any) => select(call, describe(world, call, any, true)).map(drop),
        None => Ok(()),
    }
}

pub fn list(world: &mut World, call: &Call) -> Refusable<Reply> {
    let detailed = call.args.flag("detail") == Some(true);
    if detailed && call.args.words("fields").is_some_and(|fields| !fields.is_empty()) {
        return Err(both_selections());
    }
    call.check_versions()?;
    check_fields(world, call)?;
    let wanted = match call.args.text("type") {
        None | Some("dynamic") => true,
        Some("classic") => false,
        Some(_) => return Err(Refusal::invalid("type is classic or dynamic.")),
    };
    let drivers = drivers::enabled(world.profile)
        .iter()
        .filter(|_| wanted && world.live_conductors().next().is_some());
    let drivers = drivers.map(|driver| select(call, describe(world, call, driver, detailed)));
    Reply::ok(&json!({"drivers": drivers.collect::<Refusable<Value>>()?}))
}

pub(super) fn find(world: &World, call: &Call) -> Refusable<&'static Driver> {
    let name = call.ident();
    drivers::find(world.profile, name).ok_or_else(|| Refusal::not_found("Driver", name))
}

pub fn show(world: &mut World, call: &Call) -> Refusable<Reply> {
    call.check_versions()?;
    check_fields(world, call)?;
    Reply::ok(&select(call, describe(world, call, find(world, call)?, true))?)
}

pub fn properties(world: &mut World, call: &Call) -> Refusable<Reply> {
    let defaults = find(world, call)?.defaults(&world.settings);
    let keys = defaults.flat_map(|(field, name)| super::properties::of(field, name));
    Reply::ok(&keys.copied().collect::<Value>())
}
