//! A web server in front of the simulator that wants a login, and perhaps TLS, as Metal3's does.

use std::net::SocketAddr;
use std::sync::{Arc, Mutex};

use axum::body::{Body, Bytes};
use axum::http::{HeaderMap, Method, Response, StatusCode, Uri, header};
use axum::serve::Listener;
use rustls::server::WebPkiClientVerifier;
use rustls::{RootCertStore, ServerConfig};
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::server::TlsStream;

use super::{Authority, Issued, Simulator, http_client};

pub struct Front {
    pub url: String,
    /// The URI of the last request that was let through. A proxy is sent the whole URL.
    pub last_uri: Arc<Mutex<Uri>>,
}

impl Front {
    /// `login` is the whole Authorization header. With `tls`, clients need a certificate from that
    /// authority.
    pub async fn start(
        simulator: &Simulator,
        login: &'static str,
        tls: Option<(&Issued, &Authority)>,
    ) -> Self {
        let (http, behind) = (http_client(), simulator.url.clone());
        let last_uri = Arc::new(Mutex::new(Uri::default()));
        let noted = Arc::clone(&last_uri);
        let forward = async move |method: Method, uri: Uri, headers: HeaderMap, body: Bytes| {
            if headers.get(header::AUTHORIZATION).is_none_or(|given| given != login) {
                let refusal = Response::builder().status(StatusCode::UNAUTHORIZED);
                return refusal.body(Body::empty()).unwrap();
            }
            let url = format!("{behind}{}", uri.path_and_query().unwrap());
            *noted.lock().unwrap() = uri;
            let reply = http.request(method, url).headers(headers).body(body).send().await;
            Response::from(reply.unwrap()).map(Body::new)
        };
        let routes = axum::Router::new().fallback(forward);
        let tcp = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let scheme = if tls.is_some() { "https" } else { "http" };
        let url = format!("{scheme}://{}", tcp.local_addr().unwrap());
        match tls.map(acceptor) {
            Some(tls) => tokio::spawn(axum::serve(Secured { tcp, tls }, routes).into_future()),
            None => tokio::spawn(axum::serve(tcp, routes).into_future()),
        };
        Self { url, last_uri }
    }
}

fn acceptor((server, clients): (&Issued, &Authority)) -> TlsAcceptor {
    let mut roots = RootCertStore::empty();
    roots.add(clients.certificate().der().clone()).unwrap();
    let key = server.key.serialize_der().try_into().unwrap();
    let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    let clients = WebPkiClientVerifier::builder_with_provider(roots.into(), Arc::clone(&provider));
    let config = ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_client_cert_verifier(clients.build().unwrap())
        .with_single_cert(vec![server.certificate.der().clone()], key);
    TlsAcceptor::from(Arc::new(config.unwrap()))
}

pub struct Secured {
    pub tcp: TcpListener,
    pub tls: TlsAcceptor,
}

impl Listener for Secured {
    type Io = TlsStream<TcpStream>;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (Self::Io, SocketAddr) {
        loop {
            let (stream, peer) = Listener::accept(&mut self.tcp).await;
            stream.set_nodelay(true).unwrap();
            if let Ok(stream) = self.tls.accept(stream).await {
                return (stream, peer);
            }
        }
    }

    fn local_addr(&self) -> std::io::Result<SocketAddr> {
        self.tcp.local_addr()
    }
}
