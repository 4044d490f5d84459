//! A TLS listener whose certificate follows its files.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use axum::serve::Listener;
use pyrite_provisioner::Identity;
use rcgen::{CertificateParams, KeyPair, PKCS_RSA_SHA256};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio::time::timeout;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::server::TlsStream;

use super::files::{Latest, read_identity};
use super::{TlsPolicy, Unusable};

const HANDSHAKE_MAY_TAKE: Duration = Duration::from_secs(10);

/// A server's `tls.crt` and `tls.key`, in a folder.
pub struct ServingCertificate {
    folder: PathBuf,
    policy: TlsPolicy,
    /// Used while the folder has none.
    stand_in: Option<Identity>,
    acceptor: Latest<Identity, TlsAcceptor>,
}

impl ServingCertificate {
    /// `None` if the folder has neither file.
    pub fn find(folder: &Path, policy: &TlsPolicy) -> Result<Option<Self>, Unusable> {
        read(folder)?.map(|_| Self::new(folder, policy, None)).transpose()
    }

    pub fn find_or_make(folder: &Path, policy: &TlsPolicy) -> Result<Self, Unusable> {
        if let Some(found) = Self::find(folder, policy)? {
            return Ok(found);
        }
        let made =
            self_signed().map_err(|why| Unusable(format!("cannot make a certificate: {why}")));
        Self::new(folder, policy, Some(made?))
    }

    fn new(
        folder: &Path,
        policy: &TlsPolicy,
        stand_in: Option<Identity>,
    ) -> Result<Self, Unusable> {
        let acceptor = Latest::new("a serving certificate");
        let new = Self { folder: folder.to_owned(), policy: policy.clone(), stand_in, acceptor };
        new.current()?;
        Ok(new)
    }

    fn current(&self) -> Result<TlsAcceptor, Unusable> {
        let folder = self.folder.display();
        let identity = read(&self.folder).and_then(|found| {
            let found = found.or_else(|| self.stand_in.clone());
            found.ok_or_else(|| Unusable(format!("{folder} has no tls.crt")))
        });
        self.acceptor.get(identity, |identity| {
            let builder = self.policy.0.clone();
            let loaded = identity.load(builder.crypto_provider());
            let loaded = Arc::new(loaded.map_err(|why| format!("in {folder}, {why}"))?);
            Ok::<_, String>(
                Arc::new(builder.with_no_client_auth().with_cert_resolver(loaded)).into(),
            )
        })
    }
}

fn read(folder: &Path) -> Result<Option<Identity>, Unusable> {
    read_identity(&folder.join("tls.crt"), &folder.join("tls.key"))
}

/// RSA, like the Go operator's, because a list of cipher suites may allow nothing else.
fn self_signed() -> Result<Identity, rcgen::Error> {
    let key = KeyPair::generate_for(&PKCS_RSA_SHA256)?;
    let names = ["localhost", "127.0.0.1"].map(String::from);
    let certificate = CertificateParams::new(names)?.self_signed(&key)?;
    Ok(Identity { chain: certificate.pem().into_bytes(), key: key.serialize_pem().into_bytes() })
}

pub struct HttpsListener {
    tcp: TcpListener,
    certificate: ServingCertificate,
    /// They run side by side, so that a silent client holds up nobody.
    handshakes: JoinSet<Option<(TlsStream<TcpStream>, SocketAddr)>>,
}

impl HttpsListener {
    pub fn new(tcp: TcpListener, certificate: ServingCertificate) -> Self {
        Self { tcp, certificate, handshakes: JoinSet::new() }
    }
}

impl Listener for HttpsListener {
    type Io = TlsStream<TcpStream>;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (Self::Io, SocketAddr) {
        loop {
            tokio::select! {
                (stream, peer) = Listener::accept(&mut self.tcp) => {
                    // There was a good certificate at the start, and the last good one is kept.
                    if let Ok(acceptor) = self.certificate.current() {
                        self.handshakes.spawn(shake_hands(acceptor, stream, peer));
                    }
                }
                Some(done) = self.handshakes.join_next() => if let Ok(Some(connection)) = done {
                    return connection;
                },
            }
        }
    }

    fn local_addr(&self) -> std::io::Result<SocketAddr> {
        self.tcp.local_addr()
    }
}

async fn shake_hands(
    acceptor: TlsAcceptor,
    stream: TcpStream,
    peer: SocketAddr,
) -> Option<(TlsStream<TcpStream>, SocketAddr)> {
    stream.set_nodelay(true).ok()?;
    let secured = timeout(HANDSHAKE_MAY_TAKE, acceptor.accept(stream)).await.ok()?;
    let secured = secured.inspect_err(|error| tracing::debug!(%peer, "no TLS handshake: {error}"));
    Some((secured.ok()?, peer))
}
