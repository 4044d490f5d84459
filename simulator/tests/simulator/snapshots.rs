//! Saving a world and going on from it.

use axum::body::{Body, Bytes};
use futures::FutureExt;
use http::{HeaderMap, StatusCode};
use pyrite_api_spec::ProvisionState;
use pyrite_simulator::process::{Process, Security};
use serde_json::{Value, json};
use tower::ServiceExt;

use crate::lab::{Lab, assert_has};
use crate::script::{Line, TOUR, lines};

const STORY: &str = include_str!("tours/story.txt");
const STORY_LAB: &str = "
    seed: 18446744073709551615
    timing: realistic
    agent_rescue: true
    node_history: true
    servers: [{id: rack, bmc: {address: 'redfish://rack.test/redfish/v1/Systems/1', password: hunter2}}]
    fleet:
      - {name: a, state: enroll, server: rack, image: 'http://images.test/a.raw'}
      - {name: b, image: 'http://images.test/b.raw', fields: {extra: {third: 0.3333333333333333}}}
      - {name: c, state: active, fields: {rescue_interface: agent}}
      - {name: d, state: manageable, fields: {resource_class: big}}
      - {name: e, fields: {resource_class: big}}
";
/// A state file that `pyrite sim` wrote. It is never changed: a new format gets a new sample.
const SAMPLE_1: &str = include_str!("samples/state-1.json");

/// `None` while a rule holds the request, or if it drops the connection.
fn exchange(lab: &Lab, line: &Line) -> Option<(StatusCode, HeaderMap, Bytes)> {
    let request = http::Request::builder().method(&*line.method).uri(&line.path);
    let request = request.header("host", "ironic.test").header("content-type", "application/json");
    let request = request.header("x-openstack-ironic-api-version", "latest");
    let body = if line.body.is_null() { String::new() } else { line.body.to_string() };
    let response = lab.sim.router().oneshot(request.body(Body::from(body)).unwrap());
    let (head, body) = response.now_or_never()?.unwrap().into_parts();
    Some((head.status, head.headers, axum::body::to_bytes(body, usize::MAX).now_or_never()?.ok()?))
}

/// Plays a script on one world, and on a twin that moves to a new simulator every few lines.
fn play_with_twin(config: &str, script: &str, stride: usize) -> Lab {
    let (original, mut twin, mut last) = (Lab::new(config), Lab::new(config), Value::Null);
    for (number, text) in lines(script).enumerate() {
        if number % stride == 0 {
            let snapshot = twin.sim.snapshot().unwrap();
            twin = Lab::new("{seed: 1, nodes: 1, timing: instant}");
            twin.sim.restore(&snapshot).unwrap_or_else(|error| panic!("before {text}: {error}"));
        }
        let line = Line::parse(text, &last);
        let reply = exchange(&original, &line);
        assert_eq!(exchange(&twin, &line), reply, "line {number}: {line}");
        last = reply.and_then(|(.., body)| serde_json::from_slice(&body).ok()).unwrap_or_default();
    }
    let journal = Line::parse("GET /admin/journal", &last);
    assert!(exchange(&twin, &journal) == exchange(&original, &journal), "the journals differ");
    assert!(twin.sim.snapshot() == original.sim.snapshot(), "the snapshots differ");
    original
}

/// The story, with `WAIT n` spelled out as that many jumps to the next deadline.
fn story() -> String {
    let jump = "POST /admin/clock/advance | {\"until\": \"next\"}\n";
    let spelled = lines(STORY).map(|line| match line.strip_prefix("WAIT ") {
        Some(count) => jump.repeat(count.parse().unwrap()) + "GET /v1/nodes/detail\n",
        None => format!("{line}\n"),
    });
    spelled.collect()
}

#[test]
fn a_restored_world_goes_on_byte_for_byte_from_any_point_of_a_long_story() {
    let lab = play_with_twin(STORY_LAB, &story(), 1);
    let reached: Vec<_> = lab.journal("", "transition").iter().map(|it| it["to"].clone()).collect();
    let states = "inspect wait,clean wait,wait call-back,deploy failed,active,rescue,service wait";
    for state in states.split(',') {
        assert!(reached.contains(&json!(state)), "the story never comes to {state}");
    }
    let rules = lab.get("/admin/rules").expect(200);
    assert!(rules["rules"].as_array().unwrap().iter().all(|rule| rule["hits"] != 0), "{rules}");
}

#[test]
fn every_kind_of_record_survives() {
    for profile in ["fake", "metal3"] {
        let config =
            format!("{{profile: {profile}, timing: instant, nodes: 1, node_history: true}}");
        play_with_twin(&config, TOUR, 4);
    }
}

#[test]
fn the_first_format_still_loads_and_goes_on() {
    let (lab, folder) = (Lab::new(""), tempfile::tempdir().unwrap());
    let path = folder.path().join("state.json");
    std::fs::write(&path, SAMPLE_1).unwrap();
    Process::new(&lab.sim, &Security::default()).unwrap().keep_state_in(&path).unwrap();

    let state = |name| lab.sim.node(name).unwrap().state.to_string();
    let names = ["storage", "frozen", "broken", "spare-0", "worker-0"];
    let before = ["manageable", "wait call-back", "deploy failed", "wait call-back", "active"];
    assert_eq!(names.map(state), before);
    let inventory = lab.get("/v1/nodes/storage/inventory").expect(200);
    assert_eq!(inventory["inventory"]["cpu"]["count"], 64);
    assert_has(&lab.get("/v1/allocations/mine").expect(200), json!({"state": "allocating"}));
    assert_has(
        &lab.get("/sandboxes/side/admin/nodes/node-0").expect(200),
        json!({"driver": "fake-hardware"}),
    );

    for rule in ["hold-frozen", "hold-request"] {
        lab.delete(&format!("/admin/rules/{rule}")).expect(204);
    }
    lab.idle();
    assert_eq!(names.map(state), ["manageable", "active", "deploy failed", "active", "available"]);
    assert_eq!(lab.sim.server("spare-0").unwrap().image.unwrap(), "http://images.test/os.qcow2");
    assert_eq!(lab.sim.server("worker-0").unwrap().counters.wipes, 1);
}

#[tokio::test]
async fn a_restore_ends_waits_and_held_requests_and_a_reset_still_goes_to_the_start() {
    let lab = Lab::new("nodes: 1");
    let snapshot = Lab::new("nodes: 2").get("/admin/snapshot").expect(200);
    lab.rule(json!({"path": "/v1/nodes"}), json!({"pause": true}));
    let held = lab.held("GET", "/v1/nodes", Value::Null);
    let wait = lab.held("GET", "/admin/wait?node=x&timeout=1h", Value::Null);
    lab.call("PUT", "/admin/snapshot", snapshot).expect(200);
    assert_eq!(held.await, None);
    wait.await.unwrap().refused(409, "restored");
    assert_eq!(lab.sim.nodes().len(), 2);
    lab.call("POST", "/admin/reset", Value::Null).expect(200);
    assert_eq!(lab.sim.nodes().len(), 1);
}

/// A world with one of everything, in mid-flight.
fn busy() -> Lab {
    let lab = Lab::new("fleet: [{name: a, state: wait call-back}]");
    lab.call("POST", "/v1/allocations", json!({"resource_class": "big"})).expect(201);
    lab.rule(json!({"method": "DELETE"}), json!({"delay": "1m"}));
    drop(lab.held("DELETE", "/v1/nodes/a", Value::Null));
    lab
}

#[test]
fn a_damaged_or_newer_snapshot_is_refused_and_changes_nothing() {
    let lab = busy();
    let good = lab.sim.snapshot().unwrap();
    let with = |pointer: &str, value: Value| {
        let mut snapshot: Value = serde_json::from_str(&good).unwrap();
        *snapshot.pointer_mut(pointer).unwrap() = value;
        snapshot.to_string()
    };
    for (snapshot, cause) in [
        (String::new(), "not a snapshot"),
        ("{}".to_owned(), "missing field `format`"),
        (good[..good.len() / 2].to_owned(), "EOF"),
        (format!("{good}{good}"), "trailing"),
        (r#"{"format": 2, "anything": "else"}"#.to_owned(), "2 is from a newer pyrite"),
        (with("/world/nodes/0/server", json!("x")), "world.nodes[0].server: there is no server x"),
        (with("/world/nodes", json!([])), "world.timers["),
        (with("/world/timers", json!([])), "one has no timer"),
        (with("/world/nodes/0/operation/plan/0", json!({"do": "x"})), "plan[0]"),
        (with("/world/nodes/0/fields/driver_info", json!(1)), "driver_info: must be an object"),
        (with("/world/settings/max_limit", json!(0)), "settings.max_limit"),
        (with("/world/journal/seq", json!(0)), "out of order"),
    ] {
        lab.send("PUT", "/admin/snapshot", snapshot)
            .now_or_never()
            .unwrap()
            .unwrap()
            .refused(400, cause);
    }
    assert_eq!(lab.sim.snapshot().unwrap(), good);
}

fn pointers(value: &Value, at: &str) -> Vec<String> {
    let below: Vec<_> = match value {
        Value::Object(entries) => {
            entries.iter().map(|(key, it)| (key.replace('/', "~1"), it)).collect()
        }
        Value::Array(items) => {
            items.iter().enumerate().map(|(n, it)| (n.to_string(), it)).collect()
        }
        _ => Vec::new(),
    };
    let below = below.into_iter().flat_map(|(key, it)| pointers(it, &format!("{at}/{key}")));
    below.chain([at.to_owned()]).collect()
}

#[test]
fn no_mangled_snapshot_makes_the_simulator_panic() {
    let good: Value = serde_json::from_str(&busy().sim.snapshot().unwrap()).unwrap();
    let odd = [json!(null), json!(u64::MAX), json!("x"), json!([]), json!({}), json!(0)];
    let (lab, mut loaded, mut refused) = (Lab::new(""), 0, 0);
    for (number, pointer) in pointers(&good, "").iter().enumerate() {
        for value in odd.iter().cycle().skip(number).step_by(3).take(2) {
            let mut snapshot = good.clone();
            *snapshot.pointer_mut(pointer).unwrap() = value.clone();
            if lab.sim.restore(&snapshot.to_string()).is_err() {
                refused += 1;
                continue;
            }
            println!("{pointer} = {value}");
            lab.delete("/admin/rules/hold-a");
            lab.idle();
            lab.get("/v1/nodes/detail");
            lab.sim.snapshot().unwrap();
            loaded += 1;
        }
    }
    assert!(loaded > 100 && refused > 100, "{loaded} loaded and {refused} refused");
}

#[test]
fn a_snapshot_restored_in_a_sandbox_keeps_its_links_there() {
    let lab = Lab::new("{nodes: 1, public_url: 'https://ironic.example'}");
    lab.call("PUT", "/admin/sandboxes/copy", Value::Null).expect(201);
    let snapshot = lab.get("/admin/snapshot").expect(200);
    lab.call("PUT", "/sandboxes/copy/admin/snapshot", snapshot).expect(200);
    let node = lab.get("/sandboxes/copy/v1/nodes/node-0").expect(200);
    assert_eq!(node["provision_state"], json!(ProvisionState::Available));
    let link = node["links"][0]["href"].as_str().unwrap();
    assert!(link.starts_with("https://ironic.example/sandboxes/copy/v1/nodes/"), "{link}");
}

#[test]
fn what_could_not_be_read_back_is_not_saved() {
    let (lab, nested) = (Lab::new(""), (0..123).fold(json!([]), |inner, _| json!([inner])));
    lab.call("POST", "/admin/servers", json!({"bmc": {"address": "a"}, "raid": nested}))
        .expect(201);
    assert!(lab.sim.snapshot().unwrap_err().to_string().contains("nested too deeply"));
}
