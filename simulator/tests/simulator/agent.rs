//! A client that plays the agent.

use serde_json::{Value, json};

use crate::lab::{Lab, Reply, assert_has};

pub const MAC: &str = "02:00:00:00:00:61";
const LOOKUP: &str = "/v1/lookup?addresses=02:00:00:00:00:61";
const URL: &str = "https://agent.test:9999";

/// The node `a` in `inspect wait`, where the simulated agent never reports.
pub fn waiting(config: &str, fields: Value) -> Lab {
    let lab = Lab::new(config);
    lab.enroll("a", fields);
    lab.run("manage");
    lab.rule(json!({"state": "inspect wait"}), json!({"pause": true}));
    lab.verb("inspect").expect(202);
    lab.advance("1m");
    assert_eq!(lab.state(), "inspect wait");
    lab
}

/// Hands in an inventory with these parts in place of the usual ones, and lets Ironic finish.
pub fn hand_in(lab: &Lab, parts: Value, mut data: Value) -> Reply {
    data["inventory"] = json!({"interfaces": [{"name": "eth0", "mac_address": MAC}], "cpu": {"architecture": "s390x"}});
    data["inventory"].as_object_mut().unwrap().extend(parts.as_object().unwrap().clone());
    let reply = lab.call("POST", "/v1/continue_inspection", data);
    lab.advance("1m");
    reply
}

fn token(lab: &Lab) -> Value {
    lab.get(LOOKUP).expect(200)["config"]["agent_token"].take()
}

fn beat(lab: &Lab, token: &Value, more: Value) -> Reply {
    let mut body = json!({"callback_url": URL, "agent_token": token, "agent_version": "9"});
    body.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    lab.call("POST", "/v1/heartbeat/a", body)
}

#[test]
fn a_node_at_rest_is_found_only_on_the_fast_track() {
    let lab = Lab::after(&["manage"]);
    assert_eq!(lab.get(LOOKUP).expect(200)["node"]["uuid"], lab.node()["uuid"]);
    lab.set("/driver_info/fast_track", json!("no")).expect(200);
    lab.get(LOOKUP).refused(404, "could not be found");
    lab.set("/driver_info/fast_track", json!("maybe")).expect(200);
    lab.get(LOOKUP).refused(400, "fast_track");
    lab.get("/v1/lookup?addresses=nonsense").refused(400, "node_uuid");
}

#[test]
fn the_token_is_told_once_and_lasts_until_the_power_goes() {
    let mut lab = Lab::after(&["manage"]);
    lab.version = "1.61";
    assert_eq!(token(&lab), Value::Null);
    lab.version = "1.62";
    let first = token(&lab);
    assert_eq!((first.as_str().unwrap().len(), token(&lab)), (43, json!("******")));
    beat(&lab, &first, json!({})).expect(202);
    assert!(!lab.get("/admin/journal").body.to_string().contains(first.as_str().unwrap()));
    lab.power("rebooting").expect(202);
    lab.idle();
    beat(&lab, &first, json!({})).refused(400, "agent_token");
}

#[test]
fn a_heartbeat_is_recorded_and_pins_the_url_and_certificate() {
    let mut lab = Lab::new("agent_require_tls: true");
    lab.enroll("a", json!({}));
    let token = token(&lab);
    beat(&lab, &token, json!({"callback_url": "http://agent.test"})).refused(400, "https://");
    beat(&lab, &token, json!({"agent_verify_ca": "one", "agent_status": "end"})).expect(202);
    let noted = json!({"agent_url": URL, "agent_version": "9", "agent_status": "end"});
    assert_has(&lab.node()["driver_internal_info"], noted);
    beat(&lab, &token, json!({"agent_verify_ca": "one\n"})).expect(202);
    beat(&lab, &token, json!({"agent_verify_ca": "two"})).refused(400, "agent_verify_ca");
    beat(&lab, &token, json!({"callback_url": "https://other.test"})).refused(400, "callback_url");
    beat(&lab, &token, json!({"agent_status": "lost"})).refused(400, "agent_status");
    lab.version = "1.71";
    beat(&lab, &token, json!({"agent_status": "end"})).refused(400, "1.72");
}

#[test]
fn an_inventory_that_is_handed_in_ends_the_wait() {
    let lab = waiting("", json!({}));
    let reply = hand_in(&lab, json!({"hostname": "mine"}), json!({"logs": "x", "extra": 1}));
    assert!(reply.expect(202)["config"]["agent_token"].is_string());
    assert_has(
        &lab.node(),
        json!({"provision_state": "manageable", "inspection_started_at": null}),
    );
    assert_eq!(lab.node()["properties"]["cpu_arch"], "s390x");
    let stored = lab.get("/v1/nodes/a/inventory").expect(200);
    assert_eq!(stored["inventory"]["hostname"], "mine");
    assert_has(&stored["plugin_data"], json!({"extra": 1, "logs": null, "macs": [MAC]}));
    hand_in(&lab, json!({}), json!({})).refused(404, "could not be found");
    lab.run("provide");
    assert_eq!(lab.state(), "available");
}

#[test]
fn an_abort_ejects_virtual_media_unless_the_agent_was_heard() {
    for (heard, power) in [(false, "power off"), (true, "power on")] {
        let info =
            json!({"redfish_address": "https://bmc.test", "deploy_iso": "http://files.test/a"});
        let lab =
            waiting("", json!({"boot_interface": "redfish-virtual-media", "driver_info": info}));
        if heard {
            beat(&lab, &token(&lab), json!({})).expect(202);
        }
        lab.run("abort");
        assert_has(&lab.node(), json!({"provision_state": "inspect failed", "power_state": power}));
        assert!(lab.node()["last_error"].as_str().unwrap().contains("aborted"));
    }
}

#[test]
fn an_inventory_is_taken_at_the_oldest_version_and_from_its_own() {
    let mut lab = waiting("", json!({}));
    lab.version = "1.83";
    hand_in(&lab, json!({}), json!({})).refused(404, "1.84");
    lab.version = "1.1";
    assert_eq!(
        hand_in(&lab, json!({}), json!({})).expect(202),
        json!({"uuid": lab.node()["uuid"]})
    );
}

#[test]
fn an_inventory_finds_its_node_by_the_bmc_too() {
    let info =
        json!({"redfish_address": "https://[2001:db8::7]:8000", "redfish_system_id": "/s/1"});
    let lab = waiting("", json!({"driver_info": info}));
    let nics = json!([{"name": "eth0", "mac_address": "02:00:00:00:00:99"}]);
    hand_in(&lab, json!({"interfaces": nics, "bmc_v6address": "2001:db8::8"}), json!({}))
        .expect(404);
    hand_in(&lab, json!({"interfaces": nics, "bmc_v6address": "2001:db8::7"}), json!({}))
        .expect(202);
    assert_eq!(lab.state(), "manageable");
}
