//! Clocks, timing profiles and determinism.

use serde_json::json;

use crate::lab::{Lab, NODE};

#[test]
fn the_auto_clock_moves_with_each_reply_and_through_delays() {
    let lab = Lab::new("timing: realistic");
    lab.enroll("a", json!({}));
    lab.run("manage");
    lab.call("PUT", "/admin/clock", json!({"mode": "auto"})).expect(200);
    lab.verb("inspect").expect(202);
    let mut states: Vec<_> =
        (0..12).map(|_| lab.get(NODE).body["provision_state"].take()).collect();
    states.dedup();
    assert_eq!(states, ["inspecting", "inspect wait", "inspecting", "manageable"]);

    let before = lab.sim.now();
    lab.rule(json!({"method": "GET"}), json!({"delay": "1h"}));
    lab.get(NODE).expect(200);
    assert_eq!(lab.sim.now().duration_since(before).as_secs(), 3600);
}

#[test]
fn a_running_clock_cannot_be_advanced() {
    let lab = Lab::new("");
    for mode in ["real", "60x"] {
        assert_eq!(lab.call("PUT", "/admin/clock", json!({"mode": mode})).body["mode"], mode);
        lab.call("POST", "/admin/clock/advance", json!({"by": "1s"})).refused(409, "by itself");
    }
}

#[test]
fn a_deployment_takes_as_long_as_the_profile_says() {
    for (config, millis) in [
        ("timing: instant", 0..1),
        ("timing: fast", 500..1_500),
        ("timing: realistic", 120_000..600_000),
        ("{timing: instant, durations: {write_image: 7s}}", 7_000..7_001),
    ] {
        let lab = Lab::new(config);
        lab.enroll("a", json!({}));
        lab.run("manage");
        lab.run("provide");
        let start = lab.sim.now();
        lab.run("active");
        let taken = lab.sim.now().duration_since(start).as_millis();
        assert!(lab.state() == "active" && millis.contains(&taken), "{config}: {taken}");
    }
}

#[test]
fn the_same_seed_gives_the_same_replies_and_journal() {
    let story = |seed: u64| {
        let lab = Lab::new(&format!("{{seed: {seed}, timing: realistic}}"));
        lab.enroll("a", json!({}));
        ["manage", "inspect", "provide", "active"].iter().for_each(|verb| lab.run(verb));
        [NODE, "/v1/nodes/a/inventory", "/admin/journal"].map(|path| lab.get(path))
    };
    assert_eq!(story(7), story(7));
    assert_ne!(story(7), story(8));
}

#[test]
fn other_traffic_does_not_shift_a_nodes_fate() {
    let finish = |neighbours: &[&str]| {
        let lab = Lab::new("timing: realistic");
        for name in neighbours.iter().chain(&["a"]) {
            lab.enroll(name, json!({}));
            let path = format!("/v1/nodes/{name}/states/provision");
            lab.call("PUT", &path, json!({"target": "manage"})).expect(202);
        }
        lab.idle();
        lab.node()["provision_updated_at"].take()
    };
    assert_eq!(finish(&[]), finish(&["b", "c"]));
}

#[test]
fn work_still_ends_at_the_end_of_time() {
    let lab = Lab::after(&[]);
    (0..90).for_each(|_| lab.advance("100years"));
    lab.rule(json!({"state": "verifying"}), json!({"delay": "100years"}));
    lab.run("manage");
    assert_eq!(lab.state(), "manageable");
}
