//! Which disk the agent writes an image to.

use serde_json::{Map, Value, json};

use super::Machine;

const GIB: u64 = 1 << 30;
/// Without hints the agent passes over anything smaller.
const SMALLEST: u64 = 4 * GIB;
/// The longer of two that begin alike comes first.
const OPERATORS: [&str; 17] = [
    "<range-in>",
    "<all-in>",
    "<or>",
    "<in>",
    "s==",
    "s!=",
    "s>=",
    "s<=",
    "s>",
    "s<",
    "==",
    "!=",
    ">=",
    "<=",
    "=",
    ">",
    "<",
];

/// The name of the first device that meets every hint, or the agent's reason for finding none.
pub fn choose(machine: &Machine, hints: Option<&Map<String, Value>>) -> Result<String, String> {
    let (server, mut devices) = (&machine.shown, machine.block_devices());
    let volumes = server.raid.iter().filter(|volume| volume["controller"] == "software");
    for (number, volume) in volumes.enumerate() {
        let name = format!("/dev/md{number}");
        if volume["is_root_volume"] == true {
            return Ok(name);
        }
        let whole = server.disks.first().map(|disk| disk.size_gb.into());
        let size = volume["size_gb"].as_u64().or(whole).unwrap_or(0).saturating_mul(GIB);
        devices.push(json!({"name": name, "size": size, "rotational": false}));
    }
    let name = |device: &Value| device["name"].as_str().unwrap_or_default().to_owned();
    let Some(hints) = hints else {
        return smallest(&devices).map(name).ok_or_else(|| {
            "No suitable device was found for deployment: there are no root device hints, and \
             every block device is smaller than 4 GiB"
                .into()
        });
    };
    devices.iter().find(|device| meets_all(device, hints)).map(name).ok_or_else(|| {
        format!("No suitable device was found for deployment using these hints {}", json!(hints))
    })
}

/// What the agent takes if there are no hints.
pub fn smallest(devices: &[Value]) -> Option<&Value> {
    let large_enough = devices.iter().filter(|it| it["size"].as_u64() >= Some(SMALLEST));
    large_enough.min_by_key(|it| (it["size"].as_u64(), it["name"].as_str()))
}

pub fn meets_all(device: &Value, hints: &Map<String, Value>) -> bool {
    hints.iter().all(|(key, hint)| meets(key, &device[key], hint))
}

fn meets(key: &str, value: &Value, hint: &Value) -> bool {
    let hint = hint.as_str().map_or_else(|| hint.to_string(), str::to_lowercase);
    let hint = hint.trim();
    let operator = OPERATORS.into_iter().find(|operator| hint.starts_with(operator));
    let operands: Vec<_> = match operator {
        Some(operator) => hint.split(operator).skip(1).map(str::trim).collect(),
        None => vec![hint],
    };
    match (key, value) {
        ("size", _) => value.as_u64().is_some_and(|size| {
            meets_number(size as f64 / GIB as f64, operator.unwrap_or("=="), &operands)
        }),
        (_, Value::Bool(flag)) => ["1", "t", "true", "on", "y", "yes"].contains(&hint) == *flag,
        // The agent turns a missing attribute into this text, which only a negation can meet.
        _ => {
            let text = value.as_str().unwrap_or("none").trim().to_lowercase();
            !text.is_empty() && meets_text(&text, operator.unwrap_or("s=="), &operands)
        }
    }
}

fn meets_text(text: &str, operator: &str, operands: &[&str]) -> bool {
    let first = operands.first().copied().unwrap_or_default();
    match operator {
        "s==" | "<or>" => operands.contains(&text),
        "s!=" => text != first,
        "s>=" => text >= first,
        "s<=" => text <= first,
        "s>" => text > first,
        "s<" => text < first,
        "<in>" => text.contains(first),
        _ => false,
    }
}

fn meets_number(number: f64, operator: &str, operands: &[&str]) -> bool {
    let words: Vec<_> = operands.iter().flat_map(|it| it.split_whitespace()).collect();
    let numbers: Vec<f64> = words.iter().filter_map(|word| word.parse().ok()).collect();
    match (operator, &numbers[..]) {
        ("==" | "<or>", all) => all.contains(&number),
        ("!=", [bound]) => number != *bound,
        // In this language a lone `=` means "at least".
        ("=" | ">=", [bound]) => number >= *bound,
        ("<=", [bound]) => number <= *bound,
        (">", [bound]) => number > *bound,
        ("<", [bound]) => number < *bound,
        ("<range-in>", [low, high]) => {
            (number > *low || number == *low && words.contains(&"["))
                && (number < *high || number == *high && words.contains(&"]"))
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn server() -> Machine {
        let mut server = Machine::generate(0, String::new(), String::new(), None);
        let disks = json!([
            {"name": "/dev/sda", "size_gb": 2000, "rotational": true, "model": "Big Spinner"},
            {"name": "/dev/sdb", "size_gb": 2},
            {"name": "/dev/nvme0n1", "size_gb": 480, "serial": "AB12"},
        ]);
        server.shown.disks = serde_json::from_value(disks).unwrap();
        server
    }

    #[test]
    fn the_first_disk_that_meets_every_hint_is_taken() {
        for (hints, disk) in [
            (json!(null), Some("/dev/nvme0n1")),
            (json!({"name": "/dev/sdb"}), Some("/dev/sdb")),
            (json!({"name": "s== /dev/vda"}), None),
            (json!({"name": "<or> /dev/vda <or> /dev/sdb"}), Some("/dev/sdb")),
            (json!({"size": ">= 100"}), Some("/dev/sda")),
            (json!({"size": ">= 100", "rotational": "false"}), Some("/dev/nvme0n1")),
            (json!({"size": 480}), Some("/dev/nvme0n1")),
            (json!({"size": "<range-in> ( 2 480 ]"}), Some("/dev/nvme0n1")),
            (json!({"size": "<range-in> ( 2 480 )"}), None),
            (json!({"model": "<in> big spin"}), Some("/dev/sda")),
            (json!({"serial": "s== ab12"}), Some("/dev/nvme0n1")),
            (json!({"hctl": "s== 0:0:1:0", "rotational": true}), None),
            (json!({"wwn": "s== 0x5"}), None),
        ] {
            assert_eq!(choose(&server(), hints.as_object()).ok().as_deref(), disk, "{hints}");
        }
    }

    #[test]
    fn a_software_root_volume_comes_before_any_hint() {
        let mut server = server();
        let volume = |root| json!({"controller": "software", "is_root_volume": root});
        server.shown.raid = vec![volume(false), volume(true)];
        assert_eq!(choose(&server, json!({"name": "/dev/sda"}).as_object()).unwrap(), "/dev/md1");
    }
}
