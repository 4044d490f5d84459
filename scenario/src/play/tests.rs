use pyrite_api_spec::admin::{Entry, Event};
use pyrite_operator::seam::Kind;

use super::*;

fn report(steps: &[&str]) -> Report {
    let steps: String = steps.iter().map(|step| format!("  - {step}\n")).collect();
    play(&Scenario::parse("story.yaml", &format!("steps:\n{steps}")).unwrap())
}

/// The line at which the story fails, and what was seen.
fn failure(steps: &[&str]) -> Option<(u64, String)> {
    match report(steps).outcome {
        Outcome::Failed(failure) => Some((failure.line.unwrap_or(0), failure.seen)),
        _ => None,
    }
}

const HOST: &str = "host: {name: w, image: 'http://images.test/web.raw'}";
const RUNS: &str = "wait: {host: w, state: provisioned}";

#[test]
fn kept_fails_unless_the_run_puts_its_promise_to_the_test() {
    assert_eq!(failure(&[HOST, "expect: {kept: P12}"]), None);
    for promise in ["P1", "P2", "P5", "P6", "P8", "P9", "P11", "P13", "P16"] {
        let (line, seen) = failure(&[HOST, &format!("expect: {{kept: {promise}}}")]).unwrap();
        assert!(line == 3 && seen.contains(promise), "{seen}");
    }
}

#[test]
fn a_trap_that_never_springs_fails_its_own_line() {
    let trap = |request| format!("trap: {{request: {request}, then: conflict}}");
    assert_eq!(failure(&[HOST, &trap("adopt"), RUNS]), Some((3, "the trap never sprang".into())));
    assert_eq!(failure(&[HOST, &trap("active"), RUNS]), None);
}

#[test]
fn a_never_is_judged_after_each_kind_of_event_that_concerns_it() {
    for never in [
        "{host: w, state: provisioning}",
        "{host: w, event: InspectionComplete}",
        "{node: w, state: deploying}",
        "{node: w, unlocked: false}",
        "{node: w, target: provide}",
        "{server: w, image: true}",
        "{kind: HardwareData, name: w, gone: false}",
        "{kind: BareMetalHost, count: 2, has: {status: {provisioning: {state: inspecting}}}}",
    ] {
        let found = failure(&[HOST, "host: {name: v}", &format!("never: {never}")]);
        assert_eq!(found, Some((4, "it came to hold".into())), "{never}");
    }
}

#[test]
fn a_count_follows_objects_that_stop_matching() {
    let available = "{kind: BareMetalHost, has: {status: {provisioning: {state: available}}}";
    let steps = [
        "host: {name: v}",
        "host: {name: w}",
        &format!("wait: {available}, count: 2}}"),
        "delete: {host: v}",
        &format!("wait: {available}, at_most: 1}}"),
        &format!("expect: {available}, count: 1}}"),
    ];
    assert_eq!(failure(&steps), None);
}

#[test]
fn an_excuse_is_counted_and_ends_with_its_event() {
    let change = "server: {host: w, with: {image: 'http://images.test/other.raw'}}";
    let excused = report(&[HOST, RUNS, change]);
    assert_eq!(excused.excuses.keys().collect::<Vec<_>>(), [&crate::Excuse::ChangedUnseen]);
    assert!(excused.excuses().starts_with("excused changed-unseen "));

    let again = "patch: {host: w, spec: {image: 'http://images.test/next.raw'}}";
    let mended = report(&[HOST, RUNS, change, again]);
    assert!(!mended.failed() && mended.excuses.is_empty());
}

#[test]
fn a_pruned_field_is_not_stored() {
    let stored = "expect: {host: w, status: {lastAttemptedImage: {url: '*'}}}";
    assert_eq!(failure(&[HOST, RUNS, stored]), None);
    assert_eq!(failure(&["prune: [status.lastAttemptedImage]", HOST, RUNS, stored]).unwrap().0, 5);
}

#[test]
fn the_operator_writes_the_time_of_its_own_clock() {
    let dated = "expect: {host: w, status: {lastUpdated: '2029-12-31T*'}}";
    assert_eq!(failure(&["clock: {behind: 2h}", HOST, RUNS, dated]), None);
}

#[test]
fn a_host_is_provisioned_within_fifteen_writes_and_lives_within_forty_requests() {
    let story = format!(
        "ironic: {{timing: instant}}\nsteps: [{HOST}, settle: {{}}, delete: {{host: w}}, wait: {{host: w, gone: true}}]"
    );
    let scenario = Scenario::parse("story.yaml", &story).unwrap();
    let mut player = Player::new(&scenario).unwrap();
    player.take(&scenario.steps[0]).unwrap();
    let of_user = player.system().cluster.history().len();
    player.take(&scenario.steps[1]).unwrap();
    let changes = player.system().cluster.history()[of_user..].iter();
    let writes: Vec<_> = changes.filter(|it| it.kind != Kind::EVENT).collect();
    // All hosts of a model share one schema.
    let kinds = writes.iter().map(|it| it.kind.name).filter(|it| *it != "FirmwareSchema");
    assert!(kinds.clone().count() <= 15, "{:?}", kinds.collect::<Vec<_>>());

    scenario.steps[2..].iter().for_each(|step| player.take(step).unwrap());
    let journal = player.system().simulator.journal_after(0);
    let is_request = |it: &&Entry| matches!(it.event, Event::Request(_)) && it.uuid.is_some();
    assert!(journal.iter().filter(is_request).count() <= 40);
}
