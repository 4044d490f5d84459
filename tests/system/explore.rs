//! `pyrite explore`. That it can see real bugs is shown by the mutants, in `tests/run --full`.

use crate::cli::{assert_refused, pyrite, stdout_of};

#[track_caller]
fn explore(arguments: &[&str], exit_status: i32) -> String {
    stdout_of("explore", arguments, exit_status)
}

#[test]
fn a_seeded_batch_breaks_no_promise_and_mostly_provisions() {
    let out = tempfile::NamedTempFile::new().unwrap();
    let report =
        explore(&["--seed", "1", "--runs", "120", "--out", out.path().to_str().unwrap()], 0);
    let share = report.strip_prefix("120 runs, no breach; ").and_then(|rest| rest.split_once('%'));
    assert!(share.unwrap().0.parse::<u32>().unwrap() >= 50, "{report}");
    for line in [
        "pairs of host state and user action: ",
        "pairs of write and fault: ",
        "unreachable",
        "excuses: ",
        "spec fields not reached: ",
        "annotations not reached: ",
        "host transitions not reached: ",
    ] {
        assert!(report.contains(line), "{report}");
    }
}

#[test]
fn a_seeded_batch_with_pools_breaks_no_promise() {
    let report = explore(&["--pools", "--seed", "1", "--runs", "30"], 0);
    assert!(report.starts_with("30 runs, no breach"), "{report}");
}

#[test]
fn a_seeded_batch_of_dense_runs_breaks_no_promise() {
    let report = explore(&["--dense", "--seed", "1", "--runs", "20"], 0);
    assert!(report.starts_with("20 runs, no breach"), "{report}");
    assert!(!report.contains("had Machines"), "{report}");
}

#[test]
fn the_result_depends_on_the_seed_and_not_on_the_threads() {
    let batch = |seed, threads| explore(&["--seed", seed, "--runs", "12", "--threads", threads], 0);
    assert_eq!(batch("7", "1"), batch("7", "3"));
    assert_ne!(batch("7", "1"), batch("8", "1"));
}

#[test]
fn skipped_runs_are_not_played() {
    let report = explore(&["--runs", "12", "--skip", "9"], 0);
    assert!(report.starts_with("3 runs, no breach"), "{report}");
}

#[test]
fn faults_around_a_story_break_no_promise() {
    let report = explore(&["forced-detach", "--runs", "40"], 0);
    assert!(report.starts_with("40 runs, no breach"), "{report}");
}

#[test]
fn a_story_that_holds_in_only_one_order_is_found_out_and_can_be_replayed() {
    let folder = tempfile::tempdir().unwrap();
    let [story, out] =
        ["story.yaml", "out.yaml"].map(|name| folder.path().join(name).display().to_string());
    let race = "steps:
  - host: {name: a}
  - host: {name: b}
  - wait: {host: b, status: {provisioning: {state: registering}}}
  - expect: {host: a, status: {provisioning: {state: registering}}}
";
    std::fs::write(&story, race).unwrap();
    assert_eq!(pyrite(&["run", &story]).status.code(), Some(0));

    let report = explore(&[&story, "--runs", "200", "--out", &out], 1);
    let replay = pyrite(&["run", &out]);
    assert_eq!(replay.status.code(), Some(1));
    let replay = String::from_utf8(replay.stdout).unwrap();
    let seen = replay.lines().find(|line| line.starts_with("  seen")).unwrap();
    assert!(report.contains(seen), "{report}");
}

#[test]
fn a_never_of_the_users_own_is_judged_under_faults() {
    let folder = tempfile::tempdir().unwrap();
    let [story, out] =
        ["story.yaml", "out.yaml"].map(|name| folder.path().join(name).display().to_string());
    let write = |deploys| {
        let text = format!(
            "steps:
  - host: {{name: db-1, image: true}}
  - never: {{server: db-1, counters: {{deploys: {deploys}}}}}
  - wait: {{host: db-1, state: provisioned}}
"
        );
        std::fs::write(&story, text).unwrap();
    };
    write(50);
    let sound = pyrite(&["explore", &story, "--runs", "10"]);
    assert!(String::from_utf8_lossy(&sound.stdout).contains("judged in 10 runs, "));
    assert!(String::from_utf8_lossy(&sound.stderr).contains("5 of 10 runs"));

    write(2);
    assert_eq!(pyrite(&["run", &story]).status.code(), Some(0));
    explore(&[&story, "--out", &out], 1);
    assert!(stdout_of("run", &[&out], 1).contains("expected  never: {server: db-1"));
}

#[test]
fn bad_arguments_are_refused() {
    assert_refused(&["explore", "--runs", "0"], &["--runs"]);
    assert_refused(&["explore", "--runs", "5", "--skip", "5"], &["--skip"]);
    assert_refused(&["explore", "no-such-story"], &["no-such-story", "--list"]);
}
