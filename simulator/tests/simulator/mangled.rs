//! No request makes the simulator fail, however its values are mangled.

use rand::seq::{IndexedRandom, IteratorRandom};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use crate::lab::Lab;
use crate::script::{Line, TOUR, lines};

/// The keys of free-form objects that the conductor reads.
const READ_KEYS: &str = "driver_info/deploy_iso driver_info/fast_track driver_info/redfish_address
    driver_info/redfish_system_id driver_info/redfish_verify_ca instance_info/boot_iso
    instance_info/capabilities instance_info/configdrive instance_info/deploy_interface
    instance_info/display_name instance_info/image_source instance_info/root_device
    instance_info/traits properties/capabilities properties/cpu_arch properties/root_device
    properties/vendor";
const STEPS: &str = "bios.apply_configuration bios.factory_reset firmware.update deploy.hold
    raid.apply_configuration raid.create_configuration raid.delete_configuration power.reboot
    deploy.wait deploy.erase_devices deploy.write_image management.clear_secure_boot_keys";
const ARGUMENTS: &str = "settings raid_config seconds create_root_volume";
const VERBS: &str =
    "manage provide inspect clean active rebuild deleted abort adopt service unhold";

fn odd_value(random: &mut ChaCha8Rng) -> Value {
    let values = json!([
        null, true, 0, -1, 1.5, 1e308, u64::MAX, "", " ", "é{", "a:b,c", "%", "{node[0]}", [], [null],
        [[]], [{"name": 1}], [{"component": "bios", "url": ""}], {}, {"": {}}, {"logical_disks": [1]}
    ]);
    values.as_array().unwrap().choose(random).unwrap().clone()
}

/// Replaces the value, or something inside it.
fn mangle(value: &mut Value, random: &mut ChaCha8Rng) {
    let inner = match value {
        Value::Array(items) => items.iter_mut().choose(random),
        Value::Object(entries) => entries.values_mut().choose(random),
        _ => None,
    };
    match inner {
        Some(inner) if random.random_bool(0.85) => mangle(inner, random),
        _ => *value = odd_value(random),
    }
}

fn word(words: &'static str, random: &mut ChaCha8Rng) -> &'static str {
    words.split_whitespace().choose(random).unwrap()
}

/// A patch that no schema can refuse, and a verb that has to live with it.
fn meddling(random: &mut ChaCha8Rng) -> [(&'static str, &'static str, Value); 2] {
    let path = format!("/{}", word(READ_KEYS, random));
    let patch = json!([{"op": "add", "path": path, "value": odd_value(random)}]);
    let (interface, name) = word(STEPS, random).split_once('.').unwrap();
    let args = json!({word(ARGUMENTS, random): odd_value(random)});
    let mut step = json!({"interface": interface, "step": name, "args": args});
    let verb = match word(VERBS, random) {
        verb @ ("clean" | "service") => json!({"target": verb, format!("{verb}_steps"): [step]}),
        "active" => {
            step["priority"] = random.random_range(0..120).into();
            json!({"target": "active", "deploy_steps": [step]})
        }
        verb => json!({"target": verb}),
    };
    [("PATCH", "/v1/nodes/node-1", patch), ("PUT", "/v1/nodes/node-1/states/provision", verb)]
}

#[test]
fn mangled_requests_are_served_or_refused() {
    let seeds = std::env::var("PYRITE_TEST_SEEDS").map_or(12, |seeds| seeds.parse().unwrap());
    for seed in 0..seeds {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let profile = ["fake", "metal3"][seed as usize % 2];
        let mut lab = Lab::new(&format!("{{profile: {profile}, timing: instant, nodes: 2}}"));
        lab.version = "latest";
        let image = json!({"image_source": "http://images.test/a", "image_checksum": "a"});
        let patch = json!([{"op": "add", "path": "/instance_info", "value": image}]);
        lab.call("PATCH", "/v1/nodes/node-1", patch).expect(200);
        let send = |method: &str, path: &str, body: Value| {
            println!("seed {seed}: {method} {path} {body}");
            let reply = lab.call(method, path, body);
            assert!(reply.status < 500, "{reply:?}");
            reply.body
        };
        let mut last = Value::Null;
        for text in lines(TOUR) {
            let line = Line::parse(text, &last);
            if !line.body.is_null() {
                let mut body = line.body.clone();
                mangle(&mut body, random);
                send(&line.method, &line.path, body);
            }
            last = send(&line.method, &line.path, line.body);
            if random.random_bool(0.4) {
                meddling(random)
                    .into_iter()
                    .for_each(|(method, path, body)| drop(send(method, path, body)));
                send("DELETE", "/v1/nodes/node-1/maintenance", Value::Null);
            }
        }
    }
}
