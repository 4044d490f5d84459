//! What a client asks first: versions and drivers.

use pyrite_api_spec::Microversion;
use pyrite_api_spec::fields::Field;
use pyrite_api_spec::routes::{MOUNTS, Mount};
use serde_json::{Map, Value, json};

use super::{Call, Reply};
use crate::refusal::{Refusable, Refusal};
use crate::world::drivers::{self, Driver};
use crate::world::{CONDUCTOR, World};

/// The collections that `/v1` links to at a version.
fn collections(version: Microversion) -> impl Iterator<Item = &'static str> {
    let top = MOUNTS.iter().filter(|mount| !mount.path.is_empty() && !mount.path.contains('/'));
    let served = move |mount: &&Mount| {
        mount.since <= version && mount.routes.iter().any(|route| route.since <= version)
    };
    // The oldest version takes an inventory too, for old agents, but does not say so.
    let unsaid = (version < Microversion::CONTINUE_INSPECTION).then_some("continue_inspection");
    top.filter(served).map(|mount| mount.path).filter(move |&path| Some(path) != unsaid)
}

/// Serves `/` and `/v1`.
pub fn versions(world: &mut World, call: &Call) -> Refusable<Reply> {
    let own_link = json!({"href": call.url(format_args!("")), "rel": "self"});
    let version = json!({
        "id": "v1",
        "links": [own_link],
        "status": "CURRENT",
        "min_version": Microversion::OLDEST,
        "version": world.settings.max_version,
    });
    if call.request.is_for_root() {
        return Reply::ok(&json!({
            "name": "OpenStack Ironic API",
            "description": "A simulation, by pyrite, of the service that provisions bare metal.",
            "default_version": version,
            "versions": [version],
        }));
    }
    let manual = "https://docs.openstack.org//ironic/latest/contributor//webapi.html";
    let mut body = json!({
        "id": "v1",
        "links": [own_link, {"href": manual, "rel": "describedby", "type": "text/html"}],
        "media_types": {"base": "application/json", "type": "application/vnd.openstack.ironic.v1+json"},
        "version": version,
    });
    for name in collections(call.version()) {
        body[name] = json!(call.audience.links(format_args!("{name}/")));
    }
    Reply::ok(&body)
}

fn describe(call: &Call, driver: &Driver, detailed: bool) -> Refusable<Value> {
    let (name, version) = (driver.name, call.version());
    let mut body = Map::new();
    let mut add = |key: &str, value| body.insert(key.to_owned(), value);
    add("name", name.into());
    add("hosts", json!([CONDUCTOR]));
    add("links", json!(call.audience.links(format_args!("drivers/{name}"))));
    if version >= Microversion::STATE_LINKS {
        add("properties", json!(call.audience.links(format_args!("drivers/{name}/properties"))));
    }
    let fields = call.args.words("fields");
    if version >= Microversion::DYNAMIC_DRIVERS {
        add("type", "dynamic".into());
        for (field, choices) in driver.interfaces.iter().filter(|_| detailed || fields.is_some()) {
            // Drivers listed their first interfaces one version before nodes did.
            if field.spec().since.minor() <= version.minor().max(31) {
                add(&format!("default_{field}"), choices.first().copied().into());
                add(&format!("enabled_{field}s"), (*choices).into());
            }
        }
    }
    if let Some(fields) = fields {
        if let Some(unknown) = fields.iter().find(|&&field| !body.contains_key(field)) {
            return Err(Refusal::invalid(format!("A driver has no field {unknown}.")));
        }
        body.retain(|key, _| key == "links" || fields.contains(&key.as_str()));
    }
    Ok(body.into())
}

pub fn drivers(world: &mut World, call: &Call) -> Refusable<Reply> {
    call.check_versions()?;
    let wanted = match call.args.text("type") {
        None | Some("dynamic") => true,
        Some("classic") => false,
        Some(_) => return Err(Refusal::invalid("type is classic or dynamic.")),
    };
    let detailed = call.args.flag("detail") == Some(true);
    let drivers = drivers::enabled(world.profile).iter().filter(|_| wanted);
    let drivers: Refusable<Value> = drivers.map(|one| describe(call, one, detailed)).collect();
    Reply::ok(&json!({"drivers": drivers?}))
}

fn find(world: &World, call: &Call) -> Refusable<&'static Driver> {
    let found = drivers::enabled(world.profile).iter().find(|driver| driver.name == call.ident());
    found.ok_or_else(|| Refusal::not_found("Driver", call.ident()))
}

pub fn driver(world: &mut World, call: &Call) -> Refusable<Reply> {
    call.check_versions()?;
    Reply::ok(&describe(call, find(world, call)?, true)?)
}

pub fn driver_properties(world: &mut World, call: &Call) -> Refusable<Reply> {
    Reply::ok(&find(world, call)?.properties.iter().copied().collect::<Value>())
}
