//! Listening with TLS.

use std::io;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use axum::serve::Listener;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::WebPkiClientVerifier;
use rustls::{RootCertStore, ServerConfig};
use tokio::net::TcpListener;
use tokio::task::JoinSet;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::server::TlsStream;

use super::connections::{Limited, Room, Socket};
use crate::{Error, text_file};

const HANDSHAKE_MAY_TAKE: Duration = Duration::from_secs(10);

/// All in PEM.
pub struct TlsFiles {
    pub certificate: PathBuf,
    pub key: PathBuf,
    /// If given, every client needs a certificate that one of these has signed.
    pub client_ca: Option<PathBuf>,
}

fn fault(path: &Path, problem: impl ToString) -> Error {
    Error::Invalid(problem.to_string()).in_file(path)
}

fn pem(path: &Path) -> Result<Vec<u8>, Error> {
    text_file::read(path).map(String::into_bytes).map_err(|error| error.in_file(path))
}

fn certificates(path: &Path) -> Result<Vec<CertificateDer<'static>>, Error> {
    let found = CertificateDer::pem_slice_iter(&pem(path)?).collect::<Result<Vec<_>, _>>();
    let found = found.ok().filter(|found| !found.is_empty());
    found.ok_or_else(|| fault(path, "holds no certificate in PEM"))
}

impl TlsFiles {
    /// For a server other than the simulator.
    pub fn listener(
        &self,
        tcp: TcpListener,
    ) -> Result<impl Listener<Addr = SocketAddr> + use<>, Error> {
        Ok(listener(Room::new().listener(tcp), self.acceptor()?))
    }

    pub(super) fn acceptor(&self) -> Result<TlsAcceptor, Error> {
        let chain = certificates(&self.certificate)?;
        // The parser's own message could quote the key.
        let key = PrivateKeyDer::from_pem_slice(&pem(&self.key)?);
        let key = key.map_err(|_| fault(&self.key, "holds no unencrypted private key in PEM"))?;
        let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
        let clients = match &self.client_ca {
            Some(path) => {
                let mut roots = RootCertStore::empty();
                let mut authorities = certificates(path)?.into_iter();
                authorities.try_for_each(|it| roots.add(it)).map_err(|why| fault(path, why))?;
                let verifier =
                    WebPkiClientVerifier::builder_with_provider(roots.into(), provider.clone());
                verifier.build().map_err(|why| fault(path, why))?
            }
            None => WebPkiClientVerifier::no_client_auth(),
        };
        let builder = ServerConfig::builder_with_provider(provider);
        let config = builder.with_safe_default_protocol_versions().and_then(|builder| {
            builder.with_client_cert_verifier(clients).with_single_cert(chain, key)
        });
        let config = config.map_err(|why| {
            fault(&self.key, format!("does not fit {}: {why}", self.certificate.display()))
        })?;
        Ok(Arc::new(config).into())
    }
}

type Connection = (TlsStream<Box<dyn Socket>>, SocketAddr);

struct TlsListener {
    tcp: Limited,
    acceptor: TlsAcceptor,
    /// They run side by side, so that a silent client holds up nobody.
    handshakes: JoinSet<Option<Connection>>,
}

pub(super) fn listener(tcp: Limited, tls: TlsAcceptor) -> impl Listener<Addr = SocketAddr> {
    TlsListener { tcp, acceptor: tls, handshakes: JoinSet::new() }
}

impl Listener for TlsListener {
    type Io = TlsStream<Box<dyn Socket>>;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> Connection {
        loop {
            tokio::select! {
                (stream, peer) = self.tcp.accept() => {
                    self.handshakes.spawn(shake_hands(self.acceptor.clone(), stream, peer));
                }
                Some(done) = self.handshakes.join_next() => if let Ok(Some(connection)) = done {
                    return connection;
                },
            }
        }
    }

    fn local_addr(&self) -> io::Result<SocketAddr> {
        self.tcp.local_addr()
    }
}

async fn shake_hands(
    tls: TlsAcceptor,
    stream: Box<dyn Socket>,
    peer: SocketAddr,
) -> Option<Connection> {
    match tokio::time::timeout(HANDSHAKE_MAY_TAKE, tls.accept(stream)).await.ok()? {
        Ok(secured) => return Some((secured, peer)),
        // A probe that only connects is no news.
        Err(error) if error.kind() != io::ErrorKind::InvalidData => {}
        Err(error) => tracing::info!(%peer, "no TLS handshake: {error}"),
    }
    None
}
