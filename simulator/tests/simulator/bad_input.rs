//! Bad input gets a clear error and changes nothing.

use pyrite_api_spec::admin::Config;
use pyrite_simulator::{Simulator, parse_config};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use crate::lab::Lab;

/// Each line is a request, its status and a fragment of its error.
const MISTAKES: &str = r#"
POST /v1/nodes | { | 400 not JSON
POST /v1/nodes | [] | 400 object
POST /v1/nodes | {} | 400 driver
POST /v1/nodes | {"driver": "ilo"} | 400 redfish
POST /v1/nodes | {"driver": "ipmi", "name": "a"} | 409 already exists
POST /v1/nodes | {"driver": "ipmi", "name": "a b"} | 400 invalid name
POST /v1/nodes | {"driver": "ipmi", "extra": 1} | 400 extra
POST /v1/nodes | {"driver": "ipmi", "provision_state": "active"} | 400 provision_state
POST /v1/nodes | {"driver": "ipmi", "boot_interface": "fake"} | 400 ipxe
PATCH /v1/nodes/a | {} | 400 list
PATCH /v1/nodes/a | [{"op": "move", "path": "/name"}] | 400 add, replace or remove
PATCH /v1/nodes/a | [{"op": "remove", "path": "/uuid"}] | 400 uuid
PATCH /v1/nodes/a | [{"op": "remove", "path": "/driver"}] | 400 required
PATCH /v1/nodes/a | [{"op": "remove", "path": "/name"}, {"op": "remove", "path": "/extra/x"}] | 400 /extra/x
PUT /v1/nodes/a/states/provision | {} | 400 target
PUT /v1/nodes/a/states/provision | {"target": "dance"} | 400 can not be performed
PUT /v1/nodes/a/states/provision | {"target": "clean"} | 400 clean_steps
PUT /v1/nodes/a/states/provision | {"target": "clean", "clean_steps": [1]} | 400 interface
PUT /v1/nodes/a/states/provision | {"target": "provide", "configdrive": "x"} | 400 configdrive
PUT /v1/nodes/a/states/power | {"target": "power on", "timeout": 0} | 400 timeout
PUT /v1/nodes/a/states/raid | {"logical_disks": [{}]} | 400 raid_level
POST /v1/ports | {"node_ident": "a", "address": "x"} | 400 MAC
PUT /v1/nodes/a/states/raid | {"logical_disks": [{"size_gb": 1, "raid_level": "1", "disk_type": "x"}]} | 400 hdd
PUT /v1/nodes/a/states/raid | {"logical_disks": [{"size_gb": 1, "raid_level": "1", "physical_disks": []}]} | 400 controller
PUT /v1/nodes/a/states/raid | {"logical_disks": [{"size_gb": 1, "raid_level": "1", "number_of_physical_disks": 0}]} | 400 minimum of 1
POST /v1/ports | {"node_ident": "a", "address": "02:00:00:00:00:01", "physical_network": ""} | 400 physical_network
POST /v1/ports | {"node_ident": "a", "address": "02:00:00:00:00:01", "local_link_connection": {"x": 1}} | 400 switch_id
PATCH /v1/nodes/a | [{"op": "add", "path": "/extra/a.b", "value": 1}] | 400 letters
PATCH /v1/nodes/a | [{"op": "add", "path": "/extra/", "value": 1}] | 400 letters
DELETE /v1/nodes/ | | 400 Missing
PATCH /v1/ports | [] | 400 Missing
POST /admin/restart | [] | 400 object
GET /admin/nodes/%ff | | 400 path
GET /admin/wait?node= | | 400 empty
POST /admin/rules | {"when": {"node": ""}, "then": {"pause": true}} | 400 when.node
POST /admin/rules | {"when": {"path": "/v1/nodes?detail=true"}, "then": {"pause": true}} | 400 query
POST /admin/clock/advance | {"by": "18446744073709551615s 1000000000ns"} | 400 100 years
GET /v1/nodes?limit=0 | | 400 limit
GET /v1/nodes?sort_key=extra | | 400 sort_key
GET /v1/nodes?fields=colour | | 400 colour
GET /v1/nodes?provision_state=x | | 400 provision_state
GET /v1/nodes/a?x=1 | | 400 Unexpected
POST /admin/rules | {"when": {"stat": "x"}, "then": {}} | 400 `state`
POST /admin/rules | {"when": {"state": "x"}, "then": {"pause": true}} | 400 wait call-back
POST /admin/rules | {"when": {"state": "active"}, "then": {"pause": true}} | 400 deploying
POST /admin/rules | {"when": {"step": "x"}, "then": {"pause": true}} | 400 write_image
POST /admin/rules | {"when": {"target": "x"}, "then": {"pause": true}} | 400 when.target
POST /admin/rules | {"when": {"power": "on", "method": "GET"}, "then": {"pause": true}} | 400 mix
POST /admin/rules | {"when": {"method": "GET"}, "then": {"fail": "x"}} | 400 then.fail
POST /admin/rules | {"when": {"power": "on"}, "then": {"status": 500}} | 400 requests
POST /admin/rules | {"when": {}, "then": {"status": 200}} | 400 then.status
POST /admin/rules | {"when": {}, "then": {"drop": true, "pause": true}} | 400 exactly one
POST /admin/rules | {"when": {}, "then": {"drop": true}, "probability": 2} | 400 probability
POST /admin/rules | {"when": {"node": "a"}, "then": {"delay": "soon"}} | 400 then.delay
DELETE /admin/rules/9 | | 404 no rule
PATCH /admin/config | {"timing": "instant", "max_version": "1.999"} | 400 1.115
PATCH /admin/config | {"max_version": 1.110} | 400 max_version
PATCH /admin/config | {"durations": {"x": "1s"}} | 400 agent_boot
PUT /admin/clock | {"mode": "0x"} | 400 manual
POST /admin/clock/advance | {"by": "999999999years"} | 400 100 years
POST /admin/clock/advance | {} | 400 until
POST /admin/restart | {"database": "x"} | 400 lose
POST /admin/servers | {} | 400 bmc.address
POST /admin/servers | {"bmc": {"address": "redfish://bmc.test/redfish/v1/Systems/a"}} | 409 already
PATCH /admin/servers/server-0 | {"power": "on", "nics": [{"mac": "x"}]} | 400 nics[0].mac
GET /admin/wait?state=active | | 400 node
GET /admin/wait?node=a&state=x | | 400 wait call-back
GET /admin/wait?node=a&hits=1 | | 400 rule
GET /admin/journal?nod=a | | 400 `node`
"#;

#[test]
fn mistakes_are_named_and_change_nothing() {
    let lab = Lab::after(&["manage"]);
    let paths =
        ["/v1/nodes/detail", "/v1/ports", "/admin/servers", "/admin/rules", "/admin/config"];
    let before = paths.map(|path| lab.get(path).body);
    for line in MISTAKES.trim().lines() {
        println!("{line}");
        let parts: Vec<_> = line.split('|').map(str::trim).collect();
        let (method, path) = parts[0].split_once(' ').unwrap();
        let (status, fragment) = parts[2].split_once(' ').unwrap();
        let reply = lab.call_raw(method, path, parts[1]);
        reply.refused(status.parse().unwrap(), fragment);
    }
    assert_eq!(paths.map(|path| lab.get(path).body), before);
}

#[test]
fn config_files_are_read_as_people_save_them() {
    let clean = parse_config(r#"{"max_version": "1.110", "clock": "60x"}"#).unwrap();
    assert_eq!(clean.max_version.unwrap().minor(), 110);
    assert_eq!(parse_config("\u{feff}max_version: 1.110\r\nclock: 60x\r\n"), Ok(clean));
    assert_eq!(parse_config("# nothing yet\n"), Ok(Config::default()));
    assert_eq!(parse_config("rules:\n# - none\nservers:\ndurations:\n"), Ok(Config::default()));
    assert_eq!(parse_config("durations: {power: 1m 30s}"), parse_config("durations: {power: 90s}"));
}

#[test]
fn config_errors_name_the_field_and_the_choices() {
    for (text, fragments) in [
        ("timing: slow", ["timing", "realistic"]),
        ("timming: fast", ["timming", "durations"]),
        ("rules: [{when: {state: x}, then: {pause: true}}]", ["rules[0].when.state", "clean wait"]),
        ("rules: [{when: {step: x}, then: {pause: true}}]", ["rules[0].when.step", "write_image"]),
        ("servers: [{bmc: {password: hunter2, x: 1}}]", ["servers[0].bmc", "username"]),
        ("public_url: ironic", ["public_url", "http://"]),
    ] {
        let error = parse_config(text).and_then(Simulator::new).err().unwrap().to_string();
        assert!(fragments.iter().all(|part| error.contains(part)), "{error}");
        assert!(!error.contains("hunter2"));
    }
}

#[test]
fn oddities_that_ironic_tolerates_or_refuses() {
    let mut lab = Lab::after(&[]);
    lab.call("PUT", "/v1/nodes/a/states/raid", Value::Null).expect(204);
    lab.call("HEAD", "/v1/", Value::Null).expect(200);
    lab.call("HEAD", "/v1/nodes", Value::Null).expect(405);
    lab.version = "";
    lab.get("/v1/nodes").expect(200);
}

#[test]
fn the_journal_hides_secrets_wherever_a_body_puts_them() {
    let lab = Lab::after(&[]);
    for (path, value) in [
        ("/driver_info/ipmi_kg_key", json!("hunter2")),
        ("/driver_info/redfish_address", json!("admin:hunter2@bmc.test")),
        ("/extra/headers", json!({"Authorization": "Bearer hunter2"})),
        ("/extra/settings", json!([{"name": "AdminPassword", "value": "hunter2"}])),
        ("/extra/kernel", json!("a=http://x.test/ b=http://u:hunter2@x.test/")),
        ("/extra/url", json!("http://u:hunter2/hunter2@x.test/")),
    ] {
        lab.set(path, value).expect(200);
    }
    let harmless = "oci://x.test:5000/os:1@sha256:abc";
    lab.set("/extra/image", json!(harmless)).expect(200);
    let journal = lab.get("/admin/journal").body.to_string();
    assert!(!journal.contains("hunter2") && journal.contains(harmless), "{journal}");
}

/// Whatever is done to it and in whatever order, a node comes to rest unlocked.
#[test]
fn random_abuse_leaves_no_node_stuck() {
    let verbs = ["manage", "inspect", "provide", "clean", "active", "rebuild", "deleted", "adopt"];
    let verbs = [&verbs[..], &["service", "abort", "abort"]].concat();
    let whens = [json!({"node": "a"}), json!({"power": "off"}), json!({"step": "write_image"})];
    let thens = [json!({"pause": true}), json!({"fail": "x"}), json!({"delay": "1m"})];
    for seed in 0..40 {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(seed);
        let lab = Lab::new("timing: realistic");
        let boot = ["ipxe", "redfish-virtual-media"][seed as usize % 2];
        let mut rule = None::<String>;
        for _ in 0..300 {
            if lab.sim.node("a").is_none() {
                lab.advance("1m");
                lab.enroll("a", json!({"boot_interface": boot}));
            }
            let server = format!("/admin/servers/{}", lab.server().id);
            let reply = match random.random_range(0..40) {
                0..15 => lab.verb(verbs.choose(&mut random).unwrap()),
                15 => {
                    lab.power(["power on", "power off", "rebooting"].choose(&mut random).unwrap())
                }
                16 => lab.maintain(),
                17 | 18 => lab.delete("/v1/nodes/a/maintenance"),
                19 if random.random_bool(0.3) => lab.delete("/v1/nodes/a"),
                20 => lab.call("POST", "/admin/restart", json!({"down_for": "1s"})),
                21 => lab.call("PATCH", &server, json!({"power": "off"})),
                22 => lab.set("/instance_info/image_source", json!("oci://x.test/os")),
                23 if rule.is_none() => {
                    let (when, then) = (whens.choose(&mut random), thens.choose(&mut random));
                    rule = Some(lab.rule(when.unwrap().clone(), then.unwrap().clone()));
                    continue;
                }
                24..27 if rule.is_some() => lab.delete(&rule.take().unwrap()),
                27..32 => lab.call("POST", "/admin/clock/advance", json!({"by": "3m"})),
                _ => lab.call("POST", "/admin/clock/advance", json!({"until": "next"})),
            };
            assert!(reply.status < 500 || reply.status == 503, "seed {seed}: {reply:?}");
        }
        rule.inspect(|rule| drop(lab.delete(rule)));
        lab.idle();
        lab.delete("/v1/nodes/a/maintenance");
        lab.idle();
        if let Some(node) = lab.sim.node("a") {
            assert!(!node.locked && !node.state.is_transient(), "seed {seed}: {node:?}");
            assert_eq!(lab.node()["target_power_state"], Value::Null, "seed {seed}");
        }
    }
}
