//! What each command does to the simulator.

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use super::{Sim, printed};

#[tokio::test]
async fn a_node_is_frozen_in_mid_deployment_and_released() {
    let sim = Sim::start();
    sim.ctl("pause node-0 --step write_image --name hold");
    sim.deploy("node-0").await;
    sim.ctl("advance idle");
    assert_eq!(sim.ctl("wait --rule hold"), "node-0 is in wait call-back\n");
    assert_eq!(
        sim.ctl("nodes"),
        "NAME    STATE           TARGET  POWER  STEP                NOTES              LAST ERROR\n\
         node-0  wait call-back  active  on     deploy.write_image  held by rule hold  -\n\
         node-1  available       -       off    -                   -                  -\n"
    );
    assert_eq!(
        sim.ctl("rules"),
        "ID  NAME  WHEN                             THEN   HITS\n\
         1   hold  node: node-0, step: write_image  pause  1\n"
    );
    assert_eq!(
        sim.ctl("nodes node-0"),
        "NAME    STATE           TARGET  POWER  STEP                NOTES              LAST ERROR\n\
         node-0  wait call-back  active  on     deploy.write_image  held by rule hold  -\n\
         \nHeld by:\n\
         ID  NAME  WHEN                             THEN   HITS\n\
         1   hold  node: node-0, step: write_image  pause  1\n\
         \nServer:\n\
         ID        NODE    POWER  BOOTED  BMC  WIPES  DEPLOYS  IMAGE\n\
         server-0  node-0  on     agent   up   0      1        -\n"
    );
    assert!(!sim.ctl("nodes node-1").contains("Held by"));
    assert!(sim.ctl("nodes node-0 --long").contains("instance_info.image_source"));
    for (filter, name) in [("--held", "node-0"), ("--state available --state active", "node-1")] {
        let nodes = sim.json(&format!("nodes {filter}"))["nodes"].take();
        assert_eq!((&nodes[0]["name"], &nodes[1]), (&json!(name), &Value::Null), "{filter}");
    }

    let entered =
        format!("wait node-0 --state deploying --timeout 10ms --after {}", sim.json("seq"));
    sim.refuses(&entered, 1, &["since entry"]);
    sim.ctl("resume node-0");
    sim.ctl("advance idle");
    sim.ctl(&entered);
    assert_eq!(sim.ctl("wait node-0 --state active --unlocked"), "node-0 is in active\n");
    assert_eq!(sim.json("servers list node-0")["servers"][0]["image"], "http://images.test/os");
    let journal = sim.ctl("journal node-0 --after 1");
    let first = "    2  00:00:00.000  request      node-0  PUT /v1/nodes/node-0/states/provision";
    assert!(journal.starts_with(&format!("{first} (active) -> 202\n")), "{journal}");
    assert!(journal.contains("  node-0  deploying -> active\n"), "{journal}");
}

#[tokio::test]
async fn delays_and_faults_last_until_their_rules_are_removed() {
    let sim = Sim::start();
    sim.ctl("config timing=instant");
    sim.ctl("delay node-0 --by 90s --state deploying --times 1");
    sim.ctl("fail node-0 --step write_image --error 'disk full'");
    sim.deploy("node-0").await;
    sim.ctl("advance 89s");
    assert_eq!(sim.json("nodes node-0")["provision_state"], "deploying");
    assert_eq!(sim.json("advance next")["now"], "2030-01-01T00:01:30Z");
    let saw = ["timed out", "is in deploy failed", "disk full"];
    sim.refuses("wait node-0 --state active --timeout 10ms", 1, &saw);

    sim.ctl("fail --path /v1/ports --status 503 --name busy");
    sim.ctl("fail --method DELETE --drop --applied");
    assert_eq!(sim.ironic("GET", "ports", Value::Null).await, Some(503));
    sim.refuses("wait node-1 --gone --timeout 10ms", 1, &["node-1 is in available"]);
    assert_eq!(sim.ironic("DELETE", "nodes/node-1", Value::Null).await, None);
    assert_eq!(sim.ctl("wait node-1 --gone"), "node-1 is gone\n");

    assert_eq!(sim.json("rules show busy")["hits"], 1);
    sim.ctl("rules remove busy");
    assert_eq!(sim.ironic("GET", "ports", Value::Null).await, Some(200));
    assert_eq!(sim.ctl("rules clear"), "rules removed: 3\n");
    assert_eq!(sim.json("rules"), json!({"rules": []}));
}

#[test]
fn settings_servers_and_the_clock_are_changed_and_reset() {
    let sim = Sim::start();
    let settings = sim.json("config max_version=1.110 durations.agent_boot=15s");
    assert_eq!(settings["durations"], json!({"agent_boot": "15s"}));
    assert_eq!(sim.json("openapi ironic")["info"]["version"], "1.110");
    assert_eq!(sim.json("openapi ironic --at 1.89")["info"]["version"], "1.89");
    assert!(sim.json("openapi admin")["paths"]["/admin/wait"].is_object());

    sim.ctl("servers add id=rack-1 bmc.address=ipmi://bmc.test 'disks=[{name: a, size_gb: 9}]'");
    sim.ctl("servers set rack-1 bmc.reachable=false");
    let shown = sim.ctl("servers show rack-1");
    let words: Vec<_> = shown.split_whitespace().collect();
    assert!(words.join(" ").contains("bmc.reachable false"), "{shown}");
    assert!(shown.contains("[{name: a, rotational: false, size_gb: 9}]"), "{shown}");
    assert_eq!(sim.json("servers reset rack-1")["bmc"]["reachable"], true);
    assert_eq!(sim.json("servers set node-1 power=on")["id"], "server-1");

    sim.ctl("restart --database lose");
    assert_eq!(sim.json("nodes"), json!({"nodes": []}));
    assert_eq!(sim.json("clock 60x")["mode"], "60x");
    sim.refuses("advance 1s", 1, &["clock"]);
    sim.ctl("reset");
    assert_eq!(sim.ctl("nodes").lines().count(), 3);
    assert_eq!(sim.json("config")["max_version"], "1.115");
}

#[test]
fn a_snapshot_is_private_and_goes_into_a_sandbox() {
    let sim = Sim::start();
    let file = sim.folder.path().join("lab.json");
    sim.ctl("pause node-1 --name kept");
    sim.ctl("snapshot save lab.json");
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    let saved = std::fs::read_to_string(&file).unwrap();
    assert_eq!(sim.ctl("snapshot save -").trim(), saved.trim());
    sim.refuses("snapshot save lab.json --sandbox absent", 2, &["absent"]);
    assert_eq!(std::fs::read_to_string(&file).unwrap(), saved);

    sim.ctl("reset");
    sim.ctl("snapshot restore lab.json");
    assert_eq!(sim.json("rules")["rules"][0]["name"], "kept");

    std::fs::write(sim.folder.path().join("lab.yaml"), "\u{feff}nodes: 5\r\n").unwrap();
    let url = sim.ctl("sandboxes create one --config lab.yaml");
    assert_eq!(url, format!("{}/sandboxes/one\n", sim.url));
    for place in
        ["--sandbox one".into(), format!("--url {url}"), format!("--url {}/v1/", url.trim())]
    {
        assert_eq!(sim.ctl(&format!("nodes {place}")).lines().count(), 6, "{place}");
        assert_eq!(sim.json(&format!("sandboxes {place}"))["sandboxes"][0]["name"], "one");
        assert_eq!(sim.ctl(&format!("ui {place}")), format!("{}/admin/ui\n", url.trim()));
    }
    let mut restore = sim.command("snapshot restore - --sandbox one");
    printed(restore.stdin(std::fs::File::open(&file).unwrap()), 0);
    assert_eq!(sim.json("rules --sandbox one")["rules"][0]["name"], "kept");
    sim.ctl("sandboxes remove one");
    assert_eq!(sim.json("sandboxes"), json!({"sandboxes": []}));
}

#[test]
fn a_sandbox_inherits_what_neither_its_lab_nor_its_arguments_give() {
    let sim = Sim::start();
    sim.ctl("sandboxes create one --config slow-bmc nodes=1 durations.verify=1s");
    assert_eq!(sim.json("clock --sandbox one")["mode"], "manual");
    assert_eq!(sim.ctl("nodes --sandbox one").lines().count(), 2);
    let durations = sim.json("config --sandbox one")["durations"].take();
    assert_eq!([&durations["verify"], &durations["power"]], ["1s", "20s"]);

    std::fs::write(sim.folder.path().join("lab.yaml"), "clock: real").unwrap();
    sim.ctl("sandboxes create two --config lab.yaml");
    assert_eq!(sim.json("clock --sandbox two")["mode"], "real");
    sim.refuses("sandboxes create three clock=sundial", 2, &["clock", "manual"]);
}

#[test]
fn bad_input_gets_one_line_and_changes_nothing() {
    let sim = Sim::start();
    let before = sim.ctl("snapshot save -");
    std::fs::write(sim.folder.path().join("junk.json"), "{}").unwrap();
    let cases: [(&str, &[&str]); 12] = [
        ("pause", &["node", "state", "path"]),
        ("pause --step write_imag", &["write_imag", "write_image"]),
        ("fail --state cleaning --status 503", &["requests"]),
        ("resume nobody", &["nobody"]),
        ("resume ../reset?", &["../reset?"]),
        ("nodes ..", &["not a name"]),
        ("rules remove ''", &["not a name"]),
        ("config timing=instant max_limit=lots", &["max_limit"]),
        ("wait", &["node"]),
        ("snapshot restore absent.json", &["absent.json"]),
        ("snapshot restore junk.json", &["snapshot"]),
        ("snapshot save absent/lab.json", &["cannot write absent/lab.json"]),
    ];
    for (line, mentions) in cases {
        sim.refuses(line, 2, mentions);
    }
    for (line, mention) in [
        ("pause --state napping", "wait call-back"),
        ("pause node-0 --probability NaN", "from 0 to 1"),
        ("advance soon", "next or idle"),
        ("fail node-0", "--error"),
    ] {
        let message = printed(&mut sim.command(line), 2);
        assert!(message.contains(mention), "{line}: {message}");
    }
    assert_eq!(sim.ctl("snapshot save -"), before);
}
