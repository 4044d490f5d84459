//! What a client asks first: the versions.

use pyrite_api_spec::Microversion;
use pyrite_api_spec::routes::{MOUNTS, Mount};
use serde_json::json;

use super::{Call, Reply};
use crate::refusal::Refusable;
use crate::world::World;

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
        body[name] = call.audience.links(&format!("{name}/"));
    }
    Reply::ok(&body)
}
