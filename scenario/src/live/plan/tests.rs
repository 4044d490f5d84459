use std::time::Duration;

use super::*;
use crate::library;

const HOST: &str = "host: {name: a}";
const WAIT: &str = "wait: {host: a, gone: false}";

fn plan_of(scenario: &Scenario, given: Option<&str>, others: &Neighbours) -> Result<Plan, String> {
    let options = LiveOptions {
        sim: String::new(),
        http: reqwest::Client::builder().tls_certs_only([]).build().unwrap(),
        login: None,
        namespace: given.map(str::to_owned),
        timeout: Duration::ZERO,
        skip_pyrite_only: true,
    };
    Plan::new(scenario, &options, Run::new(1), given.unwrap_or("own").into(), others)
}

fn scenario(steps: &[&str]) -> Scenario {
    let steps: String = steps.iter().map(|step| format!("  - {step}\n")).collect();
    Scenario::parse("test.yaml", &format!("name: test\nsteps:\n{steps}")).unwrap()
}

fn crowd() -> Neighbours {
    Neighbours { namespace_exists: true, nodes: vec!["shared~theirs".into()] }
}

#[test]
fn the_main_stories_need_nothing_that_only_works_in_process() {
    for scenario in &library().unwrap()[..5] {
        for (given, others) in [(None, Neighbours::default()), (Some("shared"), crowd())] {
            assert_eq!(plan_of(scenario, given, &others).err(), None, "{}", scenario.name);
        }
    }
}

#[test]
fn a_step_that_cannot_be_done_or_would_disturb_others_is_a_reason_to_skip() {
    for (step, reason) in [
        ("crash: operator", "line 5: `crash` reaches into the operator"),
        ("settle: {}", "quiet"),
        ("mark: {}", "names a moment"),
        ("expect: {kind: Secret, count: 2}", "others' objects"),
        ("expect: {node: a, has: {driver_info: {ipmi_address: b}}}", "a BMC's address"),
        ("advance: 1m", "clock"),
        ("restart: {database: lose}", "others' nodes, such as shared~theirs"),
        ("rule: {when: {state: cleaning}, then: {pause: true}, times: 1}", "cannot be counted"),
        ("rule: {when: {method: GET, path: /v1/nodes*}, then: {status: 503}}", "all hosts share"),
        ("request: {method: DELETE, path: /v1/nodes/default~theirs}", "is not about the node"),
        ("apply: {kind: Namespace, metadata: {name: lab}}", "outside --namespace"),
    ] {
        let scenario = scenario(&[HOST, "host: {name: b}", step, WAIT]);
        let given = plan_of(&scenario, Some("shared"), &crowd()).err().unwrap_or_default();
        assert!(given.contains(reason), "{step}: {given}");
    }
}

#[test]
fn a_rule_reaches_only_the_nodes_of_the_run() {
    for (node, given, expected) in [
        ("", None, "own*~*"),
        ("", Some("lab"), "lab~a lab~b"),
        ("node: a,", None, "own~a"),
        ("node: 'b*',", None, "own~b*"),
        ("node: 'b*',", Some("shared"), "shared~b"),
    ] {
        let rule = format!("rule: {{when: {{{node} state: cleaning}}, then: {{pause: true}}}}");
        let scenario = scenario(&[&rule, HOST, "host: {name: b}", WAIT]);
        let plan = plan_of(&scenario, given, &crowd()).unwrap();
        let Op::Rule(rules) = &plan.moves[0].op else { panic!("the rule is not first") };
        let nodes: Vec<_> = rules.iter().filter_map(|rule| rule.when.node.clone()).collect();
        assert_eq!(nodes.join(" "), expected);
    }
}

#[test]
fn the_steps_between_two_waits_reach_the_operator_as_one_change() {
    let rule =
        |name| format!("rule: {{name: {name}, when: {{state: cleaning}}, then: {{pause: true}}}}");
    let annotate = "annotate: {host: a, with: {baremetalhost.metal3.io/detached: ''}}";
    let steps =
        [HOST, &rule("x"), WAIT, "unrule: x", "delete: {host: a}", annotate, &rule("y"), WAIT];
    let plan = plan_of(&scenario(&steps), None, &Neighbours::default()).unwrap();
    let outline = plan.moves.iter().map(|it| match it.op {
        Op::Hold(_) => "hold".into(),
        Op::Release(_) => "release".into(),
        _ => it.step.to_string(),
    });
    assert_eq!(outline.collect::<Vec<_>>().join(" "), "1 0 2 6 hold 4 5 release 3 7");
}
