//! The way out for all writes. It knows how many are unanswered, and can be closed to new ones.

use std::sync::Arc;

use futures::FutureExt;
use futures::future::{BoxFuture, pending, ready};
use futures::stream::BoxStream;
use pyrite_provisioner::Transport;
use tokio::sync::watch;
use tower::ServiceExt;

use crate::seam::{Cluster, Failure, Kind, Object, Request, Selection, WatchEvent};

const SEALED: &str = "a dry run writes nothing";

#[derive(Clone)]
pub struct Gate(watch::Sender<Traffic>);

#[derive(Default)]
struct Traffic {
    closed: bool,
    sealed: bool,
    unanswered: usize,
}

/// Counts as an unanswered write until it is dropped.
struct Ticket(Gate);

impl Drop for Ticket {
    fn drop(&mut self) {
        self.0.0.send_modify(|traffic| traffic.unanswered -= 1);
    }
}

impl Gate {
    /// A sealed gate refuses every write. A dry run asks for none, but does not rely on that.
    pub fn new(sealed: bool) -> Self {
        Self(watch::Sender::new(Traffic { sealed, ..Traffic::default() }))
    }

    /// From now on a write waits for ever, unless it is an event about an earlier one.
    pub fn close(&self) {
        self.0.send_modify(|traffic| traffic.closed = true);
    }

    pub fn is_closed(&self) -> bool {
        self.0.borrow().closed
    }

    fn is_sealed(&self) -> bool {
        self.0.borrow().sealed
    }

    /// Ends once no write is waiting for its answer.
    pub async fn settled(&self) {
        drop(self.0.subscribe().wait_for(|traffic| traffic.unanswered == 0).await);
    }

    pub fn before_cluster(&self, cluster: Arc<dyn Cluster>) -> Arc<dyn Cluster> {
        Arc::new(GatedCluster { gate: self.clone(), cluster })
    }

    pub fn before_ironic(&self, ironic: Transport) -> Transport {
        let gate = self.clone();
        Transport::new(tower::service_fn(move |request: http::Request<_>| {
            let ironic = ironic.clone();
            match request.method().is_safe() {
                true => ironic.oneshot(request).boxed(),
                false if gate.is_sealed() => ready(Err(SEALED.into())).boxed(),
                false => gate.admit(|| ironic.oneshot(request).boxed()),
            }
        }))
    }

    fn admit<T: Send + 'static>(
        &self,
        write: impl FnOnce() -> BoxFuture<'static, T>,
    ) -> BoxFuture<'static, T> {
        if self.is_closed() { pending().boxed() } else { self.count(write()) }
    }

    fn count<T: 'static>(&self, write: BoxFuture<'static, T>) -> BoxFuture<'static, T> {
        self.0.send_modify(|traffic| traffic.unanswered += 1);
        let ticket = Ticket(self.clone());
        write.inspect(move |_| drop(ticket)).boxed()
    }
}

struct GatedCluster {
    gate: Gate,
    cluster: Arc<dyn Cluster>,
}

impl Cluster for GatedCluster {
    fn call(&self, request: Request) -> BoxFuture<'static, Result<Object, Failure>> {
        match request {
            Request::Get(..) => self.cluster.call(request),
            _ if self.gate.is_sealed() => ready(Err(Failure::Refused(SEALED.into()))).boxed(),
            Request::Create(Kind::EVENT, _) => self.gate.count(self.cluster.call(request)),
            _ => self.gate.admit(|| self.cluster.call(request)),
        }
    }

    fn watch(&self, selection: Selection) -> BoxStream<'static, WatchEvent> {
        self.cluster.watch(selection)
    }
}

#[cfg(test)]
mod tests {
    use futures::channel::oneshot;

    use super::*;

    #[test]
    fn a_sealed_gate_lets_only_reads_through() {
        let ironic = tower::service_fn(|_| ready(Ok(http::Response::default())));
        let ironic = Gate::new(true).before_ironic(Transport::new(ironic));
        for (method, passes) in [("GET", true), ("PUT", false), ("PATCH", false), ("DELETE", false)]
        {
            let request = http::Request::builder().method(method).body(Default::default());
            let reply = ironic.clone().oneshot(request.unwrap()).now_or_never().unwrap();
            assert_eq!(reply.is_ok(), passes, "{method}");
        }
    }

    #[test]
    fn a_closed_gate_waits_for_the_writes_that_are_out_and_starts_no_more() {
        let gate = Gate::new(false);
        let (answer, reply) = oneshot::channel();
        let out = gate.admit(|| reply.boxed());
        gate.close();
        let late = gate.admit(|| ready(()).boxed());
        assert_eq!((late.now_or_never(), gate.settled().now_or_never()), (None, None));

        answer.send("done").unwrap();
        assert_eq!(out.now_or_never(), Some(Ok("done")));
        assert_eq!(gate.settled().now_or_never(), Some(()));
    }
}
