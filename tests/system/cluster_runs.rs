//! `pyrite run --cluster --namespace`: what it reports, and that it leaves no trace.

use reqwest::Method;
use serde_json::{Value, json};

use crate::sim::security::furnish;
use crate::support::{
    ClusterRun, DETACHED, Lab, Namespace, Simulator, assert_contains, items, text,
};

const HELD_IN_DEPLOYMENT: &str = r#"
name: held
ironic: {max_version: "1.109", durations: {power: 1ms}}
steps:
  - host: {name: paused, image: true}
  - host: {name: delayed, image: true}
  - wait: {host: paused, status: {provisioning: {state: provisioned}}}
  - wait: {host: delayed, status: {provisioning: {state: provisioned}}}
  - annotate: {host: paused, with: {baremetalhost.metal3.io/paused: ""}}
  - patch: {host: paused, metadata: {finalizers: [baremetalhost.metal3.io, example.com/mine]}}
  - annotate: {host: delayed, with: {baremetalhost.metal3.io/detached: '{"deleteAction":"delay"}'}}
  - delete: {host: delayed}
  - apply: {kind: ConfigMap, metadata: {name: extra, finalizers: [example.com/mine]}}
  - rule: {when: {state: wait call-back}, then: {pause: true}}
  - host: {name: held, image: true}
  - wait: {node: held, state: wait call-back}
"#;

fn start(lab: &Lab, arguments: &[&str], file: Option<&str>) -> ClusterRun {
    let arguments = [arguments, &["--namespace", &lab.namespace.name]].concat();
    ClusterRun::start(&lab.simulator, &arguments, file)
}

/// Plays one file, and gives the exit status and the report.
async fn play(lab: &Lab, arguments: &[&str], file: &str) -> (i32, Value) {
    let (status, mut reports) = start(lab, arguments, Some(file)).finish().await;
    (status, reports[0].take())
}

async fn traces(lab: &Lab) -> Value {
    json!({"objects": lab.namespace.contents().await, "simulator": lab.simulator.traces().await})
}

#[tokio::test]
async fn runs_repeat_and_leave_the_hosts_and_rules_of_others_alone() {
    let lab = Lab::start().await;
    let theirs = lab.provisioned_host("theirs").await;
    lab.simulator
        .rule(json!({"name": "hold", "when": {"node": "x~*"}, "then": {"pause": true}}))
        .await;
    let (rules, writes) = (lab.simulator.get("rules").await, lab.simulator.writes(&theirs).await);

    let twice = ["forced-detach", "wait-for-deletion", "forced-detach", "wait-for-deletion"];
    let (status, reports) = start(&lab, &twice, None).finish().await;
    let outcomes: Vec<_> = items(&reports).iter().map(|report| text(&report["outcome"])).collect();
    assert_eq!((status, &outcomes[..]), (0, &["passed"; 4][..]), "{reports:#}");
    assert!(!reports.to_string().contains("theirs"), "{reports:#}");

    assert_eq!(lab.simulator.get("rules").await, rules);
    assert_eq!(lab.simulator.writes(&theirs).await, writes);
    assert_eq!(lab.simulator.traces().await["nodes"], json!([theirs.node]));
    assert_eq!(theirs.read().await["metadata"]["annotations"][DETACHED], Value::Null);
}

#[tokio::test]
async fn a_rule_that_names_no_node_catches_only_those_of_the_run() {
    let lab = Lab::start().await;
    let file = format!("{HELD_IN_DEPLOYMENT}  - wait: {{host: held, gone: true}}\n");
    let run = start(&lab, &[], Some(&file));
    let held = format!("{}~held", lab.namespace.name);
    lab.simulator.wait(&[("node", &held), ("state", "wait call-back")]).await;

    // It comes after the run has looked around, and into the very same namespace.
    let theirs = lab.provisioned_host("theirs").await;
    run.interrupt();
    assert_eq!(run.finish().await.0, 1);
    assert_eq!(lab.simulator.traces().await["nodes"], json!([theirs.node]));
}

#[tokio::test]
async fn a_failed_run_says_where_and_puts_everything_back() {
    let lab = Lab::start().await;
    let before = traces(&lab).await;
    let file = format!("{HELD_IN_DEPLOYMENT}  - expect: {{node: held, state: active}}\n");
    let (status, report) = play(&lab, &[], &file).await;
    assert_eq!(status, 1);
    assert_contains(&report, json!({"outcome": "failed", "line": 17}));
    assert!(text(&report["seen"]).contains("is in wait call-back"), "{report:#}");
    assert!(!report.to_string().contains("by force"), "{report:#}");
    assert_eq!(traces(&lab).await, before);
}

#[tokio::test]
async fn an_interrupted_run_puts_everything_back_even_without_an_operator() {
    let mut lab = Lab::start().await;
    let before = traces(&lab).await;
    let file = format!("{HELD_IN_DEPLOYMENT}  - wait: {{host: held, gone: true}}\n");
    let run = start(&lab, &[], Some(&file));
    let held = format!("{}~held", lab.namespace.name);
    lab.simulator.wait(&[("node", &held), ("state", "wait call-back")]).await;
    lab.operator.kill().await;

    run.interrupt();
    let (status, reports) = run.finish().await;
    assert_eq!(status, 1);
    assert!(text(&reports[0]["seen"]).starts_with("interrupted"), "{reports:#}");
    assert_eq!(traces(&lab).await, before);
}

#[tokio::test]
async fn a_wait_ends_by_its_time_out() {
    let lab = Lab::start().await;
    let file = "{name: t, steps: [{host: {name: a}}, {wait: {host: a, gone: true}}]}";
    let (status, report) = play(&lab, &["--timeout", "100ms"], file).await;
    assert_eq!(status, 1);
    assert!(text(&report["seen"]).starts_with("after 100ms, the host is in state"), "{report:#}");
}

#[tokio::test]
async fn a_passing_state_ends_a_wait_and_breaks_a_never() {
    let lab = Lab::start().await;
    let file = "
name: passing
steps:
  - host: {name: a, image: true}
  - wait: {node: a, state: active}
  - wait: {host: a, status: {provisioning: {state: inspecting}}}
  - wait: {host: a, status: {provisioning: {state: provisioned}}}
  - never: {host: a, status: {provisioning: {state: powering off before delete}}}
  - delete: {host: a}
  - wait: {node: a, state: deleting}
  - wait: {host: a, gone: true}
";
    let (status, report) = play(&lab, &[], file).await;
    assert_eq!(status, 1);
    assert_contains(&report, json!({"outcome": "failed", "line": 8, "seen": "it came to hold"}));
}

#[tokio::test]
async fn a_deletion_and_a_detach_that_follows_it_are_one_change() {
    let lab = Lab::start().await;
    let file = "
name: late-detach
steps:
  - host: {name: a, image: true}
  - wait: {host: a, status: {provisioning: {state: provisioned}}}
  - delete: {host: a}
  - annotate: {host: a, with: {baremetalhost.metal3.io/detached: ''}}
  - wait: {host: a, gone: true}
  - expect: {server: a, power: 'on', image: true, counters: {wipes: 1}}
  - expect: {server: a, power: 'off', pyrite_only: true}
";
    let (status, report) = play(&lab, &["--skip-pyrite-only"], file).await;
    assert_eq!((status, text(&report["outcome"])), (0, "passed"), "{report:#}");
    assert_contains(&play(&lab, &[], file).await.1, json!({"outcome": "failed", "line": 10}));
}

#[tokio::test]
async fn erasing_a_provisioned_host_unasked_breaks_a_promise() {
    let lab = Lab::start().await;
    let file = "
name: betrayed
steps:
  - host: {name: a, image: true}
  - wait: {host: a, status: {provisioning: {state: provisioned}}}
  - host: {name: ready}
  - wait: {host: a, gone: true}
";
    let run = start(&lab, &[], Some(file));
    let node = |host| format!("{}~{host}", lab.namespace.name);
    lab.simulator.wait(&[("node", &node("ready"))]).await;
    // Stands in for a faulty operator.
    let route = format!("nodes/{}/states/provision", node("a"));
    lab.simulator.ironic(Method::PUT, &route, Some(json!({"target": "deleted"}))).await;

    let (status, reports) = run.finish().await;
    assert_eq!(status, 1);
    assert_contains(
        &reports[0],
        json!({"promise": "P3", "seen": "Ironic accepted `deleted` for a"}),
    );
    let unchecked: Vec<_> = items(&reports[0]["unchecked"]).iter().map(|it| text(&it[0])).collect();
    assert_eq!(
        unchecked,
        ["P1", "P2", "P3", "P4", "P5", "P6", "P7", "P12", "P13", "P14", "P15", "P16"]
    );
}

#[tokio::test]
async fn switching_off_the_server_of_a_detached_host_breaks_a_promise() {
    let lab = Lab::start().await;
    let file = r#"
steps:
  - host: {name: a, image: true}
  - wait: {host: a, status: {provisioning: {state: provisioned}, poweredOn: true}}
  - rule: {name: kept, when: {node: a, method: DELETE}, then: {pause: true}}
  - annotate: {host: a, with: {baremetalhost.metal3.io/detached: ""}}
  - wait: {rule: kept}
  - host: {name: ready}
  - wait: {host: a, gone: true}
"#;
    let run = start(&lab, &[], Some(file));
    let node = |host| format!("{}~{host}", lab.namespace.name);
    lab.simulator.wait(&[("node", &node("ready"))]).await;
    // Stands in for a faulty operator.
    let route = format!("nodes/{}/states/power", node("a"));
    lab.simulator.ironic(Method::PUT, &route, Some(json!({"target": "power off"}))).await;

    let (status, reports) = run.finish().await;
    assert_eq!(status, 1);
    let seen = "Ironic accepted `power off` for a";
    assert_contains(&reports[0], json!({"promise": "P1", "seen": seen}));
}

#[tokio::test]
async fn a_node_that_outlives_its_host_breaks_a_promise_before_it_is_cleared_away() {
    let lab = Lab::start().await;
    let file = "
steps:
  - host: {name: a, annotations: {baremetalhost.metal3.io/paused: ''}}
  - host: {name: ready}
  - wait: {node: a, state: enroll}
  - delete: {host: a}
  - wait: {host: a, gone: true}
";
    let run = start(&lab, &[], Some(file));
    let node = |host| format!("{}~{host}", lab.namespace.name);
    lab.simulator.wait(&[("node", &node("ready"))]).await;
    // Stands in for an operator that forgets a node.
    let forgotten = json!({"name": node("a"), "driver": "redfish"});
    lab.simulator.ironic(Method::POST, "nodes", Some(forgotten)).await;

    let (status, reports) = run.finish().await;
    assert_eq!(status, 1);
    let seen = r#"a is gone, but its node is "enroll""#;
    assert_contains(&reports[0], json!({"promise": "P4", "seen": seen}));
}

#[tokio::test]
async fn a_run_that_cannot_be_played_changes_nothing() {
    let (namespace, simulator) =
        (Namespace::create().await, Simulator::start(&["--nodes", "1"]).await);
    namespace.secret("worker-0-bmc", json!({"username": "theirs"})).await;
    let before = (namespace.contents().await, simulator.traces().await);
    let start = |name| ClusterRun::start(&simulator, &[name, "--namespace", &namespace.name], None);

    let (status, reports) = start("operator-crash").finish().await;
    assert_eq!((status, text(&reports[0]["outcome"])), (0, "skipped"));
    let (_, reports) = start("ironic-loses-database").finish().await;
    assert!(text(&reports[0]["reason"]).contains("others' nodes, such as node-0"), "{reports:#}");
    let refusal = start("forced-detach").refusal().await;
    assert!(refusal.contains("worker-0-bmc exists already"), "{refusal}");
    let both = ["operator-crash", "forced-detach", "--namespace", &namespace.name];
    let (status, reports) = ClusterRun::start(&simulator, &both, None).finish().await;
    assert_eq!((status, text(&reports[0]["outcome"])), (2, "skipped"), "earlier reports are kept");
    assert_eq!((namespace.contents().await, simulator.traces().await), before);
}

#[tokio::test]
async fn a_url_that_is_not_the_simulator_s_is_bad_usage() {
    let mut simulator = Simulator::start(&[]).await;
    let elsewhere = format!("{}/elsewhere", simulator.url);
    for (url, advice) in [(&*elsewhere, "give --sim the URL"), ("6385", "--sim takes a URL")] {
        simulator.url = url.into();
        let refusal = ClusterRun::start(&simulator, &["lifecycle"], None).refusal().await;
        assert!(refusal.contains(advice) && refusal.lines().count() == 1, "{refusal}");
    }
}

#[tokio::test]
async fn the_admin_token_is_asked_for_and_then_shown() {
    let token = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&token, "open-sesame-0123456789").unwrap();
    let path = token.path().to_str().unwrap();
    let (namespace, simulator) =
        (Namespace::create().await, Simulator::start(&["--admin-token-file", path]).await);
    let file = "
steps:
  - rule: {name: hold, when: {state: cleaning}, then: {pause: true}}
  - host: {name: a}
  - never: {rule: hold, hits: 2}
  - wait: {host: a, gone: false}
  - unrule: hold
  - wait: {host: a, gone: false}
";
    let start = |flags: &[&str]| {
        ClusterRun::start(
            &simulator,
            &[flags, &["--namespace", &namespace.name]].concat(),
            Some(file),
        )
    };
    assert!(start(&[]).refusal().await.contains("--token-file"));
    let (status, reports) = start(&["--token-file", path]).finish().await;
    assert_eq!((status, text(&reports[0]["outcome"])), (0, "passed"), "{reports:#}");
}

#[tokio::test]
async fn a_private_authority_a_client_certificate_and_a_login_are_used() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name).display().to_string();
    let client = furnish(folder.path()).issue("client").pem();
    for (name, text) in [("client.pem", &*client), ("login", "\u{feff}zoë:pässword\r\n")] {
        std::fs::write(path(name), text).unwrap();
    }
    let flags = |pairs: &[(&str, &str)]| -> Vec<_> {
        pairs.iter().map(|(flag, file)| format!("--{flag}={}", path(file))).collect()
    };
    let secured = flags(&[
        ("tls-cert", "tls.crt"),
        ("tls-key", "tls.key"),
        ("client-ca", "ca.crt"),
        ("htpasswd", "htpasswd"),
        ("admin-token-file", "token"),
    ]);
    let simulator = Simulator::start(&secured.iter().map(|it| &**it).collect::<Vec<_>>()).await;
    let namespace = Namespace::create().await;
    let shown = flags(&[
        ("ca", "ca.crt"),
        ("cert", "client.pem"),
        ("token-file", "token"),
        ("login-file", "login"),
    ]);
    let start = |count: usize| {
        let shown = shown[..count].iter().map(|it| &**it);
        let arguments: Vec<_> = shown.chain(["--namespace", &namespace.name]).collect();
        ClusterRun::start(
            &simulator,
            &arguments,
            Some("steps: [restart: {}, host: {name: a}, wait: {host: a, gone: false}]"),
        )
    };
    assert!(start(3).refusal().await.contains("--login-file"));
    let (status, reports) = start(4).finish().await;
    assert_eq!((status, text(&reports[0]["outcome"])), (0, "passed"), "{reports:#}");
}
