//! Accepting connections, up to a limit.

use std::io::{self, Write};
use std::net::SocketAddr;
use std::sync::Arc;

use axum::serve::Listener;
use rustix::process::{Resource, getrlimit};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::sync::Semaphore;
use tokio_util::io::InspectReader;

/// Enough for every wait and held request that a world allows, and for other clients beside them.
const MOST_CONNECTIONS: u64 = 25_000;
/// For the listeners, the state file, and the connection that is being refused.
const SPARE_FILES: u64 = 64;

/// A suite may open a connection for each of a thousand waits at once.
const BACKLOG: u32 = 4096;

pub fn listen(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

pub trait Socket: AsyncRead + AsyncWrite + Send + Unpin + 'static {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin + 'static> Socket for T {}

/// The connections that may still be opened. Clones share them.
#[derive(Clone)]
pub struct Room {
    most: u64,
    free: Arc<Semaphore>,
}

impl Room {
    /// With no file left to accept it on, a client would hang instead of being told.
    pub fn new() -> Self {
        let files = getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX);
        let most = files.saturating_sub(SPARE_FILES).clamp(1, MOST_CONNECTIONS);
        Self { most, free: Arc::new(Semaphore::new(most as usize)) }
    }

    pub fn listener(&self, tcp: TcpListener) -> Limited {
        Limited { tcp, room: self.clone() }
    }

    /// Answers without reading or waiting. A new socket's buffer always has room for this much.
    fn refuse(&self, stream: TcpStream) -> io::Result<()> {
        let error = format!("the simulator has {} connections, its limit; close some", self.most);
        let body = serde_json::json!({"error": error}).to_string();
        let reply = format!(
            "HTTP/1.1 503 Service Unavailable\r\nconnection: close\r\n\
             content-type: application/json\r\ncontent-length: {}\r\n\r\n{body}",
            body.len()
        );
        stream.into_std()?.write_all(reply.as_bytes())
    }
}

pub struct Limited {
    tcp: TcpListener,
    room: Room,
}

impl Listener for Limited {
    type Io = Box<dyn Socket>;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (Self::Io, SocketAddr) {
        loop {
            let (stream, peer) = Listener::accept(&mut self.tcp).await;
            // A connection on which this fails is only slower.
            drop(stream.set_nodelay(true));
            match self.room.free.clone().try_acquire_owned() {
                Ok(place) => {
                    let keep_place = move |_: &[u8]| _ = place.num_permits();
                    return (Box::new(InspectReader::new(stream, keep_place)), peer);
                }
                Err(_) => drop(self.room.refuse(stream)),
            }
        }
    }

    fn local_addr(&self) -> io::Result<SocketAddr> {
        self.tcp.local_addr()
    }
}
