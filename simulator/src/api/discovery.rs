//! What a client asks first: versions and drivers.

use pyrite_api_spec::Microversion;
use pyrite_api_spec::fields::Field;
use serde_json::{Map, Value, json};

use super::{Call, Reply};
use crate::refusal::{Refusable, Refusal};
use crate::world::drivers::{self, Driver};
use crate::world::{CONDUCTOR, World};

/// Ironic's collections, each with the minor version that introduced it.
pub const COLLECTIONS: &[(&str, u16)] = &[
    ("chassis", 1),
    ("nodes", 1),
    ("ports", 1),
    ("drivers", 1),
    ("lookup", 22),
    ("heartbeat", 22),
    ("portgroups", 23),
    ("volume", 32),
    ("conductors", 49),
    ("allocations", 52),
    ("events", 54),
    ("deploy_templates", 55),
    ("shards", 82),
    ("continue_inspection", 84),
    ("runbooks", 92),
    ("inspection_rules", 96),
];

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
    if call.request.path.trim_matches('/').is_empty() {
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
    for (name, _) in COLLECTIONS.iter().filter(|(_, since)| *since <= call.version().minor()) {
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
    if version >= Microversion::DRIVER_PROPERTY_LINKS {
        add("properties", json!(call.audience.links(format_args!("drivers/{name}/properties"))));
    }
    let fields = call.query.list("fields");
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
        if let Some(unknown) = fields.clone().find(|&field| !body.contains_key(field)) {
            return Err(Refusal::invalid(format!("A driver has no field {unknown}.")));
        }
        body.retain(|key, _| key == "links" || fields.clone().any(|field| field == key));
    }
    Ok(body.into())
}

pub fn drivers(world: &mut World, call: &Call) -> Refusable<Reply> {
    let dynamic = |kind: &str| ["classic", "dynamic"].contains(&kind).then(|| kind == "dynamic");
    let wanted = call.query.parsed("type", "classic or dynamic", dynamic)? != Some(false);
    let detailed = call.query.flag("detail")? == Some(true);
    let drivers = drivers::enabled(world.profile).iter().filter(|_| wanted);
    let drivers: Refusable<Value> = drivers.map(|one| describe(call, one, detailed)).collect();
    Reply::ok(&json!({"drivers": drivers?}))
}

fn find(world: &World, call: &Call) -> Refusable<&'static Driver> {
    let found = drivers::enabled(world.profile).iter().find(|driver| driver.name == call.ident);
    found.ok_or_else(|| Refusal::not_found("Driver", call.ident))
}

pub fn driver(world: &mut World, call: &Call) -> Refusable<Reply> {
    Reply::ok(&describe(call, find(world, call)?, true)?)
}

pub fn driver_properties(world: &mut World, call: &Call) -> Refusable<Reply> {
    Reply::ok(&find(world, call)?.properties.iter().copied().collect::<Value>())
}
