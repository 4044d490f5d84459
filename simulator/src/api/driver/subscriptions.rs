//! The vendor methods for a Redfish BMC's event subscriptions.

use http::StatusCode;
use pyrite_api_spec::admin::{Server, Subscription};
use serde_json::{Value, json};

use crate::refusal::{Refusable, Refusal};
use crate::resource::{Id, check_shape};
use crate::world::World;

const COLLECTION: &str = "/redfish/v1/EventService/Subscriptions";

fn describe(subscription: &Subscription) -> Value {
    json!({
        "Id": subscription.id,
        "Context": subscription.context,
        "Protocol": subscription.protocol,
        "Destination": subscription.destination,
        "EventTypes": subscription.event_types,
    })
}

/// `HttpHeaders` hold secrets that a BMC never shows, so they are not kept.
pub fn create(world: &mut World, id: Id, args: &Value) -> Refusable<Value> {
    check_shape("subscription", "NewSubscription", args)?;
    let text = |key, usual| args[key].as_str().unwrap_or(usual).to_owned();
    let subscription = Subscription {
        id: world.new_uuid().to_string(),
        destination: text("Destination", ""),
        context: text("Context", ""),
        protocol: text("Protocol", "Redfish"),
        event_types: args.get("EventTypes").is_none().then(|| "Alert".into()).into_iter().collect(),
    };
    let described = describe(&subscription);
    world.through_bmc(id)?.shown.controls.subscriptions.push(subscription);
    Ok(described)
}

pub fn list(world: &mut World, id: Id, _: &Value) -> Refusable<Value> {
    let subscriptions = &world.through_bmc(id)?.shown.controls.subscriptions;
    let member = |one: &Subscription| json!({"@odata.id": format!("{COLLECTION}/{}", one.id)});
    Ok(json!({
        "@odata.context": "/redfish/v1/$metadata#EventDestinationCollection.EventDestinationCollection",
        "@odata.id": COLLECTION,
        "@odata.type": "#EventDestinationCollection.EventDestinationCollection",
        "Name": "Subscriptions",
        "Description": "Where this BMC would send its events.",
        "Members": subscriptions.iter().map(member).collect::<Value>(),
        "Members@odata.count": subscriptions.len(),
    }))
}

fn find<'a>(server: &'a Server, args: &Value) -> Refusable<&'a Subscription> {
    let id = args["id"].as_str().ok_or_else(|| Refusal::invalid("id must be a string."))?;
    let found = server.controls.subscriptions.iter().find(|one| one.id == id);
    found.ok_or_else(|| Refusal::not_found("Subscription", id))
}

pub fn show(world: &mut World, id: Id, args: &Value) -> Refusable<Value> {
    let found = find(&world.through_bmc(id)?.shown, args);
    // Ironic answers 500 to an id that the BMC does not know.
    found.map(describe).map_err(|refusal| refusal.with_status(StatusCode::BAD_REQUEST))
}

pub fn delete(world: &mut World, id: Id, args: &Value) -> Refusable<Value> {
    let server = &mut world.through_bmc(id)?.shown;
    find(server, args)?;
    server.controls.subscriptions.retain(|one| args["id"] != one.id);
    Ok(Value::Null)
}
