//! What Ironic knows of a node's hardware: validation, inventory, BIOS and firmware.

use pyrite_api_spec::Microversion;
use pyrite_api_spec::fields::NodeField as F;
use serde_json::{Value, json};

use super::{Call, Reply};
use crate::refusal::{Refusable, Refusal};
use crate::resource::timestamp;
use crate::world::{Node, Reading, World, drivers};

pub fn validate(world: &mut World, call: &Call) -> Refusable<Reply> {
    let id = call.node_called(world, call.args.text("node_uuid").unwrap_or(call.item()))?;
    let verdict = |field| match world.validate(id, field) {
        Ok(()) => json!({"result": true}),
        Err(reason) => json!({"result": false, "reason": reason}),
    };
    let interfaces = drivers::interface_fields().filter(|&field| field != F::VendorInterface);
    Reply::ok(&interfaces.map(|field| (drivers::kind_of(field), verdict(field))).collect::<Value>())
}

/// Keeps the fields that the query selects, and those that every item has.
fn select(call: &Call, mut item: Value) -> Refusable<Value> {
    if let (Some(fields), Some(entries)) = (call.args.words("fields"), item.as_object_mut()) {
        if let Some(unknown) = fields.iter().find(|&&field| !entries.contains_key(field)) {
            return Err(Refusal::invalid(format!("There is no field {unknown}.")));
        }
        let always = ["created_at", "updated_at", "links"];
        entries.retain(|key, _| fields.iter().chain(&always).any(|field| field == key));
    }
    Ok(item)
}

fn setting(call: &Call, node: &Node, (name, read): (&String, &Reading), detailed: bool) -> Value {
    let mut setting = json!({
        "created_at": timestamp(read.created_at),
        "updated_at": read.updated_at.map(timestamp),
        "name": name,
        "value": read.value,
        "links": call.audience.links(format_args!("nodes/{}/bios/{name}", node.uuid)),
    });
    if detailed {
        // The registry is inferred from the value that the server came with.
        let choices = [["Enabled", "Disabled"], ["Uefi", "Bios"], ["On", "Off"]];
        let choices = choices.into_iter().find(|pair| pair.contains(&&*read.first));
        let kind = match choices {
            Some(_) => "Enumeration",
            None if read.first.parse::<i64>().is_ok() => "Integer",
            None => "String",
        };
        setting["attribute_type"] = kind.into();
        setting["allowable_values"] = json!(choices);
        setting["read_only"] = false.into();
        setting["reset_required"] = true.into();
        for unknown in ["lower_bound", "upper_bound", "min_length", "max_length", "unique"] {
            setting[unknown] = Value::Null;
        }
    }
    setting
}

pub fn bios(world: &mut World, call: &Call) -> Refusable<Reply> {
    let node = &world.nodes[call.node(world)?];
    let detailed = call.args.flag("detail") == Some(true) || call.args.words("fields").is_some();
    let settings = node.bios.iter().map(|entry| select(call, setting(call, node, entry, detailed)));
    Reply::ok(&json!({"bios": settings.collect::<Refusable<Value>>()?}))
}

pub fn bios_setting(world: &mut World, call: &Call) -> Refusable<Reply> {
    let node = &world.nodes[call.node(world)?];
    let entry = node.bios.get_key_value(call.item());
    let entry = entry.ok_or_else(|| Refusal::not_found("BIOS setting", call.item()))?;
    let detailed = call.version() >= Microversion::BIOS_REGISTRY;
    Reply::ok(&json!({call.item(): setting(call, node, entry, detailed)}))
}

pub fn firmware(world: &mut World, call: &Call) -> Refusable<Reply> {
    let components = world.nodes[call.node(world)?].firmware.iter().map(|(name, read)| {
        let component = json!({
            "created_at": timestamp(read.created_at),
            "updated_at": read.updated_at.map(timestamp),
            "component": name,
            "initial_version": read.first,
            "current_version": read.value,
            "last_version_flashed": read.updated_at.map(|_| &read.value),
        });
        select(call, component)
    });
    Reply::ok(&json!({"firmware": components.collect::<Refusable<Value>>()?}))
}
