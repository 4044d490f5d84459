//! What only shows over a real socket and a running clock.

use std::net::SocketAddr;

use pyrite_simulator::{Simulator, parse_config};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};

async fn start(config: &str) -> SocketAddr {
    let simulator = Simulator::new(parse_config(config).unwrap()).unwrap();
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(async move { simulator.serve(listener).await });
    address
}

/// `head` is a request line and any headers.
async fn send(address: SocketAddr, head: &str, body: &str) -> TcpStream {
    let mut stream = TcpStream::connect(address).await.unwrap();
    let version = "OpenStack-API-Version: baremetal 1.110";
    let length = body.len();
    let request = format!(
        "{head}\r\n{version}\r\nConnection: close\r\n\
         Content-Type: application/json\r\nContent-Length: {length}\r\n\r\n{body}"
    );
    stream.write_all(request.as_bytes()).await.unwrap();
    stream
}

async fn read(mut stream: TcpStream) -> String {
    let mut reply = String::new();
    stream.read_to_string(&mut reply).await.unwrap();
    reply
}

#[track_caller]
fn assert_status(reply: &str, status: u16) {
    assert!(reply.starts_with(&format!("HTTP/1.1 {status}")), "{reply}");
}

#[tokio::test]
async fn json_that_is_sent_as_a_form_gets_a_hint_and_is_not_echoed() {
    let request =
        http::Request::post("/v1/nodes").body(axum::body::Body::from(r#"{"a": "hunter2"}"#));
    let router = Simulator::new(Default::default()).unwrap().router();
    let response = tower::ServiceExt::oneshot(router, request.unwrap()).await.unwrap();
    assert_eq!(response.status(), 400);
    let body = axum::body::to_bytes(response.into_body(), usize::MAX).await.unwrap();
    let body = String::from_utf8_lossy(&body);
    assert!(body.contains("Content-Type") && !body.contains("hunter2"), "{body}");
}

#[tokio::test]
async fn drop_closes_the_connection_without_a_byte() {
    let address = start("rules: [{when: {method: GET}, then: {drop: true}}]").await;
    assert_eq!(read(send(address, "GET /v1/nodes HTTP/1.1", "").await).await, "");
}

#[tokio::test]
async fn a_delay_takes_effect_at_once_and_ends_with_its_rule() {
    let address = start("").await;
    let call = async |head, body| read(send(address, head, body).await).await;
    let rule = r#"{"when": {"path": "/v1/nodes*"}, "then": {"delay": "1h"}}"#;
    assert_status(&call("POST /admin/rules HTTP/1.1", rule).await, 201);
    let delayed = send(address, "GET /v1/nodes HTTP/1.1", "").await;
    assert_status(&call("GET /admin/wait?rule=1&timeout=60s HTTP/1.1", "").await, 200);
    assert_status(&call("GET /admin/wait?method=GET&timeout=0s HTTP/1.1", "").await, 408);
    assert_status(&call("DELETE /admin/rules/1 HTTP/1.1", "").await, 204);
    assert_status(&read(delayed).await, 200);
}

#[tokio::test]
async fn a_running_clock_moves_work_on_and_the_journal_streams_it() {
    let address = start("{clock: 100000x, timing: realistic, nodes: 1}").await;
    let follow = "GET /admin/journal?node=node-0 HTTP/1.1\r\nAccept: text/event-stream";
    let mut lines = BufReader::new(send(address, follow, "").await).lines();
    for verb in ["manage", "inspect"] {
        let body = format!(r#"{{"target": "{verb}"}}"#);
        let request = send(address, "PUT /v1/nodes/node-0/states/provision HTTP/1.1", &body);
        assert_status(&read(request.await).await, 202);
    }
    let done = async {
        while !lines
            .next_line()
            .await
            .unwrap()
            .unwrap()
            .contains(r#""inspecting","to":"manageable""#)
        {}
    };
    tokio::time::timeout(std::time::Duration::from_secs(60), done).await.unwrap();
}
