//! Several conductors, their groups, and the restart or loss of one.

use serde_json::{Value, json};

use crate::lab::Lab;

const TWO: &str = "{conductors: [{hostname: east}, {hostname: west}],
    fleet: [{name: n, count: 12, image: 'http://images.test/os.qcow2'}]}";

fn nodes(lab: &Lab) -> Vec<Value> {
    let mut listed = lab.get("/v1/nodes/detail").expect(200);
    serde_json::from_value(listed["nodes"].take()).unwrap()
}

fn restart(lab: &Lab, body: Value) {
    lab.call("POST", "/admin/restart", body).expect(200);
}

#[test]
fn a_group_that_a_lab_names_has_a_conductor() {
    let lab = Lab::new("fleet: [{name: a, state: active, fields: {conductor_group: Rack1}}]");
    assert_eq!(lab.set("/extra/a", json!(1)).expect(200)["conductor"], "Rack1.conductor.test");
    lab.set("/conductor_group", json!("rack2")).refused(400, "No valid host");
}

#[test]
fn the_restart_of_one_conductor_ends_only_its_own_work() {
    let lab = Lab::new(TWO);
    lab.rule(json!({"state": "deploying"}), json!({"pause": true}));
    let before = nodes(&lab);
    for node in &before {
        let path = format!("/v1/nodes/{}/states/provision", node["name"].as_str().unwrap());
        lab.call("PUT", &path, json!({"target": "active"})).expect(202);
    }
    restart(&lab, json!({"conductor": "east"}));
    lab.delete("/admin/rules/1").expect(204);
    lab.idle();
    let mut outcomes: Vec<_> = (before.iter().zip(nodes(&lab)))
        .map(|(old, new)| format!("{} {}", old["conductor"], new["provision_state"]))
        .collect();
    outcomes.sort();
    outcomes.dedup();
    assert_eq!(outcomes, [r#""east" "deploy failed""#, r#""west" "active""#]);
}

#[test]
fn the_others_take_the_nodes_of_a_lost_conductor_until_it_returns() {
    let lab = Lab::new(TWO);
    let before = nodes(&lab);
    restart(&lab, json!({"conductor": "east", "for_good": true}));
    assert!(nodes(&lab).iter().all(|it| it["conductor"] == "west"));

    let copy = Lab::new("");
    copy.sim.restore(&lab.sim.snapshot().unwrap()).unwrap();
    assert_eq!(copy.get("/v1/conductors/east").expect(200)["alive"], false);
    restart(&copy, json!({"conductor": "east"}));
    let conductors = |nodes: Vec<Value>| nodes.into_iter().map(|mut it| it["conductor"].take());
    assert!(conductors(nodes(&copy)).eq(conductors(before)));
    copy.call("POST", "/admin/restart", json!({"conductor": "north"})).refused(400, "east");
}
