//! Labs, snapshots, scenarios and annotations.

use proptest::prelude::*;
use proptest::sample::select;
use pyrite_api_spec::admin::{ClockMode, Config};
use pyrite_scenario::{Outcome, Scenario, play};
use pyrite_simulator::process::LABS;
use pyrite_simulator::{Simulator, parse_config};
use serde_json::json;

use super::requests::{lab, send};
use super::{config, edited};

const SCENARIOS: [&str; 3] = [
    include_str!("../../../scenario/library/forced-detach.yaml"),
    include_str!("../../../scenario/library/operator-crash.yaml"),
    include_str!("../../../scenario/library/claim-race.yaml"),
];
const ANNOTATIONS: [(&str, &str); 5] = [
    ("baremetalhost.metal3.io/detached", r#"{"force": true, "deleteAction": "delay"}"#),
    ("baremetalhost.metal3.io/status", r#"{"errorCount": 1, "provisioning": {"state": "ready"}}"#),
    ("inspect.metal3.io", "disabled"),
    ("inspect.metal3.io/hardwaredetails", r#"{"ramMebibytes": 4096, "nics": [{"name": "a"}]}"#),
    ("reboot.metal3.io", r#"{"mode": "hard", "force": true}"#),
];

/// A world with a rule, a timer, and one node in mid-operation.
fn busy_snapshot() -> String {
    let (sim, verb) = (lab(), "v1/nodes/node-0/states/provision");
    let rule = r#"{"when": {"state": "inspect wait"}, "then": {"delay": "1m"}}"#;
    assert_eq!(send(&sim, ["POST", "admin/rules", "latest"], rule).unwrap().0, 201);
    for target in ["manage", "inspect"] {
        let body = json!({"target": target}).to_string();
        assert_eq!(send(&sim, ["PUT", verb, "latest"], &body).unwrap().0, 202);
        send(&sim, ["POST", "admin/clock/advance", "latest"], r#"{"by": "10s"}"#).unwrap();
    }
    sim.snapshot().unwrap()
}

/// The world does its remaining work, and can then be saved and loaded.
fn check_usable(sim: &Simulator) {
    for _ in 0..1000 {
        let Some(deadline) = sim.next_deadline() else { break };
        sim.advance_to(deadline);
    }
    lab().restore(&sim.snapshot().unwrap()).unwrap();
}

fn annotation() -> impl Strategy<Value = (&'static str, String)> {
    select(&ANNOTATIONS[..]).prop_flat_map(|(name, value)| (Just(name), edited([value])))
}

proptest! {
    #![proptest_config(config(100))]

    #[test]
    fn labs(text in edited(LABS.map(|(_, text)| text))) {
        let Ok(config) = parse_config(&text) else { return Ok(()) };
        // A larger fleet is sound, and only slow.
        let size = config.fleet.iter().map(|group| u64::from(group.count.unwrap_or(1)));
        prop_assume!(size.sum::<u64>() + u64::from(config.nodes) < 100);
        if let Ok(sim) = Simulator::new(Config { clock: ClockMode::Manual, ..config }) {
            check_usable(&sim);
        }
    }

    #[test]
    fn a_snapshot_is_loaded_whole_or_not_at_all(text in edited([busy_snapshot()])) {
        let sim = lab();
        let before = sim.snapshot().unwrap();
        match sim.restore(&text) {
            Ok(()) => check_usable(&sim),
            Err(_) => prop_assert_eq!(sim.snapshot().unwrap(), before),
        }
    }

    #[test]
    fn a_scenario_is_refused_by_name_or_keeps_the_promises(text in edited(SCENARIOS)) {
        match Scenario::parse("edited.yaml", &text) {
            Ok(scenario) => if let Outcome::Failed(failure) = play(&scenario).outcome {
                prop_assert!(failure.promise.is_none(), "{failure:?}");
            },
            Err(error) => prop_assert!(error.to_string().starts_with("edited.yaml:"), "{error}"),
        }
    }
}

proptest! {
    #![proptest_config(config(25))]

    #[test]
    fn no_annotation_wipes_a_provisioned_server((name, value) in annotation()) {
        let story = json!({"steps": [
            {"host": {"name": "a", "image": true}},
            {"wait": {"host": "a", "status": {"provisioning": {"state": "provisioned"}}}},
            {"annotate": {"host": "a", "with": {name: value}}},
            {"settle": {}},
            {"expect": {"server": "a", "counters": {"wipes": 1, "deploys": 1}}},
        ]});
        // YAML wants a byte-order mark escaped.
        let story = story.to_string().replace('\u{feff}', "\\ufeff");
        prop_assert_eq!(play(&Scenario::parse("a.json", &story).unwrap()).outcome, Outcome::Passed);
    }
}
