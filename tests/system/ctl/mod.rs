//! `pyrite ctl`, against a `pyrite sim` of its own.

mod access;
mod commands;
mod output;

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

/// Killed when the test ends, however it ends.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// A simulator with two nodes and a manual clock, and the folder that commands run in.
struct Sim {
    url: String,
    folder: TempDir,
    process: Running,
}

fn command(folder: &TempDir, line: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_pyrite"));
    command.env_clear().current_dir(folder).stdin(Stdio::null()).args(shlex::split(line).unwrap());
    command
}

/// What a command printed: to stdout if it succeeded, and else to stderr.
#[track_caller]
fn printed(command: &mut Command, status: i32) -> String {
    let output = command.output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    assert_eq!(output.status.code(), Some(status), "{command:?}:\n{stdout}{stderr}");
    let (used, silent) = if status == 0 { (stdout, stderr) } else { (stderr, stdout) };
    assert_eq!(silent, "", "{command:?}");
    used
}

#[track_caller]
fn assert_one_line(text: &str, mentions: &[&str]) {
    assert_eq!(text.lines().count(), 1, "{text}");
    for mention in mentions {
        assert!(text.contains(mention), "should mention {mention}: {text}");
    }
}

impl Sim {
    fn start() -> Self {
        Self::start_in(tempfile::tempdir().unwrap(), "")
    }

    fn start_in(folder: TempDir, flags: &str) -> Self {
        let line = format!("sim --listen 127.0.0.1:0 --clock manual --nodes 2 {flags}");
        let mut process = Running(command(&folder, &line).stdout(Stdio::piped()).spawn().unwrap());
        let first = BufReader::new(process.0.stdout.take().unwrap()).lines().next();
        let url = first.unwrap().unwrap().strip_prefix("listening on ").unwrap().to_owned();
        Self { url, folder, process }
    }

    fn command(&self, line: &str) -> Command {
        let mut command = command(&self.folder, &format!("ctl {line}"));
        command.env("PYRITE_URL", &self.url);
        command
    }

    #[track_caller]
    fn ctl(&self, line: &str) -> String {
        printed(&mut self.command(line), 0)
    }

    #[track_caller]
    fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.ctl(&format!("{line} --json"))).unwrap()
    }

    #[track_caller]
    fn refuses(&self, line: &str, status: i32, mentions: &[&str]) {
        assert_one_line(&printed(&mut self.command(line), status), mentions);
    }

    /// The status of Ironic's answer, unless the connection was dropped.
    async fn ironic(&self, method: &str, path: &str, body: Value) -> Option<u16> {
        let client = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
        let request = client.request(method.parse().unwrap(), format!("{}/v1/{path}", self.url));
        let request = request.header("X-OpenStack-Ironic-API-Version", "latest");
        let request = if body.is_null() { request } else { request.json(&body) };
        request.send().await.ok().map(|reply| reply.status().as_u16())
    }

    async fn deploy(&self, node: &str) {
        let image =
            json!({"image_source": "http://images.test/os", "image_checksum": "0".repeat(64)});
        let patch = json!([{"op": "add", "path": "/instance_info", "value": image}]);
        assert_eq!(self.ironic("PATCH", &format!("nodes/{node}"), patch).await, Some(200));
        let (path, verb) = (format!("nodes/{node}/states/provision"), json!({"target": "active"}));
        assert_eq!(self.ironic("PUT", &path, verb).await, Some(202));
    }
}
