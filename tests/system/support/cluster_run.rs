//! A running `pyrite run --cluster`.

use std::io::Write;
use std::process::Stdio;
use std::time::Duration;

use rustix::process::Signal;
use serde_json::Value;
use tempfile::NamedTempFile;
use tokio::process::Child;

use super::process::{Log, pyrite};
use super::{Simulator, component};

/// Enough for the whole library. Each wait in it has a time-out of its own.
const PATIENCE: Duration = Duration::from_mins(30);

pub struct ClusterRun {
    child: Child,
    log: Log,
    _file: NamedTempFile,
}

impl ClusterRun {
    /// `scenario` is the text of a file to play.
    pub fn start(simulator: &Simulator, arguments: &[&str], scenario: Option<&str>) -> Self {
        let mut file = NamedTempFile::new().unwrap();
        file.write_all(scenario.unwrap_or_default().as_bytes()).unwrap();
        let mut command = pyrite("run");
        command
            .args(["--cluster", "--json", "--sim", &simulator.url])
            .args(arguments)
            .args(scenario.map(|_| file.path()))
            .env("KUBECONFIG", component("PYRITE_TEST_KUBECONFIG"))
            .stdout(Stdio::piped());
        let log = Log::capture("the run's log", &mut command);
        Self { child: command.spawn().unwrap(), log, _file: file }
    }

    pub fn interrupt(&self) {
        crate::common::send_signal(&self.child, Signal::INT);
    }

    /// The exit status and the reports.
    pub async fn finish(self) -> (i32, Value) {
        let output = tokio::time::timeout(PATIENCE, self.child.wait_with_output()).await;
        let output = output.unwrap().unwrap();
        (output.status.code().unwrap(), serde_json::from_slice(&output.stdout).unwrap())
    }

    /// Why it would not start.
    pub async fn refusal(mut self) -> String {
        let status = tokio::time::timeout(PATIENCE, self.child.wait()).await.unwrap().unwrap();
        assert_eq!(status.code(), Some(2));
        self.log.read()
    }
}
