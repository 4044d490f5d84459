//! A simulator that serves in the background.

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::thread::JoinHandle;

use futures::channel::oneshot;

use crate::Simulator;

/// A simulator on a loopback port. Dropping it closes the port and every connection.
#[must_use = "it stops serving when it is dropped"]
pub struct Running {
    url: String,
    thread: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl Running {
    pub(crate) fn start(simulator: Simulator) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        listener.set_nonblocking(true)?;
        let url = format!("http://{}", listener.local_addr()?);
        let (stop, stopped) = oneshot::channel();
        let (report, started) = std::sync::mpsc::channel();
        // The runtime lives and dies on that thread, since the caller may be inside another.
        let serve = move || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
            let outcome = runtime.and_then(|runtime| {
                runtime.block_on(async {
                    let listener = tokio::net::TcpListener::from_std(listener)?;
                    let _ = report.send(Ok(()));
                    tokio::select! {
                        served = simulator.serve(listener) => served,
                        _ = stopped => Ok(()),
                    }
                })
            });
            let _ = report.send(outcome);
        };
        let thread =
            std::thread::Builder::new().name("pyrite-simulator".to_owned()).spawn(serve)?;
        started.recv().map_err(io::Error::other)??;
        Ok(Self { url, thread: Some((stop, thread)) })
    }

    /// Such as `http://127.0.0.1:41234`. Below it are `/v1` and `/admin`.
    pub fn url(&self) -> &str {
        &self.url
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.thread.take() {
            drop(stop);
            // A panic there has been printed, and must not become a second one here.
            let _ = thread.join();
        }
    }
}
