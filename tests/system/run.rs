//! `pyrite run`, in one process.

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::cli::{assert_refused, pyrite, stdout_of};

/// Three lines, after which `worker-0` is provisioned.
const START: &str = "steps:
  - host: {name: worker-0, image: true}
  - wait: {host: worker-0, status: {provisioning: {state: provisioned}}}
";

struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> String {
        self.0.path().join(name).to_str().unwrap().to_owned()
    }

    fn story(&self, contents: impl AsRef<[u8]>) -> String {
        let path = self.path("story.yaml");
        std::fs::write(&path, contents).unwrap();
        path
    }
}

#[track_caller]
fn run(arguments: &[&str], exit_status: i32) -> String {
    stdout_of("run", arguments, exit_status)
}

fn reports(arguments: &[&str], exit_status: i32) -> Vec<Value> {
    serde_json::from_str(&run(&[arguments, &["--json"]].concat(), exit_status)).unwrap()
}

/// The report of a story that goes on from [`START`] with these steps, and fails.
fn failure(steps: &[&str]) -> Value {
    let folder = Folder::new();
    let steps: String = steps.iter().map(|step| format!("  - {step}\n")).collect();
    reports(&[&folder.story(format!("{START}{steps}"))], 1).remove(0)
}

#[test]
fn every_regression_scenario_passes() {
    let folder =
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/regressions")).unwrap();
    let files: Vec<_> = folder.map(|file| file.unwrap().path().display().to_string()).collect();
    let files: Vec<_> = files.iter().map(String::as_str).collect();
    assert_eq!(reports(&files, 0).len(), files.len());
}

#[test]
fn every_listed_scenario_passes() {
    let list = run(&["--list"], 0);
    let passed = |line: &str| format!("ok      {}\n", line.split(' ').next().unwrap());
    let expected: String = list.lines().map(passed).collect();
    assert!(expected.starts_with("ok      lifecycle\n"), "{list}");
    assert_eq!(run(&["--all"], 0), expected);
}

#[test]
fn the_timeline_shows_steps_hosts_calls_and_servers() {
    let text = run(&["forced-detach"], 0);
    let mut lines =
        text.lines().map(|line| line.split_whitespace().skip(1).collect::<Vec<_>>().join(" "));
    for expected in [
        "step host: {name: worker-0, image: true}",
        "server worker-0 erases its disk",
        "node worker-0 wait call-back",
        "call worker-0 abort",
        "host worker-0 provisioning, detached",
        "host worker-0 gone",
    ] {
        assert!(
            lines.any(|line| line == expected),
            "`{expected}` is missing or too early:\n{text}"
        );
    }
}

#[test]
fn the_same_seed_gives_the_same_bytes_and_another_seed_another_run() {
    let outputs = |seed| {
        let folder = Folder::new();
        let (junit, html) = (folder.path("junit.xml"), folder.path("report.html"));
        let stories = ["ironic-loses-database", "operator-crash"];
        let text = run(&[&stories[..], &["--seed", seed, "--html", &html]].concat(), 0);
        let json = run(&["ironic-loses-database", "--seed", seed, "--json", "--junit", &junit], 0);
        [
            text,
            json,
            std::fs::read_to_string(junit).unwrap(),
            std::fs::read_to_string(html).unwrap(),
        ]
    };
    let first = outputs("7");
    assert_eq!(first, outputs("7"));
    for (ours, other) in first.iter().zip(&outputs("8")) {
        assert_ne!(ours, other);
    }
}

#[test]
fn a_failed_step_shows_its_place_what_was_expected_and_seen_and_what_led_to_it() {
    let folder = Folder::new();
    let step = "expect: {server: worker-0, counters: {wipes: 0}}";
    let path = folder.story(format!("{START}  - {step}\n"));
    let text = run(&[&path], 1);
    let (_, verdict) = text.split_once("FAILED  story (seed 0)\n").expect(&text);
    let (reason, end) = verdict.split_once("  the timeline ends:\n").expect(verdict);
    assert_eq!(
        reason,
        format!("  at        {path}:4\n  expected  {step}\n  seen      counters.wipes is 1\n")
    );
    assert!(
        end.contains("worker-0  provisioned\n") && end.ends_with(&format!("{step}\n")),
        "{end}"
    );
}

#[test]
fn a_wait_that_can_never_hold_fails_once_the_system_is_quiet() {
    let report = failure(&["wait: {host: worker-0, gone: true}"]);
    let seen = report["seen"].as_str().unwrap();
    assert_eq!(report["line"], 4);
    assert!(seen.contains("quiet") && seen.contains("nobody has deleted it"), "{seen}");
}

#[test]
fn a_wait_fails_even_while_an_error_is_retried_for_ever() {
    let report = failure(&[
        "rule: {when: {power: off}, then: {fail: stuck}}",
        "patch: {host: worker-0, spec: {online: false}}",
        "wait: {server: worker-0, power: off}",
    ]);
    assert_eq!(report["line"], 6);
    assert_eq!(report["seen"], "the system has gone quiet, and the server is on");
}

#[test]
fn a_never_fails_at_its_own_line_even_after_the_last_step() {
    for never in [
        "never: {host: worker-0, status: {provisioning: {state: deprovisioning}}}",
        "never: {host: worker-0, event: DeprovisioningStarted}",
        "never: {node: worker-0, state: deleting}",
        "never: {server: worker-0, power: off}",
        "never: {target: deleted}",
        "never: {kind: Secret, name: worker-0-bmc, gone: true}",
        "never: {kind: BareMetalHost, at_most: 0}",
        "never: {node: worker-0, has: {instance_info: {image_source: null}}}",
        "never: {server: worker-0, has: {image: null}}",
        "never: {node: worker-0, state: active}",
    ] {
        let report = failure(&[never, "delete: {host: worker-0}"]);
        assert_eq!((&report["line"], &report["promise"]), (&json!(4), &Value::Null), "{never}");
    }
}

#[test]
fn a_check_of_an_object_or_a_count_says_what_is_there_instead() {
    let after_a_change =
        ["mark: {}", "patch: {host: worker-0, spec: {online: false}}", "settle: {}"];
    for (check, seen) in [
        ("{host: worker-0, unchanged: true}", "unchanged is false"),
        ("{target: soft power off, at_most: 0}", "more than 0 requests match"),
        ("{target: active}", "no requests match"),
        ("{kind: BareMetalHost, count: 2}", "fewer than 2 baremetalhosts match"),
        ("{kind: DataImage, name: worker-0, gone: false}", "there is no DataImage worker-0"),
        ("{kind: Secret, name: worker-0-bmc, has: {data: {password: a}}}", "its data differ"),
        ("{node: worker-0, has: {driver: 'i*'}}", r#"driver is "redfish""#),
    ] {
        let expect = format!("expect: {check}");
        assert_eq!(failure(&[&after_a_change[..], &[&expect]].concat())["seen"], seen);
    }
}

#[test]
fn a_failure_does_not_stop_the_scenarios_after_it() {
    let folder = Folder::new();
    let path = folder.story(format!("{START}  - expect: {{node: worker-0, gone: true}}\n"));
    let outcomes: Vec<_> =
        reports(&[&path, "lifecycle"], 1).into_iter().map(|mut it| it["outcome"].take()).collect();
    assert_eq!(outcomes, ["failed", "passed"]);
}

#[test]
fn a_bad_file_is_refused_before_anything_runs() {
    let folder = Folder::new();
    let typo = format!("{START}  - expect: {{node: worker-0, state: activ}}\n");
    let cases: [(&[u8], &[&str]); 4] = [
        (typo.as_bytes(), &["story.yaml:4:", "did you mean `active`?"]),
        (b"steps:\n  - host: {name: worker-0}\n", &["story.yaml:1:", "checks nothing"]),
        (b"", &["story.yaml:1:", "steps"]),
        (b"name: \xe9t\xe9\n", &["story.yaml", "UTF-8"]),
    ];
    for (contents, mentions) in cases {
        assert_refused(&["run", "lifecycle", &folder.story(contents)], mentions);
    }
    assert_refused(&["run", "no-such-story"], &["no-such-story", "--list"]);
    for flag in ["--junit", "--html"] {
        assert_refused(&["run", "lifecycle", flag, &folder.path("absent/report")], &[flag]);
    }
}

#[test]
fn a_file_plays_the_same_however_it_was_saved() {
    let folder = Folder::new();
    let clean = format!("name: été\n{START}");
    let marked = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    let utf16 = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let expected = run(&[&folder.story(&clean)], 0);
    for bytes in [marked.into_bytes(), utf16, clean.replace('\n', "\r").into_bytes()] {
        assert_eq!(run(&[&folder.story(bytes)], 0), expected);
    }
}

#[test]
fn markup_and_control_characters_stay_text() {
    let folder = Folder::new();
    let hostile = json!("</testcase><x a=\"&amp;]]>\u{1b}[2J\r\nok      forged\0\u{9b}")
        .to_string()
        .replace('\u{9b}', "\\u009b");
    let path = folder.story(format!(
        "name: {hostile}
steps:
  - rule: {{when: {{state: verifying}}, then: {{fail: {hostile}}}}}
  - host: {{name: worker-0}}
  - wait: {{host: worker-0, status: {{errorType: registration error}}}}
  - expect: {{host: worker-0, status: {{errorMessage: {hostile}}}}}
"
    ));
    let junit = folder.path("junit.xml");
    let text = run(&[&path, "--junit", &junit], 1);
    assert!(text.contains("</testcase><x") && !text.contains("\nok "), "{text}");
    assert!(!text.contains(|c: char| c.is_control() && c != '\n'), "{text:?}");
    let json = run(&[&path, "--json"], 1);
    assert!(!json.contains(|c: char| c.is_control() && c != '\n'), "{json:?}");
    assert!(json.contains(&hostile), "{json}");

    let xml = std::fs::read_to_string(junit).unwrap();
    let document = roxmltree::Document::parse(&xml).unwrap();
    let elements: Vec<_> = document.descendants().filter(|node| node.is_element()).collect();
    let names: Vec<_> = elements.iter().map(|element| element.tag_name().name()).collect();
    assert_eq!(names, ["testsuites", "testsuite", "testcase", "failure", "system-out"]);
    assert_eq!(elements[1].attribute("failures"), Some("1"));
    assert!(elements[2].attribute("name").unwrap().starts_with("</testcase><x a=\"&amp;]]>"));
}

#[test]
fn a_mistake_is_quoted_without_its_control_characters() {
    let folder = Folder::new();
    let path = folder.story(r#"steps: [{"\e[2J\x9b\u202e": {}}]"#);
    for name in [&path, "\u{1b}[2J"] {
        let said = String::from_utf8(pyrite(&["run", name]).stderr).unwrap();
        let steers = |c: char| (c.is_control() && c != '\n') || c == '\u{202e}';
        assert!(said.contains("[2J") && !said.contains(steers), "{said:?}");
    }
}

#[test]
fn the_printed_schema_is_the_published_one() {
    assert_eq!(run(&["--schema"], 0), include_str!("../../docs/scenario.schema.json"));
}
