//! What an inspection reports, and what Ironic's hooks do with it.

use serde_json::{Value, json};

use crate::agent::{MAC, hand_in, waiting};
use crate::lab::{Lab, assert_has};

const INVENTORY: &str = "/v1/nodes/a/inventory";

/// The last octet of each port's address, with a `*` if it is for PXE.
fn ports(lab: &Lab) -> String {
    let ports = lab.get("/v1/ports/detail?sort_key=address").expect(200);
    let brief = |port: &Value| {
        let star = if port["pxe_enabled"] == true { "*" } else { "" };
        format!("{}{star}", &port["address"].as_str().unwrap()[15..])
    };
    ports["ports"].as_array().unwrap().iter().map(brief).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_settings_choose_which_ports_come_and_go() {
    let interfaces = json!([
        {"name": "eth0", "mac_address": MAC},
        {"name": "eth1", "mac_address": "02:00:00:00:00:0A"},
        {"name": "eth2", "mac_address": "02:00:00:00:00:0b", "ipv4_address": "192.0.2.1"},
        {"name": "lo", "mac_address": "02:00:00:00:00:0c"},
    ]);
    for (config, expected) in [
        ("", "0a* 0b 61"),
        ("{add_ports: pxe, keep_ports: all}", "0a* 61 ff"),
        ("{add_ports: pxe, keep_ports: added}", "0a*"),
        ("add_ports: active", "0b 61"),
        ("add_ports: disabled", "61"),
    ] {
        let lab = waiting(config, json!({}));
        let absent = json!({"node_uuid": lab.node()["uuid"], "address": "02:00:00:00:00:ff"});
        lab.call("POST", "/v1/ports", absent).expect(201);
        let boot = json!({"pxe_interface": "01-02-00-00-00-00-0A"});
        hand_in(&lab, json!({"interfaces": interfaces, "boot": boot}), json!({})).expect(202);
        assert_eq!(ports(&lab), expected, "{config}");
    }
}

#[test]
fn a_hook_fails_the_inspection_and_nothing_is_stored() {
    let crowd = vec![json!({"name": "eth0", "mac_address": MAC}); 1001];
    for (parts, data, reason) in [
        (json!({}), json!({"error": "no disk"}), "no disk"),
        (json!({"cpu": null}), json!({}), "cpu/architecture"),
        (json!({"boot": 5}), json!({}), "boot"),
        (json!({"interfaces": [{"mac_address": MAC}]}), json!({}), "no usable NIC"),
        (json!({"interfaces": crowd}), json!({}), "at most 1000"),
    ] {
        let lab = waiting("", json!({}));
        hand_in(&lab, parts, data).expect(202);
        assert_eq!(lab.state(), "inspect failed");
        assert!(lab.node()["last_error"].as_str().unwrap().contains(reason), "{reason}");
        lab.get(INVENTORY).expect(404);
    }
}

#[test]
fn the_agent_sets_up_the_network_data() {
    let network = |link, kind, address| json!({"id": link, "network_id": link, "link": link, "type": kind, "ip_address": address});
    let vlan = |id, link| json!({"id": id, "type": "vlan", "vlan_link": link, "vlan_id": 42, "vlan_mac_address": MAC});
    let data = json!({
        "links": [
            vlan("tagged", "wire"),
            vlan("bonded", "bond0"),
            vlan("dangling", "elsewhere"),
            {"id": "wire", "type": "phy", "ethernet_mac_address": MAC.replace(':', "-")},
            {"id": "elsewhere", "type": "phy", "ethernet_mac_address": "02:00:00:00:00:99"},
            {"id": "bond0", "type": "bond", "ethernet_mac_address": MAC, "bond_mode": "802.3ad",
             "bond_links": ["elsewhere", "wire"]},
        ],
        "networks": [
            network("wire", "ipv4", "192.0.2.5"),
            network("wire", "ipv4", "192.0.2.6"),
            network("tagged", "ipv6", "2001:db8::5/64"),
            network("elsewhere", "ipv4", "192.0.2.7"),
        ],
        "services": [],
    });
    let lab = Lab::new("");
    lab.enroll("a", json!({"network_data": data}));
    ["manage", "inspect"].iter().for_each(|verb| lab.run(verb));
    let found = lab.get(INVENTORY).expect(200)["inventory"]["interfaces"].take();
    let brief = |nic: &Value| json!([nic["name"], nic["ipv4_address"], nic["ipv6_address"]]);
    let expected = json!([
        ["eth0", "192.0.2.5", null],
        ["bond0", null, null],
        ["eth0.42", null, "2001:db8::5"],
        ["bond0.42", null, null],
    ]);
    assert_eq!(found.as_array().unwrap().iter().map(brief).collect::<Value>(), expected);
    assert_eq!(ports(&lab), "61*");
}

#[test]
fn a_bmc_reports_sizes_and_no_addresses() {
    let lab = Lab::new(
        "servers: [{bmc: {address: 'redfish://bmc.test/redfish/v1/Systems/a'}, memory_mb: 2048, \
         nics: [{mac: '02:00:00:00:00:07', ipv4: 192.0.2.7}], \
         disks: [{name: a, size_gb: 90}, {name: b, size_gb: 3}, {name: c, size_gb: 40}]}]",
    );
    lab.enroll("a", json!({"inspect_interface": "redfish", "properties": {"capabilities": "a:b"}}));
    ["manage", "inspect"].iter().for_each(|verb| lab.run(verb));
    let sizes = json!({"local_gb": 39, "memory_mb": 2048, "capabilities": "a:b,boot_mode:uefi"});
    assert_has(&lab.node()["properties"], sizes);
    assert!(!lab.get(INVENTORY).expect(200).to_string().contains("192.0.2.7"));
    assert_eq!((&*ports(&lab), lab.server().counters.power_ons), ("07", 0));
}

#[test]
fn the_fake_interface_runs_no_rule_and_finds_nothing() {
    let lab = Lab::new("profile: fake");
    lab.enroll("a", json!({"driver": "fake-hardware"}));
    let rule = json!({"conditions": [], "actions": [{"op": "fail", "args": ["no"]}]});
    lab.call("POST", "/v1/inspection_rules", rule).expect(201);
    ["manage", "inspect"].iter().for_each(|verb| lab.run(verb));
    assert_has(&lab.node(), json!({"provision_state": "manageable", "properties": {}}));
    assert!(lab.node()["inspection_finished_at"].is_string());
    lab.get(INVENTORY).expect(404);
}
