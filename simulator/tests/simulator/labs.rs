//! Labs: nodes in given states, the bundled files, and files as people save them.

use pyrite_api_spec::ProvisionState;
use pyrite_api_spec::admin::Counters;
use pyrite_simulator::process::LABS;
use pyrite_simulator::{Simulator, load_config, parse_config};
use serde_json::{Value, json};
use strum::VariantArray;

use crate::lab::{IMAGE, Lab, assert_has};

fn bundled(name: &str) -> Lab {
    Lab::new(LABS.iter().find(|(own, _)| *own == name).unwrap().1)
}

fn refusal(config: &str) -> String {
    parse_config(config).and_then(Simulator::new).err().unwrap().to_string()
}

#[test]
fn a_node_can_start_in_almost_any_state() {
    let beyond = ["clean hold", "deploy hold", "service hold", "unrescuing", "unrescue failed"];
    for &state in ProvisionState::VARIANTS {
        let config = format!("{{agent_rescue: true, fleet: [{{name: a, state: {state}}}]}}");
        if beyond.contains(&state.into()) {
            assert!(refusal(&config).contains("is not one of enroll"), "{state}");
            continue;
        }
        let lab = Lab::new(&config);
        assert_eq!(
            (lab.server().counters, lab.sim.journal_after(0)),
            (Counters::default(), vec![])
        );
        lab.advance("1h");
        let row = lab.get("/admin/nodes").expect(200)["nodes"][0].take();
        let held_by = if state.is_transient() { json!([1]) } else { json!([]) };
        assert_has(
            &row,
            json!({"provision_state": state, "held": state.is_transient(), "held_by": held_by}),
        );
        lab.call("POST", "/admin/nodes/a/resume", Value::Null).expect(200);
        lab.idle();
        assert!(!lab.sim.node("a").unwrap().state.is_transient(), "{state}");
    }
}

#[test]
fn the_mixed_fleet_is_as_its_file_says() {
    let lab = bundled("mixed-fleet");
    assert_eq!(lab.sim.nodes().len(), 10);
    let inventory = lab.get("/v1/nodes/storage/inventory").expect(200)["inventory"].take();
    assert_eq!(
        (&inventory["cpu"]["count"], &inventory["disks"][1]["rotational"]),
        (&json!(64), &json!(true))
    );
    assert_eq!(lab.get("/v1/ports?node=storage").body["ports"].as_array().unwrap().len(), 2);
    assert_eq!(lab.sim.server("storage").unwrap().id, "rack-1");
    assert_eq!(lab.sim.server("worker-1").unwrap().image.unwrap(), "http://images.test/os.qcow2");
    assert_eq!(lab.get("/v1/nodes/worker-1").body["resource_class"], "worker");
    assert!(lab.sim.node("broken").unwrap().last_error.unwrap().ends_with("disk full"));
    assert_eq!(lab.get("/v1/nodes/dirty").body["maintenance_reason"], "waiting for a new disk");

    lab.call("PUT", "/v1/nodes/spare-2/states/provision", json!({"target": "active"})).expect(202);
    assert_eq!(lab.sim.node("spare-2").unwrap().state, ProvisionState::Deploying);
    lab.idle();
    assert_eq!(lab.sim.node("spare-2").unwrap().state, ProvisionState::Active);
}

#[test]
fn a_node_gets_the_driver_and_login_of_its_server() {
    let lab = Lab::new(
        "{servers: [{id: s, bmc: {address: 'ipmi://[2001:db8::1]:6230', password: hunter2}}],
          fleet: [{name: a, server: s, state: active}]}",
    );
    assert_eq!((lab.node()["driver"].take(), lab.server().id), (json!("ipmi"), "s".to_owned()));
}

#[test]
fn a_mistake_in_a_fleet_names_its_place() {
    for (config, cause) in [
        ("nodes: [{name: a}]", "under `fleet`"),
        ("fleet: [{name: café}]", "fleet[0].name: \"café\""),
        ("fleet: [{name: a}, {name: a}]", "fleet[1].name"),
        ("fleet: [{name: a, error: x}]", "fleet[0].error"),
        ("fleet: [{name: a, fields: {colour: red}}]", "colour"),
        ("fleet: [{name: a, count: 4000000000}]", "at most"),
        ("fleet: [{name: a, state: rescue}]", "fleet[0].state"),
        ("{profile: fake, fleet: [{name: a, state: clean wait}]}", "not clean wait"),
    ] {
        assert!(refusal(config).contains(cause), "{}", refusal(config));
    }
}

#[test]
fn the_slow_bmc_is_slow_and_the_conductor_overloaded() {
    let lab = bundled("slow-bmc");
    lab.call("PUT", "/v1/nodes/node-0/states/power", json!({"target": "power on"})).expect(202);
    lab.advance("19s");
    assert!(lab.sim.node("node-0").unwrap().locked);
    drop(lab.held("GET", "/v1/nodes/node-1/management/boot_device", Value::Null));

    let lab = bundled("overloaded-conductor");
    let manage = |n| {
        lab.held(
            "PUT",
            &format!("/v1/nodes/node-{n}/states/provision"),
            json!({"target": "manage"}),
        )
    };
    (0..40).for_each(|number| drop(manage(number % 10)));
    lab.advance("1s");
    let statuses: Vec<_> =
        lab.journal("", "request").iter().map(|it| it["status"].clone()).collect();
    assert!(statuses.contains(&json!(503)) && statuses.contains(&json!(202)), "{statuses:?}");
}

/// What baremetal-operator's tests of firmware ask of Ironic and of the BMC.
#[test]
fn the_upstream_lab_has_what_that_suite_expects() {
    const RESET: &str = "/redfish/v1/Systems/bmo-e2e-0/BIOS/Actions/Bios.ResetBios";
    let lab = bundled("upstream-e2e");
    lab.call("POST", RESET, Value::Null).expect(204);
    let bmc = json!({
        "redfish_address": "http://192.168.222.1:8000",
        "redfish_system_id": "/redfish/v1/Systems/bmo-e2e-0",
        "redfish_username": "admin",
        "redfish_password": "password",
    });
    let image = json!({"image_source": IMAGE, "image_checksum": "abc", "root_device": {"name": "/dev/vda"}});
    lab.enroll("a", json!({"driver_info": bmc, "instance_info": image}));
    lab.run("manage");
    let inspect_by = |interface: &str| {
        let patch = json!([{"op": "add", "path": "/inspect_interface", "value": interface}]);
        lab.call("PATCH", "/v1/nodes/a", patch).expect(200);
        lab.verb("inspect").expect(202);
    };
    // The suite tells that no agent ran by what the inventory lacks.
    inspect_by("redfish");
    lab.idle();
    let inventory = lab.get("/v1/nodes/a/inventory").expect(200)["inventory"].take();
    assert_eq!(inventory["interfaces"][0]["mac_address"], "00:60:2f:31:81:01");
    assert!(
        inventory["hostname"].is_null() && inventory["interfaces"][0]["ipv4_address"].is_null()
    );
    inspect_by("agent");
    lab.advance("15s");
    assert_eq!(lab.state(), "inspect wait");
    lab.idle();

    let setting =
        |name: &str| lab.get(&format!("/v1/nodes/a/bios/{name}")).body[name]["value"].take();
    assert_eq!(
        ["ProcTurboMode", "EmbeddedSata", "SerialNumber"].map(setting),
        ["Enabled", "Raid", "QPX12345"]
    );
    let clean = |interface: &str, step: &str, settings: Value| {
        let step = json!({"interface": interface, "step": step, "args": {"settings": [settings]}});
        lab.provision(json!({"target": "clean", "clean_steps": [step]})).expect(202);
        lab.idle();
    };
    clean("bios", "apply_configuration", json!({"name": "EmbeddedSata", "value": "Ata"}));
    assert_eq!(setting("EmbeddedSata"), "Ata");
    lab.call("POST", RESET, Value::Null).expect(204);
    assert_eq!(lab.server().bios["EmbeddedSata"].as_deref(), Some("Raid"));
    for version in ["1.1.0", "1.2.0"] {
        clean(
            "firmware",
            "update",
            json!({"component": "bios", "url": "http://a.test/bios-update.bin"}),
        );
        assert_eq!(lab.server().firmware["bios"], version);
    }
    ["provide", "active"].into_iter().for_each(|verb| lab.run(verb));
    assert_eq!(lab.state(), "active");

    lab.get(RESET).expect(405);
    lab.call("POST", &RESET.replace("e2e-0", "e2e-9"), Value::Null).expect(404);
    lab.call("PATCH", "/admin/servers/bmo-e2e-0", json!({"bmc": {"reachable": false}})).expect(200);
    lab.call("POST", RESET, Value::Null).expect(503);
}

#[test]
fn a_file_reads_the_same_however_it_was_saved_or_the_cause_is_named() {
    const CLEAN: &str = "timing: instant\nfleet:\n  - name: a\n    maintenance: Zoë's café\n";
    let folder = tempfile::tempdir().unwrap();
    let load = |bytes: &[u8]| {
        std::fs::write(folder.path().join("lab.yaml"), bytes).unwrap();
        load_config(folder.path().join("lab.yaml"))
    };
    let marked = format!("\u{feff}{}", CLEAN.replace('\n', "\r\n"));
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| {
        text.encode_utf16().flat_map(bytes).collect::<Vec<_>>()
    };
    for bytes in [
        marked.clone().into_bytes(),
        CLEAN.replace('\n', "\r").into_bytes(),
        CLEAN.replace('\n', " \t\n").into_bytes(),
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
    ] {
        assert_eq!(load(&bytes), Ok(parse_config(CLEAN).unwrap()));
    }
    for (bytes, cause) in [
        (CLEAN.chars().map(|letter| letter as u8).collect(), "line 4 is not in UTF-8"),
        (utf16(CLEAN, u16::to_le_bytes), "save the file as UTF-8"),
        (CLEAN.replace("  ", "\t").into_bytes(), "line 3 is indented with a tab"),
        (CLEAN.replace("g: i", "g:\u{a0}i").into_bytes(), "line 1 has a no-break"),
        (CLEAN.replace("timing", "Timing").into_bytes(), "letter case matters: write timing"),
        (CLEAN.replace("instant", "INSTANT").into_bytes(), "letter case matters: write instant"),
        (format!("{CLEAN}nodes: '2'").into_bytes(), "nodes: must be a whole number"),
        (format!("{CLEAN}    count: '2'").into_bytes(), "whole number, without quotes"),
        (b"// A lab\n{}".to_vec(), "line 1 begins with //"),
    ] {
        let error = load(&bytes).unwrap_err().to_string();
        assert!(error.contains(cause) && error.contains("lab.yaml"), "{error}");
    }
    assert!(load_config("slow").unwrap_err().to_string().contains("slow-bmc"));
    assert_eq!(load_config("Slow-BMC"), Ok(load_config("slow-bmc").unwrap()));
}
