//! `pyrite up`, and the operator on a simulator of its own.

use std::path::{Path, PathBuf};
use std::process::Stdio;

use rustix::process::Signal;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::io::BufReader;
use tokio::process::{Child, Command};

use crate::common::{listening_url, patience, rest_of_line, send_signal};
use crate::support::*;

pub const PYRITE: &str = env!("CARGO_BIN_EXE_pyrite");
const WIDGETS: &str = "\
kind: CustomResourceDefinition
apiVersion: apiextensions.k8s.io/v1
metadata: {name: widgets.example.test, resourceVersion: '7'}
spec:
  group: example.test
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
";
const LAB: &str = "\
servers:
  - {id: Big_One, cpus: 64, bmc: {address: 'https://big.test/redfish/v1/Systems/1', password: p}}
  - {id: dead, bmc: {address: 'ipmi://dead.test', reachable: false}}
";

struct Up {
    child: Child,
    url: String,
    kubeconfig: PathBuf,
    _log: Log,
}

/// All that it makes goes into `scratch`, and every process that it starts has that in `TMPDIR`.
pub fn contained(subcommand: &str, scratch: &TempDir) -> Command {
    let mut command = pyrite(subcommand);
    command.env("KUBEBUILDER_ASSETS", component("PYRITE_TEST_KUBE_PROGRAMS"));
    command.env("PATH", "/usr/bin:/bin").env("TMPDIR", scratch.path()).env("KUBECONFIG", "unused");
    command
}

fn up(scratch: &TempDir, flags: &[&str]) -> Command {
    let mut command = contained("up", scratch);
    command.args(["--listen", "127.0.0.1:0"]).args(flags);
    command
}

impl Up {
    async fn start(mut command: Command) -> Self {
        let _log = Log::capture("the log of `pyrite up`", &mut command);
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut stdout = BufReader::new(child.stdout.take().unwrap());
        let url = listening_url(&mut stdout).await;
        Self { child, url, kubeconfig: rest_of_line(stdout, "kubeconfig ").await.into(), _log }
    }

    async fn kubectl(&self, line: &str) -> String {
        let cache = tempfile::tempdir().unwrap();
        let mut command = kube_program("kubectl");
        command.env("KUBECONFIG", &self.kubeconfig).env("KUBECACHEDIR", cache.path());
        output_of(command.args(shlex::split(line).unwrap())).await
    }

    async fn ctl(&self, line: &str) -> String {
        output_of(pyrite("ctl").env("PYRITE_URL", &self.url).args(shlex::split(line).unwrap()))
            .await
    }

    /// The state of each host, by its name.
    async fn states(&self) -> Value {
        let hosts: Value = serde_json::from_str(&self.kubectl("get bmh -A -o json").await).unwrap();
        let state = |it: &Value| {
            (
                text(&it["metadata"]["name"]).to_owned(),
                it["status"]["provisioning"]["state"].clone(),
            )
        };
        items(&hosts["items"]).iter().map(state).collect()
    }

    async fn end_with(mut self, signal: Signal) -> Option<i32> {
        send_signal(&self.child, signal);
        tokio::time::timeout(patience(), self.child.wait()).await.unwrap().unwrap().code()
    }
}

async fn output_of(command: &mut Command) -> String {
    let output = command.output().await.unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

async fn refusal(mut command: Command, status: i32) -> String {
    let output = tokio::time::timeout(patience(), command.output()).await.unwrap().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert_eq!((output.status.code(), &*output.stdout), (Some(status), &b""[..]), "{said}");
    said
}

/// The files and the processes that are there for it.
pub fn traces(scratch: &TempDir) -> Vec<PathBuf> {
    let entries = |folder: &Path| folder.read_dir().unwrap().map(|it| it.unwrap().path());
    let mark = format!("TMPDIR={}\0", scratch.path().display());
    let has_mark = |process: &PathBuf| {
        let variables = std::fs::read(process.join("environ")).unwrap_or_default();
        String::from_utf8_lossy(&variables).contains(&mark)
    };
    entries(scratch.path()).chain(entries(Path::new("/proc")).filter(has_mark)).collect()
}

#[tokio::test]
async fn it_serves_available_hosts_that_obey_rules_and_leaves_nothing_when_it_is_killed() {
    let (scratch, crds) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    std::fs::write(crds.path().join("widgets.yaml"), format!("\u{feff}{WIDGETS}")).unwrap();
    std::fs::write(crds.path().join("kustomization.yaml"), "resources: [widgets.yaml]").unwrap();
    let folder = crds.path().to_str().unwrap();
    let flags = ["--hosts", "2", "--namespace", "lab", "--crds", folder, "--timing", "fast"];
    let metal3 = Up::start(up(&scratch, &flags)).await;
    assert_eq!(metal3.states().await, json!({"host-0": "available", "host-1": "available"}));
    metal3.kubectl("get widgets").await;
    assert!(metal3.ctl("config --json").await.contains(r#""timing": "fast""#));

    metal3.ctl("pause --host lab/host-0 --phase provisioning").await;
    let patch = format!("patch -n lab bmh host-0 --type merge -p '{}'", with_image());
    metal3.kubectl(&patch).await;
    metal3.ctl("wait lab/host-0 --phase provisioning --timeout 2m").await;
    assert_eq!(metal3.states().await["host-0"], "provisioning");
    metal3.ctl("resume lab/host-0").await;
    let provisioned = "--for jsonpath={.status.provisioning.state}=provisioned --timeout 2m";
    metal3.kubectl(&format!("wait -n lab bmh host-0 {provisioned}")).await;

    let other = TempDir::new().unwrap();
    let second = up(&other, &["--kubeconfig", metal3.kubeconfig.to_str().unwrap()]);
    assert!(refusal(second, 2).await.contains("the cluster has the host lab/host-0"));
    assert_eq!(traces(&other), [] as [PathBuf; 0]);

    // Only the garbage collector removes this.
    metal3.kubectl("delete -n lab bmh host-1 --timeout 2m").await;
    metal3.kubectl("wait -n lab hostfirmwaresettings host-1 --for delete --timeout 2m").await;

    assert!(traces(&scratch).len() > 4, "the test cannot see what it looks for");
    assert_eq!(metal3.end_with(Signal::KILL).await, None);
    eventually("the last trace go", async || traces(&scratch).is_empty().then_some(())).await;
}

#[tokio::test]
async fn in_another_cluster_it_runs_any_operator_and_takes_its_hosts_away_again() {
    let (outer, scratch) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    let cluster = Up::start(up(&outer, &["--operator", "sh -c 'tail -f /dev/null & wait'"])).await;
    let kubeconfig = cluster.kubeconfig.to_str().unwrap();

    let operator = format!("'{PYRITE}' operator -metrics-addr 0 -health-addr 0 -webhook-port 0");
    let flags = ["--kubeconfig", kubeconfig, "--hosts", "1", "--operator", &operator];
    let first = Up::start(up(&scratch, &flags)).await;
    assert_eq!(cluster.states().await, json!({"host-0": "available"}));
    first.end_with(Signal::KILL).await;
    eventually("the operator go", async || traces(&scratch).is_empty().then_some(())).await;

    let lab = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&lab, LAB).unwrap();
    let flags = ["--kubeconfig", kubeconfig, "--config", lab.path().to_str().unwrap()];
    let second = Up::start(up(&scratch, &flags)).await;
    assert_eq!(cluster.states().await, json!({"big-one": "available", "dead": "registering"}));
    let cpus = cluster.kubectl("get bmh big-one -o jsonpath={.status.hardware.cpu.count}").await;
    assert_eq!(cpus, "64");
    assert_eq!(second.end_with(Signal::TERM).await, Some(0));
    let kinds = "bmh,secrets,hardwaredata,hostfirmwaresettings,hostfirmwarecomponents";
    assert_eq!(cluster.kubectl(&format!("get {kinds} -A -o name")).await, "");

    let flags = ["--kubeconfig", kubeconfig, "--operator", "sh -c 'echo no luck; exit 3'"];
    let mut failing = up(&scratch, &flags);
    failing.args(["--hosts", "1"]);
    let said = refusal(failing, 1).await;
    assert!(said.contains("no luck") && said.contains("the operator has ended"), "{said}");

    assert_eq!(cluster.end_with(Signal::INT).await, Some(0));
    assert_eq!([traces(&outer), traces(&scratch)].concat(), [] as [PathBuf; 0]);
}

#[tokio::test]
async fn what_cannot_work_is_refused_before_anything_starts() {
    let (scratch, empty) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    let mut bare = up(&scratch, &[]);
    bare.env("KUBEBUILDER_ASSETS", empty.path()).env("PATH", empty.path());
    assert!(refusal(bare, 2).await.contains("micromamba create"));
    for (flags, why) in [
        (["--operator", "no-such-operator --dev"], "there is no program no-such-operator"),
        (["--operator", "sh -c 'oops"], "a quote is not closed"),
        (["--crds", empty.path().to_str().unwrap()], "it has no CustomResourceDefinition"),
        (["--kubeconfig", "absent"], "--kubeconfig"),
        (["--state-file", "state.json"], "cannot be kept"),
        (["--namespace", "Lab"], "lower-case"),
        (["--hosts", "10001"], "10000"),
    ] {
        let said = refusal(up(&scratch, &flags), 2).await;
        assert!(said.contains(why), "{flags:?}: {said}");
    }
    assert_eq!(traces(&scratch), [] as [PathBuf; 0]);
}

fn fixture(namespace: &Namespace) -> Operator {
    let mut command = Operator::bare_command(Path::new(PYRITE));
    command.args(["operator", "-provisioner", "fixture", "-namespace", &namespace.name]);
    command.args(["-metrics-addr", "0", "-health-addr", "0", "-webhook-port", "0"]);
    Operator::spawn(command)
}

#[tokio::test]
async fn the_fixture_needs_no_ironic_and_takes_up_its_own_hosts_again() {
    let namespace = Namespace::create().await;
    let first = fixture(&namespace);
    let secret = namespace.credentials("admin", PASSWORD).await;
    let host = namespace.host(manifest("worker", &secret.name), with_image()).await;
    host.wait_until_on_and("provisioned").await;
    drop(first);

    let _second = fixture(&namespace);
    host.delete().await;
    host.wait_until_gone().await;
}

#[tokio::test]
async fn the_fixture_refuses_hosts_that_have_met_an_ironic() {
    let lab = Lab::start().await;
    lab.available_host("worker").await;
    let mut refused = fixture(&lab.namespace);
    assert_eq!(refused.exit_code().await, 2);
    assert!(refused.log().contains("/worker has the node"), "{}", refused.log());
}
