//! Inspection rules: their arguments, and what they do.

use serde_json::{Value, json};

use crate::agent::{hand_in, waiting};
use crate::lab::{Lab, Reply, assert_has};

fn clause(op: &str, args: Value) -> Value {
    json!({"op": op, "args": args})
}

fn looped(op: &str, args: Value, items: Value, multiple: &str) -> Value {
    json!({"op": op, "args": args, "loop": items, "multiple": multiple})
}

fn note(value: Value) -> Value {
    clause("extend-attribute", json!(["/extra/notes", value]))
}

fn add(lab: &Lab, conditions: Value, actions: Value) -> Reply {
    lab.call("POST", "/v1/inspection_rules", json!({"conditions": conditions, "actions": actions}))
}

fn finish(lab: &Lab) -> Value {
    let data = json!({"count": 4, "login": {"password": "hidden", "user": "it's"}, "list": [1]});
    hand_in(lab, json!({}), data).expect(202);
    lab.node()
}

fn inspected_with(conditions: Value, actions: Value) -> Value {
    let lab = waiting("", json!({}));
    add(&lab, conditions, actions).expect(201);
    finish(&lab)
}

#[test]
fn arguments_are_checked_on_create_and_patch() {
    let lab = Lab::new("");
    let log = json!([clause("log", json!(["x", "info", "surplus"]))]);
    add(&lab, json!([clause("!in-net", json!(["a"]))]), log.clone()).refused(400, "subnet");
    add(&lab, json!([]), json!([clause("fail", json!({"msg": 1, "why": 2}))])).refused(400, "why");
    let path = format!(
        "/v1/inspection_rules/{}",
        add(&lab, json!([]), log).expect(201)["uuid"].as_str().unwrap()
    );
    let replace = |value| json!([{"op": "replace", "path": "/actions/0", "value": value}]);
    lab.call("PATCH", &path, replace(clause("log", json!({})))).refused(400, "msg");
    let patched = lab.call("PATCH", &path, replace(clause("unset-plugin-data", json!(["a"]))));
    assert_eq!(patched.expect(200)["actions"][0]["args"], json!(["a", {}]));
}

#[test]
fn the_journal_keeps_no_secret_of_a_rule() {
    let lab = Lab::new("");
    let login = clause("set-attribute", json!(["/driver_info/ipmi_password", "hunter2"]));
    add(&lab, json!([]), json!([login, note(json!("shown"))])).expect(201);
    let rule = json!({"conditions": [], "actions": [note(json!("hunter2"))], "sensitive": true});
    lab.call("POST", "/v1/inspection_rules", rule).expect(201);
    let journal = lab.get("/admin/journal").body.to_string();
    assert!(journal.contains("shown") && !journal.contains("hunter2"), "{journal}");
}

#[test]
fn operators_judge_as_python_does() {
    for (condition, holds) in [
        (clause("eq", json!([[1, 1.0, true]])), true),
        (clause("eq", json!([["{plugin_data[count]}", 4]])), false),
        (clause("eq", json!({"values": ["{plugin_data[count]}", 4], "force_strings": true})), true),
        (clause("lt", json!([[9, 10]])), true),
        (looped("lt", json!([[9, 10]]), json!([0]), "any"), false),
        (clause("!gt", json!([[3, 2, 2]])), true),
        (clause("is-empty", json!(["{plugin_data[absent]}"])), true),
        (clause("is-empty", json!(["{node.absent}"])), false),
        (clause("is-none", json!(["{node.lessee}"])), false),
        (clause("is-true", json!(["YES"])), true),
        (clause("is-false", json!([null])), true),
        (clause("in-net", json!(["192.0.2.9", "192.0.2.1/255.255.255.0"])), true),
        (clause("in-net", json!(["2001:db8::1", "192.0.2.0/24"])), false),
        (clause("matches", json!(["{inventory[cpu][architecture]}", "s390"])), false),
        (clause("matches", json!(["x".repeat(30), r"\w{30}"])), true),
        (clause("contains", json!(["{inventory[cpu][architecture]}", r"\d+(?=x)"])), true),
        (clause("one-of", json!(["{node.name}", ["a", "b"]])), true),
        (looped("is-true", json!(["{item}"]), json!([true, 0]), "any"), true),
        (looped("is-true", json!(["{item}"]), json!([true, 0]), "all"), false),
        (looped("is-true", json!(["{item}"]), json!([0, true]), "first"), true),
        (looped("is-true", json!(["{item}"]), json!([true, 0]), "last"), false),
    ] {
        let node = inspected_with(json!([condition]), json!([note(json!(1))]));
        assert_eq!(node["last_error"], Value::Null, "{condition}");
        assert_eq!(node["extra"] != json!({}), holds, "{condition}");
    }
}

#[test]
fn templates_are_filled_and_hide_the_passwords_in_the_findings() {
    let (templates, filled): (Vec<_>, Vec<_>) = [
        ("{node.name}-{plugin_data[count]:03d} {{x}}", "a-004 {x}"),
        ("{inventory[interfaces][0][name]!r} {node[lessee]}", "'eth0' None"),
        ("{plugin_data[login]}", r#"{'password': '***', 'user': "it's"}"#),
        ("{plugin_data[login][password]}", "***"),
        ("{node.name} {inventory.cpu}", "{node.name} {inventory.cpu}"),
        ("{", "{"),
    ]
    .into_iter()
    .unzip();
    let node = inspected_with(json!([]), templates.into_iter().map(|t| note(t.into())).collect());
    assert_eq!(node["extra"]["notes"], json!(filled));
}

#[test]
fn actions_change_the_node_its_ports_and_the_plugin_data() {
    let lab = waiting("", json!({"extra": {"gone": 1}}));
    let port = lab.get("/v1/ports").body["ports"][0]["uuid"].take();
    let actions = json!([
        clause("set-attribute", json!(["description", 5])),
        clause("del-attribute", json!(["extra.gone"])),
        looped("extend-attribute", json!(["/extra/a/b", "{item}", true]), json!([1, 1, 2]), "any"),
        looped("add-trait", json!(["CUSTOM_{item}"]), json!(["A", "B"]), "any"),
        clause("remove-trait", json!(["CUSTOM_A"])),
        looped("set-capability", json!(["{item}", "on"]), json!(["x", "y"]), "any"),
        clause("unset-capability", json!(["x"])),
        clause("set-plugin-data", json!(["a.b", "{node.description}"])),
        clause("extend-plugin-data", json!(["new", 2])),
        clause("unset-plugin-data", json!(["count"])),
        clause("set-port-attribute", json!([port, "extra", {"gone": 1}])),
        clause("extend-port-attribute", json!([port, "extra.list", 1])),
        clause("del-port-attribute", json!([port, "/extra/gone"])),
        clause("log", json!(["done", "DEBUG"])),
    ]);
    add(&lab, json!([]), actions).expect(201);
    let node = finish(&lab);
    let extra = json!({"a": {"b": ["1", "2"]}});
    assert_has(&node, json!({"description": "5", "extra": extra, "traits": ["CUSTOM_B"]}));
    assert_eq!(node["properties"]["capabilities"], "y:on");
    assert_eq!(lab.get("/v1/ports/detail").body["ports"][0]["extra"], json!({"list": [1]}));
    let data = &lab.get("/v1/nodes/a/inventory").expect(200)["plugin_data"];
    assert_has(data, json!({"a": {"b": "5"}, "new": [2], "count": 4}));
}

#[test]
fn higher_priorities_run_first_and_then_older_rules() {
    let lab = waiting("", json!({}));
    for (number, priority) in [1, 5, 1, 0].into_iter().enumerate() {
        let rule =
            json!({"conditions": [], "actions": [note(json!(number))], "priority": priority});
        lab.call("POST", "/v1/inspection_rules", rule).expect(201);
    }
    assert_eq!(finish(&lab)["extra"]["notes"], json!([1, 0, 2, 3]));
}

#[test]
fn a_failing_action_ends_the_inspection_and_keeps_what_came_before() {
    let doubling = clause("set-attribute", json!(["/extra/x", "{node.extra}{node.extra}"]));
    for (mut action, reason) in [
        (clause("fail", json!(["too old"])), "too old"),
        (clause("api-call", json!(["http://hook.test"])), "opens no connection"),
        (clause("del-attribute", json!(["/extra/absent"])), "nothing at path"),
        (clause("set-attribute", json!(["/properties/local_gb", "many"])), "local_gb"),
        (clause("set-attribute", json!(["provision_state", "active"])), "does not let a rule"),
        (clause("set-attribute", json!([format!("extra{}", ".a".repeat(99)), 1])), "25 levels"),
        (clause("set-port-attribute", json!(["none", "extra.a", 1])), "port_id"),
        (doubling, "more work than pyrite allows"),
    ] {
        action["loop"] = json!(vec![0; 100]);
        let node = inspected_with(json!([]), json!([note(json!(1)), action, note(json!(2))]));
        assert_eq!(node["provision_state"], "inspect failed", "{reason}");
        assert!(node["last_error"].as_str().unwrap().contains(reason), "{}", node["last_error"]);
        assert_eq!(node["extra"]["notes"], json!([1]));
    }
}

#[test]
fn plugin_data_cannot_be_stored_once_a_list_with_items_is_extended() {
    let node = inspected_with(json!([]), json!([clause("extend-plugin-data", json!(["list", 2]))]));
    assert!(node["last_error"].as_str().unwrap().contains("extend-plugin-data"));
}

#[test]
fn a_rule_refused_for_want_of_conditions_runs_and_one_without_its_phase_rests() {
    let lab = waiting("", json!({}));
    let rule = json!({"actions": [note(json!(1))]});
    lab.call("POST", "/v1/inspection_rules", rule).refused(400, "after storing it");
    let uuid = add(&lab, json!([]), json!([note(json!(2))])).expect(201)["uuid"].take();
    let path = format!("/v1/inspection_rules/{}", uuid.as_str().unwrap());
    let remove = |field| lab.call("PATCH", &path, json!([{"op": "remove", "path": field}]));
    assert_eq!(remove("/phase").expect(200)["phase"], Value::Null);
    remove("/description").refused(400, "phase");
    assert_eq!(finish(&lab)["extra"], json!({"notes": [1]}));
}

#[test]
fn a_condition_that_cannot_be_judged_fails_the_inspection() {
    for (condition, reason) in [
        (clause("lt", json!([[1, "2"]])), "no order"),
        (clause("in-net", json!(["{inventory[absent]}", "192.0.2.0/24"])), "not an IP address"),
        (clause("matches", json!(["a", "("])), "malformed"),
        (clause("contains", json!(["a".repeat(60), r"(a|aa)+\1(?=b)"])), "backtracks"),
    ] {
        let node = inspected_with(json!([condition]), json!([note(json!(1))]));
        assert!(node["last_error"].as_str().unwrap().contains(reason), "{}", node["last_error"]);
    }
}
