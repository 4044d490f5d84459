//! Clients that ask too much, of a simulator whose memory and files are capped.

use std::path::Path;
use std::process::Stdio;

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use reqwest::Method;
use serde_json::json;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;
use tokio::process::Command;
use tokio::time::timeout;

use super::{PATIENCE, Sim, on_a_free_port, refusal};
use crate::common::eventually;

const VERB: &str = "/v1/nodes/node-0/states/provision";

/// `caps` are commands of the shell. The allocator's reserve would count against them.
async fn capped(caps: &str) -> Sim {
    let script = format!(r#"{caps} && exec "$0" sim --listen 127.0.0.1:0 --nodes 1"#);
    let mut command = Command::new("/bin/sh");
    command.args(["-c", &script, env!("CARGO_BIN_EXE_pyrite")]).env_clear().kill_on_drop(true);
    command.env("MIMALLOC_ARENA_RESERVE", "64MiB").env("TOKIO_WORKER_THREADS", "2");
    command.stdin(Stdio::null()).stdout(Stdio::piped());
    Sim::spawn(command).await
}

async fn connect(sim: &Sim, head: &str) -> TcpStream {
    let mut stream = TcpStream::connect(sim.url.trim_start_matches("http://")).await.unwrap();
    stream.write_all(head.as_bytes()).await.unwrap();
    stream
}

async fn status_line(stream: &mut TcpStream) -> String {
    let (mut reader, mut line) = (BufReader::new(stream), String::new());
    timeout(PATIENCE, reader.read_line(&mut line)).await.unwrap().unwrap();
    line
}

#[tokio::test]
async fn large_bodies_are_refused_within_a_gibibyte() {
    let sim = capped("ulimit -d 1048576").await;
    // Parsed, this would take several times the cap.
    let many = format!("[{}0]", r#"{"":0},"#.repeat(8 << 20));
    for kind in ["application/json", "text/plain", "application/x-www-form-urlencoded"] {
        let request = sim.request(Method::PUT, VERB).header("content-type", kind);
        assert_eq!(request.body(many.clone()).send().await.unwrap().status(), 413);
    }

    // Each stalls just short of its end, and together they are more than the cap.
    let head = format!("PUT {VERB} HTTP/1.1\r\ncontent-length: {}\r\n\r\n", many.len() + 1);
    let mut stalled = Vec::new();
    for _ in 0..24 {
        let mut stream = connect(&sim, &head).await;
        // It fails once the simulator has refused it.
        drop(timeout(PATIENCE, stream.write_all(many.as_bytes())).await.unwrap());
        stalled.push(stream);
    }
    let mut replies: FuturesUnordered<_> = stalled.iter_mut().map(status_line).collect();
    assert!(replies.next().await.unwrap().starts_with("HTTP/1.1 503"));
    sim.send(Method::PUT, VERB, json!({"target": "manage"})).await;
}

#[tokio::test]
async fn a_connection_too_many_is_told_so_until_another_closes() {
    let (sim, ask) = (capped("ulimit -n 100").await, "GET /healthz HTTP/1.1\r\n\r\n");
    let mut open = Vec::new();
    for _ in 0..36 {
        let mut stream = connect(&sim, ask).await;
        assert!(status_line(&mut stream).await.starts_with("HTTP/1.1 200"));
        open.push(stream);
    }
    assert!(status_line(&mut connect(&sim, "").await).await.starts_with("HTTP/1.1 503"));

    open.pop();
    let health = async || sim.request(Method::GET, "/healthz").send().await.ok();
    let served = async || health().await.filter(|reply| reply.status().is_success());
    eventually("a new connection served", served).await;
}

#[tokio::test]
async fn clients_that_stall_hold_up_nobody_and_a_stalled_reader_misses_nothing() {
    const PATCHES: usize = 600;
    let sim = Sim::start(Path::new("."), &["--nodes", "1"]).await;
    let _half_a_head = connect(&sim, "GET /v1/nodes HT").await;
    let _half_a_body = connect(&sim, "POST /v1/nodes HTTP/1.1\r\ncontent-length: 9\r\n\r\n{").await;
    // Without chunks, each event is a line.
    let follow = "GET /admin/journal HTTP/1.0\r\naccept: text/event-stream\r\n\r\n";
    let reader = connect(&sim, follow).await;

    // Together they are more than the sockets' buffers hold.
    let patch = json!([{"op": "add", "path": "/extra/a", "value": "x".repeat(20_000)}]);
    for _ in 0..PATCHES {
        sim.send(Method::PATCH, "/v1/nodes/node-0", patch.clone()).await;
    }
    let mut lines = BufReader::new(reader).lines();
    for seq in 1..=PATCHES {
        let id = loop {
            let line = timeout(PATIENCE, lines.next_line()).await.unwrap().unwrap().unwrap();
            if let Some(id) = line.strip_prefix("id: ") {
                break id.to_owned();
            }
        };
        assert_eq!(id, seq.to_string());
    }
}

#[tokio::test]
async fn a_file_without_an_end_is_refused() {
    let error = refusal(on_a_free_port(Path::new("."), &["--config", "/dev/zero"]), 2).await;
    assert!(error.contains("/dev/zero") && error.contains("512 MiB"), "{error}");
}
