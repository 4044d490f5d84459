//! A simulator that serves in the background.

use std::io;
use std::net::Ipv4Addr;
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
        let (stop, stopped) = oneshot::channel();
        let (report, started) = std::sync::mpsc::channel();
        // The runtime lives and dies on that thread, since the caller may be inside another.
        let serve = move || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
            let outcome = runtime.and_then(|runtime| {
                runtime.block_on(async {
                    let listener = crate::process::listen((Ipv4Addr::LOCALHOST, 0).into())?;
                    let _ = report.send(Ok(format!("http://{}", listener.local_addr()?)));
                    tokio::select! {
                        served = simulator.serve(listener) => served,
                        _ = stopped => Ok(()),
                    }
                })
            });
            outcome.err().into_iter().for_each(|error| drop(report.send(Err(error))));
        };
        let thread =
            std::thread::Builder::new().name("pyrite-simulator".to_owned()).spawn(serve)?;
        let url = started.recv().map_err(io::Error::other)??;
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
