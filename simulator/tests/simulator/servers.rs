//! Declared, generated and broken hardware.

use serde_json::{Value, json};

use crate::lab::{IMAGE, Lab, assert_has};

const DECLARED: &str = "
servers:
  - id: rack-1
    bmc: {address: 'redfish://BMC.test/redfish/v1/Systems/a', username: admin, password: right}
    power: on
    nics: [{mac: '02:00:00:00:00:61'}, {mac: '02:00:00:00:00:FF', ipv4: 192.0.2.9}]
    disks: [{name: /dev/nvme0n1, size_gb: 2}]
";

#[test]
fn a_declared_server_checks_its_password_and_is_what_inspection_finds() {
    let lab = Lab::new(DECLARED);
    lab.enroll("a", json!({}));
    lab.run("manage");
    assert_has(&lab.node(), json!({"provision_state": "enroll", "power_state": null}));
    assert!(lab.sim.node("a").unwrap().last_error.unwrap().contains("credentials"));

    lab.set("/driver_info/redfish_password", json!("right")).expect(200);
    lab.run("manage");
    assert_has(&lab.node(), json!({"power_state": "power on", "last_error": null}));
    lab.run("inspect");
    let inventory = &lab.get("/v1/nodes/a/inventory").body["inventory"];
    assert_has(&inventory["disks"][0], json!({"name": "/dev/nvme0n1", "size": 2u64 << 30}));
    assert_eq!(inventory["interfaces"][1]["ipv4_address"], "192.0.2.9");
    assert_eq!(lab.get("/v1/ports?node=a").body["ports"][1]["address"], "02:00:00:00:00:ff");

    let servers = lab.get("/admin/servers?node=a").expect(200);
    assert_eq!(servers["servers"][0]["id"], "rack-1");
    assert!(!servers.to_string().contains("right"));
}

#[test]
fn ironic_notices_a_pulled_plug_and_a_dead_bmc() {
    let lab = Lab::after(&["manage", "provide", "active"]);
    let change = |change: Value| {
        lab.call("PATCH", "/admin/servers/server-0", change).expect(200);
        let before = lab.sim.now();
        lab.idle();
        assert_eq!(lab.sim.now(), before, "power sync is periodic, and no work in progress");
        lab.advance("4s");
        lab.node()
    };
    assert_eq!(change(json!({"power": "off"}))["power_state"], "power off");
    assert_eq!(change(json!({"bmc": {"reachable": false}}))["fault"], "power failure");
    assert_eq!(
        change(json!({"bmc": {"reachable": true, "soft_power": false}}))["maintenance"],
        false
    );
    lab.power("soft power off").expect(400);

    let new = lab.call("POST", "/admin/servers/server-0/reset", Value::Null).expect(200);
    assert_has(&new, json!({"node": "a", "image": null, "power": "off"}));
    assert_eq!(new["counters"]["wipes"], 0);
}

#[test]
fn starting_nodes_need_only_an_image() {
    let lab = Lab::new("nodes: 3");
    let path = "/v1/nodes/node-2/states/provision";
    lab.call("PUT", path, json!({"target": "active"})).refused(400, "image_source");
    let info = json!({"image_source": IMAGE, "image_checksum": "abc"});
    let patch = json!([{"op": "add", "path": "/instance_info", "value": info}]);
    lab.call("PATCH", "/v1/nodes/node-2", patch).expect(200);
    lab.call("PUT", path, json!({"target": "active"})).expect(202);
    lab.idle();
    let images = ["node-1", "node-2"].map(|name| lab.sim.server(name).unwrap().image);
    assert_eq!(images, [None, Some(IMAGE.to_owned())]);
}

#[test]
fn an_old_name_leads_to_the_server_that_its_node_found_later() {
    let lab = Lab::new("");
    lab.call("POST", "/v1/nodes", json!({"name": "old", "driver": "ipmi"})).expect(201);
    let rename = json!([{"op": "add", "path": "/name", "value": "a"}]);
    lab.call("PATCH", "/v1/nodes/old", rename).expect(200);
    lab.set("/driver_info/ipmi_address", json!("bmc.test")).expect(200);
    assert_eq!(lab.sim.server("old"), Some(lab.server()));
}
