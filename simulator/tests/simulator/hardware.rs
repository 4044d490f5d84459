//! Servers as people have them: whole inventories, BIOS registries, models, and RAID that must fit.

use pyrite_simulator::process::MODELS;
use pyrite_simulator::{Simulator, load_config, parse_config};
use serde_json::{Value, json};

use crate::agent::{MAC, hand_in, waiting};
use crate::lab::{Lab, NODE, assert_has};

const INVENTORY: &str = "/v1/nodes/a/inventory";

fn registry() -> Value {
    json!([
        {"name": "ProcCStates", "value": "Enabled", "attribute_type": "Enumeration",
         "allowable_values": ["Enabled", "Disabled", "Autonomous"]},
        {"name": "Delay", "value": "60", "attribute_type": "Integer", "lower_bound": 60, "upper_bound": 600},
        {"name": "Serial", "value": "X1", "attribute_type": "String", "read_only": true},
        {"name": "BootURI", "value": null, "attribute_type": "String", "max_length": 4},
    ])
}

fn with(hardware: Value) -> Lab {
    Lab::new(
        &json!({"fleet": [{"name": "a", "state": "manageable", "hardware": hardware}]}).to_string(),
    )
}

fn clean(lab: &Lab, interface: &str, step: &str, args: Value) -> String {
    let steps = json!([{"interface": interface, "step": step, "args": args}]);
    lab.provision(json!({"target": "clean", "clean_steps": steps})).expect(202);
    lab.idle();
    lab.state()
}

#[test]
fn a_bios_takes_what_its_registry_allows_and_nothing_else() {
    for (name, value, is_taken) in [
        ("ProcCStates", "Autonomous", true),
        ("ProcCStates", "Sometimes", false),
        ("Delay", "600", true),
        ("Delay", "601", false),
        ("Serial", "X2", false),
        ("BootURI", "abcd", true),
        ("BootURI", "abcde", false),
    ] {
        let lab = with(json!({"bios_registry": registry()}));
        let settings = json!({"settings": [{"name": name, "value": value}]});
        let state = clean(&lab, "bios", "apply_configuration", settings);
        let outcome = (state == "manageable", lab.server().bios[name].as_deref() == Some(value));
        assert_eq!(outcome, (is_taken, is_taken), "{name}: {value}");
    }
}

#[test]
fn a_registry_is_shown_as_it_was_given() {
    let shown =
        with(json!({"bios_registry": registry()})).get("/v1/nodes/a/bios?detail=true").expect(200);
    for given in registry().as_array().unwrap() {
        let mut settings = shown["bios"].as_array().unwrap().iter();
        assert_has(settings.find(|it| it["name"] == given["name"]).unwrap(), given.clone());
    }
}

#[test]
fn files_load_as_curl_and_the_command_line_save_them() {
    let folder = tempfile::tempdir().unwrap();
    let inventory = json!({
        "inventory": {"cpu": {"architecture": "aarch64", "count": 80}, "interfaces": [{"name": "eno1", "mac_address": MAC}]},
        "plugin_data": {},
    });
    let listed = json!([{"BIOS setting name": "Delay", "BIOS setting value": "60", "Attribute Type": "Integer",
        "Upper Bound": 600, "Lower Bound": "", "Created At": "2026-01-01T00:00:00+00:00"}]);
    let files = [
        ("inventory.json", format!("\u{feff}{inventory:#}").replace('\n', "\r\n")),
        ("bios.json", listed.to_string()),
        (
            "lab.yaml",
            "fleet: [{name: a, hardware: {inventory: inventory.json, bios_registry: bios.json}}]"
                .into(),
        ),
    ];
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    let load = || load_config(folder.path().join("lab.yaml")).and_then(Simulator::new);
    let server = load().unwrap().server("a").unwrap();
    assert_eq!(
        (server.cpus, &*server.nics[0].mac, server.bios["Delay"].as_deref()),
        (80, MAC, Some("60"))
    );

    std::fs::remove_file(folder.path().join("bios.json")).unwrap();
    assert!(load().err().unwrap().to_string().contains("bios.json"));
    // Only a file may name a file, or whoever reaches the admin API could read the machine's.
    let path =
        json!({"bmc": {"address": "192.0.2.1"}, "inventory": folder.path().join("inventory.json")});
    Lab::new("").call("POST", "/admin/servers", path).refused(400, "only a lab file");
}

#[test]
fn each_bundled_model_is_inspected_as_itself_and_no_two_servers_share_an_address() {
    for (model, text) in MODELS {
        let fleet = ["a", "b"]
            .map(|name| json!({"name": name, "inspected": true, "hardware": {"model": model}}));
        let lab = Lab::new(&json!({"fleet": fleet}).to_string());
        let [a, b] =
            ["a", "b"].map(|name| lab.get(&format!("/v1/nodes/{name}/inventory")).expect(200));
        let vendor = |it: &Value, key: &str| {
            it["inventory"]["system_vendor"][key].as_str().unwrap().to_owned()
        };
        assert!(text.contains(&vendor(&a, "product_name")), "{model}");
        assert_ne!(vendor(&a, "serial_number"), vendor(&b, "serial_number"));
        let mac = |it: &Value| it["inventory"]["interfaces"][0]["mac_address"].clone();
        assert_ne!(mac(&a), mac(&b));
        assert!(a["inventory"]["interfaces"][0]["pci_address"].is_string(), "{model}");

        let copy = Lab::new("");
        copy.sim.restore(&lab.sim.snapshot().unwrap()).unwrap();
        copy.run("manage");
        copy.run("inspect");
        assert_eq!(copy.get(INVENTORY).expect(200)["inventory"], a["inventory"], "{model}");
    }
    let unknown =
        parse_config("fleet: [{name: a, hardware: {model: amr}}]").and_then(Simulator::new);
    assert!(unknown.err().unwrap().to_string().contains("arm"));
}

#[test]
fn an_inventory_that_a_client_posts_becomes_the_servers() {
    let lab = waiting("", json!({}));
    let disks = json!([{"name": "/dev/nvme3n1", "size": 500_u64 << 30, "rotational": false}]);
    hand_in(&lab, json!({"disks": disks}), json!({})).expect(202);
    lab.delete("/admin/rules/1").expect(204);
    lab.run("inspect");
    assert_eq!(lab.get(INVENTORY).expect(200)["inventory"]["disks"][0]["name"], "/dev/nvme3n1");
    lab.run("provide");
    lab.run("active");
    assert_eq!(lab.server().root_disk.unwrap(), "/dev/nvme3n1");
}

#[test]
fn a_lab_chooses_its_hooks() {
    let lldp = json!([[1, "04026600aabbcc"], [2, "0565746837"], [0, ""]]);
    let interfaces = json!([{"name": "eth0", "mac_address": MAC, "lldp": lldp}]);
    let inspected = |config| {
        let lab = waiting(config, json!({}));
        hand_in(&lab, json!({"interfaces": interfaces}), json!({})).expect(202);
        let port = lab.get("/v1/ports/detail").expect(200)["ports"][0].take();
        let parsed = lab.get(INVENTORY).expect(200)["plugin_data"]["parsed_lldp"]["eth0"].take();
        (parsed["switch_port_id"].clone(), port["local_link_connection"]["switch_id"].clone())
    };
    assert_eq!(inspected(""), (json!("eth7"), Value::Null));
    assert_eq!(inspected("inspection_hooks: [$default_hooks]"), (Value::Null, Value::Null));
    let linking = "inspection_hooks: [$default_hooks, parse-lldp, local-link-connection]";
    assert_eq!(inspected(linking), (json!("eth7"), json!("02:66:00:aa:bb:cc")));
}

#[test]
fn raid_is_built_only_where_it_fits() {
    let disk = |name: &str| json!({"name": name, "size_gb": 100});
    for (volume, fits) in [
        (json!({"raid_level": "1", "size_gb": 100}), true),
        (json!({"raid_level": "1", "size_gb": 101}), false),
        (json!({"raid_level": "5", "size_gb": "MAX"}), false),
        (json!({"raid_level": "0", "size_gb": 200}), true),
        (json!({"raid_level": "1", "size_gb": "MAX", "disk_type": "hdd"}), false),
    ] {
        let lab = with(json!({"disks": [disk("/dev/sda"), disk("/dev/sdb")]}));
        lab.call("PUT", &format!("{NODE}/states/raid"), json!({"logical_disks": [volume]}))
            .expect(204);
        let state = clean(&lab, "raid", "create_configuration", json!({}));
        assert_eq!(
            (state == "manageable", lab.server().raid.len()),
            (fits, fits.into()),
            "{volume}"
        );
    }
}

#[test]
fn a_node_follows_the_scheme_of_its_servers_address() {
    for (scheme, driver, boot, url) in [
        ("redfish+http", "redfish", "ipxe", "http://bmc.test:8000"),
        ("redfish-virtualmedia", "redfish", "redfish-virtual-media", "https://bmc.test:8000"),
        ("idrac-virtualmedia", "idrac", "idrac-redfish-virtual-media", "https://bmc.test:8000"),
    ] {
        let server = json!({"id": "r", "bmc": {"address": format!("{scheme}://bmc.test:8000/redfish/v1/Systems/1")}});
        let fleet = json!([{"name": "a", "server": "r", "state": "active"}]);
        let node = Lab::new(&json!({"servers": [server], "fleet": fleet}).to_string()).node();
        assert_has(&node, json!({"driver": driver, "boot_interface": boot}));
        assert_eq!(node["driver_info"]["redfish_address"], url);
    }
}

#[test]
fn a_lab_gives_traits_protection_power_and_ports() {
    let lab = Lab::new(
        "fleet: [{name: a, state: active, protected: true, power: off, traits: [CUSTOM_GPU],
          ports: [{address: '02:00:00:00:00:07', physical_network: storage, pxe_enabled: false}]}]",
    );
    assert_has(&lab.node(), json!({"traits": ["CUSTOM_GPU"], "power_state": "power off"}));
    lab.verb("deleted").refused(403, "protected");
    let ports = lab.get("/v1/ports/detail").expect(200)["ports"].take();
    assert_eq!(ports.as_array().unwrap().len(), 1);
    assert_has(&ports[0], json!({"physical_network": "storage", "pxe_enabled": false}));
}
