use std::collections::BTreeSet;

use pyrite_operator::seam::Kind;
use pyrite_scenario_file::vocabulary::*;
use serde_json::json;

use crate::file::{Annotate, HostName, Step};
use crate::play::Player;
use crate::{Scenario, json_schema, library};

const EVERY_STEP: &str = r#"
name: every-step
description: "Two lines,\nand a 'quote'."
seed: 18446744073709551615
ironic: {max_version: 1.110, timing: fast, durations: {agent_boot: 90s, write_image: 2m}}
operator: {provisioning_limit: 2, max_provisioning_retries: 0}
steps:
  - rule: {name: hold, when: {node: "worker-*", power: off}, then: {delay: 1m}, probability: 0.5}
  - host: {name: worker-0, image: true, virtual_media: true, labels: {rack: 1.10}, spec: {online: false}}
  - apply: {apiVersion: v1, kind: Secret, metadata: {name: extra}, stringData: {password: "007"}}
  - apply: {kind: Namespace, metadata: {name: lab}}
  - apply: {kind: BareMetalHost, metadata: {name: other, namespace: lab}, spec: {online: true}}
  - patch: {host: worker-0, spec: {image: null}}
  - patch: {kind: Secret, metadata: {name: extra}, stringData: {username: root}}
  - annotate: {host: lab/other, with: {a: "", b: null, c: '{"force":true}'}}
  - server: {host: worker-0, with: {power: on, bmc: {reachable: false}}}
  - request: {method: POST, path: /v1/nodes, body: {driver: ipmi}}
  - trap: {request: create-node, host: worker-0, skip: 1, then: crash-after, by: 250ms}
  - restart: {database: lose, down_for: 5s}
  - crash: operator
  - watch: stall
  - advance: 1h 30m
  - settle: {}
  - settle: {until: {trapped: true}}
  - wait: {rule: hold, hits: 2}
  - unrule: hold
  - never: {host: worker-0, status: {errorType: null, conditions: [{type: Ready, status: "True"}]}}
  - expect: {node: worker-0, state: wait call-back, step: write_image, verbs: []}
  - expect: {server: worker-0, power: off, image: false, counters: {wipes: 0}, pyrite_only: true}
  - mark: {}
  - expect: {kind: Secret, name: extra, unchanged: true, has: {type: Opaque}}
  - delete: {kind: Secret, name: extra}
  - delete: {host: worker-0}
  - host: {name: web, image: "http://images.test/web.raw", spec: {image: "oci://images.test/web"}}
  - patch: {kind: Secret, name: extra, namespace: lab, stringData: {a: b}}
  - wait: {host: web, state: provisioned}
  - backup: cluster
  - restore: cluster
  - put_back: {host: web, with_status: true}
  - replace: {host: web}
  - clock: {behind: 5m}
  - prune: [status.lastAttemptedImage]
  - expect: {kept: P12}
"#;

fn parse(text: &str) -> Scenario {
    Scenario::parse("story.yaml", text).unwrap()
}

fn refusal(text: &str) -> String {
    Scenario::parse("story.yaml", text).expect_err(text).to_string()
}

/// Each step is put on line 4, after a host and a rule.
fn assert_refused(cases: &[(&str, &str)]) {
    let start = "steps:\n  - host: {name: worker-0}\n  - rule: {name: hold, when: {state: cleaning}, then: {pause: true}}";
    let wrong = cases.iter().filter_map(|(step, advice)| {
        let message =
            refusal(&format!("{start}\n  - {step}\n  - expect: {{host: worker-0, gone: false}}\n"));
        let is_right = message.starts_with("story.yaml:4: ") && message.contains(advice);
        (!is_right).then(|| format!("{step}\n  gave {message}\n"))
    });
    assert_eq!(wrong.collect::<String>(), "");
}

fn unplaced(scenario: Scenario) -> Scenario {
    Scenario { source: String::new(), lines: Vec::new(), ..scenario }
}

#[test]
fn a_written_scenario_reads_back_the_same() {
    for scenario in library().unwrap().into_iter().chain([parse(EVERY_STEP)]) {
        let text = scenario.to_yaml();
        assert_eq!(text.matches("\n  - ").count(), scenario.steps.len());
        assert_eq!(unplaced(parse(&text)), unplaced(scenario));
    }
}

#[test]
fn awkward_text_survives_being_written() {
    let words =
        "1.110 0x1f 1e3s ~ null NULL No Infinity .inf << - -a a#b *a &a !a 'a' \"a\" '\" \\ é"
            .split(' ');
    let others = [
        "",
        " a ",
        "a: b",
        "a, b",
        "a\nb",
        "\t",
        "\0",
        "\u{1b}[0m",
        "\u{7f}",
        "\u{85}",
        "\u{2028}",
        "\u{feff}",
    ];
    for text in words.chain(others) {
        let mut scenario = parse(EVERY_STEP);
        let with = [(text.to_owned(), Some(text.to_owned()))].into();
        scenario.steps.push(Step::Annotate(Annotate { host: HostName("worker-0".into()), with }));
        scenario.steps.push(Step::Apply(
            json!({"kind": "Secret", "metadata": {"name": "a"}, "stringData": {"a": text}}),
        ));
        assert_eq!(parse(&scenario.to_yaml()).steps, scenario.steps, "{text:?}");
    }
}

#[test]
fn line_ends_and_a_byte_order_mark_change_nothing() {
    let scenario = parse(EVERY_STEP);
    assert_eq!(scenario.lines, (8..=43).collect::<Vec<_>>());
    assert_eq!(parse(&format!("\u{feff}{}", EVERY_STEP.replace('\n', "\r\n"))), scenario);
}

#[test]
fn a_description_may_be_left_blank() {
    assert_eq!(parse("description:\nsteps: [{wait: {method: GET}}]").description(), "");
}

#[test]
fn a_declared_server_may_be_given_its_id() {
    let story = "steps:\n  - host: {name: a, server: {id: rack-1}}\n  - wait: {server: a, has: {id: rack-1}}";
    assert!(!crate::play(&parse(story)).failed());
}

#[test]
fn what_cannot_be_seen_is_named() {
    assert!(refusal("# nothing yet\n").contains("this is no scenario"));
    assert!(refusal("name:\u{a0}a\nsteps: []\n").contains("line 1 has a no-break space"));
}

#[test]
fn a_version_keeps_its_last_zero_in_yaml_and_json() {
    let json = "{\n\t\"ironic\": {\"max_version\":1.110},\n\t\"steps\": [\n\t\t{\"wait\":{\"method\":\"GET\"}}\n\t]\n}";
    for text in [EVERY_STEP, json] {
        assert_eq!(parse(text).ironic.max_version.unwrap().to_string(), "1.110");
    }
    assert_eq!((parse(json).name(), parse(json).lines), ("story", vec![4]));
}

#[test]
fn an_unknown_word_is_refused_with_the_nearest_one() {
    assert_refused(&[
        ("wiat: {host: worker-0, gone: true}", "unknown step `wiat`; did you mean `wait`?"),
        ("wait: {host: worker-0, goen: true}", "unknown key `goen`; did you mean `gone`?"),
        ("wait: {node: worker-0, state: wait callback}", "mean `wait call-back`?"),
        ("wait: {node: worker-0, step: write_imag}", "mean `deploy.write_image`?"),
        ("wait: {target: delete}", "mean `deleted`?"),
        ("wait: {rule: held}", "mean `hold`?"),
        ("expect: {node: worker-0, verbs: [manage, abrot]}", "mean `abort`?"),
        ("expect: {server: worker-0, counters: {wipe: 1}}", "mean `wipes`?"),
        ("never: {host: worker0, gone: true}", "mean `worker-0`?"),
        ("never: {host: worker-0, event: Detatched}", "mean `Detached`?"),
        (
            "never: {host: worker-0, status: {provisioning: {state: provisoned}}}",
            "mean `provisioned`?",
        ),
        ("never: {host: worker-0, status: {operationalStatus: ok}}", "mean `OK`?"),
        (
            "never: {host: worker-0, status: {errorType: power error}}",
            "mean `power management error`?",
        ),
        ("never: {host: worker-0, status: {errorcount: 1}}", "mean `errorCount`?"),
        ("never: {host: worker-0, status: {conditions: [{type: Redy}]}}", "mean `Ready`?"),
        ("host: {name: b, spec: {onlin: true}}", "mean `online`?"),
        ("patch: {host: worker-0, spec: {image: {format: qcow}}}", "mean `qcow2`?"),
        ("patch: {host: worker-0, metadata: {label: {a: b}}}", "mean `labels`?"),
        ("apply: {kind: BareMetalHost, metadata: {name: b}, sepc: {}}", "mean `spec`?"),
        ("apply: {kind: Secret, metadata: {name: b}, stringdata: {}}", "mean `stringData`?"),
        ("delete: {kind: Secrt, name: b}", "mean `Secret`?"),
        (
            "rule: {when: {node: 'wroker-*', state: cleaning}, then: {pause: true}}",
            "mean `worker-0`?",
        ),
        ("rule: {when: {step: erase_device}, then: {pause: true}}", "mean `deploy.erase_devices`?"),
        ("host: {name: defalt/b}", "unknown namespace `defalt`; did you mean `default`?"),
        ("never: {kind: DataImg}", "mean `DataImage`?"),
        ("never: {kind: DataImage, has: {spec: {uri: a}}}", "mean `url`?"),
        ("never: {host: worker-0, has: {status: {conditions: [{type: Redy}]}}}", "mean `Ready`?"),
        ("never: {node: worker-0, has: {driverinfo: {a: b}}}", "mean `driver_info`?"),
        ("never: {server: worker-0, has: {firmwear: {a: b}}}", "mean `firmware`?"),
        ("never: {server: worker-0, has: {booted_from: dsk}}", "mean `disk`?"),
        ("never: {kind: Event, has: {reason: ProvisoningError}}", "mean `ProvisioningError`?"),
        ("never: {kind: BareMetalHost, name: wroker-0, gone: true}", "mean `worker-0`?"),
        ("unrule: hol", "mean `hold`?"),
        ("trap: {request: create_node, then: delay}", "mean `create-node`?"),
        ("trap: {request: power, host: worker-1, then: delay}", "mean `worker-0`?"),
        ("settle: {until: {node: worker-1, gone: true}}", "mean `worker-0`?"),
    ]);
}

#[test]
fn a_check_whose_keys_do_not_fit_is_refused() {
    assert_refused(&[
        ("wait: {}", "checks nothing"),
        ("wait: {pyrite_only: true}", "checks nothing"),
        ("wait: {host: worker-0}", "wait.host: needs status or event or gone or has"),
        ("wait: {node: worker-0, rule: hold}", "wait.node: needs state"),
        ("wait: {host: worker-0, state: active}", "unknown state of a host `active`"),
        ("wait: {server: worker-0, power: on, state: active}", "wait.state: needs node or host"),
        ("never: {kept: P1}", "goes only in an `expect`"),
        ("wait: {node: worker-0, status: {poweredOn: true}}", "wait.status: needs host"),
        ("wait: {node: worker-0, gone: true, state: active}", "a node that is gone has no state"),
        ("never: {host: worker-0, gone: true, status: {poweredOn: true}}", "gone has no status"),
        ("expect: {host: worker-0, status: {}}", "expect.status: is empty"),
        ("expect: {host: worker-0, status: {provisioning: {}}}", "status.provisioning: is empty"),
        ("expect: {server: worker-0, counters: {}}", "expect.counters: is empty"),
        ("expect: {server: worker-0, power: on, image: null}", "expect.image: needs a value"),
        ("expect: {target: deleted, count: 0}", "0 always holds"),
        ("never: {host: worker-0, status: {errorCount: '1'}}", "must be a whole number"),
        ("never: {host: worker-0, status: {conditions: [{status: True}]}}", "put it in quotes"),
        ("wait: {kind: Secret, name: a}", "wait.name: needs has or gone"),
        ("wait: {kind: Secret, gone: true}", "wait.gone: needs host or node or name"),
        ("wait: {kind: Secret, name: a, gone: false, count: 2}", "count: does not go with name"),
        ("wait: {host: worker-0, node: worker-0, has: {a: 1}}", "takes only one of"),
        ("wait: {node: worker-0, has: driver}", "has: must be a mapping"),
        ("expect: {target: deleted, count: 2, at_most: 1}", "so it never holds"),
        ("expect: {host: worker-0, unchanged: true}", "no earlier step is a mark"),
        ("never: {server: worker-0, has: {image: 3}}", "must be text"),
        ("wait: {trapped: true}", "no earlier step sets a trap"),
    ]);
}

#[test]
fn a_step_that_cannot_be_done_is_refused() {
    assert_refused(&[
        ("settle", "exactly one key"),
        ("{settle: {}, crash: operator}", "exactly one key"),
        ("settle:", "settle: must be a mapping"),
        ("wait: {node: worker-0, verbs: manage}", "verbs: must be a list"),
        ("wait: {server: worker-0, image: 3}", "image: must be a URL, true or false"),
        ("annotate: {host: worker-0, with: {a: {force: true}}}", "put it in quotes"),
        ("trap: {request: read-list, host: worker-0, then: conflict}", "about no one host"),
        ("restore: ironic", "no earlier step is a backup"),
        ("prune: [status.lastAttempt]", "mean `lastAttemptedImage`?"),
        ("advance: 30", "not a duration"),
        ("host: {name: Worker_1}", "needs a Kubernetes name"),
        ("host: {name: a, name: b}", "duplicate"),
        ("apply: {metadata: {name: a}}", "needs a kind"),
        ("apply: {kind: Secret}", "metadata.name: needs a Kubernetes name"),
        ("patch: {host: worker-0}", "changes nothing"),
        ("patch: {spec: {online: true}}", "needs host, or kind"),
        ("delete: {host: worker-0, kind: Secret}", "either host, or kind and name"),
        ("delete: {host: late}\n  - host: {name: late}", "only by a later step"),
        ("rule: {when: {state: cleaning, method: GET}, then: {pause: true}}", "do not mix"),
        ("rule: {name: hold, when: {state: cleaning}, then: {pause: true}}", "rule.name"),
        ("request: {method: POST, path: /admin/reset}", "from /v1 on"),
    ]);
}

#[test]
fn a_mistake_is_placed_on_its_own_line() {
    let steps = "steps:\n  - host:\n      name: a\n  - never:\n      host: a\n      status:\n        poweredOn: true\n";
    for (text, start) in [
        (
            format!("{steps}        errorTyp: x\n"),
            "story.yaml:8: never.status.errorTyp: unknown key",
        ),
        (format!("{steps}      evnt: x\n"), "story.yaml:8: never: unknown key `evnt`"),
        (format!("{steps}sed: 1\n"), "story.yaml:8: unknown key `sed`; did you mean `seed`?"),
        (
            format!("{steps}ironic:\n  timing: fast\n  max_version: 1.999\n"),
            "story.yaml:10: ironic.max_version",
        ),
        (
            format!("{steps}ironic:\n  durations:\n    agentboot: 1s\n"),
            "story.yaml:10: ironic.durations.agentboot: unknown duration `agentboot`; did you mean `agent_boot`?",
        ),
        (
            "name: a\nsteps:\n  - settle: {}\n".into(),
            "story.yaml:2: steps: the scenario checks nothing",
        ),
    ] {
        assert!(refusal(&text).starts_with(start), "{}", refusal(&text));
    }
}

#[test]
fn a_first_draft_gets_all_its_mistakes_at_once_and_no_far_fetched_hint() {
    let draft = "ironic: {version: 1.96}
steps:
  - host: {name: db-1, image: 'http://images.test/os-1.qcow2', online: false}
  - patch: {host: db-1, image: {url: 'http://images.test/os-2.qcow2'}}
  - wait: {node: db-1, state: clean_wait, timeout: 10m}
  - server: {host: db-1, bmc: {password: rotated}}
  - sleep: 10m
  - wait: {node: db-1, state: provisioned}
  - wait: {host: db-1, errorType: registration error}
  - rule: {when: {state: cleaning}, then: {pause: true, times: 1}}
  - expect: {server: db-1, wipes: 2}
";
    let expected = [
        "1: ironic: unknown key `version`; did you mean `max_version`?",
        "3: host: `online` belongs under `spec`",
        "4: patch.image: `image` belongs under `spec`",
        "5: wait: unknown key `timeout`; the choices are",
        "5: wait.state: unknown state of a node `clean_wait`; did you mean `clean wait`?",
        "6: server: `bmc` belongs under `with`",
        "7: unknown step `sleep`; the choices are",
        "8: wait.state: unknown state of a node `provisioned`; the choices are",
        "9: wait: `errorType` belongs under `status`",
        "10: rule.then: `times` belongs further out, beside `then`",
        "11: expect: `wipes` belongs under `counters`",
    ];
    let refusal = refusal(draft);
    assert_eq!(refusal.lines().count(), expected.len(), "{refusal}");
    for (line, start) in refusal.lines().zip(expected) {
        assert!(line.starts_with(&format!("story.yaml:{start}")), "{line}");
    }
}

#[test]
fn a_host_with_a_mistake_still_counts_as_made() {
    let text = "steps:\n  - host: {name: a, imgae: true}\n  - wait: {host: a, gone: false}\n";
    assert_eq!(refusal(text).lines().count(), 1);
}

#[test]
fn damaged_and_outsize_files_are_refused_in_one_short_line() {
    let aliases =
        (1..12).map(|n| format!("a{n}: &a{n} [{}]\n", format!("*a{}, ", n - 1).repeat(9)));
    let long = "x".repeat(100_000);
    for text in [
        String::new(),
        "just words".into(),
        "\0\u{1b}[2J".into(),
        "steps: [{\"\\e[2J\\n\": 1}]".into(),
        format!("{EVERY_STEP}---\n{EVERY_STEP}"),
        "[".repeat(100_000),
        "steps: &a [*a]".into(),
        format!("a0: &a0 x\n{}", aliases.collect::<String>()),
        format!("name: &a {long}\nsteps: [{}]", "{unrule: *a}, ".repeat(90)),
        format!("steps: [{{{long}: 1}}]"),
        format!("steps: [{{advance: {long}}}]"),
        "#".repeat(5 << 20),
    ] {
        let message = Scenario::parse("story.yaml", &text).err().unwrap().to_string();
        assert!(message.len() < 1500 && !message.contains(char::is_control), "{message:.200}");
    }
}

#[test]
fn a_file_cut_anywhere_is_read_as_fewer_steps_or_refused_within_its_lines() {
    let whole = parse(EVERY_STEP).steps;
    for end in (0..EVERY_STEP.len()).step_by(7) {
        let text = &EVERY_STEP[..end];
        match Scenario::parse("story.yaml", text) {
            Ok(scenario) => assert!(scenario.steps.len() < whole.len()),
            Err(refusal) => assert!(
                refusal
                    .problems
                    .iter()
                    .all(|(line, _)| (1..=text.split('\n').count() as u64 + 1).contains(line)),
                "{refusal}"
            ),
        }
    }
}

#[test]
fn the_published_schema_is_current() {
    let published = include_str!("../../../docs/scenario.schema.json");
    assert!(
        published == json_schema(),
        "run: cargo run -- run --schema > docs/scenario.schema.json"
    );
}

#[test]
fn the_schema_admits_the_library_and_refuses_typos() {
    let schema = jsonschema::validator_for(&serde_json::from_str(&json_schema()).unwrap()).unwrap();
    let verdict = |text: &str| {
        let value = pyrite_scenario_file::yaml::value(text).unwrap();
        schema.validate(&value).map_err(|error| error.to_string())
    };
    for (source, text) in crate::library::FILES {
        assert_eq!(verdict(text), Ok(()), "{source}");
    }
    let valid = EVERY_STEP.replace("rack: 1.10", "rack: a");
    assert_eq!(verdict(&valid), Ok(()));
    for word in ["seed", "crash", "errorType", "Ready", "wait call-back", "wipes", "online: false"]
    {
        assert!(verdict(&valid.replace(word, &format!("x{word}"))).is_err(), "{word}");
    }
}

#[test]
fn a_file_can_name_all_that_the_operator_says_in_the_library() {
    let mut unknown = BTreeSet::new();
    let mut look_up = |word: &serde_json::Value, known: &[&str]| {
        unknown.extend(word.as_str().filter(|it| !known.contains(it)).map(String::from));
    };
    for scenario in library().unwrap() {
        let mut player = Player::new(&scenario).unwrap();
        player.play(&scenario).unwrap();
        for change in player.system().cluster.history() {
            let Some(object) = &change.new else { continue };
            if change.kind == Kind::EVENT {
                look_up(&object["reason"], &[EVENT_REASONS, POOL_EVENT_REASONS].concat());
            }
            let conditions = object["status"]["conditions"].as_array();
            let conditions = conditions.filter(|_| change.kind == Kind::HOST).into_iter().flatten();
            // The reasons of the operator's own record hold digests, and no file names them.
            for condition in conditions.filter(|it| !it["type"].to_string().contains("pyrite.dev/"))
            {
                look_up(&condition["type"], CONDITION_TYPES);
                look_up(&condition["reason"], CONDITION_REASONS);
            }
        }
    }
    assert_eq!(unknown, BTreeSet::new());
}
