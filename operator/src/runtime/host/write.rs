//! Performing a write. Each rests on the host's present version, and is tried once.

use std::ops::ControlFlow::Continue;

use pyrite_api_spec::wire::Port;
use pyrite_provisioner::{Call, Error, Reply};

use super::{Onward, Reconcile, Success, rest, retry};
use crate::object::{Event, meta};
use crate::runtime::log_event;
use crate::runtime::nodes::Recheck;
use crate::runtime::write::Written;
use crate::seam::{Failure, Kind, Request};
use crate::{grace, host};

impl Reconcile<'_> {
    /// The API server itself checks the version.
    pub(super) async fn write_host(&mut self, request: Request, success: Success) -> Onward {
        self.confirmed = false;
        let Written { is_accepted, current } = match self.context.write(request).await {
            Ok(written) => written,
            Err(failure) => {
                // The status cannot say that it cannot be written.
                let event =
                    Event::warning("InvalidHost", format!("The host cannot be updated: {failure}"));
                if matches!(failure, Failure::Refused(_)) && self.seen.memory.is_news(&event) {
                    self.publish(event);
                }
                return retry(failure);
            }
        };
        let Some(host) = current.map_or_else(retry, Continue)? else { return rest() };
        if is_accepted {
            let state = meta::state_of(&host);
            if state != meta::state_of(&self.seen.raw) {
                tracing::info!(kind = Kind::HOST.name, object = %self.key, "now \"{state}\"");
            }
            self.context
                .count(|it| it.host_stored(&self.seen, &host, &success.events, &success.incidents));
            self.succeed(success);
        }
        self.adopt_host(host)
    }

    pub(super) async fn write_object(&mut self, request: Request, success: Success) -> Onward {
        if !self.confirm().await? {
            return Continue(());
        }
        let (kind, key) = request.target();
        match self.context.write(request).await {
            Ok(Written { is_accepted, current }) => {
                if is_accepted {
                    self.succeed(success);
                }
                self.saw_object(kind, key.name, current.map_or_else(retry, Continue)?);
            }
            // The decision may do without. If it asks again, the reconcile fails.
            Err(Failure::Refused(why))
                if self.seen.facts.unwritable.insert((kind, key.name.clone())) =>
            {
                tracing::warn!(kind = Kind::HOST.name, object = %self.key, "cannot write the {} {}: {why}", kind.name, key.name);
            }
            Err(failure) => return retry(failure),
        }
        Continue(())
    }

    pub(super) async fn report(&mut self, event: &Event, success: Success) -> Onward {
        if !self.confirm().await? {
            return Continue(());
        }
        let request = event.request(&self.seen.raw, self.seen.now);
        log_event(&request);
        match self.context.cluster.call(request).await {
            // A namespace that is being deleted takes no events, and must not hold the host up.
            Ok(_) | Err(Failure::Refused(_) | Failure::NotFound) => {
                self.succeed(success);
                Continue(())
            }
            Err(failure) => retry(failure),
        }
    }

    pub(super) async fn call_ironic(&mut self, call: Call, success: Success) -> Onward {
        if !self.confirm().await? {
            return Continue(());
        }
        tracing::debug!(kind = Kind::HOST.name, object = %self.key, "asking Ironic to {call}");
        let reply = self.context.ironic.perform(&call).await;
        self.seen.facts.obstacles = None;
        match reply {
            Ok(reply) => {
                self.context.count(|metrics| metrics.ironic_accepted(self.key, &call));
                self.succeed(success);
                host::note_accepted(&mut self.seen.memory, &call, &reply);
                return self.accepted(call, reply);
            }
            // No observation will wake a host that has no node yet.
            Err(error @ Error::Busy(_))
                if self.context.state.lock().nodes.status_of(self.key).is_none() =>
            {
                return retry(error);
            }
            Err(Error::Busy(why)) => {
                tracing::debug!(kind = Kind::HOST.name, object = %self.key, "Ironic is busy: {why}");
                host::note_busy(&mut self.seen.memory, &call);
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
                if error.leaves_fate_unknown() {
                    let grace_ends = grace::ends(self.context.clock.now(), &self.context.settings);
                    host::note_unanswered(&mut self.seen.memory, &call, grace_ends);
                }
                self.recheck(&call, Recheck { wake: false, busy: call.starts_work() });
                return retry(error);
            }
        }
        self.seen.facts.node = None;
        Continue(())
    }

    pub(super) fn accepted(&mut self, call: Call, reply: Reply) -> Onward {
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
    async fn confirm(&mut self) -> Onward<bool> {
        let decided_on = meta::version(&self.seen.raw).to_owned();
        if !self.confirmed {
            self.read_host().await?;
        }
        let unchanged = meta::version(&self.seen.raw) == decided_on;
        self.confirmed = !unchanged;
        Continue(unchanged)
    }
}
