//! `pyrite sim`, as a process: its files, signals and listeners.

pub mod clone;
mod limits;
mod proxy;
pub mod security;
mod state_file;

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use reqwest::{Client, ClientBuilder, Method, RequestBuilder};
use rustix::process::Signal;
use serde_json::Value;
use tokio::io::BufReader;
use tokio::process::{Child, ChildStdout, Command};

use crate::common::{eventually, listening_url, rest_of_line, send_signal};

const PATIENCE: Duration = Duration::from_secs(60);

fn command(folder: &Path, flags: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_pyrite"));
    command.arg("sim").args(flags).current_dir(folder).env_clear().kill_on_drop(true);
    command.stdin(Stdio::null()).stdout(Stdio::piped());
    command
}

fn on_a_free_port(folder: &Path, flags: &[&str]) -> Command {
    command(folder, &[&["--listen", "127.0.0.1:0"], flags].concat())
}

/// The one line that a simulator says as it refuses to start.
async fn refusal(mut command: Command, status: i32) -> String {
    let output = tokio::time::timeout(PATIENCE, command.output()).await.unwrap().unwrap();
    let error = String::from_utf8(output.stderr).unwrap();
    assert_eq!((output.status.code(), error.lines().count()), (Some(status), 1), "{error}");
    assert!(output.stdout.is_empty());
    error
}

/// Trusts no authority, so that the machine's own need not be read.
fn client() -> ClientBuilder {
    Client::builder().no_proxy().tls_certs_only([]).timeout(PATIENCE)
}

struct Sim {
    child: Child,
    stdout: BufReader<ChildStdout>,
    url: String,
    client: Client,
}

impl Sim {
    async fn start(folder: &Path, flags: &[&str]) -> Self {
        Self::spawn(on_a_free_port(folder, flags)).await
    }

    async fn spawn(mut command: Command) -> Self {
        let mut child = command.spawn().unwrap();
        let mut stdout = BufReader::new(child.stdout.take().unwrap());
        let url = listening_url(&mut stdout).await;
        Self { child, stdout, url, client: client().build().unwrap() }
    }

    async fn line(&mut self, start: &str) -> String {
        rest_of_line(&mut self.stdout, start).await
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let request = self.client.request(method, format!("{}{path}", self.url));
        request.header("openstack-api-version", "baremetal latest")
    }

    async fn get(&self, path: &str) -> String {
        let reply = self.request(Method::GET, path).send().await.unwrap();
        reply.error_for_status().unwrap().text().await.unwrap()
    }

    async fn send(&self, method: Method, path: &str, body: Value) {
        self.request(method, path).json(&body).send().await.unwrap().error_for_status().unwrap();
    }

    async fn wait_for_metric(&self, line: &str) {
        let is_there = async || self.get("/metrics").await.lines().any(|own| own == line);
        eventually(line, async || is_there().await.then_some(())).await;
    }

    async fn terminate(&mut self) -> Option<i32> {
        send_signal(&self.child, Signal::TERM);
        tokio::time::timeout(PATIENCE, self.child.wait()).await.unwrap().unwrap().code()
    }
}

#[tokio::test]
async fn sigterm_ends_waits_and_held_requests_and_then_the_process() {
    let mut sim = Sim::start(Path::new("."), &[]).await;
    let rule = serde_json::json!({"when": {"path": "/v1/nodes"}, "then": {"pause": true}});
    sim.send(Method::POST, "/admin/rules", rule).await;
    let held = tokio::spawn(sim.request(Method::GET, "/v1/nodes").send());
    let wait = tokio::spawn(sim.request(Method::GET, "/admin/wait?node=x&timeout=1h").send());
    sim.wait_for_metric("pyrite_sim_held_requests 1").await;
    sim.wait_for_metric("pyrite_sim_waits 1").await;

    assert_eq!(sim.terminate().await, Some(0));
    assert!(held.await.unwrap().is_err());
    assert!(wait.await.unwrap().unwrap().text().await.unwrap().contains("simulator was stopped"));
}

#[tokio::test]
async fn a_port_in_use_gets_one_line_and_leaves_no_file() {
    let (taken, folder) =
        (std::net::TcpListener::bind("127.0.0.1:0").unwrap(), tempfile::tempdir().unwrap());
    let address = taken.local_addr().unwrap().to_string();
    let flags = ["--listen", &address, "--state-file", "state.json"];
    let error = refusal(command(folder.path(), &flags), 1).await;
    assert!(
        error.contains(&format!("{address} is in use")) && error.contains("--listen"),
        "{error}"
    );
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[tokio::test]
async fn each_listed_lab_starts_by_name_as_it_does_from_its_printed_file() {
    let folder = tempfile::tempdir().unwrap();
    let output =
        async |flags: &[&str]| command(folder.path(), flags).output().await.unwrap().stdout;
    let list = String::from_utf8(output(&["--list-configs"]).await).unwrap();
    assert!(list.contains("slow-bmc"));
    for (name, _) in list.lines().map(|line| line.split_once(' ').unwrap()) {
        std::fs::write(folder.path().join("own.yaml"), output(&["--print-config", name]).await)
            .unwrap();
        let world = async |lab| {
            let sim = Sim::start(folder.path(), &["--config", lab, "--clock", "manual"]).await;
            sim.get("/admin/snapshot").await
        };
        assert!(world(name).await == world("own.yaml").await, "{name}");
    }
}

#[tokio::test]
async fn a_body_that_a_route_does_not_read_leaves_the_connection_usable() {
    use tokio::io::{AsyncBufReadExt, AsyncWriteExt};
    let sim = Sim::start(Path::new("."), &["--nodes", "1"]).await;
    let stream = tokio::net::TcpStream::connect(&sim.url["http://".len()..]).await.unwrap();
    stream.set_nodelay(true).unwrap();
    let mut stream = BufReader::new(stream);
    let head = "POST /admin/nodes/node-0/resume HTTP/1.1\r\nHost: localhost\r\n\
        Content-Type: application/json\r\nContent-Length: 2\r\n\r\n";
    for _ in 0..200 {
        // As Python's http.client sends it.
        stream.write_all(head.as_bytes()).await.unwrap();
        stream.write_all(b"{}").await.unwrap();
        let mut line = String::new();
        while !line.contains("HTTP/1.1 200") {
            line.clear();
            assert_ne!(stream.read_line(&mut line).await.unwrap(), 0, "it hung up");
        }
    }
}
