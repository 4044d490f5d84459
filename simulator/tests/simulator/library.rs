//! The simulator as a library behind a real socket, and what web pages can do to it there.

use std::io::{Read, Write};
use std::net::TcpStream;

use pyrite_simulator::spec::ProvisionState;
use pyrite_simulator::{Running, Simulator, parse_config};

fn start(config: &str) -> (Simulator, Running) {
    let simulator = Simulator::new(parse_config(config).unwrap()).unwrap();
    let server = simulator.start().unwrap();
    (simulator, server)
}

/// The status and the whole reply. `line` is a method and a path.
fn call(server: &Running, line: &str, headers: &[&str], body: &str) -> (u16, String) {
    let mut stream = TcpStream::connect(server.url().trim_start_matches("http://")).unwrap();
    let headers: String = headers.iter().map(|header| format!("{header}\r\n")).collect();
    let usual = "OpenStack-API-Version: baremetal 1.110\r\nContent-Type: application/json";
    let length = format!("Content-Length: {}\r\nConnection: close", body.len());
    write!(stream, "{line} HTTP/1.1\r\n{headers}{usual}\r\n{length}\r\n\r\n{body}").unwrap();
    let mut reply = String::new();
    stream.read_to_string(&mut reply).unwrap();
    (reply.get(9..12).map_or(0, |status| status.parse().unwrap()), reply)
}

#[test]
fn it_serves_and_keeps_time_with_no_runtime_around_it_until_it_is_dropped() {
    let (simulator, server) = start("{clock: 100x, fleet: [{name: a, state: enroll}]}");
    let verb = r#"{"target": "manage"}"#;
    assert_eq!(call(&server, "PUT /v1/nodes/a/states/provision", &[], verb).0, 202);
    assert_eq!(call(&server, "GET /admin/wait?node=a&state=manageable", &[], "").0, 200);
    assert_eq!(simulator.node("a").unwrap().state, ProvisionState::Manageable);

    let mut open = TcpStream::connect(server.url().trim_start_matches("http://")).unwrap();
    drop(server);
    assert!(!open.read(&mut [0]).is_ok_and(|length| length > 0));
}

#[test]
fn a_body_may_come_from_a_file_with_a_byte_order_mark() {
    let (_, server) = start("");
    let body = "\u{feff}{\"max_version\": \"1.109\"}\r\n";
    let (status, reply) = call(&server, "PATCH /admin/config", &[], body);
    assert!(status == 200 && reply.contains("1.109"), "{reply}");
}

#[tokio::test]
async fn each_sandbox_has_a_running_clock_of_its_own() {
    let (_, server) = start("clock: manual");
    let lab = r#"{"clock": "100x", "fleet": [{"name": "a", "state": "enroll"}]}"#;
    assert_eq!(call(&server, "PUT /admin/sandboxes/one", &[], lab).0, 201);
    let verb = r#"{"target": "manage"}"#;
    assert_eq!(call(&server, "PUT /sandboxes/one/v1/nodes/a/states/provision", &[], verb).0, 202);
    // A wait that timed out would look at the world once more, and so hide a clock that sleeps.
    let began = std::time::Instant::now();
    let wait = "GET /sandboxes/one/admin/wait?node=a&state=manageable&timeout=60s";
    assert_eq!(call(&server, wait, &[], "").0, 200);
    assert!(began.elapsed().as_secs() < 60);
}

#[test]
fn a_page_on_another_origin_or_a_rebound_name_cannot_drive_it() {
    const OWN: &str = "Host: localhost:1";
    const REBOUND: &str = "Host: evil.example:1";
    let (simulator, server) = start("{nodes: 1, public_url: 'https://ironic.example'}");
    call(&server, "PUT /admin/sandboxes/one", &[], "");
    let cases: [(&str, &[&str], u16); 18] = [
        ("POST /admin/reset", &[OWN, "Origin: http://localhost:1"], 200),
        ("POST /admin/reset", &[OWN, "Origin: https://ironic.example"], 200),
        ("POST /admin/reset", &[OWN, "Origin: http://localhost:2"], 403),
        ("POST /admin/reset", &[OWN, "Origin: null"], 403),
        ("POST /sandboxes/one/admin/reset", &[OWN, "Origin: http://evil.example"], 403),
        ("OPTIONS /admin/reset", &[OWN, "Origin: http://evil.example"], 403),
        ("GET /admin/snapshot", &[OWN, "Sec-Fetch-Site: cross-site"], 403),
        ("GET /admin/ui", &[OWN, "Sec-Fetch-Site: cross-site"], 200),
        ("GET /sandboxes/one/admin/ui", &[OWN], 200),
        ("GET /admin/snapshot", &[REBOUND], 403),
        ("GET /admin/snapshot", &["Host: 127.0.0.1.evil.example"], 403),
        ("GET /admin/clock", &["Host: [::1]:1"], 200),
        ("GET /admin/clock", &["Host: Ironic.Example"], 200),
        ("GET /admin/clock", &["Host: ironic.metal3.svc:6385"], 200),
        ("DELETE /v1/nodes/node-0", &[OWN, "Origin: http://evil.example"], 403),
        ("DELETE /v1/nodes/node-0", &[REBOUND, "Origin: http://evil.example:1"], 403),
        (
            "POST /redfish/v1/Systems/node-0/Bios/Actions/Bios.ResetBios",
            &[OWN, "Origin: null"],
            403,
        ),
        ("GET /v1/nodes", &[REBOUND, "Origin: http://evil.example"], 200),
    ];
    for (line, headers, expected) in cases {
        let (status, reply) = call(&server, line, headers, "");
        assert_eq!(status, expected, "{line} with {headers:?}");
        assert!(!reply.to_lowercase().contains("access-control-allow"));
    }
    assert_eq!(simulator.nodes().len(), 1);
}

#[test]
fn metrics_count_all_worlds_and_hold_nothing_that_a_client_chose() {
    let (_, server) = start("{nodes: 2, rules: [{when: {path: /v1/ports}, then: {drop: true}}]}");
    call(&server, "PUT /admin/sandboxes/chosen", &[], r#"{"nodes": 1}"#);
    for line in
        ["GET /v1/nodes/chosen", "GET /sandboxes/chosen/v1/chosen", "CHOSEN /v1", "GET /v1/ports"]
    {
        call(&server, line, &[], "");
    }
    assert!(call(&server, "GET /healthz", &[], "").1.ends_with("\r\n\r\nok\n"));
    let (_, metrics) = call(&server, "GET /metrics", &[], "");
    for line in [
        r#"pyrite_sim_requests_total{api="ironic",method="GET",status="404"} 2"#,
        r#"pyrite_sim_requests_total{api="ironic",method="GET",status="dropped"} 1"#,
        r#"pyrite_sim_requests_total{api="ironic",method="other",status="405"} 1"#,
        r#"pyrite_sim_requests_total{api="admin",method="PUT",status="201"} 1"#,
        r#"pyrite_sim_nodes{state="available"} 3"#,
        r#"pyrite_sim_nodes{state="active"} 0"#,
        "pyrite_sim_sandboxes 1",
        "pyrite_sim_rules 1",
    ] {
        assert!(metrics.lines().any(|own| own == line), "{metrics} lacks {line}");
    }
    assert!(!metrics.to_lowercase().contains("chosen"));
}

#[tokio::test]
async fn an_open_connection_ends_with_the_future_that_serves_it() {
    use tokio::io::{AsyncReadExt, AsyncWriteExt};

    let simulator = Simulator::new(Default::default()).unwrap();
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let mut client = tokio::net::TcpStream::connect(listener.local_addr().unwrap()).await.unwrap();
    client.write_all(b"GET /healthz HTTP/1.1\r\n\r\n").await.unwrap();
    tokio::select! {
        served = simulator.serve(listener) => panic!("{served:?}"),
        first = client.read_u8() => assert_eq!(first.unwrap(), b'H'),
    }
    let mut rest = String::new();
    let ending = client.read_to_string(&mut rest);
    tokio::time::timeout(std::time::Duration::from_secs(30), ending).await.unwrap().unwrap();
    assert!(rest.ends_with("ok\n"), "{rest}");
}
