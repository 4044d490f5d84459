//! Tokens, certificates, and simulators that are not there.

use super::{Sim, assert_one_line, command, printed};
use crate::common::Authority;

const TOKEN: &str = "open-sesame-0123456789";

#[test]
fn an_absent_simulator_gets_one_line_that_says_what_to_do() {
    // Bound and not listening, so that no other test can take the port.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let (address, folder) = (socket.local_addr().unwrap(), tempfile::tempdir().unwrap());
    for line in ["nodes", "journal --follow"] {
        let said = printed(&mut command(&folder, &format!("ctl {line} --url {address}")), 1);
        assert_one_line(&said, &[&format!("http://{address}"), "`pyrite sim`", "--url"]);
    }
}

#[test]
fn a_wrong_url_is_told_from_a_missing_simulator() {
    let sim = Sim::start();
    sim.refuses("nodes --url ftp://127.0.0.1", 2, &["http://127.0.0.1:6385"]);
    sim.refuses(&format!("nodes --url {}/elsewhere", sim.url), 1, &["no pyrite simulator"]);
    let with_login = format!("nodes --url {}", sim.url.replace("//", "//me:secret@"));
    let said = printed(&mut sim.command(&with_login), 2);
    assert!(said.contains("--token-file") && !said.contains("secret"), "{said}");
}

#[test]
fn the_token_comes_from_a_file_or_a_variable() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("token"), TOKEN).unwrap();
    std::fs::write(folder.path().join("from-windows"), format!("\u{feff}{TOKEN}\r\n")).unwrap();
    let sim = Sim::start_in(folder, "--admin-token-file token");
    sim.refuses("nodes", 2, &["--token-file", "PYRITE_ADMIN_TOKEN"]);
    sim.ctl("nodes --token-file from-windows");
    printed(sim.command("nodes").env("PYRITE_ADMIN_TOKEN", TOKEN), 0);
    for (line, token, status) in
        [("nodes", "sesame", 2), ("nodes", "a\nsesame", 2), ("-h", TOKEN, 0)]
    {
        let said = printed(sim.command(line).env("PYRITE_ADMIN_TOKEN", token), status);
        assert!(!said.contains("sesame"), "{said}");
    }
}

#[test]
fn tls_takes_an_authority_and_a_client_certificate() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, pem: String| std::fs::write(folder.path().join(name), pem).unwrap();
    let authority = Authority::new();
    write("ca.crt", authority.certificate().pem());
    for name in ["server", "client"] {
        let issued = authority.issue("127.0.0.1");
        write(&format!("{name}.pem"), issued.pem());
        write(&format!("{name}.crt"), issued.certificate.pem());
        write(&format!("{name}.key"), issued.key.serialize_pem());
    }
    let sim =
        Sim::start_in(folder, "--tls-cert server.crt --tls-key server.key --client-ca ca.crt");

    sim.ctl("nodes --ca ca.crt --cert client.crt --key client.key");
    sim.ctl("nodes --ca server.crt --cert client.pem");
    sim.refuses("nodes --ca client.crt --cert client.pem", 1, &["--ca"]);
    sim.refuses("nodes --ca ca.crt", 1, &["--cert"]);
    sim.refuses("nodes --ca ca.crt --cert client.crt --key server.key", 2, &["does not fit"]);
    sim.refuses(&format!("nodes --url {}", sim.url.replace("https", "http")), 1, &["https://"]);
}
