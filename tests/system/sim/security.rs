//! Standing in for a secured Ironic.

use std::fs;
use std::path::Path;

use reqwest::{Identity, Method};
use serde_json::{Value, json};

use super::{Sim, client, command, on_a_free_port, refusal};
use crate::common::{Authority, HTPASSWD, status};

pub const PASSWORD: &str = "pässword";
pub const TLS: &[&str] = &["--tls-cert", "tls.crt", "--tls-key", "tls.key"];

/// Writes every file that the flags can name, as an editor on Windows would.
pub fn furnish(folder: &Path) -> Authority {
    let ca = Authority::new();
    let issued = ca.issue("127.0.0.1");
    let files = [
        ("tls.crt", issued.certificate.pem()),
        ("tls.key", issued.key.serialize_pem()),
        ("ca.crt", ca.certificate().pem()),
        ("htpasswd", HTPASSWD.to_owned()),
        ("token", "s3cret".to_owned()),
    ];
    for (name, text) in files {
        let lines: String = text.lines().map(|line| format!("{line}\r\n")).collect();
        fs::write(folder.join(name), format!("\u{feff}{lines}")).unwrap();
    }
    ca
}

pub fn trusting(ca: &Authority) -> reqwest::ClientBuilder {
    client().tls_certs_only([ca.root()])
}

#[tokio::test]
async fn with_tls_and_htpasswd_it_answers_as_metal3s_ironic_does() {
    let folder = tempfile::tempdir().unwrap();
    let ca = furnish(folder.path());
    let more =
        ["--htpasswd", "htpasswd", "--config", "upstream-e2e", "--bmc-listen", "127.0.0.1:0"];
    let mut sim = Sim::start(folder.path(), &[TLS, &more].concat()).await;
    sim.client = trusting(&ca).build().unwrap();
    // A client that never shakes hands holds up nobody.
    let _silent = std::net::TcpStream::connect(sim.url.strip_prefix("https://").unwrap()).unwrap();

    let reply = sim.request(Method::GET, "/v1/nodes").send().await.unwrap();
    assert_eq!(reply.headers()["www-authenticate"], r#"Basic realm="Baremetal API""#);
    assert!(reply.headers().contains_key("x-openstack-request-id"));
    assert_eq!(reply.json::<Value>().await.unwrap()["error"]["code"], 401);
    let nodes = || sim.request(Method::GET, "/v1/nodes");
    for (user, password, expected) in [
        ("zoë", PASSWORD, 200),
        ("zoë", "wrong", 401),
        ("zoë", PASSWORD, 200),
        ("joe", PASSWORD, 401),
    ] {
        assert_eq!(status(nodes().basic_auth(user, Some(password))).await, expected);
    }
    assert_eq!(status(nodes().bearer_auth("x")).await, 400);

    let root: Value = serde_json::from_str(&sim.get("/v1/").await).unwrap();
    assert_eq!(root["links"][0]["href"], format!("{}/v1/", sim.url));
    sim.send(Method::PUT, "/admin/sandboxes/one", json!({})).await;
    let reset = "/redfish/v1/Systems/bmo-e2e-0/BIOS/Actions/Bios.ResetBios";
    for path in ["/", "/healthz", "/v1/lookup", "/v1/heartbeat/a-1", "/v1/continue_inspection"] {
        assert_ne!(status(sim.request(Method::POST, path)).await, 401, "{path}");
    }
    for path in ["/nodes", "/v1/%6eodes", "/v1/lookup/x", "/sandboxes/one/v1/nodes", reset] {
        assert_eq!(status(sim.request(Method::POST, path)).await, 401, "{path}");
    }
    let journal = sim.get("/admin/journal").await;
    assert!(journal.contains("\"status\":401") && !journal.contains(PASSWORD));

    let bmc = sim.line("BMCs on ").await;
    assert_eq!(status(sim.client.post(format!("{bmc}{reset}"))).await, 204);
    for path in ["/v1/nodes", "/admin/snapshot"] {
        assert_eq!(status(sim.client.get(format!("{bmc}{path}"))).await, 404);
    }
}

#[tokio::test]
async fn with_a_client_ca_only_its_certificates_get_in() {
    let folder = tempfile::tempdir().unwrap();
    let ca = furnish(folder.path());
    let sim = Sim::start(folder.path(), &[TLS, &["--client-ca", "ca.crt"]].concat()).await;
    let signed_by = |issuer: &Authority| {
        trusting(&ca)
            .identity(Identity::from_pem(issuer.issue("127.0.0.1").pem().as_bytes()).unwrap())
    };
    for (client, gets_in) in [
        (trusting(&ca), false),
        (signed_by(&Authority::named("theirs")), false),
        (signed_by(&ca), true),
    ] {
        let reply = client.build().unwrap().get(format!("{}/v1/nodes", sim.url)).send().await;
        assert_eq!(reply.ok().map(|reply| reply.status().as_u16()), gets_in.then_some(200));
    }
}

#[tokio::test]
async fn the_token_guards_all_of_admin_but_the_page() {
    let folder = tempfile::tempdir().unwrap();
    furnish(folder.path());
    let sim = Sim::start(folder.path(), &["--admin-token-file", "token"]).await;
    let sandbox = sim.request(Method::PUT, "/admin/sandboxes/one");
    assert_eq!(status(sandbox.bearer_auth("s3cret")).await, 201);
    for path in ["/admin/snapshot", "/sandboxes/one/admin/snapshot"] {
        let get = || sim.request(Method::GET, path);
        assert_eq!(status(get()).await, 401);
        assert_eq!(status(get().bearer_auth("s3cre")).await, 401);
        assert_eq!(status(get().bearer_auth("s3cret").header("host", "ironic.example")).await, 200);
        assert_eq!(
            status(get().bearer_auth("s3cret").header("origin", "http://a.example")).await,
            403
        );
    }
    for path in ["/admin/ui", "/sandboxes/one/admin/ui", "/healthz", "/metrics", "/v1/nodes"] {
        sim.get(path).await;
    }
}

#[tokio::test]
async fn a_name_of_ones_own_can_be_allowed() {
    let sim = Sim::start(Path::new("."), &["--allow-host", "Lab.Example"]).await;
    for (host, expected) in [("lab.example:6385", 200), ("other.example", 403)] {
        let request = sim.request(Method::GET, "/admin/clock").header("host", host);
        assert_eq!(status(request).await, expected);
    }
}

#[tokio::test]
async fn what_cannot_be_secured_does_not_start() {
    let folder = tempfile::tempdir().unwrap();
    let other_key = furnish(folder.path()).issue("127.0.0.1").key.serialize_pem();
    for (name, text) in
        [("other.key", &*other_key), ("plain", "\nzoë:hunter2 x\n"), ("empty", "\n")]
    {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let cases: [(&[&str], &str); 10] = [
        (&["--tls-cert", "tls.crt", "--tls-key", "other.key"], "other.key: does not fit tls.crt"),
        (&["--tls-cert", "tls.key", "--tls-key", "tls.key"], "tls.key: holds no certificate"),
        (
            &["--tls-cert", "tls.crt", "--tls-key", "plain"],
            "plain: holds no unencrypted private key",
        ),
        (&[TLS, &["--client-ca", "empty"]].concat(), "empty: holds no certificate"),
        (&["--htpasswd", "plain"], "plain: line 2: is not USER:HASH"),
        (&["--htpasswd", "empty"], "empty: has no user"),
        (&["--htpasswd", "htpasswd", "--keystone"], "one kind of login"),
        (&["--admin-token-file", "empty"], "empty: must hold the token"),
        (&["--admin-token-file", "plain"], "plain: must hold the token"),
        (&["--admin-token-file", "absent"], "absent: No such file"),
    ];
    for (flags, cause) in cases {
        let error = refusal(on_a_free_port(folder.path(), flags), 2).await;
        assert!(error.contains(cause) && !error.contains("hunter2"), "{error}");
    }
    // No machine has this address, so nothing would listen even if the check were gone.
    let error = refusal(command(folder.path(), &["--listen", "192.0.2.1:0"]), 2).await;
    assert!(error.contains("--admin-token-file") && error.contains("--insecure-admin"), "{error}");
}
