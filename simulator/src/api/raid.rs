//! A node's target RAID configuration.

use http::StatusCode;
use pyrite_api_spec::fields::NodeField as F;
use serde_json::{Value, json};

use super::{Call, Reply};
use crate::refusal::{Refusable, Refusal, listed};
use crate::world::World;

const LEVELS: [&str; 9] = ["JBOD", "0", "1", "2", "5", "6", "1+0", "5+0", "6+0"];

pub fn set_target(world: &mut World, call: &Call) -> Refusable<Reply> {
    let (config, id, now) = (call.request.body()?, call.node(world)?, world.now());
    call.check_versions()?;
    let node = &mut world.nodes[id];
    node.check_unlocked()?;
    if config.is_null() || *config == json!({}) {
        node.record.clear(F::TargetRaidConfig);
    } else if node.supports(F::RaidInterface) {
        check_config(config)
            .map_err(|why| Refusal::invalid(format!("Invalid RAID configuration: {why}.")))?;
        node.record.set(F::TargetRaidConfig, config.clone());
    } else {
        let sentence = format!("Node {} does not support raid.", node.uuid);
        return Err(Refusal::new(StatusCode::NOT_FOUND, sentence));
    }
    node.record.touch(now);
    Ok(Reply::empty(StatusCode::NO_CONTENT))
}

fn check_config(config: &Value) -> Result<(), String> {
    let one_key = config.as_object().is_some_and(|keys| keys.len() == 1);
    let disks = config["logical_disks"].as_array().filter(|disks| one_key && !disks.is_empty());
    let disks = disks.ok_or("give {}, or only logical_disks with at least one disk")?;
    if disks.iter().filter(|disk| disk["is_root_volume"] == true).count() > 1 {
        return Err("only one disk may have is_root_volume".into());
    }
    disks.iter().try_for_each(check_disk)
}

fn check_disk(disk: &Value) -> Result<(), String> {
    let has = |key| disk.get(key).is_some();
    if !has("size_gb") || !has("raid_level") {
        return Err("each disk needs size_gb and raid_level".into());
    }
    if has("physical_disks") && !has("controller") {
        return Err("physical_disks goes only with controller".into());
    }
    disk.as_object().into_iter().flatten().try_for_each(|(key, value)| check_entry(key, value))
}

fn check_entry(key: &str, value: &Value) -> Result<(), String> {
    let one_of = |choices: &[&str]| {
        (choices.iter().any(|choice| value == choice), format!("one of {}", listed(choices)))
    };
    let names_or_hints = |disks: &Vec<Value>| {
        disks.iter().all(Value::is_string)
            || (disks.len() > 1 && disks.iter().all(Value::is_object))
    };
    let (valid, expected) = match key {
        "raid_level" => one_of(&LEVELS),
        "disk_type" => one_of(&["hdd", "ssd"]),
        "interface_type" => one_of(&["sata", "scsi", "sas"]),
        "size_gb" => (value.is_u64() || value == "MAX", "a whole number or MAX".into()),
        "number_of_physical_disks" => (value.as_u64() > Some(0), "a positive integer".into()),
        "volume_name" | "controller" => (value.is_string(), "a string".into()),
        "is_root_volume" | "share_physical_disks" => (value.is_boolean(), "a boolean".into()),
        "physical_disks" => (
            value.as_array().is_some_and(names_or_hints),
            "a list of names, or of two or more hints".into(),
        ),
        _ => return Err(format!("a disk has no {key}")),
    };
    if valid { Ok(()) } else { Err(format!("{key} must be {expected}")) }
}
