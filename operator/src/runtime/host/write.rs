//! Performing a write. Each rests on the host's present version, and is tried once.

use std::ops::ControlFlow::Continue;

use pyrite_api_spec::wire::Port;
use pyrite_provisioner::{Call, Error, Reply};

use super::{Progress, Reconcile, Success, rest, retry};
use crate::object::{Event, meta};
use crate::runtime::nodes::Recheck;
use crate::seam::{Failure, Request};

impl Reconcile<'_> {
    /// The API server itself checks the version.
    pub(super) async fn write_host(&mut self, request: Request, success: Success) -> Progress {
        self.confirmed = false;
        match self.context.cluster.call(request).await {
            Ok(host) => {
                let state = meta::state_of(&host);
                if state != meta::state_of(&self.seen.raw) {
                    tracing::info!(host = %self.key, "now \"{state}\"");
                }
                self.context.count(|it| it.host_stored(&self.seen, &host, &success.events));
                self.succeed(success);
                self.adopt_host(host)
            }
            Err(Failure::Conflict) => self.read_host().await,
            Err(Failure::NotFound) => rest(),
            Err(failure @ Failure::Refused(_)) => {
                // The status cannot say that it cannot be written.
                let event =
                    Event::warning("InvalidHost", format!("The host cannot be updated: {failure}"));
                let mut memory = self.seen.memory.clone();
                let events = memory.report_once(event.clone()).map(|_| event).into_iter().collect();
                self.succeed(Success { memory, events });
                retry(failure)
            }
            Err(failure) => retry(failure),
        }
    }

    pub(super) async fn write_object(&mut self, request: Request, success: Success) -> Progress {
        if !self.confirm().await? {
            return Continue(());
        }
        let (kind, key) = request.target();
        let is_new = matches!(request, Request::Create(..));
        let reply = self.context.cluster.call(request).await.map_err(|failure| match failure {
            Failure::NotFound if is_new => {
                Failure::Refused("the cluster lacks its CRD or namespace".into())
            }
            other => other,
        });
        match reply {
            Ok(object) => {
                self.succeed(success);
                if meta::is_final(&object) {
                    self.saw_object(kind, key.name, Some(object));
                    return Continue(());
                }
            }
            Err(Failure::Conflict | Failure::AlreadyExists | Failure::NotFound) => {}
            // The decision may do without. If it asks again, the reconcile fails.
            Err(Failure::Refused(why))
                if self.seen.facts.unwritable.insert((kind, key.name.clone())) =>
            {
                tracing::warn!(host = %self.key, "cannot write the {} {}: {why}", kind.name, key.name);
                return Continue(());
            }
            Err(failure) => return retry(failure),
        }
        self.read_object(kind, key.name).await
    }

    pub(super) async fn report(&mut self, event: &Event, success: Success) -> Progress {
        if !self.confirm().await? {
            return Continue(());
        }
        tracing::warn!(host = %self.key, "{}: {}", event.reason, event.message);
        match self.context.cluster.call(event.request(&self.seen.raw, self.seen.now)).await {
            // A namespace that is being deleted takes no events, and must not hold the host up.
            Ok(_) | Err(Failure::Refused(_) | Failure::NotFound) => {
                self.succeed(success);
                Continue(())
            }
            Err(failure) => retry(failure),
        }
    }

    pub(super) async fn call_ironic(&mut self, call: Call, success: Success) -> Progress {
        if !self.confirm().await? {
            return Continue(());
        }
        tracing::debug!(host = %self.key, "asking Ironic to {call}");
        if call.verb().is_some() {
            self.seen.memory.doubt_firmware();
        }
        let reply = self.context.ironic.perform(&call).await;
        self.seen.facts.obstacles = None;
        match reply {
            Ok(reply) => {
                self.context.count(|metrics| metrics.ironic_accepted(self.key, &call));
                self.succeed(success);
                return self.accepted(call, reply);
            }
            // No observation will wake a host that has no node yet.
            Err(error @ Error::Busy(_))
                if self.context.state.lock().nodes.status_of(self.key).is_none() =>
            {
                return retry(error);
            }
            Err(Error::Busy(why)) => {
                tracing::debug!(host = %self.key, "Ironic is busy: {why}");
                // Ironic has been seen to answer 409 to a request that took effect.
                self.recheck(&call, Recheck { wake: true, busy: call.starts_work() });
                return rest();
            }
            // The node may have moved on since it was read. If the decision stands, it is an error.
            Err(Error::Refused(why)) => self.seen.facts.refusals.push((call, why)),
            Err(Error::Failed(why) | Error::NotFound(why)) if call.is_for_bmc() => {
                self.seen.facts.refusals.push((call, why));
            }
            Err(Error::NotFound(_)) if matches!(call, Call::Delete(_)) => {}
            Err(error) => {
                self.recheck(&call, Recheck { wake: false, busy: call.starts_work() });
                return retry(error);
            }
        }
        self.seen.facts.node = None;
        Continue(())
    }

    pub(super) fn accepted(&mut self, call: Call, reply: Reply) -> Progress {
        if let (Reply::Subscription(id), Some((_, noted))) =
            (&reply, &mut self.seen.memory.subscribed)
        {
            noted.clone_from(id);
        }
        let node = reply.into_node();
        let facts = &mut self.seen.facts;
        match &call {
            Call::Provision(..) | Call::Power(..) | Call::InsertDisc(..) | Call::EjectDisc(_) => {
                self.recheck(&call, Recheck { wake: true, busy: call.starts_work() });
                self.context.state.lock().nodes.hurry = true;
                return rest();
            }
            Call::AddPort { mac, .. } => {
                let mut port = Port::default();
                port.address.clone_from(mac);
                facts.ports.get_or_insert_default().push(port);
            }
            Call::Enroll(_) => {
                facts.ports = Some(Vec::new());
                if let (Some(node), Some((uuid, _))) = (&node, &mut self.seen.memory.login_sent) {
                    *uuid = node.status.uuid;
                }
                self.saw_node(node);
            }
            Call::Subscribe { .. } | Call::Unsubscribe(..) => facts.bmc_subscriptions = None,
            Call::Patch(..) => self.saw_node(node),
            _ => {
                facts.node = None;
                facts.mac_owners.clear();
            }
        }
        Continue(())
    }

    fn recheck(&self, call: &Call, recheck: Recheck) {
        if let Some(node) = call.node() {
            self.context.state.lock().nodes.recheck(node, recheck);
        }
    }

    /// Whether the host is still as the decision saw it. One confirmation covers one attempt.
    async fn confirm(&mut self) -> Progress<bool> {
        let decided_on = meta::version(&self.seen.raw).to_owned();
        if !self.confirmed {
            self.read_host().await?;
        }
        let unchanged = meta::version(&self.seen.raw) == decided_on;
        self.confirmed = !unchanged;
        Continue(unchanged)
    }
}
