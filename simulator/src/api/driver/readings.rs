//! What Ironic knows of a node's interfaces, BIOS settings and firmware.

use pyrite_api_spec::Microversion;
use pyrite_api_spec::fields::NodeField as F;
use serde_json::{Value, json};

use super::{Lock, acquire, both_selections, fields};
use crate::api::Call;
use crate::message::Reply;
use crate::refusal::{Refusable, Refusal};
use crate::resource::{parse_uuid, timestamp};
use crate::world::{Attribute, Machine, Reading, World, drivers};

const SETTING: &[&str] = &["name", "value"];
const REGISTRY: &[&str] = &[
    "attribute_type",
    "allowable_values",
    "lower_bound",
    "max_length",
    "min_length",
    "read_only",
    "reset_required",
    "unique",
];
const VERSIONS: &[&str] =
    &["component", "initial_version", "current_version", "last_version_flashed"];
const IDENTITY: &[&str] = &["vendor", "model", "serial_number"];
const TIMES: &[&str] = &["created_at", "updated_at"];
/// Ironic lets `fields` name these, and then fails on the first setting.
const UNREADABLE: &[&str] = &["links", "node_uuid"];

pub fn validate(world: &mut World, call: &Call) -> Refusable<Reply> {
    if call.args.text("node").is_some_and(|node| parse_uuid(node).is_none()) {
        call.require(Microversion::NODE_NAMES, "a node's name")?;
    }
    let ident = call.args.text("node_uuid").or(call.args.text("node"));
    if ident.is_none() && call.version() >= Microversion::NODE_NAMES {
        return Err(Refusal::invalid("Expected a name or UUID in node or node_uuid."));
    }
    let id = call.node_called(world, ident.unwrap_or_default())?;
    acquire(world, id, Lock::Shared)?;
    world.nodes[id].is_whole_disk().map_err(Refusal::invalid)?;
    let verdict = |field| match world.verdict(id, field) {
        Ok(()) => json!({"result": true}),
        Err(reason) => json!({"result": false, "reason": reason}),
    };
    let interfaces = drivers::interface_fields().filter(|&field| field != F::VendorInterface);
    Reply::ok(&interfaces.map(|field| (drivers::kind_of(field), verdict(field))).collect::<Value>())
}

/// Keeps `fields`, and those that every item has.
fn select(mut item: Value, fields: &[&str]) -> Value {
    if let Some(entries) = item.as_object_mut() {
        entries.retain(|key, _| key == "links" || TIMES.iter().chain(fields).any(|own| own == key));
    }
    item
}

fn setting(call: &Call, ident: &str, machine: &Machine, name: &str, read: &Reading) -> Value {
    let of_bmc = || json!(Attribute::of(machine.registry.as_deref(), name, read));
    let registry = read.given.as_deref().cloned().unwrap_or_else(of_bmc);
    let entry = |&key: &&'static str| match &registry[key] {
        Value::Null if key == "allowable_values" => (key, json!([])),
        value => (key, value.clone()),
    };
    let own = [
        ("created_at", timestamp(read.created_at)),
        ("updated_at", read.updated_at.map(timestamp).into()),
        ("name", json!(name)),
        ("value", json!(read.value)),
        ("links", call.audience.links(&format!("nodes/{ident}/bios/{name}"))),
    ];
    own.into_iter().chain(REGISTRY.iter().chain(&["upper_bound"]).map(entry)).collect()
}

pub fn bios(world: &mut World, call: &Call) -> Refusable<Reply> {
    // `upper_bound` is missing from those that Ironic lets a client choose.
    let chosen = fields(call, &[SETTING, REGISTRY, TIMES, UNREADABLE].concat())?;
    let node = &world.nodes[call.node(world)?];
    let detailed = call.args.flag("detail") == Some(true);
    if detailed && chosen.is_some() {
        return Err(both_selections());
    }
    let unreadable = chosen.iter().flatten().find(|field| UNREADABLE.contains(field));
    if let Some(field) = unreadable.filter(|_| !node.bios.is_empty()) {
        return Err(Refusal::crash(format_args!("choosing the field {field}")));
    }
    let shown = node.bios.iter().map(|(name, read)| {
        let setting = setting(call, call.ident(), &world.servers[node.server], name, read);
        if detailed { setting } else { select(setting, chosen.as_deref().unwrap_or(SETTING)) }
    });
    Reply::ok(&Value::from_iter([("bios", shown.collect::<Value>())]))
}

pub fn bios_setting(world: &mut World, call: &Call) -> Refusable<Reply> {
    let node = &world.nodes[call.node(world)?];
    let read = node.bios.get(call.item());
    let read = read.ok_or_else(|| Refusal::not_found("BIOS setting", call.item()))?;
    let setting = setting(call, node.record.uuid(), &world.servers[node.server], call.item(), read);
    let detailed = call.version() >= Microversion::BIOS_REGISTRY;
    Reply::ok(&json!({call.item(): if detailed { setting } else { select(setting, SETTING) }}))
}

pub fn firmware(world: &mut World, call: &Call) -> Refusable<Reply> {
    fields(call, &[VERSIONS, IDENTITY, TIMES].concat())?;
    let node = &world.nodes[call.node(world)?];
    let identity = if call.version() >= Microversion::FIRMWARE_IDENTITY { IDENTITY } else { &[] };
    let served = [VERSIONS, identity, TIMES].concat();
    let chosen = fields(call, &served)?.unwrap_or(served);
    let vendor = &world.servers[node.server].shown.vendor;
    let components = node.firmware.iter().map(|(name, read)| {
        // Redfish tells the model of a BMC, and all three only of a network adapter.
        let adapter = name.strip_prefix("nic:");
        let part = adapter.map(|_| "adapter").or((name == "bmc").then_some("BMC"));
        let mut component = json!({
            "created_at": timestamp(read.created_at),
            "updated_at": read.updated_at.map(timestamp),
            "component": name,
            "initial_version": read.first,
            "current_version": read.value,
            "last_version_flashed": read.updated_at.map(|_| &read.value),
            "vendor": adapter.map(|_| vendor),
            "model": part.map(|part| format!("{vendor} {part}")),
            "serial_number": adapter,
        });
        if let Some(given) = &read.given {
            let flashed = read.updated_at.is_none().then_some(&"last_version_flashed");
            IDENTITY.iter().chain(flashed).for_each(|key| component[key] = given[key].clone());
        }
        select(component, &chosen)
    });
    Reply::ok(&json!({"firmware": components.collect::<Value>()}))
}
