//! Running `pyrite` in the background.

use std::path::Path;
use std::process::Stdio;

use rustix::process::{Signal, WaitId, WaitIdOptions, waitid};
use serde_json::Value;
use tempfile::NamedTempFile;
use tokio::process::{Child, Command};

use super::{account, eventually, http_client, patience};
use crate::common::{pid_of, send_signal};

/// The built binary, out of reach of whatever the developer's shell has set.
pub fn pyrite(subcommand: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_pyrite"));
    command.arg(subcommand).env_clear().stdin(Stdio::null()).kill_on_drop(true);
    command
}

/// A process's stderr, which is shown if the test fails.
pub struct Log {
    title: &'static str,
    file: NamedTempFile,
}

impl Log {
    pub fn capture(title: &'static str, command: &mut Command) -> Self {
        let file = NamedTempFile::new().unwrap();
        command.stderr(file.reopen().unwrap());
        Self { title, file }
    }

    pub fn read(&self) -> String {
        String::from_utf8_lossy(&std::fs::read(self.file.path()).unwrap_or_default()).into_owned()
    }
}

impl Drop for Log {
    fn drop(&mut self) {
        if std::thread::panicking() {
            show_end(self.title, &self.read().lines().collect::<Vec<_>>());
        }
    }
}

pub fn show_end(title: &str, lines: &[impl AsRef<str>]) {
    eprintln!("--- end of {title}");
    for line in &lines[lines.len().saturating_sub(60)..] {
        eprintln!("{}", line.as_ref());
    }
}

pub struct Operator {
    command: Command,
    child: Child,
    log: Log,
}

impl Operator {
    pub fn start(namespace: &str, ironic: &str, variables: &[(&str, &str)]) -> Self {
        let mut command = Self::command(namespace, ironic);
        command.envs(variables.iter().copied());
        Self::spawn(command)
    }

    /// With no listeners and no rate limit. A later flag overrides an earlier one.
    pub fn command(namespace: &str, ironic: &str) -> Command {
        let mut command = Self::bare_command(Path::new(env!("CARGO_BIN_EXE_pyrite")));
        command
            .args(["operator", "--ironic-endpoint", ironic, "--namespace", namespace])
            .args(["--kube-api-qps", "0"])
            .args(["--metrics-addr", "0", "--health-addr", "0", "--webhook-port", "0"]);
        command
    }

    /// With nothing set but the service account of deploy/.
    pub fn bare_command(program: &Path) -> Command {
        let mut command = Command::new(program);
        command.env_clear().env("KUBECONFIG", account::kubeconfig());
        command.stdin(Stdio::null()).kill_on_drop(true);
        command
    }

    /// As Metal3's manifest starts it, by a link in `folder`. The variables only keep it and its
    /// lease to one namespace, and its listeners to free loopback ports.
    pub fn metal3_command(folder: &Path, namespace: &str, ironic: &str) -> Command {
        let program = folder.join("baremetal-operator");
        if !program.exists() {
            std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_pyrite"), &program).unwrap();
        }
        let mut command = Self::bare_command(&program);
        command
            .args(["--enable-leader-election", "--hostclaims"])
            .envs([("POD_NAMESPACE", namespace), ("WATCH_NAMESPACE", namespace)])
            .env("IRONIC_ENDPOINT", format!("{ironic}/v1/"))
            .env("TMPDIR", folder)
            .envs(["HEALTH", "METRICS"].map(|it| (format!("PYRITE_{it}_ADDR"), "127.0.0.1:0")));
        command
    }

    pub fn spawn(mut command: Command) -> Self {
        let log = Log::capture("the operator's log", &mut command);
        Self { child: command.spawn().unwrap(), command, log }
    }

    /// Asks it to stop, as the kubelet does.
    pub fn terminate(&self) {
        send_signal(&self.child, Signal::TERM);
    }

    pub async fn exit_code(&mut self) -> i32 {
        let status = tokio::time::timeout(patience(), self.child.wait()).await;
        status.expect("the operator is still running").unwrap().code().unwrap()
    }

    /// Waits for a line with `part` in it, and returns the rest of that line.
    pub async fn wait_for_log(&self, part: &str) -> String {
        let rest = |log: &str| Some(log.split_once(part)?.1.split_once('\n')?.0.to_owned());
        let peek = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        let look = async || {
            let ended = waitid(WaitId::Pid(pid_of(&self.child)), peek).unwrap().is_some();
            let found = rest(&self.log());
            assert!(found.is_some() || !ended, "the process ended without logging {part:?}");
            found
        };
        eventually(&format!("{part:?} in the log"), look).await
    }

    /// Where the listener of that name is.
    pub async fn address_of(&self, listener: &str) -> String {
        self.wait_for_log(&format!("serving {listener} on ")).await
    }

    /// Waits until `/readyz` answers with `status`, and a text that has `part` in it.
    pub async fn wait_for_readiness(&self, status: u16, part: &str) {
        let url = format!("http://{}/readyz", self.address_of("health").await);
        let ask = async || {
            let reply = http_client().get(&url).send().await.unwrap();
            (reply.status() == status && reply.text().await.unwrap().contains(part)).then_some(())
        };
        eventually(&format!("/readyz answer {status} {part}"), ask).await;
    }

    /// Returns once the process is dead. It gets no chance to tidy up.
    pub async fn kill(&mut self) {
        self.child.kill().await.unwrap();
    }

    /// Starts again after [`Self::kill`], with more variables.
    pub fn restart(&mut self, variables: &[(&str, &str)]) {
        self.child = self.command.envs(variables.iter().copied()).spawn().unwrap();
    }

    /// Returns once every thread has stopped. Its caches and watches stay as they are.
    pub fn freeze(&self) {
        send_signal(&self.child, Signal::STOP);
        waitid(WaitId::Pid(pid_of(&self.child)), WaitIdOptions::STOPPED).unwrap();
    }

    pub fn thaw(&self) {
        send_signal(&self.child, Signal::CONT);
    }

    /// Each whole line as its message, followed by its object if it has one.
    pub fn log(&self) -> String {
        let plain = |line: &str| match serde_json::from_str::<Value>(line) {
            Ok(entry) => {
                let parts = ["reason", "message", "object"].map(|key| entry[key].as_str());
                parts.into_iter().flatten().collect::<Vec<_>>().join(" ") + "\n"
            }
            Err(_) => line.to_owned(),
        };
        self.log.read().split_inclusive('\n').filter(|it| it.ends_with('\n')).map(plain).collect()
    }

    pub fn log_entries(&self) -> Vec<Value> {
        let log = self.log.read();
        let lines = log.split_inclusive('\n').filter(|it| it.ends_with('\n'));
        lines.map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}
