//! `pyrite run` and `pyrite explore` on programs in processes of their own.

use std::process::Stdio;

use rustix::process::Signal;
use serde_json::Value;
use tempfile::TempDir;
use tokio::process::Command;

use crate::common::{patience, send_signal};
use crate::support::*;
use crate::up::{PYRITE, contained, traces};

const DISTURBED: &str = "\
steps:
  - trap: {request: create-node, then: crash-after}
  - host: {name: w, image: true}
  - wait: {trapped: true}
  - trap: {request: store-status, then: lose-reply}
  - wait: {host: w, state: provisioned}
  - watch: stall
  - patch: {host: w, spec: {online: false}}
  - settle: {}
  - expect: {server: w, power: 'on'}
  - watch: expire
  - watch: resume
  - wait: {host: w, status: {poweredOn: false}}
  - settle: {}
  - mark: {}
  - advance: 1s
  - expect: {host: w, unchanged: true}
  - restart: {database: lose}
  - settle: {}
  - expect: {node: w, state: active}
  - expect: {server: w, counters: {wipes: 1, deploys: 1}}
";
/// The program is client-go, so it writes the ConfigMap in protobuf.
const PUBLISHED: &str = "\
steps:
  - wait: {kind: ConfigMap}
  - trap: {request: write-object, kind: ConfigMap, then: crash-before}
  - apply: {kind: Namespace, metadata: {name: lab}}
  - wait: {trapped: true}
  - expect: {kind: ConfigMap, namespace: lab, at_most: 0}
  - wait: {kind: ConfigMap, namespace: lab}
  - settle: {}
  - watch: stall
  - delete: {kind: ConfigMap, namespace: lab, name: kube-root-ca.crt}
  - settle: {}
  - expect: {kind: ConfigMap, namespace: lab, at_most: 0}
  - watch: resume
  - wait: {kind: ConfigMap, namespace: lab}
";

fn operator() -> String {
    format!("'{PYRITE}' operator -metrics-addr 0 -health-addr 0 -webhook-port 0 -kube-api-qps 0")
}

/// Runs in a folder with these files, and keeps its own in `scratch`.
fn play(scratch: &TempDir, files: &[(&str, &str)], arguments: &[&str]) -> (TempDir, Command) {
    let (folder, mut command) = (TempDir::new().unwrap(), contained("run", scratch));
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    command.args(["--jobs", "1"]).args(arguments).current_dir(&folder);
    (folder, command)
}

async fn outcome(mut command: Command) -> (Option<i32>, String, String) {
    let output = tokio::time::timeout(2 * patience(), command.output()).await.unwrap().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code(), text(output.stdout), text(output.stderr))
}

#[tokio::test]
async fn every_step_works_on_an_operator_in_a_process_of_its_own() {
    let (scratch, operator) = (TempDir::new().unwrap(), operator());
    let arguments = ["lifecycle", "disturbed.yaml", "delete-namespace", "--operator", &operator];
    let (_folder, mut command) = play(&scratch, &[("disturbed.yaml", DISTURBED)], &arguments);
    command.args(["--no-skips", "--timeout", "1m"]);
    let (status, printed, said) = outcome(command).await;
    assert_eq!((status, &*said), (Some(0), ""), "{printed}");
    assert_eq!(printed.lines().filter(|line| line.starts_with("ok ")).count(), 3);
    assert!(traces(&scratch).is_empty());
}

#[tokio::test]
async fn client_go_works_through_the_proxy() {
    let program = kube_program("kube-controller-manager");
    let program = format!(
        "sh -c 'exec {} --kubeconfig $KUBECONFIG --controllers root-ca-certificate-publisher-controller \
         --leader-elect=false --secure-port 0'",
        program.as_std().get_program().display()
    );
    let scratch = TempDir::new().unwrap();
    let arguments = ["published.yaml", "--controller", &program, "--timeout", "1m"];
    let (_folder, command) = play(&scratch, &[("published.yaml", PUBLISHED)], &arguments);
    let (status, printed, said) = outcome(command).await;
    assert_eq!((status, &*said), (Some(0), ""), "{printed}");
}

/// kubectl stands in for a controller that takes a host from its consumer.
#[tokio::test]
async fn a_failure_has_the_log_of_a_program_that_alone_may_use_the_proxy() {
    const STORY: &str = "\
steps:
  - host: {name: w, spec: {consumerRef: {kind: Claim, name: first}}}
  - wait: {host: w, has: {spec: {consumerRef: {name: second}}}}
";
    const SCRIPT: &str = r#"
$KUBECTL --token guess get secrets
$KUBECTL get baremetalhosts --watch -o name | while read -r host; do
    echo "<b>taking</b> $host"
    $KUBECTL patch "$host" --type merge -p '{"spec": {"consumerRef": {"name": "second"}}}'
done"#;
    let scratch = TempDir::new().unwrap();
    let files = [("theft.yaml", STORY), ("thief.sh", SCRIPT), ("known", "theft # P8\r\nother\r\n")];
    let flags = ["--controller", "sh thief.sh", "--json", "--html", "report.html"];
    let (folder, mut command) = play(&scratch, &files, &flags);
    let cache = folder.path().join("cache");
    command.args(["theft.yaml", "--expect-failures", "known"]).env("KUBECACHEDIR", cache);
    command.env("KUBECTL", kube_program("kubectl").as_std().get_program());
    let (status, printed, said) = outcome(command).await;
    assert_eq!((status, &*said), (Some(0), ""), "{printed}");
    let report = serde_json::from_str::<Value>(&printed).unwrap()[0].take();
    assert_eq!((text(&report["outcome"]), text(&report["promise"])), ("failed", "P8"));
    let log = report["log"].to_string();
    assert!(log.contains("You must be logged in") && log.contains("<b>taking</b>"), "{log}");
    let page = std::fs::read_to_string(folder.path().join("report.html")).unwrap();
    assert!(page.contains("taking") && !page.contains("<b>taking"));
}

#[tokio::test]
async fn a_program_that_cannot_work_gets_a_line_and_the_end_of_its_log() {
    let scratch = TempDir::new().unwrap();
    for (program, why) in [
        ("no-such-operator", "--operator: there is no program no-such-operator"),
        ("sh -c 'echo no luck; exit 3'", "the program has ended. Its log ends:\nno luck"),
        ("tail -f /dev/null", "the program has not watched hosts in 10s, and its log is empty"),
    ] {
        let arguments = ["lifecycle", "--operator", program, "--timeout", "1s"];
        let (_folder, command) = play(&scratch, &[], &arguments);
        let (status, printed, said) = outcome(command).await;
        assert_eq!((status, &*printed), (Some(2), ""), "{said}");
        assert!(said.starts_with(&format!("error: {why}")), "{said}");
    }
    assert!(traces(&scratch).is_empty());
}

#[tokio::test]
async fn a_run_that_is_killed_leaves_nothing() {
    let scratch = TempDir::new().unwrap();
    let arguments = ["lifecycle", "--operator", "sh -c 'touch started; tail -f /dev/null & wait'"];
    let (folder, mut command) = play(&scratch, &[], &arguments);
    let child = command.stderr(Stdio::null()).spawn().unwrap();
    let started = folder.path().join("started");
    eventually("the program start", async || started.exists().then_some(())).await;
    assert!(traces(&scratch).len() > 4, "the test cannot see what it looks for");
    send_signal(&child, Signal::KILL);
    eventually("the last trace go", async || traces(&scratch).is_empty().then_some(())).await;
}
